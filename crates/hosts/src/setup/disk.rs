//! Reads and replaces a host's files.

use std::fs::{self, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use gateward_observe::os;

const MAX_FILE_BYTES: u64 = 64 << 20;

/// `None` if there is no such file.
pub fn read(file: &Path) -> io::Result<Option<String>> {
    match fs::metadata(file) {
        Err(error) if error.kind() == ErrorKind::NotFound && file.is_symlink() => Err(
            io::Error::other("it is a link to a file that does not exist"),
        ),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error),
        Ok(about) if !about.is_file() => Err(io::Error::other("it is not a regular file")),
        Ok(about) if about.len() > MAX_FILE_BYTES => {
            Err(io::Error::other("it is over the limit of 64 MiB"))
        }
        Ok(_) => fs::read_to_string(file).map(Some),
    }
}

/// Replaces the file in one step. A link stays a link, and the file keeps its mode and owner.
pub fn write(file: &Path, text: &str) -> io::Result<()> {
    let target = os::canonicalize(file).unwrap_or_else(|_| file.into());
    let folder = target.parent().ok_or(ErrorKind::IsADirectory)?;
    fs::create_dir_all(folder)?;
    let old = fs::metadata(&target).ok();
    let mode = old.as_ref().map_or(0o666, os::mode);
    let mut draft = tempfile::Builder::new().make_in(folder, |path| {
        os::with_mode(OpenOptions::new().write(true).create_new(true), mode).open(path)
    })?;
    if let Some(old) = old {
        if old.permissions().readonly() {
            return Err(io::Error::new(
                ErrorKind::PermissionDenied,
                "it is read-only",
            ));
        }
        // Only root can give a file away, and only root needs to.
        os::copy_owner(&old, draft.as_file()).ok();
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.write_all(text.as_bytes())?;
    draft.as_file().sync_all()?;
    os::replace(&draft.into_temp_path(), &target)
}

/// Replaces `to` in one step, since a hook may be running it.
pub fn copy_program(from: &Path, to: &Path) -> io::Result<()> {
    let folder = to.parent().ok_or(ErrorKind::IsADirectory)?;
    fs::create_dir_all(folder)?;
    let draft = tempfile::NamedTempFile::new_in(folder)?.into_temp_path();
    fs::copy(from, &draft)?;
    os::replace(&draft, to)
}

pub fn are_equal(one: &Path, other: &Path) -> bool {
    matches!((fs::read(one), fs::read(other)), (Ok(one), Ok(other)) if one == other)
}

/// Whether the file is, or would be made, below `folder` once links are followed.
pub fn is_within(file: &Path, folder: &Path) -> bool {
    file.ancestors()
        .find_map(|path| os::canonicalize(path).ok())
        .is_some_and(|real| real.starts_with(folder))
}

pub fn missing_folders(file: &Path) -> usize {
    file.ancestors()
        .skip(1)
        .take_while(|folder| !folder.exists())
        .count()
}
