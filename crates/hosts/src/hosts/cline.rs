//! Cline, through a plugin, which can refuse one call. Its hook files can only cancel the whole task, so `install`
//! writes none, but one that the user wrote is answered.

use std::path::PathBuf;

use gateward_model::{Action, Behavior, Host, HostFiles, Search};
use serde_json::{Value, json};

use super::{Adapter, generic};
use crate::config::site::path_variable;
use crate::config::{Piece, Setup, Site, Trust, plugin};
use crate::protocol::tools::{self, Reading};
use crate::protocol::{
    Envelope, Fields, Moment, Object, Protocol, Reply, Say, Tool, WindowsShell, fields,
};

pub static ADAPTER: Adapter = Adapter {
    host: Host::Cline,
    protocol: Protocol {
        recognizes: |payload, _| payload.is("host", "cline") || payload.has("hookName"),
        read,
        tool,
        reply: generic::reply,
        behavior: Behavior::USUAL,
        windows_shell: WindowsShell::PowerShell,
    },
    files: FILES,
    setup: Some(Setup {
        programs: &["cline"],
        has_project_hooks: true,
        pieces,
        trust,
        sample,
    }),
};

const FILES: HostFiles = HostFiles {
    in_home: ".cline",
    moved_by: &[("CLINE_DIR", "")],
    in_project: ".cline",
    files: &["plugins/gateward.js", "data/settings/global-settings.json"],
};

fn read<'a>(payload: &Fields<'a>) -> Result<Envelope<'a>, String> {
    if !payload.has("hookName") {
        return Ok(generic::plugin_envelope(
            payload,
            &[Moment::BeforeTool, Moment::AfterTool],
        ));
    }
    let call = payload.object(&["tool_call", "preToolUse"]);
    let first_root = || fields::text(fields::items(payload.raw("workspaceRoots")?)?.first()?);
    let is_call = payload.is("hookName", "PreToolUse") || payload.is("hookName", "tool_call");
    Ok(Envelope {
        moment: if is_call {
            Moment::BeforeTool
        } else {
            Moment::Other
        },
        conversation: payload.string(&["taskId"]),
        cwd: first_root().map(Into::into),
        tool: call.string(&["name", "toolName"]),
        input: call.first_raw(&["input", "parameters"]),
        encoder: Some(hook_file_reply),
        ..Envelope::default()
    })
}

fn hook_file_reply(say: Say) -> Reply {
    Object::default()
        .json("cancel", Some(if say.stops() { "true" } else { "false" }))
        .text("errorMessage", say.text)
        .into()
}

fn tool(name: &str) -> Option<Tool> {
    Some(match name {
        "run_commands" => Tool::Own(run_commands),
        "execute_command" => Tool::Shell,
        "editor" => Tool::Own(editor),
        "write_to_file" => Tool::Write,
        "apply_patch" => Tool::Patch,
        "read_files" => Tool::Own(read_files),
        "read_file" => Tool::Read,
        "search_codebase" => Tool::Own(search_codebase),
        "spawn_agent" => Tool::Spawn,
        "fetch_web_content" | "skills" | "ask_question" | "submit_and_exit" => Tool::Inert,
        _ => return Tool::mcp(name, "mcp__", "__").or_else(|| Tool::mcp(name, "", "__")),
    })
}

/// Cline takes its lists bare, or under one of these keys.
fn listed<'a>(input: &'a str, keys: &[&str]) -> &'a str {
    Fields::parse(input)
        .ok()
        .and_then(|arguments| arguments.first_raw(keys))
        .unwrap_or(input)
}

/// Each item of a list, or the one value, as text or as an object's `path`.
fn texts(json: &str) -> Vec<String> {
    let json = fields::unwrapped_json(json);
    let items = fields::items(&json).unwrap_or_else(|| vec![&json]);
    let text = |item| fields::text(listed(item, tools::FILE)).map(Into::into);
    items.into_iter().filter_map(text).collect()
}

fn run_commands(input: &str) -> Reading<Action> {
    let command = tools::command_list(listed(input, &["commands"]))?;
    Ok(Action::Shell { command })
}

/// Without old text it inserts at a line, or else creates the file.
fn editor(input: &str) -> Reading<Action> {
    let arguments = Fields::parse(input).map_err(|error| error.to_string())?;
    if arguments.has("insert_line") {
        return Ok(Tool::Insert.read("editor", input).action);
    }
    if arguments.text(&["old_text"]).is_some() {
        return Ok(Tool::Edit.read("editor", input).action);
    }
    Ok(Action::Write {
        path: arguments
            .text(&["path"])
            .map(tools::path)
            .ok_or("`path` is missing")?,
        content: arguments.string(&["new_text"]).unwrap_or_default(),
    })
}

fn read_files(input: &str) -> Reading<Action> {
    let paths = texts(listed(input, &["files", "file_paths", "paths"]));
    Ok(Action::Read {
        paths: paths
            .into_iter()
            .map(|path| tools::path(path.into()))
            .collect(),
    })
}

fn search_codebase(input: &str) -> Reading<Action> {
    Ok(Action::Search(Search {
        pattern: Some(texts(listed(input, &["queries"])).join("|")),
        shows_lines: true,
        ..Search::default()
    }))
}

fn settings_folder(site: &Site) -> PathBuf {
    path_variable("CLINE_DATA_DIR")
        .unwrap_or_else(|| site.user_folder(&FILES).join("data"))
        .join("settings")
}

fn pieces(site: &Site) -> Vec<Piece> {
    let (file, source) = (
        site.folder(&FILES).join("plugins/gateward.js"),
        include_str!("../../assets/cline.js"),
    );
    let mut pieces = vec![plugin::javascript(file, site, Host::Cline, source)];
    // A project has no list of MCP servers.
    if !site.is_project() {
        let servers = settings_folder(site).join("cline_mcp_settings.json");
        pieces.push(Piece::server(servers, &["mcpServers"], site.server()));
    }
    pieces
}

fn trust(site: &Site) -> Trust {
    let settings = settings_folder(site).join("global-settings.json");
    Trust::listed_off(site, &[settings], "/disabledPlugins").unwrap_or(Trust::NotNeeded)
}

fn sample(cwd: &str, command: &str) -> Value {
    json!({"host": "cline", "cwd": cwd, "tool": "run_commands", "args": {"commands": [command]}})
}
