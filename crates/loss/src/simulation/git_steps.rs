//! Hands each git command to its repository, and carries out those that reach beyond one.

use std::path::Path;
use std::rc::Rc;

use gateward_model::repository::{Name, ObservedFile, RepositoryView};
use gateward_model::{Clean, EffectKind, GitEffect, Observation, Reach, StepId};

use super::submodules::selected_submodules;
use super::{IgnoreRules, Simulation};
use crate::git::{GitSimulation, cleaned_paths, push};
use crate::obstacles::{self, Comparison};
use crate::{Objection, Position, wording};

/// One git effect of the way.
#[derive(Clone, Copy)]
pub struct GitStep<'a> {
    pub position: Position,
    pub id: StepId,
    pub folder: &'a Path,
    pub effect: &'a GitEffect,
}

impl<'a> Simulation<'a> {
    /// All that the way attempts, whether it fails or not.
    pub fn git_effects(&self) -> impl Iterator<Item = GitStep<'a>> + use<'a> {
        self.effects()
            .filter_map(|(position, whole)| match &whole.kind {
                EffectKind::Git { folder, effect } => Some(GitStep {
                    position,
                    id: whole.step,
                    folder,
                    effect,
                }),
                _ => None,
            })
    }

    /// The words after `git` in a step, for the options that every git command takes.
    pub fn arguments_of(&self, step: GitStep) -> &'a [String] {
        let mut earlier = self.case.effects[..step.position].iter().rev();
        let arguments = earlier.find_map(|effect| match &effect.kind {
            EffectKind::Run { arguments, .. } if effect.step == step.id => Some(&arguments[..]),
            _ => None,
        });
        arguments.unwrap_or_default()
    }

    pub(super) fn apply_git_effects(&mut self) {
        for step in self.git_effects() {
            self.follow_refused_merge(step);
            if self.way.failed_steps.contains(&step.id) {
                continue;
            }
            match self.case.disk.repository(step.folder) {
                Observation::Value(repository)
                    if !obstacles::names_a_path_outside(&*repository, step) =>
                {
                    self.apply_in(&repository, step);
                }
                Observation::Unknown(unknown) if step.effect.can_destroy() => {
                    let objection = wording::unreadable_repository(&unknown);
                    self.objections.push((step.position, objection));
                }
                _ => {}
            }
        }
    }

    pub(super) fn apply_in(&mut self, repository: &Rc<dyn RepositoryView>, step: GitStep) {
        let GitStep {
            position,
            folder,
            effect,
            ..
        } = step;
        let known = self
            .git
            .iter()
            .position(|git| git.repository.top() == repository.top());
        let index = known.unwrap_or_else(|| {
            self.git
                .push(GitSimulation::new(self.observations, repository.clone()));
            self.git.len() - 1
        });
        let is_merging = self.git[index].has_begun_merge();
        match effect {
            GitEffect::Push(push) => {
                if let Some(objection) = push::apply(&**repository, &mut self.git[index].refs, push)
                {
                    self.objections.push((position, objection));
                }
            }
            GitEffect::RewriteHistory => {
                let reason = "It would rewrite the commits of the repository, and what it filters out is gone from them.";
                let objection = Objection::new(reason, "Run it in a fresh clone.");
                self.objections.push((position, objection));
            }
            GitEffect::Stash { paths, reach, .. }
                if self.has_nothing_to_stash(&**repository, step, paths, *reach) => {}
            GitEffect::RemoveWorktree { name, force } => {
                self.remove_work_tree(&**repository, step, name, *force);
            }
            GitEffect::ResetSubmodules {
                paths,
                remove: true,
            } => {
                for top in selected_submodules(&**repository, folder, paths) {
                    self.remove(position, &top);
                }
            }
            GitEffect::ResetSubmodules { paths, .. } => {
                self.reset_submodules(&**repository, step, paths);
            }
            _ => self.git[index].apply(position, folder, effect),
        }
        if matches!(effect, GitEffect::Integrate { .. })
            && self.way.outcomes.get(&step.id) == Some(&true)
        {
            self.git[index].conclude_merge();
        }
        if let GitEffect::Clean(clean) = effect
            && clean.force > 1
            && (clean.folders || !clean.paths.is_empty())
        {
            self.clean_nested_repositories(&**repository, step, clean);
        }
        self.recurse_into_submodules(&**repository, step, is_merging);
    }

    fn clean_nested_repositories(
        &mut self,
        repository: &dyn RepositoryView,
        step: GitStep,
        clean: &Clean,
    ) {
        let selection = cleaned_paths(repository, step.folder, clean);
        let reach = if clean.ignored {
            Reach::Ignored
        } else {
            Reach::Untracked
        };
        let submodules = repository.submodules();
        for nested in &self
            .observations
            .unsaved_in(repository, b"", reach)
            .repositories
        {
            let Some(name) = repository.name_of(nested.top()) else {
                continue;
            };
            let is_tracked = submodules
                .iter()
                .any(|submodule| nested.top().starts_with(repository.path_of(submodule)));
            if selection.matches(&name)
                && !is_tracked
                && (clean.untracked || repository.ignores(&name, true, &[]))
            {
                self.remove(step.position, nested.top());
            }
        }
    }

    /// Then git makes no stash, and a later `stash drop` or `stash pop` takes an older one.
    fn has_nothing_to_stash(
        &self,
        repository: &dyn RepositoryView,
        step: GitStep,
        paths: &[String],
        reach: Reach,
    ) -> bool {
        let last = self.way.positions.last().copied();
        let matters = self.git_effects().any(|later| {
            later.position > step.position
                && match later.effect {
                    GitEffect::DropStash { .. } => true,
                    // A popped stash is on disk, where only a further step can destroy it.
                    GitEffect::Unstash { drop: true, .. } => Some(later.position) != last,
                    _ => false,
                }
        });
        let comparison = Comparison::Status(reach);
        matters && obstacles::differs(self, repository, step, paths, comparison) == Some(false)
    }

    fn remove_work_tree(
        &mut self,
        repository: &dyn RepositoryView,
        step: GitStep,
        name: &str,
        force: bool,
    ) {
        let linked = repository.linked_work_trees();
        let by_path = match self.case.disk.real_path(&step.folder.join(name)) {
            Observation::Value(path) => linked.iter().find(|top| **top == path),
            _ => None,
        };
        let Some(top) = by_path.or_else(|| linked.iter().find(|top| top.ends_with(name))) else {
            return;
        };
        let is_ignored = |file: &ObservedFile| file.state.ignored && file.state.index.is_none();
        if force || self.unsaved_under(top).files.iter().all(is_ignored) {
            self.remove(step.position, top);
        }
    }

    pub(super) fn look_where_git_reaches(&mut self) {
        let mut is_any_at_risk = false;
        for index in 0..self.git.len() {
            let git = &self.git[index];
            let repository = git.repository.clone();
            let last = git.operations.last().map(|operation| operation.position);
            let mut scopes = git.scopes_at_risk.clone();
            // What the call puts into git goes with the git folder.
            if last.is_some() && self.end_of(&*repository).is_some() {
                scopes.push((Name::new(), Reach::Ignored));
            }
            is_any_at_risk |= !scopes.is_empty();
            let named = git.files_at_risk.iter();
            let files: Vec<_> = named
                .map(|name| self.case.disk.file(&repository.path_of(name)))
                .collect();
            self.unsaved.extend(files);

            for (scope, reach) in without_overlap(scopes) {
                let found = self.observations.unsaved_in(&*repository, &scope, reach);
                if found.is_cut
                    && let Some(last) = last
                {
                    self.unlisted.push((last, repository.path_of(&scope)));
                }
                self.take(&found);
                for folder in &found.ignored_folders {
                    if self.stops_being_ignored(index, folder) {
                        let inside = self.unsaved_under(folder);
                        self.take(&inside);
                    }
                }
            }
        }
        // A file that the call moves may come to lie where git reaches.
        if is_any_at_risk {
            let moved = self
                .copies
                .iter()
                .filter(|(_, copies)| copies.iter().any(|copy| copy.moved));
            for from in moved.map(|(from, _)| *from).collect::<Vec<_>>() {
                let found = self.unsaved_under(from);
                self.take(&found);
            }
        }
    }

    fn stops_being_ignored(&self, index: usize, folder: &Path) -> bool {
        let git = &self.git[index];
        let Some(name) = git.repository.name_of(folder) else {
            return false;
        };
        git.operations.iter().any(|operation| {
            let rules = IgnoreRules::At(self, operation.position);
            operation.reads_ignore_rules()
                && rules.may_have_changed()
                && rules.ignore(&*git.repository, &name, true) != Some(true)
        })
    }
}

/// Leaves out the scopes that a look at the whole work tree covers.
fn without_overlap(mut scopes: Vec<(Name, Reach)>) -> Vec<(Name, Reach)> {
    scopes.sort();
    scopes.dedup();
    let whole = scopes.iter().filter(|(scope, _)| scope.is_empty());
    if let Some(widest) = whole.map(|(_, reach)| *reach).max() {
        scopes.retain(|(scope, reach)| *reach > widest || (scope.is_empty() && *reach == widest));
    }
    scopes
}
