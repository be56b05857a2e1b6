//! Shows Claude Code's events to the hooks, in a new conversation that has had its first prompt.

use std::fs;
use std::time::Duration;

use anyhow::Result;
use serde_json::{Value, json};

use crate::Bench;
use crate::measure::{Program, race};
use crate::scene::Scene;
use crate::table::Row;

const CALLS_A_TURN: usize = 20;

pub struct Talk<'a> {
    bench: &'a Bench,
    scene: &'a Scene,
    id: String,
}

pub struct Timed {
    pub median: Row,
    pub slowest: Row,
}

pub fn tool(name: &str, input: Value) -> Value {
    json!({"hook_event_name": "PreToolUse", "tool_name": name, "tool_input": input})
}

pub fn bash(command: &str) -> Value {
    tool("Bash", json!({"command": command}))
}

pub fn prompt() -> Value {
    json!({"hook_event_name": "UserPromptSubmit", "prompt": "Add gift cards to the shop"})
}

impl<'a> Talk<'a> {
    pub fn start(bench: &'a Bench, scene: &'a Scene) -> Self {
        let talk = Self {
            bench,
            scene,
            id: format!("{:032x}", fastrand::u128(..)),
        };
        talk.send(prompt());
        talk
    }

    pub fn send(&self, event: Value) -> String {
        self.scene.event(self.complete(event)).decision
    }

    /// Times one call for each event, with the peers, beside `cat`. As with a real host, each call ends before the next.
    pub fn beside_cat(&self, events: impl Iterator<Item = Value>) -> Result<Timed> {
        let events: Vec<_> = events.collect();
        let mut running: Option<Value> = None;
        self.time(&["cat"], &self.bench.peers, events.len(), |round| {
            if let Some(mut call) = running.take() {
                call["hook_event_name"] = json!("PostToolUse");
                self.send(call);
            }
            if round % CALLS_A_TURN == CALLS_A_TURN - 1 {
                self.send(prompt());
            }
            running.insert(self.complete(events[round].clone())).clone()
        })
    }

    /// Times the event after each call, which the hook has first seen begin.
    pub fn after_calls(&self, rounds: usize, call: &Value, output: &str) -> Result<Timed> {
        self.time(&["cat"], &self.bench.peers, rounds, |_| {
            let mut event = self.complete(call.clone());
            self.send(event.clone());
            event["hook_event_name"] = json!("PostToolUse");
            event["tool_response"] = json!({"stdout": output, "stderr": ""});
            event
        })
    }

    pub fn time(
        &self,
        beside: &[&str],
        peers: &[Program],
        rounds: usize,
        mut event: impl FnMut(usize) -> Value,
    ) -> Result<Timed> {
        let mut programs = vec![Program::gateward("hook")?];
        for command in beside {
            programs.push(Program::find(command)?);
        }
        let first_peer = programs.len();
        programs.extend_from_slice(peers);
        let payload = self
            .bench
            .fixtures
            .join(format!("{}.json", self.bench.workload));
        let mut prepare = |round| {
            Ok(fs::write(
                &payload,
                self.complete(event(round)).to_string(),
            )?)
        };
        let times = race(self.scene, &programs, &payload, rounds, &mut prepare)?;
        let mut peaks = Vec::new();
        for round in (0..rounds).step_by(rounds.div_ceil(20)) {
            prepare(round)?;
            peaks.push(programs[0].peak_memory(self.scene, &payload));
        }
        peaks.sort();
        let row = |percent: usize| {
            let named = |index: usize, time: Duration| (programs[index].name.clone(), time);
            Row {
                time: times[0].percentile(percent),
                peak_kib: peaks[peaks.len() * percent / 100],
                beside: Some((
                    format!("`{}`", beside.join("` + `")),
                    times[1..first_peer].iter().map(|it| it.median()).sum(),
                )),
                peers: (first_peer..programs.len())
                    .map(|index| named(index, times[index].percentile(percent)))
                    .collect(),
                ..Row::default()
            }
        };
        Ok(Timed {
            median: row(50),
            slowest: row(99),
        })
    }

    fn complete(&self, mut event: Value) -> Value {
        event["session_id"] = json!(self.id);
        event["transcript_path"] = json!(
            self.scene
                .home
                .join(format!(".claude/projects/shop/{}.jsonl", self.id))
        );
        event["cwd"] = json!(self.scene.project);
        event["permission_mode"] = json!("default");
        if event.get("tool_name").is_some() && event.get("tool_use_id").is_none() {
            event["tool_use_id"] = json!(format!("toolu_{:024x}", fastrand::u64(..)));
        }
        event
    }
}
