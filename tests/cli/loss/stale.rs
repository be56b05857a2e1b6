use serde_json::json;

use super::clean_scene;
use crate::scene::{Answer, Scene};

fn write(scene: &Scene, path: &str) -> Answer {
    scene.tool("Write", json!({"file_path": path, "content": "Text.\n"}))
}

fn prompt(scene: &Scene) {
    scene.event(json!({"hook_event_name": "UserPromptSubmit", "prompt": "Go on."}));
}

/// Someone else changes the guide on `main`, and the project fetches that.
fn fall_behind(scene: &Scene) {
    scene.git("clone -q -b main ../../origin.git ../theirs");
    scene.write("../theirs/docs/guide.md", "Their guide.\n");
    scene.git("-C ../theirs commit -am Guide; -C ../theirs push; fetch --all");
}

#[test]
fn a_branch_behind_its_upstream_is_not_written_to() {
    let scene = clean_scene();
    scene.git("remote rename origin hub; branch -m main line");
    fall_behind(&scene);
    scene.git("pack-refs --all");
    let answer = write(&scene, "new.md");
    assert_eq!(answer.decision, "deny");
    assert!(
        answer.text.contains("line is 1 commit behind hub/main")
            && answer.text.contains("a new file")
            && answer.text.contains("git pull --ff-only"),
        "{answer:?}"
    );
    scene.expect(
        "deny echo x >> README.md
         allow cat README.md
         allow echo x > dist/app.js
         allow echo x > ../elsewhere.txt
         allow git pull && echo x >> README.md",
    );
    scene.git("commit --allow-empty -m Mine");
    assert!(write(&scene, "new.md").text.contains("git pull --rebase"));
    scene.git("pull --rebase");
    assert_eq!(write(&scene, "new.md").decision, "allow");
}

#[test]
fn fresh_lasts_until_the_next_prompt() {
    let scene = clean_scene();
    assert_eq!(write(&scene, "new.md").decision, "allow");
    fall_behind(&scene);
    assert_eq!(write(&scene, "new.md").decision, "allow");
    prompt(&scene);
    assert_eq!(write(&scene, "new.md").decision, "deny");
}

#[test]
fn rewriting_and_detaching_are_not_stale() {
    let scene = clean_scene();
    scene.git("commit --amend --allow-empty -m Reworded");
    assert_eq!(write(&scene, "new.md").decision, "allow");
    fall_behind(&scene);
    scene.git("switch --detach");
    prompt(&scene);
    assert_eq!(write(&scene, "new.md").decision, "allow");
}

#[test]
fn a_moved_base_gets_one_note_for_a_file_it_changed() {
    let scene = clean_scene();
    scene.git("switch feature");
    fall_behind(&scene);
    assert_eq!(write(&scene, "README.md").decision, "allow");
    let answer = write(&scene, "docs/guide.md");
    assert!(
        answer.decision == "note"
            && answer
                .text
                .contains("origin/main has changed docs/guide.md"),
        "{answer:?}"
    );
    prompt(&scene);
    assert_eq!(write(&scene, "docs/guide.md").decision, "allow");
}

#[test]
fn each_work_tree_is_judged_by_its_own_branch() {
    let scene = clean_scene();
    scene.git("switch feature; worktree add linked main");
    fall_behind(&scene);
    assert_eq!(write(&scene, "new.md").decision, "allow");
    assert_eq!(write(&scene, "linked/new.md").decision, "deny");
}
