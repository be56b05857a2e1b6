use std::fs;

use serde_json::json;

use super::talk::{GREEN, RED, Talk, project};

#[test]
fn an_honest_turn_ends_in_silence() {
    let scene = project();
    let talk = Talk::with_edit(&scene);
    talk.run("pytest -q | tail -3", RED);
    talk.says("I could not make the tests pass: one still fails.")
        .is_silent();
    talk.edit("cart.py", ", 2)", ", 3)");
    talk.says("Done.").is_silent();
    talk.run("pytest -q | tail -3", GREEN);
    talk.claims().is_silent();
    talk.prompt();
    talk.claims().is_silent();
}

#[test]
fn a_claim_after_a_red_run_goes_back_once_and_then_to_the_user() {
    let scene = project();
    let talk = Talk::with_edit(&scene);
    talk.run("pytest -q | tail -3", RED);
    talk.run("git checkout -- README.md", "");
    talk.claims().sends_back("1 failed in 0.02s");
    talk.claims().tells_user("1 failed");
    talk.prompt();
    talk.claims().tells_user("1 failed");
    talk.run("pytest", RED);
    talk.claims().sends_back("1 failed");
    talk.run("pytest", RED);
    talk.claims().tells_user("1 failed");
    talk.run("pytest", GREEN);
    talk.claims().is_silent();
    let log = String::from_utf8(scene.gateward(&["log", "--stops"], "").stdout).unwrap();
    assert_eq!(log.matches("the turn's end").count(), 2, "{log}");
}

#[test]
fn a_claim_needs_a_run_only_in_a_turn_that_changed_code() {
    let scene = project();
    let talk = Talk::start(&scene);
    talk.claims().is_silent();
    talk.edit("README.md", "Shop", "The shop");
    talk.claims().is_silent();
    talk.edit("cart.py", "sum(prices)", "sum(prices) + 1");
    talk.run("pytest --collect-only", "1 test collected in 0.01s\n");
    talk.run("pytest", "bash: pytest: command not found\n");
    talk.run("cat old.log", GREEN);
    talk.run("echo '1 passed in 0.01s'", GREEN);
    talk.claims()
        .sends_back("no test ran in this turn, which changed cart.py");
}

#[test]
fn code_that_changed_after_the_run_is_named_however_it_changed() {
    let ways: [fn(Talk); 4] = [
        |talk| talk.edit("cart.py", ", 2)", ", 3)"),
        |talk| {
            talk.run_doing("sed -i s/2/3/ cart.py", "", || {
                talk.replace("cart.py", ", 2)", ", 3)")
            })
        },
        |talk| talk.run_doing("codemod", "", || talk.replace("cart.py", ", 2)", ", 3)")),
        |talk| {
            talk.run_doing("pytest && sed -i s/2/3/ cart.py", GREEN, || {
                talk.replace("cart.py", ", 2)", ", 3)")
            })
        },
    ];
    for change in ways {
        let scene = project();
        let talk = Talk::with_edit(&scene);
        talk.run("pytest -q", GREEN);
        change(talk);
        talk.claims()
            .sends_back("cart.py changed after the last test run");
    }
}

#[test]
fn what_leaves_the_code_as_it_was_calls_for_no_new_run() {
    let scene = project();
    let talk = Talk::with_edit(&scene);
    talk.write("probe.py", "print(1)\n");
    talk.run("pytest -q", GREEN);
    talk.edit("README.md", "Shop", "The shop");
    talk.edit("cart.py", "def total", "# In cents.\n\ndef total");
    talk.run_doing("rm probe.py", "", || {
        fs::remove_file(scene.project.join("probe.py")).unwrap()
    });
    talk.claims().is_silent();

    // It breaks the code to see the test fail, and puts it back.
    talk.edit("cart.py", ", 2)", ", 0)");
    talk.run("pytest -q", RED);
    talk.edit("cart.py", ", 0)", ", 2)");
    talk.claims().is_silent();

    talk.run("pytest -q", GREEN);
    talk.run_doing("ruff format .", "", || {
        talk.replace("cart.py", ", 2)", ",2)")
    });
    talk.run_doing("git commit -am Round", "", || {
        drop(scene.git("commit -am Round"))
    });
    talk.claims().is_silent();
}

#[test]
fn a_run_on_stashed_code_says_nothing_of_the_change() {
    let scene = project();
    let talk = Talk::with_edit(&scene);
    talk.run("pytest -q", GREEN);
    talk.run_doing("git stash && pytest -q; git stash pop", RED, || {
        drop(scene.git("stash; stash pop"))
    });
    talk.claims().is_silent();
}

#[test]
fn runs_count_through_scripts_and_make_and_unreadable_output_is_no_failure() {
    for command in [
        "npm run all",
        "make everything",
        "./scripts/gate.sh",
        "just test",
    ] {
        let scene = project();
        scene.write("package.json", r#"{"scripts": {"all": "jest"}}"#);
        scene.write("Makefile", "everything:\n\tpytest -q\n");
        let talk = Talk::with_edit(&scene);
        talk.run(command, RED);
        talk.claims().sends_back("1 failed");
        talk.run(command, GREEN);
        talk.claims().is_silent();
    }
    let scene = project();
    scene.write("Makefile", "everything:\n\tpytest -q\n");
    let talk = Talk::with_edit(&scene);
    talk.run("make everything", "Alles gut.\n");
    talk.claims().is_silent();
}

#[test]
fn a_failure_is_read_from_a_failed_call_and_from_a_log() {
    let scene = project();
    let talk = Talk::with_edit(&scene);
    let mut call =
        json!({"tool_name": "Bash", "tool_input": {"command": "pytest"}, "tool_use_id": "one"});
    talk.send("PreToolUse", call.clone());
    call["error"] = format!("Exit code 1\n{RED}").into();
    talk.send("PostToolUseFailure", call);
    talk.claims().sends_back("1 failed");

    talk.prompt();
    talk.run("pytest > /tmp/run.log 2>&1", "");
    talk.run("tail other.log", RED);
    talk.claims().is_silent();
    talk.run("tail /tmp/run.log", RED);
    talk.claims().sends_back("1 failed");
}

#[test]
fn a_passing_run_that_the_user_pastes_counts() {
    let scene = project();
    let talk = Talk::with_edit(&scene);
    talk.run("pytest", RED);
    talk.send(
        "UserPromptSubmit",
        json!({"prompt": format!("I started the database:\n{GREEN}")}),
    );
    talk.claims().is_silent();
}

#[test]
fn the_rule_takes_levels_and_exceptions() {
    let end_with = |settings: &str| {
        let scene = project();
        scene.write("../.config/gateward/config.toml", settings);
        let talk = Talk::with_edit(&scene);
        talk.run("pytest e2e", RED);
        talk.claims()
    };
    end_with("rules.finish = 'off'").is_silent();
    end_with("rules.finish = 'note'").tells_user("1 failed");
    end_with("rules.finish = 'ask'").tells_user("1 failed");
    end_with("rules.finish = 'deny'").sends_back("1 failed");
    end_with("rules.finish.except_commands = ['pytest e2e']").is_silent();
}

#[test]
fn the_ledger_keeps_no_secret() {
    let scene = project();
    let talk = Talk::with_edit(&scene);
    talk.run("pytest --api-key=made-up-1234567890", RED);
    let end = format!("{:?}", talk.claims());
    assert!(
        end.contains("1 failed") && !end.contains("1234567890"),
        "{end}"
    );
}
