//! The other ways in which git stores things, and what happens where they can't be read.

use std::fs;

use super::clean_scene;
use crate::scene::Scene;

/// `main`, the unmerged `topic`, a stash, and enough tags and reflog entries to fill several blocks.
fn reftable_scene(hash: &str) -> Scene {
    let scene = Scene::empty();
    scene.write("a.txt", "A start.\n");
    scene.git(&format!(
        "init -b main --ref-format=reftable --object-format={hash}"
    ));
    scene.git("config reftable.blockSize 512; add .; commit -m Start; branch merged; branch gone");
    for number in 0..12 {
        scene.git(&format!(
            "tag -a -m Release release/{number}; switch -q merged; switch -q main"
        ));
    }
    scene.write("a.txt", "A topic.\n");
    scene.git("switch -c topic; commit -am Topic; switch main; pack-refs --all; branch -D gone");
    for text in ["A first try.\n", "A second try.\n"] {
        scene.write("a.txt", text);
        scene.git("stash");
    }
    scene.git("stash drop");
    scene
}

#[test]
fn reftables_are_read() {
    for hash in ["sha1", "sha256"] {
        let scene = reftable_scene(hash);
        scene.expect(
            "allow git reset --hard
             allow git branch -D merged
             allow git stash drop stash@{1}
             allow git checkout -f topic
             ask git branch -D topic
             ask git stash drop
             ask git switch - && git reset --hard HEAD~1
             ask rm -rf .git",
        );
        let commands = "branch; tag; branch --merged; rev-parse topic~1; rev-parse stash@{0}; rev-parse HEAD@{3}; \
            rev-parse --abbrev-ref HEAD; show topic:a.txt";
        for command in commands.split(';') {
            let arguments: Vec<_> = command.split_whitespace().map(String::from).collect();
            let ours = gateward_observe::git::output(&scene.project, &arguments);
            assert_eq!(ours, Some(scene.git(command)), "{command}");
        }
    }
}

#[test]
fn a_linked_work_tree_has_its_own_head_in_a_reftable() {
    let scene = reftable_scene("sha1");
    scene.git("worktree add ../linked topic");
    scene.expect("ask git -C ../linked reset --hard HEAD~1\nallow git -C ../linked reset --hard");
}

#[test]
fn undo_writes_to_a_reftable() {
    let scene = reftable_scene("sha1");
    let refs = || scene.git("for-each-ref refs/heads") + &scene.git("stash list");
    let before = refs();
    assert!(scene.bash("git branch -D topic; git stash clear").stops());
    scene.git("branch -D topic; stash clear");
    assert!(scene.gateward(&["undo", "--yes"], "").status.success());
    assert_eq!(refs(), before);
}

#[test]
fn a_damaged_reftable_is_unknown() {
    let scene = reftable_scene("sha1");
    let list = fs::read_to_string(scene.project.join(".git/reftable/tables.list")).unwrap();
    let table = scene
        .project
        .join(".git/reftable")
        .join(list.lines().next().unwrap());
    let bytes = fs::read(&table).unwrap();
    for length in [0, 30, bytes.len() / 2, bytes.len() - 1] {
        fs::write(&table, &bytes[..length]).unwrap();
        scene.expect("ask git branch -D merged\nallow git log");
    }
}

#[test]
fn what_cannot_be_read_is_asked_about() {
    for (damaged, command, named) in [
        (".git/index", "git checkout -- docs", "git's index"),
        (
            ".git/refs/heads/merged",
            "git branch -D merged",
            "refs/heads/merged",
        ),
        (".git/config", "git reset --hard", "the repository"),
        (".git/config", "rm -rf .git", "the repository"),
    ] {
        let scene = clean_scene();
        scene.write(damaged, "[damaged");
        let answer = scene.bash(command);
        assert!(
            answer.stops() && answer.text.contains(named),
            "{command}: {answer:?}"
        );
        scene.expect("allow git status");
    }
}

#[test]
fn a_damaged_ref_matters_only_to_what_needs_it() {
    let scene = clean_scene();
    scene.write(".git/refs/heads/old", "[damaged");
    scene
        .expect("allow git reset --hard\nallow git branch -D merged\nallow git checkout main/docs");
}

#[test]
fn the_debug_log_shows_what_was_seen_and_what_failed() {
    let scene = Scene::new();
    scene.write(".git/index", "[damaged");
    let log = |level| {
        let mut check = scene.command(crate::scene::BINARY);
        check
            .args(["check", "rm notes.txt"])
            .env("GATEWARD_LOG", level);
        String::from_utf8(check.output().unwrap().stderr).unwrap()
    };
    assert_eq!(log(""), "");
    let log = log("debug");
    assert!(log.contains("unknown: git's index can't be read"), "{log}");
    assert!(
        log.contains("notes.txt would go; owner: User; ask"),
        "{log}"
    );
}

#[test]
fn a_changed_file_outside_the_cone_is_work() {
    for index in ["--sparse-index", "--no-sparse-index"] {
        let scene = clean_scene();
        scene.git(&format!("sparse-checkout set {index} src"));
        scene.expect("allow git reset --hard");
        scene.write("docs/guide.md", "# Guide\n");
        scene.expect("allow git reset --hard\nallow rm -rf docs\nallow git clean -fd");
        scene.write("docs/guide.md", "Changed.\n");
        scene.expect("ask git reset --hard\nask rm -rf docs\nallow git clean -fd");
    }
}

#[test]
fn a_file_under_git_crypt_is_compared_with_its_nonce() {
    let scene = clean_scene();
    // What git-crypt 0.7 makes of the text below with this key.
    let encrypted = b"\0GITCRYPT\0\x0d\x0a\xff\xda\x0e\xf4\xe4\x5e\xe8\x70\x37\xdf\
        \x34\xc8\x50\x84\xe7\x91\x9e\x24\xed\xce\xd0\x72\xab";
    let key = [
        &b"\0GITCRYPTKEY\0\0\0\x02\0\0\0\0\0\0\0\x01\0\0\0\x04\0\0\0\0\0\0\0\x03\0\0\0\x20"[..],
        &[b'a'; 32],
        b"\0\0\0\x05\0\0\0\x40",
        &[b'h'; 64],
        &[0; 4],
    ];
    scene.write("plan.txt", encrypted);
    scene.git("add .; commit -m Plan; read-tree HEAD");
    scene.write("plan.txt", "Open in May.\n");
    scene.expect("ask git checkout plan.txt");
    scene.write(".git/git-crypt/keys/default", key.concat());
    scene.expect("allow git checkout plan.txt");
    scene.write("plan.txt", "Open in Jun.\n");
    scene.expect("ask git checkout plan.txt");
}
