//! Variables that earlier calls of a conversation set.

use std::cell::{Cell, OnceCell};
use std::ffi::OsString;

use std::path::{Path, PathBuf};

use gateward_model::{
    Action, Branch, Call, Decision, Effect, EffectKind, Event, PosixShell, Verdict, mask,
};
use gateward_model::{FileKind, FileMetadata, Observation, Unknown, World};
use gateward_observe::Project;
use gateward_observe::state::Stored;
use serde::{Deserialize, Serialize};

use crate::chain::pace::set_reading_text;

/// A longer value is some command's output, not a path.
const MAX_VALUE_BYTES: usize = 1024;
/// Working through a larger file, like listing a folder or asking git, takes time that is no fault of the call.
const BIG_FILE_BYTES: usize = 256 << 10;
const FOLDER: &str = "PWD";

#[derive(Serialize, Deserialize)]
struct Assignments(Vec<(String, Option<String>)>);

impl Stored for Assignments {
    const FILE: &'static str = "variables.v1.jsonl";
}

/// The call's effects, with the values that earlier calls gave its variables.
pub fn effects(event: &Event, call: &Call, project: &Project) -> Vec<Effect> {
    let mut world = Remembering {
        project,
        event,
        earlier: OnceCell::new(),
        was_used: Cell::new(false),
        forgets: false,
    };
    let mut effects = gateward_effects::effects(call, &event.cwd, &world);
    // Most hosts start a new shell for each call, where `rm -rf "$OUT"/*` then reaches the root after all.
    if world.was_used.get() && !event.behavior.keeps_variables {
        world.forgets = true;
        let mut without = gateward_effects::effects(call, &event.cwd, &world);
        without.retain(|effect| {
            matches!(
                effect.kind,
                EffectKind::Delete { .. } | EffectKind::ChangeAccess { .. }
            )
        });
        without.retain(|effect| effects.iter().all(|other| other.kind != effect.kind));
        // The steps of the two readings needn't be numbered alike.
        for effect in &mut without {
            effect.branch = Branch::default();
        }
        effects.append(&mut without);
    }
    effects
}

pub fn remember(event: &Event, effects: &[Effect], verdict: &Verdict, project: &Project) {
    let keeps_folder = event.behavior.keeps_folder
        && event
            .pending_call()
            .is_some_and(|call| matches!(call.action, Action::Shell { .. }));
    let start = keeps_folder.then(|| (FOLDER.into(), event.cwd.to_str().map(String::from)));
    let assignments = effects.iter().filter_map(|effect| match &effect.kind {
        EffectKind::Assign { name, .. } if name == FOLDER && !keeps_folder => None,
        EffectKind::Assign { name, value } if name == FOLDER || !mask::is_secret_name(name) => {
            let storable = value.as_ref().filter(|value| {
                value.len() <= MAX_VALUE_BYTES && mask::find_possible(value).is_empty()
            });
            Some((name.clone(), storable.cloned()))
        }
        _ => None,
    });
    let assignments = Assignments(start.into_iter().chain(assignments).collect());
    if !assignments.0.is_empty() && verdict.decision != Decision::Deny {
        project
            .conversation(&event.conversation)
            .sequence()
            .append(&assignments)
            .ok();
    }
}

/// The folder where the conversation's last command ended.
pub fn last_folder(event: &Event, project: &Project) -> Option<PathBuf> {
    last_value(
        &project.conversation(&event.conversation).sequence().read(),
        FOLDER,
    )
    .map(PathBuf::from)
}

fn last_value(calls: &[Assignments], name: &str) -> Option<String> {
    calls
        .iter()
        .flat_map(|call| &call.0)
        .rfind(|(set, _)| set == name)?
        .1
        .clone()
}

struct Remembering<'a> {
    project: &'a Project,
    event: &'a Event,
    earlier: OnceCell<Vec<Assignments>>,
    was_used: Cell<bool>,
    /// A remembered variable comes back empty.
    forgets: bool,
}

impl World for Remembering<'_> {
    fn variable(&self, name: &str) -> Option<String> {
        self.project.variable(name).or_else(|| {
            let earlier = self.earlier.get_or_init(|| {
                self.project
                    .conversation(&self.event.conversation)
                    .sequence()
                    .read()
            });
            let value = last_value(earlier, name)?;
            self.was_used.set(true);
            Some(if self.forgets { String::new() } else { value })
        })
    }

    fn kind(&self, path: &Path) -> Observation<FileKind> {
        self.project.kind(path)
    }

    fn list(&self, folder: &Path) -> Observation<Vec<(OsString, FileKind)>> {
        set_reading_text(false);
        self.project.list(folder)
    }

    fn read(&self, file: &Path) -> Observation<String> {
        self.project.read(file).map(|text| {
            if text.len() > BIG_FILE_BYTES {
                set_reading_text(false);
            }
            text
        })
    }

    fn metadata(&self, path: &Path) -> Observation<FileMetadata> {
        self.project.metadata(path)
    }

    fn shell(&self) -> Option<String> {
        match self.event.behavior.shell {
            PosixShell::Bash => None,
            PosixShell::Users => self.project.shell(),
        }
    }

    fn run_with_deadline(&self, work: Box<dyn FnOnce() + Send>) -> Result<(), Unknown> {
        self.project.run_with_deadline(work)
    }

    fn variable_names(&self) -> Vec<String> {
        self.project.variable_names()
    }

    fn processes(&self) -> Vec<gateward_model::Process> {
        self.project.processes()
    }

    fn listeners(&self, port: u16) -> Vec<u32> {
        self.project.listeners(port)
    }

    fn git_output(&self, folder: &Path, arguments: &[String]) -> Option<String> {
        set_reading_text(false);
        self.project.git_output(folder, arguments)
    }
}
