//! What each git command does to one file.

use std::path::PathBuf;

use gateward_model::{Baseline, Layers, Reach, ResetMode};
use gateward_observe::git::{FileState, Repository};

use super::{Change, Operation, Source, Step, Version};

/// One file, as the steps so far leave it.
#[derive(Default)]
pub struct Slots {
    pub head: Option<Version>,
    pub index: Option<Version>,
    pub work: Option<Version>,
    pub state: FileState,
    pub commits: Vec<(Step, Option<Version>)>,
    /// Each with what was in the index and on disk.
    pub stashes: Vec<(Step, Option<Version>, Option<Version>)>,
    /// Files that get the version that is followed, each from a step on.
    pub copies: Vec<(Step, PathBuf)>,
}

impl Slots {
    pub fn apply(
        &mut self,
        operation: &Operation,
        repository: &Repository,
        name: &[u8],
        wanted: Version,
    ) {
        let (step, matches) = (operation.step, operation.paths.matches(name));
        match &operation.change {
            Change::Commit { from_disk } => {
                if *from_disk && matches {
                    self.stage(Reach::Tracked);
                }
                self.head = if matches { self.index } else { self.head };
                self.commits.push((step, self.head));
            }
            _ if !matches => {}
            Change::Stage(reach) => self.stage(*reach),
            Change::Untrack { cached, force } => {
                let (is_committed, is_on_disk) = (self.index == self.head, self.index == self.work);
                let is_saved = if *cached {
                    is_committed || is_on_disk
                } else {
                    is_committed && is_on_disk
                };
                if self.index.is_some() && (*force || is_saved || self.work.is_none()) {
                    (self.index, self.work) = (None, self.work.filter(|_| *cached));
                }
            }
            Change::Export { against, to } => {
                let exported = if *against == Baseline::IndexToHead {
                    self.index
                } else {
                    self.work
                };
                let is_new = *against != Baseline::WorkToIndex || self.work != self.index;
                if exported == Some(wanted) && is_new && self.index.is_some() {
                    self.copies.push((step, to.clone()));
                }
            }
            Change::Restore {
                source,
                into,
                removes,
                resolving,
            } => {
                let version = match source {
                    Some(source) => self.in_source(*source, repository, name),
                    None if self.state.conflicted && !resolving => return,
                    None => self.index,
                };
                if !self.state.skipped && (version.is_some() || (*removes && self.index.is_some()))
                {
                    self.work = if *into == Layers::Index {
                        self.work
                    } else {
                        version
                    };
                    self.index = if *into == Layers::Work {
                        self.index
                    } else {
                        version
                    };
                }
            }
            Change::Move { to, mode } => {
                self.move_head(self.in_source(*to, repository, name), *mode)
            }
            Change::Clean {
                untracked,
                ignored,
                folders,
                here,
                excludes,
            } => {
                let is_ignored = excludes
                    .ignore(name)
                    .unwrap_or(self.state.ignored && !(*ignored && *untracked));
                let folder = &name[..name
                    .iter()
                    .rposition(|&byte| byte == b'/')
                    .unwrap_or_default()];
                let is_reached = *folders
                    || folder == here
                    || repository.tracks_files_in(folder)
                    || (!untracked && !repository.ignores(folder, true));
                if self.index.is_none() && is_ignored != *untracked && is_reached {
                    self.work = None;
                }
            }
            Change::Stash { reach, keep_index } => {
                if self.head.is_some() || self.is_within(*reach) {
                    self.stashes.push((
                        step,
                        self.index,
                        self.work.filter(|_| !self.state.assumed),
                    ));
                    self.index = if *keep_index { self.index } else { self.head };
                    self.work = if self.state.skipped {
                        self.work
                    } else {
                        self.index
                    };
                }
            }
            Change::UnstashNew(made_at) => {
                if let Some((_, index, work)) =
                    self.stashes.iter().find(|stash| stash.0 == *made_at)
                {
                    (self.index, self.work) = (self.index.or(index.and(*work)), *work);
                }
            }
            Change::Unstash {
                base,
                tracked,
                untracked,
            } => {
                let [base, tracked, untracked] =
                    [base, tracked, untracked].map(|tree| repository.file_in(*tree, name));
                let stashed = tracked
                    .filter(|_| tracked != base)
                    .or(untracked)
                    .map(Version::Blob);
                if stashed.is_some() && (self.work == self.index || self.work.is_none()) {
                    (self.index, self.work) = (self.index.or(tracked.map(Version::Blob)), stashed);
                }
            }
        }
    }

    fn is_within(&self, reach: Reach) -> bool {
        self.index.is_some()
            || reach
                >= if self.state.ignored {
                    Reach::Ignored
                } else {
                    Reach::Untracked
                }
    }

    fn stage(&mut self, reach: Reach) {
        if self.is_within(reach) && !self.state.assumed && !self.state.skipped {
            (self.index, self.state.conflicted) = (self.work, false);
        }
    }

    fn move_head(&mut self, to: Option<Version>, mode: ResetMode) {
        // Git refuses a `reset --merge` over a half-staged file, so later steps find it still in the index.
        let is_half_staged = self.index.is_some()
            && self.work.is_some()
            && self.work != self.index
            && self.index != to;
        if mode == ResetMode::Merge && is_half_staged && !self.state.conflicted {
            return;
        }
        let is_tracked = self.index.is_some() || to.is_some();
        let is_in_the_way = self.index.is_none() && to.is_some() && self.state.ignored;
        let is_replaced = match mode {
            ResetMode::Soft | ResetMode::Mixed => false,
            ResetMode::Hard => is_tracked && !self.state.skipped,
            ResetMode::Merge => {
                is_in_the_way || self.state.conflicted || (is_tracked && self.work == self.index)
            }
            ResetMode::Keep => {
                self.head != to
                    && (is_in_the_way || (self.index == self.head && self.work == self.index))
            }
        };
        if is_replaced {
            self.work = to;
        }
        if is_replaced || !matches!(mode, ResetMode::Soft | ResetMode::Keep) {
            (self.index, self.state.conflicted) = (to, false);
        }
        self.head = to;
    }

    fn in_source(&self, source: Source, repository: &Repository, name: &[u8]) -> Option<Version> {
        match source {
            Source::Tree(tree) => repository.file_in(tree, name).map(Version::Blob),
            Source::Commit(step) => self
                .commits
                .iter()
                .find(|commit| commit.0 == step)
                .map_or(self.head, |commit| commit.1),
            Source::Unknown => self.head.and(Some(Version::Other)),
        }
    }
}
