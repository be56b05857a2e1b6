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
        let needs_approval = matches!(
            health["host"].as_str(),
            Some("codex" | "hermes" | "openclaw")
        );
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
            replacing("\"PreToolUse\"", "\"Stop\""),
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
