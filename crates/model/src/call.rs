use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// One use of a tool.
#[derive(Debug, Clone, PartialEq)]
pub struct Call {
    /// The same before and after the call runs, and in each delivery of it. See [`Call::DERIVED_ID_MARK`].
    pub id: Option<String>,
    /// The tool's name as the host spells it.
    pub tool: String,
    pub action: Action,
}

/// What a call asks for. Paths are as given: absolute, or relative to the event's folder.
#[derive(Debug, Clone, PartialEq, Hash, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Action {
    Shell {
        command: String,
    },
    PowerShell {
        command: String,
    },
    /// Source text that a tool runs directly.
    Script {
        language: ScriptLanguage,
        source: String,
    },
    Write {
        path: PathBuf,
        content: String,
    },
    Edit {
        path: PathBuf,
        replacements: Vec<Replacement>,
    },
    /// New source for one cell of a Jupyter notebook.
    NotebookCell {
        path: PathBuf,
        source: String,
    },
    /// A unified diff, or the `*** Begin Patch` format.
    Patch {
        text: String,
    },
    Delete {
        path: PathBuf,
    },
    Read {
        paths: Vec<PathBuf>,
    },
    Search(Search),
    /// One or more subagents started by one call.
    Spawn {
        tasks: Vec<Spawn>,
    },
    /// The host's own todo list. With `replace` false, the entries add to or update the list.
    Todos {
        todos: Vec<Todo>,
        replace: bool,
    },
    Mcp {
        server: String,
        tool: String,
        arguments: serde_json::Value,
    },
    /// The host cut or garbled the input, so the call can't be examined.
    Unreadable {
        why: String,
    },
    Other,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ScriptLanguage {
    Python,
    JavaScript,
    Ruby,
    Perl,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Replacement {
    pub old: String,
    pub new: String,
    #[serde(default)]
    pub all: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Search {
    /// A regular expression over contents, or none for a search by file name.
    pub pattern: Option<String>,
    /// Where to look. Empty means the event's folder.
    pub paths: Vec<PathBuf>,
    pub glob: Option<String>,
    /// Whether matching lines come back, and not only names or counts.
    pub shows_lines: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Spawn {
    pub specialist: Option<String>,
    pub description: String,
    pub prompt: String,
    /// The call returns while the subagent still runs.
    pub background: bool,
    /// The id of the subagent that was started. Known only after the call, and only where the host reports it.
    pub run: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Todo {
    pub id: Option<String>,
    pub text: String,
    pub status: TodoStatus,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TodoStatus {
    #[default]
    Pending,
    InProgress,
    Completed,
    /// Dropped from the list without being done.
    Cancelled,
}

impl Call {
    /// Starts the id of a call that its host gave none. The rest is a hash of the action, which a later call that asks
    /// for the same thing shares.
    pub const DERIVED_ID_MARK: char = '~';

    /// The call in one piece of text, for messages and the log. It holds no file content.
    pub fn summary(&self) -> String {
        let tool = &self.tool;
        let listed = |paths: &[PathBuf]| {
            paths
                .iter()
                .map(|path| format!(" {}", path.display()))
                .collect::<String>()
        };
        match &self.action {
            Action::Shell { command } | Action::PowerShell { command } => command.clone(),
            Action::Script { source, .. } => source.clone(),
            Action::Write { path, .. }
            | Action::Edit { path, .. }
            | Action::NotebookCell { path, .. }
            | Action::Delete { path } => format!("{tool} {}", path.display()),
            Action::Read { paths } => format!("{tool}{}", listed(paths)),
            Action::Search(search) => {
                let wanted = search
                    .pattern
                    .as_deref()
                    .or(search.glob.as_deref())
                    .unwrap_or_default();
                format!("{tool} {wanted}{}", listed(&search.paths))
            }
            Action::Spawn { tasks } => {
                format!(
                    "{tool} {}",
                    tasks
                        .iter()
                        .map(|task| task.description.as_str())
                        .collect::<Vec<_>>()
                        .join("; ")
                )
            }
            Action::Patch { .. }
            | Action::Todos { .. }
            | Action::Mcp { .. }
            | Action::Unreadable { .. }
            | Action::Other => tool.clone(),
        }
    }
}
