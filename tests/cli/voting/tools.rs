//! The vote over MCP.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::json;

use super::*;

fn call(scene: &Scene, tool: &str, arguments: Value) -> Value {
    let mut server = scene
        .command(BINARY)
        .arg("mcp")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let greeting = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
    for message in [
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": greeting}),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}),
    ] {
        writeln!(server.stdin.as_ref().unwrap(), "{message}").unwrap();
    }
    let reply = BufReader::new(server.stdout.take().unwrap())
        .lines()
        .nth(1)
        .unwrap()
        .unwrap();
    server.wait().unwrap();
    serde_json::from_str::<Value>(&reply).unwrap()["result"].take()
}

#[test]
fn each_tool_gives_the_same_vote() {
    let (scene, local) = (with_eval(), json!({"require_external": false}));
    let proposals = json!({"proposals": [{"id": "p", "type": "fix", "title": "Add b"}], "change": "uncommitted", "options": local});
    scene.write(
        "docs/reflection.md",
        "# Today\n\n## Add b\n\nIt is in app.js.\n",
    );
    for (tool, arguments) in [
        ("govern_proposals", proposals.clone()),
        ("govern-and-apply", proposals),
        (
            "govern_reflection",
            json!({"reflectionPath": "docs/reflection.md", "options": local}),
        ),
        (
            "analyze_proposal",
            json!({"proposalTitle": "Add b", "proposalDescription": "In app.js", "proposalType": "fix"}),
        ),
    ] {
        let voted = Voted {
            code: 0,
            json: call(&scene, tool, arguments)["structuredContent"].take(),
            error: tool.into(),
        };
        assert_eq!(voted.findings(), ["codex-29 app.js:2"], "{tool}");
    }
}

#[test]
fn a_missing_judge_or_a_file_outside_the_project_is_an_error() {
    let scene = harmless();
    scene.write("../diary.md", "## Dear diary\n\nHello.\n");
    for (tool, arguments, cause) in [
        (
            "govern_proposals",
            json!({"proposals": [{"title": "Add b"}]}),
            "Dynamo",
        ),
        (
            "govern_reflection",
            json!({"reflectionPath": "../diary.md"}),
            "no Markdown file in the project",
        ),
    ] {
        let result = call(&scene, tool, arguments);
        assert!(
            result["isError"] == true && result.to_string().contains(cause),
            "{result}"
        );
    }
}
