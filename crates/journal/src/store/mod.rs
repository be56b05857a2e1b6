//! Kept copies of work that a call would destroy, and checkpoints.
//!
//! Content lies in `blobs/`, named by its hash. A copy is one file in `copies/` that lists paths and blobs. Both get
//! their name by a rename, and the list comes last, so a kill or a full disk leaves at most blobs that nothing lists.

mod blobs;
mod capture;
mod choose;
mod kept;
mod prune;
mod restore;

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use blobs::Blobs;
pub use blobs::hash_file;
use capture::Capture;
pub use choose::headers;
use jiff::Timestamp;
pub use kept::{Body, Header, Item, Kept, Listed, Purpose};
pub use restore::{Change, Restored};

use gateward_observe::Project;
use gateward_observe::git::Rescue;
use gateward_observe::state::open_private;
use gateward_settings::StoreSettings;

/// The most files, links, folders and git objects in one copy.
pub const MAX_ITEMS: usize = 20_000;

/// One thing to copy. Paths are absolute, and what is absent is skipped.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Keep {
    /// A file with its mode, a link, or a folder with all that is in it.
    Path(PathBuf),
    /// A folder without some of the paths in it, such as build output.
    Folder { path: PathBuf, except: Vec<PathBuf> },
    /// A branch, a tag, a stash or the staged version of a file.
    Git(Rescue),
}

/// Why there is no copy. The text completes "No copy exists, because …".
#[derive(Debug, thiserror::Error)]
pub enum KeepError {
    #[error("the work is over the limit of {} MiB for one copy", .0 >> 20)]
    TooBig(u64),
    #[error("the work is over the limit of {MAX_ITEMS} files for one copy")]
    TooMany,
    #[error("copying it takes too long")]
    TooSlow,
    #[error("copying failed: {0}")]
    Failed(#[from] io::Error),
}

pub struct Store<'a> {
    project: &'a Project,
    limits: &'a StoreSettings,
    folder: PathBuf,
}

impl<'a> Store<'a> {
    /// Touches nothing yet.
    pub fn of(project: &'a Project, limits: &'a StoreSettings) -> Self {
        Self {
            project,
            limits,
            folder: project.places.state.join("store.v1"),
        }
    }

    /// Whether a copy of `what` is within the limits. It walks no further than they reach, and copies nothing.
    pub fn fits(&self, what: &[Keep], deadline: Instant) -> Result<(), KeepError> {
        Capture::new(None, self.limits.max_copy_bytes(), deadline)
            .all(what)
            .map(drop)
    }

    /// Keeps all of `what` under `id`, or nothing. There is no copy when none of it exists or the project is read-only.
    pub fn rescue(
        &self,
        id: &str,
        label: &str,
        what: &[Keep],
        deadline: Instant,
    ) -> Result<Option<Kept>, KeepError> {
        self.fits(what, deadline)?;
        if self.project.read_only {
            return Ok(None);
        }
        let _lock = self.shared_lock()?;
        let blobs = self.blobs();
        let items = Capture::new(Some(&blobs), self.limits.max_copy_bytes(), deadline).all(what);
        let items = items.inspect_err(|_| self.count(blobs.added.get(), 0))?;
        Ok(self.record(Purpose::Rescue, id, label, items, &blobs)?)
    }

    /// Keeps the first of `what`, in order, when all of it is too much.
    pub fn rescue_part(
        &self,
        id: &str,
        label: &str,
        what: &[Keep],
        deadline: Instant,
    ) -> io::Result<Option<Kept>> {
        if self.project.read_only {
            return Ok(None);
        }
        let _lock = self.shared_lock()?;
        let blobs = self.blobs();
        let mut items = Capture::new(Some(&blobs), self.limits.max_copy_bytes() / 8, deadline)
            .what_fits(what, None);
        if items.iter().all(|item| item.body.blob().is_none()) {
            items.clear();
        }
        self.record(
            Purpose::Rescue,
            id,
            &format!("part of: {label}"),
            items,
            &blobs,
        )
    }

    /// Keeps as much of `what`, in order, as fits in `max_bytes` and before `deadline`. Files that have not changed
    /// since `previous` aren't read, and when nothing has, `previous` comes back.
    pub fn checkpoint(
        &self,
        label: &str,
        what: &[Keep],
        previous: Option<&Kept>,
        max_bytes: u64,
        deadline: Instant,
    ) -> io::Result<Option<Kept>> {
        if self.project.read_only || what.is_empty() {
            return Ok(None);
        }
        let _lock = self.shared_lock()?;
        let blobs = self.blobs();
        let previous = previous.filter(|kept| self.path_of(&kept.header).exists());
        let capture = Capture::new(
            Some(&blobs),
            max_bytes.min(self.limits.max_copy_bytes()),
            deadline,
        );
        let items = capture.what_fits(what, previous);
        if previous.is_some_and(|kept| kept.items == items) {
            return Ok(previous.cloned());
        }
        self.record(Purpose::Checkpoint, &fresh_id(), label, items, &blobs)
    }

    /// The newest copy, of any project, whose id starts with `id`.
    pub fn load(&self, id: &str) -> Option<Kept> {
        self.list()
            .into_iter()
            .filter(|listed| listed.id.starts_with(id))
            .find_map(|listed| listed.load().ok())
    }

    /// The copies of all projects, newest first. Only their names are read.
    pub fn list(&self) -> Vec<Listed> {
        let files = fs::read_dir(self.folder.join("copies"))
            .into_iter()
            .flatten()
            .flatten();
        let mut listed: Vec<_> = files.filter_map(|file| Listed::at(file.path())).collect();
        listed.sort_by_key(|listed| std::cmp::Reverse(listed.time));
        listed
    }

    /// The file that holds a blob's content.
    pub fn blob(&self, hash: &str) -> PathBuf {
        self.blobs().path(hash)
    }

    fn blobs(&self) -> Blobs {
        Blobs::new(&self.folder)
    }

    fn path_of(&self, header: &Header) -> PathBuf {
        self.folder.join("copies").join(header.file_name())
    }

    fn lock_file(&self) -> io::Result<File> {
        open_private(&self.folder.join("lock"), OpenOptions::new().write(true))
    }

    /// Held while blobs exist that no copy lists yet, so that pruning leaves them.
    fn shared_lock(&self) -> io::Result<File> {
        let lock = self.lock_file()?;
        lock.lock_shared()?;
        Ok(lock)
    }

    fn record(
        &self,
        purpose: Purpose,
        id: &str,
        label: &str,
        items: Vec<Item>,
        blobs: &Blobs,
    ) -> io::Result<Option<Kept>> {
        if items.is_empty() {
            return Ok(None);
        }
        let kept = Kept::new(purpose, id, label, &self.project.root, items);
        let (mut draft, mut list) = (blobs.draft()?, Vec::new());
        kept.write(&mut list)?;
        draft.write_all(&list)?;
        blobs.publish(draft, &self.path_of(&kept.header))?;
        self.count(blobs.added.get(), prune::weight(list.len() as u64));
        Ok(Some(kept))
    }
}

impl Keep {
    pub fn path(&self) -> &Path {
        match self {
            Self::Path(path) | Self::Folder { path, .. } => path,
            Self::Git(rescue) => &rescue.work_tree,
        }
    }
}

pub fn fresh_id() -> String {
    id_from(&format!(
        "{} {}",
        Timestamp::now().as_nanosecond(),
        std::process::id()
    ))
}

/// An id of a call or a copy: short enough to type, and long enough for all that the log and the store hold.
pub fn id_from(seed: &str) -> String {
    blake3::hash(seed.as_bytes()).to_hex()[..8].to_owned()
}

/// An absolute `path` as effects and copies name it: with the links of its folders followed, as far as those exist.
pub fn in_real_folder(path: &Path) -> PathBuf {
    match path.parent().zip(path.file_name()) {
        Some((folder, name)) => folder
            .canonicalize()
            .unwrap_or_else(|_| in_real_folder(folder))
            .join(name),
        None => path.canonicalize().unwrap_or_else(|_| path.into()),
    }
}

#[cfg(test)]
mod tests;
