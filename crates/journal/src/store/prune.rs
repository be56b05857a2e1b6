//! Keeps the store within its age and size. Lists go before their blobs, so pruning can stop at any point.

use std::collections::HashMap;
use std::fs::{self, OpenOptions};
use std::io;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::time::{Duration, Instant};

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::blobs::size_on_disk;
use super::{Listed, Purpose, Store};
use gateward_observe::state::{open_private, prune_idle};

/// With more, listing or pruning them would be slow.
const MAX_COPIES: usize = 4000;
const DAY: SignedDuration = SignedDuration::from_hours(24);

/// How many copies one with a list of this length counts as.
pub fn weight(list_bytes: u64) -> usize {
    1 + (list_bytes >> 14) as usize
}

/// A running count, so that keeping a copy needn't measure the store. Pruning corrects it.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
struct Usage {
    bytes: u64,
    copies: usize,
    pruned: Timestamp,
}

impl Store<'_> {
    pub(super) fn count(&self, bytes: u64, copies: usize) {
        let add = |usage: &mut Usage| {
            (usage.bytes, usage.copies) = (usage.bytes + bytes, usage.copies + copies)
        };
        // The copy is safe by now, and the next pruning counts again.
        self.usage(add).ok();
    }

    /// Changes the count in place, because a rename over a file makes ext4 flush it. A torn one reads as a store that
    /// was never pruned.
    fn usage(&self, change: impl FnOnce(&mut Usage)) -> io::Result<Usage> {
        const WIDTH: usize = 128;
        let file = open_private(
            &self.folder.join("usage.json"),
            OpenOptions::new().read(true).write(true),
        )?;
        file.lock()?;
        let mut text = [b' '; WIDTH];
        file.read_exact_at(&mut text, 0).ok();
        let before: Usage = serde_json::from_slice(&text).unwrap_or_default();
        let mut usage = before;
        change(&mut usage);
        if usage != before {
            file.write_all_at(
                format!("{:WIDTH$}", serde_json::to_string(&usage)?).as_bytes(),
                0,
            )?;
        }
        Ok(usage)
    }

    /// Prunes the store and idle conversations, if it is over a bound or a day has passed.
    pub fn tidy(&self, deadline: Instant) -> io::Result<()> {
        if self.project.read_only {
            return Ok(());
        }
        let (usage, now) = (self.usage(|_| ())?, Timestamp::now());
        let within = usage.bytes <= self.limits.max_bytes() && usage.copies <= MAX_COPIES;
        if within && now.duration_since(usage.pruned).abs() < DAY {
            return Ok(());
        }
        let lock = self.lock_file()?;
        lock.try_lock()?;
        let max_age = DAY * i32::from(self.limits.max_days.max(1));
        let usage = self.prune(now, max_age, deadline)?;
        self.usage(|stored| *stored = usage)?;
        drop(lock);
        prune_idle(
            &self.project.places,
            Duration::from_secs(max_age.as_secs().unsigned_abs()),
            deadline,
        );
        Ok(())
    }

    /// Goes through the copies from the most valuable down, and keeps them while there is room.
    fn prune(
        &self,
        now: Timestamp,
        max_age: SignedDuration,
        deadline: Instant,
    ) -> io::Result<Usage> {
        let in_time = || {
            if Instant::now() < deadline {
                Ok(())
            } else {
                Err(io::Error::from(io::ErrorKind::TimedOut))
            }
        };
        let mut listed = self.list();
        listed.sort_by_key(|listed| listed.purpose == Purpose::Checkpoint);
        let (mut usage, mut live) = (
            Usage {
                pruned: now,
                ..Usage::default()
            },
            HashMap::new(),
        );
        // Some room is left, so that the next copies don't each prune again.
        let (max_bytes, max_copies) = (self.limits.max_bytes() / 5 * 4, MAX_COPIES / 5 * 4);
        let mut full = false;
        for copy in listed {
            in_time()?;
            if !full && now.duration_since(copy.time) < max_age {
                let (own, blobs) = (copy.file.metadata()?.len(), new_blobs(&copy, &live)?);
                let bytes = usage.bytes + size_on_disk(own) + blobs.values().sum::<u64>();
                let copies = usage.copies + weight(own);
                full = usage.copies > 0 && (bytes > max_bytes || copies > max_copies);
                if !full {
                    (usage.bytes, usage.copies) = (bytes, copies);
                    live.extend(blobs);
                    continue;
                }
            }
            fs::remove_file(&copy.file)?;
        }
        let blobs = self.blobs();
        for file in files_in(&blobs.drafts).chain(files_in(&blobs.folder)) {
            in_time()?;
            if !file
                .file_name()
                .to_str()
                .is_some_and(|name| live.contains_key(name))
            {
                fs::remove_file(file.path())?;
            }
        }
        Ok(usage)
    }
}

/// The sizes of a copy's blobs that aren't `live` yet.
fn new_blobs(copy: &Listed, live: &HashMap<String, u64>) -> io::Result<HashMap<String, u64>> {
    let items = match copy.load() {
        Ok(kept) => kept.items,
        // A list that a power cut has damaged can restore nothing, and goes with age.
        Err(error)
            if matches!(
                error.kind(),
                io::ErrorKind::InvalidData | io::ErrorKind::UnexpectedEof
            ) =>
        {
            Vec::new()
        }
        Err(error) => return Err(error),
    };
    let blobs = items
        .iter()
        .filter_map(|item| item.body.blob())
        .filter(|(blob, _)| !live.contains_key(*blob));
    Ok(blobs
        .map(|(blob, bytes)| (blob.to_owned(), size_on_disk(bytes)))
        .collect())
}

fn files_in(folder: &Path) -> impl Iterator<Item = fs::DirEntry> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}
