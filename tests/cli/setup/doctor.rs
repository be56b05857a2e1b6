//! What `doctor` finds.

use std::fs;

use serde_json::Value;

use super::{HOOK_FILES, run, succeed};
use crate::scene::{BINARY, Scene};

fn report(scene: &Scene) -> Value {
    serde_json::from_str(&run(scene, "doctor --json").1).unwrap()
}

#[test]
fn every_hosts_hook_answers_and_the_test_call_is_no_firing() {
    let scene = Scene::empty();
    assert_eq!(run(&scene, "doctor").0, 1);
    succeed(
        &scene,
        &format!("install {}", HOOK_FILES.map(|(host, _)| host).join(" ")),
    );
    report(&scene);
    let hosts = report(&scene)["hosts"].as_array().cloned().unwrap();
    assert_eq!(hosts.len(), HOOK_FILES.len());
    for health in hosts {
        assert!(
            health["hooks"][0]["answers"] == true && health["last_fired"].is_null(),
            "{health}"
        );
        let needs_approval = matches!(health["host"].as_str(), Some("codex" | "openclaw"));
        assert_eq!(
            health["hooks"][0]["trust"]["state"] == "missing",
            needs_approval,
            "{health}"
        );
    }
    scene.bash("ls");
    assert!(report(&scene)["hosts"][0]["last_fired"].is_string());
}

#[test]
fn each_problem_comes_with_its_fix() {
    let settings = "../.claude/settings.json";
    let replacing = |old: &'static str, new: &'static str| -> Box<dyn Fn(&Scene)> {
        Box::new(move |scene| {
            scene.write(
                settings,
                fs::read_to_string(scene.project.join(settings))
                    .unwrap()
                    .replacen(old, new, 99),
            )
        })
    };
    let writing = |file: &'static str, text: &'static str| -> Box<dyn Fn(&Scene)> {
        Box::new(move |scene| scene.write(file, text))
    };
    let cases = [
        (
            replacing(BINARY, "/gone/gateward"),
            ["/gone/gateward", "gateward install claude"],
        ),
        (
            replacing("\"PreToolUse\"", "\"Notification\""),
            ["incomplete", "gateward install claude"],
        ),
        (
            replacing("\"hooks\": {", "/* mine */ \"hooks\": {"),
            ["skips", "Remove comments"],
        ),
        (writing(settings, "{"), ["line 1", "Mend the file"]),
        (
            writing(
                ".claude/settings.local.json",
                r#"{"disableAllHooks": true}"#,
            ),
            ["skips", "Remove disableAllHooks"],
        ),
        (
            writing("gateward.toml", "\n[rulez]\n"),
            ["gateward.toml:2", "Mend"],
        ),
        (
            writing("gateward.toml", "[rules]\ndestructive-shell = \"off\"\n"),
            ["ignored", "gateward trust"],
        ),
        (
            writing(".gateward/lens.toml", "[[card]\n"),
            [".gateward/lens.toml", "Mend the file"],
        ),
        (
            writing(".gateward/lessons/sql.md", "---\npaths: *.sql\n---\nNo.\n"),
            ["lessons/sql.md", "Mend the file"],
        ),
        (
            writing("../.local/state/gateward/log.v1", ""),
            ["can't be written", "XDG_STATE_HOME"],
        ),
    ];
    for (damage, words) in cases {
        let scene = Scene::empty();
        succeed(&scene, "install claude");
        damage(&scene);
        let (code, printed) = run(&scene, "doctor");
        assert!(
            code == 1 && words.iter().all(|word| printed.contains(word)),
            "{words:?}: {printed}"
        );
    }
}

#[test]
fn an_unguarded_host_is_a_problem_only_when_it_is_named() {
    let scene = Scene::empty();
    scene.write("../.gemini/settings.json", "{}");
    succeed(&scene, "install claude");
    assert!(succeed(&scene, "doctor").contains("gateward install gemini"));
    assert_eq!(run(&scene, "doctor gemini").0, 1);
}

/// Each case is a host, a file from home or the root, and what in it keeps the hook from firing.
const SWITCHES: &[(&str, &str, &str)] = &[
    (
        "claude",
        ".claude/remote-settings.json",
        r#"{"allowManagedHooksOnly": true}"#,
    ),
    (
        "claude",
        "/etc/claude-code/managed-settings.json",
        r#"{"allowManagedHooksOnly": true}"#,
    ),
    (
        "claude",
        "/etc/claude-code/managed-settings.d/10-hooks.json",
        r#"{"disableAllHooks": true}"#,
    ),
    (
        "claude",
        "/etc/claude-code/managed-settings.json",
        r#"{"strictPluginOnlyCustomization": ["hooks"]}"#,
    ),
    (
        "codex",
        "/etc/codex/requirements.toml",
        "allow_managed_hooks_only = true",
    ),
    (
        "codex",
        ".codex/config.toml",
        "profile = 'a'\n[profiles.a.features]\nhooks = false",
    ),
    (
        "copilot",
        "/etc/github-copilot/managed-settings.json",
        r#"{"allowManagedHooksOnly": true}"#,
    ),
    (
        "grok",
        "/etc/grok/requirements.toml",
        "allow_managed_hooks_only = true",
    ),
    (
        "grok",
        ".grok/disabled-hooks",
        "global/gateward:pre_tool_use[0].hooks[0]",
    ),
    (
        "gemini",
        "/etc/gemini-cli/settings.json",
        r#"{"hooksConfig": {"enabled": false}}"#,
    ),
    (
        "qwen",
        "/etc/qwen-code/settings.json",
        r#"{"hooks": {"disabled": ["gateward"]}}"#,
    ),
    (
        "droid",
        "/etc/factory/settings.json",
        r#"{"allowManagedHooksOnly": true}"#,
    ),
    (
        "droid",
        ".factory/settings.json",
        r#"{"hooksDisabled": true}"#,
    ),
    (
        "hermes",
        ".hermes/config.yaml",
        "plugins:\n  disabled: [gateward]\n",
    ),
    (
        "pi",
        ".pi/agent/settings.json",
        r#"{"extensions": ["-extensions/gateward.js"]}"#,
    ),
    (
        "cline",
        ".cline/data/settings/global-settings.json",
        r#"{"disabledPlugins": ["/a/gateward.js"]}"#,
    ),
];

#[test]
fn a_switch_in_the_users_files_is_named() {
    for (host, file, text) in SWITCHES
        .iter()
        .filter(|(_, file, _)| !file.starts_with('/'))
    {
        let scene = Scene::empty();
        scene.write(&format!("../{file}"), text);
        succeed(&scene, &format!("install {host}"));
        let (code, printed) = run(&scene, "doctor");
        assert!(
            code == 1 && printed.contains("skips the hook") && printed.contains(file),
            "{printed}"
        );
    }
}

#[test]
#[ignore = "needs bubblewrap"]
fn an_administrators_switch_is_named() {
    for (host, file, text) in SWITCHES.iter().filter(|(_, file, _)| file.starts_with('/')) {
        let scene = Scene::empty();
        succeed(&scene, &format!("install {host}"));
        scene.write(&format!("../..{file}"), text);
        let root = scene.root.path();
        let mut sandbox = scene.command("bwrap");
        sandbox.args([
            "--unshare-net",
            "--ro-bind",
            "/",
            "/",
            "--dev",
            "/dev",
            "--tmpfs",
            "/tmp",
        ]);
        sandbox
            .args(["--ro-bind", BINARY, BINARY, "--bind"])
            .args([root, root]);
        sandbox
            .arg("--ro-bind")
            .arg(root.join("etc"))
            .args(["/etc", BINARY, "doctor"]);
        let output = sandbox.output().unwrap();
        let printed = String::from_utf8_lossy(&output.stdout);
        assert!(
            output.status.code() == Some(1) && printed.contains(file),
            "{output:?}"
        );
    }
}

#[test]
fn the_unknown_tools_in_the_log_are_named() {
    let scene = Scene::empty();
    succeed(&scene, "install claude");
    for tool in ["WebFetch", "Teleport"] {
        let call = serde_json::json!({"hook_event_name": "PreToolUse", "cwd": scene.project, "tool_name": tool});
        scene.gateward(&["hook"], call.to_string());
    }
    assert!(succeed(&scene, "doctor").contains("arguments: Teleport\n"));
}
