//! The tools that the recordings lack.

use gateward_hosts::decode_tool;
use gateward_model::{Action, Host};
use serde_json::Value;

/// Each case is a line with the host, the tool and its input, and a line with the action.
const CASES: &str = r#"
claude PowerShell {"command": "Remove-Item a"}
    {"kind": "power_shell", "command": "Remove-Item a"}
claude Monitor {"command": "tail -f log"}
    {"kind": "shell", "command": "tail -f log"}
claude Write {"file_path": "a", "content": ""}
    {"kind": "write", "path": "a", "content": ""}
claude MultiEdit {"file_path": "a", "edits": [{"old_string": "b", "new_string": "c", "replace_all": true}, {"old_string": "d", "new_string": ""}]}
    {"kind": "edit", "path": "a", "replacements": [{"old": "b", "new": "c", "all": true}, {"old": "d", "new": ""}]}
claude NotebookEdit {"notebook_path": "a.ipynb", "new_source": "eval(x)"}
    {"kind": "notebook_cell", "path": "a.ipynb", "source": "eval(x)"}
claude NotebookEdit {"notebook_path": "a.ipynb", "new_source": "eval(x)", "cell_type": "markdown"}
    {"kind": "notebook_cell", "path": "a.ipynb", "source": ""}
claude Grep {"pattern": "KEY", "path": ".env", "output_mode": "content"}
    {"kind": "search", "pattern": "KEY", "paths": [".env"], "shows_lines": true}
claude Grep {"pattern": "KEY", "glob": "*.ts"}
    {"kind": "search", "pattern": "KEY", "glob": "*.ts"}
claude Task {"prompt": "p", "description": "d", "subagent_type": "s", "run_in_background": true}
    {"kind": "spawn", "tasks": [{"prompt": "p", "description": "d", "specialist": "s", "background": true}]}
claude TodoWrite {"todos": [{"content": "a", "status": "in_progress"}]}
    {"kind": "todos", "replace": true, "todos": [{"text": "a", "status": "in_progress"}]}
claude TaskCreate {"subject": "a", "description": "more"}
    {"kind": "todos", "replace": false, "todos": [{"text": "a"}]}
claude TaskUpdate {"taskId": "2", "status": "deleted"}
    {"kind": "todos", "replace": false, "todos": [{"id": "2", "status": "cancelled"}]}
claude TaskUpdate {"taskId": "2", "owner": "me"}
    {"kind": "other"}
claude mcp__my_db__run_sql {"sql": "select 1"}
    {"kind": "mcp", "server": "my_db", "tool": "run_sql", "arguments": {"sql": "select 1"}}
claude WebFetch {"command": "rm a"}
    {"kind": "other"}
codex shell {"command": ["bash", "-lc", "rm a b"]}
    {"kind": "shell", "command": "bash -lc 'rm a b'"}
codex apply_patch "*** Begin Patch"
    {"kind": "patch", "text": "*** Begin Patch"}
codex update_plan {"plan": [{"step": "a", "status": "completed"}]}
    {"kind": "todos", "replace": true, "todos": [{"text": "a", "status": "completed"}]}
cursor Write {"file_path": "a", "old_string": "b", "new_string": "c"}
    {"kind": "edit", "path": "a", "replacements": [{"old": "b", "new": "c"}]}
cursor Write {"path": "a", "contents": "b"}
    {"kind": "write", "path": "a", "content": "b"}
cursor Delete {"file_path": "a"}
    {"kind": "delete", "path": "a"}
cursor MCP:look "{\"card\": 1}"
    {"kind": "mcp", "server": "", "tool": "look", "arguments": {"card": 1}}
grok apply_patch {"patch": "*** Begin Patch"}
    {"kind": "patch", "text": "*** Begin Patch"}
grok read_file {"target_file": "a"}
    {"kind": "read", "paths": ["a"]}
grok hashline_edit {"file_path": "a", "edits": "[{\"op\": \"replace\", \"anchor\": \"1:ab\", \"content\": \"b\"}]"}
    {"kind": "edit", "path": "a", "replacements": [{"old": "", "new": "b"}]}
grok hashline_edit {"file_path": "a", "edits": [{"op": "write", "content": "b"}]}
    {"kind": "write", "path": "a", "content": "b"}
grok todo_write {"todos": [{"id": "1", "status": "completed"}]}
    {"kind": "todos", "replace": false, "todos": [{"id": "1", "status": "completed"}]}
gemini read_many_files {"include": ["a", "b"]}
    {"kind": "read", "paths": ["a", "b"]}
gemini replace {"file_path": "a", "old_string": "b", "new_string": "c", "allow_multiple": true}
    {"kind": "edit", "path": "a", "replacements": [{"old": "b", "new": "c", "all": true}]}
copilot bash "{\"command\": \"ls\"}"
    {"kind": "shell", "command": "ls"}
copilot powershell {"command": "rm a"}
    {"kind": "power_shell", "command": "rm a"}
copilot Edit "*** Begin Patch"
    {"kind": "patch", "text": "*** Begin Patch"}
copilot edit {"path": "a", "old_str": "b"}
    {"kind": "edit", "path": "a", "replacements": [{"old": "b", "new": ""}]}
copilot str_replace_editor {"command": "create", "path": "a", "file_text": "b"}
    {"kind": "write", "path": "a", "content": "b"}
copilot gateward-analyze-complexity {}
    {"kind": "mcp", "server": "gateward", "tool": "analyze-complexity", "arguments": {}}
opencode apply_patch {"patchText": "*** Begin Patch"}
    {"kind": "patch", "text": "*** Begin Patch"}
opencode gateward_orchestrate-task {}
    {"kind": "mcp", "server": "gateward", "tool": "orchestrate-task", "arguments": {}}
hermes patch {"mode": "patch", "patch": "*** Begin Patch"}
    {"kind": "patch", "text": "*** Begin Patch"}
hermes execute_code {"code": "print(1)"}
    {"kind": "script", "language": "python", "source": "print(1)"}
hermes process {"action": "submit", "data": "rm a"}
    {"kind": "shell", "command": "rm a"}
hermes delegate_task {"tasks": [{"goal": "a"}, {"goal": "b"}]}
    {"kind": "spawn", "tasks": [{"prompt": "a", "background": true}, {"prompt": "b", "background": true}]}
cline run_commands {"commands": ["cd a", {"command": "rm", "args": ["b c"]}]}
    {"kind": "shell", "command": "(\ncd a\n)\n(\nrm 'b c'\n)\n"}
cline run_commands "ls"
    {"kind": "shell", "command": "ls"}
cline editor {"path": "a", "new_text": "b", "insert_line": 1}
    {"kind": "edit", "path": "a", "replacements": [{"old": "", "new": "b"}]}
cline editor {"path": "a", "old_text": "b", "new_text": "c"}
    {"kind": "edit", "path": "a", "replacements": [{"old": "b", "new": "c"}]}
cline read_files {"files": [{"path": "a"}, "b"]}
    {"kind": "read", "paths": ["a", "b"]}
droid Edit {"file_path": "a", "old_str": "b", "new_str": "c", "change_all": true}
    {"kind": "edit", "path": "a", "replacements": [{"old": "b", "new": "c", "all": true}]}
droid db___run {}
    {"kind": "mcp", "server": "db", "tool": "run", "arguments": {}}
kilo background_process {"action": "start", "command": "rm a"}
    {"kind": "shell", "command": "rm a"}
opencode new_tool {"command": "rm a"}
    {"kind": "shell", "command": "rm a"}
opencode redis_call {"command": "FLUSHALL"}
    {"kind": "mcp", "server": "redis", "tool": "call", "arguments": {"command": "FLUSHALL"}}
openclaw terminal {"action": "input", "data": "rm a"}
    {"kind": "shell", "command": "rm a"}
openclaw edit {"path": "a", "edits": [{"oldText": "b", "newText": "c"}]}
    {"kind": "edit", "path": "a", "replacements": [{"old": "b", "new": "c"}]}
openclaw apply_patch {"input": "*** Begin Patch"}
    {"kind": "patch", "text": "*** Begin Patch"}
"#;

#[test]
fn each_tool_becomes_its_action() {
    let lines: Vec<_> = CASES.trim().lines().collect();
    for case in lines.chunks(2) {
        let [host, tool, input] = case[0].splitn(3, ' ').collect::<Vec<_>>()[..] else {
            panic!("{case:?}")
        };
        let expected: Action = serde_json::from_str(case[1]).unwrap();
        assert_eq!(
            decode_tool(host.parse().unwrap(), tool, input).action,
            expected,
            "{}",
            case[0]
        );
    }
}

#[test]
fn a_known_tool_with_bad_arguments_is_unreadable() {
    let cases = [
        ("Bash", "{}", "`command` is missing"),
        ("Bash", r#"{"command": null}"#, "`command` is missing"),
        ("Bash", r#"{"command": 7}"#, "`command` is not a string"),
        ("Bash", r#""rm -rf src""#, "not a JSON object"),
        ("Bash", "[]", "not a JSON object"),
        ("Write", r#"{"file_path": "a"}"#, "`content` is missing"),
        (
            "Write",
            r#"{"file_path": "a", "path": "b", "content": ""}"#,
            "`file_path` and `path` disagree",
        ),
        (
            "Edit",
            r#"{"file_path": "a", "old_string": "b"}"#,
            "`new_string` is missing",
        ),
        (
            "MultiEdit",
            r#"{"file_path": "a", "edits": [1]}"#,
            "`edits` is not a list",
        ),
        ("Read", "{}", "`file_path` is missing"),
    ];
    for (tool, input, cause) in cases {
        let action = decode_tool(Host::Claude, tool, input).action;
        assert!(
            matches!(&action, Action::Unreadable { why } if why.contains(cause)),
            "{tool} {input}: {action:?}"
        );
    }
}

#[test]
fn mcp_arguments_of_any_depth_get_an_answer() {
    let deep = format!(r#"{{"a": {}{}}}"#, "[".repeat(100_000), "]".repeat(100_000));
    assert!(matches!(
        decode_tool(Host::Claude, "mcp__a__b", &deep).action,
        Action::Unreadable { .. }
    ));
    let flat = decode_tool(Host::Claude, "mcp__a__b", "{}").action;
    assert!(matches!(
        flat,
        Action::Mcp {
            arguments: Value::Object(_),
            ..
        }
    ));
}
