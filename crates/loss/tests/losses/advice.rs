//! Advice touches only what the step would destroy. The oracle runs it.

use gateward_model::repository::Obstacle;
use insta::assert_snapshot;

use crate::scene::Scene;

#[test]
fn names_stay_words() {
    let scene = Scene::new()
        .file("odd/two words", "text")
        .file("odd/*.md", "text")
        .file("odd/-f", "text")
        .file("odd/it's", "text")
        .file("tick/`", "text");
    assert_snapshot!(scene.judge(
        "rm -rf odd
         rm odd/-f
         rm -rf tick"
    ));
}

#[test]
fn many_files_are_named_by_their_folder() {
    let scene = (0..8).fold(Scene::new(), |scene, number| {
        scene.file(&format!("drafts/{number}.md"), "text")
    });
    assert_snapshot!(scene.judge("rm -rf drafts\ngit clean -fd\nrm drafts/*.md"));
}

#[test]
fn files_are_moved_where_git_would_not_stash_them() {
    let scene = Scene::new()
        .obstacle(Obstacle::IntentToAdd)
        .file("/home/dev/project-kept/old", "text");
    assert_snapshot!(scene.judge(
        "git reset --hard
         rm -rf drafts
         rm ~/Documents/thesis.txt
         rm ~/Documents/*"
    ));
}

#[test]
fn a_tracked_file_that_is_ignored_gets_a_stash_of_its_own() {
    let scene = Scene::new().file(".gitignore", "src/\n");
    assert_snapshot!(scene.judge("rm src/app.ts notes.txt"));
}
