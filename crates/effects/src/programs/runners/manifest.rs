//! The tasks of Deno, Composer and Task, which are all a table of names in a JSON or YAML file.

use serde_json::Value;

use crate::arguments::Arguments;
use crate::holes::Origin;
use crate::scope::Status;
use crate::shell::Shell;

const TASKFILES: &[&str] = &[
    "Taskfile.yml",
    "Taskfile.yaml",
    "taskfile.yml",
    "taskfile.yaml",
];

pub fn deno(shell: &mut Shell, name: &str) -> Status {
    run(shell, &["deno.json", "deno.jsonc"], "tasks", &[name])
}

pub fn composer(shell: &mut Shell, arguments: &Arguments) -> Status {
    match arguments.operands[..] {
        ["run" | "run-script", name, ..] | [name, ..] => {
            run(shell, &["composer.json"], "scripts", &[name])
        }
        [] => Status::Either,
    }
}

pub fn task(shell: &mut Shell, arguments: &Arguments) -> Status {
    if arguments.has_any("n l a summary") {
        return Status::Either;
    }
    let names = match &arguments.operands[..arguments.separator.unwrap_or(arguments.operands.len())]
    {
        [] => &["default"],
        names => names,
    };
    match arguments.value("t") {
        Some(file) => run(shell, &[file], "tasks", names),
        None => run(shell, TASKFILES, "tasks", names),
    }
}

fn run(shell: &mut Shell, files: &[&str], key: &str, names: &[&str]) -> Status {
    let Some((file, text)) = super::nearest(shell, files, usize::MAX) else {
        return Status::Either;
    };
    let is_json = file
        .extension()
        .is_some_and(|it| it == "json" || it == "jsonc");
    let manifest: Option<Value> = if is_json {
        jsonc_parser::parse_to_serde_value(&text, &Default::default()).ok()
    } else {
        yaml_serde::from_str(&text).ok()
    };
    let tasks = Tasks(&manifest.unwrap_or_default()[key]);
    shell.subshell(|shell| {
        if let Some(folder) = file.parent() {
            shell.scope.cwd = folder.into();
        }
        names.iter().for_each(|name| tasks.run(shell, name));
        shell.scope.status = Status::Either;
    })
}

struct Tasks<'a>(&'a Value);

impl Tasks<'_> {
    fn run(&self, shell: &mut Shell, name: &str) {
        let id = format!("{} {name}", shell.scope.cwd.display());
        shell
            .descend(|shell| shell.once_at_a_time(id, |shell| self.run_body(shell, &self.0[name])));
    }

    fn run_body(&self, shell: &mut Shell, body: &Value) {
        match body {
            // Composer writes `@name` for another script, and `@php` for its own PHP.
            Value::String(line) => match line.trim_start_matches('@') {
                name if name != line && self.0.get(name).is_some() => self.run(shell, name),
                line => {
                    let line = without_templates(shell, line);
                    shell.run_line(&line);
                }
            },
            Value::Array(steps) => steps.iter().for_each(|step| self.run_body(shell, step)),
            Value::Object(_) => {
                let before = ["deps", "dependencies"].map(|key| body[key].as_array());
                for other in before.into_iter().flatten().flatten().chain([body]) {
                    if let Some(name) = other.as_str().or(other["task"].as_str()) {
                        self.run(shell, name);
                    }
                }
                shell.subshell(|shell| {
                    if let Some(folder) = body["dir"].as_str() {
                        let folder = without_templates(shell, folder);
                        shell.enter(&folder);
                    }
                    for key in ["cmds", "cmd", "command"] {
                        self.run_body(shell, &body[key]);
                    }
                });
            }
            _ => {}
        }
    }
}

/// Task's `{{.NAME}}` isn't worked out. As with make, it nearly always names something that is built.
fn without_templates(shell: &mut Shell, mut text: &str) -> String {
    let mut result = String::new();
    while let Some((before, rest)) = text.split_once("{{")
        && let Some((template, after)) = rest.split_once("}}")
    {
        result += before;
        result += &shell.hole(template, Origin::Word);
        text = after;
    }
    result + text
}
