//! OpenCode, through a plugin that passes on the host's own arguments. It has no ask that a plugin can rely on.

use gateward_model::{Behavior, Host, HostFiles, PosixShell};
use serde_json::{Value, json};

use super::{Adapter, generic};
use crate::config::{Piece, Setup, Site, Trust, plugin};

use crate::protocol::{Envelope, Fields, Moment, Protocol, Tool, WindowsShell};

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
        windows_shell: WindowsShell::PowerShell,
    },
    files: FILES,
    setup: Some(Setup {
        programs: &["opencode"],
        has_project_hooks: true,
        pieces: |site| pieces(site, Host::Opencode, &FILES),
        trust: |_| Trust::variable_on("OPENCODE_PURE").unwrap_or(Trust::NotNeeded),
        sample,
    }),
};

const FILES: HostFiles = HostFiles {
    in_home: ".config/opencode",
    moved_by: &[("XDG_CONFIG_HOME", "opencode")],
    in_project: ".opencode",
    files: &["plugins/gateward.js"],
};

fn recognizes(payload: &Fields, _hint: Option<Host>) -> bool {
    payload.is("host", "opencode") || payload.has("sessionID")
}

fn read<'a>(payload: &Fields<'a>) -> Result<Envelope<'a>, String> {
    let mut envelope = generic::plugin_envelope(payload, &[Moment::AfterTool]);
    if payload.has("output") && !payload.has("event") {
        envelope.moment = Moment::AfterTool;
    }
    envelope.conversation = payload.string(&["conversation", "sessionID"]);
    Ok(envelope)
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
        "plan_enter" | "plan_exit" | "webfetch" | "websearch" | "skill" | "question"
        | "todoread" | "lsp" | "invalid" => Tool::Inert,
        // The calls that a script makes each reach the hook.
        "execute" => Tool::Inert,
        _ => return Tool::mcp(name, "", "_"),
    })
}

/// For OpenCode and its forks, whose settings bear their own name.
pub fn pieces(site: &Site, host: Host, files: &HostFiles) -> Vec<Piece> {
    let (folder, source) = (site.folder(files), include_str!("../../assets/opencode.js"));
    let commented = folder.join(format!("{host}.jsonc"));
    let config = if commented.exists() {
        commented
    } else {
        folder.join(format!("{host}.json"))
    };
    vec![
        plugin::javascript(folder.join("plugins/gateward.js"), site, host, source),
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
