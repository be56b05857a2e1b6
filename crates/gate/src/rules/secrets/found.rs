//! The secrets in a text: this project's values, and what has a secret's shape.

use std::ops::Range;

use gateward_model::mask::{self, SecretKind};
use gateward_observe::Project;

use super::known::{Known, Source};

pub struct Found<'a> {
    pub span: Range<usize>,
    pub what: What<'a>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum What<'a> {
    Known(&'a Source),
    /// A kind of secret, such as "GitHub token".
    Shape(&'static str),
}

impl What<'_> {
    /// For a sentence.
    pub fn describe(self, project: &Project) -> String {
        match self {
            Self::Known(source) => source.describe(project),
            Self::Shape(kind) if kind.starts_with(['A', 'a']) || kind.starts_with("npm") => {
                format!("an {kind}")
            }
            Self::Shape(kind) => format!("a {kind}"),
        }
    }
}

/// In order and never overlapping. A known value that lies inside a longer secret goes with that one.
pub fn find<'a>(text: &'a str, known: &'a Known) -> Vec<Found<'a>> {
    let values = known.find(text).map(|(span, source)| Found {
        span,
        what: What::Known(source),
    });
    let shapes = mask::find_certain(text).into_iter().map(|secret| Found {
        span: secret.span,
        what: What::Shape(match secret.kind {
            SecretKind::Token(issuer) => issuer,
            SecretKind::PrivateKey => "private key",
            SecretKind::UrlPassword => "password",
            _ => "credential",
        }),
    });
    // A short password can be part of a longer word by chance.
    let stands_alone = |found: &Found| {
        let is_letter = |at: usize| {
            text.as_bytes()
                .get(at)
                .is_some_and(u8::is_ascii_alphanumeric)
        };
        let is_inside =
            is_letter(found.span.end) || found.span.start.checked_sub(1).is_some_and(is_letter);
        let is_coloured = text[found.span.end..].starts_with('\x1b');
        found.span.len() >= 10 || !is_inside || is_coloured
    };
    let mut found: Vec<Found> = values.filter(stands_alone).chain(shapes).collect();
    found.sort_by_key(|found| (found.span.start, std::cmp::Reverse(found.span.end)));
    found.dedup_by(|next, kept| {
        let overlaps = next.span.start < kept.span.end;
        if overlaps {
            kept.span.end = kept.span.end.max(next.span.end);
        }
        overlaps
    });
    found
}
