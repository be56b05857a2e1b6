//! What a team shares in its repository: cards, lessons and the first settings file.

pub mod cards;
mod cue;
mod index;
mod layout;
pub mod lessons;
pub mod starter;
mod xray;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

pub use cue::{Cue, words};
pub use index::TriggerIndex;
pub(crate) use layout::NOT_SOURCE;

use gateward_observe::state::hash_of;
use gateward_observe::{Project, os};

/// The largest file of cards, and the largest lesson.
const MAX_FILE_BYTES: u64 = 1 << 20;

/// A file in the project that can't be used.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, thiserror::Error)]
#[error("{file}: {why}")]
pub struct TeamFileError {
    /// From the project's root.
    pub file: String,
    pub why: String,
}

/// Reads and parses a file, given from the project's root.
fn read<T>(
    project: &Project,
    file: &str,
    parse: impl FnOnce(&str) -> Result<T, String>,
) -> Result<T, TeamFileError> {
    let path = project.root.join(file);
    let text = match fs::metadata(&path) {
        Ok(metadata) if metadata.is_file() && metadata.len() <= MAX_FILE_BYTES => {
            fs::read_to_string(path)
        }
        Ok(_) => Err(io::Error::other(format!(
            "it must be a regular file of at most {} MiB",
            MAX_FILE_BYTES >> 20
        ))),
        Err(error) => Err(error),
    };
    let text = text.map_err(|error| error.to_string());
    let parsed = text.and_then(|text| {
        parse(
            &text
                .trim_start_matches('\u{feff}')
                .replace("\r\n", "\n")
                .replace('\r', "\n"),
        )
    });
    parsed.map_err(|why| TeamFileError {
        file: file.into(),
        why,
    })
}

/// Adds a file, given from the project's root. None is ever replaced.
fn create(project: &Project, file: &str, text: &str) -> io::Result<()> {
    let path = project.root.join(file);
    let made = path
        .parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| File::create_new(&path));
    made.and_then(|mut new| new.write_all(text.as_bytes()))
        .map_err(|error| match error.kind() {
            io::ErrorKind::AlreadyExists => io::Error::new(
                error.kind(),
                format!("{file} exists already; edit or remove it"),
            ),
            kind => io::Error::new(kind, format!("{file}: {error}")),
        })
}

/// Changes whenever the file does, or the list of a folder's files.
fn stamp(path: &Path) -> Option<u64> {
    let metadata = fs::metadata(path).ok()?;
    Some(hash_of((
        os::inode(&metadata),
        metadata.len(),
        os::changed(&metadata),
    )))
}
