//! From a command's arguments to its parameters.
//!
//! Parameters are declared in lower case and separated by spaces. `|` joins the names of one parameter, and `=` means
//! that it takes a value. A digit after that is its position, and `*` gives it all the arguments that are left:
//! `"path=0 literalpath|lp= recurse"`.

use poshtree::v2::{Node, NodeKind};

use super::value::Value;
use super::{Outcome, Session, Thrown};
use crate::shell::Shell;

const COMMON: &str = "erroraction|ea= warningaction|wa= informationaction|infa= progressaction|proga= \
    errorvariable|ev= warningvariable|wv= informationvariable|iv= outvariable|ov= outbuffer|ob= \
    pipelinevariable|pv= verbose|vb debug|db whatif|wi confirm|cf";
const DASHES: [char; 4] = ['-', '–', '—', '―'];

#[derive(Debug, Clone)]
pub enum Argument {
    /// `-Name` or `-Name:value`. The name is as it was typed, with its dash.
    Parameter {
        name: String,
        value: Option<Value>,
    },
    /// A word without quotes.
    Bare(String),
    /// Values with commas between them.
    List(Vec<Value>),
    Value(Value),
    /// What follows `--%`.
    Verbatim(String),
}

impl Argument {
    pub fn word(word: &str) -> Self {
        let Some((name, value)) = as_parameter(word) else {
            return Self::Bare(word.into());
        };
        let value = value.map(|value| match &*value.to_ascii_lowercase() {
            "$false" => Value::Bool(false),
            _ => value.into(),
        });
        Self::Parameter {
            name: name.into(),
            value,
        }
    }

    pub fn to_value(&self) -> Value {
        match self {
            Self::Parameter { name, value: None } => name.as_str().into(),
            Self::Parameter {
                name,
                value: Some(value),
            } => Value::Text(format!("{name}:{}", value.text())),
            Self::Bare(text) | Self::Verbatim(text) => text.as_str().into(),
            Self::List(values) => values.clone().into(),
            Self::Value(value) => value.clone(),
        }
    }
}

/// The arguments of one command, by the first name of their parameters.
#[derive(Default)]
pub struct Bound {
    pub named: Vec<(String, Value)>,
    /// Arguments for which no position was left.
    pub surplus: Vec<Value>,
    /// Parameters that aren't declared, or whose short form fits several.
    pub unknown: Vec<String>,
    /// What the command before it in the pipeline sends.
    pub input: Option<Vec<Value>>,
}

impl Bound {
    pub fn get(&self, name: &str) -> Option<&Value> {
        let found = self.named.iter().find(|(bound, _)| bound == name);
        found.map(|(_, value)| value)
    }

    pub fn has(&self, name: &str) -> bool {
        self.get(name)
            .is_some_and(|value| *value != Value::Bool(false))
    }

    pub fn text(&self, name: &str) -> Option<String> {
        self.get(name).map(Value::text)
    }

    pub fn list(&self, name: &str) -> Vec<Value> {
        self.get(name).cloned().unwrap_or_default().flattened()
    }

    /// The pipeline's items, or else those of the parameter that takes them.
    pub fn input_or(&self, name: &str) -> Vec<Value> {
        match &self.input {
            Some(items) => items.clone(),
            None => self.get(name).cloned().unwrap_or_default().into_elements(),
        }
    }
}

impl Session {
    pub(super) fn arguments(
        &mut self,
        shell: &mut Shell,
        elements: &[Node],
    ) -> Outcome<Vec<Argument>> {
        let mut arguments: Vec<Argument> = Vec::new();
        // The last argument ended in a comma or a colon.
        let mut goes_on = false;
        for element in elements {
            let argument = match &element.kind {
                NodeKind::BareWord(word) if word.is_empty() => continue,
                NodeKind::BareWord(word) if word == "," => {
                    goes_on = true;
                    continue;
                }
                NodeKind::BareWord(word) => match (word.strip_prefix("--%"), as_parameter(word)) {
                    (Some(rest), _) => Argument::Verbatim(rest.trim().into()),
                    (_, Some((name, value))) if !goes_on => {
                        goes_on = value == Some("");
                        let value = value.filter(|value| !value.is_empty());
                        arguments.push(Argument::Parameter {
                            name: name.into(),
                            value: value.map(|value| Value::Text(self.expand(shell, value))),
                        });
                        continue;
                    }
                    _ if word.contains(['\'', '"']) => {
                        Argument::Value(Value::Text(self.expand(shell, word)))
                    }
                    _ => Argument::Bare(self.expand(shell, word)),
                },
                NodeKind::Variable(name) if name.starts_with('@') => {
                    arguments.append(&mut splatted(self.variable(shell, name)));
                    continue;
                }
                _ => Argument::Value(self.evaluate(shell, element)?),
            };
            match arguments.last_mut() {
                Some(last) if goes_on => extend(last, argument.to_value()),
                _ => arguments.push(argument),
            }
            goes_on = false;
        }
        Ok(arguments)
    }
}

fn extend(argument: &mut Argument, next: Value) {
    match argument {
        Argument::List(values) => values.push(next),
        Argument::Parameter { value, .. } => {
            *value = Some(match value.take() {
                Some(earlier) => [earlier.into_items(), vec![next]].concat().into(),
                None => next,
            });
        }
        single => *single = Argument::List(vec![single.to_value(), next]),
    }
}

fn splatted(value: Value) -> Vec<Argument> {
    let Value::Table(fields) = value else {
        let items = value.into_elements().into_iter();
        return items.map(Argument::Value).collect();
    };
    let parameter = |(name, value): &(String, Value)| Argument::Parameter {
        name: format!("-{name}"),
        value: Some(value.clone()),
    };
    fields.iter().map(parameter).collect()
}

/// The name and what follows its colon.
fn as_parameter(word: &str) -> Option<(&str, Option<&str>)> {
    let (name, value) = match word.split_once(':') {
        Some((name, value)) => (name, Some(value)),
        None => (word, None),
    };
    let letters = name.strip_prefix(DASHES)?;
    let is_name = letters.starts_with(char::is_alphabetic)
        && letters
            .chars()
            .all(|letter| letter.is_alphanumeric() || letter == '_');
    is_name.then_some((name, value))
}

/// A parameter that lacks its value is an error.
pub fn bind(declared: &str, arguments: &[Argument]) -> Outcome<Bound> {
    let (mut bound, mut unnamed) = (Bound::default(), Vec::new());
    let mut rest = arguments.iter();
    while let Some(argument) = rest.next() {
        let Argument::Parameter { name, value } = argument else {
            if !matches!(argument, Argument::Bare(word) if word == "--") {
                unnamed.push(argument.to_value());
            }
            continue;
        };
        let typed = name.trim_start_matches(DASHES).to_lowercase();
        let Some(parameter) = find(declared, &typed) else {
            bound.unknown.push(typed);
            continue;
        };
        let value = match value {
            Some(value) => value.clone(),
            None if parameter.contains('=') => rest.next().ok_or(Thrown)?.to_value(),
            None => Value::Bool(true),
        };
        bound.named.push((first_name(parameter).into(), value));
    }
    let mut unnamed = unnamed.into_iter();
    for position in "0123456789*".chars() {
        let mut parameters = declared.split(' ');
        let at_position = |parameter: &&str| {
            let before = parameter.strip_suffix(position);
            before.is_some_and(|before| before.ends_with('='))
        };
        if unnamed.len() > 0
            && let Some(name) = parameters.find(at_position).map(first_name)
            && bound.get(name).is_none()
            && !(matches!(name, "path" | "filepath") && bound.get("literalpath").is_some())
        {
            let value = match position {
                '*' => Value::collected(unnamed.by_ref().collect()),
                _ => unnamed.next().unwrap_or_default(),
            };
            bound.named.push((name.into(), value));
        }
    }
    bound.surplus = unnamed.collect();
    Ok(bound)
}

/// The parameter with this name, or else the only one whose name starts so. The command's own come first.
fn find<'d>(declared: &'d str, typed: &str) -> Option<&'d str> {
    for is_whole in [true, false] {
        let fits = |name: &str| name == typed || (!is_whole && name.starts_with(typed));
        for list in [declared, COMMON] {
            let mut fitting = list
                .split_ascii_whitespace()
                .filter(|it| names(it).any(fits));
            if let Some(first) = fitting.next() {
                return fitting.next().is_none().then_some(first);
            }
        }
    }
    None
}

fn names(parameter: &str) -> impl Iterator<Item = &str> {
    parameter.split('=').next().unwrap_or_default().split('|')
}

fn first_name(parameter: &str) -> &str {
    names(parameter).next().unwrap_or_default()
}
