//! What a step would commit, push or rewrite, given the repository and the call's earlier steps.
//!
//! Each answer is worked out when it is asked for, so a call that no rule is curious about opens no repository.

mod commits;
mod pushes;
mod work_tree;

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use gateward_model::{Effect, EffectKind, GitEffect};
use gateward_observe::git::{ObjectId, Repository, Survey};
use gateward_observe::{Project, read_text};
use walkdir::WalkDir;

/// How many files are taken from a folder that is copied, or added by force.
const MAX_FOLDER_FILES: usize = 2000;

/// A file's content.
#[derive(Debug, Clone)]
pub enum Version<'a> {
    Absent,
    Blob(ObjectId),
    OnDisk(PathBuf),
    Written(&'a str),
    Unknown,
}

impl From<Option<ObjectId>> for Version<'_> {
    fn from(blob: Option<ObjectId>) -> Self {
        blob.map_or(Self::Absent, Self::Blob)
    }
}

impl<'a> Version<'a> {
    pub fn text(&self, repository: &Repository) -> Option<Cow<'a, str>> {
        match self {
            Self::Absent | Self::Unknown => None,
            Self::Blob(id) => Some(
                String::from_utf8_lossy(&repository.blob(*id)?)
                    .into_owned()
                    .into(),
            ),
            // Git takes a link as the path that it holds.
            Self::OnDisk(path) if path.is_symlink() => None,
            Self::OnDisk(path) => read_text(path).map(Cow::Owned),
            Self::Written(text) => Some(Cow::Borrowed(text)),
        }
    }
}

pub struct Forecast<'a> {
    effects: &'a [Effect],
    project: &'a Project,
    survey: Survey<'a>,
}

/// One effect of the call, in its repository.
pub struct Step<'a> {
    pub repository: Rc<Repository>,
    forecast: &'a Forecast<'a>,
    index: usize,
}

impl<'a> Forecast<'a> {
    pub fn new(effects: &'a [Effect], project: &'a Project) -> Self {
        Self {
            effects,
            project,
            survey: Survey::of(project),
        }
    }

    /// None outside a repository.
    pub fn at(&'a self, index: usize) -> Option<Step<'a>> {
        let folder = match &self.effects.get(index).map(|effect| &effect.kind) {
            Some(EffectKind::Git { folder, .. }) => folder,
            Some(EffectKind::Write { path, .. } | EffectKind::Delete { path }) => path.parent()?,
            _ => &self.project.root,
        };
        let repository = self.survey.repository(folder)?;
        Some(Step {
            repository,
            forecast: self,
            index,
        })
    }
}

impl<'a> Step<'a> {
    fn own(&self) -> Option<(&'a Path, &'a GitEffect)> {
        self.git_effect(self.forecast.effects.get(self.index)?)
    }

    /// The effects that can have happened before this one: not those of the other side of an `if`.
    fn earlier(&self) -> impl Iterator<Item = &'a Effect> + use<'a> {
        let (earlier, rest) = self.forecast.effects.split_at(self.index);
        let own = rest.first();
        earlier
            .iter()
            .filter(move |effect| own.is_none_or(|own| !own.branch.excludes(&effect.branch)))
    }

    fn git_effect(&self, effect: &'a Effect) -> Option<(&'a Path, &'a GitEffect)> {
        let EffectKind::Git { folder, effect } = &effect.kind else {
            return None;
        };
        let repository = self.forecast.survey.repository(folder)?;
        (repository.top == self.repository.top).then_some((folder, effect))
    }
}

/// Whether `effect` happens only if the step of `earlier` has succeeded, or the wrapper that started it.
pub fn follows_success_of(effect: &Effect, earlier: &Effect) -> bool {
    effect.branch.0.iter().any(|outcome| {
        outcome.succeeded && (outcome.step == earlier.step || Some(outcome.step) == earlier.caller)
    })
}

fn files_under(path: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = WalkDir::new(path).into_iter().flatten();
    entries
        .filter(|entry| entry.file_type().is_file())
        .map(walkdir::DirEntry::into_path)
        .take(MAX_FOLDER_FILES)
}
