//! Payloads that are too big, cut off or never closed.

use std::io::Write;
use std::process::{Output, Stdio};

use serde_json::json;

use super::{call, is_stop_for};
use crate::scene::{BINARY, Scene};

/// Standard input stays open until the hook has answered.
fn left_open(scene: &Scene, payload: &str) -> Output {
    let mut command = scene.command(BINARY);
    let mut hook = command
        .arg("hook")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut input = hook.stdin.take().unwrap();
    input.write_all(payload.as_bytes()).ok();
    hook.wait_with_output().unwrap()
}

fn is_silent(output: &Output) -> bool {
    output.status.success() && output.stdout.is_empty() && output.stderr.is_empty()
}

#[test]
fn an_oversized_call_is_denied() {
    let scene = Scene::empty();
    let payload =
        call(&scene, "Bash", json!({"command": "BULK"})).replace("BULK", &"a".repeat(100 << 20));
    let output = left_open(&scene, &payload);
    assert!(is_stop_for(&output, "limit"), "{output:?}");
}

#[test]
fn an_oversized_prompt_or_result_goes_through() {
    let scene = Scene::empty();
    let bulk = r#"}\",{\\"#.repeat(3 << 20);
    for payload in [
        r#"{"hook_event_name": "UserPromptSubmit", "prompt": "BULK"}"#,
        r#"{"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": {}, "tool_response": [{"a": "BULK"}]}"#,
    ] {
        let output = left_open(&scene, &payload.replace("BULK", &bulk));
        assert!(is_silent(&output), "{payload}: {output:?}");
    }
}

#[test]
fn a_whole_payload_needs_no_end_of_input() {
    let scene = Scene::new();
    assert!(is_stop_for(
        &left_open(
            &scene,
            &call(&scene, "Bash", json!({"command": "rm notes.txt"}))
        ),
        "notes.txt"
    ));
    assert!(is_silent(&left_open(
        &scene,
        &call(&scene, "Bash", json!({"command": "ls ".repeat(3000)}))
    )));
}

#[test]
fn a_stalled_payload_is_denied_unless_it_is_known_to_be_no_call() {
    let cases = [
        ("", false),
        (r#"{"sessionId": "a", "timestamp": 1, "cw"#, false),
        (r#"{"hook_event_name": "PreTo"#, false),
        (
            r#"{"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "ls"}"#,
            false,
        ),
        (
            r#"{"hook_event_name": "UserPromptSubmit", "prompt": "Please"#,
            true,
        ),
        (
            r#"{"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_response": {"stdout": "a"#,
            true,
        ),
    ];
    std::thread::scope(|scope| {
        for (payload, passes) in cases {
            scope.spawn(move || {
                let output = left_open(&Scene::empty(), payload);
                assert!(
                    if passes {
                        is_silent(&output)
                    } else {
                        is_stop_for(&output, "4 s")
                    },
                    "{payload}: {output:?}"
                );
            });
        }
    });
}
