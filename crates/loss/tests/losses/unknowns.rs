//! What can't be known is never safe.

use insta::assert_snapshot;

use crate::scene::Scene;

#[test]
fn an_unknown_target_matters_only_near_work() {
    let scene = Scene::new();
    assert_snapshot!(scene.judge(
        "rm -rf \"dist/$(./pick)\"
         rm -rf \"src/$(./pick)\"
         rm -rf \"$(./pick)\""
    ));
}

#[test]
fn a_folder_that_cannot_be_read() {
    let scene = Scene::new()
        .file("pgdata/PG_VERSION", "17")
        .unreadable("pgdata");
    assert_snapshot!(scene.judge(
        "sudo rm -rf pgdata
         sudo git clean -fd -e notes.txt -e drafts
         git clean -f -e notes.txt
         sudo mv pgdata pgdata.old
         git stash && git reset --hard
         git stash -u || git stash drop"
    ));
}

#[test]
fn a_repository_that_cannot_be_read() {
    let scene = Scene::new().damaged("git's index");
    assert_snapshot!(scene.judge(
        "git checkout -- docs
         git branch -D merged
         git status && git commit -am Work"
    ));
}
