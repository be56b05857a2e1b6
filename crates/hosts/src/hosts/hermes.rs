//! Hermes Agent. Its shell hooks have no ask, and some builds ignore the exit code.

use std::path::PathBuf;

use gateward_model::{AgentRun, Behavior, Host, ScriptLanguage};
use serde_json::{Value, json};

use super::Adapter;
use crate::protocol::{
    Envelope, Fields, Moment, Object, Protocol, Reply, Say, Tool, fields, subagent,
};
use crate::setup::site::{TIMEOUT_SECONDS, data_in};
use crate::setup::{Piece, Setup, Site, Trust};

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
    },
    setup: Some(Setup {
        programs: &["hermes"],
        folder,
        has_project_hooks: false,
        pieces,
        trust,
        sample,
    }),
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
    name.is_some_and(|name| name.contains('_') && (payload.has("extra") || name.ends_with("_call")))
}

fn read<'a>(payload: &Fields<'a>) -> Result<Envelope<'a>, String> {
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
        _ => return Tool::mcp(name, "mcp__", "__").or_else(|| Tool::mcp(name, "mcp_", "_")),
    })
}

fn reply(say: Say) -> Reply {
    if say.stops() {
        return Object::decision("block", say.text).into();
    }
    Object::default().text("context", say.note()).into()
}

fn folder(site: &Site) -> PathBuf {
    site.folder("HERMES_HOME", ".hermes")
}

fn pieces(site: &Site) -> Vec<Piece> {
    let item = |command| json!({"command": command, "timeout": TIMEOUT_SECONDS});
    let hooks = Piece::hooks(
        folder(site).join("config.yaml"),
        (site, Host::Hermes),
        EVENTS,
        item,
    );
    vec![hooks.with_server(&["mcp_servers"], site.server())]
}

fn trust(site: &Site) -> Trust {
    let command = site.command(Host::Hermes, Moment::BeforeTool);
    let is_ours =
        |approval: &Value| approval["event"] == "pre_tool_call" && approval["command"] == command;
    let allowlist = data_in(&folder(site).join("shell-hooks-allowlist.json"));
    let is_approved = allowlist["approvals"]
        .as_array()
        .is_some_and(|approvals| approvals.iter().any(is_ours));
    if is_approved || data_in(&folder(site).join("config.yaml"))["hooks_auto_accept"] == true {
        return Trust::Given;
    }
    Trust::Missing(
        "Start hermes in a terminal and allow each of Gateward's hooks when it asks".into(),
    )
}

fn sample(cwd: &str, command: &str) -> Value {
    json!({"hook_event_name": "pre_tool_call", "cwd": cwd, "tool_name": "terminal", "tool_input": {"command": command}})
}
