//! Whose work a file is decides between an allow, a note and an ask.

use std::fs;

use serde_json::json;

use crate::journal::talk::{Talk, pause};
use crate::scene::Scene;

/// The name that `Scene::expect` gives its conversation.
const NAME: &str = "talk";

#[test]
fn this_turns_work_goes_silently_and_an_earlier_turns_does_not() {
    let scene = Scene::new();
    let talk = Talk::start(&scene, NAME);
    talk.write("trial/one.md", "First.\n");
    talk.write("trial/one.md", "Second.\n");
    talk.write("docs/guide.md", "The agent's guide.\n");
    scene.expect("allow git checkout docs\nask rm -rf trial notes.txt\nallow rm -rf trial");
    talk.prompt("Good. Go on.");
    talk.edit("trial/one.md", "Second", "Third");
    scene.expect("ask rm -rf trial\nask git checkout docs\nnote git checkout docs/guide.md");
    let said = talk.bash("rm trial/one.md", || talk.remove("trial/one.md"));
    assert!(
        said.decision == "note" && said.to_user.contains("gateward undo") && said.after.is_empty(),
        "{said:?}"
    );
    talk.must("undo --yes");
    assert_eq!(talk.read("trial/one.md").unwrap(), "Third.\n");
}

#[test]
fn a_file_that_the_user_touched_is_the_users_until_it_is_committed() {
    let scene = Scene::new();
    let talk = Talk::start(&scene, NAME);
    talk.write("notes.txt", "Order more paper.\nAnd ink.\n");
    talk.write("later.md", "The agent's.\n");
    scene.write("later.md", "The user's.\n");
    talk.write("between.md", "The agent's.\n");
    scene.write("between.md", "The user's.\n");
    talk.edit("between.md", ".", ", edited.");
    scene.write("meanwhile.md", "The user's.\n");
    scene.write("src/util.ts", "// Typed in the middle of the turn.\n");
    talk.edit("src/util.ts", "Typed", "Written");
    talk.program(|| scene.write("between.md", "Reformatted.\n"));
    scene.expect("ask rm notes.txt\nask rm later.md\nask rm between.md\nask rm meanwhile.md\nask git checkout src/util.ts");
    talk.git("add -A; commit -m All");
    talk.edit("between.md", "Reformatted", "Edited");
    talk.edit("meanwhile.md", "user", "agent");
    scene.expect("allow git checkout between.md meanwhile.md");
}

#[test]
fn the_users_text_stays_the_users_through_a_stash() {
    let scene = Scene::new();
    let talk = Talk::start(&scene, NAME);
    talk.edit("src/util.ts", "twice", "double");
    talk.git("stash");
    talk.program(|| drop(scene.git("stash pop")));
    scene.expect("ask git checkout README.md\nallow git checkout src/util.ts");
    talk.bash("git stash pop && npm test", || drop(scene.git("stash pop")));
    scene.expect("ask git checkout docs/guide.md");
}

#[test]
fn another_conversations_file_is_asked_about_while_that_runs() {
    let scene = Scene::new();
    let (talk, other) = (Talk::start(&scene, NAME), Talk::start(&scene, "other"));
    let running = talk.begin_bash("npm test");
    other.write("trial.md", "A trial.\n");
    pause();
    running.end();
    assert!(
        talk.judge("rm trial.md")
            .before
            .contains("The task of other.")
    );
    assert!(other.judge("rm trial.md").is_silent());
    other.end_turn();
    scene.expect("note rm trial.md");
}

#[test]
fn what_its_programs_change_goes_with_a_note() {
    let scene = Scene::new();
    let talk = Talk::start(&scene, NAME);
    talk.bash("./report > out.txt", || {
        scene.write("out.txt", "Figures.\n")
    });
    talk.program(|| {
        scene.write("made/rows.csv", "1,2\n");
        scene.write("docs/guide.md", "Formatted.\n");
        scene.write("notes.new", "Reformatted.\n");
        talk.rename("notes.new", "notes.txt");
    });
    talk.bash("ls", || scene.write("saved.md", "The user's.\n"));
    scene.expect("allow rm out.txt\nnote rm -r made\nnote git checkout docs\nask rm notes.txt\nask rm saved.md");
    scene.write("made/rows.csv", "1,2\n3,4\n");
    scene.expect("ask rm -r made");
}

#[test]
fn a_host_that_reports_no_ends_still_knows_what_it_wrote() {
    let scene = Scene::new();
    scene.tool(
        "Write",
        json!({"file_path": "trial.md", "content": "A trial.\n"}),
    );
    scene.write("trial.md", "A trial.\n");
    scene.expect("allow rm trial.md");
}

#[test]
fn no_call_explains_what_the_user_puts_in_its_place() {
    let scene = Scene::new();
    let talk = Talk::start(&scene, NAME);
    talk.judge("./report > declined.txt");
    pause();
    scene.write("declined.txt", "The user's.\n");
    // As `cp -p` would replace it.
    talk.bash("./report > out.txt", || {
        scene.write("out.txt", "Figures.\n")
    });
    let out = scene.project.join("out.txt");
    let modified = out.metadata().unwrap().modified().unwrap();
    scene.write("out.txt", "My text.\n");
    fs::File::options()
        .write(true)
        .open(&out)
        .unwrap()
        .set_modified(modified)
        .unwrap();
    talk.program(|| scene.write("app.db", "SQLite format 3\0tables"));
    pause();
    scene.write("app.db", "SQLite format 3\0tables, rows");
    talk.program(|| scene.write("app.db", "SQLite format 3\0migrated tables, rows"));
    scene.expect("ask rm declined.txt\nask rm out.txt\nask rm app.db");
}

#[test]
fn a_copy_is_the_agents_until_the_original_goes_and_a_moved_file_never() {
    let scene = Scene::new();
    let talk = Talk::start(&scene, NAME);
    talk.bash("cp -r drafts spare", || {
        scene.write("spare/idea.md", talk.read("drafts/idea.md").unwrap())
    });
    talk.bash("mv notes.txt moved.txt", || {
        talk.rename("notes.txt", "moved.txt")
    });
    talk.bash("mv ../Documents/thesis.txt .", || {
        talk.rename("../Documents/thesis.txt", "thesis.txt")
    });
    talk.bash("git diff > my.patch", || {
        scene.write("my.patch", scene.git("diff"))
    });
    scene.expect("allow rm -r spare\nallow rm my.patch\nask rm moved.txt\nask rm thesis.txt");
    talk.git("checkout -- .");
    talk.bash("rm -r drafts", || talk.remove("drafts"));
    scene.expect("ask rm my.patch\nask rm -r spare");
}

#[test]
fn a_commit_is_the_agents_only_with_all_that_is_in_it() {
    let scene = Scene::new();
    let talk = Talk::start(&scene, NAME);
    talk.git("switch -c trial");
    talk.write("trial.md", "A trial.\n");
    talk.git("add trial.md; commit -m Trial");
    talk.git("commit --amend -m Reworded");
    scene.expect("allow git switch main && git branch -D trial");
    talk.git("commit -am All");
    scene.expect("ask git switch main && git branch -D trial");
}

#[test]
fn its_work_is_still_its_own_when_its_commit_is_taken_back() {
    let scene = Scene::new();
    let talk = Talk::start(&scene, NAME);
    talk.edit("src/util.ts", "twice", "double");
    talk.git("commit -am All");
    talk.git("reset HEAD~");
    scene.expect("allow git checkout src/util.ts\nask git checkout README.md");
}

#[test]
fn its_own_clone_may_go() {
    let scene = Scene::new();
    let talk = Talk::start(&scene, NAME);
    talk.git("clone -b main ../../origin.git ../spare");
    talk.write("../spare/trial.md", "A trial.\n");
    assert!(!scene.bash("rm -rf ../spare").stops());
}

#[test]
fn an_edit_keeps_text_that_came_after_the_prompt() {
    let scene = Scene::new();
    let talk = Talk::start(&scene, NAME);
    scene.write("docs/guide.md", "Typed just now.\n");
    talk.edit("docs/guide.md", "Typed just now", "Rewritten");
    talk.must("undo docs/guide.md --yes");
    assert_eq!(talk.read("docs/guide.md").unwrap(), "Typed just now.\n");
}

#[test]
fn a_home_folder_gets_no_checkpoint() {
    let scene = Scene::new();
    scene.event(
        json!({"hook_event_name": "UserPromptSubmit", "prompt": "Go on.", "cwd": scene.home}),
    );
    assert!(
        !scene
            .home
            .join(".local/state/gateward/store.v1/blobs")
            .exists()
    );
}
