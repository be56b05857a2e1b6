//! OpenAI's Codex CLI. It speaks Claude Code's protocol, but runs the tool on an ask or an unknown key.

use std::path::PathBuf;

use gateward_model::{Behavior, Host, PosixShell};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{Adapter, claude};
use crate::protocol::{Envelope, Fields, Moment, Protocol, Reply, Say, Tool};
use crate::setup::site::data_in;
use crate::setup::{Piece, Scope, Setup, Site, Trust};

pub static ADAPTER: Adapter = Adapter {
    host: Host::Codex,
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
        programs: &["codex"],
        folder,
        has_project_hooks: true,
        pieces,
        trust,
        sample: claude::sample,
    }),
};

fn recognizes(payload: &Fields, hint: Option<Host>) -> bool {
    // Its session start has no turn, and looks just like Claude Code's.
    let is_tie = || !payload.has("prompt_id") && !payload.has("timestamp");
    (payload.has("turn_id") || hint == Some(Host::Codex) && is_tie())
        && claude::recognizes(payload, hint)
}

fn read<'a>(payload: &Fields<'a>) -> Result<Envelope<'a>, String> {
    Ok(Envelope {
        can_tell_user: true,
        can_replace_output: true,
        can_send_back: true,
        notes_on: claude::NOTES_ON,
        ..Envelope::common(payload, claude::EVENTS)
    })
}

fn tool(name: &str) -> Option<Tool> {
    Some(match name {
        "exec_command" | "shell" | "shell_command" | "local_shell" => Tool::Shell,
        "write_stdin" => Tool::MaybeShell,
        "apply_patch" => Tool::Patch,
        "view_image" => Tool::Read,
        "update_plan" => Tool::TodoList,
        // A namespace is joined to the name with nothing between them.
        _ if name.ends_with("spawn_agent") && !name.starts_with("mcp__") => Tool::BackgroundSpawn,
        _ => return None,
    })
}

fn reply(say: Say) -> Reply {
    let answer = claude::answer(Say {
        result: None,
        ..say
    });
    // It refuses `updatedToolOutput`, but gives the model a block's reason in place of the result.
    match say.result_as_reason() {
        Some(reason) => answer.text("decision", "block").text("reason", &reason),
        None => answer,
    }
    .into()
}

fn folder(site: &Site) -> PathBuf {
    site.folder("CODEX_HOME", ".codex")
}

fn pieces(site: &Site) -> Vec<Piece> {
    let events: Vec<_> = claude::EVENTS
        .iter()
        .copied()
        .filter(|(_, moment)| *moment != Moment::ToolFailed)
        .collect();
    // Codex clears a server's environment, and the server must find the hook's state.
    let server = json!({"command": site.program(), "args": ["mcp"], "env_vars": ["XDG_CONFIG_HOME", "XDG_STATE_HOME"]});
    vec![
        Piece::hooks(
            folder(site).join("hooks.json"),
            (site, Host::Codex),
            &events,
            claude::group,
        ),
        Piece::server(folder(site).join("config.toml"), &["mcp_servers"], server),
    ]
}

fn trust(site: &Site) -> Trust {
    let config_file = folder(&site.in_scope(Scope::User)).join("config.toml");
    let config = data_in(&config_file);
    if config["features"]["hooks"] == false {
        return Trust::Missing(format!(
            "Remove `hooks = false` from [features] in {}",
            site.project.display(&config_file)
        ));
    }
    let file = folder(site).join("hooks.json");
    let ours = claude::group(site.command(Host::Codex, Moment::BeforeTool));
    let groups = data_in(&file)["hooks"]["PreToolUse"]
        .as_array()
        .cloned()
        .unwrap_or_default();
    let place = groups
        .iter()
        .position(|group| *group == ours)
        .unwrap_or_default();
    let state = &config["hooks"]["state"][format!("{}:pre_tool_use:{place}:0", file.display())];
    if state["trusted_hash"] == approval_hash(&ours) && state["enabled"] != false {
        return Trust::Given;
    }
    let step = "Start codex in a folder that you trust, type /hooks and trust Gateward's hooks";
    Trust::not_plain_json(site, &file).unwrap_or_else(|| Trust::Missing(step.into()))
}

/// Codex approves one definition, so an approval lapses when the hook's command changes.
fn approval_hash(group: &Value) -> String {
    let mut hook = group["hooks"][0].clone();
    hook["async"] = false.into();
    let digest = Sha256::digest(json!({"event_name": "pre_tool_use", "hooks": [hook]}).to_string());
    digest
        .iter()
        .fold("sha256:".into(), |hash, byte| format!("{hash}{byte:02x}"))
}
