//! Plays a call's git commands against one repository: what they do to refs and stashes, and which files they put
//! at risk.

mod head;

use std::path::Path;
use std::rc::Rc;

use gateward_model::{Clean, GitEffect, Layers, Reach, ResetMode};
use gateward_observe::git::{Excludes, Name, Pathspec, Repository, StashEntry};

use super::Step;
use super::fate::{Change, Operation, Source};
use super::refs::{DETACHED, Refs, Tip};

/// How many of the lines of work that only the reflog has are looked into.
const MAX_ABANDONED: usize = 20;

pub struct Play {
    pub repository: Rc<Repository>,
    pub refs: Refs,
    pub operations: Vec<Operation>,
    /// Folders and files whose unsaved work, within a reach, a step could destroy.
    pub scopes: Vec<(Name, Reach)>,
    /// Single files that a step could destroy.
    pub names: Vec<Name>,
    pub dropped: Vec<Dropped>,
    /// Newest first.
    pub stashes: Vec<Stashed>,
    /// Each stash that goes, with the step and whether that step applies it.
    pub dropped_stashes: Vec<(Step, Stashed, bool)>,
    /// A step that git is going to refuse. It is played all the same, so that a copy exists if git does not.
    pub refused: Option<Step>,
    /// The furthest that a step so far has reached for files, which a later step can then destroy.
    taken_in: Reach,
}

/// A ref that a step deletes or points elsewhere.
pub struct Dropped {
    pub step: Step,
    pub name: String,
    pub tip: Tip,
    /// For a reset that leaves the commits' changes on disk, the files that it goes back to.
    pub unpacked_onto: Option<Source>,
}

#[derive(Clone, PartialEq)]
pub enum Stashed {
    Existing(StashEntry),
    New(Step),
}

impl Play {
    pub fn of(repository: Rc<Repository>) -> Self {
        let (operations, scopes, names, dropped, dropped_stashes, refused) = Default::default();
        let (refs, stashes) = (
            Refs::of(repository.clone()),
            repository
                .stashes()
                .into_iter()
                .map(Stashed::Existing)
                .collect(),
        );
        Self {
            repository,
            refs,
            operations,
            scopes,
            names,
            dropped,
            stashes,
            dropped_stashes,
            refused,
            taken_in: Reach::Tracked,
        }
    }

    pub fn apply(&mut self, step: Step, folder: &Path, effect: &GitEffect) {
        let repository = self.repository.clone();
        let select = |paths: &[String]| Pathspec::new(&repository, folder, paths);
        match effect {
            GitEffect::Stage { paths, reach } => {
                self.taken_in = self.taken_in.max(*reach);
                self.change(step, select(paths), Change::Stage(*reach));
            }
            GitEffect::Untrack {
                paths,
                cached,
                force,
            } => {
                self.threaten(
                    &select(paths),
                    if *cached || !force {
                        Layers::Index
                    } else {
                        Layers::Both
                    },
                );
                self.change(
                    step,
                    select(paths),
                    Change::Untrack {
                        cached: *cached,
                        force: *force,
                    },
                );
            }
            GitEffect::Commit { only, amend, .. } => {
                let paths = select(only.as_deref().unwrap_or_default());
                self.change(
                    step,
                    paths,
                    Change::Commit {
                        from_disk: only.is_some(),
                    },
                );
                let (head, parent) = (self.refs.head(), || {
                    self.refs.resolve("HEAD^").unwrap_or_default()
                });
                let tip = if *amend {
                    parent().with(step, Some(head), false)
                } else {
                    head.with(step, None, false)
                };
                self.refs.set_head(Some(tip));
            }
            GitEffect::Export { paths, against, to } => {
                self.change(
                    step,
                    select(paths),
                    Change::Export {
                        against: *against,
                        to: to.clone(),
                    },
                );
            }
            GitEffect::Restore {
                paths,
                source,
                into,
                removes,
                resolving,
            } => {
                let source = source.as_ref().map(|revision| self.source(revision));
                self.restore(step, select(paths), source, *into, (*removes, *resolving));
            }
            GitEffect::Checkout { words, force } => self.checkout(step, folder, words, *force),
            GitEffect::Switch {
                target,
                onto,
                discards,
            } => self.switch(step, target.as_deref(), onto, *discards),
            GitEffect::Reset { target, mode } => self.reset(step, folder, target, *mode),
            GitEffect::Abort if repository.is_midway() => {
                self.move_head(step, self.source("HEAD"), ResetMode::Hard);
                self.operations
                    .iter_mut()
                    .filter(|last| last.step == step)
                    .for_each(|last| last.routine = true);
            }
            GitEffect::Clean(clean) => self.clean(step, folder, clean),
            GitEffect::Stash {
                paths,
                reach,
                keep_index,
            } => {
                self.taken_in = self.taken_in.max(*reach);
                self.change(
                    step,
                    select(paths),
                    Change::Stash {
                        reach: *reach,
                        keep_index: *keep_index,
                    },
                );
                self.stashes.insert(0, Stashed::New(step));
            }
            GitEffect::Unstash { entry, drop } => self.unstash(step, *entry, *drop),
            GitEffect::DropStash { entry: Some(entry) } => self.drop_stash(step, *entry, false),
            GitEffect::DropStash { entry: None } => {
                (0..self.stashes.len()).for_each(|_| self.drop_stash(step, 0, false));
            }
            GitEffect::ExpireReflogs => {
                let tips = repository
                    .abandoned()
                    .into_iter()
                    .take(MAX_ABANDONED)
                    .map(Tip::at);
                self.dropped.extend(tips.map(|tip| Dropped {
                    step,
                    name: "reflog".into(),
                    tip,
                    unpacked_onto: None,
                }));
            }
            GitEffect::SetRef { name, target, .. }
                if name == DETACHED || *name == self.refs.current =>
            {
                self.reset(step, folder, target, ResetMode::Soft);
            }
            GitEffect::SetRef {
                name,
                target,
                force,
            } if *force || self.refs.get(name).is_none() => {
                self.point(step, name, self.refs.resolve(target));
            }
            GitEffect::DeleteRef { name } if name == "refs/stash" => {
                self.apply(step, folder, &GitEffect::DropStash { entry: None });
            }
            GitEffect::DeleteRef { name } if name == DETACHED => {
                self.point(step, &self.refs.current.clone(), None)
            }
            GitEffect::DeleteRef { name } => self.point(step, name, None),
            GitEffect::DeleteBranch { name }
                if format!("refs/heads/{name}") != self.refs.current =>
            {
                self.point(step, &format!("refs/heads/{name}"), None)
            }
            GitEffect::RenameBranch { from, to, force } => {
                self.rename(step, from.as_deref(), to, *force)
            }
            GitEffect::Integrate { source, rebase } => {
                self.integrate(step, source.as_deref(), *rebase)
            }
            _ => {}
        }
    }

    /// The step that destroys the commit or stash which `made_at` makes, given when the whole repository goes.
    pub fn end_of(&self, made_at: Step, repository_ends: Option<Step>) -> Option<Step> {
        let dropped_stash = self
            .dropped_stashes
            .iter()
            .find(|(_, stash, _)| *stash == Stashed::New(made_at));
        let dropped_commit = self
            .dropped
            .iter()
            .rfind(|dropped| dropped.tip.steps().contains(&made_at));
        let is_held = self.refs.made().any(|(name, tip)| {
            (repository_ends.is_none() || name.starts_with("refs/remotes/"))
                && tip.steps().contains(&made_at)
        });
        let dropped = dropped_stash
            .map(|(step, ..)| *step)
            .or(dropped_commit.map(|dropped| dropped.step));
        dropped.or(repository_ends).filter(|_| !is_held)
    }

    pub fn keeps_stash(&self, stash: &StashEntry) -> bool {
        self.stashes
            .iter()
            .any(|kept| matches!(kept, Stashed::Existing(kept) if kept == stash))
    }

    fn change(&mut self, step: Step, paths: Pathspec, change: Change) {
        // Staging a file anew replaces its staged version, as saving an edit replaces the one on disk.
        let routine = matches!(change, Change::Stage(_) | Change::Commit { .. });
        self.operations.push(Operation {
            step,
            paths,
            change,
            routine,
        });
    }

    fn threaten(&mut self, paths: &Pathspec, layers: Layers) {
        for scope in paths.scopes() {
            match layers {
                Layers::Index => self.names.extend(self.repository.staged(&scope)),
                _ => self.scopes.push((scope, self.taken_in)),
            }
        }
    }

    /// Files that are untracked now get overwritten when `source` has them.
    fn threaten_by(&mut self, source: Source) {
        if let Source::Tree(tree) = source {
            let changes = self.repository.changes(self.repository.head_tree(), tree);
            let added = changes
                .into_iter()
                .filter(|change| change.old.is_none())
                .map(|change| change.name);
            self.names.extend(
                added.filter(|name| self.repository.path_of(name).symlink_metadata().is_ok()),
            );
        }
    }

    fn source(&self, revision: &str) -> Source {
        match self.refs.resolve(revision) {
            None if revision == "HEAD" => Source::Tree(None),
            tip => self.refs.source(tip.as_ref()),
        }
    }

    fn restore(
        &mut self,
        step: Step,
        paths: Pathspec,
        source: Option<Source>,
        into: Layers,
        (removes, resolving): (bool, bool),
    ) {
        self.threaten(&paths, into);
        source
            .into_iter()
            .filter(|_| into != Layers::Index)
            .for_each(|source| self.threaten_by(source));
        self.change(
            step,
            paths,
            Change::Restore {
                source,
                into,
                removes,
                resolving,
            },
        );
    }

    fn move_head(&mut self, step: Step, to: Source, mode: ResetMode) {
        match mode {
            ResetMode::Soft | ResetMode::Keep => {}
            ResetMode::Mixed => self.threaten(&Pathspec::everything(), Layers::Index),
            ResetMode::Hard | ResetMode::Merge => {
                self.threaten(&Pathspec::everything(), Layers::Both)
            }
        }
        if !matches!(mode, ResetMode::Soft | ResetMode::Mixed) {
            self.threaten_by(to);
        }
        let routine = mode == ResetMode::Merge && self.repository.is_midway();
        self.operations.push(Operation {
            step,
            paths: Pathspec::everything(),
            change: Change::Move { to, mode },
            routine,
        });
    }

    fn point(&mut self, step: Step, name: &str, tip: Option<Tip>) {
        if let Some(before) = self
            .refs
            .set(name, tip.clone())
            .filter(|before| Some(before) != tip.as_ref())
        {
            if !before.added.is_empty() {
                self.threaten(&Pathspec::everything(), Layers::Both);
            }
            self.dropped.push(Dropped {
                step,
                name: name.into(),
                tip: before,
                unpacked_onto: None,
            });
        }
    }

    fn clean(&mut self, step: Step, folder: &Path, clean: &Clean) {
        if clean.force == 0 && self.repository.flag("clean.requireForce") != Some(false) {
            return;
        }
        let paths = cleaned_paths(&self.repository, folder, clean);
        let reach = if clean.ignored
            || clean
                .excludes
                .iter()
                .any(|pattern| pattern.starts_with('!'))
        {
            Reach::Ignored
        } else {
            Reach::Untracked
        };
        self.scopes
            .extend(paths.scopes().into_iter().map(|scope| (scope, reach)));
        let here = self.repository.name_of(folder).unwrap_or_default().to_vec();
        let (folders, excludes) = (
            clean.folders || !clean.paths.is_empty(),
            Excludes::new(&clean.excludes),
        );
        self.change(
            step,
            paths,
            Change::Clean {
                untracked: clean.untracked,
                ignored: clean.ignored,
                folders,
                here,
                excludes,
            },
        );
    }

    fn unstash(&mut self, step: Step, entry: usize, drop: bool) {
        let change = match self.stashes.get(entry) {
            None => return,
            Some(Stashed::New(made_at)) => Change::UnstashNew(*made_at),
            Some(Stashed::Existing(stash)) => {
                let parents = self.repository.parents(stash.id);
                let tree = |commit: Option<&_>| self.repository.tree_of(*commit?);
                Change::Unstash {
                    base: tree(parents.first()),
                    tracked: tree(Some(&stash.id)),
                    untracked: tree(parents.get(2)),
                }
            }
        };
        self.change(step, Pathspec::everything(), change);
        if drop {
            self.drop_stash(step, entry, true);
        }
    }

    fn drop_stash(&mut self, step: Step, entry: usize, applied: bool) {
        if entry < self.stashes.len() {
            let stash = self.stashes.remove(entry);
            if matches!(stash, Stashed::New(_)) && !applied {
                self.threaten(&Pathspec::everything(), Layers::Both);
            }
            self.dropped_stashes.push((step, stash, applied));
        }
    }

    fn rename(&mut self, step: Step, from: Option<&str>, to: &str, force: bool) {
        let from = from.map_or_else(
            || self.refs.current.clone(),
            |from| format!("refs/heads/{from}"),
        );
        let to = format!("refs/heads/{to}");
        if let Some(tip) = self
            .refs
            .get(&from)
            .filter(|_| (force && to != self.refs.current) || self.refs.get(&to).is_none())
        {
            self.refs.set(&from, None);
            self.point(step, &to, Some(tip));
            if self.refs.current == from {
                self.refs.current = to;
            }
        }
    }
}

/// Without a pathspec, `git clean` keeps to the folder that it runs in.
pub fn cleaned_paths(repository: &Repository, folder: &Path, clean: &Clean) -> Pathspec {
    let here = [".".to_owned()];
    Pathspec::new(
        repository,
        folder,
        if clean.paths.is_empty() {
            &here
        } else {
            &clean.paths
        },
    )
}
