//! Copies of what only git holds: a branch, a tag, a stash or the staged version of a file.

use std::collections::HashSet;
use std::fmt::{self, Display};
use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::process::Command;

use gix::ObjectId;
use gix::bstr::ByteSlice;
use gix::index::entry::{Flags, Mode};
use gix::objs::tree::EntryKind;
use gix::objs::{Kind, Write};
use gix::refs::transaction::{LogChange, PreviousValue, RefEdit};
use serde::{Deserialize, Serialize};

use super::trees::as_tree;
use super::{Repository, StashEntry};
use crate::os::{self, path_bytes};
use crate::state::any_path;

/// Starts the bytes of a rescue. Each object follows as git hashes it: kind, size, a zero byte and the content.
const FORMAT: &[u8] = b"gateward objects 1\n";

/// One thing in a repository that a call would destroy.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Rescue {
    #[serde(with = "any_path")]
    pub work_tree: PathBuf,
    /// The object, in hex.
    id: String,
    /// Commits that outlive the call, where the copy can stop.
    boundary: Vec<String>,
    held_as: HeldAs,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum HeldAs {
    /// A full name, or `HEAD`.
    Ref(String),
    Stash(String),
    Staged {
        #[serde(with = "any_path")]
        name: PathBuf,
        mode: u32,
    },
}

impl Repository {
    /// The ref `name`, now at `tip`, with the `commits` that would go with it.
    pub fn rescue_ref(&self, name: &str, tip: ObjectId, commits: &[ObjectId]) -> Rescue {
        let going: HashSet<_> = commits.iter().collect();
        let reached = commits
            .iter()
            .flat_map(|commit| self.parents(*commit))
            .chain([tip]);
        let boundary = reached.filter(|commit| !going.contains(commit)).collect();
        // An annotated tag is an object of its own.
        let id = match name.starts_with("refs/tags/") {
            true => self.unpeeled(name).unwrap_or(tip),
            false => tip,
        };
        self.rescue(id, boundary, HeldAs::Ref(name.into()))
    }

    pub fn rescue_stash(&self, stash: &StashEntry) -> Rescue {
        let base = self.parents(stash.id).into_iter().take(1).collect();
        self.rescue(stash.id, base, HeldAs::Stash(stash.message.clone()))
    }

    pub fn rescue_staged(&self, name: &[u8]) -> Option<Rescue> {
        let entry = self.entry(name).filter(|entry| entry.stage_raw() == 0)?;
        let held_as = HeldAs::Staged {
            name: os::path_from_bytes(name),
            mode: entry.mode.bits(),
        };
        Some(self.rescue(entry.id, Vec::new(), held_as))
    }

    fn rescue(&self, id: ObjectId, boundary: Vec<ObjectId>, held_as: HeldAs) -> Rescue {
        let boundary = boundary.iter().map(ToString::to_string).collect();
        Rescue {
            work_tree: self.top.clone(),
            id: id.to_string(),
            boundary,
            held_as,
        }
    }
}

impl Display for Rescue {
    fn fmt(&self, to: &mut fmt::Formatter) -> fmt::Result {
        match &self.held_as {
            HeldAs::Ref(name) => match (
                name.strip_prefix("refs/heads/"),
                name.strip_prefix("refs/tags/"),
            ) {
                (Some(branch), _) => write!(to, "branch {branch}"),
                (_, Some(tag)) => write!(to, "tag {tag}"),
                _ => write!(to, "{}", name.trim_start_matches("refs/remotes/")),
            },
            HeldAs::Stash(message) => write!(to, "stash '{message}'"),
            HeldAs::Staged { name, .. } => write!(to, "staged {}", name.display()),
        }
    }
}

impl Rescue {
    /// Every object that would go with it, so that it can come back after git has pruned them.
    pub fn objects(&self, max_bytes: u64) -> io::Result<Vec<u8>> {
        let (repository, id) = self.open()?;
        let mut seen: HashSet<_> = self
            .boundary
            .iter()
            .filter_map(|hex| hex.parse::<ObjectId>().ok())
            .collect();
        let mut bytes = FORMAT.to_vec();
        // Each object comes with the tree that stood in its place before, whose entries need no copy.
        let mut pending = vec![(id, None)];
        while let Some((id, before)) = pending.pop() {
            // A shallow or partial clone lacks objects that its remote has.
            let Some(header) = seen
                .insert(id)
                .then(|| repository.git.find_header(id).ok())
                .flatten()
            else {
                continue;
            };
            if bytes.len() as u64 + header.size() > max_bytes {
                return Err(ErrorKind::FileTooLarge.into());
            }
            let object = repository.git.find_object(id).map_err(io::Error::other)?;
            bytes.extend_from_slice(&gix::objs::encode::loose_header(object.kind, header.size()));
            bytes.extend_from_slice(&object.data);
            match object.kind {
                Kind::Blob => {}
                Kind::Tag => pending.extend(
                    object
                        .to_tag_ref_iter()
                        .target_id()
                        .ok()
                        .map(|target| (target, None)),
                ),
                Kind::Commit => {
                    let parents = repository.parents(id);
                    let before = parents
                        .first()
                        .and_then(|parent| repository.tree_of(*parent));
                    pending.extend(repository.tree_of(id).map(|tree| (tree, before)));
                    pending.extend(parents.into_iter().map(|parent| (parent, None)));
                }
                Kind::Tree => {
                    let (old, new) = (repository.listing(before), repository.listing(Some(id)));
                    let changed = new
                        .iter()
                        .filter(|(name, entry)| old.get(*name) != Some(entry));
                    let stored = changed.filter(|(_, (kind, _))| *kind != EntryKind::Commit);
                    pending.extend(stored.map(|(name, (_, id))| (*id, as_tree(old.get(name)))));
                }
            }
        }
        Ok(bytes)
    }

    /// Whether the repository no longer has it.
    pub fn is_lost(&self) -> bool {
        let Ok((repository, id)) = self.open() else {
            return true;
        };
        match &self.held_as {
            HeldAs::Ref(name) => {
                !self
                    .names(name)
                    .take(2)
                    .any(|name| reaches(&repository, &name, id))
                    && !reaches(&repository, name, id)
            }
            HeldAs::Stash(_) => repository.stashes().iter().all(|stash| stash.id != id),
            HeldAs::Staged { name, .. } => repository
                .entry(path_bytes(name))
                .is_none_or(|entry| entry.id != id),
        }
    }

    /// The staged version that restoring this one would replace. Nothing else is ever replaced.
    pub fn displaced(&self) -> Option<Self> {
        let HeldAs::Staged { name, .. } = &self.held_as else {
            return None;
        };
        let (repository, _) = self.open().ok()?;
        let name = path_bytes(name);
        if repository.staged(name).is_empty() {
            return None;
        }
        repository
            .rescue_staged(name)
            .filter(|staged| staged.id != self.id)
    }

    /// Puts it back, and says so in a sentence. A ref whose name is taken comes back under another.
    pub fn restore(&self, objects: &[u8]) -> io::Result<String> {
        let (repository, id) = self.open()?;
        write_objects(&repository, objects)?;
        match &self.held_as {
            HeldAs::Ref(name) => {
                let free = self
                    .names(name)
                    .find(|name| repository.reference(name).is_none())
                    .unwrap_or_default();
                set_ref(&repository, &free, id, "gateward: undo")?;
                let renamed = Self {
                    held_as: HeldAs::Ref(free),
                    ..self.clone()
                };
                if renamed != *self {
                    return Ok(format!("Restored {self} as {renamed}."));
                }
            }
            HeldAs::Stash(message) => {
                // An expired reflog leaves the ref itself, and setting a ref to where it is adds no entry.
                if repository.unpeeled("refs/stash") == Some(id) && repository.stashes().is_empty()
                {
                    delete_ref(&repository, "refs/stash")?;
                }
                set_ref(&repository, "refs/stash", id, message)?;
            }
            HeldAs::Staged { name, mode } => stage(&repository, path_bytes(name), id, *mode)?,
        }
        Ok(format!("Restored {self}."))
    }

    /// The names that a ref may come back under, best first.
    fn names(&self, name: &str) -> impl Iterator<Item = String> {
        let is_local = name.starts_with("refs/heads/") || name.starts_with("refs/tags/");
        let stem = match name.rsplit('/').next() {
            Some(last) if !is_local => format!("refs/heads/{}", last.to_lowercase()),
            _ => name.to_owned(),
        };
        let spare = format!("{stem}-{}", self.id.get(..7).unwrap_or_default());
        let numbered = (2..).map({
            let spare = spare.clone();
            move |number| format!("{spare}-{number}")
        });
        is_local
            .then_some(stem)
            .into_iter()
            .chain([spare])
            .chain(numbered)
    }

    fn open(&self) -> io::Result<(Repository, ObjectId)> {
        let gone = || {
            io::Error::other(format!(
                "{} is no longer a git repository",
                self.work_tree.display()
            ))
        };
        Ok((
            Repository::at(&self.work_tree).ok_or_else(gone)?,
            self.id.parse().map_err(io::Error::other)?,
        ))
    }
}

fn reaches(repository: &Repository, name: &str, id: ObjectId) -> bool {
    let tip = repository.unpeeled(name);
    tip.is_some_and(|tip| repository.is_ancestor(id, tip))
}

fn write_objects(repository: &Repository, objects: &[u8]) -> io::Result<()> {
    let damaged = || {
        io::Error::new(
            ErrorKind::InvalidData,
            "the copy of git's objects is damaged",
        )
    };
    let mut rest = objects.strip_prefix(FORMAT).ok_or_else(damaged)?;
    while !rest.is_empty() {
        let (kind, size, start) = gix::objs::decode::loose_header(rest).map_err(|_| damaged())?;
        let (content, after) = rest[start..]
            .split_at_checked(size as usize)
            .ok_or_else(damaged)?;
        repository
            .git
            .write_buf(kind, content)
            .map_err(io::Error::other)?;
        rest = after;
    }
    Ok(())
}

fn set_ref(repository: &Repository, name: &str, id: ObjectId, message: &str) -> io::Result<()> {
    if repository.refs.are_tables() {
        return update_ref(
            repository,
            &["--create-reflog", "-m", message, name, &id.to_string()],
        );
    }
    let log = LogChange {
        force_create_reflog: true,
        message: message.into(),
        ..Default::default()
    };
    let edit = RefEdit::update_with_log(
        name.try_into().map_err(io::Error::other)?,
        id,
        PreviousValue::Any,
        log,
    );
    let time = format!("{} +0000", jiff::Timestamp::now().as_second());
    let signature = gix::actor::SignatureRef {
        name: "gateward".into(),
        email: "gateward@localhost".into(),
        time: &time,
    };
    repository
        .git
        .edit_references_as([edit], Some(signature))
        .map(drop)
        .map_err(io::Error::other)
}

fn delete_ref(repository: &Repository, name: &str) -> io::Result<()> {
    if repository.refs.are_tables() {
        return update_ref(repository, &["-d", name]);
    }
    let reference = repository
        .git
        .find_reference(name)
        .map_err(io::Error::other)?;
    reference.delete().map_err(io::Error::other)
}

/// Only git writes reftables. This is for `undo`, never for the hook, and the repository's own hooks stay off.
fn update_ref(repository: &Repository, arguments: &[&str]) -> io::Result<()> {
    let output = Command::new("git")
        .arg("--git-dir")
        .arg(repository.git.git_dir())
        .args([
            "-c",
            "core.hooksPath=/dev/null",
            "-c",
            "core.fsmonitor=false",
            "update-ref",
        ])
        .args(arguments)
        .output()
        .map_err(|error| io::Error::other(format!("git is needed to write a reftable: {error}")))?;
    match output.status.success() {
        true => Ok(()),
        false => Err(io::Error::other(output.stderr.trim().to_str_lossy())),
    }
}

fn stage(repository: &Repository, name: &[u8], id: ObjectId, mode: u32) -> io::Result<()> {
    let git = &repository.git;
    let index = gix::index::File::at_or_default(
        git.index_path(),
        git.object_hash(),
        false,
        Default::default(),
    );
    let mut index = index.map_err(io::Error::other)?;
    let is_inside = |inner: &[u8], outer: &[u8]| {
        inner
            .strip_prefix(outer)
            .is_some_and(|rest| rest.starts_with(b"/"))
    };
    if index
        .entries()
        .iter()
        .map(|entry| entry.path(&index))
        .any(|other| is_inside(other, name) || is_inside(name, other))
    {
        return Err(io::Error::other(format!(
            "the index has a file or folder in the way of {}",
            name.as_bstr()
        )));
    }
    // A later index would vouch for files that changed in the same instant as the old one, so those must be re-read.
    let written = index.timestamp().unix_seconds();
    for entry in index
        .entries_mut()
        .iter_mut()
        .filter(|entry| i64::from(entry.stat.mtime.secs) >= written)
    {
        entry.stat.size = 0;
    }
    index.remove_entries(|_, other, _| other == name);
    index.dangerously_push_entry(
        Default::default(),
        id,
        Flags::empty(),
        Mode::from_bits_truncate(mode),
        name.as_bstr(),
    );
    index.sort_entries();
    index.remove_tree();
    index
        .write(Default::default(), Default::default())
        .map_err(io::Error::other)
}
