//! What a git command does to each file that it selects.

use std::path::PathBuf;

use gateward_model::repository::{Name, ObjectId, Selection};
use gateward_model::{Baseline, Layers, Reach, ResetMode};

use crate::Position;

pub struct Operation {
    pub position: Position,
    pub selection: Box<dyn Selection>,
    pub change: FileChange,
    /// Whether people do this in the course of their work, knowing what goes.
    pub is_routine: bool,
}

/// Where a command takes its files from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FileSource {
    Tree(Option<ObjectId>),
    /// The commit that an earlier effect makes.
    Commit(Position),
    Unknown,
}

pub enum FileChange {
    Stage(Reach),
    Untrack {
        cached: bool,
        force: bool,
    },
    Commit {
        from_disk: bool,
    },
    Export {
        against: Baseline,
        to: PathBuf,
    },
    Restore(RestoreOptions),
    /// HEAD moves. A plain switch treats files as [`ResetMode::Keep`] does.
    MoveHead {
        to: FileSource,
        mode: ResetMode,
    },
    /// A merge or a rebase writes the files that `tree` has and `base` lacks.
    BringIn {
        tree: Option<ObjectId>,
        base: Option<ObjectId>,
    },
    Clean(CleanOptions),
    Stash {
        reach: Reach,
        keep_index: bool,
    },
    /// The stash that an earlier effect makes comes back.
    UnstashNew(Position),
    /// A stash comes back, given by its trees.
    Unstash {
        base: Option<ObjectId>,
        tracked: Option<ObjectId>,
        untracked: Option<ObjectId>,
    },
}

#[derive(Clone, Copy)]
pub struct RestoreOptions {
    /// Without one, files come from the index.
    pub source: Option<FileSource>,
    pub into: Layers,
    /// Whether files that the source lacks go.
    pub removes: bool,
    /// Whether it takes one side of a conflict, where git would otherwise refuse.
    pub resolving: bool,
}

impl RestoreOptions {
    /// As `git checkout [SOURCE] -- PATHS` does it.
    pub fn checkout(source: Option<FileSource>) -> Self {
        Self {
            source,
            into: if source.is_some() {
                Layers::Both
            } else {
                Layers::Work
            },
            removes: false,
            resolving: false,
        }
    }
}

pub struct CleanOptions {
    pub untracked: bool,
    pub ignored: bool,
    /// Without it, untracked folders stay, but for `here`.
    pub folders: bool,
    pub here: Name,
    pub excludes: Vec<String>,
    /// With `-X`, git removes a whole ignored folder once its name and one of these begin alike. It never looks
    /// whether the rest of the pathspec matches, so `git clean -X '*.pyc'` takes every ignored folder.
    pub folder_prefixes: Vec<Name>,
}

impl Operation {
    /// Whether the ignore rules decide what it does to an untracked file.
    pub fn reads_ignore_rules(&self) -> bool {
        matches!(
            self.change,
            FileChange::Stage(Reach::Untracked)
                | FileChange::Clean(_)
                | FileChange::Stash {
                    reach: Reach::Untracked,
                    ..
                }
        )
    }
}

/// The selection of a command that names no paths.
pub struct Everything;

impl Selection for Everything {
    fn matches(&self, _: &[u8]) -> bool {
        true
    }

    fn scopes(&self) -> Vec<Name> {
        vec![Name::new()]
    }

    fn literal_prefixes(&self) -> Vec<Name> {
        self.scopes()
    }
}
