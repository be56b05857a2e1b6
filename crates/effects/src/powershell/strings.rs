//! Quotes, escapes, and the variables and subexpressions inside strings and bare words.

use super::value::Value;
use super::{Session, syntax};
use crate::shell::Shell;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Within {
    BareWord,
    SingleQuotes,
    DoubleQuotes,
    HereString,
}

impl Session {
    /// The text of a string or a bare word, as it is typed with its quotes.
    pub(super) fn expand(&mut self, shell: &mut Shell, typed: &str) -> String {
        if let Some(body) = here_string(typed, '\'') {
            body.into()
        } else if let Some(body) = here_string(typed, '"') {
            self.expand_within(shell, body, Within::HereString)
        } else {
            self.expand_within(shell, typed, Within::BareWord)
        }
    }

    fn expand_within(&mut self, shell: &mut Shell, mut rest: &str, mut within: Within) -> String {
        let mut text = String::with_capacity(rest.len());
        while let Some(letter) = take_letter(&mut rest) {
            match (within, letter) {
                (Within::SingleQuotes, '\'') | (Within::DoubleQuotes, '"') => {
                    if rest.starts_with(letter) {
                        text.extend(take_letter(&mut rest));
                    } else {
                        within = Within::BareWord;
                    }
                }
                (Within::SingleQuotes, _) => text.push(letter),
                (Within::BareWord, '\'') => within = Within::SingleQuotes,
                (Within::BareWord, '"') => within = Within::DoubleQuotes,
                (_, '`') => text.extend(take_letter(&mut rest).map(escaped)),
                (_, '$') => match self.embedded(shell, &mut rest) {
                    Some(value) => text += &self.text(shell, &value),
                    None => text.push('$'),
                },
                _ => text.push(letter),
            }
        }
        text
    }

    /// Takes the variable or subexpression that follows a `$`.
    fn embedded(&mut self, shell: &mut Shell, rest: &mut &str) -> Option<Value> {
        if let Some(inner) = rest.strip_prefix('(') {
            let end = syntax::end_of_subexpression(inner)?;
            *rest = &inner[end + 1..];
            let quote = shell.quote.clone();
            let items = self.capture(shell, |session, shell| {
                session.run_text(shell, &inner[..end]);
                Ok(())
            });
            shell.quote = quote;
            return Some(items.map(Value::collected).unwrap_or_default());
        }
        let length = if rest.starts_with('{') {
            rest.find('}')? + 1
        } else {
            name_length(rest)
        };
        let (name, after) = rest.split_at(length);
        *rest = after;
        (length > 0).then(|| self.variable(shell, &format!("${name}")))
    }
}

/// Of `name`, `scope:name` or `?` at the start of the text.
fn name_length(text: &str) -> usize {
    let word = |text: &str| {
        let end = text.find(|letter: char| !letter.is_alphanumeric() && letter != '_');
        end.unwrap_or(text.len())
    };
    let first = word(text);
    match text[first..].strip_prefix(':').map(word) {
        Some(second) if first > 0 && second > 0 => first + 1 + second,
        _ if text.starts_with('?') => 1,
        _ => first,
    }
}

/// The lines between `@'` and `'@`.
fn here_string(typed: &str, quote: char) -> Option<&str> {
    let inner = typed.strip_prefix('@')?.strip_prefix(quote)?;
    let inner = inner.strip_suffix('@')?.strip_suffix(quote)?;
    let body = inner.split_once('\n')?.1;
    let body = body.strip_suffix('\n').unwrap_or(body);
    Some(body.strip_suffix('\r').unwrap_or(body))
}

fn take_letter(text: &mut &str) -> Option<char> {
    let mut letters = text.chars();
    let first = letters.next();
    *text = letters.as_str();
    first
}

fn escaped(letter: char) -> char {
    match letter {
        '0' => '\0',
        'a' => '\x07',
        'b' => '\x08',
        'e' => '\x1b',
        'f' => '\x0c',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'v' => '\x0b',
        other => other,
    }
}
