//! The project's unsaved work at each prompt, and what the agent has done since.

mod trail;

use std::fs::Metadata;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use gateward_model::Reach;
use serde::{Deserialize, Serialize};
pub use trail::{Began, Footprint, Snapshot, Written, digest, now};

use crate::store::{Keep, Store};
use gateward_observe::Project;
use gateward_observe::git::{Found, Observed, Survey, Work};
use gateward_observe::state::{Document, Stored, any_path};
use gateward_settings::Settings;

/// The user waits for a checkpoint, so it leaves out what is big.
const TIME_LIMIT: Duration = Duration::from_secs(2);
const MAX_FILE_BYTES: u64 = 16 << 20;
const IN_A_REPOSITORY: Limits = Limits {
    files: 5000,
    bytes: 128 << 20,
};
const OUTSIDE_GIT: Limits = Limits {
    files: 500,
    bytes: 8 << 20,
};
/// An ignored folder with more files is data, not work in progress.
const MAX_FILES_PER_IGNORED_FOLDER: usize = 100;
const MAX_GAPS: usize = 32;

struct Limits {
    files: usize,
    bytes: u64,
}

/// What holds from one prompt to the next. Every write reads it, so it stays small.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Turn {
    pub checkpoint: Option<Checkpoint>,
    /// The checkouts that were found level with their upstream.
    pub fresh: Vec<Fresh>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Fresh {
    #[serde(with = "any_path")]
    pub top: PathBuf,
    pub base_moved: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Checkpoint {
    /// When it began, in nanoseconds since 1970.
    pub at: i64,
    /// Its copy in the store, unless nothing was unsaved.
    pub id: Option<String>,
    /// The files and folders that it left out.
    gaps: Vec<Gap>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Gap(#[serde(with = "any_path")] PathBuf);

impl Stored for Turn {
    const FILE: &'static str = "turn.v1.json";
}

impl Turn {
    pub fn of(project: &Project, conversation: &str) -> Document<Self> {
        project.conversation(conversation).document()
    }

    /// Whether the file is as it was at the checkpoint, which then has it unless git or a build does.
    pub fn covers(&self, project: &Project, path: &Path, about: &Metadata) -> bool {
        let changed = trail::nanoseconds(about.ctime(), about.ctime_nsec());
        self.checkpoint.as_ref().is_some_and(|taken| {
            changed + Snapshot::CLOCK_LAG < taken.at && taken.saw(project, path)
        })
    }
}

impl Checkpoint {
    /// Whether it looked where `path` is.
    pub fn saw(&self, project: &Project, path: &Path) -> bool {
        path.starts_with(&project.root) && !self.gaps.iter().any(|gap| path.starts_with(&gap.0))
    }
}

/// Starts a new turn, and keeps a copy of the project's unsaved work.
pub fn take(
    project: &Project,
    settings: &Settings,
    conversation: &str,
    label: &str,
) -> io::Result<()> {
    let (at, deadline) = (now(), Instant::now() + TIME_LIMIT);
    let turn = Turn::of(project, conversation);
    let previous = turn
        .update(|turn| std::mem::take(turn).checkpoint)?
        .and_then(|previous| previous.id);
    let limits = if project.in_repository {
        IN_A_REPOSITORY
    } else {
        OUTSIDE_GIT
    };
    let (files, mut gaps) = unsaved(project, limits.files);

    let store = Store::of(project, &settings.store);
    let keeps: Vec<_> = files.into_iter().map(Keep::Path).collect();
    let kept = store.checkpoint(
        label,
        &keeps,
        previous.and_then(|id| store.load(&id)).as_ref(),
        limits.bytes,
        deadline,
    )?;
    let missing = keeps
        .iter()
        .map(Keep::path)
        .filter(|path| kept.as_ref().is_none_or(|kept| kept.item(path).is_none()));
    gaps.extend(missing.map(Path::to_owned));
    if gaps.len() > MAX_GAPS {
        gaps = vec![project.root.clone()];
    }
    let taken = Checkpoint {
        at,
        id: kept.map(|kept| kept.header.id),
        gaps: gaps.into_iter().map(Gap).collect(),
    };
    project
        .conversation(conversation)
        .journal()
        .append(&Footprint::Checkpoint(taken.clone()))?;
    turn.update(|turn| turn.checkpoint = Some(taken))
}

/// The files to keep, the most valuable first, and the places that are left out.
fn unsaved(project: &Project, max_files: usize) -> (Vec<PathBuf>, Vec<PathBuf>) {
    let (survey, mut found) = (Survey::of(project), Found::up_to(max_files));
    let is_home = survey.grounds().home().starts_with(&project.root);
    match survey.repository(&project.root) {
        Some(repository) => survey.unsaved_in(
            &repository,
            b"",
            if is_home {
                Reach::Tracked
            } else {
                Reach::Untracked
            },
            &mut found,
        ),
        None if is_home => {}
        None => survey.unsaved(&project.root, &mut found),
    }
    let mut gaps = Vec::from_iter((is_home || found.cut).then(|| project.root.clone()));
    for folder in std::mem::take(&mut found.ignored_folders) {
        let mut inside = Found::up_to(MAX_FILES_PER_IGNORED_FOLDER);
        survey.unsaved(&folder, &mut inside);
        if inside.cut || found.files.len() >= max_files {
            gaps.push(folder)
        } else {
            found.files.append(&mut inside.files)
        }
    }
    found.files.retain(|file| file.state.work != Work::Absent);
    found
        .files
        .sort_by_key(|file| (file.state.index.is_none(), file.state.ignored));
    let paths = found.files.into_iter().map(|Observed { path, .. }| path);
    let (files, big): (Vec<_>, Vec<_>) = paths.partition(|path| {
        path.symlink_metadata()
            .is_ok_and(|about| about.len() <= MAX_FILE_BYTES)
    });
    gaps.extend(big);
    (files, gaps)
}
