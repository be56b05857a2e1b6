use anyhow::Context;
use gateward_journal::log::{Entry, Log};
use gateward_observe::Project;

use crate::commands::output::Format;
use crate::commands::{Outcome, current_project};

const EXAMPLES: &str = "\
Examples:
  gateward why             The latest stop
  gateward why 7f3a09c2";

/// Show the facts that a verdict rested on
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Why {
    /// The id from the message or the log, or its first four digits
    #[arg(value_parser = super::parse_id)]
    id: Option<String>,
    #[command(flatten)]
    format: Format,
}

impl Why {
    pub fn run(self) -> Outcome {
        let project = current_project()?;
        let entry = match &self.id {
            Some(id) => super::logged_call(&project, id)?,
            None => Log::of(&project.places)
                .notable_newest_first()
                .find(|entry| entry.decision.stops())
                .context("no call has been stopped")?,
        };
        self.format.print(&entry, |entry| text(entry, project))?;
        Ok(0)
    }
}

pub fn text(entry: &Entry, here: Project) -> String {
    let Entry {
        decision,
        host,
        tool,
        summary,
        ..
    } = entry;
    let (id, time) = (
        entry.id.as_deref().unwrap_or_default(),
        super::local_time(entry.time),
    );
    let approved = if entry.approved {
        ", because the user approved it"
    } else {
        ""
    };
    let project = Project {
        root: entry.project.clone(),
        ..here
    };
    let mut parts = vec![
        format!(
            "{id}: {decision}{approved}\n{time}, {host}'s {tool} in {}",
            entry.project.display()
        ),
        format!("  {}", summary.replace('\n', "\n  ")),
    ];
    parts.extend(
        entry
            .rulings
            .iter()
            .map(|ruling| gateward_gate::describe(ruling, &project)),
    );
    if !entry.lost.is_empty() {
        parts.push(format!(
            "It destroyed unsaved work: {}.",
            entry.lost.join(", ")
        ));
    }
    parts.extend(
        entry
            .kept
            .iter()
            .map(|kept| format!("A copy was kept: gateward undo {kept}")),
    );
    parts.join("\n\n")
}
