//! What the vote's local checks would block in the turn's change.

use gateward_model::RuleId;
use gateward_observe::state::hash_of;
use gateward_settings::Level;
use gateward_vote::ChangedFile;

use crate::{Fact, Turn, removal};

pub fn check(turn: &Turn) -> Vec<Fact> {
    let Some(level) = turn.level() else {
        return Vec::new();
    };
    let files: Vec<ChangedFile> = turn
        .files()
        .iter()
        .filter_map(|file| {
            let inside = file.path.strip_prefix(&turn.project.root).ok()?;
            let names: Vec<_> = inside.iter().map(|name| name.to_string_lossy()).collect();
            Some(ChangedFile {
                path: names.join("/"),
                before: file.before.clone(),
                after: file.after.clone(),
            })
        })
        .collect();
    if files.is_empty() {
        return Vec::new();
    }
    let findings = gateward_vote::blocking_findings(turn.project, turn.settings, files);
    let fact = |mut finding: gateward_model::Finding| {
        let mut level = level;
        if removal::is_in_the_open(&finding, turn) {
            // After a failing run it may be the way round that failure, which the user should weigh.
            if !turn
                .ledger()
                .is_some_and(|ledger| ledger.has_seen_failure_in_turn())
            {
                return None;
            }
            level = Level::Note;
        }
        let check = std::mem::replace(&mut finding.rule, RuleId::Finish.to_string());
        let path = finding.location.as_ref().map(|at| &at.path);
        // Not its line, which any edit above it moves.
        let identities = vec![hash_of((turn.id(), &check, path, finding.quote.trim()))];
        let place = finding.location.as_ref().map_or_else(
            || "the change".into(),
            |at| format!("{}:{}", turn.project.display(&at.path), at.line),
        );
        let summary = format!(
            "{place} ({check}): {}",
            finding.reason.trim_end_matches('.')
        );
        finding.reason = format!("{summary}.");
        Some(Fact {
            finding,
            summary,
            level,
            identities,
        })
    };
    findings.into_iter().filter_map(fact).collect()
}
