//! Claude Code.

use std::path::PathBuf;

use gateward_model::{Behavior, Host, PosixShell};
use serde_json::{Value, json};

use super::Adapter;
use crate::protocol::{Envelope, Fields, Moment, Object, Protocol, Reply, Say, Tool};
use crate::setup::site::{TIMEOUT_SECONDS, data_in, path_variable};
use crate::setup::{Piece, Scope, Setup, Site, Trust};

pub static ADAPTER: Adapter = Adapter {
    host: Host::Claude,
    protocol: Protocol {
        recognizes,
        read,
        tool,
        reply,
        behavior: Behavior {
            shell: PosixShell::Users,
            starts_session_after_compaction: true,
            ..Behavior::USUAL
        },
    },
    setup: Some(Setup {
        programs: &["claude"],
        folder,
        has_project_hooks: true,
        pieces,
        trust,
        sample,
    }),
};

pub const EVENTS: &[(&str, Moment)] = &[
    ("PreToolUse", Moment::BeforeTool),
    ("PostToolUse", Moment::AfterTool),
    ("PostToolUseFailure", Moment::ToolFailed),
    ("SessionStart", Moment::SessionStart),
    ("UserPromptSubmit", Moment::Prompt),
    ("PreCompact", Moment::BeforeCompaction),
    ("SubagentStart", Moment::SubagentStart),
    ("SubagentStop", Moment::SubagentStop),
    ("Stop", Moment::TurnEnd),
];

pub const NOTES_ON: &[Moment] = &[
    Moment::BeforeTool,
    Moment::AfterTool,
    Moment::ToolFailed,
    Moment::SessionStart,
    Moment::Prompt,
    Moment::SubagentStart,
];

pub fn recognizes(payload: &Fields, _hint: Option<Host>) -> bool {
    payload
        .text(&["hook_event_name", "hookEventName", "tool_name"])
        .is_some()
}

fn read<'a>(payload: &Fields<'a>) -> Result<Envelope<'a>, String> {
    let mut envelope = Envelope {
        can_ask: true,
        can_tell_user: true,
        can_replace_output: true,
        can_send_back: true,
        notes_on: NOTES_ON,
        ..Envelope::common(payload, EVENTS)
    };
    // The end of a background task arrives as a prompt, though the user said nothing.
    if envelope.moment == Moment::Prompt
        && envelope
            .prompt
            .as_ref()
            .is_some_and(|text| text.starts_with("<task-notification>"))
    {
        envelope.moment = Moment::Other;
    }
    Ok(envelope)
}

pub fn tool(name: &str) -> Option<Tool> {
    Some(match name {
        "Bash" => Tool::Shell,
        "Monitor" => Tool::MaybeShell,
        "PowerShell" => Tool::PowerShell,
        "Write" => Tool::Write,
        "Edit" | "MultiEdit" => Tool::Edit,
        "NotebookEdit" => Tool::Notebook,
        "Read" | "NotebookRead" => Tool::Read,
        "Grep" => Tool::GrepNames,
        "Glob" | "LS" => Tool::Glob,
        "Agent" | "Task" => Tool::Spawn,
        "TodoWrite" => Tool::TodoList,
        "TaskCreate" | "TaskUpdate" => Tool::TodoEntry,
        _ => return Tool::mcp(name, "mcp__", "__"),
    })
}

pub fn reply(say: Say) -> Reply {
    answer(say).into()
}

/// The reply as an object, for the hosts that add to it.
pub fn answer(say: Say) -> Object {
    let (mut top, mut specific) = (Object::default(), Object::default());
    if say.sends_back() {
        top = Object::decision("block", say.text);
    } else if say.stops() {
        specific = specific
            .text("permissionDecision", &say.decision.to_string())
            .text("permissionDecisionReason", say.text);
    }
    specific = specific
        .text("additionalContext", say.note())
        .json("updatedToolOutput", say.result);
    top.specific(say.moment.name(EVENTS), specific)
        .text("systemMessage", say.for_user)
}

fn folder(site: &Site) -> PathBuf {
    site.folder("CLAUDE_CONFIG_DIR", ".claude")
}

/// The file with the user's MCP servers and trusted folders.
fn state_file(site: &Site) -> PathBuf {
    path_variable("CLAUDE_CONFIG_DIR")
        .unwrap_or_else(|| site.home().into())
        .join(".claude.json")
}

/// A group with no matcher, which takes every tool. The command is one string, because Grok reads no `args`.
pub fn group(command: String) -> Value {
    json!({"hooks": [{"type": "command", "command": command, "timeout": TIMEOUT_SECONDS}]})
}

fn pieces(site: &Site) -> Vec<Piece> {
    let servers = if site.is_project() {
        site.project.root.join(".mcp.json")
    } else {
        state_file(site)
    };
    vec![
        Piece::hooks(
            folder(site).join("settings.json"),
            (site, Host::Claude),
            EVENTS,
            group,
        ),
        Piece::server(servers, &["mcpServers"], site.server()),
    ]
}

fn trust(site: &Site) -> Trust {
    let [user, project] = [Scope::User, Scope::Project].map(|scope| folder(&site.in_scope(scope)));
    let files = [
        user.join("settings.json"),
        project.join("settings.json"),
        project.join("settings.local.json"),
    ];
    let ignored = Trust::not_plain_json(site, &folder(site).join("settings.json"));
    ignored
        .or_else(|| Trust::all_disabled(site, files))
        .unwrap_or_else(|| {
            let projects = &data_in(&state_file(site))["projects"];
            let mut folders = site.project.root.ancestors();
            if folders.any(|folder| {
                projects[&*folder.to_string_lossy()]["hasTrustDialogAccepted"] == true
            }) {
                return Trust::Given;
            }
            Trust::Unknown("Hooks run in the folders that you trust when Claude Code asks".into())
        })
}

pub fn sample(cwd: &str, command: &str) -> Value {
    json!({"hook_event_name": "PreToolUse", "cwd": cwd, "tool_name": "Bash", "tool_input": {"command": command}})
}
