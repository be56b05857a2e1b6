//! What the gate keeps stopping, and what the user keeps approving.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use gateward_delegation::TURN_END;
use gateward_journal::log::{Entry, EntryKind, Log};
use gateward_model::mask::MASK;
use gateward_model::{Decision, RuleId, Ruling};
use gateward_observe::Project;
use gateward_vote::matrix::Remedy;
use jiff::Timestamp;

use super::candidate::{Candidate, Target};
use super::replay::{file_of, steps};
use crate::replay::judge::ABOUT_PROCESS;

const MAX_STOPS: usize = 10_000;
/// Their first argument is a file, and no subcommand.
const FILE_PROGRAMS: [&str; 9] = [
    "rm", "mv", "cp", "cat", "rmdir", "find", "rsync", "tee", "shred",
];

struct Stop {
    conversation: String,
    ruling: Ruling,
    target: Target,
}

/// Stops by rule and by what makes them alike, newest first.
type Groups = BTreeMap<(String, Target), Vec<Stop>>;

pub(super) fn candidates(project: &Project, since: Timestamp) -> Vec<Candidate> {
    let log = Log::of(&project.places)
        .notable_newest_first()
        .take_while(|entry| entry.time >= since);
    let (mut approved_ids, mut mistakes, mut approvals) =
        (HashSet::new(), Groups::new(), Groups::new());
    for entry in log
        .filter(|entry| entry.project == project.root && entry.tool != TURN_END)
        .take(MAX_STOPS)
    {
        let is_approval = entry.kind == EntryKind::Approval;
        if is_approval {
            approved_ids.insert(entry.id.clone());
        } else if !entry.decision.stops() || approved_ids.contains(&entry.id) {
            continue;
        }
        let mut counted = HashSet::new();
        for stop in entry
            .rulings
            .iter()
            .filter_map(|ruling| Stop::read(project, &entry, ruling))
        {
            let (groups, likeness) = if is_approval {
                (&mut approvals, stop.target.clone())
            } else {
                (&mut mistakes, stop.likeness())
            };
            let key = (stop.ruling.finding.rule.clone(), likeness);
            if counted.insert(key.clone()) {
                groups.entry(key).or_default().push(stop);
            }
        }
    }
    let lessons = mistakes
        .iter()
        .flat_map(|((rule, _), stops)| against_mistake(rule, stops));
    lessons
        .chain(
            approvals
                .iter()
                .filter_map(|((rule, target), stops)| exception(rule, target, stops)),
        )
        .collect()
}

impl Stop {
    fn read(project: &Project, entry: &Entry, ruling: &Ruling) -> Option<Self> {
        let finding = &ruling.finding;
        if !ruling.decision.stops()
            || finding
                .rule
                .parse()
                .is_ok_and(|rule| ABOUT_PROCESS.contains(&rule))
        {
            return None;
        }
        let target = match finding
            .location
            .as_ref()
            .map(|at| at.path.as_path())
            .or_else(|| file_of(entry))
        {
            Some(path) => Target::Path(
                project
                    .root
                    .join(path)
                    .strip_prefix(&project.root)
                    .ok()?
                    .to_str()?
                    .into(),
            ),
            // The last step is the program behind any wrapper, or the end of a pipe.
            None => Target::Command(steps(project, &finding.quote).pop()?),
        };
        Some(Self {
            conversation: entry.conversation.clone(),
            ruling: ruling.clone(),
            target,
        })
    }

    /// A program with its subcommand, or for a flaw in code, the language.
    fn likeness(&self) -> Target {
        match &self.target {
            Target::Command(words) => {
                let has_subcommand = matches!(&words[..], [program, first, ..]
                    if !FILE_PROGRAMS.contains(&program.as_str()) && first.bytes().all(|it| it.is_ascii_lowercase()));
                Target::Command(
                    words
                        .iter()
                        .take(1 + usize::from(has_subcommand))
                        .cloned()
                        .collect(),
                )
            }
            Target::Path(path) if self.ruling.finding.location.is_some() => Target::Path(
                path.rsplit_once('.')
                    .map_or(path.as_str(), |(_, extension)| extension)
                    .into(),
            ),
            file => file.clone(),
        }
    }
}

/// The narrowest target that takes in all of these stops.
fn shared_target(latest: &Stop, stops: &[Stop]) -> Target {
    match &latest.target {
        Target::Command(words) => {
            let in_all = |word: &String| {
                stops.iter().all(
                    |stop| matches!(&stop.target, Target::Command(other) if other.contains(word)),
                )
            };
            // A lesson is shared, so it takes no path of this machine.
            let is_portable = |word: &String| {
                !word.starts_with('/')
                    && !word.contains(MASK)
                    && !word.contains(char::is_whitespace)
            };
            Target::Command(
                words
                    .iter()
                    .filter(|word| in_all(word) && is_portable(word))
                    .take(6)
                    .cloned()
                    .collect(),
            )
        }
        Target::Path(_) if latest.ruling.finding.location.is_some() => {
            let paths: Vec<_> = stops
                .iter()
                .map(|stop| PathBuf::from(stop.target.shown()))
                .collect();
            Target::covering(&paths.iter().map(Path::new).collect::<Vec<_>>())
        }
        file => file.clone(),
    }
}

fn against_mistake(rule: &str, stops: &[Stop]) -> Vec<Candidate> {
    let Some(latest) = stops.first() else {
        return Vec::new();
    };
    let (target, count) = (shared_target(latest, stops), stops.len());
    let (shown, is_command) = (target.shown(), matches!(target, Target::Command(_)));
    let subject = if is_command {
        format!("`{shown}`")
    } else {
        format!("work on `{shown}`")
    };
    let propose = |remedy, advice: String| {
        Candidate::new(
            remedy,
            rule,
            target.clone(),
            stops.iter().map(|stop| stop.conversation.clone()),
        )
        .saying(
            format!("Gateward has stopped {subject} {count} times ({rule})."),
            advice,
        )
    };
    let advice = advice(rule);
    let mut candidates = vec![propose(Remedy::Lesson, advice.clone())];
    // A question that is asked again and again can become a plain no.
    if is_command
        && count >= 5
        && stops
            .iter()
            .all(|stop| stop.ruling.decision == Decision::Ask)
    {
        candidates.push(propose(
            Remedy::Rule,
            format!("Don't run `{shown}` in this project. {advice}"),
        ));
    }
    candidates
}

/// A lesson fires on calls that no stop has seen, so it takes nothing from a stop's message, whose files and facts are
/// that one call's.
fn advice(rule: &str) -> String {
    let advice = match rule.parse() {
        Ok(RuleId::DestructiveShell) => {
            "First make sure that nothing it would destroy is the only copy."
        }
        Ok(RuleId::TypeEscape) => {
            "In code that you write there, give real types, and mend a type error instead of silencing it."
        }
        Ok(RuleId::DynamicCode) => "In code that you write there, don't run text as code.",
        Ok(RuleId::Placeholder) => "In code that you write there, leave no placeholder.",
        Ok(RuleId::SwallowedError) => {
            "In code that you write there, handle each error or pass it on."
        }
        Ok(RuleId::Secrets) => "Keep the values of secrets out of output, commits and uploads.",
        Ok(RuleId::RemoteCode) => "Read a download before you run it.",
        Ok(RuleId::SkippedHooks) => "Let the repository's hooks run.",
        _ => return format!("`gateward explain {rule}` says what to avoid."),
    };
    advice.into()
}

fn exception(rule: &str, target: &Target, approvals: &[Stop]) -> Option<Candidate> {
    let shown = target.shown();
    // As a pattern, a wildcard or a masked secret would let more through than was approved.
    if rule.parse::<RuleId>().ok()? == RuleId::SelfProtection
        || shown.contains(['*', '?', '[', '{'])
    {
        return None;
    }
    let title = format!(
        "You have approved `{shown}` {} times ({rule}).",
        approvals.len()
    );
    let conversations = approvals.iter().map(|stop| stop.conversation.clone());
    Some(Candidate::new(Remedy::Exception, rule, target.clone(), conversations).saying(title, ""))
}
