//! The Grok CLI. Its payload has no version, and older builds run the tool on an ask or on Claude Code's deny.

use std::fs;

use gateward_model::{Action, AgentRun, Behavior, Host, HostFiles, PosixShell};
use serde_json::{Value, json};

use super::{Adapter, claude};
use crate::config::site::SystemFolder;
use crate::config::{Piece, Setup, Site, Trust};
use crate::protocol::{Envelope, Fields, Moment, Object, Protocol, Reply, Say, Tool, WindowsShell};

pub static ADAPTER: Adapter = Adapter {
    host: Host::Grok,
    protocol: Protocol {
        recognizes,
        read,
        tool,
        reply,
        behavior: Behavior {
            shell: PosixShell::Users,
            ..Behavior::USUAL
        },
        windows_shell: WindowsShell::PowerShell,
    },
    files: FILES,
    setup: Some(Setup {
        programs: &["grok"],
        has_project_hooks: true,
        pieces,
        trust,
        sample,
    }),
};

const FILES: HostFiles = HostFiles {
    in_home: ".grok",
    moved_by: &[("GROK_HOME", "")],
    in_project: ".grok",
    files: &[
        "hooks/gateward.json",
        "config.toml",
        "requirements.toml",
        "disabled-hooks",
    ],
};

const MANAGED: SystemFolder = SystemFolder {
    linux: "/etc/grok",
    macos: "/etc/grok",
    windows: r"C:\ProgramData\grok",
};

/// Newer builds may cut a reason here.
const SHOWN_CHARACTERS: usize = 256;

const EVENTS: &[(&str, Moment)] = &[
    ("pre_tool_use", Moment::BeforeTool),
    ("post_tool_use", Moment::AfterTool),
    ("post_tool_use_failure", Moment::ToolFailed),
    ("session_start", Moment::SessionStart),
    ("user_prompt_submit", Moment::Prompt),
    ("pre_compact", Moment::BeforeCompaction),
    ("subagent_start", Moment::SubagentStart),
    ("subagent_stop", Moment::SubagentStop),
    ("stop", Moment::TurnEnd),
];

fn recognizes(payload: &Fields, hint: Option<Host>) -> bool {
    payload.has("hookEventName")
        && (payload.has("workspaceRoot") || payload.has("toolInput") || hint == Some(Host::Grok))
}

fn read<'a>(payload: &Fields<'a>) -> Result<Envelope<'a>, String> {
    let mut envelope = Envelope::common(payload, claude::EVENTS);
    if envelope.moment == Moment::Other {
        envelope.moment = Moment::named(payload.text(&["hookEventName"]), EVENTS);
    }
    // Another stop comes when the session closes.
    if envelope.moment == Moment::TurnEnd
        && payload.has("reason")
        && !payload.is("reason", "end_turn")
    {
        envelope.moment = Moment::Other;
    }
    envelope.can_send_back = true;
    envelope.cwd = envelope.cwd.or_else(|| payload.string(&["workspaceRoot"]));
    // Older builds drop this context, but take none anywhere else.
    envelope.notes_on = &[Moment::AfterTool];
    if let Some(specialist) = payload.string(&["subagentType"]) {
        envelope.agent = Some(AgentRun {
            id: payload.string(&["subagentId"]),
            specialist: Some(specialist),
        });
    }
    if payload.flag(&["toolInputTruncated"]) || payload.flag(&["tool_input_truncated"]) {
        let why = "Grok cut its copy of the call at 128 KiB, so the rest can't be examined".into();
        envelope.meaning = Some(Action::Unreadable { why }.into());
    } else {
        unwrap_routed_call(&mut envelope);
    }
    Ok(envelope)
}

/// A call made through `use_tool` keeps that tool's wrapper around its arguments.
fn unwrap_routed_call(envelope: &mut Envelope) {
    let may_be_routed = envelope
        .tool
        .as_deref()
        .is_some_and(|name| name == "use_tool" || name.contains("__"));
    if may_be_routed
        && let Some(Ok(wrapper)) = envelope.input.map(Fields::parse)
        && let (Some(tool), Some(input)) =
            (wrapper.string(&["tool_name"]), wrapper.raw("tool_input"))
    {
        (envelope.tool, envelope.input) = (Some(tool), Some(input));
    }
}

fn tool(name: &str) -> Option<Tool> {
    Some(match name {
        "run_terminal_command" | "run_terminal_cmd" | "bash" => Tool::Shell,
        "monitor" => Tool::MaybeShell,
        "write" => Tool::Write,
        "search_replace" | "edit" | "hashline_edit" => Tool::Edit,
        "apply_patch" => Tool::Patch,
        "read_file" | "read" | "hashline_read" => Tool::Read,
        "grep" | "hashline_grep" => Tool::Grep,
        "list_dir" | "glob" => Tool::Glob,
        "spawn_subagent" | "task" => Tool::Spawn,
        "todo_write" => Tool::TodoChanges,
        "todowrite" => Tool::TodoList,
        "web_search" | "web_fetch" | "search_tool" | "ask_user_question" | "enter_plan_mode"
        | "exit_plan_mode" => Tool::Inert,
        _ => return Tool::mcp(name, "mcp__", "__").or_else(|| Tool::mcp(name, "", "__")),
    })
}

fn reply(say: Say) -> Reply {
    if !say.stops() {
        return claude::reply(say);
    }
    match say.approval {
        Some(id) if say.text.len() > SHOWN_CHARACTERS => Object::decision(
            "deny",
            &format!("Needs the user's `gateward approve {id}`. {}", say.text),
        ),
        _ => Object::decision("deny", say.text),
    }
    .into()
}

fn pieces(site: &Site) -> Vec<Piece> {
    vec![
        Piece::hooks(
            site.folder(&FILES).join("hooks/gateward.json"),
            claude::EVENTS,
            |moment| claude::group(site.blocking_command(Host::Grok, moment)),
        ),
        Piece::server(
            site.folder(&FILES).join("config.toml"),
            &["mcp_servers"],
            site.server(),
        ),
    ]
}

fn trust(site: &Site) -> Trust {
    let user = site.user_folder(&FILES);
    let disabled = user.join("disabled-hooks");
    let names = fs::read_to_string(&disabled).unwrap_or_default();
    if names
        .lines()
        .any(|name| !name.starts_with('#') && name.contains("gateward"))
    {
        return Trust::Missing(format!(
            "Take Gateward's hooks out of {}",
            site.project.display(&disabled)
        ));
    }
    let mut managed = claude::managed_files(site);
    for name in ["requirements.toml", "managed_config.toml"] {
        managed.extend([MANAGED.join(name), user.join(name)]);
    }
    Trust::only_managed(&managed, "/allow_managed_hooks_only")
        .or_else(|| Trust::only_managed(&managed, "/allowManagedHooksOnly"))
        .unwrap_or_else(|| {
            Trust::for_projects(site, "Start grok in the project and type /hooks-trust")
        })
}

fn sample(cwd: &str, command: &str) -> Value {
    json!({
        "hookEventName": "pre_tool_use", "workspaceRoot": cwd,
        "toolName": "run_terminal_command", "toolInput": {"command": command},
    })
}
