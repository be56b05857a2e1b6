//! What can be told of HEAD from a file or two, where opening the repository would cost more than the whole hook.

use std::fs;
use std::path::{Path, PathBuf};

use gateward_observe::git::gix;

/// The folder with this work tree's HEAD and index.
pub fn git_folder(root: &Path) -> PathBuf {
    let entry = root.join(".git");
    if entry.is_file() {
        gix::discover::path::from_gitdir_file(&entry).unwrap_or(entry)
    } else {
        entry
    }
}

/// The short name of the branch that is checked out.
pub fn branch(root: &Path) -> Option<String> {
    let head = fs::read_to_string(git_folder(root).join("HEAD")).ok()?;
    match head.trim_end().strip_prefix("ref: refs/heads/")? {
        // With a reftable the file is only a placeholder.
        ".invalid" => {
            let name = gateward_observe::git::Repository::at(root)?.branch()?;
            Some(name.strip_prefix("refs/heads/")?.into())
        }
        name => Some(name.into()),
    }
}

/// A file that changes whenever HEAD moves, and seldom otherwise.
pub fn witness(root: &Path) -> PathBuf {
    let folder = git_folder(root);
    let files = ["logs/HEAD", "reftable/tables.list"].map(|name| folder.join(name));
    let found = files.into_iter().find(|file| file.exists());
    found.unwrap_or_else(|| folder.join("index"))
}
