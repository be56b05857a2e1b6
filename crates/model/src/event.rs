use std::path::PathBuf;

use crate::{Behavior, Call, Host, HostFiles};

/// One message from a host, in words that no longer depend on the host.
#[derive(Debug, Clone, PartialEq)]
pub struct Event {
    pub host: Host,
    pub behavior: Behavior,
    /// The files of all hosts, since one agent can switch off another's hook.
    pub host_files: &'static [&'static HostFiles],
    /// The host's session id. A subagent shares its parent's where the host says so.
    pub conversation: String,
    /// The absolute folder that the call runs in.
    pub cwd: PathBuf,
    /// Set when a subagent, not the lead, caused the event.
    pub subagent: Option<AgentRun>,
    /// Whether the reply to this event can reliably prompt a person.
    pub can_ask: bool,
    /// Whether the reply to this event can add context for the model.
    pub can_carry_note: bool,
    /// Whether the reply to this event can show the user a line.
    pub can_tell_user: bool,
    /// Whether the reply to this event can change the tool's output before the model sees it.
    pub can_replace_output: bool,
    /// Whether the reply to this event can keep the turn, or the subagent, from ending.
    pub can_send_back: bool,
    /// The call's command may go on running after the event that reports its end.
    pub in_background: bool,
    pub kind: EventKind,
}

#[derive(Debug, Clone, PartialEq)]
pub enum EventKind {
    BeforeTool(Call),
    /// `succeeded` is false when the tool failed or was blocked.
    AfterTool {
        call: Call,
        succeeded: bool,
        /// What the tool printed, or its error. Empty for a tool that only writes.
        output: String,
    },
    SessionStart(SessionStart),
    Prompt(String),
    BeforeCompaction,
    SubagentStart(AgentRun),
    SubagentStop {
        run: AgentRun,
        succeeded: bool,
        ending: Ending,
    },
    /// The lead agent is about to hand back to the user.
    TurnEnd(Ending),
    /// An event that no rule uses.
    Other,
}

/// How an agent ends its work.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Ending {
    /// Its last words. Empty where the host doesn't pass them on.
    pub message: String,
    /// The host says that a hook has sent the agent back in this turn already.
    pub was_sent_back: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SessionStart {
    New,
    Resumed,
    Compacted,
}

/// One run of a subagent. Hosts differ in which of the two they report.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct AgentRun {
    pub id: Option<String>,
    pub specialist: Option<String>,
}

impl Event {
    /// An event that no host waits for, as in `check` and `replay`. Its verdict can ask and can carry a note.
    pub fn simulated(host: Host, conversation: String, cwd: PathBuf, kind: EventKind) -> Self {
        Self {
            host,
            behavior: Behavior::USUAL,
            host_files: &[],
            conversation,
            cwd,
            subagent: None,
            can_ask: true,
            can_carry_note: true,
            can_tell_user: false,
            can_replace_output: false,
            can_send_back: false,
            in_background: false,
            kind,
        }
    }

    /// The tool call that is about to run, if that is what this event announces.
    pub fn pending_call(&self) -> Option<&Call> {
        match &self.kind {
            EventKind::BeforeTool(call) => Some(call),
            _ => None,
        }
    }
}
