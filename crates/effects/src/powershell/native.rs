//! Handing arguments to a program.
//!
//! On Windows a program gets one line, which it splits itself. PowerShell 7 quotes each argument so that it arrives as
//! it is. Version 5.1 puts quotes round an argument with spaces and escapes nothing, and 7 does the same for cmd and
//! batch files. So `cmd /c "rd /s /q \"D:\a b\""` arrives as `rd /s /q \ D:\a b\`.

use super::binding::Argument;
use super::value::{Value, as_lines, joined};
use super::{Edition, Session};
use crate::expand::pattern;
use crate::paths::to_text;
use crate::programs::windows::{command_line, paths};
use crate::scope::Status;
use crate::shell::Shell;
use crate::{cmd, programs};

impl Session {
    pub(super) fn run_native(
        &mut self,
        shell: &mut Shell,
        program: &str,
        arguments: &[Argument],
        input: Option<Vec<Value>>,
    ) {
        let name = paths::program_name(program);
        let is_followed = programs::find(&name).is_some();
        let (mut words, mut line) = (Vec::new(), String::new());
        for argument in arguments {
            if let Argument::Verbatim(rest) = argument {
                words.append(&mut command_line::split(rest));
                line.extend([" ", rest]);
                continue;
            }
            for word in self.native_words(shell, argument, &name, is_followed) {
                line.extend([" ", &command_line::quoted_loosely(&word)]);
                words.push(word);
            }
        }
        let stdin = input.map(|items| as_lines(&items));
        self.unsure_commands += 1;
        if name == "cmd" {
            return self.start_program(shell, stdin, |shell| {
                shell.step(|shell| cmd::simulate_arguments(shell, &line))
            });
        }
        let mut loose_words = command_line::split(&line);
        let is_loose = match self.edition {
            _ if loose_words == words => Some(false),
            _ if paths::is_batch_file(program) => Some(true),
            Edition::Desktop => Some(true),
            Edition::Core => Some(false),
            Edition::Unknown => None,
        };
        words.insert(0, program.into());
        loose_words.insert(0, program.into());
        self.branch_on(shell, is_loose, |session, shell, is_loose| {
            let words = if is_loose { &loose_words } else { &words };
            session.start_program(shell, stdin.clone(), |shell| shell.run_child(words));
        });
    }

    /// The arguments are joined with spaces and no quotes, so a path with a space falls apart.
    pub(super) fn start_with_line(
        &mut self,
        shell: &mut Shell,
        program: &Value,
        arguments: &[Value],
    ) {
        let program = self.word(shell, program);
        let line = Argument::Verbatim(self.word(shell, &Value::Text(joined(arguments, " "))));
        _ = self.capture(shell, |session, shell| {
            session.run_native(shell, &program, &[line], None);
            Ok(())
        });
    }

    fn native_words(
        &mut self,
        shell: &mut Shell,
        argument: &Argument,
        program: &str,
        is_followed: bool,
    ) -> Vec<String> {
        let values = match argument {
            Argument::List(values) => vec![Value::Text(joined(values, ","))],
            // Either PowerShell or the program itself expands these.
            Argument::Bare(word) if is_followed && !paths::takes_own_wildcards(program) => {
                let word = match word.strip_prefix('~') {
                    Some(_) => to_text(shell.absolute(word)),
                    None => word.clone(),
                };
                if !word.contains(['*', '?']) || word.starts_with('-') {
                    return vec![word];
                }
                let matches = shell.glob(&word.replace('\\', "/"));
                return match matches.as_slice() {
                    [only] if pattern::is_wild(only) => vec![word],
                    _ => matches,
                };
            }
            other => other.to_value().flattened(),
        };
        let values = if is_followed {
            self.split(shell, values)
        } else {
            values
        };
        values.iter().map(|value| self.word(shell, value)).collect()
    }

    pub(super) fn start_program(
        &mut self,
        shell: &mut Shell,
        stdin: Option<String>,
        run: impl FnOnce(&mut Shell) -> Status,
    ) {
        let stdin = stdin.or_else(|| shell.streams.stdin.clone());
        let run = |shell: &mut Shell| shell.scope.status = shell.with_stdin(stdin, run);
        if self.captures.is_empty() {
            return run(shell);
        }
        let output = shell.capture(run);
        if !output.is_empty() {
            self.output(shell, Value::Lines(output));
        }
    }
}
