//! Shows what a restore would do, asks, and says what it did.

use std::io::{self, IsTerminal};
use std::path::Path;
use std::time::Duration;

use anyhow::anyhow;
use gateward_journal::store::{Body, Change, Header, KeepError, Restored, Store};
use gateward_journal::undo::Plan;
use gateward_model::text::{counted, headline, printable};
use gateward_observe::{Project, os};
use indicatif::HumanBytes;
use serde::Serialize;
use serde_json::json;
use similar::TextDiff;

use crate::commands::Outcome;
use crate::commands::output::Format;
use crate::commands::verdicts::local_time;

const MAX_SHOWN_FILES: usize = 30;
const MAX_SHOWN_LINES: usize = 60;
const MAX_DIFFED_BYTES: u64 = 4 << 20;

/// One path that differs between a copy and the disk.
#[derive(Serialize)]
pub struct Difference {
    pub path: String,
    pub state: State,
    /// In the unified format. Empty for what isn't a file.
    pub diff: String,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Gone,
    Changed,
    /// It is there now, and wasn't then.
    Added,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    FromCopyToDisk,
    FromDiskToCopy,
}

impl Difference {
    pub fn of(change: &Change, store: &Store, project: &Project, direction: Direction) -> Self {
        let path = change.item.describe(project);
        let diff = if change.item.is_git() || change.item.is_folder() {
            String::new()
        } else {
            unified(change, &path, store, direction)
        };
        Self {
            path,
            state: state_of(change),
            diff,
        }
    }
}

fn state_of(change: &Change) -> State {
    match change.item.body {
        Body::Absent => State::Added,
        _ if change.gone => State::Gone,
        _ => State::Changed,
    }
}

fn unified(change: &Change, name: &str, store: &Store, direction: Direction) -> String {
    let path = &change.item.path;
    let size_then = change.item.body.blob().map_or(0, |(_, bytes)| bytes);
    if size_then.max(path.symlink_metadata().map_or(0, |now| now.len())) > MAX_DIFFED_BYTES {
        return format!("Large files a/{name} and b/{name} differ\n");
    }
    let Ok(then) = store.content(change) else {
        return format!("The copy of {name} can't be read\n");
    };
    let (old, new) = match direction {
        Direction::FromCopyToDisk => (then, on_disk(path)),
        Direction::FromDiskToCopy => (on_disk(path), then),
    };
    let label = |side: &str, content: &Option<Vec<u8>>| match content {
        Some(_) => format!("{side}/{name}"),
        None => "/dev/null".into(),
    };
    let (old_label, new_label) = (label("a", &old), label("b", &new));
    if old == new {
        return format!("The mode of {name} differs\n");
    }
    let (old, new) = (old.unwrap_or_default(), new.unwrap_or_default());
    if old.contains(&0) || new.contains(&0) {
        return format!("Binary files {old_label} and {new_label} differ\n");
    }
    let (old, new) = (String::from_utf8_lossy(&old), String::from_utf8_lossy(&new));
    let diff = TextDiff::configure()
        .timeout(Duration::from_secs(1))
        .diff_lines(&*old, &*new);
    format!("--- {old_label}\n+++ {new_label}\n{}", diff.unified_diff())
}

fn on_disk(path: &Path) -> Option<Vec<u8>> {
    match std::fs::read_link(path) {
        Ok(target) => Some(os::path_bytes(&target).to_vec()),
        Err(_) => path.is_file().then(|| std::fs::read(path).ok())?,
    }
}

/// A copy in one line of a list.
pub fn line(header: &Header, here: &Project) -> String {
    let Header {
        id,
        purpose,
        files,
        project,
        ..
    } = header;
    let (time, size) = (
        local_time(header.time),
        HumanBytes(header.bytes).to_string(),
    );
    let mut line = format!(
        "{id:8}  {time}  {purpose:10}  {files:4} file(s)  {size:>10}  {}",
        headline(&header.label, 60)
    );
    if *project != here.root {
        line += &format!("  (in {})", project.display());
    }
    line
}

pub struct Restoration<'a> {
    pub plan: &'a Plan,
    pub store: &'a Store<'a>,
    pub project: &'a Project,
    /// What the user should know before saying yes.
    pub warnings: Vec<String>,
    pub is_confirmed: bool,
    pub format: Format,
}

impl Restoration<'_> {
    pub fn run(self, restore: impl FnOnce() -> Result<Restored, KeepError>) -> Outcome {
        let shown = if self.format.json {
            usize::MAX
        } else {
            MAX_SHOWN_FILES
        };
        let difference = |change| {
            let mut difference =
                Difference::of(change, self.store, self.project, Direction::FromDiskToCopy);
            // An agent that mends its own loss reads this too.
            difference.diff = without_secrets(&change.item.path, &difference.diff);
            difference
        };
        let changes: Vec<_> = self
            .plan
            .changes
            .iter()
            .take(shown)
            .map(difference)
            .collect();
        // A program that reads JSON gets the preview there.
        let is_for_a_person =
            !self.format.json || (!self.is_confirmed && io::stdin().is_terminal());
        if is_for_a_person {
            eprintln!(
                "{}",
                printable(&self.preview(&changes).replace("\r\n", "\n"))
            );
        }
        let mut result = json!({
            "copy": self.plan.kept.header,
            "changes": changes,
            "warnings": self.warnings,
            "restored": null,
        });
        if !self.is_confirmed && !confirmed(is_for_a_person)? {
            self.format
                .print(&result, |_| "Nothing was restored.".into())?;
            return Ok(1);
        }
        let restored = restore().map_err(|error| {
            anyhow!("nothing was restored, because what is in the way can't be kept: {error}")
        })?;
        result["restored"] = json!(restored);
        self.format.print(&result, |_| summary(&restored))?;
        Ok(if restored.failures.is_empty() { 0 } else { 2 })
    }

    fn preview(&self, changes: &[Difference]) -> String {
        let mut lines = vec![line(&self.plan.kept.header, self.project)];
        for Difference { path, state, .. } in changes.iter().take(MAX_SHOWN_FILES) {
            let state = match state {
                State::Gone => "gone",
                State::Changed => "changed",
                State::Added => "added",
            };
            lines.push(format!("  {state:7}  {path}"));
        }
        if self.plan.changes.len() > MAX_SHOWN_FILES {
            lines.push(format!(
                "  and {} more",
                self.plan.changes.len() - MAX_SHOWN_FILES
            ));
        }
        let mut diff = changes.iter().flat_map(|change| change.diff.lines());
        lines.extend(diff.by_ref().take(MAX_SHOWN_LINES).map(String::from));
        match diff.count() {
            0 => {}
            more => lines.push(format!("… and {} of diff", counted(more, "more line"))),
        }
        lines.extend(self.warnings.iter().cloned());
        lines.join("\n")
    }
}

/// Leaves out the diff of a secrets file.
pub fn without_secrets(path: &Path, diff: &str) -> String {
    if gateward_model::is_secrets_file(path) && !diff.is_empty() {
        let name = path.file_name().unwrap_or_default().display();
        return format!("The lines of {name} aren't shown, as it holds secrets\n");
    }
    diff.into()
}

fn confirmed(shows_question: bool) -> io::Result<bool> {
    if shows_question {
        eprint!("Restore these? [y/N] ");
    }
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}

fn summary(restored: &Restored) -> String {
    let mut lines = Vec::new();
    if restored.paths > 0 || (restored.git.is_empty() && restored.failures.is_empty()) {
        lines.push(format!("Restored {} path(s).", restored.paths));
    }
    lines.extend(restored.git.iter().cloned());
    if let Some(id) = &restored.displaced {
        lines.push(format!("What was in the way is kept: gateward undo {id}"));
    }
    for failure in &restored.failures {
        lines.push(format!("Not restored: {failure}"));
    }
    lines.join("\n")
}
