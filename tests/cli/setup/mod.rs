//! Installing, checking and removing the hook, and its verdicts on every host.

mod doctor;
mod files;
mod hosts;
mod project;
mod quirks;
mod upgrade;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::scene::Scene;

/// Each host with the file, from home, that holds its hook.
const HOOK_FILES: [(&str, &str); 14] = [
    ("claude", ".claude/settings.json"),
    ("codex", ".codex/hooks.json"),
    ("cursor", ".cursor/hooks.json"),
    ("grok", ".grok/hooks/gateward.json"),
    ("gemini", ".gemini/settings.json"),
    ("copilot", ".copilot/hooks/gateward.json"),
    ("opencode", ".config/opencode/plugins/gateward.js"),
    ("hermes", ".hermes/plugins/gateward/__init__.py"),
    ("openclaw", ".openclaw/extensions/gateward/index.js"),
    ("pi", ".pi/agent/extensions/gateward.js"),
    ("cline", ".cline/plugins/gateward.js"),
    ("qwen", ".qwen/settings.json"),
    ("kilo", ".config/kilo/plugins/gateward.js"),
    ("droid", ".factory/hooks.json"),
];

/// The exit code and all output of a command, run where none of this machine's agents can be found.
fn run(scene: &Scene, arguments: &str) -> (i32, String) {
    let tools = scene.root.path().join("tools");
    if fs::create_dir(&tools).is_ok() {
        let link =
            r#"for tool in sh git grep sed sort tr; do ln -s "$(command -v $tool)" "$0"; done"#;
        assert!(
            scene
                .command("sh")
                .args(["-c", link])
                .arg(&tools)
                .status()
                .unwrap()
                .success()
        );
    }
    let output = scene
        .command(crate::scene::BINARY)
        .env("PATH", tools)
        .args(arguments.split(' '))
        .output()
        .unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
    )
}

fn succeed(scene: &Scene, arguments: &str) -> String {
    let (code, printed) = run(scene, arguments);
    assert_eq!(code, 0, "gateward {arguments}: {printed}");
    printed
}

fn json_in(file: &Path) -> Value {
    serde_json::from_slice(&fs::read(file).unwrap()).unwrap()
}

/// Every file and folder below `folder`, but for Gateward's state.
fn tree(folder: &Path) -> BTreeMap<PathBuf, String> {
    let paths = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let mut found = BTreeMap::new();
    for path in paths.filter(|path| !path.ends_with(".local") && !path.ends_with(".git")) {
        if path.is_dir() {
            found.extend(tree(&path));
        }
        found.insert(path.clone(), fs::read_to_string(path).unwrap_or_default());
    }
    found
}

#[test]
fn completions_and_the_manual_cover_the_commands() {
    let scene = Scene::empty();
    for arguments in [
        "completions bash",
        "completions zsh",
        "completions fish",
        "man",
    ] {
        assert!(
            succeed(&scene, arguments).contains("uninstall"),
            "{arguments}"
        );
    }
    succeed(&scene, "man --output pages");
    assert!(scene.project.join("pages/gateward-doctor.1").exists());
}
