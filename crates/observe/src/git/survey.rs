//! Finds the files under a path whose content no commit holds, without entering what can be made again.

mod look_inside;

use std::borrow::Cow;
use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use gateward_model::repository::folders_above;
use gateward_model::{Observation, Reach, Unknown, debug, is_secrets_file};

use self::look_inside::LookInside;
use super::{FileState, Repository, ScratchPlaces, Work, disposable};
use crate::Project;

/// A walk stops once it has found this many unsaved files, which is more than one copy can hold.
const MAX_FILES: usize = 25_000;
/// How far below a temp folder, and in how many folders, to look for repositories.
const SCRATCH_DEPTH: usize = 3;
const SCRATCH_FOLDERS: usize = 500;

const UNTRACKED: FileState = FileState {
    head: None,
    index: None,
    work: Work::Other,
    ignored: false,
    conflicted: false,
    assumed: false,
    skipped: false,
};

/// A file or link with its state. Outside a repository it is untracked.
#[derive(Clone)]
pub struct Observed {
    pub path: PathBuf,
    pub repository: Option<Rc<Repository>>,
    pub state: FileState,
}

pub struct Found {
    pub files: Vec<Observed>,
    /// The tracked files that hold no work, but are deleted or have another mode.
    pub altered: Vec<Observed>,
    /// The repositories whose work trees lie wholly inside.
    pub repositories: Vec<Rc<Repository>>,
    /// Whether the walk stopped at its limit.
    pub cut: bool,
    /// The folders that the walk did not enter because they are ignored.
    pub ignored_folders: Vec<PathBuf>,
    /// The folders that it read, each with the [`names_digest`] of its entries.
    pub listed: Vec<(PathBuf, u64)>,
    /// The places that it could not look into.
    pub unknown: Vec<(PathBuf, Unknown)>,
    max_files: usize,
}

impl Found {
    pub fn up_to(max_files: usize) -> Self {
        Self {
            files: Vec::new(),
            altered: Vec::new(),
            repositories: Vec::new(),
            cut: false,
            ignored_folders: Vec::new(),
            listed: Vec::new(),
            unknown: Vec::new(),
            max_files,
        }
    }

    /// What was observed at `path`, with a record of it if that is unknown.
    fn value<T>(&mut self, path: &Path, observation: Observation<T>) -> Option<T> {
        observation.known().unwrap_or_else(|unknown| {
            self.unknown.push((path.to_owned(), unknown));
            None
        })
    }

    fn list(&mut self, folder: &Path) -> Vec<fs::DirEntry> {
        let entries = fs::read_dir(folder).and_then(Iterator::collect);
        let entries = self.value(folder, Observation::of_io(entries, folder));
        let entries: Vec<_> = entries.unwrap_or_default();
        self.listed.push((folder.into(), names_digest(&entries)));
        entries
    }

    fn is_full(&mut self) -> bool {
        self.cut |= self.files.len() >= self.max_files;
        self.cut
    }
}

/// Changes when a folder gains or loses a file or a folder, in whatever order its entries come.
pub fn names_digest(entries: &[fs::DirEntry]) -> u64 {
    let is_folder = |entry: &fs::DirEntry| entry.file_type().is_ok_and(|kind| kind.is_dir());
    let digests = entries
        .iter()
        .map(|entry| crate::state::hash_of((entry.file_name(), is_folder(entry))));
    digests.fold(0, u64::wrapping_add)
}

impl Default for Found {
    fn default() -> Self {
        Self::up_to(MAX_FILES)
    }
}

/// What a folder's name and place say about the untracked files in it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum FolderKind {
    Work,
    /// Build tools use its name, and so do people.
    Ambiguous,
    Output,
}

/// One call's view of the disk. Each repository is opened once.
pub struct Survey<'a> {
    pub(super) project: &'a Project,
    scratch_places: OnceCell<ScratchPlaces>,
    /// For each folder that was asked about, the repository that it lies in.
    repositories: RefCell<BTreeMap<PathBuf, Observation<Rc<Repository>>>>,
    look_inside: LookInside,
}

impl<'a> Survey<'a> {
    pub fn of(project: &'a Project) -> Self {
        Self {
            project,
            scratch_places: OnceCell::new(),
            repositories: RefCell::default(),
            look_inside: LookInside::default(),
        }
    }

    pub fn scratch_places(&self) -> &ScratchPlaces {
        self.scratch_places
            .get_or_init(|| ScratchPlaces::of(&self.project.places))
    }

    /// The repository that git would find from `folder`. Without one that can be read, files count as unsaved.
    pub fn repository(&self, folder: &Path) -> Option<Rc<Repository>> {
        self.observe_repository(folder).known().ok()?
    }

    pub fn observe_repository(&self, folder: &Path) -> Observation<Rc<Repository>> {
        if let Some(known) = self.repositories.borrow().get(folder) {
            return known.clone();
        }
        let is_top = (self.project.in_repository && folder == self.project.root)
            || folder.join(".git").symlink_metadata().is_ok();
        let found = match folder.parent() {
            _ if is_top => Repository::open(folder).map(Rc::new),
            Some(parent) => self.observe_repository(parent),
            None => Observation::Absent,
        };
        self.repositories
            .borrow_mut()
            .insert(folder.to_owned(), found.clone());
        found
    }

    /// The repository that decides about the file or folder. One above a temp or cache folder has no say inside it.
    fn repository_over(&self, path: &Path) -> Option<Rc<Repository>> {
        let scratch = self.scratch_places().scratch_around(path);
        self.repository(path.parent()?)
            .filter(|found| scratch.is_none_or(|root| found.top.starts_with(root)))
    }

    /// One file, saved or not.
    pub fn file(&self, path: &Path) -> Observed {
        let repository = self.repository_over(path);
        let state = match named(repository.as_ref(), path) {
            Some((repository, name)) => repository.state(&name),
            None if Observation::of_io(path.symlink_metadata(), path).is_absent() => {
                FileState::default()
            }
            None => UNTRACKED,
        };
        Observed {
            path: path.to_owned(),
            repository,
            state,
        }
    }

    /// Adds all unsaved files at or under `path`, in nested repositories too.
    pub fn unsaved(&self, path: &Path, found: &mut Found) {
        let metadata = Observation::of_io(fs::symlink_metadata(path), path);
        if matches!(metadata, Observation::Unknown(_))
            && self.scratch_places().scratch_around(path).is_some()
        {
            return;
        }
        let Some(is_folder) = found
            .value(path, metadata)
            .map(|metadata| metadata.is_dir())
        else {
            return;
        };
        let repository = self.repository_over(path);
        let repository = repository.as_ref();
        let top = repository.map_or(Path::new("/"), |repository| &repository.top);
        let around = || path.ancestors().take_while(|above| *above != top);
        let mut is_output = false;
        if let Some((repository, name)) = named(repository, path) {
            is_output = is_folder && is_plain_output(repository, &name, path);
            if !is_output {
                self.changed(repository, &name, found, |_| {});
            } else if !around().any(disposable::is_ambiguous_folder) {
                return debug!("{} is build output", path.display());
            }
        }
        // The outermost decides, so that `build/Debug` is looked into as `build` is, and `dist/lib` is not.
        let mut outermost = is_output.then_some(path);
        for above in around().skip(1) {
            if self.kind_of(repository, above) != FolderKind::Work {
                outermost = Some(above);
            }
        }
        match outermost {
            None => self.walk(repository, path, is_folder, Reach::Ignored, found),
            Some(folder)
                if disposable::is_ambiguous_folder(folder)
                    && !around().any(disposable::is_tool_folder) =>
            {
                self.look_inside(repository, folder, path, is_folder, found);
            }
            Some(folder) => debug!("{} is build output", folder.display()),
        }
    }

    /// Adds the files of one repository, at or under `scope`, that are unsaved and within `reach`.
    pub fn unsaved_in(
        &self,
        repository: &Rc<Repository>,
        scope: &[u8],
        reach: Reach,
        found: &mut Found,
    ) {
        match reach {
            Reach::Tracked => self.changed(repository, scope, found, |_| {}),
            _ if scope.is_empty() => {
                let walk = |found: &mut Found| {
                    self.walk_inside(Some(repository), &repository.top, reach, found)
                };
                self.changed(repository, scope, found, walk);
            }
            _ => self.unsaved(&repository.path_of(scope), found),
        }
    }

    /// Adds the unsaved tracked files, ahead of whatever `meanwhile` finds.
    fn changed(
        &self,
        repository: &Rc<Repository>,
        scope: &[u8],
        found: &mut Found,
        meanwhile: impl FnOnce(&mut Found),
    ) {
        let start = found.files.len();
        let mut names = repository.touched_beside(scope, || meanwhile(found));
        names.append(&mut repository.staged(scope));
        let mut unsaved = Vec::new();
        for name in &names {
            let file = Observed {
                path: repository.path_of(name),
                repository: Some(repository.clone()),
                state: repository.state(name),
            };
            // Bytecode and its kind are no work even where they were committed by accident.
            if disposable::is_tool_file(&file.path) {
                continue;
            }
            if !file.state.is_clean() {
                unsaved.push(file);
            } else if file.state.work == Work::Absent || has_other_mode(repository, name) {
                found.altered.push(file);
            }
        }
        found.files.splice(start..start, unsaved);
    }

    /// Adds the untracked files at or under `path`, and all unsaved files of the repositories there.
    fn walk(
        &self,
        repository: Option<&Rc<Repository>>,
        path: &Path,
        is_folder: bool,
        reach: Reach,
        found: &mut Found,
    ) {
        if !is_folder {
            return self.untracked_file(repository, path, found);
        }
        let place = named(repository, path);
        let any = |test: &dyn Fn(&Repository, &[u8]) -> bool| {
            place
                .as_ref()
                .is_some_and(|(repository, name)| test(repository, name))
        };
        if any(&|repository, name| repository.tracks_files_in(name)) {
            return self.walk_inside(repository, path, reach, found);
        }
        if reach < Reach::Ignored && any(&|repository, name| repository.ignores(name, true)) {
            return found.ignored_folders.push(path.to_owned());
        }
        if let Some(nested) = self.repository_at(path) {
            return self.nested_repository(nested, reach, found);
        }
        if repository.is_none() && self.scratch_places().scratch_around(path).is_some() {
            return self.look_for_repositories(path, found);
        }
        match self.kind_of(repository, path) {
            FolderKind::Work => self.walk_inside(repository, path, reach, found),
            FolderKind::Ambiguous => self.look_inside(repository, path, path, true, found),
            FolderKind::Output => {}
        }
    }

    fn nested_repository(&self, nested: Rc<Repository>, reach: Reach, found: &mut Found) {
        self.unsaved_in(&nested, b"", reach, found);
        found.repositories.push(nested);
    }

    fn walk_inside(
        &self,
        repository: Option<&Rc<Repository>>,
        folder: &Path,
        reach: Reach,
        found: &mut Found,
    ) {
        let is_top = repository.is_some_and(|repository| repository.top == folder);
        let is_tracked =
            named(repository, folder).map(|(repository, name)| repository.tracked_in(&name));
        for entry in found.list(folder) {
            if found.is_full() {
                return;
            }
            let name = entry.file_name();
            let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
            let is_known = !is_folder
                && is_tracked
                    .as_ref()
                    .is_some_and(|is_tracked| is_tracked(name.as_encoded_bytes()));
            if !(is_known || (is_top && name == ".git")) {
                self.walk(repository, &entry.path(), is_folder, reach, found);
            }
        }
    }

    fn untracked_file(&self, repository: Option<&Rc<Repository>>, path: &Path, found: &mut Found) {
        let mut state = UNTRACKED;
        let is_disposable = match named(repository, path) {
            // A file that only HEAD has is among the staged changes.
            Some((repository, name))
                if repository.entry(&name).is_some()
                    || repository.file_in_head(&name).is_some() =>
            {
                return;
            }
            Some((repository, name)) => {
                state.ignored = repository.ignores(&name, false);
                state.ignored && self.is_built(repository, &name, path)
            }
            None => self.scratch_places().scratch_around(path).is_some(),
        };
        if !is_disposable && !disposable::is_tool_file(path) {
            found.files.push(Observed {
                path: path.to_owned(),
                repository: repository.cloned(),
                state,
            });
        }
    }

    /// Whether an ignored file is build output, by its own name or that of a folder above it.
    fn is_built(&self, repository: &Rc<Repository>, name: &[u8], path: &Path) -> bool {
        let is_output_of = |folder: PathBuf| {
            disposable::is_output_folder(&folder)
                && !(disposable::is_ambiguous_folder(&folder)
                    && self.is_handmade(Some(repository), &folder, path))
        };
        let mut folders = folders_above(name).map(|folder| repository.path_of(folder));
        !is_secrets_file(path) && (disposable::is_build_file(path) || folders.any(is_output_of))
    }

    fn kind_of(&self, repository: Option<&Rc<Repository>>, folder: &Path) -> FolderKind {
        let has_a_build_name = match named(repository, folder) {
            Some((repository, name)) if repository.tracks_files_in(&name) => {
                return FolderKind::Work;
            }
            Some((repository, name)) => {
                disposable::is_build_folder(folder) && repository.ignores(&name, true)
            }
            None => disposable::is_beside_its_manifest(folder),
        };
        if has_a_build_name && disposable::is_ambiguous_folder(folder) {
            FolderKind::Ambiguous
        } else if has_a_build_name
            || disposable::is_tool_folder(folder)
            || disposable::is_marked(folder)
        {
            FolderKind::Output
        } else {
            FolderKind::Work
        }
    }

    fn repository_at(&self, folder: &Path) -> Option<Rc<Repository>> {
        match folder.join(".git").symlink_metadata() {
            Ok(_) => self.repository(folder),
            Err(_) => None,
        }
    }

    /// In a temp folder only repositories hold work. In a cache not even they do.
    fn look_for_repositories(&self, scratch: &Path, found: &mut Found) {
        let walk = walkdir::WalkDir::new(scratch)
            .min_depth(1)
            .max_depth(SCRATCH_DEPTH)
            .into_iter();
        let mut folders = walk.filter_entry(|entry| {
            entry.file_type().is_dir() && !disposable::is_tool_folder(entry.path())
        });
        let mut tops = Vec::new();
        if self.project.root.starts_with(scratch) {
            tops.extend(self.repository_at(&self.project.root));
        }
        let max_folders = if self.scratch_places().is_cache(scratch) {
            0
        } else {
            SCRATCH_FOLDERS
        };
        for _ in 0..max_folders {
            let Some(entry) = folders.next() else { break };
            if let Some(repository) = entry
                .ok()
                .and_then(|entry| self.repository_at(entry.path()))
            {
                tops.extend((repository.top != self.project.root).then_some(repository));
                folders.skip_current_dir();
            }
        }
        for repository in tops {
            self.nested_repository(repository, Reach::Ignored, found);
        }
    }
}

/// The repository with what it calls `path`.
fn named<'r, 'p>(
    repository: Option<&'r Rc<Repository>>,
    path: &'p Path,
) -> Option<(&'r Rc<Repository>, Cow<'p, [u8]>)> {
    let repository = repository?;
    Some((repository, repository.name_of(path)?))
}

/// Whether a folder is build output that HEAD has nothing of. That is told without the index, which can be large.
fn is_plain_output(repository: &Repository, name: &[u8], folder: &Path) -> bool {
    (disposable::is_tool_folder(folder)
        || (disposable::is_build_folder(folder) && repository.ignores(name, true)))
        && repository.entry_in(repository.head_tree(), name).is_none()
        && !folder.join(".git").exists()
}

/// Whether the file can be run and the index says otherwise, or the reverse.
fn has_other_mode(repository: &Repository, name: &[u8]) -> bool {
    let metadata = fs::symlink_metadata(repository.path_of(name)).ok();
    let (Some(entry), Some(metadata)) = (repository.entry(name), metadata) else {
        return false;
    };
    let was_executable = entry.mode == gix::index::entry::Mode::FILE_EXECUTABLE;
    metadata.is_file()
        && (crate::os::mode(&metadata) & 0o100 != 0) != was_executable
        && repository.flag("core.fileMode") != Some(false)
}
