//! The record of a conversation from which it can be told who made a file. Times are nanoseconds since 1970.

use std::fs;
use std::hash::{DefaultHasher, Hasher};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

use super::Checkpoint;
use gateward_observe::MAX_TEXT_BYTES;
use gateward_observe::state::{Stored, any_path};

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Footprint {
    Checkpoint(Checkpoint),
    Began(Began),
    Ended { call: Option<String>, at: i64 },
}

impl Stored for Footprint {
    const FILE: &'static str = "trail.v1.jsonl";
}

/// A call that was about to run.
#[derive(Debug, Serialize, Deserialize)]
pub struct Began {
    pub call: Option<String>,
    pub at: i64,
    /// Whether it starts a program that may write files which the call doesn't name.
    pub opaque: bool,
    /// Whether it makes a commit or a stash.
    pub commits: bool,
    pub writes: Vec<Written>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Written {
    #[serde(with = "any_path")]
    pub path: PathBuf,
    pub before: Option<Snapshot>,
    /// The digest of the new content, if that is known.
    pub after: Option<u64>,
    /// What it is a copy of.
    pub source: Option<String>,
}

/// A file at one moment.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Snapshot {
    /// Only a regular file of moderate size has one.
    pub digest: Option<u64>,
    pub born: Option<i64>,
    pub modified: i64,
    /// When its content, name or mode last changed. No program can set this back.
    pub changed: i64,
}

impl Snapshot {
    /// File times come from a clock that moves in ticks, so they can be this much too early.
    pub const CLOCK_LAG: i64 = 10_000_000;

    pub fn of(path: &Path) -> Option<Self> {
        let about = fs::symlink_metadata(path).ok()?;
        let content =
            (about.is_file() && about.len() <= MAX_TEXT_BYTES).then(|| fs::read(path).ok());
        Some(Self {
            digest: content.flatten().as_deref().map(digest),
            born: about.created().ok().map(since_1970),
            modified: nanoseconds(about.mtime(), about.mtime_nsec()),
            changed: nanoseconds(about.ctime(), about.ctime_nsec()),
        })
    }
}

/// Tells contents apart within one conversation, but for line endings, which hosts and git convert.
/// If the algorithm ever changes, files merely count as the user's.
pub fn digest(content: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    content
        .split(|&byte| byte == b'\r')
        .for_each(|part| hasher.write(part));
    hasher.finish()
}

pub fn now() -> i64 {
    since_1970(SystemTime::now())
}

fn since_1970(time: SystemTime) -> i64 {
    time.duration_since(UNIX_EPOCH)
        .map_or(0, |passed| passed.as_nanos() as i64)
}

pub(super) fn nanoseconds(seconds: i64, fraction: i64) -> i64 {
    seconds
        .saturating_mul(1_000_000_000)
        .saturating_add(fraction)
}
