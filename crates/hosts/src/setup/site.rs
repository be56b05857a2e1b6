//! Where hooks go, and the command that they run.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};

use gateward_model::Host;
use gateward_observe::Project;
use serde::Serialize;
use serde_json::{Value, json};

use super::Format;
use crate::protocol::Moment;

/// The script that stands in for a missing binary, from the project's root.
pub const LAUNCHER: &str = ".gateward/hook";

/// Well above the hook's own deadline, so that the host never gives up first.
pub const TIMEOUT_SECONDS: u32 = 10;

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
}

impl Site {
    pub fn new(project: Project, scope: Scope) -> std::io::Result<Self> {
        let running = env::current_exe()?.canonicalize()?;
        // A package manager's link outlives the versioned file behind it.
        let link = on_path("gateward")
            .filter(|link| link.canonicalize().is_ok_and(|file| file == running));
        let binary = link.unwrap_or(running).into_os_string().into_string();
        let binary = binary
            .map_err(|path| std::io::Error::other(format!("the path {path:?} is not UTF-8")))?;
        Ok(Self {
            project,
            scope,
            binary,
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
        self.home()
            .canonicalize()
            .is_ok_and(|home| home == self.project.root)
    }

    /// A host's folder: `name` in the project, or in home unless the variable moves it.
    pub(crate) fn folder(&self, variable: &str, name: &str) -> PathBuf {
        match self.scope {
            Scope::Project => self.project.root.join(name),
            Scope::User => path_variable(variable).unwrap_or_else(|| self.home().join(name)),
        }
    }

    /// The hook as one line of shell.
    pub(crate) fn command(&self, host: Host, moment: Moment) -> String {
        if self.scope == Scope::User {
            return format!("{} hook {host}", quote(&self.binary));
        }
        let found = "$(git rev-parse --show-toplevel 2>/dev/null || pwd)";
        let root = if host == Host::Claude {
            format!("${{CLAUDE_PROJECT_DIR:-{found}}}")
        } else {
            found.into()
        };
        let quiet = if moment == Moment::BeforeTool {
            ""
        } else {
            " quiet"
        };
        format!(
            r#"command -v gateward >/dev/null && exec gateward hook {host}; exec sh "{root}/{LAUNCHER}" {host}{quiet}"#
        )
    }

    /// The hook as a program and its arguments.
    pub(crate) fn arguments(&self, host: Host) -> Vec<String> {
        match self.scope {
            Scope::User => vec![self.binary.clone(), "hook".into(), host.to_string()],
            Scope::Project => vec![
                "sh".into(),
                "-c".into(),
                self.command(host, Moment::BeforeTool),
            ],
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
        if command.starts_with("command -v gateward ") && command.contains(LAUNCHER) {
            return Some("gateward".into());
        }
        let words = shlex::split(command)?;
        let ([program, verb] | [program, verb, _]) = words.as_slice() else {
            return None;
        };
        let is_ours = *program == self.binary || Path::new(program).file_name()? == "gateward";
        (is_ours && verb == "hook").then(|| program.clone())
    }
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
        .map(|folder| folder.join(program))
        .find(|file| file.is_absolute() && file.is_file())
}

/// The data in one of a host's files, or null.
pub fn data_in(file: &Path) -> Value {
    fs::read_to_string(file)
        .ok()
        .and_then(|text| Format::of(file).parse(&text).ok())
        .unwrap_or_default()
}
