//! Whether a SQL statement's `WHERE` spares anything.

use sqlparser::ast::{BinaryOperator, Expr, InTarget, SetExpr, UnaryOperator, Value};
use sqlparser::dialect::GenericDialect;
use sqlparser::parser::Parser;
use sqlparser::tokenizer::Token;

use super::table::is_among;

/// A longer condition isn't parsed, as its tree would be as deep as it is long.
const MAX_TOKENS: usize = 400;

/// The statement that a condition belongs to.
pub struct Statement<'a> {
    pub table: &'a str,
    /// The columns that an `UPDATE` sets to a constant. Any value in them is lost.
    pub erased_columns: &'a [String],
}

impl Statement<'_> {
    pub fn spares_nothing(&self, condition: &[Token]) -> bool {
        condition.len() <= MAX_TOKENS
            && Parser::new(&GenericDialect)
                .with_tokens(condition.to_vec())
                .parse_expr()
                .is_ok_and(|parsed| self.truth(&parsed) == Some(true))
    }

    /// The condition's value, if it is the same for every row that has something to lose.
    fn truth(&self, condition: &Expr) -> Option<bool> {
        match condition {
            Expr::Nested(inner) | Expr::IsTrue(inner) => self.truth(inner),
            Expr::UnaryOp {
                op: UnaryOperator::Not,
                expr,
            } => self.truth(expr).map(|value| !value),
            Expr::Value(value) => match &value.value {
                Value::Boolean(value) => Some(*value),
                _ => number(condition).map(|number| number != 0.0),
            },
            Expr::IsNotNull(column) => {
                (is_always_set(column) || self.erases(column)).then_some(true)
            }
            Expr::IsNull(column) => is_always_set(column).then_some(false),
            Expr::Like {
                negated: false,
                pattern,
                ..
            }
            | Expr::ILike {
                negated: false,
                pattern,
                ..
            } => {
                let pattern = text(pattern);
                (pattern.contains('%') && pattern.trim_matches(['\'', '%']).is_empty())
                    .then_some(true)
            }
            Expr::In {
                target: InTarget::Subquery(subquery),
                negated: false,
                ..
            } if subquery.limit_clause.is_none() => {
                let SetExpr::Select(select) = &*subquery.body else {
                    return None;
                };
                let reads_itself = matches!(&select.from[..], [only] if only.joins.is_empty() && text(only) == self.table);
                let takes_all = select
                    .selection
                    .as_ref()
                    .is_none_or(|inner| self.truth(inner) == Some(true));
                let is_plain = select.having.is_none()
                    && select
                        .projection
                        .iter()
                        .all(|item| !text(item).contains('('));
                (reads_itself && takes_all && is_plain).then_some(true)
            }
            Expr::BinaryOp {
                left,
                op: BinaryOperator::Or,
                right,
            } if are_opposites(left, right) => Some(true),
            Expr::BinaryOp {
                left,
                op: op @ (BinaryOperator::And | BinaryOperator::Or),
                right,
            } => {
                let deciding = *op == BinaryOperator::Or;
                let sides = [self.truth(left), self.truth(right)];
                if sides.contains(&Some(deciding)) {
                    Some(deciding)
                } else {
                    sides[0].and(sides[1])
                }
            }
            Expr::BinaryOp { left, op, right } => self.comparison(left, op, right),
            _ => None,
        }
    }

    fn comparison(&self, left: &Expr, operator: &BinaryOperator, right: &Expr) -> Option<bool> {
        use BinaryOperator::{Eq, Gt, GtEq, Lt, LtEq, NotEq};
        let is_blank = text(right).trim_matches(['\'', '0', '-']).is_empty();
        let is_now = is_among(
            "now()|current_timestamp|current_timestamp()|datetime('now')|getdate()",
            &text(right),
        );
        match (number(left), operator, number(right)) {
            (Some(left), Eq | NotEq, Some(right)) => Some((left == right) == (*operator == Eq)),
            (Some(left), Gt | LtEq, Some(right)) => Some((left > right) == (*operator == Gt)),
            (Some(left), Lt | GtEq, Some(right)) => Some((left < right) == (*operator == Lt)),
            (_, Gt | GtEq | NotEq, Some(bound)) if bound <= 0.0 && is_key(left) => Some(true),
            (_, GtEq, Some(1.0)) if is_key(left) => Some(true),
            (_, NotEq, _) if is_blank && (is_always_set(left) || self.erases(left)) => Some(true),
            (_, Lt | LtEq, _) if is_now && is_creation_time(left) => Some(true),
            (_, Eq, _) => (text(left) == text(right)).then_some(true),
            _ => None,
        }
    }

    fn erases(&self, column: &Expr) -> bool {
        self.erased_columns.contains(&text(column))
    }
}

/// As in `a IS NULL OR a IS NOT NULL`.
fn are_opposites(one: &Expr, other: &Expr) -> bool {
    const OPPOSITES: [(&str, &str); 5] = [
        (" is null", " is not null"),
        (" = ", " <> "),
        (" < ", " >= "),
        (" > ", " <= "),
        (" = true", " = false"),
    ];
    let (one, other) = (text(one), text(other));
    let is_pair = |first: &str, second: &str| {
        OPPOSITES
            .iter()
            .any(|(from, to)| first.contains(from) && first.replacen(from, to, 1) == second)
    };
    is_pair(&one, &other) || is_pair(&other, &one)
}

fn is_key(column: &Expr) -> bool {
    is_among("id|*.id|rowid|uuid|ctid", &text(column))
}

fn is_creation_time(column: &Expr) -> bool {
    is_among(
        "created_at|createdat|inserted_at|created|*.created_at",
        &text(column),
    )
}

fn is_always_set(column: &Expr) -> bool {
    is_key(column)
        || is_creation_time(column)
        || is_among("email|name|username|title", &text(column))
}

fn number(side: &Expr) -> Option<f64> {
    side.to_string().parse().ok()
}

/// In lower case, and without the quotes around names.
fn text(part: &impl ToString) -> String {
    part.to_string().to_lowercase().replace(['"', '`'], "")
}
