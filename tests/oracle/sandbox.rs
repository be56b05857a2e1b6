//! A temp folder with a home and a project, and the only place where the commands under test can write.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

/// Prints the content of all that each repository reaches, its commits as tokens, and then the project's index.
const LIST_GIT: &str = r#"
own=.git; [ -d $own ] || own=../remote.git
for folder in $own */.git */nested/.git */*/nested/.git; do
    [ -d $folder ] && export GIT_DIR=$folder || continue
    stashes=; [ -f $folder/logs/refs/stash ] && while read -r _ id _; do stashes+=" $id"; done < $folder/logs/refs/stash
    git rev-list --objects --no-object-names --exclude=refs/stash --all $stashes | git cat-file --batch
    git log --format='token-%H;' --exclude=refs/stash --all
done
echo; echo =index=; GIT_DIR=.git git grep --cached token-
"#;

pub struct Sandbox {
    root: TempDir,
}

#[derive(Debug, PartialEq)]
pub struct File {
    content: Vec<u8>,
    mode: u32,
}

/// Where the tokens are.
pub struct Holdings {
    pub files: BTreeMap<PathBuf, File>,
    pub committed: BTreeSet<String>,
    staged: Vec<(PathBuf, String)>,
}

impl Sandbox {
    pub fn new() -> Self {
        let sandbox = Self {
            root: TempDir::new().unwrap(),
        };
        fs::create_dir_all(sandbox.project()).unwrap();
        let settings = "[user]\nname = Dev\nemail = dev@example.com\n[core]\nfsync = none\n[maintenance]\nauto = false\n";
        fs::write(sandbox.home().join(".gitconfig"), settings).unwrap();
        sandbox
    }

    /// Copying leaves the index with stale times, unless it is `refreshed`.
    pub fn copy(&self, refreshed: bool) -> Self {
        let copy = Self {
            root: TempDir::new().unwrap(),
        };
        assert!(
            Command::new("cp")
                .arg("-a")
                .arg(self.home())
                .arg(copy.root.path())
                .status()
                .unwrap()
                .success()
        );
        if refreshed {
            copy.run("git update-index -q --refresh");
        }
        copy
    }

    fn home(&self) -> PathBuf {
        self.root.path().canonicalize().unwrap().join("home")
    }

    fn project(&self) -> PathBuf {
        self.home().join("project")
    }

    fn confined(&self, arguments: &[&str], input: &str) -> String {
        let mut command = Command::new("bwrap");
        command.args([
            "--ro-bind",
            "/",
            "/",
            "--dev",
            "/dev",
            "--unshare-all",
            "--die-with-parent",
            "--bind",
        ]);
        command
            .args([self.home(), self.home()])
            .arg("--chdir")
            .arg(self.project())
            .args(arguments);
        command
            .env_clear()
            .env("HOME", self.home())
            .env("PATH", std::env::var("PATH").unwrap());
        command
            .env("GIT_CEILING_DIRECTORIES", self.home())
            .env("GIT_EDITOR", "true");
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
        let output = child.wait_with_output().unwrap();
        assert!(
            !output.stderr.starts_with(b"bwrap:"),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8_lossy(&output.stdout).into_owned()
    }

    fn run(&self, script: &str) -> String {
        self.confined(&["bash", "-c", script], "")
    }

    fn gateward(&self, arguments: &[&str], input: &str) -> String {
        let binary =
            std::env::var("GATEWARD_BINARY").unwrap_or(env!("CARGO_BIN_EXE_gateward").into());
        self.confined(&[&[binary.as_str()], arguments].concat(), input)
    }

    /// The hook's objection to the command, if it has one.
    pub fn ask(&self, command: &str) -> Option<String> {
        let event = json!({
            "hook_event_name": "PreToolUse", "session_id": "oracle", "cwd": self.project(),
            "tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": "toolu_1",
        });
        let reply: Value =
            serde_json::from_str(&self.gateward(&["hook"], &event.to_string())).unwrap_or_default();
        reply["hookSpecificOutput"]["permissionDecisionReason"]
            .as_str()
            .map(String::from)
    }

    pub fn undo(&self) -> String {
        self.gateward(&["undo", "--yes"], "")
    }

    /// Runs a script, and says whether it succeeded and what is there afterwards.
    pub fn holdings_after(&self, script: &str) -> (bool, Holdings) {
        let listed = self.run(&format!("({script}\n) > /dev/null; echo $?; {LIST_GIT}"));
        let (committed, index) = listed.split_once("=index=\n").unwrap();
        let staged = index.lines().filter_map(|line| line.split_once(':'));
        let staged =
            staged.flat_map(|(path, line)| tokens_in(line).map(move |token| (path.into(), token)));
        let mut files = BTreeMap::new();
        read_files(&self.project(), Path::new(""), &mut files);
        read_files(&self.project(), Path::new("../Documents"), &mut files);
        (
            listed.starts_with("0\n"),
            Holdings {
                files,
                committed: tokens_in(committed).collect(),
                staged: staged.collect(),
            },
        )
    }
}

fn read_files(project: &Path, folder: &Path, files: &mut BTreeMap<PathBuf, File>) {
    for entry in fs::read_dir(project.join(folder))
        .into_iter()
        .flatten()
        .flatten()
    {
        let (path, about) = (folder.join(entry.file_name()), entry.metadata().unwrap());
        if about.is_file() {
            files.insert(
                path,
                File {
                    content: fs::read(entry.path()).unwrap(),
                    mode: about.permissions().mode(),
                },
            );
        } else if about.is_dir() && entry.file_name() != ".git" {
            read_files(project, &path, files);
        }
    }
}

fn tokens_in(text: &str) -> impl Iterator<Item = String> {
    text.split("token-")
        .skip(1)
        .filter_map(|rest| Some(format!("token-{};", rest.split_once(';')?.0)))
}

impl File {
    pub fn holds(&self, token: &str) -> bool {
        String::from_utf8_lossy(&self.content).contains(token)
    }

    fn tokens(&self) -> Vec<String> {
        tokens_in(&String::from_utf8_lossy(&self.content)).collect()
    }
}

impl Holdings {
    pub fn tokens(&self) -> BTreeSet<String> {
        let mut tokens = self.work();
        tokens.extend(self.staged.iter().map(|(_, token)| token.clone()));
        tokens
    }

    /// All tokens but those of staged drafts, which have been edited further and which any `git add` replaces.
    pub fn work(&self) -> BTreeSet<String> {
        let is_edited = |path| {
            self.files.get(path).is_some_and(|file| {
                file.tokens()
                    .iter()
                    .any(|token| !self.committed.contains(token))
            })
        };
        let staged = self
            .staged
            .iter()
            .filter(|(path, _)| !is_edited(path))
            .map(|(_, token)| token.clone());
        self.files
            .values()
            .flat_map(File::tokens)
            .chain(staged)
            .chain(self.committed.iter().cloned())
            .collect()
    }

    pub fn place_of(&self, token: &str) -> String {
        let on_disk = self
            .files
            .iter()
            .find(|(_, file)| file.holds(token))
            .map(|(path, _)| path.display().to_string());
        let staged = self
            .staged
            .iter()
            .find(|(_, staged)| staged == token)
            .map(|(path, _)| format!("staged {}", path.display()));
        on_disk
            .or(staged)
            .unwrap_or_else(|| format!("committed {token}"))
    }
}
