//! Calls of the hook in projects of very many files.

use anyhow::Result;

use super::hook::{Talk, bash, prompt};
use crate::Bench;
use crate::fixtures::repositories::{self, CHANGED_FILES, file};
use crate::scene::Scene;
use crate::table::Row;

pub fn one_file(bench: &Bench) -> Result<Vec<Row>> {
    let scene = repositories::wide(bench)?;
    let talk = Talk::start(bench, &scene);
    let time = |verdict: &str, number| {
        let command = format!("git checkout -- {}", file(number));
        scene.expect(&format!("{verdict} {command}"));
        talk.time(&["git status"], &[], bench.runs, |_| bash(&command))
    };
    Ok(vec![
        time("ask", 0)?
            .median
            .titled("one changed file of 100,000", 0.1),
        time("allow", 99_999)?
            .median
            .titled("one clean file of 100,000", 0.1),
    ])
}

pub fn reset(bench: &Bench) -> Result<Vec<Row>> {
    let scene = repositories::wide(bench)?;
    scene.expect("ask git reset --hard");
    let timed = Talk::start(bench, &scene).time(&["git status"], &[], bench.runs, |_| {
        bash("git reset --hard")
    })?;
    Ok(vec![
        timed
            .median
            .titled("`git reset --hard` in 100,000 files", 1.0),
    ])
}

pub fn checkpoint(bench: &Bench) -> Result<Vec<Row>> {
    let scene = repositories::wide(bench)?;
    let timed = Talk::start(bench, &scene).time(&["git status"], &[], bench.runs, |_| {
        change_again(&scene);
        prompt()
    })?;
    Ok(vec![
        timed.median.titled("a checkpoint of 100,000 files", 1.0),
    ])
}

/// So that each checkpoint has something to copy.
fn change_again(scene: &Scene) {
    (0..CHANGED_FILES).for_each(|number| {
        scene.write(
            &file(number),
            format!("// {}\n", fastrand::u64(..)).repeat(200),
        )
    });
}

pub fn node_modules(bench: &Bench) -> Result<Vec<Row>> {
    let scene = repositories::installed(bench)?;
    scene.expect("allow rm -rf node_modules");
    let timed = Talk::start(bench, &scene).time(&["cat"], &[], bench.calls.div_ceil(10), |_| {
        bash("rm -rf node_modules")
    })?;
    Ok(vec![
        timed
            .median
            .titled("`rm -rf node_modules`, 200,000 files", 5.0),
    ])
}
