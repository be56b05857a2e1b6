//! What each language's functions do with untrusted data. To teach the walk a function, add its name to a row.
//!
//! `open` is only the bare name, `.open` is any object's method, and `os.open` also matches the end of a longer name.

mod go;
mod javascript;
mod php;
mod python;
mod ruby;

use std::collections::HashMap;
use std::sync::LazyLock;

use super::flaw::{Flaw, Sinks};
use super::syntax::Dialect;
use crate::words::{is_named, last};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Role {
    /// The value, or what the call returns, is chosen by a client.
    Source,
    /// The argument at this position must be trusted. [`EVERY`] is all of them.
    Sink(Flaw, usize),
    /// It returns its arguments made safe for these sinks.
    Escape(Sinks),
    /// It returns its argument, as far as trust goes.
    Same,
    /// It returns a path with no `..` left inside.
    Normalize,
    JoinPath,
    /// Like `JoinPath`, and normalizes too.
    CleanJoin,
    /// The argument at this position is a format for those after it.
    Printf(usize),
    /// It replaces the pattern at the first position in the text at the second.
    Replace(usize, usize),
    /// It tests the argument at this position against a pattern or a list.
    Check(usize),
    /// A function that does what this method of strings does, with the string first.
    Method(&'static str),
    TempFolder,
    /// It makes a buffer of zeros.
    Zeros,
}

pub const EVERY: usize = usize::MAX;
const FOR_HTML: Role = Role::Escape(Sinks::of(&[Flaw::Markup, Flaw::XPath]));
const FOR_URL: Role = Role::Escape(Sinks::ALL);
const FOR_PATH: Role = Role::Escape(Sinks::of(&[Flaw::Path]));
const FOR_SHELL: Role = Role::Escape(Sinks::of(&[Flaw::Shell]));
const FOR_REGEX: Role = Role::Escape(Sinks::of(&[Flaw::Regex]));
const HARMLESS: Role = Role::Escape(Sinks::ALL);

type Table = &'static [(Role, &'static str)];

/// A table's entries by their last name, in the table's order.
type Index = HashMap<&'static str, Vec<(&'static str, Role)>>;

fn index(table: Table) -> Index {
    let mut index = Index::new();
    for (role, list) in table {
        list.split(' ')
            .for_each(|entry| index.entry(last(entry)).or_default().push((entry, *role)));
    }
    index
}

pub fn roles(dialect: Dialect, name: &str) -> impl Iterator<Item = Role> {
    static PYTHON: LazyLock<Index> = LazyLock::new(|| index(python::TABLE));
    static JAVASCRIPT: LazyLock<Index> = LazyLock::new(|| index(javascript::TABLE));
    static GO: LazyLock<Index> = LazyLock::new(|| index(go::TABLE));
    static RUBY: LazyLock<Index> = LazyLock::new(|| index(ruby::TABLE));
    static PHP: LazyLock<Index> = LazyLock::new(|| index(php::TABLE));
    let index: &Index = match dialect {
        Dialect::Python => &PYTHON,
        Dialect::Go => &GO,
        Dialect::JavaScript => &JAVASCRIPT,
        Dialect::Ruby => &RUBY,
        Dialect::Php => &PHP,
    };
    index
        .get(last(name))
        .into_iter()
        .flatten()
        .filter(move |(entry, _)| is_named(entry, name))
        .map(|(_, role)| *role)
}
