use std::fs;

use super::module;
use super::talk::Talk;
use crate::scene::Scene;

#[test]
fn it_finds_the_loss_behind_later_edits_and_mends_it_once() {
    let scene = Scene::new();
    let talk = Talk::start(&scene, "one");
    let readme = talk.read("README.md");
    talk.git("checkout -- .");
    talk.write("src/new.ts", "export const a = 1;\n");
    talk.edit("src/new.ts", "1", "2");
    let rewritten = "export const a = 3;\n";
    talk.bash("echo 'export const a = 3;' > src/new.ts", || {
        scene.write("src/new.ts", rewritten)
    });
    assert!(
        talk.must("undo --yes").contains("+How to deploy."),
        "it shows a diff"
    );
    assert_eq!(
        (talk.read("README.md"), talk.read("src/new.ts").unwrap()),
        (readme, rewritten.into())
    );
    scene.write("README.md", "Newer.\n");
    let (code, printed) = talk.run("undo --yes");
    assert!(
        code == 1 && printed.contains("Nothing to undo"),
        "{printed}"
    );
}

#[test]
fn a_declined_call_has_lost_nothing() {
    let scene = Scene::new();
    let talk = Talk::start(&scene, "one");
    assert_eq!(talk.judge("git reset --hard").decision, "ask");
    talk.edit("README.md", "deploy", "ship");
    assert_eq!(talk.judge("rm notes.txt").decision, "ask");
    scene.write("notes.txt", "The user goes on writing.\n");
    talk.prompt("No, leave it.");
    assert_eq!(talk.run("undo --yes").0, 1);
}

#[test]
fn what_a_call_spared_or_the_agent_wrote_again_stays() {
    let scene = Scene::new();
    let talk = Talk::start(&scene, "one");
    let (readme, idea) = (talk.read("README.md").unwrap(), talk.read("drafts/idea.md"));
    talk.bash("rm -r notes.txt drafts README.md", || {
        talk.remove("drafts");
        talk.remove("README.md");
    });
    talk.write("README.md", &readme);
    talk.edit("README.md", "deploy", "ship");
    talk.edit("notes.txt", "paper", "ink");
    talk.must("undo --yes");
    assert_eq!(talk.read("drafts/idea.md"), idea);
    assert!(
        talk.read("notes.txt").unwrap().contains("ink")
            && talk.read("README.md").unwrap().contains("ship")
    );
}

#[test]
fn a_path_goes_back_to_its_version_before_the_last_change() {
    let scene = Scene::new();
    let talk = Talk::start(&scene, "one");
    talk.write("src/new.ts", &module("a"));
    talk.edit("src/new.ts", "a0", "first");
    let last = talk.read("src/new.ts");
    assert!(
        talk.program(|| scene.write("src/new.ts", "garbled\n"))
            .is_silent()
    );
    talk.must("undo src/new.ts --yes");
    assert_eq!(talk.read("src/new.ts"), last);
    assert!(
        talk.run("undo package.json --yes")
            .1
            .contains("No copy exists")
    );
    assert!(
        talk.run("undo notes.txt --yes")
            .1
            .contains("Nothing to undo")
    );
}

#[test]
fn json_previews_without_restoring_and_secrets_stay_out_of_the_diff() {
    let scene = Scene::new();
    let talk = Talk::start(&scene, "one");
    talk.program(|| {
        [".env", "notes.txt"]
            .into_iter()
            .for_each(|path| talk.remove(path))
    });
    let result = talk.json("undo");
    assert!(result["restored"].is_null() && talk.read("notes.txt").is_none());
    let notes = &result["changes"][1];
    assert_eq!(
        (&notes["path"], &notes["state"]),
        (&"notes.txt".into(), &"gone".into())
    );
    assert!(
        notes["diff"]
            .as_str()
            .unwrap()
            .contains("+Order more paper.")
    );
    assert!(!result.to_string().contains("made-up-value"));
}

#[test]
fn it_follows_a_renamed_project() {
    let mut scene = Scene::new();
    let talk = Talk::start(&scene, "one");
    talk.write("src/new.ts", &module("a"));
    talk.bash("rm notes.txt", || talk.remove("notes.txt"));
    let (old, new) = (scene.project.clone(), scene.home.join("shop"));
    fs::rename(&old, &new).unwrap();
    scene.project = new;
    let talk = Talk {
        scene: &scene,
        name: "one",
    };
    talk.must("undo --yes");
    assert!(talk.read("notes.txt").is_some() && !old.exists());
    talk.must("rewind --yes");
    assert!(talk.read("src/new.ts").is_none());
}

#[test]
fn a_loss_is_found_from_the_project_that_it_happened_in() {
    let mut scene = Scene::new();
    scene.git("init ../other");
    scene.write("../other/plan.txt", "A plan.\n");
    let talk = Talk::start(&scene, "one");
    talk.bash("cd ../other && rm plan.txt", || {
        talk.remove("../other/plan.txt")
    });
    scene.project = scene.home.join("other");
    let talk = Talk {
        scene: &scene,
        name: "one",
    };
    talk.must("undo --yes");
    assert_eq!(talk.read("plan.txt").unwrap(), "A plan.\n");
}

#[test]
fn it_says_when_another_branch_is_checked_out() {
    let scene = Scene::new();
    let talk = Talk::start(&scene, "one");
    talk.git("reset --hard");
    scene.git("switch feature");
    let (_, printed) = talk.run("undo");
    assert!(
        printed.contains("kept on the branch main, but the branch feature"),
        "{printed}"
    );
}
