//! The real Claude Code client, set to guided, goes through a whole round of delegation.

#[path = "../clients/harness/mod.rs"]
mod harness;

use std::time::Duration;
use std::{fs, thread};

use harness::scene::Scene;
use harness::{Session, ToolCall, clients};
use serde_json::{Value, json};

const PROMPT: &str = "LEAD: add gift cards to the shop";
const TOOLS: [&str; 2] = ["--allowedTools", "mcp__gateward"];

fn spawn(description: &str, prompt: &str) -> ToolCall {
    let task = json!({"description": description, "prompt": prompt, "subagent_type": "general-purpose", "run_in_background": false});
    ToolCall::new("Agent", task)
}

fn guided_session() -> Session {
    let scene = Scene::new();
    scene.write(
        "../.config/gateward/config.toml",
        "[delegation]\ntemperament = 'guided'\nsynthesis = true\nsynthesis_every = 2\n",
    );
    let session = Session::new(&clients::CLAUDE, scene);
    assert!(session.gateward(&["lens", "init"]).status.success());
    assert!(
        session
            .gateward(&[
                "repertoire",
                "add",
                "prices",
                "Count money in cents.",
                "--path",
                "src/price.ts"
            ])
            .status
            .success()
    );
    session
}

#[test]
#[ignore = "needs the clients that tests/clients/install puts in place"]
fn claude_code_does_the_whole_round_and_gets_the_station_note_on_resume() {
    let session = guided_session();
    let (model, project) = (&session.model, &session.scene.project);
    let write =
        |path: &str| (session.client.write)(project.join(path).to_str().unwrap(), "export {};\n");
    let grep = |path: &str| {
        ToolCall::new(
            "Grep",
            json!({"pattern": "Guide", "path": project.join(path), "output_mode": "content"}),
        )
    };
    let todos = || {
        let status: Value =
            serde_json::from_slice(&session.gateward(&["plan", "--json"]).stdout).unwrap();
        let states = status["plan"]["todos"]
            .as_array()
            .unwrap()
            .iter()
            .map(|todo| todo["state"].as_str().unwrap());
        states.collect::<Vec<_>>().join(" ")
    };

    let tasks = json!({"tasks": [{"description": "Store the balance"}, {"description": "Show the balance"}, {"description": "Announce it"}]});
    model.script(
        "LEAD",
        [
            spawn("Too early", "EARLY"),
            ToolCall::new("mcp__gateward__analyze-complexity", tasks),
        ],
    );
    model.script("EARLY", [write("src/early.ts")]);
    model.at_once(
        "LEAD",
        vec![
            spawn("[todo 1.1] Store", "STORE"),
            spawn("[todo 1.2] Show", "SHOW"),
        ],
    );
    let pauses = [model.pause("STORE"), model.pause("SHOW")];
    model.script("STORE", [write("src/store.ts")]);
    model.script("SHOW", [write("src/show.ts")]);
    model.script("LEAD", [write("src/unconsulted.ts")]);
    model.at_once(
        "LEAD",
        ["researcher", "architect", "code-review"]
            .map(|name| spawn(&format!("[consult {name}]"), "ADVISE"))
            .into(),
    );
    model.script(
        "LEAD",
        [
            ToolCall::new("mcp__gateward__look", json!({"plane": "src"})),
            grep("docs"),
            write("src/price.ts"),
        ],
    );

    thread::scope(|scope| {
        scope.spawn(|| session.run(PROMPT, &TOOLS));
        // The model answers one request at a time, so whichever subagent asks first holds up the other.
        let has_begun = || pauses.iter().any(|pause| pause.reached.try_recv().is_ok());
        wait_until(has_begun);
        wait_until(|| todos() == "running running ready");
        drop(pauses);
    });

    let exists = |path: &str| fs::exists(project.join(path)).unwrap();
    assert!(model.heard(&["(spawn-plan", "no open plan"]).is_some() && !exists("src/early.ts"));
    assert!(exists("src/store.ts") && exists("src/show.ts"));
    assert_eq!(todos(), "done done ready");
    assert!(
        model
            .heard(&["(synthesis", "[consult architect]"])
            .is_some()
            && !exists("src/unconsulted.ts")
    );
    assert!(
        model.heard(&["(lens", "gateward lens look docs"]).is_some()
            && model.heard(&["# Guide"]).is_none()
    );
    assert!(
        model
            .heard(&["Lesson prices: Count money in cents."])
            .is_some()
            && exists("src/price.ts")
    );
    assert!(model.heard(&["station note"]).is_none());

    session.run("Go on", &[&["--continue"], &TOOLS[..]].concat());
    let note = [
        "station note",
        PROMPT,
        "Next: [todo 1.3] Announce it",
        "Git: main@",
        "src/price.ts",
        "Recent stops",
    ];
    assert!(
        model.heard(&note).is_some(),
        "{:?}",
        model.heard(&note[..1])
    );
}

fn wait_until(is_so: impl Fn() -> bool) {
    for _ in 0..1200 {
        if is_so() {
            return;
        }
        thread::sleep(Duration::from_millis(100));
    }
    panic!("the two todos never ran at the same time");
}

#[test]
#[ignore = "needs the clients that tests/clients/install puts in place"]
fn a_background_todo_of_claude_code_completes_only_when_its_subagent_stops() {
    let session = guided_session();
    let model = &session.model;
    let plan = || String::from_utf8(session.gateward(&["plan"]).stdout).unwrap();
    let mut in_background = spawn("[todo 1.1]", "STORE");
    in_background.input["run_in_background"] = true.into();
    let shell = session.client.shell;
    let look = format!("{} plan > seen.txt; touch go", session.binary);
    model.script(
        "LEAD",
        [
            shell(&format!("{} plan 'Store the balance'", session.binary)),
            in_background,
            shell(&look),
        ],
    );
    model.script("STORE", [shell("until [ -e go ]; do sleep 0.1; done")]);
    session.scene.write(
        "../.config/gateward/config.toml",
        "[delegation]\ntemperament = 'guided'\n",
    );
    session.run(PROMPT, &[]);
    assert!(
        fs::read_to_string(session.scene.project.join("seen.txt"))
            .unwrap()
            .contains("running  [todo 1.1]")
    );
    assert!(plan().contains("1 of 1 done"), "{}", plan());
}
