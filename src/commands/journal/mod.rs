//! Seeing what has changed, and coming back from it.

mod diff;
mod preview;
mod rewind;
mod undo;

use std::io;
use std::path::PathBuf;

use anyhow::{Context, bail};
use gateward_journal::store::{self, Kept, Store};
use gateward_model::text::counted;
use gateward_observe::Project;
use gateward_settings::{Settings, StoreSettings};

use super::{Outcome, current_project};

#[derive(clap::Subcommand)]
pub enum Command {
    Undo(undo::Undo),
    Diff(diff::Diff),
    Rewind(rewind::Rewind),
}

impl Command {
    pub fn run(self) -> Outcome {
        let project = current_project()?;
        // Broken settings must not stand between the user and lost work.
        let limits = Settings::load(&project).unwrap_or_default().store;
        gateward_journal::undo::catch_up(&project, &limits);
        match self {
            Self::Undo(command) => command.run(&project, &limits),
            Self::Diff(command) => command.run(&project, &limits),
            Self::Rewind(command) => command.run(&project, &limits),
        }
    }
}

/// Paths as copies name them.
fn absolute(paths: &[PathBuf]) -> io::Result<Vec<PathBuf>> {
    let absolute = |path| Ok(store::in_real_folder(&std::path::absolute(path)?));
    paths.iter().map(absolute).collect()
}

fn copy_with_id(store: &Store, id: &str) -> anyhow::Result<Kept> {
    store.load(id).with_context(|| {
        format!("no copy has the id {id}; see `gateward undo --list`, or write ./{id} for a file")
    })
}

/// The checkpoint of the `number`th last prompt.
fn prompt(project: &Project, limits: &StoreSettings, number: usize) -> anyhow::Result<Kept> {
    if number == 0 {
        bail!("prompts are counted from 1, which is the last one");
    }
    let (store, mut count) = (Store::of(project, limits), 0);
    for prompt in gateward_journal::rewind::prompts(project, &store) {
        count += 1;
        if count == number {
            return Ok(prompt.load()?);
        }
    }
    match count {
        0 => bail!("no prompt is recorded in this project; `gateward doctor` checks the hook"),
        _ => bail!(
            "the journal goes back only {} here; see `gateward rewind --list`",
            counted(count, "prompt")
        ),
    }
}
