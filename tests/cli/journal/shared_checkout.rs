use super::module;
use super::talk::Talk;
use crate::scene::Scene;

fn committed_scene() -> Scene {
    let scene = Scene::new();
    scene.git("add -A; commit -m All; stash clear");
    scene
}

#[test]
fn git_asks_before_it_takes_a_running_conversations_files() {
    let scene = committed_scene();
    let (one, other) = (Talk::start(&scene, "one"), Talk::start(&scene, "other"));
    one.write("src/mine.ts", &module("a"));
    other.edit("src/util.ts", "twice", "double");
    other.write("src/theirs.ts", &module("b"));
    let taking = [
        "git stash",
        "git stash push -u src",
        "git add -A && git commit -m Work",
        "git commit -am Work",
        "git commit -m Work src",
        "git switch feature",
        "git checkout feature",
        "git checkout -b trial",
    ];
    for command in taking {
        let said = one.judge(command);
        assert_eq!(said.decision, "ask", "{command}");
        assert!(
            said.before.contains("The task of other.") && said.before.contains("src/util.ts"),
            "{said:?}"
        );
    }
    for command in [
        "git add src/mine.ts && git commit -m Work -- src/mine.ts",
        "git add src/mine.ts && git commit -m Work",
        "git add -A && git restore --staged src/util.ts src/theirs.ts && git commit -m Work",
        "git stash push -u -- src/mine.ts",
        "git switch main",
        "git worktree add ../trial feature",
    ] {
        assert!(one.judge(command).is_silent(), "{command}");
    }
    scene.git("add src/theirs.ts");
    assert_eq!(one.judge("git commit -m Work").decision, "ask");
    other.end_turn();
    for command in taking {
        assert!(
            one.judge(command).is_silent(),
            "its turn is over: {command}"
        );
    }
}

#[test]
fn anothers_stash_is_not_popped() {
    let scene = committed_scene();
    scene.git("worktree add ../other feature");
    let there = Scene {
        project: scene.home.join("other"),
        home: scene.home.clone(),
        ..Scene::empty()
    };
    let (one, other) = (Talk::start(&scene, "one"), Talk::start(&there, "other"));
    other.edit("src/cart.ts", "cart", "basket");
    other.git("stash");
    assert!(other.judge("git stash pop").is_silent());
    other.end_turn();
    for command in [
        "git stash pop",
        "git stash apply",
        "git stash && npm test; git stash pop",
    ] {
        let said = one.judge(command);
        assert!(
            said.decision == "ask" && said.before.contains("The task of other."),
            "{command}: {said:?}"
        );
    }
    one.edit("src/util.ts", "twice", "double");
    assert!(
        one.judge("git stash && npm test; git stash pop")
            .is_silent()
    );
    one.git("stash");
    assert!(one.judge("git stash pop").is_silent());
    assert_eq!(one.judge("git stash pop 'stash@{1}'").decision, "ask");
}
