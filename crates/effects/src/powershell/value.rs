//! The objects that PowerShell's variables and pipelines hold.

use std::path::PathBuf;
use std::rc::Rc;

use poshtree::v2::Node;

use crate::paths::to_text;
use crate::programs::windows::processes::Selection;

#[derive(Debug, Clone, Default, PartialEq)]
pub enum Value {
    #[default]
    Null,
    Bool(bool),
    Number(f64),
    /// A string. An object of which nothing is known is one that holds only a hole.
    Text(String),
    /// A file's content or a program's output. It is split only when something needs the single lines.
    Lines(String),
    /// An empty one is also what a command gives that prints nothing.
    List(Rc<Vec<Value>>),
    /// A hash table or a custom object.
    Table(Rc<Vec<(String, Value)>>),
    /// A file or a folder.
    File(PathBuf),
    Processes(Selection),
    Block(Block),
    /// In lower case, without `System.`.
    Type(String),
    /// An item that may or may not be there. It counts for what it destroys, and not for what it saves.
    Maybe(Box<Value>),
}

/// A script block or a function's body.
#[derive(Debug, Clone)]
pub struct Block {
    pub source: Rc<str>,
    /// Those of `function f($a)`. A `param` block is in the body.
    pub parameters: Rc<[Node]>,
    pub body: Rc<Node>,
    /// It was declared with `filter`, and so runs once for each item.
    pub is_filter: bool,
}

impl PartialEq for Block {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.body, &other.body)
    }
}

impl Block {
    /// The code between the braces.
    pub fn text(&self) -> &str {
        let text = self.source.get(self.body.span.start..self.body.span.end);
        text.unwrap_or_default()
    }
}

impl From<Vec<Value>> for Value {
    fn from(items: Vec<Value>) -> Self {
        Self::List(items.into())
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl Value {
    /// What a pipeline's output is as a value: a single item stands for itself.
    pub fn collected(mut items: Vec<Value>) -> Self {
        match items.len() {
            1 => items.remove(0),
            _ => items.into(),
        }
    }

    /// The items that it sends down a pipeline.
    pub fn into_items(self) -> Vec<Value> {
        match self {
            Self::List(items) => Rc::unwrap_or_clone(items),
            Self::Maybe(inner) => inner.into_items().into_iter().map(Self::maybe).collect(),
            single => vec![single],
        }
    }

    /// The items that `foreach` goes through, which are none for null.
    pub fn into_elements(self) -> Vec<Value> {
        match self {
            Self::Null => Vec::new(),
            other => other.into_items(),
        }
    }

    /// The items of it and of the lists in it, without nulls.
    pub fn flattened(self) -> Vec<Value> {
        let mut items = Vec::new();
        for item in self.into_items() {
            match item.certain() {
                Self::List(_) => items.append(&mut item.flattened()),
                Self::Null => {}
                _ => items.push(item),
            }
        }
        items
    }

    pub fn maybe(self) -> Self {
        match self {
            Self::Maybe(_) => self,
            sure => Self::Maybe(Box::new(sure)),
        }
    }

    pub fn is_maybe(&self) -> bool {
        matches!(self, Self::Maybe(_))
    }

    /// What it is if it is there.
    pub fn certain(&self) -> &Self {
        match self {
            Self::Maybe(inner) => inner,
            sure => sure,
        }
    }

    /// `value`, as sure to be there as this one.
    pub fn as_sure(&self, value: Value) -> Self {
        if self.is_maybe() {
            value.maybe()
        } else {
            value
        }
    }

    pub fn is_null(&self) -> bool {
        match self {
            Self::List(items) => items.is_empty(),
            other => *other == Self::Null,
        }
    }

    pub fn field(&self, name: &str) -> Option<&Value> {
        let Self::Table(fields) = self else {
            return None;
        };
        let found = fields
            .iter()
            .find(|(key, _)| key.eq_ignore_ascii_case(name));
        found.map(|(_, value)| value)
    }

    /// As a string embeds it.
    pub fn text(&self) -> String {
        match self {
            Self::Null => String::new(),
            Self::Bool(true) => "True".into(),
            Self::Bool(false) => "False".into(),
            Self::Number(number) => number.to_string(),
            Self::Text(text) | Self::Type(text) => text.clone(),
            Self::Lines(text) => text.trim_end_matches('\n').into(),
            Self::List(items) => joined(items, " "),
            Self::Table(fields) => {
                let fields = fields
                    .iter()
                    .map(|(name, value)| format!("{name}={}", value.text()));
                format!("@{{{}}}", fields.collect::<Vec<_>>().join("; "))
            }
            Self::File(path) => to_text(path),
            Self::Processes(selection) => selection.to_string(),
            Self::Block(block) => block.text().into(),
            Self::Maybe(inner) => inner.text(),
        }
    }

    /// About how many bytes a copy of it takes, or `None` if it nests more than `depth` levels.
    pub fn size(&self, depth: usize) -> Option<usize> {
        let below = |value: &Value| value.size(depth.checked_sub(1)?);
        let own = match self {
            Self::Text(text) | Self::Lines(text) => text.len(),
            Self::List(items) => items.iter().map(below).sum::<Option<usize>>()?,
            Self::Table(fields) => fields
                .iter()
                .map(|(_, value)| below(value))
                .sum::<Option<usize>>()?,
            Self::Maybe(inner) => below(inner)?,
            _ => 0,
        };
        Some(own + size_of::<Self>())
    }
}

pub fn joined(items: &[Value], separator: &str) -> String {
    let texts: Vec<String> = items.iter().map(Value::text).collect();
    texts.join(separator)
}

/// The items as a file or a program gets them, one a line.
pub fn as_lines(items: &[Value]) -> String {
    let mut text = String::new();
    for item in items {
        match item.certain() {
            Value::Null => {}
            Value::Lines(lines) => text += lines,
            Value::List(inner) => text += &as_lines(inner),
            other => text.extend([&other.text(), "\n"]),
        }
    }
    text
}
