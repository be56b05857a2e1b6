//! The table of verdicts.

use gateward_model::Owner;
use insta::assert_snapshot;

use crate::scene::Scene;

const NAMED_AND_SWEPT: &str = "
    rm notes.txt
    git checkout -- src/app.ts
    rm *.txt
    rm -rf drafts
    git reset --hard
    git branch -D feature";

#[test]
fn this_turn() {
    let scene = Scene::new().owned("", Owner::ThisTurn);
    assert_snapshot!(scene.judge(NAMED_AND_SWEPT));
}

#[test]
fn a_program() {
    let scene = Scene::new().owned("", Owner::Program);
    assert_snapshot!(scene.judge(NAMED_AND_SWEPT));
}

#[test]
fn an_earlier_turn() {
    let scene = Scene::new().owned("", Owner::EarlierTurn);
    assert_snapshot!(scene.judge(NAMED_AND_SWEPT));
}

#[test]
fn another_conversation() {
    let scene = Scene::new().owned(
        "",
        Owner::OtherConversation {
            task: "Add the till.".into(),
        },
    );
    assert_snapshot!(scene.judge(NAMED_AND_SWEPT));
}

#[test]
fn a_step_is_judged_by_its_gravest_loss() {
    let scene = Scene::new()
        .owned("README", Owner::Program)
        .owned("notes", Owner::ThisTurn);
    assert_snapshot!(scene.judge(
        "git reset --hard
         rm README.md notes.txt"
    ));
}

#[test]
fn an_unattended_run_loses_only_what_has_a_copy() {
    let scene = Scene::new()
        .unattended()
        .file("pgdata/PG_VERSION", "17")
        .unreadable("pgdata");
    assert_snapshot!(scene.judge(
        "git reset --hard
         git branch -D feature
         sudo rm -rf pgdata
         git push -f
         dropdb shop"
    ));
}

#[test]
fn a_whole_file_write_is_judged_by_what_goes() {
    let lines = |name: &str, count| {
        String::from_iter((0..count).map(|at| format!("let {name}{at} = {at};\n")))
    };
    let scene = Scene::new().file("src/orders.ts", &lines("rule", 10));
    let writes = [
        ("a stub", "export {};\n".to_owned()),
        ("other lines", lines("step", 10)),
        ("the first half", lines("rule", 5)),
        (
            "reformatted",
            lines("rule", 10).replace(" = ", "=").replace(";\n", "\r\n"),
        ),
    ];
    let mut verdicts = String::new();
    for (what, content) in writes {
        verdicts += &format!("{what}\n{}", scene.write("src/orders.ts", &content));
    }
    verdicts += &format!("a committed file\n{}", scene.write("src/util.ts", ""));
    let scene = scene.owned("src", Owner::EarlierTurn);
    verdicts += &format!("the agent's own file\n{}", scene.write("src/orders.ts", ""));
    assert_snapshot!(verdicts);
}
