//! The two kinds of wildcard on Windows. Both ignore case.

use crate::expand::pattern;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wildcards {
    /// `*`, `?` and `[a-z]`, with the backtick as escape. So `app\[id]` doesn't name the folder `[id]`.
    PowerShell,
    /// `*` and `?`, as in cmd and `-Filter`. `*.*` matches names without a dot too.
    Dos,
}

impl Wildcards {
    pub fn are_in(self, text: &str) -> bool {
        let text = text.strip_prefix(r"\\?\").unwrap_or(text);
        text.contains(['*', '?'])
            || (self == Self::PowerShell && text.contains('[') && text.contains(']'))
    }

    pub fn matches(self, wanted: &str, name: &str) -> bool {
        let mut translated = String::new();
        let mut letters = wanted.chars();
        while let Some(letter) = letters.next() {
            match (self, letter) {
                (_, '*' | '?') | (Self::PowerShell, '[' | ']') => translated.push(letter),
                (Self::PowerShell, '`') => {
                    translated += &pattern::escape(&String::from_iter(letters.next()));
                }
                (_, '\\') => translated.push('/'),
                _ => translated += &pattern::escape(letter.encode_utf8(&mut [0; 4])),
            }
        }
        let (translated, name) = (
            translated.to_lowercase(),
            name.to_lowercase().replace('\\', "/"),
        );
        let fits = |wanted: &str| pattern::matches(wanted, &name);
        fits(&translated) || (self == Self::Dos && translated.strip_suffix(".*").is_some_and(fits))
    }
}
