//! Qwen Code. It has Claude Code's events and replies, and Gemini's tools.

use gateward_model::{Behavior, Host, HostFiles};
use serde_json::{Value, json};

use super::{Adapter, claude, gemini};
use crate::config::site::{SystemFolder, path_variable};
use crate::config::{Piece, Setup, Site, Trust};
use crate::protocol::{
    Envelope, Fields, Moment, Object, Protocol, Reply, Say, Tool, WindowsShell, output,
};

pub static ADAPTER: Adapter = Adapter {
    host: Host::Qwen,
    protocol: Protocol {
        recognizes,
        read,
        tool,
        reply,
        behavior: Behavior {
            starts_session_after_compaction: true,
            ..Behavior::USUAL
        },
        windows_shell: WindowsShell::Cmd,
    },
    files: FILES,
    setup: Some(Setup {
        programs: &["qwen"],
        has_project_hooks: true,
        pieces,
        trust,
        sample,
    }),
};

const FILES: HostFiles = HostFiles {
    in_home: ".qwen",
    moved_by: &[("QWEN_HOME", "")],
    in_project: ".qwen",
    files: &["settings.json"],
};

const MANAGED: SystemFolder = SystemFolder {
    linux: "/etc/qwen-code",
    macos: "/Library/Application Support/QwenCode",
    windows: r"C:\ProgramData\qwen-code",
};

/// Of the hosts with Claude Code's events, only it sends both the time and the permission mode.
fn recognizes(payload: &Fields, hint: Option<Host>) -> bool {
    let is_its_own = payload.has("timestamp") && payload.has("permission_mode")
        || payload.is("tool_name", "run_shell_command")
        || hint == Some(Host::Qwen)
            && payload
                .text(&["tool_name"])
                .is_some_and(|name| tool(&name).is_some() && !name.starts_with("mcp"));
    is_its_own && Moment::named(payload.text(&["hook_event_name"]), claude::EVENTS) != Moment::Other
}

fn read<'a>(payload: &Fields<'a>) -> Result<Envelope<'a>, String> {
    Ok(Envelope {
        can_ask: true,
        can_tell_user: true,
        can_replace_output: true,
        can_send_back: true,
        notes_on: claude::NOTES_ON,
        // Beside it are the status and copies for the screen.
        result: payload
            .object(&["tool_response"])
            .raw("llmContent")
            .or(payload.first_raw(&["tool_response", "error"]))
            .map(Into::into),
        ..Envelope::common(payload, claude::EVENTS)
    })
}

fn tool(name: &str) -> Option<Tool> {
    Some(match name {
        "monitor" => Tool::MaybeShell,
        "edit" => Tool::Edit,
        "notebook_edit" => Tool::Notebook,
        "agent" | "task" => Tool::Spawn,
        "todo_write" => Tool::TodoList,
        // The calls that a script makes each reach the hook.
        "exec" | "tool_call" | "task_stop" | "tool_search" | "skill" | "ask_user_question"
        | "web_search" | "lsp" => Tool::Inert,
        _ => return Tool::mcp(name, "mcp__", "__").or_else(|| gemini::tool(name)),
    })
}

fn reply(say: Say) -> Reply {
    // It withholds an output whose replacement is not in just this shape.
    let result = say.result.and_then(|result| {
        Object::default()
            .text("llmContent", &output::text_of(result))
            .close()
    });
    claude::reply(Say {
        result: result.as_deref(),
        ..say
    })
}

fn pieces(site: &Site) -> Vec<Piece> {
    let group = |moment| {
        let mut group = claude::blocking_group(site.command(Host::Qwen, moment), moment);
        group["hooks"][0]["name"] = "gateward".into();
        group
    };
    let hooks = Piece::hooks(
        site.folder(&FILES).join("settings.json"),
        claude::EVENTS,
        group,
    );
    vec![hooks.with_server(&["mcpServers"], site.server())]
}

fn trust(site: &Site) -> Trust {
    let mut files = site.in_both(&FILES, "settings.json");
    files.push(
        path_variable("QWEN_CODE_SYSTEM_SETTINGS_PATH")
            .unwrap_or_else(|| MANAGED.join("settings.json")),
    );
    Trust::switched_off(site, &files, "/disableAllHooks", true)
        .or_else(|| Trust::listed_off(site, &files, "/hooks/disabled"))
        .or_else(|| Trust::variable_on("QWEN_CODE_SAFE_MODE"))
        .unwrap_or_else(|| {
            Trust::for_projects(site, "Approve the project's hooks when Qwen Code asks")
        })
}

fn sample(cwd: &str, command: &str) -> Value {
    json!({"hook_event_name": "PreToolUse", "cwd": cwd, "tool_name": "run_shell_command", "tool_input": {"command": command}})
}
