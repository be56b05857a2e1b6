//! Turns what a rule wants kept into items and blobs, within the limits of size, count and time.

use std::collections::HashSet;
use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Instant;

use gateward_observe::git::Rescue;
use gateward_observe::{is_absent, os};
use walkdir::WalkDir;

use super::blobs::{Blob, Blobs, CLONE_BYTES};
use super::kept::Stamp;
use super::{Body, Item, Keep, KeepError, MAX_ITEMS, sqlite};

pub struct Capture<'a> {
    /// Without it, things are only measured.
    blobs: Option<&'a Blobs>,
    /// The folders between this one and a kept file are kept too, for their modes.
    root: &'a Path,
    /// Whether to go on after what doesn't fit or can't be read.
    lenient: bool,
    /// Whether a big file may turn out to need little room.
    may_clone: bool,
    max_bytes: u64,
    deadline: Instant,
    bytes: u64,
    count: usize,
    seen: HashSet<PathBuf>,
    items: Vec<Item>,
}

impl<'a> Capture<'a> {
    pub fn new(
        blobs: Option<&'a Blobs>,
        root: &'a Path,
        max_bytes: u64,
        deadline: Instant,
    ) -> Self {
        Self {
            blobs,
            root,
            lenient: false,
            may_clone: true,
            max_bytes,
            deadline,
            bytes: 0,
            count: 0,
            seen: HashSet::new(),
            items: Vec::new(),
        }
    }

    pub fn without_clones(self) -> Self {
        Self {
            may_clone: false,
            ..self
        }
    }

    pub fn all(mut self, what: &[Keep]) -> Result<Vec<Item>, KeepError> {
        what.iter().try_for_each(|keep| self.take(keep))?;
        Ok(self.items)
    }

    pub fn what_fits(mut self, what: &[Keep]) -> Vec<Item> {
        self.lenient = true;
        for keep in what {
            if matches!(
                self.take(keep),
                Err(KeepError::TooMany | KeepError::TooSlow)
            ) {
                break;
            }
        }
        self.items
    }

    fn take(&mut self, keep: &Keep) -> Result<(), KeepError> {
        let before = self.items.len();
        match keep {
            Keep::Path(path) => self.tree(path, &[])?,
            Keep::Folder { path, except } => self.tree(path, except)?,
            Keep::Git(rescue) => return self.git(rescue),
        }
        if self.items.len() > before {
            self.folders_above(keep.path());
        }
        Ok(())
    }

    fn folders_above(&mut self, path: &Path) {
        for folder in path.ancestors().skip(1) {
            if folder == self.root
                || !folder.starts_with(self.root)
                || !self.seen.insert(folder.to_owned())
            {
                return;
            }
            if let Ok(metadata) = fs::symlink_metadata(folder)
                && metadata.is_dir()
            {
                let mode = os::mode(&metadata);
                self.items.push(Item::new(folder, Body::Folder { mode }));
            }
        }
    }

    fn tree(&mut self, top: &Path, except: &[PathBuf]) -> Result<(), KeepError> {
        let except: HashSet<&Path> = except.iter().map(PathBuf::as_path).collect();
        let walk = WalkDir::new(top).follow_root_links(false).into_iter();
        for found in walk.filter_entry(|found| !except.contains(found.path())) {
            let taken = match found.and_then(|found| Ok((found.metadata()?, found.into_path()))) {
                Ok((metadata, path)) => self.entry(path, &metadata),
                Err(error) => Err(io::Error::from(error).into()),
            };
            match taken {
                Err(KeepError::Failed(error)) if is_absent(&error) => {}
                Err(KeepError::Failed(_) | KeepError::TooBig(_)) if self.lenient => {}
                taken => taken?,
            }
        }
        Ok(())
    }

    fn entry(&mut self, path: PathBuf, metadata: &Metadata) -> Result<(), KeepError> {
        if !self.seen.insert(path.clone()) {
            return Ok(());
        }
        let length = if metadata.is_file() {
            metadata.len()
        } else {
            0
        };
        let least = if self.may_clone {
            length.min(CLONE_BYTES)
        } else {
            length
        };
        self.spend(least)?;
        let Some(blobs) = self.blobs else {
            return Ok(());
        };
        let mode = os::mode(metadata);
        if metadata.is_dir() {
            self.items.push(Item::new(path, Body::Folder { mode }));
        } else if metadata.is_symlink() {
            let target = fs::read_link(&path)?;
            self.items.push(Item::new(path, Body::Link(target)));
        } else if metadata.is_file() {
            let room = self.max_bytes - self.bytes + least;
            let stored = match blobs.put_file(&path, metadata, room, self.deadline) {
                Err(KeepError::TooBig(_)) => {
                    self.bytes -= least;
                    return Err(KeepError::TooBig(self.max_bytes));
                }
                stored => stored?,
            };
            let stamp = match stored.blob {
                Blob::Cloned(_) => Some(Stamp::of(metadata)),
                Blob::Hashed(_) => {
                    self.bytes += length - least;
                    Stamp::if_settled(metadata)
                }
            };
            if stored.is_database {
                for side in sqlite::side_files(&path) {
                    self.tree(&side, &[])?;
                }
            }
            let body = Body::File {
                blob: stored.blob.to_string(),
                bytes: stored.bytes,
                mode,
                stamp,
            };
            self.items.push(Item::new(path, body));
        }
        Ok(())
    }

    fn git(&mut self, rescue: &Rescue) -> Result<(), KeepError> {
        let objects = rescue
            .objects(self.max_bytes - self.bytes)
            .map_err(|error| match error.kind() {
                io::ErrorKind::FileTooLarge => KeepError::TooBig(self.max_bytes),
                _ => error.into(),
            })?;
        self.spend(objects.len() as u64)?;
        if let Some(blobs) = self.blobs {
            let stored = blobs.put(objects.as_slice(), objects.len() as u64, self.deadline)?;
            let body = Body::Git {
                rescue: rescue.clone(),
                blob: stored.blob.to_string(),
                bytes: stored.bytes,
            };
            self.items.push(Item::new(&rescue.work_tree, body));
        }
        Ok(())
    }

    fn spend(&mut self, bytes: u64) -> Result<(), KeepError> {
        self.count += 1;
        if self.count > MAX_ITEMS {
            Err(KeepError::TooMany)
        } else if Instant::now() > self.deadline {
            Err(KeepError::TooSlow)
        } else if bytes > self.max_bytes - self.bytes {
            Err(KeepError::TooBig(self.max_bytes))
        } else {
            self.bytes += bytes;
            Ok(())
        }
    }
}
