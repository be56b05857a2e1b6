//! Lines for the agent and the user. Each goes out with this reply, or waits for the next one that can carry it.

use gateward_journal::notes::{self, MAX_HELD, Note};
use gateward_model::{Decision, Event, Verdict};
use gateward_observe::Project;

use super::{copies, message};

pub fn deliver(event: &Event, project: &Project, verdict: &mut Verdict, others: Vec<Note>) {
    let mut lines = Vec::new();
    let noted = verdict.rulings.iter();
    for ruling in noted
        .filter(|it| it.decision == Decision::Note)
        .take(MAX_HELD)
    {
        let line = message::note(&ruling.finding, project);
        if copies::is_note_on_loss(ruling) {
            // Of a call that doesn't run, nothing goes.
            if verdict.decision == Decision::Deny {
                continue;
            }
            lines.push(Note::ForUser { user: line.clone() });
        }
        lines.push(Note::ForAgent(line));
    }
    lines.extend(others);
    // The reason of a deny reaches the agent, but that of an ask only the user.
    let reaches_agent = verdict.decision == Decision::Deny
        || verdict.decision != Decision::Ask && event.can_carry_note;
    // A subagent shares its lead's conversation, but not its context.
    let state = match &event.subagent {
        Some(run) if event.pending_call().is_some() || event.can_carry_note => {
            project.conversation(&format!("{} {run:?}", event.conversation))
        }
        _ => project.conversation(&event.conversation),
    };
    if reaches_agent || event.can_tell_user {
        let mut waiting = notes::take(&state, |note| match note {
            Note::ForAgent(_) => reaches_agent,
            Note::ForUser { .. } => event.can_tell_user,
        });
        waiting.retain(|note| !lines.contains(note));
        lines.splice(..0, waiting);
    }
    let (mut for_agent, mut held) = (Vec::new(), Vec::new());
    for note in lines {
        match note {
            Note::ForAgent(line) if reaches_agent => for_agent.push(line),
            Note::ForUser { user } if event.can_tell_user => {
                let separator = if verdict.for_user.is_empty() {
                    ""
                } else {
                    "\n"
                };
                verdict.for_user.extend([separator, &user]);
            }
            note => held.push(note),
        }
    }
    notes::hold(&state, held);
    if verdict.decision.stops() {
        let lines = for_agent.iter().flat_map(|line| ["\n", line]);
        verdict.message.extend(lines);
    } else if for_agent.is_empty() {
        verdict.decision = Decision::Allow;
    } else {
        (verdict.decision, verdict.message) = (Decision::Note, for_agent.join("\n"));
    }
}
