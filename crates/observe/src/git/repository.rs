use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use gix::ObjectId;
use gix::bstr::ByteSlice;
use gix::index::Entry;
use gix::index::entry::Mode;
use gix::worktree::stack::state::ignore::Source;

use super::trees::Listing;
use super::{Name, joined};

/// One work tree with its repository. Each part is read when it is first asked for. What can't be read counts as
/// absent, so that files look unsaved rather than safe.
pub struct Repository {
    pub top: PathBuf,
    pub(super) git: gix::Repository,
    pub(super) listings: RefCell<HashMap<ObjectId, Rc<Listing>>>,
    index: OnceCell<gix::index::File>,
    head_tree: OnceCell<Option<ObjectId>>,
    ignores: OnceCell<Option<RefCell<gix::worktree::Stack>>>,
}

impl Repository {
    pub fn at(top: &Path) -> Option<Self> {
        let git = super::open(top).ok()?;
        let (listings, index, head_tree, ignores) = Default::default();
        Some(Self {
            top: top.to_owned(),
            git,
            listings,
            index,
            head_tree,
            ignores,
        })
    }

    /// The repository that git would find from `folder`.
    pub fn around(folder: &Path) -> Option<Self> {
        Self::at(super::work_tree_of(folder)?)
    }

    /// The folder with the objects and refs, which linked work trees share.
    pub fn common_folder(&self) -> PathBuf {
        let folder = self.git.common_dir();
        folder.canonicalize().unwrap_or_else(|_| folder.to_owned())
    }

    pub fn name_of<'a>(&self, path: &'a Path) -> Option<&'a [u8]> {
        Some(path.strip_prefix(&self.top).ok()?.as_os_str().as_bytes())
    }

    pub fn path_of(&self, name: &[u8]) -> PathBuf {
        if name.is_empty() {
            self.top.clone()
        } else {
            self.top.join(OsStr::from_bytes(name))
        }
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
            gix::index::File::at(&path, hash, true, options).unwrap_or_else(|_| {
                gix::index::File::from_state(gix::index::State::new(hash), path)
            })
        })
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
        let (index, prefix) = (self.index(), joined(folder, b""));
        let rest = &index.entries()[index
            .entries()
            .partition_point(|entry| *entry.path(index) < *prefix)..];
        &rest[..rest.partition_point(|entry| entry.path(index).starts_with(&prefix))]
    }

    /// A test for the names of the tracked files directly in `folder`.
    pub(super) fn tracked_in(&self, folder: &[u8]) -> impl Fn(&[u8]) -> bool + use<'_> {
        let (index, entries, start) = (
            self.index(),
            self.entries_under(folder),
            joined(folder, b"").len(),
        );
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

    /// Whether the ignore rules match, be the file tracked or not.
    pub fn ignores(&self, name: &[u8], is_folder: bool) -> bool {
        let stack = self.ignores.get_or_init(|| {
            let no_index = gix::index::State::new(self.git.object_hash());
            let stack =
                self.git
                    .excludes(&no_index, None, Source::WorktreeThenIdMappingIfNotSkipped);
            Some(RefCell::new(stack.ok()?.detach()))
        });
        let mode = Some(if is_folder { Mode::DIR } else { Mode::FILE });
        !name.is_empty()
            && stack.as_ref().is_some_and(|stack| {
                stack
                    .borrow_mut()
                    .at_entry(name.as_bstr(), mode, &self.git.objects)
                    .is_ok_and(|at| at.is_excluded())
            })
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
