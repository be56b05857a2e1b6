//! The commands that reset submodules along with their parent, under `submodule.recurse` or its option.

use std::path::{Path, PathBuf};

use gateward_model::repository::RepositoryView;
use gateward_model::{GitEffect, Integration, Layers, Observation, Onto, Reach, ResetMode};

use super::{GitStep, Simulation};
use crate::git::GitSimulation;
use crate::obstacles::{self, Comparison};
use crate::wording;

impl Simulation<'_> {
    /// `is_merging` says that an earlier step began a merge.
    pub(super) fn recurse_into_submodules(
        &mut self,
        repository: &dyn RepositoryView,
        step: GitStep,
        is_merging: bool,
    ) {
        let paths = match step.effect {
            GitEffect::Abort if is_merging || repository.is_midway() => Some(&[][..]),
            effect => discarded_paths(effect),
        };
        let Some(paths) = paths else { return };
        let arguments = self.arguments_of(step);
        // These restore files and don't read the setting.
        let ends_a_rebase =
            matches!(step.effect, GitEffect::Abort) && has_any(arguments, &["rebase"]);
        if ends_a_rebase || has_any(arguments, &["checkout-index"]) {
            return;
        }
        let option = last_choice(arguments, "--recurse-submodules", "--no-recurse-submodules");
        if option.unwrap_or_else(|| self.is_set_to_recurse(repository, step)) {
            self.reset_submodules(repository, step, paths);
        }
    }

    pub fn is_set_to_recurse(&self, repository: &dyn RepositoryView, step: GitStep) -> bool {
        let arguments = self.arguments_of(step);
        let given = last_choice(
            arguments,
            "submodule.recurse=true",
            "submodule.recurse=false",
        );
        given.or_else(|| repository.flag("submodule.recurse")) == Some(true)
    }

    /// When changes are in the way of a real merge, git tidies up with a hard reset. It puts the parent's changes back
    /// afterwards, but not the submodules'.
    pub(super) fn follow_refused_merge(&mut self, step: GitStep) {
        let GitEffect::Integrate {
            source,
            how: Integration::Merge | Integration::Uncommitted,
        } = step.effect
        else {
            return;
        };
        let Observation::Value(repository) = self.case.disk.repository(step.folder) else {
            return;
        };
        let arguments = self.arguments_of(step);
        let is_cherry_pick =
            has_any(arguments, &["cherry-pick"]) && !has_any(arguments, &["merge", "pull"]);
        if is_cherry_pick
            || !self.is_set_to_recurse(&*repository, step)
            || self.way.outcomes.get(&step.id) == Some(&true)
        {
            return;
        }
        let fresh = GitSimulation::new(self.observations, repository.clone());
        let git = self.git_in(&*repository).unwrap_or(&fresh);
        let (ahead, behind) = git.ahead_and_behind(source.as_deref());
        let never_forwards = has_any(arguments, &["--no-ff", "merge.ff=false", "pull.ff=false"])
            || ["merge.ff", "pull.ff"]
                .map(|key| repository.flag(key))
                .contains(&Some(false));
        let is_real = (ahead || never_forwards) && (behind || has_any(arguments, &["pull"]));
        let changes = Comparison::Status(Reach::Untracked);
        if is_real && obstacles::differs(self, &*repository, step, &[], changes) != Some(false) {
            self.reset_submodules(&*repository, step, &[]);
        }
    }

    pub(super) fn reset_submodules(
        &mut self,
        repository: &dyn RepositoryView,
        step: GitStep,
        paths: &[String],
    ) {
        for top in selected_submodules(repository, step.folder, paths) {
            self.reset_submodule(&top, step);
        }
    }

    fn reset_submodule(&mut self, top: &Path, step: GitStep) {
        let reset = GitEffect::Switch {
            target: None,
            onto: Onto::Target,
            discards: Some(Reach::Untracked),
        };
        let step = GitStep {
            folder: top,
            effect: &reset,
            ..step
        };
        match self.case.disk.repository(top) {
            Observation::Value(submodule) if submodule.top() == top => {
                self.apply_in(&submodule, step)
            }
            Observation::Unknown(unknown) => {
                let objection = wording::unreadable_repository(&unknown);
                self.objections.push((step.position, objection));
            }
            _ => {}
        }
    }
}

fn has_any(arguments: &[String], words: &[&str]) -> bool {
    arguments.iter().any(|word| words.contains(&word.as_str()))
}

fn last_choice(arguments: &[String], yes: &str, no: &str) -> Option<bool> {
    let last = arguments.iter().rfind(|word| *word == yes || *word == no);
    last.map(|word| word == yes)
}

/// The pathspecs whose changes an effect throws away, if it does. None at all is the whole work tree.
fn discarded_paths(effect: &GitEffect) -> Option<&[String]> {
    match effect {
        GitEffect::Reset {
            mode: ResetMode::Hard | ResetMode::Merge,
            ..
        }
        | GitEffect::Switch {
            discards: Some(_), ..
        } => Some(&[]),
        GitEffect::Checkout { words, force: true } if words.len() == 1 => Some(&[]),
        // A revision among the words selects no submodule.
        GitEffect::Checkout { words, .. } => Some(words),
        GitEffect::Restore { paths, into, .. } if *into != Layers::Index => Some(paths),
        _ => None,
    }
}

/// Their work trees.
pub(super) fn selected_submodules(
    repository: &dyn RepositoryView,
    folder: &Path,
    paths: &[String],
) -> Vec<PathBuf> {
    let selection = repository.select(folder, paths);
    let submodules = repository.submodules();
    let selected = submodules.iter().filter(|name| selection.matches(name));
    selected.map(|name| repository.path_of(name)).collect()
}
