//! Follows one version of one file through the steps of a call.
//!
//! Git treats each file by itself, so only the files that hold unsaved work need to be followed.

mod slots;

use std::path::{Path, PathBuf};

use gateward_model::{Baseline, Layers, Reach, ResetMode};
use gateward_observe::git::{Excludes, FileState, Name, ObjectId, Observed, Pathspec, Work};

use self::slots::Slots;
use super::Step;
use super::line::Line;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Version {
    Blob(ObjectId),
    /// What is on disk before the call.
    Disk,
    /// Something that the call writes.
    Other,
}

/// Where a step takes its files from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Source {
    Tree(Option<ObjectId>),
    /// The commit that an earlier step makes.
    Commit(Step),
    Unknown,
}

/// What a git command does to each file that `paths` match.
pub struct Operation {
    pub step: Step,
    pub paths: Pathspec,
    pub change: Change,
    /// Whether people do this in the course of their work, knowing what goes.
    pub routine: bool,
}

pub enum Change {
    Stage(Reach),
    Untrack {
        cached: bool,
        force: bool,
    },
    Commit {
        from_disk: bool,
    },
    Export {
        against: Baseline,
        to: PathBuf,
    },
    Restore {
        source: Option<Source>,
        into: Layers,
        removes: bool,
        resolving: bool,
    },
    /// HEAD moves. A plain switch treats files as [`ResetMode::Keep`] does.
    Move {
        to: Source,
        mode: ResetMode,
    },
    /// Without `folders`, untracked folders stay, but for `here`.
    Clean {
        untracked: bool,
        ignored: bool,
        folders: bool,
        here: Name,
        excludes: Excludes,
    },
    Stash {
        reach: Reach,
        keep_index: bool,
    },
    /// The stash that an earlier step makes comes back.
    UnstashNew(Step),
    /// A stash comes back, given by its trees.
    Unstash {
        base: Option<ObjectId>,
        tracked: Option<ObjectId>,
        untracked: Option<ObjectId>,
    },
}

#[derive(Debug, Default)]
pub struct Fate {
    /// The step after which the version exists nowhere.
    pub lost_at: Option<Step>,
    /// Whether that step is routine.
    pub routine: bool,
    pub left_disk_at: Option<Step>,
    pub left_index_at: Option<Step>,
    /// Whether the version is on disk in the end.
    pub on_disk: bool,
    /// The blobs that the file has in the end.
    pub remaining: Vec<ObjectId>,
}

enum Event<'a> {
    Git(&'a Operation),
    Removal,
    Return,
    Copy { to: PathBuf, moved: bool },
}

pub fn follow(line: &Line, file: &Observed, wanted: Version) -> Fate {
    let FileState {
        head, index, work, ..
    } = file.state;
    let (head, index) = (head.map(Version::Blob), index.map(Version::Blob));
    let work = match work {
        Work::Absent => None,
        Work::AsIndex => index,
        Work::Other => Some(Version::Disk),
    };
    run(
        line,
        file,
        Slots {
            head,
            index,
            work,
            state: file.state,
            ..Slots::default()
        },
        wanted,
        None,
    )
}

/// Plays the steps that come `after` one, or all of them.
fn run(
    line: &Line,
    file: &Observed,
    mut slots: Slots,
    wanted: Version,
    after: Option<Step>,
) -> Fate {
    let place = file
        .repository
        .as_deref()
        .and_then(|repository| Some((repository, repository.name_of(&file.path)?)));
    let play = place.and_then(|(repository, _)| line.play_of(repository));
    let mut events: Vec<_> = play
        .iter()
        .flat_map(|play| &play.operations)
        .map(|git| (git.step, Event::Git(git)))
        .collect();
    // File effects name files by where they are before the call, so they don't apply to a copy.
    if after.is_none() {
        events.extend(
            line.copies_of(&file.path)
                .map(|(step, to, moved)| (step, Event::Copy { to, moved })),
        );
        events.extend(
            line.removals_of(&file.path)
                .map(|step| (step, Event::Removal)),
        );
        events.extend(
            line.returns_of(&file.path)
                .map(|step| (step, Event::Return)),
        );
    }
    events.retain(|(step, _)| Some(*step) > after);
    events.sort_by_key(|(step, _)| *step);

    let (mut fate, held) = (Fate::default(), Some(wanted));
    let (mut last_drop, at_first) = (None, slots.work);
    for (step, event) in events {
        let (was_on_disk, was_in_index) = (slots.work == held, slots.index == held);
        let mut routine = false;
        match (event, place) {
            (Event::Git(operation), Some((repository, name))) => {
                routine = operation.routine || operation.resolves(&slots.state);
                slots.apply(operation, repository, name, wanted);
            }
            (Event::Copy { to, moved }, _) if was_on_disk => {
                slots.copies.push((step, to));
                slots.work = slots.work.filter(|_| !moved);
                continue;
            }
            (Event::Removal, _) => slots.work = None,
            (Event::Return, _) => slots.work = at_first,
            _ => {}
        }
        for (left, at) in [
            (was_on_disk && slots.work != held, &mut fate.left_disk_at),
            (was_in_index && slots.index != held, &mut fate.left_index_at),
        ] {
            if left {
                (*at, last_drop) = (Some(step), Some((step, routine)));
            }
        }
    }

    // Each holder of the version, with the step that ends it, if one does.
    let repository_ends = place.and_then(|(repository, _)| line.end_of(repository));
    let commits = slots
        .commits
        .iter()
        .filter(|(_, version)| *version == held)
        .map(|(step, _)| *step);
    let stashes = slots
        .stashes
        .iter()
        .filter(|(_, index, work)| *index == held || *work == held)
        .map(|stash| stash.0);
    let mut ends: Vec<_> = commits
        .chain(stashes)
        .map(|step| play.and_then(|play| play.end_of(step, repository_ends)))
        .collect();
    ends.extend((slots.index == held).then_some(repository_ends));
    ends.extend(
        slots
            .copies
            .iter()
            .map(|(step, to)| follow_copy(line, to, *step, wanted)),
    );
    fate.on_disk = slots.work == held;
    if !fate.on_disk && !ends.contains(&None) {
        let last = ends
            .into_iter()
            .flatten()
            .map(|step| (step, false))
            .chain(last_drop)
            .max();
        (fate.lost_at, fate.routine) = (
            last.map(|(step, _)| step),
            last.is_some_and(|(_, routine)| routine),
        );
    }
    let blobs = [slots.head, slots.index, slots.work].into_iter().flatten();
    fate.remaining = blobs
        .filter_map(|version| {
            if let Version::Blob(id) = version {
                Some(id)
            } else {
                None
            }
        })
        .collect();
    fate
}

/// The step that destroys a copy made at `step`.
fn follow_copy(line: &Line, path: &Path, step: Step, wanted: Version) -> Option<Step> {
    // Only git can destroy it, or the call would have no such copy in the end.
    if !line
        .plays
        .iter()
        .any(|play| path.starts_with(&play.repository.top))
    {
        return None;
    }
    let copy = line.survey.file(path);
    let (head, index) = (
        copy.state.head.map(Version::Blob),
        copy.state.index.map(Version::Blob),
    );
    let slots = Slots {
        head,
        index,
        work: Some(wanted),
        state: copy.state,
        ..Slots::default()
    };
    run(line, &copy, slots, wanted, Some(step)).lost_at
}

impl Operation {
    /// Whether it settles a conflict by taking one side.
    fn resolves(&self, state: &FileState) -> bool {
        state.conflicted && matches!(self.change, Change::Restore { .. } | Change::Untrack { .. })
    }
}
