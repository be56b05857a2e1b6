//! Conditions. One that is known picks a branch, and one on a listed name narrows the listing's glob.

use super::Machine;
use crate::script::form::{Node, Operator};
use crate::script::value::{Piece, Value, Wildcard, Word, escape};

impl Machine<'_> {
    pub(super) fn branch(&mut self, [test, then, otherwise]: &[Node; 3]) -> Value {
        let test = self.evaluate(test);
        if let Some(truth) = test.truth() {
            return self.evaluate(if truth { then } else { otherwise });
        }
        let first_replaced = self.replaced.len();
        let mut values = Vec::new();
        match test {
            Value::Match {
                wildcard,
                patterns,
                negated,
            } => {
                let (matching, other) = if negated {
                    (otherwise, then)
                } else {
                    (then, otherwise)
                };
                values.extend(self.narrowed(wildcard, &patterns, |machine| {
                    machine.try_branch(matching).0
                }));
                let (value, left) = self.try_branch(other);
                values.push(value);
                // After `if not name.endswith('.log'): continue`, only the matches go on.
                if let (true, [pattern]) = (left, &patterns[..]) {
                    self.wildcards[wildcard].pattern.clone_from(pattern);
                }
            }
            _ => values.extend([self.try_branch(then).0, self.try_branch(otherwise).0]),
        }
        for name in self.replaced.split_off(first_replaced) {
            self.set(&name, Value::unknown(&name), false);
        }
        values.retain(|value| !matches!(value, Value::Truth(None)));
        match values.len() {
            0 | 1 => values.pop().unwrap_or(Value::NOTHING),
            _ => Value::Text(self.derived(&values)),
        }
    }

    /// Runs a branch that may not be taken, and says whether it leaves the block around it.
    fn try_branch(&mut self, branch: &Node) -> (Value, bool) {
        let value = self.evaluate(branch);
        (value, self.halt.take().is_some())
    }

    /// Runs `work` with the wildcard as each of `patterns`.
    pub fn narrowed(
        &mut self,
        wildcard: usize,
        patterns: &[String],
        mut work: impl FnMut(&mut Self) -> Value,
    ) -> Vec<Value> {
        let wide = self.wildcards[wildcard].clone();
        let mut run = |pattern: &String| {
            self.wildcards[wildcard].pattern.clone_from(pattern);
            let value = work(self);
            self.pinned(value)
        };
        let values = patterns.iter().map(&mut run).collect();
        self.wildcards[wildcard] = wide;
        values
    }

    /// `value` with its wildcards as they are narrowed now, for use after the condition has ended.
    pub(super) fn pinned(&mut self, mut value: Value) -> Value {
        if let Value::Text(word) | Value::Path(word) = &mut value {
            for piece in &mut word.0 {
                if let Piece::Wildcard(index) = *piece {
                    let Wildcard { pattern, hidden } = self.wildcards[index].clone();
                    *piece = self.wildcard(&pattern, hidden);
                }
            }
        }
        value
    }

    pub fn wildcard(&mut self, pattern: &str, hidden: bool) -> Piece {
        self.wildcards.push(Wildcard {
            pattern: pattern.into(),
            hidden,
        });
        Piece::Wildcard(self.wildcards.len() - 1)
    }

    pub(super) fn wildcards_in(&self, value: &Value) -> Vec<(usize, Wildcard)> {
        let of_piece = |piece| match piece {
            Piece::Wildcard(index) => Some((index, self.wildcards[index].clone())),
            _ => None,
        };
        value
            .leaves()
            .into_iter()
            .flat_map(|leaf| self.word(leaf).0)
            .filter_map(of_piece)
            .collect()
    }

    pub(super) fn negate(&mut self, test: &Node) -> Value {
        match self.evaluate(test) {
            Value::Match {
                wildcard,
                patterns,
                negated,
            } => Value::Match {
                wildcard,
                patterns,
                negated: !negated,
            },
            test => test
                .truth()
                .map_or_else(|| self.unknown(), |truth| Value::Truth(Some(!truth))),
        }
    }

    pub(super) fn logic(&mut self, left: &Node, operator: Operator, right: &Node) -> Value {
        let (left, is_or) = (self.evaluate(left), operator == Operator::Or);
        match (left.truth(), &left) {
            (Some(truth), _) => {
                return if truth == is_or {
                    left
                } else {
                    self.evaluate(right)
                };
            }
            (
                _,
                Value::Match {
                    wildcard,
                    patterns,
                    negated: false,
                },
            ) if !is_or => {
                self.narrowed(*wildcard, patterns, |machine| machine.try_branch(right).0);
                return left;
            }
            _ => {}
        }
        match (left, self.try_branch(right).0) {
            (_, test @ Value::Match { negated: false, .. }) if !is_or => test,
            (
                Value::Match {
                    wildcard,
                    patterns,
                    negated: false,
                },
                Value::Match {
                    wildcard: other,
                    patterns: more,
                    negated: false,
                },
            ) if wildcard == other => Value::Match {
                wildcard,
                patterns: [patterns, more].concat(),
                negated: false,
            },
            (left, right) => Value::Text(self.derived([&left, &right])),
        }
    }

    /// Whether `subject` is one of `options`, with anything `before` and `after` it where those are `*`.
    pub fn matches(&self, subject: &Word, before: &str, options: &Value, after: &str) -> Value {
        let Some(options) = options
            .leaves()
            .into_iter()
            .map(Value::known)
            .collect::<Option<Vec<_>>>()
        else {
            return self.unknown();
        };
        if let Some(subject) = subject.known() {
            let fits = |option: &String| match (before, after) {
                ("", "") => subject == *option,
                ("", _) => subject.starts_with(option),
                (_, "") => subject.ends_with(option),
                _ => subject.contains(option),
            };
            return Value::Truth(Some(options.iter().any(fits)));
        }
        let (wildcard, before) = match subject.0[..] {
            [Piece::Wildcard(wildcard)] => (wildcard, before),
            // The extension of a listed name.
            [Piece::Wildcard(wildcard), Piece::Unknown(_)] if after.is_empty() => (wildcard, "*"),
            [.., Piece::Wildcard(wildcard)] if (before, after) == ("*", "") => (wildcard, before),
            _ => return self.unknown(),
        };
        if self.wildcards[wildcard].pattern != "*"
            || options.iter().any(|option| option.contains('/'))
        {
            return self.unknown();
        }
        let patterns = options
            .iter()
            .map(|option| format!("{before}{}{after}", escape(option)))
            .collect();
        Value::Match {
            wildcard,
            patterns,
            negated: false,
        }
    }
}
