//! Modifiers such as `:h` and `:t`, which follow a parameter or a glob's qualifiers.

use crate::shell::Shell;
use crate::shell::paths::{base_name, normalized, to_text};

impl Shell<'_> {
    /// `modifiers` is empty or starts with a colon. `None` if the result can't be worked out.
    pub(super) fn modified(&mut self, value: &str, mut modifiers: &str) -> Option<String> {
        if modifiers.is_empty() {
            return Some(value.into());
        }
        let mut value = self.known(value)?;
        while !modifiers.is_empty() {
            let mut letters = modifiers.strip_prefix(':')?.chars();
            let (mut letter, mut is_global) = (letters.next()?, false);
            if letter == 'g' {
                (letter, is_global) = (letters.next()?, true);
            }
            modifiers = letters.as_str();
            let dot = value.rfind('.').filter(|&dot| !value[dot..].contains('/'));
            value = match letter {
                'h' => match value.trim_end_matches('/').rsplit_once('/') {
                    Some(("", _)) => "/".into(),
                    Some((head, _)) => head.into(),
                    None if value.starts_with('/') => "/".into(),
                    None => ".".into(),
                },
                't' => base_name(&value).into(),
                'r' => value[..dot.unwrap_or(value.len())].into(),
                'e' => dot.map_or("", |dot| &value[dot + 1..]).into(),
                'a' => to_text(normalized(&self.absolute(&value))),
                'A' | 'P' => to_text(self.path(&value)),
                'l' => value.to_lowercase(),
                'u' => value.to_uppercase(),
                'q' | 'Q' => value,
                's' => {
                    let separator = letters.next()?;
                    let (old, rest) = letters.as_str().split_once(separator)?;
                    let (new, rest) = rest.split_once(separator).unwrap_or((rest, ""));
                    modifiers = rest;
                    if old.is_empty() || [old, new].concat().contains(['$', '&', '\\']) {
                        return None;
                    } else if is_global {
                        self.replace_all(&value, old, new)
                    } else {
                        value.replacen(old, new, 1)
                    }
                }
                _ => return None,
            };
        }
        Some(value)
    }
}
