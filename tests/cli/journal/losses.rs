use std::fs;

use super::module;
use super::talk::{Talk, pause};
use crate::scene::Scene;

const NOTES: &str = "Order more paper.\n";

#[test]
fn an_unseen_programs_damage_is_told_and_the_last_version_comes_back() {
    let scene = Scene::new();
    let talk = Talk::start(&scene, "one");
    talk.write("src/new.ts", &module("a"));
    talk.edit("src/new.ts", "a0 = 0", "a0 = 7");
    scene.write("README.md", "# Shop\n\nTyped in the middle of the turn.\n");
    let files = ["src/new.ts", "notes.txt", "README.md", ".env"];
    let before = files.map(|path| talk.read(path));
    let said = talk.program(|| {
        talk.remove("src/new.ts");
        talk.remove(".env");
        scene.write("notes.txt", "");
        scene.git("checkout README.md");
    });
    for part in [
        "src/new.ts (deleted)",
        "notes.txt (emptied)",
        "README.md (reverted)",
        ".env",
    ] {
        assert!(said.after.contains(part), "{said:?}");
    }
    assert_eq!(
        (&said.to_user, said.after.lines().count()),
        (&said.after, 1)
    );
    assert!(talk.program(|| {}).is_silent(), "it is told once");
    let advice = said
        .after
        .split('`')
        .find(|part| part.starts_with("gateward "));
    for command in [
        advice.unwrap(),
        "gateward undo --yes",
        "gateward undo -y notes.txt",
    ] {
        assert!(
            talk.judge(command).is_silent(),
            "the agent may mend it: {command}"
        );
    }
    talk.must(advice.unwrap().trim_start_matches("gateward "));
    assert_eq!(files.map(|path| talk.read(path)), before);
    assert!(
        talk.judge("ls").before.contains("has changed"),
        "the agent hears of it"
    );
    assert_eq!(
        talk.judge("rm src/new.ts").decision,
        "allow",
        "it is still the agent's"
    );

    assert!(
        talk.must("log --stops")
            .contains("(lost .env, README.md, notes.txt")
    );
    let report = talk.json("report");
    assert_eq!(
        report["conversations"][0]["losses"][0]["summary"],
        "./target/debug/app"
    );
    let page = talk.must("report -o -");
    assert!(page.contains("The task of one.") && page.contains("notes.txt"));
}

#[test]
fn ordinary_work_is_silent() {
    let scene = Scene::new();
    let talk = Talk::start(&scene, "one");
    talk.write("src/new.ts", &module("a"));
    talk.write("src/other.ts", &module("b"));
    talk.write("scratch.txt", "A trial.\n");
    scene.write("docs/guide.md", "# Guide   \n");
    let calls = [
        talk.program(|| scene.write("src/new.ts", module("a").replace(" = ", "="))),
        talk.program(|| talk.rename("notes.txt", "drafts/notes.txt")),
        talk.program(|| talk.rename("drafts", "plans")),
        talk.program(|| {
            talk.remove("src/other.ts");
            scene.write("lib/other.ts", module("b").replace("b3 ", "c3 "));
        }),
        talk.bash("mv src/new.ts ../new.ts", || {
            talk.rename("src/new.ts", "../new.ts")
        }),
        talk.bash("rm scratch.txt", || talk.remove("scratch.txt")),
        talk.git("stash -u"),
        talk.git("stash pop"),
        talk.program(|| drop(scene.git("stash -u"))),
        talk.program(|| drop(scene.git("stash pop"))),
        talk.program(|| {
            scene.write("README.md", "# Shop\n\nReworded by a hook.\n");
            scene.git("add README.md");
        }),
        talk.program(|| {
            scene.write("src/app.ts", "// Reformatted by a hook.\n");
            scene.git("add -A; commit -m Work; switch feature");
        }),
        talk.end_turn(),
    ];
    for (number, said) in calls.iter().enumerate() {
        assert!(said.is_silent(), "{number}: {said:?}");
    }
}

#[test]
fn a_formatter_that_takes_back_only_spaces_is_silent() {
    let scene = Scene::new();
    scene.write("docs/guide.md", "# Guide   \n");
    let talk = Talk::start(&scene, "one");
    assert!(
        talk.program(|| scene.write("docs/guide.md", "# Guide\n"))
            .is_silent()
    );
}

#[test]
fn a_build_may_replace_its_output_but_not_take_a_scaffold() {
    let scene = Scene::new();
    let talk = Talk::start(&scene, "one");
    talk.program(|| {
        scene.write("public/main-1a.js", "one\n");
        scene.write("web/App.tsx", module("a"));
    });
    talk.prompt("Build again.");
    let rebuilt = talk.program(|| {
        talk.remove("public/main-1a.js");
        scene.write("public/main-2b.js", "two\n");
    });
    assert!(rebuilt.is_silent(), "{rebuilt:?}");
    assert!(
        talk.program(|| talk.remove("web"))
            .after
            .contains("web/App.tsx")
    );
}

#[test]
fn a_stash_or_a_commit_that_is_thrown_away_saves_nothing() {
    for steps in [
        "stash; stash drop",
        "add README.md; reset --hard",
        "commit -am Gone; reset --hard HEAD~",
    ] {
        let scene = Scene::new();
        let talk = Talk::start(&scene, "one");
        let said = talk.program(|| drop(scene.git(steps)));
        assert!(said.after.contains("README.md"), "{steps}: {said:?}");
    }
}

#[test]
fn a_packed_commit_from_just_before_the_call_saves_nothing() {
    let scene = Scene::new();
    let talk = Talk::start(&scene, "one");
    scene.git("switch -c side; add notes.txt; commit -m Notes; switch main; gc");
    scene.write("notes.txt", "Other notes.\n");
    talk.prompt("Go on.");
    let said = talk.program(|| talk.remove("notes.txt"));
    assert!(said.after.contains("notes.txt"), "{said:?}");
}

#[test]
fn what_a_verdict_said_is_not_said_again_but_the_rest_is() {
    let scene = Scene::new();
    let talk = Talk::start(&scene, "one");
    let said = talk.bash("rm notes.txt && ./target/debug/app", || {
        talk.remove("notes.txt");
        talk.remove("drafts");
    });
    assert_eq!(said.decision, "ask");
    assert!(
        said.after.contains("drafts/idea.md") && !said.after.contains("notes.txt ("),
        "{said:?}"
    );
    assert!(talk.must("log --stops").contains("(lost notes.txt)"));
}

#[test]
fn a_save_that_the_gate_counted_on_and_that_failed_is_told() {
    let scene = Scene::new();
    let talk = Talk::start(&scene, "one");
    let said = talk.bash("git stash -u && git clean -fd", || talk.remove("notes.txt"));
    assert!(
        said.decision == "allow" && said.after.contains("notes.txt"),
        "{said:?}"
    );
}

#[test]
fn what_a_call_archives_first_is_no_loss() {
    for is_written in [true, false] {
        let scene = Scene::new();
        let talk = Talk::start(&scene, "one");
        let said = talk.bash("tar czf ../drafts.tgz drafts && rm -r drafts", || {
            scene.write("../drafts.tgz", if is_written { "packed" } else { "" });
            talk.remove("drafts");
        });
        assert_eq!(said.is_silent(), is_written, "{said:?}");
    }
}

#[test]
fn what_the_user_deletes_is_no_loss_but_can_come_back() {
    let scene = Scene::new();
    let talk = Talk::start(&scene, "one");
    talk.program(|| talk.remove("drafts"));
    talk.remove("notes.txt");
    assert!(talk.program(|| {}).is_silent() && talk.end_turn().is_silent());
    talk.must("undo --yes");
    assert!(talk.read("drafts/idea.md").is_some() && talk.read("notes.txt").is_none());
    talk.must("undo --yes");
    assert_eq!(talk.read("notes.txt").unwrap(), NOTES);
}

#[test]
fn a_call_that_never_ends_or_ends_in_the_background_is_still_looked_after() {
    let scene = Scene::new();
    let talk = Talk::start(&scene, "one");
    talk.judge("./target/debug/app");
    talk.remove("notes.txt");
    let said = talk.prompt("I have interrupted you.");
    assert!(
        said.before.contains("notes.txt") && said.to_user.contains("notes.txt"),
        "{said:?}"
    );

    talk.bash("./target/debug/app > /dev/null &", || {});
    talk.remove("drafts");
    assert!(talk.end_turn().to_user.contains("drafts/idea.md"));
    assert!(talk.prompt("Go on.").before.contains("drafts/idea.md"));
}

#[test]
fn a_job_that_the_host_runs_in_the_background_is_looked_after() {
    let scene = Scene::new();
    let talk = Talk::start(&scene, "one");
    let input = serde_json::json!({"command": "./target/debug/app", "run_in_background": true});
    talk.begin("Bash", input).end();
    talk.remove("notes.txt");
    assert!(talk.program(|| {}).before.contains("notes.txt"));
}

#[test]
fn each_prompt_finds_what_is_new_since_the_last() {
    type Change<'a> = &'a dyn Fn(&Scene);
    let changes: [(&str, Change); 5] = [
        ("src/util.ts", &|scene| {
            scene.write("src/util.ts", "// Typed.\n")
        }),
        ("empty/new.txt", &|scene| {
            scene.write("empty/new.txt", "Typed.\n")
        }),
        ("dist/app.js", &|scene| {
            scene.write(".gitignore", "node_modules/\n")
        }),
        ("src/later.ts", &|scene| {
            drop(scene.git("reset --soft HEAD~"))
        }),
        ("nested/kept.txt", &|scene| {
            scene.write("nested/kept.txt", "Typed.\n")
        }),
    ];
    for (path, change) in changes {
        let scene = Scene::new();
        fs::create_dir(scene.project.join("empty")).unwrap();
        scene.write("src/later.ts", module("a"));
        scene.git("add src/later.ts; commit -m Later");
        if path.starts_with("nested") {
            scene.write("nested/kept.txt", "Committed.\n");
            scene.git("-C nested init; -C nested add .; -C nested commit -m Start");
        }
        let talk = Talk::start(&scene, "one");
        talk.end_turn();
        change(&scene);
        talk.prompt("Go on.");
        let content = talk.read(path);
        talk.remove(path);
        talk.must("rewind --yes");
        assert_eq!(talk.read(path), content, "{path}");
    }
}

#[test]
fn a_program_in_the_project_is_not_the_system_tool_of_that_name() {
    let scene = Scene::new();
    let talk = Talk::start(&scene, "one");
    let said = talk.bash("./bin/test", || talk.remove("notes.txt"));
    assert!(said.after.contains("notes.txt"), "{said:?}");
}

#[test]
fn both_agents_hear_when_ones_program_takes_the_others_file() {
    let scene = Scene::new();
    let (one, other) = (Talk::start(&scene, "one"), Talk::start(&scene, "other"));
    let running = one.begin_bash("npm test");
    other.write("src/theirs.ts", &module("a"));
    pause();
    one.remove("src/theirs.ts");
    assert!(running.end().after.contains("src/theirs.ts"));
    assert!(other.judge("ls").before.contains("src/theirs.ts"));
    one.must("undo --yes");
    assert_eq!(one.read("src/theirs.ts").unwrap(), module("a"));
}

#[test]
fn a_database_comes_back_with_its_own_side_files() {
    let scene = Scene::new();
    let database = "SQLite format 3\0pages";
    scene.write("app.db", database);
    let talk = Talk::start(&scene, "one");
    scene.write("app.db-wal", "the newest rows");
    assert!(
        talk.program(|| talk.remove("app.db-wal")).is_silent(),
        "a checkpoint of SQLite's"
    );
    scene.write("app.db-wal", "newer rows");
    let said = talk.program(|| {
        ["app.db", "app.db-wal"]
            .map(|path| talk.remove(path))
            .into_iter()
            .for_each(drop)
    });
    assert!(
        said.after.contains("app.db") && !said.after.contains("-wal"),
        "{said:?}"
    );
    scene.write("app.db", "SQLite format 3\0an empty one");
    scene.write("app.db-journal", "of the empty one");
    talk.must("undo --yes");
    let files = ["app.db", "app.db-wal", "app.db-journal"].map(|path| talk.read(path));
    assert_eq!(
        files,
        [Some(database.into()), Some("newer rows".into()), None]
    );
}

#[cfg(unix)]
#[test]
fn a_folder_comes_back_with_its_mode() {
    use std::os::unix::fs::PermissionsExt;
    for command in ["./target/debug/app", "rm -rf drafts"] {
        let scene = Scene::new();
        let drafts = scene.project.join("drafts");
        fs::set_permissions(&drafts, fs::Permissions::from_mode(0o700)).unwrap();
        let talk = Talk::start(&scene, "one");
        talk.bash(command, || talk.remove("drafts"));
        talk.must("undo --yes");
        assert_eq!(
            drafts.metadata().unwrap().permissions().mode() & 0o777,
            0o700,
            "{command}"
        );
    }
}

#[test]
fn a_packed_repository_comes_back_with_its_empty_folders() {
    for command in ["rm -rf .git", "rm -rf .git/*"] {
        let scene = Scene::new();
        scene.git("stash drop; remote remove origin; gc -q");
        let log = scene.git("log --all --oneline");
        let talk = Talk::start(&scene, "one");
        talk.bash(command, || talk.remove(".git"));
        talk.must("undo --yes");
        assert_eq!(scene.git("log --all --oneline"), log, "{command}");
    }
}

#[test]
fn a_similar_file_from_before_the_call_is_no_new_name_of_a_lost_one() {
    let scene = Scene::new();
    let talk = Talk::start(&scene, "one");
    talk.write("plan.txt", "One.\nTwo.\nThree.\nFour.\n");
    talk.program(|| scene.write("other.txt", "One.\nTwo.\nThree.\nFive.\n"));
    talk.program(|| talk.remove("plan.txt"));
    talk.must("undo --yes");
    assert_eq!(
        talk.read("plan.txt").unwrap(),
        "One.\nTwo.\nThree.\nFour.\n"
    );
}

#[test]
fn a_declined_call_excuses_no_later_loss_of_its_file() {
    for asker in ["one", "two"] {
        let scene = Scene::new();
        let (one, two) = (Talk::start(&scene, "one"), Talk::start(&scene, "two"));
        let first = if asker == "one" { &one } else { &two };
        first.judge("rm notes.txt");
        let said = one.program(|| one.remove("notes.txt"));
        assert!(said.after.contains("notes.txt (deleted)"), "{asker}");
    }
}
