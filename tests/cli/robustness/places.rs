//! Odd folders, names and files. The kinds of checkout are in `loss::places`, and odd homes and disks in `verdicts`.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::process::{Command, Output};

use serde_json::json;

use super::{call, is_stop_for};
use crate::scene::{BINARY, Scene};

/// `command` ends with the binary's name.
fn hook(scene: &Scene, command: &mut Command, line: &str) -> Output {
    let payload = scene.root.path().join("payload.json");
    fs::write(&payload, call(scene, "Bash", json!({"command": line}))).unwrap();
    command
        .arg("hook")
        .stdin(File::open(payload).unwrap())
        .output()
        .unwrap()
}

#[test]
fn no_git() {
    let scene = Scene::empty();
    scene.write("notes.txt", "Order more paper.\n");
    scene.write("node_modules/pad/index.js", "built\n");
    scene.expect("ask rm notes.txt\nask echo a > notes.txt\nallow git reset --hard\nallow rm -rf node_modules absent");
}

#[test]
fn a_project_behind_a_link_and_with_spaces_in_its_name() {
    let mut scene = Scene::new();
    let moved = scene.home.join("My Shop's [1] café");
    fs::rename(&scene.project, &moved).unwrap();
    symlink(&moved, &scene.project).unwrap();
    for project in [scene.project.clone(), moved] {
        scene.project = project;
        scene.write("src/two words.ts", "export {};\n");
        scene.expect(
            r#"ask   rm "src/two words.ts"
               allow rm src/two words.ts
               ask   rm src/two*
               allow format README.md > new && mv new README.md
               ask   rm "$PWD"/notes.*
               allow rm -rf "$PWD/dist" src/util.ts
               ask   find . -name '* *' -print0 | xargs -0 rm
               deny  echo 'let a: any;' >> src/util.ts"#,
        );
    }
}

#[test]
#[cfg_attr(target_os = "macos", ignore = "its file systems refuse such names")]
fn names_and_variables_that_are_not_utf8() {
    let scene = Scene::new();
    let file = scene.project.join(OsStr::from_bytes(b"docs/caf\xe9.txt"));
    fs::write(&file, b"caf\xe9\n").unwrap();
    scene.expect(
        r"ask rm docs/caf*
          ask rm $'docs/caf\xe9.txt'
          ask rm $'docs/caf\351.txt'
          ask git clean -f docs
          ask find docs -name '*.txt' -delete
          ask rm -r docs",
    );
    let mut command = scene.command(BINARY);
    command.env(OsStr::from_bytes(b"\xff"), OsStr::from_bytes(b"\xfe"));
    assert!(is_stop_for(
        &hook(&scene, &mut command, "env; rm docs/*"),
        "docs/caf"
    ));
    fs::remove_file(&file).unwrap();
    assert!(scene.gateward(&["undo", "--yes"], "").status.success());
    assert_eq!(fs::read(file).unwrap(), b"caf\xe9\n");
}

#[test]
fn escapes_spell_the_bytes_of_a_name() {
    let scene = Scene::new();
    scene.write("café.txt", "A menu.\n");
    scene.expect(r"ask rm $'caf\303\251.txt'");
    scene.expect(r"ask rm $'caf\u00e9.txt'");
    scene.expect(r#"ask rm "$(printf 'caf\xc3\xa9.txt')""#);
}

#[test]
fn files_with_crlf_and_a_byte_order_mark() {
    let scene = Scene::new();
    let save =
        |name, text: &str| scene.write(name, format!("\u{feff}{}", text.replace('\n', "\r\n")));
    save("clean.sh", "#!/bin/sh\ncd drafts\nrm idea.md\n");
    save("clean.py", "import os\nos.remove('notes.txt')\n");
    save("Makefile", "clean:\n\trm notes.txt\n");
    save(
        "package.json",
        "{\n\"scripts\": {\"clean\": \"rm notes.txt\"}\n}\n",
    );
    save("drop.sql", "DROP TABLE orders;\n");
    scene.expect("ask ./clean.sh\nask python clean.py\nask make clean\nask npm run clean\nask psql -f drop.sql");
}

#[test]
fn a_folder_that_is_gone() {
    let scene = Scene::new();
    let answer = |command: &str| {
        let (cwd, input) = (
            scene.project.join("gone/deeper"),
            json!({"command": command}),
        );
        scene.event(json!({"hook_event_name": "PreToolUse", "cwd": cwd, "tool_name": "Bash", "tool_input": input}))
    };
    assert!(!answer("ls; rm -rf *").stops());
    assert!(answer("rm ~/project/notes.txt").stops());
}
