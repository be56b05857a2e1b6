use super::clean_scene;
use crate::scene::Scene;

#[test]
fn discarding_changes() {
    Scene::new().expect(
        "ask git checkout .
         ask git checkout -f
         ask git checkout HEAD src
         ask git checkout --force feature
         ask git checkout -- '*.md'
         ask git -C src checkout app.ts
         ask cd docs && git restore :/
         ask git --work-tree=. --git-dir=.git reset --har
         ask git restore -SW README.md
         ask git restore --source=HEAD~1 src
         ask git switch -f merged
         ask git rm -rf src
         ask git mv -f src/util.ts src/app.ts
         ask git read-tree --reset -u HEAD
         ask git checkout-index -af
         ask git diff --name-only | xargs git checkout --
         ask git checkout -- $(./pick)
         ask git -c alias.wipe='reset --hard' wipe
         allow git checkout -- docs
         allow git checkout -- . ':!README.md' ':!src/app.ts'
         allow cd docs && git checkout .
         allow git checkout feature -- src/cart.ts
         allow git checkout merged
         allow git checkout -b new
         allow git restore --staged .
         allow git reset
         allow git reset --soft HEAD~1
         allow git reset --keep HEAD~1
         allow git rm src/app.ts
         allow git rm -nf src/app.ts
         allow git merge --abort
         allow git reset --hard --help",
    );
}

#[test]
fn a_checkout_by_another_name() {
    Scene::new().expect(
        "ask git diff | git apply -R
         ask git diff -R | git apply
         ask git diff main | patch -R -p1
         ask git apply -R <(git --no-pager diff HEAD -- src)
         allow git diff docs | git apply -R
         allow git diff --cached | git apply -R
         allow git diff merged feature | git apply -R
         allow git diff merged..feature | git apply -R
         allow git diff | git apply -R --check
         ask git archive HEAD | tar -x -C .
         ask git archive feature src | tar xf -
         allow git archive HEAD docs | tar xf -
         allow git archive HEAD | tar -x -C /tmp/export
         allow git archive --prefix=export/ HEAD | tar x",
    );
}

#[test]
fn a_forced_fetch_moves_local_branches() {
    Scene::new().expect(
        "ask git fetch origin main:feature --force
         ask git fetch origin +refs/heads/main:refs/heads/feature
         ask git fetch origin '+refs/heads/*:refs/heads/*'
         allow git fetch origin main:feature
         allow git fetch --force origin main:merged pull/3/head:review
         allow git fetch --depth 1 origin '+refs/heads/*:refs/remotes/origin/*'",
    );
}

#[test]
fn aliases_are_followed() {
    let scene = Scene::new();
    scene.write(
        "../.gitconfig",
        "[alias]\nco = checkout\nnuke = !git clean -fd\nst = status\n",
    );
    scene.expect("ask git co -- .\nask git nuke\nallow git co -- docs\nallow git st");
}

#[test]
fn cleaning() {
    Scene::new().expect(
        "ask git clean -f
         ask git clean -f drafts
         ask git clean -xf -e notes.txt
         ask git -c clean.requireForce=false clean
         allow git clean -f -e notes.txt
         allow git clean -fd -e notes.txt -e drafts
         allow git clean -d
         allow git clean -fdx -n
         allow cd src && git clean -fdx
         allow git clean -fdx dist node_modules",
    );
}

#[test]
fn clean_takes_each_ignored_folder_that_a_pathspec_could_lead_into() {
    let scene = clean_scene();
    scene.write(".git/info/exclude", "data/\n");
    scene.write("data/shop.db", "rows");
    scene.write("data/tools/a.pyc", "code");
    for pathspec in [
        "*.pyc",
        "data/tools",
        "dat",
        "dat/",
        "dx*",
        "src",
        "src/*.pyc",
        ":!.env",
    ] {
        for option in ["-X", "-x"] {
            let listed = scene.git(&format!("clean -nd {option} -- {pathspec}"));
            let command = format!("git clean -fd {option} -- '{pathspec}'");
            assert_eq!(
                scene.bash(&command).stops(),
                listed.contains("data/\n"),
                "{command}"
            );
        }
    }
}

#[test]
fn ignore_rules_count_as_earlier_steps_leave_them() {
    let scene = clean_scene();
    scene.write("docs/.gitignore", "private/\n*.md\n!guide.md\n");
    scene.git("add .; commit -m Rules");
    scene.write("docs/private/plan.txt", "A plan.\n");
    scene.expect(
        "allow git clean -fd
         allow git stash && git reset --hard && git clean -fd
         allow echo '*.bak' >> .gitignore && git clean -fd
         ask rm .gitignore && git clean -fd
         ask git rm docs/.gitignore && git clean -fd
         ask mv docs/.gitignore /tmp && git clean -fd
         ask git switch merged && git clean -fd
         ask echo '!.env' >> .gitignore && git clean -fd
         allow git ls-files -o --exclude-standard | xargs rm -f
         allow git stash; git ls-files -o --exclude-standard | xargs rm -f
         allow echo '*.bak' >> .gitignore; git ls-files -o --exclude-standard | xargs rm -f
         allow git switch -c fresh main; git checkout src; git ls-files -o --exclude-standard | xargs rm -f
         allow if ./check; then git switch merged; else git ls-files -o --exclude-standard | xargs rm -f; fi
         allow git reset --soft merged; git ls-files -o --exclude-standard | xargs rm -f
         ask git switch merged; git ls-files -o --exclude-standard | xargs rm -f
         ask git checkout merged; git ls-files -o --exclude-standard | xargs rm -f
         allow printf '%s\\n' .env private/ dist/ node_modules/ > .gitignore; git ls-files -o --exclude-standard docs | xargs rm -f
         ask rm docs/.gitignore; git ls-files -o --exclude-standard | xargs rm -f",
    );
    scene.write("src/cart.ts", "// Mine.\n");
    scene.expect(
        "allow git merge feature
         ask echo cart.ts >> .gitignore; git merge feature",
    );
}

#[test]
fn a_reset_leaves_no_holder_of_what_an_earlier_step_took_off_the_disk() {
    let scene = clean_scene();
    scene.git("switch feature");
    scene.expect(
        "allow git reset HEAD~1
         allow sed -i s/cart/basket/ src/cart.ts; git reset HEAD~1
         allow rm src/cart.ts; git reset --soft HEAD~1
         ask rm src/cart.ts; git reset HEAD~1
         ask git stash pop; git diff --name-only | xargs rm",
    );
}

#[test]
fn git_mv_stages_no_change() {
    let scene = clean_scene();
    scene.expect("allow git mv src/app.ts docs/; git checkout .");
    scene.write("src/app.ts", "// Mine.\n");
    scene.write("src/new.ts", "// New.\n");
    scene.expect(
        "ask git mv src/app.ts docs/; git checkout .
         ask git mv src/app.ts docs/ && git commit -m Move && git reset --hard
         ask git mv src lib && git commit -am Move && git clean -fd
         allow git mv src/app.ts docs/ && git commit -am Move && git reset --hard
         allow git add -u && git mv src/app.ts docs/ && git checkout .",
    );
}

#[test]
fn git_mv_fails_on_what_it_finds_on_disk() {
    let scene = clean_scene();
    scene.write("src/app.ts", "// Staged.\n");
    scene.git("add .");
    std::fs::remove_file(scene.project.join("src/app.ts")).unwrap();
    scene.expect(
        "ask git mv src/app.ts docs/ || git reset
         ask git mv README.md missing/ || git reset
         ask git mv README.md docs/guide.md || git reset",
    );
}

#[test]
fn what_a_step_finds_to_save_decides_which_commit_or_stash_goes() {
    let scene = clean_scene();
    scene.write("src/app.ts", "// A draft.\n");
    scene.git("stash");
    scene.write("src/app.ts", "// Done.\n");
    scene.git("commit -am Done; config user.email dev@example.com");
    scene.expect(
        "ask git add -A; git commit -m Save; git reset --hard HEAD~1
         ask git commit src -m Save; git reset --hard HEAD~1
         ask echo new > new.md; git stash; git stash drop
         allow echo more >> README.md; git stash; git stash drop
         allow git commit -m Save && git reset --hard HEAD~1
         allow git commit --allow-empty -m Save; git reset --hard HEAD~1",
    );
    scene.write("README.md", "Mine.\n");
    scene.expect(
        "ask cp README.md ../kept.md; git checkout .; cp README.md ../kept.md
         allow cp README.md ../kept.md; cp README.md ../kept.md; git checkout .",
    );
    scene.git("checkout .");
    scene.write("plan.md", "A plan.\n");
    scene.expect(
        "ask git add -A && git stash && git stash drop 'stash@{1}'
         ask git add -A; git commit -m ''; git reset --hard
         ask git add -A; git commit -F missing.txt; git reset --hard
         ask cp -s \"$PWD/plan.md\" link.md; rm plan.md",
    );
}

#[test]
fn a_merge_saves_only_what_it_takes_in_and_may_make_no_commit() {
    let scene = clean_scene();
    scene.git("config user.email dev@example.com");
    scene.write("local.md", "Only on main.\n");
    scene.git("add .; commit -m Local");
    scene.expect(
        "ask git merge merged && git reset --hard HEAD~1
         ask git pull && git reset --hard HEAD~1
         ask git cherry-pick -n feature && git reset --hard HEAD~1
         ask git merge --squash feature; git reset --hard; git branch -D feature
         ask git merge --ff-only feature; git branch -D feature
         ask git merge feature || git merge --abort; git branch -D feature
         allow git merge feature && git reset --hard HEAD~1
         allow git merge --squash feature; git commit -m Squash; git branch -D feature
         allow git merge --ff-only feature && git branch -D feature
         allow git merge feature && git branch -D feature || git merge --abort
         allow git cherry-pick feature && git branch -D feature",
    );
    scene.git("switch feature");
    scene.write("second.md", "More.\n");
    scene.git("add .; commit -m Second; switch main");
    scene.expect(
        "ask git cherry-pick feature && git branch -D feature
         allow git cherry-pick feature~1 feature && git branch -D feature",
    );
}

#[test]
fn after_a_switch_that_fails_a_reset_hits_the_old_branch() {
    let scene = clean_scene();
    scene.git("switch feature");
    scene.expect(
        "ask git switch -c merged; git reset --hard origin/main
         ask git branch merged/old; git reset --hard origin/main
         allow git switch -c merged || git switch merged; git reset --hard origin/main
         allow git checkout main; git reset --hard origin/main",
    );
    scene.git("worktree add ../other main");
    scene.expect(
        "ask git checkout main; git reset --hard origin/main
         allow git checkout main && git reset --hard origin/main",
    );
}

#[test]
fn a_stash_that_is_popped_forgets_what_was_staged() {
    let scene = clean_scene();
    scene.write("src/app.ts", "// A draft.\n");
    scene.git("add .");
    scene.expect("allow git stash && git stash pop");
    scene.write("src/app.ts", "// The next draft.\n");
    scene.expect("allow git stash && npm test; git stash pop");
    std::fs::remove_file(scene.project.join("src/app.ts")).unwrap();
    scene.expect("ask git stash && git stash pop\nallow git stash && git stash apply");
}

#[test]
fn a_popped_stash_brings_files_that_later_steps_can_destroy() {
    let scene = clean_scene();
    scene.write("plans/new.md", "A plan.\n");
    scene.write("docs/guide.md", "Half a chapter.\n");
    scene.git("stash -u");
    scene.expect(
        "allow git stash pop; rm -f src/*.ts
         allow git stash apply; rm -rf plans
         allow rm -rf plans; git stash pop
         ask git stash pop; rm -rf plans
         ask git stash pop; rm -f plans/*.md
         ask git stash pop && echo > plans/new.md
         ask rm docs/*.md; git stash pop; rm -f docs/*.md",
    );
}

#[test]
fn a_move_of_a_tracked_file_can_fail_too() {
    Scene::new().expect(
        "ask git mv src/util.ts docs/ || git reset --hard
         allow git mv src/util.ts docs/ || mv src/util.ts docs/",
    );
}

#[test]
fn the_index_saves_a_deleted_file_only_until_the_deletion_is_staged() {
    let scene = Scene::new();
    scene.git("add notes.txt");
    scene.expect(
        "allow rm notes.txt
         allow sed -i s/paper/ink/ notes.txt; git add notes.txt
         ask rm notes.txt; git add -A
         ask rm notes.txt && git commit -am Tidy",
    );
}

#[test]
fn a_commit_may_fail_where_a_hook_or_no_identity_is_in_the_way() {
    let scene = Scene::new();
    let verdicts = |after_semicolon: &str| {
        scene.expect(&format!(
            "{after_semicolon} git commit -am Work; git reset --hard\nallow git commit -am Work && git reset --hard"
        ));
    };
    verdicts("ask");
    scene.git("config user.email dev@example.com");
    verdicts("allow");
    scene.write(".husky/pre-commit", "npm test\n");
    scene.git("config core.hooksPath .husky");
    verdicts("ask");
}

#[test]
fn a_lease_does_not_protect_what_was_fetched() {
    let scene = clean_scene();
    scene
        .git("switch feature; push -u origin feature; clone -qb feature ../../origin.git ../other");
    scene.git(
        "commit --amend -m Mine; -C ../other commit --allow-empty -m Theirs; -C ../other push",
    );
    scene.expect("allow git push --force-with-lease");
    scene.git("fetch");
    scene.expect("ask git push --force-with-lease\nask git push --force\nallow git rebase origin/feature && git push --force-with-lease");
}

#[test]
fn steps_save_and_expose() {
    Scene::new().expect(
        "allow git stash && git reset --hard
         allow git stash -u && git clean -fd && git stash pop
         allow git commit -am Work && git checkout .
         allow git add -A && git checkout . && git clean -fd
         allow git branch backup feature && git branch -D feature
         allow git push origin feature && git branch -D feature
         allow git merge feature && git branch -D feature
         allow git stash pop
         allow git stash apply && git stash drop
         allow git clone . ../copy && cd ../copy && git reset --hard
         ask git stash && git clean -fd
         ask git stash && git stash drop
         ask git stash pop && git checkout docs
         ask git commit -am Work && git reset --hard HEAD~1
         ask git commit -m Nothing README.md && git reset --hard
         ask git stash && git add -A && git reset --hard",
    );
}

#[test]
fn commits_and_stashes() {
    let scene = clean_scene();
    scene.expect(
        "ask git stash drop
         ask git stash clear
         ask git stash && git stash drop
         ask git reflog expire --expire=now --all
         ask git branch -f feature main
         ask git branch -M merged feature
         ask git checkout -B feature
         ask git update-ref -d refs/heads/feature
         ask git branch | grep -v main | xargs git branch -D
         ask git filter-repo --path src --force
         allow git branch --merged | grep -v main | xargs git branch -D
         allow git branch -d feature
         allow git switch feature && git branch -D feature
         allow git branch -m feature cart
         allow git stash drop stash@{4}
         allow git reset --hard HEAD~1
         allow git gc --prune=now
         allow git rebase -i HEAD~1
         allow git commit --amend --no-edit",
    );
    scene.git("switch feature");
    scene.expect(
        "ask git reset --hard HEAD~1
         ask git reset --hard origin/main
         ask git reset --soft HEAD~1 && git reset --hard
         ask git reset HEAD~1 && rm src/cart.ts
         allow git reset HEAD~1
         allow git reset --soft HEAD~1 && git commit -m Again",
    );
}

#[test]
fn the_reflog_may_be_the_last_holder() {
    let scene = clean_scene();
    scene.git("stash drop");
    scene.expect("allow git reflog expire --expire=now --all");
    scene.git("branch -D feature");
    scene.expect("ask git reflog expire --expire=now --all && git gc --prune=now");
}

#[test]
fn a_squashed_branch_lives_on() {
    let scene = clean_scene();
    scene.git("merge --squash feature; commit -m Squashed");
    scene.write("src/cart.ts", "export const cart = [1];\n");
    scene.git("commit -am Later");
    scene.expect("allow git branch -D feature");
}

#[test]
fn an_applied_stash_may_go() {
    let scene = Scene::new();
    scene.git("stash apply");
    scene.expect(
        "allow git stash drop\nallow git checkout docs\nask git checkout docs; git stash drop",
    );
}

#[test]
fn pushing() {
    let scene = clean_scene();
    scene.expect(
        "allow git push
         allow git push -f origin feature
         allow git push --force --dry-run
         ask git push -f
         ask git push origin +main
         ask git push origin +merged:main
         ask git push --force-with-lease origin merged:main
         ask git push --mirror
         ask git push --prune origin 'refs/heads/*:refs/heads/*'
         ask git push origin :main
         ask git push origin --delete theirs
         ask git push --all --force",
    );
    scene.git("switch feature; push -u origin feature; commit --amend -m Trolley");
    scene.expect(
        "allow git push --force-with-lease\nask git push --force\nallow git push -d origin feature",
    );
    scene.git("switch main; branch -D feature");
    scene.expect("ask git push -d origin feature");
}

#[test]
fn a_push_goes_where_the_settings_send_it() {
    let scene = clean_scene();
    scene.git("tag v1; switch feature");
    scene.expect("allow git push -f\nallow git push -f origin 'refs/tags/*'");
    scene.git("config push.default matching");
    scene.expect("ask git push -f\nask git switch main && git push && git branch -D feature");
    scene.git("config push.default upstream; branch -u origin/main");
    scene.expect("ask git push -f origin feature\nallow git push -f origin HEAD");
    scene.git("config remote.origin.push +refs/heads/*:refs/heads/*");
    scene.expect("ask git push");
    scene.git("config remote.origin.push +refs/heads/*:refs/heads/backup/*");
    scene.expect("allow git push");
}

#[test]
fn a_listing_has_what_earlier_steps_bring_into_it() {
    let scene = Scene::new();
    scene.git("add -A");
    scene.expect(
        "allow git ls-files -o --exclude-standard | xargs rm -f
         ask git reset && git ls-files -o --exclude-standard -z | xargs -0 rm -f
         ask git restore --staged . && cd drafts && git ls-files -o | xargs rm
         allow git reset && git ls-files -o --exclude-standard src | xargs rm -f
         ask git rm -r --cached src && git ls-files -o src | xargs rm
         ask git reset && git status --porcelain | grep '^??' | cut -c4- | xargs rm
         allow git diff --name-only | xargs rm -f
         ask git reset -q && git diff --name-only | xargs git checkout --
         ask git reset -q && git ls-files -m | xargs rm",
    );
}

#[test]
fn a_file_that_is_tracked_again_is_listed_as_changed() {
    let scene = Scene::new();
    scene.git("checkout -q README.md; rm -q --cached src/app.ts");
    scene.expect("allow git diff --name-only | xargs rm -f\nask git reset && git diff --name-only | xargs rm -f");
}

#[test]
fn a_refused_reset_leaves_files_to_the_next_step() {
    let scene = clean_scene();
    scene.write("plan.md", "A first draft.\n");
    scene.git("add plan.md");
    scene.write("plan.md", "A second draft.\n");
    scene.expect("allow git reset --merge\nask git reset --merge; git restore -SW .");
    scene.write("plan.md", "");
    assert!(scene.gateward(&["undo", "--yes"], "").status.success());
    assert_eq!(
        std::fs::read_to_string(scene.project.join("plan.md")).unwrap(),
        "A second draft.\n"
    );
}

#[test]
fn staged_versions() {
    let scene = clean_scene();
    scene.write("docs/guide.md", "Staged.\n");
    scene.git("add docs");
    scene.expect("allow git checkout docs\nallow git reset\nallow rm docs/guide.md\nask git checkout HEAD docs");
    scene.write("docs/guide.md", "# Guide\n");
    scene.expect("ask git reset\nask git restore --staged docs\nallow git checkout docs");
}

#[test]
fn giving_up_a_merge_is_routine() {
    let scene = clean_scene();
    scene.write("src/cart.ts", "export const cart = 0;\n");
    scene.git("add .; commit -m Other");
    let identity = ["-c", "user.name=Dev", "-c", "user.email=dev@example.com"];
    assert!(
        !scene
            .command("git")
            .args(identity)
            .args(["merge", "feature"])
            .output()
            .unwrap()
            .status
            .success()
    );
    scene.expect(
        "allow git merge --abort\nallow git checkout --theirs src/cart.ts\nallow git reset --hard",
    );
    scene.write("src/cart.ts", "export const cart = 'settled by hand';\n");
    scene.expect("allow git merge --abort\nask git reset --hard");
}

#[test]
fn a_switch_overwrites_ignored_files() {
    let scene = clean_scene();
    scene.write(".git/info/exclude", "cart.ts\n");
    scene.write("src/cart.ts", "// mine\n");
    scene.expect("ask git switch feature\nallow git switch merged");
}
