use std::borrow::Cow;
use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use gateward_model::repository::Obstacle;
use gateward_model::{Observation, Unknown, debug};
use gix::ObjectId;
use gix::bstr::ByteSlice;
use gix::index::Entry;
use gix::index::entry::{Flags, Mode};

use super::ignore::IgnoreRules;
use super::refs::Refs;
use super::trees::Listing;
use super::{Name, joined};
use crate::os;

/// One work tree with its repository. Each part is read when it is first asked for.
///
/// A part that can't be read answers as if it were empty, so that files look unsaved rather than safe, and
/// [`failure`](Self::failure) tells of it.
pub struct Repository {
    pub top: PathBuf,
    pub(super) git: gix::Repository,
    pub(super) refs: Refs,
    pub(super) listings: RefCell<HashMap<ObjectId, Rc<Listing>>>,
    pub(super) ignore_rules: IgnoreRules,
    index: OnceCell<gix::index::File>,
    head_tree: OnceCell<Option<ObjectId>>,
    common_folder: OnceCell<PathBuf>,
    failure: OnceCell<Unknown>,
}

impl Repository {
    /// None also where it can't be read. [`open`](Self::open) tells the two apart.
    pub fn at(top: &Path) -> Option<Self> {
        Self::open(top).known().ok()?
    }

    pub fn open(top: &Path) -> Observation<Self> {
        let mut git = match super::open(top) {
            Ok(git) => git,
            Err(_) if has_no_head(top) => return Observation::Absent,
            Err(error) => {
                let what = format_args!("the repository in {}", top.display());
                return Observation::Unknown(Unknown::unreadable(what, error));
            }
        };
        debug!("opened the repository in {}", top.display());
        // An object that is missing would otherwise make gix list the packs again.
        git.objects.refresh_never();
        Observation::Value(Self {
            top: top.to_owned(),
            refs: Refs::of(&git),
            git,
            listings: RefCell::default(),
            ignore_rules: IgnoreRules::default(),
            index: OnceCell::new(),
            head_tree: OnceCell::new(),
            common_folder: OnceCell::new(),
            failure: OnceCell::new(),
        })
    }

    /// The first ref, index or tree that an answer so far needed and could not read.
    pub fn failure(&self) -> Option<Unknown> {
        self.failure.get().cloned()
    }

    pub(super) fn fail(&self, what: impl Display, error: impl Display) {
        let unknown = Unknown::unreadable(what, error);
        self.failure.get_or_init(|| unknown);
    }

    /// The repository that git would find from `folder`.
    pub fn around(folder: &Path) -> Option<Self> {
        Self::at(super::work_tree_of(folder)?)
    }

    /// The folder with the objects and refs, which linked work trees share.
    pub fn common_folder(&self) -> PathBuf {
        let real = || {
            let folder = self.git.common_dir();
            os::canonicalize(folder).unwrap_or_else(|_| folder.to_owned())
        };
        self.common_folder.get_or_init(real).clone()
    }

    /// What git calls `path`, with its slashes on every system.
    pub fn name_of<'a>(&self, path: &'a Path) -> Option<Cow<'a, [u8]>> {
        let name = os::path_bytes(path.strip_prefix(&self.top).ok()?);
        Some(match std::path::MAIN_SEPARATOR {
            '/' => name.into(),
            _ => name.replace(std::path::MAIN_SEPARATOR_STR, "/").into(),
        })
    }

    pub fn path_of(&self, name: &[u8]) -> PathBuf {
        let mut path = self.top.clone();
        path.extend(&os::path_from_bytes(name));
        path
    }

    pub fn setting(&self, key: &str) -> Option<String> {
        self.git
            .config_snapshot()
            .string(key)
            .map(|value| value.to_string())
    }

    pub fn flag(&self, key: &str) -> Option<bool> {
        self.git.config_snapshot().boolean(key)
    }

    /// Whether a merge, rebase, cherry-pick, revert or `am` is under way.
    pub fn is_midway(&self) -> bool {
        self.git
            .state()
            .is_some_and(|state| state != gix::state::InProgress::Bisect)
            // With reftables, these two are no files.
            || (self.refs.are_tables()
                && ["CHERRY_PICK_HEAD", "REVERT_HEAD"]
                    .iter()
                    .any(|name| self.reference(name).is_some()))
    }

    pub fn has(&self, obstacle: Obstacle) -> bool {
        let any_entry = |test: fn(&Entry) -> bool| self.index().entries().iter().any(test);
        match obstacle {
            Obstacle::IndexLock => self.git.git_dir().join("index.lock").exists(),
            Obstacle::Conflicts => any_entry(|entry| entry.stage_raw() != 0),
            Obstacle::IntentToAdd => any_entry(|entry| entry.flags.contains(Flags::INTENT_TO_ADD)),
            Obstacle::CommitHook => ["pre-commit", "commit-msg"]
                .iter()
                .any(|hook| self.hooks_folder().join(hook).is_file()),
            Obstacle::NoIdentity => {
                let is_set = |key| self.setting(key).is_some();
                let is_exported = |name| std::env::var_os(name).is_some();
                !(is_set("user.email")
                    || is_set("committer.email")
                    || is_exported("GIT_COMMITTER_EMAIL")
                    || is_exported("EMAIL"))
            }
        }
    }

    fn hooks_folder(&self) -> PathBuf {
        match self.git.config_snapshot().trusted_path("core.hooksPath") {
            Ok(Some(folder)) => self.top.join(folder),
            _ => self.git.common_dir().join("hooks"),
        }
    }

    pub fn linked_work_trees(&self) -> Vec<PathBuf> {
        self.git
            .worktrees()
            .into_iter()
            .flatten()
            .filter_map(|linked| linked.base().ok())
            .collect()
    }

    /// The submodules that are checked out.
    pub fn submodules(&self) -> Vec<Name> {
        let links = self
            .index()
            .entries()
            .iter()
            .filter(|entry| entry.mode.is_submodule());
        let names = links.map(|entry| entry.path(self.index()).to_vec());
        names
            .filter(|name| self.path_of(name).join(".git").exists())
            .collect()
    }

    pub fn head_tree(&self) -> Option<ObjectId> {
        *self.head_tree.get_or_init(|| self.tree_of(self.head()?))
    }

    pub(super) fn index(&self) -> &gix::index::File {
        self.index.get_or_init(|| {
            let (path, hash) = (self.git.index_path(), self.git.object_hash());
            let options = gix::index::decode::Options {
                thread_limit: Some(1),
                ..Default::default()
            };
            // Like git, skip the checksum, which would take longer than all the rest.
            let mut index = match gix::index::File::at(&path, hash, true, options) {
                Ok(index) => index,
                Err(error) => {
                    if !Observation::of_io(fs::symlink_metadata(&path), &path).is_absent() {
                        self.fail("git's index", error);
                    }
                    gix::index::File::from_state(gix::index::State::new(hash), path)
                }
            };
            if index.is_sparse() {
                self.expand_present_folders(&mut index);
            }
            index
        })
    }

    /// A sparse index has one entry for a whole folder outside the cone. Like git, list its files if it is on disk.
    fn expand_present_folders(&self, index: &mut gix::index::File) {
        let mut present = Vec::new();
        index.remove_entries(|_, name, entry| {
            let is_present = entry.mode.is_sparse() && self.path_of(name).is_dir();
            if is_present {
                present.push((name.to_vec(), entry.id));
            }
            is_present
        });
        for (folder, tree) in present {
            for file in self.changes(None, Some(tree)) {
                let Some(id) = file.new else { continue };
                let name = [&folder[..], &file.name].concat();
                let flags = Flags::EXTENDED | Flags::SKIP_WORKTREE;
                index.dangerously_push_entry(
                    Default::default(),
                    id,
                    flags,
                    Mode::FILE,
                    name.as_bstr(),
                );
            }
        }
        index.sort_entries();
    }

    /// The index's entry for a file. A conflict has several, and this is the first.
    pub(super) fn entry(&self, name: &[u8]) -> Option<&Entry> {
        let index = self.index();
        let at = index
            .entries()
            .partition_point(|entry| entry.path(index).as_bytes() < name);
        index
            .entries()
            .get(at)
            .filter(|entry| entry.path(index) == name)
    }

    pub(super) fn entries_under(&self, folder: &[u8]) -> &[Entry] {
        let index = self.index();
        let prefix = joined(folder, b"");
        let rest = &index.entries()[index
            .entries()
            .partition_point(|entry| *entry.path(index) < *prefix)..];
        &rest[..rest.partition_point(|entry| entry.path(index).starts_with(&prefix))]
    }

    /// A test for the names of the tracked files directly in `folder`.
    pub(super) fn tracked_in(&self, folder: &[u8]) -> impl Fn(&[u8]) -> bool + use<'_> {
        let index = self.index();
        let entries = self.entries_under(folder);
        let start = joined(folder, b"").len();
        move |name| {
            entries
                .binary_search_by(|entry| entry.path(index)[start..].as_bytes().cmp(name))
                .is_ok()
        }
    }

    pub fn tracks_files_in(&self, folder: &[u8]) -> bool {
        !self.entries_under(folder).is_empty()
    }

    /// The tracked files at or under `scope`.
    pub fn tracked(&self, scope: &[u8]) -> impl Iterator<Item = &[u8]> {
        let entries = self
            .entry(scope)
            .into_iter()
            .chain(self.entries_under(scope));
        entries.map(|entry| entry.path(self.index()).as_bytes())
    }

    pub fn blob(&self, id: ObjectId) -> Option<Vec<u8>> {
        Some(self.git.find_blob(id).ok()?.take_data())
    }

    pub fn has_object(&self, id: ObjectId) -> bool {
        self.git.has_object(id)
    }

    pub fn id_of(&self, content: &[u8]) -> Option<ObjectId> {
        gix::objs::compute_hash(self.git.object_hash(), gix::objs::Kind::Blob, content).ok()
    }
}

/// Whether a `.git` is an empty folder, or names a git folder that is gone.
fn has_no_head(top: &Path) -> bool {
    let dot_git = top.join(".git");
    let folder = gix::discover::path::from_gitdir_file(&dot_git).unwrap_or(dot_git);
    let head = folder.join("HEAD");
    Observation::of_io(fs::symlink_metadata(&head), &head).is_absent()
}
