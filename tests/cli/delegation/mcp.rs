use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use super::agent::{Agent, CARDS, Call, GUIDED, project};
use crate::scene::{BINARY, Scene};

struct Server(Child, BufReader<ChildStdout>);

impl Server {
    fn start(scene: &Scene, folder: &Path) -> Self {
        let mut command = scene.command(BINARY);
        let mut child = command
            .arg("mcp")
            .current_dir(folder)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let output = BufReader::new(child.stdout.take().unwrap());
        let mut server = Self(child, output);
        let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
        assert_eq!(
            server.ask("initialize", hello)["result"]["serverInfo"]["name"],
            "gateward"
        );
        server.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        server
    }

    fn send(&mut self, message: Value) {
        writeln!(self.0.stdin.as_ref().unwrap(), "{message}").unwrap();
    }

    fn ask(&mut self, method: &str, parameters: Value) -> Value {
        self.send(json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": parameters}));
        let mut line = String::new();
        self.1.read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap()
    }

    fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.ask("tools/call", json!({"name": tool, "arguments": arguments}))["result"].take()
    }

    /// As a host does it: past the hook first.
    fn call_for(&mut self, agent: Agent, tool: &str, arguments: Value) -> Value {
        agent.passes(Call::new(
            &format!("mcp__gateward__{tool}"),
            arguments.clone(),
        ));
        self.call(tool, arguments)["structuredContent"].take()
    }

    fn stop(mut self) {
        assert!(self.0.wait().unwrap().success());
    }
}

#[test]
fn the_tools_take_0xrays_arguments_and_bad_ones_get_an_error() {
    let scene = project(GUIDED);
    let mut server = Server::start(&scene, &scene.project);
    let listed = server.ask("tools/list", json!({}));
    for (name, argument) in [
        ("analyze-complexity", "tasks"),
        ("orchestrate-task", "executionMode"),
        ("get-orchestration-status", "sessionId"),
        ("look", "plane"),
        ("get_active_codex", "includeRaw"),
        ("govern_proposals", "proposals"),
    ] {
        let tool = listed["result"]["tools"]
            .as_array()
            .unwrap()
            .iter()
            .find(|tool| tool["name"] == name)
            .unwrap();
        assert!(
            tool["inputSchema"]["properties"][argument].is_object(),
            "{tool}"
        );
    }
    for (tool, arguments, cause) in [
        (
            "analyze-complexity",
            json!({"tasks": []}),
            "at least one task",
        ),
        (
            "analyze-complexity",
            json!({"tasks": [{"type": "test"}]}),
            "description",
        ),
        ("look", json!({"plane": "api"}), "lens init"),
    ] {
        let reply = server
            .ask("tools/call", json!({"name": tool, "arguments": arguments}))
            .to_string();
        assert!(
            reply.contains(cause)
                && (reply.contains(r#""isError":true"#) || reply.contains(r#""error":"#)),
            "{reply}"
        );
    }
    let codex = server.call("get_active_codex", json!({})).to_string();
    assert!(
        codex.contains("codex-11")
            && codex.contains("pending-delegations")
            && !codex.contains("synthesis"),
        "{codex}"
    );

    let task = json!({"id": "a", "description": "Store it", "type": "test", "priority": "low", "estimatedComplexity": 12});
    server.call(
        "orchestrate-task",
        json!({"description": "Gift cards", "tasks": [task], "sessionId": "made-up", "timeout": 5}),
    );
    Agent::lead(&scene).gets(
        Call::write("api/new.txt"),
        "deny",
        &["[todo 1.1] Store it (bug-triage)"],
    );
    server.stop();
}

#[test]
fn one_server_started_anywhere_serves_each_conversation_its_own_plan_and_lens() {
    let scene = project(GUIDED);
    scene.write(".gateward/lens.toml", CARDS);
    let (one, other) = (
        Agent::lead(&scene),
        Agent {
            conversation: "other",
            ..Agent::lead(&scene)
        },
    );
    let mut server = Server::start(&scene, &scene.home);
    let tasks = json!({"tasks": [{"description": "Store it"}, {"description": "Show it", "files": ["a.tsx"]}]});
    one.passes(Call::new(
        "mcp__gateward__analyze-complexity",
        tasks.clone(),
    ));
    server.call_for(
        other,
        "analyze-complexity",
        json!({"tasks": [{"description": "Translate"}]}),
    );
    server.call("analyze-complexity", tasks.clone());
    assert_eq!(
        (one.states().as_str(), other.states().as_str()),
        ("1.1 ready, 1.2 ready", "1.1 ready")
    );

    let recorded = json!({"tasks": tasks["tasks"], "executionMode": "sequential"});
    assert_eq!(
        server.call_for(one, "orchestrate-task", recorded),
        one.status()
    );
    assert_eq!(one.states(), "1.1 ready, 1.2 waiting");
    assert_eq!(
        server.call_for(one, "get-orchestration-status", json!({"detailed": true})),
        one.status()
    );
    assert_eq!(
        server.call_for(one, "get-orchestration-status", json!({}))["plan"]["todos"]
            .as_array()
            .unwrap()
            .len(),
        1
    );

    server.call_for(one, "look", json!({"plane": "api"}));
    assert_eq!(
        server.call_for(one, "status_lens", json!({}))["held"],
        json!(["api"])
    );
    one.gets(Call::grep("web"), "deny", &["lens"]);
    other.passes(Call::grep("web"));
    server.call_for(one, "look", json!({"off": true}));
    one.passes(Call::grep("web"));
    server.stop();
}
