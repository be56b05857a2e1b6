//! Lines that wait for the next event of a conversation that can carry them.

use gateward_observe::state::{StateFolder, Stored};
use serde::{Deserialize, Serialize};

/// The oldest go first, on a host none of whose events can carry a note.
pub const MAX_HELD: usize = 8;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Note {
    ForAgent(String),
    ForUser { user: String },
}

#[derive(Default, Serialize, Deserialize)]
struct Held(Vec<Note>);

impl Stored for Held {
    const FILE: &'static str = "notes.v1.json";
}

pub fn hold(conversation: &StateFolder, mut notes: Vec<Note>) {
    if notes.is_empty() {
        return;
    }
    let held = conversation.document().update(|Held(waiting)| {
        waiting.retain(|note| !notes.contains(note));
        waiting.append(&mut notes);
        waiting.drain(..waiting.len().saturating_sub(MAX_HELD));
    });
    if let Err(error) = held {
        gateward_model::debug!("a note could not be held: {error}");
    }
}

/// Takes out the notes that an event can deliver. With none of them, nothing is written.
pub fn take(conversation: &StateFolder, can_deliver: impl Fn(&Note) -> bool) -> Vec<Note> {
    let document = conversation.document::<Held>();
    if !document.read().0.iter().any(&can_deliver) {
        return Vec::new();
    }
    let Held(waiting) = document.take().unwrap_or_default();
    let (taken, left) = waiting.into_iter().partition(can_deliver);
    hold(conversation, left);
    taken
}
