//! The ways in which strings are put together.

use gateward_code::syntax::Node;

use super::Flow;
use crate::security::flaw::{Flaw, Sinks};
use crate::security::syntax::{Dialect, Syntax, classify};
use crate::security::value::{Piece, Value};

/// What quoting with `%r`, `%q` or `!r` makes a value safe for.
const QUOTED: Sinks = Sinks::of(&[Flaw::Log, Flaw::Header, Flaw::Code]);

impl<'a> Flow<'a> {
    pub(super) fn string(&mut self, node: Node<'a>) -> Value {
        let mut whole = Value::text("");
        for part in node.parts() {
            let value = self.evaluate(part);
            whole = whole.then(if self.source(part).ends_with("!r}") {
                escaped(value, QUOTED)
            } else {
                value
            });
        }
        if whole.pieces.len() > 1 {
            whole
                .pieces
                .retain(|piece| *piece != Piece::Text(String::new()));
        }
        self.spliced(node, &whole);
        whole
    }

    pub(super) fn binary(
        &mut self,
        node: Node<'a>,
        left: Node<'a>,
        operator: &str,
        right: Node<'a>,
    ) -> Value {
        if operator == "+" {
            return self.sum(node);
        }
        let (left_value, right_value) = (self.evaluate(left), self.evaluate(right));
        let is_python = self.dialect == Dialect::Python;
        match operator {
            "%" if is_python && left_value.shape().contains('%') => {
                let values = if right_value.items.is_empty() {
                    vec![right_value.clone()]
                } else {
                    right_value.listed().collect()
                };
                let value = formatted(&left_value, '%', &values, &right_value);
                self.spliced(node, &value);
                value
            }
            "/" if is_python => joined_path([left_value, right_value]).named("Path()"),
            "or" | "||" | "??" | "and" | "&&" => left_value.or(right_value),
            "*" if left_value.is_constant() && left_value.shape().parse::<f64>().is_err() => {
                left_value
            }
            "|" if left_value.is_constant() && right_value.is_constant() => {
                left_value.or(right_value)
            }
            _ => {
                self.compared(node, (left, &left_value), operator, (right, &right_value));
                Value::harmless()
            }
        }
    }

    /// A long sum leans left, and is walked without recursion.
    fn sum(&mut self, node: Node<'a>) -> Value {
        let (mut terms, mut rest) = (Vec::new(), node);
        while let Syntax::Binary(left, "+", right) = classify(rest, self.text) {
            terms.push(right);
            rest = left;
        }
        let mut whole = self.evaluate(rest);
        for term in terms.into_iter().rev() {
            let term = self.evaluate(term);
            if whole.items.is_empty() {
                whole = whole.then(term);
            } else {
                whole.push(String::new(), term);
            }
        }
        self.spliced(node, &whole);
        whole
    }
}

pub fn escaped(value: Value, sinks: Sinks) -> Value {
    value.changed(|taint| taint.safe_for = taint.safe_for.and(sinks))
}

pub fn joined_path(parts: impl IntoIterator<Item = Value>) -> Value {
    let parts = parts.into_iter().map(|part| {
        if part.items.is_empty() {
            part
        } else {
            part.any_part()
        }
    });
    let joined = parts.reduce(|path, part| path.then(Value::text("/")).then(part));
    joined
        .unwrap_or_default()
        .changed(|taint| taint.is_normal = false)
}

/// `template` with `values` in the places that start with `mark`, which is `%` or `{`. `named` has those with names.
pub fn formatted(template: &Value, mark: char, values: &[Value], named: &Value) -> Value {
    let (mut whole, mut next) = (Value::default(), values.iter());
    for piece in &template.pieces {
        let Piece::Text(text) = piece else {
            whole = whole.then(vec![piece.clone()].into());
            continue;
        };
        let mut rest = text.as_str();
        while let Some((before, after)) = rest.split_once(mark) {
            whole = whole.then(Value::text(before));
            let Some((key, verb, tail)) = place(mark, after) else {
                whole = whole.then(Value::text(&mark.to_string()));
                rest = after.strip_prefix(mark).unwrap_or(after);
                continue;
            };
            let value = match key.parse::<usize>() {
                _ if key.is_empty() => next.next().cloned(),
                Ok(position) => values.get(position).cloned(),
                Err(_) => named.item(key),
            };
            let value = value
                .or_else(|| values.last().map(Value::any_part))
                .unwrap_or_else(|| named.any_part());
            whole = whole.then(match verb {
                'd' | 'i' | 'f' | 'x' | 't' => escaped(value.any_part(), Sinks::ALL),
                'r' | 'q' => escaped(value, QUOTED),
                _ => value,
            });
            rest = tail;
        }
        whole = whole.then(Value::text(rest));
    }
    whole
}

/// The key and the verb of the place whose mark `text` follows, and the text after it.
fn place(mark: char, text: &str) -> Option<(&str, char, &str)> {
    if mark == '{' {
        if text.starts_with('{') {
            return None;
        }
        let (inside, tail) = text.split_once('}')?;
        let verb = inside
            .contains([':', '!'])
            .then(|| inside.chars().next_back())
            .flatten()
            .unwrap_or('s');
        return Some((inside.split([':', '!', '.', '[']).next()?, verb, tail));
    }
    let (key, text) = text
        .strip_prefix('(')
        .and_then(|named| named.split_once(')'))
        .unwrap_or(("", text));
    let mut letters = text
        .trim_start_matches(|flag: char| flag.is_ascii_digit() || "+-#.".contains(flag))
        .chars();
    let verb = letters.next().filter(char::is_ascii_alphabetic)?;
    Some((key, verb, letters.as_str()))
}
