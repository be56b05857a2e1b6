use std::path::PathBuf;

use anyhow::bail;
use gateward_journal::store::{self, Header, Listed, Purpose, Store, is_within};
use gateward_journal::undo::{self, Plan};
use gateward_observe::Project;
use gateward_settings::StoreSettings;
use serde_json::json;

use super::preview::{self, Restoration};
use crate::commands::Outcome;
use crate::commands::output::Format;
use crate::commands::verdicts::parse_id;

const EXAMPLES: &str = "\
It shows a diff first, and keeps what it overwrites. Exits with 1 when nothing was restored, and with 2 when a part \
failed.

Examples:
  gateward undo                        The newest loss that isn't mended yet
  gateward undo --list
  gateward undo 7f3a09c2 --yes         One copy, from any folder
  gateward undo 7f3a09c2 src/app.ts    One file of it
  gateward undo notes.txt              This file's newest loss, or else its version before the last change";

/// Bring back work that was lost
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Undo {
    /// A copy's id, the files and folders to restore, or both
    #[arg(value_name = "ID|PATH")]
    targets: Vec<PathBuf>,
    /// List the copies, newest first
    #[arg(long, conflicts_with_all = ["targets", "yes"])]
    list: bool,
    /// List those of all projects
    #[arg(long, requires = "list")]
    all: bool,
    /// How many to list
    #[arg(short = 'n', long, default_value_t = 20)]
    limit: usize,
    /// Restore without asking
    #[arg(short, long)]
    yes: bool,
    #[command(flatten)]
    format: Format,
}

impl Undo {
    pub fn run(self, project: &Project, limits: &StoreSettings) -> Outcome {
        let store = Store::of(project, limits);
        if self.list {
            return self.list(&store, project);
        }
        let plan = match self.choose(project, &store)? {
            Ok(plan) => plan,
            Err(why) => {
                let result = json!({"copy": null, "changes": [], "restored": null, "why": why});
                self.format.print(&result, |_| why.into())?;
                return Ok(1);
            }
        };
        let mut warnings = Vec::new();
        if let Some((then, now)) = plan.other_branch() {
            let now = now.map_or("no branch".into(), |name| format!("the branch {name}"));
            warnings.push(format!(
                "This was kept on the branch {then}, but {now} is checked out now. To restore it there, first run: git switch {then}"
            ));
        }
        let restoration = Restoration {
            plan: &plan,
            store: &store,
            project,
            warnings,
            is_confirmed: self.yes,
            format: self.format,
        };
        restoration.run(|| plan.undo(project, limits))
    }

    /// What to restore, or why there is nothing.
    fn choose(
        &self,
        project: &Project,
        store: &Store,
    ) -> anyhow::Result<Result<Plan, &'static str>> {
        let first = self.targets.first().and_then(|first| first.to_str());
        let id = first.and_then(|first| parse_id(first).ok());
        let only = super::absolute(&self.targets[usize::from(id.is_some())..])?;
        if let Some(id) = id {
            let kept = super::copy_with_id(store, &id)?;
            for path in &only {
                if !kept.items.iter().any(|item| item.path.starts_with(path)) {
                    bail!("the copy {id} doesn't have {}", path.display());
                }
            }
            let plan = Plan::of_copy(kept, &only);
            if plan.changes.is_empty() {
                return Ok(Err(
                    "Nothing to undo: all that this copy holds is in its place.",
                ));
            }
            return Ok(Ok(plan));
        }
        if let Some(plan) = undo::newest_loss(project, store, &only) {
            return Ok(Ok(plan));
        }
        let has_them = |copy: Listed| {
            let holds = |kept: store::Kept| kept.items.iter().any(|it| is_within(&it.path, &only));
            copy.purpose != Purpose::Undo && copy.load().is_ok_and(holds)
        };
        Ok(if only.is_empty() {
            Err(match store.list_here().next() {
                Some(_) => {
                    "Nothing to undo: no loss is waiting to be mended. To take back edits, see `gateward undo PATH` and `gateward rewind`."
                }
                None => {
                    "No copy exists for this project. `gateward undo --list --all` lists those of all projects."
                }
            })
        } else {
            undo::earlier_version(project, store, &only).ok_or_else(|| {
                if store.list_here().any(has_them) {
                    "Nothing to undo: what is there now is as it was kept."
                } else {
                    "No copy exists of that. If it was committed, git has it."
                }
            })
        })
    }

    fn list(&self, store: &Store, project: &Project) -> Outcome {
        let listed: Box<dyn Iterator<Item = _>> = if self.all {
            Box::new(store.list().into_iter())
        } else {
            Box::new(store.list_here())
        };
        // The checkpoint of a clean work tree is only for `rewind`.
        let has_content =
            |header: &Header| header.files > 0 || header.purpose != Purpose::Checkpoint;
        let headers = store::headers(listed).filter(has_content);
        let headers: Vec<Header> = headers.take(self.limit).collect();
        self.format.print(&headers, |headers| {
            if headers.is_empty() {
                return "No copies are kept here. `--all` looks in every project.".into();
            }
            let lines = headers.iter().map(|header| preview::line(header, project));
            lines.map(|line| line + "\n").collect()
        })?;
        Ok(0)
    }
}
