//! The facts that agents have been sent back for.

use gateward_model::debug;
use gateward_observe::state::{Stored, hash_of};
use serde::{Deserialize, Serialize};

use crate::{Fact, Turn};

/// An agent that mends each fact into a new one is let go after this many tries in a turn.
const MAX_RETURNS: usize = 3;
const MAX_REMEMBERED: usize = 2000;

/// Oldest first.
#[derive(Default, Serialize, Deserialize)]
struct SentBack {
    facts: Vec<u64>,
    /// One entry for each time, which names the agent and its turn.
    turns: Vec<u64>,
}

impl Stored for SentBack {
    const FILE: &'static str = "finish.v1.json";
}

/// Whether the agent has yet to be sent back for one of the facts, which from now on it has. If that can't be
/// remembered the answer is no, or else the turn might never end.
pub fn is_first_time(turn: &Turn, facts: &[Fact]) -> bool {
    // Without a prompt to count from, only the host knows that this is still the same turn.
    if !facts.iter().any(Fact::sends_back)
        || turn.ending.was_sent_back && turn.prompted_at().is_none()
    {
        return false;
    }
    let of_agent = |identity: &u64| hash_of((turn.subagent(), identity));
    let this_turn = hash_of((turn.subagent(), turn.id()));
    let document = turn
        .project
        .conversation(&turn.event.conversation)
        .document();
    let updated = document.update(|sent: &mut SentBack| {
        let is_new = |fact: &Fact| {
            fact.sends_back()
                && !fact
                    .identities
                    .iter()
                    .any(|identity| sent.facts.contains(&of_agent(identity)))
        };
        let returns = sent.turns.iter().filter(|&&turn| turn == this_turn).count();
        if returns >= MAX_RETURNS || !facts.iter().any(is_new) {
            return false;
        }
        sent.facts
            .extend(facts.iter().flat_map(|fact| &fact.identities).map(of_agent));
        sent.turns.push(this_turn);
        for list in [&mut sent.facts, &mut sent.turns] {
            list.drain(..list.len().saturating_sub(MAX_REMEMBERED));
        }
        true
    });
    updated.unwrap_or_else(|error| {
        debug!("the finish check can't remember what it said: {error}");
        false
    })
}
