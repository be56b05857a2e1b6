//! A command that keeps what a step would destroy.
//!
//! Agents follow it to the letter. So it must run, touch only what the step would have destroyed, and leave things
//! such that the step then passes. Changes go into a stash, commits get a branch, and all else is moved aside.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use gateward_model::repository::{ObjectId, Obstacle, RepositoryView, Work};
use gateward_model::{Effect, EffectKind, GitEffect, Observation};

use crate::git::REFLOG;
use crate::git::refs::DETACHED;
use crate::losses::{Loss, LostFile, Subject};
use crate::observations::Observations;

/// With more files than this, the command names the folders that hold them.
const MAX_LISTED_FILES: usize = 6;
/// A longer command is of no use in a prompt.
const MAX_COMMAND_BYTES: usize = 600;

pub fn to_keep(observations: &Observations, effect: &Effect, losses: &[Loss]) -> String {
    let them = match losses {
        [only] if is_one_thing(&only.subject) => "it",
        _ => "them",
    };
    let mut advice = match Plan::new(observations, effect, losses).and_then(|plan| plan.command()) {
        Some(command) => format!("To keep {them}, first run `{command}`."),
        None if losses
            .iter()
            .all(|loss| matches!(loss.subject, Subject::Unreadable { .. })) =>
        {
            "Look at what is there first, with the rights that this call would have.".into()
        }
        None => format!(
            "To keep {them}, commit {them} or move {them} elsewhere first, or name only what may go."
        ),
    };
    if losses
        .iter()
        .any(|loss| matches!(loss.subject, Subject::Lines(..)))
    {
        advice.insert_str(0, "Edit only the lines that are meant to change. ");
    }
    advice
}

fn is_one_thing(subject: &Subject) -> bool {
    match subject {
        Subject::File(lost) => lost.file.state.index.is_none(),
        Subject::Staged(_) => false,
        Subject::Lines(_, lines) => lines.count == 1,
        Subject::Commits { count, .. } => *count == 1,
        Subject::Stash { .. } | Subject::Unreadable { .. } => true,
    }
}

/// A short name, made from `stem`, that no branch or tag has.
pub fn free_ref_name(repository: &dyn RepositoryView, stem: &str) -> String {
    let is_free = |name: &String| {
        let is_taken = |kind| {
            repository
                .reference(&format!("refs/{kind}/{name}"))
                .is_some()
        };
        !is_taken("heads") && !is_taken("tags")
    };
    kept_names(stem).find(is_free).unwrap_or_default()
}

fn kept_names(stem: &str) -> impl Iterator<Item = String> {
    (1..).map(move |number| match number {
        1 => format!("{stem}-kept"),
        _ => format!("{stem}-kept-{number}"),
    })
}

struct Plan<'a> {
    observations: &'a Observations<'a>,
    /// Where the command will run.
    folder: PathBuf,
    is_swept: bool,
    /// By work tree.
    stashes: BTreeMap<&'a Path, StashPlan<'a>>,
    refs: Vec<RefPlan<'a>>,
    /// Each path with the folder beside which it is put.
    moves: BTreeMap<&'a Path, &'a Path>,
}

#[derive(Default)]
struct StashPlan<'a> {
    tracked: BTreeSet<&'a Path>,
    untracked: BTreeSet<&'a Path>,
    /// Git fails to stash a change that only the index has, so these are checked out first.
    only_staged: BTreeSet<&'a Path>,
    /// With `-u`, git refuses a tracked file that the ignore rules match.
    has_ignored: bool,
}

struct RefPlan<'a> {
    repository: &'a dyn RepositoryView,
    /// `branch` or `tag`.
    command: &'static str,
    name: String,
    commit: ObjectId,
}

impl<'a> Plan<'a> {
    /// None where no such command is known.
    fn new(
        observations: &'a Observations<'a>,
        effect: &'a Effect,
        losses: &'a [Loss],
    ) -> Option<Self> {
        let Observation::Value(folder) = observations.case.disk.real_path(observations.case.folder)
        else {
            return None;
        };
        let mut plan = Self {
            observations,
            folder,
            is_swept: effect.swept,
            stashes: BTreeMap::new(),
            refs: Vec::new(),
            moves: BTreeMap::new(),
        };
        for loss in losses {
            match &loss.subject {
                Subject::Commits {
                    deleted: Some(path),
                    repository,
                    ..
                }
                | Subject::Stash {
                    deleted: Some(path),
                    repository,
                    ..
                } => plan.move_aside(path, Some(repository.top())),
                Subject::Commits {
                    repository,
                    name,
                    newest,
                    ..
                } => plan.add_ref(effect, &**repository, name, *newest),
                Subject::Stash {
                    repository, stash, ..
                } => plan.add_ref(effect, &**repository, "stash", stash.id),
                _ => {}
            }
        }
        for loss in losses {
            let is_moved =
                |path: &Path| path.ancestors().any(|above| plan.moves.contains_key(above));
            match &loss.subject {
                subject if subject.path().is_none_or(is_moved) => {}
                // Whoever can't read a folder can't move it to another either, but can rename it.
                Subject::Unreadable { .. } => match &effect.kind {
                    EffectKind::Delete { path }
                        if !effect.swept && observations.is_folder(path) =>
                    {
                        plan.moves.retain(|other, _| !other.starts_with(path));
                        plan.moves.insert(path, path);
                    }
                    _ => return None,
                },
                subject => {
                    let is_staged = matches!(subject, Subject::Staged(_));
                    plan.add_file(effect, subject.file()?, is_staged, losses.len())?;
                }
            }
        }
        Some(plan)
    }

    fn add_file(
        &mut self,
        effect: &Effect,
        lost: &'a LostFile,
        is_staged: bool,
        count: usize,
    ) -> Option<()> {
        let file = &lost.file;
        let top = file
            .in_repository
            .as_ref()
            .map(|place| place.repository.top());
        let is_tracked = file.state.index.is_some();
        let is_whole_tree = Some(&*lost.extent) == top;
        let path = match count > MAX_LISTED_FILES || is_whole_tree {
            true => &lost.extent,
            false => &file.path,
        };
        // A stash takes an emptied folder along, and a write into it would then fail.
        let needs_its_folder = !is_tracked && matches!(effect.kind, EffectKind::Write { .. });
        if let Some(top) = top
            && !needs_its_folder
            && self.can_stash(lost)
        {
            let stash = self.stashes.entry(top).or_default();
            if is_staged && !is_whole_tree && is_as_committed(lost) {
                stash.only_staged.insert(&file.path);
            }
            let place = file.in_repository.as_ref()?;
            stash.has_ignored |= place.repository.ignores(&place.name, false, &[]);
            match is_tracked {
                true => stash.tracked.insert(path),
                false => stash.untracked.insert(path),
            };
            return Some(());
        }
        let deletes_the_folder = matches!(effect.kind, EffectKind::Delete { .. });
        let takes_the_index_along = deletes_the_folder && lost.repository_ends && is_whole_tree;
        let is_in_the_index = is_staged || (is_tracked && file.state.index != file.state.head);
        if is_in_the_index && !takes_the_index_along {
            return None;
        }
        // A git command leaves the clean files of its folder where they are.
        match is_tracked && !deletes_the_folder {
            true => self.move_aside(&file.path, top),
            false => self.move_aside(path, top),
        }
        Some(())
    }

    fn can_stash(&self, lost: &LostFile) -> bool {
        let Some(place) = &lost.file.in_repository else {
            return false;
        };
        let state = lost.file.state;
        let is_in_reach = match state.index {
            Some(_) => !state.assumed && !state.skipped,
            None => !state.ignored && state.head.is_none() && state.work == Work::Other,
        };
        // The call would take the new stash for the one that it means.
        let touches_stashes = self.observations.case.effects.iter().any(|effect| {
            matches!(
                effect.kind,
                EffectKind::Git {
                    effect: GitEffect::DropStash { .. }
                        | GitEffect::Unstash { .. }
                        | GitEffect::ExpireReflogs,
                    ..
                }
            )
        });
        let obstacles = [
            Obstacle::IndexLock,
            Obstacle::Conflicts,
            Obstacle::IntentToAdd,
        ];
        is_in_reach
            && !touches_stashes
            && !lost.repository_ends
            && lost.extent.starts_with(place.repository.top())
            && place.repository.head().is_some()
            && !obstacles
                .into_iter()
                .any(|obstacle| place.repository.has(obstacle))
    }

    fn add_ref(
        &mut self,
        effect: &Effect,
        repository: &'a dyn RepositoryView,
        name: &str,
        commit: ObjectId,
    ) {
        // A call that deletes the branches of a listing would delete a new one too.
        let deletes_listed_branches = effect.swept
            && matches!(
                effect.kind,
                EffectKind::Git {
                    effect: GitEffect::DeleteBranch { .. },
                    ..
                }
            );
        let mut stem = match name {
            DETACHED | REFLOG => "commits".to_owned(),
            _ => name.trim_start_matches("refs/").to_owned(),
        };
        if self.refs.iter().any(|other| other.name.starts_with(&stem)) {
            stem = format!("{stem}-{:.7}", commit.to_string());
        }
        self.refs.push(RefPlan {
            repository,
            command: if deletes_listed_branches {
                "tag"
            } else {
                "branch"
            },
            name: free_ref_name(repository, &stem),
            commit,
        });
    }

    /// The new place lies outside the work tree and outside all that the call deletes.
    fn move_aside(&mut self, path: &'a Path, top: Option<&'a Path>) {
        let case = self.observations.case;
        let deleted = case.effects.iter().filter_map(|effect| match &effect.kind {
            EffectKind::Delete { path } => Some(path.as_path()),
            _ => None,
        });
        // A glob would find a file that is put beside itself.
        let swept = if self.is_swept { path.parent() } else { None };
        let around = deleted
            .chain(top)
            .chain(swept)
            .chain([case.disk.project_root()]);
        let outermost = around
            .filter(|above| path.starts_with(above) && !case.disk.home().starts_with(above))
            .min_by_key(|above| above.as_os_str().len());
        self.moves.retain(|other, _| !other.starts_with(path));
        self.moves.insert(path, outermost.unwrap_or(path));
    }

    fn command(&self) -> Option<String> {
        let mut commands = Vec::new();
        for plan in &self.refs {
            let git = self.git_in(plan.repository.top())?;
            let name = quoted(&plan.name)?;
            commands.push(format!(
                "{git} {} {name} {:.10}",
                plan.command,
                plan.commit.to_string()
            ));
        }
        for (top, stash) in &self.stashes {
            commands.extend(self.stash_commands(top, stash)?);
        }
        let mut made = BTreeSet::new();
        for (path, beside) in &self.moves {
            let name = beside.file_name()?.to_str()?;
            // The call reaches where earlier advice has put things, so it would reach the next place too.
            if name.ends_with("-kept") {
                return None;
            }
            let mut places = kept_names(name).map(|name| beside.with_file_name(name));
            let kept = places.find(|place| !self.observations.may_exist(place))?;
            let target: PathBuf = kept.iter().chain(path.strip_prefix(beside).ok()?).collect();
            if path == beside {
                commands.push(format!("mv {} {}", self.word(path)?, self.word(&target)?));
                continue;
            }
            let folder = self.word(target.parent()?)?;
            if made.insert(folder.clone()) {
                commands.push(format!("mkdir -p {folder}"));
            }
            commands.push(format!("mv {} {folder}/", self.word(path)?));
        }
        Some(commands.join(" && ")).filter(|command| command.len() <= MAX_COMMAND_BYTES)
    }

    fn stash_commands(&self, top: &Path, stash: &StashPlan) -> Option<Vec<String>> {
        let git = self.git_in(top)?;
        let mut commands = Vec::new();
        let mut paths = &stash.tracked | &stash.untracked;
        if stash.tracked.contains(top) {
            commands.push(format!("{git} stash"));
            paths = stash.untracked.clone();
        } else if stash.has_ignored && !stash.untracked.is_empty() {
            commands.push(format!(
                "{git} stash push -- {}",
                pathspecs(top, &stash.tracked)?
            ));
            paths = stash.untracked.clone();
        }
        if !stash.only_staged.is_empty() {
            commands.insert(
                0,
                format!("{git} checkout -- {}", pathspecs(top, &stash.only_staged)?),
            );
        }
        if !paths.is_empty() {
            let untracked = if stash.untracked.is_empty() {
                ""
            } else {
                " -u"
            };
            commands.push(format!(
                "{git} stash push{untracked} -- {}",
                pathspecs(top, &paths)?
            ));
        }
        Some(commands)
    }

    fn git_in(&self, top: &Path) -> Option<String> {
        match top == self.folder {
            true => Some("git".into()),
            false => Some(format!("git -C {}", self.word(top)?)),
        }
    }

    /// A path as a word of the command: relative if it is near.
    fn word(&self, path: &Path) -> Option<String> {
        const MAX_LEVELS_UP: usize = 3;
        let mut near = self.folder.ancestors().take(MAX_LEVELS_UP + 1).enumerate();
        let relative = near.find_map(|(levels, above)| {
            // The folder that the command runs in can only be moved by its name.
            let inside = path
                .strip_prefix(above)
                .ok()
                .filter(|inside| *inside != Path::new(""))?;
            Some("../".repeat(levels) + &slashed(inside)?)
        });
        match relative {
            Some(relative) if relative.starts_with('-') => quoted(&format!("./{relative}")),
            Some(relative) => quoted(&relative),
            None => quoted(path.to_str()?),
        }
    }
}

/// Whether the disk has the file just as HEAD has it, or both lack it.
fn is_as_committed(lost: &LostFile) -> bool {
    match (lost.file.state.head, &lost.file.in_repository) {
        (Some(head), Some(place)) => place.repository.is_on_disk(&place.name, head),
        _ => lost.file.state.work == Work::Absent,
    }
}

fn pathspecs(top: &Path, paths: &BTreeSet<&Path>) -> Option<String> {
    let pathspec = |path: &&Path| {
        let name = slashed(path.strip_prefix(top).ok()?)?;
        let is_pattern = name.starts_with(':') || name.contains(['*', '?', '[', '\\']);
        let magic = if is_pattern { ":(literal)" } else { "" };
        quoted(&format!("{magic}{name}"))
    };
    Some(
        paths
            .iter()
            .map(pathspec)
            .collect::<Option<Vec<_>>>()?
            .join(" "),
    )
}

/// A relative path with the slashes that git and all shells take.
fn slashed(path: &Path) -> Option<String> {
    let parts: Option<Vec<_>> = path.iter().map(|part| part.to_str()).collect();
    Some(parts?.join("/")).map(|name| if name.is_empty() { ".".into() } else { name })
}

/// None for a word that a message can't carry as it is.
fn quoted(word: &str) -> Option<String> {
    if word.contains(|letter: char| {
        letter == '`' || letter.escape_debug().len() > 2 || letter.is_control()
    }) {
        return None;
    }
    Some(shlex::try_quote(word).ok()?.into_owned())
}
