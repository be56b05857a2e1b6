//! Hands each git command to its repository, and carries out those that reach beyond one.

use std::path::Path;
use std::rc::Rc;

use gateward_model::{Clean, EffectKind, Finding, GitEffect, Onto, Reach};
use gateward_observe::git::{Found, Pathspec, Repository};

use super::Line;
use crate::rules::Report;
use crate::rules::destructive_shell::play::{Play, cleaned_paths};
use crate::rules::destructive_shell::{RULE, Step, push};

impl Line<'_> {
    pub(super) fn play_git(&mut self, report: &mut Report) {
        for (step, folder, effect) in self.git_effects() {
            match self.survey.repository(folder) {
                Some(repository) => self.play_one(step, repository, folder, effect, report),
                None if effect.can_destroy()
                    && folder
                        .ancestors()
                        .any(|above| above.join(".git/HEAD").exists()) =>
                {
                    let reason = "It can discard work, and the repository can't be read to see whether it would.";
                    report.ask(Finding::new(
                        RULE.id,
                        &self.case.effects[step].quote,
                        reason,
                        "Check git status first.",
                    ));
                }
                None => {}
            }
        }
    }

    fn play_one(
        &mut self,
        step: Step,
        repository: Rc<Repository>,
        folder: &Path,
        effect: &GitEffect,
        report: &mut Report,
    ) {
        let at = self
            .plays
            .iter()
            .position(|play| play.repository.top == repository.top)
            .unwrap_or_else(|| {
                self.plays.push(Play::of(repository.clone()));
                self.plays.len() - 1
            });
        let quote = &self.case.effects[step].quote;
        match effect {
            GitEffect::Push(pushed) => {
                if let Some(objection) =
                    push::play(&repository, &mut self.plays[at].refs, pushed, quote)
                {
                    report.ask(objection);
                }
            }
            GitEffect::RewriteHistory => {
                let reason = "It would rewrite the commits of the repository, and what it filters out is gone from them.";
                report.ask(Finding::new(
                    RULE.id,
                    quote,
                    reason,
                    "Run it in a fresh clone.",
                ));
            }
            GitEffect::Stash { reach, .. }
                if self.has_nothing_to_stash(step, &repository, *reach) => {}
            GitEffect::RemoveWorktree { name, force } => {
                self.remove_work_tree(step, &repository, &folder.join(name), name, *force)
            }
            GitEffect::ResetSubmodules { paths, remove } => {
                let paths = Pathspec::new(&repository, folder, paths);
                let reset = GitEffect::Switch {
                    target: None,
                    onto: Onto::Target,
                    discards: Some(Reach::Untracked),
                };
                for name in repository
                    .submodules()
                    .iter()
                    .filter(|name| paths.matches(name))
                {
                    match remove {
                        true => self.remove(step, &repository.path_of(name)),
                        false => self.play_in(step, &repository.path_of(name), &reset, report),
                    }
                }
            }
            GitEffect::Clean(clean)
                if clean.force > 1 && (clean.folders || !clean.paths.is_empty()) =>
            {
                self.plays[at].apply(step, folder, effect);
                self.clean_nested_repositories(step, &repository, folder, clean);
            }
            _ => self.plays[at].apply(step, folder, effect),
        }
    }

    fn clean_nested_repositories(
        &mut self,
        step: Step,
        repository: &Rc<Repository>,
        folder: &Path,
        clean: &Clean,
    ) {
        let (paths, mut found) = (cleaned_paths(repository, folder, clean), Found::default());
        let reach = if clean.ignored {
            Reach::Ignored
        } else {
            Reach::Untracked
        };
        self.survey.unsaved_in(repository, b"", reach, &mut found);
        let submodules = repository.submodules();
        for name in found
            .repositories
            .iter()
            .filter_map(|nested| repository.name_of(&nested.top))
        {
            let is_tracked = submodules
                .iter()
                .any(|submodule| name.starts_with(submodule));
            if paths.matches(name)
                && !is_tracked
                && (clean.untracked || repository.ignores(name, true))
            {
                self.remove(step, &repository.path_of(name));
            }
        }
    }

    fn play_in(&mut self, step: Step, top: &Path, effect: &GitEffect, report: &mut Report) {
        if let Some(repository) = self.survey.repository(top).filter(|found| found.top == top) {
            self.play_one(step, repository, top, effect, report);
        }
    }

    /// Then git makes no stash, and a later `stash drop` takes an older one.
    fn has_nothing_to_stash(&self, step: Step, repository: &Rc<Repository>, reach: Reach) -> bool {
        let is_dropped = self.git_effects().any(|(later, _, effect)| {
            later > step && matches!(effect, GitEffect::DropStash { .. })
        });
        let changes_files = |kind: &EffectKind| {
            matches!(kind, EffectKind::Write { .. } | EffectKind::Delete { .. })
        };
        if !is_dropped
            || self.case.effects[..step]
                .iter()
                .any(|earlier| changes_files(&earlier.kind))
        {
            return false;
        }
        let mut found = Found::default();
        self.survey.unsaved_in(repository, b"", reach, &mut found);
        found
            .files
            .iter()
            .all(|file| file.state.ignored && file.state.index.is_none() && reach < Reach::Ignored)
            && repository
                .touched(b"")
                .iter()
                .all(|name| repository.path_of(name).exists())
    }

    fn remove_work_tree(
        &mut self,
        step: Step,
        repository: &Repository,
        path: &Path,
        name: &str,
        force: bool,
    ) {
        let (linked, path) = (repository.linked_work_trees(), path.canonicalize().ok());
        let Some(top) = linked
            .iter()
            .find(|top| Some(*top) == path.as_ref())
            .or(linked.iter().find(|top| top.ends_with(name)))
        else {
            return;
        };
        let mut found = Found::default();
        if !force {
            self.survey.unsaved(top, &mut found);
        }
        if found
            .files
            .iter()
            .all(|file| file.state.ignored && file.state.index.is_none())
        {
            self.remove(step, top);
        }
    }

    pub(super) fn look_where_git_reaches(&mut self) {
        for play in &mut self.plays {
            // What the call puts into git goes with the git folder.
            if !play.operations.is_empty()
                && self
                    .ended
                    .iter()
                    .any(|(_, ended, _)| ended.top == play.repository.top)
            {
                play.scopes.push((Vec::new(), Reach::Ignored));
            }
            play.scopes.sort();
            play.scopes.dedup();
            let widest = play
                .scopes
                .iter()
                .filter(|(scope, _)| scope.is_empty())
                .map(|(_, reach)| *reach)
                .max();
            let narrower = play
                .scopes
                .iter()
                .filter(|(_, reach)| Some(*reach) > widest)
                .cloned();
            for (scope, reach) in widest
                .map(|reach| (Vec::new(), reach))
                .into_iter()
                .chain(narrower)
            {
                let was_cut = self.found.cut;
                self.survey
                    .unsaved_in(&play.repository, &scope, reach, &mut self.found);
                if let Some(last) = play
                    .operations
                    .last()
                    .filter(|_| self.found.cut && !was_cut)
                {
                    self.unlisted
                        .push((last.step, play.repository.path_of(&scope)));
                }
            }
            self.found.files.extend(
                play.names
                    .iter()
                    .map(|name| self.survey.file(&play.repository.path_of(name))),
            );
        }
        if self.plays.iter().any(|play| !play.scopes.is_empty()) {
            let moved = self
                .copies
                .iter()
                .filter(|(_, copies)| copies.iter().any(|(.., moved)| *moved));
            moved.for_each(|(from, _)| self.survey.unsaved(from, &mut self.found));
        }
        self.found
            .files
            .sort_by(|one, other| one.path.cmp(&other.path));
        self.found
            .files
            .dedup_by(|one, other| one.path == other.path);
    }
}
