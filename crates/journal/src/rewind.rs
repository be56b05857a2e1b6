//! The work tree as it was just before a prompt: a commit, with that prompt's checkpoint laid over it.

use std::collections::BTreeSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::rc::Rc;

use gateward_model::Reach;
use gateward_observe::git::gix::objs::tree::EntryKind;
use gateward_observe::git::{self, Found, ObjectId, Repository, Survey};
use gateward_observe::{Project, os};
use gateward_settings::StoreSettings;

use crate::catalog::{self, Name, TICK};
use crate::store::{
    Blob, Body, Change, Item, KeepError, Kept, Listed, Purpose, Restored, Store, is_within,
};
use crate::undo::Plan;
use crate::unsaved::Unsaved;

#[derive(Debug, thiserror::Error)]
pub enum RewindError {
    #[error("git no longer has the commit {0}, which was checked out at that prompt")]
    CommitGone(String),
    #[error("{}: {error}", path.display())]
    Unreadable { path: PathBuf, error: io::Error },
}

/// The project's prompts, newest first, as the checkpoints that were taken at them.
pub fn prompts(project: &Project, store: &Store) -> impl Iterator<Item = Listed> + use<> {
    let is_here = Listed::belongs_to(&project.root);
    store.list().into_iter().filter(move |copy| {
        copy.purpose == Purpose::Checkpoint
            && is_here(copy)
            && copy.header().is_ok_and(|header| header.prompt.is_some())
    })
}

/// Reads the work trees of one project.
pub struct Trees<'a> {
    project: &'a Project,
    limits: &'a StoreSettings,
    store: Store<'a>,
    survey: Survey<'a>,
    repository: Option<Rc<Repository>>,
}

impl<'a> Trees<'a> {
    pub fn of(project: &'a Project, limits: &'a StoreSettings) -> Self {
        let survey = Survey::of(project);
        Self {
            project,
            limits,
            store: Store::of(project, limits),
            repository: survey.repository(&project.root),
            survey,
        }
    }

    /// The git tree under a checkpoint.
    fn tree(&self, kept: &Kept) -> Result<Option<ObjectId>, RewindError> {
        let Some(hex) = kept.header.prompt.as_ref().and_then(|it| it.head.as_ref()) else {
            return Ok(None);
        };
        let commit = ObjectId::from_hex(hex.as_bytes()).ok();
        let tree = commit.and_then(|commit| self.repository.as_ref()?.tree_of(commit));
        tree.map(Some)
            .ok_or_else(|| RewindError::CommitGone(hex.clone()))
    }

    fn changed_between(&self, old: Option<ObjectId>, new: Option<ObjectId>) -> BTreeSet<PathBuf> {
        let changes = self
            .repository
            .iter()
            .flat_map(|it| it.changes_with_modes(old, new));
        changes.map(|change| self.path(&change.name)).collect()
    }

    fn path(&self, name: &[u8]) -> PathBuf {
        catalog::path_of(&self.project.root, name)
    }

    fn name(&self, path: &Path) -> Name {
        catalog::name_of(&self.project.root, path)
    }

    /// The files that differ between two checkpoints.
    pub fn between(&self, older: &Kept, newer: &Kept) -> Result<Vec<PathBuf>, RewindError> {
        let (old_tree, new_tree) = (self.tree(older)?, self.tree(newer)?);
        let mut paths = self.changed_between(old_tree, new_tree);
        for (one, other) in [(older, newer), (newer, older)] {
            let mut others = other.items.iter().peekable();
            for item in one.items.iter().filter(|item| !item.is_folder()) {
                while others
                    .next_if(|it| it.path.as_os_str() != item.path && it.path < item.path)
                    .is_some()
                {}
                if others
                    .peek()
                    .is_none_or(|other| !other.body.is_same(&item.body))
                {
                    paths.insert(item.path.clone());
                }
            }
        }
        let id = |kept: &Kept, tree, path: &Path| {
            let repository = self.repository.as_ref()?;
            match kept.item(path) {
                Some(item) => {
                    repository.id_of(&self.store.content(&Change::new(item.clone())).ok()??)
                }
                None => repository.file_in(tree, &self.name(path)),
            }
        };
        let differs = |path: &PathBuf| match (older.item(path), newer.item(path)) {
            (Some(old), Some(new)) => !old.body.is_same(&new.body),
            _ if self.repository.is_none() => true,
            _ => id(older, old_tree, path) != id(newer, new_tree, path),
        };
        Ok(paths.into_iter().filter(differs).collect())
    }

    /// What it takes to make the work tree, or the part of it in `only`, as it was at the checkpoint.
    pub fn plan(&self, kept: Kept, only: &[PathBuf]) -> Result<Plan, RewindError> {
        let tree = self.tree(&kept)?;
        let head = self.repository.as_ref().and_then(|it| it.head_tree());
        let mut paths = self.changed_between(tree, head);
        paths.extend(self.unsaved_now());
        let mut changes = kept.changes(only);
        let left_out: Vec<PathBuf> = (kept.header.prompt.iter())
            .flat_map(|prompt| &prompt.left_out)
            .map(|name| self.path(name.as_bytes()))
            .collect();
        let taken = kept.header.time.as_nanosecond() as catalog::Time;
        let mut committed = Committed::default();
        for path in paths {
            if !is_within(&path, only) || kept.item(&path).is_some_and(|it| !it.is_folder()) {
                continue;
            }
            let unreadable = |error| RewindError::Unreadable {
                path: path.clone(),
                error,
            };
            let now = fs::symlink_metadata(&path).ok().filter(|it| !it.is_dir());
            let is_left_out = left_out.iter().any(|gap| path.starts_with(gap));
            match self.source_of(&path, tree) {
                _ if left_out.contains(&path) => {}
                Some((repository, tree)) => {
                    changes.extend(
                        committed
                            .change(&repository, tree, &path)
                            .map_err(unreadable)?,
                    );
                }
                // The checkpoint says nothing of what it left out, or took for build output.
                None if now.is_some_and(|now| !is_left_out && os::changed(&now) + TICK > taken) => {
                    changes.push(Change::new(Item::new(path, Body::Absent)));
                }
                None => {}
            }
        }
        changes.sort_by(|one, other| one.item.path.cmp(&other.item.path));
        Ok(Plan { kept, changes })
    }

    /// The tree that had the file. Where a submodule's HEAD was isn't recorded, so its present one stands in.
    fn source_of(&self, path: &Path, tree: Option<ObjectId>) -> Option<(Rc<Repository>, ObjectId)> {
        let repository = self.survey.repository(path.parent()?)?;
        let tree = if repository.top == self.project.root {
            tree?
        } else {
            repository.head_tree()?
        };
        repository.file_in(Some(tree), &catalog::name_of(&repository.top, path))?;
        Some((repository, tree))
    }

    /// The journal's full look, and where that had to leave a folder out, git's own untracked files there.
    fn unsaved_now(&self) -> Vec<PathBuf> {
        let Unsaved { files, gaps, .. } = Unsaved::find(self.project, &self.survey);
        let mut paths: Vec<PathBuf> = files.into_iter().map(|file| file.path).collect();
        if let Some(repository) = &self.repository {
            let mut found = Found::default();
            for gap in gaps
                .iter()
                .filter(|gap| !repository.ignores(&self.name(gap), true))
            {
                self.survey
                    .unsaved_in(repository, &self.name(gap), Reach::Untracked, &mut found);
            }
            paths.extend(found.files.into_iter().map(|file| file.path));
        }
        paths
    }

    /// Carries out a plan. What it overwrites becomes the newest loss, so that `undo` takes the rewind back.
    pub fn rewind(&self, plan: &Plan, label: &str) -> Result<Restored, KeepError> {
        plan.restore(self.project, self.limits, Purpose::Rewind, label)
    }
}

/// Reads files from commits as a checkout would write them.
#[derive(Default)]
struct Committed {
    opened: Option<(PathBuf, git::gix::Repository)>,
}

impl Committed {
    /// None if the file on disk is already as the tree has it.
    fn change(
        &mut self,
        repository: &Repository,
        tree: ObjectId,
        path: &Path,
    ) -> io::Result<Option<Change>> {
        if self
            .opened
            .as_ref()
            .is_none_or(|(top, _)| *top != repository.top)
        {
            let opened = git::open(&repository.top).map_err(io::Error::other)?;
            self.opened = Some((repository.top.clone(), opened));
        }
        let inside = path.strip_prefix(&repository.top).unwrap_or(path);
        let find = |git: &git::gix::Repository| {
            let entry = git
                .find_tree(tree)
                .ok()?
                .lookup_entry_by_path(inside)
                .ok()??;
            Some((entry.mode().kind(), entry.object_id()))
        };
        let missing = || io::Error::other("git doesn't have its content");
        let (kind, id) = self
            .opened
            .as_ref()
            .and_then(|(_, git)| find(git))
            .ok_or_else(missing)?;
        let mut content = repository.blob(id).ok_or_else(missing)?;
        if kind == EntryKind::Link {
            let item = Item::new(path, Body::Link(os::path_from_bytes(&content)));
            return Ok((!item.is_on_disk()).then(|| Change::new(item)));
        }
        if may_convert(repository, path) {
            content = checked_out(&repository.top, inside, id)?;
        }
        // Git knows only whether a file can be run.
        let now = fs::symlink_metadata(path)
            .ok()
            .filter(fs::Metadata::is_file);
        let mode = now.map_or(0o644, |now| os::mode(&now));
        let mode = match (kind, mode & 0o100) {
            _ if repository.flag("core.fileMode") == Some(false) => mode,
            (EntryKind::BlobExecutable, 0) => mode | (mode & 0o444) >> 2,
            (EntryKind::Blob, 0o100) => mode & !0o111,
            _ => mode,
        };
        let body = Body::File {
            blob: Blob::of(&content).to_string(),
            bytes: content.len() as u64,
            mode,
            stamp: None,
        };
        let item = Item::new(path, body);
        Ok((!item.is_on_disk()).then(|| Change {
            committed: Some(content),
            ..Change::new(item)
        }))
    }
}

/// Whether a checkout may convert line endings or run a filter, such as that of Git LFS.
fn may_convert(repository: &Repository, path: &Path) -> bool {
    let folders = path.ancestors().skip(1);
    let folders = folders.take_while(|folder| folder.starts_with(&repository.top));
    let mut attributes = folders.map(|folder| folder.join(".gitattributes"));
    let converts = |file: PathBuf| {
        let text = fs::read_to_string(file).unwrap_or_default();
        let words = ["crlf", "filter=", "ident", "working-tree-encoding"];
        words.iter().any(|word| text.contains(word)) || (cfg!(windows) && text.contains("text"))
    };
    repository.flag("core.autocrlf") == Some(true)
        || repository.setting("core.eol").as_deref() == Some("crlf")
        || attributes.any(converts)
}

/// Only git can run its filters. This is the user's own command, and never the hook.
fn checked_out(top: &Path, inside: &Path, id: ObjectId) -> io::Result<Vec<u8>> {
    let mut git = Command::new("git");
    git.arg("-C")
        .arg(top)
        .args(["cat-file", "--filters", "--path"]);
    let output = git.arg(inside).arg(id.to_string()).output()?;
    if !output.status.success() {
        return Err(io::Error::other(
            String::from_utf8_lossy(&output.stderr).into_owned(),
        ));
    }
    Ok(output.stdout)
}
