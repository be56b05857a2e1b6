//! From a tool's arguments to an action. Hosts spell the same argument in many ways, and one reader takes them all.

use std::borrow::Cow;
use std::path::PathBuf;

use gateward_model::{Action, Replacement, ScriptLanguage, Search, Spawn, Todo, TodoStatus};

use super::ToolUse;
use super::fields::{self, Fields};

const COMMAND: &[&str] = &["command", "cmd"];
const FOLDER: &[&str] = &[
    "workdir",
    "working_directory",
    "dir_path",
    "directory",
    "cwd",
];
const FILE: &[&str] = &[
    "file_path",
    "filePath",
    "path",
    "target_file",
    "absolute_path",
    "notebook_path",
];
const CONTENT: &[&str] = &["content", "contents", "file_text"];
const OLD: &[&str] = &["old_string", "oldString", "old_str", "oldText"];
const NEW: &[&str] = &["new_string", "newString", "new_str", "newText"];
const PATCH: &[&str] = &["patch", "patchText", "input", "command"];
const SEARCHED: &[&str] = &["path", "paths", "dir_path", "file_path", "target_directory"];

/// The kinds of tool.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tool {
    Shell,
    /// Text that may hold a command, such as what is typed into a running shell.
    MaybeShell,
    PowerShell,
    Script(ScriptLanguage),
    Write,
    /// Cursor reports both under one name.
    WriteOrEdit,
    /// One replacement, a list of them, or a patch.
    Edit,
    /// Reads, creates or edits, as its `command` says.
    Editor,
    Notebook,
    Patch,
    Delete,
    Read,
    /// Shows the matching lines unless told not to.
    Grep,
    /// Shows only names unless told otherwise.
    GrepNames,
    Glob,
    Spawn,
    /// Always returns while the subagent still runs.
    BackgroundSpawn,
    /// Replaces the list unless told to merge.
    TodoList,
    /// Merges into the list unless told not to.
    TodoChanges,
    TodoEntry,
    /// The name is the prefix, the server, the separator and the tool.
    Mcp {
        prefix: &'static str,
        separator: &'static str,
    },
}

/// The error says what is wrong with the arguments.
type Reading<T> = Result<T, String>;

impl Tool {
    /// An MCP tool, if the name has that form.
    pub fn mcp(name: &str, prefix: &'static str, separator: &'static str) -> Option<Self> {
        name.strip_prefix(prefix)?
            .contains(separator)
            .then_some(Self::Mcp { prefix, separator })
    }

    pub fn read(self, name: &str, input: &str) -> ToolUse {
        let input = fields::unwrapped(input);
        let read = match (self, Fields::parse(&input)) {
            (Self::Patch | Self::Edit, Err(_)) if is_patch(&input) => Ok(Action::Patch {
                text: input.to_string(),
            }
            .into()),
            (_, Ok(arguments)) => self.action(name, &arguments, &input).map(|action| {
                let is_command = matches!(action, Action::Shell { .. } | Action::PowerShell { .. });
                ToolUse {
                    action,
                    folder: is_command
                        .then(|| arguments.text(FOLDER).map(path))
                        .flatten(),
                }
            }),
            (_, Err(_)) => Err("its arguments are not a JSON object".into()),
        };
        read.unwrap_or_else(|why| {
            Action::Unreadable {
                why: format!("{name} can't be examined: {why}"),
            }
            .into()
        })
    }

    fn action(self, name: &str, arguments: &Fields, input: &str) -> Reading<Action> {
        let file = || required(arguments, FILE).map(path);
        let owned = |keys| required(arguments, keys).map(Cow::into_owned);
        Ok(match self {
            Self::Shell => Action::Shell {
                command: command(arguments)?,
            },
            Self::MaybeShell => {
                let typed =
                    arguments.string(&["command", "input", "chars", "data", "literal", "text"]);
                typed.map_or(Action::Other, |command| Action::Shell { command })
            }
            Self::PowerShell => Action::PowerShell {
                command: owned(COMMAND)?,
            },
            Self::Script(language) => Action::Script {
                language,
                source: owned(&["code", "command"])?,
            },
            Self::WriteOrEdit if arguments.has("edits") || arguments.first_raw(OLD).is_some() => {
                return Self::Edit.action(name, arguments, input);
            }
            Self::Write | Self::WriteOrEdit => Action::Write {
                path: file()?,
                content: owned(CONTENT)?,
            },
            Self::Edit => match arguments.text(PATCH) {
                Some(text) if is_patch(&text) && !arguments.is("mode", "replace") => {
                    Action::Patch { text: text.into() }
                }
                _ => Action::Edit {
                    path: file()?,
                    replacements: replacements(arguments)?,
                },
            },
            Self::Editor => match &*required(arguments, COMMAND)? {
                "view" => return Self::Read.action(name, arguments, input),
                "create" => return Self::Write.action(name, arguments, input),
                "insert" => {
                    let new = owned(&["new_str", "insert_text"])?;
                    Action::Edit {
                        path: file()?,
                        replacements: vec![Replacement {
                            old: String::new(),
                            new,
                            all: false,
                        }],
                    }
                }
                _ => return Self::Edit.action(name, arguments, input),
            },
            Self::Notebook
                if arguments.is("edit_mode", "delete") || arguments.is("cell_type", "markdown") =>
            {
                Action::NotebookCell {
                    path: file()?,
                    source: String::new(),
                }
            }
            Self::Notebook => Action::NotebookCell {
                path: required(arguments, &["notebook_path", "target_notebook"]).map(path)?,
                source: owned(&["new_source", "new_string"])?,
            },
            Self::Patch => Action::Patch {
                text: owned(PATCH)?,
            },
            Self::Delete => Action::Delete { path: file()? },
            Self::Read => match paths(arguments, &["include", "paths"]) {
                paths if paths.is_empty() => Action::Read {
                    paths: vec![file()?],
                },
                paths => Action::Read { paths },
            },
            Self::Grep | Self::GrepNames | Self::Glob => Action::Search(self.search(arguments)),
            Self::Spawn | Self::BackgroundSpawn => Action::Spawn {
                tasks: self.spawns(arguments),
            },
            Self::TodoList | Self::TodoChanges => todo_list(arguments, self == Self::TodoChanges)?,
            // An update of a title or an owner says nothing of progress.
            Self::TodoEntry if arguments.has("taskId") && !arguments.has("status") => Action::Other,
            Self::TodoEntry => Action::Todos {
                todos: vec![todo(arguments)],
                replace: false,
            },
            Self::Mcp { prefix, separator } => {
                let name = name.strip_prefix(prefix).unwrap_or(name);
                let (server, tool) = name.split_once(separator).unwrap_or(("", name));
                mcp(server, tool, input)
            }
        })
    }

    fn search(self, arguments: &Fields) -> Search {
        let wanted = arguments.string(&["pattern", "glob_pattern", "query"]);
        let paths = paths(arguments, SEARCHED);
        if self == Self::Glob || arguments.is("target", "files") {
            return Search {
                pattern: None,
                paths,
                glob: wanted,
                shows_lines: false,
            };
        }
        let shows_lines = match arguments.text(&["output_mode"]) {
            Some(mode) => mode == "content",
            None => self == Self::Grep && !arguments.flag(&["names_only"]),
        };
        let glob = arguments.string(&["glob", "include", "include_pattern", "file_glob"]);
        Search {
            pattern: wanted,
            paths,
            glob,
            shows_lines,
        }
    }

    fn spawns(self, arguments: &Fields) -> Vec<Spawn> {
        let spawn = |task: &Fields| Spawn {
            specialist: task.string(&[
                "subagent_type",
                "agent_type",
                "agent_name",
                "agentId",
                "agent",
            ]),
            description: task
                .string(&["description", "task_name", "label"])
                .unwrap_or_default(),
            prompt: task
                .string(&["prompt", "message", "goal", "task"])
                .unwrap_or_default(),
            background: self == Self::BackgroundSpawn
                || task.flag(&["run_in_background", "background"])
                || task.is("mode", "background"),
            run: None,
        };
        match arguments.raw("tasks").and_then(objects) {
            Some(tasks) if !tasks.is_empty() => tasks.iter().map(spawn).collect(),
            _ => vec![spawn(arguments)],
        }
    }
}

pub fn mcp(server: &str, tool: &str, input: &str) -> Action {
    match serde_json::from_str(&fields::unwrapped(input)) {
        Ok(arguments) => Action::Mcp {
            server: server.into(),
            tool: tool.into(),
            arguments,
        },
        Err(error) => Action::Unreadable {
            why: format!("{tool} can't be examined: {error}"),
        },
    }
}

/// An argument that decides the verdict. Two spellings that disagree are refused, since the host reads only one.
fn required<'a>(arguments: &Fields<'a>, keys: &[&str]) -> Reading<Cow<'a, str>> {
    let mut given = keys
        .iter()
        .filter_map(|key| Some((key, arguments.raw(key)?)));
    let (key, value) = given
        .next()
        .ok_or_else(|| format!("`{}` is missing", keys.first().unwrap_or(&"")))?;
    if let Some((other, _)) = given.find(|(_, other)| *other != value) {
        return Err(format!("`{key}` and `{other}` disagree"));
    }
    fields::text(value).ok_or_else(|| format!("`{key}` is not a string"))
}

/// A command line, or a program with its arguments.
fn command(arguments: &Fields) -> Reading<String> {
    required(arguments, COMMAND)
        .map(Cow::into_owned)
        .or_else(|why| {
            let words = arguments
                .first_raw(COMMAND)
                .and_then(fields::items)
                .filter(|words| !words.is_empty());
            let words = words.and_then(|words| {
                words
                    .into_iter()
                    .map(fields::text)
                    .collect::<Option<Vec<_>>>()
            });
            words
                .and_then(|words| shlex::try_join(words.iter().map(|word| &**word)).ok())
                .ok_or(why)
        })
}

/// File tools expand a leading tilde.
fn path(text: Cow<str>) -> PathBuf {
    let from_home = text
        .strip_prefix('~')
        .filter(|rest| rest.is_empty() || rest.starts_with('/'));
    let expanded =
        from_home.and_then(|rest| Some(std::env::home_dir()?.join(rest.trim_start_matches('/'))));
    expanded.unwrap_or_else(|| text.into_owned().into())
}

/// One path or a list of them.
fn paths(arguments: &Fields, keys: &[&str]) -> Vec<PathBuf> {
    let Some(json) = arguments.first_raw(keys) else {
        return Vec::new();
    };
    let items = fields::items(json).unwrap_or_else(|| vec![json]);
    items
        .into_iter()
        .filter_map(fields::text)
        .filter(|text| !text.is_empty())
        .map(path)
        .collect()
}

/// A list of objects, or one alone.
fn objects(json: &str) -> Option<Vec<Fields<'_>>> {
    serde_json::from_str(json)
        .or_else(|_| Fields::parse(json).map(|one| vec![one]))
        .ok()
}

fn is_patch(text: &str) -> bool {
    ["*** ", "--- ", "diff "]
        .iter()
        .any(|start| text.trim_start().starts_with(start))
}

fn replacements(arguments: &Fields) -> Reading<Vec<Replacement>> {
    let replacement = |edit: &Fields| {
        // Grok can name the place by a hash of its line, which leaves only the new text to judge.
        if edit.has("op") {
            return Ok(Replacement {
                old: String::new(),
                new: required(edit, CONTENT)?.into(),
                all: false,
            });
        }
        Ok(Replacement {
            old: required(edit, OLD)?.into_owned(),
            // Copilot leaves the new text out to delete the old.
            new: if edit.has("old_str") && edit.first_raw(NEW).is_none() {
                "".into()
            } else {
                required(edit, NEW)?.into()
            },
            all: edit.flag(&["replace_all", "replaceAll", "allow_multiple"]),
        })
    };
    match arguments.raw("edits").map(fields::unwrapped) {
        Some(edits) => objects(&edits)
            .ok_or("`edits` is not a list of objects")?
            .iter()
            .map(replacement)
            .collect(),
        None => Ok(vec![replacement(arguments)?]),
    }
}

fn todo_list(arguments: &Fields, merges_by_default: bool) -> Reading<Action> {
    // Without a list, the tool only shows the todos.
    let Some(list) = arguments.first_raw(&["todos", "plan"]) else {
        return Ok(Action::Other);
    };
    let list = fields::unwrapped(list);
    let todos = objects(&list)
        .ok_or("`todos` is not a list of objects")?
        .iter()
        .map(todo)
        .collect();
    let merges = if arguments.has("merge") {
        arguments.flag(&["merge"])
    } else {
        merges_by_default
    };
    Ok(Action::Todos {
        todos,
        replace: !merges,
    })
}

fn todo(entry: &Fields) -> Todo {
    Todo {
        id: entry
            .first_raw(&["id", "taskId"])
            .map(|id| fields::unwrapped(id).into_owned()),
        text: entry
            .string(&["content", "subject", "step", "description"])
            .unwrap_or_default(),
        status: match entry.text(&["status"]).as_deref() {
            Some("in_progress") => TodoStatus::InProgress,
            Some("completed") => TodoStatus::Completed,
            Some("cancelled" | "deleted") => TodoStatus::Cancelled,
            _ => TodoStatus::Pending,
        },
    }
}
