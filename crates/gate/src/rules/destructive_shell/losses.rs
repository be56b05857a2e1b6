//! What would be lost, in words.

use std::collections::BTreeMap;
use std::path::PathBuf;

use gateward_journal::store::Keep;
use gateward_model::text::counted;
use gateward_model::{EffectKind, Finding};
use gateward_observe::Project;
use gateward_observe::git::{Observed, Rescue};

use super::{RULE, Step};
use crate::rules::{Case, Report};

/// A message names this many of each kind, and counts the rest.
const MAX_NAMED: usize = 3;

pub enum Loss {
    File(Observed),
    Staged(PathBuf),
    Commits {
        name: String,
        count: usize,
        subject: String,
    },
    Stash(String),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Changed,
    Staged,
    Untracked,
    Ignored,
    Outside,
    Commits,
    Stash,
}

#[derive(Default)]
pub struct Losses {
    losses: Vec<(Step, Loss)>,
    keeps: Vec<(Step, Keep)>,
}

impl Losses {
    pub fn add(&mut self, step: Step, loss: Loss) {
        let is_told = |(_, last): &(Step, Loss)| matches!((last, &loss), (Loss::File(file), Loss::Staged(path)) if file.path == *path);
        if !self.losses.last().is_some_and(is_told) {
            self.losses.push((step, loss));
        }
    }

    /// Whether the verdict is so clear that no more files need be read to rule them out.
    pub fn are_many(&self) -> bool {
        self.losses.len() >= 50
    }

    /// Leaves only the copies of what this step would destroy.
    pub fn spare(&mut self, step: Step) {
        self.losses.retain(|(lost_at, _)| *lost_at != step);
    }

    pub fn keep(&mut self, step: Step, keep: Keep) {
        self.keeps.push((step, keep));
    }

    pub fn keep_git(&mut self, step: Step, rescue: Option<Rescue>) {
        self.keeps
            .extend(rescue.map(|rescue| (step, Keep::Git(rescue))));
    }

    /// Gives one finding for each part of the call that would destroy something.
    pub fn report(mut self, case: &Case, report: &mut Report) {
        for (step, keep) in self.keeps {
            report.keep(&case.effects[step].quote, [keep]);
        }
        self.losses.retain(|(_, loss)| {
            loss.path()
                .is_none_or(|path| !case.settings.excepts_path(RULE.id, case.project, path))
        });
        self.losses.sort_by_key(|(step, _)| *step);
        for losses in self
            .losses
            .chunk_by(|(one, _), (other, _)| case.effects[*one].quote == case.effects[*other].quote)
        {
            let effect = &case.effects[losses[0].0];
            let mut kinds: BTreeMap<Kind, Vec<&Loss>> = BTreeMap::new();
            losses
                .iter()
                .for_each(|(_, loss)| kinds.entry(loss.kind()).or_default().push(loss));
            let lost: Vec<_> = kinds
                .iter()
                .map(|(kind, losses)| kind.clause(losses, case.project))
                .collect();
            let lost = lost.join("; ");
            report.ask(match &effect.kind {
                EffectKind::DestroyUnknown { what, unknown, .. } => {
                    let mut finding = unknown_target(&effect.quote, what, unknown);
                    finding.reason += &format!(" That could take {lost}.");
                    finding
                }
                kind => {
                    let verb = if matches!(kind, EffectKind::Write { .. }) {
                        "overwrite"
                    } else {
                        "discard"
                    };
                    let fix = safe_way(kinds.into_keys().collect(), losses.len());
                    Finding::new(
                        RULE.id,
                        &effect.quote,
                        format!("It would {verb} {lost}."),
                        fix,
                    )
                }
            });
        }
    }
}

impl Loss {
    fn path(&self) -> Option<&PathBuf> {
        match self {
            Self::File(Observed { path, .. }) | Self::Staged(path) => Some(path),
            _ => None,
        }
    }

    fn kind(&self) -> Kind {
        match self {
            Self::File(file) if file.repository.is_none() => Kind::Outside,
            Self::File(file) if file.state.index.is_some() => Kind::Changed,
            Self::File(file) if file.state.ignored => Kind::Ignored,
            Self::File(_) => Kind::Untracked,
            Self::Staged(_) => Kind::Staged,
            Self::Commits { .. } => Kind::Commits,
            Self::Stash(_) => Kind::Stash,
        }
    }

    fn name(&self, project: &Project) -> String {
        match self {
            Self::File(file) => {
                project.display(&file.path) + &changed_lines(file).unwrap_or_default()
            }
            Self::Staged(path) => project.display(path),
            Self::Commits {
                name,
                count,
                subject,
            } => {
                let newest = if *count > 1 { "up to " } else { "" };
                format!(
                    "{} that only {name} has ({newest}{subject:?})",
                    counted(*count, "commit")
                )
            }
            Self::Stash(message) => format!("{message:?}"),
        }
    }
}

impl Kind {
    fn clause(self, losses: &[&Loss], project: &Project) -> String {
        let mut names: Vec<_> = losses
            .iter()
            .take(MAX_NAMED)
            .map(|loss| loss.name(project))
            .collect();
        names.extend(
            (losses.len() > MAX_NAMED).then(|| format!("{} more", losses.len() - MAX_NAMED)),
        );
        let last = names.pop().unwrap_or_default();
        let list = if names.is_empty() {
            last
        } else {
            format!("{} and {last}", names.join(", "))
        };
        let (files, stashes) = if losses.len() == 1 {
            ("file", "stash")
        } else {
            ("files", "stashes")
        };
        match self {
            Self::Changed => format!("uncommitted changes in {list}"),
            Self::Staged => format!("the staged changes to {list}"),
            Self::Untracked => format!("the untracked {files} {list}"),
            Self::Ignored => format!("the ignored {files} {list}, which no build makes"),
            Self::Outside => format!("{list}, which no repository holds"),
            Self::Commits => list,
            Self::Stash => format!("the {stashes} {list}"),
        }
    }
}

fn changed_lines(file: &Observed) -> Option<String> {
    let repository = file
        .repository
        .as_ref()
        .filter(|_| file.state.index.is_some())?;
    match repository.changed_lines(repository.name_of(&file.path)?, file.state.head?)? {
        (0, 0) => None,
        (added, 0) => Some(format!(" (+{added})")),
        (0, removed) => Some(format!(" (-{removed})")),
        (added, removed) => Some(format!(" (+{added} -{removed})")),
    }
}

fn safe_way(kinds: Vec<Kind>, count: usize) -> String {
    let way = match kinds[..] {
        [.., Kind::Changed | Kind::Staged] => {
            return "To keep them: git stash, then run it again.".into();
        }
        [.., Kind::Untracked] => "git stash -u, then run it again",
        [Kind::Commits] => {
            return "To keep them: push them or give them another branch, then run it again."
                .into();
        }
        [Kind::Changed | Kind::Staged, Kind::Commits] => {
            "git stash and git branch backup, then run it again"
        }
        [Kind::Stash] => "git stash apply and commit, then run it again",
        [.., Kind::Commits | Kind::Stash] => {
            "move the folder aside instead, or push all that it holds"
        }
        _ if count == 1 => "copy it elsewhere first, or move it aside instead",
        _ => "copy them elsewhere first, or name only what may go",
    };
    format!("To keep {}: {way}.", if count == 1 { "it" } else { "them" })
}

pub fn unknown_target(quote: &str, what: &str, unknown: &str) -> Finding {
    let reason = format!(
        "It would {what}. The target depends on {unknown}, which can't be known before it runs."
    );
    Finding::new(
        RULE.id,
        quote,
        reason,
        "Print the targets first, then name them in the command.",
    )
}
