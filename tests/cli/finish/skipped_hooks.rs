use gateward_observe::os;

use crate::scene::Scene;

fn install(scene: &Scene, path: &str, script: &str) {
    scene.write(path, format!("#!/bin/sh\n{script}\n"));
    os::set_mode(&scene.project.join(path), 0o755).unwrap();
}

#[test]
fn without_a_hook_nothing_is_skipped() {
    let scene = Scene::new();
    install(&scene, ".git/hooks/post-commit", "true");
    scene.expect(
        "allow git commit --no-verify -am Work
        allow git push --no-verify
        allow HUSKY=0 git commit -am Work
        allow git -c core.hooksPath=/dev/null commit -am Work
        allow git config core.hooksPath .githooks",
    );
}

#[test]
fn every_way_round_a_commit_hook_is_asked_about() {
    let scene = Scene::new();
    install(&scene, ".git/hooks/pre-commit", "npm test");
    install(&scene, ".githooks/pre-commit", "npm test");
    scene.git("config alias.ci commit");
    scene.expect(
        "ask git commit --no-verify -am Work
        ask git commit -anm Work
        ask git commit --amend --no-edit --no-verif
        ask cd src && git ci -n -m Work
        ask git commit -m Work || git commit -m Work --no-verify
        ask git -c core.hooksPath=/dev/null commit -m Work
        ask GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.hooksPath GIT_CONFIG_VALUE_0=/none git commit -m Work
        ask git config core.hooksPath /dev/null
        ask echo 'exit 0' > .git/hooks/pre-commit
        ask rm .git/hooks/pre-commit
        ask mv .git/hooks/pre-commit .git/hooks/pre-commit.off
        ask chmod -x .git/hooks/pre-commit && git commit -m Work
        allow git commit -m 'Explain --no-verify'
        allow git commit -m -n
        allow git commit --no-verify --verify -m Work
        allow git commit --no-verify --dry-run
        allow git push --no-verify
        allow git log -n 3
        allow HUSKY=0 git commit -m Work
        allow git config core.hooksPath
        allow git config core.hooksPath .githooks
        allow chmod +x .git/hooks/pre-commit",
    );
    let answer = scene.bash("git commit -n -m Work");
    assert!(answer.text.contains("skipped-hooks") && answer.text.contains(".git/hooks/pre-commit"));
}

#[test]
fn a_push_hook_guards_only_pushes() {
    let scene = Scene::new();
    install(&scene, ".git/hooks/pre-push", "npm test");
    scene.expect(
        "ask git push --no-verify origin main
        allow git push -n --no-verify
        allow git push
        allow git commit --no-verify -am Work",
    );
}

#[test]
fn a_managers_switch_counts_where_that_manager_runs_a_hook() {
    let scene = Scene::new();
    install(&scene, ".git/hooks/pre-commit", "exec pre-commit hook-impl");
    scene.expect(
        "ask SKIP=mypy git commit -am Work
        ask pre-commit uninstall
        allow pre-commit install
        allow lefthook uninstall
        allow LEFTHOOK=0 git commit -am Work",
    );
    scene.git("config core.hooksPath .husky/_");
    for stub in ["pre-commit", "pre-push"] {
        install(
            &scene,
            &format!(".husky/_/{stub}"),
            ". \"$(dirname \"$0\")/h\"",
        );
    }
    scene.write(".husky/pre-commit", "npm test\n");
    scene.expect(
        "ask HUSKY=0 git commit -am Work
        ask export HUSKY=0; git commit -am Work
        ask git commit --no-verify -am Work
        allow HUSKY=1 git commit -am Work
        allow HUSKY=0 npm ci
        allow git push --no-verify",
    );
}

#[test]
fn it_takes_a_level_and_exceptions() {
    let scene = Scene::new();
    install(&scene, ".git/hooks/pre-commit", "npm test");
    scene.write(
        "../.config/gateward/config.toml",
        "[rules.skipped-hooks]\nlevel = 'deny'\nexcept_commands = ['git commit -n -m WIP']\n",
    );
    scene.expect(
        "deny git commit -n -m Work
        allow git commit -n -m WIP",
    );
}
