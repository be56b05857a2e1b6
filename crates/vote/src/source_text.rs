//! What can be told about source code in any language without its grammar.

use std::path::Path;

pub(crate) use gateward_code::{Family, blank};

use crate::words::listed;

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
    match parts.next() {
        Some(folder) if stands_for_folder => folder,
        _ => stem,
    }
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

pub(crate) fn is_test_file(path: &str) -> bool {
    gateward_code::is_test_file(Path::new(path))
}

/// Whether the file is source code and no test.
pub fn is_product_code(path: &str) -> bool {
    Family::of(path).is_some() && !is_test_file(path)
}

/// Whether the file is written for people alone.
pub(crate) fn is_prose(path: &str) -> bool {
    ["md", "mdx", "rst", "txt", "adoc"].contains(&extension(path).as_str())
}

/// Whether the file is a sample, someone else's code or a tool's output, which nobody holds to the project's standards.
pub(crate) fn is_incidental(path: &str) -> bool {
    const FOLDERS: &str = "example examples docs doc benchmark benchmarks bench vendor third_party node_modules \
                           dist generated mocks testing playground playgrounds";
    is_fixture(path)
        || path.contains(".min.")
        || path.contains(".pb.")
        || folder(path).split('/').any(|name| listed(FOLDERS, name))
}

/// In lower case.
pub(crate) fn extension(path: &str) -> String {
    let name = path.rsplit('/').next().unwrap_or_default();
    name.rsplit_once('.')
        .map_or("", |(_, it)| it)
        .to_ascii_lowercase()
}

/// Empty for the project's root.
pub(crate) fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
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
