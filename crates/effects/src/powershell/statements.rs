//! Conditions, loops and errors.

use poshtree::v2::{Node, NodeKind};

use super::exact::{derived, unknown_scalar};
use super::value::{Block, Value};
use super::{Outcome, Session};
use crate::scope::{Flow, Status};
use crate::shell::Shell;

/// The parts of a `while`, `do` or `for` loop.
struct Loop<'n> {
    condition: Option<&'n Node>,
    /// What the condition must be for another round.
    wanted: bool,
    body: &'n Node,
    update: Option<&'n Node>,
}

impl Session {
    /// Runs a statement or a list of them, in each branch that gets here.
    pub(super) fn run(&mut self, shell: &mut Shell, node: &Node) {
        if let NodeKind::Script(statements) = &node.kind {
            for statement in statements {
                self.run(shell, statement);
            }
            return;
        }
        self.attempt(shell, |session, shell| session.statement(shell, node));
    }

    /// An error ends what `run` does. Whether it ends more depends on what is around it.
    pub(super) fn attempt(
        &mut self,
        shell: &mut Shell,
        mut run: impl FnMut(&mut Self, &mut Shell) -> Outcome<()>,
    ) {
        shell.descend(|shell| {
            shell.in_each_scope(|shell| {
                if run(self, shell).is_ok() {
                    return;
                }
                set_status(shell, Status::Failure);
                if self.open_tries > 0 || self.stops_on_error(shell) {
                    self.throw(shell);
                }
            })
        });
    }

    /// Goes to the nearest `catch`, or else ends the script.
    pub(super) fn throw(&self, shell: &mut Shell) {
        set_status(shell, Status::Failure);
        shell.in_each_scope(|shell| shell.scope.flow = Flow::Throwing);
    }

    pub(super) fn statement(&mut self, shell: &mut Shell, node: &Node) -> Outcome<()> {
        match &node.kind {
            NodeKind::Command { .. } => self.pipeline(shell, std::slice::from_ref(node))?,
            NodeKind::Pipeline(stages) => self.pipeline(shell, stages)?,
            NodeKind::PipelineChain { .. } => self.chain(shell, node),
            NodeKind::Assignment { target, op, value } => {
                shell.quote = self.as_typed(node).into();
                self.assignment(shell, target, op, value)?;
            }
            NodeKind::If { .. } => {
                self.choose(shell, node, 0, &mut |session, shell, block| {
                    block
                        .into_iter()
                        .for_each(|block| session.run(shell, block))
                })?;
            }
            NodeKind::While { condition, body } => {
                self.repeat(shell, node, &Loop::new(condition, body, true));
            }
            NodeKind::DoWhile {
                body,
                condition,
                until,
            } => {
                self.run_round(shell, body);
                self.repeat(shell, node, &Loop::new(condition, body, !until));
            }
            NodeKind::For {
                init,
                condition,
                update,
                body,
            } => {
                init.iter().for_each(|init| self.run(shell, init));
                let parts = Loop {
                    condition: condition.as_deref(),
                    wanted: true,
                    body,
                    update: update.as_deref(),
                };
                self.repeat(shell, node, &parts);
            }
            NodeKind::ForEach {
                variable,
                iterable,
                body,
            } => {
                let items = self.evaluate(shell, iterable)?.into_elements();
                self.for_each(shell, items, |session, shell, item| {
                    session.assign(shell, variable, item)?;
                    session.run_round(shell, body);
                    Ok(())
                });
                shell.resume(Flow::Breaking);
            }
            NodeKind::Switch {
                flags,
                input,
                cases,
            } => self.switch(shell, flags, input, cases)?,
            NodeKind::Try {
                body,
                catches,
                finally_block,
            } => self.run_try(shell, body, catches, finally_block.as_deref()),
            NodeKind::Function {
                name,
                parameters,
                body,
                filter,
                ..
            } => {
                let function = Block {
                    parameters: parameters.as_slice().into(),
                    is_filter: *filter,
                    ..self.block(body)
                };
                let name = name.rsplit(':').next().unwrap_or(name);
                self.functions.insert(name.to_lowercase(), function);
            }
            NodeKind::Flow { keyword, value } => self.leave(shell, keyword, value.as_deref())?,
            NodeKind::Labeled { statement, .. } => self.statement(shell, statement)?,
            NodeKind::Script(_) => self.run(shell, node),
            // It runs on an error, if there is one, and its `continue` is no loop's.
            NodeKind::ScriptBlockExpression(body) if self.starts_with_keyword(node, "trap") => {
                self.branch_on(shell, None, |session, shell, is_sprung| {
                    if is_sprung {
                        session.run_round(shell, body);
                    }
                });
            }
            // `begin`, `process` and `end`, as opposed to a block in braces alone.
            NodeKind::ScriptBlockExpression(body) if !self.as_typed(node).starts_with('{') => {
                self.run(shell, body)
            }
            // Its methods aren't followed.
            NodeKind::ClassDefinition { .. } => {
                super::report_unparsed(shell, self.as_typed(node), 0)
            }
            NodeKind::ParamBlock(_) | NodeKind::Using { .. } | NodeKind::EnumDefinition { .. } => {}
            _ => {
                shell.quote = self.as_typed(node).into();
                let value = self.evaluate(shell, node)?;
                if !matches!(node.kind, NodeKind::PostfixUnary { .. }) && value != Value::Null {
                    self.output(shell, value);
                }
                set_status(shell, Status::Success);
            }
        }
        Ok(())
    }

    /// Takes the way that `truth` says, or both.
    pub(super) fn branch_on(
        &mut self,
        shell: &mut Shell,
        truth: Option<bool>,
        mut run: impl FnMut(&mut Self, &mut Shell, bool),
    ) {
        set_status(shell, truth.into());
        shell.branch(|shell, is_true| {
            run(self, shell, is_true);
        });
    }

    /// Hands `run` the block that an `if` picks, from its condition number `first` on.
    pub(super) fn choose(
        &mut self,
        shell: &mut Shell,
        node: &Node,
        first: usize,
        run: &mut dyn FnMut(&mut Self, &mut Shell, Option<&Node>),
    ) -> Outcome<()> {
        let NodeKind::If {
            conditions,
            blocks,
            else_block,
        } = &node.kind
        else {
            return Ok(());
        };
        let Some(condition) = conditions.get(first) else {
            run(self, shell, else_block.as_deref());
            return Ok(());
        };
        let truth = self.condition(shell, condition)?;
        self.branch_on(shell, truth, |session, shell, is_true| {
            if is_true {
                run(session, shell, blocks.get(first));
            } else {
                session.attempt(shell, |session, shell| {
                    session.choose(shell, node, first + 1, run)
                });
            }
        });
        Ok(())
    }

    /// Runs once for each item. One that may not be there is a branch.
    pub(super) fn for_each(
        &mut self,
        shell: &mut Shell,
        items: Vec<Value>,
        mut run: impl FnMut(&mut Self, &mut Shell, Value) -> Outcome<()>,
    ) {
        for item in self.rounds_for(shell, items) {
            let is_there = if item.is_maybe() { None } else { Some(true) };
            self.branch_on(shell, is_there, |session, shell, is_there| {
                if is_there {
                    session.attempt(shell, |session, shell| {
                        run(session, shell, item.certain().clone())
                    });
                }
            });
        }
    }

    fn condition(&mut self, shell: &mut Shell, node: &Node) -> Outcome<Option<bool>> {
        shell.quote = self.as_typed(node).into();
        let value = self.evaluate(shell, node)?;
        Ok(self.truth(shell, &value))
    }

    /// `&&` and `||`, which the parser nests to the left.
    fn chain(&mut self, shell: &mut Shell, node: &Node) {
        let (mut first, mut links) = (node, Vec::new());
        while let NodeKind::PipelineChain { left, op, right } = &first.kind {
            links.push((op == "&&", right));
            first = left;
        }
        self.run(shell, first);
        for (wants_success, pipeline) in links.into_iter().rev() {
            // Cmdlets fail in more ways than are followed here, and whoever writes `||` expects one.
            if !wants_success && shell.scope.status == Status::Success {
                set_status(shell, Status::Either);
            }
            shell.branch(|shell, succeeded| {
                if succeeded == wants_success {
                    self.run(shell, pipeline);
                }
            });
        }
    }

    /// Goes round for as long as all is known. After that one more round, with unknown counters, stands for the rest.
    fn repeat(&mut self, shell: &mut Shell, node: &Node, parts: &Loop) {
        let mut is_last = false;
        while shell.scopes().any(|scope| scope.flow == Flow::Running) && !shell.has_given_up() {
            let (unsure_before, variables) = (self.unsure_commands, shell.scope.variables.clone());
            let mut is_sure = true;
            self.attempt(shell, |session, shell| {
                let truth = match parts.condition {
                    Some(condition) => session.condition(shell, condition).unwrap_or(None),
                    None => Some(true),
                };
                is_sure &= truth.is_some();
                session.branch_on(shell, truth, |session, shell, is_true| {
                    if is_true != parts.wanted {
                        return shell.scope.flow = Flow::Breaking;
                    }
                    session.run_round(shell, parts.body);
                    parts
                        .update
                        .iter()
                        .for_each(|step| session.run(shell, step));
                });
                Ok(())
            });
            if is_last {
                break;
            }
            is_sure &= self.unsure_commands == unsure_before && shell.scopes().count() == 1;
            if !is_sure || variables == shell.scope.variables || !self.has_round_left() {
                shell.in_each_scope(|shell| self.forget_counters(shell, node));
                is_last = true;
            }
        }
        shell.resume(Flow::Breaking);
    }

    fn forget_counters(&mut self, shell: &mut Shell, node: &Node) {
        node.walk(&mut |node| {
            let changed = match &node.kind {
                NodeKind::Assignment { target, .. } => target,
                NodeKind::PostfixUnary { operand, .. } => operand,
                NodeKind::Unary { op, operand } if op == "++" || op == "--" => operand,
                _ => return,
            };
            if let NodeKind::Variable(name) = &changed.kind
                && let Value::Number(_) = self.variable(shell, name)
            {
                let unknown = unknown_scalar(shell);
                _ = self.update_variable(shell, name, unknown);
            }
        });
    }

    fn run_round(&mut self, shell: &mut Shell, body: &Node) {
        self.run(shell, body);
        shell.resume(Flow::Continuing);
    }

    fn switch(
        &mut self,
        shell: &mut Shell,
        flags: &[Node],
        input: &Node,
        cases: &[Node],
    ) -> Outcome<()> {
        let has_flag = |letter: char| {
            flags.iter().any(|flag| {
                matches!(&flag.kind, NodeKind::CommandParameter { name, .. }
                    if name.to_ascii_lowercase().starts_with(letter))
            })
        };
        let operator = match (has_flag('r'), has_flag('w')) {
            (true, _) => "-match",
            (_, true) => "-like",
            _ => "-eq",
        };
        let mut subject = self.evaluate(shell, input)?;
        if has_flag('f') {
            subject = Value::Lines(shell.read_argument(&subject.text()));
        }
        let mut arms = Vec::new();
        cases
            .iter()
            .for_each(|case| labels_and_blocks(case, &mut arms));
        let outer = self.item.clone();
        self.for_each(shell, subject.into_items(), |session, shell, item| {
            // Whether no label has matched.
            let mut is_default = Some(true);
            for arm in arms.chunks_exact(2) {
                session.item = item.clone();
                let matched = match session.evaluate(shell, arm[0])? {
                    _ if session.as_typed(arm[0]).eq_ignore_ascii_case("default") => is_default,
                    Value::Block(test) => session.passes(shell, &test, &item),
                    label => {
                        let outcome = session.binary(shell, operator, item.clone(), label)?;
                        session.truth(shell, &outcome)
                    }
                };
                if matched != Some(false) && is_default != Some(false) {
                    is_default = matched.map(|_| false);
                }
                session.branch_on(shell, matched, |session, shell, matched| {
                    if matched && let NodeKind::ScriptBlockExpression(body) = &arm[1].kind {
                        session.run(shell, body);
                    }
                });
            }
            shell.resume(Flow::Continuing);
            Ok(())
        });
        self.item = outer;
        shell.resume(Flow::Breaking);
        Ok(())
    }

    fn run_try(&mut self, shell: &mut Shell, body: &Node, catches: &[Node], last: Option<&Node>) {
        self.open_tries += 1;
        self.run(shell, body);
        self.open_tries -= 1;
        if !catches.is_empty() {
            // Whoever writes a `catch` expects a failure.
            self.branch_on(shell, None, |session, shell, has_failed| {
                if has_failed {
                    session.throw(shell);
                }
            });
            let error = derived(shell, &[]);
            let outer = std::mem::replace(&mut self.item, error);
            self.run_after(shell, Flow::Throwing, Flow::Running, catches);
            self.item = outer;
        }
        if let Some(last) = last {
            self.run(shell, last);
            for flow in [
                Flow::Throwing,
                Flow::Returning,
                Flow::Breaking,
                Flow::Exited,
            ] {
                self.run_after(shell, flow, flow, std::slice::from_ref(last));
            }
        }
    }

    /// Runs handlers in only the branches that left by `from`, which then go on as `to`.
    fn run_after(&mut self, shell: &mut Shell, from: Flow, to: Flow, handlers: &[Node]) {
        if !shell.scopes().any(|scope| scope.flow == from) {
            return;
        }
        for scope in shell.scopes_mut() {
            if scope.flow == from {
                (scope.flow, scope.status) = (Flow::Running, Status::Failure);
            } else if scope.flow == Flow::Running {
                scope.status = Status::Success;
            }
        }
        shell.branch(|shell, was_running| {
            if was_running {
                return;
            }
            // Which `catch` takes the error isn't known, so each one may.
            let is_taken = (handlers.len() == 1).then_some(true);
            for handler in handlers {
                let block = match &handler.kind {
                    NodeKind::Catch { body } => body,
                    _ => handler,
                };
                self.branch_on(shell, is_taken, |session, shell, is_taken| {
                    if is_taken {
                        session.run(shell, block);
                    }
                });
            }
            shell.in_each_scope(|shell| shell.scope.flow = to);
        });
    }

    fn leave(&mut self, shell: &mut Shell, keyword: &str, value: Option<&Node>) -> Outcome<()> {
        let flow = match keyword {
            "return" => Flow::Returning,
            "throw" => Flow::Throwing,
            "break" => Flow::Breaking,
            "continue" => Flow::Continuing,
            _ => Flow::Exited,
        };
        match (flow, value) {
            (Flow::Returning, Some(value)) => self.statement(shell, value)?,
            (Flow::Throwing | Flow::Exited, Some(value)) => {
                let is_zero = self.evaluate(shell, value)? == Value::Number(0.0);
                set_status(shell, (is_zero && flow == Flow::Exited).into());
            }
            _ => {}
        }
        shell.in_each_scope(|shell| shell.scope.flow = flow);
        Ok(())
    }
}

impl<'n> Loop<'n> {
    fn new(condition: &'n Node, body: &'n Node, wanted: bool) -> Self {
        Self {
            condition: Some(condition),
            wanted,
            body,
            update: None,
        }
    }
}

pub fn set_status(shell: &mut Shell, status: Status) {
    for scope in shell.scopes_mut() {
        if scope.flow == Flow::Running {
            scope.status = status;
        }
    }
}

/// The parser reads a `switch`'s body as statements, and an arm with a bare label as a command.
fn labels_and_blocks<'n>(node: &'n Node, found: &mut Vec<&'n Node>) {
    match &node.kind {
        NodeKind::Script(statements) => {
            for statement in statements {
                labels_and_blocks(statement, found);
            }
        }
        NodeKind::Command { name, elements, .. } => {
            found.push(name);
            found.extend(elements);
        }
        _ => found.push(node),
    }
}
