//! Follows one version of one file through the steps of a call.
//!
//! Git treats each file by itself, so only the files that hold unsaved work need to be followed. For
//! `git stash && git stash drop`, the version on disk moves into the new stash at the first step. The second step ends
//! its last holder, so that is where it is lost.

mod versions;

use std::path::{Path, PathBuf};

use gateward_model::repository::{ObjectId, ObservedFile};

use self::versions::Copied;
pub use self::versions::{FileVersions, Version};
use crate::Position;
use crate::git::operation::{FileChange, Operation};
use crate::simulation::{IgnoreRules, Simulation};

/// What becomes of a version.
#[derive(Debug, Default)]
pub struct Trace {
    /// The effect after which the version exists nowhere.
    pub lost_at: Option<Position>,
    /// Whether that effect is routine.
    pub is_routine: bool,
    pub left_disk_at: Option<Position>,
    pub left_index_at: Option<Position>,
    /// Whether the version is on disk in the end.
    pub is_on_disk: bool,
    /// The blobs that the file has in the end.
    pub remaining: Vec<ObjectId>,
}

enum Event<'a> {
    Git(&'a Operation),
    Removal,
    /// The file is copied or moved back to where it is now.
    Return,
    Copy {
        to: PathBuf,
        moved: bool,
    },
    Write,
}

pub fn follow(simulation: &Simulation, file: &ObservedFile, wanted: Version) -> Trace {
    let mut events = file_events(simulation, &file.path);
    events.extend(git_events(simulation, file));
    run(
        simulation,
        file,
        FileVersions::of(file.state),
        events,
        wanted,
    )
}

/// The file as the effects before `position` leave it. The ignore rules count as they are now.
pub fn versions_at(
    simulation: &Simulation,
    file: &ObservedFile,
    position: Position,
) -> FileVersions {
    let mut events = file_events(simulation, &file.path);
    events.extend(
        simulation
            .writes_to(&file.path)
            .map(|at| (at, Event::Write)),
    );
    events.extend(git_events(simulation, file));
    events.retain(|(at, _)| *at < position);
    events.sort_by_key(|(at, _)| *at);
    let mut versions = FileVersions::of(file.state);
    for (at, event) in events {
        match (event, &file.in_repository) {
            (Event::Git(operation), Some(place)) => {
                versions.apply(operation, place, IgnoreRules::AsFound, Version::Disk);
            }
            (Event::Removal | Event::Copy { moved: true, .. }, _) => versions.work = None,
            (Event::Write, _) => versions.work = Some(Version::Written(at)),
            _ => {}
        }
    }
    versions
}

fn file_events<'a>(simulation: &Simulation, path: &Path) -> Vec<(Position, Event<'a>)> {
    let copies = simulation.copies_of(path).map(|copy| {
        let event = Event::Copy {
            to: copy.to,
            moved: copy.moved,
        };
        (copy.position, event)
    });
    copies
        .chain(simulation.removals_of(path).map(|at| (at, Event::Removal)))
        .chain(simulation.returns_of(path).map(|at| (at, Event::Return)))
        .collect()
}

fn git_events<'a>(
    simulation: &'a Simulation,
    file: &ObservedFile,
) -> impl Iterator<Item = (Position, Event<'a>)> + use<'a> {
    let place = file.in_repository.as_ref();
    let git = place.and_then(|place| simulation.git_in(&*place.repository));
    let operations = git.map_or(&[][..], |git| &git.operations);
    operations
        .iter()
        .map(|operation| (operation.position, Event::Git(operation)))
}

fn run(
    simulation: &Simulation,
    file: &ObservedFile,
    mut versions: FileVersions,
    mut events: Vec<(Position, Event)>,
    wanted: Version,
) -> Trace {
    events.sort_by_key(|(at, _)| *at);
    let mut trace = Trace::default();
    let held = Some(wanted);
    let at_first = versions.work;
    let mut last_drop = None;
    for (at, event) in events {
        let was_on_disk = versions.work == held;
        let was_in_index = versions.index == held;
        let mut is_routine = false;
        match (event, &file.in_repository) {
            (Event::Git(operation), Some(place)) => {
                let takes_a_side = matches!(
                    operation.change,
                    FileChange::Restore(_) | FileChange::Untrack { .. }
                );
                is_routine = operation.is_routine || (takes_a_side && versions.state.conflicted);
                versions.apply(operation, place, IgnoreRules::At(simulation, at), wanted);
            }
            (Event::Copy { to, moved }, _) if was_on_disk => {
                versions.copy_to(to, at);
                if moved {
                    versions.work = None;
                }
                continue;
            }
            (Event::Removal, _) => versions.work = None,
            (Event::Return, _) => versions.work = at_first,
            _ => {}
        }
        if was_on_disk && versions.work != held {
            trace.left_disk_at = Some(at);
            last_drop = Some((at, is_routine));
        }
        if was_in_index && versions.index != held {
            trace.left_index_at = Some(at);
            // In `rm a; git add a`, the index was all that made the `rm` harmless.
            if !is_routine || last_drop.is_none() {
                last_drop = Some((at, is_routine));
            }
        }
    }

    trace.is_on_disk = versions.work == held;
    trace.remaining = versions.blobs();
    if !trace.is_on_disk
        && let Some(ends) = ends_of_holders(simulation, file, &versions, wanted)
        && let Some((at, is_routine)) = ends
            .into_iter()
            .map(|at| (at, false))
            .chain(last_drop)
            .max()
    {
        trace.lost_at = Some(at);
        trace.is_routine = is_routine;
    }
    trace
}

/// Where each commit, stash, index entry and copy that has the version is destroyed. None if one outlives the call.
fn ends_of_holders(
    simulation: &Simulation,
    file: &ObservedFile,
    versions: &FileVersions,
    wanted: Version,
) -> Option<Vec<Position>> {
    let mut ends = Vec::new();
    if let Some(place) = &file.in_repository {
        let repository_ends = simulation.end_of(&*place.repository);
        for made_at in versions.saves_of(wanted) {
            let git = simulation.git_in(&*place.repository)?;
            ends.push(git.end_of(made_at, repository_ends)?);
        }
        if versions.index == Some(wanted) {
            ends.push(repository_ends?);
        }
    }
    for copied in &versions.copies {
        ends.push(end_of_copy(simulation, copied, wanted)?);
    }
    Some(ends)
}

fn end_of_copy(simulation: &Simulation, copied: &Copied, wanted: Version) -> Option<Position> {
    let (path, made_at) = (&copied.path, copied.position);
    // Only git can destroy it, or the call would have no such copy in the end.
    let mut tops = simulation.git.iter().map(|git| git.repository.top());
    if !tops.any(|top| path.starts_with(top)) {
        return None;
    }
    let copy = simulation.case.disk.file(path);
    let mut versions = FileVersions::of(copy.state);
    versions.work = Some(wanted);
    // File effects name files by where they are before the call, so they don't apply to a copy.
    let step = |at: Position| simulation.case.effects[at].step;
    let (own, later): (Vec<_>, Vec<_>) = git_events(simulation, &copy)
        .filter(|(at, _)| *at > made_at)
        .partition(|(at, _)| step(*at) == step(made_at));
    // `git mv` takes the index's entry along as it is, and stages no change.
    if !own.is_empty() {
        versions.index = copied.index;
    }
    run(simulation, &copy, versions, later, wanted).lost_at
}
