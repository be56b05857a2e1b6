//! Applies a call's git commands to one repository: what they do to refs and stashes, and which files they put at
//! risk. What they do to those files is left as [`Operation`]s, for [`trace`](crate::trace) to apply file by file.

mod head;
mod merging;
pub mod operation;
pub mod push;
pub mod refs;

use std::path::Path;
use std::rc::Rc;

use gateward_model::repository::{
    Name, RepositoryView, Selection, StashEntry, folders_above, parent_of,
};
use gateward_model::{Clean, GitEffect, Layers, Reach, ResetMode};

use self::merging::Merging;
use self::operation::{
    CleanOptions, Everything, FileChange, FileSource, Operation, RestoreOptions,
};
use self::refs::{DETACHED, Origin, Refs, Tip};
use crate::Position;
use crate::observations::Observations;

/// How many of the lines of work that only the reflog has are looked into.
const MAX_ABANDONED: usize = 20;
/// The name that a message gives to those lines.
pub const REFLOG: &str = "reflog";

pub struct GitSimulation<'a> {
    observations: &'a Observations<'a>,
    pub repository: Rc<dyn RepositoryView>,
    pub refs: Refs,
    pub operations: Vec<Operation>,
    /// Folders and files whose unsaved work, within a reach, a step could destroy.
    pub scopes_at_risk: Vec<(Name, Reach)>,
    /// Single files that a step could destroy.
    pub files_at_risk: Vec<Name>,
    pub dropped_refs: Vec<DroppedRef>,
    /// Newest first. They are read when a step first needs them.
    stashes: Option<Vec<Stash>>,
    pub dropped_stashes: Vec<DroppedStash>,
    pub guarded_moves: Vec<GuardedMove>,
    /// The effects that the refs, as they are by then, may make fail. They are applied all the same.
    pub doubts: Vec<(Position, &'static str)>,
    /// The call's last merge, until a commit or a reset ends it.
    merging: Option<Merging>,
    /// The furthest that a step so far has reached for files, which a later step can then destroy.
    taken_in: Reach,
}

/// A ref that a step deletes or points elsewhere.
pub struct DroppedRef {
    pub position: Position,
    pub name: String,
    pub tip: Tip,
    /// For a reset that leaves the commits' changes on disk, the files that it goes back to.
    pub unpacked_onto: Option<FileSource>,
}

/// A move of HEAD that git refuses if a file is in its way. It is applied all the same, so that a copy exists if git
/// does not.
pub struct GuardedMove {
    pub position: Position,
    pub to: FileSource,
    pub guard: Guard,
}

/// Which files git won't write over.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Guard {
    Unsaved,
    Untracked,
    /// Those with both staged and further changes, as for `reset --merge`.
    HalfStaged,
}

pub struct DroppedStash {
    pub position: Position,
    pub stash: Stash,
    /// Whether the step that drops it applies it first.
    pub is_applied: bool,
}

#[derive(Clone, PartialEq)]
pub enum Stash {
    Existing(StashEntry),
    New(Position),
}

pub fn puts_work_at_risk(effect: &GitEffect) -> bool {
    match effect {
        // A merge destroys nothing that git knows of, but writes over ignored files.
        GitEffect::Integrate { .. } => true,
        // It takes its refspec from the settings, which may force it.
        GitEffect::Push(push) if push.refspecs.is_empty() => true,
        _ => effect.can_destroy(),
    }
}

impl<'a> GitSimulation<'a> {
    pub fn new(observations: &'a Observations<'a>, repository: Rc<dyn RepositoryView>) -> Self {
        Self {
            observations,
            refs: Refs::of(repository.clone()),
            repository,
            operations: Vec::new(),
            scopes_at_risk: Vec::new(),
            files_at_risk: Vec::new(),
            dropped_refs: Vec::new(),
            stashes: None,
            dropped_stashes: Vec::new(),
            guarded_moves: Vec::new(),
            doubts: Vec::new(),
            merging: None,
            taken_in: Reach::Tracked,
        }
    }

    pub fn apply(&mut self, at: Position, folder: &Path, effect: &GitEffect) {
        let repository = self.repository.clone();
        let select = |paths: &[String]| repository.select(folder, paths);
        match effect {
            GitEffect::Stage { paths, reach } => {
                self.taken_in = self.taken_in.max(*reach);
                self.change(at, select(paths), FileChange::Stage(*reach));
            }
            &GitEffect::Untrack {
                ref paths,
                cached,
                force,
            } => {
                let selection = select(paths);
                match force && !cached {
                    true => self.put_at_risk(&*selection, Layers::Both),
                    false => self.put_at_risk(&*selection, Layers::Index),
                }
                self.change(at, selection, FileChange::Untrack { cached, force });
            }
            GitEffect::Commit { only, amend, .. } => {
                let selection = select(only.as_deref().unwrap_or_default());
                let from_disk = only.is_some();
                self.change(at, selection, FileChange::Commit { from_disk });
                self.commit(at, *amend);
            }
            GitEffect::Export { paths, against, to } => {
                let change = FileChange::Export {
                    against: *against,
                    to: to.clone(),
                };
                self.change(at, select(paths), change);
            }
            GitEffect::Restore {
                paths,
                source,
                into,
                removes,
                resolving,
            } => {
                let options = RestoreOptions {
                    source: source.as_ref().map(|revision| self.source(revision)),
                    into: *into,
                    removes: *removes,
                    resolving: *resolving,
                };
                self.restore(at, select(paths), options);
            }
            GitEffect::Checkout { words, force } => self.checkout(at, folder, words, *force),
            GitEffect::Switch {
                target,
                onto,
                discards,
            } => self.switch(at, target.as_deref(), onto, *discards),
            GitEffect::Reset { target, mode } => self.reset(at, folder, target, *mode),
            GitEffect::Abort => self.abort(at),
            GitEffect::Clean(clean) => self.clean(at, folder, clean),
            &GitEffect::Stash {
                ref paths,
                reach,
                keep_index,
            } => {
                self.taken_in = self.taken_in.max(reach);
                self.change(at, select(paths), FileChange::Stash { reach, keep_index });
                self.stashes_mut().insert(0, Stash::New(at));
            }
            GitEffect::Unstash { entry, drop } => self.unstash(at, *entry, *drop),
            GitEffect::DropStash { entry: Some(entry) } => self.drop_stash(at, *entry),
            GitEffect::DropStash { entry: None } => self.drop_all_stashes(at),
            GitEffect::ExpireReflogs => {
                for commit in repository.abandoned().into_iter().take(MAX_ABANDONED) {
                    self.dropped_refs.push(DroppedRef {
                        position: at,
                        name: REFLOG.into(),
                        tip: Tip::at(commit),
                        unpacked_onto: None,
                    });
                }
            }
            GitEffect::SetRef { name, target, .. }
                if name == DETACHED || *name == self.refs.current =>
            {
                self.reset(at, folder, target, ResetMode::Soft);
            }
            GitEffect::SetRef {
                name,
                target,
                force,
            } if *force || self.refs.get(name).is_none() => {
                self.doubt_new_name(at, name);
                self.point(at, name, self.refs.resolve(target));
            }
            GitEffect::DeleteRef { name } => match name.as_str() {
                "refs/stash" => self.drop_all_stashes(at),
                DETACHED => self.point(at, &self.refs.current.clone(), None),
                _ => self.point(at, name, None),
            },
            GitEffect::DeleteBranch { name } => {
                let name = format!("refs/heads/{name}");
                if name != self.refs.current {
                    self.point(at, &name, None);
                }
            }
            GitEffect::RenameBranch { from, to, force } => {
                self.rename(at, from.as_deref(), to, *force);
            }
            GitEffect::Integrate { source, how } => self.integrate(at, source.as_deref(), *how),
            _ => {}
        }
    }

    /// Where the commit or stash that the effect at `made_at` makes is destroyed, given where the whole repository is.
    pub fn end_of(&self, made_at: Position, repository_ends: Option<Position>) -> Option<Position> {
        let is_held = self.refs.made().any(|(name, tip)| {
            (repository_ends.is_none() || name.starts_with("refs/remotes/"))
                && tip.made_by().contains(&made_at)
        });
        if is_held {
            return None;
        }
        let as_stash = self
            .dropped_stashes
            .iter()
            .find(|dropped| dropped.stash == Stash::New(made_at));
        let as_commit = self
            .dropped_refs
            .iter()
            .rfind(|dropped| dropped.tip.made_by().contains(&made_at));
        as_stash
            .map(|dropped| dropped.position)
            .or(as_commit.map(|dropped| dropped.position))
            .or(repository_ends)
    }

    /// The stashes that are left, newest first.
    pub fn stashes(&self) -> Vec<Stash> {
        self.stashes.clone().unwrap_or_else(|| {
            let existing = self.repository.stashes().into_iter();
            existing.map(Stash::Existing).collect()
        })
    }

    fn stashes_mut(&mut self) -> &mut Vec<Stash> {
        let stashes = self.stashes.take().unwrap_or_else(|| self.stashes());
        self.stashes.insert(stashes)
    }

    fn change(&mut self, at: Position, selection: Box<dyn Selection>, change: FileChange) {
        let is_routine = match change {
            // Staging a file anew replaces its staged version, as saving an edit replaces the one on disk.
            FileChange::Stage(_) | FileChange::Commit { .. } => true,
            // This is how a merge is given up.
            FileChange::MoveHead { mode, .. } => {
                mode == ResetMode::Merge && self.repository.is_midway()
            }
            _ => false,
        };
        self.operations.push(Operation {
            position: at,
            selection,
            change,
            is_routine,
        });
    }

    fn put_at_risk(&mut self, selection: &dyn Selection, layers: Layers) {
        for scope in selection.scopes() {
            match layers {
                Layers::Index => self.files_at_risk.extend(self.repository.staged(&scope)),
                _ => self.scopes_at_risk.push((scope, self.taken_in)),
            }
        }
    }

    /// Files that are untracked now get overwritten when `source` has them. Returns whether there are any.
    fn put_untracked_at_risk(&mut self, source: FileSource) -> bool {
        let FileSource::Tree(tree) = source else {
            return false;
        };
        let known = self.files_at_risk.len();
        for change in self.repository.changes(self.repository.head_tree(), tree) {
            let path = self.repository.path_of(&change.name);
            if change.old.is_none() && self.observations.may_exist(&path) {
                self.files_at_risk.push(change.name);
            }
        }
        self.files_at_risk.len() > known
    }

    fn source(&self, revision: &str) -> FileSource {
        match self.refs.resolve(revision) {
            None if revision == "HEAD" => FileSource::Tree(None),
            tip => self.refs.source(tip.as_ref()),
        }
    }

    /// Refs are laid out like files, so there can be no `backup/main` beside a `backup`.
    fn doubt_new_name(&mut self, at: Position, name: &str) {
        let mut folders = name.match_indices('/').skip(2).map(|(end, _)| &name[..end]);
        if folders.any(|folder| self.refs.get(folder).is_some()) {
            self.doubts
                .push((at, "a part of that name is a branch or tag itself"));
        }
    }

    fn commit(&mut self, at: Position, amend: bool) {
        let head = self.refs.head();
        let tip = if amend {
            let parent = self.refs.resolve("HEAD^").unwrap_or_default();
            parent.with(at, Origin::Rewritten(head))
        } else {
            let staged = self.merging.take().and_then(|merging| merging.staged);
            head.with(at, staged.map_or(Origin::Files, Origin::Rewritten))
        };
        self.refs.set_head(Some(tip));
    }

    fn restore(&mut self, at: Position, selection: Box<dyn Selection>, options: RestoreOptions) {
        self.put_at_risk(&*selection, options.into);
        if let Some(source) = options.source
            && options.into != Layers::Index
        {
            self.put_untracked_at_risk(source);
        }
        self.change(at, selection, FileChange::Restore(options));
    }

    fn move_head(&mut self, at: Position, to: FileSource, mode: ResetMode) {
        match mode {
            ResetMode::Soft | ResetMode::Keep => {}
            ResetMode::Mixed => self.put_at_risk(&Everything, Layers::Index),
            ResetMode::Hard | ResetMode::Merge => self.put_at_risk(&Everything, Layers::Both),
        }
        if !matches!(mode, ResetMode::Soft | ResetMode::Mixed) {
            self.put_untracked_at_risk(to);
        }
        self.change(at, Box::new(Everything), FileChange::MoveHead { to, mode });
    }

    fn point(&mut self, at: Position, name: &str, tip: Option<Tip>) {
        let Some(before) = self.refs.set(name, tip.clone()) else {
            return;
        };
        if Some(&before) == tip.as_ref() {
            return;
        }
        // The commits that the call itself made hold files that are unsaved now.
        if !before.added.is_empty() {
            self.put_at_risk(&Everything, Layers::Both);
        }
        self.dropped_refs.push(DroppedRef {
            position: at,
            name: name.into(),
            tip: before,
            unpacked_onto: None,
        });
    }

    fn clean(&mut self, at: Position, folder: &Path, clean: &Clean) {
        let repository = self.repository.clone();
        if clean.force == 0 && repository.flag("clean.requireForce") != Some(false) {
            return;
        }
        let selection = cleaned_paths(&*repository, folder, clean);
        let unignores = |pattern: &String| pattern.starts_with('!');
        let reach = if clean.ignored || clean.excludes.iter().any(unignores) {
            Reach::Ignored
        } else {
            Reach::Untracked
        };
        let mut scopes = selection.scopes();
        let mut folder_prefixes = Vec::new();
        if !clean.untracked && !clean.paths.is_empty() {
            folder_prefixes = selection.literal_prefixes();
            scopes.extend(folder_prefixes.iter().map(|prefix| {
                let ignored = |folder: &&[u8]| repository.ignores(folder, true, &[]);
                let widest = folders_above(prefix).find(ignored);
                widest.unwrap_or(parent_of(prefix)).to_vec()
            }));
        }
        self.scopes_at_risk
            .extend(scopes.into_iter().map(|scope| (scope, reach)));
        let options = CleanOptions {
            untracked: clean.untracked,
            ignored: clean.ignored,
            folders: clean.folders || !clean.paths.is_empty(),
            here: repository.name_of(folder).unwrap_or_default(),
            excludes: clean.excludes.clone(),
            folder_prefixes,
        };
        self.change(at, selection, FileChange::Clean(options));
    }

    fn unstash(&mut self, at: Position, entry: usize, drop: bool) {
        let Some(stash) = self.stashes_mut().get(entry).cloned() else {
            return;
        };
        let change = match &stash {
            Stash::New(made_at) => FileChange::UnstashNew(*made_at),
            Stash::Existing(stash) => {
                let parents = self.repository.parents(stash.id);
                let tree = |commit: Option<&_>| self.repository.tree_of(*commit?);
                FileChange::Unstash {
                    base: tree(parents.first()),
                    tracked: tree(Some(&stash.id)),
                    untracked: tree(parents.get(2)),
                }
            }
        };
        self.change(at, Box::new(Everything), change);
        if drop {
            // Only the files on disk come back, not what was staged.
            if matches!(stash, Stash::New(_)) {
                self.put_at_risk(&Everything, Layers::Index);
            }
            self.stashes_mut().remove(entry);
            self.dropped_stashes.push(DroppedStash {
                position: at,
                stash,
                is_applied: true,
            });
        }
    }

    fn drop_stash(&mut self, at: Position, entry: usize) {
        if entry >= self.stashes_mut().len() {
            return;
        }
        let stash = self.stashes_mut().remove(entry);
        if matches!(stash, Stash::New(_)) {
            self.put_at_risk(&Everything, Layers::Both);
        }
        self.dropped_stashes.push(DroppedStash {
            position: at,
            stash,
            is_applied: false,
        });
    }

    fn drop_all_stashes(&mut self, at: Position) {
        while !self.stashes_mut().is_empty() {
            self.drop_stash(at, 0);
        }
    }

    fn rename(&mut self, at: Position, from: Option<&str>, to: &str, force: bool) {
        let from = from.map_or_else(
            || self.refs.current.clone(),
            |from| format!("refs/heads/{from}"),
        );
        let to = format!("refs/heads/{to}");
        let is_free = (force && to != self.refs.current) || self.refs.get(&to).is_none();
        if is_free && let Some(tip) = self.refs.get(&from) {
            self.refs.set(&from, None);
            self.point(at, &to, Some(tip));
            if self.refs.current == from {
                self.refs.current = to;
            }
        }
    }
}

/// Without a pathspec, `git clean` keeps to the folder that it runs in.
pub fn cleaned_paths(
    repository: &dyn RepositoryView,
    folder: &Path,
    clean: &Clean,
) -> Box<dyn Selection> {
    match clean.paths.is_empty() {
        true => repository.select(folder, &[".".to_owned()]),
        false => repository.select(folder, &clean.paths),
    }
}
