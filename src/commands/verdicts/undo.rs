use std::io;
use std::path::PathBuf;

use anyhow::{Context, anyhow};
use gateward_journal::store::{self, Change, Header, Kept, Restored, Store};
use gateward_model::text::headline;
use gateward_observe::Project;
use gateward_settings::Settings;
use indicatif::HumanBytes;
use serde_json::json;

use crate::commands::output::{Format, printable};
use crate::commands::{Outcome, current_project};

const EXAMPLES: &str = "\
What it overwrites is kept first. Exits with 1 when nothing was restored, and with 2 when a part failed.

Examples:
  gateward undo                        The newest copy whose originals have changed or gone
  gateward undo --list
  gateward undo 7f3a09c2 --yes         One copy, from any folder
  gateward undo 7f3a09c2 src/app.ts    One file of it
  gateward undo notes.txt              The newest copy that has this file";

const MAX_SHOWN: usize = 30;

/// Bring back work from a kept copy or a checkpoint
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
    pub fn run(self) -> Outcome {
        let project = current_project()?;
        // Broken settings must not stand between the user and lost work.
        let limits = Settings::load(&project).unwrap_or_default().store;
        let store = Store::of(&project, &limits);
        if self.list {
            return self.list(&store, &project);
        }
        let Some((kept, changes)) = self
            .choose(&store)?
            .filter(|(_, changes)| !changes.is_empty())
        else {
            let nothing =
                |_: &_| "Nothing to undo: no kept copy differs from what is there now.".into();
            return self
                .format
                .print(&json!({"copy": null, "restored": null}), nothing)
                .map(|()| 1);
        };
        eprintln!("{}", printable(&preview(&kept, &changes, &project)));
        if !self.yes && !confirmed()? {
            let declined = |_: &_| "Nothing was restored.".into();
            return self
                .format
                .print(
                    &json!({"copy": row(&kept.header), "restored": null}),
                    declined,
                )
                .map(|()| 1);
        }
        let restored = store.restore(&kept, &changes);
        let restored = restored.map_err(|error| {
            anyhow!("nothing was restored, because what is in the way can't be kept: {error}")
        })?;
        self.format.print(
            &json!({"copy": row(&kept.header), "restored": restored}),
            |_| summary(&restored),
        )?;
        Ok(if restored.failures.is_empty() { 0 } else { 2 })
    }

    fn choose(&self, store: &Store) -> anyhow::Result<Option<(Kept, Vec<Change>)>> {
        let id = self
            .targets
            .first()
            .and_then(|first| super::parse_id(first.to_str()?).ok());
        let paths = self.targets.iter().skip(usize::from(id.is_some()));
        let only = paths
            .map(|path| Ok(store::in_real_folder(&std::path::absolute(path)?)))
            .collect::<io::Result<Vec<_>>>()?;
        let Some(id) = id else {
            return Ok(store.latest_loss(&only));
        };
        let kept = store.load(&id).with_context(|| {
            format!(
                "no copy has the id {id}; see `gateward undo --list`, or write ./{id} for a file"
            )
        })?;
        if let Some(path) = only
            .iter()
            .find(|path| !kept.items.iter().any(|item| item.path.starts_with(path)))
        {
            return Err(anyhow!("the copy {id} doesn't have {}", path.display()));
        }
        let changes = kept.changes(&only);
        Ok(Some((kept, changes)))
    }

    fn list(&self, store: &Store, project: &Project) -> Outcome {
        let listed: Box<dyn Iterator<Item = _>> = if self.all {
            Box::new(store.list().into_iter())
        } else {
            Box::new(store.list_here())
        };
        let headers: Vec<Header> = store::headers(listed).take(self.limit).collect();
        self.format
            .print(&headers.iter().map(row).collect::<Vec<_>>(), |rows| {
                let lines = headers.iter().map(|header| line(header, project) + "\n");
                if rows.is_empty() {
                    "No copies are kept here. `--all` looks in every project.".into()
                } else {
                    lines.collect()
                }
            })?;
        Ok(0)
    }
}

fn row(header: &Header) -> serde_json::Value {
    serde_json::to_value(header).unwrap_or_default()
}

fn line(header: &Header, here: &Project) -> String {
    let Header {
        id,
        purpose,
        files,
        project,
        ..
    } = header;
    let (time, size) = (
        super::local_time(header.time),
        HumanBytes(header.bytes).to_string(),
    );
    let elsewhere = if *project == here.root {
        String::new()
    } else {
        format!("  (in {})", project.display())
    };
    format!(
        "{id}  {time}  {purpose:10}  {files:4} file(s)  {size:>10}  {}{elsewhere}",
        headline(&header.label, 60)
    )
}

fn preview(kept: &Kept, changes: &[Change], project: &Project) -> String {
    let mut lines = vec![line(&kept.header, project)];
    for Change { item, gone } in changes.iter().take(MAX_SHOWN) {
        lines.push(format!(
            "  {}  {}",
            if *gone { "gone   " } else { "changed" },
            item.describe(project)
        ));
    }
    lines.extend(
        (changes.len() > MAX_SHOWN).then(|| format!("  and {} more", changes.len() - MAX_SHOWN)),
    );
    lines.join("\n")
}

fn confirmed() -> io::Result<bool> {
    eprint!("Restore these? [y/N] ");
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}

fn summary(restored: &Restored) -> String {
    let paths = (restored.paths > 0).then(|| format!("Restored {} path(s).", restored.paths));
    let displaced = restored
        .displaced
        .iter()
        .map(|id| format!("What was in the way is kept: gateward undo {id}"));
    let failures = restored
        .failures
        .iter()
        .map(|failure| format!("Not restored: {failure}"));
    paths
        .into_iter()
        .chain(restored.git.iter().cloned())
        .chain(displaced)
        .chain(failures)
        .collect::<Vec<_>>()
        .join("\n")
}
