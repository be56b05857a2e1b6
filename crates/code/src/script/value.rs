//! What the machine knows of a value.

use std::rc::Rc;

use gateward_model::Replacement;

use super::Operand;
use super::form::Function;

#[derive(Debug, Clone)]
pub enum Value {
    /// A string, or something unknown.
    Text(Word),
    Path(Word),
    /// `None` is the language's null.
    Truth(Option<bool>),
    /// A test that holds, or with `negated` fails, when a wildcard matches one of `patterns`.
    Match {
        wildcard: usize,
        patterns: Vec<String>,
        negated: bool,
    },
    List(Vec<Value>),
    Record(Vec<(String, Value)>),
    /// A module, or something in one, by its dotted name.
    Global(String),
    Function(Rc<Function>),
    /// One of the program's own classes, or an object of one.
    Object,
    /// `write` is the index of the step that receives what is written.
    File {
        path: Word,
        write: Option<usize>,
    },
    Database {
        file: Option<Word>,
    },
}

/// A string that is known in parts.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Word(pub Vec<Piece>);

#[derive(Debug, Clone, PartialEq)]
pub enum Piece {
    Text(String),
    /// An index into the machine's wildcards, whose patterns a condition can narrow.
    Wildcard(usize),
    Temp,
    Variable {
        name: String,
        value: Option<String>,
    },
    Environment,
    /// What the step with this index read or printed. `edits` is `None` once it is changed in other ways.
    Output {
        step: usize,
        edits: Option<Vec<Replacement>>,
    },
    Download,
    /// The source text of something unknown.
    Unknown(String),
}

/// What a name in a folder's listing may be.
#[derive(Debug, Clone)]
pub struct Wildcard {
    pub pattern: String,
    pub hidden: bool,
}

impl From<&str> for Word {
    fn from(text: &str) -> Self {
        Piece::Text(text.into()).into()
    }
}

impl From<Piece> for Word {
    fn from(piece: Piece) -> Self {
        Self(vec![piece])
    }
}

impl Piece {
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text)
            | Self::Variable {
                value: Some(text), ..
            } => Some(text),
            _ => None,
        }
    }
}

impl Word {
    pub fn known(&self) -> Option<String> {
        self.0.iter().map(Piece::text).collect()
    }

    /// The known text at its start.
    pub fn prefix(&self) -> String {
        self.0.iter().map_while(Piece::text).collect()
    }

    #[must_use]
    pub fn then(mut self, next: impl Into<Self>) -> Self {
        for piece in next.into().0 {
            match (self.0.last_mut(), piece) {
                (_, Piece::Text(text)) if text.is_empty() => {}
                (Some(Piece::Text(last)), Piece::Text(text)) => last.push_str(&text),
                (_, piece) => self.0.push(piece),
            }
        }
        self
    }

    /// `name` inside this folder. With `absolute_wins`, an absolute `name` stands alone.
    #[must_use]
    pub fn child(self, name: impl Into<Self>, absolute_wins: bool) -> Self {
        let name = name.into();
        let is_absolute = name.prefix().starts_with('/') || name.0.first() == Some(&Piece::Temp);
        if (absolute_wins && is_absolute) || self.known().is_some_and(|folder| folder.is_empty()) {
            return name;
        }
        let has_slash = self
            .0
            .last()
            .and_then(Piece::text)
            .is_some_and(|last| last.ends_with('/'));
        self.then(if has_slash || is_absolute { "" } else { "/" })
            .then(name)
    }

    /// The folder and the last name, unless an unknown part may hold a slash.
    pub fn split(&self) -> Option<(Self, Self)> {
        for (index, piece) in self.0.iter().enumerate().rev() {
            if let Some((folder, name)) = piece.text().and_then(|text| text.rsplit_once('/')) {
                let folder = if index == 0 && folder.is_empty() {
                    "/"
                } else {
                    folder
                };
                let (before, after) = (
                    Self(self.0[..index].to_vec()),
                    Self(self.0[index + 1..].to_vec()),
                );
                return Some((before.then(folder), Self::default().then(name).then(after)));
            } else if piece.text().is_none() && !matches!(piece, Piece::Wildcard(_)) {
                return None;
            }
        }
        Some((".".into(), self.clone()))
    }

    pub fn operand(&self, wildcards: &[Wildcard]) -> Operand {
        if self.0.contains(&Piece::Temp)
            && !self
                .0
                .iter()
                .filter_map(Piece::text)
                .any(|text| text.contains(".."))
        {
            return Operand::Temp;
        }
        let (mut pattern, mut hidden) = (String::new(), false);
        for piece in &self.0 {
            let source = match (piece, piece.text()) {
                (_, Some(text)) => {
                    pattern.push_str(&escape(text));
                    continue;
                }
                (&Piece::Wildcard(index), _) => {
                    pattern.push_str(&wildcards[index].pattern);
                    hidden |= wildcards[index].hidden;
                    continue;
                }
                (Piece::Unknown(source), _) => source.clone(),
                (Piece::Variable { name, .. }, _) => format!("${name}"),
                _ => "text that the program reads".into(),
            };
            return Operand::Unknown {
                prefix: self.prefix(),
                source,
            };
        }
        self.known()
            .map_or(Operand::Glob { pattern, hidden }, Operand::Known)
    }

    /// The text, with `fill` standing for each part that isn't known.
    pub fn filled<'a>(&'a self, fill: impl Fn(&Piece) -> &'a str) -> String {
        self.0
            .iter()
            .map(|piece| piece.text().unwrap_or_else(|| fill(piece)))
            .collect()
    }
}

/// `text` as a glob that matches only itself.
pub fn escape(text: &str) -> String {
    text.chars()
        .flat_map(|letter| {
            "*?[]\\"
                .contains(letter)
                .then_some('\\')
                .into_iter()
                .chain([letter])
        })
        .collect()
}

impl Value {
    pub const NOTHING: Self = Self::Truth(None);

    pub fn text(word: impl Into<Word>) -> Self {
        Self::Text(word.into())
    }

    pub fn unknown(source: &str) -> Self {
        Self::text(Piece::Unknown(clip(source).into()))
    }

    pub fn known(&self) -> Option<String> {
        match self {
            Self::Text(word) | Self::Path(word) => word.known(),
            _ => None,
        }
    }

    pub fn truth(&self) -> Option<bool> {
        match self {
            Self::Truth(truth) => Some(truth.unwrap_or_default()),
            // The languages disagree on these, and a number looks like its text.
            _ => self
                .known()
                .filter(|text| text != "0")
                .map(|text| !text.is_empty()),
        }
    }

    pub fn member(&self, name: &str) -> Option<&Self> {
        let Self::Record(members) = self else {
            return None;
        };
        members
            .iter()
            .find(|(key, _)| key == name)
            .map(|(_, value)| value)
    }

    /// The values inside lists and records, or else this one.
    pub fn leaves(&self) -> Vec<&Self> {
        match self {
            Self::List(items) => items.iter().flat_map(Self::leaves).collect(),
            Self::Record(members) => members
                .iter()
                .flat_map(|(_, value)| value.leaves())
                .collect(),
            _ => vec![self],
        }
    }

    /// Roughly what a copy costs.
    pub fn weight(&self) -> usize {
        let of_piece = |piece: &Piece| match piece {
            Piece::Output {
                edits: Some(edits), ..
            } => edits
                .iter()
                .map(|it| 1 + (it.old.len() + it.new.len()) / 256)
                .sum(),
            _ => piece.text().map_or(0, |text| text.len() / 64),
        };
        1 + match self {
            Self::List(items) => items.iter().map(Self::weight).sum(),
            Self::Record(members) => members.iter().map(|(_, value)| value.weight()).sum(),
            Self::Text(word) | Self::Path(word) => {
                word.0.iter().map(|piece| 1 + of_piece(piece)).sum()
            }
            _ => 0,
        }
    }
}

/// As much of some source text as a message can quote.
pub fn clip(source: &str) -> &str {
    &source[..source.floor_char_boundary(200)]
}
