//! Tells without git that a full look would find nothing new, as is usual from a turn's end to the next prompt.
//!
//! Each full look leaves a list of the tracked files and of the folders that it read. Nothing is new if none of those
//! files has changed, apart from the ones that the catalog follows anyway, and no folder has other entries.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::PathBuf;

use gateward_observe::git::names_digest;
use gateward_observe::os::{self, Folder};
use gateward_observe::state::open_private;
use serde::{Deserialize, Serialize};

use super::Journal;
use crate::catalog::{self, Name, TICK, Time, split_name};

/// Only a full look forgets the files that git holds again, and until then each costs a `stat` for each call.
const MAX_SAVED_FILES: usize = 24;

#[derive(Serialize, Deserialize)]
struct Seen<'a> {
    /// When the look began.
    at: Time,
    head: Option<Vec<u8>>,
    /// Each with the digest of its entries.
    folders: Vec<(Name, u64)>,
    /// The names in git's order, each ended by a zero byte.
    #[serde(with = "serde_bytes")]
    tracked: &'a [u8],
}

impl Journal<'_> {
    fn seen_file(&self) -> PathBuf {
        catalog::folder_of(self.project).join("seen")
    }

    /// A list that is cut short doesn't decode, and one of an earlier look doesn't count.
    pub(super) fn note_seen(&self, at: Time, folders: &[(PathBuf, u64)]) -> io::Result<()> {
        let mut tracked = Vec::new();
        if let Some(repository) = self.repository() {
            for name in repository.tracked(b"") {
                tracked.extend_from_slice(name);
                tracked.push(0);
            }
        }
        let named = |(path, digest): &(PathBuf, u64)| (self.name(path), *digest);
        let seen = Seen {
            at,
            head: self.state().head.commit.clone(),
            folders: folders.iter().map(named).collect(),
            tracked: &tracked,
        };
        let bytes = postcard::to_allocvec(&seen).map_err(io::Error::other)?;
        // Ext4 flushes a file that is truncated and written again, but not a new one.
        fs::remove_file(self.seen_file()).ok();
        open_private(&self.seen_file(), OpenOptions::new().write(true))?.write_all(&bytes)
    }

    /// It follows a [`look`](Self::look).
    pub fn has_nothing_new(&self) -> bool {
        let state = self.state();
        let is_old = |changed: Time| changed + TICK < state.look.at;
        let changes_the_rules = |file: &catalog::Known| {
            split_name(&file.name).1 == b".gitignore"
                && !file
                    .version
                    .stamp
                    .is_some_and(|stamp| is_old(stamp.changed))
        };
        let saved = state.files.iter().filter(|file| file.is_saved);
        if saved.count() > MAX_SAVED_FILES || state.files.iter().any(changes_the_rules) {
            return false;
        }
        let bytes = fs::read(self.seen_file()).unwrap_or_default();
        let seen = match postcard::from_bytes::<Seen>(&bytes) {
            Ok(seen) if seen.at == state.look.at && seen.head == state.head.commit => seen,
            _ => return false,
        };
        let Ok(root) = Folder::open(&self.project.root) else {
            return false;
        };
        let has_same_entries = |(name, digest): &(Name, u64)| {
            let stat = root.stat(if name.is_empty() { b"." } else { name });
            stat.is_ok_and(|stat| stat.is_folder && is_old(stat.changed))
                || fs::read_dir(self.path(name))
                    .and_then(Iterator::collect::<io::Result<Vec<_>>>)
                    .is_ok_and(|entries| names_digest(&entries) == *digest)
        };
        if !seen.folders.iter().all(has_same_entries) {
            return false;
        }
        let is_followed = |name: &[u8], stat: io::Result<os::Stat>| match state.file(name) {
            // Git's version with another mode would need a place in the checkpoint.
            Some(file) if file.is_saved => stat.is_ok_and(|stat| stat.changed == stat.modified),
            known => known.is_some(),
        };
        let names: Vec<&[u8]> = seen.tracked.split(|&byte| byte == 0).collect();
        let names = &names[..names.len() - 1];
        let mut groups = names.chunk_by(|one, next| split_name(one).0 == split_name(next).0);
        groups.all(|neighbours| {
            let mut folder = None;
            if neighbours.len() > 4 {
                folder = Folder::open(&self.path(split_name(neighbours[0]).0)).ok();
            }
            neighbours.iter().all(|name| {
                let stat = match &folder {
                    Some(folder) => folder.stat(split_name(name).1),
                    None => root.stat(name),
                };
                stat.as_ref().is_ok_and(|stat| is_old(stat.changed)) || is_followed(name, stat)
            })
        })
    }
}
