use serde_json::json;

use super::agent::{Agent, Call, GUIDED, at_terminal, error_of, let_hours_pass, project};

#[test]
fn a_spawn_with_no_plan_gets_one_note_on_frontier_and_a_deny_when_guided() {
    let scene = project("");
    let lead = Agent::lead(&scene);
    lead.gets(Call::spawn("Tidy up"), "note", &["no open plan"]);
    lead.passes(Call::spawn("Tidy up again"));
    scene.write("gateward.toml", "[delegation.hosts]\nclaude = 'guided'\n");
    lead.gets(
        Call::spawn("Tidy the user's cart"),
        "deny",
        &[r"gateward plan new 'Tidy the user'\''s cart'"],
    );
    Agent {
        subagent: Some("helper"),
        ..lead
    }
    .passes(Call::spawn("Tidy up"));
}

#[test]
fn a_small_task_gets_one_step_and_a_large_one_three_phases() {
    let scene = project(GUIDED);
    let lead = Agent::lead(&scene);
    lead.runs("gateward plan 'Fix a typo'");
    assert_eq!(lead.states(), "1.1 ready");
    let plan = lead.runs(
        "gateward plan 'Refactor authentication across all services' 'Restyle the login page'",
    );
    assert!(
        plan.contains("enterprise") && plan.contains("security-audit"),
        "{plan}"
    );
    assert_eq!(
        lead.states(),
        "1.1 ready, 1.2 ready, 2.1 waiting, 2.2 waiting, 3.1 waiting, 3.2 waiting, 3.3 waiting"
    );
    lead.gets(
        Call::spawn("Refactor authentication across all services"),
        "deny",
        &["[todo 2.1]", "waits for 1.1, 1.2"],
    );
}

#[test]
fn independent_todos_run_at_once_and_complete_only_on_success() {
    let scene = project(GUIDED);
    let lead = Agent::lead(&scene);
    lead.runs("gateward plan 'Add gift cards' 'Document refunds'");
    let (second, first) = (
        lead.passes(Call::spawn("[todo 1.2]")),
        lead.passes(Call::spawn("Adding the gift card")),
    );
    assert_eq!(lead.states(), "1.1 running, 1.2 running");
    lead.passes(second.clone());
    lead.gets(
        second.again(),
        "deny",
        &["already working", "gateward plan reopen 1.2"],
    );
    lead.ends(&first, false);
    lead.ends(&second, true);
    assert_eq!(lead.states(), "1.1 ready, 1.2 done");
}

#[test]
fn a_background_todo_completes_when_its_own_subagent_stops() {
    let scene = project(GUIDED);
    let lead = Agent::lead(&scene);
    lead.runs("gateward plan One Two Three");
    let spawns =
        ["[todo 1.1]", "[todo 1.2]", "[todo 1.3]"].map(|tag| lead.passes(Call::spawn(tag)));
    lead.leaves_running(&spawns[0], "a");
    lead.leaves_running(&spawns[1], "b");
    for id in ["b", "b", "c"] {
        lead.event("SubagentStop", json!({"agent_id": id}));
    }
    assert_eq!(lead.states(), "1.1 running, 1.2 done, 1.3 running");
    lead.leaves_running(&spawns[2], "c");
    assert_eq!(lead.states(), "1.1 running, 1.2 done, 1.3 done");
}

#[test]
fn subagents_without_ids_complete_together() {
    let scene = project("");
    at_terminal(&scene, &["plan", "One", "Two"]);
    let send = |name: &str, extra: serde_json::Value| {
        let tasks =
            json!({"tasks": [{"goal": "[todo 1.1]"}, {"goal": "[todo 1.2]"}], "background": true});
        let event = json!({
            "hook_event_name": name, "tool_name": "delegate_task", "tool_input": tasks, "session_id": "h",
            "cwd": scene.project, "extra": extra,
        });
        assert!(
            scene
                .gateward(&["hook"], event.to_string())
                .status
                .success()
        );
        at_terminal(&scene, &["plan"])
    };
    send("pre_tool_call", json!({"tool_call_id": "1"}));
    send(
        "post_tool_call",
        json!({"tool_call_id": "1", "status": "ok", "result": r#"{"status": "dispatched", "mode": "background"}"#}),
    );
    assert!(
        send(
            "subagent_stop",
            json!({"child_session_id": "x", "child_status": "completed"})
        )
        .contains("0 of 2 done")
    );
    assert!(
        send(
            "subagent_stop",
            json!({"child_session_id": "y", "child_status": "completed"})
        )
        .contains("2 of 2 done")
    );
}

#[test]
fn an_interrupted_spawn_frees_its_todo() {
    let scene = project(GUIDED);
    let lead = Agent::lead(&scene);
    lead.runs("gateward plan One");
    let spawn = lead.passes(Call::spawn("[todo 1.1]"));
    lead.event("UserPromptSubmit", json!({"prompt": "Try again"}));
    assert_eq!(lead.states(), "1.1 ready");
    lead.ends(&spawn, true);
    assert_eq!(lead.states(), "1.1 done");
}

#[test]
fn a_version_number_is_no_tag() {
    let scene = project(GUIDED);
    let lead = Agent::lead(&scene);
    lead.runs("gateward plan 'Add gift cards'");
    lead.gets(
        Call::spawn("Upgrade the parser to 1.1"),
        "deny",
        &["matches no todo", "[todo 1.1] Add gift cards"],
    );
    lead.gets(Call::spawn("[todo 1.10]"), "deny", &["matches no todo"]);
    lead.passes(Call::spawn("Do todo 1.1."));
}

#[test]
fn a_plan_goes_stale_without_progress() {
    let scene = project(GUIDED);
    let lead = Agent::lead(&scene);
    lead.runs("gateward plan One Two Three");
    let_hours_pass(&scene, 7);
    lead.delegates("[todo 1.1]");
    let_hours_pass(&scene, 7);
    lead.delegates("[todo 1.2]");
    let_hours_pass(&scene, 9);
    lead.gets(
        Call::spawn("[todo 1.3]"),
        "deny",
        &["stale", "gateward plan renew"],
    );
    lead.runs("gateward plan renew");
    lead.delegates("[todo 1.3]");
}

#[test]
fn the_hosts_todo_list_counts_as_a_plan() {
    let scene = project(GUIDED);
    let lead = Agent::lead(&scene);
    let todos = json!([{"content": "Audit the cart totals", "status": "pending"}, {"content": "Ship it", "status": "completed"}]);
    lead.passes(Call::new("TodoWrite", json!({"todos": todos})));
    lead.delegates("Audit cart totals");
    lead.gets(Call::spawn("Ship it"), "deny", &["matches no todo"]);
    lead.passes(Call::new(
        "TaskCreate",
        json!({"subject": "Translate the menu", "description": "All of it"}),
    ));
    lead.delegates("Translate the menu");
    lead.passes(Call::new(
        "TaskUpdate",
        json!({"taskId": "3", "status": "completed"}),
    ));
    assert_eq!(lead.states(), "1 ready, 2 done, 3 done");
}

#[test]
fn each_conversation_has_its_own_plan_and_one_from_a_terminal_goes_to_the_first_that_spawns() {
    let scene = project(GUIDED);
    let (one, other) = (
        Agent::lead(&scene),
        Agent {
            conversation: "other",
            ..Agent::lead(&scene)
        },
    );
    one.runs("gateward plan 'Add gift cards'");
    other.gets(Call::spawn("[todo 1.1]"), "deny", &["no open plan"]);
    at_terminal(&scene, &["plan", "--in-order", "One", "Two"]);
    other.delegates("[todo 1.1]");
    assert_eq!(
        (one.states().as_str(), other.states().as_str()),
        ("1.1 ready", "1.1 done, 1.2 ready")
    );
}

#[test]
fn tasks_name_their_dependencies_and_a_bad_list_leaves_the_plan_alone() {
    let scene = project(GUIDED);
    let tasks = json!([
        {"id": "ui", "description": "Show it", "dependencies": ["db"]},
        {"id": "db", "description": "Store it", "priority": "high"},
    ]);
    assert!(
        scene
            .gateward(&["plan", "--from", "-"], tasks.to_string())
            .status
            .success()
    );
    for (tasks, cause) in [
        (
            r#"[{"description": "A", "dependencies": [2]}, {"description": "B", "dependencies": [1]}]"#,
            "cycle",
        ),
        (
            r#"[{"description": "A", "dependencies": ["nothing"]}]"#,
            "`nothing`",
        ),
        (
            r#"[{"id": "a", "description": "A"}, {"id": "a", "description": "B"}]"#,
            "two tasks",
        ),
        (r#"[{"description": " "}]"#, "description"),
        ("[{", "line 1"),
    ] {
        for step in ["new", "add"] {
            assert!(
                error_of(&scene, &["plan", step, "--from", "-"], tasks).contains(cause),
                "{tasks}"
            );
        }
    }
    assert!(error_of(&scene, &["plan", "stats"], "").contains("no subcommand"));
    let lead = Agent::lead(&scene);
    assert_eq!(lead.states(), "1.1 ready, 1.2 waiting");
    lead.delegates("[todo db]");
    assert_eq!(lead.states(), "1.1 done, 1.2 ready");
}
