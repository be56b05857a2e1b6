use gateward_model::{Action, MemoryWorld as World, Replacement};
use serde_json::json;

use crate::{effects, listed};

#[test]
fn mcp_tools_with_a_command_or_a_path() {
    let calls = [
        ("shell", "run_command", json!({"command": "rm -rf drafts"})),
        (
            "shell",
            "execute",
            json!({"command": "rm", "args": ["idea.md"], "cwd": "drafts"}),
        ),
        ("files", "deleteFile", json!({"path": "notes.txt"})),
        (
            "files",
            "move_file",
            json!({"source": "docs/guide.md", "destination": "notes.txt"}),
        ),
        (
            "files",
            "read_multiple_files",
            json!({"paths": ["README.md", ".env"]}),
        ),
        (
            "files",
            "write_file",
            json!({"path": "src/new.ts", "content": "let a: any;"}),
        ),
        (
            "files",
            "edit_file",
            json!({"path": "src/util.ts", "edits": [{"oldText": "n: number", "newText": "n: any"}]}),
        ),
        (
            "github",
            "delete_file",
            json!({"owner": "team", "repo": "shop", "path": "notes.txt"}),
        ),
        ("notes", "create_note", json!({"text": "rm -rf drafts"})),
    ];
    let shown = calls.map(|(server, tool, arguments)| {
        let action = Action::Mcp {
            server: server.into(),
            tool: tool.into(),
            arguments,
        };
        format!(
            "{server} {tool}\n{}",
            listed(&effects(&World::sample(), action))
        )
    });
    snapshot!(shown.concat());
}

#[test]
fn an_edit_is_placed_in_a_file_with_other_line_endings() {
    let world = World::new().file("old.ts", "function f(a) {\r\n  return a;\r\n}\r\n");
    let replacements = vec![Replacement {
        old: "f(a) {\n  return a;".into(),
        new: "f(a) {\n  return a.b;".into(),
        all: false,
    }];
    let edit = Action::Edit {
        path: "old.ts".into(),
        replacements,
    };
    assert_eq!(
        listed(&effects(&world, edit)).trim(),
        r#"edit old.ts with "function f(a) {\n  return a.b;\n}\n""#
    );
}
