//! Content by its hash, so that equal content is stored once.

use std::cell::Cell;
use std::fmt::{self, Display};
use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use gateward_observe::os;
use gateward_observe::state::{in_private_folder, open_private};
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_128};

use super::KeepError;

/// Content under this size is hashed first, and written only if it is new.
const CHUNK_BYTES: u64 = 1 << 20;
/// A file over this size is cloned where the file system can. A clone counts as this much, as it shares its blocks.
pub const CLONE_BYTES: u64 = 4 << 20;

/// The name of some content in the store. XXH3 resists accidents, and unlike BLAKE3 doesn't first ask the processor
/// for its features, which is slow in a virtual machine.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Blob {
    Hashed(#[serde(with = "serde_bytes")] [u8; 16]),
    /// A clone is never read, so it is named by its original's path and times.
    Cloned(#[serde(with = "serde_bytes")] [u8; 16]),
}

impl Blob {
    pub fn of(content: &[u8]) -> Self {
        Self::Hashed(xxh3_128(content).to_be_bytes())
    }

    pub fn of_file(path: &Path) -> io::Result<Self> {
        let (mut file, mut hasher) = (File::open(path)?, Xxh3Default::new());
        let mut buffer = [0; 16 << 10];
        loop {
            match file.read(&mut buffer)? {
                0 => return Ok(Self::Hashed(hasher.digest128().to_be_bytes())),
                length => hasher.update(&buffer[..length]),
            }
        }
    }
}

impl Display for Blob {
    fn fmt(&self, to: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Hashed(hash) => write!(to, "x{:032x}", u128::from_be_bytes(hash)),
            Self::Cloned(hash) => write!(to, "y{:032x}", u128::from_be_bytes(hash)),
        }
    }
}

pub fn is_clone(blob: &str) -> bool {
    blob.starts_with('y')
}

/// Whether the file at `path` hashes to `blob`. Copies of version 1 name their blobs by BLAKE3, with no prefix.
pub fn has_content(path: &Path, blob: &str) -> io::Result<bool> {
    if is_clone(blob) {
        return Ok(false);
    }
    if blob.starts_with('x') {
        return Ok(Blob::of_file(path)?.to_string() == blob);
    }
    let mut hasher = blake3::Hasher::new();
    hasher.update_reader(File::open(path)?)?;
    Ok(hasher.finalize().to_hex()[..32] == *blob)
}

/// What a blob takes of the store's size.
pub fn weight(blob: &str, length: u64) -> u64 {
    if is_clone(blob) {
        CLONE_BYTES
    } else {
        size_on_disk(length)
    }
}

pub fn size_on_disk(length: u64) -> u64 {
    length.next_multiple_of(4096)
}

/// What [`Blobs::put`] has stored.
#[derive(Debug, Clone, Copy)]
pub struct Stored {
    pub blob: Blob,
    pub bytes: u64,
    pub is_database: bool,
}

pub struct Blobs {
    pub folder: PathBuf,
    pub drafts: PathBuf,
    /// How much this value has added to the store.
    pub added: Cell<u64>,
}

impl Blobs {
    pub fn new(store: &Path) -> Self {
        Self {
            folder: store.join("blobs"),
            drafts: store.join("drafts"),
            added: Cell::new(0),
        }
    }

    pub fn path(&self, blob: &str) -> PathBuf {
        self.folder.join(blob)
    }

    /// Clones a big file if the file system can, and otherwise copies it unless it is over `max_bytes`.
    pub fn put_file(
        &self,
        path: &Path,
        metadata: &Metadata,
        max_bytes: u64,
        deadline: Instant,
    ) -> Result<Stored, KeepError> {
        if metadata.len() > CLONE_BYTES
            && let Ok(stored) = self.put_clone(path, metadata)
        {
            return Ok(stored);
        }
        if metadata.len() > max_bytes {
            return Err(KeepError::TooBig(max_bytes));
        }
        let file = os::without_blocking(OpenOptions::new().read(true))
            .open(path)
            .map_err(|error| {
                io::Error::new(error.kind(), format!("{}: {error}", path.display()))
            })?;
        self.put(file, metadata.len(), deadline)
    }

    fn put_clone(&self, path: &Path, metadata: &Metadata) -> io::Result<Stored> {
        let identity = format!("{} {:?}", path.display(), os::Stat::from(metadata));
        let blob = Blob::Cloned(xxh3_128(identity.as_bytes()).to_be_bytes());
        let target = self.path(&blob.to_string());
        if !target.exists() {
            let draft = self.draft()?.into_temp_path();
            fs::remove_file(&draft)?;
            reflink_copy::reflink(path, &draft)?;
            os::set_mode(&draft, 0o600)?;
            in_private_folder(&self.folder, || os::replace(&draft, &target))?;
            self.added.set(self.added.get() + CLONE_BYTES);
        }
        Ok(Stored {
            blob,
            bytes: target.metadata()?.len(),
            is_database: super::sqlite::is_database_file(&target),
        })
    }

    /// Stores `content`, which is about `length` bytes.
    pub fn put(
        &self,
        mut content: impl Read,
        length: u64,
        deadline: Instant,
    ) -> Result<Stored, KeepError> {
        let mut chunk = Vec::with_capacity(length.min(CHUNK_BYTES) as usize + 1);
        content.by_ref().take(CHUNK_BYTES).read_to_end(&mut chunk)?;
        let is_database = super::sqlite::is_database(&chunk);
        let (blob, bytes) = if (chunk.len() as u64) < CHUNK_BYTES {
            (self.put_small(&chunk)?, chunk.len() as u64)
        } else {
            self.put_big(chunk, content, deadline)?
        };
        Ok(Stored {
            blob,
            bytes,
            is_database,
        })
    }

    /// Writes in place, which spares a rename. A blob that a kill has left short is listed nowhere and is written
    /// again when next needed, and two hooks that write it at once write the same bytes.
    fn put_small(&self, content: &[u8]) -> io::Result<Blob> {
        let blob = Blob::of(content);
        let path = self.path(&blob.to_string());
        let mut file = open_private(&path, OpenOptions::new().write(true))?;
        if file.metadata()?.len() != content.len() as u64 {
            file.write_all(content)?;
            self.added
                .set(self.added.get() + size_on_disk(content.len() as u64));
        }
        Ok(blob)
    }

    fn put_big(
        &self,
        mut chunk: Vec<u8>,
        mut rest: impl Read,
        deadline: Instant,
    ) -> Result<(Blob, u64), KeepError> {
        let (mut hasher, mut draft, mut bytes) = (Xxh3Default::new(), self.draft()?, 0);
        while !chunk.is_empty() {
            if Instant::now() > deadline {
                return Err(KeepError::TooSlow);
            }
            hasher.update(&chunk);
            draft.write_all(&chunk)?;
            bytes += chunk.len() as u64;
            chunk.clear();
            rest.by_ref().take(CHUNK_BYTES).read_to_end(&mut chunk)?;
        }
        let blob = Blob::Hashed(hasher.digest128().to_be_bytes());
        let path = self.path(&blob.to_string());
        if !path.metadata().is_ok_and(|stored| stored.len() == bytes) {
            self.publish(draft, bytes, &path)?;
        }
        Ok((blob, bytes))
    }

    pub fn draft(&self) -> io::Result<NamedTempFile> {
        in_private_folder(&self.drafts, || NamedTempFile::new_in(&self.drafts))
    }

    pub fn publish(&self, draft: NamedTempFile, bytes: u64, path: &Path) -> io::Result<()> {
        self.added.set(self.added.get() + size_on_disk(bytes));
        let mut draft = draft.into_temp_path();
        in_private_folder(path.parent().unwrap_or(path), || os::replace(&draft, path))?;
        draft.disable_cleanup(true);
        Ok(())
    }
}
