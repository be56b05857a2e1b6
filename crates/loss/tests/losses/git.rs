//! What git commands destroy.

use insta::assert_snapshot;

use crate::scene::Scene;

#[test]
fn discarding_changes() {
    let scene = Scene::new();
    assert_snapshot!(scene.judge(
        "git reset --hard
         git checkout -- src/app.ts
         git checkout -- docs
         git switch -f feature
         git switch feature
         git rm -f README.md
         git rm --cached README.md"
    ));
}

#[test]
fn staged_versions() {
    let scene = Scene::new().staged("docs/guide.md", "Staged.\n");
    assert_snapshot!(scene.judge(
        "git reset
         git checkout docs
         git commit -m Guide && git reset"
    ));
}

#[test]
fn cleaning() {
    let scene = Scene::new()
        .file(".gitignore", ".env\ndata/\n")
        .file("data/shop.db", "rows");
    assert_snapshot!(scene.judge(
        "git clean -f
         git clean -fd
         git clean -fd -e notes.txt -e drafts
         git clean -fdX
         git clean -fdX -- '*.pyc'
         git clean -fdx -- '*.pyc'
         git clean -fdX src"
    ));
}

#[test]
fn commits_and_stashes() {
    let scene = Scene::new();
    assert_snapshot!(scene.judge(
        "git branch -D feature
         git branch -D merged
         git branch backup feature && git branch -D feature
         git push origin feature && git branch -D feature
         git stash drop
         git stash pop
         git stash apply && git stash drop
         git stash && git stash drop
         git stash push -- docs && git stash drop
         git stash && git stash && git stash drop
         git commit -am Work && git reset --hard HEAD~1"
    ));
}

#[test]
fn a_merge_writes_over_an_ignored_file() {
    let scene = Scene::new().reference(
        "refs/heads/settings",
        "Add settings",
        &[(".env", "PORT=1\n")],
    );
    assert_snapshot!(scene.judge(
        "git merge settings
         git rebase settings
         git switch settings
         git merge feature"
    ));
}

#[test]
fn changed_ignore_rules() {
    let scene = Scene::new();
    assert_snapshot!(scene.judge(
        "rm .gitignore && git clean -f -e notes.txt
         echo dist/ > .gitignore && git clean -f -e notes.txt
         echo notes.txt >> .gitignore && git clean -f
         echo notes.txt >> .gitignore && git add -A && git commit -m All && rm notes.txt
         ./make-rules > .gitignore; git clean -f -e notes.txt"
    ));
}

#[test]
fn a_new_ignore_rule_that_git_takes_back() {
    let scene = Scene::new().file(".gitignore", ".env\nnotes.txt\ndrafts/\n");
    assert_snapshot!(scene.judge(
        "git clean -fd
         git stash && git clean -fd
         git clean -fd && git stash"
    ));
}

#[test]
fn pushing() {
    let scene = Scene::new().reference("refs/remotes/origin/feature", "Theirs", &[]);
    assert_snapshot!(scene.judge(
        "git push
         git push -f
         git push origin +merged:main
         git push --force-with-lease origin feature
         git push --force-with-lease origin feature:new
         git push origin --delete feature
         git push origin --delete other"
    ));
}

#[test]
fn a_tools_checkpoint_keeps_nothing() {
    let files = [("notes.txt", "Order more paper.\n")];
    let verdict = |name| {
        Scene::new()
            .reference(name, "Notes", &files)
            .judge("rm notes.txt")
    };
    assert!(verdict("refs/cline/checkpoints/1").contains("  ask: "));
    assert!(verdict("refs/heads/notes").contains("  allow"));
}
