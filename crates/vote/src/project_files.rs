//! The project's files as a change leaves them, for checks that must look beyond the change.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::Path;
use std::rc::Rc;

use gateward_observe::read_text;

use crate::change::{Change, Status, Tree, plain_text};
use crate::git::{Blob, Git};
use crate::source_text::folder;

pub(crate) struct ProjectFiles<'a> {
    root: &'a Path,
    tree: Tree,
    change: &'a Change,
    /// The paths in the index or the commit, listed when first needed. The work tree runs no program.
    stored: OnceCell<BTreeSet<String>>,
    texts: RefCell<HashMap<String, Option<Rc<str>>>>,
}

impl<'a> ProjectFiles<'a> {
    pub fn new(root: &'a Path, tree: Tree, change: &'a Change) -> Self {
        Self {
            root,
            tree,
            change,
            stored: OnceCell::new(),
            texts: RefCell::default(),
        }
    }

    /// None for the work tree, and where git can't list the files. The disk then stands in.
    fn stored(&self) -> Option<&BTreeSet<String>> {
        let arguments: &[&str] = match &self.tree {
            Tree::Worktree => return None,
            Tree::Index => &["ls-files", "-z"],
            Tree::Commit(id) => &["ls-tree", "-r", "-z", "--name-only", id],
        };
        let paths = self.stored.get_or_init(|| {
            let listed = Git { root: self.root }.text(arguments).unwrap_or_default();
            listed.split_terminator('\0').map(str::to_owned).collect()
        });
        (!paths.is_empty()).then_some(paths)
    }

    fn is_gone(&self, path: &str) -> bool {
        match self.change.file(path) {
            Some(file) => file.status == Status::Deleted,
            None => self.change.files.iter().any(|file| file.old_path == path),
        }
    }

    /// Whether there is a file or a folder at this path.
    pub fn exists(&self, path: &str) -> bool {
        if self.is_gone(path) {
            return false;
        }
        let inside = format!("{path}/");
        let is_here = |own: &str| own == path || own.starts_with(&inside);
        let mut written = self
            .change
            .files
            .iter()
            .filter(|file| file.status != Status::Deleted);
        written.any(|file| is_here(&file.path))
            || match self.stored() {
                Some(paths) => {
                    paths.contains(path)
                        || paths
                            .range(inside.clone()..)
                            .next()
                            .is_some_and(|it| is_here(it))
                }
                None => self.root.join(path).symlink_metadata().is_ok(),
            }
    }

    pub fn read(&self, path: &str) -> Option<Rc<str>> {
        let mut texts = self.texts.borrow_mut();
        texts
            .entry(path.into())
            .or_insert_with(|| self.load(path).map(Rc::from))
            .clone()
    }

    fn load(&self, path: &str) -> Option<String> {
        if self.is_gone(path) || path.contains('\n') {
            return None;
        }
        if let Some(file) = self.change.file(path).filter(|file| file.unread.is_none()) {
            return (!file.partial).then(|| file.after.clone());
        }
        let name = match (&self.tree, self.stored()) {
            (_, None) => return Some(plain_text(read_text(&self.root.join(path))?.as_bytes())),
            (_, Some(paths)) if !paths.contains(path) => return None,
            (Tree::Commit(id), _) => format!("{id}:{path}"),
            _ => format!(":0:{path}"),
        };
        match (Git { root: self.root }).blobs(&[name]).ok()?.pop()? {
            Blob::Bytes(bytes) => Some(plain_text(&bytes)),
            _ => None,
        }
    }

    /// The paths of the files and folders right inside a folder.
    pub fn list(&self, parent: &str) -> BTreeSet<String> {
        let prefix = joined(parent, "");
        let child = |path: &str| {
            Some(joined(
                parent,
                path.strip_prefix(&prefix)?.split('/').next()?,
            ))
        };
        let mut paths: BTreeSet<_> = match self.stored() {
            Some(paths) => paths
                .range(prefix.clone()..)
                .map_while(|path| child(path))
                .collect(),
            None => {
                let entries = fs::read_dir(self.root.join(parent))
                    .into_iter()
                    .flatten()
                    .flatten();
                entries
                    .map(|entry| joined(parent, &entry.file_name().to_string_lossy()))
                    .collect()
            }
        };
        paths.extend(
            self.change
                .files
                .iter()
                .filter_map(|file| child(&file.path)),
        );
        paths.retain(|path| !self.is_gone(path));
        paths
    }
}

pub(crate) fn joined(folder: &str, name: &str) -> String {
    if folder.is_empty() {
        name.into()
    } else {
        format!("{folder}/{name}")
    }
}

/// The folders around a path, from the nearest to the root.
pub(crate) fn folders_around(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder(path)), |inner| {
        (!inner.is_empty()).then(|| folder(inner))
    })
}

/// Where a relative path leads from a folder. None outside the project.
pub(crate) fn resolved(folder: &str, relative: &str) -> Option<String> {
    let mut names = Vec::new();
    for name in folder.split('/').chain(relative.split('/')) {
        match name {
            "" | "." => {}
            ".." => drop(names.pop()?),
            _ => names.push(name),
        }
    }
    Some(names.join("/"))
}
