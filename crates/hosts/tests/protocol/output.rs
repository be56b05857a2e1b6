//! What a tool printed, and how secrets leave it.

use gateward_model::{EventKind, Redaction, Verdict};
use serde_json::{Value, json};

use crate::decoded;

fn claude(result: Value) -> Value {
    json!({"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": {"command": "x"}, "tool_response": result})
}

fn output(payload: &Value) -> String {
    match decoded(payload).event.kind {
        EventKind::AfterTool { output, .. } => output,
        kind => panic!("{kind:?}"),
    }
}

fn redacted(payload: &Value) -> String {
    let redaction = |secret: &str, placeholder: &str| Redaction {
        secret: secret.into(),
        placeholder: placeholder.into(),
    };
    let verdict = Verdict {
        redactions: vec![redaction("a\"b", "<A>"), redaction("a\"bc", "<B>")],
        ..Verdict::default()
    };
    decoded(payload).reply(&verdict).stdout
}

#[test]
fn the_output_is_the_texts_without_keys_labels_and_pictures() {
    let cases = [
        (json!("plain"), "plain"),
        (
            json!({"a": "one\n", "b": "", "c": ["t\"wo", 3, {"d": ": x"}]}),
            "one\nt\"wo\n: x",
        ),
        (
            json!([{"type": "text", "text": "words"}, {"type": "image", "zdata": null}, {"data": "AAAA"}]),
            "words",
        ),
        (json!({"type": ["kept"]}), "kept"),
    ];
    for (result, expected) in cases {
        assert_eq!(output(&claude(result)), expected);
    }
    let hermes = json!({
        "hook_event_name": "post_tool_call", "tool_name": "terminal", "tool_input": {"command": "x"},
        "extra": {"result": json!({"output": "1 passed\nok"}).to_string()},
    });
    assert_eq!(output(&hermes), "1 passed\nok");
}

#[test]
fn a_result_keeps_its_shape_and_loses_its_secrets() {
    let payload = claude(json!({"stdout": "x a\"bc a\"b", "stderr": "", "more": [1, "a\"b"]}));
    let reply: Value = serde_json::from_str(&redacted(&payload)).unwrap();
    let result = json!({"stdout": "x <B> <A>", "stderr": "", "more": [1, "<A>"]});
    let expected = json!({"hookEventName": "PostToolUse", "updatedToolOutput": result});
    assert_eq!(reply, json!({"hookSpecificOutput": expected}));
    assert_eq!(redacted(&claude(json!("harmless"))), "");
}

#[test]
fn each_host_replaces_a_result_in_its_own_way() {
    let (input, text) = (json!({"command": "x"}), "key=a\"b");
    let cases = [
        (
            json!({"hook_event_name": "PostToolUse", "turn_id": "1", "tool_name": "Bash", "tool_input": input, "tool_response": text}),
            "/reason",
        ),
        (
            json!({"toolName": "bash", "toolArgs": input, "toolResult": {"resultType": "success", "textResultForLlm": text}}),
            "/modifiedResult/textResultForLlm",
        ),
        (
            json!({"hook_event_name": "AfterTool", "tool_name": "run_shell_command", "tool_input": input, "tool_response": {"llmContent": text, "returnDisplay": text}}),
            "/reason",
        ),
        (
            json!({"hook_event_name": "postToolUse", "cursor_version": "3", "tool_name": "MCP:get", "tool_output": json!({"value": text}).to_string()}),
            "/updated_mcp_tool_output/value",
        ),
        (
            json!({"host": "generic", "event": "after_tool", "action": {"kind": "other"}, "output": [text], "can_replace_output": true}),
            "/output/0",
        ),
    ];
    for (payload, place) in cases {
        let reply: Value = serde_json::from_str(&redacted(&payload)).unwrap();
        let replaced = reply.pointer(place).and_then(Value::as_str).unwrap();
        assert_eq!(replaced.lines().last(), Some("key=<A>"), "{payload}");
    }
}
