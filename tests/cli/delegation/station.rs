use serde_json::{Value, json};

use super::agent::{Agent, Call, GUIDED, at_terminal, project, state_files};
use crate::scene::Scene;

#[test]
fn the_note_comes_back_after_a_compaction_or_a_resume() {
    let scene = Scene::new();
    scene.write("gateward.toml", GUIDED);
    let lead = Agent::lead(&scene);
    assert_eq!(
        lead.event("SessionStart", json!({"source": "startup"}))
            .text,
        ""
    );
    for prompt in [
        "Add gift cards with DB_PASSWORD=made-up-Zq81x as the login",
        "yes",
        "<task-notification> a b c d",
    ] {
        assert_eq!(
            lead.event("UserPromptSubmit", json!({"prompt": prompt}))
                .text,
            ""
        );
    }
    lead.gets(Call::spawn("Too early"), "deny", &[]);
    lead.runs("gateward plan --in-order 'Store the balance' 'Show the balance'");
    lead.delegates("[todo 1.1]");
    lead.passes(Call::write("src/gift.ts"));
    let other = Agent {
        conversation: "other",
        ..lead
    };
    other.event(
        "UserPromptSubmit",
        json!({"prompt": "Translate the whole menu"}),
    );
    other.passes(Call::write("src/menu.ts"));

    assert_eq!(lead.event("PreCompact", json!({})).text, "");
    let commit = format!("Git: main@{}", &scene.git("rev-parse HEAD")[..7]);
    for source in ["compact", "resume"] {
        let note = lead.event("SessionStart", json!({"source": source})).text;
        for row in [
            "Intent: Add gift cards",
            "Next: [todo 1.2] Show",
            &commit,
            "Files touched: src/gift.ts\n",
            "Too early` (spawn-plan",
        ] {
            assert_eq!(note.matches(row).count(), 1, "{row} in {note}");
        }
    }
    assert!(at_terminal(&scene, &["station"]).contains("Translate the whole menu"));
    assert!(lead.runs("gateward station").contains("Add gift cards"));
    let stored = state_files(&scene.home.join(".local/state/gateward/projects"), "json");
    assert!(
        stored
            .iter()
            .all(|file| !std::fs::read_to_string(file).unwrap().contains("Zq81x"))
    );
}

#[test]
fn another_host_hears_of_an_open_plan_once_and_takes_it_over_with_a_spawn() {
    let scene = project("");
    let lead = Agent::lead(&scene);
    lead.event(
        "UserPromptSubmit",
        json!({"prompt": "Add gift cards to the shop"}),
    );
    lead.runs("gateward plan --hand-off 'Store the balance' 'Show the balance'");
    let next_host = |mut event: Value| {
        (event["host"], event["conversation"], event["cwd"]) =
            ("generic".into(), "next".into(), json!(scene.project));
        String::from_utf8(scene.gateward(&["hook"], event.to_string()).stdout).unwrap()
    };
    let note = next_host(json!({"event": "session_start"}));
    assert!(
        note.contains("claude has an open plan")
            && note.contains("Add gift cards")
            && note.contains("[todo 1.1]"),
        "{note}"
    );
    assert!(!next_host(json!({"event": "prompt", "prompt": "Go on"})).contains("open plan"));
    assert!(
        !next_host(json!({"action": {"kind": "write", "path": "a.txt", "content": "a"}}))
            .contains("deny")
    );
    let spawn = json!({"kind": "spawn", "tasks": [{"prompt": "[todo 1.1]"}]});
    for event in ["before_tool", "after_tool"] {
        assert!(!next_host(json!({"event": event, "id": "1", "action": spawn})).contains("deny"));
    }
    assert_eq!(lead.states(), "1.1 done, 1.2 ready");
}

#[test]
fn a_host_with_no_event_after_compaction_gets_the_note_with_its_next_call() {
    let scene = project("");
    let send = |mut event: Value| {
        (event["session_id"], event["cwd"]) = ("g".into(), json!(scene.project));
        String::from_utf8(
            scene
                .gateward(&["hook", "gemini"], event.to_string())
                .stdout,
        )
        .unwrap()
    };
    send(json!({"hook_event_name": "BeforeAgent", "prompt": "Add gift cards to the shop"}));
    send(json!({"hook_event_name": "PreCompress"}));
    let after = json!({"hook_event_name": "AfterTool", "tool_name": "read_file", "tool_input": {"file_path": "a"}});
    assert!(send(after).contains("Intent: Add gift cards"));
}

#[test]
fn ordinary_calls_leave_no_state_of_delegation() {
    let scene = project(GUIDED);
    let lead = Agent::lead(&scene);
    for call in [
        Call::bash("cargo build"),
        Call::read("api/main.txt"),
        Call::grep("web"),
    ] {
        lead.ends(&lead.passes(call), true);
    }
    let own = [
        "cards",
        "latest",
        "lens",
        "lessons",
        "plan",
        "plans",
        "runs",
        "station",
        "synthesis",
        "tickets",
        "told",
    ];
    let files = ["json", "jsonl", "lock", "index"]
        .map(|extension| state_files(&scene.home, extension))
        .concat();
    let names = files
        .iter()
        .map(|file| file.file_prefix().unwrap().to_str().unwrap());
    assert_eq!(
        names.filter(|name| own.contains(name)).collect::<Vec<_>>(),
        [""; 0]
    );
}
