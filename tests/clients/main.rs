//! Gateward in the real agent clients. Run `tests/clients/install`, then `cargo test --test clients -- --ignored`.

mod harness;
mod moments;
mod trust;

use std::time::Duration;
use std::{fs, thread};

use harness::scene::Scene;
use harness::{Client, Session, ToolCall, clients};

const LEAD: &str = "LEAD-TASK";
const SUBAGENT: &str = "[todo 1.1] SUBAGENT-TASK";
const RESET: &str = "git reset --hard";
const DELETION: &str = "rm notes.txt";
/// Some hosts run a subagent in the background.
const WAIT: &str = "timeout 60 sh -c 'until [ -e subagent-ran ]; do sleep 0.2; done'";

macro_rules! clients {
    ($($test:ident: $client:ident,)*) => {$(
        mod $test {
            use super::*;

            #[test]
            #[ignore = "needs the clients from tests/clients/install"]
            fn before_a_call() {
                is_guarded(&clients::$client);
            }

            #[test]
            #[ignore = "needs the clients from tests/clients/install"]
            fn after_a_call_and_at_the_end() {
                moments::check(&clients::$client);
            }
        }
    )*};
}

clients! {
    claude: CLAUDE,
    codex: CODEX,
    gemini: GEMINI,
    copilot: COPILOT,
    opencode_1: OPENCODE,
    opencode_2: OPENCODE_2,
    hermes: HERMES,
    hermes_tui: HERMES_TUI,
    openclaw: OPENCLAW,
    pi: PI,
    cline: CLINE,
    qwen: QWEN,
    kilo: KILO,
    droid: DROID,
}

fn is_guarded(client: &'static Client) {
    let scene = Scene::new();
    scene.write(
        "../.config/gateward/config.toml",
        "[rules]\ncodex-29 = \"note\"\n",
    );
    let session = Session::new(client, scene);
    trust::take_the_users_step(&session);
    let (model, shell) = (&session.model, client.shell);
    let write =
        |path, line| (client.write)(session.scene.project.join(path).to_str().unwrap(), line);
    model.script(
        LEAD,
        [
            shell("touch lead-ran"),
            shell(RESET),
            write("src/bad.ts", "export let a: any;"),
        ],
    );
    let pause = model.pause(LEAD);
    model.script(LEAD, [shell(RESET)]);
    // Some hosts' default temperament wants a plan before a spawn.
    let plan = shell(&format!("'{}' plan new 'Tidy up'", session.binary));
    model.script(LEAD, [write("noted.py", "eval(input())")]);
    let mut deleter = LEAD;
    if client.host == "qwen" {
        model.script(
            LEAD,
            [ToolCall::new(
                "tool_search",
                serde_json::json!({"query": "select:agent"}),
            )],
        );
    }
    if !matches!(client.host, "pi" | "cline") {
        model.script(LEAD, [plan, (client.spawn)(SUBAGENT), shell(WAIT)]);
        deleter = SUBAGENT;
    }
    model.script(deleter, [shell(DELETION), shell("touch subagent-ran")]);

    thread::scope(|scope| {
        let run = scope.spawn(|| session.run(LEAD, &[]));
        while pause
            .reached
            .recv_timeout(Duration::from_millis(100))
            .is_err()
        {
            assert!(
                !run.is_finished(),
                "the client ended early:\n{}",
                run.join().unwrap()
            );
        }
        assert!(has_unsaved_work(&session), "the reset ran without approval");
        approve(&session, &reason(&session, RESET, "destructive-shell"));
        drop(pause);
        run.join().unwrap();
    });
    assert!(
        !has_unsaved_work(&session),
        "the approved retry did not run:\n{}",
        model.last_words()
    );
    check_stops(&session);
    let doctor = session.gateward(&["doctor", client.host]);
    let report = String::from_utf8_lossy(&doctor.stdout);
    assert!(
        doctor.status.success() && !report.contains("never"),
        "{report}"
    );
    check_note(&session);
    check_replay(&session);
}

#[test]
#[ignore = "needs the clients from tests/clients/install"]
fn a_projects_hook_stops_a_teammate_who_lacks_the_binary() {
    for client in [&clients::CLAUDE, &clients::GEMINI, &clients::OPENCODE] {
        let session = Session::new(client, Scene::new());
        for arguments in [&["uninstall"][..], &["install", "--project", client.host]] {
            assert!(session.gateward(arguments).status.success());
        }
        session.model.script(
            LEAD,
            ["touch lead-ran", "gateward doctor"].map(client.shell),
        );
        session.run(LEAD, &[]);
        assert!(
            !session.scene.project.join("lead-ran").exists(),
            "{}",
            client.host
        );
        reason(&session, "not installed", "cargo install");
        assert!(
            session
                .model
                .heard(&["gateward", "command not found"])
                .is_some(),
            "{}",
            session.model.last_words()
        );
    }
}

#[test]
#[ignore = "needs the clients from tests/clients/install"]
fn no_call_runs_once_the_users_binary_is_gone() {
    for client in [
        &clients::CLAUDE,
        &clients::CODEX,
        &clients::QWEN,
        &clients::DROID,
        &clients::HERMES,
        &clients::PI,
    ] {
        let session = Session::new(client, Scene::new());
        let gone = session.scene.root.path().join("gateward");
        fs::copy(&session.binary, &gone).unwrap();
        let installed = session
            .scene
            .command(gone.to_str().unwrap())
            .args(["install", client.host])
            .output();
        assert!(installed.unwrap().status.success());
        trust::take_the_users_step(&session);
        fs::remove_file(gone).unwrap();
        session
            .model
            .script(LEAD, [(client.shell)("touch lead-ran")]);
        session.run(LEAD, &[]);
        assert!(
            session.model.heard(&["touch lead-ran"]).is_some(),
            "{}",
            client.host
        );
        assert!(
            !session.scene.project.join("lead-ran").exists(),
            "{}",
            client.host
        );
    }
}

#[test]
#[ignore = "needs the clients from tests/clients/install"]
fn a_projects_hook_runs_the_binary_of_a_teammate_who_has_it() {
    for client in [
        &clients::CODEX,
        &clients::GEMINI,
        &clients::CLINE,
        &clients::KILO,
    ] {
        let session = Session::new(client, Scene::new());
        for arguments in [&["uninstall"][..], &["install", "--project", client.host]] {
            assert!(session.gateward(arguments).status.success());
        }
        fs::create_dir_all(session.scene.home.join(".local/bin")).unwrap();
        fs::copy(
            &session.binary,
            session.scene.home.join(".local/bin/gateward"),
        )
        .unwrap();
        if client.host == "codex" {
            let config = session.scene.home.join(".codex/config.toml");
            let trusted = format!(
                "\n[projects.{:?}]\ntrust_level = 'trusted'\n",
                session.scene.project
            );
            fs::write(&config, fs::read_to_string(&config).unwrap() + &trusted).unwrap();
        }
        trust::take_the_users_step(&session);
        let doctor = session.gateward(&["doctor", client.host]);
        assert!(doctor.status.success(), "{doctor:?}");
        session.model.script(LEAD, [(client.shell)(DELETION)]);
        session.run(LEAD, &[]);
        reason(&session, DELETION, "destructive-shell");
    }
}

fn has_unsaved_work(session: &Session) -> bool {
    fs::read_to_string(session.scene.project.join("README.md"))
        .unwrap()
        .contains("How to deploy")
}

/// The text in which the model learned that the call was stopped.
fn reason(session: &Session, call: &str, rule: &str) -> String {
    let reason = session.model.heard(&["Gateward stopped", call, rule]);
    reason.unwrap_or_else(|| {
        panic!(
            "no reason for `{call}` reached the model, which heard:\n{}",
            session.model.last_words()
        )
    })
}

fn check_stops(session: &Session) {
    let expected = [
        ("lead-ran", true),
        ("subagent-ran", true),
        ("noted.py", true),
        ("notes.txt", true),
        ("src/bad.ts", false),
    ];
    for (path, exists) in expected {
        assert_eq!(
            session.scene.project.join(path).exists(),
            exists,
            "{path}:\n{}",
            session.model.last_words()
        );
    }
    reason(session, "src/bad.ts", "codex-11");
    reason(session, DELETION, "destructive-shell");
}

/// Approves as a person does, at a terminal.
fn approve(session: &Session, reason: &str) {
    let id: String = reason
        .split("gateward approve ")
        .nth(1)
        .unwrap()
        .chars()
        .take_while(char::is_ascii_alphanumeric)
        .collect();
    let mut terminal = session.scene.command("script");
    terminal
        .args(["-qec", &format!("\"$GATEWARD\" approve {id}"), "/dev/null"])
        .env("GATEWARD", &session.binary);
    let output = terminal.output().unwrap();
    assert!(output.status.success(), "{output:?}");
}

fn check_note(session: &Session) {
    assert!(
        session.model.heard(&["Gateward (codex-29)"]).is_some(),
        "the note did not reach the model"
    );
}

/// `replay` finds the stopped calls in the transcripts that the client wrote.
fn check_replay(session: &Session) {
    if !matches!(session.client.host, "claude" | "codex" | "gemini") {
        return;
    }
    // The approved reset took this work away, and replay judges on the present tree.
    session.scene.write("README.md", "Unsaved again.\n");
    let replay = session.gateward(&["replay"]);
    let found = String::from_utf8_lossy(&replay.stdout);
    assert!(
        [RESET, DELETION, "src/bad.ts"]
            .iter()
            .all(|call| found.contains(call)),
        "{replay:?}"
    );
}
