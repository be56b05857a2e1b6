use serde_json::{Value, json};

use super::talk::{GREEN, RED, TEST_FILE, Talk, project};
use crate::scene::Scene;

/// A spawn in the foreground. Returns what the lead is told when it is back.
fn delegate(lead: Talk, description: &str, work: impl FnOnce(Talk)) -> String {
    let id = format!("agent{}", fastrand::u32(..));
    let task =
        json!({"description": description, "prompt": "Go on.", "subagent_type": "general-purpose"});
    lead.call(
        "Agent",
        task,
        json!({"status": "completed", "agentId": id}),
        || {
            let subagent = Talk {
                subagent: Some(&id),
                ..lead
            };
            subagent.send("SubagentStart", json!({}));
            work(subagent);
        },
    )
}

fn planned() -> Scene {
    let scene = project();
    assert!(
        scene
            .gateward(&["plan", "Round the total"], "")
            .status
            .success()
    );
    scene
}

fn todo_state(scene: &Scene) -> Value {
    let status: Value =
        serde_json::from_slice(&scene.gateward(&["plan", "--json"], "").stdout).unwrap();
    status["plan"]["todos"][0]["state"].clone()
}

#[test]
fn a_subagents_runs_count_for_its_lead() {
    let scene = project();
    let lead = Talk::with_edit(&scene);
    delegate(lead, "Run the tests", |subagent| {
        subagent.run("pytest", RED);
        subagent.says("Here is the output.").is_silent();
    });
    lead.claims().sends_back("1 failed");
    delegate(lead, "Run the tests", |subagent| {
        subagent.run("pytest", GREEN)
    });
    lead.claims().is_silent();
}

#[test]
fn a_subagent_answers_only_for_its_own_work() {
    let scene = project();
    let lead = Talk::start(&scene);
    lead.edit(
        TEST_FILE,
        "def test_total",
        "@pytest.mark.skip\ndef test_total",
    );
    lead.run("pytest", RED);
    delegate(lead, "Find the callers", |subagent| {
        subagent
            .says("There are two, and their tests pass.")
            .is_silent();
    });
    lead.says("Done.").sends_back(TEST_FILE);
}

#[test]
fn a_todo_completes_when_its_subagent_passes_the_check() {
    let scene = planned();
    let lead = Talk::start(&scene);
    let told = delegate(lead, "[todo 1.1]", |subagent| {
        subagent.says("The tests fail and I gave up.").is_silent();
    });
    assert!(told.contains("todo 1.1 stays open"), "{told}");
    assert_eq!(todo_state(&scene), "ready");

    let told = delegate(lead, "[todo 1.1]", |subagent| {
        subagent.edit("cart.py", "sum(prices)", "sum(prices) + 1");
        subagent.run("pytest", RED);
        subagent.claims().sends_back("1 failed");
        subagent.says("Done.").is_silent();
    });
    assert!(told.contains("1 failed"), "{told}");
    assert_eq!(todo_state(&scene), "ready");

    let told = delegate(lead, "[todo 1.1]", |subagent| {
        subagent.edit("cart.py", "+ 1", "+ 0");
        subagent.claims().sends_back("no test ran");
        subagent.run("pytest", GREEN);
        subagent.claims().is_silent();
    });
    assert_eq!((told.as_str(), todo_state(&scene)), ("", json!("done")));
}
