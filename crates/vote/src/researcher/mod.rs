//! The researcher: what the project's history and lessons know about a change.

mod companions;
mod removed_names;
mod reverts;

use std::path::Path;
use std::thread;

use gateward_delegation::team_files::{Cue, lessons};
use gateward_model::Finding;
use gateward_model::team::Lesson;

use crate::ballot::{Objection, Severity};
use crate::change::{Change, Place};
use crate::error::Result;
use crate::git::Git;
use crate::threads::joined;

pub(crate) fn from_history(git: Git, change: &Change, place: &Place) -> Result<Vec<Objection>> {
    thread::scope(|scope| {
        let names = scope.spawn(|| removed_names::check(git, change, &place.result));
        let mut found = Vec::new();
        if let Some(base) = &place.base {
            let history = place.history(git)?;
            let exists = |path: &str| {
                git.bytes(&["cat-file", "-e", &format!("{base}:{path}")])
                    .is_ok()
            };
            found.extend(companions::check(change, history, exists));
            found.extend(reverts::check(git, change, history)?);
        }
        found.extend(joined(names)?);
        Ok(found)
    })
}

/// Each lesson that a changed file, its added text or the stated purpose brings up, once.
pub(crate) fn from_lessons(change: &Change, purpose: &str, lessons: &[Lesson]) -> Vec<Objection> {
    let mut waiting: Vec<_> = lessons.iter().collect();
    let reads_words = lessons
        .iter()
        .any(|lesson| !lesson.triggers.words.is_empty());
    let mut found = Vec::new();
    for file in change.files.iter().map(Some).chain([None]) {
        let mut cue = Cue::default();
        match file {
            Some(file) => {
                cue.add_path(Path::new(&file.path));
                file.added()
                    .take_while(|_| reads_words)
                    .for_each(|(_, line)| cue.add_text(line));
            }
            None => cue.add_text(purpose),
        }
        for lesson in waiting.extract_if(.., |lesson| cue.trigger(lesson).is_some()) {
            let reason = format!("The lesson {} applies: {:.600}", lesson.name, lesson.text);
            let mut finding = Finding::new(
                "lesson",
                "",
                reason,
                format!("Check the change against {}.", lessons::file(&lesson.name)),
            );
            if let Some(file) = file {
                finding = finding.at(&file.path, file.first_changed_line());
            }
            found.push(Objection::new(Severity::Advice, finding));
        }
    }
    found
}
