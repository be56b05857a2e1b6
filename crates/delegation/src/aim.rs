//! Whether a search is after one particular thing, or wanders.

use std::fs;
use std::path::Path;

use gateward_model::team::Card;
use gateward_observe::read_text;
use walkdir::WalkDir;

/// How much of a card is read to find out whether a plain word is one of its symbols.
const MAX_ENTRIES: usize = 2000;
const MAX_BYTES: u64 = 8 << 20;
/// Words that stand all over a repository.
const EVERYWHERE: [&str; 5] = ["TODO", "FIXME", "XXX", "HACK", "NOTE"];
const DEFINERS: [&str; 14] = [
    "class",
    "const",
    "def",
    "enum",
    "fn",
    "func",
    "function",
    "interface",
    "let",
    "module",
    "struct",
    "trait",
    "type",
    "var",
];

/// Whether one of `terms`, the search's patterns and globs, names a symbol, a phrase or a file. A plain word does so
/// only if the held cards' code defines or calls it.
pub fn is_aimed(terms: &[&str], root: &Path, held: &[&Card]) -> bool {
    let alternatives: Vec<&str> = terms
        .iter()
        .flat_map(|term| term.split('|'))
        .map(|term| term.trim_end_matches('\\'))
        .collect();
    if alternatives
        .iter()
        .any(|term| asks_for_whole_words(term) || is_particular(term))
    {
        return true;
    }
    let words: Vec<&str> = alternatives
        .iter()
        .map(|term| term.trim_matches(['(', ')']))
        .filter(|term| term.len() > 2 && term.chars().all(char::is_alphanumeric))
        .collect();
    !words.is_empty() && held.iter().any(|card| has_symbol(card, root, &words))
}

/// `-w`, as in `grep -rnw`, makes any word a symbol.
pub fn asks_for_whole_words(option: &str) -> bool {
    let is_cluster = |letters: &str| {
        letters.contains('w') && letters.chars().all(|letter| "FHIRilnrw".contains(letter))
    };
    option == "--word-regexp" || option.strip_prefix('-').is_some_and(is_cluster)
}

/// As `format_price`, `formatPrice`, `MAX`, `\btotal\b`, `total\(`, `cart is empty` and `**/cart.test.ts` are, and
/// `refund`, `.*` and `**/*.ts` are not.
fn is_particular(term: &str) -> bool {
    // Of a glob or a path, only the file's name says what is wanted.
    let name = term.rsplit('/').next().unwrap_or(term);
    if name.starts_with("*.") && name.matches('.').count() == 1 {
        return false;
    }
    let marks_a_symbol =
        ["\\b", "\\<", "\\("].iter().any(|mark| name.contains(mark)) || name.ends_with('(');
    let bare = ["\\b", "\\s", "\\w", "\\d"]
        .iter()
        .fold(name.to_owned(), |text, class| text.replace(class, " "));
    let words: Vec<&str> = bare
        .split(|letter: char| !letter.is_alphanumeric())
        .filter(|word| word.len() > 1)
        .collect();
    match words[..] {
        [] => false,
        [word] if EVERYWHERE.contains(&word) => false,
        [word] => {
            let is_compound = word
                .chars()
                .skip(1)
                .any(|letter| letter.is_uppercase() || letter.is_numeric());
            word.len() > 2
                && (marks_a_symbol || is_compound || name.contains('_') || word.ends_with("file"))
        }
        _ => true,
    }
}

fn has_symbol(card: &Card, root: &Path, words: &[&str]) -> bool {
    let is_source = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0
            || !name.starts_with('.') && !crate::team_files::NOT_SOURCE.contains(&&*name)
    };
    let entries = card
        .paths
        .iter()
        .flat_map(|path| {
            WalkDir::new(root.join(path))
                .into_iter()
                .filter_entry(is_source)
        })
        .take(MAX_ENTRIES);
    let mut bytes = 0;
    for entry in entries
        .flatten()
        .filter(|entry| gateward_ledger::is_code(entry.path()))
    {
        bytes += fs::metadata(entry.path()).map_or(0, |metadata| metadata.len());
        if bytes > MAX_BYTES {
            // A card that is too big to tell gives no cause to turn a search back.
            return true;
        }
        let text = read_text(entry.path()).unwrap_or_default();
        if words.iter().any(|word| is_symbol_in(&text, word)) {
            return true;
        }
    }
    false
}

fn is_symbol_in(code: &str, word: &str) -> bool {
    let in_name = |letter: char| letter.is_alphanumeric() || letter == '_';
    code.match_indices(word).any(|(at, _)| {
        let (before, after) = (&code[..at], &code[at + word.len()..]);
        let is_defined =
            || DEFINERS.contains(&before.split_whitespace().next_back().unwrap_or_default());
        !before.ends_with(in_name)
            && !after.starts_with(in_name)
            && (after.starts_with('(') || is_defined())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_particular_and_a_topic_is_not() {
        let particular = [
            "format_price",
            "formatPrice",
            "MAX",
            r"\btotal\b",
            r"total\(",
            "class Cart",
            "cart is empty",
            "Cart::new",
            "**/cart.ts",
            "*.test.ts",
            "Dockerfile",
            "E0599",
        ];
        for term in particular {
            assert!(is_particular(term), "{term}");
        }
        for term in [
            "",
            ".",
            ".*",
            r"\w+",
            "refund",
            "Guide",
            "TODO",
            "*",
            "**/*.ts",
            "src/**/*.{ts,tsx}",
            "*auth*",
        ] {
            assert!(!is_particular(term), "{term}");
        }
    }
}
