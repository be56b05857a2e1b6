use std::path::PathBuf;
use std::rc::Rc;

use crate::{Branch, GitEffect, StepId};

/// One thing that a call would do. A call's effects come in the order in which they would happen.
#[derive(Debug, Clone, PartialEq)]
pub struct Effect {
    pub kind: EffectKind,
    pub step: StepId,
    /// The step that started this one: a wrapper such as `sudo`, a shell, or the runner of a script.
    pub caller: Option<StepId>,
    pub branch: Branch,
    /// The step didn't name its target, but got it from a glob, a search or a listing.
    pub swept: bool,
    /// The part of the call that causes it, for messages.
    pub quote: Rc<str>,
}

/// Paths are absolute, have their links resolved as the system call would, and name what is on disk before the
/// call: after `mv a b`, an `rm b` is a `Delete` of `a`, and deleting what the call itself made has no effect.
#[derive(Debug, Clone, PartialEq)]
pub enum EffectKind {
    /// A program starts. `program` is its base name, with wrappers such as `sudo` reported on their own.
    Run {
        program: String,
        arguments: Vec<String>,
    },
    /// The file, link or whole folder at `path` goes.
    Delete { path: PathBuf },
    /// A file, or a folder that is copied or moved here, gets new content.
    Write {
        path: PathBuf,
        manner: Manner,
        content: Content,
    },
    /// When the call ends, what is now at `from` is (also, unless `moved`) at `to`. These come first in the list,
    /// though their branches can name any step.
    Relocate {
        from: PathBuf,
        to: PathBuf,
        moved: bool,
    },
    /// The mode or owner of `path` changes.
    ChangeAccess { path: PathBuf, recursive: bool },
    /// `folder` is where git runs, or the work tree that it was told to use.
    Git { folder: PathBuf, effect: GitEffect },
    /// A commit or a push in `folder` doesn't run these hooks, should the repository have them.
    SkipHooks {
        folder: PathBuf,
        hooks: &'static [&'static str],
        bypass: HookBypass,
    },
    /// Data that can't be copied goes. `what` completes "It would …", as in "drop the table users".
    DestroyData { what: String, instead: String },
    /// A process that is running now is told to end.
    EndProcess(crate::Process),
    /// A disk or the machine is ruined. `what` completes "It would …".
    Wreck { what: String },
    /// Something is destroyed whose place depends on `unknown`. It lies under `within`, if that much is known.
    DestroyUnknown {
        what: String,
        unknown: String,
        within: Option<PathBuf>,
    },
    /// The content of `path` reaches the model.
    Show { path: PathBuf },
    /// A secret reaches the model. `name` is empty for a key, and `from` is none for the environment or a store.
    ShowSecret { name: String, from: Option<PathBuf> },
    /// `paths` go into the index of the repository that the call itself has made at `top`.
    StageInNewRepository {
        top: PathBuf,
        paths: Vec<PathBuf>,
        force: bool,
    },
    /// A patch that git prints reaches the model.
    ShowPatch(Patch),
    /// A secret store's output, or the variable `name`, is sent to another machine.
    UploadSecret { name: String },
    /// The content of `path` is sent to another machine.
    Upload { path: PathBuf },
    /// Something just downloaded is run as a program.
    RunDownload { address: String },
    /// The call leaves this variable set. These come last in the list.
    Assign { name: String, value: Option<String> },
    /// A search through the project's files, by content or by name.
    Search { paths: Vec<PathBuf> },
    /// The call can't be examined. `why` is a sentence that names the limit or the cause.
    Unexamined { why: String },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Manner {
    /// Nothing that is on disk now is touched.
    Create,
    /// The old content goes unread, as with `>` or `cp`.
    Overwrite,
    /// A file tool writes the whole file, which counts as editing.
    Rewrite,
    /// The new content is made from the old.
    Edit,
    Append,
}

/// What `git diff`, `git show` or `git log -p` prints in `folder`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Patch {
    pub folder: PathBuf,
    pub of: PatchOf,
    /// Revisions and pathspecs, which only the repository can tell apart.
    pub operands: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PatchOf {
    Work,
    Index,
    Commit,
    Log { commits: Option<usize> },
}

/// A file's whole content after a write.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Content {
    Text(String),
    /// The same as this file or folder on disk.
    CopyOf(PathBuf),
    Unknown,
}

/// How git's hooks are left out.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum HookBypass {
    NoVerify,
    /// `core.hooksPath` gets this value, or with none is unset.
    Folder(Option<String>),
    /// A variable switches off the hooks of the manager that has this name in its scripts.
    Manager(&'static str),
}
