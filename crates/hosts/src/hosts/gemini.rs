//! The Gemini CLI. An ask hangs a headless run and can override a policy's denial, so it gets none.

use gateward_model::{Behavior, Host, HostFiles};
use serde_json::{Value, json};

use super::Adapter;
use crate::config::site::{SystemFolder, TIMEOUT_SECONDS, data_in, path_variable};
use crate::config::{Piece, Setup, Site, Trust};
use crate::protocol::{
    Envelope, Fields, Moment, Object, Protocol, Reply, Say, Tool, WindowsShell, mcp,
};

pub static ADAPTER: Adapter = Adapter {
    host: Host::Gemini,
    protocol: Protocol {
        recognizes,
        read,
        tool,
        reply,
        behavior: Behavior {
            hides_subagents: true,
            ..Behavior::USUAL
        },
        windows_shell: WindowsShell::PowerShell,
    },
    files: FILES,
    setup: Some(Setup {
        programs: &["gemini"],
        has_project_hooks: true,
        pieces,
        trust,
        sample,
    }),
};

const FILES: HostFiles = HostFiles {
    in_home: ".gemini",
    moved_by: &[("GEMINI_CLI_HOME", ".gemini")],
    in_project: ".gemini",
    files: &["settings.json"],
};

const MANAGED: SystemFolder = SystemFolder {
    linux: "/etc/gemini-cli",
    macos: "/Library/Application Support/GeminiCli",
    windows: r"C:\ProgramData\gemini-cli",
};

const EVENTS: &[(&str, Moment)] = &[
    ("BeforeTool", Moment::BeforeTool),
    ("AfterTool", Moment::AfterTool),
    ("SessionStart", Moment::SessionStart),
    ("BeforeAgent", Moment::Prompt),
    ("PreCompress", Moment::BeforeCompaction),
    ("AfterAgent", Moment::TurnEnd),
];

fn recognizes(payload: &Fields, hint: Option<Host>) -> bool {
    match payload.text(&["hook_event_name"]).as_deref() {
        Some("BeforeTool" | "AfterTool" | "BeforeAgent" | "AfterAgent" | "PreCompress") => true,
        // Copilot's has a timestamp too, but no transcript.
        Some("SessionStart") => {
            hint == Some(Host::Gemini)
                || hint.is_none() && payload.has("timestamp") && payload.has("transcript_path")
        }
        _ => false,
    }
}

fn read<'a>(payload: &Fields<'a>) -> Result<Envelope<'a>, String> {
    let mut envelope = Envelope::common(payload, EVENTS);
    envelope.notes_on = &[Moment::AfterTool, Moment::Prompt, Moment::SessionStart];
    envelope.failed = payload.object(&["tool_response"]).has("error");
    // It announces an automatic compression before every request, and only then decides whether to make one.
    if envelope.moment == Moment::BeforeCompaction && payload.is("trigger", "auto") {
        envelope.moment = Moment::Other;
    }
    envelope.can_tell_user = true;
    envelope.can_replace_output = true;
    envelope.can_send_back = true;
    envelope.ending.message = payload.string(&["prompt_response"]).unwrap_or_default();
    let context = payload.object(&["mcp_context"]);
    if let (Some(server), Some(tool)) =
        (context.text(&["server_name"]), context.text(&["tool_name"]))
    {
        envelope.meaning = Some(mcp(&server, &tool, envelope.input.unwrap_or("{}")).into());
    }
    Ok(envelope)
}

pub fn tool(name: &str) -> Option<Tool> {
    Some(match name {
        "run_shell_command" => Tool::Shell,
        "write_file" => Tool::Write,
        "replace" => Tool::Edit,
        "read_file" | "read_many_files" => Tool::Read,
        "grep_search" | "search_file_content" => Tool::Grep,
        "glob" | "list_directory" => Tool::Glob,
        "invoke_agent" => Tool::Spawn,
        "write_todos" => Tool::TodoList,
        "web_fetch" | "google_web_search" | "save_memory" | "activate_skill" | "ask_user"
        | "complete_task" | "enter_plan_mode" | "exit_plan_mode" | "update_topic"
        | "get_internal_docs" => Tool::Inert,
        _ => return Tool::mcp(name, "mcp_", "_"),
    })
}

fn reply(say: Say) -> Reply {
    let answer = match say.result_as_reason() {
        // A denied result gives way to the reason, and loses any added context.
        Some(reason) => Object::decision("deny", format!("{reason}\n{}", say.text).trim_end()),
        None if say.stops() => Object::decision("deny", say.text),
        None if say.sends_back() => Object::decision("deny", &say.as_prompt()),
        None => {
            let context = Object::default().text("additionalContext", say.note());
            Object::default().specific(say.moment.name(EVENTS), context)
        }
    };
    // With a deny, the agent would get the user's line in place of the reason.
    if say.stops() {
        return answer.into();
    }
    answer.text("systemMessage", say.for_user).into()
}

fn pieces(site: &Site) -> Vec<Piece> {
    let milliseconds = TIMEOUT_SECONDS * 1000;
    let group = |moment| {
        let command = site.command(Host::Gemini, moment);
        json!({"hooks": [{"name": "gateward", "type": "command", "command": command, "timeout": milliseconds}]})
    };
    let hooks = Piece::hooks(site.folder(&FILES).join("settings.json"), EVENTS, group);
    vec![hooks.with_server(&["mcpServers"], site.server())]
}

fn trust(site: &Site) -> Trust {
    let mut files = site.in_both(&FILES, "settings.json");
    files.push(
        path_variable("GEMINI_CLI_SYSTEM_SETTINGS_PATH")
            .unwrap_or_else(|| MANAGED.join("settings.json")),
    );
    files.push(MANAGED.join("system-defaults.json"));
    if let Some(off) = Trust::switched_off(site, &files, "/hooksConfig/enabled", false)
        .or_else(|| Trust::listed_off(site, &files, "/hooksConfig/disabled"))
    {
        return off;
    }
    let is_sandboxed = |file: &std::path::PathBuf| {
        let sandbox = &data_in(file)["tools"]["sandbox"];
        sandbox == true || sandbox.is_string()
    };
    if files.iter().any(is_sandboxed) {
        return Trust::Unknown(format!(
            "In its sandbox the hook can't keep a log or copies, unless you start gemini with --include-directories {}",
            site.project.places.state.display()
        ));
    }
    let trusted = data_in(&site.user_folder(&FILES).join("trustedFolders.json"));
    match site
        .project
        .root
        .ancestors()
        .find_map(|folder| trusted[&*folder.to_string_lossy()].as_str())
    {
        Some("DO_NOT_TRUST") => {
            Trust::Missing("Start gemini here, type /permissions and trust the folder".into())
        }
        Some(_) => Trust::Given,
        None => {
            Trust::Unknown("Hooks run only in the folders that you trust when Gemini asks".into())
        }
    }
}

fn sample(cwd: &str, command: &str) -> Value {
    json!({"hook_event_name": "BeforeTool", "cwd": cwd, "tool_name": "run_shell_command", "tool_input": {"command": command}})
}
