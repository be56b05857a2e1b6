use std::ffi::OsStr;
use std::fs::{self, DirBuilder, File, FileType, Metadata, OpenOptions, Permissions};
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{
    DirBuilderExt, FileExt, FileTypeExt, MetadataExt, OpenOptionsExt, PermissionsExt,
};
use std::path::{Path, PathBuf};

use rustix::fs::{AtFlags, Mode, OFlags};

use crate::os::Stat;

/// Whether two names that differ only in letter case are one file, on the system's usual file system.
pub const IGNORES_CASE: bool = cfg!(target_os = "macos");

/// Where an administrator puts settings for all users.
pub fn policy_folder() -> PathBuf {
    if cfg!(target_os = "macos") {
        "/Library/Application Support/gateward"
    } else {
        "/etc/gateward"
    }
    .into()
}

/// Where a user's settings lie when no XDG variable says otherwise.
pub fn config_folder(home: &Path) -> PathBuf {
    home.join(".config")
}

/// The same for a user's state.
pub fn state_folder(home: &Path) -> PathBuf {
    home.join(".local/state")
}

pub fn path_from_bytes(bytes: &[u8]) -> PathBuf {
    OsStr::from_bytes(bytes).into()
}

/// The path with its links resolved, spelled as people spell it.
pub fn canonicalize(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize()
}

pub fn read_link(path: &Path) -> io::Result<PathBuf> {
    fs::read_link(path)
}

/// Tells a file from the one that replaces it.
pub fn inode(metadata: &Metadata) -> u64 {
    metadata.ino()
}

/// In nanoseconds since 1970.
pub fn modified(metadata: &Metadata) -> i64 {
    nanoseconds(metadata.mtime(), metadata.mtime_nsec())
}

/// When anything about the file last changed, in nanoseconds since 1970. A program can't set this time back.
pub fn changed(metadata: &Metadata) -> i64 {
    nanoseconds(metadata.ctime(), metadata.ctime_nsec())
}

fn nanoseconds(seconds: i64, nanoseconds: i64) -> i64 {
    seconds
        .saturating_mul(1_000_000_000)
        .saturating_add(nanoseconds)
}

/// The permission bits.
pub fn mode(metadata: &Metadata) -> u32 {
    metadata.mode() & 0o7777
}

pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(mode))
}

pub fn is_block_device(kind: FileType) -> bool {
    kind.is_block_device()
}

/// Whether the file's permissions, and not a sandbox, keep this user out.
pub fn is_access_denied(error: &io::Error) -> bool {
    error.raw_os_error() == Some(libc::EACCES)
}

/// A file that these options create gets `mode`, less the user's mask.
pub fn with_mode(options: &mut OpenOptions, mode: u32) -> &mut OpenOptions {
    options.mode(mode)
}

/// Opening a FIFO with these options doesn't wait for its other end.
pub fn without_blocking(options: &mut OpenOptions) -> &mut OpenOptions {
    options.custom_flags(libc::O_NONBLOCK)
}

/// Makes a folder, and those above it, that only the user can enter.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

pub fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

/// Gives `file` the owner of another. Only root can do that, and only root needs to.
pub fn copy_owner(from: &Metadata, file: &File) -> io::Result<()> {
    std::os::unix::fs::fchown(file, Some(from.uid()), Some(from.gid()))
}

/// Puts `from` in the place of `to` in one step, also while a program has `to` open.
pub fn replace(from: &Path, to: &Path) -> io::Result<()> {
    fs::rename(from, to)
}

pub fn read_exact_at(file: &File, bytes: &mut [u8], offset: u64) -> io::Result<()> {
    file.read_exact_at(bytes, offset)
}

pub fn write_all_at(file: &File, bytes: &[u8], offset: u64) -> io::Result<()> {
    file.write_all_at(bytes, offset)
}

/// A folder that is opened once to look at many of its files, because following a whole path takes longer than the
/// rest of a `stat`.
pub struct Folder(OwnedFd);

impl Folder {
    pub fn open(path: &Path) -> io::Result<Self> {
        Ok(Self(rustix::fs::open(
            path,
            OFlags::DIRECTORY | OFlags::CLOEXEC,
            Mode::empty(),
        )?))
    }

    /// A link is not followed.
    #[allow(
        clippy::unnecessary_cast,
        reason = "the fields' types differ between systems"
    )]
    pub fn stat(&self, name: &[u8]) -> io::Result<Stat> {
        let stat = rustix::fs::statat(&self.0, name, AtFlags::SYMLINK_NOFOLLOW)?;
        let kind = rustix::fs::FileType::from_raw_mode(stat.st_mode);
        Ok(Stat {
            is_folder: kind.is_dir(),
            is_link: kind.is_symlink(),
            size: stat.st_size as u64,
            inode: stat.st_ino as u64,
            modified: nanoseconds(stat.st_mtime as i64, stat.st_mtime_nsec as i64),
            changed: nanoseconds(stat.st_ctime as i64, stat.st_ctime_nsec as i64),
        })
    }
}
