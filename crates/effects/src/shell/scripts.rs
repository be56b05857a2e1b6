//! Text and files that are run as shell code.

use std::rc::Rc;

use gateward_model::{EffectKind, Observation};

use crate::shell::Shell;
use crate::shell::holes::Origin;
use crate::shell::paths::base_name;
use crate::shell::scope::{Options, Status};
use crate::{FileKind, limits, programs};

impl Shell<'_> {
    /// Simulates shell code in the current shell, as `eval` does.
    pub fn run_text(&mut self, text: &str) {
        let text = self.code(text);
        if !text.contains("\r\n") {
            return self.run_code(&text);
        }
        // Git for Windows drops a carriage return. Other shells take it for part of the last word, so that a `cd` or
        // a `set -e` there fails and the script goes on.
        let (dropped, kept) = (text.replace("\r\n", "\n"), with_failing_lines(&text));
        if kept == dropped {
            return self.run_code(&dropped);
        }
        self.scope.status = Status::Either;
        self.branch(|shell, drops| shell.run_code(if drops { &dropped } else { &kept }));
    }

    fn run_code(&mut self, text: &str) {
        match self.run_script(text) {
            Ok(()) => {}
            // A file that only looks like a shell script is no reason to stop its caller.
            Err(_) if self.caller.is_some() && self.spend(0) => self.scope.status = Status::Either,
            Err(limit) => self.give_up(&limit),
        }
    }

    /// Simulates shell code in a new shell, which inherits only the exported variables. `positional` starts with `$0`.
    pub fn run_in_new_shell(
        &mut self,
        text: &str,
        positional: &[String],
        options: Options,
    ) -> Status {
        let quote = self.quote.clone();
        let status = self.subshell(|shell| {
            if shell
                .scope
                .variables
                .values()
                .any(|variable| !variable.exported)
            {
                Rc::make_mut(&mut shell.scope.variables).retain(|_, variable| variable.exported);
            }
            (shell.scope.positional, shell.scope.options) = (positional.to_vec(), options);
            let conditions = std::mem::take(&mut shell.condition_depth);
            shell.run_text(text);
            shell.condition_depth = conditions;
        });
        self.quote = quote;
        status
    }

    /// Simulates a command line as `sh -c` would.
    pub fn run_line(&mut self, text: &str) -> Status {
        self.run_in_new_shell(text, &[], Options::default())
    }

    /// Simulates something that is written in a file, so that messages name the part of the call that led there.
    pub fn following<R>(&mut self, simulate: impl FnOnce(&mut Self) -> R) -> R {
        let (caller, quote) = (self.caller.clone(), self.quote.clone());
        self.caller = caller.clone().or_else(|| Some(self.display(&quote).into()));
        let result = simulate(self);
        (self.caller, self.quote) = (caller, quote);
        result
    }

    /// Follows a script or a task of the project's, unless it has called itself.
    pub fn once_at_a_time<R: Default>(
        &mut self,
        task: String,
        simulate: impl FnOnce(&mut Self) -> R,
    ) -> R {
        if self.tasks.contains(&task) {
            return R::default();
        }
        self.tasks.push(task);
        let result = self.following(simulate);
        self.tasks.pop();
        result
    }

    /// Text that is about to run as a program, worked out as far as it can be.
    pub fn code(&mut self, text: &str) -> String {
        if self.has_holes(text) {
            for index in self.ancestry(text, |_| true) {
                if let Origin::Download(address) = self.holes[index].origin.clone() {
                    self.emit(EffectKind::RunDownload { address });
                }
            }
        }
        self.unfold(text)
    }

    /// The code in the file that an argument names, if it can be seen.
    pub fn code_in(&mut self, argument: &str) -> Option<String> {
        Some(self.script_in(argument)?.replace("\r\n", "\n"))
    }

    /// The same with its line endings as they are, which matter to a shell.
    pub fn script_in(&mut self, argument: &str) -> Option<String> {
        let content = self.read_argument(argument);
        let text = self.code(&content);
        let is_seen = self.only_hole(&text).is_none()
            && text.len() <= limits::SCRIPT_BYTES
            && !text.contains('\0');
        is_seen.then(|| text.trim_start_matches('\u{feff}').into())
    }

    /// Simulates a script that is started by its path. `None` if `first` names no script of the user's.
    pub(super) fn run_executable(&mut self, first: &str, words: &[String]) -> Option<Status> {
        let is_installed =
            first.starts_with('/') && first.contains("bin/") || first.contains("node_modules/");
        if !first.contains('/') || (is_installed && programs::find(base_name(first)).is_some()) {
            return None;
        }
        let path = self.path(first);
        let is_large = matches!(self.world().metadata(&path), Observation::Value(metadata) if metadata.size > limits::SCRIPT_BYTES as u64);
        if (is_large && !self.files.is_settled(&path))
            || self.files.kind(&path) != Some(FileKind::File)
        {
            return None;
        }
        let text = self.code_in(first)?;
        let interpreter = text
            .strip_prefix("#!")
            .and_then(|rest| rest.lines().next())
            .unwrap_or("sh");
        let interpreter = interpreter.split_whitespace().map(String::from);
        let command: Vec<String> = interpreter.chain(words.iter().cloned()).collect();
        let status = self.run_child(&command);
        // A wrapper such as `bin/rails` stands for the program whose name it has.
        programs::find(base_name(first)).is_none().then_some(status)
    }
}

/// The text with a carriage return only where that makes a `cd` or a `set` fail.
fn with_failing_lines(text: &str) -> String {
    let ending = |line: &str| {
        let last_command = line.rsplit([';', '&', '|']).next().unwrap_or_default();
        let program = last_command.split_whitespace().next();
        if matches!(program, Some("cd" | "pushd" | "set")) && !line.contains('#') {
            "\r\n"
        } else {
            "\n"
        }
    };
    let lines = text.split_inclusive('\n');
    lines
        .flat_map(|line| {
            line.strip_suffix("\r\n")
                .map_or([line, ""], |line| [line, ending(line)])
        })
        .collect()
}
