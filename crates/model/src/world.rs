use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// The machine as it is before the call. Each question is asked only when an effect depends on the answer.
pub trait World {
    /// What is at `path`, without following a final link.
    fn kind(&self, path: &Path) -> Option<FileKind>;
    /// What a folder holds, in any order.
    fn list(&self, folder: &Path) -> Vec<(OsString, FileKind)>;
    /// The text of a regular file, unless it is too big to judge.
    fn read(&self, file: &Path) -> Option<String>;
    fn metadata(&self, path: &Path) -> Option<std::fs::Metadata>;
    /// A variable that the hook's environment holds.
    fn variable(&self, name: &str) -> Option<String>;
    fn variable_names(&self) -> Vec<String>;
    /// What a git command that only reads, such as `ls-files` or `branch --merged`, prints in `folder`.
    fn git_output(&self, folder: &Path, arguments: &[String]) -> Option<String>;
    /// What is running. A machine that can't be looked at shows nothing.
    fn processes(&self) -> Vec<crate::Process> {
        Vec::new()
    }
    /// The ids of the processes that listen on a port.
    fn listeners(&self, _port: u16) -> Vec<u32> {
        Vec::new()
    }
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
