//! Which unsaved files a call would destroy.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;

use gateward_journal::store::Keep;
use gateward_observe::git::{ObjectId, Observed, Repository, Work};

use super::fate::{self, Fate, Version};
use super::line::{Line, is_same_file};
use super::losses::{Loss, Losses};
use gateward_journal::ownership::Ownership;

pub fn judge(line: &Line, ownership: &Ownership, losses: &mut Losses) {
    let mut stocks: HashMap<&Path, Stock> = HashMap::new();
    for file in &line.found.files {
        let place = file
            .repository
            .as_deref()
            .and_then(|repository| Some((repository, repository.name_of(&file.path)?)));
        let stock = place.map(|(repository, name)| {
            (
                &*stocks
                    .entry(&repository.top)
                    .or_insert_with(|| Stock::of(line, repository)),
                name,
            )
        });
        let on_disk = judge_disk(line, file, stock, ownership, losses);
        if let Some((stock, name)) = stock {
            judge_index(line, file, (stock, name), on_disk, ownership, losses);
        }
    }
    for (step, path) in &line.unlisted {
        losses.keep(*step, Keep::Path(path.clone()));
    }
}

/// Judges what only the disk has, and returns its fate, if there is such a version.
fn judge_disk(
    line: &Line,
    file: &Observed,
    stock: Option<(&Stock, &[u8])>,
    ownership: &Ownership,
    losses: &mut Losses,
) -> Option<Fate> {
    (file.state.work == Work::Other).then_some(())?;
    let fate = fate::follow(line, file, Version::Disk);
    let Some(step) = fate.lost_at.or(fate.left_disk_at) else {
        return Some(fate);
    };
    let about = file
        .path
        .symlink_metadata()
        .ok()
        .filter(|about| about.len() > 0)?;
    let is_elsewhere = || stock.is_some_and(|(stock, name)| stock.has_file(name, &fate.remaining));
    let is_raw_conflict = || {
        file.state.conflicted
            && gateward_observe::read_text(&file.path).is_some_and(|text| text.contains("<<<<<<< "))
    };
    let is_harmless =
        fate.lost_at.is_none() || fate.routine || about.is_symlink() || is_raw_conflict();
    losses.keep(step, Keep::Path(file.path.clone()));
    if !is_harmless && (losses.are_many() || !(ownership.made_file(file) || is_elsewhere())) {
        losses.add(step, Loss::File(file.clone()));
    }
    Some(fate)
}

fn judge_index(
    line: &Line,
    file: &Observed,
    (stock, name): (&Stock, &[u8]),
    on_disk: Option<Fate>,
    ownership: &Ownership,
    losses: &mut Losses,
) {
    let (state, repository) = (&file.state, stock.repository);
    let Some(staged) = state
        .index
        .filter(|id| state.head != Some(*id) && !state.conflicted && !id.is_empty_blob())
    else {
        return;
    };
    let fate = fate::follow(line, file, Version::Blob(staged));
    let Some(step) = fate
        .lost_at
        .or(fate.left_disk_at)
        .or(fate.left_index_at.filter(|_| !fate.on_disk))
    else {
        return;
    };
    if state.work == Work::AsIndex {
        losses.keep(step, Keep::Path(file.path.clone()));
    }
    if line.end_of(repository).is_none() {
        losses.keep_git(
            step,
            repository
                .rescue_staged(name)
                .filter(|_| fate.left_index_at.is_some()),
        );
    }
    // A staged version that has been edited further is only a draft of that edit.
    let is_draft = on_disk.is_some_and(|newer| newer.lost_at.is_none())
        && !state
            .head
            .is_some_and(|head| repository.is_on_disk(name, head));
    let is_agents = || match state.work {
        Work::AsIndex => ownership.made_file(&Observed {
            state: gateward_observe::git::FileState {
                index: state.head,
                ..*state
            },
            ..file.clone()
        }),
        _ => ownership.made_blob(repository, name, staged, state.head),
    };
    if fate.lost_at.is_some()
        && !fate.routine
        && !is_draft
        && !is_agents()
        && !stock.has_blob(name, staged)
    {
        losses.add(
            step,
            if state.work == Work::AsIndex {
                Loss::File(file.clone())
            } else {
                Loss::Staged(file.path.clone())
            },
        );
    }
}

/// Where else in a repository the content of an unsaved file may be, once the call is over.
struct Stock<'a> {
    line: &'a Line<'a>,
    repository: &'a Repository,
    trees: OnceCell<BTreeSet<ObjectId>>,
    committed: OnceCell<HashSet<ObjectId>>,
}

impl<'a> Stock<'a> {
    /// A repository with more refs has only this many looked into.
    const MAX_TREES: usize = 200;

    fn of(line: &'a Line<'a>, repository: &'a Repository) -> Self {
        Self {
            line,
            repository,
            trees: OnceCell::new(),
            committed: OnceCell::new(),
        }
    }

    fn has_file(&self, name: &[u8], remaining: &[ObjectId]) -> bool {
        let repository = self.repository;
        let is_stored = |id: &ObjectId| {
            remaining.contains(id) || (repository.has_object(*id) && self.has_blob(name, *id))
        };
        repository.id_on_disk(name).as_ref().is_some_and(is_stored) || self.main_work_tree_has(name)
    }

    /// Whether a branch or a stash has the blob under this name, or HEAD has it under any.
    fn has_blob(&self, name: &[u8], id: ObjectId) -> bool {
        let repository = self.repository;
        let committed = || {
            repository
                .changes(None, repository.head_tree())
                .into_iter()
                .filter_map(|file| file.new)
                .collect()
        };
        let keeps_head = || {
            self.line
                .play_of(repository)
                .is_none_or(|play| play.dropped.is_empty())
        };
        self.line.end_of(repository).is_none()
            && (self
                .trees()
                .iter()
                .any(|tree| repository.file_in(Some(*tree), name) == Some(id))
                || (keeps_head() && self.committed.get_or_init(committed).contains(&id)))
    }

    fn trees(&self) -> &BTreeSet<ObjectId> {
        self.trees.get_or_init(|| {
            let (repository, play) = (self.repository, self.line.play_of(self.repository));
            let mut stashes = repository.stashes();
            stashes.retain(|stash| play.is_none_or(|play| play.keeps_stash(stash)));
            let tips: Vec<_> = match play {
                Some(play) => play
                    .refs
                    .all()
                    .into_values()
                    .filter_map(|tip| tip.commit)
                    .collect(),
                None => repository.references().into_values().collect(),
            };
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
        })
    }

    /// People copy files such as `.env` into a linked work tree.
    fn main_work_tree_has(&self, name: &[u8]) -> bool {
        let (path, common) = (
            self.repository.path_of(name),
            self.repository.common_folder(),
        );
        let main = common
            .parent()
            .filter(|main| *main != self.repository.top && common.ends_with(".git"));
        let original = main
            .zip(path.strip_prefix(&self.repository.top).ok())
            .map(|(main, inside)| main.join(inside));
        original.is_some_and(|original| {
            self.line.removals_of(&original).next().is_none() && is_same_file(&original, &path)
        })
    }
}
