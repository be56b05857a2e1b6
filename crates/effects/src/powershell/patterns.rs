//! .NET's regular expressions, as far as the regex library shares their syntax.

use std::rc::Rc;

use regex_lite::Regex;

use super::exact::derived;
use super::value::Value;
use super::{Outcome, Session, Thrown};
use crate::limits;
use crate::regex::{self, Dialect};
use crate::shell::Shell;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Case {
    Ignored,
    Matters,
}

impl Session {
    /// `None` for a pattern that can't be worked out. One that .NET would refuse is an error.
    pub(super) fn regex(
        &mut self,
        shell: &mut Shell,
        pattern: &Value,
        case: Case,
    ) -> Outcome<Option<Rc<Regex>>> {
        let Some(mut pattern) = self.known(shell, pattern) else {
            return Ok(None);
        };
        if is_invalid(&pattern) {
            return Err(Thrown);
        }
        if case == Case::Ignored {
            pattern.insert_str(0, "(?i)");
        }
        let compiled = self.regexes.entry(pattern).or_insert_with_key(|pattern| {
            regex::compile(pattern, Dialect::Extended, false).map(Rc::new)
        });
        Ok(compiled.clone())
    }

    /// `-match`, which leaves the groups in `$Matches`.
    pub(super) fn matches_regex(
        &mut self,
        shell: &mut Shell,
        subject: &Value,
        pattern: &Value,
        case: Case,
    ) -> Outcome<Option<bool>> {
        if let Some(exact) = self.exact(shell, &subject.text())
            && let Some(regex) = self.regex(shell, pattern, case)?
        {
            // A secret is one character in the text, which the pattern may not match though it matches the secret.
            let is_match = regex.is_match(&shell.reveal(&exact.text));
            let groups = match regex.captures(&exact.text) {
                Some(found) => {
                    let mut groups = Vec::new();
                    for (index, name) in regex.capture_names().enumerate() {
                        let text = exact.part(found.get(index).map_or("", |group| group.as_str()));
                        groups.push((name.map_or(index.to_string(), String::from), text));
                    }
                    Value::Table(groups.into())
                }
                None => derived(shell, &[subject]),
            };
            if is_match {
                self.set_variable(shell, "$matches", groups)?;
            }
            return Ok(Some(is_match));
        }
        let groups = derived(shell, &[subject]);
        self.set_variable(shell, "$matches", groups)?;
        Ok(None)
    }

    pub(super) fn replace_regex(
        &mut self,
        shell: &mut Shell,
        subject: &Value,
        operands: &[Value],
        case: Case,
    ) -> Outcome {
        let (pattern, replacement) = match operands {
            [pattern] => (pattern, &Value::Null),
            [pattern, replacement] => (pattern, replacement),
            _ => return Err(Thrown),
        };
        if !matches!(replacement, Value::Block(_))
            && let Some(exact) = self.exact(shell, &subject.text())
            && let Some(regex) = self.regex(shell, pattern, case)?
        {
            let template = template(&replacement.text());
            let most = regex.find_iter(&exact.text).count() * template.len();
            if most <= limits::TEXT_BYTES && shell.spend(most + exact.text.len()) {
                return Ok(exact.part(&regex.replace_all(&exact.text, template)));
            }
        }
        Ok(derived(shell, &[subject, replacement]))
    }

    pub(super) fn split_regex(
        &mut self,
        shell: &mut Shell,
        subject: &Value,
        operands: &[Value],
        case: Case,
    ) -> Outcome {
        let limit = match operands.get(1) {
            Some(Value::Number(limit)) if *limit > 0.0 => *limit as usize,
            _ => usize::MAX,
        };
        if let (Some(pattern), 1 | 2) = (operands.first(), operands.len())
            && let Some(exact) = self.exact(shell, &subject.text())
            && let Some(regex) = self.regex(shell, pattern, case)?
        {
            let parts = regex.splitn(&exact.text, limit);
            return Ok(parts
                .map(|part| exact.part(part))
                .collect::<Vec<_>>()
                .into());
        }
        Ok(Value::Lines(derived(shell, &[subject]).text()))
    }
}

/// A replacement in the library's syntax. In .NET a `$` that names no group stays as it is.
fn template(replacement: &str) -> String {
    let mut parts = replacement.split('$');
    let mut result = String::from(parts.next().unwrap_or_default());
    while let Some(part) = parts.next() {
        let digits = part.len() - part.trim_start_matches(|c: char| c.is_ascii_digit()).len();
        result += &match part.chars().next() {
            None => format!("$${}", parts.next().unwrap_or_default()),
            Some('&') => format!("${{0}}{}", &part[1..]),
            Some('{') => format!("${part}"),
            _ if digits > 0 => format!("${{{}}}{}", &part[..digits], &part[digits..]),
            _ => format!("$${part}"),
        };
    }
    result
}

/// Knows the usual slips, where text or a Windows path is given as a pattern.
fn is_invalid(pattern: &str) -> bool {
    let (mut open_groups, mut in_class) = (0_usize, false);
    let mut letters = pattern.chars();
    while let Some(letter) = letters.next() {
        match letter {
            '\\' => match letters.next() {
                None => return true,
                Some(next) if next.is_ascii_alphabetic() => {
                    if !"aAbBcdDefGknpPrsStuvwWxzZ".contains(next) {
                        return true;
                    }
                }
                Some(_) => {}
            },
            ']' => in_class = false,
            _ if in_class => {}
            '[' => in_class = true,
            '(' => open_groups += 1,
            ')' if open_groups == 0 => return true,
            ')' => open_groups -= 1,
            _ => {}
        }
    }
    in_class || open_groups > 0 || pattern.starts_with(['*', '+', '?'])
}
