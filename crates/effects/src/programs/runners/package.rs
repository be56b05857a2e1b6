//! The scripts in `package.json`.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::arguments::{Arguments, Syntax};
use crate::scope::Status;
use crate::shell::Shell;
use crate::syntax::command_line;

pub const SYNTAX: Syntax = Syntax::leading(
    "C|prefix|cwd|dir= w|workspace= F|filter= e|eval= p|print= c|call= package= loglevel=",
);

/// Subcommands that run no script of the same name, and whose own work is no loss.
const BUILT_IN: &[&str] = &[
    "install",
    "i",
    "ci",
    "add",
    "remove",
    "rm",
    "uninstall",
    "update",
    "upgrade",
    "view",
    "info",
    "ls",
    "list",
    "why",
    "outdated",
    "audit",
    "init",
    "create",
    "link",
    "publish",
    "pack",
    "pm",
    "config",
    "cache",
    "store",
    "whoami",
    "version",
];

#[derive(Deserialize)]
struct Manifest {
    #[serde(default)]
    scripts: BTreeMap<String, serde_json::Value>,
}

pub fn run(shell: &mut Shell, arguments: &Arguments) -> Status {
    let is_bun = arguments.program == "bun";
    if is_bun && arguments.has_any("e p") {
        return shell.run_child(&[&["node".to_owned()], arguments.words].concat());
    }
    let Some(subcommand) = arguments.operand(0) else {
        return Status::Either;
    };
    if subcommand == "unpublish"
        && !arguments
            .operands
            .iter()
            .any(|word| matches!(*word, "--dry-run" | "--help"))
    {
        shell.destroy_data(
            "remove a published version from the registry",
            "Use npm deprecate instead.",
        );
    }
    if let ("create" | "init", Some(template)) = (subcommand, arguments.operand(1)) {
        let options = arguments.rest(2).into_iter().filter(|word| word != "--");
        return shell.run_child(
            &std::iter::once(format!("create-{template}"))
                .chain(options)
                .collect::<Vec<_>>(),
        );
    }
    let is_built_in =
        BUILT_IN.contains(&subcommand) || (is_bun && matches!(subcommand, "test" | "build"));
    let is_shorthand =
        arguments.program != "npm" || matches!(subcommand, "test" | "start" | "stop" | "restart");
    let has_verb = matches!(subcommand, "run" | "run-script" | "exec" | "x" | "dlx");
    if is_built_in || !(has_verb || is_shorthand) {
        return Status::Either;
    }
    let words = arguments.rest(has_verb.into());
    let inner = SYNTAX.parse(arguments.program, &words);
    let command: Vec<String> = inner
        .rest(0)
        .into_iter()
        .filter(|word| word != "--")
        .collect();
    // npm takes its own options after the script's name too.
    let trailing = Syntax::getopt("prefix= w|workspace=").parse(
        "npm",
        if arguments.program == "npm" {
            &words
        } else {
            &[]
        },
    );
    let folder = [arguments, &inner, &trailing]
        .into_iter()
        .find_map(|given| {
            ["prefix", "w", "F"]
                .into_iter()
                .find_map(|name| given.value(name))
        });
    shell.subshell(|shell| {
        if let Some(folder) = folder {
            shell.enter(folder);
        }
        // A workspace given by its package's name isn't looked up.
        let is_there = folder.is_none() || shell.files.is_folder(&shell.scope.cwd);
        let is_script = is_there
            && !matches!(subcommand, "exec" | "x" | "dlx")
            && run_script(shell, &command).is_some();
        match (inner.value("c"), command.first()) {
            _ if is_script => {}
            (Some(line), _) => _ = shell.run_line(line),
            (_, Some(file)) if is_bun && file.contains('.') && !file.ends_with(".sh") => {
                _ = shell.run_program(&[&["node".to_owned()], &command[..]].concat())
            }
            _ if arguments.program != "npm" || subcommand == "exec" || subcommand == "x" => {
                _ = shell.run_program(&command)
            }
            _ => {}
        }
        shell.scope.status = Status::Either;
    })
}

/// For the runners whose operands are all names of scripts.
pub fn run_each(shell: &mut Shell, arguments: &Arguments) -> Status {
    for name in &arguments.operands {
        shell.subshell(|shell| _ = run_script(shell, &[name.to_string()]));
    }
    Status::Either
}

fn run_script(shell: &mut Shell, command: &[String]) -> Option<()> {
    let (name, extra) = command.split_first()?;
    let (file, text) = super::nearest(shell, &["package.json"], usize::MAX)?;
    let Manifest { scripts } = serde_json::from_str(&text).ok()?;
    let script = |prefix: &str| scripts.get(&format!("{prefix}{name}"))?.as_str();
    let main = format!("{} {}", script("")?, command_line(extra));
    shell.scope.cwd = file.parent()?.into();
    shell.once_at_a_time(format!("{} {name}", file.display()), |shell| {
        [script("pre"), Some(&main), script("post")]
            .into_iter()
            .flatten()
            .for_each(|line| _ = shell.run_line(line));
    });
    Some(())
}
