//! Gateward's own JSON form, for any other agent. The plugins use its event names and its reply.

use gateward_model::{Action, Behavior, Decision, Ending, Host};

use super::{Adapter, claude};
use crate::config::NO_FILES;
use crate::protocol::{
    Envelope, Fields, Moment, Object, Protocol, Reply, Say, WindowsShell, subagent,
};

pub static ADAPTER: Adapter = Adapter {
    host: Host::Generic,
    protocol: Protocol {
        recognizes,
        read,
        tool: |_| None,
        reply,
        behavior: Behavior::USUAL,
        windows_shell: WindowsShell::GitBash,
    },
    files: NO_FILES,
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
fn envelope<'a>(payload: &Fields<'a>) -> Envelope<'a> {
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
        result: payload.raw("output").map(Into::into),
        ending: Ending {
            message: payload.string(&["message"]).unwrap_or_default(),
            was_sent_back: payload.flag(&["was_sent_back"]),
        },
        can_tell_user: payload.flag(&["can_tell_user"]),
        can_replace_output: payload.flag(&["can_replace_output"]),
        can_send_back: payload.flag(&["can_send_back"]),
        ..Envelope::default()
    }
}

/// A plugin's payload, which has the host's own tool and arguments in place of an action.
pub fn plugin_envelope<'a>(payload: &Fields<'a>, notes_on: &'static [Moment]) -> Envelope<'a> {
    Envelope {
        call_id: payload.string(&["id", "callID", "toolCallId"]),
        tool: payload.string(&["tool", "toolName"]),
        input: payload.first_raw(&["args", "params"]),
        can_ask: payload.flag(&["can_ask"]),
        notes_on,
        ..envelope(payload)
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

/// Any exit code but 0 means that the call must not run yet, or that the agent must go on.
pub fn reply(say: Say) -> Reply {
    if say.decision == Decision::Allow && say.for_user.is_empty() && say.result.is_none() {
        return Reply::default();
    }
    let reason = if say.sends_back() {
        say.as_prompt()
    } else {
        say.text.into()
    };
    let answer = Object::decision(&say.decision.to_string(), &reason)
        .text("for_user", say.for_user)
        .json("output", say.result);
    let reply = Reply::from(answer);
    match say.decision {
        Decision::Deny => reply.blocking(say.text),
        Decision::Ask => Reply {
            exit_code: 3,
            ..reply
        },
        Decision::Note | Decision::Allow => reply,
    }
}
