//! Brings a copy back. What is in the way is kept first, and each file appears by a rename, so a restore that is cut
//! short loses nothing and can be run again.

use std::collections::HashSet;
use std::fs::{self, File, OpenOptions};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use gateward_observe::git::Survey;
use gateward_observe::{is_absent, os};
use serde::Serialize;

use super::blobs::is_clone;
use super::{Body, Item, Keep, KeepError, Kept, Purpose, Store, fresh_id, has_content, sqlite};

/// One name for every draft, so that the next restore clears away what a killed one left.
const DRAFT: &str = ".gateward-undo";

/// An item whose original is no longer as it was kept.
#[derive(Debug, Clone)]
pub struct Change {
    pub item: Item,
    /// Nothing is in its place.
    pub gone: bool,
    /// The content of a file that git holds, and not the store.
    pub committed: Option<Vec<u8>>,
}

#[derive(Debug, Default, Serialize)]
pub struct Restored {
    /// How many files and links were put back or taken away.
    pub paths: usize,
    /// A sentence for each branch, tag, stash and staged file.
    pub git: Vec<String>,
    /// The id of the copy of what was overwritten.
    pub displaced: Option<String>,
    pub failures: Vec<String>,
}

impl Change {
    pub fn new(item: Item) -> Self {
        Self {
            gone: item.is_git() || item.path.symlink_metadata().is_err(),
            item,
            committed: None,
        }
    }
}

impl Kept {
    /// What a restore would bring back, of all the copy or of what lies in `only`.
    pub fn changes(&self, only: &[PathBuf]) -> Vec<Change> {
        self.changes_among(|item| is_within(&item.path, only))
    }

    /// The same for the files that `is_wanted` picks, with the folders that they need and their side files.
    pub fn changes_among(&self, is_wanted: impl Fn(&Item) -> bool) -> Vec<Change> {
        let mut changes = Vec::new();
        // What a link now shows in a lost folder's place is not the folder's content.
        let mut lost_folder: Option<&Path> = None;
        for (index, item) in self.items.iter().enumerate() {
            let in_lost_folder = lost_folder.is_some_and(|folder| item.path.starts_with(folder));
            let is_lost = if item.is_folder() {
                let mut inside = self.items[index..]
                    .iter()
                    .take_while(|inner| inner.path.starts_with(&item.path));
                let is_lost = in_lost_folder || !is_folder(&item.path);
                if is_lost && !in_lost_folder {
                    lost_folder = Some(&item.path);
                }
                (is_lost && inside.any(&is_wanted)) || (is_wanted(item) && !item.is_on_disk())
            } else if in_lost_folder {
                is_wanted(item) && item.body != Body::Absent
            } else {
                is_wanted(item) && !item.is_on_disk()
            };
            if is_lost {
                let mut change = Change::new(item.clone());
                change.gone |= in_lost_folder;
                changes.push(change);
            }
        }
        self.add_empty_folders(&mut changes);
        self.add_side_files(&mut changes);
        changes
    }

    /// Those that went from beside what comes back. Without its empty `refs`, a `.git` is no repository.
    fn add_empty_folders(&self, changes: &mut Vec<Change>) {
        fn above(item: &Item) -> impl Iterator<Item = &Path> {
            item.path.ancestors()
        }
        let files = self.items.iter().filter(|item| !item.is_folder());
        let filled: HashSet<&Path> = files.flat_map(above).collect();
        let mut wanted: HashSet<&Path> = changes.iter().flat_map(|it| above(&it.item)).collect();
        let mut added = Vec::new();
        for item in &self.items {
            if !filled.contains(&*item.path)
                && item.path.parent().is_some_and(|it| wanted.contains(it))
                && wanted.insert(&item.path)
                && item.path.symlink_metadata().is_err()
            {
                added.push(Change::new(item.clone()));
            }
        }
        changes.append(&mut added);
    }

    /// A database comes back with its own side files and no others, which would corrupt it.
    fn add_side_files(&self, changes: &mut Vec<Change>) {
        let mut added = Vec::new();
        for change in changes.iter().filter(|change| change.item.is_file()) {
            for path in sqlite::side_files(&change.item.path) {
                let item = match self.item(&path) {
                    Some(item) => item.clone(),
                    None if path.exists() && sqlite::is_database_file(&change.item.path) => {
                        Item::new(path, Body::Absent)
                    }
                    None => continue,
                };
                if !item.is_on_disk() && changes.iter().all(|other| other.item != item) {
                    added.push(Change::new(item));
                }
            }
        }
        changes.append(&mut added);
    }
}

/// Whether `path` lies in one of `only`. An empty list takes in everything.
pub fn is_within(path: &Path, only: &[PathBuf]) -> bool {
    only.is_empty() || only.iter().any(|wanted| path.starts_with(wanted))
}

impl Store<'_> {
    /// Changes nothing when it would overwrite work that can't be kept. That work is kept as `purpose` and `label`.
    pub(crate) fn restore(
        &self,
        changes: &[Change],
        purpose: Purpose,
        label: &str,
    ) -> Result<Restored, KeepError> {
        let _against_pruning = self.shared_lock();
        let in_the_way: Vec<Keep> = changes.iter().filter_map(in_the_way).collect();
        let displaced = match self.keep_displaced(&in_the_way, changes, purpose, label) {
            // An agent's sandbox may forbid writing to the store.
            Err(_) if self.hold_no_work(&in_the_way) => None,
            kept => kept?,
        };
        let mut restored = Restored {
            displaced,
            ..Restored::default()
        };
        let mut failures = Vec::new();
        let mut fail = |item: &Item, error: io::Error| {
            failures.push(format!("{}: {error}", item.describe(self.project)))
        };
        // What must go comes first, as it may stand where a folder belongs.
        let mut paths: Vec<&Change> = changes.iter().filter(|it| !it.item.is_git()).collect();
        paths.sort_by_key(|change| (change.item.body != Body::Absent, &change.item.path));
        for change in &paths {
            match self.put_back(change) {
                Ok(()) => restored.paths += usize::from(!change.item.is_folder()),
                Err(error) => fail(&change.item, error),
            }
        }
        // Last and innermost first, because a folder's mode may forbid writing in it.
        for Change { item, .. } in paths.iter().rev() {
            if let Body::Folder { mode } = item.body
                && is_folder(&item.path)
            {
                os::set_mode(&item.path, mode).unwrap_or_else(|error| fail(item, error));
            }
        }
        // Stashes were kept newest first, and each comes back on top. A restored `.git` may have them all already.
        for Change { item, .. } in changes.iter().rev() {
            if let Body::Git { rescue, blob, .. } = &item.body
                && !item.is_on_disk()
            {
                let objects = self.verified(blob).and_then(fs::read);
                match objects.and_then(|objects| rescue.restore(&objects)) {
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

    /// What the file or link held. None for anything else.
    pub fn content(&self, change: &Change) -> io::Result<Option<Vec<u8>>> {
        match &change.item.body {
            _ if change.committed.is_some() => Ok(change.committed.clone()),
            Body::File { blob, .. } => fs::read(self.blob(blob)).map(Some),
            Body::Link(target) => Ok(Some(os::path_bytes(target).to_vec())),
            Body::Folder { .. } | Body::Git { .. } | Body::Absent => Ok(None),
        }
    }

    fn keep_displaced(
        &self,
        in_the_way: &[Keep],
        changes: &[Change],
        purpose: Purpose,
        label: &str,
    ) -> Result<Option<String>, KeepError> {
        let (blobs, no_hurry) = (self.blobs(), Instant::now() + Duration::from_secs(3600));
        let capture = self.capture(Some(&blobs), self.limits.max_bytes() / 2, no_hurry);
        let mut items = capture.all(in_the_way)?;
        // Undoing a rewind also takes away what the rewind brought back.
        if purpose == Purpose::Rewind {
            let added = changes.iter().filter(|it| it.gone && it.item.is_file());
            items.extend(added.map(|change| Item::new(&change.item.path, Body::Absent)));
        }
        if items.is_empty() {
            return Ok(None);
        }
        let kept = Kept::new(purpose, &fresh_id(), label, self.project, items);
        Ok(Some(self.record(&kept, &blobs)?.id))
    }

    /// Whether each of them is an empty file, or one that git has.
    fn hold_no_work(&self, keeps: &[Keep]) -> bool {
        let survey = Survey::of(self.project);
        keeps.iter().all(|keep| {
            let Keep::Path(path) = keep else { return false };
            let file = path.symlink_metadata().ok().filter(fs::Metadata::is_file);
            file.is_some_and(|file| file.len() == 0 || survey.file(path).state.is_clean())
        })
    }

    fn put_back(&self, change: &Change) -> io::Result<()> {
        let path = &change.item.path;
        if change.item.body == Body::Absent {
            return self.take_away(path);
        }
        if let Some(obstacle) = obstacle(path) {
            fs::remove_file(obstacle)?;
        }
        let folder = path.parent().unwrap_or(path);
        fs::create_dir_all(folder)?;
        let draft = folder.join(DRAFT);
        fs::remove_file(&draft).ok();
        let drafted = match (&change.item.body, &change.committed) {
            (Body::File { mode, .. }, Some(content)) => write(content.as_slice(), &draft, *mode),
            (Body::File { blob, mode, .. }, None) => self.copy_out(blob, &draft, *mode),
            (Body::Link(target), _) => os::symlink(target, &draft),
            (Body::Folder { .. }, _) if is_folder(path) => return os::set_mode(path, 0o700),
            (Body::Folder { .. }, _) => {
                fs::remove_file(path).ok();
                return os::create_private_folder(path);
            }
            (Body::Git { .. } | Body::Absent, _) => return Ok(()),
        };
        let placed = drafted.and_then(|()| {
            if is_folder(path) {
                fs::remove_dir_all(path)?;
            }
            os::replace(&draft, path)
        });
        if placed.is_err() {
            fs::remove_file(&draft).ok();
        }
        placed
    }

    /// Removes a file, and as git does the folders that this leaves empty.
    fn take_away(&self, path: &Path) -> io::Result<()> {
        match fs::remove_file(path) {
            Err(error) if !is_absent(&error) => return Err(error),
            _ => {}
        }
        let root = &self.project.root;
        for folder in path.ancestors().skip(1) {
            if folder == root || !folder.starts_with(root) || fs::remove_dir(folder).is_err() {
                break;
            }
        }
        Ok(())
    }

    fn copy_out(&self, blob: &str, to: &Path, mode: u32) -> io::Result<()> {
        let from = self.verified(blob)?;
        if is_clone(blob) && reflink_copy::reflink(&from, to).is_ok() {
            return os::set_mode(to, mode);
        }
        write(File::open(from)?, to, mode)
    }

    fn verified(&self, blob: &str) -> io::Result<PathBuf> {
        let path = self.blob(blob);
        if is_clone(blob) || has_content(&path, blob)? {
            Ok(path)
        } else {
            Err(io::Error::other("its copy is damaged"))
        }
    }
}

fn in_the_way(Change { item, gone, .. }: &Change) -> Option<Keep> {
    match &item.body {
        Body::Git { rescue, .. } => rescue.displaced().map(Keep::Git),
        _ if *gone => obstacle(&item.path).map(|path| Keep::Path(path.into())),
        Body::Folder { .. } if is_folder(&item.path) => None,
        _ => Some(Keep::Path(item.path.clone())),
    }
}

fn write(mut content: impl Read, to: &Path, mode: u32) -> io::Result<()> {
    let mut file =
        os::with_mode(OpenOptions::new().write(true).create_new(true), 0o600).open(to)?;
    io::copy(&mut content, &mut file)?;
    os::set_mode(to, mode)
}

fn is_folder(path: &Path) -> bool {
    fs::symlink_metadata(path).is_ok_and(|metadata| metadata.is_dir())
}

/// A file or a dead link that stands where a folder above `path` must be.
fn obstacle(path: &Path) -> Option<&Path> {
    path.ancestors()
        .skip(1)
        .find(|above| above.symlink_metadata().is_ok())
        .filter(|above| !above.is_dir())
}
