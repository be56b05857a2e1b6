//! zsh's own forms of `$…`: flags, subscripts, modifiers and nesting. What isn't worked out here is unknown.

use crate::shell::Shell;
use crate::shell::expand::pattern;
use crate::shell::holes::{Hole, Origin};
use crate::shell::lexer::Lexer;

/// Longest first.
const BASH_OPERATORS: &[&str] = &[
    ":-", ":=", ":+", ":?", "##", "%%", "//", "/#", "/%", "-", "+", "#", "%", "/", ":",
];
/// Holds a value while an operator that bash has too is applied to it.
const SCRATCH: &str = "_value";

#[derive(Default)]
pub struct Expansion {
    pub values: Vec<String>,
    /// Whether the values stay apart even in double quotes.
    pub stays_split: bool,
    /// Whether they are patterns, as with `$~name`.
    pub is_pattern: bool,
    is_array: bool,
}

impl Shell<'_> {
    pub(in crate::shell) fn expand_zsh_parameter(&mut self, parameter: &str) -> Expansion {
        self.descend(|shell| shell.zsh_parameter(parameter))
            .unwrap_or_else(|| {
                // It may still print a secret.
                let names =
                    parameter.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
                let made_from: String = names
                    .filter(|name| name.len() > 1)
                    .filter_map(|name| self.variable(name))
                    .collect();
                let hole = self.add_hole(Hole {
                    source: parameter.into(),
                    origin: Origin::Excerpt,
                    made_from: made_from.into(),
                    ..Hole::default()
                });
                Expansion {
                    values: vec![hole],
                    ..Expansion::default()
                }
            })
    }

    fn zsh_parameter(&mut self, parameter: &str) -> Option<Expansion> {
        let text = match parameter.strip_prefix("${") {
            Some(braced) => braced.strip_suffix('}')?,
            None => parameter.strip_prefix('$')?,
        };
        let (flags, text) = match text.strip_prefix('(') {
            Some(flagged) => flagged.split_once(')')?,
            None => ("", text),
        };
        let subject = text.trim_start_matches(['=', '~', '^', '#', '+']);
        let signs = &text[..text.len() - subject.len()];
        let (mut expansion, mut rest) = self.subject(subject)?;
        while let Some((subscript, after)) =
            rest.strip_prefix('[').and_then(|it| it.split_once(']'))
        {
            self.subscript(&mut expansion, subscript)?;
            rest = after;
        }
        expansion.values = self.operate(expansion.values, rest, flags.contains('M'))?;
        if signs.contains(['#', '+']) {
            let values = vec![self.hole(parameter, Origin::Word)];
            return Some(Expansion {
                values,
                ..Expansion::default()
            });
        } else if signs.contains('^') && expansion.values.len() > 1 {
            return None;
        }
        self.apply_flags(&mut expansion, flags)?;
        if signs.contains('=') {
            self.apply_flags(&mut expansion, "z")?;
        }
        expansion.is_pattern |= signs.contains('~');
        Some(expansion)
    }

    /// The value that `text` starts with, and the rest.
    fn subject<'t>(&mut self, text: &'t str) -> Option<(Expansion, &'t str)> {
        let is_in_name = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
        if text.starts_with("${") || text.starts_with("$(") || text.starts_with("\"$") {
            let (_, range) = Lexer::new(text).next(false)?.parts.into_iter().next()?;
            let (inner, mut rest) = (&text[range.clone()], &text[range.end..]);
            let is_quoted = range.start > 0;
            if is_quoted {
                rest = rest.strip_prefix('"')?;
            }
            if !inner.starts_with("$(") {
                return Some((self.expand_zsh_parameter(inner), rest));
            }
            let word = if is_quoted {
                format!("\"{inner}\"")
            } else {
                inner.into()
            };
            let values = self.with_words(&word, |shell, words| shell.expand_words(words, true))?;
            return Some((
                Expansion {
                    values,
                    is_array: !is_quoted,
                    ..Expansion::default()
                },
                rest,
            ));
        }
        let rest = text
            .strip_prefix(['@', '*'])
            .unwrap_or(text.trim_start_matches(is_in_name));
        let name = Some(&text[..text.len() - rest.len()]).filter(|name| !name.is_empty())?;
        let expansion = Expansion {
            values: self.expand_parameter(name, None, ""),
            stays_split: name == "@",
            is_array: self.is_array(name) || matches!(name, "@" | "*" | "argv"),
            is_pattern: false,
        };
        Some((expansion, rest))
    }

    fn subscript(&mut self, expansion: &mut Expansion, subscript: &str) -> Option<()> {
        if matches!(subscript, "@" | "*") {
            expansion.stays_split = subscript == "@";
            return Some(());
        }
        let mut number = |text: &str| {
            let value = text.parse().ok();
            value.or_else(|| self.variable(text.trim_start_matches('$'))?.parse().ok())
        };
        let (first, last) = subscript.split_once(',').unwrap_or((subscript, subscript));
        let (first, last) = (number(first)?, number(last)?);
        if expansion.is_array {
            // One hole may stand for any number of elements.
            if expansion
                .values
                .iter()
                .any(|value| self.only_hole(value).is_some())
            {
                return None;
            }
            expansion.values = slice(&expansion.values, first, last).to_vec();
            expansion.is_array = subscript.contains(',');
        } else {
            let letters: Vec<char> = self.known(&expansion.values.concat())?.chars().collect();
            expansion.values = vec![slice(&letters, first, last).iter().collect()];
        }
        Some(())
    }

    /// Applies what follows the name and its subscripts.
    fn operate(
        &mut self,
        values: Vec<String>,
        text: &str,
        keeps_matches: bool,
    ) -> Option<Vec<String>> {
        if let Some(wanted) = text.strip_prefix(":#") {
            let wanted = self.expand_source(wanted);
            if self.has_holes(&wanted) || wanted.contains('(') || super::has_shield(&wanted) {
                return None;
            }
            let mut values: Vec<String> = values
                .iter()
                .map(|it| self.known(it))
                .collect::<Option<_>>()?;
            values.retain(|value| pattern::matches(&wanted, value) == keeps_matches);
            return Some(values);
        }
        let second = text.strip_prefix(':').and_then(|rest| rest.chars().next());
        if text.is_empty() || second.is_some_and(|it| it.is_alphabetic() || "|*^&".contains(it)) {
            return values
                .iter()
                .map(|value| self.modified(value, text))
                .collect();
        }
        let operator = BASH_OPERATORS.iter().find(|it| text.starts_with(**it))?;
        let earlier = self.scope.variables.get(SCRATCH).cloned();
        self.assign(SCRATCH, values);
        let values = self.expand_parameter(SCRATCH, Some(operator), &text[operator.len()..]);
        self.scope.restore(SCRATCH, earlier);
        Some(values)
    }

    fn apply_flags(&mut self, expansion: &mut Expansion, flags: &str) -> Option<()> {
        let mut letters = flags.chars();
        while let Some(flag) = letters.next() {
            let values = &mut expansion.values;
            let mut separator = match flag {
                'f' | 'F' => "\n",
                '0' => "\0",
                _ => "",
            };
            if matches!(flag, 's' | 'j') {
                let delimiter = letters.next()?;
                let (argument, rest) = letters.as_str().split_once(delimiter)?;
                (separator, letters) = (argument, rest.chars());
            }
            match flag {
                '@' => expansion.stays_split = true,
                'M' | 'q' | 'Q' => {}
                'j' | 'F' => (*values, expansion.is_array) = (vec![values.join(separator)], false),
                'f' | '0' | 's' | 'z' => {
                    let text = self.unfold(&values.join(" "));
                    *values = if flag == 'z' {
                        text.split_whitespace().map(String::from).collect()
                    } else {
                        let pieces = text.split(separator).filter(|piece| !piece.is_empty());
                        pieces.map(String::from).collect()
                    };
                    (expansion.is_array, expansion.stays_split) = (true, true);
                }
                'L' | 'U' => {
                    let modifier = if flag == 'L' { ":l" } else { ":u" };
                    *values = values
                        .iter()
                        .map(|it| self.modified(it, modifier))
                        .collect::<Option<_>>()?;
                }
                'o' => values.sort(),
                'O' => values.sort_by(|one, other| other.cmp(one)),
                'u' => {
                    let mut seen = std::collections::BTreeSet::new();
                    values.retain(|value| seen.insert(value.clone()));
                }
                _ => return None,
            }
        }
        Some(())
    }
}

/// The items from `first` to `last`, which count from 1, or from the end when they are negative.
pub(super) fn slice<T>(items: &[T], first: i32, last: i32) -> &[T] {
    let length = items.len() as i64;
    let place = |number: i32| i64::from(number) + if number < 0 { length + 1 } else { 0 };
    let range = (place(first).max(1) - 1) as usize..place(last).clamp(0, length) as usize;
    items.get(range).unwrap_or_default()
}
