//! Tells from the lines that an edit changes whether the whole file is worth parsing.

use crate::{Checks, Language};

/// What a finding rests on can begin a few lines away, as a call does before its arguments.
const CONTEXT_LINES: usize = 3;
const STEP_BYTES: usize = 32;
/// An edit that leaves more or fewer of these open can turn distant text into code.
const BRACKETS: [(&str, &str); 6] = [
    ("/*", "*/"),
    ("<!--", "-->"),
    ("<script", "</script"),
    ("<?", "?>"),
    ("=begin", "=end"),
    ("{", "}"),
];
/// The same for the marks that both open and close.
const QUOTES: [&str; 4] = ["\"", "`", "'''", "<<"];

/// The lines from the first difference to the last, with a few around them.
pub struct ChangedLines<'a> {
    old: &'a str,
    new: &'a str,
}

impl<'a> ChangedLines<'a> {
    pub fn between(before: &'a str, after: &'a str) -> Self {
        let (old, new) = (before.as_bytes(), after.as_bytes());
        let shared = shared_length(old.chunks(STEP_BYTES), new.chunks(STEP_BYTES));
        let mut breaks = (0..shared).rev().filter(|at| old[*at] == b'\n');
        let start = breaks.nth(CONTEXT_LINES).map_or(0, |at| at + 1);

        let (old, new) = (&old[start..], &new[start..]);
        let shared = shared_length(old.rchunks(STEP_BYTES), new.rchunks(STEP_BYTES));
        let mut breaks = (old.len() - shared..old.len()).filter(|at| old[*at] == b'\n');
        let rest = breaks.nth(CONTEXT_LINES).map_or(0, |at| old.len() - at);
        Self {
            old: &before[start..before.len() - rest],
            new: &after[start..after.len() - rest],
        }
    }

    /// The old lines count too, since removing a function named `eval` changes what the calls of it mean.
    pub fn could_add_a_finding(&self, language: Language, checks: Checks) -> bool {
        let counts = |mark| {
            (
                self.old.matches(mark).count(),
                self.new.matches(mark).count(),
            )
        };
        let changes_nesting = BRACKETS.into_iter().any(|(opening, closing)| {
            let ((opened, opens), (closed, closes)) = (counts(opening), counts(closing));
            opened + closes != opens + closed
        });
        let changes_quoting = QUOTES
            .into_iter()
            .map(counts)
            .any(|(old, new)| old % 2 != new % 2);
        // A notebook's cell becomes code by a line that can be anywhere in it.
        language == Language::Notebook
            || changes_nesting
            || changes_quoting
            || checks.could_find(language, self.old)
            || checks.could_find(language, self.new)
    }
}

/// The bytes in the pieces that both begin with.
fn shared_length<'a>(
    one: impl Iterator<Item = &'a [u8]>,
    other: impl Iterator<Item = &'a [u8]>,
) -> usize {
    let shared = one.zip(other).take_while(|(one, other)| one == other);
    shared.map(|(piece, _)| piece.len()).sum()
}
