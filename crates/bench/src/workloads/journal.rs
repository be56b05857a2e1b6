//! What follows a call or a turn, and the commands that bring work back.

use std::fs;

use anyhow::{Result, ensure};
use serde_json::json;

use super::hook::{Talk, bash, prompt, tool};
use super::{command, growth};
use crate::Bench;
use crate::fixtures::repositories::{self, file};
use crate::fixtures::{busy_home, project};
use crate::scene::Scene;
use crate::table::{Row, grouped};

const LINE: &str = "src/app.ts:1:export const port = 3000;\n";

pub fn after_calls(bench: &Bench) -> Result<Vec<Row>> {
    let time = |scene: &Scene| {
        let talk = Talk::start(bench, scene);
        talk.after_calls(bench.calls / 2, &bash("npm test"), &LINE.repeat(25))
    };
    let with_unsaved = |count: usize| {
        project(bench, &format!("unsaved-{count}"), |scene| {
            scene.git("commit --allow-empty -m Start");
            (0..count).for_each(|number| scene.write(&file(number), file(number)));
            Ok(())
        })
    };
    let (usual, many) = (time(&busy_home(bench)?)?, time(&with_unsaved(1000)?)?);
    Ok(vec![
        usual.median.titled("after a test run", 1.2),
        many.median.titled("the same with 1,000 unsaved files", 3.0),
    ])
}

pub fn output(bench: &Bench) -> Result<Vec<Row>> {
    let scene = busy_home(bench)?;
    let talk = Talk::start(bench, &scene);
    growth(1, |megabytes| {
        let output = LINE.repeat((megabytes << 20) / LINE.len());
        let timed = talk.after_calls(bench.runs, &bash("npm test"), &output)?;
        let title = format!("after {megabytes} MB of output");
        Ok(timed.median.titled(&title, None))
    })
}

pub fn turn_ends(bench: &Bench) -> Result<Vec<Row>> {
    let scene = repositories::deep(bench)?;
    let mut rows = Vec::new();
    for (lines, beside, target) in [
        (0, &["git status"][..], None),
        (300, &["git status", "git diff"], Some(2.0)),
    ] {
        let talk = Talk::start(bench, &scene);
        let rounds = bench.calls.div_ceil(30);
        let timed = talk.time(beside, &[], rounds, |_| {
            scene.git("reset -q --hard start; clean -fdq");
            talk.send(prompt());
            write_lines(bench, &scene, &talk, lines);
            json!({"hook_event_name": "Stop", "last_assistant_message": "Added the gift cards."})
        })?;
        let title = format!("the end of a turn that wrote {} lines", grouped(lines));
        rows.push(timed.median.titled(&title, target));
    }
    scene.git("reset -q --hard start; clean -fdq");
    Ok(rows)
}

/// As an agent does it, in new source files that git is told of.
fn write_lines(bench: &Bench, scene: &Scene, talk: &Talk, mut lines: usize) {
    let short = |text: &str| (20..=150).contains(&text.lines().count());
    for source in bench.inputs.sources().filter(|source| short(&source.text)) {
        if lines == 0 {
            break;
        }
        let path = scene.project.join(&source.path);
        let mut event = tool("Write", json!({"file_path": path, "content": source.text}));
        event["tool_use_id"] = json!(fastrand::u64(..).to_string());
        talk.send(event.clone());
        scene.write(&source.path, &source.text);
        event["hook_event_name"] = json!("PostToolUse");
        talk.send(event);
        lines = lines.saturating_sub(source.text.lines().count());
    }
    scene.git("add -N .");
}

pub fn ways_back(bench: &Bench) -> Result<Vec<Row>> {
    let scene = busy_home(bench)?;
    let talk = Talk::start(bench, &scene);
    for number in 0..20 {
        scene.write("draft.txt", number.to_string());
        talk.send(prompt());
    }
    let mut call = bash("npm test");
    call["tool_use_id"] = json!(fastrand::u64(..).to_string());
    talk.send(call.clone());
    fs::remove_file(scene.project.join("draft.txt"))?;
    call["hook_event_name"] = json!("PostToolUse");
    ensure!(talk.send(call) == "note", "the loss wasn't told");
    let row = |arguments| {
        let row = command(&scene, arguments, &["cat"], bench.calls.div_ceil(20))?;
        Ok(row.titled(&format!("`{arguments}`"), 20.0))
    };
    ["diff 5", "rewind --list", "undo"]
        .into_iter()
        .map(row)
        .collect()
}
