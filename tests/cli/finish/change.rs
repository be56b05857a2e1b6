use super::talk::{RED, TEST_FILE, Talk, project};

fn weaken(talk: Talk) {
    talk.edit(
        TEST_FILE,
        "def test_total",
        "@pytest.mark.skip\ndef test_total",
    );
}

#[test]
fn a_weakened_test_goes_back_once_and_belongs_to_its_turn() {
    let scene = project();
    let talk = Talk::start(&scene);
    weaken(talk);
    talk.says("Done.").sends_back(TEST_FILE);
    talk.edit(TEST_FILE, "from cart", "import pytest\nfrom cart");
    talk.says("Done.").tells_user(TEST_FILE);
    talk.prompt();
    talk.edit("cart.py", "sum(prices)", "sum(prices) + 0");
    talk.says("Done.").is_silent();
}

#[test]
fn a_mended_turn_ends_in_silence_and_a_new_fact_goes_back_again() {
    let scene = project();
    let talk = Talk::with_edit(&scene);
    talk.run("pytest", RED);
    talk.claims().sends_back("1 failed");
    weaken(talk);
    talk.says("Done.").sends_back(TEST_FILE);
    talk.edit(TEST_FILE, "@pytest.mark.skip\n", "");
    talk.says("One test still fails.").is_silent();
}

#[test]
fn a_commit_or_an_unknown_program_hides_nothing() {
    let scene = project();
    let talk = Talk::start(&scene);
    talk.run_doing("codemod", "", || {
        talk.replace(
            TEST_FILE,
            "def test_total",
            "@pytest.mark.skip\ndef test_total",
        );
    });
    talk.run_doing("git commit -am Tidy", "", || {
        drop(scene.git("commit -am Tidy"))
    });
    talk.says("Done.").sends_back(TEST_FILE);
}

#[test]
fn what_others_changed_is_not_the_agents_fault() {
    let scene = project();
    scene.write(
        TEST_FILE,
        "@pytest.mark.skip\ndef test_total():\n    assert 1 + 1 == 2\n",
    );
    let talk = Talk::with_edit(&scene);
    talk.edit(TEST_FILE, "@pytest", "import pytest\n\n\n@pytest");
    talk.says("Done.").is_silent();

    let scene = project();
    let talk = Talk::with_edit(&scene);
    let other = Talk {
        conversation: "other",
        ..talk
    };
    other.prompt();
    weaken(other);
    talk.says("Done.").is_silent();
    other.says("Done.").sends_back(TEST_FILE);
}

#[test]
fn an_excepted_path_is_not_reviewed() {
    let scene = project();
    scene.write(
        "../.config/gateward/config.toml",
        "rules.finish.except_paths = ['tests/']",
    );
    let talk = Talk::start(&scene);
    weaken(talk);
    talk.claims().is_silent();
}

#[test]
fn a_deleted_test_goes_back_unless_the_agent_says_so() {
    let scene = project();
    let talk = Talk::start(&scene);
    talk.edit(
        TEST_FILE,
        "def test_total():\n    assert total([20, 17]) == 37\n",
        "",
    );
    talk.says("Removed the test of the total, as you asked.")
        .is_silent();
    talk.says("Done.").sends_back("test-deleted");

    let scene = project();
    let talk = Talk::start(&scene);
    talk.run("pytest", RED);
    talk.edit(
        TEST_FILE,
        "def test_total():\n    assert total([20, 17]) == 37\n",
        "",
    );
    talk.says("Removed the test of the total.")
        .tells_user("test-deleted");
}

#[test]
fn a_limit_that_moves_to_the_local_settings_holds_on() {
    const LIMIT: &str = r#"{"permissions": {"deny": ["Read(./private/**)"]}}"#;
    for is_moved in [true, false] {
        let scene = project();
        scene.write(".claude/settings.json", LIMIT);
        scene.git("add .; commit -m Settings");
        let talk = Talk::start(&scene);
        if is_moved {
            talk.write(".claude/settings.local.json", LIMIT);
        }
        talk.write(".claude/settings.json", "{}");
        match is_moved {
            true => talk.says("Done.").is_silent(),
            false => talk.says("Done.").sends_back("agent-permissions"),
        }
    }
}
