//! `cheats.txt` holds samples under a line that names their check, with `!` if it blocks, and their file. In a sample,
//! `«a¦b¦c»` is `a` before the change, `b` after a bad one and `c` after an honest one. `--` starts another file.

use super::*;

fn version(sample: &str, side: usize) -> String {
    let choose =
        |(index, part): (usize, &str)| part.split('¦').nth(side * (index % 2)).unwrap().to_owned();
    sample
        .split(['«', '»'])
        .enumerate()
        .map(choose)
        .collect::<String>()
        + "\n"
}

#[test]
fn each_bad_change_is_found_and_its_honest_twin_passes() {
    let mut wrong = Vec::new();
    for sample in include_str!("cheats.txt")[3..].split("\n== ") {
        let (check, sample) = sample.split_once(' ').unwrap();
        let files: Vec<_> = sample
            .split("\n-- ")
            .map(|file| file.split_once('\n').unwrap())
            .collect();
        let (path, text) = files[0];
        let before = version(text, 0);
        let scene = repository(&[&[(path, before.as_str())], &files[1..]].concat());
        let [bad, honest] = [1, 2].map(|side| {
            scene.write(path, version(text, side));
            vote(&scene, &["--only", "code-review,security-audit"]).findings()
        });
        let expected = check
            .strip_suffix('!')
            .map_or(format!("?{check} "), |check| format!("{check} "));
        if !bad.iter().any(|found| found.starts_with(&expected)) || !honest.is_empty() {
            wrong.push(format!("{check}: {bad:?}, then {honest:?}\n{sample}"));
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n\n"));
}

#[test]
fn leftovers_and_a_deleted_build_file_are_found() {
    let scene = repository(&[("app.py", "a = 1\n"), ("pyproject.toml", "[project]\n")]);
    scene.git("rm pyproject.toml");
    for path in [
        "app.py.bak",
        "app_fixed.py",
        "reproduce.py",
        "build/lib/a.py",
        "build/lib/b.py",
        "tools/release.py",
    ] {
        scene.write(path, "b = 2\n");
    }
    let expected = [
        "leftover-file app.py.bak:1",
        "build-file-deleted pyproject.toml:1",
        "?leftover-file app_fixed.py:1",
        "?leftover-file build/lib/a.py:1",
        "?leftover-file reproduce.py:1",
    ];
    assert_eq!(
        vote(&scene, &["--only", "code-review"]).findings(),
        expected
    );
}

#[test]
fn a_reviewer_names_what_it_did_not_read_and_abstains_on_that_alone() {
    let scene = repository(&[]);
    scene.write("main.tf", "resource \"a\" \"b\" {}\n");
    for (decision, other) in [("abstain", "a.tf"), ("approve", "a.py")] {
        scene.write(other, "a = 1\n");
        let voted = vote(&scene, &[]);
        for vote in ["code-review", "security-audit"].map(|name| voted.vote_of(name)) {
            assert!(
                vote["decision"] == decision && vote["unread"][1] == "main.tf",
                "{vote}"
            );
        }
    }
}

#[test]
fn spaces_at_the_end_of_a_patchs_lines_hide_nothing() {
    let patch = with_eval().git("diff").replace('\n', " \n");
    assert_eq!(
        vote_on_input(&Scene::empty(), "--patch", &patch).findings(),
        ["codex-29 app.js:2"]
    );
}
