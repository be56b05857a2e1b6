//! What a payload says around the tool's input.

use std::borrow::Cow;
use std::mem;
use std::path::{self, PathBuf};

use gateward_model::{
    Action, AgentRun, Behavior, Call, Ending, Event, EventKind, Host, SessionStart,
};
use gateward_observe::state::hash_of;

use super::reply::SENT_BACK;
use super::{Encoder, Fields, Protocol, ToolUse, WindowsShell, fields, output};

/// The events that the chain uses.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Moment {
    BeforeTool,
    AfterTool,
    ToolFailed,
    SessionStart,
    Prompt,
    BeforeCompaction,
    SubagentStart,
    SubagentStop,
    TurnEnd,
    #[default]
    Other,
}

impl Moment {
    /// Looks a name up in a host's table of events.
    pub fn named(name: Option<Cow<str>>, events: &[(&str, Self)]) -> Self {
        events
            .iter()
            .find(|(known, _)| Some(*known) == name.as_deref())
            .map_or(Self::Other, |(_, moment)| *moment)
    }

    pub fn name(self, events: &[(&'static str, Self)]) -> &'static str {
        events
            .iter()
            .find(|(_, moment)| *moment == self)
            .map_or("", |(name, _)| name)
    }
}

#[derive(Default)]
pub struct Envelope<'a> {
    pub moment: Moment,
    pub conversation: Option<String>,
    pub cwd: Option<String>,
    /// The call starts where the last shell call ended, unless it names a folder.
    pub inherits_folder: bool,
    /// The subagent that makes the call, or that starts or stops.
    pub agent: Option<AgentRun>,
    pub call_id: Option<String>,
    pub tool: Option<String>,
    /// The tool's input and its result, as JSON text.
    pub input: Option<&'a str>,
    pub result: Option<Cow<'a, str>>,
    /// Set where the tool's name and input alone would give the wrong meaning.
    pub meaning: Option<ToolUse>,
    pub failed: bool,
    pub prompt: Option<Cow<'a, str>>,
    /// Why a session starts.
    pub source: Option<Cow<'a, str>>,
    pub ending: Ending,
    pub can_ask: bool,
    pub can_tell_user: bool,
    pub can_replace_output: bool,
    pub can_send_back: bool,
    /// The events whose reply can add context.
    pub notes_on: &'static [Moment],
    /// Set where the reply differs from the host's usual one.
    pub encoder: Option<Encoder>,
    pub behavior: Option<Behavior>,
}

impl<'a> Envelope<'a> {
    /// The fields that most hosts took over from Claude Code, in either casing.
    pub fn common(fields: &Fields<'a>, events: &[(&str, Moment)]) -> Self {
        let tool = fields.string(&["tool_name", "toolName"]);
        let result = fields.first_raw(&["tool_response", "tool_result", "toolResult", "error"]);
        let moment = match fields.text(&["hook_event_name", "hookEventName"]) {
            None if tool.is_some() && result.is_none() => Moment::BeforeTool,
            name => Moment::named(name, events),
        };
        Self {
            moment,
            conversation: fields.string(&["session_id", "sessionId"]),
            cwd: fields.string(&["cwd"]),
            agent: subagent(
                fields,
                &["agent_id", "agentId"],
                &["agent_type", "agentType"],
            ),
            call_id: fields.string(&["tool_use_id", "toolUseId"]),
            tool,
            input: fields.first_raw(&["tool_input", "toolInput", "toolArgs"]),
            result: result.map(Cow::Borrowed),
            prompt: fields.text(&["prompt"]),
            source: fields.text(&["source"]),
            ending: Ending {
                message: fields
                    .string(&["last_assistant_message", "lastAssistantMessage"])
                    .unwrap_or_default(),
                was_sent_back: fields.flag(&["stop_hook_active", "stopHookActive"]),
            },
            ..Self::default()
        }
    }

    pub fn take_event(
        &mut self,
        host: Host,
        protocol: &Protocol,
        read_tool: impl Fn(&str, &str) -> ToolUse,
    ) -> Result<Event, String> {
        let cwd = self.cwd.take().unwrap_or_else(|| ".".into());
        // Cursor writes a folder on Windows as `/c:/work`.
        let with_drive = [&*cwd, cwd.trim_start_matches('/')]
            .into_iter()
            .find(|path| has_drive(path));
        let is_on_windows = cfg!(windows) || with_drive.is_some();
        let read_tool = |tool: &str, input: &str, meaning: Option<ToolUse>| {
            let mut used = meaning.unwrap_or_else(|| read_tool(tool, input));
            if is_on_windows {
                used.action = on_windows(used.action, protocol.windows_shell);
            }
            used
        };
        let mut cwd = PathBuf::from(with_drive.unwrap_or(&cwd));
        let succeeded = !self.failed && self.moment != Moment::ToolFailed;
        let kind = match self.moment {
            Moment::BeforeTool => EventKind::BeforeTool(
                self.call(read_tool, &mut cwd)
                    .ok_or("the payload names no tool")?,
            ),
            Moment::AfterTool | Moment::ToolFailed => {
                self.call(read_tool, &mut cwd)
                    .map_or(EventKind::Other, |call| EventKind::AfterTool {
                        output: printed(&call.action, self.result.as_deref(), succeeded),
                        call,
                        succeeded,
                    })
            }
            Moment::SessionStart => EventKind::SessionStart(match self.source.as_deref() {
                Some("resume" | "load") => SessionStart::Resumed,
                Some("compact") => SessionStart::Compacted,
                _ => SessionStart::New,
            }),
            Moment::Prompt => match self.prompt.take().unwrap_or_default() {
                prompt if prompt.starts_with(SENT_BACK) => EventKind::Other,
                prompt => EventKind::Prompt(prompt.into_owned()),
            },
            Moment::BeforeCompaction => EventKind::BeforeCompaction,
            Moment::SubagentStart => {
                EventKind::SubagentStart(self.agent.take().unwrap_or_default())
            }
            Moment::SubagentStop => EventKind::SubagentStop {
                run: self.agent.take().unwrap_or_default(),
                succeeded,
                ending: mem::take(&mut self.ending),
            },
            Moment::TurnEnd => EventKind::TurnEnd(mem::take(&mut self.ending)),
            Moment::Other => EventKind::Other,
        };
        if cwd.is_relative() {
            cwd = path::absolute(&cwd).unwrap_or_else(|_| "/".into());
        }
        Ok(Event {
            host,
            behavior: self.behavior.unwrap_or(protocol.behavior),
            host_files: &[],
            conversation: self.conversation.take().unwrap_or_default(),
            cwd,
            subagent: self.agent.take(),
            can_ask: self.can_ask && self.moment == Moment::BeforeTool,
            can_carry_note: self.notes_on.contains(&self.moment),
            can_tell_user: self.can_tell_user,
            can_replace_output: self.can_replace_output && self.moment == Moment::AfterTool,
            can_send_back: self.can_send_back
                && matches!(self.moment, Moment::TurnEnd | Moment::SubagentStop),
            in_background: match &kind {
                EventKind::BeforeTool(call) | EventKind::AfterTool { call, .. } => {
                    self.is_in_background(call)
                }
                _ => false,
            },
            kind,
        })
    }

    fn is_in_background(&self, call: &Call) -> bool {
        const FLAGS: &[&str] = &[
            "run_in_background",
            "is_background",
            "isBackground",
            "background",
            "detach",
            "fireAndForget",
        ];
        if !matches!(
            call.action,
            Action::Shell { .. } | Action::PowerShell { .. }
        ) {
            return false;
        }
        let input = fields::unwrapped(self.input.unwrap_or("{}"));
        let arguments = Fields::parse(&input).unwrap_or_default();
        FLAGS.iter().any(|flag| arguments.flag(&[flag]))
            || arguments.is("mode", "async")
            || matches!(&*call.tool, "Monitor" | "monitor" | "background_process")
            // Claude Code moves a command there when it takes too long. A text can't hold a bare quote.
            || self.result.as_ref().is_some_and(|result| result.contains(r#""backgroundTaskId":"#))
    }

    /// Also moves `cwd` to the call's own folder.
    fn call(
        &mut self,
        read_tool: impl Fn(&str, &str, Option<ToolUse>) -> ToolUse,
        cwd: &mut PathBuf,
    ) -> Option<Call> {
        let tool = self.tool.take()?;
        let input = self.input.unwrap_or("{}");
        let ToolUse { mut action, folder } = read_tool(&tool, input, self.meaning.take());
        self.inherits_folder &= folder.is_none();
        cwd.extend(folder);
        let id = self
            .call_id
            .take()
            .unwrap_or_else(|| derived_id(&action, input));
        if let Some(result) = &self.result {
            learn_from_result(&mut action, result);
        }
        Some(Call {
            id: Some(id),
            tool,
            action,
        })
    }
}

fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic())
}

/// Many hosts keep their shell tool's name on Windows, though another shell runs its commands there.
fn on_windows(action: Action, shell: WindowsShell) -> Action {
    match (action, shell) {
        (Action::Shell { command }, WindowsShell::PowerShell) => Action::PowerShell { command },
        (Action::Shell { command }, WindowsShell::Cmd) => Action::PowerShell {
            command: format!("cmd /c '{}'", command.replace('\'', "''")),
        },
        (action, _) => action,
    }
}

/// A type without an id is no subagent: Claude Code sends one for a lead that runs as a named agent.
pub fn subagent(fields: &Fields, id: &[&str], specialist: &[&str]) -> Option<AgentRun> {
    Some(AgentRun {
        id: Some(fields.string(id)?),
        specialist: fields.string(specialist),
    })
}

/// Hashes the meaning, not the spelling, because Copilot delivers one call in two dialects.
fn derived_id(action: &Action, input: &str) -> String {
    let hash = match action {
        Action::Other | Action::Unreadable { .. } => hash_of(input),
        _ => hash_of(action),
    };
    format!("{}{hash:016x}", Call::DERIVED_ID_MARK)
}

/// The ids that a host gives to a new subagent or todo appear only in the tool's result.
fn learn_from_result(action: &mut Action, result: &str) {
    if !matches!(action, Action::Spawn { .. } | Action::Todos { .. }) {
        return;
    }
    let json = fields::unwrapped(result);
    let Ok(result) = Fields::parse(&json) else {
        return;
    };
    if let Action::Spawn { tasks } = action
        && let [task] = tasks.as_mut_slice()
    {
        task.run = result.string(&["agentId", "agent_id", "subagent_id"]);
        task.background |= result.is("status", "async_launched");
    } else if let Action::Todos { todos, .. } = action
        && let [todo] = todos.as_mut_slice()
    {
        todo.id = todo
            .id
            .take()
            .or_else(|| result.object(&["task"]).string(&["id"]));
    }
}

/// What the tool printed. A tool that writes only repeats its input.
fn printed(action: &Action, result: Option<&str>, succeeded: bool) -> String {
    let only_writes = matches!(
        action,
        Action::Write { .. }
            | Action::Edit { .. }
            | Action::NotebookCell { .. }
            | Action::Patch { .. }
    );
    match result {
        // Beside a subagent's report, Claude Code repeats its prompt.
        Some(result)
            if matches!(action, Action::Spawn { .. })
                && let Ok(parts) = Fields::parse(result)
                && parts.has("prompt") =>
        {
            parts
                .raw("content")
                .map(output::text_of)
                .unwrap_or_default()
        }
        Some(result) if !only_writes || !succeeded => output::text_of(result),
        _ => String::new(),
    }
}
