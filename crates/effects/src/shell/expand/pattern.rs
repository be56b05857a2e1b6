//! Shell patterns, matched against one string.

use gix_glob::wildmatch::Mode;

const SPECIAL: [char; 8] = ['*', '?', '[', ']', '\\', '(', ')', '|'];

/// As in `case`: `*` also matches a slash.
pub fn matches(pattern: &str, text: &str) -> bool {
    let Some((before, operator, choices, after)) = extended_group(pattern) else {
        return gix_glob::wildmatch(pattern.into(), text.into(), Mode::empty());
    };
    let with = |middle: &str| {
        gix_glob::wildmatch(
            format!("{before}{middle}{after}").as_str().into(),
            text.into(),
            Mode::empty(),
        )
    };
    let any = choices.split('|').any(with);
    match operator {
        '!' => !any && with("*"),
        '?' | '*' => any || with(""),
        _ => any,
    }
}

pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for letter in text.chars() {
        if SPECIAL.contains(&letter) {
            escaped.push('\\');
        }
        escaped.push(letter);
    }
    escaped
}

pub fn unescape(pattern: &str) -> String {
    let mut letters = pattern.chars();
    std::iter::from_fn(|| {
        letters.next().and_then(|letter| {
            if letter == '\\' {
                letters.next()
            } else {
                Some(letter)
            }
        })
    })
    .collect()
}

pub fn is_wild(pattern: &str) -> bool {
    let mut letters = pattern.chars();
    while let Some(letter) = letters.next() {
        match letter {
            '\\' => _ = letters.next(),
            '*' | '?' => return true,
            '[' if letters.as_str().contains(']') => return true,
            _ => {}
        }
    }
    extended_group(pattern).is_some()
}

/// Splits at the first group such as `!(a|b)`.
fn extended_group(pattern: &str) -> Option<(&str, char, &str, &str)> {
    let (head, tail) = pattern.split_once('(')?;
    let operator = head
        .chars()
        .next_back()
        .filter(|operator| "!@?*+".contains(*operator))?;
    let (choices, after) = tail.split_once(')')?;
    Some((&head[..head.len() - 1], operator, choices, after))
}
