//! Kept copies of work that a call would destroy, and checkpoints.
//!
//! Content lies in `blobs/`, named by its hash. A copy is one file in `copies/` that lists paths and blobs. The list
//! comes last and gets its name by a rename, so a kill or a full disk leaves at most blobs that nothing lists.

mod blobs;
mod capture;
mod choose;
mod kept;
mod prune;
mod renamed;
mod restore;
pub(crate) mod sqlite;

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

pub(crate) use blobs::{Blob, Blobs, has_content};
use capture::Capture;
pub use choose::headers;
use jiff::Timestamp;
pub(crate) use kept::Stamp;
pub use kept::{Body, Header, Item, Kept, Listed, Prompt, Purpose};
pub use restore::{Change, Restored, is_within};

use gateward_observe::git::Rescue;
use gateward_observe::state::{open_private, path_hash};
use gateward_observe::{Project, os};
use gateward_settings::StoreSettings;

/// The most files, links, folders and git objects in one copy.
pub const MAX_ITEMS: usize = 20_000;
/// The most projects in a copy's name.
const MAX_PROJECTS: usize = 6;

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
        self.capture(None, self.limits.max_copy_bytes(), deadline)
            .without_clones()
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
    ) -> Result<Option<Listed>, KeepError> {
        if self.project.read_only {
            return self.fits(what, deadline).map(|()| None);
        }
        self.capture(None, self.limits.max_copy_bytes(), deadline)
            .all(what)?;
        let _lock = self.shared_lock()?;
        let blobs = self.blobs();
        let items = self
            .capture(Some(&blobs), self.limits.max_copy_bytes(), deadline)
            .all(what)
            .inspect_err(|_| self.count(blobs.added.get(), 0))?;
        if items.is_empty() {
            return Ok(None);
        }
        let kept = Kept::new(Purpose::Rescue, id, label, self.project, items);
        Ok(Some(self.record(&kept, &blobs)?))
    }

    /// Keeps the first of `what`, in order, when all of it is too much.
    pub fn rescue_part(
        &self,
        id: &str,
        label: &str,
        what: &[Keep],
        deadline: Instant,
    ) -> io::Result<Option<Listed>> {
        if self.project.read_only {
            return Ok(None);
        }
        let _lock = self.shared_lock()?;
        let blobs = self.blobs();
        let items = self
            .capture(Some(&blobs), self.limits.max_copy_bytes() / 8, deadline)
            .what_fits(what);
        if items.iter().all(|item| item.body.blob().is_none()) {
            return Ok(None);
        }
        let label = format!("part of: {label}");
        let kept = Kept::new(Purpose::Rescue, id, &label, self.project, items);
        self.record(&kept, &blobs).map(Some)
    }

    /// Lists content that the store already has.
    pub(crate) fn add(&self, kept: &Kept) -> io::Result<Listed> {
        let _lock = self.shared_lock()?;
        self.record(kept, &self.blobs())
    }

    /// The copy that had this [name](Listed::name), be it settled by now or not.
    pub(crate) fn named(&self, name: &str) -> Option<Kept> {
        let listed = Listed::at(self.copies().join(name))?;
        let load = |is_settled| listed.with_settled(is_settled).load();
        load(false).or_else(|_| load(true)).ok()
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
        let files = fs::read_dir(self.copies()).into_iter().flatten().flatten();
        let mut listed: Vec<_> = files.filter_map(|file| Listed::at(file.path())).collect();
        listed.sort_by_key(|listed| std::cmp::Reverse(listed.time));
        listed
    }

    /// The file that holds a blob's content.
    pub fn blob(&self, hash: &str) -> PathBuf {
        self.blobs().path(hash)
    }

    pub(crate) fn blobs(&self) -> Blobs {
        Blobs::new(&self.folder)
    }

    fn copies(&self) -> PathBuf {
        self.folder.join("copies")
    }

    fn capture<'c>(
        &'c self,
        blobs: Option<&'c Blobs>,
        max_bytes: u64,
        deadline: Instant,
    ) -> Capture<'c> {
        Capture::new(blobs, &self.project.root, max_bytes, deadline)
    }

    fn lock_file(&self) -> io::Result<File> {
        open_private(&self.folder.join("lock"), OpenOptions::new().write(true))
    }

    /// Held while blobs exist that no copy lists yet, so that pruning leaves them.
    pub(crate) fn shared_lock(&self) -> io::Result<File> {
        let lock = self.lock_file()?;
        lock.lock_shared()?;
        Ok(lock)
    }

    fn record(&self, kept: &Kept, blobs: &Blobs) -> io::Result<Listed> {
        let listed = Listed::new(&kept.header, self.projects_of(kept), &self.copies());
        let length = write_list(kept, &listed, blobs)?;
        self.count(blobs.added.take(), prune::weight(length));
        Ok(listed)
    }

    /// A call can destroy files of other projects too, and `undo` in any of them must find the copy.
    fn projects_of(&self, kept: &Kept) -> String {
        let mut roots = vec![self.project.root.clone()];
        for item in &kept.items {
            if roots.len() < MAX_PROJECTS && !roots.iter().any(|root| item.path.starts_with(root)) {
                let folder = match item.path.parent() {
                    Some(folder) if item.is_file() => folder,
                    _ => &item.path,
                };
                roots.push(Project::around(folder, self.project.places.clone()).root);
            }
        }
        let keys: Vec<_> = roots.iter().map(|root| path_hash(root)).collect();
        keys.join("+")
    }
}

/// Returns the list's length.
fn write_list(kept: &Kept, listed: &Listed, blobs: &Blobs) -> io::Result<u64> {
    let (mut draft, list) = (blobs.draft()?, kept.to_bytes()?);
    draft.write_all(&list)?;
    blobs.publish(draft, list.len() as u64, &listed.file)?;
    Ok(list.len() as u64)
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
    format!("{:08x}", xxhash_rust::xxh3::xxh3_64(seed.as_bytes()) >> 32)
}

/// An absolute `path` as effects and copies name it: with the links of its folders followed, as far as those exist.
pub fn in_real_folder(path: &Path) -> PathBuf {
    match path.parent().zip(path.file_name()) {
        Some((folder, name)) => os::canonicalize(folder)
            .unwrap_or_else(|_| in_real_folder(folder))
            .join(name),
        None => os::canonicalize(path).unwrap_or_else(|_| path.into()),
    }
}

#[cfg(test)]
mod tests;
