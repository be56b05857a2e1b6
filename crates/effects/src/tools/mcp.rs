//! MCP tools follow no common schema, so they are known by the names of their arguments and the verb in their own.

use gateward_model::{Action, Replacement, ScriptLanguage};
use serde_json::Value;

use crate::changes::Transfer;
use crate::programs::data;
use crate::shell::Shell;

const PATH_KEYS: &[&str] = &[
    "path",
    "paths",
    "file_path",
    "filePath",
    "filepath",
    "file",
    "filename",
    "relative_path",
    "directory",
];
/// With one of these, a path is in some service and not on this machine.
const SERVICE_KEYS: &[&str] = &[
    "owner",
    "repo",
    "repository",
    "bucket",
    "project_id",
    "url",
    "method",
];
const COMMAND_KEYS: &[&str] = &["command", "cmd", "commandLine", "command_line", "script"];
const RUNNING_VERBS: &[&str] = &[
    "run", "exec", "execute", "shell", "bash", "command", "terminal", "process",
];

pub fn simulate(shell: &mut Shell, server: &str, tool: &str, arguments: &Value) {
    let words = words_of(tool);
    let says = |verbs: &[&str]| words.iter().any(|word| verbs.contains(&word.as_str()));
    let text = |keys: &[&str]| keys.iter().find_map(|key| arguments.get(key)?.as_str());

    if !says(&["search", "find", "explain", "docs", "lookup"]) {
        let keys = [
            "sql",
            "query",
            "statement",
            "statements",
            "queries",
            "sql_query",
        ];
        for sql in strings(arguments, &keys) {
            data::run_sql(shell, sql);
        }
    }
    data::mcp_tool(shell, server, &words, arguments);
    if let Some(folder) = text(&["cwd", "workdir", "working_directory"]) {
        shell.enter(folder);
    }
    if says(RUNNING_VERBS) {
        let extra: Vec<String> = strings(arguments, &["args", "arguments"])
            .map(String::from)
            .collect();
        let command: Vec<String> = strings(arguments, COMMAND_KEYS).map(String::from).collect();
        match command.as_slice() {
            [line] => {
                _ = shell.run_line(&format!("{line} {}", crate::syntax::command_line(&extra)))
            }
            words => _ = shell.run_child(words),
        }
        if let Some(source) = text(&["code"])
            && (says(&["python"]) || text(&["language"]) == Some("python"))
        {
            super::simulate_action(
                shell,
                &Action::Script {
                    language: ScriptLanguage::Python,
                    source: source.into(),
                },
            );
        }
    }
    if SERVICE_KEYS.iter().any(|key| arguments.get(key).is_some()) {
        return;
    }
    if let (Some(from), Some(to)) = (
        text(&["source", "src", "from", "old_path"]),
        text(&["destination", "dest", "to", "new_path"]),
    ) && says(&["move", "rename", "copy"])
    {
        let (from, to) = (shell.entry_path(from), shell.entry_path(to));
        shell.transfer(
            &from,
            &to,
            if says(&["copy"]) {
                Transfer::Copy
            } else {
                Transfer::Move
            },
        );
    }
    for path in strings(arguments, PATH_KEYS).map(std::path::PathBuf::from) {
        let edits = replacements(arguments);
        let action = match text(&["content", "contents", "text", "file_text"]) {
            _ if says(&["delete", "remove", "rm", "unlink"])
                && !says(&["lines", "line", "symbol"]) =>
            {
                Action::Delete { path }
            }
            _ if !edits.is_empty() => Action::Edit {
                path,
                replacements: edits,
            },
            Some(new) if says(&["append"]) || text(&["mode"]) == Some("append") => Action::Edit {
                path,
                replacements: vec![Replacement {
                    old: String::new(),
                    new: new.into(),
                    all: false,
                }],
            },
            Some(content) if says(&["write", "create", "save", "put"]) => Action::Write {
                path,
                content: content.into(),
            },
            _ if says(&["read", "cat", "view", "contents", "content"]) => {
                Action::Read { paths: vec![path] }
            }
            _ => continue,
        };
        super::simulate_action(shell, &action);
    }
}

/// The lower-case words of `deleteFile` or `delete_file`.
fn words_of(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for letter in name.chars() {
        if letter.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphanumeric() {
            letter
        } else {
            ' '
        });
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

/// The strings, or lists of strings, under these keys.
fn strings<'a>(arguments: &'a Value, keys: &'a [&str]) -> impl Iterator<Item = &'a str> {
    let values = keys.iter().filter_map(|key| arguments.get(key));
    values
        .flat_map(|value| {
            value
                .as_array()
                .map_or(std::slice::from_ref(value), Vec::as_slice)
        })
        .filter_map(Value::as_str)
}

fn replacements(arguments: &Value) -> Vec<Replacement> {
    let edits = arguments["edits"]
        .as_array()
        .map_or(std::slice::from_ref(arguments), Vec::as_slice);
    let replacement = |edit: &Value| {
        let old = strings(edit, &["oldText", "old_text", "old_string", "old_str"])
            .next()?
            .into();
        Some(Replacement {
            old,
            new: strings(edit, &["newText", "new_text", "new_string", "new_str"])
                .next()?
                .into(),
            all: false,
        })
    };
    edits.iter().filter_map(replacement).collect()
}
