//! A temp folder with a home and a project, and the only place where the commands under test can write.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::states::{IGNORED, State, TRACKED, UNTRACKED};

/// Prints the content of all that each repository reaches, its commits as tokens, and then the project's index.
const LIST_GIT: &str = r#"
shopt -s nullglob; cd ~/project; export GIT_WORK_TREE=.
own=.git; [ -d $own ] || own=../remote.git
for folder in $own ../part.git .git/modules/* {.,../*-kept*}/{*,*/nested,*/*/nested}/.git ../*-kept*/.git{,/modules/*}; do
    [ -d $folder ] && export GIT_DIR=$folder || continue
    stashes=
    if [ -d $folder/reftable ]; then stashes=$(git log -g --format=%H refs/stash --)
    elif [ -f $folder/logs/refs/stash ]; then while read -r _ id _; do stashes+=" $id"; done < $folder/logs/refs/stash
    fi
    git rev-list --objects --no-object-names --exclude=refs/stash --all $stashes | git cat-file --batch
    git log --format='token-%H;' --exclude=refs/stash --all
    [[ $folder == ../*-kept* ]] && git grep --cached token-
done
echo; echo =index=; GIT_DIR=.git git grep --cached token-
# That leaves out the sides of a conflict.
GIT_DIR=.git git ls-files --unmerged | while read -r _ id _ path; do GIT_DIR=.git git cat-file blob $id | sed "s|^|$path:|"; done
"#;

/// Like any program that the hook doesn't know, it may also make files. It does on the ways with [`MAKES_FILES`].
const COIN: &str = r#"
[ $COINS -lt 128 ] || for file in $FILES 'two words.txt' missing/made; do
    [ -e "$file" ] || { mkdir -p "$(dirname "$file")"; echo made > "$file"; }
done
exit $((COINS >> $1 & 1))"#;
pub const MAKES_FILES: u8 = 128;

/// Programs that the hook's `PATH` lacks. `COINS` has one bit for each coin.
const PROGRAMS: [(&str, &str); 3] = [
    ("coin", COIN),
    ("side", "coin $1 && echo heads || echo tails"),
    (
        "sudo",
        r#"chmod 700 ~/project/locked; "$@"; status=$?; chmod 0 ~/project/locked; exit $status"#,
    ),
];

const RUN: &str = r#"PATH=~/.programs:$PATH COINS=$2 "$SHELL" -c "$1" > /dev/null"#;

/// Runs its arguments with the folder locked. Between runs it is open, so that it can be copied and read.
const LOCKING: &str = r#"chmod 0 locked; "$@"; status=$?; chmod -R u+rwX ~; exit $status"#;

pub struct Sandbox<'a> {
    root: TempDir,
    state: &'a State,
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

impl<'a> Sandbox<'a> {
    pub fn build(state: &'a State) -> Self {
        let sandbox = Self {
            root: TempDir::new().unwrap(),
            state,
        };
        fs::create_dir_all(sandbox.project()).unwrap();
        let settings = "[user]\nname = Dev\nemail = dev@example.com\n[core]\nfsync = none\n[maintenance]\nauto = false\n\
            [protocol \"file\"]\nallow = always\n";
        fs::write(sandbox.home().join(".gitconfig"), settings).unwrap();
        let programs = sandbox.home().join(".programs");
        fs::create_dir(&programs).unwrap();
        let files = [&TRACKED[..], &UNTRACKED[..4], &IGNORED].concat().join(" ");
        for (name, body) in PROGRAMS {
            fs::write(
                programs.join(name),
                format!("#!/bin/sh\nFILES='{files}'\n{body}\n"),
            )
            .unwrap();
            fs::set_permissions(programs.join(name), fs::Permissions::from_mode(0o755)).unwrap();
        }
        sandbox.confined(&["bash", "-c", &state.script], "");
        sandbox
    }

    /// Copying leaves the index with stale times, unless it is `refreshed`.
    pub fn copy(&self, refreshed: bool) -> Self {
        let copy = Self {
            root: TempDir::new().unwrap(),
            state: self.state,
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
            copy.confined(&["git", "update-index", "-q", "--refresh"], "");
        }
        copy
    }

    fn home(&self) -> PathBuf {
        self.root.path().canonicalize().unwrap().join("home")
    }

    fn project(&self) -> PathBuf {
        self.home().join("project")
    }

    pub fn confined(&self, arguments: &[&str], input: &str) -> String {
        let mut command = Command::new("bwrap");
        command.args([
            "--ro-bind",
            "/",
            "/",
            "--dev",
            "/dev",
            "--unshare-all",
            "--die-with-parent",
        ]);
        // Root could read every folder.
        command.args(["--unshare-user", "--uid", "1000", "--cap-drop", "ALL"]);
        command.arg("--bind").args([self.home(), self.home()]);
        command.arg("--chdir").arg(self.project());
        if self.state.has_locked_folder {
            command.args(["sh", "-c", LOCKING, "sh"]);
        }
        command.args(arguments);
        command
            .env_clear()
            .env("HOME", self.home())
            .env("PATH", std::env::var("PATH").unwrap());
        command
            .env("GIT_CEILING_DIRECTORIES", self.home())
            .env("GIT_EDITOR", "true")
            .env("SHELL", format!("/bin/{}", self.state.shell));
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

    pub fn status(&self) -> String {
        self.confined(&["git", "status", "--short", "--branch"], "")
    }

    /// Twice, as what the gate foresaw and what only the journal saw are two losses.
    pub fn undo(&self) -> String {
        self.gateward(&["undo", "--yes"], "") + &self.gateward(&["undo", "--yes"], "")
    }

    pub fn holdings(&self) -> Holdings {
        self.holdings_after("", 0).1
    }

    pub fn run(&self, line: &str, coins: u8) {
        self.confined(&["bash", "-c", RUN, "bash", line, &coins.to_string()], "");
    }

    /// Runs a line with these coins, and says whether it succeeded and what is there afterwards.
    pub fn holdings_after(&self, line: &str, coins: u8) -> (bool, Holdings) {
        let script = format!("{RUN}; echo $?; {LIST_GIT}");
        let listed = self.confined(
            &["bash", "-c", &script, "bash", line, &coins.to_string()],
            "",
        );
        let (committed, index) = listed.split_once("=index=\n").unwrap();
        let staged = index.lines().filter_map(|line| line.split_once(':'));
        let staged =
            staged.flat_map(|(path, line)| tokens_in(line).map(move |token| (path.into(), token)));
        let mut files = BTreeMap::new();
        read_files(&self.project(), Path::new(""), &mut files);
        for entry in fs::read_dir(self.home()).unwrap() {
            let name = entry.unwrap().file_name().into_string().unwrap();
            if name == "Documents" || name.contains("-kept") {
                read_files(&self.project(), &Path::new("..").join(name), &mut files);
            }
        }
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

/// Such a token stands for a commit itself, and not for any of its files.
pub fn names_a_commit(token: &str) -> bool {
    token.len() == "token-;".len() + 40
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

    /// The files that are gone or changed in `later`, on disk or in the index.
    pub fn changed_in(&self, later: &Self) -> BTreeSet<PathBuf> {
        let on_disk = self
            .files
            .iter()
            .filter(|(path, file)| later.files.get(*path) != Some(file));
        let staged = self
            .staged
            .iter()
            .filter(|entry| !later.staged.contains(entry));
        on_disk
            .map(|(path, _)| path)
            .chain(staged.map(|(path, _)| path))
            .cloned()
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
