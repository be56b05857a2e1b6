//! A Claude Code conversation in a scene. The tests stand in for the tools: they announce a call, make its change
//! themselves, and report its end.

#![allow(
    dead_code,
    reason = "each test crate that includes this uses a part of it"
)]

use std::fs;
use std::io::Write;
use std::process::{Output, Stdio};
use std::sync::atomic::{AtomicU32, Ordering};
use std::thread::sleep;
use std::time::Duration;

use serde_json::{Value, json};

use crate::scene::{BINARY, Scene};

/// `GATEWARD_BINARY` names an installed copy to test in place of the checkout's.
pub fn binary() -> String {
    std::env::var("GATEWARD_BINARY").unwrap_or(BINARY.into())
}

/// Longer than a tick of the clock that file times come from.
pub fn pause() {
    sleep(Duration::from_millis(12));
}

#[derive(Clone, Copy)]
pub struct Talk<'a> {
    pub scene: &'a Scene,
    pub name: &'a str,
}

/// What the hook said around one call.
#[derive(Debug, Default)]
pub struct Said {
    /// The verdict before the call: allow, note, ask or deny.
    pub decision: String,
    pub before: String,
    /// What the agent heard after it.
    pub after: String,
    pub to_user: String,
}

impl Said {
    pub fn is_silent(&self) -> bool {
        self.before.is_empty() && self.after.is_empty() && self.to_user.is_empty()
    }
}

/// A call that has been announced.
pub struct Begun<'a> {
    talk: Talk<'a>,
    call: Value,
    pub said: Said,
}

impl<'a> Talk<'a> {
    /// A conversation that has had its first prompt.
    pub fn start(scene: &'a Scene, name: &'a str) -> Self {
        let talk = Self { scene, name };
        talk.prompt(&format!("The task of {name}."));
        talk
    }

    fn gateward(&self, arguments: &[&str], input: &str) -> Output {
        let mut command = self.scene.command(&binary());
        command.args(arguments).stdin(Stdio::piped());
        let mut child = command
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        child
            .stdin
            .take()
            .unwrap()
            .write_all(input.as_bytes())
            .unwrap();
        child.wait_with_output().unwrap()
    }

    pub fn payload(&self, event: &str, mut fields: Value) -> String {
        fields["hook_event_name"] = event.into();
        fields["session_id"] = self.name.into();
        fields["cwd"] = json!(self.scene.project);
        fields.to_string()
    }

    pub fn send(&self, event: &str, fields: Value) -> Said {
        let output = self.gateward(&["hook", "claude"], &self.payload(event, fields));
        assert!(output.status.success(), "{event}: {output:?}");
        let reply: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
        let field = |name: &str| {
            reply["hookSpecificOutput"][name]
                .as_str()
                .unwrap_or_default()
        };
        let text = [
            field("permissionDecisionReason"),
            field("additionalContext"),
        ]
        .concat();
        let decision = match field("permissionDecision") {
            "" if text.is_empty() => "allow",
            "" => "note",
            decision => decision,
        };
        Said {
            decision: decision.into(),
            before: text,
            after: String::new(),
            to_user: reply["systemMessage"].as_str().unwrap_or_default().into(),
        }
    }

    pub fn prompt(&self, text: &str) -> Said {
        pause();
        let said = self.send("UserPromptSubmit", json!({"prompt": text}));
        pause();
        said
    }

    pub fn end_turn(&self) -> Said {
        self.send(
            "Stop",
            json!({"stop_hook_active": false, "last_assistant_message": "That is all."}),
        )
    }

    pub fn begin(&self, tool: &str, input: Value) -> Begun<'a> {
        let call = call(tool, input);
        Begun {
            talk: *self,
            said: self.send("PreToolUse", call.clone()),
            call,
        }
    }

    pub fn begin_bash(&self, command: &str) -> Begun<'a> {
        self.begin("Bash", json!({"command": command}))
    }

    /// The verdict on a command that is never run.
    pub fn judge(&self, command: &str) -> Said {
        self.begin_bash(command).said
    }

    /// A whole call, with a yes to any ask. `change` stands in for the command.
    pub fn bash(&self, command: &str, change: impl FnOnce()) -> Said {
        let begun = self.begin_bash(command);
        assert_ne!(begun.said.decision, "deny", "{command}: {:?}", begun.said);
        pause();
        change();
        pause();
        begun.end()
    }

    /// A program that the gate can't see into.
    pub fn program(&self, change: impl FnOnce()) -> Said {
        self.bash("./target/debug/app", change)
    }

    /// Git steps as `Scene::git` takes them, announced as one command.
    pub fn git(&self, steps: &str) -> Said {
        let command: Vec<_> = steps
            .split(';')
            .map(|step| format!("git {}", step.trim()))
            .collect();
        self.bash(&command.join(" && "), || drop(self.scene.git(steps)))
    }

    pub fn write(&self, path: &str, content: &str) -> Said {
        let input = json!({"file_path": self.scene.project.join(path), "content": content});
        let begun = self.begin("Write", input);
        assert_ne!(begun.said.decision, "deny", "{path}: {:?}", begun.said);
        self.scene.write(path, content);
        begun.end()
    }

    pub fn edit(&self, path: &str, old: &str, new: &str) -> Said {
        let file = self.scene.project.join(path);
        let begun = self.begin(
            "Edit",
            json!({"file_path": file, "old_string": old, "new_string": new}),
        );
        self.scene
            .write(path, self.read(path).unwrap().replacen(old, new, 1));
        begun.end()
    }

    pub fn read(&self, path: &str) -> Option<String> {
        fs::read_to_string(self.scene.project.join(path)).ok()
    }

    pub fn remove(&self, path: &str) {
        let path = self.scene.project.join(path);
        fs::remove_file(&path)
            .or_else(|_| fs::remove_dir_all(&path))
            .unwrap();
    }

    pub fn rename(&self, from: &str, to: &str) {
        fs::rename(self.scene.project.join(from), self.scene.project.join(to)).unwrap();
    }

    /// One of Gateward's own commands, as the user: its exit code and all that it printed.
    pub fn run(&self, arguments: &str) -> (i32, String) {
        let output = self.gateward(&arguments.split(' ').collect::<Vec<_>>(), "");
        let printed = [output.stdout, output.stderr].concat();
        (
            output.status.code().unwrap(),
            String::from_utf8_lossy(&printed).into(),
        )
    }

    /// The same for one that must succeed.
    #[track_caller]
    pub fn must(&self, arguments: &str) -> String {
        let (code, printed) = self.run(arguments);
        assert_eq!(code, 0, "{arguments}: {printed}");
        printed
    }

    pub fn json(&self, arguments: &str) -> Value {
        let arguments: Vec<_> = arguments.split(' ').chain(["--json"]).collect();
        let output = self.gateward(&arguments, "");
        serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
    }
}

/// The fields of a call with an id of its own.
pub fn call(tool: &str, input: Value) -> Value {
    static CALLS: AtomicU32 = AtomicU32::new(0);
    let id = format!("toolu_talk_{}", CALLS.fetch_add(1, Ordering::Relaxed));
    json!({"tool_name": tool, "tool_input": input, "tool_use_id": id})
}

impl Begun<'_> {
    /// The event that reports its end.
    pub fn ending(&self) -> String {
        self.talk.payload("PostToolUse", self.result())
    }

    fn result(&self) -> Value {
        let mut call = self.call.clone();
        call["tool_response"] = json!({"stdout": "", "stderr": ""});
        call
    }

    pub fn end(self) -> Said {
        let after = self.talk.send("PostToolUse", self.result());
        Said {
            after: after.before,
            to_user: self.said.to_user + &after.to_user,
            ..self.said
        }
    }
}
