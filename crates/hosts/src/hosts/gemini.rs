//! The Gemini CLI. An ask hangs a headless run and can override a policy's denial, so it gets none.

use std::path::PathBuf;

use gateward_model::{Behavior, Host};
use serde_json::{Value, json};

use super::Adapter;
use crate::protocol::{Envelope, Fields, Moment, Object, Protocol, Reply, Say, Tool, mcp};
use crate::setup::site::{TIMEOUT_SECONDS, data_in, path_variable};
use crate::setup::{Piece, Scope, Setup, Site, Trust};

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
    },
    setup: Some(Setup {
        programs: &["gemini"],
        folder,
        has_project_hooks: true,
        pieces,
        trust,
        sample,
    }),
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

fn tool(name: &str) -> Option<Tool> {
    Some(match name {
        "run_shell_command" => Tool::Shell,
        "write_file" => Tool::Write,
        "replace" => Tool::Edit,
        "read_file" | "read_many_files" => Tool::Read,
        "grep_search" | "search_file_content" => Tool::Grep,
        "glob" | "list_directory" => Tool::Glob,
        "invoke_agent" => Tool::Spawn,
        "write_todos" => Tool::TodoList,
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

fn folder(site: &Site) -> PathBuf {
    let home = || path_variable("GEMINI_CLI_HOME").unwrap_or_else(|| site.home().into());
    if site.is_project() {
        site.project.root.clone()
    } else {
        home()
    }
    .join(".gemini")
}

fn pieces(site: &Site) -> Vec<Piece> {
    let milliseconds = TIMEOUT_SECONDS * 1000;
    let group = |command| json!({"hooks": [{"name": "gateward", "type": "command", "command": command, "timeout": milliseconds}]});
    let hooks = Piece::hooks(
        folder(site).join("settings.json"),
        (site, Host::Gemini),
        EVENTS,
        group,
    );
    vec![hooks.with_server(&["mcpServers"], site.server())]
}

fn trust(site: &Site) -> Trust {
    for scope in [Scope::User, Scope::Project] {
        let file = folder(&site.in_scope(scope)).join("settings.json");
        let config = &data_in(&file)["hooksConfig"];
        if config["enabled"] == false
            || config["disabled"]
                .as_array()
                .is_some_and(|off| off.contains(&"gateward".into()))
        {
            return Trust::Missing(format!(
                "Enable the hook under hooksConfig in {}",
                site.project.display(&file)
            ));
        }
    }
    let trusted = data_in(&folder(&site.in_scope(Scope::User)).join("trustedFolders.json"));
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
