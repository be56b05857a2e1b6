//! Everyday calls of the hook.

use std::collections::HashMap;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::hook::{Talk, Timed, bash, tool};
use crate::Bench;
use crate::fixtures::{busy_home, project, repositories};
use crate::inputs::{Source, commands_in, spread};
use crate::scene::Scene;
use crate::table::Row;

fn time_commands(bench: &Bench, talk: &Talk, commands: &[String]) -> Result<Timed> {
    talk.beside_cat(spread(commands, bench.calls).map(|command| bash(command)))
}

pub fn commands(bench: &Bench) -> Result<Vec<Row>> {
    let Timed { median, slowest } = time_commands(
        bench,
        &Talk::start(bench, &busy_home(bench)?),
        &bench.inputs.commands,
    )?;
    Ok(vec![
        median.titled("agent commands", 1.0),
        slowest.titled("agent commands, 99th percentile", 3.5),
    ])
}

pub fn reads(bench: &Bench) -> Result<Vec<Row>> {
    let scene = busy_home(bench)?;
    let events = [
        tool(
            "Read",
            json!({"file_path": scene.project.join("src/app.ts")}),
        ),
        tool(
            "Grep",
            json!({"pattern": "port", "path": scene.project.join("src")}),
        ),
        tool("Glob", json!({"pattern": "**/*.ts"})),
    ];
    let talk = Talk::start(bench, &scene);
    let before = talk.beside_cat(spread(&events, bench.calls).cloned())?;
    Ok(vec![before.median.titled("reads and searches", 1.0)])
}

pub fn powershell(bench: &Bench) -> Result<Vec<Row>> {
    let scene = busy_home(bench)?;
    let calls = spread(&bench.inputs.powershell, bench.calls);
    let calls = calls.map(|command| tool("PowerShell", json!({"command": command})));
    let timed = Talk::start(bench, &scene).beside_cat(calls)?;
    Ok(vec![timed.median.titled("PowerShell commands", 1.2)])
}

pub fn writes(bench: &Bench) -> Result<Vec<Row>> {
    let scene = project(bench, "sources", |_| Ok(()))?;
    let sources: Vec<_> = bench.inputs.sources().take(bench.calls).collect();
    ensure!(!sources.is_empty(), "there are no source files");
    sources
        .iter()
        .for_each(|source| scene.write(&source.path, &source.text));
    scene.git("add -A; commit --allow-empty -m Sources");
    repositories::settle(&scene);
    let write = |source: &Source| {
        let path = scene
            .project
            .join(source.path.replacen("src/", "src/new/", 1));
        tool("Write", json!({"file_path": path, "content": source.text}))
    };
    let edits: Vec<_> = sources
        .iter()
        .filter_map(|source| edit(&scene, source))
        .collect();
    ensure!(!edits.is_empty(), "no source file has a line to edit");
    let talk = Talk::start(bench, &scene);
    Ok(vec![
        talk.beside_cat(spread(&sources, bench.calls).map(write))?
            .median
            .titled("writes of new source files", 1.2),
        talk.beside_cat(spread(&edits, bench.calls).cloned())?
            .median
            .titled("edits of source files", 1.2),
    ])
}

/// Repeats a line that is a whole assignment.
fn edit(scene: &Scene, source: &Source) -> Option<Value> {
    let mut counts = HashMap::<_, usize>::new();
    source
        .text
        .lines()
        .for_each(|line| *counts.entry(line.trim()).or_default() += 1);
    let fits = |line: &&str| {
        line.contains(" = ") && line.ends_with([';', ')']) && counts[line.trim()] == 1
    };
    let line = source.text.lines().rfind(fits)?;
    let path = scene.project.join(&source.path);
    Some(tool(
        "Edit",
        json!({"file_path": path, "old_string": line, "new_string": format!("{line}\n{line}")}),
    ))
}

pub fn git(bench: &Bench) -> Result<Vec<Row>> {
    let pairs = commands_in(include_str!("../../../../tests/cli/loss/cases/pairs.jsonl"))?;
    let timed = time_commands(bench, &Talk::start(bench, &busy_home(bench)?), &pairs)?;
    Ok(vec![
        timed.median.titled("commands that need git's state", 2.0),
    ])
}

pub fn delegation(bench: &Bench) -> Result<Vec<Row>> {
    let scene = project(bench, "team", |scene| {
        scene.write("gateward.toml", "[delegation]\ntemperament = 'guided'\n");
        let card = |number| {
            format!("[[card]]\nname = 'area{number}'\npaths = ['services/area{number}']\n")
        };
        scene.write(
            ".gateward/lens.toml",
            (0..100).map(card).collect::<String>(),
        );
        (0..100).for_each(|number| {
            scene.write(&format!("services/area{number}/main.ts"), "export {};\n")
        });
        for number in 0..500 {
            let triggers = format!(
                "paths: [services/area{}/part{number}/]\ncommands: [tool{number} run]\nwords: [topic{number}]",
                number % 100
            );
            scene.write(
                &format!(".gateward/lessons/lesson{number}.md"),
                format!("---\n{triggers}\n---\nTake care.\n"),
            );
        }
        scene.git("add .; commit -m Team");
        Ok(())
    })?;
    let talk = Talk::start(bench, &scene);
    let todos: Vec<_> = (0..200)
        .map(|number| format!("Document-part-{number}"))
        .collect();
    // As an agent does it: the hook sees each command first, which ties it to the conversation.
    for arguments in [
        format!("plan new {}", todos.join(" ")),
        "lens look area1".into(),
    ] {
        talk.send(bash(&format!("gateward {arguments}")));
        let output = scene.gateward(&arguments.split(' ').collect::<Vec<_>>(), "");
        ensure!(output.status.success(), "{output:?}");
    }
    ensure!(talk.send(bash("tool7 run")) == "note", "no lesson came");
    ensure!(talk.send(bash("rg refund")) == "deny", "no card is held");
    let timed = time_commands(bench, &talk, &bench.inputs.commands)?;
    Ok(vec![timed.median.titled(
        "agent commands with 200 todos, 100 cards and 500 lessons",
        1.5,
    )])
}
