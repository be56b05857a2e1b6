//! What would be lost, in words for a person who has not followed the conversation.

mod advice;

use std::collections::BTreeMap;

use gateward_model::repository::{DiskView, ObservedFile};
use gateward_model::text::{counted, headline};
use gateward_model::{Decision, Effect, EffectKind, Owner, Unknown};

pub use self::advice::free_ref_name;
use crate::Objection;
use crate::losses::{Loss, Subject};
use crate::observations::Observations;

/// A message names this many of each kind, and counts the rest.
const MAX_NAMED: usize = 3;
const MAX_QUOTED_LETTERS: usize = 80;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Changed,
    Lines,
    Staged,
    Untracked,
    Ignored,
    Outside,
    Commits,
    Stash,
    Unreadable,
}

pub fn unknown_target(what: &str, unknown: &str) -> Objection {
    let reason = format!(
        "It would {what}. The target depends on {unknown}, which can't be known before it runs."
    );
    Objection::new(
        reason,
        "Print the targets first, then name them in the command.",
    )
}

pub fn unreadable_repository(unknown: &Unknown) -> Objection {
    Objection::new(
        format!("It can discard work, and there is no telling whether it would: {unknown}."),
        "Look at what `git status` and `git fsck` say first.",
    )
}

/// The losses of one step, which all have this decision.
pub fn of_losses(
    observations: &Observations,
    effect: &Effect,
    decision: Decision,
    losses: &[Loss],
) -> Objection {
    let case = observations.case;
    let mut groups: BTreeMap<(Kind, String), Vec<&Subject>> = BTreeMap::new();
    for loss in losses {
        let key = (Kind::of(&loss.subject), whose(&loss.owner));
        groups.entry(key).or_default().push(&loss.subject);
    }
    let clauses = groups
        .iter()
        .map(|((kind, whose), subjects)| kind.clause(subjects, case.disk) + whose);
    let lost = Vec::from_iter(clauses).join("; ");

    if let EffectKind::DestroyUnknown { what, unknown, .. } = &effect.kind {
        let mut objection = unknown_target(what, unknown);
        objection.reason += &format!(" That could take {lost}.");
        return objection;
    }
    let (would, does) = match effect.kind {
        EffectKind::Write { .. } => ("overwrite", "overwrites"),
        _ => ("discard", "discards"),
    };
    let mut reason = match decision.stops() {
        true => format!("It would {would} {lost}."),
        false => format!("This call {does} {lost}."),
    };
    let mut failed_saves = losses.iter().map(|loss| loss.failed_save.as_ref());
    if let Some(Some(save)) = failed_saves.next()
        && failed_saves.all(|save| save.is_some())
    {
        let step = headline(&case.effects[save.position].quote, MAX_QUOTED_LETTERS);
        reason += &format!(
            " That happens if `{step}` fails, which it may: {}.",
            save.why
        );
    }
    match decision.stops() {
        true => Objection::new(reason, advice::to_keep(observations, effect, losses)),
        false => Objection::new(reason, ""),
    }
}

/// The user's own work needs no word.
fn whose(owner: &Owner) -> String {
    match owner {
        Owner::User | Owner::ThisTurn => String::new(),
        Owner::Program => " (changed while one of this conversation's programs ran)".into(),
        Owner::EarlierTurn => " (an agent's work of an earlier turn)".into(),
        Owner::OtherConversation { task } => format!(
            " (the work of another running conversation, whose task is {:?})",
            headline(task, MAX_QUOTED_LETTERS)
        ),
    }
}

impl Kind {
    fn of(subject: &Subject) -> Self {
        match subject {
            Subject::File(lost) if lost.file.in_repository.is_none() => Self::Outside,
            Subject::File(lost) if lost.file.state.index.is_some() => Self::Changed,
            Subject::File(lost) if lost.file.state.ignored => Self::Ignored,
            Subject::File(_) => Self::Untracked,
            Subject::Staged(_) => Self::Staged,
            Subject::Lines(..) => Self::Lines,
            Subject::Commits { .. } => Self::Commits,
            Subject::Stash { .. } => Self::Stash,
            Subject::Unreadable { .. } => Self::Unreadable,
        }
    }

    fn clause(self, subjects: &[&Subject], disk: &dyn DiskView) -> String {
        let named = subjects.iter().take(MAX_NAMED);
        let mut names: Vec<_> = named.map(|subject| name(subject, disk)).collect();
        if subjects.len() > MAX_NAMED {
            names.push(format!("{} more", subjects.len() - MAX_NAMED));
        }
        let mut list = names.pop().unwrap_or_default();
        if !names.is_empty() {
            list = format!("{} and {list}", names.join(", "));
        }
        let (files, stashes) = match subjects.len() {
            1 => ("file", "stash"),
            _ => ("files", "stashes"),
        };
        match self {
            Self::Changed => format!("uncommitted changes in {list}"),
            Self::Staged => format!("the staged changes to {list}"),
            Self::Untracked => format!("the untracked {files} {list}"),
            Self::Ignored => format!("the ignored {files} {list}, which no build makes"),
            Self::Outside => format!("{list}, which no repository holds"),
            Self::Lines | Self::Commits => list,
            Self::Stash => format!("the {stashes} {list}"),
            Self::Unreadable => format!("whatever is in {list}"),
        }
    }
}

fn name(subject: &Subject, disk: &dyn DiskView) -> String {
    match subject {
        Subject::File(lost) => {
            disk.display(&lost.file.path) + &changed_lines(&lost.file).unwrap_or_default()
        }
        Subject::Staged(lost) => disk.display(&lost.file.path),
        Subject::Lines(lost, lines) => {
            let share = match (lines.count, lines.unsaved) {
                (1, 1) => "the only unsaved line".into(),
                (count, unsaved) if count == unsaved => {
                    format!("all {}", counted(count, "unsaved line"))
                }
                (count, unsaved) => format!("{count} of the {}", counted(unsaved, "unsaved line")),
            };
            format!("{share} of {}", disk.display(&lost.file.path))
        }
        Subject::Commits {
            repository,
            name,
            newest,
            count,
            ..
        } => {
            let up_to = if *count > 1 { "up to " } else { "" };
            let subject = repository.subject(*newest);
            format!(
                "{} that only {name} has ({up_to}{subject:?})",
                counted(*count, "commit")
            )
        }
        Subject::Stash { stash, .. } => format!("{:?}", stash.message),
        Subject::Unreadable { path, why } => format!("{} ({why})", disk.display(path)),
    }
}

fn changed_lines(file: &ObservedFile) -> Option<String> {
    let place = file.in_repository.as_ref()?;
    let head = file.state.index.and(file.state.head)?;
    match place.repository.changed_lines(&place.name, head)? {
        (0, 0) => None,
        (added, 0) => Some(format!(" (+{added})")),
        (0, removed) => Some(format!(" (-{removed})")),
        (added, removed) => Some(format!(" (+{added} -{removed})")),
    }
}
