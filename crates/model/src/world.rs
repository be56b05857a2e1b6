//! The questions that the simulation of a call may ask of the machine.

mod memory;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

pub use memory::MemoryWorld;

use crate::{Observation, Unknown};

/// The machine as it is before the call. Each question is asked only when an effect depends on the answer.
pub trait World {
    /// What is at `path`, without following a final link.
    fn kind(&self, path: &Path) -> Observation<FileKind>;
    /// What a folder holds, in any order.
    fn list(&self, folder: &Path) -> Observation<Vec<(OsString, FileKind)>>;
    /// The text of a regular file. It is unknown when the file is too big to judge.
    fn read(&self, file: &Path) -> Observation<String>;
    fn metadata(&self, path: &Path) -> Observation<FileMetadata>;
    /// A variable that the hook's environment holds.
    fn variable(&self, name: &str) -> Option<String>;
    fn variable_names(&self) -> Vec<String>;
    /// What a git command that only reads, such as `ls-files` or `branch --merged`, prints in `folder`.
    fn git_output(&self, folder: &Path, arguments: &[String]) -> Option<String>;
    fn platform(&self) -> Platform {
        Platform::HERE
    }
    /// What is running. A machine that can't be looked at shows nothing.
    fn processes(&self) -> Vec<crate::Process> {
        Vec::new()
    }
    /// The ids of the processes that listen on a port.
    fn listeners(&self, _port: u16) -> Vec<u32> {
        Vec::new()
    }
    /// The path of the shell that runs a command of the call.
    fn shell(&self) -> Option<String> {
        self.variable("SHELL")
    }
    /// Runs work that can be neither metered nor interrupted, and leaves it behind if it doesn't end.
    fn run_with_deadline(&self, work: Box<dyn FnOnce() + Send>) -> Result<(), Unknown> {
        work();
        Ok(())
    }
}

/// Decides how paths are spelled, and whether the case of a name matters.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Platform {
    #[default]
    Linux,
    MacOs,
    Windows,
}

impl Platform {
    /// The one that this binary is built for.
    pub const HERE: Self = if cfg!(windows) {
        Self::Windows
    } else if cfg!(target_os = "macos") {
        Self::MacOs
    } else {
        Self::Linux
    };
}

/// What `find` and `test` can ask about a file. Ages are in seconds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct FileMetadata {
    pub size: u64,
    pub inode: u64,
    pub since_modified: i64,
    pub since_accessed: i64,
    pub since_changed: i64,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum FileKind {
    File,
    Folder,
    Link(PathBuf),
    /// A disk or a partition.
    BlockDevice,
    /// A pipe, a socket or a character device.
    Stream,
}
