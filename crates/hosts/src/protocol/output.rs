//! The texts in a tool's result, which can have any shape.

use std::borrow::Cow;
use std::iter;
use std::ops::Range;

use aho_corasick::{AhoCorasick, MatchKind};
use gateward_model::Redaction;

use super::fields;

/// Keys whose values label a result, repeat it for the screen, or hold a picture.
const NOT_OUTPUT: &[&str] = &[
    "mimeType",
    "resultType",
    "result_type",
    "returnDisplay",
    "base64",
];

/// Every text in the JSON, each on lines of its own.
pub fn text_of(json: &str) -> String {
    let mut output = String::with_capacity(json.len());
    for (_, text) in texts(json).filter(|(_, text)| !text.is_empty()) {
        if !output.is_empty() && !output.ends_with('\n') {
            output.push('\n');
        }
        output.push_str(&text);
    }
    output
}

/// The JSON in the same shape, with each secret replaced. `None` if it holds none.
pub fn redacted(json: &str, redactions: &[Redaction]) -> Option<String> {
    let (secrets, placeholders): (Vec<_>, Vec<_>) = redactions
        .iter()
        .filter(|redaction| !redaction.secret.is_empty())
        .map(|redaction| (&redaction.secret, &redaction.placeholder))
        .unzip();
    if secrets.is_empty() {
        return None;
    }
    // Only patterns of several gigabytes fail to build, and a payload is far smaller.
    let finder = AhoCorasick::builder()
        .match_kind(MatchKind::LeftmostLongest)
        .build(secrets)
        .ok()?;
    let (mut changed, mut copied) = (String::new(), 0);
    for (place, text) in texts(json).filter(|(_, text)| finder.is_match(&**text)) {
        changed.push_str(&json[copied..place.start]);
        changed.push_str(&fields::quoted(&finder.replace_all(&text, &placeholders)));
        copied = place.end;
    }
    (copied > 0).then(|| changed + &json[copied..])
}

/// The string values with their places, in one pass at any depth. Outside a string, a quote can only open one.
fn texts(json: &str) -> impl Iterator<Item = (Range<usize>, Cow<'_, str>)> {
    let mut position = 0;
    let mut is_media = false;
    let mut next_string = move || {
        let start = position + json[position..].find('"')?;
        let (text, length) = fields::leading_text(&json[start..])?;
        position = start + length;
        Some((start..position, text))
    };
    let mut key = None;
    iter::from_fn(move || {
        loop {
            let (place, text) = next_string()?;
            if json[place.end..].trim_start().starts_with(':') {
                key = Some(text);
                continue;
            }
            let is_member = json[..place.start].trim_end().ends_with(':');
            match key.as_deref() {
                Some("type") if is_member => is_media = text == "image" || text == "audio",
                Some("data") if is_member && is_media => {}
                Some(key) if is_member && NOT_OUTPUT.contains(&key) => {}
                _ => return Some((place, text)),
            }
        }
    })
}
