//! The table of failures in docs/settings.md.

use std::fs::{self, Permissions};
use std::io::{Seek, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
use std::os::unix::process::CommandExt;
use std::process::Output;

use serde_json::{Value, json};

use super::snapshot;
use crate::scene::{BINARY, Scene};

const NOBODY: u32 = 65534;

/// Runs the hook as a user whom permissions bind, which root is not.
fn unprivileged(scene: &Scene, event: &Value) -> Output {
    let mut command = scene.command(BINARY);
    if fs::metadata(scene.root.path()).unwrap().uid() == 0 {
        // The build folder may be closed to other users.
        let binary = scene.root.path().join("gateward");
        if !binary.exists() {
            assert!(
                scene
                    .command("cp")
                    .arg(BINARY)
                    .arg(&binary)
                    .status()
                    .unwrap()
                    .success()
            );
        }
        fs::set_permissions(scene.root.path(), Permissions::from_mode(0o755)).unwrap();
        for path in snapshot(&scene.home).keys().chain([&scene.home]) {
            chown(path, Some(NOBODY), Some(NOBODY)).unwrap();
        }
        command = scene.command(binary.to_str().unwrap());
        command.uid(NOBODY).gid(NOBODY);
    }
    let mut payload = tempfile::tempfile().unwrap();
    payload
        .write_all(event.to_string().as_bytes())
        .and_then(|()| payload.rewind())
        .unwrap();
    command.arg("hook").stdin(payload).output().unwrap()
}

fn printed(output: Output) -> String {
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

#[test]
fn invalid_settings_deny_all_but_what_mends_them() {
    let scene = Scene::new();
    scene.write("gateward.toml", "[rules]\nsecret = 'off'\n");
    let answer = scene.bash("ls");
    assert!(
        answer
            .text
            .contains("gateward.toml:2: unknown name `secret`; did you mean `secrets`?"),
        "{answer:?}"
    );
    scene.expect(
        "deny  ls
         allow gateward doctor
         allow gateward doctor 2>&1 | tail -5
         allow gateward init
         allow cargo install --locked --git https://example.com/gateward
         deny  gateward doctor; make
         deny  gateward init > src/util.ts
         allow cat gateward.toml
         ask   sed -i s/secret/secrets/ gateward.toml
         deny  sed -i s/secret/secrets/ gateward.toml src/util.ts",
    );
    let read = |path: &str| {
        scene
            .tool("Read", json!({"file_path": scene.project.join(path)}))
            .decision
    };
    assert_eq!([read("README.md"), read(".env")], ["allow", "ask"]);
    assert_eq!(
        [
            scene.write_tool("gateward.toml", "").decision,
            scene.write_tool("a.txt", "").decision
        ],
        ["ask", "deny"]
    );
    assert!(scene.cursor_denial("1", "ls").is_some());
    assert_eq!(
        scene
            .event(json!({"hook_event_name": "UserPromptSubmit", "prompt": "Go on"}))
            .decision,
        "allow"
    );
    assert_eq!(
        [
            scene.said("log").0,
            scene.said("undo --list").0,
            scene.said("rules").0
        ],
        [0, 0, 2]
    );
}

#[test]
fn a_settings_file_that_is_no_file_is_refused_at_once() {
    let scene = Scene::empty();
    let file = scene.project.join("gateward.toml");
    for (target, cause) in [
        ("/dev/zero", "limit of 1 MiB"),
        (".", "directory"),
        ("gateward.toml", "symbolic links"),
    ] {
        symlink(target, &file).unwrap();
        let answer = scene.bash("ls");
        assert!(
            answer.decision == "deny" && answer.text.contains(cause),
            "{answer:?}"
        );
        fs::remove_file(&file).unwrap();
    }
}

#[test]
fn unreadable_settings_deny_except_on_cursor() {
    for file in ["gateward.toml", "../.config/gateward/config.toml"] {
        let scene = Scene::empty();
        scene.write(file, "");
        fs::set_permissions(scene.project.join(file), Permissions::from_mode(0o200)).unwrap();
        let closed = |event: Value| printed(unprivileged(&scene, &event));
        let reply = closed(scene.delivery("1", "ls"));
        assert!(
            reply.contains("\"deny\"") && reply.contains(".toml can't be read: Permission denied"),
            "{reply}"
        );
        assert!(!closed(scene.cursor_delivery("2", "ls")).contains("deny"));
        assert!(closed(scene.cursor_delivery("3", "rm -rf ~")).contains("destructive-shell"));
    }
}

#[test]
fn verdicts_stand_in_a_read_only_home() {
    let scene = Scene::new();
    fs::set_permissions(&scene.home, Permissions::from_mode(0o555)).unwrap();
    assert_eq!(
        printed(unprivileged(&scene, &scene.delivery("1", "ls"))),
        ""
    );
    let reply = printed(unprivileged(&scene, &scene.delivery("2", "rm notes.txt")));
    assert!(
        reply.contains("\"ask\"") && reply.contains("No copy exists"),
        "{reply}"
    );
    assert!(!scene.state_folder().exists());
    fs::set_permissions(&scene.home, Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn verdicts_stand_without_a_home() {
    let mut scene = Scene::new();
    scene.home = scene.project.join("notes.txt/home");
    scene.expect("allow ls\nask git reset --hard");
    assert!(scene.bash("rm README.md").text.contains("No copy exists"));
}
