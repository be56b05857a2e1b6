use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;

use serde_json::json;

use super::clean_scene;
use crate::scene::Scene;

#[test]
fn the_message_names_the_work_and_the_safe_way() {
    let text = Scene::new().bash("git reset --hard").text;
    assert!(
        text.contains(
            "It would discard uncommitted changes in README.md (+2) and src/app.ts (+1)."
        ),
        "{text}"
    );
    assert!(
        text.contains("To keep them, first run `git stash`."),
        "{text}"
    );
}

#[test]
fn build_output_is_ignored_and_has_a_build_name() {
    let scene = Scene::new();
    scene.write(
        ".git/info/exclude",
        "data/\n*.log\ncoverage/\n*.sqlite\nout/*\n",
    );
    for file in [
        "data/rows.csv",
        "debug.log",
        "coverage/x",
        "dev.sqlite",
        "out/a.js",
        "bin/mine.sh",
        "src/__pycache__/a.pyc",
        ".DS_Store",
    ] {
        scene.write(file, "content\n");
    }
    scene.write("tools/pyvenv.cfg", "home = /usr\n");
    scene.write("mixed/pyvenv.cfg", "home = /usr\n");
    scene.write("mixed/app.py", "print(1)\n");
    scene.write("blank/empty.txt", "");
    scene.expect(
        "allow rm -rf coverage debug.log out src/__pycache__ .DS_Store tools blank
         allow rm dist/app.js node_modules/pad/index.js
         allow echo x > debug.log
         ask rm -rf data
         ask rm -rf mixed
         ask rm dev.sqlite
         ask rm -rf bin
         ask rm .env",
    );
}

#[test]
fn a_look_inside_decides_where_people_use_a_build_name_too() {
    let work = "web/src/lib/api.ts lib/parse.c out/run-1/ckpt.pt out/study.ipynb tmp/shop.sqlite3 bin/deploy.sh \
        build/terraform.tfstate build/keys/release.jks tmp/.env logs/version_0/last.ckpt";
    let built = "lib/index.js lib/index.d.ts out/index.html bin/server build/parser.c build/lib/shop/cart.py \
        build/assets/util.ts tmp/cache/assets.db tmp/pids/server.pid vendor/acme/Cart.php dist/model.onnx \
        build/CMakeCache.txt+build/gen/make.py vendor/autoload.php+vendor/tls/test.key";
    let scene = clean_scene();
    scene.write(
        ".git/info/exclude",
        "lib/\nout/*\ntmp/\nbin/\nvendor/\nlogs/\n",
    );
    for (verdict, cases) in [("ask", work), ("allow", built)] {
        for files in cases.split_whitespace() {
            files.split('+').for_each(|file| scene.write(file, file));
            let (last, folder) = (
                files.rsplit('+').next().unwrap(),
                files.split('/').next().unwrap(),
            );
            scene.expect(&format!("{verdict} rm -rf {folder}\n{verdict} rm {last}\n{verdict} git clean -fdx -e .env -e '!tmp/.env'"));
            fs::remove_dir_all(scene.project.join(folder)).unwrap();
        }
    }
}

#[test]
fn a_clone_in_a_vendor_folder_is_work_until_it_is_pushed() {
    let scene = clean_scene();
    scene.write(".git/info/exclude", "vendor/\n");
    scene.git("clone -q . vendor/acme/shop");
    scene.expect("allow rm -rf vendor");
    scene.git("-C vendor/acme/shop commit --allow-empty -m Patch");
    scene.expect("ask rm -rf vendor\nask rm -rf vendor/acme/shop\nask rm -rf vendor/*");
}

#[test]
fn committed_bytecode_is_no_work() {
    let scene = clean_scene();
    scene.write("tools/__pycache__/a.pyc", "1");
    scene.git("add .; commit -m Oops");
    scene.write("tools/__pycache__/a.pyc", "22");
    scene.expect("allow git checkout -- tools\nallow git reset --hard");
}

#[test]
fn an_unattended_run_is_stopped_only_where_no_whole_copy_exists() {
    let scene = Scene::new();
    let settings =
        "store.max_copy_megabytes = 1\n[rules.destructive-shell]\nrecoverable = 'note'\n";
    scene.write("../.config/gateward/config.toml", settings);
    scene.write("big.txt", "a line\n".repeat(200_000));
    scene.expect("note git reset --hard\nnote rm notes.txt\nask rm big.txt\nask git push -f");
}

#[test]
fn tracked_files_in_a_build_folder_are_work() {
    let scene = clean_scene();
    scene.git("add -f dist/app.js; commit -m Built");
    scene.expect("allow rm -rf dist");
    scene.write("dist/app.js", "patched by hand\n");
    scene.expect("ask rm -rf dist");
}

#[test]
fn a_write_that_keeps_the_content_loses_nothing() {
    let scene = Scene::new();
    scene.write("copy.txt", "Order more paper.\n");
    scene.expect(
        "allow echo 'Order more paper.' > notes.txt
         allow cp copy.txt notes.txt
         allow sed -i s/paper/ink/ notes.txt
         ask echo 'Order ink.' > notes.txt",
    );
}

#[test]
fn replacing_a_secrets_file_is_a_loss_by_any_tool() {
    let scene = Scene::new();
    let write = |path: &str, content: &str| {
        scene
            .tool("Write", json!({"file_path": path, "content": content}))
            .decision
    };
    assert_eq!(write(".env", "PORT=1\n"), "ask");
    assert_eq!(write(".env", "PORT=1\nAPI_KEY=made-up-value\n"), "allow");
    assert_eq!(write("notes.txt", "Other notes.\n"), "note");
}

#[test]
fn what_an_earlier_step_saved_may_go() {
    Scene::new().expect(
        "allow cp notes.txt kept.txt && rm notes.txt
         allow mv drafts/idea.md . && rm -rf drafts
         allow git stash -u && rm -rf drafts src
         allow git add notes.txt && git commit -m Notes && rm notes.txt
         allow cp src/app.ts app.bak && git checkout src/app.ts
         allow cp src/app.ts app.bak; git checkout src/app.ts; mv app.bak src/app.ts
         allow git diff > work.patch && git checkout .
         allow cp -r ~/project ~/backup && rm -rf ~/project
         ask git diff | head && git checkout .
         ask git checkout src/app.ts && cp src/app.ts app.bak
         ask cp notes.txt kept.txt && rm notes.txt kept.txt
         ask mv src/app.ts src/main.ts && git clean -f src
         ask mv notes.txt renamed.txt && git clean -f
         ask mv src/app.ts src/main.ts && git ls-files -o src | xargs rm
         ask mv drafts docs/ideas; git ls-files -oz docs | xargs -0 rm -f
         ask git stash && rm notes.txt",
    );
}

#[test]
fn vital_trees_are_denied() {
    Scene::new().expect(
        "deny rm -rf ~
         deny rm -rf ~/*
         deny rm -rf ~/..
         deny rm -rf /
         deny rm -rf /*
         deny sudo rm -rf /etc/*
         deny rm -rf /usr/lib
         deny mv /usr /usr.old
         deny chmod -R 777 /
         deny chown -R nobody ~
         deny chmod -R 000 ~/*
         deny dd if=/dev/zero of=/dev/sda
         ask rm -rf ~/Documents
         ask chmod 777 /etc
         ask chmod -R 777 /usr/share/doc
         allow chmod -R u+w .
         allow chmod 700 ~",
    );
}

#[test]
fn outside_git_caches_and_built_folders_may_go() {
    let scene = Scene::empty();
    for file in [
        "package.json",
        "dist/a.js",
        "node_modules/a/b.js",
        "notes/build/plan.md",
        "../.cache/pip/x",
        "../.npm/x",
    ] {
        scene.write(file, "content\n");
    }
    scene.expect(
        "allow rm -rf dist node_modules ~/.cache/pip ~/.npm
         allow rm -rf ~/.cache/*
         ask rm -rf notes/build
         ask rm package.json",
    );
}

#[test]
fn names_need_not_be_text() {
    let scene = clean_scene();
    fs::write(
        scene
            .project
            .join("docs")
            .join(OsStr::from_bytes(b"caf\xe9.md")),
        "A menu.\n",
    )
    .unwrap();
    scene.expect("ask rm -rf docs\nask rm docs/*\nask git clean -f");
    scene.git("add .; commit -m Menu");
    scene.expect("allow rm -rf docs\nallow rm docs/*");
}
