//! Finds the comments and strings in code that no parser reads: a fragment, or a language without a grammar here.

use std::ops::Range;

/// Languages whose files can use each other's names.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Family {
    Python,
    JavaScript,
    Go,
    Rust,
    Ruby,
    Php,
    Jvm,
    DotNet,
}

/// A comment or a string, with its marks.
pub struct Quotation {
    pub span: Range<usize>,
    pub is_comment: bool,
}

impl Family {
    const ALL: [Self; 8] = [
        Self::Python,
        Self::JavaScript,
        Self::Go,
        Self::Rust,
        Self::Ruby,
        Self::Php,
        Self::Jvm,
        Self::DotNet,
    ];

    pub fn of(path: &str) -> Option<Self> {
        let extension = path.rsplit_once('.')?.1.to_ascii_lowercase();
        Self::ALL
            .into_iter()
            .find(|family| family.extensions().contains(&extension.as_str()))
    }

    pub fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Python => &["py", "pyi"],
            Self::JavaScript => &[
                "js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "vue", "svelte",
            ],
            Self::Go => &["go"],
            Self::Rust => &["rs"],
            Self::Ruby => &["rb"],
            Self::Php => &["php"],
            Self::Jvm => &["java", "kt"],
            Self::DotNet => &["cs"],
        }
    }

    /// How each comment and string opens and closes, and whether it can pass the end of a line.
    fn quotations(self) -> &'static [(&'static str, &'static str, bool)] {
        const SLASHES: (&str, &str, bool) = ("//", "\n", false);
        const BLOCK: (&str, &str, bool) = ("/*", "*/", true);
        const HASH: (&str, &str, bool) = ("#", "\n", false);
        const DOUBLE: (&str, &str, bool) = ("\"", "\"", false);
        const SINGLE: (&str, &str, bool) = ("'", "'", false);
        const TRIPLE: (&str, &str, bool) = ("\"\"\"", "\"\"\"", true);
        match self {
            Self::Python => &[HASH, TRIPLE, ("'''", "'''", true), DOUBLE, SINGLE],
            Self::JavaScript | Self::Go => &[SLASHES, BLOCK, DOUBLE, SINGLE, ("`", "`", true)],
            Self::Rust => &[SLASHES, BLOCK, ("#\"", "\"#", true), ("\"", "\"", true)],
            Self::Ruby => &[HASH, DOUBLE, SINGLE],
            Self::Php | Self::Jvm | Self::DotNet => &[SLASHES, BLOCK, TRIPLE, DOUBLE, SINGLE],
        }
    }

    /// The comments and strings of `text`, in order. A regular expression and a character count as strings.
    pub fn quotations_in(self, text: &str) -> impl Iterator<Item = Quotation> {
        let (source, mut at) = (text.as_bytes(), 0);
        std::iter::from_fn(move || {
            loop {
                let may_open =
                    |byte: &u8| matches!(byte, b'/' | b'#' | b'"' | b'\'' | b'`' | b'\\');
                at += source.get(at..)?.iter().position(may_open)?;
                if let Some(quotation) = self.quotation_at(source, at) {
                    at = quotation.span.end;
                    return Some(quotation);
                }
                at += if source[at] == b'\\' { 2 } else { 1 };
            }
        })
    }

    fn quotation_at(self, source: &[u8], at: usize) -> Option<Quotation> {
        let rest = &source[at..];
        let listed = self
            .quotations()
            .iter()
            .find(|(open, ..)| rest.starts_with(open.as_bytes()));
        let (open, close, multiline) = match (listed, self, rest) {
            (Some(&listed), ..) => listed,
            (_, Self::Rust, [b'\'', b'\\', ..] | [b'\'', _, b'\'', ..]) => ("'", "'", false),
            (_, Self::JavaScript | Self::Ruby, [b'/', ..]) if expects_a_value(&source[..at]) => {
                ("/", "/", false)
            }
            _ => return None,
        };
        let escapes = open == close && !(self == Self::Go && open == "`");
        let mut end = at + open.len();
        while let Some(rest @ [next, ..]) = source.get(end..) {
            if *next == b'\n' && !multiline {
                break;
            }
            if *next == close.as_bytes()[0] && rest.starts_with(close.as_bytes()) {
                end += close.len();
                break;
            }
            end += if escapes && *next == b'\\' { 2 } else { 1 };
        }
        Some(Quotation {
            span: at..end.min(source.len()),
            is_comment: matches!(open, "//" | "/*" | "#"),
        })
    }

    /// `text` with spaces in place of its comments and strings. Every other byte stays where it was.
    pub fn bare_code(self, text: &str) -> String {
        let mut bare = text.as_bytes().to_vec();
        for quotation in self.quotations_in(text) {
            blank(&mut bare[quotation.span]);
        }
        String::from_utf8(bare).unwrap_or_default()
    }
}

/// Whether a slash after this code starts a regular expression, and is no division.
fn expects_a_value(before: &[u8]) -> bool {
    let before = before.trim_ascii_end();
    before.ends_with(b"return")
        || before
            .last()
            .is_some_and(|last| b"(,=:[!&|?~".contains(last))
}

/// Turns all but the line breaks into spaces.
pub fn blank(bytes: &mut [u8]) {
    for byte in bytes.iter_mut().filter(|byte| **byte != b'\n') {
        *byte = b' ';
    }
}
