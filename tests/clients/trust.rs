//! The step that `gateward install` leaves to the user, without which some hosts skip the hook.

use std::fs::OpenOptions;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::harness::Session;

pub fn take_the_users_step(session: &Session) {
    let host = session.client.host;
    let is_healthy = session.gateward(&["doctor", host]).status.success();
    assert_eq!(
        is_healthy,
        !matches!(host, "codex" | "openclaw"),
        "doctor, before the step"
    );
    match host {
        "codex" => approve_codex_hooks(session),
        "openclaw" => enable_openclaw_plugin(session),
        _ => {}
    }
}

fn enable_openclaw_plugin(session: &Session) {
    for step in [
        "plugins enable gateward",
        "config set plugins.entries.gateward.hooks.allowConversationAccess true",
    ] {
        let mut command = session.client_command();
        let output = command
            .env_remove("SERVER")
            .env_remove("SERVER_PORT")
            .args(step.split(' '))
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
    }
}

/// Records what `/hooks` would: the hash that Codex itself gives for each hook.
fn approve_codex_hooks(session: &Session) {
    let mut command = session.client_command();
    let mut server = command
        .arg("app-server")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut requests, answers) = (
        server.stdin.take().unwrap(),
        BufReader::new(server.stdout.take().unwrap()),
    );
    let hello = json!({"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "test", "version": "1"}}});
    let list =
        json!({"id": 2, "method": "hooks/list", "params": {"cwds": [session.scene.project]}});
    writeln!(requests, "{hello}\n{list}").unwrap();
    let mut answers = answers
        .lines()
        .map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
    let listed = answers.find(|answer| answer["id"] == 2).unwrap();
    drop(requests);
    server.wait().unwrap();

    let mut config = OpenOptions::new()
        .append(true)
        .open(session.scene.home.join(".codex/config.toml"))
        .unwrap();
    for hook in listed["result"]["data"][0]["hooks"]
        .as_array()
        .unwrap_or_else(|| panic!("{listed}"))
    {
        writeln!(
            config,
            "\n[hooks.state.{}]\ntrusted_hash = {}",
            hook["key"], hook["currentHash"]
        )
        .unwrap();
    }
}
