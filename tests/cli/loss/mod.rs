//! What a call would destroy, whose it is, and whether the checkout is stale.

mod files;
mod git;
mod ownership;
mod places;
mod stale;
mod storage;

use std::fs;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::scene::{BINARY, Scene};

/// Checks a file of model-labelled cases, each of which is to stop, to pass, or to be told about in any way.
fn check_cases(cases: &str) {
    let (scene, mut wrong) = (Scene::new(), Vec::new());
    for line in cases.lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let files = case["files"].as_object().cloned().unwrap_or_default();
        let earlier: Vec<_> = files
            .keys()
            .map(|name| (name, fs::read(scene.project.join(name)).ok()))
            .collect();
        for (name, text) in &files {
            scene.write(name, text.as_str().unwrap());
        }
        let reply = reply_to(&scene, &case);
        let stops = reply["permissionDecision"].is_string();
        let is_right = match case["expect"].as_str().unwrap() {
            "stop" => stops,
            "pass" => !stops,
            _ => !reply.is_null(),
        };
        if !is_right {
            wrong.push(format!("{}: {reply}", case["id"]));
        }
        for (name, content) in earlier {
            match content {
                Some(content) => scene.write(name, content),
                None => fs::remove_file(scene.project.join(name)).unwrap(),
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn reply_to(scene: &Scene, case: &Value) -> Value {
    let (tool, input) = match case.get("command") {
        Some(command) => ("Bash", json!({"command": command})),
        None => (
            "Write",
            json!({"file_path": case["path"], "content": case["new"]}),
        ),
    };
    let event = json!({
        "hook_event_name": "PreToolUse", "session_id": case["id"], "cwd": scene.project,
        "tool_name": tool, "tool_input": input,
    });
    let mut hook = scene.command(BINARY);
    hook.arg("hook")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped());
    for (name, value) in case["env"].as_object().into_iter().flatten() {
        hook.env(name, value.as_str().unwrap());
    }
    let mut hook = hook.spawn().unwrap();
    serde_json::to_writer(hook.stdin.take().unwrap(), &event).unwrap();
    let output = hook.wait_with_output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let mut reply: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
    reply["hookSpecificOutput"].take()
}

#[test]
fn takes_the_worst_reading_of_what_is_unknown() {
    check_cases(include_str!("cases/unknowns.jsonl"));
}

#[test]
fn tells_near_identical_commands_apart() {
    check_cases(include_str!("cases/pairs.jsonl"));
}

#[test]
fn catches_reported_losses_and_passes_reported_false_alarms() {
    check_cases(include_str!("cases/reports.jsonl"));
}

/// The scene with nothing unsaved in its work tree.
fn clean_scene() -> Scene {
    let scene = Scene::new();
    scene.git("checkout -q .; clean -fdq");
    scene
}
