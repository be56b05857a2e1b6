//! What can be told about source code in any language without its grammar.

/// Languages whose files can use each other's names.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Family {
    Python,
    JavaScript,
    Go,
    Rust,
    Ruby,
    Php,
    Jvm,
}

impl Family {
    const ALL: [Self; 7] = [
        Self::Python,
        Self::JavaScript,
        Self::Go,
        Self::Rust,
        Self::Ruby,
        Self::Php,
        Self::Jvm,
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
            Self::Rust => &[
                SLASHES,
                BLOCK,
                ("'\"", "'", false),
                ("r#\"", "\"#", true),
                ("\"", "\"", true),
            ],
            Self::Ruby => &[HASH, DOUBLE, SINGLE],
            Self::Php | Self::Jvm => &[SLASHES, BLOCK, TRIPLE, DOUBLE, SINGLE],
        }
    }

    /// `text` with spaces in place of its comments and strings. Every other byte stays where it was.
    pub fn bare_code(self, text: &str) -> String {
        let (source, mut bare, mut at) = (text.as_bytes(), text.as_bytes().to_vec(), 0);
        while let Some(&byte) = source.get(at) {
            let opens = |(open, ..): &&(&str, &str, bool)| {
                open.as_bytes()[0] == byte && source[at..].starts_with(open.as_bytes())
            };
            let quotation = matches!(byte, b'/' | b'#' | b'"' | b'\'' | b'`' | b'r')
                .then(|| self.quotations().iter().find(opens))
                .flatten();
            let Some(&(open, close, multiline)) = quotation else {
                at += if byte == b'\\' { 2 } else { 1 };
                continue;
            };
            let escapes = open == close && !(self == Self::Go && open == "`");
            let mut end = at + open.len();
            while let Some(rest @ [next, ..]) = source.get(end..) {
                if (*next == close.as_bytes()[0] && rest.starts_with(close.as_bytes()))
                    || (*next == b'\n' && !multiline)
                {
                    end += if *next == b'\n' { 0 } else { close.len() };
                    break;
                }
                end += if escapes && *next == b'\\' { 2 } else { 1 };
            }
            let end = end.min(source.len());
            bare[at..end]
                .iter_mut()
                .filter(|byte| **byte != b'\n')
                .for_each(|byte| *byte = b' ');
            at = end;
        }
        String::from_utf8(bare).unwrap_or_default()
    }
}

pub(crate) fn is_name_letter(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_' || !letter.is_ascii()
}

pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    // By bytes, as every line of every changed file comes through here.
    let (in_name, mut rest) = (|byte: u8| is_name_letter(byte.into()), text);
    std::iter::from_fn(move || {
        rest = &rest[rest.bytes().position(in_name)?..];
        let word;
        (word, rest) = rest.split_at(
            rest.bytes()
                .position(|byte| !in_name(byte))
                .unwrap_or(rest.len()),
        );
        Some(word)
    })
}

/// The name that `text` starts with.
pub(crate) fn leading_name(text: &str) -> &str {
    text.split(|letter| !is_name_letter(letter))
        .next()
        .unwrap_or_default()
}

/// A name of several words, which is unlikely to mean two things.
pub(crate) fn is_distinctive(name: &str) -> bool {
    let inner = name.trim_matches('_');
    let camel = inner
        .as_bytes()
        .windows(2)
        .any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
    inner.len() >= 6 && (inner.contains('_') || camel)
}

pub(crate) fn indentation(line: &str) -> usize {
    line.len() - line.trim_ascii_start().len()
}

/// The name that a line of bare code defines: a function or type anywhere, a variable at the top level.
pub(crate) fn defined_name(line: &str) -> Option<&str> {
    const MODIFIERS: [&str; 11] = [
        "export",
        "default",
        "async",
        "pub",
        "pub(crate)",
        "pub(super)",
        "declare",
        "abstract",
        "public",
        "private",
        "unsafe",
    ];
    let top = indentation(line) == 0;
    let mut rest = line.trim_start();
    let (keyword, rest) = loop {
        match rest.split_once(' ') {
            Some((word, more)) if MODIFIERS.contains(&word) || more.starts_with("fn ") => {
                rest = more
            }
            split => break split?,
        }
    };
    let name = match keyword {
        "func" if rest.starts_with('(') => leading_name(rest.split_once(") ")?.1),
        "def" | "fn" | "func" | "function" | "function*" | "class" => leading_name(rest),
        "const" | "let" | "var" | "static" | "type" | "interface" | "enum" | "struct" | "trait"
            if top =>
        {
            leading_name(rest)
        }
        _ if top && rest.starts_with("= ") && keyword.chars().all(is_name_letter) => keyword,
        _ => return None,
    };
    (!name.is_empty()).then_some(name)
}

/// The name by which other files import this one.
pub(crate) fn module_name(path: &str) -> &str {
    let mut parts = path.rsplit('/');
    let stem = parts
        .next()
        .and_then(|name| name.split('.').next())
        .unwrap_or_default();
    let stands_for_folder = matches!(stem, "index" | "__init__" | "mod") || path.ends_with(".go");
    parts.next().filter(|_| stands_for_folder).unwrap_or(stem)
}

/// Whether the file is a sample for tests to read, which may be wrong on purpose.
pub(crate) fn is_fixture(path: &str) -> bool {
    let samples = [
        "fixtures",
        "__fixtures__",
        "fixture",
        "testdata",
        "test-data",
        "test_data",
        "__snapshots__",
    ];
    path.split('/')
        .rev()
        .skip(1)
        .any(|folder| samples.contains(&folder))
}

/// Whether the file is source code and no test.
pub fn is_product_code(path: &str) -> bool {
    let mut parts = path.split(['/', '.', '_', '-']);
    Family::of(path).is_some()
        && !parts.any(|part| matches!(part, "test" | "tests" | "spec" | "testdata" | "conftest"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_and_strings_are_blanked_in_place() {
        let bare = Family::Python.bare_code("a = 'é\\'x' # b\n\"\"\"c\nd\"\"\" + e\n");
        assert_eq!(words(&bare).collect::<Vec<_>>(), ["a", "e"]);
        assert_eq!(bare.lines().nth(2), Some("     + e"));
        assert_eq!(
            words(&Family::Go.bare_code("a(`\\`, b) // c")).collect::<Vec<_>>(),
            ["a", "b"]
        );
    }

    #[test]
    fn definitions_are_named() {
        for line in [
            "export async function load(",
            "func (s *Store) load(",
            "    def load(self):",
            "load = 3",
        ] {
            assert_eq!(defined_name(line), Some("load"), "{line}");
        }
        assert_eq!(defined_name("    const load = 3"), None);
    }
}
