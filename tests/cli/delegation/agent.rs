//! One conversation of Claude Code, as the hook and the commands see it.

use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering};

use serde_json::{Value, json};

use crate::scene::{Answer, BINARY, Scene};

pub const GUIDED: &str = "[delegation]\ntemperament = 'guided'\n";
pub const CARDS: &str = "
[[card]]
name = 'api'
purpose = 'Orders and refunds'
paths = ['api']
entry_points = ['api/main.txt']

[[card]]
name = 'web shop'
paths = ['./web/**']
";

/// A project with these settings, and files in `api`, `web` and `docs`.
pub fn project(settings: &str) -> Scene {
    let scene = Scene::empty();
    scene.write("gateward.toml", settings);
    for file in ["api/main.txt", "web/page.txt", "docs/guide.txt"] {
        scene.write(file, "text\n");
    }
    scene
}

/// What a command prints when a person runs it.
pub fn at_terminal(scene: &Scene, arguments: &[&str]) -> String {
    let output = scene.gateward(arguments, "");
    assert!(output.status.success(), "{arguments:?}: {output:?}");
    String::from_utf8(output.stdout).unwrap()
}

pub fn error_of(scene: &Scene, arguments: &[&str], input: &str) -> String {
    let output = scene.gateward(arguments, input);
    assert_eq!(output.status.code(), Some(2), "{arguments:?}: {output:?}");
    String::from_utf8(output.stderr).unwrap()
}

/// Moves the times of plans, runs, the lens and the index of lessons back.
pub fn let_hours_pass(scene: &Scene, hours: u64) {
    fn age(value: &mut Value, hours: u64) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| age(item, hours)),
            Value::Object(fields) => {
                for (key, field) in fields {
                    let is_time =
                        ["at", "touched_at", "pending_until", "checked_at"].contains(&key.as_str());
                    match field.as_u64() {
                        Some(time) if is_time => *field = (time - hours * 3_600_000).into(),
                        _ => age(field, hours),
                    }
                }
            }
            _ => {}
        }
    }
    let files = ["json", "jsonl"].map(|extension| {
        state_files(
            &scene.home.join(".local/state/gateward/projects"),
            extension,
        )
    });
    for file in files.iter().flatten().filter(|file| {
        ["plan", "runs", "lens", "lessons"].contains(&file.file_prefix().unwrap().to_str().unwrap())
    }) {
        let mut value =
            serde_json::from_str(fs::read_to_string(file).unwrap().lines().last().unwrap())
                .unwrap();
        age(&mut value, hours);
        // Replaced as the hook does it, so that even a coarse clock shows the change.
        fs::write(file.with_extension("aged"), value.to_string()).unwrap();
        fs::rename(file.with_extension("aged"), file).unwrap();
    }
}

pub fn state_files(folder: &Path, extension: &str) -> Vec<std::path::PathBuf> {
    let paths = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .map(|entry| entry.unwrap().path());
    let within = |path: std::path::PathBuf| {
        if path.is_dir() {
            state_files(&path, extension)
        } else {
            vec![path]
        }
    };
    paths
        .flat_map(within)
        .filter(|path| path.extension().is_some_and(|found| found == extension))
        .collect()
}

#[derive(Clone, Copy)]
pub struct Agent<'a> {
    pub scene: &'a Scene,
    pub conversation: &'a str,
    pub subagent: Option<&'a str>,
}

/// A call, ready to be sent before and after it runs.
#[derive(Debug, Clone)]
pub struct Call(Value);

impl Call {
    pub fn new(tool: &str, input: Value) -> Self {
        static CALLS: AtomicU32 = AtomicU32::new(0);
        let id = format!("toolu_d{}", CALLS.fetch_add(1, Ordering::Relaxed));
        Self(json!({"tool_name": tool, "tool_input": input, "tool_use_id": id}))
    }

    pub fn spawn(description: &str) -> Self {
        Self::new(
            "Agent",
            json!({"description": description, "prompt": "Go on.", "subagent_type": "general-purpose"}),
        )
    }

    pub fn write(path: &str) -> Self {
        Self::new("Write", json!({"file_path": path, "content": "new\n"}))
    }

    pub fn read(path: &str) -> Self {
        Self::new("Read", json!({"file_path": path}))
    }

    pub fn grep(path: &str) -> Self {
        Self::new("Grep", json!({"pattern": "refund", "path": path}))
    }

    pub fn bash(command: &str) -> Self {
        Self::new("Bash", json!({"command": command}))
    }

    /// The same call, made anew.
    pub fn again(&self) -> Self {
        Self::new(
            self.0["tool_name"].as_str().unwrap(),
            self.0["tool_input"].clone(),
        )
    }

    pub fn is_spawn(&self) -> bool {
        self.0["tool_name"] == "Agent"
    }
}

impl<'a> Agent<'a> {
    pub fn lead(scene: &'a Scene) -> Self {
        Self {
            scene,
            conversation: "talk",
            subagent: None,
        }
    }

    pub fn payload(self, name: &str, mut fields: Value) -> Value {
        fields["hook_event_name"] = name.into();
        fields["session_id"] = self.conversation.into();
        fields["cwd"] = json!(self.scene.project);
        if let Some(id) = self.subagent {
            fields["agent_id"] = id.into();
        }
        fields
    }

    pub fn payload_of(self, name: &str, call: &Call) -> Value {
        self.payload(name, call.0.clone())
    }

    pub fn event(self, name: &str, fields: Value) -> Answer {
        self.scene.event(self.payload(name, fields))
    }

    pub fn tries(self, call: &Call) -> Answer {
        self.event("PreToolUse", call.0.clone())
    }

    #[track_caller]
    pub fn passes(self, call: Call) -> Call {
        let answer = self.tries(&call);
        assert_eq!(answer.decision, "allow", "{call:?}: {}", answer.text);
        call
    }

    #[track_caller]
    pub fn gets(self, call: Call, decision: &str, parts: &[&str]) -> String {
        let answer = self.tries(&call);
        assert_eq!(answer.decision, decision, "{call:?}: {}", answer.text);
        assert!(
            parts.iter().all(|part| answer.text.contains(part)),
            "not all of {parts:?} in: {}",
            answer.text
        );
        answer.text
    }

    pub fn ends(self, call: &Call, succeeded: bool) {
        self.event(
            if succeeded {
                "PostToolUse"
            } else {
                "PostToolUseFailure"
            },
            call.0.clone(),
        );
    }

    /// A spawn passes and returns with this report.
    pub fn hears(self, description: &str, report: &str) -> Answer {
        let Call(mut fields) = self.passes(Call::spawn(description));
        fields["tool_response"] =
            json!({"status": "completed", "content": [{"type": "text", "text": report}]});
        self.event("PostToolUse", fields)
    }

    /// The spawn returns while its subagent, with this id, goes on.
    pub fn leaves_running(self, call: &Call, id: &str) {
        let mut fields = call.0.clone();
        fields["tool_response"] = json!({"status": "async_launched", "agentId": id});
        self.event("PostToolUse", fields);
    }

    /// A spawn that passes and succeeds.
    #[track_caller]
    pub fn delegates(self, description: &str) {
        self.ends(&self.passes(Call::spawn(description)), true);
    }

    /// Runs a `gateward` command as an agent does: past the hook, then in a shell.
    #[track_caller]
    pub fn runs(self, command: &str) -> String {
        assert!(command.starts_with("gateward "), "{command}");
        let answer = self.tries(&Call::bash(command));
        assert!(!answer.stops(), "{command}: {}", answer.text);
        let script = format!("gateward() {{ \"$0\" \"$@\"; }}; {command}");
        let output = self
            .scene
            .command("sh")
            .args(["-c", &script, BINARY])
            .output()
            .unwrap();
        assert!(output.status.success(), "{command}: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn status(self) -> Value {
        serde_json::from_str(&self.runs("gateward plan --json")).unwrap()
    }

    /// Each todo's id and state, as in `1.1 done, 1.2 ready`.
    pub fn states(self) -> String {
        let status = self.status();
        let state = |todo: &Value| {
            format!(
                "{} {}",
                todo["id"].as_str().unwrap(),
                todo["state"].as_str().unwrap()
            )
        };
        status["plan"]["todos"]
            .as_array()
            .into_iter()
            .flatten()
            .map(state)
            .collect::<Vec<_>>()
            .join(", ")
    }
}
