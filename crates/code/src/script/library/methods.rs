//! Operators, members and methods of strings, lists, files and the program's own objects.

use gateward_model::{Replacement, ScriptLanguage};

use super::{Arguments, ENVIRONMENTS};
use crate::script::form::Operator;
use crate::script::machine::Machine;
use crate::script::value::{Piece, Value, Word};

/// Methods whose result says too little of a text to give a secret in it away.
const MEASURES: &[&str] = &[
    "length",
    "size",
    "count",
    "keys",
    "find",
    "index",
    "indexOf",
    "returncode",
    "status",
    "empty?",
];

impl Machine<'_> {
    pub(in crate::script) fn operate(
        &mut self,
        left: Value,
        operator: Operator,
        right: Value,
    ) -> Value {
        match (operator, left, right) {
            (Operator::Add, Value::List(left), right) => {
                Value::List([left, self.items(right)].concat())
            }
            (Operator::Add | Operator::Divide, Value::Path(folder), name) => {
                Value::Path(folder.child(self.word(&name), true))
            }
            (Operator::Add, left, right) => Value::Text(self.word(&left).then(self.word(&right))),
            (Operator::Percent, template, values) => {
                self.format(&template, ["%s", "%d"], self.listed(values))
            }
            (Operator::Equal, Value::Truth(left), Value::Truth(right)) => {
                Value::Truth(Some(left == right))
            }
            (Operator::Equal, left, right @ Value::Text(_))
            | (Operator::In, left, right @ Value::List(_)) => {
                self.matches(&self.word(&left), "", &right, "")
            }
            (Operator::In, part, Value::Text(whole)) => self.matches(&whole, "*", &part, "*"),
            _ => self.unknown(),
        }
    }

    fn listed(&self, value: Value) -> Vec<Value> {
        if let Value::List(items) = value {
            items
        } else {
            vec![value]
        }
    }

    /// Puts `values` in the place of each mark, in turn.
    fn format(&self, template: &Value, [mark, other_mark]: [&str; 2], values: Vec<Value>) -> Value {
        let text = template
            .known()
            .unwrap_or_default()
            .replace(other_mark, mark);
        if text.matches(mark).count() != values.len() || values.is_empty() {
            return Value::Text(self.derived(&values));
        }
        let fills =
            std::iter::once(Word::default()).chain(values.iter().map(|value| self.word(value)));
        Value::Text(
            fills
                .zip(text.split(mark))
                .fold(Word::default(), |word, (fill, text)| {
                    word.then(fill).then(text)
                }),
        )
    }

    /// What a loop over `value` would meet. One item may stand for many.
    pub(in crate::script) fn items(&mut self, value: Value) -> Vec<Value> {
        match value {
            Value::List(items) => items,
            Value::Record(members) => members
                .iter()
                .map(|(name, _)| Value::text(name.as_str()))
                .collect(),
            // A loop over the environment meets only its names.
            Value::Global(name) if name != "ENV" => vec![Value::unknown(&name)],
            other => {
                let content = self.content(&other);
                vec![Value::Text(self.derived([&content]))]
            }
        }
    }

    pub(in crate::script) fn index(&mut self, object: &Value, key: &Value) -> Value {
        match (object, key.known()) {
            (Value::Global(name), _) if ENVIRONMENTS.contains(&name.as_str()) => {
                self.environment_variable(key)
            }
            (Value::Global(name), _) if name == "Dir" => {
                self.call_global("Dir.glob", vec![key.clone()])
            }
            (Value::List(items), Some(key)) => {
                let position = key
                    .parse()
                    .ok()
                    .or((key == "-1").then_some(items.len().saturating_sub(1)));
                let is_listing = matches!(&items[..], [only] if self.word(only).known().is_none());
                let item = position.and_then(|position: usize| items.get(position));
                item.cloned().unwrap_or_else(|| {
                    if is_listing || position.is_none() {
                        self.unknown()
                    } else {
                        Value::NOTHING
                    }
                })
            }
            (Value::Global(_) | Value::Record(_), Some(key)) => self.member(object.clone(), &key),
            // What stands before a line's `=` is a name, not a value.
            (_, Some(key)) if key == "0" && self.is_split_at_equals() => self.unknown(),
            _ => Value::Text(self.derived([object])),
        }
    }

    fn is_split_at_equals(&self) -> bool {
        let Word(pieces) = self.word(&self.unknown());
        matches!(&pieces[..], [Piece::Unknown(source)] if source.contains("('='") || source.contains("(\"=\""))
    }

    pub(in crate::script) fn member(&mut self, object: Value, name: &str) -> Value {
        match &object {
            Value::Global(global) if global.ends_with(".env") => {
                self.environment_variable(&Value::text(name))
            }
            Value::Global(global) => self.global(&format!("{global}.{name}")),
            Value::Object => self
                .variable(&format!("self.{name}"))
                .cloned()
                .unwrap_or_else(|| self.unknown()),
            Value::Record(_) => object
                .member(name)
                .cloned()
                .unwrap_or_else(|| self.unknown()),
            Value::Path(path) => self
                .path_method(path.clone(), name, Arguments::new(Vec::new()))
                .unwrap_or_else(|| self.unknown()),
            Value::Text(Word(pieces))
                if matches!(pieces[..], [Piece::Temp | Piece::Wildcard(_)]) && name == "name" =>
            {
                object
            }
            _ if MEASURES.contains(&name) => self.unknown(),
            _ => Value::Text(self.derived([&object])),
        }
    }

    pub(in crate::script) fn method(
        &mut self,
        object: Value,
        name: &str,
        arguments: Vec<Value>,
    ) -> Value {
        let first = arguments.first().cloned().unwrap_or(Value::NOTHING);
        let is_own = matches!(object, Value::Object) || object.member(name).is_some();
        if !is_own && !matches!(object, Value::Path(_)) && self.run_sql(&object, name, &first) {
            return self.unknown();
        }
        if !is_own {
            self.destroy_data(&object, name, &arguments);
        }
        match (&object, name) {
            (Value::Object, "new") => return self.call(&object, arguments),
            _ if is_own => {
                let method = self.member(object, name);
                return self.call(&method, arguments);
            }
            (_, "then") => return self.call(&first, vec![object]),
            (_, "catch" | "finally") => return self.with_callback(object, &arguments),
            (_, "forEach" | "each" | "each_line" | "map" | "flatMap" | "filter" | "select") => {
                return self.for_each(object, &first, matches!(name, "filter" | "select"));
            }
            (Value::Global(global), _) => {
                return self.call_global(&format!("{global}.{name}"), arguments);
            }
            (Value::Database { .. }, _) => return self.with_callback(object, &arguments),
            (_, "toString" | "to_s" | "decode" | "encode" | "sort" | "reverse" | "to_a") => {
                return object;
            }
            _ => {}
        }
        let result = match &object {
            Value::Path(path) => {
                self.path_method(path.clone(), name, Arguments::new(arguments.clone()))
            }
            Value::File { path, .. } => self.file_method(&object, path, name, &first),
            Value::List(items) => self.list_method(items, name, &arguments),
            Value::Text(text) => self.text_method(text, name, &arguments),
            Value::Record(members) if name == "items" => {
                let pair = |(key, value): &(String, Value)| {
                    Value::List(vec![Value::text(key.as_str()), value.clone()])
                };
                Some(Value::List(members.iter().map(pair).collect()))
            }
            _ => None,
        };
        result.unwrap_or_else(|| {
            self.call_unknown(&arguments);
            if MEASURES.contains(&name) {
                self.unknown()
            } else {
                Value::Text(self.derived([&object]))
            }
        })
    }

    fn with_callback(&mut self, object: Value, arguments: &[Value]) -> Value {
        self.call_unknown(arguments);
        object
    }

    fn for_each(&mut self, items: Value, function: &Value, filters: bool) -> Value {
        let mut results = Vec::new();
        for item in self.items(items) {
            match self.call(function, vec![item.clone()]) {
                result if !filters => results.push(result),
                Value::Match {
                    wildcard,
                    patterns,
                    negated: false,
                } => {
                    results.extend(self.narrowed(wildcard, &patterns, |_| item.clone()));
                }
                test => results.extend((test.truth() != Some(false)).then_some(item)),
            }
        }
        Value::List(results)
    }

    fn file_method(
        &mut self,
        file: &Value,
        path: &Word,
        name: &str,
        first: &Value,
    ) -> Option<Value> {
        match name {
            "write" | "print" | "end" | "writeFile" | "writelines" | "puts"
                if !matches!(first, Value::Truth(None)) =>
            {
                self.write_to(file, first);
                self.write_to(file, &Value::text(if name == "puts" { "\n" } else { "" }));
            }
            "truncate" => self.truncate(path),
            "read" | "readlines" | "readline" | "readFile" | "text" | "gets" => {
                return Some(self.content(file));
            }
            "pipe" if matches!(first, Value::Global(_)) => {
                let content = self.content(file);
                self.print(&Arguments::new(vec![content]));
            }
            "pipe" => self.write_to(first, file),
            _ => return None,
        }
        Some(self.unknown())
    }

    fn list_method(&mut self, items: &[Value], name: &str, arguments: &[Value]) -> Option<Value> {
        let list = || Value::List(items.to_vec());
        match (name, arguments) {
            ("slice" | "drop", [start]) => Some(Value::List(
                items.get(start.known()?.parse().ok()?..)?.to_vec(),
            )),
            ("includes" | "include?", [item]) => {
                Some(self.matches(&self.word(item), "", &list(), ""))
            }
            ("join", [separator]) => Some(self.joined(items, &self.word(separator))),
            ("concat", [more]) => Some(self.operate(list(), Operator::Add, more.clone())),
            ("first", []) => items.first().cloned(),
            _ => None,
        }
    }

    fn joined(&self, items: &[Value], separator: &Word) -> Value {
        let words = items.iter().map(|item| self.word(item));
        Value::Text(
            words
                .reduce(|text, word| text.then(separator.clone()).then(word))
                .unwrap_or_default(),
        )
    }

    fn text_method(&mut self, text: &Word, name: &str, arguments: &[Value]) -> Option<Value> {
        Some(match (name, arguments) {
            ("endswith" | "endsWith" | "end_with?", [end]) => self.matches(text, "*", end, ""),
            ("startswith" | "startsWith" | "start_with?", [start]) => {
                self.matches(text, "", start, "*")
            }
            ("includes" | "include?", [part]) => self.matches(text, "*", part, "*"),
            ("join", [Value::List(items)]) => self.joined(items, text),
            ("join", [items]) => Value::Text(self.derived([items])),
            ("format", _) => self.format(
                &Value::Text(text.clone()),
                ["{}", "{0}"],
                arguments.to_vec(),
            ),
            ("strip" | "trim" | "chomp", []) => Value::text(text.known()?.trim()),
            ("split", []) => {
                Value::List(text.known()?.split_whitespace().map(Value::text).collect())
            }
            ("split", [separator]) => Value::List(
                text.known()?
                    .split(&separator.known().filter(|it| !it.is_empty())?)
                    .map(Value::text)
                    .collect(),
            ),
            ("replace" | "replaceAll" | "sub" | "gsub", [old, new, limit @ ..]) => {
                let replaces_all =
                    name != "sub" && (name != "replace" || self.language == ScriptLanguage::Python);
                let (old, new, all) = (
                    old.known().filter(|it| !it.is_empty())?,
                    new.known()?,
                    replaces_all && limit.is_empty(),
                );
                match &text.0[..] {
                    [
                        Piece::Output {
                            step,
                            edits: Some(edits),
                        },
                    ] => {
                        let edits = edits
                            .iter()
                            .cloned()
                            .chain([Replacement { old, new, all }])
                            .collect();
                        Value::text(Piece::Output {
                            step: *step,
                            edits: Some(edits),
                        })
                    }
                    _ => {
                        let text = text.known()?;
                        self.spend(text.matches(&old).count() * new.len() / 64)
                            .then_some(())?;
                        Value::text(
                            text.replacen(&old, &new, if all { usize::MAX } else { 1 })
                                .as_str(),
                        )
                    }
                }
            }
            _ => return None,
        })
    }
}
