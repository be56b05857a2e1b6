//! Which unsaved files a way destroys.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use gateward_model::repository::{
    Entry, ObjectId, ObservedFile, RepositoryFile, RepositoryView, Work, folders_above,
};
use gateward_model::{EffectKind, GitEffect, Layers, Observation, Owner, ResetMode};

use super::Judge;
use crate::git::Stash;
use crate::git::operation::{FileChange, FileSource};
use crate::git::refs::lasting_refs;
use crate::losses::{LostFile, Subject};
use crate::simulation::Simulation;
use crate::trace::{self, Trace, Version};
use crate::{CopyRequest, Position};

impl Judge<'_, '_> {
    pub(super) fn files(&mut self) {
        let simulation = self.simulation;
        let mut by_repository: BTreeMap<&Path, OtherCopies> = BTreeMap::new();
        for file in &simulation.unsaved {
            let Some(place) = &file.in_repository else {
                self.version_on_disk(file, None);
                continue;
            };
            let other_copies = by_repository
                .entry(place.repository.top())
                .or_insert_with(|| OtherCopies::new(simulation, &*place.repository));
            let on_disk = self.version_on_disk(file, Some(other_copies));
            self.staged_version(file, place, other_copies, on_disk);
        }
        for (position, path) in &simulation.unlisted {
            self.losses.copy(*position, CopyRequest::Path(path.clone()));
        }
    }

    /// Judges what only the disk has, and returns what becomes of it, if there is such a version.
    fn version_on_disk(
        &mut self,
        file: &ObservedFile,
        other_copies: Option<&OtherCopies>,
    ) -> Option<Trace> {
        if file.state.work != Work::Other {
            return None;
        }
        let simulation = self.simulation;
        let trace = trace::follow(simulation, file, Version::Disk);
        let Some(position) = trace.lost_at.or(trace.left_disk_at) else {
            return Some(trace);
        };
        let entry = simulation.observations.entry(&file.path);
        if matches!(
            entry,
            Observation::Absent | Observation::Value(Entry::File { bytes: 0 })
        ) {
            return None;
        }
        self.losses
            .copy(position, CopyRequest::Path(file.path.clone()));
        if trace.lost_at.is_none()
            || trace.is_routine
            || entry == Observation::Value(Entry::Special)
            || is_raw_conflict(simulation, file)
        {
            return Some(trace);
        }
        let owner = simulation.case.owners.of_file(&file.path);
        let is_elsewhere = || match (other_copies, &file.in_repository) {
            (Some(copies), Some(place)) => copies.have_file(&place.name, &trace.remaining),
            _ => false,
        };
        if owner != Owner::ThisTurn && (self.losses.are_many() || !is_elsewhere()) {
            let subject = Subject::File(lost_file(simulation, file, position));
            self.add(position, subject, owner);
        }
        Some(trace)
    }

    fn staged_version(
        &mut self,
        file: &ObservedFile,
        place: &RepositoryFile,
        other_copies: &OtherCopies,
        on_disk: Option<Trace>,
    ) {
        let simulation = self.simulation;
        let RepositoryFile { repository, name } = place;
        let state = file.state;
        let Some(staged) = state.index else { return };
        if state.head == Some(staged) || state.conflicted || staged.is_empty_blob() {
            return;
        }
        let trace = trace::follow(simulation, file, Version::Blob(staged));
        let unstaged_at = if trace.is_on_disk {
            None
        } else {
            trace.left_index_at
        };
        let Some(position) = trace.lost_at.or(trace.left_disk_at).or(unstaged_at) else {
            return;
        };
        if state.work == Work::AsIndex {
            self.losses
                .copy(position, CopyRequest::Path(file.path.clone()));
        }
        if trace.left_index_at.is_some() && simulation.end_of(&**repository).is_none() {
            let request = CopyRequest::Staged {
                top: repository.top().to_owned(),
                name: name.clone(),
            };
            self.losses.copy(position, request);
        }
        // A staged version that has been edited further is only a draft of that edit.
        let is_draft = || {
            on_disk.is_some_and(|newer| newer.lost_at.is_none())
                && !state
                    .head
                    .is_some_and(|head| repository.is_on_disk(name, head))
        };
        if trace.lost_at.is_none()
            || trace.is_routine
            || is_draft()
            || other_copies.have_blob(name, staged)
        {
            return;
        }
        let owners = simulation.case.owners;
        let lost = lost_file(simulation, file, position);
        match state.work {
            Work::AsIndex => self.add(position, Subject::File(lost), owners.of_file(&file.path)),
            _ => self.add(
                position,
                Subject::Staged(lost),
                owners.of_staged(&file.path),
            ),
        }
    }
}

/// Git wrote the conflict, and nobody has settled it.
fn is_raw_conflict(simulation: &Simulation, file: &ObservedFile) -> bool {
    file.state.conflicted
        && matches!(simulation.case.disk.content(&file.path), Observation::Value(content)
            if content.split(|&byte| byte == b'\n').any(|line| line.starts_with(b"<<<<<<< ")))
}

fn lost_file(simulation: &Simulation, file: &ObservedFile, position: Position) -> LostFile {
    let extent = match &simulation.case.effects[position].kind {
        EffectKind::Delete { path } if file.path.starts_with(path) => Some(path.clone()),
        EffectKind::Git { effect, .. } => extent_in_git(simulation, file, position, effect),
        _ => None,
    };
    let extent = extent.unwrap_or_else(|| file.path.clone());
    let is_aimed_at = match &simulation.case.effects[position].kind {
        EffectKind::Delete { path } | EffectKind::Write { path, .. } => *path == file.path,
        EffectKind::Git { .. } => is_a_scope(simulation, file, position),
        _ => false,
    };
    LostFile {
        file: file.clone(),
        is_named: is_aimed_at && !simulation.case.effects[position].swept,
        extent,
        repository_ends: file
            .in_repository
            .as_ref()
            .is_some_and(|place| simulation.end_of(&*place.repository).is_some()),
    }
}

/// Whether one of the git command's paths is the file's own.
fn is_a_scope(simulation: &Simulation, file: &ObservedFile, position: Position) -> bool {
    file.in_repository.as_ref().is_some_and(|place| {
        let git = simulation.git_in(&*place.repository);
        let mut operations = git.into_iter().flat_map(|git| &git.operations);
        operations.any(|operation| {
            operation.position == position && operation.selection.scopes().contains(&place.name)
        })
    })
}

/// The widest folder around the file in which the git command discards all work of the file's kind.
fn extent_in_git(
    simulation: &Simulation,
    file: &ObservedFile,
    position: Position,
    effect: &GitEffect,
) -> Option<PathBuf> {
    let RepositoryFile { repository, name } = file.in_repository.as_ref()?;
    let operations = &simulation.git_in(&**repository)?.operations;
    let operation = operations
        .iter()
        .find(|operation| operation.position == position)?;
    let pathspecs = match effect {
        GitEffect::Restore { paths, .. } | GitEffect::Checkout { words: paths, .. } => &paths[..],
        GitEffect::Clean(clean) if clean.excludes.is_empty() => &clean.paths,
        GitEffect::Reset { .. } | GitEffect::Switch { .. } => &[],
        _ => return None,
    };
    if pathspecs
        .iter()
        .any(|spec| spec.contains([':', '*', '?', '[']))
    {
        return None;
    }
    let scopes = operation.selection.scopes();
    let mut folders = std::iter::once(&b""[..])
        .chain(folders_above(name))
        .skip_while(|folder| !scopes.iter().any(|scope| scope == folder));
    let extent = match &operation.change {
        FileChange::Clean(options) if options.folders && !file.state.ignored => {
            folders.find(|folder| !folder.is_empty() && !repository.tracks_files_in(folder))
        }
        // An earlier step may have saved some of it.
        _ if file.state.index.is_none() || operations[0].position < position => None,
        FileChange::MoveHead {
            mode: ResetMode::Hard,
            ..
        } => folders.next(),
        // It leaves alone what is staged, and the files that another commit lacks.
        FileChange::Restore(options) if options.into != Layers::Index => {
            let head = FileSource::Tree(repository.head_tree());
            let is_from_head = options.source.is_none_or(|source| source == head);
            folders
                .next()
                .filter(|folder| is_from_head && repository.staged(folder).is_empty())
        }
        _ => None,
    };
    extent.map(|name| repository.path_of(name))
}

/// Where else in a repository the content of an unsaved file may be, once the call is over.
struct OtherCopies<'a> {
    simulation: &'a Simulation<'a>,
    repository: &'a dyn RepositoryView,
    trees: OnceCell<BTreeSet<ObjectId>>,
    committed: OnceCell<BTreeSet<ObjectId>>,
}

impl<'a> OtherCopies<'a> {
    /// A repository with more refs has only this many looked into.
    const MAX_TREES: usize = 200;

    fn new(simulation: &'a Simulation<'a>, repository: &'a dyn RepositoryView) -> Self {
        Self {
            simulation,
            repository,
            trees: OnceCell::new(),
            committed: OnceCell::new(),
        }
    }

    fn have_file(&self, name: &[u8], remaining: &[ObjectId]) -> bool {
        let repository = self.repository;
        let is_stored =
            |id| remaining.contains(&id) || (repository.has_object(id) && self.have_blob(name, id));
        repository.id_on_disk(name).is_some_and(is_stored) || self.main_work_tree_has(name)
    }

    /// Whether a branch or a stash has the blob under this name, or HEAD has it under any.
    fn have_blob(&self, name: &[u8], id: ObjectId) -> bool {
        let Self {
            simulation,
            repository,
            ..
        } = *self;
        if simulation.end_of(repository).is_some() {
            return false;
        }
        let mut trees = self.trees.get_or_init(|| self.lasting_trees()).iter();
        if trees.any(|tree| repository.file_in(Some(*tree), name) == Some(id)) {
            return true;
        }
        let keeps_head = simulation
            .git_in(repository)
            .is_none_or(|git| git.dropped_refs.is_empty());
        let committed = || {
            let files = repository.changes(None, repository.head_tree());
            files.into_iter().filter_map(|file| file.new).collect()
        };
        keeps_head && self.committed.get_or_init(committed).contains(&id)
    }

    fn lasting_trees(&self) -> BTreeSet<ObjectId> {
        let repository = self.repository;
        let git = self.simulation.git_in(repository);
        let mut stashes = repository.stashes();
        let mut tips: Vec<_> = Vec::new();
        match git {
            Some(git) => {
                let left = git.stashes();
                stashes.retain(|stash| left.contains(&Stash::Existing(stash.clone())));
                tips.extend(git.refs.all().into_values().filter_map(|tip| tip.commit));
            }
            None => tips.extend(lasting_refs(repository).into_values()),
        }
        // A stash keeps untracked files in its third parent.
        let untracked = stashes
            .iter()
            .filter_map(|stash| repository.parents(stash.id).get(2).copied());
        let commits = stashes
            .iter()
            .map(|stash| stash.id)
            .chain(untracked)
            .chain(tips);
        commits
            .take(Self::MAX_TREES)
            .filter_map(|commit| repository.tree_of(commit))
            .collect()
    }

    /// People copy files such as `.env` into a linked work tree.
    fn main_work_tree_has(&self, name: &[u8]) -> bool {
        let common = self.repository.common_folder();
        let path = self.repository.path_of(name);
        let (Some(main), Ok(inside)) = (common.parent(), path.strip_prefix(self.repository.top()))
        else {
            return false;
        };
        let original = main.join(inside);
        common.ends_with(".git")
            && original != path
            && self.simulation.removals_of(&original).next().is_none()
            && self
                .simulation
                .observations
                .have_same_content(&original, &path)
    }
}
