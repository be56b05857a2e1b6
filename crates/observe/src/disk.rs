//! Answers the shell's questions from the real machine.

use std::ffi::OsString;
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use gateward_model::{FileKind, World};

use crate::Project;

/// The largest file whose text is judged.
pub const MAX_TEXT_BYTES: u64 = 8 << 20;

/// The text of a regular file. Anything else, such as a FIFO that would block the hook, has none.
pub fn read_text(file: &Path) -> Option<String> {
    fs::metadata(file)
        .ok()
        .filter(|about| about.is_file() && about.len() <= MAX_TEXT_BYTES)?;
    Some(String::from_utf8_lossy(&fs::read(file).ok()?).into_owned())
}

impl World for Project {
    fn kind(&self, path: &Path) -> Option<FileKind> {
        kind_of(fs::symlink_metadata(path).ok()?.file_type(), || {
            path.to_owned()
        })
    }

    fn list(&self, folder: &Path) -> Vec<(OsString, FileKind)> {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        entries
            .filter_map(|entry| {
                Some((
                    entry.file_name(),
                    kind_of(entry.file_type().ok()?, || entry.path())?,
                ))
            })
            .collect()
    }

    fn read(&self, file: &Path) -> Option<String> {
        read_text(file)
    }

    fn metadata(&self, path: &Path) -> Option<fs::Metadata> {
        fs::symlink_metadata(path).ok()
    }

    fn variable(&self, name: &str) -> Option<String> {
        match name {
            "HOME" => Some(self.places.home.to_string_lossy().into_owned()),
            _ => std::env::var(name).ok(),
        }
    }

    fn variable_names(&self) -> Vec<String> {
        std::env::vars_os()
            .filter_map(|(name, _)| name.into_string().ok())
            .collect()
    }

    fn processes(&self) -> Vec<gateward_model::Process> {
        crate::os::processes()
    }

    fn listeners(&self, port: u16) -> Vec<u32> {
        crate::os::listeners(port)
    }

    fn git_output(&self, folder: &Path, arguments: &[String]) -> Option<String> {
        crate::git::output(folder, arguments)
    }
}

fn kind_of(kind: fs::FileType, path: impl FnOnce() -> PathBuf) -> Option<FileKind> {
    Some(if kind.is_dir() {
        FileKind::Folder
    } else if kind.is_file() {
        FileKind::File
    } else if kind.is_symlink() {
        FileKind::Link(fs::read_link(path()).ok()?)
    } else if kind.is_block_device() {
        FileKind::BlockDevice
    } else {
        FileKind::Stream
    })
}

pub fn is_absent(error: &io::Error) -> bool {
    matches!(
        error.kind(),
        io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
    )
}
