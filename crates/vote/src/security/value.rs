//! What is known of a value: its constant text, and where the rest comes from.

use super::flaw::Sinks;

/// Stands for an unknown part in a value's shape.
pub const HOLE: char = '\u{1}';
const MAX_PIECES: usize = 64;
const MAX_TEXT_BYTES: usize = 2_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    /// A number, a random value or the like.
    Harmless,
    /// A field, a global, or what some function returned.
    Unknown,
    Parameter,
    /// The name of an entry in an archive.
    Archive,
    Request,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Taint {
    pub origin: Origin,
    /// Where it entered the function, as in `name` or `req.query.id`. A check on one value covers all with its root.
    pub root: String,
    pub safe_for: Sinks,
    /// It was worked out from the root, so a part of it is no part of the root.
    pub is_derived: bool,
    /// As a path, it has no `..` left inside.
    pub is_normal: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Piece {
    Text(String),
    Hole(Taint),
}

#[derive(Debug, Clone, Default)]
pub struct Value {
    pub pieces: Vec<Piece>,
    /// The items of a list, or with their keys those of a record. Items hold no items of their own.
    pub items: Vec<(String, Vec<Piece>)>,
    /// The dotted name that it was reached by, with imports resolved, as in `tarfile.open()`.
    pub name: String,
}

impl From<Vec<Piece>> for Value {
    fn from(pieces: Vec<Piece>) -> Self {
        Self {
            pieces,
            ..Self::default()
        }
    }
}

impl Value {
    pub fn text(text: &str) -> Self {
        vec![Piece::Text(
            text[..text.floor_char_boundary(MAX_TEXT_BYTES)].into(),
        )]
        .into()
    }

    pub fn from_origin(origin: Origin, root: &str) -> Self {
        let root = root[..root.floor_char_boundary(120)].into();
        vec![Piece::Hole(Taint {
            origin,
            root,
            safe_for: Sinks::default(),
            is_derived: false,
            is_normal: false,
        })]
        .into()
    }

    pub fn harmless() -> Self {
        Self::from_origin(Origin::Harmless, "")
    }

    pub fn collection(items: impl IntoIterator<Item = (String, Self)>) -> Self {
        let mut collection = Self::default();
        items
            .into_iter()
            .for_each(|(key, item)| collection.push(key, item));
        collection
    }

    pub fn push(&mut self, key: String, item: Self) {
        if self.items.len() < MAX_PIECES {
            let flat = match item {
                _ if item.items.is_empty() => item,
                _ if item.is_constant() => Self::text(""),
                _ => item.any_part(),
            };
            self.items.push((key, flat.pieces));
        }
    }

    #[must_use]
    pub fn named(self, name: &str) -> Self {
        Self {
            name: name[name.ceil_char_boundary(name.len().saturating_sub(120))..].into(),
            ..self
        }
    }

    /// This text followed by `next`.
    #[must_use]
    pub fn then(self, next: Self) -> Self {
        let mut pieces = self.pieces;
        for piece in if next.items.is_empty() {
            next.pieces
        } else {
            next.any_part().pieces
        } {
            let has_room = pieces.len() < MAX_PIECES;
            match (pieces.last_mut(), piece) {
                (_, Piece::Text(text)) if text.is_empty() && has_room => {}
                (Some(Piece::Text(last)), Piece::Text(text)) if last.len() < MAX_TEXT_BYTES => {
                    last.push_str(&text)
                }
                (_, piece) if has_room => pieces.push(piece),
                _ => {}
            }
        }
        pieces.into()
    }

    pub fn taints(&self) -> impl Iterator<Item = &Taint> {
        self.pieces
            .iter()
            .chain(self.items.iter().flat_map(|(_, pieces)| pieces))
            .filter_map(|piece| match piece {
                Piece::Hole(taint) => Some(taint),
                Piece::Text(_) => None,
            })
    }

    pub fn origin(&self) -> Origin {
        self.taints()
            .map(|taint| taint.origin)
            .max()
            .unwrap_or(Origin::Harmless)
    }

    #[must_use]
    pub fn changed(mut self, change: impl Fn(&mut Taint)) -> Self {
        for piece in self
            .pieces
            .iter_mut()
            .chain(self.items.iter_mut().flat_map(|(_, pieces)| pieces))
        {
            if let Piece::Hole(taint) = piece {
                change(taint);
            }
        }
        self
    }

    /// Something that may be any part of this value: its least trusted one.
    pub fn any_part(&self) -> Self {
        let worst = self
            .taints()
            .max_by_key(|taint| (taint.origin, taint.safe_for == Sinks::default()));
        worst.map_or_else(Self::harmless, |taint| {
            vec![Piece::Hole(taint.clone())].into()
        })
    }

    /// Whichever of the two is trusted less.
    #[must_use]
    pub fn or(self, other: Self) -> Self {
        let rank = |value: &Self| (value.origin(), !value.is_constant());
        if rank(&other) > rank(&self) {
            other
        } else {
            self
        }
    }

    pub fn is_constant(&self) -> bool {
        self.taints().next().is_none() && !(self.pieces.is_empty() && self.items.is_empty())
    }

    pub fn constant(&self) -> Option<&str> {
        match &self.pieces[..] {
            [Piece::Text(text)] => Some(text),
            _ => None,
        }
    }

    pub fn item(&self, key: &str) -> Option<Self> {
        self.items
            .iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(key))
            .map(|(_, pieces)| pieces.clone().into())
    }

    pub fn listed(&self) -> impl Iterator<Item = Self> {
        self.items.iter().map(|(_, pieces)| pieces.clone().into())
    }

    /// The text, with [`HOLE`] for each unknown part.
    pub fn shape(&self) -> String {
        let mut shape = String::new();
        for piece in &self.pieces {
            match piece {
                Piece::Text(text) => shape.extend(text.chars().filter(|letter| *letter != HOLE)),
                Piece::Hole(_) => shape.push(HOLE),
            }
        }
        shape
    }
}
