//! The ignore rules as the earlier steps of a call leave them.
//!
//! An ignore file is a file like any other, so following it through the steps gives its content at each. That covers
//! `rm .gitignore && git clean -fd` as well as a `git stash` that takes back a new line in it.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use gateward_model::repository::{
    IgnoreFile, RepositoryFile, RepositoryView, folders_above, joined,
};
use gateward_model::{Content, EffectKind, Observation};

use super::Simulation;
use crate::Position;
use crate::git::operation::FileChange;
use crate::trace::{self, FileVersions, Version};

#[derive(Clone, Copy)]
pub enum IgnoreRules<'a> {
    AsFound,
    /// As they are just before this effect.
    At(&'a Simulation<'a>, Position),
}

/// What has been worked out about ignore files on one way.
#[derive(Default)]
pub struct IgnoreFiles {
    /// The first effect that may change one.
    first_change: OnceCell<Option<Position>>,
    contents: RefCell<BTreeMap<(PathBuf, Position), IgnoreContent>>,
}

#[derive(Clone)]
enum IgnoreContent {
    AsFound,
    Changed(Rc<[u8]>),
    Unknown,
}

impl IgnoreRules<'_> {
    pub fn may_have_changed(self) -> bool {
        match self {
            Self::AsFound => false,
            Self::At(simulation, position) => simulation
                .first_change_of_rules()
                .is_some_and(|first| first < position),
        }
    }

    /// None where that depends on content that isn't known.
    pub fn ignore(
        self,
        repository: &dyn RepositoryView,
        name: &[u8],
        is_folder: bool,
    ) -> Option<bool> {
        let mut changed = Vec::new();
        if let Self::At(simulation, position) = self
            && self.may_have_changed()
        {
            let folders = std::iter::once(&b""[..]).chain(folders_above(name));
            let per_folder = folders.map(|folder| joined(folder, b".gitignore"));
            for name in per_folder.chain([IgnoreFile::PRIVATE.to_vec()]) {
                match simulation.ignore_content(repository.path_of(&name), position) {
                    IgnoreContent::AsFound => {}
                    IgnoreContent::Changed(content) => changed.push(IgnoreFile { name, content }),
                    IgnoreContent::Unknown => return None,
                }
            }
        }
        Some(repository.ignores(name, is_folder, &changed))
    }

    pub fn ignore_file(self, file: &RepositoryFile) -> Option<bool> {
        self.ignore(&*file.repository, &file.name, false)
    }
}

impl Simulation<'_> {
    fn first_change_of_rules(&self) -> Option<Position> {
        *self.ignore_files.first_change.get_or_init(|| {
            let by_file_command = self.effects().find(|(_, effect)| match &effect.kind {
                EffectKind::Delete { path }
                | EffectKind::Write { path, .. }
                | EffectKind::Relocate { from: path, .. } => is_ignore_file(path),
                _ => false,
            });
            let operations = self.git.iter().flat_map(|git| &git.operations);
            let by_git = operations.filter(|operation| {
                !matches!(
                    operation.change,
                    FileChange::Stage(_) | FileChange::Commit { .. } | FileChange::Export { .. }
                )
            });
            by_git
                .map(|operation| operation.position)
                .chain(by_file_command.map(|(position, _)| position))
                .min()
        })
    }

    fn ignore_content(&self, path: PathBuf, position: Position) -> IgnoreContent {
        let key = (path, position);
        if let Some(known) = self.ignore_files.contents.borrow().get(&key) {
            return known.clone();
        }
        let content = self.follow_ignore_file(&key.0, position);
        let mut contents = self.ignore_files.contents.borrow_mut();
        contents.entry(key).or_insert(content).clone()
    }

    fn follow_ignore_file(&self, path: &Path, position: Position) -> IgnoreContent {
        let mut file = self.case.disk.file(path);
        // No git command touches what is in the git folder.
        if !path.ends_with(".gitignore") {
            file.in_repository = None;
        }
        let version = trace::versions_at(self, &file, position).work;
        if version == FileVersions::of(file.state).work {
            return IgnoreContent::AsFound;
        }
        let content = match version {
            None => Some(Vec::new()),
            // Nothing shows that a revision which isn't fetched yet has other rules.
            Some(Version::Disk | Version::Unknown) => return IgnoreContent::AsFound,
            Some(Version::Blob(id)) => file.in_repository.and_then(|file| file.repository.blob(id)),
            Some(Version::Written(at)) => self.content_written(at),
        };
        content.map_or(IgnoreContent::Unknown, |content| {
            IgnoreContent::Changed(content.into())
        })
    }

    fn content_written(&self, position: Position) -> Option<Vec<u8>> {
        let EffectKind::Write { content, .. } = &self.case.effects[position].kind else {
            return None;
        };
        match content {
            Content::Text(text) => Some(text.clone().into_bytes()),
            Content::CopyOf(from) => match self.case.disk.content(from) {
                Observation::Value(content) => Some(content),
                _ => None,
            },
            Content::Unknown => None,
        }
    }
}

fn is_ignore_file(path: &Path) -> bool {
    path.ends_with(".gitignore")
        || path.ends_with(".git/info/exclude")
        || path.ends_with(".git/info")
}
