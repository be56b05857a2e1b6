//! What is timed. A workload is a function that gives rows of the table.

mod big_projects;
mod calls;
mod history;
mod hook;
mod journal;
mod voting;

use std::path::Path;

use anyhow::Result;

use crate::Bench;
use crate::measure::{Program, race};
use crate::scene::Scene;
use crate::table::Row;

type Workload = fn(&Bench) -> Result<Vec<Row>>;

pub const WORKLOADS: &[(&str, Workload)] = &[
    ("commands", calls::commands),
    ("reads", calls::reads),
    ("powershell", calls::powershell),
    ("writes", calls::writes),
    ("git", calls::git),
    ("delegation", calls::delegation),
    ("after-calls", journal::after_calls),
    ("output", journal::output),
    ("turn-ends", journal::turn_ends),
    ("ways-back", journal::ways_back),
    ("one-file", big_projects::one_file),
    ("reset", big_projects::reset),
    ("checkpoint", big_projects::checkpoint),
    ("node-modules", big_projects::node_modules),
    ("queries", history::queries),
    ("vote", voting::vote),
    ("mcp", voting::mcp),
    ("serve", voting::serve),
    ("replay", history::replay),
    ("report", history::report),
    ("inference", history::inference),
];

/// Times a command of Gateward's, beside the sum of some others.
fn command(scene: &Scene, arguments: &str, others: &[&str], runs: usize) -> Result<Row> {
    let (nothing, mut programs) = (Path::new("/dev/null"), vec![Program::gateward(arguments)?]);
    for other in others {
        programs.push(Program::find(other)?);
    }
    let peak_kib = programs[0].peak_memory(scene, nothing);
    let times = race(scene, &programs, nothing, runs, |_| Ok(()))?;
    let names: Vec<_> = programs[1..]
        .iter()
        .map(|program| program.name.as_str())
        .collect();
    let beside = (!others.is_empty()).then(|| {
        (
            names.join(" + "),
            times[1..].iter().map(|it| it.median()).sum(),
        )
    });
    Ok(Row {
        time: times[0].median(),
        peak_kib,
        beside,
        ..Row::default()
    })
}

/// The rows for the usual size and for ten times that, the second beside the first.
fn growth(usual_size: usize, mut at_size: impl FnMut(usize) -> Result<Row>) -> Result<Vec<Row>> {
    let usual = at_size(usual_size)?;
    let beside = Some(("the row above".into(), usual.time));
    Ok(vec![
        usual,
        Row {
            beside,
            target: Some(10.0),
            ..at_size(usual_size * 10)?
        },
    ])
}
