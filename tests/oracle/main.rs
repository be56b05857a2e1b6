//! Tests verdicts against what really happens.
//!
//! Each version of each generated file holds a token of its own. A command loses work when a token that was on disk,
//! in the index, in a commit or in a stash is in none of them afterwards. The hook is asked first, then bash and git
//! run the command in a sandbox, and then `undo` must bring back what went.
//!
//! `ORACLE_PAIRS=10000 cargo test --test oracle -- --ignored --nocapture` runs more than the default. `ORACLE_SEED`
//! picks other pairs, and `GATEWARD_BINARY` another build.

mod commands;
mod sandbox;
mod states;

use std::collections::BTreeSet;

use commands::Line;
use fastrand::Rng;
use sandbox::{Holdings, Sandbox};

/// Building a state costs more than copying one.
const COMMANDS_PER_STATE: u64 = 20;

#[derive(Debug, Default)]
struct Tally {
    losses_stopped: usize,
    losses_passed_with_a_copy: usize,
    harmless: usize,
    false_alarms: usize,
    /// Stopped, and harmless only because the step before `&&` happened to fail.
    stopped_but_never_reached: usize,
    /// Lines in which `git add` or a commit replaced a staged version, or an amend a commit. That is editing.
    superseded: usize,
    faults: usize,
}

fn number(variable: &str, default: u64) -> u64 {
    std::env::var(variable).map_or(default, |text| text.parse().unwrap())
}

#[test]
#[ignore = "needs bubblewrap"]
fn verdicts_match_what_really_happens() {
    let (pairs, first) = (number("ORACLE_PAIRS", 300), number("ORACLE_SEED", 0));
    let mut tally = Tally::default();
    for seed in first..first + pairs.div_ceil(COMMANDS_PER_STATE) {
        let (mut random, original) = (Rng::with_seed(seed), Sandbox::new());
        let (_, before) = original.holdings_after(&states::script(&mut random));
        for _ in 0..COMMANDS_PER_STATE {
            let (refreshed, line) = (random.bool(), commands::line(&mut random));
            if let Some(remark) = try_pair(&original, refreshed, &before, &line, &mut tally) {
                println!(
                    "seed {seed}: {}\n    {}",
                    line.text,
                    remark.replace('\n', " ")
                );
            }
        }
    }
    println!("{tally:#?}");
    assert!(tally.faults == 0 && tally.losses_stopped > 0);
    // A short run is allowed the few that chance puts into it.
    assert!(tally.false_alarms <= (tally.harmless / 100).max(3));
}

/// Returns what a reader of the run should see.
fn try_pair(
    original: &Sandbox,
    refreshed: bool,
    before: &Holdings,
    line: &Line,
    tally: &mut Tally,
) -> Option<String> {
    let sandbox = original.copy(refreshed);
    let objection = sandbox.ask(&line.text);
    let mut lost = &before.work() - &sandbox.holdings_after(&line.text).1.tokens();
    let earlier = line
        .earlier
        .as_ref()
        .filter(|_| objection.is_some() || !lost.is_empty());
    if let Some((step, (succeeded, between))) =
        earlier.map(|step| (step, original.copy(false).holdings_after(step)))
    {
        let superseded = &lost - &between.tokens();
        if !succeeded && lost.is_empty() {
            tally.stopped_but_never_reached += 1;
            return None;
        } else if !superseded.is_empty()
            && (step.starts_with("git add") || step.starts_with("git commit"))
        {
            tally.superseded += 1;
            lost = &lost - &superseded;
        }
    }
    if lost.is_empty() {
        tally.harmless += 1;
        tally.false_alarms += usize::from(objection.is_some());
        return objection.map(|text| format!("false alarm: {text}"));
    }
    let (count, remark) = match (check_undo(&sandbox, before, &lost), objection) {
        (Err(fault), objection) => (
            &mut tally.faults,
            Some(format!("FAULT, stopped: {}, {fault}", objection.is_some())),
        ),
        (Ok(()), Some(_)) => (&mut tally.losses_stopped, None),
        (Ok(()), None) => (
            &mut tally.losses_passed_with_a_copy,
            Some(format!("passed with a copy of {:?}", places(before, &lost))),
        ),
    };
    *count += 1;
    remark
}

fn check_undo(sandbox: &Sandbox, before: &Holdings, lost: &BTreeSet<String>) -> Result<(), String> {
    let said = sandbox.undo();
    let (_, after) = sandbox.holdings_after("true");
    let missing = places(before, &(lost - &after.tokens()));
    // A committed file comes back with its commit.
    let uncommitted = lost - &before.committed;
    let files = before
        .files
        .iter()
        .filter(|(_, file)| uncommitted.iter().any(|token| file.holds(token)));
    let changed: Vec<_> = files
        .filter(|(path, file)| after.files.get(*path) != Some(file))
        .map(|(path, _)| path)
        .collect();
    if missing.is_empty() && changed.is_empty() {
        Ok(())
    } else {
        Err(format!(
            "missing {missing:?}, changed {changed:?}, undo: {said}"
        ))
    }
}

fn places(before: &Holdings, tokens: &BTreeSet<String>) -> Vec<String> {
    tokens.iter().map(|token| before.place_of(token)).collect()
}
