//! Brings a copy back. What is in the way is kept first, and each file appears by a rename, so a restore that is cut
//! short loses nothing and can be run again.

use std::fs::{self, DirBuilder, File, OpenOptions, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::Serialize;

use super::capture::Capture;
use super::{Body, Item, Keep, KeepError, Kept, Purpose, Store, fresh_id, hash_file};
use gateward_observe::state::open_private;

/// One name for every draft, so that the next restore clears away what a killed one left.
const DRAFT: &str = ".gateward-undo";

/// An item whose original is no longer as it was kept.
#[derive(Debug, Clone)]
pub struct Change {
    pub item: Item,
    /// Nothing is in its place.
    pub gone: bool,
}

#[derive(Debug, Default, Serialize)]
pub struct Restored {
    /// How many files, links and folders came back.
    pub paths: usize,
    /// A sentence for each branch, tag, stash and staged file.
    pub git: Vec<String>,
    /// The id of the copy of what was overwritten.
    pub displaced: Option<String>,
    pub failures: Vec<String>,
}

impl Kept {
    /// What a restore would bring back, of all the copy or of what lies in `only`.
    pub fn changes(&self, only: &[PathBuf]) -> Vec<Change> {
        let mut changes = Vec::new();
        // What a link now shows in a lost folder's place is not the folder's content.
        let mut lost_folder: Option<&Path> = None;
        for item in self
            .items
            .iter()
            .filter(|item| only.is_empty() || only.iter().any(|path| item.path.starts_with(path)))
        {
            let in_lost_folder = lost_folder.is_some_and(|folder| item.path.starts_with(folder));
            if in_lost_folder || !item.is_on_disk() {
                let now = fs::symlink_metadata(&item.path)
                    .ok()
                    .filter(|_| !in_lost_folder);
                if matches!(item.body, Body::Folder { .. })
                    && !in_lost_folder
                    && !now.as_ref().is_some_and(fs::Metadata::is_dir)
                {
                    lost_folder = Some(&item.path);
                }
                changes.push(Change {
                    item: item.clone(),
                    gone: now.is_none() || item.is_git(),
                });
            }
        }
        changes
    }
}

impl Store<'_> {
    /// Changes nothing when what it would overwrite can't be kept.
    pub fn restore(&self, kept: &Kept, changes: &[Change]) -> Result<Restored, KeepError> {
        let _against_pruning = self.shared_lock()?;
        let one_at_a_time = open_private(
            &self.folder.join("undo.lock"),
            OpenOptions::new().write(true),
        )?;
        one_at_a_time.lock()?;
        let displaced = self.keep_displaced(kept, changes)?;
        let mut restored = Restored {
            displaced,
            ..Restored::default()
        };
        let (git, paths): (Vec<&Item>, Vec<&Item>) = changes
            .iter()
            .map(|change| &change.item)
            .partition(|item| item.is_git());
        let mut failures = Vec::new();
        let mut fail = |item: &Item, error: io::Error| {
            failures.push(format!("{}: {error}", item.describe(self.project)))
        };
        for item in &paths {
            match self.put_back(item) {
                Ok(()) => restored.paths += 1,
                Err(error) => fail(item, error),
            }
        }
        // Last and innermost first, because a folder's mode may forbid writing in it.
        for item in paths.iter().rev().filter(|item| item.path.is_dir()) {
            if let Body::Folder { mode } = item.body {
                fs::set_permissions(&item.path, Permissions::from_mode(mode))
                    .unwrap_or_else(|error| fail(item, error));
            }
        }
        // Stashes were kept newest first, and each comes back on top. A restored `.git` may have them all already.
        for item in git.into_iter().rev().filter(|item| !item.is_on_disk()) {
            if let Body::Git { rescue, blob, .. } = &item.body {
                match self
                    .verified(blob)
                    .and_then(fs::read)
                    .and_then(|objects| rescue.restore(&objects))
                {
                    Ok(sentence) => restored.git.push(sentence),
                    Err(error) => fail(item, error),
                }
            }
        }
        Ok(Restored {
            failures,
            ..restored
        })
    }

    fn keep_displaced(&self, kept: &Kept, changes: &[Change]) -> Result<Option<String>, KeepError> {
        let displaced = |Change { item, gone }: &Change| match &item.body {
            Body::Git { rescue, .. } => rescue.displaced().map(Keep::Git),
            _ if *gone => obstacle(&item.path).map(|path| Keep::Path(path.into())),
            Body::Folder { .. } if is_folder(&item.path) => None,
            _ => Some(Keep::Path(item.path.clone())),
        };
        let what: Vec<Keep> = changes.iter().filter_map(displaced).collect();
        let (blobs, no_hurry) = (self.blobs(), Instant::now() + Duration::from_secs(3600));
        let items = Capture::new(Some(&blobs), self.limits.max_bytes() / 2, no_hurry).all(&what)?;
        let label = format!("gateward undo {}", kept.header.id);
        Ok(self
            .record(Purpose::Undo, &fresh_id(), &label, items, &blobs)?
            .map(|kept| kept.header.id))
    }

    fn put_back(&self, item: &Item) -> io::Result<()> {
        let (path, folder) = (&item.path, item.path.parent().unwrap_or(&item.path));
        if let Some(obstacle) = obstacle(path) {
            fs::remove_file(obstacle)?;
        }
        fs::create_dir_all(folder)?;
        let draft = folder.join(DRAFT);
        fs::remove_file(&draft).ok();
        let drafted = match &item.body {
            Body::File { blob, mode, .. } => self
                .verified(blob)
                .and_then(|blob| copy(&blob, &draft, *mode)),
            Body::Link(target) => symlink(target, &draft),
            Body::Folder { .. } if is_folder(path) => {
                return fs::set_permissions(path, Permissions::from_mode(0o700));
            }
            Body::Folder { .. } => {
                return fs::remove_file(path)
                    .or(Ok(()))
                    .and_then(|()| DirBuilder::new().mode(0o700).create(path));
            }
            Body::Git { .. } => return Ok(()),
        };
        let cleared = drafted.and_then(|()| {
            if is_folder(path) {
                fs::remove_dir_all(path)
            } else {
                Ok(())
            }
        });
        cleared
            .and_then(|()| fs::rename(&draft, path))
            .inspect_err(|_| drop(fs::remove_file(&draft)))
    }

    fn verified(&self, blob: &str) -> io::Result<PathBuf> {
        let path = self.blob(blob);
        if hash_file(&path)? == blob {
            Ok(path)
        } else {
            Err(io::Error::other("its copy is damaged"))
        }
    }
}

fn copy(from: &Path, to: &Path, mode: u32) -> io::Result<()> {
    let mut file = OpenOptions::new()
        .write(true)
        .create_new(true)
        .mode(0o600)
        .open(to)?;
    io::copy(&mut File::open(from)?, &mut file)?;
    file.set_permissions(Permissions::from_mode(mode))
}

fn is_folder(path: &Path) -> bool {
    fs::symlink_metadata(path).is_ok_and(|about| about.is_dir())
}

/// A file or a dead link that stands where a folder above `path` must be.
fn obstacle(path: &Path) -> Option<&Path> {
    path.ancestors()
        .skip(1)
        .find(|above| above.symlink_metadata().is_ok())
        .filter(|above| !above.is_dir())
}
