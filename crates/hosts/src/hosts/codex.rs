//! OpenAI's Codex CLI. It speaks Claude Code's protocol, but runs the tool on an ask or an unknown key.

use gateward_model::{Behavior, Host, HostFiles, PosixShell};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{Adapter, claude};
use crate::config::site::{GIT_ROOT, SystemFolder, data_in};
use crate::config::{Piece, Setup, Site, Trust};
use crate::protocol::{Envelope, Fields, Moment, Protocol, Reply, Say, Tool, WindowsShell};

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
        windows_shell: WindowsShell::PowerShell,
    },
    files: FILES,
    setup: Some(Setup {
        programs: &["codex"],
        has_project_hooks: true,
        pieces,
        trust,
        sample: claude::sample,
    }),
};

const FILES: HostFiles = HostFiles {
    in_home: ".codex",
    moved_by: &[("CODEX_HOME", "")],
    in_project: ".codex",
    files: &["hooks.json", "config.toml"],
};

const MANAGED: SystemFolder = SystemFolder {
    linux: "/etc/codex",
    macos: "/etc/codex",
    windows: r"C:\ProgramData\OpenAI\Codex",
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
        _ if name.ends_with("_agent") && !name.starts_with("mcp__") => Tool::Inert,
        "request_user_input" | "web_search" | "tool_search" | "list_mcp_resources"
        | "read_mcp_resource" => Tool::Inert,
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

/// It has no event for a failed tool.
fn events() -> Vec<(&'static str, Moment)> {
    let mut events = claude::EVENTS.to_vec();
    events.retain(|(_, moment)| *moment != Moment::ToolFailed);
    events
}

fn group(site: &Site, moment: Moment) -> Value {
    if !site.is_project() {
        return claude::group(site.blocking_command(Host::Codex, moment));
    }
    let mut group = claude::group(Site::posix_command(Host::Codex, moment, GIT_ROOT));
    group["hooks"][0]["commandWindows"] = site.command(Host::Codex, moment).into();
    group
}

fn pieces(site: &Site) -> Vec<Piece> {
    // Codex clears a server's environment, and the server must find the hook's state.
    let server = json!({"command": site.program(), "args": ["mcp"], "env_vars": ["XDG_CONFIG_HOME", "XDG_STATE_HOME"]});
    vec![
        Piece::hooks(
            site.folder(&FILES).join("hooks.json"),
            &events(),
            |moment| group(site, moment),
        ),
        Piece::server(
            site.folder(&FILES).join("config.toml"),
            &["mcp_servers"],
            server,
        ),
    ]
}

fn trust(site: &Site) -> Trust {
    let config = data_in(&site.user_folder(&FILES).join("config.toml"));
    let managed = ["requirements.toml", "managed_config.toml"].map(|name| MANAGED.join(name));
    let files = [&site.in_both(&FILES, "config.toml")[..], &managed].concat();
    let profile = config["profile"].as_str().unwrap_or_default();
    let file = site.folder(&FILES).join("hooks.json");
    let obstacle = Trust::switched_off(site, &files, "/features/hooks", false)
        .or_else(|| {
            Trust::switched_off(
                site,
                &files,
                &format!("/profiles/{profile}/features/hooks"),
                false,
            )
        })
        .or_else(|| Trust::only_managed(&managed, "/allow_managed_hooks_only"))
        .or_else(|| Trust::not_plain_json(site, &file));
    let installed = data_in(&file);
    let is_approved = |(event, moment): (&str, Moment)| {
        let ours = group(site, moment);
        let groups = installed["hooks"][event]
            .as_array()
            .map_or(&[][..], Vec::as_slice);
        let place = groups
            .iter()
            .position(|group| *group == ours)
            .unwrap_or_default();
        let event = snake_case(event);
        let state = &config["hooks"]["state"][format!("{}:{event}:{place}:0", file.display())];
        state["trusted_hash"] == approval_hash(&event, &ours) && state["enabled"] != false
    };
    match obstacle {
        Some(obstacle) => obstacle,
        None if events().into_iter().all(is_approved) => Trust::Given,
        None => Trust::Missing(
            "Start codex in a folder that you trust, type /hooks and trust Gateward's hooks".into(),
        ),
    }
}

fn snake_case(name: &str) -> String {
    let mut snake = String::new();
    for letter in name.chars() {
        if letter.is_ascii_uppercase() && !snake.is_empty() {
            snake.push('_');
        }
        snake.push(letter.to_ascii_lowercase());
    }
    snake
}

/// Codex approves one definition, so an approval lapses when the hook's command changes.
fn approval_hash(event: &str, group: &Value) -> String {
    let hook = &group["hooks"][0];
    let command = match hook.get("commandWindows") {
        Some(command) if cfg!(windows) => command,
        _ => &hook["command"],
    };
    let hook =
        json!({"async": false, "command": command, "timeout": hook["timeout"], "type": "command"});
    let digest = Sha256::digest(json!({"event_name": event, "hooks": [hook]}).to_string());
    digest
        .iter()
        .fold("sha256:".into(), |hash, byte| format!("{hash}{byte:02x}"))
}
