//! Door B.

use std::fs;

use serde_json::{Value, json};

use crate::scene::{Answer, BINARY, Scene};
use crate::verdicts::approve::approve_in_a_terminal;
use crate::voting::mock::{Mock, ok, status};
use crate::voting::{commit, repository, vote};

fn call(scene: &Scene, conversation: &str, tool: &str, input: Value) -> Answer {
    let id = format!("toolu_{}", fastrand::u64(..));
    scene.event(json!({"hook_event_name": "PreToolUse", "session_id": conversation, "tool_name": tool, "tool_input": input, "tool_use_id": id}))
}

fn write_any(scene: &Scene, conversation: &str, path: &str) {
    let input = json!({"file_path": scene.project.join(path), "content": "export let a: any;\n"});
    assert!(call(scene, conversation, "Write", input).stops());
}

/// Three conversations have each tried to write `any`.
fn with_a_habit() -> Scene {
    let scene = repository(&[("src/app.ts", "export const a = 1;\n")]);
    for (conversation, path) in [
        ("one", "src/a.ts"),
        ("two", "src/cart/b.ts"),
        ("three", "src/c.ts"),
    ] {
        write_any(&scene, conversation, path);
    }
    scene
}

fn infer(scene: &Scene, variables: &[(&str, &str)], arguments: &[&str]) -> Value {
    let mut command = scene.command(BINARY);
    let output = command
        .envs(variables.iter().copied())
        .args(["inference:run", "--json"])
        .args(arguments)
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    serde_json::from_slice(&output.stdout).unwrap()
}

/// Each proposal as `decision id`.
fn decisions(cycle: &Value) -> Vec<String> {
    let line = |it: &Value| {
        format!(
            "{} {}",
            it["decision"].as_str().unwrap(),
            it["id"].as_str().unwrap()
        )
    };
    cycle["proposals"]
        .as_array()
        .unwrap()
        .iter()
        .map(line)
        .collect()
}

#[test]
fn a_recurring_mistake_becomes_a_lesson_that_the_hook_delivers() {
    let scene = with_a_habit();
    let read = |conversation| {
        call(
            &scene,
            conversation,
            "Read",
            json!({"file_path": scene.project.join("src/app.ts")}),
        )
    };
    assert_eq!(read("before").decision, "allow");
    assert_eq!(
        decisions(&infer(&scene, &[], &["--no-apply"])),
        ["approve codex-11-src-ts"]
    );
    assert_eq!(scene.git("status --porcelain"), "");

    let cycle = infer(&scene, &[], &[]);
    let evidence = json!({"occurrences": 3, "occasions": 3, "replay": {"total": 4, "fired": 4, "needless": 1}});
    assert_eq!(cycle["proposals"][0]["evidence"], evidence);
    assert_eq!(
        scene.git("status --porcelain -uall"),
        "?? .gateward/lessons/codex-11-src-ts.md\n"
    );
    assert_eq!(scene.git("rev-list --count --all"), "1\n");
    let answer = read("after");
    assert!(
        answer.decision == "note" && answer.text.contains("3 times (codex-11)"),
        "{answer:?}"
    );
}

#[test]
fn a_recurring_command_becomes_a_lesson_too() {
    let scene = Scene::new();
    for (conversation, command) in [
        ("one", "git reset --hard"),
        ("one", "git reset --hard HEAD~1"),
        ("two", "ls && git reset --hard"),
    ] {
        assert!(call(&scene, conversation, "Bash", json!({"command": command})).stops());
    }
    assert_eq!(
        decisions(&infer(&scene, &[], &[])),
        ["approve destructive-shell-git-reset-hard"]
    );
    let answer = call(
        &scene,
        "after",
        "Bash",
        json!({"command": "git reset --hard"}),
    );
    assert!(answer.stops(), "{answer:?}");
    commit(&scene, "Save", &[]);
    let answer = call(
        &scene,
        "later",
        "Bash",
        json!({"command": "git reset --hard"}),
    );
    assert!(
        answer.decision == "note" && answer.text.contains("3 times"),
        "{answer:?}"
    );
    // The stops named files that this call leaves alone.
    assert!(
        !answer.text.contains("README.md") && !answer.text.contains("app.ts"),
        "{answer:?}"
    );
}

#[test]
fn one_conversation_teaches_nothing() {
    let scene = repository(&[]);
    ["a.ts", "b.ts", "c.ts", "d.ts"]
        .iter()
        .for_each(|path| write_any(&scene, "one", path));
    assert_eq!(
        decisions(&infer(&scene, &[], &[])),
        ["needs_revision codex-11-ts"]
    );
    assert!(!scene.project.join(".gateward").exists());
}

#[test]
fn a_second_cycle_waits_a_day_and_keeps_the_users_edits() {
    let scene = with_a_habit();
    let file = infer(&scene, &[], &[])["proposals"][0]["written"]
        .as_str()
        .unwrap()
        .to_owned();
    assert!(infer(&scene, &[], &[])["skipped"].is_string());
    assert_eq!(decisions(&infer(&scene, &[], &["--force"])), [""; 0]);
    fs::remove_file(scene.project.join(file)).unwrap();
    assert_eq!(decisions(&infer(&scene, &[], &["--no-apply"])), [""; 0]);
}

#[test]
fn a_rule_is_only_printed_and_works_when_pasted() {
    let scene = Scene::new();
    for conversation in ["one", "two", "three", "four", "five"] {
        call(
            &scene,
            conversation,
            "Bash",
            json!({"command": "git clean -fd"}),
        );
    }
    let cycle = infer(&scene, &[], &[]);
    assert_eq!(
        decisions(&cycle)[1],
        "approve stop-destructive-shell-git-clean-fd"
    );
    assert!(!scene.project.join("gateward.toml").exists());
    scene.write(
        "gateward.toml",
        cycle["proposals"][1]["text"].as_str().unwrap(),
    );
    scene.expect("deny git clean -fd\nallow git status");
    assert_eq!(decisions(&infer(&scene, &[], &["--force"])), [""; 0]);
}

#[test]
fn repeated_approvals_become_an_exception_that_is_only_printed() {
    let scene = Scene::new();
    for conversation in ["one", "two", "three"] {
        let remove = || {
            call(
                &scene,
                conversation,
                "Bash",
                json!({"command": "rm -r drafts"}),
            )
        };
        let stop = remove();
        let id = stop
            .text
            .split_once(", id ")
            .unwrap()
            .1
            .split(')')
            .next()
            .unwrap();
        assert!(approve_in_a_terminal(&scene, id) && !remove().stops());
    }
    let cycle = infer(&scene, &[], &[]);
    assert_eq!(
        decisions(&cycle),
        ["approve except-destructive-shell-rm-r-drafts"]
    );
    scene.expect("ask rm -r drafts");
    scene.write(
        "../.config/gateward/config.toml",
        cycle["proposals"][0]["text"].as_str().unwrap(),
    );
    scene.expect("allow rm -r drafts\nask rm notes.txt");
}

#[test]
fn a_file_that_is_fixed_day_after_day_gets_a_lesson() {
    let scene = repository(&[("tax.py", "rate = 0\n")]);
    for day in 1..=3 {
        scene.write("tax.py", format!("rate = {day}\n"));
        let mut git = scene.command("git");
        git.args([
            "-c",
            "user.name=Dev",
            "-c",
            "user.email=dev@example.com",
            "commit",
            "-am",
            "fix: the rate",
        ]);
        assert!(
            git.env("GIT_COMMITTER_DATE", format!("2026-01-0{day}T12:00:00Z"))
                .output()
                .unwrap()
                .status
                .success()
        );
    }
    assert_eq!(
        decisions(&infer(&scene, &[], &[])),
        ["approve fixed-tax-py"]
    );
}

#[test]
fn past_votes_and_reverts_are_read() {
    let scene = repository(&[("store.py", "size = 0\n")]);
    for round in 1..=3 {
        commit(
            &scene,
            "Grow",
            &[("store.py", &format!("size = {round}\n"))],
        );
        scene.git("revert --no-edit HEAD");
        scene.write("web/app.js", "eval(a);\n");
        assert_eq!((vote(&scene, &[]).code, vote(&scene, &[]).code), (3, 3));
        fs::remove_dir_all(scene.project.join("web")).unwrap();
    }
    let cycle = infer(&scene, &[], &[]);
    assert_eq!(
        decisions(&cycle),
        ["approve codex-29-web-js", "approve reverted-store-py"]
    );
    assert_eq!(cycle["proposals"][0]["evidence"]["occurrences"], 3);
}

#[test]
fn neither_door_b_nor_the_hook_opens_a_connection() {
    let (scene, mock) = (with_a_habit(), Mock::new(&[status(400)]));
    let url = mock.url.as_str();
    scene.write(
        "../.config/gateward/config.toml",
        format!("[vote]\ndynamo_url = '{url}'\n[[vote.models]]\nurl = '{url}'\nname = 'm'\n"),
    );
    write_any(&scene, "four", "src/d.ts");
    scene.expect("allow git status");
    let addresses =
        ["GOVERNANCE_ENDPOINT", "XRAY_LLM_ENDPOINT", "ALL_PROXY"].map(|name| (name, url));
    assert_eq!(
        decisions(&infer(&scene, &addresses, &[])),
        ["approve codex-11-src-ts"]
    );
    assert_eq!(mock.requests().len(), 0);
    // Door A, with the same settings, does.
    vote(&scene, &[]);
    assert!(!mock.requests().is_empty());
}

#[test]
fn with_inference_governance_dynamo_can_hold_a_lesson_back() {
    let scene = with_a_habit();
    scene.write(
        "gateward.toml",
        "[vote]\ninference_governance.enabled = true\n",
    );
    assert_eq!(
        scene.gateward(&["inference:run"], "").status.code(),
        Some(2)
    );
    let result = json!({"recommendation": "REJECT", "finalRecommendation": "No.", "adjustedVoteWeight": 1.0, "solarContext": {}});
    let mock = Mock::new(&[ok(json!({"result": result}))]);
    assert_eq!(
        decisions(&infer(&scene, &[("GOVERNANCE_ENDPOINT", &mock.url)], &[])),
        ["reject codex-11-src-ts"]
    );
    assert_eq!(mock.requests()[0].body["tool_name"], "govern_with_solar");
    assert!(!scene.project.join(".gateward").exists());
}
