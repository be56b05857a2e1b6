//! How each proposal would have done over the log.

use std::collections::HashSet;
use std::path::Path;

use gateward_delegation::team_files::Cue;
use gateward_journal::log::{Entry, Log};
use gateward_model::team::Lesson;
use gateward_model::{Action, Call, EffectKind};
use gateward_observe::Project;
use gateward_vote::matrix::{Remedy, Replay};
use jiff::Timestamp;

use super::candidate::{Candidate, Target};

struct Trial<'a> {
    candidate: &'a Candidate,
    /// The candidate's target as the hook would match it.
    lesson: Lesson,
    replay: Replay,
    told: HashSet<String>,
}

pub(super) fn over_the_log(
    project: &Project,
    since: Timestamp,
    candidates: &[Candidate],
) -> Vec<Replay> {
    let trial = |candidate| Trial {
        candidate,
        lesson: candidate.lesson(),
        replay: Replay::default(),
        told: HashSet::new(),
    };
    let mut trials: Vec<_> = candidates.iter().map(trial).collect();
    let (mut calls, mut conversations) = (0, HashSet::new());
    let log = Log::of(&project.places)
        .oldest_first(Some(since))
        .take_while(|_| !candidates.is_empty());
    for entry in log.filter(|entry| entry.project == project.root && entry.kind.is_call()) {
        let mut cue = Cue::default();
        let located = entry
            .rulings
            .iter()
            .filter_map(|ruling| Some(ruling.finding.location.as_ref()?.path.as_path()));
        for path in file_of(&entry).into_iter().chain(located) {
            cue.add_path(path.strip_prefix(&project.root).unwrap_or(path));
        }
        // Parsing is the cost, so only a command that holds a target's words is parsed.
        let may_match = |trial: &Trial| trial.may_match(&entry.summary);
        let steps = if file_of(&entry).is_none() && trials.iter().any(may_match) {
            steps(project, &entry.summary)
        } else {
            Vec::new()
        };
        steps
            .iter()
            .filter_map(|words| words.split_first())
            .for_each(|(program, rest)| cue.add_command(program, rest));
        trials
            .iter_mut()
            .filter(|trial| cue.trigger(&trial.lesson).is_some() || trial.is_among(&steps))
            .for_each(|trial| trial.count(&entry, &steps));
        calls += 1;
        conversations.insert(entry.conversation);
    }
    let total = |trial: &Trial| {
        if trial.candidate.remedy == Remedy::Lesson {
            conversations.len()
        } else {
            calls
        }
    };
    trials
        .iter()
        .map(|trial| Replay {
            total: total(trial),
            ..trial.replay
        })
        .collect()
}

impl Trial<'_> {
    fn may_match(&self, command: &str) -> bool {
        let stands_alone = |(at, word): (usize, &str)| {
            !command[..at].ends_with(char::is_alphanumeric)
                && !command[at + word.len()..].starts_with(char::is_alphanumeric)
        };
        let is_held = |word: &String| command.match_indices(word.as_str()).any(stands_alone);
        matches!(&self.candidate.target, Target::Command(words) if words.iter().all(is_held))
    }

    fn is_among(&self, steps: &[Vec<String>]) -> bool {
        matches!(&self.candidate.target, Target::Command(words) if steps.contains(words))
    }

    /// Counts a call that the candidate's target takes in.
    fn count(&mut self, entry: &Entry, steps: &[Vec<String>]) {
        let candidate = self.candidate;
        let stopped = entry.decision.stops()
            && entry
                .rulings
                .iter()
                .any(|ruling| ruling.finding.rule == candidate.rule);
        let recurred_there = candidate.occasions.contains(&entry.conversation);
        let (fires, justified) = match candidate.remedy {
            Remedy::Lesson => (self.told.insert(entry.conversation.clone()), recurred_there),
            Remedy::Rule => (entry.tool != "Read", stopped),
            Remedy::Exception => (
                stopped && (steps.is_empty() || self.is_among(steps)),
                recurred_there,
            ),
        };
        self.replay.fired += usize::from(fires);
        self.replay.needless += usize::from(fires && !justified);
    }
}

/// The file of a file tool's call, which the log has after the tool's name.
pub(super) fn file_of(entry: &Entry) -> Option<&Path> {
    entry
        .summary
        .strip_prefix(&entry.tool)?
        .strip_prefix(' ')
        .map(Path::new)
}

/// Each program that a command line runs, with its arguments.
pub(super) fn steps(project: &Project, command: &str) -> Vec<Vec<String>> {
    let call = Call {
        id: None,
        tool: String::new(),
        action: Action::Shell {
            command: command.into(),
        },
    };
    let runs = gateward_effects::effects(&call, &project.root, project)
        .into_iter()
        .filter_map(|effect| match effect.kind {
            EffectKind::Run { program, arguments } => Some([vec![program], arguments].concat()),
            _ => None,
        });
    runs.collect()
}
