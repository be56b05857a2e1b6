//! An outcome as people and other tools read it. Its secrets were masked when it was made.

mod markdown;
mod sarif;
mod terminal;

use std::io::{self, Write};

pub use markdown::markdown;
pub use sarif::sarif;
pub use terminal::terminal;

use gateward_model::text::counted;

use crate::ballot::{Ballot, Objection};

/// Prints to standard output, without the colours where they are not wanted.
pub fn print(text: &str) -> io::Result<()> {
    anstream::stdout().write_all(text.as_bytes())
}

/// `path:line`, or else the check's name.
pub(crate) fn place(found: &Objection) -> String {
    match &found.finding.location {
        Some(at) => format!("{}:{}", at.path.display(), at.line),
        None => found.finding.rule.clone(),
    }
}

/// What was voted on, such as "the staged change (2 files, +10 -3)".
fn subject(ballot: &Ballot) -> String {
    let change = &ballot.change;
    let size = format!(
        " ({}, +{} -{})",
        counted(change.files, "file"),
        change.added,
        change.removed
    );
    let proposal = if ballot.proposal_id == crate::panel::NO_PROPOSAL {
        String::new()
    } else {
        format!("{}, on ", ballot.proposal_id)
    };
    format!(
        "{proposal}{}{}",
        change.name,
        if change.files > 0 { &size } else { "" }
    )
}

/// The files that were not read, if any, in one sentence.
fn unread(ballot: &Ballot) -> Option<String> {
    const SHOWN: usize = 10;
    let unread = &ballot.change.unread;
    let more = if unread.len() > SHOWN {
        format!(" and {} more", unread.len() - SHOWN)
    } else {
        String::new()
    };
    (!unread.is_empty()).then(|| {
        format!(
            "Not read: {}{more}.",
            unread[..unread.len().min(SHOWN)].join(", ")
        )
    })
}

/// Text on one line, with nothing in it that steers a terminal or reorders what is shown.
fn inert(text: &str) -> String {
    let steers = |letter: char| {
        letter.is_control() || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    text.replace('\t', "    ")
        .replace('\n', " ")
        .replace(steers, "\u{fffd}")
}
