//! The part of `destructive-shell` that keeps one conversation's git commands from taking another's work.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use gateward_journal::ownership::{OthersStash, OthersWork, Ownership};
use gateward_model::text::some_of;
use gateward_model::{EffectKind, Finding, GitEffect, Onto, Reach, RuleId};
use gateward_observe::git::{FileState, Found, Pathspec, Repository, Survey, Work};

use super::{Case, Report};

const MAX_NAMED: usize = 3;

/// Follows the git commands of one call.
struct Walk<'a> {
    case: &'a Case<'a>,
    ownership: Ownership<'a>,
    survey: Survey<'a>,
    others: Vec<OthersWork>,
    /// Which of their files earlier steps have put in the index, or taken out of it.
    staged: Vec<(PathBuf, bool)>,
    /// The stashes that earlier steps would make, each as its folder, paths and reach.
    stashed: Vec<(&'a Path, &'a [String], Reach)>,
}

pub fn check(case: &Case, report: &mut Report) {
    let steps = case.effects.iter().filter_map(|effect| match &effect.kind {
        EffectKind::Git {
            folder,
            effect: git,
        } => Some((&effect.quote, folder.as_path(), git)),
        _ => None,
    });
    if !steps.clone().any(|(_, _, git)| can_take(git)) {
        return;
    }
    let ownership = Ownership::of(case.project, case.settings, &case.event.conversation);
    let mut walk = Walk {
        case,
        others: ownership.others_work(),
        ownership,
        survey: Survey::of(case.project),
        staged: Vec::new(),
        stashed: Vec::new(),
    };
    for (quote, folder, git) in steps {
        if let Some((reason, fix)) = walk.step(folder, git) {
            report.ask(Finding::new(RuleId::DestructiveShell, quote, reason, fix));
        }
    }
}

fn can_take(git: &GitEffect) -> bool {
    matches!(
        git,
        GitEffect::Commit { .. }
            | GitEffect::Stash { .. }
            | GitEffect::Unstash { .. }
            | GitEffect::Switch { .. }
            | GitEffect::Checkout { .. }
    )
}

impl<'a> Walk<'a> {
    /// The reason and the fix, if the step takes another's work.
    #[cold]
    fn step(&mut self, folder: &'a Path, git: &'a GitEffect) -> Option<(String, &'static str)> {
        match git {
            GitEffect::Unstash { entry, .. } => return self.unstash(folder, *entry),
            GitEffect::Stash { paths, reach, .. } => self.stashed.push((folder, paths, *reach)),
            _ => {}
        }
        if self.others.is_empty() {
            return None;
        }
        let repository = self.survey.repository(folder)?;
        let selects = |paths: &[String]| Pathspec::new(&repository, folder, paths);
        match git {
            GitEffect::Stage { paths, reach } => {
                self.set_staged(&repository, &selects(paths), Some(*reach));
                None
            }
            GitEffect::Restore { paths, .. } => {
                self.set_staged(&repository, &selects(paths), None);
                None
            }
            GitEffect::Reset { mode, .. } if *mode != gateward_model::ResetMode::Soft => {
                self.set_staged(&repository, &Pathspec::everything(), None);
                None
            }
            GitEffect::Commit { only, .. } => {
                let only = only.as_deref().map(selects);
                let taken = self.theirs(&repository, |path, name, state| {
                    let is_staged = self.staged.iter().rfind(|(staged, _)| staged == path);
                    let is_staged = is_staged.map_or(state.index != state.head, |(_, is)| *is);
                    match &only {
                        Some(only) => only.matches(name) && (is_staged || state.index.is_some()),
                        None => is_staged,
                    }
                })?;
                Some((
                    format!("It would commit {taken}."),
                    "Commit only your own files, by name: `git add FILE… && git commit -m MESSAGE -- FILE…`.",
                ))
            }
            GitEffect::Stash { paths, reach, .. } => {
                let selected = selects(paths);
                let taken = self.theirs(&repository, |_, name, state| {
                    selected.matches(name) && is_within(state, *reach)
                })?;
                Some((
                    format!("It would stash {taken}."),
                    "Stash only your own files, by name: `git stash push -u -- FILE…`.",
                ))
            }
            _ if switches(&repository, git) => {
                let taken = self.theirs(&repository, |_, _, _| true)?;
                Some((
                    format!("It would switch branches under {taken}."),
                    "Give the other branch a folder of its own with `git worktree add`, and work there.",
                ))
            }
            _ => None,
        }
    }

    /// Notes that a step stages the selected files within `reach`, or with none that it unstages them.
    fn set_staged(&mut self, repository: &Repository, selected: &Pathspec, reach: Option<Reach>) {
        for path in self.others.iter().flat_map(|work| &work.files) {
            if let Some(name) = repository.name_of(path)
                && selected.matches(&name)
                && reach.is_none_or(|reach| is_within(&repository.state(&name), reach))
            {
                self.staged.push((path.clone(), reach.is_some()));
            }
        }
    }

    /// Names the unsaved files of another conversation that pass `test`, and its task.
    fn theirs(
        &self,
        repository: &Rc<Repository>,
        test: impl Fn(&Path, &[u8], &FileState) -> bool,
    ) -> Option<String> {
        let is_taken = |path: &&PathBuf| {
            let file = self.survey.file(path);
            let is_here = file.repository.is_some_and(|it| it.top == repository.top);
            let name = repository.name_of(path).unwrap_or_default();
            let is_ignored = file.state.ignored && file.state.index.is_none();
            is_here && !file.state.is_clean() && !is_ignored && test(path, &name, &file.state)
        };
        self.others.iter().find_map(|work| {
            let files = work.files.iter().filter(is_taken);
            let files: Vec<_> = files.map(|path| self.case.project.display(path)).collect();
            if files.is_empty() {
                return None;
            }
            Some(format!(
                "{}, which another conversation{} is changing",
                some_of(&files, MAX_NAMED, ", "),
                in_brackets(&work.task)
            ))
        })
    }

    fn unstash(&mut self, folder: &Path, entry: usize) -> Option<(String, &'static str)> {
        let repository = self.survey.repository(folder)?;
        let stashes = repository.stashes();
        let maker = |entry: usize| {
            self.ownership
                .others_stash(&repository, stashes.get(entry)?.id)
        };
        (0..=entry).find_map(maker)?;
        // A `git stash` that finds no change makes no stash, and the `pop` after it takes whichever is on top.
        let made = self
            .stashed
            .iter()
            .filter(|it| self.finds_changes(&repository, it));
        let Some(entry) = entry.checked_sub(made.count()) else {
            self.stashed.pop();
            return None;
        };
        let OthersStash { task, elsewhere } = maker(entry)?;
        let place = elsewhere.map(|root| format!(" in {}", self.case.project.display(&root)));
        Some((
            format!(
                "It would take stash@{{{entry}}}, which another conversation{} made{}.",
                in_brackets(&task),
                place.unwrap_or_default()
            ),
            "Find your own in `git stash list`, and name it: `git stash pop 'stash@{N}'`.",
        ))
    }

    fn finds_changes(
        &self,
        repository: &Rc<Repository>,
        &(folder, paths, reach): &(&Path, &[String], Reach),
    ) -> bool {
        let (selected, mut found) = (Pathspec::new(repository, folder, paths), Found::default());
        self.survey.unsaved_in(repository, b"", reach, &mut found);
        found.files.iter().any(|file| {
            let name = repository.name_of(&file.path).unwrap_or_default();
            selected.matches(&name) && is_within(&file.state, reach)
        })
    }
}

fn is_within(state: &FileState, reach: Reach) -> bool {
    match reach {
        _ if state.index.or(state.head).is_some() => true,
        _ if state.work == Work::Absent => false,
        Reach::Tracked => false,
        Reach::Untracked => !state.ignored,
        Reach::Ignored => true,
    }
}

/// Whether HEAD comes to name another branch, or none.
fn switches(repository: &Repository, git: &GitEffect) -> bool {
    let is_current = |name: &str| repository.branch() == Some(format!("refs/heads/{name}"));
    match git {
        GitEffect::Switch { target, onto, .. } => match onto {
            Onto::Target => target
                .as_deref()
                .is_some_and(|name| name != "HEAD" && !is_current(name)),
            Onto::Detached => true,
            Onto::NewBranch(name) | Onto::ResetBranch(name) | Onto::Orphan(name) => {
                !is_current(name)
            }
        },
        GitEffect::Checkout { words, .. } => match words.as_slice() {
            [word] if word != "HEAD" && !is_current(word) => {
                let is_remote =
                    |remote: &String| repository.resolve(&format!("{remote}/{word}")).is_some();
                word == "-"
                    || repository.resolve(word).is_some()
                    || repository.remotes().iter().any(is_remote)
            }
            _ => false,
        },
        _ => false,
    }
}

fn in_brackets(task: &str) -> String {
    if task.is_empty() {
        String::new()
    } else {
        format!(" (\"{task}\")")
    }
}
