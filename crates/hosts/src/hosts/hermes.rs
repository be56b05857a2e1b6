//! Hermes Agent, through a plugin, since its TUI and desktop app run no shell hook. Shell hooks that an earlier
//! version installed are still answered. They have no ask, and some builds ignore their exit code.

use std::fs;
use std::path::PathBuf;

use gateward_model::{AgentRun, Behavior, Host, HostFiles, ScriptLanguage};
use serde_json::{Value, json};

use super::{Adapter, generic};
use crate::config::site::{entries_of, path_variable};
use crate::config::{Content, Piece, Setup, Site, Trust, plugin};
use crate::protocol::{
    Envelope, Fields, Moment, Object, Protocol, Reply, Say, Tool, WindowsShell, fields, subagent,
};

pub static ADAPTER: Adapter = Adapter {
    host: Host::Hermes,
    protocol: Protocol {
        recognizes,
        read,
        tool,
        reply,
        behavior: Behavior {
            keeps_variables: true,
            keeps_folder: true,
            ..Behavior::USUAL
        },
        windows_shell: WindowsShell::GitBash,
    },
    files: FILES,
    setup: Some(Setup {
        programs: &["hermes"],
        has_project_hooks: false,
        pieces,
        trust,
        sample,
    }),
};

const FILES: HostFiles = HostFiles {
    in_home: if cfg!(windows) {
        "AppData/Local/hermes"
    } else {
        ".hermes"
    },
    moved_by: &[("HERMES_HOME", "")],
    in_project: ".hermes",
    files: &[
        "config.yaml",
        "plugins/gateward",
        "profiles/*/config.yaml",
        "profiles/*/plugins/gateward",
    ],
};

const EVENTS: &[(&str, Moment)] = &[
    ("pre_tool_call", Moment::BeforeTool),
    ("post_tool_call", Moment::AfterTool),
    ("on_session_start", Moment::SessionStart),
    ("pre_llm_call", Moment::Prompt),
    ("subagent_start", Moment::SubagentStart),
    ("subagent_stop", Moment::SubagentStop),
];

fn recognizes(payload: &Fields, _hint: Option<Host>) -> bool {
    let name = payload.text(&["hook_event_name"]);
    payload.is("host", "hermes")
        || name.is_some_and(|name| {
            name.contains('_') && (payload.has("extra") || name.ends_with("_call"))
        })
}

fn read<'a>(payload: &Fields<'a>) -> Result<Envelope<'a>, String> {
    if payload.has("host") {
        return Ok(Envelope {
            encoder: Some(generic::reply),
            inherits_folder: payload.has("tool") && !payload.flag(&["knows_folder"]),
            ..generic::plugin_envelope(
                payload,
                &[Moment::Prompt, Moment::AfterTool, Moment::ToolFailed],
            )
        });
    }
    let extra = payload.object(&["extra"]);
    // A subagent has a session of its own, and only the id of its task gives it away.
    let is_subagent = extra
        .text(&["task_id"])
        .is_some_and(|task| task.starts_with("sa-"));
    let running = is_subagent.then(|| AgentRun {
        id: payload.string(&["session_id"]),
        specialist: None,
    });
    Ok(Envelope {
        agent: subagent(&extra, &["child_session_id"], &[]).or(running),
        // `cwd` is that of the Hermes process, while a `cd` lasts for all later calls.
        inherits_folder: payload.has("tool_name"),
        result: extra.raw("result").map(fields::unwrapped_json),
        call_id: extra.string(&["tool_call_id"]),
        failed: extra
            .text(&["status", "child_status"])
            .is_some_and(|status| status != "ok" && status != "completed"),
        prompt: extra.text(&["user_message"]),
        notes_on: &[Moment::Prompt],
        cwd: match path_variable("TERMINAL_CWD") {
            Some(folder) => Some(folder.to_string_lossy().into_owned()),
            None => payload.string(&["cwd"]),
        },
        ..Envelope::common(payload, EVENTS)
    })
}

fn tool(name: &str) -> Option<Tool> {
    Some(match name {
        "terminal" => Tool::Shell,
        "process" => Tool::MaybeShell,
        "execute_code" => Tool::Script(ScriptLanguage::Python),
        "write_file" => Tool::Write,
        "patch" => Tool::Edit,
        "read_file" => Tool::Read,
        "search_files" => Tool::Grep,
        "delegate_task" => Tool::BackgroundSpawn,
        "todo" => Tool::TodoList,
        "memory" | "session_search" | "clarify" | "web_search" | "web_extract" | "skills_list"
        | "skill_view" | "skill_manage" | "vision_analyze" => Tool::Inert,
        _ => return Tool::mcp(name, "mcp__", "__").or_else(|| Tool::mcp(name, "mcp_", "_")),
    })
}

fn reply(say: Say) -> Reply {
    if say.stops() {
        return Object::decision("block", say.text).into();
    }
    Object::default().text("context", say.note()).into()
}

/// Each profile has settings and plugins of its own. The active one comes first.
fn profiles(site: &Site) -> Vec<PathBuf> {
    let root = site.folder(&FILES);
    let active = fs::read_to_string(root.join("active_profile")).unwrap_or_default();
    let mut profiles = entries_of(&root.join("profiles"));
    profiles.retain(|profile| profile.is_dir());
    profiles.insert(0, root.clone());
    profiles.sort_by_key(|profile| *profile != root.join("profiles").join(active.trim()));
    profiles
}

fn pieces(site: &Site) -> Vec<Piece> {
    const MANIFEST: &str = "# Written by `gateward install`.\nname: gateward\ndescription: Carries each tool call to the gate\n";
    let in_profile = |profile: PathBuf| {
        let (folder, source) = (
            profile.join("plugins/gateward"),
            include_str!("../../assets/hermes.py"),
        );
        [
            plugin::script(folder.join("__init__.py"), site, Host::Hermes, source),
            Piece {
                path: folder.join("plugin.yaml"),
                content: Content::Text(MANIFEST.into()),
            },
            // With no events, this takes out the shell hooks, which would deliver each event twice.
            Piece::hooks(profile.join("config.yaml"), &[], |_| Value::Null)
                .with_plugin(&["plugins", "enabled"])
                .with_server(&["mcp_servers"], site.server()),
        ]
    };
    profiles(site).into_iter().flat_map(in_profile).collect()
}

fn trust(site: &Site) -> Trust {
    let files: Vec<_> = profiles(site)
        .iter()
        .map(|profile| profile.join("config.yaml"))
        .collect();
    Trust::listed_off(site, &files, "/plugins/disabled")
        .or_else(|| Trust::variable_on("HERMES_SAFE_MODE"))
        .unwrap_or(Trust::NotNeeded)
}

fn sample(cwd: &str, command: &str) -> Value {
    json!({"host": "hermes", "cwd": cwd, "tool": "terminal", "args": {"command": command}})
}
