//! The hook sees each command, and the test then does the damage itself.

use std::ffi::OsStr;
use std::fs::{self, Permissions};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::json;

use super::{id_in, snapshot};
use crate::scene::Scene;

fn text(scene: &Scene, path: &str) -> String {
    fs::read_to_string(scene.project.join(path)).unwrap_or_default()
}

fn remove(scene: &Scene, path: &str) {
    let path = scene.project.join(path);
    fs::remove_file(&path)
        .or_else(|_| fs::remove_dir_all(&path))
        .unwrap();
}

#[test]
fn a_folder_comes_back_with_its_modes_links_and_odd_names() {
    let scene = Scene::new();
    let drafts = scene.project.join("drafts");
    scene.write("drafts/deep/a b\n.sh", [0, 159, 13, 10]);
    if cfg!(target_os = "linux") {
        fs::write(drafts.join(OsStr::from_bytes(b"caf\xe9")), "Latin-1").unwrap();
    }
    fs::set_permissions(drafts.join("deep/a b\n.sh"), Permissions::from_mode(0o751)).unwrap();
    symlink("nowhere", drafts.join("link")).unwrap();
    let before = snapshot(&drafts);
    assert!(scene.bash("rm -rf drafts").stops());
    assert_eq!(scene.said("undo --yes").0, 1, "nothing is lost yet");
    remove(&scene, "drafts");
    assert_eq!(scene.gateward(&["undo"], "n\n").status.code(), Some(1));
    assert!(!drafts.exists());
    assert!(scene.gateward(&["undo"], "y\n").status.success());
    assert_eq!(snapshot(&drafts), before);
}

#[test]
fn it_takes_the_newest_real_loss_and_keeps_what_it_overwrites() {
    let scene = Scene::new();
    let original = text(&scene, "notes.txt");
    scene.bash("echo new > notes.txt");
    scene.write("notes.txt", "new\n");
    scene.bash("rm -r drafts");
    let result = scene.result_of("undo --yes");
    assert_eq!(text(&scene, "notes.txt"), original);
    assert_eq!(scene.said("undo --yes").0, 1);
    scene.said(&format!(
        "undo --yes {}",
        result["restored"]["displaced"].as_str().unwrap()
    ));
    assert_eq!(text(&scene, "notes.txt"), "new\n");
}

#[test]
fn single_paths_come_back_alone() {
    let scene = Scene::new();
    let answer = scene.bash("rm -r drafts notes.txt README.md");
    ["drafts", "notes.txt", "README.md"]
        .iter()
        .for_each(|path| remove(&scene, path));
    assert_eq!(
        scene
            .said(&format!("undo -y {} drafts/idea.md", id_in(&answer.text)))
            .0,
        0
    );
    assert_eq!(scene.said("undo -y src/../notes.txt").0, 0);
    assert_eq!(
        ["drafts/idea.md", "notes.txt", "README.md"].map(|path| text(&scene, path).is_empty()),
        [false, false, true]
    );
    assert_eq!(
        scene
            .said(&format!("undo -y {} package.json", id_in(&answer.text)))
            .0,
        2
    );
}

#[test]
fn stashes_branches_and_the_index_come_back_after_git_has_pruned_them() {
    let scene = Scene::new();
    scene.git("stash -- README.md; add src/app.ts");
    scene.write("src/app.ts", "// Newer than the staged version.\n");
    let state = || {
        [
            "stash list --format=%H",
            "rev-parse feature",
            "ls-files --stage",
            "diff",
        ]
        .map(|query| scene.git(query))
    };
    let before = state();
    scene.bash("git stash clear; git branch -D feature; git reset --hard");
    scene.git("stash clear; branch -D feature; reset --hard; reflog expire --expire=now --all; gc --prune=now");
    let (code, printed) = scene.said("undo --yes");
    assert_eq!((code, state()), (0, before), "{printed}");
    scene.git("fsck --strict");
}

#[test]
fn a_deleted_project_comes_back_from_outside_it() {
    let mut scene = Scene::new();
    let state = |scene: &Scene| {
        ["status --porcelain", "diff", "log --all --format=%H"].map(|query| scene.git(query))
    };
    let before = (state(&scene), text(&scene, ".env"));
    assert!(scene.bash("rm -rf ~/project").stops());
    remove(&scene, "../project");
    scene.project = scene.home.join("Documents");
    assert_eq!(
        scene.result_of("undo --list")[0]["label"],
        "rm -rf ~/project"
    );
    assert_eq!(scene.said("undo --yes").0, 0);
    scene.project = scene.home.join("project");
    assert_eq!((state(&scene), text(&scene, ".env")), before);
}

#[test]
fn it_finds_what_went_after_the_last_event() {
    let scene = Scene::new();
    let before = snapshot(&scene.project.join("drafts"));
    scene.event(json!({"hook_event_name": "UserPromptSubmit", "prompt": "Tidy up"}));
    remove(&scene, "drafts");
    assert_eq!(scene.result_of("undo --yes")["copy"]["purpose"], "missing");
    assert_eq!(snapshot(&scene.project.join("drafts")), before);
}

#[test]
fn work_too_big_to_keep_is_asked_about_and_said_to_have_no_copy() {
    let scene = Scene::new();
    scene.write("gateward.toml", "store.max_copy_megabytes = 1");
    scene.write("big.txt", "a line\n".repeat(200_000));
    assert_eq!(
        scene
            .write_tool("notes.txt", "Order more paper.\nAnd ink.\n")
            .decision,
        "allow"
    );
    for answer in [
        scene.write_tool("big.txt", "Edited.\n"),
        scene.bash("rm big.txt"),
    ] {
        assert!(
            answer.decision == "ask" && answer.text.contains("No copy exists"),
            "{answer:?}"
        );
        assert!(!answer.text.contains("gateward undo"), "{answer:?}");
    }
    assert!(
        scene
            .bash("rm -r drafts big.txt")
            .text
            .contains("Only a part is kept")
    );
}
