//! The lines that tell of a loss, and of what has no copy.

use gateward_model::Event;
use gateward_model::text::{headline, some_of};

use crate::catalog::{Content, Known, Record};
use crate::journal::{Journal, Loss};
use crate::log::{Entry, Log, loggable};
use crate::notes::{self, Note};

const MAX_NAMED_FILES: usize = 5;

pub fn for_both(line: String) -> Vec<Note> {
    vec![Note::ForUser { user: line.clone() }, Note::ForAgent(line)]
}

/// Logs the journal's losses, holds a line for each other conversation that must hear of one, and returns the lines
/// for the event's own.
pub fn tell(
    journal: &mut Journal,
    event: Option<(&Event, &gateward_settings::LogSettings)>,
) -> Vec<Note> {
    let (project, mut own) = (journal.project, Vec::new());
    for loss in std::mem::take(&mut journal.losses) {
        if let Some((event, limits)) = event {
            let entry = Entry::of_loss(event, project, &loss);
            if let Err(error) = Log::of(&project.places).append(&entry, limits) {
                gateward_model::debug!("a loss could not be logged: {error}");
            }
        }
        for conversation in loss
            .tell
            .iter()
            .filter_map(|key| journal.state().conversation(*key))
        {
            let lines = for_both(line(&loss));
            if event.is_some_and(|(event, _)| event.conversation == conversation.id) {
                own.extend(lines);
            } else {
                notes::hold(&project.conversation(&conversation.id), lines);
            }
        }
    }
    own
}

#[cold]
fn line(loss: &Loss) -> String {
    let named: Vec<String> = (loss.files.iter())
        .map(|file| format!("{} ({})", headline(&file.shown, 200), file.damage))
        .collect();
    let when = match &loss.summary {
        Some(summary) => format!("`{}`", headline(&loggable(summary), 80)),
        None => "a program".into(),
    };
    let mut line = format!(
        "Gateward: unsaved work was lost while {when} ran: {}.",
        some_of(&named, MAX_NAMED_FILES, ", ")
    );
    let missing = loss.files.iter().filter(|file| !file.is_kept);
    let missing: Vec<_> = missing.map(|file| headline(&file.shown, 200)).collect();
    if missing.len() < loss.files.len() {
        let id = loss
            .id
            .as_ref()
            .map(|id| format!(" {id}"))
            .unwrap_or_default();
        line += &format!(" Unless that was meant, `gateward undo{id} --yes` brings it back.");
    }
    if !missing.is_empty() {
        let missing = some_of(&missing, MAX_NAMED_FILES, ", ");
        line += &format!(" No copy exists of {missing}, which didn't fit the store.");
    }
    line
}

/// The line about unsaved work that has no copy, if some of it hasn't been named before.
pub fn say_what_does_not_fit(journal: &mut Journal) -> Vec<Note> {
    let is_unsaid = |file: &&Known| {
        !file.is_saved && file.version.content == Content::NotKept { was_said: false }
    };
    let files: Vec<Known> = journal
        .state()
        .files
        .iter()
        .filter(is_unsaid)
        .cloned()
        .collect();
    let mut named = Vec::new();
    if journal.state().look.gaps.iter().any(|gap| !gap.was_said) {
        let mut look = journal.state().look.clone();
        for gap in look.gaps.iter_mut().filter(|gap| !gap.was_said) {
            let folder = journal.project.display(&journal.path(&gap.name));
            named.push(format!(
                "{}/ (too many files)",
                folder.trim_end_matches('/')
            ));
            gap.was_said = true;
        }
        journal.catalog.record(Record::Looked(look));
    }
    for mut file in files {
        let why = if file.version.is_racy {
            "no time or room"
        } else {
            "too big, or unreadable"
        };
        let shown = journal.project.display(&journal.path(&file.name));
        named.push(format!("{} ({why})", headline(&shown, 200)));
        file.version.content = Content::NotKept { was_said: true };
        journal.catalog.record(Record::File(file));
    }
    if named.is_empty() {
        return Vec::new();
    }
    for_both(format!(
        "Gateward keeps no copy of some unsaved work: {}. If a program destroys it, `gateward undo` can't bring it back.",
        some_of(&named, MAX_NAMED_FILES, ", ")
    ))
}
