//! Properties, methods and indices of strings, lists, tables and files.

use std::path::Path;
use std::rc::Rc;

use super::exact::{any_of, derived, is_unsure, searched_file, unknown_scalar};
use super::operators::truth_value;
use super::value::Value;
use super::{Outcome, Session, Thrown};
use crate::holes::Origin;
use crate::paths::to_text;
use crate::programs::windows::paths::{extension_start, leaf};
use crate::programs::windows::processes;
use crate::shell::Shell;

/// Methods that put their arguments into the object.
const ADDING: &[&str] = &[
    "add",
    "addrange",
    "append",
    "appendline",
    "appendchild",
    "enqueue",
    "push",
    "insertrange",
];
/// Members whose value says nothing of the text that an object holds.
const MEASURES: &[&str] = &[
    "count",
    "length",
    "contains",
    "containskey",
    "startswith",
    "endswith",
    "indexof",
    "lastindexof",
    "equals",
    "gettype",
    "statuscode",
];

/// The other methods of a string. Calling one that it lacks is an error.
const STRING_METHODS: &str = "clone compareto copyto enumeraterunes getenumerator gethashcode gettypecode indexofany \
    insert isnormalized lastindexofany normalize padleft padright remove replace replacelineendings split substring";

impl Session {
    /// `name` is in lower case.
    pub(super) fn property(&mut self, shell: &mut Shell, object: &Value, name: &str) -> Value {
        let is_count = matches!(name, "count" | "length");
        match object {
            _ if shell.has_holes(name) => derived(shell, &[object]),
            Value::Type(class) => self.static_property(shell, class, name),
            Value::Maybe(_) if name == "count" => unknown_scalar(shell),
            Value::Maybe(inner) => self.property(shell, inner, name).maybe(),
            Value::List(_) | Value::Lines(_) => {
                let items = self.split(shell, object.clone().into_items());
                if !is_count {
                    let values = items.iter().map(|item| self.property(shell, item, name));
                    Value::collected(values.flat_map(Value::into_elements).collect())
                } else if items.iter().any(Value::is_maybe) {
                    unknown_scalar(shell)
                } else {
                    Value::Number(items.len() as f64)
                }
            }
            Value::Table(fields) => match (object.field(name), name) {
                (Some(value), _) => value.clone(),
                (None, "count") => Value::Number(fields.len() as f64),
                (None, "keys") => {
                    let keys = fields.iter().map(|(key, _)| key.as_str().into());
                    keys.collect::<Vec<Value>>().into()
                }
                (None, "values") => {
                    let values = fields.iter().map(|(_, value)| value.clone());
                    values.collect::<Vec<_>>().into()
                }
                (None, "psobject") => derived(shell, &[object]),
                (None, _) => Value::Null,
            },
            Value::File(path) => file_property(shell, path, name),
            Value::Processes(_) => match name {
                "id" | "processid" | "owningprocess" => object.clone(),
                _ => unknown_scalar(shell),
            },
            Value::Text(text)
                if matches!(name, "path" | "filename")
                    && let Some(file) = searched_file(shell, text) =>
            {
                let path = to_text(file);
                if name == "path" { &path } else { leaf(&path) }.into()
            }
            Value::Text(text) => match self.known(shell, object) {
                Some(known) if name == "length" => {
                    Value::Number(known.encode_utf16().count() as f64)
                }
                Some(_) if name == "count" => Value::Number(1.0),
                // A line that `Select-String` found stands for its match.
                Some(_) if name == "line" => object.clone(),
                Some(_) if !shell.has_holes(text) => Value::Null,
                _ => unknown_member(shell, object, name, &[]),
            },
            Value::Null if is_count => Value::Number(0.0),
            _ => Value::Null,
        }
    }

    pub(super) fn index(&mut self, shell: &mut Shell, object: Value, index: &Value) -> Outcome {
        let items = match &object {
            Value::Null => return Err(Thrown),
            Value::Table(_) => {
                return Ok(match self.known(shell, index) {
                    Some(key) => object.field(&key).cloned().unwrap_or_default(),
                    None => derived(shell, &[&object]),
                });
            }
            Value::Text(_) => return Ok(derived(shell, &[&object])),
            _ => self.split(shell, object.into_items()),
        };
        let is_sure = !items.iter().any(Value::is_maybe);
        let mut picked = Vec::new();
        for index in index.clone().into_items() {
            match self.number(shell, &index) {
                Some(number) if is_sure => {
                    picked.extend(position(number, items.len()).map(|at| items[at].clone()))
                }
                _ => return Ok(any_of(shell, &items)),
            }
        }
        Ok(match picked.len() {
            0 => Value::Null,
            _ => Value::collected(picked),
        })
    }

    /// The object after `$object[key] = value` or `$object.key = value`.
    pub(super) fn with_entry(
        &mut self,
        shell: &mut Shell,
        object: Value,
        key: &Value,
        value: Value,
    ) -> Outcome {
        match &object {
            Value::Null => return Err(Thrown),
            Value::File(_) | Value::Type(_) | Value::Processes(_) => return Ok(object),
            Value::Table(fields) => {
                if let Some(key) = self.known(shell, key) {
                    let mut fields = fields.to_vec();
                    fields.retain(|(old, _)| !old.eq_ignore_ascii_case(&key));
                    fields.push((key, value));
                    return Ok(Value::Table(fields.into()));
                }
            }
            Value::List(_) | Value::Lines(_) => {
                let mut items = self.split(shell, object.clone().into_items());
                if !items.iter().any(Value::is_maybe)
                    && let Some(number) = self.number(shell, key)
                {
                    let at = position(number, items.len()).ok_or(Thrown)?;
                    // The new line takes the old one's place as a part of its file.
                    let old = self.exact(shell, &items[at].text());
                    items[at] = match (old, value) {
                        (Some(old), Value::Text(text)) => old.part(&text),
                        (_, value) => value,
                    };
                    return Ok(items.into());
                }
            }
            _ => {}
        }
        Ok(derived(shell, &[&object, &value]))
    }

    /// What a method that adds to its object leaves there.
    pub(super) fn after_method(
        &mut self,
        shell: &mut Shell,
        object: &Value,
        name: &str,
        arguments: &[Value],
    ) -> Option<Value> {
        if !ADDING.contains(&name) {
            return None;
        }
        Some(match (object, arguments) {
            (Value::Type(_), _) => return None,
            (Value::List(items), [added]) if name == "add" => {
                let mut items = Rc::unwrap_or_clone(items.clone());
                items.push(added.clone());
                items.into()
            }
            (Value::Table(_), [key, value]) => self
                .with_entry(shell, object.clone(), key, value.clone())
                .ok()?,
            _ => derived(shell, &[object, &arguments.to_vec().into()]),
        })
    }

    /// `name` is in lower case.
    pub(super) fn method(
        &mut self,
        shell: &mut Shell,
        object: &Value,
        name: &str,
        arguments: &[Value],
    ) -> Outcome {
        Ok(match (object.certain(), name, arguments) {
            _ if object.is_null() && !matches!(name, "foreach" | "where") => return Err(Thrown),
            (Value::Type(_), "downloadstring" | "downloaddata" | "downloadfile", _) => {
                self.download(shell, arguments)
            }
            // An encoding's name stands for it, and bytes for their text.
            (_, "getstring" | "getbytes", [text]) => text.clone(),
            (Value::Type(class), ..) => self.static_method(shell, class, name, arguments)?,
            (Value::Block(block), "invoke" | "invokereturnasis", _) => {
                Value::collected(self.invoke_block(shell, block, arguments)?)
            }
            (_, "foreach", [Value::Block(block), ..]) => {
                let items = object.clone().into_elements();
                let output = self.capture(shell, |session, shell| {
                    session.run_for_items(shell, block, items);
                    Ok(())
                });
                output?.into()
            }
            (_, "where", [Value::Block(test), ..]) => {
                let items = object.clone().into_elements();
                let passes = |session: &mut Self, shell: &mut Shell, item: &Value| {
                    session.passes(shell, test, item)
                };
                self.filter(shell, items, passes).into()
            }
            (Value::List(_) | Value::Lines(_), "contains", [wanted]) => {
                self.binary(shell, "-ccontains", object.clone(), wanted.clone())?
            }
            (Value::List(_) | Value::Lines(_), "toarray" | "getenumerator" | "clone", _) => {
                object.clone()
            }
            (Value::List(_) | Value::Lines(_), ..) if !is_list_method(name, arguments) => {
                let mut results = Vec::new();
                for item in self.split(shell, object.clone().into_items()) {
                    let result = self.method(shell, &item, name, arguments)?;
                    results.extend(item.as_sure(result).into_elements());
                }
                Value::collected(results)
            }
            (Value::Table(_), "containskey" | "contains", [key]) => {
                let key = self.known(shell, key);
                truth_value(shell, key.map(|key| object.field(&key).is_some()))
            }
            (Value::Table(fields), "getenumerator", _) => {
                let entries = fields.iter().map(|(key, value)| entry(key, value.clone()));
                entries.collect::<Vec<_>>().into()
            }
            (Value::File(_), ..) => self.file_method(shell, object, name, arguments)?,
            (Value::Processes(selection), "kill" | "terminate", _) => {
                processes::end(shell, selection);
                Value::Null
            }
            (Value::Text(_), ..) => self.string_method(shell, object.certain(), name, arguments)?,
            (Value::Number(_) | Value::Bool(_), "tostring", []) => Value::Text(object.text()),
            _ => unknown_member(shell, object, name, arguments),
        })
    }

    fn string_method(
        &mut self,
        shell: &mut Shell,
        object: &Value,
        name: &str,
        arguments: &[Value],
    ) -> Outcome {
        let exact = self.exact(shell, &object.text());
        let (Some(exact), false) = (exact, arguments.iter().any(is_unsure)) else {
            return Ok(unknown_member(shell, object, name, arguments));
        };
        let text = exact.text.as_str();
        let words: Option<Vec<String>> = arguments
            .iter()
            .map(|argument| self.known(shell, argument))
            .collect();
        let numbers: Option<Vec<f64>> = arguments
            .iter()
            .map(|argument| self.number(shell, argument))
            .collect();
        let (Some(words), false) = (words, shell.has_holes(text) && name == "substring") else {
            return Ok(unknown_member(shell, object, name, arguments));
        };
        let is_trimmed = |letter: char| match words.as_slice() {
            [] => letter.is_whitespace(),
            sets => sets.iter().any(|set| set.contains(letter)),
        };
        let place = |at: Option<usize>| {
            Value::Number(at.map_or(-1.0, |at| text[..at].chars().count() as f64))
        };
        let is_method = name.starts_with("to")
            || MEASURES.contains(&name)
            || STRING_METHODS.split(' ').any(|method| method == name);
        Ok(match (name, words.as_slice()) {
            ("tostring", []) => object.clone(),
            ("tolower" | "tolowerinvariant", _) => exact.part(&text.to_lowercase()),
            ("toupper" | "toupperinvariant", _) => exact.part(&text.to_uppercase()),
            ("trim", _) => exact.part(text.trim_matches(is_trimmed)),
            ("trimstart", _) => exact.part(text.trim_start_matches(is_trimmed)),
            ("trimend", _) => exact.part(text.trim_end_matches(is_trimmed)),
            ("replace", [old, _]) if old.is_empty() => return Err(Thrown),
            ("replace", [old, _]) => {
                exact.part(&shell.replace_all(text, old, &arguments[1].text()))
            }
            ("replace", [] | [_]) => return Err(Thrown),
            ("split", [separator, rest @ ..]) if separator.chars().count() == 1 => {
                let limit = rest.first().and_then(|limit| limit.parse().ok());
                let parts = text.splitn(limit.unwrap_or(usize::MAX), separator.as_str());
                parts
                    .map(|part| exact.part(part))
                    .collect::<Vec<_>>()
                    .into()
            }
            ("contains", [part]) => Value::Bool(shell.reveal(text).contains(part)),
            ("startswith", [part]) => Value::Bool(shell.reveal(text).starts_with(part)),
            ("endswith", [part]) => Value::Bool(shell.reveal(text).ends_with(part)),
            ("indexof", [part]) => place(text.find(part)),
            ("lastindexof", [part]) => place(text.rfind(part)),
            ("substring", _) => {
                let length = text.chars().count() as f64;
                let (start, count) = match numbers.as_deref() {
                    Some(&[start]) => (start, length - start),
                    Some(&[start, count]) => (start, count),
                    _ => return Err(Thrown),
                };
                if start < 0.0 || count < 0.0 || start + count > length {
                    return Err(Thrown);
                }
                let letters = text.chars().skip(start as usize).take(count as usize);
                exact.part(&letters.collect::<String>())
            }
            // A file's text may be all that is known of an object, such as a reader.
            _ if !is_method
                && !name.starts_with("read")
                && !matches!(name, "close" | "dispose") =>
            {
                return Err(Thrown);
            }
            _ => unknown_member(shell, object, name, arguments),
        })
    }
}

/// An entry of a table or of the environment.
pub fn entry(name: &str, value: Value) -> Value {
    let fields = vec![
        ("Name".into(), name.into()),
        ("Key".into(), name.into()),
        ("Value".into(), value),
    ];
    Value::Table(fields.into())
}

/// Whether the method is the list's own. Any other is called on each item.
fn is_list_method(name: &str, arguments: &[Value]) -> bool {
    matches!(
        name,
        "indexof" | "removeat" | "clear" | "sort" | "dequeue" | "pop"
    ) || matches!((name, arguments), ("insert", _) | ("remove", [_]))
}

fn unknown_member(shell: &mut Shell, object: &Value, name: &str, arguments: &[Value]) -> Value {
    let text = object.text();
    let origin = shell.only_hole(&text).map(|hole| &hole.origin);
    // What is made from a date or a number is one too.
    if origin.is_some_and(Origin::is_word) || MEASURES.contains(&name) {
        return unknown_scalar(shell);
    }
    if name == "delete" && arguments.len() <= 1 {
        let path = shell.entry_path(&text);
        if !shell.is_known(&path) {
            shell.delete(&path);
        }
    }
    // A download stays one, so that running it is seen.
    if name == "content" && shell.only_hole(&text).is_some() {
        return object.clone();
    }
    derived(shell, &[object, &arguments.to_vec().into()])
}

fn file_property(shell: &mut Shell, path: &Path, name: &str) -> Value {
    let whole = to_text(path);
    let own_name = leaf(&whole);
    let is_visible = shell.is_visible(path);
    let is_folder = || shell.files.is_folder(&shell.resolve(path, true));
    let parent = path.parent().unwrap_or(path);
    match name {
        "fullname" | "path" | "providerpath" | "pspath" => Value::Text(whole),
        "name" | "pschildname" => own_name.into(),
        "basename" if is_folder() => own_name.into(),
        "basename" => own_name[..extension_start(own_name)].into(),
        "directoryname" | "psparentpath" => Value::Text(to_text(parent)),
        "directory" | "parent" => Value::File(parent.into()),
        "count" => Value::Number(1.0),
        "extension" if is_visible => own_name[extension_start(own_name)..].into(),
        "psiscontainer" if is_visible => Value::Bool(is_folder()),
        "exists" if is_visible => Value::Bool(shell.files.kind(path).is_some()),
        "length" if is_visible && !is_folder() => match shell.size_of(path) {
            Some(bytes) => Value::Number(bytes as f64),
            None => unknown_scalar(shell),
        },
        _ => unknown_scalar(shell),
    }
}

/// An index counts from the end if it is negative.
fn position(index: f64, length: usize) -> Option<usize> {
    let at = if index < 0.0 {
        index + length as f64
    } else {
        index
    };
    (at >= 0.0 && at < length as f64).then_some(at as usize)
}
