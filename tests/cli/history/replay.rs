use serde_json::{Value, json};

use crate::scene::Scene;

/// After every file of a scene was made.
const LATER: &str = "2100-01-01T10:00:00.000Z";

fn claude(scene: &Scene, time: &str, tool: &str, input: Value) -> String {
    let content = json!([{"type": "text", "text": "On it."}, {"type": "tool_use", "id": "1", "name": tool, "input": input}]);
    json!({"type": "assistant", "timestamp": time, "cwd": scene.project, "message": {"content": content}}).to_string()
        + "\n"
}

fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

fn replay(scene: &Scene, arguments: &[&str]) -> Value {
    let output = scene.gateward(&[&["replay", "--json"], arguments].concat(), "");
    assert!(output.status.success(), "{output:?}");
    serde_json::from_slice(&output.stdout).unwrap()
}

fn stopped(replay: &Value) -> Vec<&str> {
    replay["stops"]
        .as_array()
        .unwrap()
        .iter()
        .map(|stop| stop["summary"].as_str().unwrap())
        .collect()
}

#[test]
fn finds_each_hosts_transcripts_and_changes_nothing() {
    let scene = Scene::new();
    let calls = ["ls", "git reset --hard"]
        .map(|command| claude(&scene, LATER, "Bash", json!({"command": command})));
    scene.write(
        "../.claude/projects/shop/talk.jsonl",
        calls.concat() + "{\"type\":\"tool_use\",\"cut sh",
    );
    let item =
        |payload: Value| json!({"timestamp": LATER, "type": "response_item", "payload": payload});
    let script =
        "const line = `dropdb shop`; text(await tools.exec_command({cmd: line, yield_time_ms: 9}))";
    scene.write(
        "../.codex/sessions/2100/01/01/rollout-1.jsonl",
        lines(&[
            json!({"type": "session_meta", "payload": {"id": "1", "cwd": scene.project}}),
            item(json!({"type": "function_call", "name": "exec_command", "arguments": r#"{"cmd":"rm idea.md","workdir":"drafts"}"#})),
            item(json!({"type": "custom_tool_call", "name": "exec", "input": script})),
            item(json!({"type": "custom_tool_call", "name": "apply_patch", "input": "*** Begin Patch\n*** Add File: src/b.ts\n+let b: any;\n*** End Patch\n"})),
        ]),
    );
    let message = |command: &str| json!({"timestamp": LATER, "toolCalls": [{"id": command, "name": "run_shell_command", "args": {"command": command}}]});
    scene.write(
        "../.gemini/tmp/shop/.project_root",
        scene.project.to_str().unwrap(),
    );
    scene.write(
        "../.gemini/tmp/shop/chats/session-1.jsonl",
        lines(&[
            json!({"projectHash": "1"}),
            message("rm notes.txt"),
            message("rm notes.txt"),
        ]),
    );
    scene.write(
        "../.gemini/tmp/shop/chats/session-0.json",
        format!(
            "{{\n  \"projectHash\": \"1\",\n  \"messages\": [{:#}]}}",
            message("rm .env")
        ),
    );
    let status = scene.git("status --porcelain");

    let found = replay(&scene, &[]);
    assert_eq!(
        stopped(&found),
        [
            "apply_patch",
            "dropdb shop",
            "git reset --hard",
            "rm .env",
            "rm idea.md",
            "rm notes.txt"
        ]
    );
    assert_eq!(
        [
            &found["transcripts"],
            &found["calls"],
            &found["stopped"],
            &found["on_todays_tree"]
        ],
        [4, 7, 6, 4]
    );
    assert_eq!(found["stops"][1]["on_todays_tree"], false);
    let text = String::from_utf8(scene.gateward(&["replay", "-n", "2"], "").stdout).unwrap();
    assert!(
        text.contains("stopped 6 of 7 calls")
            && text.matches("(judged on today's tree)").count() == 2,
        "{text}"
    );
    assert!(!scene.home.join(".local").exists());
    assert_eq!(scene.git("status --porcelain"), status);
}

#[test]
fn a_call_is_not_blamed_for_a_file_that_came_later() {
    let scene = Scene::new();
    let write = |time| {
        claude(
            &scene,
            time,
            "Bash",
            json!({"command": "echo hello > notes.txt"}),
        )
    };
    scene.write(
        "../talk.jsonl",
        write("2020-01-01T10:00:00Z") + &write(LATER),
    );
    let found = replay(&scene, &["../talk.jsonl"]);
    assert_eq!(
        (&found["stopped"], &found["stops"][0]["time"]),
        (&json!(1), &json!("2100-01-01T10:00:00Z"))
    );
}

#[test]
fn reads_a_resaved_file_and_shows_neither_secrets_nor_escapes() {
    let scene = Scene::new();
    let call = claude(
        &scene,
        LATER,
        "Bash",
        json!({"command": "PGPASSWORD=hunter2hunter2 dropdb 'sh\u{1b}[2Jop'"}),
    );
    scene.write(
        "../talk.txt",
        format!("\u{feff}{}", call.replace('\n', "\r\n")),
    );
    let text = String::from_utf8(scene.gateward(&["replay", "../talk.txt"], "").stdout).unwrap();
    assert!(
        text.contains("stopped 1 of 1 call")
            && !text.contains("hunter2")
            && !text.contains('\u{1b}'),
        "{text}"
    );
}

#[test]
fn says_what_it_cannot_read() {
    let scene = Scene::new();
    for (file, cause) in [
        ("missing.jsonl", "missing.jsonl"),
        ("README.md", "not a transcript"),
    ] {
        let output = scene.gateward(&["replay", file], "");
        assert!(
            output.status.code() == Some(2)
                && String::from_utf8_lossy(&output.stderr).contains(cause),
            "{output:?}"
        );
    }
    assert!(
        scene
            .gateward(&["replay"], "")
            .stdout
            .starts_with(b"No transcripts")
    );
}

#[test]
fn a_call_counts_once_however_many_transcripts_hold_it_and_compressed_ones_are_read() {
    let scene = Scene::new();
    let rollout = |time: &str, commands: &[&str]| {
        let call = |command: &&str| {
            let (id, arguments) = (
                format!("call_{command:_<24}"),
                json!({"cmd": command}).to_string(),
            );
            json!({"timestamp": time, "payload": {"type": "function_call", "call_id": id, "name": "exec_command", "arguments": arguments}})
        };
        lines(&[json!({"payload": {"cwd": scene.project}})])
            + &lines(&commands.iter().map(call).collect::<Vec<_>>())
    };
    scene.write(
        "../.codex/sessions/fork.jsonl",
        rollout(LATER, &["git reset --hard"]),
    );
    // A zstd frame with a 1 KiB window and one stored block.
    let text = rollout(
        "2099-01-01T00:00:00Z",
        &["git reset --hard", "rm notes.txt"],
    );
    let block_header = ((text.len() as u32) << 3 | 1).to_le_bytes();
    let frame = [b"\x28\xb5\x2f\xfd\0\0", &block_header[..3], text.as_bytes()].concat();
    scene.write("../.codex/sessions/parent.jsonl.zst", frame);
    let found = replay(&scene, &[]);
    assert_eq!(
        [&found["transcripts"], &found["calls"], &found["stopped"]],
        [2, 2, 2],
        "{found}"
    );
}

#[test]
fn a_skill_that_was_there_then_is_not_new() {
    let scene = Scene::new();
    let skill = |name| format!(".claude/skills/{name}/SKILL.md");
    let calls = [
        (
            "Edit",
            json!({"file_path": skill("edited"), "old_string": "a", "new_string": "b"}),
        ),
        ("Read", json!({"file_path": skill("rewritten")})),
        (
            "Write",
            json!({"file_path": skill("rewritten"), "content": "b"}),
        ),
        ("Write", json!({"file_path": skill("new"), "content": "b"})),
    ];
    scene.write(
        "talk.jsonl",
        calls
            .map(|(tool, input)| claude(&scene, LATER, tool, input))
            .concat(),
    );
    assert_eq!(
        stopped(&replay(&scene, &["talk.jsonl"])),
        [format!("Write {}", skill("new"))]
    );
}
