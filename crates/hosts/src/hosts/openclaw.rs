//! OpenClaw, through a plugin that passes on the host's own arguments.

use std::path::PathBuf;

use gateward_model::{Behavior, Host, PosixShell, ScriptLanguage};
use serde_json::{Value, json};

use super::{Adapter, generic};
use crate::protocol::{Envelope, Fields, Moment, Protocol, Tool};
use crate::setup::site::data_in;
use crate::setup::{Content, Piece, Setup, Site, Trust, assets};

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
    },
    setup: Some(Setup {
        programs: &["openclaw"],
        folder,
        has_project_hooks: false,
        pieces,
        trust,
        sample,
    }),
};

fn recognizes(payload: &Fields, _hint: Option<Host>) -> bool {
    payload.is("host", "openclaw") || payload.has("params") && payload.has("toolName")
}

fn read<'a>(payload: &Fields<'a>) -> Result<Envelope<'a>, String> {
    let input = payload.raw("params");
    // In code mode, `exec` holds JavaScript.
    let script = input.filter(|_| payload.is("toolKind", "code_mode_exec"));
    Ok(Envelope {
        call_id: payload.string(&["toolCallId"]),
        tool: payload.string(&["toolName"]),
        input,
        meaning: script.map(|input| Tool::Script(ScriptLanguage::JavaScript).read("exec", input)),
        can_ask: !payload.flag(&["unattended"]),
        notes_on: &[Moment::Prompt],
        ..generic::envelope(payload)
    })
}

fn tool(name: &str) -> Option<Tool> {
    Some(match name {
        "exec" | "bash" => Tool::Shell,
        "process" => Tool::MaybeShell,
        "write" => Tool::Write,
        "edit" => Tool::Edit,
        "apply_patch" => Tool::Patch,
        "read" => Tool::Read,
        "grep" => Tool::Grep,
        "find" | "ls" => Tool::Glob,
        "sessions_spawn" | "spawn_agent" => Tool::BackgroundSpawn,
        "update_plan" => Tool::TodoList,
        _ => return Tool::mcp(name, "mcp__", "__").or_else(|| Tool::mcp(name, "", "__")),
    })
}

fn folder(site: &Site) -> PathBuf {
    site.folder("OPENCLAW_STATE_DIR", ".openclaw")
}

fn pieces(site: &Site) -> Vec<Piece> {
    let plugin = folder(site).join("extensions/gateward");
    let description = "Written by `gateward install`: carries each tool call to the gate";
    let file = |name, data: Value| Piece {
        path: plugin.join(name),
        content: Content::Text(format!("{data:#}\n")),
    };
    let package = json!({
        "name": "gateward", "description": description, "type": "module", "openclaw": {"extensions": ["./index.js"]},
    });
    let manifest = json!({
        "id": "gateward", "name": "Gateward", "description": description,
        "activation": {"onStartup": true, "onCapabilities": ["hook"]},
        "configSchema": {"type": "object", "additionalProperties": false},
    });
    vec![
        assets::plugin(
            plugin.join("index.js"),
            (site, Host::Openclaw),
            include_str!("../../assets/openclaw.js"),
        ),
        file("package.json", package),
        file("openclaw.plugin.json", manifest),
        Piece::server(
            folder(site).join("openclaw.json"),
            &["mcp", "servers"],
            site.server(),
        ),
    ]
}

fn trust(site: &Site) -> Trust {
    let plugins = &data_in(&folder(site).join("openclaw.json"))["plugins"];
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
        Trust::Unknown(format!("For notes to reach the agent, run: {grant}"))
    }
}

fn sample(cwd: &str, command: &str) -> Value {
    json!({"host": "openclaw", "cwd": cwd, "toolName": "exec", "params": {"command": command}})
}
