//! "The tests pass", held against the ledger.

use std::path::PathBuf;

use gateward_ledger::{Statement, TestStatus, code_differs, is_code};
use gateward_model::mask::mask;
use gateward_model::text::{headline, some_of};
use gateward_model::{Finding, RuleId};
use gateward_observe::state::hash_of;

use crate::{Fact, Turn};

const MAX_CLAIM_LETTERS: usize = 80;
const MAX_FILES_NAMED: usize = 3;

pub fn check(turn: &Turn) -> Option<Fact> {
    let level = turn.level()?;
    let claim = Statement::of(&turn.ending.message).claim?;
    let status = status(turn)?;
    let named = |files: &[PathBuf]| {
        let names: Vec<String> = files
            .iter()
            .map(|file| turn.project.display(file))
            .collect();
        some_of(&names, MAX_FILES_NAMED, ", ")
    };
    let rerun =
        "Run the tests now and report what they print, or say that they haven't run on this code.";
    let (contradiction, fix, evidence) = match &status {
        TestStatus::NoObjection => return None,
        TestStatus::Failed { run, summary } => (
            format!("the last test run, `{}`, printed `{summary}`", run.command),
            "Mend the failure and run the tests again, or tell the user what fails.",
            Some(run.ended_at),
        ),
        TestStatus::Stale { run, files } => (
            format!(
                "{} changed after the last test run, `{}`",
                named(files),
                run.command
            ),
            rerun,
            Some(run.ended_at),
        ),
        TestStatus::NotRun { files } => (
            format!("no test ran in this turn, which changed {}", named(files)),
            rerun,
            None,
        ),
    };
    // Running the tests again to the same end makes no new fact, and nor does a new turn that rests on the same run.
    let kind = std::mem::discriminant(&status);
    let mut identities = vec![hash_of((kind, turn.id()))];
    identities.extend(evidence.map(|run| hash_of((kind, run, &contradiction))));
    let claim = headline(&mask(&claim), MAX_CLAIM_LETTERS);
    Some(Fact {
        finding: Finding::new(
            RuleId::Finish,
            &claim,
            format!("You say \"{claim}\", but {contradiction}."),
            fix,
        ),
        summary: format!("it says that the tests pass, but {contradiction}"),
        level,
        identities,
    })
}

/// A subagent that has changed code and leaves its own last run failing hasn't done its todo, whatever it says.
pub fn unmended_failure(turn: &Turn) -> Option<String> {
    turn.level()?;
    if changed_code(turn).is_empty() {
        return None;
    }
    match status(turn)? {
        TestStatus::Failed { run, summary } => Some(format!(
            "its last test run, `{}`, printed `{summary}`",
            run.command
        )),
        _ => None,
    }
}

fn status(turn: &Turn) -> Option<TestStatus> {
    let ledger = turn.ledger()?;
    // Some hosts don't say which calls are a subagent's.
    if !ledger.has_calls() {
        return None;
    }
    Some(ledger.test_status(&changed_code(turn), |path| !turn.is_excepted(path)))
}

fn changed_code(turn: &Turn) -> Vec<PathBuf> {
    turn.files()
        .iter()
        .filter(|file| {
            is_code(&file.path)
                && code_differs(&file.path, file.before.as_deref(), file.after.as_deref())
        })
        .map(|file| file.path.clone())
        .collect()
}
