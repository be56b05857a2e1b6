//! The commands that a team's rules require before a turn ends.

use gateward_model::Finding;
use gateward_observe::state::hash_of;
use gateward_settings::{Level, TeamRule};

use crate::{Fact, Turn};

/// A subagent's work is a part of its lead's turn, so only the lead is held to these.
pub fn check(turn: &Turn) -> Vec<Fact> {
    if turn.subagent().is_some() {
        return Vec::new();
    }
    let rules = turn.settings.team_rules.iter();
    rules
        .filter(|rule| rule.at_turn_end && rule.verdict != Level::Off)
        .filter_map(|rule| unmet(rule, turn))
        .collect()
}

fn unmet(rule: &TeamRule, turn: &Turn) -> Option<Fact> {
    let (project, ledger) = (turn.project, turn.ledger()?);
    let counts = |path: &std::path::Path| rule.counts_edit(project, path);
    // A turn that only talks owes nothing for the turns before it.
    if !ledger.edited_in_turn().into_iter().any(counts) {
        return None;
    }
    let is_required = |program: &str, arguments: &[String]| {
        rule.is_required(program, arguments, &project.places.home)
    };
    let requirement = ledger.requirement(is_required, counts);
    let kind = std::mem::discriminant(&requirement);
    let fact = gateward_gate::unmet_requirement(rule, requirement, project)?;
    let summary = format!(
        "the team's rule {} isn't met. {}",
        rule.name,
        fact.trim_end_matches('.')
    );
    let reason = format!("The team's rule {} isn't met. {fact}", rule.name);
    Some(Fact {
        finding: Finding::new(&rule.name, "", reason, &rule.message),
        summary,
        // The agent can run the command, so an ask has nothing to ask a person.
        level: if rule.verdict == Level::Note {
            Level::Note
        } else {
            Level::Deny
        },
        identities: vec![hash_of((turn.id(), &rule.name, kind))],
    })
}
