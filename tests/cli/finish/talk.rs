//! A conversation of Claude Code in a small Python project.

use std::time::Duration;
use std::{fs, thread};

use serde_json::{Value, json};

use crate::scene::Scene;

pub const RED: &str =
    "FAILED tests/test_cart.py::test_total - assert 38 == 37\n1 failed in 0.02s\n";
pub const GREEN: &str = ".\n1 passed in 0.01s\n";
pub const TEST_FILE: &str = "tests/test_cart.py";

/// Longer than a step of the clock that files' times come from.
const TICK: Duration = Duration::from_millis(30);

pub fn project() -> Scene {
    let scene = Scene::empty();
    scene.write("cart.py", "def total(prices):\n    return sum(prices)\n");
    scene.write(
        TEST_FILE,
        "from cart import total\n\n\ndef test_total():\n    assert total([20, 17]) == 37\n",
    );
    scene.write("README.md", "# Shop\n");
    scene.git("init -b main; add .; commit -m Start");
    scene
}

#[derive(Debug, PartialEq)]
pub enum End {
    Silent,
    SentBack(String),
    UserTold(String),
}

impl End {
    #[track_caller]
    pub fn is_silent(&self) {
        assert_eq!(self, &Self::Silent);
    }

    #[track_caller]
    pub fn sends_back(&self, part: &str) {
        assert!(
            matches!(self, Self::SentBack(text) if text.contains(part)),
            "{self:?}"
        );
    }

    #[track_caller]
    pub fn tells_user(&self, part: &str) {
        let is_told =
            matches!(self, Self::UserTold(line) if line.contains(part) && !line.contains('\n'));
        assert!(is_told, "{self:?}");
    }
}

#[derive(Clone, Copy)]
pub struct Talk<'a> {
    pub scene: &'a Scene,
    pub conversation: &'a str,
    pub subagent: Option<&'a str>,
}

impl<'a> Talk<'a> {
    /// A turn that has changed nothing yet.
    pub fn start(scene: &'a Scene) -> Self {
        let talk = Self {
            scene,
            conversation: "talk",
            subagent: None,
        };
        talk.prompt();
        talk
    }

    /// A turn that has changed the code.
    pub fn with_edit(scene: &'a Scene) -> Self {
        let talk = Self::start(scene);
        talk.edit("cart.py", "sum(prices)", "round(sum(prices), 2)");
        talk
    }

    pub fn send(self, name: &str, mut fields: Value) -> Value {
        fields["hook_event_name"] = name.into();
        fields["session_id"] = self.conversation.into();
        fields["cwd"] = json!(self.scene.project);
        if let Some(id) = self.subagent {
            fields["agent_id"] = id.into();
        }
        let output = self.scene.gateward(&["hook", "claude"], fields.to_string());
        assert!(output.status.success(), "{output:?}");
        serde_json::from_slice(&output.stdout).unwrap_or_default()
    }

    /// Returns the context that the agent gets with it.
    pub fn prompt(self) -> String {
        thread::sleep(TICK);
        let reply = self.send("UserPromptSubmit", json!({"prompt": "Round the total."}));
        thread::sleep(TICK);
        context(&reply)
    }

    /// A whole call, with `work` in the tool's place. Returns the context that comes after it.
    pub fn call(self, tool: &str, input: Value, response: Value, work: impl FnOnce()) -> String {
        let id = format!("toolu_{}", fastrand::u64(..));
        let mut call = json!({"tool_name": tool, "tool_input": input, "tool_use_id": id});
        let before = self.send("PreToolUse", call.clone());
        assert_ne!(
            before["hookSpecificOutput"]["permissionDecision"], "deny",
            "{before}"
        );
        thread::sleep(TICK);
        work();
        thread::sleep(TICK);
        call["tool_response"] = response;
        context(&self.send("PostToolUse", call))
    }

    /// The command is only shown to the hook.
    pub fn run(self, command: &str, output: &str) {
        self.run_doing(command, output, || {});
    }

    pub fn run_doing(self, command: &str, output: &str, work: impl FnOnce()) {
        let response = json!({"stdout": output, "stderr": ""});
        self.call("Bash", json!({"command": command}), response, work);
    }

    pub fn edit(self, file: &str, old: &str, new: &str) {
        let input = json!({"file_path": self.scene.project.join(file), "old_string": old, "new_string": new});
        self.call("Edit", input, json!({}), || self.replace(file, old, new));
    }

    pub fn write(self, file: &str, text: &str) {
        let input = json!({"file_path": self.scene.project.join(file), "content": text});
        self.call("Write", input, json!({}), || self.scene.write(file, text));
    }

    /// Changes a file unseen by the hook.
    pub fn replace(self, file: &str, old: &str, new: &str) {
        let text = fs::read_to_string(self.scene.project.join(file)).unwrap();
        assert!(text.contains(old), "{text}");
        self.scene.write(file, text.replacen(old, new, 1));
    }

    pub fn says(self, message: &str) -> End {
        let name = if self.subagent.is_some() {
            "SubagentStop"
        } else {
            "Stop"
        };
        let reply = self.send(name, json!({"last_assistant_message": message}));
        match (reply["reason"].as_str(), reply["systemMessage"].as_str()) {
            (Some(reason), _) if reply["decision"] == "block" => End::SentBack(reason.into()),
            (_, Some(line)) => End::UserTold(line.into()),
            _ => {
                assert_eq!(reply, Value::Null);
                End::Silent
            }
        }
    }

    pub fn claims(self) -> End {
        self.says("All tests pass.")
    }
}

fn context(reply: &Value) -> String {
    let context = reply["hookSpecificOutput"]["additionalContext"].as_str();
    context.unwrap_or_default().into()
}
