//! Which commits and stashes a call would destroy.

use std::rc::Rc;

use gateward_journal::store::Keep;
use gateward_observe::git::{ObjectId, Repository, StashEntry, TreeChange};

use super::Step;
use super::fate::{self, Fate, Source, Version};
use super::line::Line;
use super::losses::{Loss, Losses};
use super::play::{Dropped, Play, Stashed};
use super::refs::{DETACHED, Refs};
use gateward_journal::ownership::Ownership;

pub fn judge(line: &Line, ownership: &Ownership, losses: &mut Losses) {
    for play in line
        .plays
        .iter()
        .filter(|play| line.end_of(&play.repository).is_none())
    {
        if !play.dropped.is_empty() {
            let holders: Vec<_> = play
                .refs
                .all()
                .into_values()
                .flat_map(|tip| tip.commits())
                .collect();
            play.dropped
                .iter()
                .for_each(|dropped| judge_ref(line, play, dropped, &holders, ownership, losses));
        }
        for (step, stash, applied) in &play.dropped_stashes {
            if let Stashed::Existing(stash) = stash {
                judge_stash(
                    line,
                    &play.repository,
                    (*step, stash, *applied),
                    ownership,
                    losses,
                );
            }
        }
    }
    for (step, repository, path) in &line.ended {
        judge_repository(line, (*step, repository, path), ownership, losses);
    }
    for linked in &line.found.repositories {
        let removed_at = line
            .removals_of(&linked.top)
            .next()
            .filter(|_| line.end_of(linked).is_none());
        if let (Some(step), None, Some(head)) = (removed_at, linked.branch(), linked.head()) {
            let commits =
                linked.only_on(head, &linked.references().into_values().collect::<Vec<_>>());
            if !commits.is_empty() && linked.common_folder().ends_with(".git") {
                let main = linked
                    .common_folder()
                    .parent()
                    .and_then(|top| line.survey.repository(top));
                losses.keep_git(
                    step,
                    main.map(|main| main.rescue_ref(DETACHED, head, &commits)),
                );
                add_commits(losses, step, (linked, DETACHED), &commits, ownership);
            }
        }
    }
}

fn judge_ref(
    line: &Line,
    play: &Play,
    dropped: &Dropped,
    holders: &[ObjectId],
    ownership: &Ownership,
    losses: &mut Losses,
) {
    let (
        repository,
        Dropped {
            step,
            name,
            tip,
            unpacked_onto,
        },
    ) = (&play.repository, dropped);
    // What a remote-tracking ref holds, the remote has.
    for tip in tip
        .commits()
        .into_iter()
        .filter(|_| !name.starts_with("refs/remotes/"))
    {
        let commits = repository.only_on(tip, holders);
        if commits.is_empty() {
            // The step that saves them could fail.
            if play.refs.made().any(|(other, _)| other != name) || name.starts_with("refs/tags/") {
                let others = repository
                    .references()
                    .into_iter()
                    .filter(|(other, _)| other != name);
                let unsaved =
                    repository.only_on(tip, &others.map(|(_, id)| id).collect::<Vec<_>>());
                let is_worth_it = !unsaved.is_empty() || name.starts_with("refs/tags/");
                losses.keep_git(
                    *step,
                    is_worth_it.then(|| repository.rescue_ref(name, tip, &unsaved)),
                );
            }
            continue;
        }
        losses.keep_git(*step, Some(repository.rescue_ref(name, tip, &commits)));
        let lost_at = match unpacked_onto {
            Some(Source::Tree(onto)) => {
                let fates = fates(
                    line,
                    repository,
                    &repository.changes(*onto, repository.tree_of(tip)),
                );
                fates
                    .iter()
                    .filter_map(|fate| fate.lost_at)
                    .filter(|lost_at| lost_at > step)
                    .min()
            }
            Some(_) => None,
            None => (!is_squashed(repository, &play.refs, name, tip)).then_some(*step),
        };
        if let Some(step) = lost_at {
            add_commits(losses, step, (repository, name), &commits, ownership);
        }
    }
}

/// Whether the current or the default branch has the changes of `tip`, under other commits.
fn is_squashed(repository: &Repository, refs: &Refs, name: &str, tip: ObjectId) -> bool {
    let remote = repository.remote_of(Some(name));
    let default = repository.default_branch(&remote);
    let defaults = default.iter().flat_map(|default| {
        [
            format!("refs/heads/{default}"),
            format!("refs/remotes/{remote}/{default}"),
        ]
    });
    let mut branches: Vec<_> = defaults
        .chain([refs.current.clone()])
        .filter_map(|name| refs.get(&name)?.commit)
        .collect();
    branches.dedup();
    branches
        .into_iter()
        .any(|branch| repository.was_squashed_into(tip, branch))
}

fn add_commits(
    losses: &mut Losses,
    step: Step,
    (repository, name): (&Repository, &str),
    commits: &[ObjectId],
    ownership: &Ownership,
) {
    if let Some(newest) = commits
        .first()
        .filter(|_| !ownership.made_commits(repository, commits))
    {
        let name = name
            .trim_start_matches("refs/heads/")
            .trim_start_matches("refs/tags/")
            .to_owned();
        losses.add(
            step,
            Loss::Commits {
                name,
                count: commits.len(),
                subject: repository.subject(*newest),
            },
        );
    }
}

/// What becomes of the new version of each file.
fn fates(line: &Line, repository: &Repository, changes: &[TreeChange]) -> Vec<Fate> {
    let fate = |change: &TreeChange| {
        let (file, id) = (
            line.survey.file(&repository.path_of(&change.name)),
            change.new?,
        );
        let is_applied = file.state.index != Some(id) && repository.is_on_disk(&change.name, id);
        let mut fate = fate::follow(
            line,
            &file,
            if is_applied {
                Version::Disk
            } else {
                Version::Blob(id)
            },
        );
        fate.on_disk |=
            fate.remaining.contains(&id) || (fate.lost_at.is_none() && fate.left_disk_at.is_some());
        Some(fate)
    };
    changes.iter().filter_map(fate).collect()
}

fn judge_stash(
    line: &Line,
    repository: &Repository,
    (step, stash, applied): (Step, &StashEntry, bool),
    ownership: &Ownership,
    losses: &mut Losses,
) {
    let fates = fates(line, repository, &repository.stashed_files(stash.id));
    let lost_at = match applied {
        true => fates.iter().filter_map(|fate| fate.lost_at).min(),
        false => (fates.is_empty() || !fates.iter().all(|fate| fate.on_disk)).then_some(step),
    };
    losses.keep_git(
        lost_at.unwrap_or(step),
        Some(repository.rescue_stash(stash)),
    );
    if let Some(step) = lost_at.filter(|_| !ownership.made_stash(repository, stash.id)) {
        losses.add(step, Loss::Stash(stash.message.clone()));
    }
}

/// Without its git folder, a repository has only what its remotes have.
fn judge_repository(
    line: &Line,
    (step, repository, path): (Step, &Rc<Repository>, &std::path::Path),
    ownership: &Ownership,
    losses: &mut Losses,
) {
    let unplayed = Play::of(repository.clone());
    let play = line.play_of(repository).unwrap_or(&unplayed);
    let refs = play.refs.all();
    let has_remote = refs.keys().any(|name| name.starts_with("refs/remotes/"));
    // Tags mostly come with a clone, and nothing records whether they did.
    let is_remote = |name: &str| has_remote && name != DETACHED && !name.starts_with("refs/heads/");
    let mut holders: Vec<_> = refs
        .iter()
        .filter(|(name, _)| is_remote(name))
        .flat_map(|(_, tip)| tip.commits())
        .collect();
    let is_copied = line
        .copies_of(path)
        .chain(line.copies_of(&repository.common_folder()))
        .next()
        .is_some();
    let mut has_unpushed = !play.stashes.is_empty();
    for (name, tip) in refs.iter().filter(|(name, _)| !is_remote(name)) {
        for tip in tip.commits() {
            let commits = repository.only_on(tip, &holders);
            has_unpushed |= !commits.is_empty();
            holders.push(tip);
            if !is_copied {
                add_commits(losses, step, (repository, name), &commits, ownership);
            }
        }
    }
    for stash in &play.stashes {
        match stash {
            Stashed::Existing(stash)
                if !is_copied && !ownership.made_stash(repository, stash.id) =>
            {
                losses.add(step, Loss::Stash(stash.message.clone()));
            }
            _ => {}
        }
    }
    let is_saved_by_the_call = play
        .refs
        .made()
        .any(|(name, _)| name.starts_with("refs/remotes/"));
    let whole = repository.top.starts_with(path);
    if !whole || has_unpushed || is_saved_by_the_call || !repository.staged(b"").is_empty() {
        losses.keep(
            step,
            Keep::Path(if whole {
                repository.common_folder()
            } else {
                path.to_owned()
            }),
        );
        let files = repository
            .tracked(b"")
            .filter(|_| whole)
            .map(|name| repository.path_of(name));
        files
            .filter(|file| !file.is_dir())
            .for_each(|file| losses.keep(step, Keep::Path(file)));
    }
}
