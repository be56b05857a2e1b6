//! GitHub's Copilot CLI. It has a dialect of its own, and imitates Claude Code's for hooks that are spelled that way.

use std::path::Path;
use std::thread;
use std::time::Duration;

use gateward_model::{Action, AgentRun, Behavior, Host, HostFiles, PosixShell};
use serde_json::{Value, json};

use super::{Adapter, claude};
use crate::config::site::{GIT_ROOT, SystemFolder, TIMEOUT_SECONDS};
use crate::config::{Piece, Setup, Site, Trust};
use crate::protocol::tools::Reading;
use crate::protocol::{
    Envelope, Fields, Moment, Object, Protocol, Reply, Say, Tool, WindowsShell, output, transcript,
};

pub static ADAPTER: Adapter = Adapter {
    host: Host::Copilot,
    protocol: Protocol {
        recognizes,
        read,
        tool,
        reply,
        behavior: Behavior::USUAL,
        windows_shell: WindowsShell::PowerShell,
    },
    files: FILES,
    setup: Some(Setup {
        programs: &["copilot"],
        has_project_hooks: true,
        pieces,
        trust,
        sample,
    }),
};

const FILES: HostFiles = HostFiles {
    in_home: ".copilot",
    moved_by: &[("COPILOT_HOME", "")],
    in_project: ".github",
    files: &[
        "hooks/gateward.json",
        "settings.json",
        "copilot/settings.json",
        "copilot/settings.local.json",
    ],
};

const MANAGED: SystemFolder = SystemFolder {
    linux: "/etc/github-copilot",
    macos: "/Library/Application Support/GitHubCopilot",
    windows: r"C:\Program Files\GitHubCopilot",
};

const EVENTS: &[(&str, Moment)] = &[
    ("preToolUse", Moment::BeforeTool),
    ("postToolUse", Moment::AfterTool),
    ("postToolUseFailure", Moment::ToolFailed),
    ("sessionStart", Moment::SessionStart),
    ("userPromptSubmitted", Moment::Prompt),
    ("preCompact", Moment::BeforeCompaction),
    ("subagentStart", Moment::SubagentStart),
    ("subagentStop", Moment::SubagentStop),
    ("agentStop", Moment::TurnEnd),
];

const PARENT: &[&str] = &["parentAgentId", "parent_agent_id"];

/// The CLI starts a new shell for each command, but VS Code types them all into one terminal.
const VS_CODE_TERMINAL: Behavior = Behavior {
    keeps_variables: true,
    keeps_folder: true,
    shell: PosixShell::Users,
    ..Behavior::USUAL
};

fn recognizes(payload: &Fields, _hint: Option<Host>) -> bool {
    payload.has("toolArgs")
        || payload.has("timestamp") && (payload.has("sessionId") || payload.has("hook_event_name"))
}

fn read<'a>(payload: &Fields<'a>) -> Result<Envelope<'a>, String> {
    let mut envelope = Envelope::common(payload, claude::EVENTS);
    if !payload.has("hook_event_name") && !payload.has("hookEventName") {
        envelope.moment = unnamed_moment(payload);
    } else if !payload.has("tool_result") {
        // VS Code runs the same hooks, and only the CLI calls a result that.
        envelope.encoder = Some(nested_reply);
    }
    if matches!(
        envelope.tool.as_deref(),
        Some("run_in_terminal" | "send_to_terminal")
    ) {
        envelope.behavior = Some(VS_CODE_TERMINAL);
        // A background command gets a terminal of its own.
        envelope.inherits_folder = !payload.object(&["tool_input"]).flag(&["isBackground"]);
    }
    match envelope.moment {
        // A subagent's own stop, which its `subagentStop` repeats.
        Moment::TurnEnd if payload.first_raw(PARENT).is_some() => envelope.moment = Moment::Other,
        Moment::TurnEnd => {
            if let Some(file) = payload.text(&["transcriptPath", "transcript_path"]) {
                envelope.ending.message = final_message(&file);
            }
        }
        Moment::SubagentStop => {
            envelope.ending.message = payload
                .string(&["response", "last_assistant_message"])
                .unwrap_or_default();
        }
        _ => {}
    }
    envelope.conversation = payload.string(PARENT).or(envelope.conversation);
    if matches!(
        envelope.moment,
        Moment::SubagentStart | Moment::SubagentStop
    ) {
        envelope.agent.get_or_insert_with(|| AgentRun {
            id: None,
            specialist: payload.string(&["agentName"]),
        });
    }
    let outcome = payload
        .object(&["toolResult", "tool_result"])
        .text(&["resultType", "result_type"]);
    envelope.failed = outcome.is_some_and(|outcome| outcome != "success");
    envelope.can_ask = true;
    envelope.can_tell_user = true;
    envelope.can_send_back = true;
    envelope.can_replace_output = envelope.encoder.is_none() && !envelope.failed;
    envelope.notes_on = &[
        Moment::BeforeTool,
        Moment::AfterTool,
        Moment::SessionStart,
        Moment::SubagentStart,
    ];
    Ok(envelope)
}

/// The CLI writes its transcript in batches, so the final message comes some 100 ms after the event.
fn final_message(file: &str) -> String {
    const PAUSE: Duration = Duration::from_millis(20);
    const MAX_PAUSES: usize = 75;
    for _ in 0..MAX_PAUSES {
        let message = transcript::last_message(file, message_in);
        // After a quick turn, only the session's folder is there yet.
        if !message.is_empty() || !Path::new(file).parent().is_some_and(Path::is_dir) {
            return message;
        }
        thread::sleep(PAUSE);
    }
    String::new()
}

/// The lead's final words in one line of a transcript. The search ends at the prompt, or at a message that calls a tool.
fn message_in(line: &Fields) -> Option<String> {
    let data = line.object(&["data"]);
    match &*line.text(&["type"])? {
        _ if line.has("agentId") || data.has("parentToolCallId") => None,
        "assistant.message" if data.raw("toolRequests").is_some_and(|calls| calls != "[]") => {
            Some(String::new())
        }
        "assistant.message" => Some(data.string(&["content"]).unwrap_or_default()),
        "user.message" => Some(String::new()),
        _ => None,
    }
}

/// Its own dialect names no event, but each event has a field that the others lack.
fn unnamed_moment(payload: &Fields) -> Moment {
    let is_about_a_tool = payload.has("toolName") || payload.has("toolArgs");
    match () {
        () if is_about_a_tool && payload.has("toolResult") => Moment::AfterTool,
        () if is_about_a_tool && payload.has("error") => Moment::ToolFailed,
        () if is_about_a_tool => Moment::BeforeTool,
        () if payload.has("agentName") && payload.has("stopReason") => Moment::SubagentStop,
        () if payload.has("agentName") => Moment::SubagentStart,
        () if payload.has("stopReason") => Moment::TurnEnd,
        () if payload.has("source") => Moment::SessionStart,
        () if payload.has("prompt") => Moment::Prompt,
        () if payload.has("trigger") => Moment::BeforeCompaction,
        () => Moment::Other,
    }
}

fn tool(name: &str) -> Option<Tool> {
    Some(match name {
        "bash" | "run_in_terminal" => Tool::Shell,
        "write_bash" | "write_powershell" | "send_to_terminal" => Tool::MaybeShell,
        "create_and_run_task" => Tool::Task,
        "powershell" => Tool::PowerShell,
        "create" | "create_file" => Tool::Write,
        "edit" | "str_replace" | "replace_string_in_file" => Tool::Edit,
        "multi_replace_string_in_file" => Tool::EditFiles,
        "insert_edit_into_file" => Tool::Insert,
        "edit_notebook_file" => Tool::Notebook,
        "str_replace_editor" => Tool::Editor,
        "apply_patch" => Tool::Patch,
        "view" | "read_file" => Tool::Read,
        "grep" | "rg" => Tool::GrepNames,
        "grep_search" => Tool::Own(grep_search),
        "glob" | "file_search" | "list_dir" => Tool::Glob,
        "manage_todo_list" => Tool::TodoList,
        "task" | "runSubagent" => Tool::Spawn,
        // `sql` and `memory` work on the session's own store.
        "sql"
        | "memory"
        | "store_memory"
        | "report_intent"
        | "ask_user"
        | "skill"
        | "web_fetch"
        | "web_search"
        | "fetch_webpage"
        | "read_bash"
        | "stop_bash"
        | "list_bash"
        | "read_powershell"
        | "stop_powershell"
        | "read_agent"
        | "list_agents"
        | "task_complete"
        | "semantic_search"
        | "get_errors"
        | "get_terminal_output"
        | "create_directory"
        | "runTests" => Tool::Inert,
        _ => {
            return Tool::mcp(name, "mcp__", "__")
                .or_else(|| Tool::mcp(name, "mcp_", "_"))
                .or_else(|| Tool::mcp(name, "", "-"));
        }
    })
}

/// VS Code's search takes one file's path where it takes a glob.
fn grep_search(input: &str) -> Reading<Action> {
    let mut action = Tool::Grep.read("grep_search", input).action;
    if let Action::Search(search) = &mut action
        && let Some(file) = search
            .glob
            .take_if(|glob| !glob.contains(['*', '?', '{', '[']))
    {
        search.paths.push(file.into());
    }
    Ok(action)
}

fn reply(say: Say) -> Reply {
    let mut answer = Object::default().text("additionalContext", say.note());
    if say.sends_back() {
        answer = Object::decision("block", &say.as_prompt());
    } else if say.stops() {
        answer = answer
            .text("permissionDecision", &say.decision.to_string())
            .text("permissionDecisionReason", say.text);
    }
    if let Some(result) = say.result {
        let result = Object::default()
            .text("resultType", "success")
            .text("textResultForLlm", &output::text_of(result));
        answer = answer.object("modifiedResult", result);
    }
    let mut reply = Reply::from(answer);
    if !say.for_user.is_empty() {
        // The CLI shows such a line in its timeline, and takes it out before it reads the reply.
        let progress = json!({"type": "progress", "message": say.for_user});
        reply.stdout = format!("{progress}\n{}", reply.stdout);
    }
    reply
}

/// Claude Code's shape, which is the only one that VS Code takes.
fn nested_reply(say: Say) -> Reply {
    if !say.sends_back() {
        return claude::reply(say);
    }
    // VS Code looks for a turn's block in the nested part, and the CLI at the top.
    let block = || Object::decision("block", &say.as_prompt());
    block()
        .specific(say.moment.name(claude::EVENTS), block())
        .text("systemMessage", say.for_user)
        .into()
}

fn pieces(site: &Site) -> Vec<Piece> {
    let item = |moment| {
        let portable = site.command(Host::Copilot, moment);
        let bash = if site.is_project() {
            Site::posix_command(Host::Copilot, moment, GIT_ROOT)
        } else {
            portable.clone()
        };
        json!({"type": "command", "bash": bash, "powershell": portable, "timeoutSec": TIMEOUT_SECONDS})
    };
    let servers = site.folder(&FILES).join(if site.is_project() {
        "mcp.json"
    } else {
        "mcp-config.json"
    });
    let server =
        json!({"type": "local", "command": site.program(), "args": ["mcp"], "tools": ["*"]});
    vec![
        Piece::hooks(
            site.folder(&FILES).join("hooks/gateward.json"),
            EVENTS,
            item,
        )
        .versioned(),
        Piece::server(servers, &["mcpServers"], server),
    ]
}

fn trust(site: &Site) -> Trust {
    let (project, managed) = (
        site.project_folder(&FILES),
        MANAGED.join("managed-settings.json"),
    );
    let files = [
        site.user_folder(&FILES).join("settings.json"),
        project.join("copilot/settings.json"),
        project.join("copilot/settings.local.json"),
        site.folder(&FILES).join("hooks/gateward.json"),
        managed.clone(),
    ];
    Trust::switched_off(site, &files, "/disableAllHooks", true)
        .or_else(|| Trust::only_managed(&[managed], "/allowManagedHooksOnly"))
        .unwrap_or_else(|| Trust::for_projects(site, "Trust the folder when Copilot asks"))
}

fn sample(cwd: &str, command: &str) -> Value {
    json!({"cwd": cwd, "toolName": "bash", "toolArgs": {"command": command}})
}
