//! GitHub's Copilot CLI. It has a dialect of its own, and imitates Claude Code's for hooks that are spelled that way.

use std::path::PathBuf;

use gateward_model::{AgentRun, Decision, Host};
use serde_json::{Value, json};

use super::{Adapter, claude};
use crate::protocol::{Envelope, Fields, Moment, Protocol, Reply, Say, Tool};
use crate::setup::site::TIMEOUT_SECONDS;
use crate::setup::{Piece, Scope, Setup, Site, Trust};

pub static ADAPTER: Adapter = Adapter {
    host: Host::Copilot,
    protocol: Protocol {
        recognizes,
        read,
        tool,
        reply,
    },
    setup: Some(Setup {
        programs: &["copilot"],
        folder,
        has_project_hooks: true,
        pieces,
        trust,
        sample,
    }),
};

const EVENTS: &[(&str, Moment)] = &[
    ("preToolUse", Moment::BeforeTool),
    ("postToolUse", Moment::AfterTool),
    ("postToolUseFailure", Moment::ToolFailed),
    ("sessionStart", Moment::SessionStart),
    ("userPromptSubmitted", Moment::Prompt),
    ("preCompact", Moment::BeforeCompaction),
    ("subagentStart", Moment::SubagentStart),
    ("subagentStop", Moment::SubagentStop),
];

fn recognizes(payload: &Fields, _hint: Option<Host>) -> bool {
    payload.has("toolArgs")
        || payload.has("timestamp") && (payload.has("sessionId") || payload.has("hook_event_name"))
}

fn read<'a>(payload: &Fields<'a>) -> Result<Envelope<'a>, String> {
    let mut envelope = Envelope::common(payload, claude::EVENTS);
    if payload.has("hook_event_name") || payload.has("hookEventName") {
        // VS Code runs the same hooks, and takes only this shape.
        envelope.encoder = Some(claude::reply);
    } else {
        envelope.moment = unnamed_moment(payload);
    }
    envelope.conversation = payload
        .string(&["parentAgentId", "parent_agent_id"])
        .or(envelope.conversation);
    if matches!(
        envelope.moment,
        Moment::SubagentStart | Moment::SubagentStop
    ) {
        envelope.agent.get_or_insert_with(|| AgentRun {
            id: None,
            specialist: payload.string(&["agentName"]),
        });
    }
    let outcome = payload
        .object(&["toolResult", "tool_result"])
        .text(&["resultType", "result_type"]);
    envelope.failed = outcome.is_some_and(|outcome| outcome != "success");
    envelope.can_ask = true;
    envelope.notes_on = &[
        Moment::BeforeTool,
        Moment::AfterTool,
        Moment::SessionStart,
        Moment::SubagentStart,
    ];
    Ok(envelope)
}

/// Its own dialect names no event, but each event has a field that the others lack.
fn unnamed_moment(payload: &Fields) -> Moment {
    let is_about_a_tool = payload.has("toolName") || payload.has("toolArgs");
    match () {
        () if is_about_a_tool && payload.has("toolResult") => Moment::AfterTool,
        () if is_about_a_tool && payload.has("error") => Moment::ToolFailed,
        () if is_about_a_tool => Moment::BeforeTool,
        () if payload.has("agentName") && payload.has("stopReason") => Moment::SubagentStop,
        () if payload.has("agentName") => Moment::SubagentStart,
        () if payload.has("source") => Moment::SessionStart,
        () if payload.has("prompt") => Moment::Prompt,
        () if payload.has("trigger") => Moment::BeforeCompaction,
        () => Moment::Other,
    }
}

fn tool(name: &str) -> Option<Tool> {
    Some(match name {
        "bash" | "run_in_terminal" => Tool::Shell,
        "write_bash" => Tool::MaybeShell,
        "powershell" => Tool::PowerShell,
        "create" | "create_file" => Tool::Write,
        "edit" | "str_replace" | "replace_string_in_file" => Tool::Edit,
        "str_replace_editor" => Tool::Editor,
        "apply_patch" => Tool::Patch,
        "view" | "read_file" => Tool::Read,
        "grep" | "rg" => Tool::GrepNames,
        "glob" => Tool::Glob,
        "task" => Tool::Spawn,
        _ => return Tool::mcp(name, "mcp__", "__").or_else(|| Tool::mcp(name, "", "-")),
    })
}

fn reply(say: Say) -> Reply {
    let text = say.quoted();
    Reply::json(match say.decision {
        Decision::Note => format!(r#"{{"additionalContext":{text}}}"#),
        decision => {
            format!(r#"{{"permissionDecision":"{decision}","permissionDecisionReason":{text}}}"#)
        }
    })
}

fn folder(site: &Site) -> PathBuf {
    site.folder(
        "COPILOT_HOME",
        if site.is_project() {
            ".github"
        } else {
            ".copilot"
        },
    )
}

fn pieces(site: &Site) -> Vec<Piece> {
    let item = |command| json!({"type": "command", "bash": command, "timeoutSec": TIMEOUT_SECONDS});
    let servers = folder(site).join(if site.is_project() {
        "mcp.json"
    } else {
        "mcp-config.json"
    });
    let server =
        json!({"type": "local", "command": site.program(), "args": ["mcp"], "tools": ["*"]});
    vec![
        Piece::hooks(
            folder(site).join("hooks/gateward.json"),
            (site, Host::Copilot),
            EVENTS,
            item,
        )
        .versioned(),
        Piece::server(servers, &["mcpServers"], server),
    ]
}

fn trust(site: &Site) -> Trust {
    let [user, project] = [Scope::User, Scope::Project].map(|scope| folder(&site.in_scope(scope)));
    let files = [
        user.join("settings.json"),
        project.join("copilot/settings.json"),
        folder(site).join("hooks/gateward.json"),
    ];
    Trust::all_disabled(site, files)
        .unwrap_or_else(|| Trust::for_projects(site, "Trust the folder when Copilot asks"))
}

fn sample(cwd: &str, command: &str) -> Value {
    json!({"cwd": cwd, "toolName": "bash", "toolArgs": {"command": command}})
}
