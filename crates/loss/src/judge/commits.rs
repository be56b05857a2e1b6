//! Which commits and stashes a way destroys.

use std::path::Path;
use std::rc::Rc;

use gateward_model::Observation;
use gateward_model::repository::{ObjectId, RepositoryView, StashEntry, TreeChange};

use super::Judge;
use crate::git::operation::FileSource;
use crate::git::refs::{DETACHED, Refs, Tip, lasting_refs};
use crate::git::{DroppedRef, GitSimulation, Stash};
use crate::losses::Subject;
use crate::simulation::DeletedRepository;
use crate::trace::{self, Trace, Version};
use crate::{CopyRequest, Position};

/// Commits that only one ref has, newest first.
struct OnlyOn<'a> {
    repository: &'a Rc<dyn RepositoryView>,
    name: &'a str,
    commits: Vec<ObjectId>,
}

impl Judge<'_, '_> {
    pub(super) fn commits(&mut self) {
        let simulation = self.simulation;
        for git in &simulation.git {
            let drops_nothing = git.dropped_refs.is_empty() && git.dropped_stashes.is_empty();
            if drops_nothing || simulation.end_of(&*git.repository).is_some() {
                continue;
            }
            let holders: Vec<_> = git.refs.all().values().flat_map(Tip::commits).collect();
            for dropped in &git.dropped_refs {
                // What a remote-tracking ref holds, the remote has.
                if !dropped.name.starts_with("refs/remotes/") {
                    for tip in dropped.tip.commits() {
                        self.dropped_ref(git, dropped, tip, &holders);
                    }
                }
            }
            for dropped in &git.dropped_stashes {
                if let Stash::Existing(stash) = &dropped.stash {
                    self.dropped_stash(git, dropped.position, stash, dropped.is_applied, &holders);
                }
            }
        }
        for deleted in &simulation.deleted_repositories {
            self.deleted_repository(deleted);
        }
        for nested in &simulation.nested {
            self.detached_work_tree(nested);
        }
    }

    fn dropped_ref(
        &mut self,
        git: &GitSimulation,
        dropped: &DroppedRef,
        tip: ObjectId,
        holders: &[ObjectId],
    ) {
        let repository = &git.repository;
        let name = &dropped.name;
        let mut copy = |commits| {
            let request = CopyRequest::Ref {
                top: repository.top().to_owned(),
                name: name.clone(),
                tip,
                commits,
            };
            self.losses.copy(dropped.position, request);
        };
        let commits = repository.only_on(tip, holders);
        if commits.is_empty() {
            // A tag is worth something by itself, and the step that saves a branch's commits could fail.
            let is_tag = name.starts_with("refs/tags/");
            if is_tag || git.refs.made().any(|(other, _)| other != name) {
                let mut others = lasting_refs(&**repository);
                others.remove(name);
                let unsaved = repository.only_on(tip, &Vec::from_iter(others.into_values()));
                if is_tag || !unsaved.is_empty() {
                    copy(unsaved);
                }
            }
            return;
        }
        copy(commits.clone());
        let lost_at = match dropped.unpacked_onto {
            Some(FileSource::Tree(onto)) => {
                let changes = repository.changes(onto, repository.tree_of(tip));
                let traces = self.follow_new_versions(&**repository, &changes);
                // A version that only later edits have replaced is superseded, and no loss.
                let lost_at = |trace: &Trace| {
                    let at = trace.lost_at?;
                    (at > dropped.position || trace.left_disk_at.is_some())
                        .then_some(at.max(dropped.position))
                };
                traces.iter().filter_map(lost_at).min()
            }
            Some(_) => None,
            None if is_squashed(&**repository, &git.refs, name, tip) => None,
            None => Some(dropped.position),
        };
        if let Some(position) = lost_at {
            let only_on = OnlyOn {
                repository,
                name,
                commits,
            };
            self.add_commits(position, only_on, None);
        }
    }

    fn dropped_stash(
        &mut self,
        git: &GitSimulation,
        position: Position,
        stash: &StashEntry,
        is_applied: bool,
        holders: &[ObjectId],
    ) {
        let repository = &git.repository;
        let traces = self.follow_new_versions(&**repository, &repository.stashed_files(stash.id));
        let lost_at = if is_applied {
            traces.iter().filter_map(|trace| trace.lost_at).min()
        } else {
            let is_on_disk = !traces.is_empty() && traces.iter().all(|trace| trace.is_on_disk);
            (!is_on_disk).then_some(position)
        };
        let request = CopyRequest::Stash {
            top: repository.top().to_owned(),
            stash: stash.clone(),
        };
        self.losses.copy(lost_at.unwrap_or(position), request);
        if let Some(position) = lost_at
            && !holders.contains(&stash.id)
        {
            self.add_stash(position, repository, stash, None);
        }
    }

    /// Without its git folder, a repository has only what its remotes have.
    fn deleted_repository(&mut self, deleted: &DeletedRepository) {
        let simulation = self.simulation;
        let DeletedRepository {
            position,
            repository,
            path,
        } = deleted;
        let untouched = GitSimulation::new(simulation.observations, repository.clone());
        let git = simulation.git_in(&**repository).unwrap_or(&untouched);
        let refs = git.refs.all();
        let has_remote = refs.keys().any(|name| name.starts_with("refs/remotes/"));
        let made_here = repository.made_here();
        let (remote, local): (Vec<_>, Vec<_>) = refs.iter().partition(|(name, tip)| {
            // Nothing records whether a tag came with the clone, but the reflog tells whether its commit did.
            let was_fetched = has_remote
                && *name != DETACHED
                && !name.starts_with("refs/heads/")
                && !tip.commits().iter().any(|id| made_here.contains(id));
            name.starts_with("refs/remotes/") || was_fetched
        });
        let mut holders: Vec<_> = remote.iter().flat_map(|(_, tip)| tip.commits()).collect();
        let common_folder = repository.common_folder();
        let is_copied = simulation.copies_of(path).next().is_some()
            || simulation.copies_of(&common_folder).next().is_some();
        let stashes = git.stashes();
        let mut has_unpushed = !stashes.is_empty();
        for (name, tip) in local {
            for tip in tip.commits() {
                let commits = repository.only_on(tip, &holders);
                has_unpushed |= !commits.is_empty();
                holders.push(tip);
                if !is_copied {
                    let only_on = OnlyOn {
                        repository,
                        name,
                        commits,
                    };
                    self.add_commits(*position, only_on, Some(path));
                }
            }
        }
        for stash in &stashes {
            if !is_copied && let Stash::Existing(stash) = stash {
                self.add_stash(*position, repository, stash, Some(path));
            }
        }

        if !repository.top().starts_with(path) {
            return self.losses.copy(*position, CopyRequest::Path(path.clone()));
        }
        let is_pushed_by_the_call = git
            .refs
            .made()
            .any(|(name, _)| name.starts_with("refs/remotes/"));
        if has_unpushed || is_pushed_by_the_call || !repository.staged(b"").is_empty() {
            self.losses
                .copy(*position, CopyRequest::Path(common_folder));
            for name in repository.tracked(b"") {
                let file = repository.path_of(&name);
                if !simulation.observations.is_folder(&file) {
                    self.losses.copy(*position, CopyRequest::Path(file));
                }
            }
        }
    }

    /// The commits of a linked work tree that is on no branch go with it.
    fn detached_work_tree(&mut self, linked: &Rc<dyn RepositoryView>) {
        let simulation = self.simulation;
        let Some(position) = simulation.removals_of(linked.top()).next() else {
            return;
        };
        if simulation.end_of(&**linked).is_some() || linked.branch().is_some() {
            return;
        }
        let common_folder = linked.common_folder();
        let (Some(head), Some(main)) = (linked.head(), common_folder.parent()) else {
            return;
        };
        let commits = linked.only_on(head, &Vec::from_iter(lasting_refs(&**linked).into_values()));
        if commits.is_empty() || !common_folder.ends_with(".git") {
            return;
        }
        if let Observation::Value(main) = simulation.case.disk.repository(main) {
            let request = CopyRequest::Ref {
                top: main.top().to_owned(),
                name: DETACHED.into(),
                tip: head,
                commits: commits.clone(),
            };
            self.losses.copy(position, request);
        }
        let only_on = OnlyOn {
            repository: linked,
            name: DETACHED,
            commits,
        };
        self.add_commits(position, only_on, None);
    }

    fn add_commits(&mut self, position: Position, only_on: OnlyOn, deleted: Option<&Path>) {
        let OnlyOn {
            repository,
            name,
            commits,
        } = only_on;
        let Some(&newest) = commits.first() else {
            return;
        };
        let owner = self
            .simulation
            .case
            .owners
            .of_commits(repository.top(), &commits);
        let short = name
            .strip_prefix("refs/heads/")
            .or(name.strip_prefix("refs/tags/"));
        let subject = Subject::Commits {
            repository: repository.clone(),
            name: short.unwrap_or(name).to_owned(),
            newest,
            count: commits.len(),
            deleted: deleted.map(Path::to_owned),
        };
        self.add(position, subject, owner);
    }

    fn add_stash(
        &mut self,
        position: Position,
        repository: &Rc<dyn RepositoryView>,
        stash: &StashEntry,
        deleted: Option<&Path>,
    ) {
        let owner = self
            .simulation
            .case
            .owners
            .of_stash(repository.top(), stash.id);
        let subject = Subject::Stash {
            repository: repository.clone(),
            stash: stash.clone(),
            deleted: deleted.map(Path::to_owned),
        };
        self.add(position, subject, owner);
    }

    /// What becomes of the new version of each file.
    fn follow_new_versions(
        &self,
        repository: &dyn RepositoryView,
        changes: &[TreeChange],
    ) -> Vec<Trace> {
        let simulation = self.simulation;
        let follow = |change: &TreeChange| {
            let id = change.new?;
            let file = simulation.case.disk.file(&repository.path_of(&change.name));
            let is_applied =
                file.state.index != Some(id) && repository.is_on_disk(&change.name, id);
            let version = if is_applied {
                Version::Disk
            } else {
                Version::Blob(id)
            };
            let mut trace = trace::follow(simulation, &file, version);
            let is_saved_elsewhere = trace.lost_at.is_none() && trace.left_disk_at.is_some();
            trace.is_on_disk |= is_saved_elsewhere || trace.remaining.contains(&id);
            Some(trace)
        };
        changes.iter().filter_map(follow).collect()
    }
}

/// Whether the current or the default branch has the changes of `tip`, under other commits.
fn is_squashed(repository: &dyn RepositoryView, refs: &Refs, name: &str, tip: ObjectId) -> bool {
    let remote = repository.remote_of(name);
    let mut names = Vec::new();
    if let Some(default) = repository.default_branch(&remote) {
        names.push(format!("refs/heads/{default}"));
        names.push(format!("refs/remotes/{remote}/{default}"));
    }
    names.push(refs.current.clone());
    let mut branches: Vec<_> = names
        .iter()
        .filter_map(|name| refs.get(name)?.commit)
        .collect();
    branches.dedup();
    branches
        .into_iter()
        .any(|branch| repository.was_squashed_into(tip, branch))
}
