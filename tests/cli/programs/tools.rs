use serde_json::json;

use crate::scene::Scene;

#[test]
fn mcp_tools_with_a_command_or_a_path() {
    let scene = Scene::new();
    for (expected, tool, input) in [
        (
            "ask",
            "shell__run_command",
            json!({"command": "rm -rf drafts"}),
        ),
        (
            "ask",
            "shell__execute",
            json!({"command": "rm", "args": ["idea.md"], "cwd": "drafts"}),
        ),
        (
            "allow",
            "shell__run_command",
            json!({"command": "rm -rf dist"}),
        ),
        ("ask", "files__deleteFile", json!({"path": "notes.txt"})),
        (
            "ask",
            "files__move_file",
            json!({"source": "docs/guide.md", "destination": "notes.txt"}),
        ),
        (
            "ask",
            "files__read_multiple_files",
            json!({"paths": ["README.md", ".env"]}),
        ),
        (
            "deny",
            "files__write_file",
            json!({"path": "src/new.ts", "content": "let a: any;"}),
        ),
        (
            "deny",
            "files__edit_file",
            json!({"path": "src/util.ts", "edits": [{"oldText": "n: number", "newText": "n: any"}]}),
        ),
        (
            "allow",
            "github__delete_file",
            json!({"owner": "team", "repo": "shop", "path": "notes.txt"}),
        ),
        (
            "allow",
            "notes__create_note",
            json!({"text": "rm -rf drafts"}),
        ),
    ] {
        assert_eq!(
            scene.tool(&format!("mcp__{tool}"), input).decision,
            expected,
            "{tool}"
        );
    }
}

#[test]
fn an_edit_is_placed_in_a_file_with_other_line_endings() {
    let scene = Scene::new();
    scene.write("src/old.ts", "function f(a: any) {\r\n  return a;\r\n}\r\n");
    let edit = |new| {
        let old = "function f(a: any) {\n  return a;";
        scene.tool("Edit", json!({"file_path": scene.project.join("src/old.ts"), "old_string": old, "new_string": new}))
    };
    assert_eq!(
        edit("function f(a: any) {\n  return a.b;").decision,
        "allow"
    );
    assert_eq!(
        edit("function f(a: any) {\n  return a as any;").decision,
        "deny"
    );
}

#[test]
fn powershell_is_never_read_as_bash() {
    let scene = Scene::new();
    let run = |command| {
        scene
            .tool("PowerShell", json!({"command": command}))
            .decision
    };
    assert_eq!(run("Remove-Item -Recurse dist"), "ask");
    assert_eq!(run("Get-Date > when.txt"), "ask");
    assert_eq!(
        run("Get-ChildItem 2>$null | Select-Object -First 3"),
        "allow"
    );
}
