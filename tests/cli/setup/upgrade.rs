//! Hooks that an earlier version wrote, and binaries that don't stay where they are.

use std::fs;

use serde_json::json;

use super::{json_in, run, succeed};
use crate::scene::{BINARY, Scene};

#[test]
fn doctor_asks_for_the_upgrade_and_install_makes_it() {
    let hooks = |command: String| {
        json!({"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": command, "timeout": 10}]}]}}).to_string()
    };
    let in_project = r#"command -v gateward >/dev/null && exec gateward hook claude; exec sh "$ROOT/.gateward/hook" claude"#;
    let cases = [
        (
            "claude",
            "../.claude/settings.json",
            hooks(format!("{BINARY} hook claude")),
            9,
        ),
        (
            "claude --project",
            ".claude/settings.json",
            hooks(in_project.into()),
            9 * 2,
        ),
        (
            "hermes",
            "../.hermes/config.yaml",
            format!(
                "hooks:\n  pre_tool_call:\n  - command: {BINARY} hook hermes\n    timeout: 10\n"
            ),
            0,
        ),
    ];
    for (target, file, old, commands) in cases {
        let scene = Scene::new();
        scene.write(file, old);
        let (code, printed) = run(&scene, "doctor");
        assert!(
            code == 1 && printed.contains(&format!("fix: gateward install {target}")),
            "{printed}"
        );
        succeed(&scene, &format!("install {target}"));
        let new = fs::read_to_string(scene.project.join(file)).unwrap();
        assert_eq!(new.matches("gateward hook ").count(), commands, "{new}");
        assert!(!run(&scene, "doctor").1.contains("out of date"));
    }
}

#[test]
fn a_binary_in_a_runners_cache_is_copied_and_the_copy_leaves_with_the_last_hook() {
    let scene = Scene::empty();
    let cached = scene
        .home
        .join(".npm/_npx/1f/node_modules/gateward/gateward");
    fs::create_dir_all(cached.parent().unwrap()).unwrap();
    // A file that this process has open for writing can't be run while another test's child still shares it.
    let copied = scene.command("cp").arg(BINARY).arg(&cached).status();
    assert!(copied.unwrap().success());
    let mut install = scene.command(cached.to_str().unwrap());
    assert!(
        install
            .args(["install", "claude", "pi"])
            .output()
            .unwrap()
            .status
            .success()
    );
    fs::remove_dir_all(scene.home.join(".npm")).unwrap();

    let copy = scene.home.join(".local/share/gateward/gateward");
    let hooks = json_in(&scene.home.join(".claude/settings.json"));
    assert_eq!(
        hooks["hooks"]["Stop"][0]["hooks"][0]["command"],
        format!("{} hook claude", copy.display())
    );
    succeed(&scene, "doctor");
    succeed(&scene, "uninstall claude");
    assert!(copy.exists());
    succeed(&scene, "uninstall");
    assert!(!copy.exists());
}

#[test]
fn every_hermes_profile_is_guarded_and_a_new_one_is_noticed() {
    let scene = Scene::empty();
    scene.write("../.hermes/active_profile", "work\n");
    scene.write("../.hermes/profiles/work/config.yaml", "model: mine\n");
    succeed(&scene, "install hermes");
    assert!(
        succeed(&scene, "doctor").contains("installed in ~/.hermes/profiles/work/plugins/gateward")
    );
    assert!(
        scene
            .home
            .join(".hermes/plugins/gateward/plugin.yaml")
            .exists()
    );
    scene.write("../.hermes/profiles/play/config.yaml", "");
    assert_eq!(run(&scene, "doctor").0, 1);
}
