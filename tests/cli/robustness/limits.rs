//! Calls that are past a limit. None of these commands is ever run.

use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use super::{call, is_stop_for};
use crate::scene::Scene;

fn nested(open: &str, core: &str, close: &str, depth: usize) -> String {
    [&open.repeat(depth), core, &close.repeat(depth)].concat()
}

/// Each command must be stopped at `limit`. A build without optimization may run out of time first.
#[track_caller]
fn expect_limit(limit: &str, commands: &[String]) {
    let scene = Scene::empty();
    for command in commands {
        let output = scene.gateward(&["hook"], call(&scene, "Bash", json!({"command": command})));
        assert!(
            is_stop_for(&output, limit) || is_stop_for(&output, "time limit"),
            "{command:.80}: {output:?}"
        );
    }
}

#[test]
fn deep_nesting() {
    let shapes = [
        ("$(echo ", "a", ")"),
        ("\"$(echo ", "a", ")\""),
        ("cat <(", "a", ")"),
        ("( ", "a", " )"),
        ("{ ", "a", "; }"),
        ("if a; then ", "a", "; fi"),
        ("${a:-", "a", "}"),
        ("{a,", "b", "}"),
        ("sudo ", "a", ""),
    ];
    expect_limit(
        "levels of nesting",
        &shapes.map(|(open, core, close)| nested(open, core, close, 20_000)),
    );
}

#[test]
fn the_deepest_text_that_is_parsed_fits_the_stack() {
    let condition = |inside: String| format!("[[ {inside} ]]");
    expect_limit(
        "levels of nesting",
        &[
            condition(nested("( ", "a", " )", 49_000)),
            condition(nested("! ", "a", "", 49_000)),
            condition(nested("( ')' && ", "a", " )", 16_000)),
            condition(nested("! ! ! ! ! ! ! ! ! ( ", "a", " )", 4900)),
            condition(nested("( ", "a", " )", 990)),
            nested("${a:-", "a", "}", 49_000),
            nested("( ", "a", " )", 990),
            "eval ".repeat(200),
            format!("find . {} -delete", nested(r"\( ", "-name a", r" \)", 200)),
        ],
    );
    let scene = Scene::empty();
    assert!(
        !scene
            .bash(&format!("f() {{ {} }}", "a;".repeat(49_000)))
            .stops()
    );
}

#[test]
fn long_commands() {
    expect_limit(
        "1 MiB for a command",
        &[format!("echo {}", "a".repeat(3 << 20))],
    );
    let flat = |separator: &str| format!("true{separator}").repeat(50_001) + "true";
    expect_limit(
        "50000 lines",
        &[
            flat("; "),
            flat("\n"),
            flat(" && "),
            flat(" | "),
            nested("$((", "1", "))", 200_000),
        ],
    );
}

#[test]
fn long_lists_are_no_nesting() {
    let scene = Scene::new();
    let arms = format!("case $(uname) in {} *) LAST;; esac", "a) b;; ".repeat(2000));
    for list in
        ["; ", "\n", " && ", " & "].map(|separator| format!("a{separator}").repeat(2000) + "LAST")
    {
        for command in [&list, &arms] {
            assert!(
                !scene.bash(&command.replace("LAST", "ls")).stops(),
                "{command:.40}"
            );
            assert!(
                scene
                    .bash(&command.replace("LAST", "rm notes.txt"))
                    .text
                    .contains("notes.txt"),
                "{command:.40}"
            );
        }
    }
}

#[test]
fn explosions() {
    let doubled = |start: &str, step: &str| start.to_owned() + &step.repeat(60);
    expect_limit(
        "past the limit of",
        &[
            doubled("echo ", "{a,b}"),
            doubled("echo ", "{1..19999} "),
            format!("echo {{1..19999}}{}", "a".repeat(100_000)),
            doubled("a=a", "; a=$a$a"),
            doubled("a=(a)", "; a=(\"${a[@]}\" \"${a[@]}\")"),
            doubled("set -- a", "; set -- \"$@\" \"$@\""),
            doubled("echo a > f", "; cat f f > g; mv g f"),
            "for a in {1..999}; do for b in {1..999}; do echo $a; done; done".into(),
            "for a in {1..19999}; do echo a line that is added many times >> f.txt; done".into(),
        ],
    );
}

#[test]
fn explosions_in_files_and_edits() {
    let scene = Scene::empty();
    scene.write("a.txt", "a".repeat(1000));
    let edit = json!({"old_string": "a", "new_string": "a".repeat(1000), "replace_all": true});
    let answer = scene.tool(
        "MultiEdit",
        json!({"file_path": "a.txt", "edits": [edit, edit, edit]}),
    );
    assert!(answer.text.contains("256 MiB of text"), "{answer:?}");

    let levels: String = (0..6)
        .map(|level| format!("V{level} = {}\n", format!("$(V{}) ", level + 1).repeat(200)))
        .collect();
    scene.write("Makefile", levels + "all:\n\techo $(V0)\n");
    assert!(is_stop_for(
        &scene.gateward(&["hook"], call(&scene, "Bash", json!({"command": "make"}))),
        "limit"
    ));
    scene.write(
        "Makefile",
        format!("all:\n\techo {}\n", nested("$(wildcard ", "a", ")", 20_000)),
    );
    assert!(is_stop_for(
        &scene.gateward(&["hook"], call(&scene, "Bash", json!({"command": "make"}))),
        "limit"
    ));
}

/// The parser would take years over this.
fn exponential() -> String {
    format!("echo {}", nested("`echo $(", "a", ")`", 200))
}

#[test]
fn slow_text_is_given_up() {
    let scene = Scene::empty();
    let output = scene.gateward(
        &["hook"],
        call(&scene, "Bash", json!({"command": exponential()})),
    );
    assert!(is_stop_for(&output, "limit"), "{output:?}");
}

#[test]
fn check_and_replay_need_no_watchdog() {
    let scene = Scene::empty();
    let checked = scene.gateward(&["check", &exponential()], "");
    assert_eq!(checked.status.code(), Some(3), "{checked:?}");

    let record = |command| {
        let content = json!([{"type": "tool_use", "name": "Bash", "input": {"command": command}}]);
        format!(
            "{}\n",
            json!({"cwd": scene.project, "message": {"content": content}})
        )
    };
    let commands = [
        nested("${a:-", "a", "}", 200_000),
        "a;".repeat(500_000),
        format!("echo {}", "{\"a\"".repeat(9000)),
    ];
    scene.write("talk.jsonl", commands.map(record).concat());
    let replay: Value = serde_json::from_slice(
        &scene
            .gateward(&["replay", "--json", "talk.jsonl"], "")
            .stdout,
    )
    .unwrap();
    assert_eq!(replay["by_rule"], json!({"unexamined": 3}));
}

#[test]
fn link_loops_and_pipes_block_nothing() {
    let scene = Scene::new();
    symlink("loop", scene.project.join("loop")).unwrap();
    symlink("..", scene.project.join("drafts/up")).unwrap();
    assert!(
        scene
            .command("mkfifo")
            .args(["pipe.ts", "pipe.sh", "Makefile", "drafts/.env"])
            .status()
            .unwrap()
            .success()
    );
    scene.expect(
        "allow rm -rf loop/a; cat loop/*; cd loop
         ask   rm -rf drafts
         ask   find -L drafts -name '*.md' -delete
         allow sh pipe.sh; make; sed -i s/a/b/ pipe.ts",
    );
    assert!(
        !scene
            .tool(
                "Edit",
                json!({"file_path": "pipe.ts", "old_string": "a", "new_string": "b"})
            )
            .stops()
    );
    assert!(
        !scene
            .event(json!({"hook_event_name": "UserPromptSubmit", "prompt": "Go."}))
            .stops()
    );
    assert!(
        scene
            .command("mkfifo")
            .arg("gateward.toml")
            .status()
            .unwrap()
            .success()
    );
    scene.expect("ask rm notes.txt");
}
