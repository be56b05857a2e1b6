//! Cursor, editor and CLI. It never asks reliably: `preToolUse` ignores an ask, and so can auto-review.

use std::time::Duration;

use gateward_model::{Action, Behavior, Host, HostFiles, PosixShell};
use serde_json::{Value, json};

use super::Adapter;
use crate::config::site::TIMEOUT_SECONDS;
use crate::config::{Piece, Setup, Site, Trust};
use crate::protocol::{
    Envelope, Fields, Moment, Object, Protocol, Reply, Say, Tool, WindowsShell, fields, mcp,
    output, subagent, transcript,
};

pub static ADAPTER: Adapter = Adapter {
    host: Host::Cursor,
    protocol: Protocol {
        recognizes,
        read,
        tool,
        reply,
        behavior: Behavior {
            keeps_variables: true,
            keeps_folder: true,
            shell: PosixShell::Users,
            hides_subagents: true,
            may_hide_settings: true,
            ..Behavior::USUAL
        },
        windows_shell: WindowsShell::PowerShell,
    },
    files: FILES,
    setup: Some(Setup {
        programs: &["cursor", "cursor-agent"],
        has_project_hooks: true,
        pieces,
        trust,
        sample,
    }),
};

const FILES: HostFiles = HostFiles {
    in_home: ".cursor",
    moved_by: &[],
    in_project: ".cursor",
    files: &["hooks.json"],
};

const EVENTS: &[(&str, Moment)] = &[
    ("preToolUse", Moment::BeforeTool),
    // Some reads reach no other event.
    ("beforeReadFile", Moment::BeforeTool),
    ("postToolUse", Moment::AfterTool),
    ("postToolUseFailure", Moment::ToolFailed),
    ("sessionStart", Moment::SessionStart),
    ("beforeSubmitPrompt", Moment::Prompt),
    ("preCompact", Moment::BeforeCompaction),
    ("subagentStart", Moment::SubagentStart),
    ("subagentStop", Moment::SubagentStop),
    ("stop", Moment::TurnEnd),
];

/// Cursor can lose the output of a hook that exits at once.
const LINGER: Duration = Duration::from_millis(100);

fn recognizes(payload: &Fields, hint: Option<Host>) -> bool {
    let is_camel_case = |name: &str| name.starts_with(char::is_lowercase) && !name.contains('_');
    payload.has("cursor_version")
        || payload.has("workspace_roots")
        || hint == Some(Host::Cursor)
            && payload
                .text(&["hook_event_name"])
                .is_some_and(|name| is_camel_case(&name))
}

fn read<'a>(payload: &Fields<'a>) -> Result<Envelope<'a>, String> {
    let mut envelope = Envelope::common(payload, EVENTS);
    let first_root = || fields::text(fields::items(payload.raw("workspace_roots")?)?.first()?);
    envelope.cwd = envelope.cwd.or_else(|| first_root().map(Into::into));
    envelope.conversation =
        payload.string(&["parent_conversation_id", "conversation_id", "session_id"]);
    envelope.notes_on = &[Moment::AfterTool, Moment::SessionStart];
    if matches!(
        envelope.moment,
        Moment::SubagentStart | Moment::SubagentStop
    ) {
        let mut run = subagent(payload, &["subagent_id"], &[]).unwrap_or_default();
        run.specialist = payload.string(&["subagent_type"]);
        envelope.agent = Some(run);
        envelope.failed = payload.is("status", "error") || payload.is("status", "aborted");
    }
    if envelope.moment == Moment::Other || payload.is("hook_event_name", "beforeReadFile") {
        read_specific_event(payload, &mut envelope)?;
    }
    if let Some(result) = payload.first_raw(&["tool_output", "error_message"]) {
        envelope.result = Some(fields::unwrapped_json(result));
    }
    let tool = envelope.tool.as_deref().unwrap_or_default();
    if matches!(tool, "Read" | "ReadFile") {
        // Only one of a read's two events has an id, and the one derived from the path makes them one call.
        envelope.call_id = None;
    }
    envelope.can_replace_output = tool.starts_with("MCP:");
    envelope.inherits_folder = tool == "Shell";
    envelope.can_send_back = !payload.has("status") || payload.is("status", "completed");
    envelope.ending.was_sent_back = payload.raw("loop_count").is_some_and(|count| count != "0");
    envelope.ending.message = match payload.text(&["transcript_path"]) {
        Some(file) if envelope.moment == Moment::TurnEnd => {
            transcript::last_message(&file, message_in)
        }
        _ => payload.string(&["summary"]).unwrap_or_default(),
    };
    Ok(envelope)
}

/// The agent's words in one line of a transcript. The search ends at the prompt.
fn message_in(line: &Fields) -> Option<String> {
    match &*line.text(&["role"])? {
        "assistant" => Some(output::text_of(line.object(&["message"]).raw("content")?)),
        _ => Some(String::new()),
    }
}

/// The events for one kind of tool, which put its arguments at the top level.
fn read_specific_event<'a>(
    payload: &Fields<'a>,
    envelope: &mut Envelope<'a>,
) -> Result<(), String> {
    let required = |key| {
        payload
            .raw(key)
            .and_then(fields::text)
            .ok_or_else(|| format!("`{key}` is missing"))
    };
    let (tool, action) = match payload.text(&["hook_event_name"]).as_deref() {
        Some("beforeShellExecution") => (
            "Shell".into(),
            Action::Shell {
                command: required("command")?.into(),
            },
        ),
        Some("beforeReadFile") => (
            "Read".into(),
            Action::Read {
                paths: vec![(*required("file_path")?).into()],
            },
        ),
        // Its `command` starts the server, and is not the agent's.
        Some("beforeMCPExecution") => {
            let (server, tool) = (
                payload.text(&["mcp_server_name"]).unwrap_or_default(),
                required("tool_name")?,
            );
            (
                format!("MCP:{tool}"),
                mcp(&server, &tool, envelope.input.unwrap_or("{}")),
            )
        }
        // Hooks imported from Claude Code may keep their own event names.
        name => {
            envelope.moment = Moment::named(name.map(Into::into), super::claude::EVENTS);
            return Ok(());
        }
    };
    (envelope.moment, envelope.tool, envelope.meaning) =
        (Moment::BeforeTool, Some(tool), Some(action.into()));
    Ok(())
}

fn tool(name: &str) -> Option<Tool> {
    Some(match name {
        "Shell" => Tool::Shell,
        "Write" => Tool::WriteOrEdit,
        "StrReplace" => Tool::Edit,
        "ApplyPatch" => Tool::Patch,
        "EditNotebook" => Tool::Notebook,
        "ReadFile" => Tool::Read,
        "Delete" => Tool::Delete,
        "Grep" => Tool::Grep,
        "List" => Tool::Glob,
        // The name leaves the server out.
        _ if name.starts_with("MCP:") => Tool::Mcp {
            prefix: "MCP:",
            separator: ":",
        },
        _ => return None,
    })
}

fn reply(say: Say) -> Reply {
    let answer = Object::default();
    let mut reply = if say.stops() {
        let answer = answer
            .text("permission", "deny")
            .text("user_message", say.text)
            .text("agent_message", say.text);
        // PowerShell turns exit code 2 into 1, on which Cursor runs the call.
        if cfg!(windows) {
            answer.into()
        } else {
            Reply::from(answer).blocking(say.text)
        }
    } else if say.sends_back() {
        answer.text("followup_message", &say.as_prompt()).into()
    } else {
        answer
            .text("additional_context", say.note())
            .json("updated_mcp_tool_output", say.result)
            .into()
    };
    if !reply.stdout.is_empty() {
        reply.linger = LINGER;
    } else if say.moment == Moment::Prompt {
        reply.stdout = r#"{"continue":true}"#.into();
    } else {
        // Some builds take silence for invalid JSON and stop the call, and "allow" might skip the user's prompt.
        reply.stdout = "{}".into();
    }
    reply
}

fn pieces(site: &Site) -> Vec<Piece> {
    // With `failClosed`, each reply that Cursor loses would stop a call.
    let item = |moment| json!({"command": site.command(Host::Cursor, moment), "timeout": TIMEOUT_SECONDS, "failClosed": false});
    vec![
        Piece::hooks(site.folder(&FILES).join("hooks.json"), EVENTS, item).versioned(),
        Piece::server(
            site.folder(&FILES).join("mcp.json"),
            &["mcpServers"],
            site.server(),
        ),
    ]
}

fn trust(site: &Site) -> Trust {
    Trust::for_projects(site, "Trust the workspace when Cursor asks")
}

fn sample(cwd: &str, command: &str) -> Value {
    json!({
        "hook_event_name": "preToolUse", "workspace_roots": [cwd],
        "tool_name": "Shell", "tool_input": {"command": command},
    })
}
