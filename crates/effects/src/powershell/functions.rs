//! Calling functions, script blocks and script files.

use std::rc::Rc;

use poshtree::v2::{Node, NodeKind};

use super::binding::{self, Argument};
use super::statements::set_status;
use super::value::{Block, Value};
use super::{Outcome, Session};
use crate::paths::to_text;
use crate::scope::{Flow, Status, Variable};
use crate::shell::Shell;

/// How deep a function is followed into itself.
const RECURSION: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scoping {
    /// What it assigns ends with it.
    Own,
    /// As with `. ./script.ps1`.
    Callers,
}

/// One call with variables of its own.
pub struct Frame {
    body: Rc<Node>,
    /// What its variables hide.
    hidden: Vec<(String, Option<Variable>)>,
}

impl Frame {
    pub fn hide(&mut self, key: &str, shell: &Shell) {
        if self.hidden.iter().all(|(name, _)| name != key) {
            let earlier = shell.scope.variables.get(key).cloned();
            self.hidden.push((key.into(), earlier));
        }
    }
}

struct Parameter<'n> {
    name: String,
    is_switch: bool,
    takes_input: bool,
    default: Option<&'n Node>,
}

impl Session {
    pub(super) fn call(
        &mut self,
        shell: &mut Shell,
        block: &Block,
        arguments: &[Argument],
        input: Option<Vec<Value>>,
        scoping: Scoping,
    ) -> Outcome<()> {
        let is_same = |frame: &&Frame| Rc::ptr_eq(&frame.body, &block.body);
        if self.frames.iter().filter(is_same).count() >= RECURSION {
            set_status(shell, Status::Either);
            return Ok(());
        }
        if scoping == Scoping::Own {
            self.frames.push(Frame {
                body: block.body.clone(),
                hidden: Vec::new(),
            });
        }
        let source = std::mem::replace(&mut self.source, block.source.clone());
        let outcome = self.run_body(shell, block, arguments, input);
        self.source = source;
        shell.resume(Flow::Returning);
        if scoping == Scoping::Own
            && let Some(frame) = self.frames.pop()
        {
            for scope in shell.scopes_mut() {
                for (name, earlier) in &frame.hidden {
                    scope.restore(name, earlier.clone());
                }
            }
        }
        outcome
    }

    fn run_body(
        &mut self,
        shell: &mut Shell,
        block: &Block,
        arguments: &[Argument],
        input: Option<Vec<Value>>,
    ) -> Outcome<()> {
        let NodeKind::Script(statements) = &block.body.kind else {
            return Ok(());
        };
        let parameters = match statements.first().map(|first| &first.kind) {
            Some(NodeKind::ParamBlock(declared)) => parameters(declared),
            _ => parameters(&block.parameters),
        };
        let bound = binding::bind(&declaration(&parameters), arguments)?;
        for parameter in &parameters {
            let value = match (bound.get(&parameter.name), parameter.default) {
                (Some(value), _) => value.clone(),
                (None, Some(default)) => self.evaluate(shell, default)?,
                (None, None) if parameter.is_switch => Value::Bool(false),
                (None, None) => Value::Null,
            };
            self.set_variable(shell, &parameter.name, value)?;
        }
        let rest = if parameters.is_empty() {
            arguments.iter().map(Argument::to_value).collect()
        } else {
            bound.surplus.clone()
        };
        self.set_variable(shell, "args", rest.into())?;
        // Only a command that declares it passes `-WhatIf` on.
        if bound.has("whatif") && block.source.contains("SupportsShouldProcess") {
            self.set_variable(shell, "whatifpreference", Value::Bool(true))?;
        }
        if let Some(items) = &input {
            self.set_variable(shell, "input", items.clone().into())?;
            if block.is_filter {
                self.run_for_items(shell, block, items.clone());
                return Ok(());
            }
        }
        for statement in statements {
            match (&statement.kind, &input) {
                (NodeKind::ScriptBlockExpression(body), Some(items))
                    if self.starts_with_keyword(statement, "process") =>
                {
                    self.for_each(shell, items.clone(), |session, shell, item| {
                        for parameter in parameters.iter().filter(|it| it.takes_input) {
                            session.set_variable(shell, &parameter.name, item.clone())?;
                        }
                        session.with_item(item, |session| session.run(shell, body));
                        shell.resume(Flow::Returning);
                        Ok(())
                    });
                }
                _ => self.run(shell, statement),
            }
        }
        Ok(())
    }

    pub(super) fn run_file(
        &mut self,
        shell: &mut Shell,
        file: &str,
        arguments: &[Argument],
        input: Option<Vec<Value>>,
        scoping: Scoping,
    ) {
        let path = shell.path(file);
        let Some(text) = shell.code_in(file) else {
            shell.files_may_appear = true;
            self.unsure_commands += 1;
            return set_status(shell, Status::Either);
        };
        shell.once_at_a_time(to_text(&path), |shell| {
            let outer = self.script.replace(path.clone());
            if let Some(block) = self.compile(shell, &text) {
                _ = self.call(shell, &block, arguments, input, scoping);
            }
            self.script = outer;
        });
        shell.resume(Flow::Exited);
    }

    /// What a block outputs when it is given these arguments.
    pub(super) fn invoke_block(
        &mut self,
        shell: &mut Shell,
        block: &Block,
        values: &[Value],
    ) -> Outcome<Vec<Value>> {
        let arguments: Vec<Argument> = values.iter().cloned().map(Argument::Value).collect();
        self.capture(shell, |session, shell| {
            session.call(shell, block, &arguments, None, Scoping::Own)
        })
    }

    /// Runs a block for each item, as `ForEach-Object` does.
    pub(super) fn run_for_items(&mut self, shell: &mut Shell, block: &Block, items: Vec<Value>) {
        self.for_each(shell, items, |session, shell, item| {
            session.with_item(item, |session| session.run_block(shell, block));
            shell.resume(Flow::Returning);
            Ok(())
        });
    }

    /// What a block gives for one item.
    pub(super) fn apply(&mut self, shell: &mut Shell, block: &Block, item: &Value) -> Value {
        let quote = shell.quote.clone();
        let output = self.capture(shell, |session, shell| {
            session.with_item(item.certain().clone(), |session| {
                session.run_block(shell, block)
            });
            shell.resume(Flow::Returning);
            Ok(())
        });
        shell.quote = quote;
        output.map(Value::collected).unwrap_or_default()
    }

    pub(super) fn passes(&mut self, shell: &mut Shell, test: &Block, item: &Value) -> Option<bool> {
        let outcome = self.apply(shell, test, item);
        self.truth(shell, &outcome)
    }

    /// The items that pass a test, and those that may.
    pub(super) fn filter(
        &mut self,
        shell: &mut Shell,
        items: Vec<Value>,
        mut passes: impl FnMut(&mut Self, &mut Shell, &Value) -> Option<bool>,
    ) -> Vec<Value> {
        let mut kept = Vec::new();
        for item in self.items_for_test(shell, items) {
            match passes(self, shell, &item) {
                Some(true) => kept.push(item),
                Some(false) => {}
                None => kept.push(item.maybe()),
            }
        }
        kept
    }

    fn with_item(&mut self, item: Value, run: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.item, item);
        run(self);
        self.item = outer;
    }
}

fn parameters(nodes: &[Node]) -> Vec<Parameter<'_>> {
    let mut parameters = Vec::new();
    for node in nodes {
        let NodeKind::Parameter {
            attributes,
            name,
            default,
            ..
        } = &node.kind
        else {
            continue;
        };
        let mentions = |word: &str| {
            attributes.iter().any(|attribute| {
                matches!(&attribute.kind, NodeKind::TypeExpression(text)
                    if text.to_lowercase().contains(word))
            })
        };
        parameters.push(Parameter {
            name: name.trim_start_matches('$').to_lowercase(),
            is_switch: mentions("switch"),
            takes_input: mentions("valuefrompipeline"),
            default: default.as_deref(),
        });
    }
    parameters
}

/// The parameters as a cmdlet declares its own.
fn declaration(parameters: &[Parameter]) -> String {
    let mut positions = 0..;
    let declared = parameters
        .iter()
        .map(|parameter| match parameter.is_switch {
            true => parameter.name.clone(),
            false => format!(
                "{}={}",
                parameter.name,
                positions.next().unwrap_or_default()
            ),
        });
    declared.collect::<Vec<_>>().join(" ")
}
