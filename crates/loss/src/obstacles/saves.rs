//! The saves that something shows may fail.

use gateward_model::repository::{Obstacle, RepositoryView};
use gateward_model::{Baseline, EffectKind, GitEffect, Observation, Onto, Reach, StepId};

use super::pathspecs::{are_tracked, names_nothing};
use super::{Comparison, differs, earlier_operations, with_repositories};
use crate::Position;
use crate::git::operation::FileChange;
use crate::git::push;
use crate::simulation::{GitStep, Simulation};

const IN_ANOTHER_WORK_TREE: &str = "another work tree has that branch checked out";

/// A step that would save work or get it out of the way, and why it may not.
#[derive(Debug, Clone)]
pub struct FailedSave {
    pub step: StepId,
    pub position: Position,
    /// A clause such as "a hook can refuse the commit".
    pub why: &'static str,
}

/// The saves that the call goes on after, though something shows that they may fail.
pub fn doubtful_saves(simulation: &Simulation, refused: &[Position]) -> Vec<FailedSave> {
    let way = simulation.way;
    if !simulation.has_work_at_risk() && !destroys_after_a_switch(simulation) {
        return Vec::new();
    }
    let mut saves: Vec<FailedSave> = Vec::new();
    for (step, repository) in with_repositories(simulation) {
        let is_settled = way.outcomes.get(&step.id) == Some(&true)
            || way.failed_steps.contains(&step.id)
            || saves.last().is_some_and(|last| last.step == step.id);
        let why = if refused.contains(&step.position) {
            Some("an unsaved file is in its way")
        } else if is_settled {
            None
        } else {
            why_it_may_fail(simulation, &*repository, step)
        };
        if let Some(why) = why {
            saves.push(FailedSave {
                step: step.id,
                position: step.position,
                why,
            });
        }
    }
    saves
}

/// Should the switch fail, the later step hits the branch that the call meant to leave.
fn destroys_after_a_switch(simulation: &Simulation) -> bool {
    let is_switch = |step: &GitStep| {
        matches!(
            step.effect,
            GitEffect::Switch { .. } | GitEffect::Checkout { .. }
        )
    };
    let from_the_switch = simulation.git_effects().skip_while(|step| !is_switch(step));
    from_the_switch.skip(1).any(|step| step.effect.destroys())
}

pub fn why_it_may_fail(
    simulation: &Simulation,
    repository: &dyn RepositoryView,
    step: GitStep,
) -> Option<&'static str> {
    let mut doubts = simulation
        .git_in(repository)
        .into_iter()
        .flat_map(|git| &git.doubts);
    if let Some((_, why)) = doubts.find(|(position, _)| *position == step.position) {
        return Some(why);
    }
    let earlier = earlier_operations(simulation, repository, step);
    let is_staged_anew = earlier
        .iter()
        .any(|operation| matches!(operation.change, FileChange::Stage(_)));
    let names_untracked = |paths: &[String]| {
        !paths.is_empty() && are_tracked(simulation, repository, step, paths) == Some(false)
    };
    let has_conflicts = || !is_staged_anew && repository.has(Obstacle::Conflicts);
    let why = match step.effect {
        GitEffect::Stage { .. } | GitEffect::Commit { .. } | GitEffect::Stash { .. }
            if repository.has(Obstacle::IndexLock) && !removes_the_lock(simulation) =>
        {
            "another git process has locked the index"
        }
        GitEffect::Stage { paths, .. } if names_nothing(simulation, repository, step, paths) => {
            "one of its paths doesn't exist"
        }
        GitEffect::Commit { .. } | GitEffect::Stash { .. } if has_conflicts() => {
            "files are in conflict"
        }
        GitEffect::Commit {
            only: Some(paths), ..
        } if names_untracked(paths) => "git doesn't track one of its paths",
        GitEffect::Commit { .. }
            if repository.has(Obstacle::CommitHook) && !skips_hooks(simulation, step) =>
        {
            "a hook can refuse the commit"
        }
        GitEffect::Commit { .. }
            if repository.has(Obstacle::NoIdentity) && !sets_an_identity(simulation) =>
        {
            "git has no user.email"
        }
        GitEffect::Commit { message: None, .. } if opens_an_editor(simulation, step) => {
            "it has no message, and nobody is at the editor"
        }
        GitEffect::Commit {
            message: Some(message),
            ..
        } if message.trim().is_empty() => "its message is empty",
        GitEffect::Commit {
            only, amend: false, ..
        } if has_nothing_to_commit(simulation, repository, step, only.as_deref()) => {
            "there is nothing to commit"
        }
        GitEffect::Switch {
            target: Some(branch),
            onto: Onto::Target,
            ..
        } if is_checked_out_elsewhere(simulation, repository, branch) => IN_ANOTHER_WORK_TREE,
        GitEffect::Checkout { words, .. } if matches!(&words[..], [branch] if is_checked_out_elsewhere(simulation, repository, branch)) => {
            IN_ANOTHER_WORK_TREE
        }
        GitEffect::Push(push) => {
            return push::why_it_may_fail(repository, push, earlier.is_empty());
        }
        GitEffect::Stash { .. } if repository.head().is_none() && earlier.is_empty() => {
            "there is no commit yet"
        }
        GitEffect::Stash { .. } if !is_staged_anew && repository.has(Obstacle::IntentToAdd) => {
            "a file was added with git add -N"
        }
        GitEffect::Stash {
            paths,
            reach: Reach::Tracked,
            ..
        } if names_untracked(paths) => "git doesn't track one of its paths",
        _ => return None,
    };
    Some(why)
}

/// Then a later `HEAD~1` is one commit further back than the call's author thinks.
fn has_nothing_to_commit(
    simulation: &Simulation,
    repository: &dyn RepositoryView,
    step: GitStep,
    only: Option<&[String]>,
) -> bool {
    let arguments = simulation.arguments_of(step);
    let (paths, comparison) = match only {
        Some(paths) => (paths, Comparison::Diff(Baseline::WorkToHead)),
        None => (&[][..], Comparison::Diff(Baseline::IndexToHead)),
    };
    !arguments.iter().any(|option| option == "--allow-empty")
        && !repository.is_midway()
        && differs(simulation, repository, step, paths, comparison) == Some(false)
}

fn is_checked_out_elsewhere(
    simulation: &Simulation,
    repository: &dyn RepositoryView,
    branch: &str,
) -> bool {
    let name = format!("refs/heads/{branch}");
    let mut tops = repository.linked_work_trees();
    tops.extend(repository.common_folder().parent().map(Into::into));
    tops.iter().any(|top| {
        matches!(simulation.case.disk.repository(top), Observation::Value(other)
            if other.top() != repository.top()
                && other.common_folder() == repository.common_folder()
                && other.branch().as_ref() == Some(&name))
    })
}

fn removes_the_lock(simulation: &Simulation) -> bool {
    simulation.effects().any(|(_, effect)| {
        matches!(&effect.kind, EffectKind::Delete { path } if path.ends_with("index.lock"))
    })
}

fn skips_hooks(simulation: &Simulation, step: GitStep) -> bool {
    simulation
        .case
        .effects
        .iter()
        .any(|effect| effect.step == step.id && matches!(effect.kind, EffectKind::SkipHooks { .. }))
}

fn opens_an_editor(simulation: &Simulation, step: GitStep) -> bool {
    matches!(simulation.arguments_of(step), [_, options @ ..]
        if options.iter().all(|option| matches!(option.as_str(), "-a" | "--all" | "-q" | "--quiet")))
}

fn sets_an_identity(simulation: &Simulation) -> bool {
    simulation
        .case
        .effects
        .iter()
        .any(|effect| match &effect.kind {
            EffectKind::Run { arguments, .. } => arguments
                .iter()
                .any(|argument| argument.starts_with("user.email")),
            EffectKind::Assign { name, .. } => name == "GIT_COMMITTER_EMAIL" || name == "EMAIL",
            _ => false,
        })
}
