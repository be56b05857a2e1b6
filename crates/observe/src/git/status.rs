//! How the work tree, the index and HEAD differ.
//!
//! gix has a status of its own, but it starts threads for the smallest question and runs filter drivers.

use std::collections::BTreeSet;
use std::path::Path;
use std::{fs, thread};

use gateward_model::Observation;
use gix::ObjectId;
use gix::bstr::ByteSlice;
use gix::index::entry::{Flags, Mode, stat::Time};
use gix::index::extension::Tree as CachedTree;
use gix::index::{Entry, State};

use super::trees::{as_file, as_tree};
use super::{FileState, Name, Repository, Work, joined};
use crate::os::{self, Stat};

/// A larger file whose times have changed counts as changed, unread.
const MAX_COMPARED_BYTES: u64 = 64 << 20;
/// Fewer are checked sooner than a thread starts.
const ENTRIES_PER_THREAD: usize = 2000;

impl Repository {
    pub fn state(&self, name: &[u8]) -> FileState {
        let entry = self.entry(name).filter(|entry| !entry.mode.is_submodule());
        let conflicted = entry.is_some_and(|entry| entry.stage_raw() != 0);
        let is_marked = |flag| entry.is_some_and(|entry| entry.flags.contains(flag));
        let path = self.path_of(name);
        let work = match (
            Observation::of_io(fs::symlink_metadata(&path), &path),
            entry,
        ) {
            (Observation::Absent, _) => Work::Absent,
            (Observation::Value(metadata), _) if metadata.is_dir() => Work::Absent,
            (Observation::Value(metadata), Some(entry))
                if !conflicted && self.is_as_indexed(entry, &Stat::from(&metadata)) =>
            {
                Work::AsIndex
            }
            _ => Work::Other,
        };
        let head = self.file_in_head(name);
        let index = match entry {
            Some(entry) => Some(entry.id),
            None if self.is_outside_the_cone(name) => head,
            None => None,
        };
        // In a sparse checkout, git drops the mark of each file that is on disk after all.
        let is_unmarked = || work != Work::Absent && self.flag("core.sparseCheckout") == Some(true);
        FileState {
            head,
            index,
            work,
            ignored: (head.is_none() || index.is_none()) && self.ignores(name, false),
            conflicted,
            assumed: is_marked(Flags::ASSUME_VALID),
            skipped: is_marked(Flags::SKIP_WORKTREE) && !is_unmarked(),
        }
    }

    pub(super) fn file_in_head(&self, name: &[u8]) -> Option<ObjectId> {
        if !self.is_index_as_head() {
            return self.file_in(self.head_tree(), name);
        }
        let entry = self.entry(name).filter(|entry| !entry.mode.is_submodule());
        entry.map(|entry| entry.id)
    }

    /// Whether the index remembers that it has just HEAD's tree, which then needn't be read. Mostly it does.
    fn is_index_as_head(&self) -> bool {
        let index = self.index();
        let is_current = |root: &CachedTree| {
            root.num_entries == Some(index.entries().len() as u32)
                && Some(root.id) == self.head_tree()
        };
        !index.is_sparse() && index.tree().is_some_and(is_current)
    }

    /// Whether a sparse index has one entry for a folder above the file.
    fn is_outside_the_cone(&self, name: &[u8]) -> bool {
        self.index().is_sparse()
            && gateward_model::repository::folders_above(name)
                .any(|folder| self.entry(&joined(folder, b"")).is_some())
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
                .map(|share| {
                    threads.spawn(move || {
                        os::alarm::watch_this_thread();
                        touched(share)
                    })
                })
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
        if self.is_index_as_head() {
            return staged;
        }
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

    fn is_as_indexed(&self, entry: &Entry, stat: &Stat) -> bool {
        // Git stores a size of zero for an entry that it must compare by content.
        let may_be_same = entry.stat.size == 0 || entry.stat.size == stat.size as u32;
        is_untouched(entry, stat, self.index())
            || (may_be_same && self.is_on_disk(entry.path(self.index()), entry.id))
    }

    /// Whether the file is the blob `id`, apart from line endings, LFS and git-crypt.
    pub fn is_on_disk(&self, name: &[u8], id: ObjectId) -> bool {
        content_of(&self.path_of(name)).is_some_and(|content| self.is_stored_as(&content, id))
    }

    /// The id that the file would have as a blob, unless it is large.
    pub fn id_on_disk(&self, name: &[u8]) -> Option<ObjectId> {
        let path = self.path_of(name);
        path.symlink_metadata()
            .ok()
            .filter(|metadata| metadata.len() <= crate::MAX_TEXT_BYTES)?;
        self.id_of(&content_of(&path)?)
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
    let metadata = fs::symlink_metadata(path).ok()?;
    if metadata.is_symlink() {
        return Some(os::path_bytes(&fs::read_link(path).ok()?).to_vec());
    }
    if !metadata.is_file() || metadata.len() > MAX_COMPARED_BYTES {
        return None;
    }
    fs::read(path).ok()
}

fn cached_child<'a>(tree: &'a CachedTree, name: &[u8]) -> Option<&'a CachedTree> {
    tree.children
        .iter()
        .find(|child| child.name.as_slice() == name)
}

fn touched_among(entries: &[Entry], index: &State, top: &Path) -> Vec<Name> {
    let split = |entry: &Entry| {
        let name = entry.path(index);
        name.rsplit_once_str("/").unwrap_or((b"", name))
    };
    let mut touched = Vec::new();
    for neighbours in entries.chunk_by(|one, next| split(one).0 == split(next).0) {
        let folder = os::Folder::open(&top.join(os::path_from_bytes(split(&neighbours[0]).0)));
        for entry in neighbours {
            if entry.mode.is_submodule() || entry.mode.is_sparse() {
                continue;
            }
            let is_touched = match folder.as_ref().map(|folder| folder.stat(split(entry).1)) {
                Ok(Ok(stat)) => !is_untouched(entry, &stat, index),
                _ => !entry.flags.contains(Flags::SKIP_WORKTREE),
            };
            if is_touched {
                touched.push(entry.path(index).to_vec());
            }
        }
    }
    touched
}

/// Whether the times prove that the file is as it was indexed. They don't if it is as young as the index itself.
fn is_untouched(entry: &Entry, stat: &Stat, index: &State) -> bool {
    const SECOND: i64 = 1_000_000_000;
    let nanoseconds = |time: Time| i64::from(time.secs) * SECOND + i64::from(time.nsecs);
    let indexed = &entry.stat;
    let written = index.timestamp();
    entry.stage_raw() == 0
        && !entry.flags.contains(Flags::INTENT_TO_ADD)
        && (entry.mode == Mode::SYMLINK) == stat.is_link
        && (indexed.size, indexed.ino) == (stat.size as u32, stat.inode as u32)
        && nanoseconds(indexed.mtime) == stat.modified
        && nanoseconds(indexed.ctime) == stat.changed
        && stat.modified < written.unix_seconds() * SECOND + i64::from(written.nanoseconds())
}
