//! From a host's payload to an event, and from a verdict to the host's reply.

use std::path::PathBuf;

use gateward_model::text::printable;
use gateward_model::{Action, Decision, Event, EventKind, Host, Verdict};

use crate::hosts;
use crate::protocol::{
    Encoder, Fields, Moment, Reply, Say, Tool, ToolUse, WindowsShell, output, shape,
};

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
    let read_tool = |tool: &str, input: &str| decode_tool(sender.host, tool, input);
    let event = Event {
        host_files: &hosts::FILES,
        ..envelope
            .take_event(sender.host, &sender.protocol, read_tool)
            .map_err(malformed)?
    };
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
    match known_tool(host, tool) {
        Some(known) => known.read(tool, input),
        None => shape::read(tool, input).unwrap_or(Action::Other.into()),
    }
}

pub(crate) fn known_tool(host: Host, name: &str) -> Option<Tool> {
    (hosts::adapter(host).protocol.tool)(name).or_else(|| hosts::claude::tool(name))
}

/// An event of that host which no host waits for, as in `check` and `replay`.
pub fn simulated_event(host: Host, conversation: String, cwd: PathBuf, kind: EventKind) -> Event {
    Event {
        behavior: hosts::adapter(host).protocol.behavior,
        host_files: &hosts::FILES,
        ..Event::simulated(host, conversation, cwd, kind)
    }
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
        let is_approvable = verdict
            .rulings
            .iter()
            .all(|ruling| ruling.decision < Decision::Deny);
        (self.encoder)(Say {
            approval: if is_approvable {
                verdict.id.as_deref()
            } else {
                None
            },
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
        text: why,
        ..Say::nothing(Moment::BeforeTool)
    };
    let Some(protocol) = host.map(|host| &hosts::adapter(host).protocol) else {
        return Reply::default().blocking(why);
    };
    let reply = (protocol.reply)(say);
    // PowerShell turns exit code 2 into 1, on which some hosts drop the reply and run the call.
    if cfg!(windows) && protocol.windows_shell == WindowsShell::PowerShell {
        return reply;
    }
    // Hosts run each other's hooks, so the JSON may be in the wrong dialect. Nearly all obey the exit code.
    reply.blocking(why)
}
