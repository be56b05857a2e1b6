//! OpenCode, through a plugin that passes on the host's own arguments. It has no ask that a plugin can rely on.

use std::path::PathBuf;

use gateward_model::{Behavior, Host, PosixShell};
use serde_json::{Value, json};

use super::{Adapter, generic};
use crate::protocol::{Envelope, Fields, Moment, Protocol, Tool};
use crate::setup::site::path_variable;
use crate::setup::{Piece, Setup, Site, Trust, assets};

pub static ADAPTER: Adapter = Adapter {
    host: Host::Opencode,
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
        programs: &["opencode"],
        folder,
        has_project_hooks: true,
        pieces,
        trust: |_| Trust::NotNeeded,
        sample,
    }),
};

fn recognizes(payload: &Fields, _hint: Option<Host>) -> bool {
    payload.is("host", "opencode") || payload.has("sessionID")
}

fn read<'a>(payload: &Fields<'a>) -> Result<Envelope<'a>, String> {
    let envelope = generic::envelope(payload);
    Ok(Envelope {
        moment: if payload.has("output") && !payload.has("event") {
            Moment::AfterTool
        } else {
            envelope.moment
        },
        conversation: payload.string(&["conversation", "sessionID"]),
        call_id: payload.string(&["callID"]),
        tool: payload.string(&["tool"]),
        input: payload.raw("args"),
        notes_on: &[Moment::AfterTool],
        ..envelope
    })
}

fn tool(name: &str) -> Option<Tool> {
    Some(match name {
        "bash" | "shell" => Tool::Shell,
        "write" => Tool::Write,
        "edit" | "multiedit" => Tool::Edit,
        "apply_patch" | "patch" => Tool::Patch,
        "read" => Tool::Read,
        "grep" => Tool::Grep,
        "glob" | "list" => Tool::Glob,
        "task" | "subagent" => Tool::Spawn,
        "todowrite" => Tool::TodoList,
        "plan_enter" | "plan_exit" => return None,
        _ => return Tool::mcp(name, "", "_"),
    })
}

fn folder(site: &Site) -> PathBuf {
    if site.is_project() {
        return site.project.root.join(".opencode");
    }
    path_variable("XDG_CONFIG_HOME")
        .unwrap_or_else(|| site.home().join(".config"))
        .join("opencode")
}

fn pieces(site: &Site) -> Vec<Piece> {
    let source = include_str!("../../assets/opencode.js");
    let commented = folder(site).join("opencode.jsonc");
    let config = if commented.exists() {
        commented
    } else {
        folder(site).join("opencode.json")
    };
    vec![
        assets::plugin(
            folder(site).join("plugins/gateward.js"),
            (site, Host::Opencode),
            source,
        ),
        Piece::server(
            config,
            &["mcp"],
            json!({"type": "local", "command": [site.program(), "mcp"]}),
        ),
    ]
}

fn sample(cwd: &str, command: &str) -> Value {
    json!({"host": "opencode", "cwd": cwd, "tool": "bash", "args": {"command": command}})
}
