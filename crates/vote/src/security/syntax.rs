//! The kinds of syntax that the walk tells apart, each with its parts.

use std::ops::Range;
use std::path::Path;

use gateward_code::Language;
use gateward_code::syntax::{Field, Kind, Node};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Dialect {
    Python,
    JavaScript,
    Go,
    Ruby,
    Php,
}

impl Dialect {
    pub fn of(path: &Path, text: &str) -> Option<Self> {
        match Language::of(path, text)? {
            Language::Python => Some(Self::Python),
            Language::JavaScript | Language::TypeScript | Language::Tsx => Some(Self::JavaScript),
            Language::Go => Some(Self::Go),
            Language::Ruby => Some(Self::Ruby),
            Language::Php => Some(Self::Php),
            _ => None,
        }
    }

    pub fn is_javascript(self) -> bool {
        self == Self::JavaScript
    }

    /// Whether a request's data is in variables that need no declaring, such as `params` and `$_GET`.
    pub fn has_ambient_request(self) -> bool {
        matches!(self, Self::Ruby | Self::Php)
    }
}

pub enum Syntax<'a> {
    Regex(&'a str),
    /// It has the value of this node.
    Same(Node<'a>),
    Member(Node<'a>, &'a str),
    Index(Node<'a>, Node<'a>),
    Call(Node<'a>),
    Binary(Node<'a>, &'a str, Node<'a>),
    /// `adds` is for `+=`.
    Assign {
        target: Node<'a>,
        value: Node<'a>,
        adds: bool,
    },
    /// A named argument, or an entry of a record.
    Pair(&'a str, Node<'a>),
    /// A comprehension: its clauses, then this item.
    Built(Node<'a>),
    Loop {
        target: Node<'a>,
        items: Node<'a>,
    },
    Switch(Node<'a>),
    /// Its kind says it all, or it lacks a part that its kind needs.
    Plain(Kind),
}

pub fn slice(text: &str, span: Range<usize>) -> &str {
    text.get(span).unwrap_or_default()
}

pub fn classify<'a>(node: Node<'a>, text: &'a str) -> Syntax<'a> {
    with_parts(node, text).unwrap_or(Syntax::Plain(node.kind()))
}

fn with_parts<'a>(node: Node<'a>, text: &'a str) -> Option<Syntax<'a>> {
    let (left, right) = (|| node.field(Field::Left), || node.field(Field::Right));
    let operator = || {
        let between = slice(text, left()?.span().end..right()?.span().start);
        Some(between.trim_matches(|letter: char| letter.is_whitespace() || "()\\".contains(letter)))
    };
    Some(match node.kind() {
        Kind::Regex => Syntax::Regex(
            slice(text, node.span())
                .strip_prefix('/')?
                .rsplit_once('/')?
                .0,
        ),
        Kind::Same => Syntax::Same(node.field(Field::Body).or(node.parts().next())?),
        Kind::Member => Syntax::Member(left()?, slice(text, node.label())),
        Kind::Index => Syntax::Index(left()?, right()?),
        Kind::Call => Syntax::Call(left()?),
        // PHP joins strings with a dot.
        Kind::Binary => Syntax::Binary(
            left()?,
            operator().map(|it| if it == "." { "+" } else { it })?,
            right()?,
        ),
        Kind::Assign => Syntax::Assign {
            target: left()?,
            value: right()?,
            adds: matches!(operator()?, "+=" | ".="),
        },
        Kind::Pair => Syntax::Pair(slice(text, node.label()), right()?),
        Kind::Built => Syntax::Built(node.field(Field::Body)?),
        Kind::Loop => Syntax::Loop {
            target: left()?,
            items: right()?,
        },
        Kind::Switch => Syntax::Switch(node.field(Field::Condition)?),
        _ => return None,
    })
}

/// Each name that an import makes, with the dotted name that it stands for.
pub fn imports<'a>(
    node: Node<'a>,
    text: &'a str,
    dialect: Dialect,
) -> impl Iterator<Item = (&'a str, String)> {
    node.imports().map(move |import| {
        let [local, module, member] =
            [&import.local, &import.module, &import.member].map(|span| slice(text, span.clone()));
        let module = if dialect.is_javascript() {
            module_name(module)
        } else {
            module
        };
        match dialect {
            Dialect::Go => go_package(local, module),
            _ if module.is_empty() || member.is_empty() => (local, format!("{module}{member}")),
            _ => (local, format!("{module}.{member}")),
        }
    })
}

fn go_package<'a>(alias: &'a str, path: &'a str) -> (&'a str, String) {
    let is_version = |name: &&str| {
        name.strip_prefix('v')
            .is_some_and(|number| number.parse::<u8>().is_ok())
    };
    let package = path
        .rsplit('/')
        .find(|name| !is_version(name))
        .unwrap_or(path);
    let package = package
        .split('.')
        .next()
        .unwrap_or(package)
        .trim_end_matches("-go");
    // These share their names with their safe twins.
    let is_twin = path.starts_with("math/rand") || path == "text/template";
    let name = if is_twin {
        path.trim_end_matches("/v2").replace('/', "_")
    } else {
        package.into()
    };
    (if alias.is_empty() { package } else { alias }, name)
}

/// A JavaScript module's name as the tables spell it.
pub fn module_name(source: &str) -> &str {
    match source.trim_start_matches("node:") {
        "fs/promises" | "fs-extra" => "fs",
        "jsonwebtoken" => "jwt",
        "js-yaml" => "yaml",
        "node-fetch" => "fetch",
        other => other,
    }
}
