use std::path::PathBuf;

use crate::Push;

/// What a git command does to a repository. Revisions and pathspecs are as typed, and only the repository can say
/// what they stand for. No pathspec at all means the whole work tree.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum GitEffect {
    /// Files go into the index.
    Stage {
        paths: Vec<String>,
        reach: Reach,
    },
    /// Files leave the index, and unless `cached` the disk. Without `force`, git refuses to lose a change.
    Untrack {
        paths: Vec<String>,
        cached: bool,
        force: bool,
    },
    /// `git mv` begins. It changes nothing by itself, and fails if one of `sources` isn't in the index.
    Move {
        sources: Vec<String>,
    },
    /// The index is committed, or else only the files that `only` names, as they are on disk.
    Commit {
        only: Option<Vec<String>>,
        amend: bool,
        /// None if the command gives none that can be worked out.
        message: Option<String>,
    },
    /// The changes to tracked files are written to a file as a patch.
    Export {
        paths: Vec<String>,
        against: Baseline,
        to: PathBuf,
    },
    /// A diff whose exit status is all that matters: it fails if there is a difference.
    Compare {
        paths: Vec<String>,
        against: Baseline,
    },
    /// A test that fails if `git status --porcelain` prints anything.
    RequireClean,
    /// Files are put back as `source` has them, or else as the index has them.
    Restore {
        paths: Vec<String>,
        source: Option<String>,
        into: Layers,
        removes: bool,
        resolving: bool,
    },
    /// `git checkout WORD…`, where the first word may be a revision or a path.
    Checkout {
        words: Vec<String>,
        force: bool,
    },
    /// HEAD moves to another branch or commit. No `target` means where it is. `discards` says which files that
    /// are in the way go, where git would otherwise refuse.
    Switch {
        target: Option<String>,
        onto: Onto,
        discards: Option<Reach>,
    },
    Reset {
        target: String,
        mode: ResetMode,
    },
    /// A merge, rebase, cherry-pick, revert or `am` is given up, or one of its steps is.
    Abort,
    Clean(Clean),
    Stash {
        paths: Vec<String>,
        reach: Reach,
        keep_index: bool,
    },
    /// A stash is applied to the work tree. `entry` counts from the newest.
    Unstash {
        entry: usize,
        drop: bool,
    },
    /// One stash goes, or all of them.
    DropStash {
        entry: Option<usize>,
    },
    /// The ref with this full name is made or, with `force`, moved.
    SetRef {
        name: String,
        target: String,
        force: bool,
    },
    /// The ref with this full name goes.
    DeleteRef {
        name: String,
    },
    /// A branch goes, unless it is checked out.
    DeleteBranch {
        name: String,
    },
    /// The branch `from`, or else the current one, gets another name.
    RenameBranch {
        from: Option<String>,
        to: String,
        force: bool,
    },
    /// The current branch takes in `source`, or else its upstream.
    Integrate {
        source: Option<String>,
        how: Integration,
    },
    Push(Push),
    /// The reflogs forget the commits that no ref reaches.
    ExpireReflogs,
    /// Every commit of every branch is rewritten.
    RewriteHistory,
    /// A linked work tree goes, by its path or the last part of it. Without `force`, only ignored files can be lost.
    RemoveWorktree {
        name: String,
        force: bool,
    },
    /// The submodules that `paths` match lose their changes to tracked files, or with `remove` all their files.
    ResetSubmodules {
        paths: Vec<String>,
        remove: bool,
    },
}

/// How a branch takes in other commits.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Integration {
    Merge,
    /// A merge that fails unless the branch is simply behind.
    FastForward,
    Rebase,
    /// One commit's change, without the commits before it.
    CherryPick,
    /// The changes wait in the index for the next commit, as after `--squash`.
    Uncommitted,
}

/// Which files a command takes in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Tracked,
    Untracked,
    Ignored,
}

/// What a diff compares.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Baseline {
    WorkToIndex,
    WorkToHead,
    IndexToHead,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Layers {
    Index,
    Work,
    Both,
}

/// What HEAD names after a switch.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Onto {
    /// The target if it is a branch, and else nothing.
    Target,
    Detached,
    NewBranch(String),
    /// A branch that is moved if it exists.
    ResetBranch(String),
    /// A branch with no commit yet.
    Orphan(String),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ResetMode {
    Soft,
    Mixed,
    Hard,
    Merge,
    Keep,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Clean {
    pub paths: Vec<String>,
    /// How often `--force` is given. Twice reaches into nested repositories.
    pub force: usize,
    pub folders: bool,
    pub untracked: bool,
    pub ignored: bool,
    /// More ignore patterns.
    pub excludes: Vec<String>,
}

impl GitEffect {
    /// Whether discarding work is what it is for, which is all there is to go by when the repository can't be seen.
    pub fn destroys(&self) -> bool {
        match self {
            Self::Switch { discards, .. } => discards.is_some(),
            Self::Checkout { words, force } => {
                *force || words.len() > 1 || words.iter().any(|word| word == ".")
            }
            Self::Reset { mode, .. } => *mode == ResetMode::Hard,
            Self::Restore { into, .. } => *into != Layers::Index,
            Self::Untrack { cached, force, .. } => *force && !cached,
            Self::Push(push) => Self::Push(Push {
                lease: false,
                ..push.clone()
            })
            .can_destroy(),
            Self::RemoveWorktree { force, .. } => *force,
            Self::Abort | Self::SetRef { .. } | Self::RenameBranch { .. } => false,
            _ => self.can_destroy(),
        }
    }

    /// Whether it can destroy anything by itself. The others only change what a later step would destroy.
    pub fn can_destroy(&self) -> bool {
        match self {
            Self::Stage { .. }
            | Self::Move { .. }
            | Self::Commit { .. }
            | Self::Export { .. }
            | Self::Compare { .. }
            | Self::RequireClean
            | Self::Stash { .. }
            | Self::Unstash { .. }
            | Self::Integrate { .. }
            | Self::Switch {
                target: None,
                onto: Onto::NewBranch(_) | Onto::Orphan(_),
                discards: None,
            } => false,
            Self::SetRef { force, .. } | Self::RenameBranch { force, .. } => *force,
            Self::Push(push) => {
                push.force
                    || push.lease
                    || push.prune
                    || push
                        .refspecs
                        .iter()
                        .any(|spec| spec.starts_with(['+', ':']))
            }
            _ => true,
        }
    }
}
