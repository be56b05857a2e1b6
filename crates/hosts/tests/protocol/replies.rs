//! The exact reply that each host acts on.

use gateward_hosts::{Reply, decode, refusal};
use gateward_model::{Decision, Host, Verdict};
use serde_json::{Value, json};

use crate::{decoded, recorded};

const WHY: &str = "It says \"no\".\nTwice.";

fn reply(payload: &Value, decision: Decision) -> Reply {
    decoded(payload).reply(&Verdict {
        decision,
        message: WHY.into(),
        ..Verdict::default()
    })
}

fn parts(reply: &Reply) -> (Value, u8) {
    (
        serde_json::from_str(&reply.stdout).unwrap(),
        reply.exit_code,
    )
}

fn nested(decision: &str) -> Value {
    let answer = json!({"hookEventName": "PreToolUse", "permissionDecision": decision, "permissionDecisionReason": WHY});
    json!({"hookSpecificOutput": answer})
}

#[test]
fn an_ask_is_a_deny_unless_the_host_prompts_reliably() {
    let plain = |decision| json!({"decision": decision, "reason": WHY});
    let flat = |decision| json!({"permissionDecision": decision, "permissionDecisionReason": WHY});
    let cursor = json!({"permission": "deny", "user_message": WHY, "agent_message": WHY});
    let named =
        |event: &str, key: &str| json!({"hook_event_name": event, "tool_name": "x", key: "1"});
    let cases = [
        (
            named("PreToolUse", "session_id"),
            (nested("deny"), 0),
            Some((nested("ask"), 0)),
        ),
        (named("PreToolUse", "turn_id"), (nested("deny"), 0), None),
        (
            named("PreToolUse", "timestamp"),
            (nested("deny"), 0),
            Some((nested("ask"), 0)),
        ),
        (named("preToolUse", "cursor_version"), (cursor, 2), None),
        (named("BeforeTool", "timestamp"), (plain("deny"), 0), None),
        (
            named("pre_tool_call", "session_id"),
            (plain("block"), 0),
            None,
        ),
        (
            json!({"hookEventName": "pre_tool_use", "workspaceRoot": "/", "toolName": "x"}),
            (plain("deny"), 0),
            None,
        ),
        (
            json!({"toolName": "x", "toolArgs": {}}),
            (flat("deny"), 0),
            Some((flat("ask"), 0)),
        ),
        (
            json!({"host": "opencode", "tool": "x"}),
            (plain("deny"), 2),
            None,
        ),
        (
            json!({"host": "openclaw", "toolName": "x"}),
            (plain("deny"), 2),
            Some((plain("ask"), 3)),
        ),
        (
            json!({"host": "openclaw", "toolName": "x", "unattended": true}),
            (plain("deny"), 2),
            None,
        ),
        (
            json!({"host": "generic", "action": {"kind": "other"}}),
            (plain("deny"), 2),
            None,
        ),
        (
            json!({"host": "generic", "action": {"kind": "other"}, "can_ask": true}),
            (plain("deny"), 2),
            Some((plain("ask"), 3)),
        ),
    ];
    for (payload, deny, ask) in cases {
        // Cursor may take silence for invalid JSON.
        let stdout = if payload.get("cursor_version").is_some() {
            "{}"
        } else {
            ""
        };
        assert_eq!(
            reply(&payload, Decision::Allow),
            Reply {
                stdout: stdout.into(),
                ..Reply::default()
            },
            "{payload}"
        );
        assert_eq!(parts(&reply(&payload, Decision::Deny)), deny, "{payload}");
        assert_eq!(decoded(&payload).event.can_ask, ask.is_some(), "{payload}");
        assert_eq!(
            parts(&reply(&payload, Decision::Ask)),
            ask.unwrap_or(deny),
            "{payload}"
        );
    }
}

#[test]
fn a_note_goes_out_just_where_the_event_can_carry_one_and_only_a_call_or_an_ending_is_stopped() {
    for (host, name, payload) in recorded::payloads() {
        let decoded = decode(payload.as_bytes(), Some(host)).unwrap();
        let [note, deny] = [Decision::Note, Decision::Deny].map(|decision| {
            decoded.reply(&Verdict {
                decision,
                message: WHY.into(),
                ..Verdict::default()
            })
        });
        assert_eq!(
            (note.stdout.contains("Twice"), note.exit_code),
            (decoded.event.can_carry_note, 0),
            "{host} {name}"
        );
        assert_eq!(
            deny != note,
            decoded.event.pending_call().is_some() || decoded.event.can_send_back,
            "{host} {name}"
        );
        if let Ok(Value::String(event)) = serde_json::from_str(&note.stdout)
            .map(|json: Value| json["hookSpecificOutput"]["hookEventName"].clone())
        {
            assert!(
                name.starts_with(&event),
                "{host} {name} is answered as {event}"
            );
        }
    }
}

#[test]
fn a_refusal_blocks_by_exit_code_as_well() {
    assert_eq!(
        refusal(None, WHY),
        Reply {
            stderr: WHY.into(),
            exit_code: 2,
            ..Reply::default()
        }
    );
    assert_eq!(
        parts(&refusal(Some(Host::Claude), WHY)),
        (nested("deny"), 2)
    );
    assert_eq!(
        parts(&refusal(Some(Host::Hermes), WHY)).0["decision"],
        "block"
    );
    assert!(!refusal(Some(Host::Cursor), WHY).linger.is_zero());
}
