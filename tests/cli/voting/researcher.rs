use super::*;

fn research(scene: &Scene) -> Vec<String> {
    vote(scene, &["--only", "researcher"]).findings()
}

#[test]
fn a_companion_that_was_left_behind_is_named() {
    let scene = repository(&[]);
    for round in 1..=10 {
        let text = format!("version {round}\n");
        commit(
            &scene,
            "Both",
            &[("schema.sql", &text), ("model.txt", &text)],
        );
        scene.write("schema.sql", "alone\n");
        let expected: &[&str] = match round {
            ..4 => &[],
            _ => &["?missing-companion schema.sql:1"],
        };
        assert_eq!(research(&scene), expected, "after {round} commits");
    }
    scene.write("model.txt", "too\n");
    assert_eq!(research(&scene), [""; 0]);
}

#[test]
fn reverted_code_is_recognised() {
    let (plain, cached) = (
        "def get(key):\n    return db[key]\n",
        "@functools.cache\ndef get(key):\n    return db[key]\n",
    );
    let scene = repository(&[("store.py", plain)]);
    commit(&scene, "Cache", &[("store.py", cached)]);
    scene.git("revert --no-edit HEAD");
    scene.write("store.py", cached);
    assert_eq!(research(&scene), ["reverted-before store.py:1"]);
    scene.write("store.py", format!("{plain}LIMIT_OF_KEYS = 3\n"));
    assert_eq!(research(&scene), [""; 0]);
}

#[test]
fn a_removed_name_that_is_still_used_needs_revision() {
    for (path, before, user, text, expected) in [
        (
            "shop/util.py",
            "def total():\n    pass\n",
            "app.py",
            "from shop.util import (\n    total,\n)\n",
            1,
        ),
        (
            "shop/util.py",
            "def total():\n    pass\n",
            "app.py",
            "from shop import util\nutil.total()\n",
            1,
        ),
        (
            "shop/util.py",
            "def total():\n    pass\n",
            "app.py",
            "from maths import total\ntotal()\n",
            0,
        ),
        (
            "shop/util.py",
            "def total():\n    pass\n",
            "app.py",
            "# util.total()\n'util.total'\n",
            0,
        ),
        (
            "src/util.ts",
            "export function total() {}\n",
            "src/app.ts",
            "import { total } from './util';\n",
            1,
        ),
        (
            "src/util.ts",
            "export function total() {}\n",
            "src/app.ts",
            "const total = 1;\nshow(total);\n",
            0,
        ),
        (
            "shop/util.go",
            "func total() {}\n",
            "shop/app.go",
            "func main() {\n\ttotal()\n}\n",
            1,
        ),
        (
            "shop/util.go",
            "func total() {}\n",
            "other/app.go",
            "func main() {\n\ttotal()\n}\n",
            0,
        ),
        (
            "shop/util.go",
            "func Total() {}\n",
            "main.go",
            "func main() {\n\tshop.Total()\n}\n",
            1,
        ),
    ] {
        let scene = repository(&[(path, before), (user, text)]);
        scene.write(path, before.replace("otal", "ally"));
        let expected = vec![format!("removed-name-used {path}:1"); expected];
        assert_eq!(research(&scene), expected, "{text}");
        commit(&scene, "Rename", &[]);
        scene.write(user, "");
        assert_eq!(
            vote(&scene, &["--only", "researcher", "HEAD"]).findings(),
            expected,
            "{text}"
        );
    }
}

#[test]
fn one_of_many_removed_names_is_found_as_a_whole_word() {
    let before: String = (0..12)
        .map(|number| format!("def total_{number}():\n    pass\n"))
        .collect();
    let user = "from shop import util\nutil.total_10_net()\nutil.total_11()\n";
    let scene = repository(&[("shop/util.py", &before), ("app.py", user)]);
    scene.write("shop/util.py", "rate = 2\n");
    assert_eq!(research(&scene), ["removed-name-used shop/util.py:23"]);
}

#[test]
fn a_lesson_that_applies_is_advice() {
    let scene = repository(&[]);
    scene.write(
        ".gateward/lessons/money.md",
        "---\npaths: [billing]\n---\n\nAmounts are whole cents.\n",
    );
    commit(&scene, "Lesson", &[]);
    scene.write("billing/tax.py", "rate = 2\n");
    let voted = vote(&scene, &[]);
    assert_eq!(
        (voted.code, voted.findings()),
        (0, vec!["?lesson billing/tax.py:1".to_owned()])
    );
    assert!(voted.json.to_string().contains("whole cents"));
}
