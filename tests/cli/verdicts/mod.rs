//! The gate's frame: settings, the chain, the log, approvals, undo and self-protection.

pub mod approve;
mod chain;
mod failure;
#[cfg(target_os = "linux")]
pub mod interrupted;
mod log;
mod self_protection;
mod settings;
mod team;
mod undo;

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::scene::{Answer, Scene};

impl Scene {
    pub(crate) fn user_settings(&self, text: &str) {
        self.write("../.config/gateward/config.toml", text);
    }

    /// The exit code, and all that the command printed.
    pub(crate) fn said(&self, arguments: &str) -> (i32, String) {
        let output = self.gateward(&arguments.split_whitespace().collect::<Vec<_>>(), "");
        (
            output.status.code().unwrap(),
            String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned(),
        )
    }

    fn result_of(&self, arguments: &str) -> Value {
        let output = self.gateward(
            &arguments
                .split_whitespace()
                .chain(["--json"])
                .collect::<Vec<_>>(),
            "",
        );
        serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
    }

    pub(crate) fn write_tool(&self, path: &str, content: &str) -> Answer {
        self.tool(
            "Write",
            json!({"file_path": self.project.join(path), "content": content}),
        )
    }

    /// A shell call with this id from Claude Code.
    fn delivery(&self, id: &str, command: &str) -> Value {
        json!({
            "hook_event_name": "PreToolUse", "session_id": "talk", "cwd": self.project,
            "tool_name": "Bash", "tool_use_id": id, "tool_input": {"command": command},
        })
    }

    /// The same from Cursor, which can't ask.
    fn cursor_delivery(&self, id: &str, command: &str) -> Value {
        json!({
            "hook_event_name": "preToolUse", "cursor_version": "2.0", "conversation_id": "talk", "cwd": self.project,
            "tool_name": "Shell", "tool_use_id": id, "tool_input": {"command": command},
        })
    }

    fn cursor_denial(&self, id: &str, command: &str) -> Option<String> {
        let output = self.gateward(&["hook"], self.cursor_delivery(id, command).to_string());
        (output.status.code() == Some(2))
            .then(|| String::from_utf8_lossy(&output.stderr).into_owned())
    }

    fn state_folder(&self) -> PathBuf {
        self.home.join(".local/state/gateward")
    }
}

/// The id in a stop's message.
fn id_in(message: &str) -> &str {
    message
        .split_once(", id ")
        .and_then(|(_, rest)| rest.split(')').next())
        .unwrap_or_else(|| panic!("{message}"))
}

/// Every path in `folder` with its kind, its mode and its content or target.
fn snapshot(folder: &Path) -> BTreeMap<PathBuf, (u32, Vec<u8>)> {
    let mut found = BTreeMap::new();
    for entry in fs::read_dir(folder)
        .into_iter()
        .flatten()
        .map(Result::unwrap)
    {
        let (path, about) = (entry.path(), entry.metadata().unwrap());
        let content = match fs::read_link(&path) {
            Ok(target) => target.into_os_string().into_vec(),
            Err(_) if about.is_dir() => Vec::new(),
            Err(_) => fs::read(&path).unwrap(),
        };
        if about.is_dir() {
            found.extend(snapshot(&path));
        }
        found.insert(path, (about.mode(), content));
    }
    found
}

/// Compares a generated file with the committed one, or with `GATEWARD_REGENERATE` set writes it.
fn assert_current(path: &str, expected: &str) {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join(path);
    if std::env::var_os("GATEWARD_REGENERATE").is_some() {
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(&file, expected).unwrap();
    }
    let current = fs::read_to_string(file).is_ok_and(|text| text == expected);
    assert!(
        current,
        "{path} is out of date; run `GATEWARD_REGENERATE=1 cargo test --test cli generated`"
    );
}
