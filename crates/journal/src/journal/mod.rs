//! One event's work on a project's catalog: it compares the disk with what is known, and stores what is new.

mod authors;
mod holdings;
mod look;
mod losses;
mod renamed;
mod rescues;
pub mod saves;
mod survey;
mod trail;
mod unchanged;

use std::fs::{self, File, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, Instant};

use gateward_observe::git::{Repository, Survey};
use gateward_observe::{Project, is_absent, os};
use gateward_settings::StoreSettings;
pub use look::Occasion;
pub use losses::Loss;

use crate::catalog::{
    self, Catalog, Content, Name, Record, SECOND, Stamp, State, TICK, Time, Version,
};
use crate::store::{Blob, Blobs, KeepError, Store};

/// Someone waits for each version, so a bigger file has one only where it can be cloned.
const MAX_FILE_BYTES: u64 = 64 << 20;
/// Outside git every file is unsaved, and the folder may be no project at all.
const MAX_BYTES_OUTSIDE_GIT: u64 = 32 << 20;
/// The mode of a folder that needs no record.
const USUAL_FOLDER_MODE: u32 = 0o755;

pub struct Journal<'a> {
    pub project: &'a Project,
    pub store: Store<'a>,
    pub catalog: Catalog,
    pub survey: Survey<'a>,
    pub now: Time,
    /// What this event has found to be lost.
    pub losses: Vec<Loss>,
    limits: &'a StoreSettings,
    /// After it, nothing more is copied.
    deadline: Instant,
    blobs: Blobs,
    against_pruning: Option<File>,
    /// The size of all current versions, once it is needed.
    stored_bytes: Option<u64>,
    has_looked_everywhere: bool,
}

impl<'a> Journal<'a> {
    pub fn open(
        project: &'a Project,
        limits: &'a StoreSettings,
        deadline: Instant,
    ) -> io::Result<Self> {
        let mut journal = Self::over(Catalog::lock(project, deadline)?, project, limits, deadline);
        if journal.catalog.is_new() {
            journal.follow_rename()?;
        }
        Ok(journal)
    }

    /// One that looks as the others do, and writes nothing.
    pub fn read(project: &'a Project, limits: &'a StoreSettings) -> Self {
        let deadline = Instant::now() + Duration::from_secs(2);
        Self::over(Catalog::read(project), project, limits, deadline)
    }

    pub fn over(
        catalog: Catalog,
        project: &'a Project,
        limits: &'a StoreSettings,
        deadline: Instant,
    ) -> Self {
        let store = Store::of(project, limits);
        Self {
            project,
            blobs: store.blobs(),
            store,
            catalog,
            survey: Survey::of(project),
            now: catalog::now(),
            losses: Vec::new(),
            limits,
            deadline,
            against_pruning: None,
            stored_bytes: None,
            has_looked_everywhere: false,
        }
    }

    /// Writes what was found. True if the store has grown enough for its bounds to be checked.
    pub fn commit(mut self) -> io::Result<bool> {
        let added = self.blobs.added.take();
        let uncounted = self.state().uncounted + added;
        let is_due = uncounted > self.limits.max_bytes() / 64;
        if is_due {
            self.store.count(uncounted, 0);
            self.catalog.record(Record::Uncounted(0));
        } else if added > 0 {
            self.catalog.record(Record::Uncounted(uncounted));
        }
        let is_renewed = self.catalog.commit()?;
        if is_renewed {
            // Each file of history that expires leaves dozens of small blobs, which no size would show.
            self.store.count(0, 4);
        }
        Ok(is_due || is_renewed)
    }

    pub fn state(&self) -> &State {
        &self.catalog.state
    }

    pub fn path(&self, name: &[u8]) -> PathBuf {
        catalog::path_of(&self.project.root, name)
    }

    pub fn name(&self, path: &Path) -> Name {
        catalog::name_of(&self.project.root, path)
    }

    pub fn repository(&self) -> Option<Rc<Repository>> {
        if !self.project.in_repository {
            return None;
        }
        self.survey.repository(&self.project.root)
    }

    pub fn content(&self, blob: Blob) -> Option<Vec<u8>> {
        fs::read(self.blobs.path(&blob.to_string())).ok()
    }

    /// Stores the file as it is now. None if it can't be told whether it exists.
    fn read_version(&mut self, name: &[u8], previous: &Version) -> Option<Version> {
        let path = self.path(name);
        let metadata = match fs::symlink_metadata(&path) {
            Ok(metadata) if metadata.is_file() || metadata.is_symlink() => metadata,
            Err(error) if !is_absent(&error) => return None,
            _ => return Some(Version::ABSENT),
        };
        let stamp = Stamp::from(os::Stat::from(&metadata));
        // Some file systems count whole seconds, or two.
        let tick = if stamp.changed % SECOND == 0 {
            2 * SECOND
        } else {
            TICK
        };
        let mut is_racy = (catalog::now() - stamp.changed).abs() < tick;
        let content = self
            .keep(&path, &metadata, previous)
            .unwrap_or_else(|error| {
                gateward_model::debug!("no version of {} is kept: {error}", path.display());
                // Time and room may be there at the next look.
                is_racy = match &error {
                    KeepError::Failed(error) => error.kind() != io::ErrorKind::PermissionDenied,
                    error => matches!(error, KeepError::TooSlow),
                };
                Content::NotKept {
                    was_said: previous.content == Content::NotKept { was_said: true }
                        && previous.size() > 0,
                }
            });
        Some(Version {
            content,
            stamp: Some(stamp),
            is_racy,
        })
    }

    fn keep(
        &mut self,
        path: &Path,
        metadata: &Metadata,
        previous: &Version,
    ) -> Result<Content, KeepError> {
        if metadata.is_symlink() {
            return Ok(Content::Link(os::path_bytes(&fs::read_link(path)?).into()));
        }
        if Instant::now() > self.deadline {
            return Err(KeepError::TooSlow);
        }
        let others = self.stored_bytes().saturating_sub(size_in_store(previous));
        let mut all = self.limits.max_copy_bytes();
        if !self.project.in_repository {
            all = all.min(MAX_BYTES_OUTSIDE_GIT);
        }
        let (room, mode) = (all.saturating_sub(others), os::mode(metadata));
        let room = room.min(MAX_FILE_BYTES);
        if !self.catalog.is_writable() {
            if metadata.len() > room {
                return Err(KeepError::TooBig(room));
            }
            return Ok(Content::File {
                blob: Blob::of_file(path)?,
                bytes: metadata.len(),
                mode,
                is_database: previous.content.is_database(),
            });
        }
        if self.against_pruning.is_none() {
            self.against_pruning = Some(self.store.shared_lock()?);
        }
        let stored = self.blobs.put_file(path, metadata, room, self.deadline)?;
        if let Blob::Hashed(_) = stored.blob {
            self.stored_bytes = Some(others + stored.bytes);
        }
        Ok(Content::File {
            blob: stored.blob,
            bytes: stored.bytes,
            mode,
            is_database: stored.is_database,
        })
    }

    fn stored_bytes(&mut self) -> u64 {
        let files = &self.catalog.state.files;
        let sum = || files.iter().map(|file| size_in_store(&file.version)).sum();
        *self.stored_bytes.get_or_insert_with(sum)
    }

    /// Notes the mode of the folder, so that it can come back with it.
    fn note_folder(&mut self, folder: &[u8]) {
        let Ok(metadata) = fs::symlink_metadata(self.path(folder)) else {
            return;
        };
        let mode = Some(os::mode(&metadata))
            .filter(|mode| metadata.is_dir() && *mode != USUAL_FOLDER_MODE);
        if self.state().folder_modes.get(folder) != mode.as_ref() {
            self.catalog.record(Record::Folder(folder.into(), mode));
        }
    }
}

fn size_in_store(version: &Version) -> u64 {
    match version.content.blob() {
        Some(Blob::Hashed(_)) => version.size(),
        _ => 0,
    }
}

/// The folders between the project's root and a name inside it, outermost first.
fn folders_above(name: &[u8]) -> impl Iterator<Item = &[u8]> {
    let ends = (1..name.len()).filter(|at| name[*at] == b'/');
    ends.map(|end| &name[..end])
}
