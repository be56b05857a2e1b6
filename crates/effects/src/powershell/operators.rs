//! Operators, casts and truth.

use std::cmp::Ordering;

use super::exact::{derived, is_unsure, unknown_scalar};
use super::patterns::Case;
use super::value::{Value, joined};
use super::variables::is_unset;
use super::{Outcome, Session, Thrown};
use crate::programs::windows::wildcards::Wildcards;
use crate::shell::Shell;

/// Items in a range or a repetition. A longer one counts as unknown.
const RANGE_LENGTH: f64 = 10_000.0;

impl Session {
    pub(super) fn truth(&mut self, shell: &mut Shell, value: &Value) -> Option<bool> {
        match value {
            Value::Null => Some(false),
            Value::Bool(truth) => Some(*truth),
            Value::Number(number) => Some(*number != 0.0),
            Value::Text(_) | Value::Lines(_) => Some(!self.known(shell, value)?.is_empty()),
            Value::List(items) => match items.as_slice() {
                [] => Some(false),
                [only] => self.truth(shell, only),
                _ => items.iter().any(|item| !item.is_maybe()).then_some(true),
            },
            Value::Maybe(_) | Value::Processes(_) => None,
            Value::Table(_) | Value::File(_) | Value::Block(_) | Value::Type(_) => Some(true),
        }
    }

    pub(super) fn number(&mut self, shell: &mut Shell, value: &Value) -> Option<f64> {
        match value {
            Value::Null => Some(0.0),
            Value::Bool(truth) => Some(f64::from(*truth)),
            Value::Number(number) => Some(*number),
            _ => parse_number(self.known(shell, value)?.trim()),
        }
    }

    pub(super) fn cast(&mut self, shell: &mut Shell, name: &str, value: Value) -> Value {
        match name {
            "void" => Value::Null,
            "string" => Value::Text(self.text(shell, &value)),
            "bool" | "boolean" => {
                let truth = self.truth(shell, &value);
                truth_value(shell, truth)
            }
            "int" | "long" | "double" | "int32" | "int64" => match self.number(shell, &value) {
                Some(number) if name == "double" => Value::Number(number),
                Some(number) => Value::Number(number.round_ties_even()),
                None if matches!(value, Value::Processes(_)) => value,
                None => unknown_scalar(shell),
            },
            "char" => match &value {
                Value::Number(code) => {
                    Value::Text(char::from_u32(*code as u32 & 0xFFFF).into_iter().collect())
                }
                _ => value,
            },
            "io.fileinfo" | "io.directoryinfo" => Value::File(self.dotnet_path(shell, &value)),
            "io.streamwriter" => self
                .construct(shell, "streamwriter", &[value])
                .unwrap_or_default(),
            "xml" | "datetime" | "uri" | "version" | "regex" => derived(shell, &[&value]),
            _ if name == "array" || name.ends_with("[]") || name.contains("list") => {
                value.into_elements().into()
            }
            _ => value,
        }
    }

    pub(super) fn unary(&mut self, shell: &mut Shell, operator: &str, value: Value) -> Outcome {
        match &*operator.to_ascii_lowercase() {
            "!" | "-not" => {
                let truth = self.truth(shell, &value);
                Ok(truth_value(shell, truth.map(|truth| !truth)))
            }
            "-" | "+" => self.binary(shell, operator, Value::Number(0.0), value),
            "-join" => self.binary(shell, "-join", value, Value::Null),
            "-split" => self.binary(shell, "-split", value, r"\s+".into()),
            _ => Ok(unknown_scalar(shell)),
        }
    }

    /// `operator` is in lower case.
    pub(super) fn binary(
        &mut self,
        shell: &mut Shell,
        operator: &str,
        left: Value,
        right: Value,
    ) -> Outcome {
        let (name, case) = match operator.strip_prefix('-').unwrap_or_default() {
            "" => return self.arithmetic(shell, operator, left, right),
            name @ ("in" | "is" | "isnot" | "contains") => (name, Case::Ignored),
            name => match name.strip_prefix('c') {
                Some(name) => (name, Case::Matters),
                None => (name.strip_prefix('i').unwrap_or(name), Case::Ignored),
            },
        };
        let is_list = matches!(left, Value::List(_) | Value::Lines(_));
        Ok(match name {
            "f" => self.format(shell, &left, &right.into_items()),
            "as" => self.cast(shell, &right.text(), left),
            "join" => {
                let items = self.split(shell, left.into_items());
                if items.iter().any(Value::is_maybe) {
                    derived(shell, &[&items.into()])
                } else {
                    let separator = right.text();
                    if !shell.spend(separator.len().saturating_mul(items.len())) {
                        return Err(Thrown);
                    }
                    Value::Text(joined(&items, &separator))
                }
            }
            "replace" | "split" => {
                let operands = right.into_items();
                // The pattern is checked even where there is nothing to apply it to.
                if let (true, Some(pattern)) = (self.is_exact, operands.first()) {
                    self.regex(shell, pattern, case)?;
                }
                let mut results = Vec::new();
                for item in self.split(shell, left.into_items()) {
                    let result = match name {
                        "replace" => self.replace_regex(shell, &item, &operands, case)?,
                        _ => self.split_regex(shell, &item, &operands, case)?,
                    };
                    results.extend(item.as_sure(result).into_items());
                }
                if is_list || name == "split" {
                    results.into()
                } else {
                    Value::collected(results)
                }
            }
            "contains" | "notcontains" | "in" | "notin" => {
                let (list, wanted) = if name.ends_with("in") {
                    (right, left)
                } else {
                    (left, right)
                };
                let found = self.select_matching(shell, "eq", list, &wanted, case)?;
                let is_found = match found.iter().any(|item| !item.is_maybe()) {
                    false if !found.is_empty() => None,
                    is_found => Some(is_found),
                };
                truth_value(
                    shell,
                    is_found.map(|found| found != name.starts_with("not")),
                )
            }
            _ if is_list && !left.is_null() => self
                .select_matching(shell, name, left, &right, case)?
                .into(),
            _ => {
                let truth = self.compare(shell, name, &left, &right, case)?;
                truth_value(shell, truth)
            }
        })
    }

    /// With a list on its left, a comparison is a filter.
    fn select_matching(
        &mut self,
        shell: &mut Shell,
        name: &str,
        list: Value,
        right: &Value,
        case: Case,
    ) -> Outcome<Vec<Value>> {
        let mut selected = Vec::new();
        for item in self.split(shell, list.into_items()) {
            match self.compare(shell, name, item.certain(), right, case)? {
                Some(true) => selected.push(item),
                Some(false) => {}
                None => selected.push(item.maybe()),
            }
        }
        Ok(selected)
    }

    fn compare(
        &mut self,
        shell: &mut Shell,
        name: &str,
        left: &Value,
        right: &Value,
        case: Case,
    ) -> Outcome<Option<bool>> {
        let (name, is_negated) = match name {
            "ne" => ("eq", true),
            "isnot" => ("is", true),
            _ => (name.trim_start_matches("not"), name.starts_with("not")),
        };
        let truth = match name {
            "match" => self.matches_regex(shell, left, right, case)?,
            "like" => {
                let texts = self.known(shell, left).zip(self.known(shell, right));
                texts.map(|(text, pattern)| Wildcards::PowerShell.matches(&pattern, &text))
            }
            "is" => match (left, &*right.text()) {
                (Value::File(path), "io.fileinfo") if shell.is_visible(path) => {
                    Some(!shell.files.is_folder(path))
                }
                (Value::File(path), "io.directoryinfo") if shell.is_visible(path) => {
                    Some(shell.files.is_folder(path))
                }
                _ => None,
            },
            "eq" | "lt" | "le" | "gt" | "ge" => {
                self.order(shell, left, right, case)
                    .map(|order| match name {
                        "eq" => order.is_eq(),
                        "lt" => order.is_lt(),
                        "le" => order.is_le(),
                        "gt" => order.is_gt(),
                        _ => order.is_ge(),
                    })
            }
            _ => None,
        };
        Ok(truth.map(|truth| truth != is_negated))
    }

    /// The left side decides as what the two are compared.
    pub(super) fn order(
        &mut self,
        shell: &mut Shell,
        left: &Value,
        right: &Value,
        case: Case,
    ) -> Option<Ordering> {
        match (left, right) {
            (Value::Processes(_), _) | (_, Value::Processes(_)) => None,
            _ if is_unsure(left) || is_unsure(right) => None,
            (Value::Null, other) | (other, Value::Null) => {
                if let Value::Text(_) | Value::Lines(_) = other {
                    self.known(shell, other)?;
                }
                Some(right.is_null().cmp(&left.is_null()))
            }
            (Value::Bool(left), _) => Some(left.cmp(&self.truth(shell, right)?)),
            (Value::Number(left), _) => left.partial_cmp(&self.number(shell, right)?),
            _ => {
                let (left, right) = (self.known(shell, left)?, self.known(shell, right)?);
                // A path is spelled with either slash.
                let fold = |text: String| match case {
                    Case::Ignored => text.to_lowercase().replace('\\', "/"),
                    Case::Matters => text,
                };
                Some(fold(left).cmp(&fold(right)))
            }
        }
    }

    fn arithmetic(
        &mut self,
        shell: &mut Shell,
        operator: &str,
        left: Value,
        right: Value,
    ) -> Outcome {
        match (operator, left.certain()) {
            ("+", Value::Null) => return Ok(right),
            ("+", Value::Text(_))
                if is_unset(shell, &left) && matches!(right, Value::Number(_)) =>
            {
                return Ok(right);
            }
            ("+", Value::List(_) | Value::Lines(_)) => {
                return Ok([left.into_items(), right.into_items()].concat().into());
            }
            ("+", Value::Text(_) | Value::File(_)) => {
                return Ok(Value::Text(left.text() + &self.text(shell, &right)));
            }
            ("+", Value::Table(first)) => {
                let Value::Table(second) = &right else {
                    return Ok(derived(shell, &[&left, &right]));
                };
                return Ok(Value::Table([&first[..], &second[..]].concat().into()));
            }
            ("*", Value::Text(text)) if !shell.has_holes(text) => {
                return Ok(match self.number(shell, &right) {
                    Some(count) if count * text.len() as f64 <= RANGE_LENGTH => {
                        Value::Text(text.repeat(count.min(RANGE_LENGTH) as usize))
                    }
                    _ => derived(shell, &[]),
                });
            }
            _ => {}
        }
        let numbers = self.number(shell, &left).zip(self.number(shell, &right));
        Ok(match (operator, numbers) {
            ("+", Some((left, right))) => Value::Number(left + right),
            ("-", Some((left, right))) => Value::Number(left - right),
            ("*", Some((left, right))) => Value::Number(left * right),
            ("/" | "%", Some((_, 0.0))) => return Err(Thrown),
            ("/", Some((left, right))) => Value::Number(left / right),
            ("%", Some((left, right))) => Value::Number(left % right),
            ("..", Some((from, to))) if (to - from).abs() <= RANGE_LENGTH => {
                let steps = 0..=(to - from).abs() as u32;
                let numbers = steps.map(|step| from + f64::from(step).copysign(to - from));
                numbers.map(Value::Number).collect::<Vec<_>>().into()
            }
            ("..", _) => vec![unknown_scalar(shell).maybe()].into(),
            _ => unknown_scalar(shell),
        })
    }

    /// `-f`. An item with a width or a format of its own counts as unknown.
    pub(super) fn format(&mut self, shell: &mut Shell, template: &Value, items: &[Value]) -> Value {
        let template = template.text();
        let mut parts = template.split('{');
        let mut text = String::from(parts.next().unwrap_or_default());
        for part in parts {
            let (slot, after) = part.split_once('}').unwrap_or((part, ""));
            let index = slot.split([',', ':']).next().unwrap_or_default();
            match index.parse().ok().and_then(|index: usize| items.get(index)) {
                Some(item) if index == slot => text += &self.text(shell, item),
                Some(Value::Number(_)) => text += &unknown_scalar(shell).text(),
                Some(item) => text += &derived(shell, &[item]).text(),
                None => {
                    text.extend(["{", part]);
                    continue;
                }
            }
            text += after;
        }
        Value::Text(text)
    }
}

pub fn truth_value(shell: &mut Shell, truth: Option<bool>) -> Value {
    truth.map_or_else(|| unknown_scalar(shell), Value::Bool)
}

/// Decimal or hexadecimal, perhaps with a unit such as `MB`.
pub fn parse_number(typed: &str) -> Option<f64> {
    let typed = typed.to_ascii_lowercase();
    if let Some(digits) = typed.strip_prefix("0x") {
        return u32::from_str_radix(digits, 16).ok().map(f64::from);
    }
    let units = ["kb", "mb", "gb", "tb"].into_iter().zip(1..);
    let (digits, power) = units
        .filter_map(|(unit, power)| Some((typed.strip_suffix(unit)?, power)))
        .next()
        .unwrap_or((&typed, 0));
    let number = digits
        .parse::<f64>()
        .ok()
        .filter(|number| number.is_finite());
    Some(number? * 1024_f64.powi(power))
}
