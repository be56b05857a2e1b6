//! Many hooks at once, some of them killed.

use std::fs;
use std::io::Write;
use std::process::{Child, Stdio};
use std::time::Duration;

use fastrand::Rng;
use serde_json::Value;

use super::agent::{Agent, Call, project, state_files};
use crate::scene::{BINARY, Scene};

const CONVERSATIONS: [&str; 4] = ["a", "b", "c", "d"];
const CALLS_EACH: usize = 6;
const PROCESSES: usize = 64;

/// Sends each event twice, and a third time to hooks that are killed midway, 64 processes in all. Returns the replies
/// of those that finish.
fn all_at_once(scene: &Scene, events: &[Value], random: &mut Rng) -> Vec<String> {
    let mut deliveries: Vec<(&Value, bool)> = events
        .iter()
        .chain(events)
        .map(|event| (event, false))
        .collect();
    while deliveries.len() < PROCESSES {
        deliveries.push((random.choice(events).unwrap(), true));
    }
    random.shuffle(&mut deliveries);
    // A shell holds each hook back until all have started, which the hook's own deadline would not allow.
    let start = |(event, _): &(&Value, bool)| {
        let mut command = scene.command("sh");
        command.args([
            "-c",
            "read go; exec \"$0\" hook <<END\n$1\nEND",
            BINARY,
            &event.to_string(),
        ]);
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap()
    };
    let mut hooks: Vec<Child> = deliveries.iter().map(start).collect();
    hooks
        .iter_mut()
        .for_each(|hook| writeln!(hook.stdin.take().unwrap()).unwrap());
    for (hook, _) in hooks
        .iter_mut()
        .zip(&deliveries)
        .filter(|(_, (_, is_doomed))| *is_doomed)
    {
        std::thread::sleep(Duration::from_micros(random.u64(..6000)));
        hook.kill().unwrap();
    }
    let outputs = hooks
        .into_iter()
        .map(|hook| hook.wait_with_output().unwrap());
    let replies: Vec<String> = outputs
        .map(|output| String::from_utf8(output.stdout).unwrap())
        .collect();
    assert!(
        replies.iter().all(|reply| !reply.contains("deny")),
        "{replies:?}"
    );
    replies
}

#[test]
fn sixty_four_hooks_lose_no_update_and_count_each_call_once() {
    let scene =
        project("[delegation]\ntemperament = 'guided'\nsynthesis = true\nsynthesis_every = 100\n");
    scene.write(
        ".gateward/lessons/api.md",
        "---\npaths: api\n---\nMind the API.\n",
    );
    let agents = CONVERSATIONS.map(|conversation| Agent {
        conversation,
        ..Agent::lead(&scene)
    });
    let mut random = Rng::with_seed(64);
    let calls = |make: fn(usize) -> Call| -> Vec<(Agent, Call)> {
        agents
            .iter()
            .flat_map(|&agent| (1..=CALLS_EACH).map(move |number| (agent, make(number))))
            .collect()
    };
    let mut send = |name: &str, calls: &[(Agent, Call)]| {
        let events: Vec<Value> = calls
            .iter()
            .map(|(agent, call)| agent.payload_of(name, call))
            .collect();
        all_at_once(&scene, &events, &mut random)
    };
    let all_todos_are = |state: &str| {
        agents
            .iter()
            .for_each(|agent| assert_eq!(agent.states().matches(state).count(), CALLS_EACH))
    };
    let mut lessons = 0;
    for round in 1..=3 {
        agents
            .iter()
            .for_each(|agent| drop(agent.runs("gateward plan One Two Three Four Five Six")));
        let spawns = calls(|number| Call::spawn(&format!("[todo 1.{number}]")));
        send("PreToolUse", &spawns);
        all_todos_are("running");
        send("PostToolUse", &spawns);
        all_todos_are("done");
        let replies = send(
            "PreToolUse",
            &calls(|number| Call::write(&format!("api/{number}.txt"))),
        );
        lessons += replies
            .iter()
            .filter(|reply| reply.contains("Mind the API"))
            .count();
        agents.iter().for_each(|agent| {
            assert_eq!(agent.status()["synthesis"]["changes"], round * CALLS_EACH)
        });
    }
    // A hook that is killed can take its note with it.
    assert!(
        (1..=CONVERSATIONS.len()).contains(&lessons),
        "{lessons} lessons"
    );
    for file in state_files(&scene.home.join(".local/state"), "json") {
        serde_json::from_slice::<Value>(&fs::read(&file).unwrap())
            .unwrap_or_else(|error| panic!("{file:?}: {error}"));
    }
}
