//! A scratch home with one repository in it. Both have a space in their names.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use gateward_observe::git::gix;
use gateward_observe::os;
use gix::objs::tree::{Entry, EntryKind};
use serde_json::{Value, json};
use tempfile::TempDir;

pub struct Home {
    _root: TempDir,
    folder: PathBuf,
    pub project: PathBuf,
}

impl Home {
    /// `src/util.ts` is clean, `src/app.ts` changed, `notes.txt` untracked, and `.env` and `node_modules` are ignored.
    pub fn new() -> Self {
        let root = TempDir::new().unwrap();
        let folder = os::canonicalize(root.path()).unwrap().join("A user");
        let home = Self {
            project: folder.join("My project"),
            folder,
            _root: root,
        };
        home.write(".gitignore", ".env\nnode_modules/\n");
        home.write("src/app.ts", "export const port = 3000;\n");
        home.write(
            "src/util.ts",
            "export const twice = (n: number) => n * 2;\n",
        );
        home.commit();
        home.write(
            "src/app.ts",
            "export const port = 3000;\nexport const host = 'localhost';\n",
        );
        home.write("notes.txt", super::WORK);
        home.write(".env", "API_KEY=made-up-value-4f9a1c7e\n");
        home.write("node_modules/pad/index.js", "built\n");
        home
    }

    fn commit(&self) {
        let repository = gix::init(&self.project).unwrap();
        let entry = |name: &str, kind: EntryKind, oid| Entry {
            mode: kind.into(),
            filename: name.into(),
            oid,
        };
        let file = |path: &str| {
            let blob = repository.write_blob(self.read(path).unwrap()).unwrap();
            entry(
                path.rsplit('/').next().unwrap(),
                EntryKind::Blob,
                blob.detach(),
            )
        };
        let tree = |entries| {
            repository
                .write_object(gix::objs::Tree { entries })
                .unwrap()
                .detach()
        };
        let sources = tree(vec![file("src/app.ts"), file("src/util.ts")]);
        let top = tree(vec![
            file(".gitignore"),
            entry("src", EntryKind::Tree, sources),
        ]);
        let dev = gix::actor::SignatureRef {
            name: "Dev".into(),
            email: "dev@example.com".into(),
            time: "1700000000 +0000",
        };
        repository
            .commit_as(dev, dev, "HEAD", "Start", top, gix::commit::NO_PARENT_IDS)
            .unwrap();
        repository
            .index_from_tree(&top)
            .unwrap()
            .write(Default::default(), Default::default())
            .unwrap();
    }

    pub fn write(&self, name: &str, text: &str) {
        let path = self.project.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub fn read(&self, name: &str) -> Option<String> {
        fs::read_to_string(self.project.join(name)).ok()
    }

    pub fn output(&self, arguments: &[&str], input: &str) -> Output {
        let mut command = Command::new(env!("CARGO_BIN_EXE_gateward"));
        command
            .args(arguments)
            .current_dir(&self.project)
            .env_clear();
        for name in ["PATH", "SystemRoot", "ComSpec"] {
            command.envs(std::env::var_os(name).map(|value| (name, value)));
        }
        command.env(
            if cfg!(windows) { "USERPROFILE" } else { "HOME" },
            &self.folder,
        );
        let mut child = command
            .stdin(Stdio::piped())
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

    /// What a command that must succeed prints.
    pub fn run(&self, arguments: &[&str], input: &str) -> String {
        let output = self.output(arguments, input);
        assert!(output.status.success(), "{arguments:?}: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn event(&self, name: &str, mut fields: Value) -> Value {
        fields["hook_event_name"] = json!(name);
        fields["session_id"] = json!("talk");
        fields["cwd"] = json!(self.project);
        fields
    }

    pub fn send(&self, name: &str, fields: Value) -> String {
        self.run(&["hook"], &self.event(name, fields).to_string())
    }

    /// Shows a call to the hook. It is never run.
    pub fn judge(&self, tool: &str, input: Value) -> String {
        let reply = self.send(
            "PreToolUse",
            json!({"tool_name": tool, "tool_input": input}),
        );
        let reply: Value = serde_json::from_str(&reply).unwrap_or_default();
        reply["hookSpecificOutput"]["permissionDecision"]
            .as_str()
            .unwrap_or("allow")
            .into()
    }
}
