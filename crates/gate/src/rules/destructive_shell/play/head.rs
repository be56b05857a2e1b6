//! The commands that move HEAD.

use std::path::Path;

use gateward_model::{Layers, Onto, Reach, ResetMode};
use gateward_observe::git::{Pathspec, TreeChange, Work};

use super::{Change, DETACHED, Play, Source, Step, Tip};

impl Play {
    pub(super) fn checkout(&mut self, step: Step, folder: &Path, words: &[String], force: bool) {
        let repository = self.repository.clone();
        let select = |paths: &[String]| Pathspec::new(&repository, folder, paths);
        let may_be_path =
            |word: &str| folder.join(word).exists() || word.contains(['*', '?', '[', ':']);
        match words {
            [word] if self.names_commit(word) || !may_be_path(word) => self.switch(
                step,
                Some(word),
                &Onto::Target,
                force.then_some(Reach::Untracked),
            ),
            [first, paths @ ..] if self.names_commit(first) => self.restore(
                step,
                select(paths),
                Some(self.source(first)),
                Layers::Both,
                (false, false),
            ),
            _ => self.restore(step, select(words), None, Layers::Work, (false, false)),
        }
    }

    fn names_commit(&self, word: &str) -> bool {
        word == "-"
            || self
                .refs
                .resolve(word)
                .or_else(|| self.on_a_remote(word))
                .is_some()
    }

    fn on_a_remote(&self, branch: &str) -> Option<Tip> {
        self.repository
            .remotes()
            .iter()
            .find_map(|remote| self.refs.get(&format!("refs/remotes/{remote}/{branch}")))
    }

    pub(super) fn reset(&mut self, step: Step, folder: &Path, target: &str, mode: ResetMode) {
        let (tip, to) = (self.refs.resolve(target), self.source(target));
        if to == Source::Unknown && mode == ResetMode::Mixed {
            let paths = Pathspec::new(&self.repository, folder, &[target.to_owned()]);
            return self.restore(
                step,
                paths,
                Some(self.source("HEAD")),
                Layers::Index,
                (true, false),
            );
        }
        if mode == ResetMode::Merge && self.is_as_found() && self.has_half_staged_file() {
            self.refused = Some(step);
        }
        self.move_head(step, to, mode);
        if mode == ResetMode::Keep {
            self.move_head(step, to, ResetMode::Mixed);
        }
        self.point(step, &self.refs.current.clone(), tip);
        if let (Some(dropped), ResetMode::Soft | ResetMode::Mixed) = (
            self.dropped.last_mut().filter(|last| last.step == step),
            mode,
        ) {
            dropped.unpacked_onto = Some(to);
        }
    }

    /// Whether no earlier step has changed the index or the files.
    fn is_as_found(&self) -> bool {
        self.operations
            .iter()
            .all(|earlier| matches!(earlier.change, Change::Export { .. }))
    }

    /// Git refuses a `reset --merge` over one.
    fn has_half_staged_file(&self) -> bool {
        let mut states = self
            .repository
            .staged(b"")
            .into_iter()
            .map(|name| self.repository.state(&name));
        states.any(|state| state.work == Work::Other && !state.conflicted)
    }

    /// Whether a switch would overwrite a file that it may not discard, going by the files as they are now.
    fn is_in_the_way(&self, to: Source, discards: Option<Reach>) -> bool {
        let Source::Tree(tree) = to else { return false };
        let blocks = |change: &TreeChange| match self.repository.state(&change.name) {
            state if state.index.is_none() && state.work == Work::Other => {
                !state.ignored && change.new.is_some() && discards < Some(Reach::Untracked)
            }
            state => discards.is_none() && !state.is_clean() && state.index != change.new,
        };
        self.is_as_found()
            && self
                .repository
                .changes(self.repository.head_tree(), tree)
                .iter()
                .any(blocks)
    }

    pub(super) fn switch(
        &mut self,
        step: Step,
        target: Option<&str>,
        onto: &Onto,
        discards: Option<Reach>,
    ) {
        let force = discards.is_some();
        let previous = target
            .filter(|target| matches!(*target, "-" | "@{-1}"))
            .and_then(|_| self.repository.previous_checkout());
        let target = previous.as_deref().or(target).unwrap_or("HEAD");
        let local = self.refs.resolve(target);
        let is_branch = local.is_none() || self.refs.get(&format!("refs/heads/{target}")).is_some();
        let tip = local.or_else(|| self.on_a_remote(target));
        if tip.is_none() && !force && target != "HEAD" {
            return;
        }
        let to = if target == "HEAD" {
            self.source(target)
        } else {
            self.refs.source(tip.as_ref())
        };
        let has_stake =
            force || self.refs.current == DETACHED || matches!(onto, Onto::ResetBranch(_));
        if has_stake && self.is_in_the_way(to, discards) {
            self.refused = Some(step);
        }
        self.move_head(
            step,
            to,
            if force {
                ResetMode::Hard
            } else {
                ResetMode::Keep
            },
        );
        let (name, tip) = match onto {
            Onto::Target if target == "HEAD" => return,
            Onto::Target if is_branch => (format!("refs/heads/{target}"), tip),
            Onto::Target | Onto::Detached => (DETACHED.into(), tip),
            Onto::NewBranch(name) => {
                let name = format!("refs/heads/{name}");
                let tip = self.refs.get(&name).or(tip);
                (name, tip)
            }
            Onto::ResetBranch(name) => (format!("refs/heads/{name}"), tip),
            Onto::Orphan(name) => {
                self.move_head(step, Source::Tree(None), ResetMode::Soft);
                (format!("refs/heads/{name}"), None)
            }
        };
        if self.refs.current == DETACHED && name != DETACHED && !self.repository.is_midway() {
            self.point(step, DETACHED, None);
        }
        self.point(step, &name, tip);
        self.refs.current = name;
    }

    pub(super) fn integrate(&mut self, step: Step, source: Option<&str>, rebase: bool) {
        let (ours, theirs) = (
            self.refs.head(),
            self.refs.resolve(source.unwrap_or("@{u}")),
        );
        let tip = match (theirs, rebase) {
            (theirs, true) => theirs.unwrap_or_default().with(step, Some(ours), false),
            (theirs, false) => ours.with(step, theirs, true),
        };
        self.refs.set_head(Some(tip));
    }
}
