//! Keeps the store within its age and size. Lists go before their blobs, so pruning can stop at any point.

use std::collections::HashMap;
use std::fs::{self, OpenOptions};
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use gateward_observe::os;
use gateward_observe::state::{open_private, prune_idle};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::blobs::{self, size_on_disk};
use super::{Listed, Purpose, Store};
use crate::catalog::InUse;

/// With more, listing or pruning them would be slow.
const MAX_COPIES: usize = 4000;
const DAY: SignedDuration = SignedDuration::from_hours(24);
/// Deleting is the slow part. What this leaves over goes at the next chance.
const DELETING_TIME: Duration = Duration::from_millis(150);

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
    pub(crate) fn count(&self, bytes: u64, copies: usize) {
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
        os::read_exact_at(&file, &mut text, 0).ok();
        let before: Usage = serde_json::from_slice(&text).unwrap_or_default();
        let mut usage = before;
        change(&mut usage);
        if usage != before {
            os::write_all_at(
                &file,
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

    /// Goes through all that is stored from the most valuable down, and keeps it while there is room.
    fn prune(
        &self,
        now: Timestamp,
        max_age: SignedDuration,
        deadline: Instant,
    ) -> io::Result<Usage> {
        let in_use = InUse::gather(&self.project.places);
        // Some room is left, so that the next copies don't each prune again.
        let (max_bytes, max_copies) = (self.limits.max_bytes() / 5 * 4, MAX_COPIES / 5 * 4);
        let mut live = Live::default();
        live.add(live.new_among(in_use.current.iter().cloned()));

        let mut listed = self.list();
        let newest_loss = listed.iter().find(|copy| rank(copy) == Rank::Loss);
        let newest_loss = newest_loss.map(|copy| copy.id.clone());
        let is_needed = |copy: &Listed| {
            in_use.copies.contains(&copy.id) || newest_loss.as_ref() == Some(&copy.id)
        };
        listed.sort_by_key(|copy| (!is_needed(copy), rank(copy)));
        let (mut copies, mut is_full) = (0, false);
        for copy in listed {
            if Instant::now() > deadline {
                return Err(io::ErrorKind::TimedOut.into());
            }
            if now.duration_since(copy.time) < max_age && (!is_full || is_needed(&copy)) {
                let length = copy.file.metadata()?.len();
                let mut added = live.new_among(blobs_of(&copy)?);
                added.insert(copy.name(), size_on_disk(length));
                is_full |= live.bytes + added.values().sum::<u64>() > max_bytes
                    || copies + weight(length) > max_copies;
                if !is_full || is_needed(&copy) {
                    copies += weight(length);
                    live.add(added);
                    continue;
                }
            }
            fs::remove_file(&copy.file)?;
        }
        for version in in_use.superseded(now - max_age) {
            let added = live.new_among([version]);
            if live.bytes + added.values().sum::<u64>() > max_bytes {
                break;
            }
            live.add(added);
        }
        let is_swept = self.sweep(&live, deadline.min(Instant::now() + DELETING_TIME))?;
        Ok(Usage {
            bytes: live.bytes,
            copies,
            pruned: if is_swept { now } else { Timestamp::UNIX_EPOCH },
        })
    }

    /// Deletes the blobs that aren't live. False if the time ran out.
    fn sweep(&self, live: &Live, deadline: Instant) -> io::Result<bool> {
        let blobs = self.blobs();
        let mut deleted = 0;
        for file in files_in(&blobs.drafts).chain(files_in(&blobs.folder)) {
            if !live
                .sizes
                .contains_key(&*file.file_name().to_string_lossy())
            {
                // A slow machine must still get somewhere.
                if deleted >= 1000 && Instant::now() > deadline {
                    return Ok(false);
                }
                fs::remove_file(file.path())?;
                deleted += 1;
            }
        }
        Ok(true)
    }
}

/// From the last to go to the first. Superseded versions come after all of these.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Loss,
    Turn,
    /// Mended, never lost, or removed by the user.
    Spare,
}

fn rank(copy: &Listed) -> Rank {
    match copy.purpose {
        _ if copy.is_settled => Rank::Spare,
        Purpose::Rescue | Purpose::Loss | Purpose::Rewind | Purpose::Undo => Rank::Loss,
        Purpose::Checkpoint => Rank::Turn,
        Purpose::Missing | Purpose::Version => Rank::Spare,
    }
}

/// The files that stay.
#[derive(Default)]
struct Live {
    sizes: HashMap<String, u64>,
    bytes: u64,
}

impl Live {
    /// The weights of those blobs, given with their lengths, that aren't live yet.
    fn new_among(&self, blobs: impl IntoIterator<Item = (String, u64)>) -> HashMap<String, u64> {
        let mut weights = HashMap::new();
        for (blob, length) in blobs {
            if !self.sizes.contains_key(&blob) {
                let weight = blobs::weight(&blob, length);
                weights.insert(blob, weight);
            }
        }
        weights
    }

    fn add(&mut self, files: HashMap<String, u64>) {
        self.bytes += files.values().sum::<u64>();
        self.sizes.extend(files);
    }
}

fn blobs_of(copy: &Listed) -> io::Result<Vec<(String, u64)>> {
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
    let blobs = items.iter().filter_map(|item| item.body.blob());
    Ok(blobs.map(|(blob, bytes)| (blob.into(), bytes)).collect())
}

fn files_in(folder: &Path) -> impl Iterator<Item = fs::DirEntry> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}
