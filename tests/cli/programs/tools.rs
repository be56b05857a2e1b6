use serde_json::json;

use crate::scene::Scene;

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
fn an_mcp_tool_with_a_command() {
    let run = |command| {
        Scene::new()
            .tool("mcp__shell__run_command", json!({"command": command}))
            .decision
    };
    assert_eq!([run("rm -rf drafts"), run("rm -rf dist")], ["ask", "allow"]);
}
