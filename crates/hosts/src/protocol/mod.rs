//! From a host's payload to an event, and from a verdict to the host's reply.

mod envelope;
pub(crate) mod fields;
pub(crate) mod output;
pub(crate) mod reply;
mod tools;
pub(crate) mod transcript;

use std::path::PathBuf;

use gateward_model::text::printable;
use gateward_model::{Action, Behavior, Decision, Event, Host, Verdict};

pub(crate) use envelope::{Envelope, Moment, subagent};
pub(crate) use fields::Fields;
pub use reply::Reply;
pub(crate) use reply::{Object, Say};
pub(crate) use tools::{Tool, mcp};

use crate::hosts;

/// How one host talks.
pub(crate) struct Protocol {
    /// Whether the payload is this host's, given that no host before it in the list has claimed it.
    pub recognizes: fn(&Fields, hint: Option<Host>) -> bool,
    pub read: for<'a> fn(&Fields<'a>) -> Result<Envelope<'a>, String>,
    /// What a tool's name means. Claude Code's names are tried next, because other hosts borrow them.
    pub tool: fn(&str) -> Option<Tool>,
    pub reply: Encoder,
    pub behavior: Behavior,
}

pub(crate) type Encoder = fn(Say) -> Reply;

/// A payload that is no event. `host` is the sender, where that much could be told.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Malformed {
    pub host: Option<Host>,
    pub why: String,
}

/// An event with what its reply needs to know of the payload.
#[derive(Debug, Clone)]
pub struct Decoded {
    pub event: Event,
    /// The call runs wherever the conversation's last shell call ended, and `event.cwd` is only where the first began.
    pub inherits_folder: bool,
    moment: Moment,
    encoder: Encoder,
    /// The tool's result as JSON, where the reply can replace it.
    result: Option<String>,
}

/// What a tool's input asks for.
#[derive(Debug, Clone, PartialEq)]
pub struct ToolUse {
    pub action: Action,
    /// The call's own working folder: absolute, or relative to the event's.
    pub folder: Option<PathBuf>,
}

impl From<Action> for ToolUse {
    fn from(action: Action) -> Self {
        Self {
            action,
            folder: None,
        }
    }
}

/// Reads one payload. `hint` only breaks ties.
pub fn decode(payload: &[u8], hint: Option<Host>) -> Result<Decoded, Malformed> {
    let unidentified = |why: String| Malformed { host: hint, why };
    let json = str::from_utf8(payload)
        .map_err(|error| unidentified(format!("the payload is not UTF-8 ({error})")))?;
    let json = json.trim_start_matches('\u{feff}');
    if json.trim_ascii_start().is_empty() {
        return Err(unidentified("the payload is empty".into()));
    }
    let fields = Fields::parse(json)
        .map_err(|error| unidentified(format!("the payload is malformed ({error})")))?;
    let sender = hosts::sender(&fields, hint)
        .ok_or_else(|| unidentified("the payload names no event".into()))?;

    let malformed = |why| Malformed {
        host: Some(sender.host),
        why,
    };
    let mut envelope = (sender.protocol.read)(&fields).map_err(malformed)?;
    let behavior = envelope.behavior.unwrap_or(sender.protocol.behavior);
    let event = envelope
        .take_event(sender.host, behavior)
        .map_err(malformed)?;
    let result = match envelope.result {
        Some(result) if event.can_replace_output => Some(result.into_owned()),
        _ => None,
    };
    Ok(Decoded {
        event,
        inherits_folder: envelope.inherits_folder,
        moment: envelope.moment,
        encoder: envelope.encoder.unwrap_or(sender.protocol.reply),
        result,
    })
}

/// Reads one tool's input, given as JSON text, as a payload or a transcript of that host holds it.
pub fn decode_tool(host: Host, tool: &str, input: &str) -> ToolUse {
    let known = (hosts::adapter(host).protocol.tool)(tool).or_else(|| hosts::claude::tool(tool));
    known.map_or(Action::Other.into(), |known| known.read(tool, input))
}

impl Decoded {
    /// As much of the verdict as this event can carry, in the host's form.
    pub fn reply(&self, verdict: &Verdict) -> Reply {
        let event = &self.event;
        let can_deny = self.moment == Moment::BeforeTool || event.can_send_back;
        let decision = match verdict.decision {
            Decision::Allow => Decision::Allow,
            Decision::Ask if event.can_ask => Decision::Ask,
            Decision::Ask | Decision::Deny if can_deny => Decision::Deny,
            // There is no call to stop, and a deny would throw away the user's prompt.
            _ if event.can_carry_note => Decision::Note,
            _ => Decision::Allow,
        };
        let text = match decision {
            Decision::Allow => "",
            // Codex runs the tool when a deny has no reason.
            _ if verdict.message.is_empty() => "Gateward stopped this call.",
            _ => &verdict.message,
        };
        let result = self
            .result
            .as_deref()
            .and_then(|result| output::redacted(result, &verdict.redactions));
        (self.encoder)(Say {
            decision,
            moment: self.moment,
            text: &printable(text),
            for_user: &printable(if event.can_tell_user {
                &verdict.for_user
            } else {
                ""
            }),
            result: result.as_deref(),
        })
    }

    /// For an event with no call to stop, whose check crashed or ran out of time. It holds nothing up. The user is
    /// told, through the agent where the host has no other way.
    pub fn check_failed(&self) -> Reply {
        let notice = match self.moment {
            Moment::AfterTool | Moment::ToolFailed => {
                "Gateward's check after this call did not finish, so a lost file or a printed secret may have gone \
                 unnoticed. `gateward diff` shows the user what has changed."
            }
            Moment::TurnEnd | Moment::SubagentStop => {
                "Gateward's finish check did not run to its end, so this work is unchecked."
            }
            _ => return self.reply(&Verdict::default()),
        };
        self.reply(&if self.event.can_tell_user {
            Verdict {
                for_user: notice.into(),
                ..Verdict::default()
            }
        } else {
            Verdict {
                decision: Decision::Note,
                message: format!("Tell the user: {notice}"),
                ..Verdict::default()
            }
        })
    }
}

/// A deny for when there is no event to answer, in the form that is surest to block.
pub fn refusal(host: Option<Host>, why: &str) -> Reply {
    let say = Say {
        decision: Decision::Deny,
        moment: Moment::BeforeTool,
        text: why,
        for_user: "",
        result: None,
    };
    // Hosts run each other's hooks, so the JSON may be in the wrong dialect. Nearly all obey the exit code.
    host.map_or_else(Reply::default, |host| {
        (hosts::adapter(host).protocol.reply)(say)
    })
    .blocking(why)
}
