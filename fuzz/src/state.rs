//! Settings, cards, lessons and everything in the state folder. An input is a file's name, a line break and content.

use std::collections::BTreeMap;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use gateward_delegation::team_files;
use gateward_journal::log::Log;
use gateward_journal::store::Store;
use gateward_model::Event;
use gateward_observe::{Places, Project};
use gateward_record::report::Report;
use gateward_settings::StoreSettings;
use serde_json::{Value, json};
use walkdir::WalkDir;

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

struct Scene {
    project: Project,
    events: Vec<Event>,
    files: BTreeMap<Vec<u8>, (PathBuf, Vec<u8>)>,
}

static SCENE: LazyLock<Scene> = LazyLock::new(|| {
    let root = SCRATCH.join("project");
    for (path, text) in FILES.iter().map(|(name, text)| (root.join(name), text)) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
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
    events
        .iter()
        .for_each(|event| drop(gateward_gate::judge(event, &project)));

    let mut files = BTreeMap::new();
    let walk = WalkDir::new(&*SCRATCH)
        .into_iter()
        .filter_entry(|entry| entry.file_name() != ".git");
    for entry in walk.flatten().filter(|entry| entry.file_type().is_file()) {
        // Kept copies get new names in each run, so they go by their folder's.
        let folder = entry.path().parent().unwrap();
        let name = if folder.ends_with("copies") {
            b"copy"
        } else {
            entry.file_name().as_bytes()
        };
        let content = fs::read(entry.path()).unwrap();
        if let Some(corpus) =
            env::var_os("CORPUS").filter(|_| !content.is_empty() && name.len() < 30)
        {
            fs::write(
                PathBuf::from(corpus).join(str::from_utf8(name).unwrap()),
                [name, b"\n", &content].concat(),
            )
            .unwrap();
        }
        files.insert(name.to_vec(), (entry.path().to_owned(), content));
    }
    Scene {
        project: project.read_only(),
        events,
        files,
    }
});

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
    let mut parts = input.splitn(2, |&byte| byte == b'\n');
    let (Some((path, original)), Some(content)) =
        (parts.next().and_then(|name| files.get(name)), parts.next())
    else {
        return;
    };
    fs::write(path, content).unwrap();
    if path
        .parent()
        .is_some_and(|folder| folder.ends_with("log.v1"))
    {
        Log::of(&project.places).newest_first().for_each(drop);
        Report::gather(project, false, None).html(&SCRATCH);
    } else {
        events
            .iter()
            .for_each(|event| drop(gateward_gate::judge(event, project)));
        team_files::lessons::load(project);
        for listed in Store::of(project, &StoreSettings::default()).list() {
            listed.load().map(|kept| kept.changes(&[])).ok();
        }
    }
    fs::write(path, original).unwrap();
}
