//! The finish check. At the end of a turn or of a subagent's run, it states the facts that speak against "done", and
//! sends the agent back at most once for the same ones.
//!
//! It stands above the gate and the vote, and uses only the vote's local checks: no model and no network.

mod claim;
mod fact;
mod memory;
mod message;
mod removal;
mod required;
mod review;
mod turn;

use gateward_delegation::{Report, runs};
use gateward_journal::log::{Entry, Log};
use gateward_journal::store::fresh_id;
use gateward_model::{Action, Call, Decision, Event, EventKind, Verdict, debug};
use gateward_observe::Project;
use gateward_settings::Settings;

use fact::Fact;
use turn::Turn;

/// Adds the finish check's answer to the gate's `verdict`, if the event ends a turn or a subagent's run.
pub fn check(event: &Event, project: &Project, settings: &Settings, verdict: &mut Verdict) {
    let (EventKind::TurnEnd(ending) | EventKind::SubagentStop { ending, .. }) = &event.kind else {
        return;
    };
    let turn = Turn::new(event, ending, project, settings);
    let mut facts = Vec::from_iter(claim::check(&turn));
    facts.extend(review::check(&turn));
    facts.extend(required::check(&turn));

    let sends_back = event.can_send_back && memory::is_first_time(&turn, &facts);
    if sends_back {
        verdict.decision = Decision::Deny;
        let notes = std::mem::replace(&mut verdict.message, message::for_agent(&facts));
        if !notes.is_empty() {
            verdict.message.extend(["\n", &notes]);
        }
    } else if !facts.is_empty() {
        report(&turn, &facts, verdict);
    }
    if let Some(why) = turn.failure() {
        tell_user(
            &turn,
            verdict,
            &format!("Gateward (finish): a part of the check didn't run, as {why}."),
        );
    }
    if !facts.is_empty() {
        log(&turn, &facts, sends_back);
    }
    if let EventKind::SubagentStop { run, succeeded, .. } = &event.kind
        && !sends_back
    {
        let mut report = Report::of(&ending.message);
        let standing = facts.first().map(|fact| fact.summary.clone());
        if let Some(why) = standing.or_else(|| claim::unmended_failure(&turn)) {
            report.shortfall = Some(format!("Its subagent didn't pass the finish check: {why}."));
        }
        let ending = runs::Ending {
            succeeded: *succeeded,
            report,
        };
        for note in runs::stopped(event, run, ending, project, settings) {
            gateward_gate::hold_note(event, project, note);
        }
    }
}

/// The agent goes, and the facts stand. Whoever comes next hears of them: the user, or a subagent's lead.
fn report(turn: &Turn, facts: &[Fact], verdict: &mut Verdict) {
    let event = turn.event;
    let line = message::in_one_line(facts, turn.subagent().is_some());
    let has_heard = event.can_send_back && facts.iter().all(Fact::sends_back);
    if turn.subagent().is_some() || !has_heard {
        gateward_gate::hold_note(event, turn.project, line.clone());
    }
    if turn.subagent().is_none() {
        tell_user(turn, verdict, &line);
    }
}

/// Where the host has no way to the user, the agent's next event carries the line.
fn tell_user(turn: &Turn, verdict: &mut Verdict, line: &str) {
    if !turn.event.can_tell_user {
        return gateward_gate::hold_note(turn.event, turn.project, line.into());
    }
    if !verdict.for_user.is_empty() {
        verdict.for_user.push('\n');
    }
    verdict.for_user.push_str(line);
}

fn log(turn: &Turn, facts: &[Fact], sent_back: bool) {
    let decision = if sent_back {
        Decision::Deny
    } else {
        Decision::Note
    };
    let verdict = Verdict {
        decision,
        id: Some(fresh_id()),
        rulings: facts.iter().map(|fact| fact.ruling(decision)).collect(),
        ..Verdict::default()
    };
    let call = Call {
        id: None,
        tool: gateward_delegation::TURN_END.into(),
        action: Action::Other,
    };
    let entry = Entry::new(turn.event, &call, &[], turn.project, &verdict);
    if let Err(error) = Log::of(&turn.project.places).append(&entry, &turn.settings.log) {
        debug!("the finish check can't write the log: {error}");
    }
}
