//! Variables, and the operators of `${…}`.

use super::pattern;
use crate::shell::Shell;
use crate::shell::holes::{Hole, Origin};
use crate::shell::paths::to_text;
use crate::shell::scope::{Flow, Status};

/// Above any real process id, so a name made from it is a new one.
const FRESH_NUMBER: &str = "4194305";
/// Trying every cut of a value against a pattern takes quadratic time.
const MAX_MATCHED_BYTES: usize = 1024;

impl Shell<'_> {
    /// A variable's value, or `None` when it isn't set.
    pub fn variable(&mut self, name: &str) -> Option<String> {
        self.lookup(name)?.into_iter().next()
    }

    pub fn lookup(&mut self, name: &str) -> Option<Vec<String>> {
        self.spend(0).then_some(())?;
        if let Some(variable) = self.scope.variables.get(name) {
            return Some(variable.values.clone());
        }
        let positional = &self.scope.positional;
        let value = match name {
            "argv" if self.scope.options.is_zsh => return self.lookup("@"),
            "@" | "*" => return Some(positional.iter().skip(1).cloned().collect()),
            "#" => positional.len().saturating_sub(1).to_string(),
            "0" | "BASH_SOURCE" => positional.first().map_or("bash", String::as_str).into(),
            "?" if self.scope.status == Status::Success => "0".into(),
            "?" if self.scope.status == Status::Failure => self.hole("$?", Origin::ErrorCode),
            "$" | "!" | "RANDOM" | "BASHPID" | "PPID" => FRESH_NUMBER.into(),
            "?" | "-" | "SECONDS" | "LINENO" | "UID" | "EUID" | "EPOCHSECONDS" | "OSTYPE"
            | "HOSTNAME" | "BASH_VERSION" => self.hole(&format!("${name}"), Origin::Word),
            "PWD" => to_text(&*self.scope.cwd),
            _ if name.starts_with(|first: char| first.is_ascii_digit()) => {
                positional.get(name.parse::<usize>().ok()?)?.clone()
            }
            _ => {
                let value = self.world().variable(name)?;
                self.with_secret_as_hole(name, value)
            }
        };
        Some(vec![value])
    }

    pub(in crate::shell) fn expand_parameter(
        &mut self,
        parameter: &str,
        operator: Option<&str>,
        argument: &str,
    ) -> Vec<String> {
        let (name, index) = parameter
            .split_once('[')
            .map_or((parameter, None), |(name, rest)| {
                (name, rest.strip_suffix(']'))
            });
        let is_whole_array = self.scope.options.is_zsh && (name == "argv" || self.is_array(name));
        let is_list = is_whole_array || matches!(index.unwrap_or(name), "@" | "*");
        let all = self.lookup(name).unwrap_or_default();
        let mut values: Vec<String> = match index.unwrap_or("0").parse::<usize>() {
            _ if is_list => all,
            Ok(index) => all.into_iter().skip(index).take(1).collect(),
            Err(_) => vec![self.unknown(&format!("${{{parameter}}}"))],
        };
        let operator = operator.unwrap_or_default();
        let is_blank = |value: &String| {
            value.chars().all(|letter| {
                self.hole_at(letter)
                    .is_some_and(|hole| hole.origin == Origin::Unset)
            })
        };
        let is_missing =
            values.is_empty() || (operator.starts_with(':') && values.iter().all(is_blank));
        let alternative =
            |shell: &mut Self| vec![pattern::unescape(&shell.expand_source(argument))];
        match (operator.strip_prefix(':').unwrap_or(operator), is_missing) {
            ("-", true) | ("+", false) => return alternative(self),
            ("+", true) => return vec![String::new()],
            ("=", true) => {
                values = alternative(self);
                self.assign(name, values.clone());
            }
            ("?", true) => return self.fail_expansion(),
            _ if values.is_empty() && is_list => {}
            _ if values.is_empty() && self.remote.is_some() => {
                values.push(self.unknown(&format!("${name}")))
            }
            _ if values.is_empty() && self.scope.options.exit_on_unset => {
                return self.fail_expansion();
            }
            _ if values.is_empty() => values.push(self.hole(&format!("${name}"), Origin::Unset)),
            ("", _) if operator == ":" && is_list => {
                let start = argument
                    .split(':')
                    .next()
                    .and_then(|start| start.trim().parse::<usize>().ok());
                values.drain(
                    ..start
                        .unwrap_or(0)
                        .saturating_sub(usize::from(name == "@"))
                        .min(values.len()),
                );
            }
            _ if matches!(operator, "" | "-" | ":-" | "=" | ":=" | "?" | ":?") => {}
            _ => {
                values = values
                    .iter()
                    .map(|value| self.transform(name, value, operator, argument))
                    .collect()
            }
        }
        if index.unwrap_or(name) == "*" && !self.scope.options.is_zsh {
            vec![values.join(" ")]
        } else {
            values
        }
    }

    fn fail_expansion(&mut self) -> Vec<String> {
        (self.scope.flow, self.scope.status) = (Flow::Exited, Status::Failure);
        Vec::new()
    }

    fn transform(&mut self, name: &str, value: &str, operator: &str, argument: &str) -> String {
        let (wanted, replacement) = if operator.starts_with('/') {
            split_replacement(argument)
        } else {
            (argument, "")
        };
        let wanted = self.expand_source(wanted);
        let replacement = pattern::unescape(&self.expand_source(replacement));
        let unfolded = self.unfold(value);
        let is_known = !self.has_holes(&unfolded)
            && !self.has_holes(&wanted)
            && unfolded.len() <= MAX_MATCHED_BYTES;
        let is_known = is_known && self.spend(unfolded.len() * replacement.len());
        is_known
            .then(|| apply(&unfolded, operator, &wanted, &replacement))
            .flatten()
            .unwrap_or_else(|| {
                // A few characters of a secret are how people check that it is set.
                let origin = if operator == ":" {
                    Origin::Unknown
                } else {
                    Origin::Excerpt
                };
                let source = format!("${{{name}{operator}{argument}}}").into();
                self.add_hole(Hole {
                    source,
                    origin,
                    made_from: value.into(),
                    ..Hole::default()
                })
            })
    }
}

fn split_replacement(argument: &str) -> (&str, &str) {
    let slash = argument
        .match_indices('/')
        .find(|(index, _)| !argument[..*index].ends_with('\\'));
    slash.map_or((argument, ""), |(index, _)| {
        (&argument[..index], &argument[index + 1..])
    })
}

fn apply(value: &str, operator: &str, wanted: &str, replacement: &str) -> Option<String> {
    let cuts = || (0..=value.len()).filter(|&cut| value.is_char_boundary(cut));
    let prefixes = || cuts().filter(|&cut| pattern::matches(wanted, &value[..cut]));
    let suffixes = || cuts().filter(|&cut| pattern::matches(wanted, &value[cut..]));
    let changed = match operator {
        "#" => prefixes().next().map(|cut| value[cut..].into()),
        "##" | "/#" => prefixes()
            .next_back()
            .map(|cut| format!("{replacement}{}", &value[cut..])),
        "%" => suffixes().next_back().map(|cut| value[..cut].into()),
        "%%" | "/%" => suffixes()
            .next()
            .map(|cut| format!("{}{replacement}", &value[..cut])),
        "/" | "//" if pattern::is_wild(wanted) || wanted.is_empty() => return None,
        "/" => Some(value.replacen(&pattern::unescape(wanted), replacement, 1)),
        "//" => Some(value.replace(&pattern::unescape(wanted), replacement)),
        "^^" => Some(value.to_uppercase()),
        ",," => Some(value.to_lowercase()),
        ":" => {
            let (start, length) = wanted.split_once(':').unwrap_or((wanted, "1024"));
            Some(
                value
                    .chars()
                    .skip(start.parse().ok()?)
                    .take(length.parse().ok()?)
                    .collect(),
            )
        }
        _ => return None,
    };
    Some(changed.unwrap_or_else(|| value.into()))
}
