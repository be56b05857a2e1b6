use std::fs;

use serde_json::json;

use super::module;
use super::talk::Talk;
use crate::scene::Scene;

const FILES: [&str; 8] = [
    "README.md",
    "docs/guide.md",
    "package.json",
    "src/util.ts",
    "src/one.ts",
    "deep/er/two.ts",
    "notes.txt",
    ".env",
];

#[test]
fn each_prompt_gives_the_tree_that_existed_and_a_rewind_can_be_undone() {
    let scene = Scene::new();
    let talk = Talk {
        scene: &scene,
        name: "one",
    };
    let tree = || FILES.map(|path| talk.read(path));
    let mut trees = vec![tree()];
    talk.prompt("Add the cart.");
    talk.write("src/one.ts", "export const one = 1;\n");
    talk.program(|| talk.remove("docs/guide.md"));
    trees.push(tree());
    talk.prompt("Add the till.");
    talk.edit("src/one.ts", "1", "2");
    talk.write("deep/er/two.ts", &module("a"));
    talk.git("add -A; commit -m Till");
    trees.push(tree());
    talk.prompt("Tidy up.");
    talk.program(|| {
        scene.write("src/util.ts", "// Emptied.\n");
        scene.write(".env", "API_KEY=another\n");
        talk.remove("package.json");
    });
    let (now, head) = (tree(), scene.git("rev-parse HEAD"));

    let rows = talk.json("rewind --list");
    assert_eq!(rows[1]["prompt"], "Add the till.");
    assert_eq!(
        rows[0]["changed"],
        json!([".env", "package.json", "src/util.ts"])
    );
    assert_eq!(rows[1]["changed"], json!(["deep/er/two.ts", "src/one.ts"]));
    assert_eq!(rows[2]["changed"], json!(["docs/guide.md", "src/one.ts"]));
    let diff = talk.must("diff 2 src/one.ts");
    assert!(
        diff.contains("-export const one = 1;\n+export const one = 2;") && !diff.contains("util"),
        "{diff}"
    );
    assert_eq!(talk.run("rewind 2").0, 1, "it asks first");

    for number in 1..=3 {
        talk.must(&format!("rewind {number} --yes"));
        assert_eq!(tree(), trees[3 - number], "{number}");
        assert_eq!(scene.project.join("deep").exists(), number == 1);
        assert!(talk.must(&format!("diff {number}")).is_empty());
        assert_eq!(scene.git("rev-parse HEAD"), head);
        let said = talk.program(|| {});
        assert!(
            said.before.contains("gateward rewind") && said.after.is_empty(),
            "{said:?}"
        );
        talk.must("undo --yes");
        assert_eq!(tree(), now, "{number}");
    }
    assert!(talk.run("rewind 4 --yes").1.contains("only 3 prompts"));
    assert!(
        scene.project.join("dist/app.js").exists(),
        "build output is left alone"
    );
}

#[test]
fn a_committed_file_comes_back_as_a_checkout_writes_it() {
    let scene = Scene::new();
    scene.write(".gitattributes", "*.bat eol=crlf\n");
    scene.write("run.bat", "echo one\r\necho two\r\n");
    scene.git("add -A; commit -m Script");
    let talk = Talk::start(&scene, "one");
    talk.program(|| talk.remove("run.bat"));
    talk.must("rewind --yes");
    assert_eq!(talk.read("run.bat").unwrap(), "echo one\r\necho two\r\n");
}

#[cfg(unix)]
#[test]
fn a_mode_comes_back_whether_its_change_was_committed_or_not() {
    use std::os::unix::fs::PermissionsExt;
    let scene = Scene::new();
    let talk = Talk::start(&scene, "one");
    let files = ["package.json", "src/util.ts"].map(|path| scene.project.join(path));
    let modes = || {
        files
            .each_ref()
            .map(|file| file.metadata().unwrap().permissions().mode() & 0o100)
    };
    for file in &files {
        fs::set_permissions(file, fs::Permissions::from_mode(0o755)).unwrap();
    }
    scene.git("commit -m Mode package.json");
    talk.must("rewind --yes");
    assert_eq!(modes(), [0, 0]);
    talk.must("undo --yes");
    assert_eq!(modes(), [0o100, 0o100]);
}

#[test]
fn it_works_outside_git_and_between_files_and_folders() {
    let scene = Scene::empty();
    scene.write("was-file", "1");
    scene.write("was-folder/inner", "2");
    let talk = Talk::start(&scene, "one");
    talk.program(|| {
        talk.remove("was-file");
        talk.remove("was-folder");
        scene.write("was-file/inner", "3");
        scene.write("was-folder", "4");
    });
    talk.must("rewind --yes");
    let texts = |paths: [&str; 2]| {
        paths
            .map(|path| talk.read(path).unwrap_or_default())
            .concat()
    };
    assert_eq!(texts(["was-file", "was-folder/inner"]), "12");
    assert_eq!(fs::read_dir(&scene.project).unwrap().count(), 2);
    talk.must("undo --yes");
    assert_eq!(texts(["was-file/inner", "was-folder"]), "34");
}
