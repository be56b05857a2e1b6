//! The verdict is for the worst way that a call can go.

use gateward_model::repository::Obstacle;
use insta::assert_snapshot;

use crate::scene::Scene;

#[test]
fn either_branch() {
    let scene = Scene::new();
    assert_snapshot!(scene.judge(
        "npm test && git commit -am ok || git checkout -- .
         git commit -am ok || git checkout -- .
         npm test && git stash; git reset --hard
         if npm test; then mv notes.txt old.txt; else rm notes.txt; fi
         npm test && cp notes.txt old.txt; rm notes.txt
         git add -A && git commit -m ok && git reset --hard
         npm test && git stash && git reset --hard
         if npm test; then git commit -am ok; else git stash; fi; git reset --hard
         git stash || true; git reset --hard
         git stash || exit 1; git reset --hard"
    ));
}

#[test]
fn steps_that_git_can_be_seen_to_refuse() {
    let scene = Scene::new();
    assert_snapshot!(scene.judge(
        "git mv notes.txt docs/; rm notes.txt
         git mv src/app.ts docs/; rm -rf src
         git stash push -- src/app.ts notes.txt; git checkout src
         git add src missing.ts; git checkout src
         git commit -a; git reset --hard
         git push nowhere feature; git branch -D feature
         git push origin feature; git branch -D feature
         git commit -am Work; git reset --hard"
    ));
}

#[test]
fn a_refused_switch_leaves_the_next_step_on_the_old_branch() {
    let scene = Scene::new()
        .reference("refs/heads/docs", "Docs", &[("README.md", "# Docs\n")])
        .reference("refs/heads/main", "Mine", &[]);
    assert_snapshot!(scene.judge(
        "git switch docs; git reset --hard origin/main
         git switch -C feature docs
         git stash && git switch -C feature docs"
    ));
}

#[test]
fn a_test_of_gits_state_ends_as_that_state_says() {
    assert_snapshot!(Scene::new().judge(
        "git diff --quiet || git stash; git reset --hard
         git diff --quiet && git reset --hard
         git diff --quiet || git reset --hard
         git diff --cached --quiet || git stash; git reset --hard
         git stash; git diff --quiet && rm notes.txt"
    ));
}

#[test]
fn a_step_that_nothing_can_be_seen_to_stop_leads_on_to_the_save() {
    assert_snapshot!(Scene::new().judge(
        "git add -A && git commit -m Work; git reset --hard
         git switch -c work && git commit -am Work; git reset --hard
         git commit -am Work && git stash -u; git clean -fd
         git commit -m Nothing && git stash; git reset --hard
         git switch -c feature && git commit -am Work; git reset --hard
         git add .env && git stash; git reset --hard
         git fetch && git stash; git reset --hard
         git add ../Documents; git checkout ."
    ));
}

#[test]
fn a_hook_may_refuse_a_commit() {
    let scene = Scene::new().obstacle(Obstacle::CommitHook);
    assert_snapshot!(scene.judge(
        "git commit -am Work; git reset --hard
         git commit -am Work && git reset --hard
         git commit --no-verify -am Work; git reset --hard
         git commit -am Work; git stash; git reset --hard"
    ));
}

#[test]
fn a_commit_needs_an_identity() {
    let scene = Scene::new().obstacle(Obstacle::NoIdentity);
    assert_snapshot!(scene.judge(
        "git commit -am Work; git reset --hard
         git -c user.email=dev@example.com commit -am Work; git reset --hard
         git stash; git reset --hard"
    ));
}

#[test]
fn a_locked_index_saves_nothing() {
    let scene = Scene::new().obstacle(Obstacle::IndexLock);
    assert_snapshot!(scene.judge(
        "git stash -u; rm notes.txt
         git stash -u && rm notes.txt"
    ));
}

#[test]
fn a_save_on_one_of_very_many_ways_does_not_count() {
    let conditions = (0..40).map(|number| format!("./check {number} && git add {number}; "));
    let conditions = String::from_iter(conditions);
    let judge = |rest| Scene::new().judge(&format!("{conditions}{rest}"));
    assert!(judge("npm test && git stash; git reset --hard").contains("  ask: "));
    assert!(judge("git stash; git reset --hard").contains("  allow"));
}
