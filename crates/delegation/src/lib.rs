//! Station, plans, synthesis, lens and repertoire: what the rules, the command line and MCP share.

pub mod activity;
pub mod aim;
pub mod board;
pub mod caller;
pub mod checkpoint;
mod complexity;
pub mod focus;
mod host_list;
pub mod matching;
mod pending_call;
pub mod plan;
mod planner;
pub mod planning;
mod report;
pub mod runs;
pub mod spawns;
pub mod station;
mod status;
pub mod teaching;
pub mod team_files;
pub mod told;

use std::time::{SystemTime, UNIX_EPOCH};

use crate::team_files::TriggerIndex;
pub use caller::Caller;
pub use complexity::{Complexity, Task};
use gateward_model::mask::mask;
use gateward_model::{Action, Decision, Event, EventKind, SessionStart, Verdict};
use gateward_observe::Project;
use gateward_settings::Settings;
pub use report::Report;
pub use status::Status;

pub use pending_call::PendingCall;

/// What the log has in place of a tool's name, for an answer of the finish check.
pub const TURN_END: &str = "the turn's end";

/// Sees every event once its verdict is settled, and returns context for the agent. It never denies, so state that
/// can't be written is passed over. A call that has yet to run comes with its `case`. A subagent's stop
/// comes through [`runs::stopped`], once the finish check has let it stop.
pub fn observe(
    event: &Event,
    case: Option<&PendingCall>,
    verdict: &Verdict,
    project: &Project,
    settings: &Settings,
) -> Vec<String> {
    if project.read_only {
        return Vec::new();
    }
    if is_compacted(event) {
        told::forget(event, project);
    }
    match &event.kind {
        EventKind::BeforeTool(call)
            if let Some(case) = case
                && verdict.decision != Decision::Deny =>
        {
            caller::announce(case);
            checkpoint::count(case);
            teaching::notice_edits(case);
            runs::start(case);
            host_list::record(event, call, project);
        }
        EventKind::AfterTool {
            call,
            succeeded,
            output,
            ..
        } => match &call.action {
            Action::Spawn { tasks } => {
                let ending = runs::Ending {
                    succeeded: *succeeded,
                    report: Report::of(output),
                };
                return runs::returned(event, call, tasks, ending, project, settings);
            }
            // Some hosts reveal a new todo's id only now.
            Action::Todos { replace: false, .. } if *succeeded => {
                host_list::record(event, call, project)
            }
            _ => {}
        },
        EventKind::SessionStart(_) | EventKind::Prompt(_) | EventKind::BeforeCompaction
            if event.subagent.is_none() =>
        {
            TriggerIndex::refresh(project);
            if matches!(
                event.kind,
                EventKind::Prompt(_) | EventKind::SessionStart(SessionStart::Resumed)
            ) {
                runs::interrupted(event, project, settings);
            }
            return station::heat(event, project, settings)
                .into_iter()
                .chain(focus::greet(event, project, settings))
                .collect();
        }
        _ => {}
    }
    Vec::new()
}

/// Whether this is the event at which the agent's context is cut down to a summary.
fn is_compacted(event: &Event) -> bool {
    match event.kind {
        EventKind::SessionStart(start) => start == SessionStart::Compacted,
        EventKind::BeforeCompaction => !event.behavior.starts_session_after_compaction,
        _ => false,
    }
}

/// Milliseconds since 1970.
type Time = u64;

const MINUTE: Time = 60_000;

fn now() -> Time {
    SystemTime::now()
        .duration_since(UNIX_EPOCH)
        .map_or(0, |since| since.as_millis() as Time)
}

fn hours(count: std::num::NonZeroU32) -> Time {
    Time::from(count.get()) * 60 * MINUTE
}

/// Text on one line, with its secrets masked and cut to whole words, fit to be stored or shown.
pub fn brief(text: &str, max_bytes: usize) -> String {
    // Masking comes first, because half a secret no longer looks like one.
    let line = mask(&text[..text.floor_char_boundary(16 << 10)])
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ");
    if line.len() <= max_bytes {
        return line;
    }
    let start = &line[..line.floor_char_boundary(max_bytes)];
    format!(
        "{}…",
        start.rsplit_once(' ').map_or(start, |(words, _)| words)
    )
}

/// One argument of a command that a denial suggests.
pub fn shell_word(text: &str) -> String {
    // A backquote would end the quotation that the command stands in.
    gateward_effects::quoted(&text.replace('`', ""))
}
