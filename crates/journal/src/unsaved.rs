//! Finds a project's unsaved files, within bounds.

use std::collections::{HashMap, HashSet, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};

use gateward_model::Reach;
use gateward_observe::Project;
use gateward_observe::git::{Found, Observed, Survey};

/// Each call that runs a program costs a `stat` for each known file.
const MAX_FILES: usize = 5000;
const MAX_FILES_OUTSIDE_GIT: usize = 500;
/// An ignored folder with more files is data, not work in progress.
const MAX_FILES_PER_IGNORED_FOLDER: usize = 100;
/// When there are too many files, those in folders with no more than this come first.
const MAX_FILES_PER_SMALL_FOLDER: usize = 200;
const MAX_SEARCHED_FOLDERS: usize = 200;
const MAX_LISTED_AT_ROOT: usize = 100_000;

#[derive(Default)]
pub struct Unsaved {
    pub files: Vec<Observed>,
    /// The folders that are left out, wholly or in part.
    pub gaps: Vec<PathBuf>,
    /// The folders that were read, with the digests of their entries. None if more than those and the repository's own
    /// tracked files decide what is unsaved.
    pub listed: Option<Vec<(PathBuf, u64)>>,
}

impl Unsaved {
    pub fn find(project: &Project, survey: &Survey) -> Self {
        let root = &project.root;
        let is_home = survey.scratch_places().home().starts_with(root);
        let repository = survey.repository(root);
        let max_files = match repository {
            Some(_) => MAX_FILES,
            None => MAX_FILES_OUTSIDE_GIT,
        };
        let mut found = Found::up_to(max_files);
        match &repository {
            Some(repository) if is_home => {
                survey.unsaved_in(repository, b"", Reach::Tracked, &mut found);
            }
            Some(repository) => survey.unsaved_in(repository, b"", Reach::Untracked, &mut found),
            None if is_home => {}
            None => survey.unsaved(root, &mut found),
        }
        let mut unsaved = Self::default();
        found.files.append(&mut found.altered);
        if found.cut {
            // The walk has spent its limit on whichever big folder it met first.
            unsaved.files = found.files;
            unsaved
                .files
                .retain(|file| file.state.head.or(file.state.index).is_some());
            unsaved.add_small_folders_first(survey, root, max_files);
        } else {
            unsaved.files = found.files;
            unsaved.listed = found.repositories.is_empty().then_some(found.listed);
            for folder in found.ignored_folders {
                if !unsaved.add_whole(survey, &folder, MAX_FILES_PER_IGNORED_FOLDER, max_files) {
                    unsaved.gaps.push(folder);
                }
            }
        }
        if is_home {
            unsaved.gaps.push(root.clone());
        }
        unsaved
    }

    /// Adds all unsaved files at or under `path`, or none if they are more than `most`.
    fn add_whole(&mut self, survey: &Survey, path: &Path, most: usize, max_files: usize) -> bool {
        let mut found = Found::up_to(most.min(max_files.saturating_sub(self.files.len())));
        survey.unsaved(path, &mut found);
        match &mut self.listed {
            Some(listed) if found.repositories.is_empty() => listed.append(&mut found.listed),
            listed => *listed = None,
        }
        if found.cut || (self.files.len() >= max_files && !found.files.is_empty()) {
            return false;
        }
        self.files.append(&mut found.files);
        true
    }

    /// Goes through the tree level by level, and takes each part that is small.
    fn add_small_folders_first(&mut self, survey: &Survey, root: &Path, max_files: usize) {
        let mut big = VecDeque::from([root.to_owned()]);
        let mut searched = 0;
        while let Some(folder) = big.pop_front() {
            let entries = fs::read_dir(&folder).into_iter().flatten().flatten();
            let entries = entries.filter(|entry| entry.file_name() != ".git");
            let most = if folder == root {
                MAX_LISTED_AT_ROOT
            } else {
                max_files / 2
            };
            let mut entries: Vec<_> = entries.take(most + 1).collect();
            if folder != root && (entries.len() > most || searched > MAX_SEARCHED_FOLDERS) {
                self.gaps.push(folder);
                continue;
            }
            sort_by_rarity(&mut entries);
            for entry in entries {
                let path = entry.path();
                if self.files.len() >= max_files {
                    self.gaps.push(folder);
                    break;
                }
                if !self.add_whole(survey, &path, MAX_FILES_PER_SMALL_FOLDER, max_files) {
                    searched += 1;
                    big.push_back(path);
                }
            }
        }
        let mut seen = HashSet::new();
        self.files.retain(|file| seen.insert(file.path.clone()));
    }
}

/// Puts first the entries whose names, apart from digits, fewest others share: those are likeliest to be someone's work.
fn sort_by_rarity(entries: &mut [fs::DirEntry]) {
    let shape = |entry: &fs::DirEntry| {
        let name = entry.file_name().to_string_lossy().into_owned();
        name.replace(|letter: char| letter.is_ascii_hexdigit(), "")
    };
    let mut counts = HashMap::<String, usize>::new();
    for entry in entries.iter() {
        *counts.entry(shape(entry)).or_default() += 1;
    }
    entries.sort_by_cached_key(|entry| {
        (
            counts[&shape(entry)],
            entry.file_type().is_ok_and(|kind| kind.is_dir()),
        )
    });
}
