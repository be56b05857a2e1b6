//! Content by its hash, so that equal content is stored once.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use tempfile::NamedTempFile;

use super::KeepError;
use gateward_observe::state::in_private_folder;

/// Content up to this size is hashed first, and written only if it is new.
const CHUNK_BYTES: u64 = 4 << 20;

/// The name that a file's content has in the store.
pub fn hash_file(path: &Path) -> io::Result<String> {
    Ok(name(
        blake3::Hasher::new()
            .update_reader(File::open(path)?)?
            .finalize(),
    ))
}

fn name(hash: blake3::Hash) -> String {
    hash.to_hex()[..32].to_owned()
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

    pub fn path(&self, hash: &str) -> PathBuf {
        self.folder.join(hash)
    }

    /// Stores `content`, which is about `length` bytes, and gives its name and true length.
    pub fn put(
        &self,
        mut content: impl Read,
        length: u64,
        deadline: Instant,
    ) -> Result<(String, u64), KeepError> {
        let (mut hasher, mut draft) = (blake3::Hasher::new(), None);
        let mut chunk = Vec::with_capacity(length.min(CHUNK_BYTES) as usize + 1);
        loop {
            content.by_ref().take(CHUNK_BYTES).read_to_end(&mut chunk)?;
            hasher.update(&chunk);
            if (chunk.len() as u64) < CHUNK_BYTES {
                break;
            }
            if Instant::now() > deadline {
                return Err(KeepError::TooSlow);
            }
            let begun = self.draft_or(draft.take())?;
            draft.insert(begun).write_all(&chunk)?;
            chunk.clear();
        }
        let (hash, length) = (name(hasher.finalize()), hasher.count());
        let path = self.path(&hash);
        // A power cut can leave a blob short, and then it is written again.
        if !path.metadata().is_ok_and(|about| about.len() == length) {
            let mut draft = self.draft_or(draft)?;
            draft.write_all(&chunk)?;
            self.publish(draft, &path)?;
        }
        Ok((hash, length))
    }

    fn draft_or(&self, begun: Option<NamedTempFile>) -> io::Result<NamedTempFile> {
        begun.map_or_else(|| self.draft(), Ok)
    }

    pub fn draft(&self) -> io::Result<NamedTempFile> {
        in_private_folder(&self.drafts, || NamedTempFile::new_in(&self.drafts))
    }

    pub fn publish(&self, mut draft: NamedTempFile, path: &Path) -> io::Result<()> {
        self.added
            .set(self.added.get() + size_on_disk(draft.stream_position()?));
        let mut draft = draft.into_temp_path();
        in_private_folder(path.parent().unwrap_or(path), || {
            std::fs::rename(&draft, path)
        })?;
        draft.disable_cleanup(true);
        Ok(())
    }
}

pub fn size_on_disk(length: u64) -> u64 {
    length.next_multiple_of(4096)
}
