//! Settings, cards, lessons and everything in the state folder. An input is a byte that picks a file, and its content.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use gateward_delegation::team_files;
use gateward_journal::log::Log;
use gateward_journal::rewind::Trees;
use gateward_journal::store::Store;
use gateward_journal::undo;
use gateward_model::Event;
use gateward_observe::state::path_hash;
use gateward_observe::{Places, Project};
use gateward_record::report::Report;
use gateward_settings::StoreSettings;
use serde_json::{Value, json};
use walkdir::WalkDir;
use xxhash_rust::xxh3::xxh3_64;

use crate::SCRATCH;

const FILES: &[(&str, &str)] = &[
    ("notes.txt", "Order more paper.\n"),
    ("api/main.ts", "export const port = 3000;\n"),
    (
        "gateward.toml",
        "[delegation]\ntemperament = 'guided'\n[rules.codex-11]\nlevel = 'ask'\n\
         [[team_rules]]\nname = 'no-db'\npaths = ['db/**']\nverdict = 'ask'\nmessage = 'No.'\n",
    ),
    (
        ".gateward/lens.toml",
        "[[card]]\nname = 'api'\npurpose = 'Orders'\npaths = ['api']\n",
    ),
    (
        ".gateward/lessons/orders.md",
        "---\npaths: [api/]\ncommands: [rm -f]\nwords: [refund]\n---\nMind the tax.\n",
    ),
];

/// The state folder of a conversation with version 0.1.
const OLD_STATE: &str = include_str!("../../tests/cli/journal/state-0.1.json");

struct Scene {
    project: Project,
    events: Vec<Event>,
    /// Every file outside `.git`, as each run starts with it.
    files: BTreeMap<PathBuf, Vec<u8>>,
}

static SCENE: LazyLock<Scene> = LazyLock::new(|| {
    let root = SCRATCH.join("project");
    for (name, text) in FILES {
        write(&root.join(name), text.as_bytes());
    }
    assert!(
        Command::new("git")
            .args(["init", "-q"])
            .arg(&root)
            .status()
            .unwrap()
            .success()
    );
    let project = Project::around(&root, Places::under(SCRATCH.clone()));
    gateward_settings::Settings::load(&project).unwrap();
    let events = conversation(&project);
    play(&events, &project);
    for (name, text) in FILES {
        write(&root.join(name), text.as_bytes());
    }
    let old: BTreeMap<String, String> = serde_json::from_str(OLD_STATE).unwrap();
    for (name, content) in old {
        let name = name.replace("$PROJECT_HASH", &path_hash(&root));
        let path = project.places.state.join(name);
        if !path.exists() {
            write(
                &path,
                content.replace("$ROOT", root.to_str().unwrap()).as_bytes(),
            );
        }
    }

    let walk = WalkDir::new(&*SCRATCH)
        .into_iter()
        .filter_entry(|entry| entry.file_name() != ".git");
    let files: BTreeMap<_, _> = walk
        .flatten()
        .filter(|entry| entry.file_type().is_file())
        .map(|entry| (entry.path().to_owned(), fs::read(entry.path()).unwrap()))
        .collect();
    if let Some(corpus) = env::var_os("CORPUS") {
        for (number, (path, content)) in files.iter().enumerate() {
            let seed = [&[number as u8], &unframed(path, content)[..]].concat();
            write(&Path::new(&corpus).join(format!("seed-{number}")), &seed);
        }
    }
    Scene {
        project,
        events,
        files,
    }
});

fn write(path: &Path, content: &[u8]) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

/// A catalog's checksums would turn away every changed input, so inputs hold its records without their frames.
fn unframed(path: &Path, mut content: &[u8]) -> Vec<u8> {
    if !path.ends_with("catalog") {
        return content.to_vec();
    }
    let mut records = Vec::new();
    while let Some((length, rest)) = content.split_first_chunk() {
        let (frame, rest) = rest[4..].split_at(u32::from_le_bytes(*length) as usize);
        records.extend(frame);
        content = rest;
    }
    records
}

fn framed(path: &Path, content: &[u8]) -> Vec<u8> {
    if !path.ends_with("catalog") {
        return content.to_vec();
    }
    let (length, checksum) = (content.len() as u32, xxh3_64(content) as u32);
    [&length.to_le_bytes(), &checksum.to_le_bytes(), content].concat()
}

/// A file goes while the program `./app` runs.
fn play(events: &[Event], project: &Project) {
    for event in events {
        gateward_gate::judge(event, project);
        if event
            .pending_call()
            .is_some_and(|call| call.summary() == "./app")
        {
            fs::remove_file(project.root.join("notes.txt")).ok();
        }
    }
}

fn conversation(project: &Project) -> Vec<Event> {
    let tool = |event, name, input| json!({"hook_event_name": event, "tool_name": name, "tool_input": input});
    let todos = json!({"todos": [{"content": "Fix the api", "status": "pending"}, {"content": "Test the api"}]});
    let spawn = json!({"description": "Fix the api", "prompt": "Go on.", "subagent_type": "general-purpose"});
    let payloads = [
        json!({"hook_event_name": "SessionStart", "source": "compact"}),
        json!({"hook_event_name": "UserPromptSubmit", "prompt": "Refund orders in the api"}),
        tool("PreToolUse", "TodoWrite", todos.clone()),
        tool("PostToolUse", "TodoWrite", todos),
        tool("PreToolUse", "Agent", spawn.clone()),
        tool("PostToolUse", "Agent", spawn),
        tool("PreToolUse", "Grep", json!({"pattern": "refund"})),
        tool(
            "PreToolUse",
            "Write",
            json!({"file_path": "api/main.ts", "content": "let a: any;\n"}),
        ),
        tool(
            "PreToolUse",
            "Bash",
            json!({"command": "F=notes.txt; echo a > new.txt; gateward plan"}),
        ),
        tool("PreToolUse", "Bash", json!({"command": "rm $F"})),
        json!({"hook_event_name": "PreCompact"}),
        json!({"hook_event_name": "UserPromptSubmit", "prompt": "Run it"}),
        tool("PreToolUse", "Bash", json!({"command": "./app"})),
        tool("PostToolUse", "Bash", json!({"command": "./app"})),
        json!({"hook_event_name": "Stop"}),
    ];
    let decode = |(index, mut payload): (usize, Value)| {
        payload["session_id"] = "talk".into();
        payload["tool_use_id"] = format!("toolu_{}", index / 2).into();
        payload["cwd"] = json!(project.root);
        gateward_hosts::decode(payload.to_string().as_bytes(), None)
            .unwrap()
            .event
    };
    payloads.into_iter().enumerate().map(decode).collect()
}

pub fn replace_one_file(input: &[u8]) {
    let Scene {
        project,
        events,
        files,
    } = &*SCENE;
    let Some((number, content)) = input.split_first() else {
        return;
    };
    fs::remove_dir_all(&project.places.state).unwrap();
    for (path, original) in files {
        write(path, original);
    }
    let path = files
        .keys()
        .nth(usize::from(*number) % files.len())
        .unwrap();
    write(path, &framed(path, content));

    if path
        .parent()
        .is_some_and(|folder| folder.ends_with("log.v1"))
    {
        Log::of(&project.places).newest_first().for_each(drop);
        Report::gather(project, false, None).html(&SCRATCH);
        return;
    }
    play(events, project);
    team_files::lessons::load(project);
    let limits = StoreSettings::default();
    let (store, trees) = (Store::of(project, &limits), Trees::of(project, &limits));
    undo::catch_up(project, &limits);
    undo::newest_loss(project, &store, &[]);
    undo::earlier_version(project, &store, &[project.root.join("api")]);
    for kept in store.list().iter().flat_map(|listed| listed.load()) {
        kept.changes(&[]);
        trees.plan(kept, &[]).ok();
    }
}
