//! Where hosts depart from the plain case.

use std::path::Path;

use gateward_hosts::decode;
use gateward_model::{Action, EventKind, Host, SessionStart};
use serde_json::{Value, json};

use crate::{decoded, recorded};

fn action(payload: &Value) -> Action {
    decoded(payload)
        .event
        .pending_call()
        .unwrap()
        .action
        .clone()
}

fn shell(command: &str) -> Action {
    Action::Shell {
        command: command.into(),
    }
}

#[test]
fn marks_layout_and_trailing_bytes_change_nothing() {
    // Pretty printing sorts the keys, and with them the texts of a result.
    let decode = |payload: &[u8], hint| {
        decode(payload, hint).map(|mut decoded| {
            if let EventKind::AfterTool { output, .. } = &mut decoded.event.kind {
                let mut lines: Vec<_> = output.lines().collect();
                lines.sort_unstable();
                *output = lines.join("\n");
            }
            decoded
        })
    };
    for (host, name, payload) in recorded::payloads() {
        let pretty =
            format!("{:#}", serde_json::from_str::<Value>(payload).unwrap()).replace('\n', "\r\n");
        let events = [payload.into(), format!("\u{feff}\u{feff}{pretty}\r\n\0")];
        let [plain, marked] =
            events.map(|text: String| decode(text.as_bytes(), Some(host)).unwrap().event);
        assert_eq!(plain, marked, "{name}");
    }
}

#[test]
fn a_cut_or_garbled_payload_never_panics_and_a_cut_one_is_refused() {
    let mut random = fastrand::Rng::with_seed(1);
    for (host, name, payload) in recorded::payloads() {
        for _ in 0..20 {
            let (mut bytes, at) = (payload.as_bytes().to_vec(), random.usize(..payload.len()));
            assert!(
                decode(&bytes[..at], Some(host)).is_err(),
                "{name} cut at {at}"
            );
            bytes[at] = random.u8(..);
            decode(&bytes, None).ok();
        }
    }
}

#[test]
fn json_that_is_no_event_is_refused() {
    for payload in [
        "",
        " \n",
        "{}",
        "[]",
        "null",
        "7",
        r#"{"hook_event_name": 7}"#,
        r#"{"hook_event_name": "PreToolUse"}"#,
    ] {
        assert_eq!(
            decode(payload.as_bytes(), Some(Host::Claude))
                .unwrap_err()
                .host,
            Some(Host::Claude),
            "{payload}"
        );
    }
}

#[test]
fn half_a_surrogate_pair_and_a_repeated_key_read_as_in_javascript() {
    let payload = br#"{"hook_event_name": "PreToolUse", "tool_name": "Bash",
                       "tool_input": {"command": "ls", "comm\u0061nd": "rm a # \ud83d"}}"#;
    let event = decode(payload, None).unwrap().event;
    assert!(
        event
            .pending_call()
            .unwrap()
            .summary()
            .starts_with("rm a # \u{fffd}")
    );
}

#[test]
fn an_unknown_event_is_other() {
    let payload = json!({"hook_event_name": "PermissionRequest", "tool_name": "Bash", "tool_input": {"command": "ls"}});
    assert_eq!(decoded(&payload).event.kind, EventKind::Other);
}

#[test]
fn a_background_tasks_end_is_not_the_users_prompt() {
    let payload = json!({"hook_event_name": "UserPromptSubmit", "prompt": "<task-notification>\n<task-id>1</task-id>"});
    assert_eq!(decoded(&payload).event.kind, EventKind::Other);
}

#[test]
fn failed_tools_and_resumed_sessions_are_told_apart() {
    let failures = [
        json!({"hook_event_name": "PostToolUseFailure", "tool_name": "Agent", "error": "no"}),
        json!({"hook_event_name": "AfterTool", "tool_name": "glob", "tool_response": {"error": {"message": "no"}}}),
        json!({"hook_event_name": "post_tool_call", "tool_name": "todo", "extra": {"status": "blocked"}}),
        json!({"toolName": "glob", "toolArgs": {}, "toolResult": {"resultType": "failure"}}),
        json!({"toolName": "glob", "toolArgs": {}, "error": "no"}),
    ];
    for payload in failures {
        assert!(
            matches!(
                decoded(&payload).event.kind,
                EventKind::AfterTool {
                    succeeded: false,
                    ..
                }
            ),
            "{payload}"
        );
    }
    for (source, start) in [
        ("clear", SessionStart::New),
        ("resume", SessionStart::Resumed),
        ("compact", SessionStart::Compacted),
    ] {
        let payload = json!({"hook_event_name": "SessionStart", "source": source});
        assert_eq!(decoded(&payload).event.kind, EventKind::SessionStart(start));
    }
}

#[test]
fn a_call_runs_in_its_own_folder() {
    let payloads = [
        json!({"hook_event_name": "BeforeTool", "cwd": "/p", "tool_name": "run_shell_command",
               "tool_input": {"command": "ls", "dir_path": "src"}}),
        json!({"hook_event_name": "preToolUse", "cursor_version": "2", "cwd": "", "workspace_roots": ["/p"],
               "tool_name": "Shell", "tool_input": {"command": "ls", "working_directory": "src"}}),
        json!({"host": "opencode", "cwd": "/elsewhere", "tool": "bash", "args": {"command": "ls", "workdir": "/p/src"}}),
    ];
    for payload in payloads {
        assert_eq!(
            decoded(&payload).event.cwd,
            Path::new("/p/src"),
            "{payload}"
        );
    }
}

#[test]
fn hermes_runs_a_call_where_the_last_one_ended_unless_it_names_a_folder() {
    for (input, inherits) in [
        (json!({"command": "ls"}), true),
        (json!({"command": "ls", "workdir": "/p"}), false),
    ] {
        let payload = json!({"hook_event_name": "pre_tool_call", "tool_name": "terminal", "tool_input": input});
        assert_eq!(decoded(&payload).inherits_folder, inherits);
    }
}

#[test]
fn grok_sends_twins_cuts_long_input_and_wraps_routed_calls() {
    let call = |tool, input, is_cut| {
        json!({"hookEventName": "pre_tool_use", "hook_event_name": "PreToolUse", "workspaceRoot": "/p",
               "toolName": tool, "tool_name": tool, "toolInput": input, "tool_input": input, "toolInputTruncated": is_cut})
    };
    assert_eq!(
        action(&call(
            "run_terminal_command",
            json!({"command": "ls"}),
            false
        )),
        shell("ls")
    );
    for tool in ["write", "some_new_tool"] {
        assert!(matches!(
            action(&call(tool, json!("{\"content\": \"a [truncated]"), true)),
            Action::Unreadable { .. }
        ));
    }
    let routed = action(&call(
        "db__query",
        json!({"tool_name": "db__query", "tool_input": {"sql": "x"}}),
        false,
    ));
    assert_eq!(
        routed,
        Action::Mcp {
            server: "db".into(),
            tool: "query".into(),
            arguments: json!({"sql": "x"})
        }
    );
}

#[test]
fn cursors_specific_events_are_calls_but_a_servers_command_is_not() {
    let run = json!({"hook_event_name": "beforeShellExecution", "cursor_version": "2", "command": "ls", "cwd": "/p"});
    assert_eq!(action(&run), shell("ls"));
    let mcp = json!({"hook_event_name": "beforeMCPExecution", "cursor_version": "2", "command": "rm a",
                     "tool_name": "look", "tool_input": "{\"card\": 1}"});
    assert_eq!(
        action(&mcp),
        Action::Mcp {
            server: String::new(),
            tool: "look".into(),
            arguments: json!({"card": 1})
        }
    );
}

#[test]
fn openclaws_code_mode_is_not_shell() {
    let payload =
        json!({"toolName": "exec", "toolKind": "code_mode_exec", "params": {"code": "rm(a)"}});
    assert!(matches!(action(&payload), Action::Script { .. }));
}

#[test]
fn a_misspelled_generic_event_or_action_is_refused() {
    let shell = json!({"kind": "shell", "command": "ls"});
    for (event, action) in [
        ("before_tol", shell),
        ("before_tool", json!({"kind": "shel"})),
        ("before_tool", Value::Null),
    ] {
        let payload = json!({"host": "generic", "event": event, "action": action});
        assert!(
            decode(payload.to_string().as_bytes(), None).is_err(),
            "{payload}"
        );
    }
}

#[test]
fn on_windows_a_shell_tool_runs_the_hosts_own_shell() {
    let call = |own: &str, tool: &str| {
        let input = json!({"command": "del 'a'"});
        action(
            &json!({"hook_event_name": "PreToolUse", own: "1", "cwd": "C:\\work", "tool_name": tool, "tool_input": input}),
        )
    };
    let powershell = |command: &str| Action::PowerShell {
        command: command.into(),
    };
    assert_eq!(call("prompt_id", "Bash"), shell("del 'a'"));
    assert_eq!(call("turn_id", "Bash"), powershell("del 'a'"));
    assert_eq!(call("timestamp", "run_in_terminal"), powershell("del 'a'"));
    assert_eq!(
        call("timestamp", "run_shell_command"),
        powershell("cmd /c 'del ''a'''")
    );
}

#[test]
fn a_cline_hook_file_gets_its_own_reply() {
    let call = json!({"toolName": "execute_command", "parameters": {"command": "rm a"}});
    let payload =
        json!({"hookName": "PreToolUse", "workspaceRoots": ["/work"], "preToolUse": call});
    assert_eq!(action(&payload), shell("rm a"));
    let deny = gateward_model::Verdict {
        decision: gateward_model::Decision::Deny,
        message: "No.".into(),
        ..Default::default()
    };
    assert_eq!(
        decoded(&payload).reply(&deny).stdout,
        r#"{"cancel":true,"errorMessage":"No."}"#
    );
}

#[test]
fn a_command_that_goes_on_is_marked() {
    let cases = [
        (
            json!({"command": "a"}),
            json!({"stdout": "\"backgroundTaskId\":"}),
            false,
        ),
        (
            json!({"command": "a", "run_in_background": true}),
            json!({}),
            true,
        ),
        (json!({"command": "a", "mode": "async"}), json!({}), true),
        (
            json!({"command": "a"}),
            json!({"backgroundTaskId": "b1"}),
            true,
        ),
    ];
    for (input, result, expected) in cases {
        let payload = json!({"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": input, "tool_response": result});
        assert_eq!(decoded(&payload).event.in_background, expected, "{payload}");
    }
}

#[test]
fn gemini_announces_automatic_compressions_that_it_does_not_make() {
    let kind = |trigger| {
        decoded(&json!({"hook_event_name": "PreCompress", "trigger": trigger}))
            .event
            .kind
    };
    assert_eq!(
        [kind("auto"), kind("manual")],
        [EventKind::Other, EventKind::BeforeCompaction]
    );
}
