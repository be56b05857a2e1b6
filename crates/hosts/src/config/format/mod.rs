//! Changes the data in a JSON, YAML or TOML file and leaves its comments, order and layout as they are.

mod json;
mod toml;
mod yaml;

use std::path::Path;

use serde_json::{Map, Value};

const BOM: &str = "\u{feff}";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    /// With comments and trailing commas.
    Json,
    Json5,
    Yaml,
    Toml,
}

#[derive(Debug, Clone, Copy)]
enum Step<'a> {
    Key(&'a str),
    Index(usize),
}

/// One change to a map or a list.
#[derive(Debug, Clone, Copy)]
enum Change<'a> {
    Set(&'a str, &'a Value),
    Unset(&'a str),
    Push(&'a Value),
    Remove(usize),
}

/// A change with the way to the map or list that it is made in.
type Edit<'a> = (Vec<Step<'a>>, Change<'a>);

impl Format {
    pub fn of(path: &Path) -> Self {
        match path.extension().and_then(|extension| extension.to_str()) {
            Some("yaml") => Self::Yaml,
            Some("toml") => Self::Toml,
            _ if path.ends_with("openclaw.json") => Self::Json5,
            _ => Self::Json,
        }
    }

    /// The text of a file with no settings.
    pub fn empty(self) -> &'static str {
        if matches!(self, Self::Json | Self::Json5) {
            "{}\n"
        } else {
            ""
        }
    }

    /// The file's data, which is always a map.
    pub fn parse(self, text: &str) -> Result<Value, String> {
        let text = text.trim_start_matches(BOM);
        let data = match self {
            Self::Json | Self::Json5 => json::parse(text, self),
            Self::Yaml => yaml_serde::from_str(text).map_err(|error| error.to_string()),
            Self::Toml => ::toml::from_str(text).map_err(|error| toml::describe(&error, text)),
        };
        match data? {
            Value::Null => Ok(Map::new().into()),
            data @ Value::Object(_) => Ok(data),
            _ => Err("its top level is not a map of settings".into()),
        }
    }

    /// `text` with the fewest changes that make it hold `wanted`.
    pub fn rewrite(self, text: &str, wanted: &Value) -> Result<String, String> {
        let (current, mut edits) = (self.parse(text)?, Vec::new());
        compare(&current, wanted, &[], &mut edits);
        if edits.is_empty() {
            return Ok(text.into());
        }
        let body = text.trim_start_matches(BOM);
        let bom = &text[..text.len() - body.len()];
        let is_crlf =
            body.contains("\r\n") && body.matches("\r\n").count() == body.matches('\n').count();
        let body = if is_crlf {
            body.replace("\r\n", "\n")
        } else {
            body.into()
        };
        let edited = match self {
            Self::Json | Self::Json5 => json::edit(&body, self, &edits),
            Self::Yaml => edits
                .iter()
                .try_fold(body, |text, edit| yaml::edit(&text, edit)),
            Self::Toml => toml::edit(&body, &edits),
        };
        edited
            .map(|edited| {
                bom.to_owned()
                    + &if is_crlf {
                        edited.replace('\n', "\r\n")
                    } else {
                        edited
                    }
            })
            // A repeated key or an alias can make an edit land elsewhere, and nothing of the user's may change.
            .filter(|edited| self.parse(edited).as_ref() == Ok(wanted))
            .ok_or_else(|| {
                "it can't be edited without changing other settings (is a key repeated?)".into()
            })
    }
}

fn compare<'a>(current: &'a Value, wanted: &'a Value, way: &[Step<'a>], edits: &mut Vec<Edit<'a>>) {
    let deeper = |step| [way, &[step]].concat();
    match (current, wanted) {
        (Value::Object(current), Value::Object(wanted)) => {
            for (key, new) in wanted {
                match current.get(key) {
                    Some(old) if old == new => {}
                    Some(old) if is_same_container(old, new) => {
                        compare(old, new, &deeper(Step::Key(key)), edits)
                    }
                    _ => edits.push((way.into(), Change::Set(key, new))),
                }
            }
            let dropped = current.keys().filter(|key| !wanted.contains_key(*key));
            edits.extend(dropped.map(|key| (way.into(), Change::Unset(key))));
        }
        (Value::Array(current), Value::Array(wanted)) => {
            let (mut rest, mut removed) = (wanted.as_slice(), Vec::new());
            for (index, old) in current.iter().enumerate() {
                match rest {
                    [new, tail @ ..] if old == new => rest = tail,
                    [new, tail @ ..]
                        if is_same_container(old, new) && !current[index..].contains(new) =>
                    {
                        compare(old, new, &deeper(Step::Index(index)), edits);
                        rest = tail;
                    }
                    _ => removed.push(index),
                }
            }
            edits.extend(rest.iter().map(|new| (way.into(), Change::Push(new))));
            edits.extend(
                removed
                    .into_iter()
                    .rev()
                    .map(|index| (way.into(), Change::Remove(index))),
            );
        }
        _ => {}
    }
}

fn is_same_container(old: &Value, new: &Value) -> bool {
    old.is_object() && new.is_object() || old.is_array() && new.is_array()
}
