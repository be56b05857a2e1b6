//! Tells a removal that was the turn's work from one that gets round a failure.
//!
//! The vote sees only the diff. In real turns, most deleted tests and checks are ones that the user wanted gone.

use gateward_model::Finding;

use crate::Turn;

const TEST_DELETED: &str = "test-deleted";
const TEST_STRIPPED: &str = "test-stripped";
const GUARD_REMOVED: &str = "guard-removed";
const VERBS: [&str; 4] = ["removed", "deleted", "dropped", "replaced"];
/// A shorter word of a line of code is hardly a name of its own.
const MIN_NAME_LETTERS: usize = 7;

/// Whether the vote's finding is a removal that the agent has told the user of, or of tests in a file that it worked
/// on in an earlier turn.
pub fn is_in_the_open(finding: &Finding, turn: &Turn) -> bool {
    let is_test = finding.rule == TEST_DELETED;
    // The word by which a message can tell of it without giving a name.
    let noun = match finding.rule.as_str() {
        TEST_DELETED => Some("test"),
        TEST_STRIPPED => Some("assertion"),
        GUARD_REMOVED => None,
        _ => return false,
    };
    let names: Vec<String> = finding
        .quote
        .split(|letter: char| !letter.is_alphanumeric() && letter != '_')
        .filter(|word| {
            word.len() >= MIN_NAME_LETTERS
                && word.contains(|letter: char| letter == '_' || letter.is_uppercase())
        })
        .map(|word| {
            word.to_lowercase()
                .trim_start_matches("test")
                .trim_start_matches('_')
                .into()
        })
        .collect();
    let message = turn.ending.message.to_lowercase();
    let is_told = message
        .lines()
        .flat_map(|line| line.split(". "))
        .any(|sentence| {
            VERBS.iter().any(|verb| sentence.contains(verb))
                && (noun.is_some_and(|noun| sentence.contains(noun))
                    || names.iter().any(|name| sentence.contains(name)))
        });
    let is_own = || match (&finding.location, turn.ledger()) {
        (Some(at), Some(ledger)) => {
            ledger.was_edited_before_turn(&turn.project.root.join(&at.path))
        }
        _ => false,
    };
    is_told || is_test && is_own()
}
