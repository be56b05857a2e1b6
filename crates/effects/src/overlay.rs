//! The files as the earlier steps of the call have left them.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::{FileKind, World};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Entry {
    Gone,
    /// A folder that the call made, which holds only what the call put there.
    Folder,
    /// A file that the call wrote. `heir_of` is the file on disk whose content lives on in it.
    File {
        text: String,
        heir_of: Option<PathBuf>,
    },
    Link(PathBuf),
    /// What is on disk at `origin`. Unless `is_copy`, this is the only place that it has.
    Disk {
        origin: PathBuf,
        is_copy: bool,
    },
}

impl Entry {
    /// The file or folder on disk that would be lost with this entry.
    pub fn holds(&self) -> Option<&Path> {
        match self {
            Self::File { heir_of, .. } => heir_of.as_deref(),
            Self::Disk {
                origin,
                is_copy: false,
            } => Some(origin),
            _ => None,
        }
    }
}

pub struct Overlay<'w> {
    pub world: &'w dyn World,
    /// Nothing here lies below an entry other than a `Folder`.
    pub changed: BTreeMap<PathBuf, Entry>,
}

impl<'w> Overlay<'w> {
    pub fn new(world: &'w dyn World) -> Self {
        Self {
            world,
            changed: BTreeMap::new(),
        }
    }

    /// What stands at `path`. A `Disk` entry may name something that doesn't exist.
    pub fn entry(&self, path: &Path) -> Entry {
        match self.nearest_change(path) {
            None => Entry::Disk {
                origin: path.into(),
                is_copy: false,
            },
            Some((at, entry)) if at == path => entry.clone(),
            Some((at, Entry::Disk { origin, is_copy })) => Entry::Disk {
                origin: origin.join(path.strip_prefix(at).unwrap_or(path)),
                is_copy: *is_copy,
            },
            Some(_) => Entry::Gone,
        }
    }

    pub fn kind(&self, path: &Path) -> Option<FileKind> {
        if self.changed.is_empty() {
            self.world.kind(path)
        } else {
            self.kind_of(&self.entry(path))
        }
    }

    pub fn is_folder(&self, path: &Path) -> bool {
        self.kind(path) == Some(FileKind::Folder)
    }

    /// Whether the call itself made `path` or a folder above it, so that the disk has no say.
    pub fn is_settled(&self, path: &Path) -> bool {
        !matches!(self.entry(path), Entry::Disk { .. })
    }

    /// What a folder holds, by name.
    pub fn list(&self, folder: &Path) -> BTreeMap<OsString, FileKind> {
        let mut entries: BTreeMap<_, _> = match self.entry(folder) {
            Entry::Disk { origin, .. } => self.world.list(&origin).into_iter().collect(),
            _ => BTreeMap::new(),
        };
        for (path, entry) in self
            .changes_below(folder)
            .filter(|(path, _)| path.parent() == Some(folder))
        {
            let name = path.file_name().unwrap_or_default().to_owned();
            match self.kind_of(entry) {
                Some(kind) => entries.insert(name, kind),
                None => entries.remove(&name),
            };
        }
        entries
    }

    pub fn changes_below<'a>(
        &'a self,
        folder: &'a Path,
    ) -> impl Iterator<Item = (&'a PathBuf, &'a Entry)> {
        let after = (
            std::ops::Bound::Excluded(folder),
            std::ops::Bound::Unbounded,
        );
        self.changed
            .range::<Path, _>(after)
            .take_while(move |(path, _)| path.starts_with(folder))
    }

    /// Replaces whatever stands at and below `path`.
    pub fn set(&mut self, path: &Path, entry: Entry) {
        // A moved or copied folder is opened up first, so that each `Disk` entry still stands for all of its origin.
        while let Some((folder, Entry::Disk { origin, is_copy })) =
            path.parent().and_then(|up| self.nearest_change(up))
        {
            let (folder, origin, is_copy) = (folder.to_owned(), origin.clone(), *is_copy);
            for (name, _) in self.world.list(&origin) {
                self.changed.insert(
                    folder.join(&name),
                    Entry::Disk {
                        origin: origin.join(name),
                        is_copy,
                    },
                );
            }
            self.changed.insert(folder, Entry::Folder);
        }
        for below in self
            .changes_below(path)
            .map(|(below, _)| below.clone())
            .collect::<Vec<_>>()
        {
            self.changed.remove(&below);
        }
        self.changed.insert(path.into(), entry);
    }

    fn nearest_change<'a>(&'a self, path: &'a Path) -> Option<(&'a Path, &'a Entry)> {
        path.ancestors()
            .find_map(|above| Some((above, self.changed.get(above)?)))
    }

    fn kind_of(&self, entry: &Entry) -> Option<FileKind> {
        match entry {
            Entry::Gone => None,
            Entry::Folder => Some(FileKind::Folder),
            Entry::File { .. } => Some(FileKind::File),
            Entry::Link(target) => Some(FileKind::Link(target.clone())),
            Entry::Disk { origin, .. } => self.world.kind(origin),
        }
    }
}
