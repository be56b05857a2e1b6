//! Gateward's own JSON form, for any other agent. The JavaScript plugins use its event names and its reply.

use gateward_model::{Action, Decision, Host};

use super::{Adapter, claude};
use crate::protocol::{Envelope, Fields, Moment, Protocol, Reply, Say, subagent};

pub static ADAPTER: Adapter = Adapter {
    host: Host::Generic,
    protocol: Protocol {
        recognizes,
        read,
        tool: |_| None,
        reply,
    },
    setup: None,
};

const EVENTS: &[(&str, Moment)] = &[
    ("before_tool", Moment::BeforeTool),
    ("after_tool", Moment::AfterTool),
    ("tool_failed", Moment::ToolFailed),
    ("session_start", Moment::SessionStart),
    ("prompt", Moment::Prompt),
    ("before_compaction", Moment::BeforeCompaction),
    ("subagent_start", Moment::SubagentStart),
    ("subagent_stop", Moment::SubagentStop),
    ("turn_end", Moment::TurnEnd),
];

fn recognizes(payload: &Fields, hint: Option<Host>) -> bool {
    match payload.text(&["host"]) {
        Some(host) => host == "generic",
        None => hint == Some(Host::Generic) && (payload.has("action") || payload.has("event")),
    }
}

/// The fields that this form shares with the plugins' payloads.
pub fn envelope<'a>(payload: &Fields<'a>) -> Envelope<'a> {
    Envelope {
        moment: payload
            .text(&["event"])
            .map_or(Moment::BeforeTool, |name| Moment::named(Some(name), EVENTS)),
        conversation: payload.string(&["conversation"]),
        cwd: payload.string(&["cwd"]),
        agent: subagent(&payload.object(&["subagent"]), &["id"], &["specialist"]),
        failed: payload.flag(&["failed"]),
        prompt: payload.text(&["prompt"]),
        source: payload.text(&["source"]),
        ..Envelope::default()
    }
}

fn read<'a>(payload: &Fields<'a>) -> Result<Envelope<'a>, String> {
    let action = payload
        .raw("action")
        .map(serde_json::from_str::<Action>)
        .transpose();
    let action = action.map_err(|error| format!("`action` is not valid ({error})"))?;
    let mut envelope = envelope(payload);
    // Whoever wrote this payload by hand would not notice that a misspelled event lets every call through.
    if action.is_some()
        != matches!(
            envelope.moment,
            Moment::BeforeTool | Moment::AfterTool | Moment::ToolFailed
        )
    {
        return Err("`action` goes with the events before_tool, after_tool and tool_failed, and with no other".into());
    }
    envelope.call_id = payload.string(&["id"]);
    envelope.tool = payload
        .string(&["tool"])
        .or_else(|| payload.object(&["action"]).string(&["kind"]));
    envelope.meaning = action.map(Into::into);
    envelope.can_ask = payload.flag(&["can_ask"]);
    envelope.notes_on = claude::NOTES_ON;
    Ok(envelope)
}

/// Any exit code but 0 means that the call must not run yet.
pub fn reply(say: Say) -> Reply {
    let reply = say.decision_and_reason(&say.decision.to_string());
    match say.decision {
        Decision::Deny => reply.blocking(say.text),
        Decision::Ask => Reply {
            exit_code: 3,
            ..reply
        },
        Decision::Note | Decision::Allow => reply,
    }
}
