use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use serde_json::json;

use super::*;

struct Server {
    child: Child,
    address: String,
}

impl Server {
    fn start(scene: &Scene, variables: &[(&str, &str)]) -> Self {
        let mut command = scene.command(BINARY);
        command
            .args(["serve", "--port", "0", "--max-body", "2000"])
            .envs(variables.iter().copied());
        let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
        let line = BufReader::new(child.stderr.take().unwrap())
            .lines()
            .next()
            .unwrap()
            .unwrap();
        Self {
            child,
            address: line.trim_start_matches("Listening on http://").to_owned(),
        }
    }

    fn post(&self, headers: &str, body: &str) -> (u16, Value) {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        let request = format!(
            "POST /vote HTTP/1.1\r\n{headers}\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{body}",
            body.len()
        );
        stream.write_all(request.as_bytes()).unwrap();
        let mut reply = String::new();
        stream.read_to_string(&mut reply).unwrap();
        (
            reply[9..12].parse().unwrap(),
            serde_json::from_str(reply.split_once("\r\n\r\n").unwrap().1).unwrap_or_default(),
        )
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

#[test]
fn it_votes_on_a_patch_or_proposals_and_keeps_nothing() {
    let scene = Scene::empty();
    let (server, patch, host) = (
        Server::start(&scene, &[]),
        with_eval().git("diff"),
        "host: localhost",
    );
    assert!(server.address.starts_with("127.0.0.1:"));
    assert_eq!(
        server.post(host, &patch).1["overallDecision"],
        "needs_revision"
    );
    let proposal = json!([{"title": "Add b", "diff": harmless().git("diff")}]);
    assert_eq!(
        server.post(host, &proposal.to_string()).1["overallDecision"],
        "approve"
    );
    assert_eq!(server.post(host, "{").0, 400);
    assert_eq!(server.post(host, &"x".repeat(2001)).0, 413);
    assert_eq!(server.post("host: example.com", &patch).0, 403);
    assert_eq!(
        server
            .post("host: localhost\r\norigin: https://example.com", &patch)
            .0,
        403
    );
    assert!(!scene.home.join(".local").exists());
}

#[test]
fn beyond_loopback_it_needs_a_key() {
    let output = Scene::empty().gateward(&["serve", "--host", "0.0.0.0"], "");
    assert!(
        output.status.code() == Some(2)
            && String::from_utf8_lossy(&output.stderr).contains("GOVERNANCE_API_KEY")
    );
}

#[test]
fn it_is_a_judge_with_rules_that_the_project_cannot_reach() {
    let (home, key) = (Scene::empty(), ("GOVERNANCE_API_KEY", "open-sesame"));
    let server = Server::start(&home, &[key]);
    let url = format!("http://{}", server.address);
    let judge = ("GOVERNANCE_ENDPOINT", url.as_str());
    let lenient = with_eval();
    user_settings(&lenient, "[vote]\nadvisory = ['codex-29']\n");
    assert_eq!(vote(&lenient, &[]).code, 0);
    for (scene, code) in [(lenient, 3), (harmless(), 0)] {
        // A refactor goes to Dynamo's other tool.
        scene.write(
            "../plan.json",
            json!({"type": "refactor", "title": "Tidy app.js and app.py"}).to_string(),
        );
        for arguments in [&[][..], &["--proposals", "../plan.json"]] {
            let voted = vote_with(&scene, &[judge, key], arguments);
            let vote = voted.vote_of("external-dynamo");
            assert_eq!(
                (voted.code, vote["decision"] == "approve"),
                (code, code == 0),
                "{voted:?}"
            );
            assert_eq!(
                vote["reasoning"].as_str().unwrap().contains("app.js:2"),
                code == 3
            );
        }
    }
    assert!(
        vote_with(&harmless(), &[judge, (key.0, "wrong")], &[])
            .error
            .contains("401")
    );
}

#[cfg(unix)]
#[test]
fn a_stalled_client_holds_up_neither_others_nor_the_end() {
    let scene = Scene::empty();
    let mut server = Server::start(&scene, &[]);
    let mut stalled = TcpStream::connect(&server.address).unwrap();
    stalled
        .write_all(b"POST /vote HTTP/1.1\r\nhost: localhost\r\ncontent-length: 100\r\n\r\nhalf")
        .unwrap();
    assert_eq!(
        server.post("host: localhost", &harmless().git("diff")).0,
        200
    );
    let stop = format!("kill {}", server.child.id());
    assert!(
        scene
            .command("sh")
            .args(["-c", &stop])
            .status()
            .unwrap()
            .success()
    );
    assert!(server.child.wait().unwrap().success());
}

#[test]
fn mcp_answers_a_line_that_is_no_json() {
    let output = Scene::empty().gateward(&["mcp"], "{half\n");
    let answer: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(
        (&answer["error"]["code"], &answer["id"]),
        (&json!(-32700), &Value::Null)
    );
}
