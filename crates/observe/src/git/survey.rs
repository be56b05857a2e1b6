//! Finds the files under a path whose content no commit holds, without entering what can be made again.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use gateward_model::{Reach, is_secrets_file};
use gix::bstr::ByteSlice;

use super::{FileState, Grounds, Repository, Work, disposable};
use crate::Project;

/// A walk stops once it has found this many unsaved files, which is more than one copy can hold.
const MAX_FILES: usize = 25_000;
/// How far below a temp folder, and in how many folders, to look for repositories.
const SCRATCH_DEPTH: usize = 3;
const SCRATCH_FOLDERS: usize = 500;

/// A file or link with its state. Outside a repository it is untracked.
#[derive(Clone)]
pub struct Observed {
    pub path: PathBuf,
    pub repository: Option<Rc<Repository>>,
    pub state: FileState,
}

pub struct Found {
    pub files: Vec<Observed>,
    /// The repositories whose work trees lie wholly inside.
    pub repositories: Vec<Rc<Repository>>,
    /// Whether the walk stopped at its limit.
    pub cut: bool,
    /// The folders that the walk did not enter because they are ignored.
    pub ignored_folders: Vec<PathBuf>,
    max_files: usize,
}

impl Found {
    pub fn up_to(max_files: usize) -> Self {
        Self {
            files: Vec::new(),
            repositories: Vec::new(),
            cut: false,
            ignored_folders: Vec::new(),
            max_files,
        }
    }
}

impl Default for Found {
    fn default() -> Self {
        Self::up_to(MAX_FILES)
    }
}

/// One call's view of the disk. Each repository is opened once.
pub struct Survey<'a> {
    project: &'a Project,
    grounds: OnceCell<Grounds>,
    /// For each folder that was asked about, the repository that it lies in.
    repositories: RefCell<HashMap<PathBuf, Option<Rc<Repository>>>>,
}

impl<'a> Survey<'a> {
    pub fn of(project: &'a Project) -> Self {
        Self {
            project,
            grounds: OnceCell::new(),
            repositories: RefCell::default(),
        }
    }

    pub fn grounds(&self) -> &Grounds {
        self.grounds
            .get_or_init(|| Grounds::of(&self.project.places))
    }

    /// The repository that git would find from `folder`. One that can't be read is none.
    pub fn repository(&self, folder: &Path) -> Option<Rc<Repository>> {
        if let Some(known) = self.repositories.borrow().get(folder) {
            return known.clone();
        }
        let found = match folder.join(".git").symlink_metadata() {
            Ok(_) => Repository::at(folder).map(Rc::new),
            Err(_) => self.repository(folder.parent()?),
        };
        self.repositories
            .borrow_mut()
            .insert(folder.to_owned(), found.clone());
        found
    }

    /// The repository that decides about the file or folder. One above a temp or cache folder has no say inside it.
    fn repository_over(&self, path: &Path) -> Option<Rc<Repository>> {
        let scratch = self.grounds().scratch_around(path);
        self.repository(path.parent()?)
            .filter(|found| scratch.is_none_or(|root| found.top.starts_with(root)))
    }

    /// One file, saved or not.
    pub fn file(&self, path: &Path) -> Observed {
        let repository = self.repository_over(path);
        let known = repository
            .as_ref()
            .and_then(|repository| Some(repository.state(repository.name_of(path)?)));
        let work = || {
            if path.symlink_metadata().is_ok() {
                Work::Other
            } else {
                Work::Absent
            }
        };
        let state = known.unwrap_or_else(|| FileState {
            work: work(),
            ..FileState::default()
        });
        Observed {
            path: path.to_owned(),
            repository,
            state,
        }
    }

    /// Adds all unsaved files at or under `path`, in nested repositories too.
    pub fn unsaved(&self, path: &Path, found: &mut Found) {
        let Ok(about) = fs::symlink_metadata(path) else {
            return;
        };
        let repository = self.repository_over(path);
        if let Some((repository, name)) = repository
            .as_ref()
            .and_then(|found| Some((found, found.name_of(path)?)))
        {
            if about.is_dir() && is_plain_output(repository, name, path) {
                return;
            }
            self.changed(repository, name, found, |_| {});
        }
        let top = repository
            .as_ref()
            .map_or(Path::new("/"), |repository| &repository.top);
        let mut above = path.ancestors().skip(1).take_while(|above| *above != top);
        if !above.any(|above| self.is_disposable_folder(repository.as_deref(), above)) {
            self.walk(repository, path, about.is_dir(), Reach::Ignored, found);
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
        let states = names
            .iter()
            .map(|name| (repository.path_of(name), repository.state(name)));
        let unsaved = states.filter(|(_, state)| !state.is_clean());
        let observed = unsaved.map(|(path, state)| Observed {
            path,
            repository: Some(repository.clone()),
            state,
        });
        found.files.splice(start..start, observed);
    }

    /// Adds the untracked files at or under `path`, and all unsaved files of the repositories there.
    fn walk(
        &self,
        repository: Option<Rc<Repository>>,
        path: &Path,
        is_folder: bool,
        reach: Reach,
        found: &mut Found,
    ) {
        if !is_folder {
            return self.untracked_file(repository, path, found);
        }
        let name = repository
            .as_ref()
            .and_then(|repository| Some((repository, repository.name_of(path)?)));
        let is_tracked = name.is_some_and(|(repository, name)| repository.tracks_files_in(name));
        if !is_tracked {
            if reach < Reach::Ignored
                && name.is_some_and(|(repository, name)| repository.ignores(name, true))
            {
                return found.ignored_folders.push(path.to_owned());
            }
            if let Some(nested) = self.repository_at(path) {
                self.unsaved_in(&nested, b"", reach, found);
                return found.repositories.push(nested);
            }
            if repository.is_none() && self.grounds().scratch_around(path).is_some() {
                return self.look_for_repositories(path, found);
            }
            if self.is_disposable_folder(repository.as_deref(), path) {
                return;
            }
        }
        self.walk_inside(repository.as_ref(), path, reach, found);
    }

    fn walk_inside(
        &self,
        repository: Option<&Rc<Repository>>,
        folder: &Path,
        reach: Reach,
        found: &mut Found,
    ) {
        let is_top = repository.is_some_and(|repository| repository.top == folder);
        let is_tracked = repository
            .and_then(|repository| Some(repository.tracked_in(repository.name_of(folder)?)));
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            found.cut |= found.files.len() >= found.max_files;
            if found.cut {
                return;
            }
            let (name, is_folder) = (
                entry.file_name(),
                entry.file_type().is_ok_and(|kind| kind.is_dir()),
            );
            let is_known = !is_folder
                && is_tracked
                    .as_ref()
                    .is_some_and(|is_tracked| is_tracked(name.as_encoded_bytes()));
            if !(is_known || (is_top && name == ".git")) {
                self.walk(repository.cloned(), &entry.path(), is_folder, reach, found);
            }
        }
    }

    fn untracked_file(&self, repository: Option<Rc<Repository>>, path: &Path, found: &mut Found) {
        let mut state = FileState {
            work: Work::Other,
            ..FileState::default()
        };
        let disposable = match repository
            .as_ref()
            .and_then(|found| Some((found, found.name_of(path)?)))
        {
            // A file that only HEAD has is among the staged changes.
            Some((repository, name)) if repository.entry(name).is_some() => return,
            Some((repository, name))
                if repository.file_in(repository.head_tree(), name).is_some() =>
            {
                return;
            }
            Some((repository, name)) => {
                state.ignored = repository.ignores(name, false);
                let folders = name
                    .find_iter("/")
                    .map(|end| repository.path_of(&name[..end]));
                state.ignored && !is_secrets_file(path) && is_built(path, folders)
            }
            None => self.grounds().scratch_around(path).is_some(),
        };
        if !disposable && !disposable::is_tool_file(path) {
            found.files.push(Observed {
                path: path.to_owned(),
                repository,
                state,
            });
        }
    }

    fn is_disposable_folder(&self, repository: Option<&Repository>, folder: &Path) -> bool {
        let is_output = match repository
            .and_then(|repository| Some((repository, repository.name_of(folder)?)))
        {
            Some((repository, name)) if repository.tracks_files_in(name) => return false,
            Some((repository, name)) => {
                disposable::is_build_folder(folder) && repository.ignores(name, true)
            }
            None => disposable::is_beside_its_manifest(folder),
        };
        is_output || disposable::is_tool_folder(folder) || disposable::is_marked(folder)
    }

    fn repository_at(&self, folder: &Path) -> Option<Rc<Repository>> {
        folder
            .join(".git")
            .symlink_metadata()
            .ok()
            .and_then(|_| self.repository(folder))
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
        for _ in (0..SCRATCH_FOLDERS).take_while(|_| !self.grounds().is_cache(scratch)) {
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
            self.unsaved_in(&repository, b"", Reach::Ignored, found);
            found.repositories.push(repository);
        }
    }
}

/// Whether an ignored file is build output, by its own name or that of a folder above it.
fn is_built(path: &Path, mut folders: impl Iterator<Item = PathBuf>) -> bool {
    disposable::is_build_file(path) || folders.any(|folder| disposable::is_output_folder(&folder))
}

/// Whether a folder is build output that HEAD has nothing of. That is told without the index, which can be large.
fn is_plain_output(repository: &Repository, name: &[u8], folder: &Path) -> bool {
    (disposable::is_tool_folder(folder)
        || (disposable::is_build_folder(folder) && repository.ignores(name, true)))
        && repository.entry_in(repository.head_tree(), name).is_none()
        && !folder.join(".git").exists()
}
