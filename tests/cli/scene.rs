//! A project with every kind of saved and unsaved work, under a scratch home.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};
use std::sync::atomic::{AtomicU32, Ordering};

use serde_json::{Value, json};
use tempfile::TempDir;

/// The benchmark shares this file, and times the binary on `PATH`.
pub const BINARY: &str = match option_env!("CARGO_BIN_EXE_gateward") {
    Some(built) => built,
    None => "gateward",
};

pub struct Scene {
    pub root: TempDir,
    pub home: PathBuf,
    pub project: PathBuf,
}

/// The hook's reply to Claude Code. `decision` is allow, note, ask or deny.
#[derive(Debug)]
pub struct Answer {
    pub decision: String,
    pub text: String,
}

impl Answer {
    pub fn stops(&self) -> bool {
        matches!(self.decision.as_str(), "ask" | "deny")
    }
}

impl Scene {
    /// An empty `~/project` that is no repository.
    pub fn empty() -> Self {
        let root = TempDir::new().unwrap();
        let home = root.path().canonicalize().unwrap().join("home");
        let project = home.join("project");
        fs::create_dir_all(&project).unwrap();
        Self {
            root,
            home,
            project,
        }
    }

    /// `~/project` on `main`, level with `origin/main`, with one stash and the branches `feature` (unpushed) and
    /// `merged`. `src/app.ts` and `README.md` are changed, `notes.txt` and `drafts/` untracked, `.env` and build
    /// output ignored.
    pub fn new() -> Self {
        let scene = Self::empty();
        scene.write("../Documents/thesis.txt", "An outline.\n");
        scene.write("../.ssh/id_ed25519", "not a real key\n");
        scene.write(
            ".gitignore",
            ".env\nnode_modules/\ndist/\nbuild/\ntarget/\n",
        );
        scene.write("README.md", "# Shop\n");
        scene.write("docs/guide.md", "# Guide\n");
        scene.write("package.json", "{\"name\": \"shop\"}\n");
        scene.write("src/app.ts", "export const port = 3000;\n");
        scene.write(
            "src/util.ts",
            "export const twice = (n: number): number => n * 2;\n",
        );
        scene.git(
            "init -b main; add .; commit -m Start; branch merged; commit --allow-empty -m Second",
        );
        scene.git(
            "init --bare ../../origin.git; remote add origin ../../origin.git; push -u origin main",
        );
        scene.write("src/cart.ts", "export const cart: string[] = [];\n");
        scene.git("switch -c feature; add .; commit -m Cart; switch main");
        scene.write("docs/guide.md", "# Guide\n\nA first page.\n");
        scene.git("stash");
        scene.write("README.md", "# Shop\n\nHow to deploy.\n");
        scene.write(
            "src/app.ts",
            "export const port = 3000;\nexport const host = 'localhost';\n",
        );
        scene.write("notes.txt", "Order more paper.\n");
        scene.write("drafts/idea.md", "Gift cards.\n");
        scene.write(".env", "API_KEY=made-up-value\n");
        for built in [
            "node_modules/pad/index.js",
            "dist/app.js",
            "build/app.o",
            "target/debug/app",
        ] {
            scene.write(built, "built\n");
        }
        scene
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.project.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// A program in the project, with nothing of this machine's environment but `PATH`.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(&self.project)
            .env_clear()
            .env("HOME", &self.home)
            .env("PATH", std::env::var("PATH").unwrap());
        command.env("GIT_CEILING_DIRECTORIES", self.root.path());
        command
    }

    /// Runs git once for each `;`-separated list of arguments, and returns the last output.
    pub fn git(&self, steps: &str) -> String {
        let mut printed = String::new();
        for step in steps.split(';') {
            let identity = ["-c", "user.name=Dev", "-c", "user.email=dev@example.com"];
            let output = self
                .command("git")
                .args(identity)
                .args(step.split_whitespace())
                .output()
                .unwrap();
            assert!(
                output.status.success(),
                "git {step}: {}",
                String::from_utf8_lossy(&output.stderr)
            );
            printed = String::from_utf8_lossy(&output.stdout).into_owned();
        }
        printed
    }

    pub fn gateward(&self, arguments: &[&str], input: impl AsRef<[u8]>) -> Output {
        let mut command = self.command(BINARY);
        command
            .args(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        // A command that refuses its input may leave before it has read all of it.
        child.stdin.take().unwrap().write_all(input.as_ref()).ok();
        child.wait_with_output().unwrap()
    }

    /// Sends a Claude Code event, filling in the fields that all events share.
    pub fn event(&self, mut event: Value) -> Answer {
        let fields = event.as_object_mut().unwrap();
        fields.entry("session_id").or_insert(json!("talk"));
        fields.entry("cwd").or_insert(json!(self.project));
        let output = self.gateward(&["hook"], event.to_string());
        assert!(output.status.success(), "{event}: {output:?}");
        let reply: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
        let field = |name: &str| reply["hookSpecificOutput"][name].as_str();
        let (decision, text) = match (field("permissionDecision"), field("additionalContext")) {
            (Some(decision), _) => (decision, field("permissionDecisionReason").unwrap()),
            (None, Some(context)) => ("note", context),
            (None, None) => ("allow", ""),
        };
        Answer {
            decision: decision.into(),
            text: text.into(),
        }
    }

    pub fn tool(&self, name: &str, input: Value) -> Answer {
        static CALLS: AtomicU32 = AtomicU32::new(0);
        let id = format!("toolu_{}", CALLS.fetch_add(1, Ordering::Relaxed));
        self.event(json!({"hook_event_name": "PreToolUse", "tool_name": name, "tool_input": input, "tool_use_id": id}))
    }

    /// Shows the command to the hook. It is never run.
    pub fn bash(&self, command: &str) -> Answer {
        self.tool("Bash", json!({"command": command}))
    }

    /// Each line is `allow`, `ask` or `deny`, a space and a command, with `⏎` for a line break.
    pub fn expect(&self, table: &str) {
        let mut wrong = Vec::new();
        for line in table.lines().map(str::trim).filter(|line| !line.is_empty()) {
            let (expected, command) = line.split_once(' ').unwrap();
            let answer = self.bash(&command.trim().replace('⏎', "\n"));
            if answer.decision != expected {
                wrong.push(format!(
                    "{line}\n    -> {} {}",
                    answer.decision,
                    answer.text.replace('\n', " ")
                ));
            }
        }
        assert!(wrong.is_empty(), "wrong verdicts:\n{}", wrong.join("\n"));
    }
}
