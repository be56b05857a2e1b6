//! The three forms that state takes on disk. All are private to the user, carry a format version in their name, and
//! stay whole when many hooks write at once or one is killed.

pub mod any_path;

use std::fs::{self, File, OpenOptions};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::io::{self, Write};
use std::marker::PhantomData;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::DeserializeOwned;
use walkdir::WalkDir;

use crate::{Places, Project, os};

/// A type that is kept in the state folder.
pub trait Stored: Serialize + DeserializeOwned {
    /// The file's name with its format version, such as `plan.v1.json`.
    const FILE: &'static str;
}

/// A folder of state files.
#[derive(Debug, Clone)]
pub struct StateFolder {
    pub path: PathBuf,
    read_only: bool,
}

impl Project {
    /// State that all projects share.
    pub fn user_state(&self) -> StateFolder {
        StateFolder {
            path: self.places.state.clone(),
            read_only: self.read_only,
        }
    }

    /// State that all conversations in this project share.
    pub fn state(&self) -> StateFolder {
        let folder = self
            .places
            .state
            .join("projects")
            .join(path_hash(&self.root));
        StateFolder {
            path: folder,
            read_only: self.read_only,
        }
    }

    /// State of one conversation in this project.
    pub fn conversation(&self, id: &str) -> StateFolder {
        let mut state = self.state();
        state.path.push(short_hash(id.as_bytes()));
        state
    }
}

/// Removes the state of conversations, and then of projects, that nothing has written to for `max_age`.
pub fn prune_idle(places: &Places, max_age: Duration, deadline: Instant) {
    let inside = |folder: &Path| {
        fs::read_dir(folder)
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path())
    };
    let idle = |folder: &Path| {
        let age = |found: walkdir::DirEntry| found.metadata().ok()?.modified().ok()?.elapsed().ok();
        WalkDir::new(folder)
            .into_iter()
            .all(|found| found.ok().and_then(age).is_some_and(|age| age > max_age))
    };
    for project in inside(&places.state.join("projects")).take_while(|_| Instant::now() < deadline)
    {
        let folders = if idle(&project) {
            vec![project]
        } else {
            inside(&project)
                .filter(|path| path.is_dir() && idle(path))
                .collect()
        };
        for folder in folders {
            fs::remove_dir_all(folder).ok();
        }
    }
}

/// A name for any text that is safe in a path. It resists accidents, not attacks.
pub fn short_hash(bytes: &[u8]) -> String {
    // FNV-1a, because BLAKE3 first asks the processor for its features, which is slow in a virtual machine.
    let step = |hash: u64, &byte: &u8| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    format!("{:016x}", bytes.iter().fold(0xcbf2_9ce4_8422_2325, step))
}

/// The same for a path.
pub fn path_hash(path: &Path) -> String {
    short_hash(os::path_bytes(path))
}

/// Tells values apart. A build by another Rust release may give another number.
pub fn hash_of(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

impl StateFolder {
    pub fn document<T: Stored + Default>(&self) -> Document<T> {
        Document(self.file())
    }

    pub fn last_value<T: Stored + Default>(&self) -> LastValue<T> {
        LastValue(self.file())
    }

    pub fn sequence<T: Stored>(&self) -> Sequence<T> {
        Sequence(self.file())
    }

    /// Removes a file that has served its purpose.
    pub fn discard<T: Stored>(&self) {
        if !self.read_only {
            fs::remove_file(self.file::<T>().path).ok();
        }
    }

    fn file<T: Stored>(&self) -> StateFile<T> {
        StateFile {
            path: self.path.join(T::FILE),
            read_only: self.read_only,
            holds: PhantomData,
        }
    }
}

struct StateFile<T> {
    path: PathBuf,
    read_only: bool,
    holds: PhantomData<T>,
}

impl<T: Stored> StateFile<T> {
    fn bytes(&self) -> Vec<u8> {
        fs::read(&self.path).unwrap_or_default()
    }

    fn lock(&self) -> io::Result<File> {
        let lock = open_private(
            &self.path.with_extension("lock"),
            OpenOptions::new().write(true),
        )?;
        lock.lock()?;
        Ok(lock)
    }

    fn append(&self, value: &T) -> io::Result<()> {
        open_private(&self.path, OpenOptions::new().append(true))?.write_all(&line(value)?)
    }

    /// The caller holds the lock, so the draft is its own.
    fn replace(&self, bytes: &[u8]) -> io::Result<()> {
        let draft = self.path.with_extension("new");
        open_private(&draft, OpenOptions::new().write(true).truncate(true))?.write_all(bytes)?;
        os::replace(&draft, &self.path)
    }
}

/// One value, replaced whole. An update costs a lock and a rename, so ordinary calls should only read one.
pub struct Document<T>(StateFile<T>);

impl<T: Stored + Default> Document<T> {
    pub fn read(&self) -> T {
        fs::read(&self.0.path)
            .ok()
            .and_then(|bytes| serde_json::from_slice(&bytes).ok())
            .unwrap_or_default()
    }

    pub fn update<R>(&self, change: impl FnOnce(&mut T) -> R) -> io::Result<R> {
        if self.0.read_only {
            return Ok(change(&mut self.read()));
        }
        let _lock = self.0.lock()?;
        let before = self.0.bytes();
        let mut value = serde_json::from_slice(&before).unwrap_or_default();
        let result = change(&mut value);
        let after = serde_json::to_vec(&value)?;
        if after != before {
            self.0.replace(&after)?;
        }
        Ok(result)
    }

    /// Removes the value and gives it to just one of those who ask. With no file, that costs one system call.
    pub fn take(&self) -> Option<T> {
        if self.0.read_only || !self.0.path.exists() {
            return None;
        }
        let _lock = self.0.lock().ok()?;
        let value = self.read();
        fs::remove_file(&self.0.path).ok().map(|()| value)
    }
}

/// One small value that changes often. A rename takes as long as a whole hook, so a new value is appended, and the
/// last whole line counts.
pub struct LastValue<T>(StateFile<T>);

impl<T: Stored + Default> LastValue<T> {
    /// The file is written afresh when it grows past this.
    const MAX_BYTES: usize = 8 << 10;

    pub fn read(&self) -> T {
        Self::last(&self.0.bytes())
    }

    pub fn update<R>(&self, change: impl FnOnce(&mut T) -> R) -> io::Result<R> {
        if self.0.read_only {
            return Ok(change(&mut self.read()));
        }
        let _lock = self.0.lock()?;
        let lines = self.0.bytes();
        let mut value = Self::last(&lines);
        let result = change(&mut value);
        if lines.len() < Self::MAX_BYTES {
            self.0.append(&value)?;
        } else {
            self.0.replace(&line(&value)?)?;
        }
        Ok(result)
    }

    fn last(lines: &[u8]) -> T {
        lines
            .rsplit(|&byte| byte == b'\n')
            .find_map(|line| serde_json::from_slice(line).ok())
            .unwrap_or_default()
    }
}

/// Values in the order of their arrival, one JSON text a line. An append is a single write and takes no lock.
pub struct Sequence<T>(StateFile<T>);

impl<T: Stored> Sequence<T> {
    pub fn read(&self) -> Vec<T> {
        self.0
            .bytes()
            .split(|&byte| byte == b'\n')
            // A parser's error would cost more than all the other lines.
            .filter(|line| !line.is_empty())
            .filter_map(|line| serde_json::from_slice(line).ok())
            .collect()
    }

    pub fn append(&self, value: &T) -> io::Result<()> {
        if self.0.read_only {
            Ok(())
        } else {
            self.0.append(value)
        }
    }

    /// The same, but the older half goes when the file has grown past `max_bytes`.
    pub fn append_within(&self, value: &T, max_bytes: u64) -> io::Result<()> {
        self.append(value)?;
        if self.0.read_only || self.0.path.metadata()?.len() <= max_bytes {
            return Ok(());
        }
        let _lock = self.0.lock()?;
        let bytes = self.0.bytes();
        self.0.replace(&bytes[bytes.len() / 2..])
    }
}

/// The line break comes first, so that a line cut short by a full disk can't swallow the next one.
pub fn line(value: &impl Serialize) -> io::Result<Vec<u8>> {
    let mut line = Vec::with_capacity(512);
    line.push(b'\n');
    serde_json::to_writer(&mut line, value)?;
    Ok(line)
}

/// Opens a file that only the user can read, making it and its folders when they are missing.
pub fn open_private(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    os::with_mode(options.create(true), 0o600);
    in_private_folder(path.parent().unwrap_or(path), || options.open(path))
}

/// Does something in `folder`, which is made only if it turns out to be missing.
pub fn in_private_folder<T>(folder: &Path, attempt: impl Fn() -> io::Result<T>) -> io::Result<T> {
    match attempt() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            os::create_private_folder(folder)?;
            attempt()
        }
        done => done,
    }
}
