//! What each git command does to one file.

use std::path::PathBuf;

use gateward_model::repository::{
    FileState, ObjectId, RepositoryFile, Work, folders_above, parent_of,
};
use gateward_model::{Baseline, Layers, Reach, ResetMode};

use crate::Position;
use crate::git::operation::{CleanOptions, FileChange, FileSource, Operation, RestoreOptions};
use crate::simulation::IgnoreRules;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Version {
    Blob(ObjectId),
    /// What is on disk before the call.
    Disk,
    /// What this effect writes.
    Written(Position),
    /// What a revision has that can't be resolved.
    Unknown,
}

/// One file, as the steps so far leave it.
pub struct FileVersions {
    pub head: Option<Version>,
    pub index: Option<Version>,
    pub work: Option<Version>,
    pub state: FileState,
    /// What each of the call's commits has.
    commits: Vec<(Position, Option<Version>)>,
    stashes: Vec<Stashed>,
    pub copies: Vec<Copied>,
}

/// A file that gets the version that is followed.
pub struct Copied {
    pub position: Position,
    pub path: PathBuf,
    /// What the index has for the original at that point.
    pub index: Option<Version>,
}

/// What one of the call's stashes has.
#[derive(Clone, Copy)]
struct Stashed {
    position: Position,
    index: Option<Version>,
    work: Option<Version>,
}

impl FileVersions {
    pub fn of(state: FileState) -> Self {
        let index = state.index.map(Version::Blob);
        Self {
            head: state.head.map(Version::Blob),
            index,
            work: match state.work {
                Work::Absent => None,
                Work::AsIndex => index,
                Work::Other => Some(Version::Disk),
            },
            state,
            commits: Vec::new(),
            stashes: Vec::new(),
            copies: Vec::new(),
        }
    }

    pub fn blobs(&self) -> Vec<ObjectId> {
        let versions = [self.head, self.index, self.work].into_iter();
        versions
            .filter_map(|version| match version {
                Some(Version::Blob(id)) => Some(id),
                _ => None,
            })
            .collect()
    }

    /// The effects whose commit or stash has `version`.
    pub fn saves_of(&self, version: Version) -> impl Iterator<Item = Position> {
        let held = Some(version);
        let commits = self.commits.iter().filter(move |(_, has)| *has == held);
        let stashes = self
            .stashes
            .iter()
            .filter(move |stash| stash.index == held || stash.work == held);
        commits
            .map(|(position, _)| *position)
            .chain(stashes.map(|stash| stash.position))
    }

    /// `wanted` is the version that is followed.
    pub fn apply(
        &mut self,
        operation: &Operation,
        file: &RepositoryFile,
        rules: IgnoreRules,
        wanted: Version,
    ) {
        let position = operation.position;
        let is_selected = operation.selection.matches(&file.name);
        let in_tree = |tree| file.repository.file_in(tree, &file.name).map(Version::Blob);
        let was_ignored = self.state.ignored;
        let is_ignored = || match rules.may_have_changed() {
            true => rules.ignore_file(file) != Some(false),
            false => was_ignored,
        };
        match &operation.change {
            FileChange::Commit { from_disk } => {
                if is_selected {
                    if *from_disk && self.index.is_some() {
                        self.stage();
                    }
                    self.head = self.index;
                }
                self.commits.push((position, self.head));
            }
            FileChange::Clean(options) => {
                if self.index.is_none() && is_cleaned(options, is_selected, file, rules) {
                    self.work = None;
                }
            }
            _ if !is_selected => {}
            FileChange::Stage(reach) => {
                if self.is_within(*reach, file, rules) {
                    self.stage();
                }
            }
            FileChange::Untrack { cached, force } => self.untrack(*cached, *force),
            FileChange::Export { against, to } => {
                if self.is_exported(*against, wanted) {
                    self.copy_to(to.clone(), position);
                }
            }
            FileChange::Restore(options) => self.restore(options, file),
            FileChange::MoveHead { to, mode } => {
                self.move_head(self.in_source(*to, file), *mode, is_ignored)
            }
            FileChange::BringIn { tree, base } => {
                let is_in_the_way = self.index.is_none() && is_ignored();
                let incoming = in_tree(*tree);
                if is_in_the_way && incoming.is_some() && incoming != in_tree(*base) {
                    (self.head, self.index, self.work) = (incoming, incoming, incoming);
                }
            }
            FileChange::Stash { reach, keep_index } => {
                if self.head.is_some() || self.is_within(*reach, file, rules) {
                    self.stash(position, *keep_index);
                }
            }
            FileChange::UnstashNew(made_at) => {
                if let Some(stash) = self.stashes.iter().find(|stash| stash.position == *made_at) {
                    self.index = self.index.or(stash.index.and(stash.work));
                    self.work = stash.work;
                }
            }
            FileChange::Unstash {
                base,
                tracked,
                untracked,
            } => {
                let tracked = in_tree(*tracked);
                let stashed = match tracked {
                    Some(_) if tracked != in_tree(*base) => tracked,
                    _ => in_tree(*untracked),
                };
                if stashed.is_some() && (self.work == self.index || self.work.is_none()) {
                    self.index = self.index.or(tracked);
                    self.work = stashed;
                }
            }
        }
    }

    pub fn copy_to(&mut self, path: PathBuf, position: Position) {
        self.copies.push(Copied {
            position,
            path,
            index: self.index,
        });
    }

    /// Where the ignore rules are unknown, a save doesn't reach the file.
    fn is_within(&self, reach: Reach, file: &RepositoryFile, rules: IgnoreRules) -> bool {
        self.index.is_some()
            || match reach {
                Reach::Tracked => false,
                Reach::Untracked => rules.ignore_file(file) == Some(false),
                Reach::Ignored => true,
            }
    }

    fn stage(&mut self) {
        if !self.state.assumed && !self.state.skipped {
            self.index = self.work;
            self.state.conflicted = false;
        }
    }

    fn untrack(&mut self, cached: bool, force: bool) {
        let is_committed = self.index == self.head;
        let is_on_disk = self.index == self.work;
        let is_saved = if cached {
            is_committed || is_on_disk
        } else {
            is_committed && is_on_disk
        };
        if self.index.is_some() && (force || is_saved || self.work.is_none()) {
            self.index = None;
            if !cached {
                self.work = None;
            }
        }
    }

    fn is_exported(&self, against: Baseline, wanted: Version) -> bool {
        let exported = match against {
            Baseline::IndexToHead => self.index,
            Baseline::WorkToIndex if self.work == self.index => None,
            Baseline::WorkToIndex | Baseline::WorkToHead => self.work,
        };
        self.index.is_some() && exported == Some(wanted)
    }

    fn restore(&mut self, options: &RestoreOptions, file: &RepositoryFile) {
        let version = match options.source {
            Some(source) => self.in_source(source, file),
            None if self.state.conflicted && !options.resolving => return,
            None => self.index,
        };
        let is_removed = options.removes && self.index.is_some();
        if self.state.skipped || (version.is_none() && !is_removed) {
            return;
        }
        if options.into != Layers::Index {
            self.work = version;
        }
        if options.into != Layers::Work {
            self.index = version;
        }
    }

    fn stash(&mut self, position: Position, keep_index: bool) {
        self.stashes.push(Stashed {
            position,
            index: self.index,
            work: if self.state.assumed { None } else { self.work },
        });
        if !keep_index {
            self.index = self.head;
        }
        if !self.state.skipped {
            self.work = self.index;
        }
    }

    fn move_head(&mut self, to: Option<Version>, mode: ResetMode, is_ignored: impl Fn() -> bool) {
        // Git refuses a `reset --merge` over a half-staged file, so later steps find it still in the index.
        let is_half_staged = self.index.is_some()
            && self.work.is_some()
            && self.work != self.index
            && self.index != to;
        if mode == ResetMode::Merge && is_half_staged && !self.state.conflicted {
            return;
        }
        let is_tracked = self.index.is_some() || to.is_some();
        let is_in_the_way = self.index.is_none() && to.is_some() && is_ignored();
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
            self.index = to;
            self.state.conflicted = false;
        }
        self.head = to;
    }

    fn in_source(&self, source: FileSource, file: &RepositoryFile) -> Option<Version> {
        match source {
            FileSource::Tree(tree) => file.repository.file_in(tree, &file.name).map(Version::Blob),
            FileSource::Commit(position) => self
                .commits
                .iter()
                .find(|(made_at, _)| *made_at == position)
                .map_or(self.head, |(_, version)| *version),
            FileSource::Unknown => self.head.and(Some(Version::Unknown)),
        }
    }
}

/// Whether `git clean` removes a file that isn't in the index. Where the ignore rules are unknown, it does.
fn is_cleaned(
    options: &CleanOptions,
    is_selected: bool,
    file: &RepositoryFile,
    rules: IgnoreRules,
) -> bool {
    let RepositoryFile { repository, name } = file;
    let is_ignored_folder = |folder| rules.ignore(&**repository, folder, true);
    if !options.folder_prefixes.is_empty()
        && let Some(folder) = folders_above(name).find(|folder| {
            !repository.tracks_files_in(folder) && is_ignored_folder(folder) != Some(false)
        })
    {
        let begins_alike =
            |prefix: &Vec<u8>| prefix.starts_with(folder) || folder.starts_with(prefix);
        return options.folder_prefixes.iter().any(begins_alike);
    }
    if !is_selected {
        return false;
    }
    let is_ignored = match repository.patterns_ignore(&options.excludes, name) {
        Some(is_ignored) => Some(is_ignored),
        // `-x` sets the ignore files aside.
        None if options.ignored && options.untracked => Some(false),
        None => rules.ignore_file(file),
    };
    let folder = parent_of(name);
    let is_reached = options.folders
        || folder == options.here
        || repository.tracks_files_in(folder)
        || (!options.untracked && is_ignored_folder(folder) != Some(true));
    is_reached && is_ignored != Some(options.untracked)
}
