//! Kilo, CLI and editor extension. It is a fork of OpenCode, and takes the same plugin.

use gateward_model::{Host, HostFiles};
use serde_json::json;

use super::{Adapter, opencode};
use crate::config::{Setup, Trust};
use crate::protocol::{Protocol, Tool};

pub static ADAPTER: Adapter = Adapter {
    host: Host::Kilo,
    protocol: Protocol {
        recognizes: |payload, _| payload.is("host", "kilo"),
        tool,
        ..opencode::ADAPTER.protocol
    },
    files: FILES,
    setup: Some(Setup {
        programs: &["kilo", "kilocode"],
        has_project_hooks: true,
        pieces: |site| opencode::pieces(site, Host::Kilo, &FILES),
        trust: |_| Trust::variable_on("KILO_PURE").unwrap_or(Trust::NotNeeded),
        sample: |cwd, command| json!({"host": "kilo", "cwd": cwd, "tool": "bash", "args": {"command": command}}),
    }),
};

const FILES: HostFiles = HostFiles {
    in_home: ".config/kilo",
    moved_by: &[("XDG_CONFIG_HOME", "kilo")],
    in_project: ".kilo",
    files: &["plugins/gateward.js"],
};

fn tool(name: &str) -> Option<Tool> {
    match name {
        "background_process" => Some(Tool::MaybeShell),
        "goal" => Some(Tool::Inert),
        _ => (opencode::ADAPTER.protocol.tool)(name),
    }
}
