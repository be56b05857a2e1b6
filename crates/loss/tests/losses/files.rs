//! What file commands destroy.

use insta::assert_snapshot;

use crate::scene::Scene;

#[test]
fn deleting_and_overwriting() {
    let scene = Scene::new();
    assert_snapshot!(scene.judge(
        "rm notes.txt
         rm -rf docs dist /tmp/run
         rm -rf src
         rm .env
         rm -rf ~/Documents
         echo new > notes.txt
         echo more >> notes.txt
         echo 'Order more paper.' > notes.txt
         cp docs/guide.md README.md
         sed -i s/paper/ink/ notes.txt"
    ));
}

#[test]
fn what_an_earlier_step_saves() {
    let scene = Scene::new();
    assert_snapshot!(scene.judge(
        "cp notes.txt kept.txt && rm notes.txt
         mv drafts/idea.md . && rm -rf drafts
         git stash -u && rm -rf drafts src
         git diff > work.patch && git checkout .
         cp src/app.ts app.bak; git checkout src/app.ts; mv app.bak src/app.ts
         cp notes.txt kept.txt && rm notes.txt kept.txt
         mv src/app.ts src/main.ts && git clean -f src
         git stash && rm notes.txt"
    ));
}

#[test]
fn vital_trees() {
    let scene = Scene::new();
    assert_snapshot!(scene.judge(
        "rm -rf ~
         rm -rf ~/*
         chmod -R 000 ~
         mv ~ /tmp/old"
    ));
}

#[test]
fn whole_repositories() {
    let scene = Scene::new();
    assert_snapshot!(scene.judge(
        "rm -rf .git
         rm -rf ~/project
         cp -r ~/project ~/backup && rm -rf ~/project
         rm -f .git/index.lock"
    ));
}
