//! What a step's path arguments name. Git refuses most commands as a whole when one of them names nothing.

use gateward_model::repository::RepositoryView;
use gateward_model::{EffectKind, GitEffect};

use super::earlier_operations;
use crate::git::operation::FileChange;
use crate::simulation::{GitStep, Simulation};

pub fn names_a_path_outside(repository: &dyn RepositoryView, step: GitStep) -> bool {
    let (GitEffect::Stage { paths, .. }
    | GitEffect::Stash { paths, .. }
    | GitEffect::Move { sources: paths }
    | GitEffect::Commit {
        only: Some(paths), ..
    }) = step.effect
    else {
        return false;
    };
    let Ok(inside) = step.folder.strip_prefix(repository.top()) else {
        return false;
    };
    // An absolute path could lead inside through a link.
    paths.iter().any(|path| {
        let levels_up = path.split('/').take_while(|part| *part == "..").count();
        let top_name = repository.top().file_name().unwrap_or_default();
        levels_up > inside.iter().count() && !path.split('/').any(|part| top_name == part)
    })
}

pub fn is_plain(pathspec: &str) -> bool {
    !pathspec.starts_with(':') && !pathspec.contains(['*', '?', '['])
}

pub fn is_ignored(repository: &dyn RepositoryView, step: GitStep, pathspec: &String) -> bool {
    plain_name(repository, step, pathspec).is_some_and(|name| {
        repository.ignores(&name, false, &[]) || repository.ignores(&name, true, &[])
    })
}

/// The name that a pathspec stands for, if it is a plain path.
fn plain_name(
    repository: &dyn RepositoryView,
    step: GitStep,
    pathspec: &String,
) -> Option<Vec<u8>> {
    if !is_plain(pathspec) {
        return None;
    }
    let selection = repository.select(step.folder, std::slice::from_ref(pathspec));
    selection.scopes().pop().filter(|name| !name.is_empty())
}

/// `git add` adds nothing at all when one of its paths matches no file.
pub fn names_nothing(
    simulation: &Simulation,
    repository: &dyn RepositoryView,
    step: GitStep,
    pathspecs: &[String],
) -> bool {
    pathspecs.iter().any(|pathspec| {
        plain_name(repository, step, pathspec).is_some_and(|name| {
            let path = repository.path_of(&name);
            let is_made = simulation.effects().any(|(_, effect)| {
                matches!(&effect.kind, EffectKind::Write { path: made, .. }
                    if made.starts_with(&path) || path.starts_with(made))
            });
            !is_made
                && !simulation.observations.may_exist(&path)
                && repository.tracked(&name).is_empty()
        })
    })
}

/// Whether each pathspec matches something in the index when the step runs, unless an earlier step may change that.
pub fn are_tracked(
    simulation: &Simulation,
    repository: &dyn RepositoryView,
    step: GitStep,
    pathspecs: &[String],
) -> Option<bool> {
    let earlier = earlier_operations(simulation, repository, step);
    let mut are_all = Some(true);
    for pathspec in pathspecs {
        let Some(name) = plain_name(repository, step, pathspec) else {
            are_all = None;
            continue;
        };
        let path = repository.path_of(&name);
        let is_tracked = !repository.tracked(&name).is_empty();
        let may_change = earlier.iter().any(|operation| {
            let overlaps = operation.selection.scopes().iter().any(|scope| {
                let scope = repository.path_of(scope);
                scope.starts_with(&path) || path.starts_with(&scope)
            });
            overlaps
                && match operation.change {
                    FileChange::Commit { .. }
                    | FileChange::Export { .. }
                    | FileChange::Clean(_) => false,
                    FileChange::Stage(_) => !is_tracked,
                    _ => true,
                }
        });
        match (may_change, is_tracked) {
            (true, _) => are_all = None,
            (false, false) => return Some(false),
            (false, true) => {}
        }
    }
    are_all
}
