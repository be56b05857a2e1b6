//! Secrets written into a file.

use std::path::Path;

use gateward_code::Spot;
use gateward_model::mask::{self, MASK, SecretKind};

use super::flaw::Flaw;
use super::{Found, Weight};
use crate::words::{contains_any, mentions};

const PLACEHOLDERS: &str = "example xxxx your dummy fake sample placeholder redacted changeme change-me change_me \
                            replace todo test *** .... 0000000 abcdefg ${ {{ < %s %( $(";

/// `is_code` leaves assignments to the walk over the syntax, which knows a string from an expression.
pub fn find(path: &Path, text: &str, is_code: bool) -> Vec<Found> {
    let is_prose = path.extension().is_some_and(|it| {
        ["md", "mdx", "rst", "txt", "lock", "sum"]
            .iter()
            .any(|known| it == *known)
    });
    let found = |secret: mask::Secret| {
        let value = text.get(secret.span.clone())?;
        let kind = match secret.kind {
            SecretKind::PrivateKey if value.len() > 100 => (Flaw::Secret, Weight::Reject),
            _ if is_placeholder(value) => return None,
            SecretKind::Token("JSON web token") => (Flaw::Secret, Weight::Doubtful),
            SecretKind::Token(_) if looks_random(value) => (Flaw::Token, Weight::Reject),
            SecretKind::Assignment { .. } if is_code => return None,
            // In a sample of code, what follows a colon with no quotes is a type.
            SecretKind::Assignment { .. }
                if is_prose && text[..secret.span.start].trim_end().ends_with(':') =>
            {
                return None;
            }
            _ if !looks_random(value) => return None,
            SecretKind::UrlPassword if !is_prose => (Flaw::Secret, Weight::Reject),
            _ => (
                Flaw::Secret,
                if is_prose {
                    Weight::Doubtful
                } else {
                    Weight::NeedsRevision
                },
            ),
        };
        Some(Spot {
            kind,
            span: secret.span,
        })
    };
    mask::find(text).into_iter().filter_map(found).collect()
}

/// How bad it is that a variable or key called `name` is given the constant `value`.
pub fn weight_of_constant(name: &str, value: &str) -> Option<Weight> {
    let is_password = mentions(name, "password passwd passphrase pwd secret");
    if !mask::is_secret_name(name)
        || value.len() < 5
        || value.contains([' ', '\\'])
        || is_placeholder(value)
    {
        return None;
    }
    let letters = |text: &str| {
        text.to_ascii_lowercase()
            .replace(|letter: char| !letter.is_ascii_alphanumeric(), "")
    };
    // As in `PASSWORD = "password"` or `RESET_PASSWORD = "auth/reset_password"`: the name of a field or an action.
    let is_label = letters(name).contains(&letters(value))
        || letters(value).contains(&letters(name))
            && !value.contains(|letter: char| letter.is_ascii_digit())
        || value.starts_with(['/', '.', '-', '#', '$', '['])
        || value.contains("://")
        || value
            .bytes()
            .all(|byte| byte.is_ascii_uppercase() || byte == b'_')
        || ["false", "string"].contains(&letters(value).as_str());
    match () {
        _ if is_label => None,
        _ if looks_random(value) && value.len() >= 20 => Some(Weight::Reject),
        _ => (is_password || looks_random(value)).then_some(Weight::NeedsRevision),
    }
}

fn is_placeholder(value: &str) -> bool {
    contains_any(&value.to_ascii_lowercase(), PLACEHOLDERS)
}

/// Words and paths change between letters, capitals and digits far less often than random text does.
fn looks_random(value: &str) -> bool {
    let class = |byte: &u8| (byte.is_ascii_digit(), byte.is_ascii_uppercase());
    let letters: Vec<u8> = value.bytes().filter(u8::is_ascii_alphanumeric).collect();
    let changes = letters
        .windows(2)
        .filter(|pair| class(&pair[0]) != class(&pair[1]))
        .count();
    letters.len() >= 10
        && letters.iter().any(u8::is_ascii_digit)
        && changes * 5 >= letters.len()
        && !value.contains(['(', ' '])
}

/// `line` with its secrets and all its strings masked, since any of them may be the secret.
pub fn hidden(line: &str) -> String {
    let line = mask::mask(line);
    let parts = line.split_inclusive(['"', '\'', '`']).enumerate();
    parts
        .map(|(index, part)| {
            if index % 2 == 0 {
                part.into()
            } else {
                format!(
                    "{MASK}{}",
                    part.matches(['"', '\'', '`']).collect::<String>()
                )
            }
        })
        .collect()
}
