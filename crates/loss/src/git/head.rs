//! The commands that move HEAD.

use std::path::Path;

use gateward_model::{Layers, Onto, Reach, ResetMode};

use super::operation::{FileSource, RestoreOptions};
use super::refs::{DETACHED, Tip};
use super::{GitSimulation, Guard, GuardedMove};
use crate::Position;

impl GitSimulation<'_> {
    pub(super) fn checkout(&mut self, at: Position, folder: &Path, words: &[String], force: bool) {
        let may_be_path = |word: &str| {
            word.contains(['*', '?', '[', ':']) || self.observations.may_exist(&folder.join(word))
        };
        let (source, paths) = match words {
            [word] if self.names_commit(word) || !may_be_path(word) => {
                let discards = force.then_some(Reach::Untracked);
                return self.switch(at, Some(word), &Onto::Target, discards);
            }
            [first, paths @ ..] if self.names_commit(first) => (Some(self.source(first)), paths),
            _ => (None, words),
        };
        let selection = self.repository.select(folder, paths);
        self.restore(at, selection, RestoreOptions::checkout(source));
    }

    fn names_commit(&self, word: &str) -> bool {
        word == "-" || self.refs.resolve(word).is_some() || self.on_a_remote(word).is_some()
    }

    fn on_a_remote(&self, branch: &str) -> Option<Tip> {
        self.repository
            .remotes()
            .iter()
            .find_map(|remote| self.refs.get(&format!("refs/remotes/{remote}/{branch}")))
    }

    pub(super) fn reset(&mut self, at: Position, folder: &Path, target: &str, mode: ResetMode) {
        let tip = self.refs.resolve(target);
        let to = self.source(target);
        // Then the word is a path.
        if to == FileSource::Unknown && mode == ResetMode::Mixed {
            let options = RestoreOptions {
                source: Some(self.source("HEAD")),
                into: Layers::Index,
                removes: true,
                resolving: false,
            };
            let selection = self.repository.select(folder, &[target.to_owned()]);
            return self.restore(at, selection, options);
        }
        if mode == ResetMode::Merge {
            self.guarded_moves.push(GuardedMove {
                position: at,
                to,
                guard: Guard::HalfStaged,
            });
        }
        self.merging = None;
        self.move_head(at, to, mode);
        if mode == ResetMode::Keep {
            self.move_head(at, to, ResetMode::Mixed);
        }
        self.point(at, &self.refs.current.clone(), tip);
        if matches!(mode, ResetMode::Soft | ResetMode::Mixed)
            && let Some(dropped) = self.dropped_refs.last_mut()
            && dropped.position == at
        {
            dropped.unpacked_onto = Some(to);
        }
    }

    pub(super) fn switch(
        &mut self,
        at: Position,
        target: Option<&str>,
        onto: &Onto,
        discards: Option<Reach>,
    ) {
        let force = discards.is_some();
        let previous = match target {
            Some("-" | "@{-1}") => self.repository.previous_checkout(),
            _ => None,
        };
        let target = previous.as_deref().or(target).unwrap_or("HEAD");
        let local = self.refs.resolve(target);
        let is_branch = local.is_none() || self.refs.get(&format!("refs/heads/{target}")).is_some();
        let tip = local.or_else(|| self.on_a_remote(target));
        if tip.is_none() && !force && target != "HEAD" {
            return;
        }
        let to = match target {
            "HEAD" => self.source(target),
            _ => self.refs.source(tip.as_ref()),
        };
        let guard = match discards {
            None => Some(Guard::Unsaved),
            Some(Reach::Tracked) => Some(Guard::Untracked),
            Some(_) => None,
        };
        self.guarded_moves.extend(guard.map(|guard| GuardedMove {
            position: at,
            to,
            guard,
        }));
        match force {
            true => self.move_head(at, to, ResetMode::Hard),
            false => self.move_head(at, to, ResetMode::Keep),
        }
        let (name, tip) = match onto {
            Onto::Target if target == "HEAD" => return,
            Onto::Target if is_branch => (format!("refs/heads/{target}"), tip),
            Onto::Target | Onto::Detached => (DETACHED.into(), tip),
            Onto::NewBranch(name) => {
                let name = format!("refs/heads/{name}");
                let existing = self.refs.get(&name);
                if existing.is_some() {
                    self.doubts.push((at, "a branch of that name exists"));
                }
                self.doubt_new_name(at, &name);
                (name, existing.or(tip))
            }
            Onto::ResetBranch(name) => (format!("refs/heads/{name}"), tip),
            Onto::Orphan(name) => {
                self.move_head(at, FileSource::Tree(None), ResetMode::Soft);
                (format!("refs/heads/{name}"), None)
            }
        };
        if self.refs.current == DETACHED && name != DETACHED && !self.repository.is_midway() {
            self.point(at, DETACHED, None);
        }
        self.point(at, &name, tip);
        self.refs.current = name;
    }
}
