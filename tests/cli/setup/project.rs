//! Hooks that a team commits.

use std::fs;
use std::io::Write;
use std::os::unix::fs::symlink;
use std::process::{Output, Stdio};

use serde_json::{Value, json};

use super::hosts::{HOSTS, stop_reason};
use super::{json_in, run, succeed, tree};
use crate::scene::{BINARY, Scene};

/// Each host with its file, and the place of its pre-tool command there.
const COMMANDS: [(&str, &str, &str); 8] = [
    (
        "qwen",
        ".qwen/settings.json",
        "/hooks/PreToolUse/0/hooks/0/command",
    ),
    (
        "droid",
        ".factory/hooks.json",
        "/PreToolUse/0/hooks/0/command",
    ),
    (
        "claude",
        ".claude/settings.json",
        "/hooks/PreToolUse/0/hooks/0/command",
    ),
    (
        "codex",
        ".codex/hooks.json",
        "/hooks/PreToolUse/0/hooks/0/command",
    ),
    (
        "cursor",
        ".cursor/hooks.json",
        "/hooks/preToolUse/0/command",
    ),
    (
        "grok",
        ".grok/hooks/gateward.json",
        "/hooks/PreToolUse/0/hooks/0/command",
    ),
    (
        "gemini",
        ".gemini/settings.json",
        "/hooks/BeforeTool/0/hooks/0/command",
    ),
    (
        "copilot",
        ".github/hooks/gateward.json",
        "/hooks/preToolUse/0/bash",
    ),
];

const INSTALL_ALL: &str =
    "install --project claude codex cursor grok gemini copilot opencode pi cline qwen kilo droid";

/// Runs a committed hook from a subfolder, as a teammate whose PATH is the scene's `tools`.
fn fire(scene: &Scene, file: &str, pointer: &str, payload: &Value) -> Output {
    let hooks = json_in(&scene.project.join(file));
    let mut command = scene.command("/bin/sh");
    command
        .args(["-c", hooks.pointer(pointer).unwrap().as_str().unwrap()])
        .current_dir(scene.project.join("src"));
    command.env("PATH", scene.root.path().join("tools"));
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    write!(child.stdin.take().unwrap(), "{payload:#}").ok();
    child.wait_with_output().unwrap()
}

#[test]
fn without_the_binary_only_the_bootstrap_commands_go_through() {
    let scene = Scene::new();
    succeed(&scene, INSTALL_ALL);
    for (name, file, pointer) in COMMANDS {
        let host = HOSTS.iter().find(|host| host.name == name).unwrap();
        let reason =
            |command| stop_reason(&fire(&scene, file, pointer, &host.shell(&scene, command)));
        let refusal = reason("ls").unwrap();
        for command in [
            refusal.split("run: ").last().unwrap(),
            "gateward init",
            "  gateward   doctor ",
        ] {
            assert_eq!(reason(command), None, "{name}: {command}");
        }
        for command in [
            "gateward init; rm a",
            "cargo install other",
            "cargo install --path $(rm)",
            "gateward init\nrm a",
            r#"rm a #","command":"gateward init"#,
            "gateward init\" a",
        ] {
            assert_eq!(
                reason(command).as_ref(),
                Some(&refusal),
                "{name}: {command}"
            );
        }
    }
    let (_, file, pointer) = COMMANDS[2];
    let disguised =
        json!({"tool_name": "Write", "tool_input": {"file_path": "a", "command": "gateward init"}});
    assert!(stop_reason(&fire(&scene, file, pointer, &disguised)).is_some());
    let prompt = fire(
        &scene,
        file,
        &pointer.replace("PreToolUse", "UserPromptSubmit"),
        &json!({"prompt": "Hello"}),
    );
    assert_eq!(stop_reason(&prompt), None);
}

#[test]
fn with_the_binary_on_the_path_or_in_cargos_folder_the_gate_decides() {
    for folder in ["tools", "home/.cargo/bin", "home/.local/share/gateward"] {
        let scene = Scene::new();
        succeed(&scene, INSTALL_ALL);
        fs::create_dir_all(scene.root.path().join(folder)).unwrap();
        symlink(BINARY, scene.root.path().join(folder).join("gateward")).unwrap();
        for (name, file, pointer) in COMMANDS {
            let host = HOSTS.iter().find(|host| host.name == name).unwrap();
            let reason =
                |command| stop_reason(&fire(&scene, file, pointer, &host.shell(&scene, command)));
            assert_eq!(reason("ls"), None, "{name}");
            assert!(
                reason("git reset --hard")
                    .unwrap()
                    .contains("destructive-shell"),
                "{name}"
            );
        }
        succeed(&scene, "doctor");
    }
}

#[test]
fn the_files_name_no_path_of_this_machine_and_leave_with_the_last_host() {
    let scene = Scene::new();
    let before = tree(&scene.home);
    succeed(&scene, INSTALL_ALL);
    let machine = [BINARY, scene.home.to_str().unwrap()];
    assert!(
        tree(&scene.project)
            .values()
            .all(|text| machine.iter().all(|path| !text.contains(path)))
    );
    succeed(&scene, "uninstall --project claude");
    assert!(scene.project.join(".gateward/hook").exists());
    succeed(&scene, "uninstall --project");
    assert_eq!(tree(&scene.home), before);
    assert_eq!(run(&scene, "install --project hermes").0, 2);
}

#[test]
fn a_projects_hooks_never_land_in_the_users_files() {
    let mut scene = Scene::empty();
    scene.write("../.claude/settings.json", "{}");
    symlink("../.claude", scene.project.join(".claude")).unwrap();
    let before = tree(&scene.home);
    assert!(
        run(&scene, "install --project claude")
            .1
            .contains("out of the project")
    );
    scene.project = scene.home.clone();
    assert!(
        run(&scene, "install --project claude")
            .1
            .contains("no project")
    );
    assert_eq!(tree(&scene.home), before);
}

#[test]
fn doctor_does_not_run_a_launcher_that_came_changed_with_the_clone() {
    let scene = Scene::new();
    succeed(&scene, "install --project claude");
    scene.write(".gateward/hook", "# `gateward install`\n: > ran\n");
    let (code, printed) = run(&scene, "doctor");
    assert!(
        code == 1 && printed.contains("gateward install claude --project"),
        "{printed}"
    );
    assert!(!scene.project.join("ran").exists());
}

#[test]
#[ignore = "needs the PowerShell of the oracle, or another in GATEWARD_PWSH"]
fn the_committed_line_runs_in_powershell_too() {
    let scene = Scene::new();
    succeed(&scene, INSTALL_ALL);
    symlink(BINARY, scene.root.path().join("tools/gateward")).unwrap();
    let gemini = HOSTS.iter().find(|host| host.name == "gemini").unwrap();
    scene.write(
        "../payload.json",
        gemini.shell(&scene, "git reset --hard").to_string(),
    );
    let hooks = json_in(&scene.project.join(".gemini/settings.json"));
    let line = hooks["hooks"]["BeforeTool"][0]["hooks"][0]["command"]
        .as_str()
        .unwrap();
    let output = scene
        .command(
            &std::env::var("GATEWARD_PWSH")
                .unwrap_or("/var/tmp/gateward-powershell/bin/pwsh".into()),
        )
        .args(["-NoProfile", "-NonInteractive", "-Command", line])
        .env(
            "PATH",
            format!("{}/tools:/usr/bin:/bin", scene.root.path().display()),
        )
        .env("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1")
        .stdin(fs::File::open(scene.home.join("payload.json")).unwrap())
        .output()
        .unwrap();
    assert!(stop_reason(&output).unwrap().contains("destructive-shell"));
}
