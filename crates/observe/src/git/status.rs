//! How the work tree, the index and HEAD differ.
//!
//! gix has a status of its own, but it starts threads for the smallest question and runs filter drivers.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;
use std::thread;

use gix::ObjectId;
use gix::bstr::ByteSlice;
use gix::index::entry::{Flags, Mode};
use gix::index::extension::Tree as CachedTree;
use gix::index::{Entry, State};
use rustix::fs::{AtFlags, FileType, OFlags, Stat};

use super::trees::{as_file, as_tree};
use super::{Name, Repository, joined};

/// A larger file whose times have changed counts as changed, unread.
const MAX_COMPARED_BYTES: u64 = 64 << 20;
/// Fewer are checked sooner than a thread starts.
const ENTRIES_PER_THREAD: usize = 2000;

/// One file in the three places that git compares.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct FileState {
    pub head: Option<ObjectId>,
    pub index: Option<ObjectId>,
    pub work: Work,
    /// Whether the ignore rules match. That has no effect while the file is in the index.
    pub ignored: bool,
    pub conflicted: bool,
    /// Marked assume-unchanged, so `add`, `commit` and `stash` overlook its changes.
    pub assumed: bool,
    /// Marked skip-worktree, so git neither reads nor writes it.
    pub skipped: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Work {
    #[default]
    Absent,
    AsIndex,
    /// Changed or untracked.
    Other,
}

impl FileState {
    pub fn is_clean(&self) -> bool {
        self.head == self.index && self.work != Work::Other && !self.conflicted
    }
}

impl Repository {
    pub fn state(&self, name: &[u8]) -> FileState {
        let entry = self.entry(name).filter(|entry| !entry.mode.is_submodule());
        let conflicted = entry.is_some_and(|entry| entry.stage_raw() != 0);
        let marked = |flag| entry.is_some_and(|entry| entry.flags.contains(flag));
        let about = rustix::fs::lstat(self.path_of(name)).ok();
        let work = match (
            about.filter(|about| !FileType::from_raw_mode(about.st_mode).is_dir()),
            entry,
        ) {
            (None, _) => Work::Absent,
            (Some(about), Some(entry)) if !conflicted && self.is_as_indexed(entry, &about) => {
                Work::AsIndex
            }
            (Some(_), _) => Work::Other,
        };
        let (head, index) = (
            self.file_in(self.head_tree(), name),
            entry.map(|entry| entry.id),
        );
        let (assumed, skipped) = (marked(Flags::ASSUME_VALID), marked(Flags::SKIP_WORKTREE));
        let ignored = (head.is_none() || index.is_none()) && self.ignores(name, false);
        FileState {
            head,
            index,
            work,
            ignored,
            conflicted,
            assumed,
            skipped,
        }
    }

    /// The tracked files at or under `scope` that may differ from the index on disk, by their times and sizes.
    pub fn touched(&self, scope: &[u8]) -> BTreeSet<Name> {
        self.touched_beside(scope, || {})
    }

    /// The same, with other work for this thread to do while others check a large index.
    pub fn touched_beside(&self, scope: &[u8], meanwhile: impl FnOnce()) -> BTreeSet<Name> {
        let (index, top): (&State, _) = (self.index(), self.top.as_path());
        let touched = |entries| touched_among(entries, index, top);
        let entries = self
            .entry(scope)
            .map_or_else(|| self.entries_under(scope), std::slice::from_ref);
        if entries.len() < 2 * ENTRIES_PER_THREAD {
            meanwhile();
            return touched(entries).into_iter().collect();
        }
        let cores = crate::cores().min(16);
        thread::scope(|threads| {
            let shares = entries.chunks(entries.len().div_ceil(cores).max(ENTRIES_PER_THREAD));
            let started: Vec<_> = shares
                .map(|share| threads.spawn(move || touched(share)))
                .collect();
            meanwhile();
            let joined = started.into_iter().map(|share| share.join());
            joined
                .flat_map(|names| names.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                .collect()
        })
    }

    /// The files at or under `scope` that differ between the index and HEAD.
    pub fn staged(&self, scope: &[u8]) -> BTreeSet<Name> {
        let mut staged = BTreeSet::new();
        let in_head = self.entry_in(self.head_tree(), scope);
        if self.differs(self.entry(scope), as_file(in_head.as_ref())) {
            staged.insert(scope.to_vec());
        }
        let mut parts = scope
            .split(|&byte| byte == b'/')
            .filter(|part| !part.is_empty());
        let cached = self
            .index()
            .tree()
            .and_then(|root| parts.try_fold(root, cached_child));
        let mut pending = vec![(scope.to_vec(), as_tree(in_head.as_ref()), cached)];
        while let Some((folder, tree, cached)) = pending.pop() {
            // The index remembers the tree of each folder in which nothing has been staged since the last commit.
            if cached.is_some_and(|cached| cached.num_entries.is_some() && Some(cached.id) == tree)
            {
                continue;
            }
            let (listing, mut entries) = (self.listing(tree), self.entries_under(&folder));
            if entries.first().is_some_and(|entry| {
                entry.mode.is_sparse() && *entry.path(self.index()) == joined(&folder, b"")
            }) {
                continue;
            }
            let mut children: BTreeSet<&[u8]> = listing.keys().map(Vec::as_slice).collect();
            while let Some(first) = entries.first() {
                let rest = &first.path(self.index())[joined(&folder, b"").len()..];
                let (child, is_folder) = rest
                    .split_once_str("/")
                    .map_or((rest.as_bytes(), false), |(child, _)| (child, true));
                children.insert(child);
                let taken = if is_folder {
                    self.entries_under(&joined(&folder, child)).len()
                } else {
                    1
                };
                entries = entries.get(taken.max(1)..).unwrap_or_default();
            }
            for child in children.into_iter().filter(|child| !child.is_empty()) {
                let (name, in_head) = (joined(&folder, child), listing.get(child));
                if self.differs(self.entry(&name), as_file(in_head)) {
                    staged.insert(name.clone());
                }
                if as_tree(in_head).is_some() || self.tracks_files_in(&name) {
                    pending.push((
                        name,
                        as_tree(in_head),
                        cached.and_then(|cached| cached_child(cached, child)),
                    ));
                }
            }
        }
        staged
    }

    fn differs(&self, entry: Option<&Entry>, in_head: Option<ObjectId>) -> bool {
        let entry = entry.filter(|entry| !entry.mode.is_submodule());
        entry.map(|entry| entry.id) != in_head || entry.is_some_and(|entry| entry.stage_raw() != 0)
    }

    fn is_as_indexed(&self, entry: &Entry, about: &Stat) -> bool {
        // Git stores a size of zero for an entry that it must compare by content.
        let same_size = entry.stat.size == 0 || entry.stat.size == about.st_size as u32;
        is_untouched(entry, about, self.index())
            || (same_size && self.is_on_disk(entry.path(self.index()), entry.id))
    }

    /// Whether the file is the blob `id`, apart from line endings and LFS.
    pub fn is_on_disk(&self, name: &[u8], id: ObjectId) -> bool {
        let Some(content) = content_of(&self.path_of(name)) else {
            return false;
        };
        self.id_of(&content) == Some(id)
            || (content.contains_str("\r\n")
                && self.id_of(&content.replace("\r\n", "\n")) == Some(id))
            || self.is_lfs_pointer_to(id, &content)
    }

    /// The id that the file would have as a blob, unless it is large.
    pub fn id_on_disk(&self, name: &[u8]) -> Option<ObjectId> {
        let path = self.path_of(name);
        path.symlink_metadata()
            .ok()
            .filter(|about| about.len() <= crate::MAX_TEXT_BYTES)?;
        self.id_of(&content_of(&path)?)
    }

    fn is_lfs_pointer_to(&self, id: ObjectId, content: &[u8]) -> bool {
        const MAX_POINTER_BYTES: u64 = 1024;
        let small = self
            .git
            .find_header(id)
            .is_ok_and(|header| header.size() <= MAX_POINTER_BYTES);
        let pointer = small
            .then(|| self.blob(id))
            .flatten()
            .filter(|blob| blob.starts_with(b"version https://git-lfs"));
        pointer.is_some_and(|pointer| {
            let mut hasher = gix::hash::hasher(gix::hash::Kind::Sha256);
            hasher.update(content);
            hasher
                .try_finalize()
                .is_ok_and(|hash| pointer.contains_str(format!("oid sha256:{hash}")))
        })
    }

    /// How many lines the file on disk adds to and removes from the blob `id`.
    pub fn changed_lines(&self, name: &[u8], id: ObjectId) -> Option<(u32, u32)> {
        use gix::diff::blob::{Algorithm, Diff, InternedInput};
        const MAX_DIFFED_BYTES: usize = 1 << 20;
        let is_text = |bytes: &Vec<u8>| bytes.len() <= MAX_DIFFED_BYTES && !bytes.contains(&0);
        let (new, old) = (
            content_of(&self.path_of(name)).filter(is_text)?,
            self.blob(id).filter(is_text)?,
        );
        let diff = Diff::compute(
            Algorithm::Myers,
            &InternedInput::new(old.as_slice(), new.as_slice()),
        );
        Some((diff.count_additions(), diff.count_removals()))
    }
}

/// What git would store for a file or a link.
fn content_of(path: &Path) -> Option<Vec<u8>> {
    let about = fs::symlink_metadata(path).ok()?;
    if about.is_symlink() {
        return Some(fs::read_link(path).ok()?.into_os_string().into_vec());
    }
    (about.is_file() && about.len() <= MAX_COMPARED_BYTES).then(|| fs::read(path).ok())?
}

fn cached_child<'a>(tree: &'a CachedTree, name: &[u8]) -> Option<&'a CachedTree> {
    tree.children
        .iter()
        .find(|child| child.name.as_slice() == name)
}

/// Each folder is opened once, because following a whole path takes longer than the rest of a `stat`.
fn touched_among(entries: &[Entry], index: &State, top: &Path) -> Vec<Name> {
    let split = |entry: &Entry| {
        entry
            .path(index)
            .rsplit_once_str("/")
            .unwrap_or((b"", entry.path(index)))
    };
    let mut touched = Vec::new();
    for neighbours in entries.chunk_by(|one, next| split(one).0 == split(next).0) {
        let (path, flags) = (
            top.join(OsStr::from_bytes(split(&neighbours[0]).0)),
            OFlags::DIRECTORY | OFlags::CLOEXEC,
        );
        let folder = rustix::fs::open(path, flags, rustix::fs::Mode::empty()).ok();
        let about = |entry| {
            rustix::fs::statat(folder.as_ref()?, split(entry).1, AtFlags::SYMLINK_NOFOLLOW).ok()
        };
        for entry in neighbours
            .iter()
            .filter(|entry| !entry.mode.is_submodule() && !entry.mode.is_sparse())
        {
            let differs = match about(entry) {
                Some(about) => !is_untouched(entry, &about, index),
                None => !entry.flags.contains(Flags::SKIP_WORKTREE),
            };
            touched.extend(differs.then(|| entry.path(index).to_vec()));
        }
    }
    touched
}

/// Whether the times prove that the file is as it was indexed. They don't if it is as young as the index itself.
fn is_untouched(entry: &Entry, about: &Stat, index: &State) -> bool {
    let (stat, written) = (&entry.stat, index.timestamp());
    entry.stage_raw() == 0
        && !entry.flags.contains(Flags::INTENT_TO_ADD)
        && (entry.mode == Mode::SYMLINK) == FileType::from_raw_mode(about.st_mode).is_symlink()
        && (stat.size, stat.ino) == (about.st_size as u32, about.st_ino as u32)
        && (stat.mtime.secs, stat.mtime.nsecs)
            == (about.st_mtime as u32, about.st_mtime_nsec as u32)
        && (stat.ctime.secs, stat.ctime.nsecs)
            == (about.st_ctime as u32, about.st_ctime_nsec as u32)
        && (stat.mtime.secs.into(), stat.mtime.nsecs)
            < (written.unix_seconds(), written.nanoseconds())
}
