//! Factory's Droid. It has Claude Code's events and replies, but with enough autonomy it runs the tool on an ask.

use gateward_model::{AgentRun, Behavior, Host, HostFiles};
use serde_json::{Value, json};

use super::{Adapter, claude};
use crate::config::site::{SystemFolder, data_in};
use crate::config::{Piece, Setup, Site, Trust};
use crate::protocol::{Envelope, Fields, Moment, Protocol, Tool, WindowsShell, output, transcript};

pub static ADAPTER: Adapter = Adapter {
    host: Host::Droid,
    protocol: Protocol {
        recognizes,
        read,
        tool,
        reply: claude::reply,
        behavior: Behavior {
            starts_session_after_compaction: true,
            ..Behavior::USUAL
        },
        windows_shell: WindowsShell::PowerShell,
    },
    files: FILES,
    setup: Some(Setup {
        programs: &["droid"],
        has_project_hooks: true,
        pieces,
        trust,
        sample,
    }),
};

const FILES: HostFiles = HostFiles {
    in_home: ".factory",
    moved_by: &[("FACTORY_HOME_OVERRIDE", ".factory")],
    in_project: ".factory",
    files: &["hooks.json", "hooks/hooks.json", "settings.json"],
};

const MANAGED: SystemFolder = SystemFolder {
    linux: "/etc/factory",
    macos: "/Library/Application Support/Factory",
    windows: r"C:\Program Files\Factory",
};

const EVENTS: &[(&str, Moment)] = &[
    ("PreToolUse", Moment::BeforeTool),
    ("PostToolUse", Moment::AfterTool),
    ("SessionStart", Moment::SessionStart),
    ("UserPromptSubmit", Moment::Prompt),
    ("PreCompact", Moment::BeforeCompaction),
    ("Stop", Moment::TurnEnd),
];

fn recognizes(payload: &Fields, hint: Option<Host>) -> bool {
    // Its payloads are Claude Code's without the fields that the other hosts add.
    let is_tie = || {
        payload
            .first_raw(&["prompt_id", "turn_id", "timestamp"])
            .is_none()
    };
    let has_own_tool = || payload.is("tool_name", "Execute") || payload.is("tool_name", "Create");
    payload.has("hook_event_name") && is_tie() && (hint == Some(Host::Droid) || has_own_tool())
}

fn read<'a>(payload: &Fields<'a>) -> Result<Envelope<'a>, String> {
    let mut envelope = Envelope::common(payload, EVENTS);
    envelope.notes_on = &[Moment::AfterTool, Moment::Prompt, Moment::SessionStart];
    envelope.can_tell_user = envelope.moment != Moment::BeforeTool;
    envelope.can_send_back = true;
    let Some(file) = payload.text(&["transcript_path"]) else {
        return Ok(envelope);
    };
    if envelope.moment == Moment::TurnEnd {
        envelope.ending.message = transcript::last_message(&file, message_in);
    }
    // A subagent is a session of its own, with its own prompt and stop.
    let lead = payload.string(&["calling_session_id"]);
    if let Some(lead) = lead.or_else(|| transcript::header_field(&file, "callingSessionId")) {
        envelope.agent = Some(AgentRun {
            id: envelope.conversation.replace(lead),
            specialist: None,
        });
        envelope.moment = match envelope.moment {
            Moment::SessionStart => Moment::SubagentStart,
            Moment::TurnEnd => Moment::SubagentStop,
            Moment::Prompt => Moment::Other,
            moment => moment,
        };
    }
    Ok(envelope)
}

/// The agent's words in one line of a transcript. The search ends at the prompt or a tool's result.
fn message_in(line: &Fields) -> Option<String> {
    let message = line.object(&["message"]);
    match &*message.text(&["role"])? {
        "assistant" => message.raw("content").map(output::text_of),
        _ if message.has("hookEventName") => None,
        _ => Some(String::new()),
    }
}

fn tool(name: &str) -> Option<Tool> {
    Some(match name {
        "Execute" => Tool::Shell,
        "Create" => Tool::Write,
        "Task" => Tool::BackgroundSpawn,
        "ApplyPatch" => Tool::Patch,
        // Its todos are one text in no fixed form.
        "TodoWrite" | "FetchUrl" | "AskUser" | "ExitSpecMode" => Tool::Inert,
        _ => return Tool::mcp(name, "", "___"),
    })
}

/// Droid reads each event's hooks from one place: `hooks.json`, or else its older twin, or else the settings. Ours go
/// where the user's are, since a list in an earlier place would hide theirs.
fn pieces(site: &Site) -> Vec<Piece> {
    let folder = site.folder(&FILES);
    let (mut file, older, settings) = (
        folder.join("hooks.json"),
        folder.join("hooks/hooks.json"),
        folder.join("settings.json"),
    );
    if !file.exists() && older.exists() {
        file = older;
    }
    let (in_file, in_settings) = (data_in(&file), data_in(&settings)["hooks"].take());
    let goes_in_settings = |event: &str| {
        if file.exists() {
            in_file.get(event).is_none() && in_settings.get(event).is_some()
        } else {
            in_settings.is_object()
        }
    };
    let (for_settings, for_file): (Vec<_>, Vec<_>) = EVENTS
        .iter()
        .partition(|(event, _)| goes_in_settings(event));
    let group = |moment| claude::group(site.blocking_command(Host::Droid, moment));
    let mut pieces = vec![
        Piece::hooks(file, &for_file, group).at_top_level(),
        Piece::hooks(settings, &for_settings, group),
    ];
    if for_file.is_empty() {
        pieces.reverse();
    }
    pieces.push(Piece::server(
        folder.join("mcp.json"),
        &["mcpServers"],
        site.server(),
    ));
    pieces
}

fn trust(site: &Site) -> Trust {
    let managed = MANAGED.join("settings.json");
    let mut files = [
        site.in_both(&FILES, "hooks.json"),
        site.in_both(&FILES, "settings.json"),
    ]
    .concat();
    files.push(managed.clone());
    Trust::switched_off(site, &files, "/hooksDisabled", true)
        .or_else(|| Trust::switched_off(site, &files, "/hooks/hooksDisabled", true))
        .or_else(|| Trust::only_managed(&[managed], "/allowManagedHooksOnly"))
        .unwrap_or_else(|| Trust::for_projects(site, "Trust the folder when Droid asks"))
}

fn sample(cwd: &str, command: &str) -> Value {
    json!({"hook_event_name": "PreToolUse", "cwd": cwd, "tool_name": "Execute", "tool_input": {"command": command}})
}
