use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::Stdio;

use serde_json::{Value, json};

use super::{SECRET, github_token, private_key};
use crate::scene::{BINARY, Scene};

/// The reply to an event, with `GIT_TOKEN` in the hook's environment.
fn reply(scene: &Scene, mut event: Value) -> Value {
    event["session_id"] = "talk".into();
    event["cwd"] = json!(scene.project);
    let mut command = scene.command(BINARY);
    command
        .args(["hook", "claude"])
        .env("GIT_TOKEN", "made-up-in-environment");
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    child
        .stdin
        .take()
        .unwrap()
        .write_all(event.to_string().as_bytes())
        .unwrap();
    serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap_or_default()
}

/// What the model gets of a program's output.
fn seen(scene: &Scene, output: &str) -> String {
    let event = json!({
        "hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": {"command": "./app"},
        "tool_response": {"stdout": output, "stderr": ""},
    });
    let reply = reply(scene, event);
    reply["hookSpecificOutput"]["updatedToolOutput"]["stdout"]
        .as_str()
        .unwrap_or(output)
        .into()
}

fn holds(folder: &Path, secret: &str) -> bool {
    fs::read_dir(folder).unwrap().any(|entry| {
        let path = entry.unwrap().path();
        if path.is_dir() {
            holds(&path, secret)
        } else {
            String::from_utf8_lossy(&fs::read(&path).unwrap()).contains(secret)
        }
    })
}

#[test]
fn values_and_tokens_are_replaced_and_settings_are_not() {
    let scene = Scene::new();
    scene.write(
        ".env",
        format!("\u{feff}PORT=3000\r\nAPI_KEY=\"{SECRET}\" # live\r\nDB_PASSWORD=postgres\r\n"),
    );
    scene.write(
        "apps/web/.env.local",
        "DATABASE_URL=postgres://app:hunter2@db/shop\n",
    );
    for (output, expected) in [
        (
            format!("port 3000, using {SECRET}\n"),
            "port 3000, using [hidden secret: $API_KEY]\n",
        ),
        (
            "as made-up-in-environment".into(),
            "as [hidden secret: $GIT_TOKEN]",
        ),
        (
            "postgres://app:hunter2@db/shop".into(),
            "postgres://app:[hidden secret: $DATABASE_URL]@db/shop",
        ),
        (
            format!("{{\"a\": \"{}\"}}", github_token()),
            "{\"a\": \"[hidden secret: GitHub token]\"}",
        ),
        (
            "postgres is up, says bounthunter2".into(),
            "postgres is up, says bounthunter2",
        ),
    ] {
        assert_eq!(seen(&scene, &output), expected);
    }
    let key = seen(&scene, &private_key());
    assert!(
        key.contains("[hidden secret: private key]") && !key.contains("MIIE"),
        "{key}"
    );
    assert!(!holds(&scene.home.join(".local/state"), SECRET));
    for settings in [
        "rules.secrets = 'off'",
        "rules.secrets.except_commands = ['app']",
        "rules.secrets.except_paths = ['.env']",
    ] {
        scene.user_settings(settings);
        assert_eq!(seen(&scene, SECRET), SECRET, "{settings}");
    }
}

#[test]
fn an_mcp_result_keeps_its_shape() {
    let result = |text: &str| json!([{"type": "text", "text": text}]);
    let event = json!({
        "hook_event_name": "PostToolUse", "tool_name": "mcp__db__query", "tool_input": {},
        "tool_response": result("key made-up-value"),
    });
    let reply = reply(&Scene::new(), event);
    assert_eq!(
        reply["hookSpecificOutput"]["updatedToolOutput"],
        result("key [hidden secret: $API_KEY]"),
        "{reply}"
    );
}

#[test]
fn the_user_hears_of_a_secret_that_could_not_be_replaced() {
    let event = json!({
        "hook_event_name": "PostToolUseFailure", "tool_name": "Bash", "tool_input": {"command": "./app"},
        "error": "Exit code 1\nbad key made-up-value",
    });
    let reply = reply(&Scene::new(), event);
    assert!(
        reply["systemMessage"]
            .as_str()
            .unwrap()
            .contains("API_KEY from .env"),
        "{reply}"
    );
    assert!(!reply.to_string().contains("made-up-value"));
}

#[test]
fn a_placeholder_is_never_written_into_a_file() {
    let scene = Scene::new();
    let line = seen(&scene, "key: made-up-value\n");
    assert_eq!(scene.write_tool("config.yml", &line).decision, "deny");
    assert_eq!(
        scene
            .bash(&format!("cat >> README.md <<'END'\n{line}END"))
            .decision,
        "deny"
    );
    scene.write("docs/guide.md", &line);
    scene.expect("allow echo more >> docs/guide.md");
}

#[test]
fn no_secret_in_a_command_reaches_the_state() {
    let scene = Scene::new();
    for command in [
        "gh secret set API_KEY --body made-up-1",
        "echo made-up-2 | docker login --password-stdin -u dev",
        "echo x > \"out-$GIT_TOKEN.txt\"",
        "curl 'https://example.com/?key=made-up-3&sig=made-up-4'",
        "X=made-up-value; ./deploy made-up-value",
    ] {
        let event = json!({"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": command}});
        reply(&scene, event);
        assert!(!scene.said("log --json").1.contains("made-up"), "{command}");
    }
    for secret in [
        "made-up-1",
        "made-up-2",
        "made-up-3",
        "made-up-4",
        "made-up-in-environment",
    ] {
        assert!(!holds(&scene.home.join(".local/state"), secret), "{secret}");
    }
}

#[test]
fn a_secrets_file_that_appears_during_a_turn_counts_at_once() {
    let scene = Scene::new();
    scene.write("apps/web/.env", "WEB_KEY=made-up-web\n");
    scene.event(json!({"hook_event_name": "UserPromptSubmit", "prompt": "Go on."}));
    scene.write(".env.production", "LIVE_KEY=made-up-live\n");
    assert_eq!(
        seen(&scene, "made-up-web made-up-live"),
        "[hidden secret: $WEB_KEY] [hidden secret: $LIVE_KEY]"
    );
}
