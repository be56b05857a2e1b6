//! From a host's payload to an event, and from a verdict to the host's reply.

mod envelope;
pub(crate) mod fields;
pub(crate) mod reply;
mod tools;

use std::path::PathBuf;

use gateward_model::{Action, Decision, Event, Host, Verdict};

pub(crate) use envelope::{Envelope, Moment, subagent};
pub(crate) use fields::Fields;
pub use reply::Reply;
pub(crate) use reply::Say;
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
    let envelope = (sender.protocol.read)(&fields).map_err(malformed)?;
    let (moment, encoder) = (
        envelope.moment,
        envelope.encoder.unwrap_or(sender.protocol.reply),
    );
    let inherits_folder = envelope.inherits_folder;
    Ok(Decoded {
        event: envelope.into_event(sender.host).map_err(malformed)?,
        inherits_folder,
        moment,
        encoder,
    })
}

/// Reads one tool's input, given as JSON text, as a payload or a transcript of that host holds it.
pub fn decode_tool(host: Host, tool: &str, input: &str) -> ToolUse {
    let known = (hosts::adapter(host).protocol.tool)(tool).or_else(|| hosts::claude::tool(tool));
    known.map_or(Action::Other.into(), |known| known.read(tool, input))
}

impl Decoded {
    pub fn reply(&self, verdict: &Verdict) -> Reply {
        let decision = match verdict.decision {
            Decision::Allow => return Reply::default(),
            Decision::Ask if self.event.can_ask => Decision::Ask,
            Decision::Ask | Decision::Deny if self.moment == Moment::BeforeTool => Decision::Deny,
            // There is no call to stop, and a deny would throw away the user's prompt.
            _ if self.event.can_carry_note => Decision::Note,
            _ => return Reply::default(),
        };
        // Codex runs the tool when a deny has no reason.
        let text = if verdict.message.is_empty() {
            "Gateward stopped this call."
        } else {
            &verdict.message
        };
        (self.encoder)(Say {
            decision,
            moment: self.moment,
            text,
        })
    }
}

/// A deny for when there is no event to answer, in the form that is surest to block.
pub fn refusal(host: Option<Host>, why: &str) -> Reply {
    let say = Say {
        decision: Decision::Deny,
        moment: Moment::BeforeTool,
        text: why,
    };
    // Hosts run each other's hooks, so the JSON may be in the wrong dialect. Nearly all obey the exit code.
    host.map_or_else(Reply::default, |host| {
        (hosts::adapter(host).protocol.reply)(say)
    })
    .blocking(why)
}
