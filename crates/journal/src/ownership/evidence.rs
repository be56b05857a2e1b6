//! Reads a conversation's trail for proof that the agent made something. Without proof, it is the user's.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use crate::checkpoint::{Began, Checkpoint, Footprint, Snapshot, Written, digest};
use crate::store::{Kept, Store};
use gateward_model::Owner;
use gateward_observe::Project;
use gateward_observe::git::{ObjectId, Observed, Repository, Survey, TreeChange};
use gateward_settings::Settings;

const SECOND: i64 = 1_000_000_000;
/// The longer a program runs, the likelier it is that the user saves a file meanwhile.
const MAX_OPAQUE_RUN: i64 = 60 * SECOND;
/// A file's time can be a tick early, so one saved just after a call could seem to be the call's.
const END_MARGIN: i64 = Snapshot::CLOCK_LAG / 2;
const MAX_COMMITS: usize = 100;

/// What tools rewrite, and people don't.
const LOCK_FILES: [&str; 6] = [
    "package-lock.json",
    "pnpm-lock.yaml",
    "bun.lockb",
    "go.sum",
    "Package.resolved",
    "npm-shrinkwrap.json",
];

pub struct Ownership<'a> {
    project: &'a Project,
    settings: &'a Settings,
    conversation: &'a str,
    trail: OnceCell<Trail>,
    checkpoints: RefCell<HashMap<String, Option<Kept>>>,
}

#[derive(Default)]
struct Trail {
    calls: Vec<Run>,
    checkpoints: Vec<Checkpoint>,
    /// For each path, its writes as places in `calls` and in that call's list.
    writes: HashMap<PathBuf, Vec<Place>>,
}

type Place = (usize, usize);

struct Run {
    began: Began,
    ended: Option<i64>,
    /// When the next thing happened, for a host that doesn't report the end.
    followed: Option<i64>,
}

impl Run {
    fn end(&self) -> i64 {
        self.ended.unwrap_or(
            self.followed
                .unwrap_or(i64::MAX)
                .min(self.began.at + MAX_OPAQUE_RUN),
        )
    }

    /// When a program that we can't see into surely ran.
    fn opaque_span(&self) -> Option<RangeInclusive<i64>> {
        let ended = self
            .ended
            .filter(|ended| self.began.opaque && ended - self.began.at <= MAX_OPAQUE_RUN)?;
        Some(self.began.at..=ended - END_MARGIN)
    }

    fn has_second(&self, second: i64) -> bool {
        ((self.began.at - Snapshot::CLOCK_LAG) / SECOND..=self.end() / SECOND).contains(&second)
    }
}

impl<'a> Ownership<'a> {
    /// Reads nothing yet.
    pub fn of(project: &'a Project, settings: &'a Settings, conversation: &'a str) -> Self {
        Self {
            project,
            settings,
            conversation,
            trail: OnceCell::new(),
            checkpoints: RefCell::default(),
        }
    }

    /// Whose work the file on disk is.
    pub fn file(&self, path: &Path) -> Owner {
        owner(self.made_file(&Survey::of(self.project).file(path)))
    }

    /// Whose work the index's version of the file is.
    pub fn staged(&self, path: &Path) -> Owner {
        let file = Survey::of(self.project).file(path);
        let Some((repository, id)) = file.repository.as_ref().zip(file.state.index) else {
            return Owner::User;
        };
        let name = repository.name_of(path).unwrap_or_default();
        owner(self.made_blob(repository, name, id, file.state.head))
    }

    /// The most protected owner of all that is in the commits.
    pub fn commits(&self, repository: &Repository, commits: &[ObjectId]) -> Owner {
        owner(self.made_commits(repository, commits))
    }

    /// The same for a stash.
    pub fn stash(&self, repository: &Repository, stash: ObjectId) -> Owner {
        owner(self.made_stash(repository, stash))
    }

    /// Whether all that the file has beyond its versions in git is the agent's.
    pub fn made_file(&self, file: &Observed) -> bool {
        let Some(now) = (!self.trail().calls.is_empty())
            .then(|| Snapshot::of(&file.path))
            .flatten()
        else {
            return false;
        };
        let blobs = [file.state.head, file.state.index].into_iter().flatten();
        let saved: Vec<_> = blobs
            .filter_map(|id| Some(digest(&file.repository.as_ref()?.blob(id)?)))
            .collect();
        self.explains(&file.path, now, &saved)
    }

    /// Whether all that a blob has beyond `base` is the agent's.
    pub fn made_blob(
        &self,
        repository: &Repository,
        name: &[u8],
        id: ObjectId,
        base: Option<ObjectId>,
    ) -> bool {
        let (path, digest_of) = (repository.path_of(name), |id| {
            Some(digest(&repository.blob(id)?))
        });
        let Some(digest) = (!self.trail().calls.is_empty())
            .then(|| digest_of(id))
            .flatten()
        else {
            return false;
        };
        let timeless = Snapshot {
            digest: Some(digest),
            born: None,
            modified: i64::MAX,
            changed: i64::MAX,
        };
        let version = Snapshot::of(&path)
            .filter(|now| now.digest == Some(digest))
            .unwrap_or(timeless);
        self.explains(&path, version, base.and_then(digest_of).as_slice())
    }

    /// Whether the agent made the commits and all that is in them. It often commits the user's changes with its own.
    pub fn made_commits(&self, repository: &Repository, commits: &[ObjectId]) -> bool {
        commits.len() <= MAX_COMMITS
            && commits
                .iter()
                .all(|commit| self.made(repository, *commit, || repository.changes_of(*commit)))
    }

    pub fn made_stash(&self, repository: &Repository, stash: ObjectId) -> bool {
        self.made(repository, stash, || repository.stashed_files(stash))
    }

    fn made(
        &self,
        repository: &Repository,
        commit: ObjectId,
        changes: impl Fn() -> Vec<TreeChange>,
    ) -> bool {
        let calls = &self.trail().calls;
        let Some(second) = (!calls.is_empty())
            .then(|| repository.time_of(commit))
            .flatten()
        else {
            return false;
        };
        let during = |test: fn(&Began) -> bool| {
            calls
                .iter()
                .any(|run| test(&run.began) && run.has_second(second))
        };
        let is_agents = |change: &TreeChange| {
            change
                .new
                .is_none_or(|new| self.made_blob(repository, &change.name, new, change.old))
        };
        match self.birth_of_own_folder(&repository.top) {
            Some(born) => second < born / SECOND || during(|_| true),
            None => during(|began| began.commits) && changes().iter().all(is_agents),
        }
    }

    /// Follows the file back through the agent's writes, to where it was absent or one of the `saved` contents.
    fn explains(&self, path: &Path, mut version: Snapshot, saved: &[u64]) -> bool {
        let (mut path, mut before) = (path.to_owned(), (usize::MAX, 0));
        loop {
            if version.digest.is_some_and(|digest| saved.contains(&digest)) {
                return true;
            }
            let Some((place, written)) = self.last_write(&path, &version, before) else {
                return self.program_made(&path, &version, saved.is_empty());
            };
            before = place;
            if let Some(source) = &written.source {
                let inside = path.strip_prefix(&written.path).unwrap_or(Path::new(""));
                let source: PathBuf = Path::new(source).iter().chain(inside).collect();
                if !self.still_has(&source, &version) {
                    path = source;
                    continue;
                }
            }
            match written.before.filter(|_| written.path == path) {
                Some(earlier) => version = earlier,
                None => return true,
            }
        }
    }

    /// The last write before `before` that can have left the file as `version`.
    fn last_write(
        &self,
        path: &Path,
        version: &Snapshot,
        before: Place,
    ) -> Option<(Place, &Written)> {
        let trail = self.trail();
        let places = path
            .ancestors()
            .filter_map(|above| trail.writes.get(above))
            .flatten();
        let writes = places
            .filter(|place| **place < before)
            .map(|place| (*place, &trail.calls[place.0].began.writes[place.1]));
        let fits = |(place, written): &(Place, &Written)| match written.after {
            Some(after) => written.path == path && version.digest == Some(after),
            None if written.path == path => version.modified <= trail.calls[place.0].end(),
            None => written.before.is_none() && version.changed <= trail.calls[place.0].end(),
        };
        writes.filter(fits).max_by_key(|(place, _)| *place)
    }

    /// Whether the file that was copied is as it was, or was then edited by the agent.
    fn still_has(&self, source: &Path, copy: &Snapshot) -> bool {
        let is_same = |version: Option<Snapshot>| {
            copy.digest.is_some() && version.is_some_and(|version| version.digest == copy.digest)
        };
        let now = Snapshot::of(source);
        is_same(now)
            || (now.is_some()
                && self
                    .writes_of(source)
                    .any(|(_, written)| is_same(written.before)))
    }

    /// Whether the file came into being, and last changed, while programs of the agent ran.
    fn program_made(&self, path: &Path, version: &Snapshot, is_untracked: bool) -> bool {
        if !self.is_in_opaque_run(version.modified.max(version.born.unwrap_or_default())) {
            return false;
        }
        let is_lock_file = path.extension().is_some_and(|end| end == "lock")
            || LOCK_FILES.iter().any(|name| path.ends_with(name));
        let created = self
            .writes_of(path)
            .filter(|(_, written)| written.before.is_none() && written.source.is_none())
            .last();
        let born = created
            .map(|(run, _)| run.began.at)
            .or(version.born.filter(|born| self.is_in_opaque_run(*born)));
        let is_in_own_folder = || {
            path.ancestors()
                .skip(1)
                .any(|folder| self.birth_of_own_folder(folder).is_some())
        };
        match born {
            _ if is_lock_file && !is_untracked => {
                self.was_saved_or_absent(path, version.modified, version.modified)
            }
            Some(born) => {
                (is_untracked && self.was_saved_or_absent(path, born, version.modified))
                    || is_in_own_folder()
            }
            None => false,
        }
    }

    /// Whether the checkpoint before `from` had no such unsaved file, and no prompt came before `to`. A program that
    /// replaces the user's file by a rename makes it look new.
    fn was_saved_or_absent(&self, path: &Path, from: i64, to: i64) -> bool {
        let last = self
            .trail()
            .checkpoints
            .iter()
            .rfind(|checkpoint| checkpoint.at <= to);
        let Some(checkpoint) = last.filter(|last| last.at <= from && last.saw(self.project, path))
        else {
            return false;
        };
        checkpoint.id.as_ref().is_none_or(|id| {
            let mut loaded = self.checkpoints.borrow_mut();
            let kept = loaded
                .entry(id.clone())
                .or_insert_with(|| Store::of(self.project, &self.settings.store).load(id));
            kept.as_ref().is_some_and(|kept| kept.item(path).is_none())
        })
    }

    /// When the agent made the folder, if it did.
    fn birth_of_own_folder(&self, folder: &Path) -> Option<i64> {
        let born = Snapshot::of(folder)?.born?;
        let mut writes = folder.ancestors().flat_map(|above| self.writes_of(above));
        let is_named = writes.any(|(run, written)| {
            written.before.is_none()
                && (run.began.at - Snapshot::CLOCK_LAG..=run.end()).contains(&born)
        });
        (is_named || self.is_in_opaque_run(born)).then_some(born)
    }

    fn is_in_opaque_run(&self, time: i64) -> bool {
        self.trail()
            .calls
            .iter()
            .filter_map(Run::opaque_span)
            .any(|span| span.contains(&time))
    }

    fn writes_of(&self, path: &Path) -> impl Iterator<Item = (&Run, &Written)> + use<'_> {
        let trail = self.trail();
        let places = trail.writes.get(path).into_iter().flatten();
        places.map(|(call, write)| {
            (
                &trail.calls[*call],
                &trail.calls[*call].began.writes[*write],
            )
        })
    }

    fn trail(&self) -> &Trail {
        self.trail.get_or_init(|| {
            Trail::of(
                self.project
                    .conversation(self.conversation)
                    .journal()
                    .read(),
            )
        })
    }
}

impl Trail {
    fn of(footprints: Vec<Footprint>) -> Self {
        let (mut trail, mut running) = (Self::default(), HashMap::new());
        for footprint in footprints {
            match footprint {
                Footprint::Checkpoint(checkpoint) => {
                    trail.follow_with(checkpoint.at);
                    trail.checkpoints.push(checkpoint);
                }
                Footprint::Began(began) => {
                    trail.follow_with(began.at);
                    running.insert(began.call.clone(), trail.calls.len());
                    for (at, written) in began.writes.iter().enumerate() {
                        trail
                            .writes
                            .entry(written.path.clone())
                            .or_default()
                            .push((trail.calls.len(), at));
                    }
                    trail.calls.push(Run {
                        began,
                        ended: None,
                        followed: None,
                    });
                }
                Footprint::Ended { call, at } => {
                    if let Some(run) = running.remove(&call) {
                        trail.calls[run].ended = Some(at);
                    }
                }
            }
        }
        trail
    }

    fn follow_with(&mut self, at: i64) {
        if let Some(last) = self.calls.last_mut() {
            last.followed.get_or_insert(at);
        }
    }
}

fn owner(is_agents: bool) -> Owner {
    if is_agents {
        Owner::ThisTurn
    } else {
        Owner::User
    }
}
