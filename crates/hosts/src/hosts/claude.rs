//! Claude Code.

use std::path::{Path, PathBuf};

use gateward_model::{Action, Behavior, Host, HostFiles, PosixShell};
use serde_json::{Value, json};

use super::Adapter;
use crate::config::site::{
    GIT_ROOT, SystemFolder, TIMEOUT_SECONDS, data_in, entries_of, path_variable, quote,
};
use crate::config::{Piece, Setup, Site, Trust};
use crate::protocol::{Envelope, Fields, Moment, Object, Protocol, Reply, Say, Tool, WindowsShell};

pub static ADAPTER: Adapter = Adapter {
    host: Host::Claude,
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
        windows_shell: WindowsShell::GitBash,
    },
    files: FILES,
    setup: Some(Setup {
        programs: &["claude"],
        has_project_hooks: true,
        pieces,
        trust,
        sample,
    }),
};

const FILES: HostFiles = HostFiles {
    in_home: ".claude",
    moved_by: &[("CLAUDE_CONFIG_DIR", "")],
    in_project: ".claude",
    files: &["settings.json", "settings.local.json"],
};

const MANAGED: SystemFolder = SystemFolder {
    linux: "/etc/claude-code",
    macos: "/Library/Application Support/ClaudeCode",
    windows: r"C:\Program Files\ClaudeCode",
};

pub const EVENTS: &[(&str, Moment)] = &[
    ("PreToolUse", Moment::BeforeTool),
    ("PostToolUse", Moment::AfterTool),
    ("PostToolUseFailure", Moment::ToolFailed),
    ("SessionStart", Moment::SessionStart),
    ("UserPromptSubmit", Moment::Prompt),
    ("PreCompact", Moment::BeforeCompaction),
    ("SubagentStart", Moment::SubagentStart),
    ("SubagentStop", Moment::SubagentStop),
    ("Stop", Moment::TurnEnd),
];

pub const NOTES_ON: &[Moment] = &[
    Moment::BeforeTool,
    Moment::AfterTool,
    Moment::ToolFailed,
    Moment::SessionStart,
    Moment::Prompt,
    Moment::SubagentStart,
];

pub fn recognizes(payload: &Fields, _hint: Option<Host>) -> bool {
    payload
        .text(&["hook_event_name", "hookEventName", "tool_name"])
        .is_some()
}

fn read<'a>(payload: &Fields<'a>) -> Result<Envelope<'a>, String> {
    let mut envelope = Envelope {
        can_ask: true,
        can_tell_user: true,
        can_replace_output: true,
        can_send_back: true,
        notes_on: NOTES_ON,
        ..Envelope::common(payload, EVENTS)
    };
    if envelope.tool.as_deref() == Some("ExitWorktree") {
        let input = payload.object(&["tool_input"]);
        if input.flag(&["discard_changes"]) && !input.is("action", "keep") {
            let command = worktree_removal(envelope.cwd.as_deref().unwrap_or("."));
            envelope.meaning = Some(Action::Shell { command }.into());
        }
    }
    // The end of a background task arrives as a prompt, though the user said nothing.
    if envelope.moment == Moment::Prompt
        && envelope
            .prompt
            .as_ref()
            .is_some_and(|text| text.starts_with("<task-notification>"))
    {
        envelope.moment = Moment::Other;
    }
    Ok(envelope)
}

/// What `ExitWorktree` does when it may discard changes. Claude Code names the branch after the work tree.
fn worktree_removal(cwd: &str) -> String {
    let is_worktree = |folder: &&Path| {
        folder
            .parent()
            .is_some_and(|above| above.ends_with(".claude/worktrees"))
    };
    match Path::new(cwd).ancestors().find(is_worktree) {
        Some(folder) => {
            let branch = format!(
                "worktree-{}",
                folder.file_name().unwrap_or_default().display()
            );
            let (folder, branch) = (quote(&folder.to_string_lossy()), quote(&branch));
            format!(
                "cd {folder}/../../.. && git worktree remove --force {folder}; git branch -D {branch}"
            )
        }
        None => r#"git worktree remove --force "$(git rev-parse --show-toplevel)""#.into(),
    }
}

pub fn tool(name: &str) -> Option<Tool> {
    Some(match name {
        "Bash" => Tool::Shell,
        "Monitor" => Tool::MaybeShell,
        "PowerShell" => Tool::PowerShell,
        "Write" => Tool::Write,
        "Edit" | "MultiEdit" => Tool::Edit,
        "NotebookEdit" => Tool::Notebook,
        "Read" | "NotebookRead" => Tool::Read,
        "Grep" => Tool::GrepNames,
        "Glob" | "LS" => Tool::Glob,
        "Agent" | "Task" => Tool::Spawn,
        "TodoWrite" => Tool::TodoList,
        "TaskCreate" | "TaskUpdate" => Tool::TodoEntry,
        "WebFetch"
        | "WebSearch"
        | "AskUserQuestion"
        | "EnterPlanMode"
        | "ExitPlanMode"
        | "EnterWorktree"
        | "ExitWorktree"
        | "Skill"
        | "SlashCommand"
        | "ToolSearch"
        | "TaskGet"
        | "TaskList"
        | "TaskOutput"
        | "TaskStop"
        | "BashOutput"
        | "KillShell"
        | "SendMessage"
        | "CronCreate"
        | "CronDelete"
        | "CronList"
        | "ScheduleWakeup"
        | "LSP"
        | "ListMcpResourcesTool"
        | "ReadMcpResourceTool" => Tool::Inert,
        _ => return Tool::mcp(name, "mcp__", "__"),
    })
}

pub fn reply(say: Say) -> Reply {
    answer(say).into()
}

/// The reply as an object, for the hosts that add to it.
pub fn answer(say: Say) -> Object {
    let (mut top, mut specific) = (Object::default(), Object::default());
    if say.sends_back() {
        top = Object::decision("block", say.text);
    } else if say.stops() {
        specific = specific
            .text("permissionDecision", &say.decision.to_string())
            .text("permissionDecisionReason", say.text);
    }
    specific = specific
        .text("additionalContext", say.note())
        .json("updatedToolOutput", say.result);
    top.specific(say.moment.name(EVENTS), specific)
        .text("systemMessage", say.for_user)
}

/// The file with the user's MCP servers and trusted folders.
fn state_file(site: &Site) -> PathBuf {
    path_variable("CLAUDE_CONFIG_DIR")
        .unwrap_or_else(|| site.home().into())
        .join(".claude.json")
}

/// A group with no matcher, which takes every tool. The command is one string, because Grok reads no `args`.
pub fn group(command: String) -> Value {
    json!({"hooks": [{"type": "command", "command": command, "timeout": TIMEOUT_SECONDS}]})
}

/// A group that stops the call when the hook can't start, crashes or times out.
pub fn blocking_group(command: String, moment: Moment) -> Value {
    let mut group = group(command);
    if moment == Moment::BeforeTool {
        group["hooks"][0]["onFailure"] = "block".into();
    }
    group
}

/// An administrator's settings, with the copy of those that the organisation's server sent.
pub fn managed_files(site: &Site) -> Vec<PathBuf> {
    let mut files = entries_of(&MANAGED.join("managed-settings.d"));
    files.retain(|file| file.extension().is_some_and(|ending| ending == "json"));
    files.push(MANAGED.join("managed-settings.json"));
    files.push(site.user_folder(&FILES).join("remote-settings.json"));
    files
}

fn pieces(site: &Site) -> Vec<Piece> {
    let servers = if site.is_project() {
        site.project.root.join(".mcp.json")
    } else {
        state_file(site)
    };
    vec![
        Piece::hooks(
            site.folder(&FILES).join("settings.json"),
            EVENTS,
            |moment| {
                let command = if site.is_project() {
                    Site::posix_command(
                        Host::Claude,
                        moment,
                        &format!("${{CLAUDE_PROJECT_DIR:-{GIT_ROOT}}}"),
                    )
                } else {
                    site.command(Host::Claude, moment)
                };
                blocking_group(command, moment)
            },
        ),
        Piece::server(servers, &["mcpServers"], site.server()),
    ]
}

fn trust(site: &Site) -> Trust {
    let managed = managed_files(site);
    let mut files = [site.in_both(&FILES, "settings.json"), managed.clone()].concat();
    files.push(site.project_folder(&FILES).join("settings.local.json"));
    let locks_hooks = |file: &&PathBuf| {
        let locked = &data_in(file)["strictPluginOnlyCustomization"];
        locked == true
            || locked
                .as_array()
                .is_some_and(|parts| parts.contains(&"hooks".into()))
    };
    Trust::not_plain_json(site, &site.folder(&FILES).join("settings.json"))
        .or_else(|| Trust::switched_off(site, &files, "/disableAllHooks", true))
        .or_else(|| Trust::only_managed(&managed, "/allowManagedHooksOnly"))
        .or_else(|| {
            let file = managed.iter().find(locks_hooks)?.display();
            Some(Trust::Missing(format!(
                "Ask your administrator to free hooks from strictPluginOnlyCustomization in {file}"
            )))
        })
        .unwrap_or_else(|| {
            let projects = &data_in(&state_file(site))["projects"];
            let mut folders = site.project.root.ancestors();
            if folders.any(|folder| {
                projects[folder
                    .to_string_lossy()
                    .replace(std::path::MAIN_SEPARATOR, "/")]["hasTrustDialogAccepted"]
                    == true
            }) {
                return Trust::Given;
            }
            Trust::Unknown("Hooks run in the folders that you trust when Claude Code asks".into())
        })
}

pub fn sample(cwd: &str, command: &str) -> Value {
    json!({"hook_event_name": "PreToolUse", "cwd": cwd, "tool_name": "Bash", "tool_input": {"command": command}})
}
