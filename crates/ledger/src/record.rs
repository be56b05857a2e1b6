//! From an event to the ledger's entries.

use std::io;
use std::iter::successors;
use std::path::Path;
use std::time::SystemTime;

use gateward_model::mask::mask;
use gateward_model::text::headline;
use gateward_model::{
    Action, Call, Effect, EffectKind, Event, EventKind, GitEffect, ResetMode, RuleId, StepId,
};
use gateward_observe::Project;
use gateward_observe::state::hash_of;
use gateward_settings::{CommandPattern, Level, Settings};

use crate::entry::{End, Entry, Kind, LedgerFile, RequiredStep, Start, time_of};
use crate::output::Outcome;
use crate::version::{Version, is_code};
use crate::{commands, output};

/// Of a call that writes more files, the rest are found by their times.
const MAX_EDITS: usize = 32;
const MAX_REQUIRED_STEPS: usize = 8;
const MAX_CALLERS: usize = 8;
const MAX_COMMAND_LETTERS: usize = 100;

/// Records a prompt, a call that may run, with its `effects`, or one that has returned.
pub fn record(
    event: &Event,
    effects: &[Effect],
    project: &Project,
    settings: &Settings,
) -> io::Result<()> {
    if !is_kept(event, project, settings) {
        return Ok(());
    }
    let kinds = match &event.kind {
        EventKind::BeforeTool(call) => before_call(call, effects, project, settings),
        EventKind::AfterTool {
            call,
            succeeded,
            output,
            ..
        } => Vec::from_iter(after_call(call, *succeeded, output)),
        EventKind::Prompt(prompt) if event.subagent.is_none() => {
            let kinds = [Kind::Turn].into_iter().chain(pasted_run(prompt));
            append(event, project, kinds.collect())?;
            return LedgerFile::of(project, &event.conversation).trim();
        }
        _ => Vec::new(),
    };
    append(event, project, kinds)
}

fn is_kept(event: &Event, project: &Project, settings: &Settings) -> bool {
    !project.read_only
        && (settings.level(RuleId::Finish, event.host) != Some(Level::Off)
            || required(settings).next().is_some())
}

/// The commands that team rules require.
fn required(settings: &Settings) -> impl Iterator<Item = &CommandPattern> {
    settings.team_rules.iter().flat_map(|rule| &rule.requires)
}

fn append(event: &Event, project: &Project, kinds: Vec<Kind>) -> io::Result<()> {
    if kinds.is_empty() {
        return Ok(());
    }
    let at = time_of(SystemTime::now());
    let subagent = event
        .subagent
        .as_ref()
        .map(|run| run.id.clone().unwrap_or_default());
    let entry = |kind| Entry {
        at,
        subagent: subagent.clone(),
        kind,
    };
    let entries: Vec<Entry> = kinds.into_iter().map(entry).collect();
    LedgerFile::of(project, &event.conversation).append(&entries)
}

/// The entries stand in the order of the call's steps, so an edit after the tests in one line comes after their run.
fn before_call(
    call: &Call,
    effects: &[Effect],
    project: &Project,
    settings: &Settings,
) -> Vec<Kind> {
    let home = &project.places.home;
    let excepted = settings
        .rules
        .get(&RuleId::Finish)
        .map_or(&[][..], |rule| &rule.except_commands);
    let mut start = Start {
        call: identity(call),
        ..Start::default()
    };
    let mut kinds = Vec::new();
    // Where among `kinds` the run belongs, once a step is known to be one.
    let mut position = None;
    let mut runs_a_program = false;
    let mut edits = 0;
    for effect in effects {
        match &effect.kind {
            EffectKind::Run { program, arguments } => {
                let matches = |pattern: &CommandPattern| pattern.matches(program, arguments, home);
                let is_excepted = excepted.iter().any(matches);
                start.may_fail |= is_excepted;
                runs_a_program |= !commands::only_views(program, arguments);
                if start.tests.is_none()
                    && (is_excepted || commands::runs_tests(program, arguments))
                {
                    start.tests = Some(shown(&format!("{program} {}", arguments.join(" "))));
                    position = Some(kinds.len());
                } else if commands::formats(program, arguments) {
                    kinds.push(Kind::Format);
                }
                if start.required.len() < MAX_REQUIRED_STEPS && required(settings).any(matches) {
                    start.required.push(RequiredStep {
                        program: program.clone(),
                        arguments: arguments.iter().map(|word| mask(word).into()).collect(),
                        status_is_hidden: hides_status(call, effects, effect),
                    });
                    position.get_or_insert(kinds.len());
                }
            }
            EffectKind::Write { path, .. } if is_log(path) => {
                start.log = path.file_name().map(|name| name.to_string_lossy().into());
            }
            EffectKind::Write { path, .. } | EffectKind::Delete { path }
                if edits < MAX_EDITS && path.starts_with(&project.root) =>
            {
                edits += 1;
                start.may_fail |= start.tests.is_some() && is_code(path);
                kinds.push(Kind::Edit {
                    path: path.clone(),
                    before: Version::of(path),
                });
            }
            EffectKind::Git {
                effect: GitEffect::Commit { .. },
                ..
            } => kinds.push(Kind::Format),
            EffectKind::Git { folder, effect } if replaces_code(folder, effect) => {
                start.may_fail |= start.tests.is_some();
                kinds.push(Kind::Checkout);
            }
            _ => {}
        }
    }
    if position.is_some() || runs_a_program {
        kinds.insert(position.unwrap_or(kinds.len()), Kind::Start(start));
    }
    kinds.dedup_by(|one, other| matches!((one, other), (Kind::Format, Kind::Format)));
    kinds
}

fn after_call(call: &Call, succeeded: bool, output: &str) -> Option<Kind> {
    let command = match &call.action {
        Action::Shell { command } | Action::PowerShell { command } => Some(command),
        Action::Spawn { tasks } => {
            let mut texts = tasks
                .iter()
                .map(|task| task.prompt.as_str())
                .chain([output]);
            return texts
                .any(|text| text.contains("test") || text.contains("Test"))
                .then_some(Kind::Delegated);
        }
        // These may fetch a background command's output, or be a test runner's own tool.
        Action::Other | Action::Script { .. } | Action::Mcp { .. } => None,
        _ => return None,
    };
    let reading = output::read(output);
    if command.is_none() && reading.is_none() {
        return None;
    }
    Some(Kind::End(End {
        call: identity(call),
        succeeded,
        command: match (command, &reading) {
            (Some(command), Some(_)) => Some(shown(command)),
            _ => None,
        },
        reading,
    }))
}

/// The user may run the tests and paste what they printed. A failure there is the turn's task, and no run of its own.
fn pasted_run(prompt: &str) -> Option<Kind> {
    let reading = output::read(prompt)?;
    if reading.outcome != Outcome::Passed || !reading.is_distinctive {
        return None;
    }
    Some(Kind::End(End {
        call: 0,
        succeeded: true,
        reading: Some(reading),
        command: None,
    }))
}

/// The same before and after the call.
fn identity(call: &Call) -> u64 {
    match &call.id {
        Some(id) => hash_of(id),
        None => hash_of(&call.action),
    }
}

fn shown(command: &str) -> String {
    headline(&mask(command), MAX_COMMAND_LETTERS)
}

fn is_log(path: &Path) -> bool {
    path.extension()
        .is_some_and(|ending| ending == "log" || ending == "out")
}

fn replaces_code(folder: &Path, effect: &GitEffect) -> bool {
    let is_other_file = |name: &String| !is_code(name.as_ref()) && folder.join(name).is_file();
    match effect {
        GitEffect::Checkout { words: names, .. } | GitEffect::Restore { paths: names, .. } => {
            names.is_empty() || !names.iter().all(is_other_file)
        }
        GitEffect::Switch { target, .. } => target.is_some(),
        GitEffect::Reset { mode, .. } => !matches!(mode, ResetMode::Soft | ResetMode::Mixed),
        GitEffect::Stash { .. }
        | GitEffect::Unstash { .. }
        | GitEffect::Integrate { .. }
        | GitEffect::Abort => true,
        _ => false,
    }
}

/// Whether the call could succeed although this step fails, as in `lint | tail`, `lint || true` and `lint; echo done`:
/// some later step runs that doesn't wait for its success.
fn hides_status(call: &Call, effects: &[Effect], run: &Effect) -> bool {
    if matches!(&call.action, Action::Shell { command } if command.contains("pipefail")) {
        return false;
    }
    let caller_of = |step: &StepId| effects.iter().find(|effect| effect.step == *step)?.caller;
    let callers = |effect: &Effect| successors(effect.caller, caller_of).take(MAX_CALLERS);
    let outermost = callers(run).last().unwrap_or(run.step);
    effects.iter().any(|later| {
        let mut outcomes = later.branch.0.iter();
        matches!(&later.kind, EffectKind::Run { program, .. } if program != "exit")
            && later.step > run.step
            && !outcomes.any(|outcome| outcome.succeeded && outcome.step >= outermost)
            && !callers(later).any(|caller| caller == run.step)
    })
}
