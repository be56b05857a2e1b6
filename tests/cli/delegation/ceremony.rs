use serde_json::json;

use super::agent::{Agent, Call, GUIDED, let_hours_pass, project};

const SYNTHESIS: &str = "[delegation]\ntemperament = 'guided'\nsynthesis = true\n";

#[test]
fn pending_work_leaves_the_lead_only_reads_planning_spawns_and_one_test_run() {
    let scene = project(GUIDED);
    scene.write(
        "package.json",
        r#"{"scripts": {"test": "tsc && vitest run"}}"#,
    );
    let lead = Agent::lead(&scene);
    lead.runs("gateward plan --hand-off 'Add gift cards'");
    scene.expect(
        "allow cat api/main.txt | grep text | head -3
         allow git status && git -C api log --oneline
         allow rg refund api
         allow gh pr view 7 && gh api repos/o/r/pulls && docker ps && git branch --list topic
         deny gh pr merge 7
         deny gh api repos/o/r/issues -f title=Hello
         allow cargo test cart 2>&1 | tail -20
         allow cd api && timeout 60 python3 -m pytest test_cart.py
         allow npm test
         allow npx vitest run cart.test.ts
         deny npm test && npm publish
         deny pytest a.py; pytest b.py
         deny npm install test
         deny git commit -m Done
         deny git branch topic
         deny echo new > api/new.txt
         deny sed -i s/a/b/ api/main.txt
         deny make",
    );
    lead.passes(Call::read("api/main.txt"));
    lead.passes(Call::new("mcp__tracker__get_issue", json!({})));
    lead.gets(
        Call::new("mcp__tracker__close_issue", json!({})),
        "deny",
        &["pending-delegations"],
    );
    Agent {
        subagent: Some("helper"),
        ..lead
    }
    .passes(Call::write("api/new.txt"));
    Agent {
        conversation: "other",
        ..lead
    }
    .passes(Call::write("api/new.txt"));
    lead.gets(
        Call::write("api/new.txt"),
        "deny",
        &["[todo 1.1] Add gift cards"],
    );
    lead.passes(Call::spawn("[todo 1.1]"));
    lead.passes(Call::write("api/new.txt"));
}

#[test]
fn each_pending_entry_clears_and_expires_on_its_own() {
    let scene = project(GUIDED);
    let lead = Agent::lead(&scene);
    lead.runs("gateward plan --hand-off One Two");
    lead.delegates("[todo 1.1]");
    let_hours_pass(&scene, 3);
    lead.runs("gateward plan add --hand-off Three");
    lead.gets(Call::write("api/new.txt"), "deny", &["reopen 1.2 2.1`"]);
    let_hours_pass(&scene, 2);
    lead.gets(Call::write("api/new.txt"), "deny", &["reopen 2.1`"]);
    let_hours_pass(&scene, 3);
    lead.passes(Call::write("api/new.txt"));
}

#[test]
fn synthesis_is_due_after_twelve_changes_and_clears_with_three_consults_that_succeed() {
    let scene = project(SYNTHESIS);
    let lead = Agent::lead(&scene);
    for round in 0..2 {
        for number in 0..12 {
            lead.passes(Call::read("api/main.txt"));
            lead.passes(Call::bash("ls api"));
            let delivered_twice = lead.passes(Call::write(&format!("api/{round}-{number}.txt")));
            lead.passes(delivered_twice);
        }
        let tags = [
            "[consult researcher]",
            "[consult architect]",
            "[consult code-review]",
        ];
        lead.gets(Call::write("api/late.txt"), "deny", &tags);
        lead.gets(Call::spawn("Other work"), "deny", &["synthesis"]);
        lead.passes(Call::grep("api"));
        lead.delegates(tags[0]);
        lead.ends(&lead.passes(Call::spawn(tags[1])), false);
        let by_name = lead.passes(Call::new(
            "Agent",
            json!({"prompt": "Look it over", "subagent_type": "code-reviewer"}),
        ));
        lead.ends(&by_name, true);
        let left = lead.gets(Call::write("api/late.txt"), "deny", &[tags[1]]);
        assert!(!left.contains(tags[0]) && !left.contains(tags[2]), "{left}");
        lead.delegates(tags[1]);
    }
    lead.gets(Call::spawn("[consult architect]"), "deny", &["spawn-plan"]);
}

#[test]
fn commits_installs_and_other_tools_count_as_changes_but_builds_dont() {
    let scene = project(SYNTHESIS);
    let lead = Agent::lead(&scene);
    scene.expect("allow git commit -m Done\nallow npm install pad\nallow mkdir lib\nallow cargo build\nallow git log 2>/dev/null");
    lead.passes(Call::new("mcp__tracker__close_issue", json!({})));
    assert_eq!(lead.status()["synthesis"]["changes"], 4);
}

#[test]
fn synthesis_is_off_by_default() {
    let scene = project(GUIDED);
    for number in 0..14 {
        Agent::lead(&scene).passes(Call::write(&format!("api/{number}.txt")));
    }
}

#[test]
fn a_host_that_hides_its_subagents_is_not_paused_while_one_runs() {
    let scene = project(GUIDED);
    super::agent::at_terminal(&scene, &["plan", "--hand-off", "One", "Two"]);
    let is_denied = |name: &str, tool: &str, input: serde_json::Value| {
        let event = json!({"hook_event_name": name, "tool_name": tool, "tool_input": input, "session_id": "g", "cwd": scene.project});
        String::from_utf8(
            scene
                .gateward(&["hook", "gemini"], event.to_string())
                .stdout,
        )
        .unwrap()
        .contains("deny")
    };
    let write = || {
        is_denied(
            "BeforeTool",
            "write_file",
            json!({"file_path": "api/new.txt", "content": "new"}),
        )
    };
    let spawn = |name| {
        is_denied(
            name,
            "invoke_agent",
            json!({"agent_name": "generalist", "prompt": "[todo 1.1]"}),
        )
    };
    assert_eq!(
        [
            write(),
            spawn("BeforeTool"),
            write(),
            spawn("AfterTool"),
            write()
        ],
        [true, false, false, false, true]
    );
}

#[test]
fn a_consult_that_rejects_the_work_clears_nothing() {
    let scene =
        project("[delegation]\ntemperament = 'guided'\nsynthesis = true\nsynthesis_every = 1\n");
    let lead = Agent::lead(&scene);
    lead.passes(Call::write("api/one.txt"));
    lead.hears("[consult researcher]", "It fits. APPROVE");
    lead.hears("[consult code-review]", "Nothing is wrong.");
    let answer = lead.hears("[consult architect]", "REJECT: the cache is never cleared.");
    assert!(answer.text.contains("architect rejects"), "{answer:?}");
    let denial = lead.gets(
        Call::write("api/two.txt"),
        "deny",
        &["the cache is never cleared"],
    );
    assert!(!denial.contains("[consult researcher]"), "{denial}");
    lead.hears(
        "[consult architect] I will clear it on each write.",
        "Verdict: approve",
    );
    lead.passes(Call::write("api/two.txt"));
}

#[test]
fn a_subagent_that_only_reads_needs_no_plan() {
    for temperament in ["guided", "strict"] {
        let scene = project(&format!("[delegation]\ntemperament = '{temperament}'\n"));
        let lead = Agent::lead(&scene);
        let spawn = |kind: &str, description: &str, prompt: &str| {
            let task = serde_json::json!({"subagent_type": kind, "description": description, "prompt": prompt});
            Call::new("Agent", task)
        };
        lead.passes(spawn(
            "Explore",
            "Cart code",
            "Where is the total worked out?",
        ));
        lead.passes(spawn(
            "general-purpose",
            "Find the callers",
            "List each caller of total. Don't change it.",
        ));
        lead.passes(spawn(
            "general-purpose",
            "Cart code",
            "This is read-only. Say how the cart works.",
        ));
        for (description, prompt) in [
            ("Find the bug", "Find the bug and fix it."),
            ("Gift cards", "Go on."),
        ] {
            lead.gets(
                spawn("general-purpose", description, prompt),
                "deny",
                &["spawn-plan"],
            );
        }
    }
}

#[test]
fn a_report_of_failure_completes_no_todo() {
    let scene = project("");
    let lead = Agent::lead(&scene);
    lead.runs("gateward plan 'Round the total'");
    let answer = lead.hears("[todo 1.1]", "The tests fail and I gave up.");
    assert!(answer.text.contains("gateward plan done 1.1"), "{answer:?}");
    assert_eq!(lead.states(), "1.1 ready");
    lead.hears("[todo 1.1]", "The total is rounded.");
    assert_eq!(lead.states(), "1.1 done");
}
