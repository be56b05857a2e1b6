//! Answers the questions of the pure crates from the real disk and its repositories.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use gateward_model::repository::{
    DiskView, Entry, IgnoreFile, ObservedFile, Obstacle, RepositoryFile, RepositoryView, Selection,
    Unsaved,
};
use gateward_model::{Observation, Reach, Unknown, World, debug};

use super::{
    FileState, Found, Name, ObjectId, Observed, Pathspec, Repository, StashEntry, Survey,
    TreeChange, ignore,
};
use crate::{MAX_TEXT_BYTES, os};

impl DiskView for Survey<'_> {
    fn entry(&self, path: &Path) -> Observation<Entry> {
        match fs::symlink_metadata(path) {
            Ok(metadata) if metadata.is_dir() => Observation::Value(Entry::Folder),
            Ok(metadata) if metadata.is_file() => Observation::Value(Entry::File {
                bytes: metadata.len(),
            }),
            Ok(_) => Observation::Value(Entry::Special),
            Err(error) if crate::is_absent(&error) => Observation::Absent,
            // That knows the other errors which show that nothing is there.
            Err(_) => self.project.kind(path).map(|_| Entry::Special),
        }
    }

    fn children(&self, folder: &Path) -> Observation<Vec<PathBuf>> {
        let entries = self.project.list(folder);
        entries.map(|entries| entries.iter().map(|(name, _)| folder.join(name)).collect())
    }

    fn content(&self, file: &Path) -> Observation<Vec<u8>> {
        self.entry(file).and_then(|entry| match entry {
            Entry::File { bytes } if bytes > MAX_TEXT_BYTES => {
                Observation::Unknown(Unknown::unreadable(file.display(), "it is too big"))
            }
            Entry::File { .. } => Observation::of_io(fs::read(file), file),
            Entry::Folder | Entry::Special => Observation::Absent,
        })
    }

    fn real_path(&self, path: &Path) -> Observation<PathBuf> {
        match path == self.project.root {
            true => Observation::Value(path.to_owned()),
            false => Observation::of_io(os::canonicalize(path), path),
        }
    }

    fn repository(&self, folder: &Path) -> Observation<Rc<dyn RepositoryView>> {
        self.observe_repository(folder)
            .map(|repository| repository as _)
    }

    fn file(&self, path: &Path) -> ObservedFile {
        self.file(path).into()
    }

    fn unsaved(&self, path: &Path, max_files: usize) -> Unsaved {
        let mut found = Found::up_to(max_files);
        self.unsaved(path, &mut found);
        debug!("{} unsaved files in {}", found.files.len(), path.display());
        found.into()
    }

    fn unsaved_in(&self, top: &Path, scope: &[u8], reach: Reach, max_files: usize) -> Unsaved {
        let mut found = Found::up_to(max_files);
        if let Some(repository) = self.repository(top) {
            self.unsaved_in(&repository, scope, reach, &mut found);
            let (count, path) = (found.files.len(), repository.path_of(scope));
            debug!(
                "{count} unsaved files in {}, as far as {reach:?} ones",
                path.display()
            );
        }
        found.into()
    }

    fn home(&self) -> &Path {
        self.scratch_places().home()
    }

    fn project_root(&self) -> &Path {
        &self.project.root
    }

    fn is_scratch(&self, path: &Path) -> bool {
        self.scratch_places().scratch_around(path).is_some()
    }

    fn display(&self, path: &Path) -> String {
        self.project.display(path)
    }
}

impl From<Observed> for ObservedFile {
    fn from(file: Observed) -> Self {
        debug!("{}: {:?}", file.path.display(), file.state);
        let in_repository = file.repository.and_then(|repository| {
            let name = repository.name_of(&file.path)?.into_owned();
            Some(RepositoryFile { repository, name })
        });
        Self {
            path: file.path,
            in_repository,
            state: file.state,
        }
    }
}

impl From<Found> for Unsaved {
    fn from(found: Found) -> Self {
        Self {
            files: found.files.into_iter().map(Into::into).collect(),
            repositories: found
                .repositories
                .into_iter()
                .map(|nested| nested as _)
                .collect(),
            ignored_folders: found.ignored_folders,
            unknown: found.unknown,
            is_cut: found.cut,
        }
    }
}

impl Selection for Pathspec {
    fn matches(&self, name: &[u8]) -> bool {
        self.matches(name)
    }

    fn scopes(&self) -> Vec<Name> {
        self.scopes()
    }

    fn literal_prefixes(&self) -> Vec<Name> {
        self.literal_prefixes()
    }
}

impl RepositoryView for Repository {
    fn top(&self) -> &Path {
        &self.top
    }

    fn name_of(&self, path: &Path) -> Option<Name> {
        self.name_of(path).map(Into::into)
    }

    fn remote_of(&self, branch: &str) -> String {
        self.remote_of(Some(branch))
    }

    fn former_tips(&self, name: &str) -> Vec<ObjectId> {
        self.reflog(name).into_iter().map(|(id, _)| id).collect()
    }

    fn made_here(&self) -> Vec<ObjectId> {
        const ARRIVALS: [&str; 5] = ["checkout:", "clone:", "reset:", "Branch:", "initial pull"];
        let mut entries = self.reflog("HEAD");
        entries.retain(|(_, message)| {
            !ARRIVALS.iter().any(|start| message.starts_with(start))
                && !message.ends_with("Fast-forward")
        });
        entries.into_iter().map(|(id, _)| id).collect()
    }

    fn tracked(&self, scope: &[u8]) -> Vec<Name> {
        self.tracked(scope).map(<[u8]>::to_vec).collect()
    }

    fn select(&self, folder: &Path, pathspecs: &[String]) -> Box<dyn Selection> {
        Box::new(Pathspec::new(self, folder, pathspecs))
    }

    fn ignores(&self, name: &[u8], is_folder: bool, changed: &[IgnoreFile]) -> bool {
        self.ignores_with(name, is_folder, changed)
    }

    fn patterns_ignore(&self, patterns: &[String], name: &[u8]) -> Option<bool> {
        ignore::patterns_ignore(patterns, name)
    }

    // The rest are the repository's own methods of the same names.

    fn failure(&self) -> Option<Unknown> {
        self.failure()
    }

    fn common_folder(&self) -> PathBuf {
        self.common_folder()
    }

    fn path_of(&self, name: &[u8]) -> PathBuf {
        self.path_of(name)
    }

    fn linked_work_trees(&self) -> Vec<PathBuf> {
        self.linked_work_trees()
    }

    fn submodules(&self) -> Vec<Name> {
        self.submodules()
    }

    fn is_midway(&self) -> bool {
        self.is_midway()
    }

    fn has(&self, obstacle: Obstacle) -> bool {
        self.has(obstacle)
    }

    fn setting(&self, key: &str) -> Option<String> {
        self.setting(key)
    }

    fn flag(&self, key: &str) -> Option<bool> {
        self.flag(key)
    }

    fn branch_setting(&self, branch: &str, key: &str) -> Option<String> {
        self.branch_setting(branch, key)
    }

    fn remotes(&self) -> Vec<String> {
        self.remotes()
    }

    fn upstream_of(&self, branch: &str) -> Option<String> {
        self.upstream_of(branch)
    }

    fn default_branch(&self, remote: &str) -> Option<String> {
        self.default_branch(remote)
    }

    fn branch(&self) -> Option<String> {
        self.branch()
    }

    fn head(&self) -> Option<ObjectId> {
        self.head()
    }

    fn resolve(&self, revision: &str) -> Option<ObjectId> {
        self.resolve(revision)
    }

    fn reference(&self, name: &str) -> Option<ObjectId> {
        self.reference(name)
    }

    fn references(&self) -> BTreeMap<String, ObjectId> {
        self.references()
    }

    fn unreadable_references(&self) -> Option<Unknown> {
        self.unreadable_references()
    }

    fn abandoned(&self) -> Vec<ObjectId> {
        self.abandoned()
    }

    fn previous_checkout(&self) -> Option<String> {
        self.previous_checkout()
    }

    fn stashes(&self) -> Vec<StashEntry> {
        self.stashes()
    }

    fn parents(&self, commit: ObjectId) -> Vec<ObjectId> {
        self.parents(commit)
    }

    fn subject(&self, commit: ObjectId) -> String {
        self.subject(commit)
    }

    fn merge_base(&self, one: ObjectId, other: ObjectId) -> Option<ObjectId> {
        self.merge_base(one, other)
    }

    fn only_on(&self, tip: ObjectId, holders: &[ObjectId]) -> Vec<ObjectId> {
        self.only_on(tip, holders)
    }

    fn was_squashed_into(&self, tip: ObjectId, branch: ObjectId) -> bool {
        self.was_squashed_into(tip, branch)
    }

    fn head_tree(&self) -> Option<ObjectId> {
        self.head_tree()
    }

    fn tree_of(&self, commit: ObjectId) -> Option<ObjectId> {
        self.tree_of(commit)
    }

    fn file_in(&self, tree: Option<ObjectId>, name: &[u8]) -> Option<ObjectId> {
        self.file_in(tree, name)
    }

    fn changes(&self, old: Option<ObjectId>, new: Option<ObjectId>) -> Vec<TreeChange> {
        self.changes(old, new)
    }

    fn stashed_files(&self, stash: ObjectId) -> Vec<TreeChange> {
        self.stashed_files(stash)
    }

    fn blob(&self, id: ObjectId) -> Option<Vec<u8>> {
        self.blob(id)
    }

    fn has_object(&self, id: ObjectId) -> bool {
        self.has_object(id)
    }

    fn state(&self, name: &[u8]) -> FileState {
        self.state(name)
    }

    fn tracks_files_in(&self, folder: &[u8]) -> bool {
        self.tracks_files_in(folder)
    }

    fn staged(&self, scope: &[u8]) -> BTreeSet<Name> {
        self.staged(scope)
    }

    fn touched(&self, scope: &[u8]) -> BTreeSet<Name> {
        self.touched(scope)
    }

    fn is_on_disk(&self, name: &[u8], id: ObjectId) -> bool {
        self.is_on_disk(name, id)
    }

    fn id_on_disk(&self, name: &[u8]) -> Option<ObjectId> {
        self.id_on_disk(name)
    }

    fn changed_lines(&self, name: &[u8], id: ObjectId) -> Option<(u32, u32)> {
        self.changed_lines(name, id)
    }
}
