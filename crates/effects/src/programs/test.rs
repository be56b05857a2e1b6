//! `test`, `[` and `[[`.

use gateward_model::{EffectKind, GitEffect};
use rable::{Node, NodeKind};

use super::Program;
use crate::FileKind;
use crate::arguments::{Arguments, Syntax};
use crate::expand::pattern;
use crate::holes::{Effort, Origin};
use crate::scope::Status;
use crate::shell::Shell;

pub const PROGRAMS: &[Program] = &[Program {
    names: &["test", "["],
    syntax: Syntax::RAW,
    run: test,
}];

fn test(shell: &mut Shell, arguments: &Arguments) -> Status {
    shell.print("");
    match arguments.operands.as_slice() {
        [words @ .., "]"] if arguments.program == "[" => evaluate(shell, words),
        words => evaluate(shell, words),
    }
}

fn evaluate(shell: &mut Shell, words: &[&str]) -> Status {
    match *words {
        [] => Status::Failure,
        [text] => unary(shell, "-n", text),
        ["!", ref rest @ ..] if rest.len() <= 3 => evaluate(shell, rest).negated(),
        [operator, operand] => unary(shell, operator, operand),
        [left, operator, right] => binary(shell, left, operator, &pattern::escape(right)),
        _ => Status::Either,
    }
}

impl Shell<'_> {
    pub fn evaluate_condition(&mut self, node: &Node) -> Status {
        self.descend(|shell| match &node.kind {
            NodeKind::UnaryTest { op, operand } => {
                let operand = shell.expand_text(operand);
                unary(shell, op, &operand)
            }
            NodeKind::BinaryTest { op, left, right } => {
                let (left, right) = (shell.expand_text(left), shell.expand_pattern(right));
                binary(shell, &left, op, &right)
            }
            NodeKind::CondAnd { left, right } => shell
                .evaluate_condition(left)
                .and(shell.evaluate_condition(right)),
            NodeKind::CondOr { left, right } => shell
                .evaluate_condition(left)
                .or(shell.evaluate_condition(right)),
            NodeKind::CondNot { operand } => shell.evaluate_condition(operand).negated(),
            NodeKind::CondParen { inner } => shell.evaluate_condition(inner),
            _ => Status::Either,
        })
    }
}

/// A test isn't worth a walk of the tree.
fn value(shell: &mut Shell, text: &str) -> Option<String> {
    if crate::zsh::has_shield(text) {
        return None;
    }
    shell.with_effort(Effort::NoListings, |shell| shell.known_or_empty(text))
}

/// Whether `text` is empty, if it is what `git status --porcelain` has just printed. Only the repository can say.
fn is_clean(shell: &mut Shell, text: &str) -> Option<Status> {
    let (step, folder) = shell.last_status.take()?;
    if shell.only_hole(text)?.printed_by != Some(step) || !shell.is_latest(step) {
        return None;
    }
    Some(shell.step(|shell| {
        shell.emit(EffectKind::Git {
            folder,
            effect: GitEffect::RequireClean,
        });
        Status::Either
    }))
}

fn unary(shell: &mut Shell, operator: &str, operand: &str) -> Status {
    if matches!(operator, "-z" | "-n")
        && let Some(is_clean) = is_clean(shell, operand)
    {
        return if operator == "-z" {
            is_clean
        } else {
            is_clean.negated()
        };
    }
    let Some(operand) = value(shell, operand) else {
        return Status::Either;
    };
    let is_link_test = matches!(operator, "-L" | "-h");
    match operator {
        "-n" => return (!operand.is_empty()).into(),
        "-z" => return operand.is_empty().into(),
        "-e" | "-f" | "-d" | "-s" | "-r" | "-w" | "-x" | "-L" | "-h" if operand.is_empty() => {
            return Status::Failure;
        }
        "-e" | "-f" | "-d" | "-s" | "-r" | "-w" | "-x" | "-L" | "-h" => {}
        _ => return Status::Either,
    }
    let path = if is_link_test {
        shell.entry_path(&operand)
    } else {
        shell.path(&operand)
    };
    match (shell.files.kind(&path), operator) {
        _ if shell.files.is_unsure(&path) => Status::Either,
        (None, _) if shell.files_may_appear || !shell.is_visible(&path) => Status::Either,
        (None, _) => Status::Failure,
        (Some(_), "-e") => Status::Success,
        (Some(kind), "-f") => (kind == FileKind::File).into(),
        (Some(kind), "-d") => (kind == FileKind::Folder).into(),
        (Some(kind), _) if is_link_test => matches!(kind, FileKind::Link(_)).into(),
        _ => Status::Either,
    }
}

/// `right` is a pattern.
fn binary(shell: &mut Shell, left: &str, operator: &str, right: &str) -> Status {
    if right == "0"
        && shell
            .only_hole(left)
            .is_some_and(|hole| hole.origin == Origin::ErrorCode)
    {
        return binary(shell, "1", operator, right);
    }
    let (Some(left), Some(right)) = (value(shell, left), value(shell, right)) else {
        return Status::Either;
    };
    let order = left
        .trim()
        .parse::<i64>()
        .ok()
        .zip(right.parse::<i64>().ok())
        .map(|(left, right)| left.cmp(&right));
    match operator {
        "=" | "==" => Some(pattern::matches(&right, &left)),
        "!=" => Some(!pattern::matches(&right, &left)),
        "-eq" => order.map(|order| order.is_eq()),
        "-ne" => order.map(|order| order.is_ne()),
        "-lt" => order.map(|order| order.is_lt()),
        "-le" => order.map(|order| order.is_le()),
        "-gt" => order.map(|order| order.is_gt()),
        "-ge" => order.map(|order| order.is_ge()),
        _ => None,
    }
    .into()
}
