//! The regular expressions of grep, sed and find.

use regex_lite::{Regex, RegexBuilder};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Dialect {
    #[default]
    Fixed,
    /// POSIX basic, where `(`, `|` and `+` are special only after a backslash.
    Basic,
    Extended,
}

pub fn compile(pattern: &str, dialect: Dialect, ignore_case: bool) -> Option<Regex> {
    RegexBuilder::new(&translate(pattern, dialect))
        .case_insensitive(ignore_case)
        .build()
        .ok()
}

/// The pattern in the extended dialect.
pub fn translate(pattern: &str, dialect: Dialect) -> String {
    if dialect == Dialect::Fixed {
        return regex_lite::escape(pattern);
    }
    let is_swapped = |letter| dialect == Dialect::Basic && "(){}|+?".contains(letter);
    let mut result = String::new();
    let mut letters = pattern.chars();
    let mut in_class = false;
    while let Some(letter) = letters.next() {
        match letter {
            '\\' => match letters.next() {
                Some(next) if is_swapped(next) => result.push(next),
                next => result.extend([Some('\\'), next].into_iter().flatten()),
            },
            _ if is_swapped(letter) && !in_class => result.extend(['\\', letter]),
            _ => result.push(letter),
        }
        in_class = letter == '[' || (in_class && (letter != ']' || result.ends_with(":]")));
    }
    result
}
