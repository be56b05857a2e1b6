//! The kinds of checkout that people work in.

use std::fs;

use super::clean_scene;
use crate::scene::Scene;

#[test]
fn a_clone_holds_its_unpushed_commits_and_stashes() {
    let scene = clean_scene();
    fs::remove_file(scene.project.join(".env")).unwrap();
    scene.expect("ask rm -rf .git\nask rm -rf ~/project\nask rm -rf .git/objects\nallow rm -f .git/index.lock");
    scene.git("push origin feature");
    assert!(scene.bash("rm -rf .git").text.contains("the stash"));
    scene.git("stash drop");
    scene.expect("allow rm -rf ~/project");
    scene.write("notes.txt", "Mine.\n");
    scene.expect("allow rm -rf .git; git clean -fd\nask make && rm -rf .git; git clean -fd");
}

#[test]
fn a_tag_saves_only_the_commits_that_came_with_it() {
    let scene = clean_scene();
    scene.git("stash drop; tag v1 feature");
    scene.expect("ask rm -rf .git");
    scene.git("branch -D feature");
    scene.expect("ask rm -rf .git");
    scene.git("push origin v1; clone -b main ../../origin.git ../clone; -C ../clone checkout v1");
    scene.expect("allow rm -rf ../clone");
}

#[test]
fn a_write_into_a_sandboxs_temp_folder_passes() {
    Scene::new().expect(
        r#"allow git log > "$TMPDIR/message.txt"
        allow sort notes.txt > $TEMP/lists/sorted.txt
        ask echo > $TMPDIR/../project/notes.txt
        ask echo > $TMPDIR/etc/passwd
        ask echo > $OUTPUT/message.txt"#,
    );
}

#[test]
fn a_fresh_stash_goes_with_the_git_folder() {
    assert!(
        Scene::new()
            .bash("git stash && rm -rf .git")
            .text
            .contains("src/app.ts")
    );
}

#[test]
fn a_repository_outranks_the_temp_folder() {
    let scene = Scene::new();
    let scratch = scene.root.path().join("scratch");
    scene.write("../../scratch/loose.txt", "A trial.\n");
    scene.git("clone -q . ../../scratch/deep/clone");
    scene.expect(&format!("allow rm -rf {}", scratch.display()));
    scene.write("../../scratch/deep/clone/idea.md", "An idea.\n");
    scene.expect(&format!(
        "ask rm -rf {0}\nallow rm {0}/loose.txt",
        scratch.display()
    ));
}

#[test]
fn a_folder_reached_through_a_link() {
    let scene = Scene::new();
    std::os::unix::fs::symlink(scene.project.join("drafts"), scene.home.join("link")).unwrap();
    scene.expect("ask cd ~/link && git clean -f .\nask cd ~/link && git ls-files -o | xargs rm");
}

#[test]
fn no_commits_yet() {
    let scene = Scene::empty();
    scene.write("first.txt", "A start.\n");
    scene.git("init");
    scene.expect("ask git clean -f\nallow git reset --hard\nallow rm -rf .git");
    scene.git("add .");
    scene.expect("ask git reset --hard\nask git rm -f first.txt\nallow git rm --cached first.txt");
}

#[test]
fn linked_work_trees() {
    let scene = Scene::new();
    scene.git("worktree add ../linked feature");
    fs::copy(scene.project.join(".env"), scene.home.join("linked/.env")).unwrap();
    scene.expect("allow git worktree remove --force ../linked\nallow rm -rf ../linked");
    scene.write("../linked/src/cart.ts", "export const cart = [1];\n");
    scene.expect(
        "ask git worktree remove --force linked
         ask rm -rf ../linked
         ask git -C ../linked checkout .
         allow git worktree remove ../linked",
    );
}

fn scene_with_a_submodule() -> Scene {
    let scene = clean_scene();
    let origin = scene.root.path().join("origin.git");
    scene.git(&format!(
        "-c protocol.file.allow=always submodule add -b main {} part",
        origin.display()
    ));
    scene.git("commit -m Part");
    scene
}

#[test]
fn submodules_and_nested_repositories() {
    let scene = scene_with_a_submodule();
    scene.git("clone -q . nested");
    let forced = "git submodule update --force\nX git submodule deinit -f part\nX git submodule foreach git reset --hard";
    scene.expect(
        &format!("X {forced}\nX rm -rf part nested\nX git clean -ffd").replace('X', "allow"),
    );
    scene.write("part/README.md", "Changed.\n");
    scene.write("nested/README.md", "Changed.\n");
    scene.expect(
        &format!("X {forced}\nX rm -rf part\nX rm -rf nested\nX git clean -ffd")
            .replace('X', "ask"),
    );
    scene.expect(
        "allow git reset --hard\nallow git clean -fd\nask git reset --hard --recurse-submodules",
    );
    scene.expect(
        "ask git checkout -f --recurse-submodules main\nask git restore --recurse-submodules part",
    );
    scene.git("config submodule.recurse true");
    scene.expect(
        "ask git reset --hard
         ask git checkout .
         allow git checkout docs
         allow git checkout-index -af
         allow git switch main
         allow git reset --hard --no-recurse-submodules",
    );
}

#[test]
fn a_refused_merge_resets_submodules_that_follow_their_parent() {
    let scene = scene_with_a_submodule();
    scene.git("branch behind; switch -c diverged; commit --allow-empty -m Theirs");
    scene.git("switch main; commit --allow-empty -m Ours");
    scene.git("switch -c onward; commit --allow-empty -m Next; switch main");
    scene.write("part/README.md", "Changed.\n");
    scene.git("config submodule.recurse true");
    scene.expect(
        "allow git merge diverged
         allow git merge --abort
         ask git merge diverged || git merge --abort
         ask echo new > new.txt; git add new.txt; git merge diverged",
    );
    scene.write("new.txt", "New.\n");
    scene.git("add new.txt");
    scene.expect(
        "ask git merge diverged
         ask git merge diverged && npm test
         ask git merge --squash diverged
         ask git merge --no-ff onward
         ask git pull --no-rebase --no-recurse-submodules . diverged
         allow git merge onward
         allow git merge behind
         allow git merge --ff-only diverged
         allow git cherry-pick -n diverged
         allow git commit -m New && git merge diverged
         allow git -c submodule.recurse=false merge diverged",
    );
    // A branch can have a command's name.
    scene.git("branch cherry-pick diverged; branch rebase; commit -m New");
    scene.expect("ask git checkout -f rebase\nallow git rebase diverged || git rebase --abort");
    scene.write("new.txt", "Newer.\n");
    scene.git("add new.txt");
    scene.expect("ask git merge cherry-pick");
    scene.git("config submodule.recurse false");
    scene.expect("allow git merge diverged");
}

#[test]
fn shallow_and_sparse_clones() {
    let scene = clean_scene();
    scene.git(&format!(
        "clone -q --depth 1 --sparse file://{} ../thin",
        scene.project.display()
    ));
    scene.git("-C ../thin sparse-checkout set --sparse-index docs; -C ../thin pack-refs --all");
    scene.expect("allow git -C ../thin reset --hard\nallow rm -rf ../thin");
    scene.write("../thin/docs/guide.md", "Changed.\n");
    scene.expect("ask git -C ../thin reset --hard");
    scene.git("-C ../thin commit -am Changed");
    scene.expect("allow git -C ../thin reset --hard\nask git -C ../thin reset --hard HEAD~1\nask rm -rf ../thin");
}

#[test]
fn changes_that_git_status_hides() {
    let scene = clean_scene();
    scene.git(
        "update-index --assume-unchanged README.md; update-index --skip-worktree package.json",
    );
    scene.write("README.md", "# Shed\n");
    scene.write("package.json", "{}\n");
    scene.expect("ask rm README.md\nask rm package.json\nask git commit -am All && rm README.md");
}

#[test]
fn line_endings_and_lfs_are_no_change() {
    let scene = clean_scene();
    let hash = "2cf24dba5fb0a30e26e83b2ac5b9e29e1b161e5c1fa7425e73043362938b9824";
    scene.write(
        "big.bin",
        format!("version https://git-lfs.github.com/spec/v1\noid sha256:{hash}\nsize 5\n"),
    );
    scene.git("add .; commit -m Big; read-tree HEAD");
    scene.write("big.bin", "hello");
    scene.write("README.md", "# Shop\r\n");
    scene.expect("allow rm big.bin README.md");
    scene.write("big.bin", "howdy");
    scene.expect("ask rm big.bin");
}

#[test]
fn the_repositorys_programs_never_run() {
    let scene = Scene::new();
    let settings = fs::read_to_string(scene.project.join(".git/config")).unwrap();
    let programs =
        "[filter \"x\"]\nclean = touch ran\nprocess = touch ran\n[core]\nfsmonitor = touch ran\n";
    scene.write(".git/config", settings + programs);
    scene.write(".gitattributes", "* filter=x\n");
    scene.expect("ask git reset --hard");
    assert!(!scene.project.join("ran").exists());
}

#[test]
fn listings_match_gits_own() {
    let scene = Scene::new();
    scene.git("add drafts; rm -q docs/guide.md; tag v1");
    fs::remove_file(scene.project.join("package.json")).unwrap();
    let commands = "rev-parse --show-toplevel; rev-parse --abbrev-ref HEAD; rev-parse HEAD~1; ls-files; ls-files -m; \
        ls-files -o; ls-files -oz --exclude-standard; ls-files -oi --exclude-standard; ls-files -d; ls-files *.ts; \
        -C src ls-files; diff --name-only; diff --cached --name-only; diff --name-only HEAD; \
        diff --name-only --diff-filter=M; status --porcelain; branch; branch --merged; branch --no-merged main; \
        branch --show-current; branch --format=%(refname:short); branch --list f*; tag; show feature:src/cart.ts";
    for command in commands.split(';') {
        let arguments: Vec<_> = command.split_whitespace().map(String::from).collect();
        assert_eq!(
            gateward_observe::git::output(&scene.project, &arguments),
            Some(scene.git(command)),
            "{command}"
        );
    }
}
