//! The same action, spelled as each host spells it.

use std::process::Output;

use serde_json::{Value, json};

use crate::scene::Scene;

pub struct Host {
    pub name: &'static str,
    /// A pre-tool payload from its tool, its input and its folder.
    envelope: fn(&str, Value, &str) -> Value,
    shell: &'static str,
    /// The tool and input that create a file of one line.
    write: fn(&str, &str) -> (&'static str, Value),
}

fn named(event: &str, tool: &str, input: Value, cwd: &str, own: (&str, Value)) -> Value {
    json!({"hook_event_name": event, "session_id": "talk", "cwd": cwd, "tool_name": tool, "tool_input": input, own.0: own.1})
}

pub const HOSTS: [Host; 15] = [
    Host {
        name: "claude",
        envelope: |tool, input, cwd| {
            named("PreToolUse", tool, input, cwd, ("prompt_id", json!("1")))
        },
        shell: "Bash",
        write: |path, line| ("Write", json!({"file_path": path, "content": line})),
    },
    Host {
        name: "codex",
        envelope: |tool, input, cwd| named("PreToolUse", tool, input, cwd, ("turn_id", json!("1"))),
        shell: "Bash",
        write: |path, line| {
            (
                "apply_patch",
                json!({"command": format!("*** Begin Patch\n*** Add File: {path}\n+{line}\n*** End Patch")}),
            )
        },
    },
    Host {
        name: "cursor",
        envelope: |tool, input, cwd| {
            named(
                "preToolUse",
                tool,
                input,
                cwd,
                ("cursor_version", json!("2.0")),
            )
        },
        shell: "Shell",
        write: |path, line| ("Write", json!({"file_path": path, "content": line})),
    },
    Host {
        name: "grok",
        envelope: |tool, input, cwd| json!({"hookEventName": "pre_tool_use", "workspaceRoot": cwd, "cwd": cwd, "toolName": tool, "toolInput": input}),
        shell: "run_terminal_command",
        write: |path, line| ("write", json!({"file_path": path, "content": line})),
    },
    Host {
        name: "gemini",
        envelope: |tool, input, cwd| {
            named(
                "BeforeTool",
                tool,
                input,
                cwd,
                ("timestamp", json!("2027-01-01T00:00:00Z")),
            )
        },
        shell: "run_shell_command",
        write: |path, line| ("write_file", json!({"file_path": path, "content": line})),
    },
    Host {
        name: "copilot",
        envelope: |tool, input, cwd| json!({"timestamp": 1, "cwd": cwd, "toolName": tool, "toolArgs": input}),
        shell: "bash",
        write: |path, line| ("create", json!({"path": path, "file_text": line})),
    },
    Host {
        name: "opencode",
        envelope: |tool, input, cwd| json!({"host": "opencode", "cwd": cwd, "tool": tool, "args": input}),
        shell: "bash",
        write: |path, line| ("write", json!({"filePath": path, "content": line})),
    },
    Host {
        name: "hermes",
        envelope: |tool, input, cwd| named("pre_tool_call", tool, input, cwd, ("extra", json!({}))),
        shell: "terminal",
        write: |path, line| ("write_file", json!({"path": path, "content": line})),
    },
    Host {
        name: "openclaw",
        envelope: |tool, input, cwd| json!({"host": "openclaw", "cwd": cwd, "toolName": tool, "params": input}),
        shell: "exec",
        write: |path, line| ("write", json!({"path": path, "content": line})),
    },
    Host {
        name: "pi",
        envelope: |tool, input, cwd| json!({"host": "pi", "cwd": cwd, "tool": tool, "args": input}),
        shell: "bash",
        write: |path, line| ("write", json!({"path": path, "content": line})),
    },
    Host {
        name: "cline",
        envelope: |tool, input, cwd| json!({"host": "cline", "cwd": cwd, "tool": tool, "args": input}),
        shell: "run_commands",
        write: |path, line| ("editor", json!({"path": path, "new_text": line})),
    },
    Host {
        name: "kilo",
        envelope: |tool, input, cwd| json!({"host": "kilo", "cwd": cwd, "tool": tool, "args": input}),
        shell: "bash",
        write: |path, line| ("write", json!({"filePath": path, "content": line})),
    },
    Host {
        name: "qwen",
        envelope: |tool, input, cwd| {
            let mut payload = named(
                "PreToolUse",
                tool,
                input,
                cwd,
                ("permission_mode", json!("default")),
            );
            payload["timestamp"] = "2027-01-01T00:00:00Z".into();
            payload
        },
        shell: "run_shell_command",
        write: |path, line| ("write_file", json!({"file_path": path, "content": line})),
    },
    Host {
        name: "droid",
        envelope: |tool, input, cwd| {
            named(
                "PreToolUse",
                tool,
                input,
                cwd,
                ("permission_mode", json!("auto-high")),
            )
        },
        shell: "Execute",
        write: |path, line| ("Create", json!({"file_path": path, "content": line})),
    },
    Host {
        name: "generic",
        envelope: |kind, mut action, cwd| {
            action["kind"] = kind.into();
            json!({"host": "generic", "event": "before_tool", "cwd": cwd, "action": action})
        },
        shell: "shell",
        write: |path, line| ("write", json!({"path": path, "content": line})),
    },
];

impl Host {
    pub fn shell(&self, scene: &Scene, command: &str) -> Value {
        (self.envelope)(
            self.shell,
            json!({"command": command}),
            scene.project.to_str().unwrap(),
        )
    }

    fn write(&self, scene: &Scene, path: &str, line: &str) -> Value {
        let (tool, input) = (self.write)(path, line);
        (self.envelope)(tool, input, scene.project.to_str().unwrap())
    }
}

/// The decision and the reason in a reply of any shape, if it stops the call.
fn stop(output: &Output) -> Option<(String, String)> {
    let reply: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
    let reply = reply.get("hookSpecificOutput").unwrap_or(&reply);
    let field = |keys: [&str; 3]| keys.iter().find_map(|key| reply[key].as_str());
    let decision = field(["permissionDecision", "permission", "decision"])
        .filter(|decision| *decision != "note");
    assert!(decision.is_some() || output.status.success(), "{output:?}");
    Some((
        decision?.replace("block", "deny"),
        field(["permissionDecisionReason", "agent_message", "reason"])?.into(),
    ))
}

pub fn stop_reason(output: &Output) -> Option<String> {
    stop(output).map(|(_, reason)| reason)
}

#[test]
fn the_same_action_gets_the_same_rule_and_verdict_from_every_host() {
    for host in &HOSTS {
        let scene = Scene::new();
        let ask = if matches!(host.name, "claude" | "copilot" | "openclaw" | "qwen") {
            "ask"
        } else {
            "deny"
        };
        let placeholder = (host.name == "grok").then_some(("deny", "codex-2"));
        let cases = [
            (host.shell(&scene, "git status"), None),
            (host.shell(&scene, "rm -rf dist"), None),
            (
                host.shell(&scene, "git reset --hard"),
                Some((ask, "destructive-shell")),
            ),
            (
                host.shell(&scene, "rm -rf ~"),
                Some(("deny", "destructive-shell")),
            ),
            (
                host.shell(&scene, "echo 'let a: any;' > src/a.ts"),
                Some(("deny", "codex-11")),
            ),
            (host.write(&scene, "src/b.ts", "export const b = 1;"), None),
            (
                host.write(&scene, "src/c.ts", "export let c: any;"),
                Some(("deny", "codex-11")),
            ),
            (
                host.write(&scene, "d.py", "eval(input())"),
                Some(("deny", "codex-29")),
            ),
            (
                host.write(&scene, ".claude/skills/e/SKILL.md", "# E"),
                Some((ask, "codex-69")),
            ),
            (
                host.write(&scene, "src/f.ts", "// TODO: write this"),
                placeholder,
            ),
        ];
        for (payload, expected) in cases {
            let found = stop(&scene.gateward(&["hook"], payload.to_string()));
            let is_right = match (&found, expected) {
                (Some((decision, reason)), Some((wanted, rule))) => {
                    decision == wanted && reason.contains(&format!("({rule},"))
                }
                (found, expected) => found.is_none() && expected.is_none(),
            };
            assert!(
                is_right,
                "{payload}\nexpected {expected:?}, found {found:?}"
            );
        }
    }
}

#[test]
fn a_payload_or_a_call_that_cannot_be_read_is_stopped_in_the_hosts_format() {
    let scene = Scene::empty();
    for host in &HOSTS {
        let ill_typed = (host.envelope)(
            host.shell,
            json!({"command": 7}),
            scene.project.to_str().unwrap(),
        );
        for payload in ["", "{\"tool_name\": \"Ba", &ill_typed.to_string()] {
            assert!(
                stop(&scene.gateward(&["hook", host.name], payload)).is_some(),
                "{}: {payload}",
                host.name
            );
        }
    }
}
