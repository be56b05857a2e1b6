//! OpenClaw, through a plugin that passes on the host's own arguments.

use std::path::PathBuf;

use gateward_model::{Behavior, Host, HostFiles, PosixShell, ScriptLanguage};
use serde_json::{Value, json};

use super::{Adapter, generic};
use crate::config::site::{data_in, path_variable};
use crate::config::{Content, Piece, Setup, Site, Trust, plugin};
use crate::protocol::{Envelope, Fields, Moment, Protocol, Tool, WindowsShell};

pub static ADAPTER: Adapter = Adapter {
    host: Host::Openclaw,
    protocol: Protocol {
        recognizes,
        read,
        tool,
        reply: generic::reply,
        behavior: Behavior {
            shell: PosixShell::Users,
            ..Behavior::USUAL
        },
        windows_shell: WindowsShell::PowerShell,
    },
    files: FILES,
    setup: Some(Setup {
        programs: &["openclaw"],
        has_project_hooks: false,
        pieces,
        trust,
        sample,
    }),
};

const FILES: HostFiles = HostFiles {
    in_home: ".openclaw",
    moved_by: &[("OPENCLAW_STATE_DIR", ""), ("OPENCLAW_HOME", ".openclaw")],
    in_project: ".openclaw",
    files: &["extensions/gateward", "openclaw.json"],
};

fn recognizes(payload: &Fields, _hint: Option<Host>) -> bool {
    payload.is("host", "openclaw") || payload.has("params") && payload.has("toolName")
}

fn read<'a>(payload: &Fields<'a>) -> Result<Envelope<'a>, String> {
    let mut envelope = generic::plugin_envelope(payload, &[Moment::Prompt]);
    envelope.can_ask = !payload.flag(&["unattended"]);
    if envelope.can_replace_output {
        envelope.notes_on = &[Moment::AfterTool];
    }
    // In code mode, `exec` holds JavaScript.
    if payload.is("toolKind", "code_mode_exec") {
        let script = Tool::Script(ScriptLanguage::JavaScript);
        envelope.meaning = envelope.input.map(|input| script.read("exec", input));
    }
    Ok(envelope)
}

fn tool(name: &str) -> Option<Tool> {
    Some(match name {
        "exec" | "bash" => Tool::Shell,
        "process" | "terminal" => Tool::MaybeShell,
        "write" => Tool::Write,
        "edit" => Tool::Edit,
        "apply_patch" => Tool::Patch,
        "read" => Tool::Read,
        "grep" => Tool::Grep,
        "find" | "ls" => Tool::Glob,
        "sessions_spawn" | "spawn_agent" => Tool::BackgroundSpawn,
        "update_plan" => Tool::TodoList,
        "tool_call" | "tool_search" | "tool_describe" | "web_search" | "web_fetch"
        | "memory_search" | "memory_get" | "message" | "browser" | "sessions_list"
        | "sessions_history" | "sessions_send" | "sessions_yield" | "session_status"
        | "subagents" => Tool::Inert,
        _ => return Tool::mcp(name, "mcp__", "__").or_else(|| Tool::mcp(name, "", "__")),
    })
}

fn config_file(site: &Site) -> PathBuf {
    path_variable("OPENCLAW_CONFIG_PATH")
        .unwrap_or_else(|| site.folder(&FILES).join("openclaw.json"))
}

fn pieces(site: &Site) -> Vec<Piece> {
    let folder = site.folder(&FILES).join("extensions/gateward");
    let description = "Written by `gateward install`: carries each tool call to the gate";
    let file = |name, data: Value| Piece {
        path: folder.join(name),
        content: Content::Text(format!("{data:#}\n")),
    };
    let package = json!({
        "name": "gateward", "description": description, "type": "module", "openclaw": {"extensions": ["./index.js"]},
    });
    let manifest = json!({
        "id": "gateward", "name": "Gateward", "description": description,
        "activation": {"onStartup": true, "onCapabilities": ["hook"]},
        "contracts": {"agentToolResultMiddleware": ["openclaw"]},
        "configSchema": {"type": "object", "additionalProperties": false},
    });
    vec![
        plugin::javascript(
            folder.join("index.js"),
            site,
            Host::Openclaw,
            include_str!("../../assets/openclaw.js"),
        ),
        file("package.json", package),
        file("openclaw.plugin.json", manifest),
        Piece::server(config_file(site), &["mcp", "servers"], site.server()),
    ]
}

fn trust(site: &Site) -> Trust {
    let plugins = &data_in(&config_file(site))["plugins"];
    let entry = &plugins["entries"]["gateward"];
    let lists = |key: &str| {
        plugins[key]
            .as_array()
            .filter(|ids| !ids.is_empty())
            .map(|ids| ids.contains(&"gateward".into()))
    };
    let reads_prompts = entry["hooks"]["allowConversationAccess"] == true;
    let is_enabled =
        entry["enabled"].as_bool().unwrap_or(reads_prompts) && plugins["enabled"] != false;
    let grant = "openclaw config set plugins.entries.gateward.hooks.allowConversationAccess true";
    if !is_enabled || lists("allow") == Some(false) || lists("deny") == Some(true) {
        return Trust::Missing(format!("Run: openclaw plugins enable gateward && {grant}"));
    }
    if reads_prompts {
        Trust::Given
    } else {
        Trust::Unknown(format!("For rewind and the finish check, run: {grant}"))
    }
}

fn sample(cwd: &str, command: &str) -> Value {
    json!({"host": "openclaw", "cwd": cwd, "toolName": "exec", "params": {"command": command}})
}
