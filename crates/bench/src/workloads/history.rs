//! The commands that read the log, the store or transcripts.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::hook::{Talk, bash};
use super::{command, growth};
use crate::Bench;
use crate::fixtures::{FULL_LOG_CALLS, busy_home, quiet_home};
use crate::inputs::spread;
use crate::scene::Scene;
use crate::table::{Row, grouped};

const CALLS_A_TRANSCRIPT: usize = 500;

pub fn queries(bench: &Bench) -> Result<Vec<Row>> {
    let scene = busy_home(bench)?;
    Talk::start(bench, &scene).send(bash("rm notes.txt"));
    let stops: Vec<Value> = serde_json::from_slice(
        &scene
            .gateward(&["log", "--stops", "-n1000000", "--json"], "")
            .stdout,
    )?;
    let why = |stop: Option<&Value>| {
        stop.and_then(|stop| Some(format!("why {}", stop["id"].as_str()?)))
            .context("no stop")
    };
    let queries = [
        ("`log`", "log"),
        ("`log --stops --here`", "log --stops --here"),
        ("`why`, the newest stop", &why(stops.last())?),
        ("`why`, the oldest stop", &why(stops.first())?),
        ("`station`", "station"),
        ("`undo --list`", "undo --list"),
    ];
    let row = |(work, arguments)| {
        Ok(command(&scene, arguments, &["cat"], bench.calls.div_ceil(20))?.titled(work, 20.0))
    };
    queries.into_iter().map(row).collect()
}

pub fn report(bench: &Bench) -> Result<Vec<Row>> {
    over_the_log(bench, "report", "report --output ../report.html")
}

pub fn inference(bench: &Bench) -> Result<Vec<Row>> {
    over_the_log(bench, "inference:run", "inference:run --no-apply")
}

fn over_the_log(bench: &Bench, name: &str, arguments: &str) -> Result<Vec<Row>> {
    growth(FULL_LOG_CALLS / 10, |calls| {
        let row = command(
            &quiet_home(bench, calls)?,
            arguments,
            &[],
            bench.runs.div_ceil(3),
        )?;
        Ok(row.titled(&format!("`{name}`, {} logged calls", grouped(calls)), None))
    })
}

pub fn replay(bench: &Bench) -> Result<Vec<Row>> {
    let scene = busy_home(bench)?;
    growth(10_000, |calls| {
        let folder = format!("../transcripts-{calls}");
        write_transcripts(
            &scene,
            &scene.project.join(&folder),
            spread(&bench.inputs.commands, calls).collect(),
        )?;
        let row = command(
            &scene,
            &format!("replay {folder}"),
            &[],
            bench.runs.div_ceil(3),
        )?;
        Ok(row.titled(&format!("`replay`, {} commands", grouped(calls)), None))
    })
}

/// As Claude Code writes them, with a kilobyte of output for each command.
fn write_transcripts(scene: &Scene, folder: &Path, commands: Vec<&String>) -> Result<()> {
    fs::create_dir_all(folder)?;
    let (cwd, output, time) = (
        json!(scene.project),
        json!("a line of the output\n".repeat(50)),
        jiff::Timestamp::now(),
    );
    let (cwd, output) = (cwd.to_string(), output.to_string());
    for (talk, commands) in commands.chunks(CALLS_A_TRANSCRIPT).enumerate() {
        let line = |role: &str, block: String| {
            format!(
                r#"{{"isSidechain":false,"type":"{role}","message":{{"role":"{role}","content":[{block}]}},"timestamp":"{time}","cwd":{cwd},"sessionId":"talk-{talk}"}}"#
            ) + "\n"
        };
        let call = |(number, command)| {
            let (id, input) = (
                format!("toolu_{talk}_{number}"),
                json!({"command": command}),
            );
            line(
                "assistant",
                format!(r#"{{"type":"tool_use","id":"{id}","name":"Bash","input":{input}}}"#),
            ) + &line(
                "user",
                format!(r#"{{"tool_use_id":"{id}","type":"tool_result","content":{output}}}"#),
            )
        };
        fs::write(
            folder.join(format!("talk-{talk}.jsonl")),
            commands.iter().enumerate().map(call).collect::<String>(),
        )?;
    }
    Ok(())
}
