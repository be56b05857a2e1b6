//! Codex 69, 11, 29, 2 and 7 through the hook. The findings themselves are tested in `crates/code`.

use serde_json::json;

use crate::scene::{Answer, Scene};

const OLD: &str = "export function load(row: any) {\n  return row.id;\n}\n";

fn write(scene: &Scene, path: &str, content: &str) -> Answer {
    scene.tool(
        "Write",
        json!({"file_path": scene.project.join(path), "content": content}),
    )
}

fn edit(scene: &Scene, path: &str, old: &str, new: &str) -> Answer {
    scene.tool(
        "Edit",
        json!({"file_path": scene.project.join(path), "old_string": old, "new_string": new}),
    )
}

#[test]
fn a_deny_names_the_rule_and_the_line() {
    let answer = write(
        &Scene::empty(),
        "src/load.ts",
        &format!("const limit = 5;\n{OLD}"),
    );
    assert_eq!(answer.decision, "deny");
    for part in ["codex-11", "src/load.ts:2", "row: any", "unknown"] {
        assert!(answer.text.contains(part), "{}", answer.text);
    }
}

#[test]
fn an_edit_is_judged_in_its_file() {
    let scene = Scene::empty();
    scene.write(
        "load.ts",
        format!("{OLD}const hint = 'HINT';\n").replace('\n', "\r\n"),
    );
    assert!(!edit(&scene, "load.ts", "row.id", "row.key").stops());
    assert!(!edit(&scene, "load.ts", "HINT", "eval(text as any)").stops());
    assert!(edit(&scene, "load.ts", "row.id", "eval(row.id)").stops());
    assert!(!write(&scene, "../scratch.ts", OLD).stops());
}

#[test]
fn a_notebook_cell_is_judged() {
    let scene = Scene::empty();
    scene.write(
        "a.ipynb",
        r#"{"cells": [{"cell_type": "code", "id": "one", "source": ["eval(old)"]}]}"#,
    );
    let cell = |source: &str, kind: &str| {
        let path = scene.project.join("a.ipynb");
        scene.tool(
            "NotebookEdit",
            json!({"notebook_path": path, "cell_id": "one", "new_source": source, "cell_type": kind}),
        )
    };
    assert!(cell("exec(text)\neval(old)", "code").stops());
    assert!(!cell("a = 1\neval(old)", "code").stops());
    assert!(!cell("exec(text)\neval(text)", "markdown").stops());
}

#[test]
fn shell_writes_are_judged_alike() {
    let scene = Scene::empty();
    scene.write("old.ts", OLD);
    scene.write("../outside.ts", OLD);
    scene.expect(
        r#"
        deny cat > new.ts <<'EOF'⏎let row: any;⏎EOF
        deny echo '// @ts-nocheck' >> old.ts
        deny echo 'eval(text)' | tee new.py
        deny sed -i 's/row.id/(row.id as any)/' old.ts
        deny cp ../outside.ts new.ts
        deny python3 -c "open('new.ts', 'w').write('let row: any')"
        allow sed -i 's/: any/: unknown/' old.ts
        allow cp old.ts new.ts
        allow mv old.ts new.ts && echo 'export {};' >> new.ts
        allow echo 'let row: any' > notes.md
        "#,
    );
}

#[test]
fn settings_turn_on_more() {
    let scene = Scene::empty();
    let texts = [
        "import a  # noqa: F401",
        "a: Any = 1",
        "# TODO: round it",
        "try:\n    a()\nexcept:\n    pass",
    ];
    assert!(
        texts
            .iter()
            .all(|text| !write(&scene, "a.py", text).stops())
    );
    let settings = "[code]\nevery_suppression = true\npython_any = true\n[rules]\ncodex-2 = 'deny'\ncodex-7 = 'deny'\n";
    scene.write("gateward.toml", settings);
    for (text, rule) in texts
        .iter()
        .zip(["codex-11", "codex-11", "codex-2", "codex-7"])
    {
        assert!(write(&scene, "a.py", text).text.contains(rule), "{text}");
    }
}

#[test]
fn only_a_new_surface_is_asked_about() {
    let scene = Scene::empty();
    let new = ".claude/skills/test/SKILL.md .claude/agents/a.md ../.claude/commands/a.md .gemini/commands/git/a.toml \
               src/mcps/a.server.ts src/mcp/handlers/a.ts mcp_server.py";
    for path in new.split_whitespace() {
        assert!(write(&scene, path, "").text.contains("codex-69"), "{path}");
    }
    for path in
        "src/commands/a.ts src/agents/a.md src/server.ts tests/mcp_server.py test_mcp_server.py"
            .split(' ')
    {
        assert!(!write(&scene, path, "").stops(), "{path}");
    }
    scene.write(".claude/skills/a/SKILL.md", "Deploy.\n");
    assert!(!write(&scene, ".claude/skills/a/SKILL.md", "Ship.\n").stops());
    scene.expect(
        "allow mv .claude/skills/a .claude/skills/b\nask cp -r .claude/skills/a .claude/skills/b",
    );

    scene.write(
        "gateward.toml",
        "[code]\nextra_surfaces = ['src/routes/*.ts', '!.claude/agents/**']\n",
    );
    assert!(write(&scene, "src/routes/a.ts", "").stops());
    assert!(!write(&scene, ".claude/agents/a.md", "").stops());
}
