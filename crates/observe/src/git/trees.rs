//! The files of commits.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use gix::ObjectId;
use gix::objs::tree::EntryKind;

use super::{Name, Repository, TreeChange, joined};

/// One tree's entries by name.
pub(super) type Listing = BTreeMap<Name, (EntryKind, ObjectId)>;

pub(super) fn as_file(entry: Option<&(EntryKind, ObjectId)>) -> Option<ObjectId> {
    entry
        .filter(|(kind, _)| !matches!(kind, EntryKind::Tree | EntryKind::Commit))
        .map(|(_, id)| *id)
}

pub(super) fn as_tree(entry: Option<&(EntryKind, ObjectId)>) -> Option<ObjectId> {
    entry
        .filter(|(kind, _)| *kind == EntryKind::Tree)
        .map(|(_, id)| *id)
}

impl Repository {
    /// The tree of a commit, a tag or a tree.
    pub fn tree_of(&self, id: ObjectId) -> Option<ObjectId> {
        let object = self.git.find_object(id).ok()?;
        match object.try_to_commit_ref_iter() {
            Some(mut commit) => commit.tree_id().ok(),
            None => Some(object.clone().peel_to_tree().ok()?.id),
        }
    }

    pub(super) fn listing(&self, tree: Option<ObjectId>) -> Rc<Listing> {
        let Some(id) = tree else { return Rc::default() };
        let read = || {
            let tree = match self.git.find_tree(id) {
                Ok(tree) => tree,
                Err(error) => {
                    self.fail(format_args!("the tree {}", id.to_hex_with_len(10)), error);
                    return Rc::default();
                }
            };
            let entries = tree.iter().flatten();
            Rc::new(
                entries
                    .map(|entry| (entry.filename().to_vec(), (entry.kind(), entry.object_id())))
                    .collect(),
            )
        };
        self.listings
            .borrow_mut()
            .entry(id)
            .or_insert_with(read)
            .clone()
    }

    pub(super) fn entry_in(
        &self,
        tree: Option<ObjectId>,
        name: &[u8],
    ) -> Option<(EntryKind, ObjectId)> {
        let mut parts = name
            .split(|&byte| byte == b'/')
            .filter(|part| !part.is_empty());
        parts.try_fold((EntryKind::Tree, tree?), |above, part| {
            self.listing(as_tree(Some(&above))).get(part).copied()
        })
    }

    pub fn file_in(&self, tree: Option<ObjectId>, name: &[u8]) -> Option<ObjectId> {
        as_file(self.entry_in(tree, name).as_ref())
    }

    pub fn changes(&self, old: Option<ObjectId>, new: Option<ObjectId>) -> Vec<TreeChange> {
        let mut changes = self.changes_with_modes(old, new);
        changes.retain(|change| change.old != change.new);
        changes
    }

    /// The same, and the files of which only the mode differs.
    pub fn changes_with_modes(
        &self,
        old: Option<ObjectId>,
        new: Option<ObjectId>,
    ) -> Vec<TreeChange> {
        let mut changes = Vec::new();
        let mut pending = vec![(Name::new(), old, new)];
        while let Some((folder, old, new)) = pending.pop() {
            if old == new {
                continue;
            }
            let (old, new) = (self.listing(old), self.listing(new));
            let names: BTreeSet<_> = old
                .keys()
                .chain(new.keys())
                .filter(|name| old.get(*name) != new.get(*name))
                .collect();
            for name in names {
                let (old, new, name) = (old.get(name), new.get(name), joined(&folder, name));
                pending.push((name.clone(), as_tree(old), as_tree(new)));
                if as_file(old).or(as_file(new)).is_some() {
                    changes.push(TreeChange {
                        name,
                        old: as_file(old),
                        new: as_file(new),
                    });
                }
            }
        }
        changes
    }

    /// What a commit changes against its first parent.
    pub fn changes_of(&self, commit: ObjectId) -> Vec<TreeChange> {
        let before = self
            .parents(commit)
            .first()
            .and_then(|parent| self.tree_of(*parent));
        self.changes(before, self.tree_of(commit))
    }
}
