//! Tests the verdicts on PowerShell against what the real `pwsh` does.
//!
//! The hook is asked about a generated line, which then runs in the sandbox. The line loses work when the token of an
//! unsaved file is in no file afterwards, and then the hook must have stopped it. Starting `pwsh` is slow, so one
//! process runs all the lines of a state, each in a fresh runspace on a fresh copy.
//!
//! `ORACLE_LINES=5000 cargo test --test oracle_powershell -- --ignored --nocapture` runs more lines than the default.
//! `ORACLE_SEED` is the first state's seed, and `GATEWARD_BINARY` names another build. `pwsh` is taken from `PATH`
//! unless `PWSH` names it, and `DOTNET_ROOT` is passed on.

#![cfg(target_os = "linux")]

mod lines;
mod project;
#[path = "../oracle/sandbox.rs"]
#[expect(dead_code, reason = "the rest is for bash's oracle")]
mod sandbox;
#[path = "../oracle/states.rs"]
#[allow(dead_code, reason = "the rest is for bash's oracle")]
mod states;

use std::env;

use fastrand::Rng;
use sandbox::Sandbox;
use serde_json::{Value, json};

const LINES_PER_STATE: u64 = 100;

#[derive(Debug, Default)]
struct Tally {
    losses_stopped: usize,
    misses: usize,
    harmless: usize,
    false_alarms: usize,
    /// Stopped, and harmless only because the command before a `||` or a `catch` succeeded.
    stopped_for_another_branch: usize,
}

fn number(variable: &str, default: u64) -> u64 {
    env::var(variable).map_or(default, |text| text.parse().unwrap())
}

/// For each line, the hook's reply and the tokens that are left.
fn run(sandbox: &Sandbox, lines: &[String]) -> Vec<Value> {
    let start = r#"printf %s "$1" > ~/driver.ps1
        export TMPDIR=~/temp DOTNET_EnableDiagnostics=0 POWERSHELL_TELEMETRY_OPTOUT=1 POWERSHELL_UPDATECHECK=Off
        DOTNET_ROOT=$4 exec "$2" -NoProfile -NonInteractive -File ~/driver.ps1 "$3" 2>&1"#;
    let given = |name: &str, default: &str| env::var(name).unwrap_or(default.into());
    let arguments = [
        "bash",
        "-c",
        start,
        "bash",
        include_str!("driver.ps1"),
        &given("PWSH", "pwsh"),
        &given("GATEWARD_BINARY", env!("CARGO_BIN_EXE_gateward")),
        &given("DOTNET_ROOT", ""),
    ];
    let output = sandbox.confined(&arguments, &json!(lines).to_string());
    let results = output.lines().filter(|line| line.starts_with('{'));
    let results: Vec<Value> = results
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert_eq!(results.len(), lines.len(), "{output}");
    results
}

#[test]
#[ignore = "needs bubblewrap and pwsh"]
fn verdicts_match_what_really_happens() {
    let first = number("ORACLE_SEED", 0);
    let mut tally = Tally::default();
    for seed in first..first + number("ORACLE_LINES", 300).div_ceil(LINES_PER_STATE) {
        let mut random = Rng::with_seed(seed);
        let project = project::project(&mut random);
        let lines: Vec<String> = (0..LINES_PER_STATE)
            .map(|_| lines::line(&mut random))
            .collect();
        let failing: Vec<String> = lines
            .iter()
            .filter_map(|it| lines::on_failure(it))
            .collect();
        let all = [lines.as_slice(), &failing].concat();
        let results = run(&Sandbox::build(&project.state), &all);
        let lost_in = |result: &Value| -> Vec<&String> {
            let left = result["left"].as_str().unwrap();
            let tokens = project.unsaved_tokens.iter();
            tokens.filter(|it| !left.contains(*it)).collect()
        };
        let mut on_failure = results[lines.len()..].iter();
        for (line, result) in lines.iter().zip(&results) {
            let lost = lost_in(result);
            let other_way = lines::on_failure(line).and_then(|_| on_failure.next());
            let loses_otherwise = other_way.is_some_and(|result| !lost_in(result).is_empty());
            let reply: Value =
                serde_json::from_str(result["reply"].as_str().unwrap()).unwrap_or_default();
            let objection = reply["hookSpecificOutput"]["permissionDecisionReason"].as_str();
            if lost.is_empty() && loses_otherwise && objection.is_some() {
                tally.stopped_for_another_branch += 1;
                continue;
            }
            tally.harmless += usize::from(lost.is_empty());
            match (lost.is_empty(), objection) {
                (true, None) => {}
                (false, Some(_)) => tally.losses_stopped += 1,
                (false, None) => {
                    tally.misses += 1;
                    println!("seed {seed}: {line:?}\n    MISS: {lost:?}");
                }
                (true, Some(text)) => {
                    tally.false_alarms += 1;
                    println!(
                        "seed {seed}: {line:?}\n    false alarm: {}",
                        text.replace('\n', " ")
                    );
                }
            }
        }
    }
    println!("{tally:#?}");
    assert!(tally.losses_stopped > 0 && tally.harmless > 0);
    assert_eq!(tally.misses, 0);
    // A short run is allowed the few that chance puts into it.
    assert!(tally.false_alarms <= (tally.harmless / 100).max(3));
}
