//! The part of `destructive-shell` that guards programs which the agent didn't start.

use std::time::{Duration, SystemTime};

use gateward_model::text::{headline, some_of};
use gateward_model::{EffectKind, Finding, Process, RuleId, mask};

use super::{Case, Report};

/// With no record of a conversation, this call is its first, and only the hook's own shell is younger.
const HOOK_START_UP: Duration = Duration::from_millis(200);
const MAX_NAMED: usize = 3;
const MAX_COMMAND_LETTERS: usize = 60;

pub fn check(case: &Case, report: &mut Report) {
    let ended = case.effects.iter().filter_map(|effect| match &effect.kind {
        EffectKind::EndProcess(process) => Some((effect, process)),
        _ => None,
    });
    let ended: Vec<_> = ended.collect();
    if ended.is_empty() {
        return;
    }
    let began = conversation_start(case).unwrap_or_else(|| SystemTime::now() - HOOK_START_UP);
    for of_step in ended.chunk_by(|(one, _), (other, _)| one.step == other.step) {
        let older = of_step
            .iter()
            .filter(|(_, process)| process.started < began);
        let older: Vec<String> = older.map(|(_, process)| described(process)).collect();
        if !older.is_empty() {
            let reason = format!(
                "It would end what was running before this conversation began: {}.",
                some_of(&older, MAX_NAMED, ", ")
            );
            let fix =
                "End only what this conversation started, by its process id, or use another port.";
            report.ask(Finding::new(
                RuleId::DestructiveShell,
                &of_step[0].0.quote,
                reason,
                fix,
            ));
        }
    }
}

fn conversation_start(case: &Case) -> Option<SystemTime> {
    gateward_journal::conversation_start(case.project, &case.event.conversation)
}

fn described(process: &Process) -> String {
    let command = if process.command.is_empty() {
        &process.name
    } else {
        &process.command
    };
    format!(
        "`{}` (pid {})",
        headline(&mask::mask(command), MAX_COMMAND_LETTERS),
        process.id
    )
}
