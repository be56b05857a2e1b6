//! The end of a turn, and lines for the user.

use gateward_model::{Decision, EventKind, Verdict};
use serde_json::{Value, json};

use crate::decoded;

#[test]
fn a_deny_sends_the_agent_back_and_is_not_taken_for_a_prompt() {
    let cases = [
        (json!({"hook_event_name": "Stop"}), "/reason"),
        (
            json!({"hook_event_name": "Stop", "turn_id": "1"}),
            "/reason",
        ),
        (
            json!({"sessionId": "s", "timestamp": 1, "stopReason": "end_turn"}),
            "/reason",
        ),
        (
            json!({"hook_event_name": "Stop", "timestamp": "now"}),
            "/hookSpecificOutput/reason",
        ),
        (json!({"hook_event_name": "AfterAgent"}), "/reason"),
        (
            json!({"hookEventName": "stop", "workspaceRoot": "/", "reason": "end_turn"}),
            "/reason",
        ),
        (
            json!({"hook_event_name": "stop", "cursor_version": "3", "status": "completed"}),
            "/followup_message",
        ),
    ];
    for (payload, place) in cases {
        let turn_end = decoded(&payload);
        assert!(
            matches!(turn_end.event.kind, EventKind::TurnEnd(_)),
            "{payload}"
        );
        let reply = turn_end.reply(&Verdict {
            decision: Decision::Deny,
            message: "The tests fail.".into(),
            ..Verdict::default()
        });
        assert_eq!(reply.exit_code, 0, "{payload}");
        let reply: Value = serde_json::from_str(&reply.stdout).unwrap();
        let reason = reply.pointer(place).and_then(Value::as_str).unwrap();
        assert!(reason.ends_with("The tests fail."), "{payload}");
    }
    let echo = json!({"hook_event_name": "BeforeAgent", "prompt": "[Gateward] The tests fail."});
    assert_eq!(decoded(&echo).event.kind, EventKind::Other);
}

#[test]
fn copilots_last_words_come_from_this_turn_of_its_transcript() {
    let transcript = tempfile::NamedTempFile::new().unwrap();
    let said = |kind, text| json!({"type": kind, "data": {"content": text}}).to_string() + "\n";
    let turn = said("user.message", "Go") + &said("assistant.message", "All tests pass.");
    for (text, expected) in [
        (
            turn.clone() + "{\"type\":\"hook.start\"}\n{\"cut",
            "All tests pass.",
        ),
        (turn + &said("user.message", "Next"), ""),
    ] {
        std::fs::write(&transcript, text).unwrap();
        let payload = json!({"sessionId": "s", "timestamp": 1, "stopReason": "end_turn", "transcriptPath": transcript.path()});
        let kind = decoded(&payload).event.kind;
        assert!(
            matches!(&kind, EventKind::TurnEnd(ending) if ending.message == expected),
            "{kind:?}"
        );
    }
}

#[test]
fn the_user_gets_a_line_with_an_allow_too() {
    let verdict = Verdict {
        for_user: "Look.".into(),
        ..Verdict::default()
    };
    let reply = |payload| decoded(&payload).reply(&verdict).stdout;
    assert_eq!(
        reply(json!({"hook_event_name": "Stop"})),
        r#"{"systemMessage":"Look."}"#
    );
    assert_eq!(
        reply(json!({"sessionId": "s", "timestamp": 1, "stopReason": "end_turn"})),
        "{\"message\":\"Look.\",\"type\":\"progress\"}\n"
    );
}

#[test]
fn a_failed_check_holds_nothing_up_and_is_told() {
    let after_call =
        json!({"hook_event_name": "postToolUse", "cursor_version": "3", "tool_name": "x"});
    for (payload, key) in [
        (json!({"hook_event_name": "Stop"}), "systemMessage"),
        (after_call, "additional_context"),
    ] {
        let reply = decoded(&payload).check_failed();
        let json: Value = serde_json::from_str(&reply.stdout).unwrap();
        assert_eq!((reply.exit_code, json.as_object().unwrap().len()), (0, 1));
        assert!(json[key].as_str().unwrap().contains("did not"), "{json}");
    }
}
