//! What the pure crates may ask about repositories and unsaved work. `observe` answers from the machine.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

pub use gix_hash::ObjectId;

use crate::{Observation, Owner, Reach, Unknown};

/// A path from the top of a work tree, as git spells it. The top itself is empty.
pub type Name = Vec<u8>;

/// The folders above a name, from the outermost to its parent. The top is not among them.
pub fn folders_above(name: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    (0..name.len())
        .filter(|&end| name[end] == b'/')
        .map(|end| &name[..end])
}

pub fn parent_of(name: &[u8]) -> &[u8] {
    folders_above(name).next_back().unwrap_or_default()
}

pub fn joined(folder: &[u8], name: &[u8]) -> Name {
    if folder.is_empty() {
        name.to_vec()
    } else {
        [folder, b"/", name].concat()
    }
}

/// One file in the three places that git compares.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct FileState {
    pub head: Option<ObjectId>,
    pub index: Option<ObjectId>,
    pub work: Work,
    /// Whether the ignore rules match. That has no effect while the file is in the index.
    pub ignored: bool,
    pub conflicted: bool,
    /// Marked assume-unchanged, so `add`, `commit` and `stash` overlook its changes.
    pub assumed: bool,
    /// Marked skip-worktree, so git neither reads nor writes it.
    pub skipped: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Work {
    #[default]
    Absent,
    AsIndex,
    /// Changed, untracked, or unreadable and so not known to be saved.
    Other,
}

impl FileState {
    pub fn is_clean(&self) -> bool {
        self.head == self.index && self.work != Work::Other && !self.conflicted
    }
}

/// A file that differs between two trees.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TreeChange {
    pub name: Name,
    pub old: Option<ObjectId>,
    pub new: Option<ObjectId>,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct StashEntry {
    pub id: ObjectId,
    pub message: String,
}

/// A file or link with its state. Outside a repository it is untracked.
#[derive(Clone)]
pub struct ObservedFile {
    pub path: PathBuf,
    pub in_repository: Option<RepositoryFile>,
    pub state: FileState,
}

#[derive(Clone)]
pub struct RepositoryFile {
    pub repository: Rc<dyn RepositoryView>,
    pub name: Name,
}

/// What a walk finds that no commit holds and no tool can make again.
#[derive(Clone, Default)]
pub struct Unsaved {
    pub files: Vec<ObservedFile>,
    /// The repositories whose work trees lie wholly inside.
    pub repositories: Vec<Rc<dyn RepositoryView>>,
    /// The folders that the walk did not enter because they are ignored.
    pub ignored_folders: Vec<PathBuf>,
    /// The places that it could not look into.
    pub unknown: Vec<(PathBuf, Unknown)>,
    /// Whether it stopped at its limit.
    pub is_cut: bool,
}

/// What is at a path, without following a final link.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Entry {
    File {
        bytes: u64,
    },
    Folder,
    /// A link, a device, a pipe or a socket: nothing that holds work.
    Special,
}

/// The machine's files, seen as work that is saved or not.
pub trait DiskView {
    fn entry(&self, path: &Path) -> Observation<Entry>;
    /// The paths directly in a folder.
    fn children(&self, folder: &Path) -> Observation<Vec<PathBuf>>;
    /// The content of a regular file. One that is too big to judge is unknown.
    fn content(&self, file: &Path) -> Observation<Vec<u8>>;
    /// `path` with its links resolved.
    fn real_path(&self, path: &Path) -> Observation<PathBuf>;

    /// The repository that git would find from `folder`.
    fn repository(&self, folder: &Path) -> Observation<Rc<dyn RepositoryView>>;
    /// One file, saved or not.
    fn file(&self, path: &Path) -> ObservedFile;
    /// All that is unsaved at or under `path`, in nested repositories too.
    fn unsaved(&self, path: &Path, max_files: usize) -> Unsaved;
    /// What is unsaved and within `reach`, at or under `scope` in the work tree at `top`.
    fn unsaved_in(&self, top: &Path, scope: &[u8], reach: Reach, max_files: usize) -> Unsaved;

    fn home(&self) -> &Path;
    fn project_root(&self) -> &Path;
    /// Whether `path` lies in a temp or cache folder.
    fn is_scratch(&self, path: &Path) -> bool;
    /// `path` as a message shows it.
    fn display(&self, path: &Path) -> String;
}

/// The files that a git command's path arguments select.
pub trait Selection {
    fn matches(&self, name: &[u8]) -> bool;
    /// Files and folders outside which nothing matches.
    fn scopes(&self) -> Vec<Name>;
    /// Each pattern up to its first wildcard.
    fn literal_prefixes(&self) -> Vec<Name>;
}

/// An ignore file with other content than it has on disk.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct IgnoreFile {
    /// Such as `src/.gitignore`, or [`IgnoreFile::PRIVATE`].
    pub name: Name,
    pub content: Rc<[u8]>,
}

impl IgnoreFile {
    pub const PRIVATE: &[u8] = b".git/info/exclude";
}

/// What is known to make a git command fail, or to let it fail.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Obstacle {
    IndexLock,
    Conflicts,
    /// A file was added with `git add -N`, which `git stash` can't handle.
    IntentToAdd,
    /// A hook that `--no-verify` skips could refuse a commit.
    CommitHook,
    /// Neither a setting nor a variable gives an email address, and git's guess fails on most machines.
    NoIdentity,
}

/// One work tree with its repository.
///
/// A part that can't be read answers as if it were empty, and is recorded. So no verdict may rest on these answers
/// without a look at [`failure`](Self::failure), which a single place does after each step.
pub trait RepositoryView {
    /// The first ref, index or tree that an answer so far needed and could not read.
    fn failure(&self) -> Option<Unknown>;

    fn top(&self) -> &Path;
    /// The folder with the objects and refs, which linked work trees share.
    fn common_folder(&self) -> PathBuf;
    fn name_of(&self, path: &Path) -> Option<Name>;
    fn path_of(&self, name: &[u8]) -> PathBuf;
    fn linked_work_trees(&self) -> Vec<PathBuf>;
    /// The submodules that are checked out.
    fn submodules(&self) -> Vec<Name>;
    /// Whether a merge, rebase, cherry-pick, revert or `am` is under way.
    fn is_midway(&self) -> bool;
    fn has(&self, obstacle: Obstacle) -> bool;

    // Settings

    fn setting(&self, key: &str) -> Option<String>;
    fn flag(&self, key: &str) -> Option<bool>;
    fn branch_setting(&self, branch: &str, key: &str) -> Option<String>;
    fn remotes(&self) -> Vec<String>;
    /// The remote that a branch fetches from, or else the only one, or else `origin`.
    fn remote_of(&self, branch: &str) -> String;
    /// The full name of the ref that the branch with this full name follows.
    fn upstream_of(&self, branch: &str) -> Option<String>;
    /// The short name of a remote's default branch.
    fn default_branch(&self, remote: &str) -> Option<String>;

    // Refs

    /// The full name of the branch that is checked out.
    fn branch(&self) -> Option<String>;
    fn head(&self) -> Option<ObjectId>;
    /// The object that a revision names, with tags peeled.
    fn resolve(&self, revision: &str) -> Option<ObjectId>;
    /// What the ref with this full name points at.
    fn reference(&self, name: &str) -> Option<ObjectId>;
    /// The commit of each readable ref by its full name, but for the stash and for refs that only name another.
    fn references(&self) -> BTreeMap<String, ObjectId>;
    /// Why [`references`](Self::references) leaves some out, if it does.
    fn unreadable_references(&self) -> Option<Unknown>;
    /// Where the ref with this full name has pointed, newest first.
    fn former_tips(&self, name: &str) -> Vec<ObjectId>;
    /// The commits that HEAD's reflog shows to have been made in this clone.
    fn made_here(&self) -> Vec<ObjectId>;
    /// The ends of the lines of commits that HEAD has been on and that no ref reaches now, newest first.
    fn abandoned(&self) -> Vec<ObjectId>;
    /// The branch or commit that `-` stands for.
    fn previous_checkout(&self) -> Option<String>;
    /// Newest first.
    fn stashes(&self) -> Vec<StashEntry>;

    // Commits and trees

    fn parents(&self, commit: ObjectId) -> Vec<ObjectId>;
    fn subject(&self, commit: ObjectId) -> String;
    fn merge_base(&self, one: ObjectId, other: ObjectId) -> Option<ObjectId>;
    /// The commits that `tip` reaches and none of `holders` does, newest first.
    fn only_on(&self, tip: ObjectId, holders: &[ObjectId]) -> Vec<ObjectId>;
    /// Whether `branch` has at some point had every file as `tip` changed it, as after a squash or a rebase.
    fn was_squashed_into(&self, tip: ObjectId, branch: ObjectId) -> bool;
    fn head_tree(&self) -> Option<ObjectId>;
    fn tree_of(&self, commit: ObjectId) -> Option<ObjectId>;
    fn file_in(&self, tree: Option<ObjectId>, name: &[u8]) -> Option<ObjectId>;
    fn changes(&self, old: Option<ObjectId>, new: Option<ObjectId>) -> Vec<TreeChange>;
    /// The files that applying a stash writes, untracked ones too.
    fn stashed_files(&self, stash: ObjectId) -> Vec<TreeChange>;
    fn blob(&self, id: ObjectId) -> Option<Vec<u8>>;
    fn has_object(&self, id: ObjectId) -> bool;

    // The index and the files

    fn state(&self, name: &[u8]) -> FileState;
    /// The tracked files at or under `scope`.
    fn tracked(&self, scope: &[u8]) -> Vec<Name>;
    fn tracks_files_in(&self, folder: &[u8]) -> bool;
    /// The files at or under `scope` that differ between the index and HEAD.
    fn staged(&self, scope: &[u8]) -> BTreeSet<Name>;
    /// The tracked files at or under `scope` that may differ from the index on disk.
    fn touched(&self, scope: &[u8]) -> BTreeSet<Name>;
    /// Whether the file is the blob `id`, apart from what git's usual filters change.
    fn is_on_disk(&self, name: &[u8], id: ObjectId) -> bool;
    /// The id that the file would have as a blob, unless it is large.
    fn id_on_disk(&self, name: &[u8]) -> Option<ObjectId>;
    /// How many lines the file on disk adds to and removes from the blob `id`.
    fn changed_lines(&self, name: &[u8], id: ObjectId) -> Option<(u32, u32)>;

    // Patterns

    /// `pathspecs` as typed in `folder`. None at all, or one that can't be parsed, selects everything.
    fn select(&self, folder: &Path, pathspecs: &[String]) -> Box<dyn Selection>;
    /// Whether the ignore rules match, with `changed` in place of the files on disk.
    fn ignores(&self, name: &[u8], is_folder: bool, changed: &[IgnoreFile]) -> bool;
    /// Whether patterns from a command line ignore the file or a folder above it, unless they say nothing of it.
    fn patterns_ignore(&self, patterns: &[String], name: &[u8]) -> Option<bool>;
}

/// Whose work something is. The journal answers.
pub trait Owners {
    fn of_file(&self, path: &Path) -> Owner;
    /// The index's version of the file.
    fn of_staged(&self, path: &Path) -> Owner;
    /// The most protected owner of what is in them. `top` is their repository's work tree.
    fn of_commits(&self, top: &Path, commits: &[ObjectId]) -> Owner;
    fn of_stash(&self, top: &Path, stash: ObjectId) -> Owner;
}
