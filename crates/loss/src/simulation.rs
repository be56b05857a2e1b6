//! One way through a call: its effects, indexed by what they touch, with the unsaved work that lies in their reach.

mod git_steps;
mod ignore_rules;
mod submodules;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use gateward_model::repository::{Entry, ObservedFile, RepositoryView, Unsaved};
use gateward_model::{
    Content, Effect, EffectKind, GitEffect, Manner, Observation, Unknown, is_secrets_file,
};

pub use self::git_steps::GitStep;
pub use self::ignore_rules::IgnoreRules;
use crate::git::{self, GitSimulation};
use crate::observations::{MAX_FILES, Observations};
use crate::ways::Way;
use crate::{Case, Objection, Position, machine, wording};

/// The parts of a git folder without which its commits or stashes are gone.
const HISTORY: [&str; 7] = [
    "objects",
    "refs",
    "packed-refs",
    "reftable",
    "logs",
    "HEAD",
    "modules",
];

pub struct Simulation<'a> {
    pub case: &'a Case<'a>,
    pub observations: &'a Observations<'a>,
    pub way: &'a Way,
    pub git: Vec<GitSimulation<'a>>,
    /// The unsaved files in reach, in order and each once.
    pub unsaved: Vec<ObservedFile>,
    /// The repositories whose work trees lie wholly in reach.
    pub nested: Vec<Rc<dyn RepositoryView>>,
    /// The places in reach that can't be looked into.
    pub unknown: Vec<(PathBuf, Unknown)>,
    pub deleted_repositories: Vec<DeletedRepository>,
    /// Paths that go and that should be copied whole: what is too big to list, and the lesser parts of a git folder.
    pub unlisted: Vec<(Position, PathBuf)>,
    /// What no copy can help with: pushes, targets that could be anywhere and repositories that can't be read.
    pub objections: Vec<(Position, Objection)>,
    removals: BTreeMap<PathBuf, Vec<Position>>,
    writes: BTreeMap<&'a Path, Vec<Position>>,
    /// By where they come from.
    copies: BTreeMap<&'a Path, Vec<FileCopy>>,
    returns: BTreeMap<&'a Path, Position>,
    ignore_files: ignore_rules::IgnoreFiles,
}

/// A repository whose history goes.
pub struct DeletedRepository {
    pub position: Position,
    pub repository: Rc<dyn RepositoryView>,
    /// What is deleted: a folder around it, its git folder or a part of that.
    pub path: PathBuf,
}

/// A copy that outlives the call's file commands.
pub struct FileCopy {
    pub position: Position,
    pub to: PathBuf,
    pub moved: bool,
}

/// Whether a write throws the old content away, as opposed to editing it.
pub fn replaces(path: &Path, manner: Manner) -> bool {
    manner == Manner::Overwrite || (manner == Manner::Rewrite && is_secrets_file(path))
}

/// Whether a stash is popped that the call itself made, or before other commands, which then meet files that weren't
/// there to be looked at.
pub fn pops_with_risk(effects: &[Effect]) -> bool {
    let (mut has_stashed, mut has_popped) = (false, false);
    for effect in effects {
        match &effect.kind {
            EffectKind::Git {
                effect: GitEffect::Stash { .. },
                ..
            } => has_stashed = true,
            EffectKind::Git {
                effect: GitEffect::Unstash { drop: true, .. },
                ..
            } if has_stashed => return true,
            EffectKind::Git {
                effect: GitEffect::Unstash { drop: true, .. },
                ..
            } => has_popped = true,
            EffectKind::Run { .. } if has_popped => return true,
            _ => {}
        }
    }
    false
}

impl<'a> Simulation<'a> {
    pub fn run(observations: &'a Observations<'a>, way: &'a Way) -> Self {
        let mut simulation = Self {
            case: observations.case,
            observations,
            way,
            git: Vec::new(),
            unsaved: Vec::new(),
            nested: Vec::new(),
            unknown: Vec::new(),
            deleted_repositories: Vec::new(),
            unlisted: Vec::new(),
            objections: Vec::new(),
            removals: BTreeMap::new(),
            writes: BTreeMap::new(),
            copies: BTreeMap::new(),
            returns: BTreeMap::new(),
            ignore_files: Default::default(),
        };
        simulation.apply_file_effects();
        simulation.index_copies();
        if simulation.depends_on_git() {
            simulation.apply_git_effects();
            simulation.look_where_git_reaches();
        }
        simulation
            .unsaved
            .sort_by(|one, other| one.path.as_os_str().cmp(other.path.as_os_str()));
        simulation
            .unsaved
            .dedup_by(|one, other| one.path == other.path);
        simulation
    }

    /// The effects that happen on this way and that bear on a loss.
    pub fn effects(&self) -> impl Iterator<Item = (Position, &'a Effect)> + use<'a> {
        let effects = self.case.effects;
        let positions = self.way.positions.iter();
        positions.map(move |&position| (position, &effects[position]))
    }

    pub fn git_in(&self, repository: &dyn RepositoryView) -> Option<&GitSimulation<'a>> {
        self.git
            .iter()
            .find(|git| git.repository.top() == repository.top())
    }

    /// The effect that deletes the repository's history.
    pub fn end_of(&self, repository: &dyn RepositoryView) -> Option<Position> {
        self.deleted_repositories
            .iter()
            .find(|deleted| deleted.repository.top() == repository.top())
            .map(|deleted| deleted.position)
    }

    /// Whether any work lies where a step reaches.
    pub fn has_work_at_risk(&self) -> bool {
        let drops_something =
            |git: &GitSimulation| !git.dropped_refs.is_empty() || !git.dropped_stashes.is_empty();
        !self.unsaved.is_empty() || self.git.iter().any(drops_something)
    }

    pub fn removals_of(&self, path: &Path) -> impl Iterator<Item = Position> {
        let removals = path
            .ancestors()
            .filter_map(|above| self.removals.get(above));
        removals.flatten().copied()
    }

    pub fn writes_to(&self, path: &Path) -> impl Iterator<Item = Position> {
        self.writes.get(path).into_iter().flatten().copied()
    }

    pub fn copies_of(&self, path: &Path) -> impl Iterator<Item = FileCopy> {
        path.ancestors().flat_map(move |above| {
            let inside = path.strip_prefix(above).unwrap_or(path);
            let copies = self.copies.get(above).into_iter().flatten();
            copies.map(move |copy| FileCopy {
                to: copy.to.iter().chain(inside).collect(),
                ..*copy
            })
        })
    }

    /// The effects that copy or move the file back to where it is now.
    pub fn returns_of(&self, path: &Path) -> impl Iterator<Item = Position> {
        let returns = path.ancestors().filter_map(|above| self.returns.get(above));
        returns.copied()
    }

    fn depends_on_git(&self) -> bool {
        let is_work_at_risk = !self.unsaved.is_empty() || !self.deleted_repositories.is_empty();
        pops_with_risk(self.case.effects)
            || self
                .git_effects()
                .any(|step| is_work_at_risk || git::puts_work_at_risk(step.effect))
    }

    fn apply_file_effects(&mut self) {
        for (position, effect) in self.effects() {
            match &effect.kind {
                EffectKind::Delete { path } => self.remove(position, path),
                EffectKind::Write {
                    path,
                    manner,
                    content,
                } => {
                    self.writes.entry(path).or_default().push(position);
                    if replaces(path, *manner) {
                        self.overwrite(position, path, content);
                    }
                }
                EffectKind::DestroyUnknown {
                    what,
                    unknown,
                    within: Some(within),
                } => {
                    let disk = self.case.disk;
                    if disk.is_scratch(within) && disk.repository(within).is_absent() {
                        continue;
                    }
                    if machine::vital_tree(disk, within).is_some() {
                        let objection = wording::unknown_target(what, unknown);
                        self.objections.push((position, objection));
                    } else {
                        self.remove(position, within);
                    }
                }
                _ => {}
            }
        }
    }

    fn remove(&mut self, position: Position, path: &Path) {
        // What isn't there yet can come out of a stash first.
        let positions = self.removals.entry(path.to_owned()).or_default();
        positions.push(position);
        if positions.len() > 1 || !self.observations.may_exist(path) {
            return;
        }
        let git_folders = path.ancestors().filter(|above| above.ends_with(".git"));
        if let Some(git_folder) = git_folders.last() {
            return self.remove_from_git_folder(position, path, git_folder);
        }
        let found = self.unsaved_under(path);
        for nested in &found.repositories {
            if nested.common_folder().starts_with(path) {
                self.deleted_repositories.push(DeletedRepository {
                    position,
                    repository: nested.clone(),
                    path: path.to_owned(),
                });
            }
        }
        if found.is_cut {
            self.unlisted.push((position, path.to_owned()));
        }
        self.take(&found);
    }

    fn unsaved_under(&self, path: &Path) -> Rc<Unsaved> {
        let room = MAX_FILES.saturating_sub(self.unsaved.len());
        self.observations.unsaved(path, room)
    }

    fn take(&mut self, found: &Unsaved) {
        self.unsaved.extend_from_slice(&found.files);
        self.nested.extend_from_slice(&found.repositories);
        self.unknown.extend_from_slice(&found.unknown);
    }

    fn remove_from_git_folder(&mut self, position: Position, path: &Path, git_folder: &Path) {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_litter = name.starts_with("tmp_")
            || [".lock", ".sample", ".log", ".pid"]
                .iter()
                .any(|end| name.ends_with(end));
        if is_litter {
            return;
        }
        let holds_history = self.observations.is_folder(git_folder)
            && (path == git_folder
                || HISTORY
                    .iter()
                    .any(|part| path.starts_with(git_folder.join(part))));
        let repository = match git_folder.parent() {
            Some(top) if holds_history => self.case.disk.repository(top),
            _ => Observation::Absent,
        };
        match repository {
            Observation::Value(repository) => {
                for name in repository.staged(b"") {
                    let file = self.case.disk.file(&repository.path_of(&name));
                    self.unsaved.push(file);
                }
                self.deleted_repositories.push(DeletedRepository {
                    position,
                    repository,
                    path: path.to_owned(),
                });
            }
            Observation::Unknown(unknown) => self.unknown.push((path.to_owned(), unknown)),
            Observation::Absent => self.unlisted.push((position, path.to_owned())),
        }
    }

    fn overwrite(&mut self, position: Position, path: &Path, content: &Content) {
        let observations = self.observations;
        let loses_nothing = match content {
            Content::CopyOf(from) if from == path => true,
            Content::CopyOf(from) if observations.is_folder(path) => {
                return self.merge_folders(position, from, path);
            }
            _ if observations.is_folder(path) => true,
            Content::CopyOf(from) => observations.have_same_content(from, path),
            Content::Text(new) => match self.case.disk.content(path) {
                Observation::Value(old) => keeps_all(path, &String::from_utf8_lossy(&old), new),
                _ => false,
            },
            Content::Unknown => false,
        };
        if !loses_nothing {
            self.remove(position, path);
        }
    }

    /// A folder that is copied onto another overwrites the files that both have.
    fn merge_folders(&mut self, position: Position, from: &Path, to: &Path) {
        let sources = match self.case.disk.children(from) {
            Observation::Value(sources) => sources,
            Observation::Absent => return,
            // It could have any of them.
            Observation::Unknown(_) => return self.remove(position, to),
        };
        for source in sources {
            let target = to.join(source.file_name().unwrap_or_default());
            if !matches!(
                self.observations.entry(&target),
                Observation::Absent | Observation::Value(Entry::Special)
            ) {
                self.overwrite(position, &target, &Content::CopyOf(source));
            }
        }
    }

    fn index_copies(&mut self) {
        let mut first_copied = BTreeMap::new();
        // A copy that is made a second time holds the file as it is by then.
        let (mut made, mut made_again) = (BTreeSet::new(), BTreeMap::new());
        for (position, effect) in self.effects() {
            if let EffectKind::Write {
                path,
                content: Content::CopyOf(from),
                ..
            } = &effect.kind
            {
                if path == from {
                    self.returns.insert(from, position);
                }
                first_copied.entry(from.as_path()).or_insert(position);
                if !made.insert((from, path)) {
                    made_again.insert((from, path), position);
                }
            }
        }
        for (listed_at, effect) in self.effects() {
            if let EffectKind::Relocate { from, to, moved } = &effect.kind {
                let copied_at = made_again
                    .get(&(from, to))
                    .or_else(|| from.ancestors().find_map(|above| first_copied.get(above)));
                self.copies.entry(from).or_default().push(FileCopy {
                    position: copied_at.copied().unwrap_or(listed_at),
                    to: to.clone(),
                    moved: *moved,
                });
            }
        }
    }
}

/// A secrets file is a set of lines. In any other, order matters.
fn keeps_all(path: &Path, old: &str, new: &str) -> bool {
    if is_secrets_file(path) {
        old.lines().all(|line| new.lines().any(|kept| kept == line))
    } else {
        new.starts_with(old)
    }
}
