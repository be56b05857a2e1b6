//! Commits and stashes.

use std::collections::HashSet;

use gix::ObjectId;

use super::{Repository, StashEntry, TreeChange};

/// How far along a branch to look for the commit that squashed another one.
const MAX_SQUASH_SEARCH: usize = 500;

impl Repository {
    pub fn parents(&self, commit: ObjectId) -> Vec<ObjectId> {
        let found = self.git.find_commit(commit);
        found
            .map(|commit| commit.parent_ids().map(gix::Id::detach).collect())
            .unwrap_or_default()
    }

    pub fn subject(&self, commit: ObjectId) -> String {
        let found = self.git.find_commit(commit).ok();
        found
            .and_then(|commit| Some(commit.message().ok()?.summary().to_string()))
            .unwrap_or_default()
    }

    /// When the commit was made, in seconds since 1970.
    pub fn time_of(&self, commit: ObjectId) -> Option<i64> {
        Some(self.git.find_commit(commit).ok()?.time().ok()?.seconds)
    }

    pub fn is_ancestor(&self, ancestor: ObjectId, of: ObjectId) -> bool {
        ancestor == of || self.git.is_ancestor(ancestor, of).unwrap_or(false)
    }

    pub fn merge_base(&self, one: ObjectId, other: ObjectId) -> Option<ObjectId> {
        self.git
            .merge_bases_many(one, &[other])
            .ok()?
            .first()
            .map(|id| id.detach())
    }

    /// The commits that `tip` reaches and none of `holders` does, newest first.
    pub fn only_on(&self, tip: ObjectId, holders: &[ObjectId]) -> Vec<ObjectId> {
        if holders.contains(&tip) {
            return Vec::new();
        }
        // Where the walk fails, nothing shows that another ref has the tip.
        let walk = self
            .git
            .rev_walk([tip])
            .with_hidden(holders.iter().copied())
            .all()
            .ok();
        let commits = walk.and_then(|walk| walk.map(|commit| Some(commit.ok()?.id)).collect());
        commits.unwrap_or_else(|| vec![tip])
    }

    /// Whether `branch` has at some point had every file as `tip` changed it, as after a squash or a rebase.
    pub fn was_squashed_into(&self, tip: ObjectId, branch: ObjectId) -> bool {
        let Some(base) = self.merge_base(tip, branch) else {
            return false;
        };
        let changes = self.changes(self.tree_of(base), self.tree_of(tip));
        let has_all = |commit| {
            let tree = self.tree_of(commit);
            changes
                .iter()
                .all(|change| self.file_in(tree, &change.name) == change.new)
        };
        let line = std::iter::successors(Some(branch), |commit| {
            self.parents(*commit).first().copied()
        });
        !changes.is_empty()
            && line
                .take(MAX_SQUASH_SEARCH)
                .take_while(|commit| *commit != base)
                .any(has_all)
    }

    /// The ends of the lines of commits that HEAD has been on and that no ref reaches now, newest first.
    pub fn abandoned(&self) -> Vec<ObjectId> {
        let visited = self
            .reflog("HEAD")
            .into_iter()
            .map(|(id, _)| id)
            .filter(|id| self.has_object(*id));
        let walk = self
            .git
            .rev_walk(visited)
            .with_hidden(self.references().into_values().chain(self.head()))
            .all();
        let commits: Vec<_> = walk.into_iter().flatten().map_while(Result::ok).collect();
        let inner: HashSet<_> = commits
            .iter()
            .flat_map(|commit| commit.parent_ids.iter())
            .collect();
        commits
            .iter()
            .map(|commit| commit.id)
            .filter(|id| !inner.contains(id))
            .collect()
    }

    /// The branch or commit that `-` stands for.
    pub fn previous_checkout(&self) -> Option<String> {
        self.reflog("HEAD").into_iter().find_map(|(_, message)| {
            Some(
                message
                    .strip_prefix("checkout: moving from ")?
                    .split_once(" to ")?
                    .0
                    .to_owned(),
            )
        })
    }

    /// Newest first.
    pub fn stashes(&self) -> Vec<StashEntry> {
        self.reflog("refs/stash")
            .into_iter()
            .map(|(id, message)| StashEntry { id, message })
            .collect()
    }

    /// The files that applying a stash writes, untracked ones too.
    pub fn stashed_files(&self, stash: ObjectId) -> Vec<TreeChange> {
        let untracked = self
            .parents(stash)
            .get(2)
            .map(|untracked| self.changes_of(*untracked));
        self.changes_of(stash)
            .into_iter()
            .chain(untracked.into_iter().flatten())
            .collect()
    }
}
