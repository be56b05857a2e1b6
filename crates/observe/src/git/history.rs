//! Refs, commits and stashes.

use std::collections::{BTreeMap, HashSet};

use gix::ObjectId;

use super::{Repository, TreeChange};

/// How far along a branch to look for the commit that squashed another one.
const MAX_SQUASH_SEARCH: usize = 500;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct StashEntry {
    pub id: ObjectId,
    pub message: String,
}

impl Repository {
    pub fn head(&self) -> Option<ObjectId> {
        Some(self.git.head_id().ok()?.detach())
    }

    /// The full name of the branch that is checked out.
    pub fn branch(&self) -> Option<String> {
        Some(self.git.head_name().ok()??.as_bstr().to_string())
    }

    /// The object that a revision names, with tags peeled.
    pub fn resolve(&self, revision: &str) -> Option<ObjectId> {
        let object = self.git.rev_parse_single(revision).ok()?.object().ok()?;
        Some(object.peel_tags_to_end().ok()?.id)
    }

    /// What the ref with this full name points at.
    pub fn reference(&self, name: &str) -> Option<ObjectId> {
        Some(
            self.git
                .try_find_reference(name)
                .ok()??
                .peel_to_id()
                .ok()?
                .detach(),
        )
    }

    /// The commit of each ref by its full name, but for the stash and for refs that only name another.
    pub fn references(&self) -> BTreeMap<String, ObjectId> {
        let Ok(platform) = self.git.references() else {
            return BTreeMap::new();
        };
        let all = platform.all().into_iter().flatten().flatten();
        let direct = all.filter_map(|mut reference| {
            let (name, id) = (
                reference.name().as_bstr().to_string(),
                reference.try_id()?.detach(),
            );
            let is_branch = name.starts_with("refs/heads/") || name.starts_with("refs/remotes/");
            let id = if is_branch {
                id
            } else {
                reference.peel_to_commit().ok()?.id
            };
            (name != "refs/stash").then_some((name, id))
        });
        direct.collect()
    }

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

    /// Where the ref with this full name has pointed, newest first, each with its message.
    pub fn reflog(&self, name: &str) -> Vec<(ObjectId, String)> {
        let mut buffer = Vec::new();
        let lines = self
            .git
            .refs
            .reflog_iter(name, &mut buffer)
            .ok()
            .flatten()
            .into_iter()
            .flatten()
            .flatten();
        let mut entries: Vec<_> = lines
            .map(|line| (line.new_oid(), line.message.to_string()))
            .collect();
        entries.reverse();
        entries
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
