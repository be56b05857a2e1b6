//! The commands that git refuses because an unsaved file is in their way.

use gateward_model::repository::RepositoryView;
use gateward_model::{GitEffect, Integration};

use super::{earlier_operations, with_repositories};
use crate::Position;
use crate::git::operation::FileSource;
use crate::git::{Guard, GuardedMove};
use crate::simulation::{IgnoreRules, Simulation};
use crate::trace::{self, FileVersions, Version};

/// The switches, resets and merges that git is going to refuse.
pub fn refused_moves(simulation: &Simulation) -> Vec<Position> {
    let mut refused = Vec::new();
    if !simulation.has_work_at_risk() {
        return refused;
    }
    for git in &simulation.git {
        for guarded in &git.guarded_moves {
            if is_refused(simulation, &*git.repository, guarded) {
                refused.push(guarded.position);
            }
        }
    }
    for (step, repository) in with_repositories(simulation) {
        let stashes_first = || {
            repository.flag("merge.autoStash") == Some(true)
                || simulation
                    .arguments_of(step)
                    .iter()
                    .any(|option| option == "--autostash")
        };
        if let GitEffect::Integrate { source, how } = step.effect
            && earlier_operations(simulation, &*repository, step).is_empty()
            && !stashes_first()
            // Then a refusal itself destroys.
            && !simulation.is_set_to_recurse(&*repository, step)
            && is_in_the_way(
                &*repository,
                IgnoreRules::At(simulation, step.position),
                source.as_deref(),
                *how == Integration::Rebase,
            )
        {
            refused.push(step.position);
        }
    }
    refused
}

fn is_refused(
    simulation: &Simulation,
    repository: &dyn RepositoryView,
    guarded: &GuardedMove,
) -> bool {
    let FileSource::Tree(tree) = guarded.to else {
        return false;
    };
    let differing = repository.changes(repository.head_tree(), tree).into_iter();
    let mut names: Vec<_> = differing.map(|change| change.name).collect();
    if guarded.guard == Guard::HalfStaged {
        names.extend(repository.staged(b""));
    }
    names.iter().any(|name| {
        let file = simulation.case.disk.file(&repository.path_of(name));
        let versions = trace::versions_at(simulation, &file, guarded.position);
        let FileVersions {
            head,
            index,
            work,
            state,
            ..
        } = versions;
        let to = repository.file_in(tree, name).map(Version::Blob);
        let is_changed = work.is_some() && work != index && !state.assumed && !state.skipped;
        let is_untracked = index.is_none() && work.is_some();
        match guarded.guard {
            Guard::HalfStaged => !is_untracked && is_changed && index != to && !state.conflicted,
            _ if head == to => false,
            _ if is_untracked => {
                let rules = IgnoreRules::At(simulation, guarded.position);
                to.is_some() && rules.ignore(repository, name, false) == Some(false)
            }
            Guard::Untracked => false,
            Guard::Unsaved => (is_changed || index != head) && index != to,
        }
    })
}

/// Whether a merge would meet a file that isn't clean. A rebase refuses any change to a tracked file.
fn is_in_the_way(
    repository: &dyn RepositoryView,
    rules: IgnoreRules,
    source: Option<&str>,
    rebase: bool,
) -> bool {
    let is_unsaved = |name: &Vec<u8>| {
        let state = repository.state(name);
        let is_ignored =
            state.index.is_none() && rules.ignore(repository, name, false) != Some(false);
        !state.is_clean() && !is_ignored
    };
    if rebase {
        let changed = repository
            .touched(b"")
            .into_iter()
            .chain(repository.staged(b""));
        return repository.flag("rebase.autoStash") != Some(true)
            && changed.into_iter().any(|name| is_unsaved(&name));
    }
    let (Some(ours), Some(theirs)) = (
        repository.head(),
        source.and_then(|source| repository.resolve(source)),
    ) else {
        return false;
    };
    let base = repository.merge_base(ours, theirs);
    let base_tree = base.and_then(|base| repository.tree_of(base));
    let incoming = repository.changes(base_tree, repository.tree_of(theirs));
    // Only a fast-forward can do with staged changes.
    (base != Some(ours) && !repository.staged(b"").is_empty())
        || incoming.iter().any(|change| is_unsaved(&change.name))
}
