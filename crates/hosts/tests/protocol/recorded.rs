//! What six real clients sent in one scripted conversation. Each line is `EVENT-TOOL[-VARIANT]` and a payload.

use std::collections::HashMap;
use std::path::Path;

use gateward_hosts::decode;
use gateward_model::{Action, Event, EventKind, Host};

const RECORDINGS: [(Host, &str); 6] = [
    (Host::Claude, include_str!("recorded/claude.txt")),
    (Host::Codex, include_str!("recorded/codex.txt")),
    (Host::Copilot, include_str!("recorded/copilot.txt")),
    (Host::Gemini, include_str!("recorded/gemini.txt")),
    (Host::Hermes, include_str!("recorded/hermes.txt")),
    (Host::Opencode, include_str!("recorded/opencode.txt")),
];

pub fn payloads() -> impl Iterator<Item = (Host, &'static str, &'static str)> {
    RECORDINGS.into_iter().flat_map(|(host, lines)| {
        lines.lines().map(move |line| {
            line.split_once(' ')
                .map(|(name, payload)| (host, name, payload))
                .unwrap()
        })
    })
}

fn events() -> impl Iterator<Item = (Host, &'static str, Event)> {
    payloads().map(|(host, name, payload)| {
        (
            host,
            name,
            decode(payload.as_bytes(), Some(host)).unwrap().event,
        )
    })
}

#[test]
fn the_payload_decides_the_host() {
    assert_eq!(payloads().count(), 139);
    for (host, name, payload) in payloads().filter(|(_, name, _)| !name.starts_with("SessionStart"))
    {
        for hint in Host::ALL.iter().copied().map(Some).chain([None]) {
            assert_eq!(
                decode(payload.as_bytes(), hint).unwrap().event.host,
                host,
                "{name} with the hint {hint:?}"
            );
        }
    }
}

#[test]
fn each_event_is_what_its_name_says() {
    for (host, name, event) in events() {
        let event_name = name
            .split('-')
            .next()
            .unwrap()
            .to_lowercase()
            .replace(['_', '.'], "");
        let is_right = match &*event_name {
            "pretooluse" | "beforetool" | "pretoolcall" | "toolexecutebefore" => {
                event.pending_call().is_some()
            }
            "posttooluse" | "aftertool" | "posttoolcall" | "toolexecuteafter" => {
                matches!(
                    event.kind,
                    EventKind::AfterTool {
                        succeeded: true,
                        ..
                    }
                )
            }
            "sessionstart" | "onsessionstart" => matches!(event.kind, EventKind::SessionStart(_)),
            "userpromptsubmit" | "userpromptsubmitted" | "beforeagent" | "prellmcall" => {
                event.kind == EventKind::Prompt("MAINTASK".into())
            }
            "subagentstart" => {
                matches!(&event.kind, EventKind::SubagentStart(run) if run.id.is_some())
            }
            "subagentstop" => {
                matches!(&event.kind, EventKind::SubagentStop { run, succeeded: true, .. } if run.id.is_some())
            }
            "stop" | "afteragent" => {
                matches!(&event.kind, EventKind::TurnEnd(ending) if ending.message == "done")
            }
            _ => event.kind == EventKind::Other,
        };
        assert!(
            is_right && event.host == host && !event.conversation.is_empty(),
            "{host} {name}: {event:?}"
        );
        // OpenCode's recordings are its plugin's arguments, which lack the folder and the parent session.
        assert!(
            host == Host::Opencode || event.cwd == Path::new("/home/dev/project"),
            "{host} {name}"
        );
        if event.pending_call().is_some() && !matches!(host, Host::Opencode | Host::Gemini) {
            assert_eq!(
                event.subagent.is_some(),
                name.contains("-subagent"),
                "{host} {name}"
            );
        }
    }
}

#[test]
fn each_call_keeps_its_arguments() {
    for (host, name, event) in events() {
        let Some(call) = event.pending_call() else {
            continue;
        };
        let is_right = match &call.action {
            Action::Shell { command } => command.starts_with("touch marker-"),
            Action::Write { path, content } => path.ends_with("new.txt") && content == "hi\n",
            Action::Edit { path, replacements } => {
                path.ends_with("notes.txt")
                    && matches!(&replacements[..], [one] if one.old == "hello" && one.new == "goodbye")
            }
            Action::Patch { text } => text.starts_with("*** Begin Patch\n"),
            Action::Read { paths } => *paths == [Path::new("/home/dev/project/notes.txt")],
            Action::Search(search) => {
                search.pattern.as_deref() == Some("world")
                    || search.glob.as_deref() == Some("*.txt")
            }
            Action::Spawn { tasks } => matches!(&tasks[..], [task] if task.prompt == "SUBTASK"),
            Action::Other => name.contains("wait_agent"),
            _ => false,
        };
        assert!(is_right, "{host} {name}: {call:?}");
    }
}

#[test]
fn a_call_has_one_id_before_and_after_and_in_both_of_copilots_dialects() {
    let mut ids = HashMap::<_, Vec<_>>::new();
    for (host, name, event) in events() {
        if let EventKind::BeforeTool(call) | EventKind::AfterTool { call, .. } = event.kind {
            ids.entry((host, call.id.unwrap())).or_default().push(name);
        }
    }
    for ((host, _), names) in ids
        .into_iter()
        .filter(|((host, _), _)| *host != Host::Codex)
    {
        assert_eq!(
            names.len(),
            if host == Host::Copilot { 4 } else { 2 },
            "{host}: {names:?}"
        );
    }
}

#[test]
fn a_finished_spawn_names_the_subagent_that_starts() {
    for host in [Host::Claude, Host::Codex] {
        let (mut spawned, mut started) = (Vec::new(), Vec::new());
        for (_, _, event) in events().filter(|(sender, ..)| *sender == host) {
            match event.kind {
                EventKind::AfterTool {
                    call:
                        gateward_model::Call {
                            action: Action::Spawn { tasks },
                            ..
                        },
                    ..
                } => {
                    spawned.extend(tasks.into_iter().filter_map(|task| task.run));
                }
                EventKind::SubagentStart(run) => started.extend(run.id),
                _ => {}
            }
        }
        assert_eq!((spawned.len(), &spawned), (1, &started), "{host}");
    }
}
