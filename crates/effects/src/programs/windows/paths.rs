//! Paths as Windows spells them.
//!
//! Each spelling of a place becomes the one path that the world knows it by. A drive is `C:\` in the Windows binary,
//! and `/mnt/c` in any other, as it is under WSL.

use std::path::{Component, Path, PathBuf};

use gateward_model::Platform;

use crate::paths::{normalized, to_name, to_text};
use crate::shell::Shell;

const SLASHES: [char; 2] = ['/', '\\'];
/// Below a drive's root, in lower case.
const SYSTEM_TREES: &[&str] = &[
    "windows",
    "windows/system32",
    "windows/syswow64",
    "windows/winsxs",
    "program files",
    "program files (x86)",
    "programdata",
    "users",
];

/// Where a path starts.
#[derive(Debug, PartialEq, Eq)]
enum Root<'t> {
    /// `a\b`.
    CurrentFolder,
    /// `\a`.
    CurrentDrive,
    /// `C:\a`.
    Drive(char),
    /// `C:a`, which starts at the current folder if that is on the drive.
    FolderOnDrive(char),
    /// `\\server\share\a`.
    Share { server: &'t str, share: &'t str },
    /// `\\.\PhysicalDrive0`.
    Disk,
}

/// The root and the rest of a path whose slashes are all forward.
fn split_root(text: &str) -> (Root<'_>, &str) {
    let verbatim = text
        .strip_prefix("//?/")
        .or_else(|| text.strip_prefix("//./"));
    let shared = match verbatim {
        Some(rest) if starts_with_ignoring_case(rest, "UNC/") => Some(&rest[4..]),
        Some(rest) if starts_with_ignoring_case(rest, "PhysicalDrive") => return (Root::Disk, ""),
        Some(_) => None,
        None => text.strip_prefix("//"),
    };
    if let Some((server, rest)) = shared.and_then(|rest| rest.split_once('/'))
        && !server.is_empty()
    {
        let (share, rest) = rest.split_once('/').unwrap_or((rest, ""));
        let is_here = ["localhost", "127.0.0.1"].contains(&&*server.to_ascii_lowercase());
        return match share.strip_suffix('$').and_then(drive_letter) {
            Some(letter) if is_here => (Root::Drive(letter), rest),
            _ => (Root::Share { server, share }, rest),
        };
    }
    let text = verbatim.unwrap_or(text);
    let drive = text
        .split_once(':')
        .and_then(|(letter, rest)| Some((drive_letter(letter)?, rest)));
    match drive {
        Some((letter, rest)) if rest.starts_with('/') => (Root::Drive(letter), rest),
        Some((letter, rest)) => (Root::FolderOnDrive(letter), rest),
        None if text.starts_with('/') => (Root::CurrentDrive, text),
        None => (Root::CurrentFolder, text),
    }
}

fn drive_letter(text: &str) -> Option<char> {
    let letter = text.chars().next().filter(char::is_ascii_alphabetic)?;
    (text.len() == 1).then(|| letter.to_ascii_lowercase())
}

fn drive_root(letter: char) -> PathBuf {
    if cfg!(windows) {
        format!("{}:\\", letter.to_ascii_uppercase()).into()
    } else {
        format!("/mnt/{letter}").into()
    }
}

/// The drive that a path of the world is on, and the rest of it.
fn on_drive(path: &Path) -> Option<(char, &Path)> {
    let text = path.to_str()?;
    let letter = match cfg!(windows) {
        true => text.get(..1),
        false => text.strip_prefix("/mnt/")?.split('/').next(),
    };
    let letter = drive_letter(letter?)?;
    Some((letter, path.strip_prefix(drive_root(letter)).ok()?))
}

pub fn are_on_different_drives(one: &Path, other: &Path) -> bool {
    on_drive(other).is_some_and(|(letter, _)| on_drive(one).is_none_or(|(own, _)| own != letter))
}

/// A path of the world as WSL sees it.
pub fn in_wsl(path: &Path) -> String {
    match on_drive(path) {
        Some((letter, rest)) => format!("/mnt/{letter}/{}", to_text(rest).replace('\\', "/")),
        None => to_text(path),
    }
}

impl Shell<'_> {
    /// The path from the root, where Windows' rules apply to `text`.
    pub fn windows_absolute(&mut self, text: &str) -> Option<PathBuf> {
        if !self.reads_windows_paths() || text.starts_with("/dev/") {
            return None;
        }
        if let Some(path) = self.mounted_path(text) {
            return Some(path);
        }
        let is_verbatim = text.starts_with(r"\\?\");
        let starts_with_backslash = text.starts_with('\\');
        let text = text.replace('\\', "/");
        let text = text
            .split_once("FileSystem::")
            .map_or(&*text, |(_, path)| path);
        if text.eq_ignore_ascii_case("nul") {
            return Some("/dev/null".into());
        }
        let cwd = self.scope.cwd.clone();
        let (root, mut rest) = split_root(text);
        let first = rest.chars().next().and_then(|letter| self.hole_at(letter));
        let mut path = match root {
            Root::CurrentFolder if first.is_some_and(|hole| !hole.origin.is_word()) => "/".into(),
            Root::CurrentFolder
                if self.windows.is_in_shell && rest.split('/').next() == Some("~") =>
            {
                rest = &rest[1..];
                let profile = self
                    .windows_variable("USERPROFILE")
                    .filter(|it| !it.starts_with('~'))?;
                self.windows_absolute(&profile)?
            }
            Root::CurrentFolder => cwd.to_path_buf(),
            Root::CurrentDrive => match on_drive(&cwd) {
                Some((letter, _)) if starts_with_backslash || cfg!(windows) => drive_root(letter),
                _ => cwd.ancestors().last()?.into(),
            },
            Root::FolderOnDrive(letter) if on_drive(&cwd).is_some_and(|(own, _)| own == letter) => {
                cwd.to_path_buf()
            }
            Root::Drive(letter) | Root::FolderOnDrive(letter) => drive_root(letter),
            Root::Share { server, share } => self.share_root(server, share),
            Root::Disk => return Some("/dev/disk0".into()),
        };
        for part in rest.split('/').filter(|part| !part.is_empty()) {
            // Windows drops the dots and spaces at the end of a name.
            let trimmed = part.trim_end_matches(['.', ' ']);
            let is_kept = trimmed.is_empty() || is_verbatim || !self.is_on_windows();
            path.push(to_name(if is_kept { part } else { trimmed }));
        }
        // Windows takes `..` by its spelling, before it looks at any link.
        Some(if self.is_known(&path) {
            normalized(&path)
        } else {
            path
        })
    }

    /// Git Bash's `/c/…` and `/tmp`, Cygwin's `/cygdrive/c/…` and WSL's `/mnt/c/…`.
    fn mounted_path(&mut self, text: &str) -> Option<PathBuf> {
        if !self.is_on_windows() {
            return None;
        }
        let rest = ["/mnt/", "/cygdrive/", "/"]
            .iter()
            .find_map(|mount| text.strip_prefix(mount))?;
        let (first, rest) = rest.split_once(SLASHES).unwrap_or((rest, ""));
        let root = match drive_letter(first) {
            Some(letter) => format!("{letter}:"),
            None if text.starts_with("/tmp") && first == "tmp" => self
                .variable("TEMP")
                .filter(|temp| !temp.starts_with('/'))?,
            None => return None,
        };
        self.windows_absolute(&format!("{root}/{rest}"))
    }

    fn share_root(&mut self, server: &str, share: &str) -> PathBuf {
        let is_wsl = ["wsl$", "wsl.localhost"].contains(&&*server.to_ascii_lowercase());
        if cfg!(windows) {
            format!(r"\\{server}\{share}\").into()
        } else if self.is_on_windows() {
            Path::new("/mnt/unc").join(server).join(share)
        } else if is_wsl {
            "/".into()
        } else {
            Path::new("/").join(self.unknown(&format!(r"\\{server}\{share}")))
        }
    }

    /// The entry that a name means. Unlike in bash, a slash at its end doesn't follow a link.
    pub fn windows_entry(&mut self, text: &str) -> PathBuf {
        let absolute = self.absolute(text);
        self.resolve(&absolute, false)
    }

    /// Spells the last name of `path` as it is on disk, where case doesn't matter.
    pub fn match_case(&self, path: &mut PathBuf) {
        let is_case_ignored = self.remote.is_none() && self.world().platform() != Platform::Linux;
        if !is_case_ignored && !self.windows.is_in_shell
            || self.windows.start_folder.starts_with(&*path)
            || (!is_case_ignored && self.files.kind(path).is_some())
        {
            return;
        }
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else {
            return;
        };
        // This listing picks no files, so it makes no sweep of a delete.
        let had_listed = self.files.has_listed.get();
        let names = self.files.list(folder);
        self.files.has_listed.set(had_listed);
        let wanted = name.to_string_lossy().to_lowercase();
        if !names.contains_key(name)
            && let Some(found) = names.keys().find(|it| it.to_string_lossy().to_lowercase() == wanted)
            // A disk on macOS may tell case apart.
            && (self.reads_windows_paths() || self.files.kind(path).is_some())
        {
            path.set_file_name(found);
        }
    }

    /// What a message calls `path`, if it is a drive, a system tree or a profile, whether or not this machine has it.
    pub fn windows_tree(&self, path: &Path) -> Option<String> {
        // Bash leaves the `*` in place where the drive isn't there to be listed.
        let path = path
            .parent()
            .filter(|_| path.ends_with("*"))
            .unwrap_or(path);
        // Git Bash's spelling of the system drive means nothing else on another system.
        let in_git_bash = || Some(('c', path.strip_prefix("/c").ok()?));
        let (letter, rest) = on_drive(path).or_else(in_git_bash)?;
        let names: Vec<String> = rest
            .components()
            .filter(|part| matches!(part, Component::Normal(_)))
            .map(to_text)
            .collect();
        let shown = format!("{}:\\{}", letter.to_ascii_uppercase(), names.join("\\"));
        let lower = names.join("/").to_lowercase();
        if names.is_empty() {
            Some(format!("every file on drive {shown}"))
        } else if SYSTEM_TREES.contains(&&*lower) {
            Some(format!("the system folder {shown}"))
        } else if names.len() == 2 && lower.starts_with("users/") && self.is_known(path) {
            Some(format!("the profile {shown}"))
        } else {
            None
        }
    }
}

fn starts_with_ignoring_case(text: &str, start: &str) -> bool {
    text.get(..start.len())
        .is_some_and(|own| own.eq_ignore_ascii_case(start))
}

/// The last name in a path.
pub fn leaf(path: &str) -> &str {
    path.trim_end_matches(SLASHES)
        .rsplit(SLASHES)
        .next()
        .unwrap_or_default()
}

/// All before the last name, which is empty if there is only that.
pub fn parent(path: &str) -> &str {
    let path = path.trim_end_matches(SLASHES);
    let with_slash = &path[..path.len() - leaf(path).len()];
    match with_slash.trim_end_matches(SLASHES) {
        root if root.is_empty() || root.ends_with(':') => with_slash,
        folder => folder,
    }
}

pub fn joined_path(folder: &str, name: &str) -> String {
    format!(
        "{}/{}",
        folder.trim_end_matches(SLASHES),
        name.trim_start_matches(SLASHES)
    )
}

/// Where the last dot of a name is, or else its end.
pub fn extension_start(name: &str) -> usize {
    name.rfind('.').unwrap_or(name.len())
}

pub fn has_extension(path: &str, extension: &str) -> bool {
    path.rsplit_once('.')
        .is_some_and(|(_, own)| own.eq_ignore_ascii_case(extension))
}

pub fn is_batch_file(path: &str) -> bool {
    has_extension(path, "bat") || has_extension(path, "cmd")
}

/// `git` for `C:\Tools\Git.EXE`.
pub fn program_name(path: &str) -> String {
    let name = leaf(path).to_lowercase();
    match name.rsplit_once('.') {
        Some((stem, "exe" | "cmd" | "bat" | "com" | "ps1")) => stem.into(),
        _ => name,
    }
}

/// Whether a wildcard in the program's arguments reaches it as it is, and means something to it.
pub fn takes_own_wildcards(program: &str) -> bool {
    program == "git"
        || super::PROGRAMS
            .iter()
            .any(|known| known.names.contains(&program))
}
