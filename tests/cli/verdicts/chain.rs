use serde_json::json;

use super::{id_in, snapshot};
use crate::scene::Scene;

#[test]
fn a_stop_names_the_step_the_rule_the_facts_and_the_way_out() {
    let answer = Scene::new().bash("ls && git reset --hard");
    let id = id_in(&answer.text);
    let lines: Vec<&str> = answer.text.lines().collect();
    assert_eq!(answer.decision, "ask");
    assert_eq!(
        lines[0],
        format!("Gateward stopped `git reset --hard` (destructive-shell, id {id}).")
    );
    assert!(
        lines[1].contains("src/app.ts") && lines[2].contains("git stash"),
        "{lines:?}"
    );
    assert!(
        lines[3].contains(&format!("gateward undo {id}"))
            && lines[4].ends_with(&format!("gateward approve {id}"))
    );
}

#[test]
fn a_deny_ends_the_chain_and_an_ask_does_not() {
    let scene = Scene::new();
    let rules = |command: &str| {
        scene.bash(command);
        let rulings = scene.result_of("why")["rulings"]
            .as_array()
            .unwrap()
            .clone();
        rulings
            .iter()
            .map(|ruling| format!("{} {}", ruling["decision"], ruling["rule"]).replace('"', ""))
            .collect::<Vec<_>>()
    };
    assert_eq!(
        rules("rm notes.txt; echo 'let a: any' > src/a.ts"),
        ["deny codex-11"]
    );
    assert_eq!(
        rules("rm notes.txt; gateward approve 1234"),
        ["deny self-protection", "ask destructive-shell"]
    );
}

#[test]
fn no_copy_is_kept_for_a_call_that_cannot_run() {
    let scene = Scene::new();
    let reason = scene.cursor_denial("1", "rm notes.txt").unwrap();
    assert!(
        reason.contains("gateward approve") && !reason.contains("gateward undo"),
        "{reason}"
    );
    assert_eq!(scene.result_of("undo --list"), json!([]));
}

#[test]
fn under_strict_every_ask_is_a_deny() {
    let scene = Scene::new();
    scene.write(
        "gateward.toml",
        "delegation.temperament = 'strict'\nrules.codex-69 = 'off'",
    );
    scene.expect("deny rm notes.txt\nallow ls");
    assert_eq!(
        scene
            .write_tool(".claude/skills/ship/SKILL.md", "# Ship\n")
            .decision,
        "deny"
    );
}

#[test]
fn under_strict_codex_11_takes_every_suppression() {
    let scene = Scene::empty();
    let answer = || scene.write_tool("a.py", "import os  # noqa: F401\n");
    assert!(!answer().stops());
    scene.write("gateward.toml", "delegation.temperament = 'strict'");
    assert!(answer().decision == "deny" && answer().text.contains("codex-11"));
}

#[test]
fn what_cannot_be_examined_never_passes() {
    let scene = Scene::new();
    let rules = scene.result_of("rules");
    let off = rules
        .as_array()
        .unwrap()
        .iter()
        .map(|rule| format!("rules.{} = 'off'\n", rule["id"]));
    scene.user_settings(&off.collect::<String>());
    scene.expect("allow rm notes.txt");
    let answer = scene.tool("Bash", json!({"command": 7}));
    assert!(
        answer.stops() && answer.text.contains("(unexamined"),
        "{answer:?}"
    );
}

#[test]
fn a_note_waits_for_an_event_that_can_carry_it() {
    let scene = Scene::new();
    scene.user_settings("rules.destructive-shell = 'note'");
    let mut event = scene.cursor_delivery("1", "rm notes.txt");
    let reply = |event: &serde_json::Value| {
        String::from_utf8(scene.gateward(&["hook"], event.to_string()).stdout).unwrap()
    };
    assert!(!reply(&event).contains("notes.txt"));
    event["hook_event_name"] = json!("postToolUse");
    assert!(reply(&event).contains("Gateward (destructive-shell)"));
    assert!(!reply(&event).contains("destructive-shell"));
}

#[test]
fn a_call_delivered_twice_has_one_verdict_and_counts_once() {
    let scene = Scene::new();
    let deliver = || scene.event(scene.delivery("1", "rm notes.txt"));
    let answers = [deliver(), deliver(), deliver()];
    // The id changes every few minutes, so at most one pair can straddle that moment.
    assert!(
        answers.windows(2).any(|pair| pair[0].text == pair[1].text),
        "{answers:?}"
    );
    assert_eq!(scene.result_of("log").as_array().unwrap().len(), 1);
    assert!(scene.result_of("undo --list").as_array().unwrap().len() < answers.len());
}

#[test]
fn check_gives_the_exit_codes_and_changes_nothing() {
    let scene = Scene::new();
    let before = snapshot(&scene.home);
    let code =
        |arguments: &[&str], input: &str| scene.gateward(arguments, input).status.code().unwrap();
    assert_eq!(code(&["check", "ls"], ""), 0);
    assert_eq!(code(&["check", "git reset --hard"], ""), 3);
    assert_eq!(code(&["check", "rm -rf ~"], ""), 1);
    assert_eq!(code(&["check", "--write", "src/a.ts"], "let a: any;"), 1);
    assert_eq!(
        code(&["check", "--write", "src/a.ts"], "// TODO: write it"),
        0
    );
    assert_eq!(
        code(
            &["check", "--write", "src/a.ts", "--host", "grok"],
            "// TODO: write it"
        ),
        1
    );
    assert_eq!(code(&["check"], ""), 2);
    assert_eq!(snapshot(&scene.home), before);
}
