//! Pi, through an extension that passes on the host's own arguments.

use gateward_model::{Behavior, Host, HostFiles};
use serde_json::{Value, json};

use super::{Adapter, generic};
use crate::config::site::data_in;
use crate::config::{Piece, Setup, Site, Trust, plugin};
use crate::protocol::{Moment, Protocol, Tool, WindowsShell};

pub static ADAPTER: Adapter = Adapter {
    host: Host::Pi,
    protocol: Protocol {
        recognizes: |payload, _| payload.is("host", "pi"),
        read: |payload| {
            Ok(generic::plugin_envelope(
                payload,
                &[Moment::AfterTool, Moment::Prompt],
            ))
        },
        tool,
        reply: generic::reply,
        behavior: Behavior::USUAL,
        windows_shell: WindowsShell::GitBash,
    },
    files: FILES,
    setup: Some(Setup {
        programs: &["pi"],
        has_project_hooks: true,
        pieces,
        trust,
        sample,
    }),
};

const FILES: HostFiles = HostFiles {
    in_home: ".pi/agent",
    moved_by: &[("PI_CODING_AGENT_DIR", "")],
    in_project: ".pi",
    files: &["extensions/gateward.js", "settings.json"],
};

fn tool(name: &str) -> Option<Tool> {
    Some(match name {
        "bash" => Tool::Shell,
        "powershell" => Tool::PowerShell,
        "write" => Tool::Write,
        "edit" => Tool::Edit,
        "read" => Tool::Read,
        "grep" => Tool::Grep,
        "find" | "ls" => Tool::Glob,
        // The calls that a script makes each reach the hook.
        "codemode" | "tool_search" => Tool::Inert,
        _ => return None,
    })
}

fn pieces(site: &Site) -> Vec<Piece> {
    let (folder, source) = (site.folder(&FILES), include_str!("../../assets/pi.js"));
    vec![
        plugin::javascript(
            folder.join("extensions/gateward.js"),
            site,
            Host::Pi,
            source,
        ),
        Piece::server(folder.join("mcp.json"), &["mcpServers"], site.server()),
    ]
}

fn trust(site: &Site) -> Trust {
    let file = site.folder(&FILES).join("settings.json");
    let excludes_ours = |entry: &Value| {
        entry
            .as_str()
            .is_some_and(|entry| entry.starts_with(['-', '!']) && entry.contains("gateward"))
    };
    if data_in(&file)["extensions"]
        .as_array()
        .is_some_and(|entries| entries.iter().any(excludes_ours))
    {
        return Trust::Missing(format!(
            "Take gateward out of extensions in {}",
            site.project.display(&file)
        ));
    }
    Trust::for_projects(site, "Trust the project when Pi asks")
}

fn sample(cwd: &str, command: &str) -> Value {
    json!({"host": "pi", "cwd": cwd, "tool": "bash", "args": {"command": command}})
}
