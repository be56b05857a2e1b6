//! One call's steps, indexed by what they touch, with the unsaved work that lies in their way.

mod git;

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use gateward_model::{Content, Effect, EffectKind, GitEffect, Manner, is_secrets_file};
use gateward_observe::git::{Found, Repository, Survey};
use gateward_observe::read_text;

use super::play::Play;
use super::{Step, losses, machine};
use crate::rules::{Case, Report};

/// The parts of a git folder without which its commits or stashes are gone.
const HISTORY: [&str; 6] = ["objects", "refs", "packed-refs", "logs", "HEAD", "modules"];

pub struct Line<'a> {
    pub case: &'a Case<'a>,
    pub survey: &'a Survey<'a>,
    pub plays: Vec<Play>,
    pub found: Found,
    /// Repositories whose history goes, each with the step and the path that it deletes.
    pub ended: Vec<(Step, Rc<Repository>, PathBuf)>,
    /// Paths that go and that should be copied whole: what is too big to list, and the lesser parts of a git folder.
    pub unlisted: Vec<(Step, PathBuf)>,
    removals: HashMap<PathBuf, Vec<Step>>,
    /// By where they come from: the step, the new place, and whether it is a move.
    copies: HashMap<&'a Path, Vec<(Step, &'a Path, bool)>>,
    returns: HashMap<&'a Path, Step>,
}

/// Whether a write throws the old content away, as opposed to editing it.
pub fn replaces(path: &Path, manner: Manner) -> bool {
    manner == Manner::Overwrite || (manner == Manner::Rewrite && is_secrets_file(path))
}

/// Whether a stash is popped before other commands, which then meet files that weren't there to be looked at.
pub fn pops_and_goes_on(effects: &[Effect]) -> bool {
    let mut kinds = effects.iter().map(|effect| &effect.kind);
    kinds.any(|kind| {
        matches!(
            kind,
            EffectKind::Git {
                effect: GitEffect::Unstash { drop: true, .. },
                ..
            }
        )
    }) && kinds.any(|kind| matches!(kind, EffectKind::Run { .. }))
}

impl<'a> Line<'a> {
    /// Reports what is known without looking at files: pushes, and targets that could be anywhere.
    pub fn play(case: &'a Case<'a>, survey: &'a Survey<'a>, report: &mut Report) -> Self {
        let (plays, found, ended, unlisted, removals, copies, returns) = Default::default();
        let mut line = Self {
            case,
            survey,
            plays,
            found,
            ended,
            unlisted,
            removals,
            copies,
            returns,
        };
        for (step, effect) in case.effects.iter().enumerate() {
            match &effect.kind {
                EffectKind::Delete { path } => line.remove(step, path),
                EffectKind::Write {
                    path,
                    manner,
                    content,
                } if replaces(path, *manner) => line.overwrite(step, path, content),
                EffectKind::DestroyUnknown {
                    what,
                    unknown,
                    within: Some(within),
                } => {
                    let grounds = survey.grounds();
                    match (
                        grounds.scratch_around(within),
                        machine::vital_tree(within, grounds),
                    ) {
                        (Some(_), _) if survey.repository(within).is_none() => {}
                        (_, Some(_)) => {
                            report.ask(losses::unknown_target(&effect.quote, what, unknown))
                        }
                        _ => line.remove(step, within),
                    }
                }
                _ => {}
            }
        }
        if line.depends_on_git() {
            line.play_git(report);
        }
        line.note_copies();
        line.look_where_git_reaches();
        line
    }

    pub fn play_of(&self, repository: &Repository) -> Option<&Play> {
        self.plays
            .iter()
            .find(|play| play.repository.top == repository.top)
    }

    /// The step that deletes the repository's history.
    pub fn end_of(&self, repository: &Repository) -> Option<Step> {
        self.ended
            .iter()
            .find(|(_, ended, _)| ended.top == repository.top)
            .map(|(step, ..)| *step)
    }

    /// A step that git is going to refuse, if no later one could destroy the same files.
    pub fn refused_last_step(&self) -> Option<Step> {
        let last = self
            .git_effects()
            .map(|(step, ..)| step)
            .chain(self.removals.values().flatten().copied())
            .max();
        last.filter(|_| self.plays.iter().any(|play| play.refused == last))
    }

    pub fn removals_of(&self, path: &Path) -> impl Iterator<Item = Step> {
        path.ancestors()
            .filter_map(|above| self.removals.get(above))
            .flatten()
            .copied()
    }

    /// The copies of `path` that outlive the call's file commands.
    pub fn copies_of(&self, path: &Path) -> impl Iterator<Item = (Step, PathBuf, bool)> {
        path.ancestors().flat_map(move |above| {
            let inside = path.strip_prefix(above).unwrap_or(path);
            let copies = self.copies.get(above).into_iter().flatten();
            copies.map(move |(step, to, moved)| (*step, to.iter().chain(inside).collect(), *moved))
        })
    }

    /// The steps that copy or move the file back to where it is now.
    pub fn returns_of(&self, path: &Path) -> impl Iterator<Item = Step> {
        path.ancestors()
            .filter_map(|above| self.returns.get(above))
            .copied()
    }

    fn git_effects(&self) -> impl Iterator<Item = (Step, &'a Path, &'a GitEffect)> + use<'a> {
        self.case
            .effects
            .iter()
            .enumerate()
            .filter_map(|(step, effect)| match &effect.kind {
                EffectKind::Git { folder, effect } => Some((step, folder.as_path(), effect)),
                _ => None,
            })
    }

    fn depends_on_git(&self) -> bool {
        let has_stake = !self.found.files.is_empty() || !self.ended.is_empty();
        pops_and_goes_on(self.case.effects)
            || self
                .git_effects()
                .any(|(_, _, effect)| has_stake || effect.can_destroy())
    }

    fn remove(&mut self, step: Step, path: &Path) {
        if path.symlink_metadata().is_err() {
            return;
        }
        let steps = self.removals.entry(path.to_owned()).or_default();
        steps.push(step);
        if steps.len() > 1 {
            return;
        }
        if let Some(git_folder) = path
            .ancestors()
            .filter(|above| above.ends_with(".git"))
            .last()
        {
            return self.remove_from_git_folder(step, path, git_folder);
        }
        let (known, was_cut) = (self.found.repositories.len(), self.found.cut);
        self.survey.unsaved(path, &mut self.found);
        let inside = self.found.repositories[known..]
            .iter()
            .filter(|nested| nested.common_folder().starts_with(path));
        self.ended
            .extend(inside.map(|nested| (step, nested.clone(), path.to_owned())));
        if self.found.cut && !was_cut {
            self.unlisted.push((step, path.to_owned()));
        }
    }

    fn remove_from_git_folder(&mut self, step: Step, path: &Path, git_folder: &Path) {
        let part = path
            .strip_prefix(git_folder)
            .ok()
            .and_then(|inside| inside.iter().next());
        let is_litter = path
            .extension()
            .is_some_and(|end| end == "lock" || end == "sample" || end == "log" || end == "pid")
            || path
                .file_name()
                .is_some_and(|name| name.as_encoded_bytes().starts_with(b"tmp_"));
        let holds_history = git_folder.is_dir()
            && part.is_none_or(|part| HISTORY.iter().any(|known| part == *known));
        let repository = git_folder
            .parent()
            .and_then(|top| self.survey.repository(top));
        match repository.filter(|_| holds_history) {
            _ if is_litter => {}
            Some(repository) => {
                self.found.files.extend(
                    repository
                        .staged(b"")
                        .iter()
                        .map(|name| self.survey.file(&repository.path_of(name))),
                );
                self.ended.push((step, repository, path.to_owned()));
            }
            None => self.unlisted.push((step, path.to_owned())),
        }
    }

    fn overwrite(&mut self, step: Step, path: &Path, content: &Content) {
        let new = match content {
            Content::CopyOf(from) if from != path && path.is_dir() && from.is_dir() => {
                for name in fs::read_dir(from)
                    .into_iter()
                    .flatten()
                    .flatten()
                    .map(|entry| entry.file_name())
                {
                    let inside = path.join(&name);
                    if inside
                        .symlink_metadata()
                        .is_ok_and(|about| !about.is_symlink())
                    {
                        self.overwrite(step, &inside, &Content::CopyOf(from.join(name)));
                    }
                }
                return;
            }
            Content::CopyOf(from) if from == path || is_same_file(from, path) => return,
            Content::CopyOf(_) | Content::Unknown => None,
            Content::Text(text) => Some(text),
        };
        let keeps_all = |new: &String, old: String| match is_secrets_file(path) {
            true => old.lines().all(|line| new.lines().any(|kept| kept == line)),
            false => new.starts_with(&old),
        };
        if !path.is_dir()
            && !new.is_some_and(|new| read_text(path).is_some_and(|old| keeps_all(new, old)))
        {
            self.remove(step, path);
        }
    }

    fn note_copies(&mut self) {
        let effects = self.case.effects;
        let mut written = HashMap::new();
        for (step, effect) in effects.iter().enumerate() {
            if let EffectKind::Write {
                path,
                content: Content::CopyOf(from),
                ..
            } = &effect.kind
            {
                self.returns
                    .extend((path == from).then_some((from.as_path(), step)));
                written.entry(from.as_path()).or_insert(step);
            }
        }
        for (first, effect) in effects.iter().enumerate() {
            if let EffectKind::Relocate { from, to, moved } = &effect.kind {
                let step = from
                    .ancestors()
                    .find_map(|above| written.get(above))
                    .copied()
                    .unwrap_or(first);
                self.copies
                    .entry(from)
                    .or_default()
                    .push((step, to, *moved));
            }
        }
    }
}

pub fn is_same_file(one: &Path, other: &Path) -> bool {
    let size = |path: &Path| {
        path.metadata()
            .ok()
            .filter(fs::Metadata::is_file)
            .map(|about| about.len())
    };
    size(one).is_some_and(|bytes| {
        bytes <= gateward_observe::MAX_TEXT_BYTES && Some(bytes) == size(other)
    }) && fs::read(one)
        .ok()
        .is_some_and(|content| Some(content) == fs::read(other).ok())
}
