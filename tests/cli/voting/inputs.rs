use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use super::*;

const EVAL: &str = "export const a = 1;\nexport const b = eval(a);\n";

#[test]
fn each_source_sees_its_own_change() {
    let scene = repository(&[("README.md", "# Shop\n"), (".gitignore", "built.js\n")]);
    scene.git("switch -c topic");
    commit(&scene, "Topic", &[("committed.js", EVAL)]);
    scene.git("switch main");
    commit(&scene, "Elsewhere", &[("main.py", "a = 1\n")]);
    scene.git("switch topic");
    scene.write("staged.js", EVAL);
    scene.git("add staged.js");
    scene.write("new folder/untracked.js", EVAL);
    scene.write("built.js", EVAL);
    assert_eq!(
        vote(&scene, &[]).findings(),
        ["codex-29 new folder/untracked.js:2", "codex-29 staged.js:2"]
    );
    assert_eq!(
        vote(&scene, &["--staged"]).findings(),
        ["codex-29 staged.js:2"]
    );
    for range in ["main..HEAD", "main...topic", "main..", "HEAD"] {
        let voted = vote(&scene, &[range]);
        assert_eq!(
            (voted.code, voted.findings()),
            (3, vec!["codex-29 committed.js:2".to_owned()]),
            "{range}"
        );
        assert_eq!(voted.json["results"][0]["change"]["files"], 1);
    }
}

#[test]
fn a_repository_with_no_commit_yet_is_reviewed() {
    let scene = Scene::empty();
    scene.git("init");
    scene.write("app.js", EVAL);
    assert_eq!(vote(&scene, &[]).findings(), ["codex-29 app.js:2"]);
    scene.git("add .");
    assert_eq!(
        vote(&scene, &["--staged"]).findings(),
        ["codex-29 app.js:2"]
    );
    scene.git("commit -m First");
    assert_eq!(vote(&scene, &["HEAD"]).findings(), ["codex-29 app.js:2"]);
}

#[test]
fn a_renamed_file_and_new_line_endings_bring_no_new_code() {
    let scene = repository(&[("old.js", EVAL), ("same.js", EVAL)]);
    fs::rename(scene.project.join("old.js"), scene.project.join("new.js")).unwrap();
    scene.write("same.js", format!("\u{feff}{}", EVAL.replace('\n', "\r\n")));
    let voted = vote(&scene, &[]);
    assert_eq!((voted.code, voted.findings().len()), (0, 0), "{voted:?}");
    assert_eq!(voted.json["results"][0]["change"]["added"], 0);
}

#[test]
fn what_is_not_read_is_named() {
    let scene = harmless();
    scene.write("logo.png", b"\x89PNG\0\0");
    scene.write("dump.sql", "x".repeat(9 << 20));
    scene.write("../outside.js", EVAL);
    symlink("../outside.js", scene.project.join("link.js")).unwrap();
    let expected = [
        "dump.sql (over 8 MiB)",
        "link.js (a link)",
        "logo.png (binary)",
    ];
    assert_eq!(
        vote(&scene, &[]).json["results"][0]["change"]["unread"],
        serde_json::json!(expected)
    );
    scene.git("add .");
    assert_eq!(
        vote(&scene, &["--staged"]).json["results"][0]["change"]["unread"],
        serde_json::json!(expected)
    );
    scene.git("rm --cached dump.sql; commit -m Assets; clean -f");
    scene.write("logo.png", b"\x89PNG\0\0");
    assert!(vote(&scene, &[]).error.contains("nothing to vote on"));
}

#[test]
fn a_nul_byte_hides_no_source_file() {
    let scene = harmless();
    scene.write("app.js", format!("{EVAL}// \0\n"));
    assert_eq!(vote(&scene, &[]).findings(), ["codex-29 app.js:2"]);
}

#[test]
fn a_patch_is_read_applied_or_not_and_with_no_repository() {
    let scene = with_eval();
    let patch = scene.git("diff");
    assert_eq!(
        vote_on_input(&scene, "--patch", &patch).findings(),
        ["codex-29 app.js:2"]
    );
    scene.git("stash");
    assert_eq!(
        vote_on_input(&scene, "--patch", &patch.replace('\n', "\r\n")).findings(),
        ["codex-29 app.js:2"]
    );
    let far = "--- a/app.js\n+++ b/app.js\n@@ -40,1 +40,2 @@\n const a = 1;\n+eval(a);\n";
    assert_eq!(
        vote_on_input(&Scene::empty(), "--patch", far).findings(),
        ["codex-29 app.js:41"]
    );
}

#[test]
fn bad_input_is_an_error_that_names_the_cause() {
    let scene = repository(&[("a.py", "a = 1\n")]);
    for (voted, cause) in [
        (vote(&scene, &[]), "nothing to vote on"),
        (
            vote(&scene, &["nowhere..HEAD"]),
            "`nowhere` names no commit",
        ),
        (vote(&scene, &["--patch", "missing.diff"]), "missing.diff"),
        (
            vote_on_input(&scene, "--patch", "just words\n"),
            "no unified diff",
        ),
        (
            vote_on_input(
                &scene,
                "--patch",
                "--- a/a\n+++ b/a\n@@ -999999999 +999999999 @@\n-a\n+b\n",
            ),
            "lines apart",
        ),
        (vote(&Scene::empty(), &[]), "no git repository"),
    ] {
        assert!(
            voted.code == 2 && voted.error.contains(cause),
            "{cause}: {voted:?}"
        );
    }
    assert_eq!(vote(&scene, &["--allow-empty"]).code, 0);
}

#[test]
fn the_edge_of_a_shallow_clone_is_not_taken_for_the_first_commit() {
    let mut scene = with_eval();
    commit(&scene, "Second", &[]);
    scene.git(&format!(
        "clone --depth 1 file://{} ../shallow",
        scene.project.display()
    ));
    scene.project = scene.home.join("shallow");
    let voted = vote(&scene, &["HEAD"]);
    assert!(
        voted.code == 2 && voted.error.contains("--unshallow"),
        "{voted:?}"
    );
    scene.write("more.py", "a = 1\n");
    assert_eq!(vote(&scene, &[]).code, 0);
}

#[test]
fn no_program_of_the_repository_runs_and_nothing_in_it_changes() {
    let scene = repository(&[
        ("app.py", "def load_all():\n    pass\n"),
        (".gitattributes", "* diff=spy filter=spy\n"),
    ]);
    let spy = scene.home.join("spy");
    fs::write(&spy, "#!/bin/sh\ntouch \"$HOME/ran\"\n").unwrap();
    fs::set_permissions(&spy, fs::Permissions::from_mode(0o755)).unwrap();
    for key in [
        "diff.external",
        "diff.spy.textconv",
        "filter.spy.clean",
        "core.fsmonitor",
    ] {
        scene.git(&format!("config {key} {}", spy.display()));
    }
    scene.write("app.py", "def load_any():\n    pass\n");
    let index = fs::read(scene.project.join(".git/index")).unwrap();
    assert_eq!(vote(&scene, &[]).code, 0);
    assert!(!scene.home.join("ran").exists());
    assert_eq!(fs::read(scene.project.join(".git/index")).unwrap(), index);
}
