//! Turns what a rule wants kept into items and blobs, within the limits of size, count and time.

use std::collections::HashSet;
use std::fs::{self, File, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Instant;

use walkdir::WalkDir;

use gateward_observe::is_absent;

use super::blobs::Blobs;
use super::kept::{Stamp, permissions};
use super::{Body, Item, Keep, KeepError, Kept, MAX_ITEMS};
use gateward_observe::git::Rescue;

pub struct Capture<'a> {
    /// Without it, things are only measured.
    blobs: Option<&'a Blobs>,
    previous: Option<&'a Kept>,
    /// Whether to go on after what doesn't fit or can't be read.
    lenient: bool,
    max_bytes: u64,
    deadline: Instant,
    bytes: u64,
    count: usize,
    seen: HashSet<PathBuf>,
    items: Vec<Item>,
}

impl<'a> Capture<'a> {
    pub fn new(blobs: Option<&'a Blobs>, max_bytes: u64, deadline: Instant) -> Self {
        let (seen, items) = Default::default();
        Self {
            blobs,
            previous: None,
            lenient: false,
            max_bytes,
            deadline,
            bytes: 0,
            count: 0,
            seen,
            items,
        }
    }

    pub fn all(mut self, what: &[Keep]) -> Result<Vec<Item>, KeepError> {
        what.iter().try_for_each(|keep| self.take(keep))?;
        Ok(self.sorted())
    }

    pub fn what_fits(mut self, what: &[Keep], previous: Option<&'a Kept>) -> Vec<Item> {
        (self.previous, self.lenient) = (previous, true);
        for keep in what {
            if matches!(
                self.take(keep),
                Err(KeepError::TooMany | KeepError::TooSlow)
            ) {
                break;
            }
        }
        self.sorted()
    }

    fn sorted(mut self) -> Vec<Item> {
        self.items.sort_by(|one, other| one.path.cmp(&other.path));
        self.items
    }

    fn take(&mut self, keep: &Keep) -> Result<(), KeepError> {
        match keep {
            Keep::Path(path) => self.tree(path, &[]),
            Keep::Folder { path, except } => self.tree(path, except),
            Keep::Git(rescue) => self.git(rescue),
        }
    }

    fn tree(&mut self, top: &Path, except: &[PathBuf]) -> Result<(), KeepError> {
        let except: HashSet<&Path> = except.iter().map(PathBuf::as_path).collect();
        let walk = WalkDir::new(top).follow_root_links(false).into_iter();
        for found in walk.filter_entry(|found| !except.contains(found.path())) {
            let found = found.and_then(|found| Ok((found.metadata()?, found.into_path())));
            let taken = found
                .map_err(|error| io::Error::from(error).into())
                .and_then(|(about, path)| self.entry(path, &about));
            match taken {
                Err(KeepError::Failed(error)) if is_absent(&error) => {}
                Err(KeepError::Failed(_) | KeepError::TooBig(_)) if self.lenient => {}
                taken => taken?,
            }
        }
        Ok(())
    }

    fn entry(&mut self, path: PathBuf, about: &Metadata) -> Result<(), KeepError> {
        if !self.seen.insert(path.clone()) {
            return Ok(());
        }
        self.spend(if about.is_file() { about.len() } else { 0 })?;
        let Some(blobs) = self.blobs else {
            return Ok(());
        };
        let mode = permissions(about);
        let body = if about.is_dir() {
            Body::Folder { mode }
        } else if about.is_symlink() {
            Body::Link(fs::read_link(&path)?)
        } else if !about.is_file() {
            // A pipe, a socket or a device holds no work.
            return Ok(());
        } else if let Some(Item {
            body: body @ Body::File { stamp, .. },
            ..
        }) = self.previous.and_then(|kept| kept.item(&path))
            && *stamp == Some(Stamp::of(about))
        {
            body.clone()
        } else {
            let named = |error: io::Error| {
                io::Error::new(error.kind(), format!("{}: {error}", path.display()))
            };
            let (blob, bytes) = blobs.put(
                File::open(&path).map_err(named)?,
                about.len(),
                self.deadline,
            )?;
            Body::File {
                blob,
                bytes,
                mode,
                stamp: Stamp::if_settled(about),
            }
        };
        self.items.push(Item { path, body });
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
            let (blob, bytes) =
                blobs.put(objects.as_slice(), objects.len() as u64, self.deadline)?;
            self.items.push(Item {
                path: rescue.work_tree.clone(),
                body: Body::Git {
                    rescue: rescue.clone(),
                    blob,
                    bytes,
                },
            });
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
