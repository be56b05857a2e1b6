//! Reads a change from git.

use std::collections::HashSet;
use std::path::Path;
use std::{fs, io, thread};

use gateward_observe::state::short_hash;
use gateward_observe::{MAX_TEXT_BYTES, Project, os};

use super::{Change, FileChange, Place, Tree, plain_text};
use crate::error::{Result, VoteError};
use crate::git::{Blob, Git};

const DEEPEN: &str = "If this is a shallow or partial clone, fetch the rest: git fetch --unshallow, or \
                      `fetch-depth: 0` in a GitHub workflow";

/// Which change to vote on.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Source {
    /// Everything since the last commit, untracked files too.
    Uncommitted,
    Staged,
    /// `A..B` and `A...B` are what B adds since it left A. One commit is what it adds to its first parent.
    Range(String),
    /// The text of a unified diff.
    Patch(String),
}

/// One side of a file.
#[derive(PartialEq)]
enum Side {
    Absent,
    Text(String),
    /// Why it is not read, and a hash to tell whether it has changed.
    Unread(&'static str, Option<String>),
}

/// A line of git's raw diff. Each side is a mode and an object id.
struct Entry<'a> {
    path: &'a [u8],
    old: (&'a str, &'a str),
    new: (&'a str, &'a str),
}

const ABSENT: &str = "000000";
const LINK: &str = "120000";

impl Change {
    /// `with_history` starts to read the history at once, as that is the longest step of most votes.
    pub(crate) fn read(project: &Project, source: &Source, with_history: bool) -> Result<Self> {
        let git = Git {
            root: &project.root,
        };
        let (name, place) = match source {
            Source::Patch(text) => return Self::from_patch(text, Some(project)),
            _ if !project.in_repository => {
                let folder = project.root.display();
                return Err(VoteError::Input(format!(
                    "{folder} is in no git repository; give a diff with --patch"
                )));
            }
            Source::Uncommitted => (
                "the uncommitted change".into(),
                since_head(git, Tree::Worktree),
            ),
            Source::Staged => ("the staged change".into(), since_head(git, Tree::Index)),
            Source::Range(range) if range.contains("..") => {
                (format!("the range {range}"), between(git, range)?)
            }
            Source::Range(commit) => (format!("the commit {commit}"), one_commit(git, commit)?),
        };
        if with_history {
            let (root, place) = (project.root.clone(), place.clone());
            thread::spawn(move || place.history(Git { root: &root }).is_ok());
        }
        Ok(Self::new(name, changed_files(git, &place)?, Some(place)))
    }
}

fn since_head(git: Git, result: Tree) -> Place {
    Place::new(git.commit_id("HEAD"), result)
}

fn commit_named(git: Git, name: &str) -> Result<String> {
    let name = if name.is_empty() { "HEAD" } else { name };
    git.commit_id(name)
        .ok_or_else(|| VoteError::Input(format!("`{name}` names no commit here. {DEEPEN}")))
}

fn between(git: Git, range: &str) -> Result<Place> {
    let (from, to) = range
        .split_once("...")
        .or(range.split_once(".."))
        .unwrap_or_default();
    // This prints both ends, then their merge base after a caret.
    let ends = git
        .text(&[
            "rev-parse",
            "--revs-only",
            "--end-of-options",
            &format!("{from}...{to}"),
        ])
        .unwrap_or_default();
    if let (Some(to), Some(base)) = (
        ends.lines().next(),
        ends.lines().find_map(|line| line.strip_prefix('^')),
    ) {
        return Ok(Place::new(Some(base.into()), Tree::Commit(to.into())));
    }
    commit_named(git, from).and(commit_named(git, to))?;
    Err(VoteError::Input(format!(
        "the ends of {range} have no commit in common. {DEEPEN}"
    )))
}

fn one_commit(git: Git, name: &str) -> Result<Place> {
    let id = commit_named(git, name)?;
    // Read from the object itself: at the edge of a shallow clone, git's own walk says that there is no parent.
    let commit = git.text(&["cat-file", "commit", &id])?;
    let parent = commit
        .lines()
        .nth(1)
        .and_then(|line| line.strip_prefix("parent "));
    Ok(Place::new(
        parent.map(|parent| commit_named(git, parent)).transpose()?,
        Tree::Commit(id),
    ))
}

fn raw_diff(git: Git, place: &Place) -> Result<Vec<u8>> {
    let base = place
        .base
        .clone()
        .map_or_else(|| git.text(&["hash-object", "-t", "tree", "--stdin"]), Ok)?;
    let raw = [
        "--raw",
        "-z",
        "--no-renames",
        "--no-abbrev",
        "--ignore-submodules=dirty",
        &base,
    ];
    match &place.result {
        Tree::Commit(id) => git.bytes(&[&["diff-tree", "-r"], &raw[..], &[id, "--"]].concat()),
        Tree::Index => git.bytes(
            &[
                &["diff-index", "--cached", "--ita-invisible-in-index"],
                &raw[..],
                &["--"],
            ]
            .concat(),
        ),
        Tree::Worktree => {
            // Git would run a clean filter on a file that is as new as the index.
            let filters = git
                .text(&["config", "--name-only", "--get-regexp", r"^filter\."])
                .unwrap_or_default();
            let emptied: Vec<_> = filters.lines().map(|key| format!("{key}=")).collect();
            let overrides: Vec<_> = emptied.iter().flat_map(|setting| ["-c", setting]).collect();
            git.bytes(&[&overrides[..], &["diff-index"], &raw[..], &["--"]].concat())
        }
    }
}

fn changed_files(git: Git, place: &Place) -> Result<Vec<FileChange>> {
    let on_disk = place.result == Tree::Worktree;
    let (raw, untracked) = thread::scope(|scope| {
        let untracked = on_disk.then(|| {
            scope.spawn(|| git.bytes(&["ls-files", "--others", "--exclude-standard", "-z"]))
        });
        (
            raw_diff(git, place),
            untracked.map(crate::threads::joined).transpose(),
        )
    });
    let (raw, untracked) = (raw?, untracked?.unwrap_or_default());
    let entries = entries(&raw, &untracked);
    if !on_disk && let Some(unmerged) = entries.iter().find(|entry| entry.new.0 == "unmerged") {
        let path = String::from_utf8_lossy(unmerged.path);
        return Err(VoteError::Input(format!(
            "{path} has an unresolved conflict, so the index holds no change yet"
        )));
    }
    let stored = entries
        .iter()
        .flat_map(|entry| [Some(entry.old), (!on_disk).then_some(entry.new)])
        .flatten();
    let ids: Vec<_> = stored
        .filter(|(mode, _)| is_blob(mode))
        .map(|(_, id)| id.to_owned())
        .collect();
    let mut blobs = git.blobs(&ids)?.into_iter();
    let mut files = Vec::new();
    for entry in &entries {
        let path = String::from_utf8_lossy(entry.path);
        let mut from_git = |mode: &str| match is_blob(mode).then(|| blobs.next()).flatten() {
            Some(Blob::Bytes(target)) if mode == LINK => Ok(Side::link(&target)),
            Some(Blob::Bytes(bytes)) => Ok(Side::from_bytes(&bytes)),
            Some(Blob::TooLarge) => Ok(Side::TOO_LARGE),
            Some(Blob::Missing) => Err(VoteError::Input(format!(
                "git lacks the content of {path}. {DEEPEN}"
            ))),
            None if mode == ABSENT => Ok(Side::Absent),
            None => Ok(Side::NO_FILE),
        };
        let before = from_git(entry.old.0)?;
        let after = if on_disk {
            let read = Side::from_disk(&git.root.join(os::path_from_bytes(entry.path)));
            read.map_err(|error| VoteError::Input(format!("can't read {path}: {error}")))?
        } else {
            from_git(entry.new.0)?
        };
        files.extend(file_change(&path, before, after, on_disk));
    }
    Ok(files)
}

fn is_blob(mode: &str) -> bool {
    mode.starts_with("100") || mode == LINK
}

fn entries<'a>(raw: &'a [u8], untracked: &'a [u8]) -> Vec<Entry<'a>> {
    let mut entries = Vec::new();
    let mut fields = raw.split(|&byte| byte == 0);
    while let (Some(about), Some(path)) = (fields.next(), fields.next()) {
        let about: Vec<_> = str::from_utf8(about)
            .unwrap_or_default()
            .trim_start_matches(':')
            .split(' ')
            .collect();
        if let [old_mode, new_mode, old_id, new_id, status] = about[..] {
            let new_mode = if status == "U" { "unmerged" } else { new_mode };
            entries.push(Entry {
                path,
                old: (old_mode, old_id),
                new: (new_mode, new_id),
            });
        }
    }
    entries.extend(untracked.split(|&byte| byte == 0).map(|path| Entry {
        path,
        old: (ABSENT, ""),
        new: (ABSENT, ""),
    }));
    let mut seen = HashSet::new();
    entries.retain(|entry| !entry.path.is_empty() && seen.insert(entry.path));
    entries
}

fn file_change(path: &str, before: Side, after: Side, on_disk: bool) -> Option<FileChange> {
    // Git lists a file on disk whose time stamp alone has changed.
    if on_disk && before == after && !matches!(after, Side::Unread(_, None)) {
        return None;
    }
    let unread = match (&before, &after) {
        (_, Side::Unread(why, _)) | (Side::Unread(why, _), Side::Absent) => Some(*why),
        _ => None,
    };
    let text = |side| match side {
        Side::Absent => None,
        Side::Text(text) if unread.is_none() => Some(text),
        _ => Some(String::new()),
    };
    Some(FileChange {
        unread,
        ..FileChange::new(path, text(before), text(after))
    })
}

impl FileChange {
    /// None if the two sides read the same.
    pub(crate) fn from_bytes(
        path: &str,
        before: Option<&[u8]>,
        after: Option<&[u8]>,
    ) -> Option<Self> {
        let side = |bytes: Option<&[u8]>| match bytes {
            Some(bytes) if bytes.len() as u64 > MAX_TEXT_BYTES => Side::TOO_LARGE,
            Some(bytes) => Side::from_bytes(bytes),
            None => Side::Absent,
        };
        file_change(path, side(before), side(after), true)
    }
}

impl Side {
    const TOO_LARGE: Self = Self::Unread("over 8 MiB", None);
    const NO_FILE: Self = Self::Unread("a submodule", None);

    fn link(target: &[u8]) -> Self {
        Self::Unread("a link", Some(short_hash(target)))
    }

    /// A stray NUL doesn't hide a source file from review, as it does from `git diff`.
    fn from_bytes(bytes: &[u8]) -> Self {
        if bytes.contains(&0) && str::from_utf8(bytes).is_err() {
            return Self::Unread("binary", Some(short_hash(bytes)));
        }
        Self::Text(plain_text(bytes))
    }

    fn from_disk(path: &Path) -> io::Result<Self> {
        match fs::symlink_metadata(path) {
            Ok(about) if about.is_dir() && !path.join(".git").exists() => Ok(Self::Absent),
            Ok(about) if about.is_symlink() => {
                Ok(Self::link(os::path_bytes(&fs::read_link(path)?)))
            }
            Ok(about) if !about.is_file() => Ok(Self::NO_FILE),
            Ok(about) if about.len() > MAX_TEXT_BYTES => Ok(Self::TOO_LARGE),
            Ok(_) => Ok(Self::from_bytes(&fs::read(path)?)),
            Err(error)
                if matches!(
                    error.kind(),
                    io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
                ) =>
            {
                Ok(Self::Absent)
            }
            Err(error) => Err(error),
        }
    }
}
