use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use gateward_journal::rewind::Trees;
use gateward_journal::store::Store;
use gateward_journal::undo::Plan;
use gateward_model::text::printable;
use gateward_observe::Project;
use gateward_settings::StoreSettings;
use serde_json::json;

use super::preview::{Difference, Direction, without_secrets};
use crate::commands::Outcome;
use crate::commands::output::Format;
use crate::commands::verdicts::parse_id;

const EXAMPLES: &str = "\
It takes in what shell commands did, what is untracked, and what has been committed since.

Examples:
  gateward diff                 What has changed since the last prompt
  gateward diff 3 src           The same in src, since the third last prompt
  gateward diff 7f3a09c2        How the files of a copy differ now";

/// Show what has changed since a prompt, or since a copy was kept
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Diff {
    /// A number from `rewind --list` or a copy's id, then the files and folders to show
    #[arg(value_name = "N|ID|PATH")]
    targets: Vec<PathBuf>,
    #[command(flatten)]
    format: Format,
}

impl Diff {
    pub fn run(self, project: &Project, limits: &StoreSettings) -> Outcome {
        let store = Store::of(project, limits);
        let first = self.targets.first().and_then(|first| first.to_str());
        let id = first.and_then(|first| parse_id(first).ok());
        let number = first.and_then(|first| first.parse().ok());
        let only = super::absolute(&self.targets[usize::from(id.is_some() || number.is_some())..])?;
        let kept = match (id, number) {
            (Some(id), None) => super::copy_with_id(&store, &id)?,
            (Some(id), Some(number)) => match store.load(&id) {
                Some(kept) => kept,
                None => super::prompt(project, limits, number)?,
            },
            (None, number) => super::prompt(project, limits, number.unwrap_or(1))?,
        };
        let plan = if kept.header.prompt.is_some() && kept.header.project == project.root {
            Trees::of(project, limits).plan(kept, &only)?
        } else {
            Plan::of_copy(kept, &only)
        };
        let mut changes = Vec::new();
        for change in plan
            .changes
            .iter()
            .filter(|change| !change.item.is_folder())
        {
            let mut difference = Difference::of(change, &store, project, Direction::FromCopyToDisk);
            difference.diff = without_secrets(&change.item.path, &difference.diff);
            changes.push(difference);
        }
        if self.format.json {
            let result = json!({"copy": plan.kept.header, "changes": changes});
            return self.format.print(&result, |_| String::new()).map(|()| 0);
        }
        if changes.is_empty() && io::stdout().is_terminal() {
            eprintln!("Nothing has changed since then.");
        }
        let mut out = io::stdout().lock();
        for Difference { path, diff, .. } in changes {
            let text = if diff.is_empty() {
                format!("Gone: {path}\n")
            } else {
                diff
            };
            // What goes to a file or a pipe must stay a patch.
            if out.is_terminal() {
                out.write_all(printable(&text.replace("\r\n", "\n")).as_bytes())?;
            } else {
                out.write_all(text.as_bytes())?;
            }
        }
        Ok(0)
    }
}
