//! The steps whose outcome git's state decides.
//!
//! In `git add -A && git commit -m x; git reset --hard`, the way on which the add fails would lose everything. Nothing
//! shows that it can fail, so that way is ruled out.

use gateward_model::repository::RepositoryView;
use gateward_model::{Baseline, GitEffect, Onto, Reach};

use super::pathspecs::{are_tracked, is_ignored, is_plain};
use super::saves::why_it_may_fail;
use super::{Comparison, differs, names_a_path_outside, with_repositories};
use crate::simulation::{GitStep, Simulation};

/// Whether the way needs a step to end as it can't.
pub fn rule_out(simulation: &Simulation) -> bool {
    let way = simulation.way;
    let steps = with_repositories(simulation);
    // One step can have several effects, as `git commit -a` has.
    let mut by_step = steps.chunk_by(|(one, _), (next, _)| one.id == next.id);
    by_step.any(|effects| {
        let id = effects[0].0.id;
        let mut outcomes = effects
            .iter()
            .map(|(step, repository)| outcome(simulation, &**repository, *step));
        match way.outcomes.get(&id) {
            Some(true) => outcomes.any(|succeeds| succeeds == Some(false)),
            // Where the call answers a failure by destroying something, its author expects one.
            Some(false) if way.failed_steps.contains(&id) => false,
            Some(false) => outcomes.all(|succeeds| succeeds == Some(true)),
            None => false,
        }
    })
}

/// Whether the effect succeeds, where git's state decides that.
fn outcome(
    simulation: &Simulation,
    repository: &dyn RepositoryView,
    step: GitStep,
) -> Option<bool> {
    if names_a_path_outside(repository, step) {
        return Some(false);
    }
    // That there is no difference is less sure, as any earlier program could make one.
    let has_difference =
        |paths, comparison| differs(simulation, repository, step, paths, comparison) == Some(true);
    let is_free = |name: &str| repository.reference(name).is_none();
    let has_its_input = match step.effect {
        GitEffect::Move { sources } => return are_tracked(simulation, repository, step, sources),
        GitEffect::Compare { paths, against } => {
            return has_difference(paths, Comparison::Diff(*against)).then_some(false);
        }
        GitEffect::RequireClean => {
            return has_difference(&[], Comparison::Status(Reach::Untracked)).then_some(false);
        }
        GitEffect::Stash { reach, .. }
            if *reach > Reach::Tracked && !simulation.unknown.is_empty() =>
        {
            false
        }
        GitEffect::Stage { paths, .. } | GitEffect::Stash { paths, .. } => paths
            .iter()
            .all(|path| is_plain(path) && !is_ignored(repository, step, path)),
        GitEffect::Commit {
            only: None, amend, ..
        } => *amend || has_difference(&[], Comparison::Diff(Baseline::IndexToHead)),
        GitEffect::Switch {
            target: None,
            onto: Onto::NewBranch(name),
            ..
        } => is_free(&format!("refs/heads/{name}")),
        GitEffect::SetRef { name, target, .. } => {
            is_free(name) && repository.resolve(target).is_some()
        }
        _ => false,
    };
    (has_its_input && why_it_may_fail(simulation, repository, step).is_none()).then_some(true)
}
