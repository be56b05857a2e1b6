use std::fs::{self, File, FileType, Metadata, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::os::windows::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, thread};

use crate::os::Stat;

pub const IGNORES_CASE: bool = true;

/// From 1601 to 1970, in the file system's steps of 100 ns.
const EPOCH: i64 = 116_444_736_000_000_000;
const ERROR_ACCESS_DENIED: i32 = 5;

pub fn policy_folder() -> PathBuf {
    env::var_os("ProgramData")
        .map_or(r"C:\ProgramData".into(), PathBuf::from)
        .join("gateward")
}

pub fn config_folder(home: &Path) -> PathBuf {
    home.join(r"AppData\Roaming")
}

/// The profile's access list keeps other users out, and this part of it doesn't roam.
pub fn state_folder(home: &Path) -> PathBuf {
    home.join(r"AppData\Local")
}

/// Git's names are UTF-8 here, and have forward slashes.
pub fn path_from_bytes(bytes: &[u8]) -> PathBuf {
    String::from_utf8_lossy(bytes).into_owned().into()
}

pub fn canonicalize(path: &Path) -> io::Result<PathBuf> {
    dunce::canonicalize(path)
}

/// A junction's target is stored as a verbatim path.
pub fn read_link(path: &Path) -> io::Result<PathBuf> {
    Ok(dunce::simplified(&fs::read_link(path)?).into())
}

/// A file's number takes an open handle. Its time of creation serves nearly as well.
pub fn inode(metadata: &Metadata) -> u64 {
    metadata.creation_time()
}

pub fn modified(metadata: &Metadata) -> i64 {
    nanoseconds(metadata.last_write_time())
}

/// A copy keeps the time of its original's last write, but has a new time of creation.
pub fn changed(metadata: &Metadata) -> i64 {
    nanoseconds(metadata.last_write_time().max(metadata.creation_time()))
}

fn nanoseconds(file_time: u64) -> i64 {
    (file_time as i64).saturating_sub(EPOCH).saturating_mul(100)
}

/// The one permission that a file has here is the read-only attribute.
pub fn mode(metadata: &Metadata) -> u32 {
    match (metadata.is_dir(), metadata.permissions().readonly()) {
        (true, _) => 0o755,
        (false, true) => 0o444,
        (false, false) => 0o644,
    }
}

pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    let mut permissions = fs::metadata(path)?.permissions();
    permissions.set_readonly(mode & 0o200 == 0);
    fs::set_permissions(path, permissions)
}

pub fn is_block_device(_kind: FileType) -> bool {
    false
}

pub fn is_access_denied(error: &io::Error) -> bool {
    error.raw_os_error() == Some(ERROR_ACCESS_DENIED)
}

/// A new file takes its folder's access list.
pub fn with_mode(options: &mut OpenOptions, _mode: u32) -> &mut OpenOptions {
    options
}

/// Pipes have no place in the file system here.
pub fn without_blocking(options: &mut OpenOptions) -> &mut OpenOptions {
    options
}

pub fn create_private_folder(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path)
}

pub fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    if link.with_file_name(target).is_dir() {
        std::os::windows::fs::symlink_dir(target, link)
    } else {
        std::os::windows::fs::symlink_file(target, link)
    }
}

pub fn copy_owner(_from: &Metadata, _file: &File) -> io::Result<()> {
    Ok(())
}

/// A file that another program has open can't be replaced. An indexer or a virus scanner soon lets go, and an editor
/// mostly still allows a write in place.
pub fn replace(from: &Path, to: &Path) -> io::Result<()> {
    for pause in [10, 50, 200] {
        match fs::rename(from, to) {
            Err(error) if error.kind() != io::ErrorKind::NotFound && to.is_file() => {
                thread::sleep(Duration::from_millis(pause));
            }
            done => return done,
        }
    }
    io::copy(&mut File::open(from)?, &mut File::create(to)?)?;
    fs::remove_file(from)
}

pub fn read_exact_at(mut file: &File, bytes: &mut [u8], offset: u64) -> io::Result<()> {
    file.seek(SeekFrom::Start(offset))?;
    file.read_exact(bytes)
}

pub fn write_all_at(mut file: &File, bytes: &[u8], offset: u64) -> io::Result<()> {
    file.seek(SeekFrom::Start(offset))?;
    file.write_all(bytes)
}

pub struct Folder(PathBuf);

impl Folder {
    pub fn open(path: &Path) -> io::Result<Self> {
        Ok(Self(path.into()))
    }

    pub fn stat(&self, name: &[u8]) -> io::Result<Stat> {
        Ok(Stat::from(
            &self.0.join(path_from_bytes(name)).symlink_metadata()?,
        ))
    }
}
