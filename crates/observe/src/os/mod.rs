//! All that differs between operating systems. Each system's folder has the same functions.

mod processes;
#[cfg_attr(unix, path = "unix/mod.rs")]
#[cfg_attr(windows, path = "windows/mod.rs")]
mod system;

use std::path::Path;

pub use processes::{listeners, processes};
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub use system::names::use_built_in_name_services;
pub use system::{alarm, files::*};

/// For threads that live only a moment. Glibc would map a heap of its own for each, which takes longer than their work.
#[allow(unsafe_code, reason = "only glibc can be told this")]
pub fn share_one_heap() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it takes no pointer.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1);
    }
}

/// A path as bytes, which [`path_from_bytes`] turns back.
pub fn path_bytes(path: &Path) -> &[u8] {
    path.as_os_str().as_encoded_bytes()
}

/// What git compares to tell whether a file has changed. Times are in nanoseconds since 1970.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Stat {
    pub is_folder: bool,
    pub is_link: bool,
    pub size: u64,
    /// Zero where the system doesn't tell it cheaply, as in git's index there.
    pub inode: u64,
    pub modified: i64,
    /// See [`changed`].
    pub changed: i64,
}

impl From<&std::fs::Metadata> for Stat {
    fn from(metadata: &std::fs::Metadata) -> Self {
        Self {
            is_folder: metadata.is_dir(),
            is_link: metadata.is_symlink(),
            size: metadata.len(),
            inode: inode(metadata),
            modified: modified(metadata),
            changed: changed(metadata),
        }
    }
}
