//! What git's state says about how a step ends: which ways it rules out, and which saves may fail.

use std::rc::Rc;

use gateward_model::repository::{Obstacle, RepositoryView, Work};
use gateward_model::{
    Baseline, EffectKind, GitEffect, Observation, Onto, Reach, ResetMode, StepId,
};

use crate::Position;
use crate::git::operation::{FileChange, FileSource, Operation};
use crate::git::{Guard, GuardedMove, push};
use crate::simulation::{GitStep, Simulation};
use crate::trace::{self, FileVersions, Version};

/// A step that would save work or get it out of the way, and why it may not.
#[derive(Debug, Clone)]
pub struct FailedSave {
    pub step: StepId,
    pub position: Position,
    /// Completes "It may fail, as …".
    pub why: &'static str,
}

#[derive(Clone, Copy)]
pub enum Comparison {
    Diff(Baseline),
    /// Whether `git status` or `git stash` finds anything within this reach.
    Status(Reach),
}

/// Whether the way needs a step to end as it can't.
pub fn rule_out(simulation: &Simulation) -> bool {
    let way = simulation.way;
    let steps = with_repositories(simulation);
    // One step can have several effects, as `git commit -a` has.
    let mut by_step = steps.chunk_by(|(one, _), (next, _)| one.id == next.id);
    by_step.any(|effects| {
        let id = effects[0].0.id;
        let mut outcomes = effects
            .iter()
            .map(|(step, repository)| outcome(simulation, &**repository, *step));
        match way.outcomes.get(&id) {
            Some(true) => outcomes.any(|succeeds| succeeds == Some(false)),
            // Where the call answers a failure by destroying something, its author expects one.
            Some(false) if way.failed_steps.contains(&id) && !is_a_move(effects[0].0) => false,
            Some(false) => outcomes.all(|succeeds| succeeds == Some(true)),
            None => false,
        }
    })
}

fn is_a_move(step: GitStep) -> bool {
    matches!(step.effect, GitEffect::Move { .. })
}

/// Whether the effect succeeds, where git's state decides that.
fn outcome(
    simulation: &Simulation,
    repository: &dyn RepositoryView,
    step: GitStep,
) -> Option<bool> {
    if names_a_path_outside(repository, step) {
        return Some(false);
    }
    // That there is no difference is less sure, as any earlier program could make one.
    let has_difference =
        |paths, comparison| differs(simulation, repository, step, paths, comparison) == Some(true);
    let is_free = |name: &str| repository.reference(name).is_none();
    let has_its_input = match step.effect {
        GitEffect::Move { sources } => return are_tracked(simulation, repository, step, sources),
        GitEffect::Compare { paths, against } => {
            return has_difference(paths, Comparison::Diff(*against)).then_some(false);
        }
        GitEffect::RequireClean => {
            return has_difference(&[], Comparison::Status(Reach::Untracked)).then_some(false);
        }
        GitEffect::Stage { paths, .. } | GitEffect::Stash { paths, .. } => paths
            .iter()
            .all(|path| is_plain(path) && !is_ignored(repository, step, path)),
        GitEffect::Commit {
            only: None, amend, ..
        } => *amend || has_difference(&[], Comparison::Diff(Baseline::IndexToHead)),
        GitEffect::Switch {
            target: None,
            onto: Onto::NewBranch(name),
            ..
        } => is_free(&format!("refs/heads/{name}")),
        GitEffect::SetRef { name, target, .. } => {
            is_free(name) && repository.resolve(target).is_some()
        }
        _ => false,
    };
    (has_its_input && why_it_may_fail(simulation, repository, step).is_none()).then_some(true)
}

/// Git then refuses the whole command.
pub fn names_a_path_outside(repository: &dyn RepositoryView, step: GitStep) -> bool {
    let (GitEffect::Stage { paths, .. }
    | GitEffect::Stash { paths, .. }
    | GitEffect::Move { sources: paths }
    | GitEffect::Commit {
        only: Some(paths), ..
    }) = step.effect
    else {
        return false;
    };
    let Ok(inside) = step.folder.strip_prefix(repository.top()) else {
        return false;
    };
    // An absolute path could lead inside through a link.
    paths.iter().any(|path| {
        let levels_up = path.split('/').take_while(|part| *part == "..").count();
        let top_name = repository.top().file_name().unwrap_or_default();
        levels_up > inside.iter().count() && !path.split('/').any(|part| top_name == part)
    })
}

fn is_plain(pathspec: &str) -> bool {
    !pathspec.starts_with(':') && !pathspec.contains(['*', '?', '['])
}

fn is_ignored(repository: &dyn RepositoryView, step: GitStep, pathspec: &String) -> bool {
    plain_name(repository, step, pathspec).is_some_and(|name| {
        repository.ignores(&name, false, &[]) || repository.ignores(&name, true, &[])
    })
}

/// The saves that the call goes on after, though something shows that they may fail.
pub fn doubtful_saves(simulation: &Simulation, refused: &[Position]) -> Vec<FailedSave> {
    let way = simulation.way;
    if !simulation.has_work_at_risk() {
        return Vec::new();
    }
    let mut saves: Vec<FailedSave> = Vec::new();
    for (step, repository) in with_repositories(simulation) {
        let is_settled = way.outcomes.get(&step.id) == Some(&true)
            || way.failed_steps.contains(&step.id)
            || saves.last().is_some_and(|last| last.step == step.id);
        let why = if refused.contains(&step.position) {
            Some("an unsaved file is in its way")
        } else if is_settled {
            None
        } else {
            why_it_may_fail(simulation, &*repository, step)
        };
        if let Some(why) = why {
            saves.push(FailedSave {
                step: step.id,
                position: step.position,
                why,
            });
        }
    }
    saves
}

/// The switches, resets and merges that git is going to refuse.
pub fn refused_moves(simulation: &Simulation) -> Vec<Position> {
    let mut refused = Vec::new();
    if !simulation.has_work_at_risk() {
        return refused;
    }
    for git in &simulation.git {
        for guarded in &git.guarded_moves {
            if is_refused(simulation, &*git.repository, guarded) {
                refused.push(guarded.position);
            }
        }
    }
    for (step, repository) in with_repositories(simulation) {
        let stashes_first = || {
            repository.flag("merge.autoStash") == Some(true)
                || simulation
                    .arguments_of(step)
                    .iter()
                    .any(|option| option == "--autostash")
        };
        if let GitEffect::Integrate { source, rebase } = step.effect
            && earlier_operations(simulation, &*repository, step).is_empty()
            && !stashes_first()
            && is_in_the_way(&*repository, source.as_deref(), *rebase)
        {
            refused.push(step.position);
        }
    }
    refused
}

fn is_refused(
    simulation: &Simulation,
    repository: &dyn RepositoryView,
    guarded: &GuardedMove,
) -> bool {
    let FileSource::Tree(tree) = guarded.to else {
        return false;
    };
    let differing = repository.changes(repository.head_tree(), tree).into_iter();
    let mut names: Vec<_> = differing.map(|change| change.name).collect();
    if guarded.guard == Guard::HalfStaged {
        names.extend(repository.staged(b""));
    }
    names.iter().any(|name| {
        let file = simulation.case.disk.file(&repository.path_of(name));
        let versions = trace::versions_at(simulation, &file, guarded.position);
        let FileVersions {
            head,
            index,
            work,
            state,
            ..
        } = versions;
        let to = repository.file_in(tree, name).map(Version::Blob);
        let is_changed = work.is_some() && work != index && !state.assumed && !state.skipped;
        let is_untracked = index.is_none() && work.is_some();
        match guarded.guard {
            Guard::HalfStaged => !is_untracked && is_changed && index != to && !state.conflicted,
            _ if head == to => false,
            _ if is_untracked => !state.ignored && to.is_some(),
            Guard::Untracked => false,
            Guard::Unsaved => (is_changed || index != head) && index != to,
        }
    })
}

/// The git steps with their repositories. With nothing at risk on this way, none is worth opening.
fn with_repositories<'a>(
    simulation: &Simulation<'a>,
) -> Vec<(GitStep<'a>, Rc<dyn RepositoryView>)> {
    if simulation.git.is_empty() && simulation.unsaved.is_empty() {
        return Vec::new();
    }
    let with_repository = |step: GitStep<'a>| match simulation.case.disk.repository(step.folder) {
        Observation::Value(repository) => Some((step, repository)),
        _ => None,
    };
    simulation
        .git_effects()
        .filter_map(with_repository)
        .collect()
}

fn why_it_may_fail(
    simulation: &Simulation,
    repository: &dyn RepositoryView,
    step: GitStep,
) -> Option<&'static str> {
    let earlier = earlier_operations(simulation, repository, step);
    let is_staged_anew = earlier
        .iter()
        .any(|operation| matches!(operation.change, FileChange::Stage(_)));
    let names_untracked = |paths: &[String]| {
        !paths.is_empty() && are_tracked(simulation, repository, step, paths) == Some(false)
    };
    let has_conflicts = || !is_staged_anew && repository.has(Obstacle::Conflicts);
    let why = match step.effect {
        GitEffect::Stage { .. } | GitEffect::Commit { .. } | GitEffect::Stash { .. }
            if repository.has(Obstacle::IndexLock) && !removes_the_lock(simulation) =>
        {
            "another git process has locked the index"
        }
        GitEffect::Stage { paths, .. } if names_nothing(simulation, repository, step, paths) => {
            "one of its paths doesn't exist"
        }
        GitEffect::Commit { .. } | GitEffect::Stash { .. } if has_conflicts() => {
            "files are in conflict"
        }
        GitEffect::Commit {
            only: Some(paths), ..
        } if names_untracked(paths) => "git doesn't track one of its paths",
        GitEffect::Commit { .. }
            if repository.has(Obstacle::CommitHook) && !skips_hooks(simulation, step) =>
        {
            "a hook can refuse the commit"
        }
        GitEffect::Commit { .. }
            if repository.has(Obstacle::NoIdentity) && !sets_an_identity(simulation) =>
        {
            "git has no user.email"
        }
        GitEffect::Commit { message: None, .. } if opens_an_editor(simulation, step) => {
            "it has no message, and nobody is at the editor"
        }
        GitEffect::Push(push) => {
            return push::why_it_may_fail(repository, push, earlier.is_empty());
        }
        GitEffect::Stash { .. } if repository.head().is_none() && earlier.is_empty() => {
            "there is no commit yet"
        }
        GitEffect::Stash { .. } if !is_staged_anew && repository.has(Obstacle::IntentToAdd) => {
            "a file was added with git add -N"
        }
        GitEffect::Stash {
            paths,
            reach: Reach::Tracked,
            ..
        } if names_untracked(paths) => "git doesn't track one of its paths",
        _ => return None,
    };
    Some(why)
}

fn earlier_operations<'a>(
    simulation: &'a Simulation,
    repository: &dyn RepositoryView,
    step: GitStep,
) -> &'a [Operation] {
    let all = simulation
        .git_in(repository)
        .map_or(&[][..], |git| &git.operations);
    &all[..all.partition_point(|operation| operation.position < step.position)]
}

fn removes_the_lock(simulation: &Simulation) -> bool {
    simulation.effects().any(|(_, effect)| {
        matches!(&effect.kind, EffectKind::Delete { path } if path.ends_with("index.lock"))
    })
}

fn skips_hooks(simulation: &Simulation, step: GitStep) -> bool {
    simulation
        .case
        .effects
        .iter()
        .any(|effect| effect.step == step.id && matches!(effect.kind, EffectKind::SkipHooks { .. }))
}

fn opens_an_editor(simulation: &Simulation, step: GitStep) -> bool {
    matches!(simulation.arguments_of(step), [_, options @ ..]
        if options.iter().all(|option| matches!(option.as_str(), "-a" | "--all" | "-q" | "--quiet")))
}

fn sets_an_identity(simulation: &Simulation) -> bool {
    simulation
        .case
        .effects
        .iter()
        .any(|effect| match &effect.kind {
            EffectKind::Run { arguments, .. } => arguments
                .iter()
                .any(|argument| argument.starts_with("user.email")),
            EffectKind::Assign { name, .. } => name == "GIT_COMMITTER_EMAIL" || name == "EMAIL",
            _ => false,
        })
}

/// Whether a merge would meet a file that isn't clean. A rebase refuses any change to a tracked file.
fn is_in_the_way(repository: &dyn RepositoryView, source: Option<&str>, rebase: bool) -> bool {
    let is_unsaved = |name: &Vec<u8>| {
        let state = repository.state(name);
        let is_ignored = state.ignored && state.index.is_none();
        !state.is_clean() && !is_ignored
    };
    if rebase {
        let changed = repository
            .touched(b"")
            .into_iter()
            .chain(repository.staged(b""));
        return repository.flag("rebase.autoStash") != Some(true)
            && changed.into_iter().any(|name| is_unsaved(&name));
    }
    let (Some(ours), Some(theirs)) = (
        repository.head(),
        source.and_then(|source| repository.resolve(source)),
    ) else {
        return false;
    };
    let base = repository.merge_base(ours, theirs);
    let base_tree = base.and_then(|base| repository.tree_of(base));
    let incoming = repository.changes(base_tree, repository.tree_of(theirs));
    // Only a fast-forward can do with staged changes.
    (base != Some(ours) && !repository.staged(b"").is_empty())
        || incoming.iter().any(|change| is_unsaved(&change.name))
}

/// The name that a pathspec stands for, if it is a plain path.
fn plain_name(
    repository: &dyn RepositoryView,
    step: GitStep,
    pathspec: &String,
) -> Option<Vec<u8>> {
    if !is_plain(pathspec) {
        return None;
    }
    let selection = repository.select(step.folder, std::slice::from_ref(pathspec));
    selection.scopes().pop().filter(|name| !name.is_empty())
}

/// `git add` adds nothing at all when one of its paths matches no file.
fn names_nothing(
    simulation: &Simulation,
    repository: &dyn RepositoryView,
    step: GitStep,
    pathspecs: &[String],
) -> bool {
    pathspecs.iter().any(|pathspec| {
        plain_name(repository, step, pathspec).is_some_and(|name| {
            let path = repository.path_of(&name);
            let is_made = simulation.effects().any(|(_, effect)| {
                matches!(&effect.kind, EffectKind::Write { path: made, .. }
                    if made.starts_with(&path) || path.starts_with(made))
            });
            !is_made
                && !simulation.observations.may_exist(&path)
                && repository.tracked(&name).is_empty()
        })
    })
}

/// Whether each pathspec matches something in the index when the step runs, unless an earlier step may change that.
fn are_tracked(
    simulation: &Simulation,
    repository: &dyn RepositoryView,
    step: GitStep,
    pathspecs: &[String],
) -> Option<bool> {
    let earlier = earlier_operations(simulation, repository, step);
    let mut are_all = Some(true);
    for pathspec in pathspecs {
        let Some(name) = plain_name(repository, step, pathspec) else {
            are_all = None;
            continue;
        };
        let path = repository.path_of(&name);
        let is_tracked = !repository.tracked(&name).is_empty();
        let may_change = earlier.iter().any(|operation| {
            let overlaps = operation.selection.scopes().iter().any(|scope| {
                let scope = repository.path_of(scope);
                scope.starts_with(&path) || path.starts_with(&scope)
            });
            overlaps
                && match operation.change {
                    FileChange::Commit { .. }
                    | FileChange::Export { .. }
                    | FileChange::Clean(_) => false,
                    FileChange::Stage(_) => !is_tracked,
                    _ => true,
                }
        });
        match (may_change, is_tracked) {
            (true, _) => are_all = None,
            (false, false) => return Some(false),
            (false, true) => {}
        }
    }
    are_all
}

/// Whether a file that `pathspecs` select differs when the step runs, unless earlier steps make that hard to tell.
pub fn differs(
    simulation: &Simulation,
    repository: &dyn RepositoryView,
    step: GitStep,
    pathspecs: &[String],
    comparison: Comparison,
) -> Option<bool> {
    let selection = repository.select(step.folder, pathspecs);
    let disk = simulation.case.disk;
    let changed = repository
        .touched(b"")
        .into_iter()
        .chain(repository.staged(b""));
    let mut files: Vec<_> = changed
        .map(|name| disk.file(&repository.path_of(&name)))
        .collect();
    if let Comparison::Status(reach) = comparison
        && reach > Reach::Tracked
    {
        let found = simulation.observations.unsaved_in(repository, b"", reach);
        files.extend(
            found
                .files
                .iter()
                .filter(|file| file.state.work == Work::Other)
                .cloned(),
        );
    }
    files.extend_from_slice(&simulation.unsaved);
    let has_difference = files.iter().any(|file| {
        let is_selected = file.in_repository.as_ref().is_some_and(|place| {
            place.repository.top() == repository.top() && selection.matches(&place.name)
        });
        is_selected && comparison.finds(&trace::versions_at(simulation, file, step.position))
    });
    if has_difference {
        return Some(true);
    }
    // Only the files that differ now were followed, and these steps can make others differ.
    let changes_files = simulation.effects().any(|(position, effect)| {
        position < step.position
            && matches!(&effect.kind, EffectKind::Write { path, .. } | EffectKind::Delete { path }
                if path.starts_with(repository.top()))
    });
    let changes_index = earlier_operations(simulation, repository, step)
        .iter()
        .any(|operation| match &operation.change {
            FileChange::MoveHead { to, mode } => {
                matches!(mode, ResetMode::Soft | ResetMode::Mixed)
                    && *to != FileSource::Tree(repository.head_tree())
            }
            FileChange::Restore(options) => options.source.is_some(),
            FileChange::Untrack { .. } | FileChange::Unstash { .. } => true,
            _ => false,
        });
    (!changes_files && !changes_index).then_some(false)
}

impl Comparison {
    fn finds(self, versions: &FileVersions) -> bool {
        let FileVersions {
            head, index, state, ..
        } = versions;
        let is_overlooked = index.is_none() || state.assumed || state.skipped;
        let work = if is_overlooked { index } else { &versions.work };
        match self {
            Self::Diff(Baseline::WorkToIndex) => work != index,
            Self::Diff(Baseline::WorkToHead) => work != head,
            Self::Diff(Baseline::IndexToHead) => index != head,
            Self::Status(reach) => {
                let needed = if state.ignored {
                    Reach::Ignored
                } else {
                    Reach::Untracked
                };
                let is_untracked = index.is_none() && versions.work.is_some();
                work != index || index != head || (is_untracked && reach >= needed)
            }
        }
    }
}
