//! What a call would destroy, whose it is, and whether the checkout is stale.

mod files;
mod git;
mod ownership;
mod places;
mod stale;
mod storage;

use std::fs;

use serde_json::Value;

use crate::scene::Scene;

/// Checks a file of model-labelled cases, each of which is to stop or to pass.
fn check_cases(cases: &str) {
    let (scene, mut wrong) = (Scene::new(), Vec::new());
    for (number, line) in cases.lines().enumerate() {
        let case: Value = serde_json::from_str(line).unwrap();
        let files = case["files"].as_object().cloned().unwrap_or_default();
        let earlier: Vec<_> = files
            .keys()
            .map(|name| (name, fs::read(scene.project.join(name)).ok()))
            .collect();
        files
            .iter()
            .for_each(|(name, text)| scene.write(name, text.as_str().unwrap()));
        let answer = scene.event(serde_json::json!({
            "hook_event_name": "PreToolUse", "session_id": number.to_string(),
            "tool_name": "Bash", "tool_input": {"command": case["command"]},
        }));
        if answer.stops() != (case["expect"] == "stop") {
            wrong.push(format!(
                "{}: {} {}",
                case["command"], answer.decision, answer.text
            ));
        }
        for (name, content) in earlier {
            content.map_or_else(
                || fs::remove_file(scene.project.join(name)).unwrap(),
                |content| scene.write(name, content),
            );
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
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
