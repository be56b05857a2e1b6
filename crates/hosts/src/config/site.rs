//! Where hooks go, and the command that they run.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};

use gateward_model::{Host, HostFiles};
use gateward_observe::{Project, os};
use serde::Serialize;
use serde_json::{Value, json};

use super::Format;
use crate::protocol::Moment;

/// The script that stands in for a missing binary, from the project's root.
pub const LAUNCHER: &str = ".gateward/hook";

/// From home, the folder for a copy of a binary whose own place may not last.
const OWN_FOLDER: &str = ".local/share/gateward";

/// Well above the hook's own deadline, so that the host never gives up first.
pub const TIMEOUT_SECONDS: u32 = 10;

/// A word of POSIX shell for the root of the project that the shell is in.
pub const GIT_ROOT: &str = "$(git rev-parse --show-toplevel 2>/dev/null || pwd)";

const OR_BLOCK: &str = " || exit 2";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    /// The user's own settings, for every project.
    User,
    /// Files in the repository, for everyone who clones it.
    Project,
}

#[derive(Debug, Clone)]
pub struct Site {
    pub project: Project,
    pub scope: Scope,
    /// What a user's hooks run. It is absolute, because an editor's PATH is rarely the shell's.
    pub binary: String,
    /// Set where `binary` is a copy that `install` makes of this file.
    pub original: Option<PathBuf>,
}

impl Site {
    pub fn new(project: Project, scope: Scope) -> std::io::Result<Self> {
        let running = os::canonicalize(&env::current_exe()?)?;
        // A project's hooks look on the PATH, where npm puts only a script that starts the binary.
        let is_behind_node =
            scope == Scope::Project && running.iter().any(|name| name == "node_modules");
        let (binary, original) = if is_behind_node || may_not_last(&running) {
            (own_copy(&project.places.home), Some(running))
        } else {
            // A package manager's link outlives the versioned file behind it.
            let link = on_path("gateward")
                .filter(|link| os::canonicalize(link).is_ok_and(|file| file == running));
            (link.unwrap_or(running), None)
        };
        let mut binary = binary
            .into_os_string()
            .into_string()
            .map_err(|path| std::io::Error::other(format!("the path {path:?} is not UTF-8")))?;
        if cfg!(windows) {
            // Git Bash would take the backslashes for escapes.
            binary = binary.replace('\\', "/");
        }
        Ok(Self {
            project,
            scope,
            binary,
            original,
        })
    }

    pub(crate) fn in_scope(&self, scope: Scope) -> Self {
        Self {
            scope,
            ..self.clone()
        }
    }

    pub(crate) fn is_project(&self) -> bool {
        self.scope == Scope::Project
    }

    pub(crate) fn home(&self) -> &Path {
        &self.project.places.home
    }

    /// Whether the project's root is home, where a project's files would be the user's own.
    pub(crate) fn is_in_home(&self) -> bool {
        os::canonicalize(self.home()).is_ok_and(|home| home == self.project.root)
    }

    /// A host's folder in this scope.
    pub(crate) fn folder(&self, files: &HostFiles) -> PathBuf {
        match self.scope {
            Scope::Project => self.project_folder(files),
            Scope::User => self.user_folder(files),
        }
    }

    pub(crate) fn project_folder(&self, files: &HostFiles) -> PathBuf {
        self.project.root.join(files.in_project)
    }

    pub(crate) fn user_folder(&self, files: &HostFiles) -> PathBuf {
        files
            .moved_by
            .iter()
            .find_map(|(variable, below)| Some(path_variable(variable)?.join(below)))
            .unwrap_or_else(|| self.home().join(files.in_home))
    }

    /// The file of that name in the user's folder and in the project's.
    pub(crate) fn in_both(&self, files: &HostFiles, name: &str) -> Vec<PathBuf> {
        vec![
            self.user_folder(files).join(name),
            self.project_folder(files).join(name),
        ]
    }

    /// The hook as one line that a POSIX shell, PowerShell and cmd all read alike.
    pub(crate) fn command(&self, host: Host, moment: Moment) -> String {
        match self.scope {
            Scope::User if cfg!(windows) => {
                format!("{} hook {host}", quote_for_windows(&self.binary))
            }
            Scope::User => format!("{} hook {host}", quote(&self.binary)),
            Scope::Project => format!(r#"git -c "{}" gateward-hook"#, git_alias(host, moment)),
        }
    }

    /// The same, for a host that would run the call if the hook could not start.
    pub(crate) fn blocking_command(&self, host: Host, moment: Moment) -> String {
        let command = self.command(host, moment);
        if moment == Moment::BeforeTool && !self.is_project() && !cfg!(windows) {
            return command + OR_BLOCK;
        }
        command
    }

    /// A project's hook for a POSIX shell alone, which saves starting git. `root` is a word for the project's folder.
    pub(crate) fn posix_command(host: Host, moment: Moment, root: &str) -> String {
        // Cursor runs Claude Code's hooks too, and may add a redirection, which must hold for the whole line.
        format!(
            "{{ {}; }}",
            find_and_run(host, moment, &format!(r#""{root}/{LAUNCHER}""#))
        )
    }

    /// The hook as a program and its arguments.
    pub(crate) fn arguments(&self, host: Host) -> Vec<String> {
        match self.scope {
            Scope::User => vec![self.binary.clone(), "hook".into(), host.to_string()],
            Scope::Project => {
                let alias = git_alias(host, Moment::BeforeTool);
                vec!["git".into(), "-c".into(), alias, "gateward-hook".into()]
            }
        }
    }

    pub(crate) fn program(&self) -> &str {
        if self.is_project() {
            "gateward"
        } else {
            &self.binary
        }
    }

    /// The MCP server, as most hosts describe one.
    pub(crate) fn server(&self) -> Value {
        json!({"command": self.program(), "args": ["mcp"]})
    }

    /// The binary behind a hook's command, if the hook is Gateward's.
    pub(crate) fn binary_of(&self, command: &str) -> Option<String> {
        if command.contains("command -v gateward ") && command.contains(LAUNCHER) {
            return Some("gateward".into());
        }
        let words = shlex::split(command.trim_end_matches(OR_BLOCK))?;
        let ([program, verb] | [program, verb, _]) = words.as_slice() else {
            return None;
        };
        let is_ours = *program == self.binary
            || matches!(
                Path::new(program).file_name()?.to_str()?,
                "gateward" | "gateward.exe"
            );
        (is_ours && verb == "hook").then(|| program.clone())
    }
}

/// One committed line must work on every teammate's system. Git brings a POSIX shell to each, and starts an alias at
/// the project's root. What git exports on the way would change how the gate reads a git command.
fn git_alias(host: Host, moment: Moment) -> String {
    let script = find_and_run(host, moment, LAUNCHER);
    format!("alias.gateward-hook=!unset GIT_DIR GIT_WORK_TREE GIT_CONFIG_PARAMETERS; {script}")
}

fn find_and_run(host: Host, moment: Moment, launcher: &str) -> String {
    let copy = format!("~/{OWN_FOLDER}/gateward");
    let quiet = if moment == Moment::BeforeTool {
        ""
    } else {
        " quiet"
    };
    format!(
        "test -x {copy} && exec {copy} hook {host}; \
         command -v gateward >/dev/null && exec gateward hook {host}; exec sh {launcher} {host}{quiet}"
    )
}

pub fn own_copy(home: &Path) -> PathBuf {
    home.join(OWN_FOLDER)
        .join(format!("gateward{}", env::consts::EXE_SUFFIX))
}

/// Whether the file lies in a package runner's cache or among a project's dependencies. A tool that npm, Bun, uv or
/// pipx has installed for the user keeps its path through an upgrade.
fn may_not_last(binary: &Path) -> bool {
    let outermost = binary
        .ancestors()
        .filter(|folder| folder.ends_with("node_modules"))
        .last();
    if let Some(owner) = outermost.and_then(Path::parent) {
        return !["lib", "Roaming/npm", "install/global"]
            .iter()
            .any(|global| owner.ends_with(global));
    }
    binary.ancestors().nth(2).is_some_and(|environment| {
        let is_tool =
            |folder: &Path| folder.ends_with("uv/tools") || folder.ends_with("pipx/venvs");
        environment.join("pyvenv.cfg").exists() && !environment.parent().is_some_and(is_tool)
    })
}

/// To PowerShell a line that starts with a quote is a string, which it prints. So only the folders that need quotes
/// get them, as in `C:/Users/"Jo Lee"/gateward.exe`, which Git Bash and cmd run too.
fn quote_for_windows(path: &str) -> String {
    let is_plain = |letter: char| letter.is_alphanumeric() || ":._-".contains(letter);
    let quoted = |name: &str| match name {
        _ if name.chars().all(is_plain) => name.into(),
        _ if name.contains(['$', '`']) => format!("'{name}'"),
        _ => format!("\"{name}\""),
    };
    path.split('/')
        .map(quoted)
        .collect::<Vec<String>>()
        .join("/")
}

/// The folder of an administrator's settings on this system.
pub struct SystemFolder {
    pub linux: &'static str,
    pub macos: &'static str,
    pub windows: &'static str,
}

impl SystemFolder {
    pub fn join(&self, name: &str) -> PathBuf {
        let folder = match env::consts::OS {
            "macos" => self.macos,
            "windows" => self.windows,
            _ => self.linux,
        };
        Path::new(folder).join(name)
    }
}

/// What the folder holds, in order. Nothing if it can't be read, in which case the host can't read it either.
pub fn entries_of(folder: &Path) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(folder) else {
        return Vec::new();
    };
    let mut paths: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

pub fn quote(word: &str) -> String {
    // Only a NUL can't be quoted, and no path holds one.
    shlex::try_quote(word).unwrap_or_default().into_owned()
}

pub fn path_variable(name: &str) -> Option<PathBuf> {
    env::var_os(name)
        .map(PathBuf::from)
        .filter(|path| path.is_absolute())
}

pub fn on_path(program: &str) -> Option<PathBuf> {
    let folders = env::var_os("PATH")?;
    env::split_paths(&folders)
        .flat_map(|folder| {
            let endings: &[&str] = if cfg!(windows) {
                &[".exe", ".cmd"]
            } else {
                &[""]
            };
            endings
                .iter()
                .map(move |ending| folder.join(format!("{program}{ending}")))
        })
        .find(|file| file.is_absolute() && file.is_file())
}

/// The data in one of a host's files, or null.
pub fn data_in(file: &Path) -> Value {
    fs::read_to_string(file)
        .ok()
        .and_then(|text| Format::of(file).parse(&text).ok())
        .unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_windows_path_never_starts_with_a_quote_and_splits_back() {
        for path in [
            "C:/Users/Jo O'Lee (2)/bin/gateward.exe",
            "C:/a$b c/gateward.exe",
            "C:/x/gateward.exe",
        ] {
            let quoted = quote_for_windows(path);
            assert!(quoted.starts_with("C:/"), "{quoted}");
            assert_eq!(shlex::split(&quoted).unwrap(), [path]);
        }
    }

    #[test]
    fn only_a_globally_installed_package_lasts() {
        for (folder, lasts) in [
            ("/usr/lib/node_modules/gateward/node_modules/x", true),
            ("/home/a/.bun/install/global/node_modules/x", true),
            ("/home/a/.cargo/bin", true),
            ("/home/a/.npm/_npx/1f/node_modules/x", false),
            ("/home/a/project/node_modules/x", false),
        ] {
            assert_eq!(
                !may_not_last(&Path::new(folder).join("gateward")),
                lasts,
                "{folder}"
            );
        }
    }
}
