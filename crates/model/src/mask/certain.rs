//! The secrets that are too plain to doubt.

use std::ops::Range;

use super::names::is_open;
use super::values::{is_placeholder, long_runs, looks_generated, looks_random};
use super::{Secret, SecretKind, find, in_word, tokens};

/// How much of a line is read on each side of a long word.
const CONTEXT_BYTES: usize = 200;
/// The most text between two lines of a key, such as a file's name and a line's number.
const MAX_KEY_GAP_BYTES: usize = 120;
/// What comes before `token` in the name of a credential, and not of a page's cursor.
const CREDENTIAL_TOKENS: &[&str] = &[
    "access", "refresh", "auth", "api", "session", "bearer", "bot", "private",
];

/// Private keys, tokens that an issuer made, and generated values under a secret's name. They come in order.
pub fn find_certain(text: &str) -> Vec<Secret> {
    let (mut secrets, mut read) = (Vec::new(), 0);
    // All of them hold a long run that no word of a language is, so only the text around such runs is read.
    for run in long_runs(text, 12, |byte| byte.is_ascii_alphanumeric()) {
        let letters = &text.as_bytes()[run.clone()];
        let capitals = letters
            .iter()
            .filter(|byte| byte.is_ascii_uppercase())
            .count();
        if run.start < read
            || capitals * 4 < letters.len() && !letters.iter().any(u8::is_ascii_digit)
        {
            continue;
        }
        let before = text
            .floor_char_boundary(run.start.saturating_sub(CONTEXT_BYTES))
            .max(read);
        if let Some(key) = private_key(text, before, run.start) {
            read = key.end.max(run.end);
            secrets.push(Secret {
                span: key,
                kind: SecretKind::PrivateKey,
            });
            continue;
        }
        let start = text[before..run.start]
            .rfind('\n')
            .map_or(before, |at| before + at);
        let end = text[run.end..]
            .find('\n')
            .map_or(text.len(), |at| run.end + at);
        let line = &text[start..end];
        for Secret { span, kind } in find(line) {
            let (span, kind) = match private_key_inside(line, &span) {
                Some(key) => (key, SecretKind::PrivateKey),
                None if is_certain(line, &span, kind) => (span, kind),
                None => continue,
            };
            secrets.push(Secret {
                span: start + span.start..start + span.end,
                kind,
            });
        }
        read = end;
    }
    secrets
}

/// The name that a value is given, as in `name=` or `"name": "`.
pub fn name_before(text: &str, value_start: usize) -> Option<&str> {
    let before = &text[..value_start];
    let head = before
        .trim_end_matches([' ', '"', '\'', '\\'])
        .strip_suffix(['=', ':'])?;
    let head = head.trim_end_matches([' ', '"', '\'', '\\']);
    let length = head.bytes().rev().take_while(|&byte| in_word(byte)).count();
    (length > 0).then(|| &head[head.len() - length..])
}

fn is_certain(line: &str, span: &Range<usize>, kind: SecretKind) -> bool {
    let value = &line[span.clone()];
    let name = name_before(line, span.start).unwrap_or_default();
    let is_literal = value
        .bytes()
        .all(|byte| in_word(byte) || b"+/=.~".contains(&byte));
    let is_generated = || looks_generated(value) && !is_placeholder(value);
    match kind {
        SecretKind::Token(issuer) => {
            tokens::is_issued(value, issuer) && (issuer != tokens::WEB_TOKEN || !is_open(name))
        }
        SecretKind::UrlPassword => is_generated(),
        SecretKind::Header | SecretKind::Flag => is_literal && is_generated(),
        SecretKind::Assignment { .. } => is_literal && is_credential_name(name) && is_generated(),
        _ => false,
    }
}

fn is_credential_name(name: &str) -> bool {
    let lower = name.to_ascii_lowercase();
    let is_variable = !name.bytes().any(|byte| byte.is_ascii_lowercase());
    let is_cursor = lower.ends_with("token")
        && !is_variable
        && !CREDENTIAL_TOKENS.iter().any(|kind| lower.contains(kind));
    !is_cursor && !is_open(name)
}

/// A key on one line, as in JSON.
fn private_key_inside(line: &str, span: &Range<usize>) -> Option<Range<usize>> {
    let run = long_runs(&line[span.clone()], 40, in_base64).next()?;
    let first = span.start + run.start;
    let before = line.floor_char_boundary(first.saturating_sub(CONTEXT_BYTES));
    private_key(&line[..span.end], before, first)
}

/// The body of the key whose first line lies in `text[before..at]`. A program that only names that line has none.
fn private_key(text: &str, before: usize, at: usize) -> Option<Range<usize>> {
    let label = before + text[before..at].rfind("PRIVATE KEY")?;
    if !text[before..label]
        .rsplit("-----")
        .next()?
        .starts_with("BEGIN")
    {
        return None;
    }
    let (mut body, mut from) = (None::<Range<usize>>, label + "PRIVATE KEY".len());
    loop {
        let window = &text[from..text.floor_char_boundary(from + MAX_KEY_GAP_BYTES + 40)];
        let closing = window.find("-----END");
        let next = long_runs(&window[..closing.unwrap_or(window.len())], 40, in_base64).next();
        let Some(run) = next else {
            if body.is_none() && closing.is_some_and(|end| looks_random(&window[..end])) {
                body = Some(text.len() - text[from..].trim_start_matches('-').len()..from);
            }
            // The last line is short.
            return body.map(|body| body.start..closing.map_or(body.end, |at| from + at));
        };
        let mut start = from + run.start;
        // The `n` of an escaped line break is no part of the key.
        start += usize::from(text[..start].ends_with('\\'));
        from = start
            + text[start..]
                .bytes()
                .take_while(|&byte| in_base64(byte))
                .count();
        body = Some(body.map_or(start, |body| body.start)..from);
    }
}

fn in_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'=')
}
