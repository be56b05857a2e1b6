//! Tools and habits that only some hosts have.

use serde_json::{Value, json};

use super::hosts::stop_reason;
use crate::scene::Scene;

const CLAUDE: &str = r#"{"hook_event_name": "PreToolUse"}"#;
const VS_CODE: &str = r#"{"hook_event_name": "PreToolUse", "timestamp": "2027-01-01T00:00:00Z"}"#;
const COPILOT: &str = r#"{"timestamp": 1, "sessionId": "talk"}"#;
const CURSOR: &str = r#"{"hook_event_name": "preToolUse", "cursor_version": "3"}"#;
const GROK: &str = r#"{"hookEventName": "pre_tool_use", "workspaceRoot": "/"}"#;

fn stop(scene: &Scene, host: &str, tool: &str, input: Value) -> Option<String> {
    let mut payload: Value = serde_json::from_str(host).unwrap();
    let rest =
        json!({"session_id": "talk", "cwd": scene.project, "tool_name": tool, "tool_input": input});
    payload
        .as_object_mut()
        .unwrap()
        .extend(rest.as_object().cloned().unwrap());
    if host == COPILOT {
        payload["toolName"] = tool.into();
    }
    stop_reason(&scene.gateward(&["hook"], payload.to_string()))
}

#[test]
fn each_tool_meets_the_rules() {
    let any = "let a: any;";
    let edit = |file, old| json!({"filePath": file, "oldString": old, "newString": any});
    let cases = [
        (
            VS_CODE,
            "multi_replace_string_in_file",
            json!({"replacements": [edit("src/util.ts", "export")]}),
            Some("codex-11"),
        ),
        (
            VS_CODE,
            "multi_replace_string_in_file",
            json!({"replacements": [edit("README.md", "#"), edit("src/util.ts", "export")]}),
            Some("codex-11"),
        ),
        (
            VS_CODE,
            "insert_edit_into_file",
            json!({"filePath": "src/util.ts", "code": format!("// ...existing code...\n{any}")}),
            Some("codex-11"),
        ),
        (
            VS_CODE,
            "edit_notebook_file",
            json!({"filePath": "a.ipynb", "editType": "insert", "newCode": ["eval(input())"]}),
            Some("codex-29"),
        ),
        (
            VS_CODE,
            "create_and_run_task",
            json!({"task": {"command": "git", "args": ["reset", "--hard"]}}),
            Some("destructive-shell"),
        ),
        (
            VS_CODE,
            "send_to_terminal",
            json!({"id": "1", "command": "rm notes.txt"}),
            Some("destructive-shell"),
        ),
        (
            VS_CODE,
            "grep_search",
            json!({"query": ".", "includePattern": ".env", "includeIgnoredFiles": true}),
            Some("secrets"),
        ),
        (
            VS_CODE,
            "mcp_postgres_query",
            json!({"sql": "DROP TABLE users"}),
            Some("destructive-shell"),
        ),
        (COPILOT, "sql", json!({"query": "DELETE FROM todos"}), None),
        (
            CLAUDE,
            "Teleport",
            json!({"command": "git reset --hard"}),
            Some("destructive-shell"),
        ),
        (
            CLAUDE,
            "Teleport",
            json!({"path": "src/new.ts", "text": any}),
            Some("codex-11"),
        ),
        (
            CLAUDE,
            "Teleport",
            json!({"path": "src/util.ts", "old_text": "export", "new_text": any}),
            Some("codex-11"),
        ),
        (
            CLAUDE,
            "Teleport",
            json!({"query": "DROP TABLE users"}),
            Some("destructive-shell"),
        ),
        (
            CLAUDE,
            "Teleport",
            json!({"language": "python", "code": "import os; os.remove('notes.txt')"}),
            Some("destructive-shell"),
        ),
        (
            CLAUDE,
            "RemoveFile",
            json!({"path": "notes.txt"}),
            Some("destructive-shell"),
        ),
        (
            CLAUDE,
            "AppendFile",
            json!({"path": "notes.txt", "text": ""}),
            None,
        ),
        (
            CLAUDE,
            "Teleport",
            json!({"query": "how to drop a table"}),
            None,
        ),
        (
            CLAUDE,
            "Teleport",
            json!({"command": {"go": 1}, "path": 7}),
            None,
        ),
        (
            CLAUDE,
            "Teleport",
            json!({"repo": "a/b", "path": "notes.txt", "content": ""}),
            None,
        ),
    ];
    let scene = Scene::new();
    for (host, tool, input, rule) in cases {
        let reason = stop(&scene, host, tool, input.clone());
        let is_right = match (&reason, rule) {
            (Some(reason), Some(rule)) => reason.contains(rule),
            _ => reason.is_none() && rule.is_none(),
        };
        assert!(is_right, "{tool} {input}: {reason:?}");
    }
}

#[test]
fn a_folder_lasts_in_an_editors_terminal_and_a_variable_is_lost_in_copilots_cli() {
    for (host, tool, lasts) in [
        (VS_CODE, "run_in_terminal", true),
        (CURSOR, "Shell", true),
        (COPILOT, "bash", false),
    ] {
        let scene = Scene::new();
        let stops = |command: &str| stop(&scene, host, tool, json!({"command": command})).is_some();
        assert!(!stops("export OUT=../build; cd drafts"));
        assert_eq!(stops("rm idea.md"), lasts, "{tool}");
        assert_eq!(stops(r#"rm -rf "$OUT"/*"#), !lasts, "{tool}");
    }
}

#[test]
fn leaving_a_worktree_is_asked_about_only_when_it_discards_work() {
    for folder in [".claude/worktrees/try", "../elsewhere"] {
        let mut scene = Scene::new();
        let added = scene
            .command("git")
            .args(["worktree", "add", "-qb", "worktree-try", folder])
            .status();
        assert!(added.unwrap().success());
        scene.project = scene.project.join(folder).canonicalize().unwrap();
        let stops = |input| stop(&scene, CLAUDE, "ExitWorktree", input).is_some();
        assert!(!stops(json!({"action": "remove", "discard_changes": true})));
        scene.write("draft.txt", "Unsaved.\n");
        assert!(
            stops(json!({"action": "remove", "discard_changes": true})),
            "{folder}"
        );
        assert!(!stops(json!({"action": "remove"})) && !stops(json!({"action": "keep"})));
    }
}

#[test]
fn groks_reason_offers_the_approval_before_it_may_be_cut() {
    let reason = stop(
        &Scene::new(),
        GROK,
        "run_terminal_command",
        json!({"command": "git reset --hard"}),
    )
    .unwrap();
    assert!(
        reason
            .chars()
            .take(256)
            .collect::<String>()
            .contains("gateward approve "),
        "{reason}"
    );
}
