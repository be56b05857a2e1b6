//! Pipelines, redirects, and finding what a command's name stands for.

use gateward_model::{EffectKind, Manner};
use poshtree::v2::{Node, NodeKind};

use super::binding::{self, Argument};
use super::cmdlets::{self, Cmdlet};
use super::functions::Scoping;
use super::value::{Value, as_lines};
use super::{Outcome, Session, Thrown};
use crate::scope::Status;
use crate::shell::Shell;

/// On Linux and macOS these are the system's programs, and on Windows they are aliases.
const UNIX_PROGRAMS: &[&str] = &[
    "rm", "rmdir", "cp", "mv", "cat", "ls", "tee", "sort", "kill", "ps", "mkdir",
];

/// A message quotes a command with what feeds it, as `ri` alone says little, unless that is longer than this.
const QUOTED_FEED_BYTES: usize = 80;

impl Session {
    /// Each command gets all that the one before it has sent.
    pub(super) fn pipeline(&mut self, shell: &mut Shell, stages: &[Node]) -> Outcome<()> {
        let outer = std::mem::replace(&mut self.stream_start, shell.holes.len());
        let streamed = std::mem::take(&mut self.streamed);
        let outcome = self.run_stages(shell, stages);
        (self.stream_start, self.streamed) = (outer, streamed);
        outcome
    }

    fn run_stages(&mut self, shell: &mut Shell, stages: &[Node]) -> Outcome<()> {
        let Some((last, feeding)) = stages.split_last() else {
            return Ok(());
        };
        let (start, mut input) = (stages[0].span.start, None);
        for (stage, next) in feeding.iter().zip(&stages[1..]) {
            let outer = std::mem::replace(&mut self.feeds_a_pipe, true);
            let items = self.capture(shell, |session, shell| {
                session.stage(shell, stage, start, input.take())
            });
            self.feeds_a_pipe = outer;
            input = Some(items?);
            // An expression is done before the next command starts, but not before its own redirect opens the file.
            if !matches!(stage.kind, NodeKind::Command { .. }) && !is_bare_redirect(next) {
                self.stream_start = shell.holes.len();
                self.streamed.clear();
            }
        }

        self.stage(shell, last, start, input)
    }

    fn stage(
        &mut self,
        shell: &mut Shell,
        node: &Node,
        pipeline_start: usize,
        input: Option<Vec<Value>>,
    ) -> Outcome<()> {
        let start = match node.span.start.saturating_sub(pipeline_start) {
            ..=QUOTED_FEED_BYTES => pipeline_start,
            _ => node.span.start,
        };
        let quote = self.source.get(start..node.span.end).unwrap_or_default();
        shell.quote = quote.trim_start().into();
        let NodeKind::Command {
            name,
            elements,
            redirections,
            ..
        } = &node.kind
        else {
            let value = self.evaluate(shell, node)?;
            self.output(shell, value);
            return Ok(());
        };
        let scoping = match self.as_typed(node).strip_prefix('.') {
            Some(_) if name.span.start > node.span.start => Scoping::Callers,
            _ => Scoping::Own,
        };
        let name = self.evaluate(shell, name)?;
        let arguments = self.arguments(shell, elements)?;
        let mut files = Vec::new();
        for redirection in redirections {
            if let NodeKind::Redirection {
                op,
                target: Some(target),
            } = &redirection.kind
            {
                files.push((op.as_str(), self.evaluate(shell, target)?));
            }
        }
        let quote = shell.quote.clone();
        let mut outcome = Ok(());
        shell.in_each_scope(|shell| {
            shell.quote = quote.clone();
            let run = |session: &mut Self, shell: &mut Shell| {
                session.invoke(shell, &name, &arguments, input.clone(), scoping)
            };
            if self.redirected(shell, &files, run).is_err() {
                outcome = Err(Thrown);
            }
        });
        outcome
    }

    fn redirected(
        &mut self,
        shell: &mut Shell,
        files: &[(&str, Value)],
        run: impl FnOnce(&mut Self, &mut Shell) -> Outcome<()>,
    ) -> Outcome<()> {
        let takes_output = |operator: &str| operator.starts_with(['>', '1', '*']);
        let quote = shell.quote.clone();
        let output = if files.iter().any(|(operator, _)| takes_output(operator)) {
            self.capture(shell, run).map(|items| as_lines(&items))
        } else {
            run(self, shell).map(|()| String::new())
        };
        shell.quote = quote;
        let mut has_thrown = output.is_err();
        for (operator, file) in files.iter().filter(|(_, file)| *file != Value::Null) {
            let text = match &output {
                Ok(text) if takes_output(operator) => text.clone(),
                _ => shell.unknown("the error messages"),
            };
            let manner = if operator.ends_with(">>") {
                Manner::Append
            } else {
                Manner::Overwrite
            };
            shell.in_each_state(|shell| {
                shell.step(|shell| {
                    let outcome = self.write_stream(shell, file, &text, manner);
                    has_thrown |= outcome.is_err();
                    outcome.unwrap_or(Status::Failure)
                });
            });
        }
        if has_thrown { Err(Thrown) } else { Ok(()) }
    }

    pub(super) fn invoke(
        &mut self,
        shell: &mut Shell,
        name: &Value,
        arguments: &[Argument],
        input: Option<Vec<Value>>,
        scoping: Scoping,
    ) -> Outcome<()> {
        if let Value::Block(block) = name {
            return self.call(shell, block, arguments, input, scoping);
        }
        let typed = self.word(shell, name);
        let typed = shell.looked_up(&typed).unwrap_or(typed);
        let lower = typed.to_lowercase();
        let name = self.aliases.get(&lower).cloned().unwrap_or(typed);
        if let Some(function) = self.functions.get(&name.to_lowercase()).cloned() {
            return self.call(shell, &function, arguments, input, scoping);
        }
        if name.to_ascii_lowercase().ends_with(".ps1") {
            self.run_file(shell, &name, arguments, input, scoping);
            return Ok(());
        }
        if let Some(cmdlet) = cmdlets::find(&name) {
            let bound = binding::bind(cmdlet.parameters, arguments);
            let fits = bound
                .as_ref()
                .is_ok_and(|bound| bound.unknown.is_empty() && bound.surplus.is_empty());
            // `rm -rf` is meant for a program, and may get one.
            if fits || !UNIX_PROGRAMS.contains(&&*lower) {
                let mut bound = bound?;
                if lower == "mv" && !shell.is_on_windows() {
                    bound.named.push(("force".into(), Value::Bool(true)));
                }
                bound.input = input;
                return self.run_cmdlet(shell, cmdlet, &bound, arguments);
            }
        }
        self.run_native(shell, &name, arguments, input);
        Ok(())
    }

    fn run_cmdlet(
        &mut self,
        shell: &mut Shell,
        cmdlet: &Cmdlet,
        bound: &binding::Bound,
        arguments: &[Argument],
    ) -> Outcome<()> {
        // After a parameter that isn't declared here, a surplus argument may be its value.
        if cmdlet.changes && !bound.surplus.is_empty() && bound.unknown.is_empty() {
            return Err(Thrown);
        }
        let what_if = bound.get("whatif").cloned();
        let what_if = what_if.or_else(|| self.assigned(shell, "whatifpreference"));
        if cmdlet.changes && what_if == Some(Value::Bool(true)) {
            shell.scope.status = Status::Success;
            return Ok(());
        }
        let mut has_thrown = false;
        let status = shell.step(|shell| {
            let words = arguments.iter().map(|argument| argument.to_value().text());
            shell.emit(EffectKind::Run {
                program: cmdlet.name().into(),
                arguments: words.map(|word| shell.display(&word)).collect(),
            });
            let outcome = (cmdlet.run)(self, shell, bound);
            has_thrown = outcome.is_err();
            match outcome {
                // PowerShell may refuse a parameter that isn't declared here.
                Ok(_) if cmdlet.changes && !bound.unknown.is_empty() => Status::Either,
                // The item that it would fail on may never come: a listing goes on while its first items are removed.
                Ok(Status::Failure) if has_unsure_items(bound) => Status::Either,
                Ok(status) if cmdlet.changes => shell.unless_files_appeared(status),
                outcome => outcome.unwrap_or(Status::Failure),
            }
        });
        shell.scope.status = status;
        self.unsure_commands += usize::from(!status.is_known());
        let stops = match bound.text("erroraction") {
            Some(action) => action.eq_ignore_ascii_case("stop"),
            None => self.stops_on_error(shell),
        };
        if stops && status == Status::Failure {
            self.throw(shell);
        }
        if has_thrown { Err(Thrown) } else { Ok(()) }
    }
}

fn has_unsure_items(bound: &binding::Bound) -> bool {
    let paths = [bound.list("path"), bound.list("literalpath")].concat();
    bound.input.is_some() || paths.iter().any(Value::is_maybe)
}

/// Whether it is the command that the modes make up for a redirect after an expression.
fn is_bare_redirect(node: &Node) -> bool {
    matches!(&node.kind, NodeKind::Command { name, .. } if name.span.start == name.span.end)
}
