use std::fs::{self, File};
use std::os::fd::FromRawFd;
use std::ptr::null_mut;

use super::id_in;
use crate::scene::{BINARY, Scene};

#[allow(unsafe_code, reason = "only libc makes a terminal")]
pub fn approve_in_a_terminal(scene: &Scene, id: &str) -> bool {
    let (mut keyboard, mut terminal) = (0, 0);
    // SAFETY: the call fills in two new descriptors, and each gets one owner.
    let (_keyboard, terminal) = unsafe {
        assert_eq!(
            libc::openpty(
                &mut keyboard,
                &mut terminal,
                null_mut(),
                null_mut(),
                null_mut()
            ),
            0
        );
        (File::from_raw_fd(keyboard), File::from_raw_fd(terminal))
    };
    scene
        .command(BINARY)
        .args(["approve", id])
        .stdin(terminal)
        .output()
        .unwrap()
        .status
        .success()
}

#[test]
fn an_approval_lets_that_exact_call_through_once_with_a_copy() {
    let scene = Scene::new();
    let reason = scene.cursor_denial("1", "rm notes.txt").unwrap();
    assert!(approve_in_a_terminal(&scene, id_in(&reason)));
    assert!(scene.cursor_denial("2", "rm notes.txt README.md").is_some());
    assert_eq!(scene.cursor_denial("3", "rm notes.txt"), None);
    assert_eq!(
        scene.event(scene.delivery("3", "rm notes.txt")).decision,
        "allow",
        "a second delivery"
    );
    assert!(scene.cursor_denial("4", "rm notes.txt").is_some());

    fs::remove_file(scene.project.join("notes.txt")).unwrap();
    assert_eq!(scene.said("undo --yes").0, 0);
    let log = scene.result_of("log");
    assert_eq!(
        (log[1]["kind"].as_str(), log[3]["approved"].as_bool()),
        (Some("approval"), Some(true)),
        "{log}"
    );
}

#[test]
fn an_approved_deny_still_gets_the_copy_that_a_later_rule_wants() {
    let scene = Scene::new();
    let command = "echo 'let a: any' > src/app.ts";
    assert!(approve_in_a_terminal(
        &scene,
        id_in(&scene.bash(command).text)
    ));
    assert_eq!(scene.bash(command).decision, "allow");
    assert_eq!(scene.result_of("undo --list")[0]["label"], command);
}

#[test]
fn an_approval_needs_a_terminal_and_a_stop_and_expires() {
    let scene = Scene::new();
    let answer = scene.bash("rm notes.txt");
    let (code, text) = scene.said(&format!("approve {}", id_in(&answer.text)));
    assert!(code == 2 && text.contains("terminal"), "{text}");
    assert!(!approve_in_a_terminal(&scene, "0000ffff"));
    assert!(scene.bash("rm notes.txt").stops());

    assert!(approve_in_a_terminal(&scene, id_in(&answer.text)));
    let file = scene.state_folder().join("approvals.v1.json");
    let mut approvals: serde_json::Value =
        serde_json::from_slice(&fs::read(&file).unwrap()).unwrap();
    approvals[0]["expires"] = "2020-01-01T00:00:00Z".into();
    fs::write(file, approvals.to_string()).unwrap();
    assert!(scene.bash("rm notes.txt").stops());
}
