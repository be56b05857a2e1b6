use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::MetadataExt;
use std::process::Stdio;

use serde_json::json;

use super::{id_in, snapshot};
use crate::scene::{BINARY, Scene};

fn summaries(scene: &Scene, filters: &str) -> Vec<String> {
    let entries = scene.result_of(&format!("log {filters}"));
    entries
        .as_array()
        .unwrap()
        .iter()
        .map(|entry| entry["summary"].as_str().unwrap().into())
        .collect()
}

#[test]
fn each_call_is_logged_and_can_be_filtered() {
    let scene = Scene::new();
    scene.expect("allow ls\nask rm notes.txt\ndeny rm -rf ~");
    scene.cursor_denial("1", "pwd");
    scene.event(json!({"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": {"command": "ls"}}));
    assert_eq!(
        summaries(&scene, "--here --since 1h"),
        ["ls", "rm notes.txt", "rm -rf ~", "pwd"]
    );
    assert_eq!(summaries(&scene, "-n 1"), ["pwd"]);
    assert_eq!(
        summaries(&scene, "--stops --since 2d"),
        ["rm notes.txt", "rm -rf ~"]
    );
    assert_eq!(
        summaries(&scene, "--decision ask --rule destructive-shell"),
        ["rm notes.txt"]
    );
    assert_eq!(summaries(&scene, "--host cursor"), ["pwd"]);
    assert!(summaries(&scene, "--conversation other").is_empty());
}

#[test]
fn why_gives_the_facts_after_they_have_changed() {
    let scene = Scene::new();
    let answer = scene.bash("git reset --hard");
    scene.git("stash");
    let (code, text) = scene.said(&format!("why {}", &id_in(&answer.text)[..4]));
    assert!(
        code == 0 && text.contains("src/app.ts") && text.contains("gateward undo"),
        "{text}"
    );
    assert_eq!(scene.said("why 0000ffff").0, 2);
}

#[test]
fn the_state_is_private_and_holds_no_secret_of_a_command() {
    let scene = Scene::new();
    let status = scene.git("status --porcelain --ignored");
    scene.bash("API_TOKEN=hunter2 rm notes.txt && psql postgres://app:hunter2@db/shop \x1b[2J");
    for (path, (mode, content)) in snapshot(&scene.state_folder()) {
        assert!(
            mode & 0o077 == 0 && !String::from_utf8_lossy(&content).contains("hunter2"),
            "{path:?}"
        );
    }
    assert_eq!(
        fs::metadata(scene.state_folder()).unwrap().mode() & 0o777,
        0o700
    );
    assert!(!scene.said("why").1.contains('\x1b'));
    assert_eq!(scene.git("status --porcelain --ignored"), status);
}

#[test]
fn follow_shows_calls_as_they_come() {
    let scene = Scene::empty();
    scene.bash("echo first");
    let mut follower = scene
        .command(BINARY)
        .args(["log", "--follow"])
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(follower.stdout.take().unwrap())
        .lines()
        .map(Result::unwrap);
    let first = lines.next();
    scene.bash("echo second");
    let second = lines.next();
    follower.kill().and_then(|()| follower.wait()).unwrap();
    assert!(first.unwrap().ends_with("echo first") && second.unwrap().ends_with("echo second"));
}
