//! A project's unsaved files, with their last versions and authors, and the conversations and calls that are under way.
//!
//! The file is a row of frames: a length, a checksum and records. The first frame is a snapshot of the state, and each
//! event appends at most one more, so a kill or a full disk loses a whole event or nothing. When the appended frames
//! have grown, they move to `history/` and a new snapshot starts the file. So no event reads more for a long past.

mod history;
mod record;
mod state;

use std::cell::OnceCell;
use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use gateward_observe::state::open_private;
use gateward_observe::{Project, os};
pub use history::InUse;
pub use record::*;
pub use state::State;
use xxhash_rust::xxh3::xxh3_64;

const FOLDER: &str = "journal.v1";
const FILE: &str = "catalog";
const HEADER_BYTES: usize = 8;
/// How much is appended before the next snapshot, unless that is large.
const MAX_APPENDED_BYTES: usize = 6 << 10;

pub struct Catalog {
    pub state: State,
    folder: PathBuf,
    /// The whole frames of the file.
    bytes: Vec<u8>,
    /// The records that aren't written yet.
    pending: Vec<u8>,
    /// None when it is only read.
    writer: Option<Writer>,
    /// The runs that ended after some time, once they have been asked for.
    runs: OnceCell<history::Runs>,
}

struct Writer {
    file: File,
    _lock: File,
    /// The file ends in a frame that was cut short.
    is_torn: bool,
}

pub fn folder_of(project: &Project) -> PathBuf {
    project.state().path.join(FOLDER)
}

impl Catalog {
    /// Takes no lock. What is recorded in it stays in memory.
    pub fn read(project: &Project) -> Self {
        Self::read_in(folder_of(project))
    }

    fn read_in(folder: PathBuf) -> Self {
        let bytes = fs::read(folder.join(FILE)).unwrap_or_default();
        Self::of(folder, bytes)
    }

    /// Waits until `deadline` for other hooks to finish with it.
    pub fn lock(project: &Project, deadline: Instant) -> io::Result<Self> {
        let folder = folder_of(project);
        let lock = open_private(&folder.join("lock"), OpenOptions::new().write(true))?;
        wait_for(&lock, deadline)?;
        let mut file = open_private(
            &folder.join(FILE),
            OpenOptions::new().read(true).write(true),
        )?;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        let length = bytes.len();
        let mut catalog = Self::of(folder, bytes);
        catalog.writer = Some(Writer {
            file,
            _lock: lock,
            is_torn: catalog.bytes.len() < length,
        });
        Ok(catalog)
    }

    fn of(folder: PathBuf, mut bytes: Vec<u8>) -> Self {
        let (mut state, mut length) = (State::default(), 0);
        // No file's record is shorter, and growing the list by steps would touch twice the memory.
        state.files.reserve(bytes.len() / 48);
        for frame in frames(&bytes) {
            records(frame).for_each(|record| state.apply(record));
            length += HEADER_BYTES + frame.len();
        }
        bytes.truncate(length);
        Self {
            state,
            folder,
            bytes,
            pending: Vec::new(),
            writer: None,
            runs: OnceCell::new(),
        }
    }

    pub fn is_new(&self) -> bool {
        self.bytes.is_empty()
    }

    pub fn is_writable(&self) -> bool {
        self.writer.is_some()
    }

    pub fn record(&mut self, record: Record) {
        if let Record::Ran(_) = record {
            self.runs.take();
        }
        encode(&record, &mut self.pending);
        self.state.apply(record);
    }

    /// Writes what was recorded. True if that started a new file.
    pub fn commit(self) -> io::Result<bool> {
        let is_renewed = self.write();
        // Only a process that is about to end commits, and it needn't free a thousand names first.
        std::mem::forget(self.state);
        is_renewed
    }

    fn write(&self) -> io::Result<bool> {
        let Some(writer) = &self.writer else {
            return Ok(false);
        };
        if self.pending.is_empty() {
            return Ok(false);
        }
        if writer.is_torn {
            writer.file.set_len(self.bytes.len() as u64)?;
        }
        let mut addition = if self.is_new() {
            frame(&[])
        } else {
            Vec::new()
        };
        addition.extend(frame(&self.pending));
        os::write_all_at(&writer.file, &addition, self.bytes.len() as u64)?;

        let (snapshot, appended) = self.split();
        if appended.len() + addition.len() < MAX_APPENDED_BYTES.max(snapshot.len() / 4) {
            return Ok(false);
        }
        // The records are safe by now, and the next event tries again.
        Ok(self.start_anew(&[appended, &addition].concat()).is_ok())
    }

    /// The first frame, and the others.
    fn split(&self) -> (&[u8], &[u8]) {
        let length = |header: &[u8; 4]| HEADER_BYTES + u32::from_le_bytes(*header) as usize;
        self.bytes
            .split_at(self.bytes.first_chunk().map_or(0, length))
    }

    fn start_anew(&self, appended: &[u8]) -> io::Result<()> {
        let (time, mut snapshot) = (now(), Vec::new());
        history::add(&self.folder, time, appended)?;
        for record in self.state.records(time) {
            encode(&record, &mut snapshot);
        }
        let draft = self.folder.join("draft");
        open_private(&draft, OpenOptions::new().write(true).truncate(true))?
            .write_all(&frame(&snapshot))?;
        os::replace(&draft, &self.folder.join(FILE))
    }

    /// Takes over the catalog of the same project under its old path.
    pub fn inherit(&mut self, old: &Project) -> io::Result<()> {
        let former = Self::read(old);
        history::hand_over(&former.folder, &self.folder)?;
        history::add(&self.folder, now(), former.split().1)?;
        for record in former.state.records(now()) {
            self.record(record);
        }
        // A new project in the old place must not take these files for its own.
        fs::remove_file(former.folder.join(FILE)).ok();
        Ok(())
    }
}

/// A blocking lock has no time limit, and a hook that hangs would stop the call.
fn wait_for(lock: &File, deadline: Instant) -> io::Result<()> {
    let mut pause = Duration::from_micros(200);
    loop {
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) if Instant::now() < deadline => thread::sleep(pause),
            Err(TryLockError::WouldBlock) => {
                return Err(io::Error::other("another hook holds its lock"));
            }
            done => return Ok(done?),
        }
        pause = (pause * 2).min(Duration::from_millis(10));
    }
}

fn encode(record: &Record, bytes: &mut Vec<u8>) {
    *bytes = postcard::to_extend(record, std::mem::take(bytes)).expect("any record can be encoded");
}

fn frame(records: &[u8]) -> Vec<u8> {
    let (length, checksum) = (records.len() as u32, xxh3_64(records) as u32);
    [&length.to_le_bytes(), &checksum.to_le_bytes(), records].concat()
}

/// The content of each frame, up to the first that is damaged.
fn frames(mut bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let (length, rest) = bytes.split_first_chunk()?;
        let (checksum, rest) = rest.split_first_chunk()?;
        let (frame, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
        bytes = rest;
        (xxh3_64(frame) as u32 == u32::from_le_bytes(*checksum)).then_some(frame)
    })
}

fn records(mut frame: &[u8]) -> impl Iterator<Item = Record> {
    std::iter::from_fn(move || {
        let (record, rest) = postcard::take_from_bytes(frame).ok()?;
        frame = rest;
        Some(record)
    })
}

fn files_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.path())
}
