//! Whether git has content that has left the work tree.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashSet};
use std::rc::Rc;

use gateward_observe::git::gix::bstr::ByteSlice;
use gateward_observe::git::{ObjectId, Repository, TreeChange, Work};
use gateward_observe::os;

use crate::catalog::{SECOND, TICK, Time};

/// A repository with more refs has only this many looked into.
const MAX_REFS: usize = 200;
const MAX_NEW_COMMITS: usize = 100;

/// One repository, and what has come into it since some time.
pub struct Holdings {
    pub repository: Rc<Repository>,
    since: Time,
    trees: OnceCell<BTreeSet<ObjectId>>,
    new_changes: OnceCell<Vec<TreeChange>>,
}

/// The ids that git could give this content, as it may convert line endings.
pub fn ids_of(repository: &Repository, content: &[u8]) -> Vec<ObjectId> {
    let mut ids = Vec::from_iter(repository.id_of(content));
    if content.contains_str("\r\n") {
        ids.extend(repository.id_of(&content.replace("\r\n", "\n")));
    }
    ids
}

impl Holdings {
    pub fn new(repository: Rc<Repository>, since: Time) -> Self {
        Self {
            repository,
            since,
            trees: OnceCell::new(),
            new_changes: OnceCell::new(),
        }
    }

    /// Whether the index, a ref or a stash has it. A new commit or stash that changes the file counts too, as a hook
    /// or a filter may have rewritten the content on its way there.
    pub fn has(&self, name: &[u8], content: Option<&[u8]>) -> bool {
        let repository = &self.repository;
        let mut ids = content.map_or_else(Vec::new, |content| ids_of(repository, content));
        ids.retain(|id| repository.has_object(*id));
        let is_kept = |change: &TreeChange| {
            change
                .new
                .is_some_and(|new| change.name == name || ids.contains(&new))
        };
        let is_in_a_tree = |id: &ObjectId| {
            let mut trees = self.trees().iter();
            repository.state(name).index == Some(*id)
                || trees.any(|tree| repository.file_in(Some(*tree), name) == Some(*id))
        };
        self.new_changes().iter().any(is_kept) || ids.iter().any(is_in_a_tree)
    }

    /// Whether the file is now a version that git had before.
    pub fn is_reverted(&self, name: &[u8]) -> bool {
        let state = self.repository.state(name);
        let is_old_index = state.work == Work::AsIndex
            && state.index.is_some_and(|id| self.written(id) != Some(true));
        is_old_index
            || state
                .head
                .is_some_and(|id| self.repository.is_on_disk(name, id))
    }

    /// The commits that were made since the time, from `tips` down.
    pub fn new_commits(&self, tips: impl IntoIterator<Item = ObjectId>) -> Vec<ObjectId> {
        let (mut pending, mut seen) = (Vec::from_iter(tips), HashSet::new());
        let mut commits = Vec::new();
        while let Some(commit) = pending.pop() {
            if commits.len() < MAX_NEW_COMMITS && seen.insert(commit) && self.is_new(commit) {
                commits.push(commit);
                pending.extend(self.repository.parents(commit));
            }
        }
        commits
    }

    /// A commit's own time counts only seconds, and says nothing of when it was fetched.
    pub fn is_new(&self, commit: ObjectId) -> bool {
        let is_recent = |second| second >= (self.since - TICK) / SECOND;
        self.written(commit) != Some(false)
            && self.repository.time_of(commit).is_some_and(is_recent)
    }

    /// Whether the object was written since the time. A packed one is old if all packs are.
    fn written(&self, id: ObjectId) -> Option<bool> {
        let hex = id.to_string();
        let objects = self.repository.common_folder().join("objects");
        let is_new = |path: &str| {
            let metadata = objects.join(path).metadata().ok()?;
            Some(os::modified(&metadata) >= self.since - TICK / 2)
        };
        is_new(&format!("{}/{}", &hex[..2], &hex[2..]))
            .or_else(|| is_new("pack").filter(|is_new| !is_new))
    }

    fn new_changes(&self) -> &[TreeChange] {
        self.new_changes.get_or_init(|| {
            let repository = &self.repository;
            let branches = repository.references().into_iter();
            let branches = branches.filter(|(name, _)| name.starts_with("refs/heads/"));
            let stashes = repository.stashes().into_iter().map(|stash| stash.id);
            let tips = branches.map(|(_, tip)| tip).take(MAX_REFS);
            let commits = self.new_commits(tips.chain(stashes.take(10)).chain(repository.head()));
            let changes = commits.into_iter().map(|id| repository.changes_of(id));
            changes.flatten().collect()
        })
    }

    fn trees(&self) -> &BTreeSet<ObjectId> {
        self.trees.get_or_init(|| {
            let repository = &self.repository;
            let mut commits = Vec::from_iter(repository.head());
            for stash in repository.stashes() {
                commits.push(stash.id);
                commits.extend(repository.parents(stash.id).into_iter().skip(1));
            }
            commits.extend(repository.references().into_values());
            let commits = commits.into_iter().take(MAX_REFS);
            commits.filter_map(|id| repository.tree_of(id)).collect()
        })
    }
}
