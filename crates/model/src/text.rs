//! Lists of words, and numbers, lists and long texts as a message shows them.

use std::fmt::Display;

/// Whether a list of words, set apart by spaces, holds this one.
pub fn listed(list: &str, word: &str) -> bool {
    // Searching is far quicker than splitting, and most words aren't there.
    !word.is_empty() && list.contains(word) && list.split(' ').any(|entry| entry == word)
}

/// A whole number with its thousands set apart.
pub fn number(count: impl Display) -> String {
    let mut digits = count.to_string();
    for at in (1..digits.len().saturating_sub(2)).rev().step_by(3) {
        digits.insert(at, ',');
    }
    digits
}

/// Such as `1 commit` or `1,200 commits`.
pub fn counted(count: impl Display, noun: &str) -> String {
    let count = number(count);
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

/// The first few items, and how many more there are.
pub fn some_of(items: &[impl AsRef<str>], most: usize, separator: &str) -> String {
    let shown = items
        .iter()
        .take(most)
        .map(AsRef::as_ref)
        .collect::<Vec<_>>()
        .join(separator);
    if items.len() > most {
        format!("{shown}{separator}and {} more", items.len() - most)
    } else {
        shown
    }
}

/// The start of a text, on one line.
pub fn headline(text: &str, max_letters: usize) -> String {
    let text = text.trim();
    let start: String = text
        .lines()
        .next()
        .unwrap_or_default()
        .chars()
        .take(max_letters)
        .collect();
    if start.len() < text.len() {
        start + "…"
    } else {
        start
    }
}

/// The text, or its first `max_bytes` and an ellipsis.
pub fn shortened(text: &str, max_bytes: usize) -> String {
    if text.len() <= max_bytes {
        text.into()
    } else {
        format!("{}…", &text[..text.floor_char_boundary(max_bytes)])
    }
}

/// Spells out the characters with which text from a call could steer a terminal or change the order of what it shows.
pub fn printable(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for letter in text.chars() {
        let is_directional = matches!(letter, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if is_directional || letter.is_control() && !matches!(letter, '\n' | '\t') {
            safe.extend(letter.escape_default());
        } else {
            safe.push(letter);
        }
    }
    safe
}

#[cfg(test)]
mod tests {
    use super::{counted, printable};

    #[test]
    fn text_cannot_steer_the_terminal() {
        assert_eq!(printable("é\x1b[2J\u{202e}\n"), "é\\u{1b}[2J\\u{202e}\n");
    }

    #[test]
    fn counts_have_their_thousands_and_their_plural() {
        let shown = [0, 1, 999, 1_000, 123_456, 1_234_567].map(|count| counted(count, "call"));
        assert_eq!(
            shown,
            [
                "0 calls",
                "1 call",
                "999 calls",
                "1,000 calls",
                "123,456 calls",
                "1,234,567 calls"
            ]
        );
    }
}
