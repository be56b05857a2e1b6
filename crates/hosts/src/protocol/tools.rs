//! From a tool's arguments to an action. Hosts spell the same argument in many ways, and one reader takes them all.

use std::borrow::Cow;
use std::path::PathBuf;

use gateward_model::{Action, Replacement, ScriptLanguage, Search, Spawn, Todo, TodoStatus};

use super::fields::{self, Fields};
use super::{ToolUse, shape};

pub const COMMAND: &[&str] = &["command", "cmd", "commands", "commandLine", "command_line"];
const FOLDER: &[&str] = &[
    "workdir",
    "working_directory",
    "dir_path",
    "directory",
    "cwd",
];
pub const FILE: &[&str] = &[
    "file_path",
    "filePath",
    "path",
    "target_file",
    "absolute_path",
    "notebook_path",
    "filepath",
    "filename",
    "file",
];
pub const CONTENT: &[&str] = &["content", "contents", "file_text", "text"];
pub const OLD: &[&str] = &["old_string", "oldString", "old_str", "oldText", "old_text"];
const NEW: &[&str] = &["new_string", "newString", "new_str", "newText", "new_text"];
const PATCH: &[&str] = &["patch", "patchText", "diff", "input", "command"];
const SEARCHED: &[&str] = &[
    "path",
    "paths",
    "dir_path",
    "file_path",
    "target_directory",
    "directory_path",
    "folder",
];

/// The kinds of tool.
#[derive(Debug, Clone, Copy)]
pub enum Tool {
    /// Touches no file and runs nothing, whatever its arguments look like.
    Inert,
    Shell,
    /// A command and its arguments under `task`.
    Task,
    /// Text that may hold a command, such as what is typed into a running shell.
    MaybeShell,
    PowerShell,
    Script(ScriptLanguage),
    Write,
    /// Cursor reports both under one name.
    WriteOrEdit,
    /// One replacement, a list of them, or a patch.
    Edit,
    /// New text for a file, with no word on where it goes.
    Insert,
    /// Replacements that each name their file.
    EditFiles,
    /// Reads, creates or edits, as its `command` says.
    Editor,
    Notebook,
    Patch,
    Delete,
    /// Its own reader, for arguments that only one host has.
    Own(fn(&str) -> Reading<Action>),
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
pub type Reading<T> = Result<T, String>;

impl Tool {
    /// An MCP tool, if the name has that form.
    pub fn mcp(name: &str, prefix: &'static str, separator: &'static str) -> Option<Self> {
        name.strip_prefix(prefix)?
            .contains(separator)
            .then_some(Self::Mcp { prefix, separator })
    }

    pub fn read(self, name: &str, input: &str) -> ToolUse {
        // With a separator that any name can hold, the tool may as well be a new one of the host's own.
        if let Self::Mcp {
            prefix: "",
            separator: "_" | "-",
        } = self
            && let Some(used) = shape::read_local(name, input)
        {
            return used;
        }
        let json = input;
        let input = fields::unwrapped(input);
        let read = match (self, Fields::parse(&input)) {
            (Self::Inert, _) => Ok(Action::Other.into()),
            (Self::Own(read), _) => read(json).map(Into::into),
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
            Self::Inert | Self::Own(_) => Action::Other,
            Self::Task => Action::Shell {
                command: command_with_arguments(&arguments.object(&["task"]))?,
            },
            Self::MaybeShell => {
                let typed =
                    arguments.string(&["command", "input", "chars", "data", "literal", "text"]);
                typed.map_or(Action::Other, |command| Action::Shell { command })
            }
            Self::PowerShell => Action::PowerShell {
                command: command(arguments)?,
            },
            Self::Script(language) => Action::Script {
                language,
                source: owned(&["code", "script", "command"])?,
            },
            Self::WriteOrEdit if arguments.has("edits") || arguments.first_raw(OLD).is_some() => {
                return Self::Edit.action(name, arguments, input);
            }
            Self::Write | Self::WriteOrEdit => Action::Write {
                path: file()?,
                content: owned(CONTENT)?,
            },
            Self::Insert => Action::Edit {
                path: file()?,
                replacements: vec![addition(owned(
                    &[CONTENT, NEW, &["code", "insert_text"]].concat(),
                )?)],
            },
            Self::EditFiles => edit_files(arguments)?,
            Self::Edit => match arguments.text(PATCH) {
                Some(text) if is_patch(&text) && !arguments.is("mode", "replace") => {
                    Action::Patch { text: text.into() }
                }
                _ => edit(file()?, arguments)?,
            },
            Self::Editor => match &*required(arguments, COMMAND)? {
                "view" => return Self::Read.action(name, arguments, input),
                "create" => return Self::Write.action(name, arguments, input),
                "insert" => return Self::Insert.action(name, arguments, input),
                _ => return Self::Edit.action(name, arguments, input),
            },
            Self::Notebook => Action::NotebookCell {
                path: required(arguments, &[FILE, &["target_notebook"]].concat()).map(path)?,
                source: cell_source(arguments)?,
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
            Self::TodoList | Self::TodoChanges => {
                todo_list(arguments, matches!(self, Self::TodoChanges))?
            }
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
        let wanted = arguments.string(&["pattern", "glob_pattern", "patterns", "query"]);
        let paths = paths(arguments, SEARCHED);
        if matches!(self, Self::Glob) || arguments.is("target", "files") {
            return Search {
                pattern: None,
                paths,
                glob: wanted,
                shows_lines: false,
            };
        }
        let shows_lines = match arguments.text(&["output_mode"]) {
            Some(mode) => mode == "content",
            None => matches!(self, Self::Grep) && !arguments.flag(&["names_only"]),
        };
        let glob = arguments.string(&[
            "glob",
            "include",
            "include_pattern",
            "includePattern",
            "file_glob",
        ]);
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
                "agentName",
                "agentId",
                "agent",
            ]),
            description: task
                .string(&["description", "task_name", "label"])
                .unwrap_or_default(),
            prompt: task
                .string(&["prompt", "message", "goal", "task"])
                .unwrap_or_default(),
            background: matches!(self, Self::BackgroundSpawn)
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

/// A command line, a program with its arguments, or a list of commands.
fn command(arguments: &Fields) -> Reading<String> {
    if let Some(list) = arguments.raw("commands") {
        return command_list(list);
    }
    let words = arguments.first_raw(COMMAND).and_then(texts);
    match words {
        Some(words) if !words.is_empty() => {
            shlex::try_join(words.iter().map(|word| &**word)).map_err(|error| error.to_string())
        }
        _ if arguments.first_raw(COMMAND).is_none()
            && let Some(script) = arguments.string(&["script", "code"]) =>
        {
            Ok(script)
        }
        _ => command_with_arguments(arguments),
    }
}

fn command_with_arguments(arguments: &Fields) -> Reading<String> {
    let mut line = required(arguments, COMMAND)?.into_owned();
    for word in arguments.raw("args").and_then(texts).unwrap_or_default() {
        line.push(' ');
        line.push_str(&shlex::try_quote(&word).map_err(|error| error.to_string())?);
    }
    Ok(line)
}

/// One command or several, each a line or an object. Each gets a shell of its own.
pub fn command_list(json: &str) -> Reading<String> {
    let line = |item: &str| match Fields::parse(item) {
        Ok(arguments) => command_with_arguments(&arguments),
        Err(_) => fields::text(item)
            .map(Into::into)
            .ok_or("a command is not a string".into()),
    };
    let json = fields::unwrapped_json(json);
    match fields::items(&json).unwrap_or_else(|| vec![&json])[..] {
        [one] => line(one),
        ref several => several
            .iter()
            .map(|item| Ok(format!("(\n{}\n)\n", line(item)?)))
            .collect(),
    }
}

/// A list of strings.
fn texts(json: &str) -> Option<Vec<Cow<'_, str>>> {
    fields::items(json)?.into_iter().map(fields::text).collect()
}

/// File tools expand a leading tilde.
pub fn path(text: Cow<str>) -> PathBuf {
    let from_home = text
        .strip_prefix('~')
        .filter(|rest| rest.is_empty() || rest.starts_with(std::path::is_separator));
    let expanded = from_home.and_then(|rest| {
        Some(std::env::home_dir()?.join(rest.trim_start_matches(std::path::is_separator)))
    });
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

pub fn is_patch(text: &str) -> bool {
    ["*** ", "--- ", "diff "]
        .iter()
        .any(|start| text.trim_start().starts_with(start))
}

fn addition(new: String) -> Replacement {
    Replacement {
        old: String::new(),
        new,
        all: false,
    }
}

fn edit(path: PathBuf, arguments: &Fields) -> Reading<Action> {
    let Some(list) = arguments.raw("edits").map(fields::unwrapped) else {
        let replacements = vec![replacement(arguments)?];
        return Ok(Action::Edit { path, replacements });
    };
    let edits = objects(&list).ok_or("`edits` is not a list of objects")?;
    if let Some(whole) = edits.iter().rfind(|edit| edit.is("op", "write")) {
        let content = required(whole, CONTENT)?.into();
        return Ok(Action::Write { path, content });
    }
    let replacements = edits.iter().map(replacement).collect::<Reading<_>>()?;
    Ok(Action::Edit { path, replacements })
}

fn replacement(edit: &Fields) -> Reading<Replacement> {
    // Grok can name the place by a hash of its line, which leaves only the new text to judge.
    if edit.has("op") {
        return Ok(addition(required(edit, CONTENT)?.into()));
    }
    Ok(Replacement {
        old: required(edit, OLD)?.into_owned(),
        // Copilot leaves the new text out to delete the old.
        new: if edit.has("old_str") && edit.first_raw(NEW).is_none() {
            String::new()
        } else {
            required(edit, NEW)?.into()
        },
        all: edit.flag(&["replace_all", "replaceAll", "allow_multiple", "change_all"]),
    })
}

/// Of all actions only a patch can change several files, so edits of several become one.
fn edit_files(arguments: &Fields) -> Reading<Action> {
    let list = arguments
        .raw("replacements")
        .map(fields::unwrapped)
        .unwrap_or_default();
    let edits = objects(&list).ok_or("`replacements` is not a list of objects")?;
    let files = edits
        .iter()
        .map(|edit| required(edit, FILE))
        .collect::<Reading<Vec<_>>>()?;
    let replacements = edits.iter().map(replacement).collect::<Reading<Vec<_>>>()?;
    if let [first, others @ ..] = &files[..]
        && others.iter().all(|other| other == first)
    {
        let path = path(first.clone());
        return Ok(Action::Edit { path, replacements });
    }
    let mut text = String::from("*** Begin Patch\n");
    for (file, Replacement { old, new, .. }) in files.iter().zip(&replacements) {
        text.extend(["*** Update File: ", file, "\n@@\n"]);
        text.extend(old.lines().flat_map(|line| ["-", line, "\n"]));
        text.extend(new.lines().flat_map(|line| ["+", line, "\n"]));
    }
    text.push_str("*** End Patch\n");
    Ok(Action::Patch { text })
}

/// A cell's new code. Empty where the cell goes, or holds prose.
fn cell_source(arguments: &Fields) -> Reading<String> {
    const SOURCE: &[&str] = &["new_source", "new_string", "newCode"];
    let is = |keys: &[&str], value| keys.iter().any(|key| arguments.is(key, value));
    if is(&["edit_mode", "editType"], "delete") || is(&["cell_type", "language"], "markdown") {
        return Ok(String::new());
    }
    match arguments.first_raw(SOURCE).and_then(texts) {
        Some(lines) => Ok(lines.join("\n")),
        None => required(arguments, SOURCE).map(Into::into),
    }
}

fn todo_list(arguments: &Fields, merges_by_default: bool) -> Reading<Action> {
    // Without a list, the tool only shows the todos.
    let Some(list) = arguments.first_raw(&["todos", "plan", "todoList"]) else {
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
            .string(&["content", "subject", "step", "title", "description"])
            .unwrap_or_default(),
        status: match entry.text(&["status"]).as_deref() {
            Some("in_progress" | "in-progress") => TodoStatus::InProgress,
            Some("completed") => TodoStatus::Completed,
            Some("cancelled" | "deleted") => TodoStatus::Cancelled,
            _ => TodoStatus::Pending,
        },
    }
}
