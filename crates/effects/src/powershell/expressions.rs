//! Expressions and assignments.

use std::rc::Rc;

use poshtree::v2::{Node, NodeKind};

use super::exact::{derived, unknown_scalar};
use super::operators::parse_number;
use super::statements::set_status;
use super::value::{Block, Value};
use super::variables::is_unset;
use super::{Outcome, Session, Thrown};
use crate::scope::Status;
use crate::shell::Shell;

impl Session {
    pub(super) fn evaluate(&mut self, shell: &mut Shell, node: &Node) -> Outcome {
        Ok(match &node.kind {
            NodeKind::Variable(name) => self.variable(shell, name),
            NodeKind::Number(typed) => match parse_number(typed) {
                Some(number) => Value::Number(number),
                None => unknown_scalar(shell),
            },
            NodeKind::StringLiteral { value: typed, .. } | NodeKind::BareWord(typed) => {
                Value::Text(self.expand(shell, typed))
            }
            NodeKind::TypeExpression(name) => Value::Type(type_name(name)),
            NodeKind::ScriptBlockExpression(body) => Value::Block(self.block(body)),
            NodeKind::Paren(inner) => self.evaluate(shell, inner)?,
            NodeKind::SubExpression(body) => {
                Value::collected(self.output_of(shell, std::slice::from_ref(body)))
            }
            NodeKind::Array(statements) => self.output_of(shell, statements).into(),
            NodeKind::ArrayLiteral(_) => self.list(shell, node)?.into(),
            NodeKind::Hashtable(pairs) => {
                let mut fields = Vec::new();
                for (key, value) in pairs {
                    let key = self.evaluate(shell, key)?;
                    fields.push((self.word(shell, &key), self.evaluate(shell, value)?));
                }
                Value::Table(fields.into())
            }
            NodeKind::Cast {
                type_name: name,
                operand,
            } => {
                let value = self.nested(shell, operand)?;
                self.cast(shell, &type_name(name), value)
            }
            NodeKind::Unary { op, operand } | NodeKind::PostfixUnary { op, operand } => {
                let value = self.nested(shell, operand)?;
                if op != "++" && op != "--" {
                    return self.unary(shell, op, value);
                }
                let next = self.binary(shell, &op[..1], value.clone(), Value::Number(1.0))?;
                self.assign(shell, operand, next.clone())?;
                match node.kind {
                    NodeKind::PostfixUnary { .. } => value,
                    _ => next,
                }
            }
            NodeKind::Binary { .. } => self.operations(shell, node)?,
            NodeKind::Ternary {
                condition,
                if_true,
                if_false,
            } => {
                let condition = self.nested(shell, condition)?;
                match self.truth(shell, &condition) {
                    Some(true) => self.nested(shell, if_true)?,
                    Some(false) => self.nested(shell, if_false)?,
                    None => {
                        let first = self.nested(shell, if_true)?.maybe();
                        vec![first, self.nested(shell, if_false)?.maybe()].into()
                    }
                }
            }
            NodeKind::MemberAccess { target, member, .. } => {
                let target = self.nested(shell, target)?;
                let name = self.member_name(shell, member);
                self.property(shell, &target, &name)
            }
            NodeKind::InvokeMember {
                target,
                member,
                args,
                ..
            } => self.invoke_member(shell, target, member, args.first())?,
            NodeKind::Index { target, index } => {
                let (target, index) = (self.nested(shell, target)?, self.evaluate(shell, index)?);
                self.index(shell, target, &index)?
            }
            NodeKind::Assignment { target, .. } => {
                self.statement(shell, node)?;
                self.nested(shell, target)?
            }
            NodeKind::Command { .. }
            | NodeKind::Pipeline(_)
            | NodeKind::PipelineChain { .. }
            | NodeKind::Script(_)
            | NodeKind::If { .. }
            | NodeKind::While { .. }
            | NodeKind::DoWhile { .. }
            | NodeKind::For { .. }
            | NodeKind::ForEach { .. }
            | NodeKind::Switch { .. }
            | NodeKind::Try { .. }
            | NodeKind::Flow { .. } => {
                let quote = shell.quote.clone();
                let items = self.capture(shell, |session, shell| session.statement(shell, node));
                shell.quote = quote;
                Value::collected(items?)
            }
            _ => derived(shell, &[]),
        })
    }

    /// Evaluates a part that can nest without brackets, within the limit.
    fn nested(&mut self, shell: &mut Shell, node: &Node) -> Outcome {
        if let NodeKind::Variable(name) = &node.kind {
            return Ok(self.variable(shell, name));
        }
        let outcome = shell.descend(|shell| Some(self.evaluate(shell, node)));
        outcome.unwrap_or(Err(Thrown))
    }

    pub(super) fn block(&self, body: &Node) -> Block {
        Block {
            source: self.source.clone(),
            parameters: [].into(),
            body: Rc::new(body.clone()),
            is_filter: false,
        }
    }

    fn output_of(&mut self, shell: &mut Shell, statements: &[Node]) -> Vec<Value> {
        let quote = shell.quote.clone();
        let items = self.capture(shell, |session, shell| {
            for statement in statements {
                session.run(shell, statement);
            }
            Ok(())
        });
        shell.quote = quote;
        items.unwrap_or_default()
    }

    fn list(&mut self, shell: &mut Shell, node: &Node) -> Outcome<Vec<Value>> {
        let elements = list_elements(node).into_iter();
        elements
            .map(|element| self.nested(shell, element))
            .collect()
    }

    /// Binary operators, which the parser nests to the left.
    fn operations(&mut self, shell: &mut Shell, node: &Node) -> Outcome {
        let (mut first, mut steps) = (node, Vec::new());
        while let NodeKind::Binary { op, left, right } = &first.kind {
            steps.push((op.to_ascii_lowercase(), right));
            first = left;
        }
        let mut value = self.evaluate(shell, first)?;
        for (operator, right) in steps.into_iter().rev() {
            value = match &*operator {
                "-and" | "-or" => {
                    let decisive = operator == "-or";
                    let left = self.truth(shell, &value);
                    let right = if left == Some(decisive) {
                        left
                    } else {
                        let right = self.nested(shell, right)?;
                        self.truth(shell, &right)
                    };
                    match right {
                        Some(truth) if truth == decisive || left.is_some() => Value::Bool(truth),
                        _ => unknown_scalar(shell),
                    }
                }
                "??" if !value.is_null() && !is_unset(shell, &value) => value,
                "??" => self.nested(shell, right)?,
                _ => {
                    let right = self.nested(shell, right)?;
                    self.binary(shell, &operator, value, right)?
                }
            };
        }
        Ok(value)
    }

    fn member_name(&mut self, shell: &mut Shell, typed: &str) -> String {
        let name = if typed.starts_with('(') {
            self.expand(shell, &format!("${typed}"))
        } else {
            self.expand(shell, typed)
        };
        name.to_lowercase()
    }

    fn invoke_member(
        &mut self,
        shell: &mut Shell,
        target: &Node,
        member: &str,
        arguments: Option<&Node>,
    ) -> Outcome {
        let object = self.nested(shell, target)?;
        let name = self.member_name(shell, member);
        let arguments = match arguments {
            Some(arguments) => self.list(shell, arguments)?,
            None => Vec::new(),
        };
        if let Some(changed) = self.after_method(shell, &object, &name, &arguments) {
            self.update(shell, target, changed)?;
            return Ok(Value::Null);
        }
        self.method(shell, &object, &name, &arguments)
    }

    pub(super) fn assignment(
        &mut self,
        shell: &mut Shell,
        target: &Node,
        operator: &str,
        right: &Node,
    ) -> Outcome<()> {
        // Each branch of `$x = if …` keeps its own value.
        if let NodeKind::If { .. } = right.kind {
            return self.choose(shell, right, 0, &mut |session, shell, block| {
                session.attempt(shell, |session, shell| match block {
                    Some(block) => session.assignment(shell, target, operator, block),
                    None if operator == "=" => session.assign(shell, target, Value::Null),
                    None => Ok(()),
                });
            });
        }
        let mut value = self.evaluate(shell, right)?;
        if let Some(operator) = operator.strip_suffix('=').filter(|rest| !rest.is_empty()) {
            let mut old = self.evaluate(shell, target)?;
            if is_unset(shell, &old) {
                old = Value::Null;
            }
            value = match operator {
                "??" if old.is_null() => value,
                "??" => old,
                _ => self.binary(shell, operator, old, value)?,
            };
        }
        // After a command, `$?` is still the command's.
        if !matches!(right.kind, NodeKind::Command { .. } | NodeKind::Pipeline(_)) {
            set_status(shell, Status::Success);
        }
        self.assign(shell, target, value)
    }

    pub(super) fn assign(&mut self, shell: &mut Shell, target: &Node, value: Value) -> Outcome<()> {
        match &target.kind {
            NodeKind::Variable(name) => self.set_variable(shell, name, value),
            NodeKind::Cast {
                type_name: name,
                operand,
            } => {
                let value = self.cast(shell, &type_name(name), value);
                self.assign(shell, operand, value)
            }
            NodeKind::ArrayLiteral(_) => {
                let targets = list_elements(target);
                let mut items = self.split(shell, value.into_items());
                let unknown = items.iter().find(|item| item.is_maybe()).cloned();
                for (index, target) in targets.iter().enumerate() {
                    let item = match &unknown {
                        Some(unknown) => unknown.certain().clone(),
                        None if items.is_empty() => Value::Null,
                        None if index + 1 == targets.len() => {
                            Value::collected(std::mem::take(&mut items))
                        }
                        None => items.remove(0),
                    };
                    self.assign(shell, target, item)?;
                }
                Ok(())
            }
            _ => self.update(shell, target, value),
        }
    }

    /// Puts a changed object back where it came from.
    fn update(&mut self, shell: &mut Shell, place: &Node, value: Value) -> Outcome<()> {
        let (owner, key) = match &place.kind {
            NodeKind::Variable(name) => return self.update_variable(shell, name, value),
            NodeKind::MemberAccess { target, member, .. } => {
                (target, Value::Text(self.member_name(shell, member)))
            }
            NodeKind::Index { target, index } => (target, self.evaluate(shell, index)?),
            _ => return Ok(()),
        };
        let object = self.nested(shell, owner)?;
        let changed = self.with_entry(shell, object, &key, value)?;
        self.update(shell, owner, changed)
    }
}

/// The parser nests `a, b, c` to the right. Anything else is a list of one.
pub fn list_elements(mut node: &Node) -> Vec<&Node> {
    let mut elements = Vec::new();
    while let NodeKind::ArrayLiteral(parts) = &node.kind {
        match parts.as_slice() {
            [first, rest] => {
                elements.push(first);
                node = rest;
            }
            [only] if elements.is_empty() => return vec![only],
            _ => break,
        }
    }
    elements.push(node);
    elements
}

pub fn type_name(typed: &str) -> String {
    let name = typed.trim().to_ascii_lowercase();
    name.strip_prefix("system.").unwrap_or(&name).into()
}
