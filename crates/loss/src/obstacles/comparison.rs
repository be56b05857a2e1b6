//! What `git diff`, `git status` or `git stash` would find partway through a call.

use std::path::Path;

use gateward_model::repository::{RepositoryView, Work};
use gateward_model::{Baseline, EffectKind, GitEffect, Integration, Reach, ResetMode};

use super::earlier_operations;
use crate::git::operation::{FileChange, FileSource};
use crate::simulation::{GitStep, Simulation};
use crate::trace::{self, FileVersions};

#[derive(Clone, Copy)]
pub enum Comparison {
    Diff(Baseline),
    /// Whether `git status` or `git stash` finds anything within this reach.
    Status(Reach),
}

/// Whether a file that `pathspecs` select differs when the step runs, unless earlier steps make that hard to tell.
pub fn differs(
    simulation: &Simulation,
    repository: &dyn RepositoryView,
    step: GitStep,
    pathspecs: &[String],
    comparison: Comparison,
) -> Option<bool> {
    let selection = repository.select(step.folder, pathspecs);
    let disk = simulation.case.disk;
    let changed = repository
        .touched(b"")
        .into_iter()
        .chain(repository.staged(b""));
    let mut files: Vec<_> = changed
        .map(|name| disk.file(&repository.path_of(&name)))
        .collect();
    let earlier = earlier_operations(simulation, repository, step);
    // An untracked file counts where the comparison reaches it, and where an earlier step may have added it.
    let mut reach = match comparison {
        Comparison::Status(reach) => reach,
        Comparison::Diff(_) => Reach::Tracked,
    };
    for operation in earlier {
        if let FileChange::Stage(staged) = operation.change {
            reach = reach.max(staged);
        }
    }
    if reach > Reach::Tracked {
        let found = simulation.observations.unsaved_in(repository, b"", reach);
        files.extend(
            found
                .files
                .iter()
                .filter(|file| file.state.work == Work::Other)
                .cloned(),
        );
    }
    files.extend_from_slice(&simulation.unsaved);
    let has_difference = files.iter().any(|file| {
        let is_selected = file.in_repository.as_ref().is_some_and(|place| {
            place.repository.top() == repository.top() && selection.matches(&place.name)
        });
        is_selected && comparison.finds(&trace::versions_at(simulation, file, step.position))
    });
    if has_difference {
        return Some(true);
    }
    // Only the files that differ now were followed, and these steps can make others differ.
    let is_compared = |path: &Path| {
        let name = repository.name_of(path);
        name.is_some_and(|name| reach > Reach::Tracked || !repository.tracked(&name).is_empty())
    };
    let changes_files = simulation.effects().any(|(position, effect)| {
        position < step.position
            && match &effect.kind {
                EffectKind::Write { path, .. } | EffectKind::Delete { path } => is_compared(path),
                EffectKind::Git {
                    effect: GitEffect::Integrate { how, .. },
                    ..
                } => *how == Integration::Uncommitted,
                _ => false,
            }
    });
    let head_moves = earlier
        .iter()
        .filter(|operation| matches!(operation.change, FileChange::MoveHead { .. }))
        .count();
    let changes_index = earlier.iter().any(|operation| match &operation.change {
        FileChange::MoveHead { to, mode } => {
            matches!(mode, ResetMode::Soft | ResetMode::Mixed)
                && (head_moves > 1 || *to != FileSource::Tree(repository.head_tree()))
        }
        FileChange::Restore(options) => options.source.is_some(),
        FileChange::Untrack { .. } | FileChange::Unstash { .. } => true,
        _ => false,
    });
    (!changes_files && !changes_index).then_some(false)
}

impl Comparison {
    fn finds(self, versions: &FileVersions) -> bool {
        let FileVersions {
            head, index, state, ..
        } = versions;
        let is_overlooked = index.is_none() || state.assumed || state.skipped;
        let work = if is_overlooked { index } else { &versions.work };
        match self {
            Self::Diff(Baseline::WorkToIndex) => work != index,
            Self::Diff(Baseline::WorkToHead) => work != head,
            Self::Diff(Baseline::IndexToHead) => index != head,
            Self::Status(reach) => {
                let needed = if state.ignored {
                    Reach::Ignored
                } else {
                    Reach::Untracked
                };
                let is_untracked = index.is_none() && versions.work.is_some();
                work != index || index != head || (is_untracked && reach >= needed)
            }
        }
    }
}
