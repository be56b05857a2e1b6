//! Context for the agent. It goes out with this reply, or waits for the next one that can carry it.

use gateward_model::{Decision, Event, Verdict};
use gateward_observe::Project;
use gateward_observe::state::Stored;
use serde::{Deserialize, Serialize};

use super::message;

/// The oldest go first, on a host none of whose events can carry a note.
const MAX_HELD: usize = 8;

#[derive(Default, Serialize, Deserialize)]
struct Held(Vec<String>);

impl Stored for Held {
    const FILE: &'static str = "notes.v1.json";
}

pub fn deliver(event: &Event, project: &Project, verdict: &mut Verdict, context: Vec<String>) {
    let noted = verdict
        .rulings
        .iter()
        .filter(|ruling| ruling.decision == Decision::Note)
        .take(MAX_HELD);
    let mut notes: Vec<String> = noted
        .map(|ruling| message::note(&ruling.finding, project))
        .chain(context)
        .collect();
    // The reason of a deny reaches the agent, but that of an ask only the user.
    let carries = verdict.decision == Decision::Deny
        || verdict.decision != Decision::Ask && event.can_carry_note;
    if !carries && notes.is_empty() {
        return;
    }
    // A subagent shares its lead's conversation, but not its context.
    let shelf = match event
        .subagent
        .as_ref()
        .filter(|_| event.pending_call().is_some() || event.can_carry_note)
    {
        Some(run) => project.conversation(&format!("{} {run:?}", event.conversation)),
        None => project.conversation(&event.conversation),
    };
    let held = shelf.document::<Held>();
    if !carries {
        held.update(|Held(waiting)| {
            waiting.retain(|note| !notes.contains(note));
            waiting.append(&mut notes);
            waiting.drain(..waiting.len().saturating_sub(MAX_HELD));
        })
        .ok();
    } else if let Some(Held(mut waiting)) = held.take() {
        waiting.retain(|note| !notes.contains(note));
        notes.splice(..0, waiting);
    }
    if verdict.decision.stops() {
        verdict.message.extend(
            notes
                .iter()
                .filter(|_| carries)
                .flat_map(|note| ["\n", note]),
        );
    } else if carries && !notes.is_empty() {
        (verdict.decision, verdict.message) = (Decision::Note, notes.join("\n"));
    } else {
        verdict.decision = Decision::Allow;
    }
}
