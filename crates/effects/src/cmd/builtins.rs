//! cmd's own commands, and finding the programs that are none.

use gateward_model::EffectKind;

use super::syntax::{quoted_words, unquoted, words};
use super::{Interpreter, files, simulate_arguments, simulate_file};
use crate::FileKind;
use crate::holes::Origin;
use crate::paths::to_text;
use crate::programs::windows::{Switches, command_line, paths};
use crate::scope::{Flow, Status};
use crate::shell::Shell;

const HARMLESS: &[&str] = &[
    "cls", "title", "color", "pause", "ver", "vol", "endlocal", "prompt", "chcp", "path",
];

impl Interpreter {
    pub(super) fn run_simple(&mut self, shell: &mut Shell, text: &str) {
        // A builtin's name needs no space after it, as in `rd/s`, `cd..` and `echo.`.
        let (name, rest) = text.split_at(
            text.find(|it: char| !it.is_ascii_alphabetic())
                .unwrap_or(text.len()),
        );
        let name = name.to_ascii_lowercase();
        let is_whole = rest.is_empty()
            || rest.starts_with([' ', '\t', '/', '"'])
            || (matches!(&*name, "cd" | "echo" | "goto" | "call")
                && rest.starts_with(['.', '\\', ':', '(']));
        let arguments = words(rest);
        let status = match &*name {
            _ if name.len() == 1 && rest.trim() == ":" => shell.change_folder(text.trim()),
            _ if !is_whole => return self.run_program(shell, text),
            "echo" => {
                shell.print(&format!("{}\n", rest.get(1..).unwrap_or_default()));
                Status::Success
            }
            "set" => set(shell, rest.trim_start()),
            "setlocal" => {
                self.delays_expansion |=
                    rest.to_ascii_lowercase().contains("enabledelayedexpansion");
                Status::Success
            }
            "cd" | "chdir" | "pushd" => change_folder(shell, &name, &arguments),
            "popd" => {
                if let Some(folder) = shell.scope.pushed_folders.pop() {
                    shell.scope.cwd = folder;
                }
                Status::Success
            }
            "shift" => {
                if let Some(arguments) = self.arguments.as_mut().filter(|it| it.len() > 1) {
                    arguments.remove(1);
                }
                Status::Success
            }
            "goto" => {
                self.jump(shell, arguments.first().map_or("", String::as_str));
                return shell.in_each_scope(|shell| shell.scope.flow = Flow::Returning);
            }
            "exit" => {
                let switches = Switches::of(&arguments);
                shell.scope.flow = if switches.has("b") {
                    Flow::Returning
                } else {
                    Flow::Exited
                };
                switches
                    .operands
                    .first()
                    .map_or(shell.scope.status, |code| (*code == "0").into())
            }
            "call" => return self.call(shell, rest.trim_start()),
            "start" => self.start(shell, rest),
            _ if HARMLESS.contains(&&*name) => Status::Success,
            _ => match files::find(&name) {
                Some(run) => shell.step(|shell| {
                    shell.emit(EffectKind::Run {
                        program: name.clone(),
                        arguments: arguments.iter().map(|word| shell.display(word)).collect(),
                    });
                    let status = run(shell, &Switches::of(&arguments));
                    shell.unless_files_appeared(status)
                }),
                None => return self.run_program(shell, text),
            },
        };
        shell.scope.status = status;
    }

    fn run_program(&mut self, shell: &mut Shell, text: &str) {
        let typed = quoted_words(text).first().copied().unwrap_or_default();
        let rest = text.split_once(typed).map_or("", |(_, rest)| rest);
        let program = unquoted(typed);
        // cmd looks in the current folder first, and adds the extension itself.
        let batch_file = ["", ".bat", ".cmd"]
            .iter()
            .map(|end| format!("{program}{end}"))
            .find(|file| {
                paths::is_batch_file(file)
                    && !file.contains("node_modules")
                    && shell.kind(file) == Some(FileKind::File)
            });
        if let Some(file) = batch_file {
            simulate_file(shell, &file, rest);
        } else if paths::program_name(&program) == "cmd" {
            shell.scope.status = simulate_arguments(shell, rest);
        } else {
            let words = [vec![program], command_line::split(rest)].concat();
            shell.scope.status = shell.run_child(&words);
        }
    }

    fn call(&mut self, shell: &mut Shell, text: &str) {
        if !text.starts_with(':') {
            return shell.descend(|shell| self.run_simple(shell, text));
        }
        let mut arguments: Vec<String> = quoted_words(text).into_iter().map(String::from).collect();
        let script = self
            .arguments
            .as_ref()
            .and_then(|outer| outer.first().cloned());
        let label = std::mem::replace(&mut arguments[0], script.unwrap_or_default());
        let outer = self.arguments.replace(arguments);
        self.jump(shell, &label);
        self.arguments = outer;
        shell.resume(Flow::Returning);
    }

    /// The first argument in quotes is a window's title.
    fn start(&mut self, shell: &mut Shell, text: &str) -> Status {
        let all = quoted_words(text);
        let (mut rest, mut has_title) = (all.as_slice(), false);
        shell.subshell(|shell| {
            loop {
                rest = match rest {
                    [switch, folder, after @ ..] if switch.eq_ignore_ascii_case("/d") => {
                        shell.enter(&unquoted(folder));
                        after
                    }
                    [switch, after @ ..] if switch.starts_with('/') => after,
                    [title, after @ ..] if title.starts_with('"') && !has_title => {
                        has_title = true;
                        after
                    }
                    _ => break,
                };
            }
            if !rest.is_empty() {
                shell.capture(|shell| {
                    shell.descend(|shell| self.run_simple(shell, &rest.join(" ")))
                });
            }
        });
        Status::Success
    }
}

fn set(shell: &mut Shell, text: &str) -> Status {
    let switch = text
        .get(..2)
        .filter(|start| start.starts_with('/'))
        .map(str::to_ascii_lowercase);
    let text = text[switch.as_ref().map_or(0, String::len)..].trim_start();
    // `set "NAME=value"` ends at the last quote.
    let inner = text
        .strip_prefix('"')
        .and_then(|rest| rest.rsplit_once('"'));
    let Some((name, value)) = inner.map_or(text, |(inner, _)| inner).split_once('=') else {
        let listed = shell.capture(|shell| shell.print_environment(true));
        let start = text.trim().to_ascii_uppercase();
        for line in listed
            .lines()
            .filter(|line| line.to_ascii_uppercase().starts_with(&start))
        {
            shell.print(line);
        }
        return Status::Either;
    };
    let name = name
        .trim_end_matches(['+', '-', '*', '/'])
        .to_ascii_uppercase();
    let value = match switch.as_deref() {
        Some("/a") => shell.hole(&format!("%{name}%"), Origin::Word),
        Some(_) => {
            let input = shell.stdin();
            shell.filtered(input, |_, text| Some(text.lines().next()?.into()))
        }
        None => value.into(),
    };
    shell.export(&name, &value);
    Status::Success
}

fn change_folder(shell: &mut Shell, name: &str, arguments: &[String]) -> Status {
    let switches = Switches::of(arguments);
    // The folder's name needs no quotes round its spaces.
    let (folder, here) = (switches.operands.join(" "), shell.scope.cwd.clone());
    if folder.is_empty() {
        shell.print(&(to_text(&*here) + "\n"));
        return Status::Success;
    }
    // Without `/d`, a folder on another drive is only noted for that drive, and the current one stays.
    let target = shell.absolute(&folder);
    if name != "pushd" && !switches.has("d") && paths::are_on_different_drives(&here, &target) {
        return Status::Either;
    }
    let status = shell.change_folder(&folder);
    if name == "pushd" && status == Status::Success {
        shell.scope.pushed_folders.push(here);
    }
    status
}
