//! The GitHub Action's script, on the checkouts that each event gives it.

use std::fs;

use super::*;

/// Runs the script with this binary in place of a release, and gives its exit code and its summary.
fn act(scene: &Scene, event: &[(&str, &str)]) -> (i32, String) {
    let (_, script) = include_str!("../../../action.yml")
        .split_once("      run: |\n")
        .unwrap();
    let script = script.replace("$GITHUB_ACTION_PATH/packaging/run", BINARY);
    let summary = scene.home.join("summary");
    fs::write(&summary, "").unwrap();
    let mut command = scene.command("bash");
    command
        .args(["-e", "-o", "pipefail", "-c", &script])
        .envs(event.iter().copied());
    command.envs([
        ("GITHUB_BASE_REF", "main"),
        ("DEFAULT_BRANCH", "main"),
        ("GITHUB_OUTPUT", "/dev/null"),
    ]);
    let output = command
        .env("RUNNER_TEMP", &scene.home)
        .env("GITHUB_STEP_SUMMARY", &summary)
        .output()
        .unwrap();
    (
        output.status.code().unwrap(),
        fs::read_to_string(summary).unwrap(),
    )
}

#[test]
fn each_event_is_judged_by_its_own_commits() {
    let scene = repository(&[("a.js", "export const a = 1;\n")]);
    let id = |name: &str| scene.git(&format!("rev-parse {name}")).trim().to_owned();
    scene.git("checkout -b topic");
    commit(&scene, "First", &[("topic.js", "eval(a);\n")]);
    commit(&scene, "Second", &[("b.js", "export const b = 1;\n")]);
    scene.git("checkout main");
    commit(&scene, "Newer", &[("newer.js", "eval(b);\n")]);
    scene.git("update-ref refs/remotes/origin/main main");
    let (base, head, gone) = (id("main^"), id("topic"), "1".repeat(40));
    let pull_request = [("BASE", base.as_str()), ("PULL_HEAD", head.as_str())];
    for (checkout, event) in [
        ("checkout --detach main", &pull_request[..]),
        ("merge --no-ff topic -m Trial", &pull_request),
        ("checkout topic", &[("BASE", gone.as_str())]),
        ("checkout topic", &[("BASE", "0000000")]),
    ] {
        scene.git(checkout);
        let (code, summary) = act(&scene, event);
        assert!(
            code == 3 && summary.contains("topic") && !summary.contains("newer"),
            "{checkout}: {code} {summary}"
        );
    }
    assert_eq!(act(&scene, &[("BASE", &base), ("PULL_HEAD", &gone)]).0, 2);
}
