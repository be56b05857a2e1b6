//! The tests stand in for the agent's tools: they announce a call, and make its change themselves.

use std::fs;
use std::thread::sleep;
use std::time::Duration;

use serde_json::json;

use crate::scene::Scene;

/// Longer than a tick of the clock that file times come from.
fn pause() {
    sleep(Duration::from_millis(25));
}

fn prompted() -> Scene {
    let scene = Scene::new();
    prompt(&scene);
    scene
}

fn prompt(scene: &Scene) {
    pause();
    scene.event(json!({"hook_event_name": "UserPromptSubmit", "prompt": "Go on."}));
}

fn agent_writes(scene: &Scene, path: &str, content: &str) {
    assert!(
        !scene
            .tool("Write", json!({"file_path": path, "content": content}))
            .stops()
    );
    scene.write(path, content);
}

fn agent_runs(scene: &Scene, command: &str, change: impl FnOnce()) {
    let event = |name| json!({"hook_event_name": name, "tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": command});
    assert!(!scene.event(event("PreToolUse")).stops());
    pause();
    change();
    pause();
    scene.event(event("PostToolUse"));
    pause();
}

fn undo(scene: &Scene) {
    let output = scene.gateward(&["undo", "--yes"], "");
    assert!(output.status.success(), "{output:?}");
}

fn read(scene: &Scene, path: &str) -> String {
    fs::read_to_string(scene.project.join(path)).unwrap()
}

#[test]
fn the_agents_own_files_may_go_with_a_copy() {
    let scene = prompted();
    agent_writes(&scene, "trial/one.md", "First.\n");
    agent_writes(&scene, "trial/one.md", "Second.\n");
    agent_writes(&scene, "docs/guide.md", "The agent's guide.\n");
    prompt(&scene);
    scene.expect("allow git checkout docs\nask rm -rf trial notes.txt\nallow rm -rf trial");
    fs::remove_dir_all(scene.project.join("trial")).unwrap();
    undo(&scene);
    assert_eq!(read(&scene, "trial/one.md"), "Second.\n");
}

#[test]
fn a_file_that_the_user_touched_is_the_users() {
    let scene = prompted();
    agent_writes(&scene, "notes.txt", "Rewritten.\n");
    agent_writes(&scene, "later.md", "The agent's.\n");
    scene.write("later.md", "The user's.\n");
    agent_writes(&scene, "between.md", "The agent's.\n");
    scene.write("between.md", "The user's.\n");
    agent_writes(&scene, "between.md", "The user's, edited.\n");
    scene.write("meanwhile.md", "The user's.\n");
    scene.expect("ask rm notes.txt\nask rm later.md\nask rm between.md\nask rm meanwhile.md");
}

#[test]
fn another_conversation_owns_nothing() {
    let scene = prompted();
    agent_writes(&scene, "trial.md", "A trial.\n");
    let call = json!({"hook_event_name": "PreToolUse", "session_id": "other", "tool_name": "Bash", "tool_input": {"command": "rm trial.md"}});
    assert!(scene.event(call).stops());
}

#[test]
fn what_its_programs_make_is_the_agents() {
    let scene = prompted();
    agent_runs(&scene, "./report > out.txt", || {
        scene.write("out.txt", "Figures.\n")
    });
    agent_runs(&scene, "./generate", || {
        scene.write("made/rows.csv", "1,2\n");
        scene.write("docs/guide.md", "Perhaps formatted, perhaps the user's.\n");
        scene.write("notes.new", "Reformatted.\n");
        fs::rename(
            scene.project.join("notes.new"),
            scene.project.join("notes.txt"),
        )
        .unwrap();
    });
    agent_runs(&scene, "ls", || scene.write("saved.md", "The user's.\n"));
    scene.expect(
        "allow rm -r out.txt made\nask git checkout docs\nask rm notes.txt\nask rm saved.md",
    );
    scene.write("made/rows.csv", "1,2\n3,4\n");
    scene.expect("ask rm -r made");
}

#[test]
fn a_copy_is_the_agents_and_a_moved_file_is_not() {
    let scene = prompted();
    agent_runs(&scene, "cp -r drafts spare", || {
        scene.write("spare/idea.md", read(&scene, "drafts/idea.md"))
    });
    agent_runs(&scene, "mv notes.txt moved.txt", || {
        fs::rename(
            scene.project.join("notes.txt"),
            scene.project.join("moved.txt"),
        )
        .unwrap()
    });
    scene.expect("allow rm -r spare\nask rm moved.txt");
}

#[test]
fn a_commit_is_the_agents_only_with_all_that_is_in_it() {
    let scene = prompted();
    scene.git("switch -c trial");
    agent_writes(&scene, "trial.md", "A trial.\n");
    agent_runs(&scene, "git add trial.md && git commit -m Trial", || {
        drop(scene.git("add trial.md; commit -m Trial"))
    });
    scene.expect("allow git switch main && git branch -D trial");
    agent_runs(&scene, "git commit -am All", || {
        drop(scene.git("commit -am All"))
    });
    scene.expect("ask git switch main && git branch -D trial");
}

#[test]
fn a_checkpoint_undoes_what_no_rule_saw() {
    let scene = prompted();
    scene.write("notes.txt", "Damaged.\n");
    fs::remove_file(scene.project.join(".env")).unwrap();
    undo(&scene);
    assert_eq!(
        (read(&scene, "notes.txt"), read(&scene, ".env")),
        (
            "Order more paper.\n".into(),
            "API_KEY=made-up-value\n".into()
        )
    );
}

#[test]
fn an_edit_keeps_text_that_came_after_the_checkpoint() {
    let scene = prompted();
    scene.write("docs/guide.md", "Typed just now.\n");
    agent_writes(&scene, "docs/guide.md", "Rewritten.\n");
    undo(&scene);
    assert_eq!(read(&scene, "docs/guide.md"), "Typed just now.\n");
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
