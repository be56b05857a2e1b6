//! What a value says about itself.

use std::ops::Range;

use super::PLACEHOLDER_START;

/// A shorter run of letters and digits can't be told from an identifier.
const MIN_RANDOM_BYTES: usize = 16;
/// How a reference to a secret starts, or one that is encrypted.
const REFERENCES: &[&str] = &[
    "${",
    "$(",
    "{",
    "[",
    "<",
    "%(",
    "op://",
    "ENC[",
    "ENC(",
    "encrypted:",
    "vault:",
    "arn:",
    "env:",
];
/// What people write where a secret is still to be filled in, in lower case.
const FILLERS: &[&str] = &[
    "your",
    "example",
    "changeme",
    "change-me",
    "change_me",
    "change-this",
    "change_this",
    "changethis",
    "placeholder",
    "replace",
    "redacted",
    "xxxx",
    "***",
    "...",
    "…",
    "-here",
    "_here",
];
const SWITCHES: &[&str] = &[
    "true",
    "false",
    "null",
    "none",
    "undefined",
    "enabled",
    "disabled",
    "required",
    "optional",
    "todo",
];

/// Whether the value only stands for a secret.
pub fn is_placeholder(value: &str) -> bool {
    let is_variable = |name: &str| {
        name.bytes()
            .all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_')
    };
    if value.strip_prefix('$').is_some_and(is_variable)
        || value.contains(PLACEHOLDER_START)
        || REFERENCES.iter().any(|start| value.starts_with(start))
            && !value.contains("PRIVATE KEY")
            && !is_bracketed_password(value)
    {
        return true;
    }
    // A long key holds any short word by chance.
    value.len() < 200 && {
        let lower = value.to_ascii_lowercase();
        FILLERS.iter().any(|filler| lower.contains(filler))
    }
}

/// A generated password can start with a bracket, but hardly also ends with one.
fn is_bracketed_password(value: &str) -> bool {
    value.len() > 8 && value.starts_with(['{', '[', '<']) && !value.ends_with(['}', ']', '>', ','])
}

/// Whether the value is a switch, a count or a path.
pub fn is_setting(value: &str) -> bool {
    let is_path = ["/", "./", "../", "~/"]
        .iter()
        .any(|start| value.starts_with(start));
    value.len() < 4
        || value.len() < 6 && value.starts_with(|first: char| first.is_ascii_digit())
        || SWITCHES
            .iter()
            .any(|switch| value.eq_ignore_ascii_case(switch))
        || is_path && !looks_random(value)
}

/// Whether a text that holds the value surely got it from the secret. The password `postgres` is in many a log line
/// by itself.
pub fn is_distinctive(value: &str) -> bool {
    let has = |class: fn(&u8) -> bool| value.as_bytes().iter().any(class);
    let is_word = value.bytes().skip(1).all(|byte| byte.is_ascii_lowercase());
    match value.len() {
        ..6 => false,
        6..10 => has(u8::is_ascii_alphabetic) && has(u8::is_ascii_digit),
        10..16 => !is_word && has(u8::is_ascii_alphabetic),
        _ => true,
    }
}

/// Whether some of the text looks generated.
pub fn looks_random(text: &str) -> bool {
    random_runs(text).next().is_some()
}

/// The same, or a long hexadecimal number, which only a name can tell from a hash.
pub fn looks_generated(value: &str) -> bool {
    let is_hex = value.len() >= 32
        && value
            .bytes()
            .all(|byte| byte.is_ascii_hexdigit() || byte == b'-');
    (is_hex || looks_random(value)) && !is_typed(value)
}

/// The runs of capitals, small letters and digits that are too mixed for an identifier.
pub(super) fn random_runs(text: &str) -> impl Iterator<Item = Range<usize>> {
    long_runs(text, MIN_RANDOM_BYTES, |byte| byte.is_ascii_alphanumeric()).filter(|run| {
        let run = &text.as_bytes()[run.clone()];
        let classes = [
            u8::is_ascii_uppercase,
            u8::is_ascii_lowercase,
            u8::is_ascii_digit,
        ];
        classes.iter().all(|class| run.iter().any(class)) && !is_mostly_words(run)
    })
}

/// The runs of at least `min_bytes` ASCII bytes that all belong. It looks at few of the other bytes: when the last byte
/// of a window doesn't belong, no run starts in that window.
pub(super) fn long_runs(
    text: &str,
    min_bytes: usize,
    belongs: impl Fn(u8) -> bool,
) -> impl Iterator<Item = Range<usize>> {
    let (text, mut start) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        loop {
            let window = text.get(start..start + min_bytes)?;
            if let Some(stranger) = window.iter().rposition(|&byte| !belongs(byte)) {
                start += stranger + 1;
            } else {
                let length = text[start..]
                    .iter()
                    .take_while(|&&byte| belongs(byte))
                    .count();
                start += length;
                return Some(start - length..start);
            }
        }
    })
}

/// Whether words take up most of it, as in `parseUtf8ToBase64Url`. A word has three letters, and a vowel.
pub(super) fn is_mostly_words(run: &[u8]) -> bool {
    let pieces = run.chunk_by(|one, next| one.is_ascii_alphabetic() && next.is_ascii_lowercase());
    let is_word =
        |piece: &&[u8]| piece.len() >= 3 && piece.iter().any(|byte| b"aeiouAEIOU".contains(byte));
    let in_words: usize = pieces.filter(is_word).map(<[u8]>::len).sum();
    in_words * 10 >= run.len() * 7
}

/// Whether someone typed it for a test or a manual: it counts up or down, as in `abcdefgh`, or holds one letter down.
pub(super) fn is_typed(value: &str) -> bool {
    let has_series = |step: u8| {
        let mut series = value
            .as_bytes()
            .chunk_by(|one, next| one.wrapping_add(step) == *next);
        series.any(|series| series.len() >= 8)
    };
    value.len() < 200 && [0, 1, u8::MAX].into_iter().any(has_series)
}
