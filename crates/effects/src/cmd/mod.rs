//! cmd.exe and batch files, simulated on the same shell state as bash, so that they give the same effects.

mod builtins;
mod files;
mod loops;
mod syntax;
mod variables;

use std::rc::Rc;

use gateward_model::Manner;

pub use self::files::entries;
use self::syntax::{Command, Error, If, Needs, Redirect, unquoted};
use crate::limits;
use crate::paths::to_text;
use crate::scope::{Flow, Status};
use crate::shell::Shell;

/// How often a label is followed from within itself.
const JUMPS: usize = 3;

#[derive(Default)]
struct Interpreter {
    /// The text that is running.
    script: Rc<str>,
    /// `%0`, `%1` and so on, with their quotes. A line that isn't in a batch file has none.
    arguments: Option<Vec<String>>,
    loop_variables: Vec<(char, String)>,
    delays_expansion: bool,
    /// The labels that have led here.
    jumps: Vec<String>,
}

/// Simulates cmd, given the line after its name.
pub fn simulate_arguments(shell: &mut Shell, line: &str) -> Status {
    let mut interpreter = Interpreter::default();
    let mut rest = line.trim_start();
    let command = loop {
        let Some(switch) = rest.strip_prefix("//").or_else(|| rest.strip_prefix('/')) else {
            break shell.streams.stdin.clone().unwrap_or_default();
        };
        if let Some(command) = switch.strip_prefix(['c', 'C', 'k', 'K', 'r', 'R']) {
            break without_outer_quotes(shell, command.trim());
        }
        let end = switch.find([' ', '/']).unwrap_or(switch.len());
        interpreter.delays_expansion |= switch[..end].eq_ignore_ascii_case("v:on");
        rest = switch[end..].trim_start();
    };
    let quote = shell.quote.clone();
    interpreter.script = shell.code(&command).into();
    let status =
        shell.subshell(|shell| shell.in_windows_shell(|shell| interpreter.run_from(shell, 0)));
    shell.quote = quote;
    status
}

/// Simulates a batch file in the current shell. `arguments` is the rest of the line that starts it.
pub fn simulate_file(shell: &mut Shell, file: &str, arguments: &str) -> Status {
    let path = to_text(shell.in_windows_shell(|shell| shell.path(file)));
    let Some(script) = shell.code_in(&path) else {
        shell.files_may_appear = true;
        return Status::Either;
    };
    let words = syntax::quoted_words(arguments)
        .into_iter()
        .map(String::from);
    let mut interpreter = Interpreter {
        script: script.into(),
        arguments: Some(std::iter::once(path.clone()).chain(words).collect()),
        ..Interpreter::default()
    };
    shell.once_at_a_time(path, |shell| {
        shell.in_windows_shell(|shell| interpreter.run_from(shell, 0))
    });
    shell.resume(Flow::Returning);
    shell.status()
}

/// cmd drops the first and the last quote of a line that starts with one, unless they are round a program's path.
fn without_outer_quotes(shell: &mut Shell, command: &str) -> String {
    let Some((inner, after)) = command
        .strip_prefix('"')
        .and_then(|rest| rest.rsplit_once('"'))
    else {
        return command.trim_start_matches('"').into();
    };
    let is_program =
        inner.contains(' ') && !inner.contains(['"', '&', '<', '>', '(', ')', '@', '^', '|']);
    if is_program
        && inner.contains('.')
        && shell.in_windows_shell(|shell| shell.kind(inner)).is_some()
    {
        return command.into();
    }
    [inner, after].concat()
}

impl Interpreter {
    /// cmd reads one line at a time, so a line sees the variables that those before it have set.
    fn run_from(&mut self, shell: &mut Shell, start: usize) {
        let script = self.script.clone();
        let mut lines = script[start..].split_inclusive('\n');
        while let (Some(line), false) = (lines.next(), shell.has_given_up()) {
            let mut text = String::from(line);
            while (text.ends_with("^\n")
                || syntax::parse(&text).is_err_and(|error| error == Error::Unclosed))
                && shell.spend(text.len())
                && let Some(next) = lines.next()
            {
                text += next;
            }
            shell.in_each_scope(|shell| {
                let expanded = self.expand_percents(shell, &text);
                self.run_text(shell, &expanded);
            });
        }
    }

    /// cmd runs nothing of a line that it can't parse.
    fn run_text(&mut self, shell: &mut Shell, text: &str) {
        match syntax::parse(text) {
            Ok(command) => self.run(shell, &command),
            Err(Error::TooDeep) => shell.give_up(&limits::nesting()),
            Err(_) => shell.scope.status = Status::Failure,
        }
    }

    fn run(&mut self, shell: &mut Shell, command: &Command) {
        shell.descend(|shell| shell.in_each_scope(|shell| self.run_in_one_scope(shell, command)));
    }

    fn run_in_one_scope(&mut self, shell: &mut Shell, command: &Command) {
        match command {
            Command::Simple(text) if text.trim().is_empty() => {}
            Command::Simple(text) => {
                let text = self.expand_late(shell, text);
                shell.quote = text.trim().into();
                self.run_simple(shell, text.trim_start());
            }
            Command::List(commands) => {
                for (needs, command) in commands {
                    match needs {
                        None => self.run(shell, command),
                        Some(needs) => shell.branch(|shell, succeeded| {
                            if succeeded == (*needs == Needs::Success) {
                                self.run(shell, command);
                            }
                        }),
                    }
                }
            }
            Command::Pipeline(commands) => self.run_pipeline(shell, commands),
            Command::Redirected(command, redirects) => {
                self.run_redirected(shell, command, redirects)
            }
            Command::If(conditional) => {
                let truth = self.test(shell, conditional);
                shell.scope.status = if conditional.is_negated {
                    truth.negated()
                } else {
                    truth
                };
                shell.branch(|shell, is_true| match (is_true, &conditional.otherwise) {
                    (true, _) => self.run(shell, &conditional.then),
                    (false, Some(otherwise)) => self.run(shell, otherwise),
                    (false, None) => shell.scope.status = Status::Success,
                });
            }
            Command::For(repetition) => self.run_for(shell, repetition),
        }
    }

    fn run_pipeline(&mut self, shell: &mut Shell, commands: &[Command]) {
        let Some((last, feeding)) = commands.split_last() else {
            return;
        };
        let mut input = shell.streams.stdin.clone();
        let mut stage = |shell: &mut Shell, input, command| {
            shell.with_stdin(input, |shell| {
                shell.subshell(|shell| self.run(shell, command))
            })
        };
        for command in feeding {
            input = Some(shell.capture(|shell| _ = stage(shell, input, command)));
        }
        shell.scope.status = stage(shell, input, last);
    }

    fn run_redirected(&mut self, shell: &mut Shell, command: &Command, redirects: &[Redirect]) {
        let mut input = shell.streams.stdin.clone();
        let mut files = Vec::new();
        for redirect in redirects.iter().filter(|it| !it.target.starts_with('&')) {
            let target = unquoted(&self.expand_late(shell, &redirect.target));
            match redirect.operator {
                "<" => input = Some(shell.read_argument(&target)),
                _ => files.push((redirect, shell.path(&target), target)),
            }
        }
        let opened_at = shell.holes.len();
        let mut run =
            |shell: &mut Shell| shell.with_stdin(input.clone(), |shell| self.run(shell, command));
        let output = match files.iter().any(|(redirect, ..)| !redirect.is_for_errors) {
            true => shell.capture(run),
            false => {
                run(shell);
                String::new()
            }
        };
        for (redirect, path, target) in files {
            shell.quote = format!("{} {} {target}", shell.quote, redirect.operator).into();
            let manner = if redirect.operator == ">>" {
                Manner::Append
            } else {
                Manner::Overwrite
            };
            let text = if redirect.is_for_errors { "" } else { &output };
            // The file is emptied before the command reads anything.
            let outer = shell.pipeline_start.replace(opened_at);
            shell.in_each_state(|shell| {
                _ = shell.step(|shell| shell.write_file(&path, text, manner).into())
            });
            shell.pipeline_start = outer;
        }
    }

    fn test(&mut self, shell: &mut Shell, conditional: &If) -> Status {
        let words: Vec<String> = conditional
            .test
            .iter()
            .map(|it| self.expand_late(shell, it))
            .collect();
        match (&*words[0].to_ascii_lowercase(), &words[1..]) {
            ("exist", [path]) => files::exists(shell, &unquoted(path)).into(),
            ("defined", [name]) => shell
                .windows_variable(name)
                .is_some_and(|it| !it.is_empty())
                .into(),
            ("errorlevel", [level]) if level == "1" => shell.scope.status.negated(),
            (_, [operator, right]) => {
                let sides = shell
                    .known_or_empty(&words[0])
                    .zip(shell.known_or_empty(right));
                let are_equal = sides.map(|(left, right)| {
                    left == right || (conditional.ignores_case && left.eq_ignore_ascii_case(&right))
                });
                match &*operator.to_ascii_lowercase() {
                    "==" | "equ" => are_equal.into(),
                    "neq" => Status::from(are_equal).negated(),
                    _ => Status::Either,
                }
            }
            _ => Status::Either,
        }
    }

    /// Runs from a label to where the script ends or returns.
    fn jump(&mut self, shell: &mut Shell, label: &str) {
        let label = label.trim_start_matches(':').to_lowercase();
        let mut start = 0;
        let is_found = self.script.split_inclusive('\n').any(|line| {
            start += line.len();
            let name = line
                .trim_start()
                .strip_prefix(':')
                .and_then(|rest| rest.split_whitespace().next());
            name.is_some_and(|name| name.eq_ignore_ascii_case(&label))
        });
        if is_found
            && self
                .jumps
                .iter()
                .filter(|earlier| **earlier == label)
                .count()
                < JUMPS
        {
            self.jumps.push(label);
            self.run_from(shell, start);
            self.jumps.pop();
        }
    }
}
