//! A change as the reviewers see it: each file's text before and after.

mod focus;
mod patch;
mod renames;
mod repository;

use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use gateward_code::syntax;
use gateward_observe::Project;
use gateward_settings::PathPattern;
use similar::{Algorithm, DiffOp, DiffTag};

use crate::ballot::Scope;
use crate::error::VoteError;
use crate::git::{Commit, Git};
use crate::outline::Outline;
use crate::source_text::Family;
pub use repository::Source;

/// Past this, a file's diff is still right but no longer the shortest.
const DIFF_TIME: Duration = Duration::from_secs(2);

#[derive(Debug, Clone, Default)]
pub struct Change {
    /// What was read, such as "the staged change".
    pub name: String,
    pub(crate) files: Vec<FileChange>,
    /// Where it stands in the repository, if it comes from one.
    pub(crate) place: Option<Place>,
}

#[derive(Debug, Clone)]
pub(crate) struct Place {
    /// The commit before the change. None before the first commit.
    pub base: Option<String>,
    pub result: Tree,
    history: Arc<OnceLock<Result<Vec<Commit>, String>>>,
}

impl Place {
    fn new(base: Option<String>, result: Tree) -> Self {
        Self {
            base,
            result,
            history: Arc::default(),
        }
    }

    /// The commits before the change, read once.
    pub fn history(&self, git: Git) -> Result<&[Commit], VoteError> {
        let read = || {
            self.base.as_ref().map_or(Ok(Vec::new()), |base| {
                git.history(base).map_err(|error| error.to_string())
            })
        };
        self.history
            .get_or_init(read)
            .as_deref()
            .map_err(|cause| VoteError::Input(cause.clone()))
    }
}

/// Where the files are as the change leaves them.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Tree {
    Worktree,
    Index,
    Commit(String),
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Status {
    Created,
    Deleted,
    #[default]
    Changed,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct FileChange {
    pub path: String,
    /// Differs from `path` after a rename.
    pub old_path: String,
    pub status: Status,
    pub before: String,
    pub after: String,
    /// Only a patch's hunks are known. Blank lines stand for the rest.
    pub partial: bool,
    /// Why its text was not read.
    pub unread: Option<&'static str>,
    pub edits: Vec<DiffOp>,
    pub focus: OnceLock<Option<[String; 2]>>,
    pub syntax: OnceLock<Option<syntax::Tree>>,
    pub outlines: OnceLock<[Outline; 2]>,
}

/// A line and its number, counted from 1.
pub(crate) type Line<'a> = (u32, &'a str);

impl FileChange {
    pub fn new(path: &str, before: Option<String>, after: Option<String>) -> Self {
        let status = match (&before, &after) {
            (None, _) => Status::Created,
            (_, None) => Status::Deleted,
            _ => Status::Changed,
        };
        let (before, after) = (before.unwrap_or_default(), after.unwrap_or_default());
        Self {
            path: path.into(),
            old_path: path.into(),
            status,
            before,
            after,
            ..Self::default()
        }
    }

    fn compare(&mut self) {
        let (before, after): (Vec<_>, Vec<_>) =
            (self.before.lines().collect(), self.after.lines().collect());
        let deadline = Some(Instant::now() + DIFF_TIME);
        self.edits =
            similar::capture_diff_slices_deadline(Algorithm::Myers, &before, &after, deadline);
    }

    /// The text before and after, with the functions emptied that the change has nothing to do with.
    pub fn focused(&self) -> [&str; 2] {
        match self.focus.get_or_init(|| focus::focused(self)) {
            Some([before, after]) => [before, after],
            None => [&self.before, &self.after],
        }
    }

    /// The syntax of the focused text after the change, parsed once for all the reviewers.
    pub fn syntax(&self) -> Option<&syntax::Tree> {
        self.syntax
            .get_or_init(|| crate::security::parse(Path::new(&self.path), self.focused()[1]))
            .as_ref()
    }

    /// The statements before and after. A file that is no source code has none.
    pub fn outlines(&self) -> &[Outline; 2] {
        self.outlines.get_or_init(|| {
            let [before, after] = self.focused();
            let outline = |path: &str, text: &str, side: fn(&DiffOp) -> Range<usize>| {
                let changed: Vec<_> = self.differences().map(side).collect();
                Family::of(path)
                    .map(|family| Outline::new(family, text, &changed))
                    .unwrap_or_default()
            };
            [
                outline(&self.old_path, before, DiffOp::old_range),
                outline(&self.path, after, DiffOp::new_range),
            ]
        })
    }

    pub fn differences(&self) -> impl Iterator<Item = &DiffOp> {
        self.edits
            .iter()
            .filter(|edit| edit.tag() != DiffTag::Equal)
    }

    pub fn added(&self) -> impl Iterator<Item = Line<'_>> {
        lines_in(&self.after, self.differences().map(DiffOp::new_range))
    }

    pub fn removed(&self) -> impl Iterator<Item = Line<'_>> {
        lines_in(&self.before, self.differences().map(DiffOp::old_range))
    }

    /// Whether one of these lines of `after` is new, or stands where lines were taken out.
    pub fn touches(&self, first: u32, last: u32) -> bool {
        let from = self
            .edits
            .partition_point(|edit| edit.new_range().end + 1 < first as usize);
        let near = self
            .edits
            .iter()
            .skip(from)
            .take_while(|edit| edit.new_range().start < last as usize);
        near.into_iter().any(|edit| match edit.tag() {
            DiffTag::Equal => false,
            DiffTag::Delete => true,
            _ => edit.new_range().end >= first as usize,
        })
    }

    pub fn first_changed_line(&self) -> u32 {
        let line = self
            .differences()
            .next()
            .map_or(0, |edit| edit.new_range().start)
            + 1;
        line.min(self.after.lines().count()).max(1) as u32
    }

    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }
}

pub(crate) fn numbered(text: &str) -> impl Iterator<Item = Line<'_>> {
    (1..).zip(text.lines())
}

fn lines_in(
    text: &str,
    ranges: impl Iterator<Item = Range<usize>>,
) -> impl Iterator<Item = Line<'_>> {
    let (mut lines, mut next) = (numbered(text), 0);
    ranges.flatten().filter_map(move |index| {
        let line = lines.nth(index.checked_sub(next)?);
        next = index + 1;
        line
    })
}

/// Text as the reviewers read it, whichever way it was saved.
pub fn plain_text(bytes: &[u8]) -> String {
    let text = str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Into::into);
    let text = text.trim_start_matches('\u{feff}');
    if text.contains('\r') {
        text.replace("\r\n", "\n")
    } else {
        text.to_owned()
    }
}

impl Change {
    pub(crate) fn new(
        name: impl Into<String>,
        files: Vec<FileChange>,
        place: Option<Place>,
    ) -> Self {
        let mut files = renames::pair(files);
        files.iter_mut().for_each(FileChange::compare);
        files.sort_by(|one, other| one.path.cmp(&other.path));
        Self {
            name: name.into(),
            files,
            place,
        }
    }

    /// Leaves the files that match a glob unread. Gateward's own settings can't hide themselves.
    pub(crate) fn ignore(&mut self, project: &Project, globs: &[PathPattern]) {
        let ignored = |path: &str| {
            !path.ends_with("gateward.toml")
                && globs
                    .iter()
                    .any(|glob| glob.covers(project, Path::new(path)))
        };
        for file in self
            .files
            .iter_mut()
            .filter(|file| ignored(&file.path) && ignored(&file.old_path))
        {
            let (path, old_path) = (file.path.clone(), file.old_path.clone());
            let unread = Some("ignored in the settings");
            *file = FileChange {
                path,
                old_path,
                status: file.status,
                unread,
                ..FileChange::default()
            };
        }
    }

    /// The files whose text is known.
    pub(crate) fn texts(&self) -> impl Iterator<Item = &FileChange> {
        self.files.iter().filter(|file| file.unread.is_none())
    }

    pub(crate) fn file(&self, path: &str) -> Option<&FileChange> {
        self.files.get(self.position(path)?)
    }

    pub(crate) fn position(&self, path: &str) -> Option<usize> {
        self.files
            .binary_search_by(|file| file.path.as_str().cmp(path))
            .ok()
    }

    pub(crate) fn scope(&self) -> Scope {
        let edits = || self.files.iter().flat_map(FileChange::differences);
        let unread = self.files.iter().filter_map(|file| {
            let why = file
                .unread
                .or(file.partial.then_some("the lines outside the patch"))?;
            Some(format!("{} ({why})", file.path))
        });
        Scope {
            name: self.name.clone(),
            files: self.files.len(),
            added: edits().map(|edit| edit.new_range().len()).sum(),
            removed: edits().map(|edit| edit.old_range().len()).sum(),
            unread: unread.collect(),
        }
    }
}
