use std::fs;

use serde_json::{Value, json};

use super::agent::{Agent, Call, at_terminal, error_of};
use crate::scene::Scene;

/// The lines of the new file that are no comments.
fn settings(scene: &Scene) -> String {
    let text = fs::read_to_string(scene.project.join("gateward.toml")).unwrap();
    text.lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn the_first_file_loads_with_every_example_and_is_never_replaced() {
    let scene = Scene::empty();
    assert_eq!(at_terminal(&scene, &["init"]), "Wrote gateward.toml.\n");
    assert_eq!(
        settings(&scene),
        "[rules] [presets] [delegation] [vote] local = true"
    );
    let text = fs::read_to_string(scene.project.join("gateward.toml")).unwrap();
    let uncommented = text.lines().map(|line| {
        line.strip_prefix("# ")
            .filter(|line| line.contains(" = "))
            .unwrap_or(line)
    });
    scene.write("gateward.toml", uncommented.collect::<Vec<_>>().join("\n"));
    Agent::lead(&scene).gets(Call::spawn("Tidy up"), "deny", &["spawn-plan"]);
    assert!(error_of(&scene, &["init"], "").contains("exists already"));
}

#[test]
fn an_address_for_dynamo_replaces_the_local_vote() {
    let scene = Scene::empty();
    assert!(
        at_terminal(&scene, &["init", "--dynamo", "https://judge.example.com"])
            .contains("gateward trust")
    );
    assert_eq!(
        settings(&scene),
        r#"[rules] [presets] [delegation] [vote] dynamo_url = "https://judge.example.com""#
    );
}

#[test]
fn the_settings_of_0xray_are_carried_over_or_listed() {
    let scene = Scene::empty();
    scene.write(".xray/features.json", "{\n\"synthesis\": ");
    assert!(error_of(&scene, &["init"], "").contains("line 2"));
    let features = json!({
        "suit_temperament": {"profile": "auto", "host_defaults": {"grok": "Guided", "teletype": "guided"}},
        "multi_agent_orchestration": {"enabled": true, "auto_chain_delegations": false, "plan_stale_hours": 2.0},
        "synthesis": {"enabled": true, "every_n_gates": 0, "every_n_turns": 3},
        "goggles": {"enabled": false},
        "inference_governance": {"enabled": true, "request_timeout_ms": 500},
    });
    scene.write(".xray/features.json", format!("\u{feff}{features}"));
    let report: Value = serde_json::from_str(&at_terminal(&scene, &["init", "--json"])).unwrap();
    let mut left: Vec<_> = report["imported"]["left"]
        .as_array()
        .unwrap()
        .iter()
        .map(|left| left["key"].as_str().unwrap())
        .collect();
    left.sort();
    assert_eq!(
        left,
        [
            "suit_temperament.host_defaults.teletype",
            "synthesis.every_n_gates",
            "synthesis.every_n_turns"
        ]
    );
    assert_eq!(
        settings(&scene),
        "[rules] lens = \"off\" pending-delegations = \"off\" [presets] [delegation] plan_stale_hours = 2 synthesis = true \
         [delegation.hosts] grok = \"guided\" [vote] dynamo_timeout_ms = 500 local = true \
         [vote.inference_governance] enabled = true"
    );
    scene.expect("allow make");
}
