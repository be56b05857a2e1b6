//! The commands of sed that agents use: `s`, `d`, `p`, `a`, `i` and `c`, with addresses.

use regex_lite::{Captures, Regex};

use crate::limits;
use crate::regex::{self, Dialect};

const MAX_WORK: usize = 2 * limits::TEXT_BYTES;

#[derive(Debug, Clone)]
pub struct Script {
    pub source: String,
    pub dialect: Dialect,
    pub is_quiet: bool,
    /// An option is given whose effect isn't modelled.
    pub is_opaque: bool,
}

enum Address {
    Line(usize),
    Last,
    Matching(Regex),
}

enum Action {
    Substitute {
        wanted: Regex,
        replacement: String,
        limit: usize,
        prints: bool,
    },
    Delete,
    Print,
    Append(String),
    Insert(String),
    Change(String),
}

struct Command {
    first: Option<Address>,
    last: Option<Address>,
    is_negated: bool,
    is_in_range: bool,
    action: Action,
}

impl Script {
    /// `None` when the script uses anything else.
    pub fn apply(&self, text: &str) -> Option<String> {
        if self.is_opaque {
            return None;
        }
        let mut commands = self.parse()?;
        let lines: Vec<&str> = text.split_terminator('\n').collect();
        // What the commands read and may write, which bounds both time and memory.
        let (mut output, mut work) = (String::new(), 0_usize);
        for (index, line) in lines.iter().enumerate() {
            let (mut line, mut appended) = (Some(line.to_string()), String::new());
            for command in &mut commands {
                let Some(current) = line.as_mut() else { break };
                work += current.len() + 1;
                if work > MAX_WORK {
                    return None;
                } else if !command.selects(current, index + 1, lines.len()) {
                    continue;
                }
                match &command.action {
                    Action::Substitute {
                        wanted,
                        replacement,
                        limit,
                        prints,
                    } if wanted.is_match(current) => {
                        let copies = replacement.matches(['&', '\\']).count();
                        let fill = |found: &Captures| {
                            work = work.saturating_add(replacement.len() + copies * found[0].len());
                            if work > MAX_WORK {
                                String::new()
                            } else {
                                fill(replacement, found)
                            }
                        };
                        *current = wanted.replacen(current, *limit, fill).into();
                        if *prints {
                            output.extend([current, "\n"]);
                        }
                    }
                    Action::Substitute { .. } => {}
                    Action::Delete => line = None,
                    Action::Print => output.extend([current, "\n"]),
                    Action::Append(text) => appended.extend([text, "\n"]),
                    Action::Insert(text) => output.extend([text, "\n"]),
                    Action::Change(text) => {
                        if !command.is_in_range {
                            output.extend([text, "\n"]);
                        }
                        line = None;
                    }
                }
                if work > MAX_WORK
                    || output.len() + line.as_ref().map_or(0, String::len) > limits::TEXT_BYTES
                {
                    return None;
                }
            }
            if !self.is_quiet
                && let Some(line) = line
            {
                output.extend([&line, "\n"]);
            }
            output += &appended;
        }
        Some(output)
    }

    fn parse(&self) -> Option<Vec<Command>> {
        let (mut rest, mut commands) = (self.source.as_str(), Vec::new());
        loop {
            rest = rest.trim_start_matches([';', ' ', '\t', '\n']);
            if rest.is_empty() {
                return Some(commands);
            }
            let first = self.address(&mut rest)?;
            let last = if take(&mut rest, ',') {
                Some(self.address(&mut rest)??)
            } else {
                None
            };
            rest = rest.trim_start();
            let is_negated = take(&mut rest, '!');
            commands.push(Command {
                first,
                last,
                is_negated,
                is_in_range: false,
                action: self.action(&mut rest)?,
            });
        }
    }

    /// `Some(None)` when there is no address, and `None` for a bad one.
    fn address(&self, rest: &mut &str) -> Option<Option<Address>> {
        if take(rest, '$') {
            return Some(Some(Address::Last));
        }
        if take(rest, '/') {
            return Some(Some(Address::Matching(regex::compile(
                &delimited(rest, '/')?,
                self.dialect,
                false,
            )?)));
        }
        let (digits, after) = rest.split_at(
            rest.find(|digit: char| !digit.is_ascii_digit())
                .unwrap_or(rest.len()),
        );
        *rest = after;
        Some(
            digits
                .parse()
                .ok()
                .map(|line: usize| Address::Line(line.max(1))),
        )
    }

    fn action(&self, rest: &mut &str) -> Option<Action> {
        Some(match next(rest)? {
            'd' => Action::Delete,
            'p' => Action::Print,
            'a' => Action::Append(text_argument(rest)),
            'i' => Action::Insert(text_argument(rest)),
            'c' => Action::Change(text_argument(rest)),
            's' => {
                let delimiter = next(rest)?;
                let (wanted, replacement) =
                    (delimited(rest, delimiter)?, delimited(rest, delimiter)?);
                let (flags, after) = rest.split_at(rest.find([';', '\n']).unwrap_or(rest.len()));
                *rest = after;
                flags
                    .chars()
                    .all(|flag| "gpiI ".contains(flag))
                    .then_some(())?;
                let wanted = regex::compile(&wanted, self.dialect, flags.contains(['i', 'I']))?;
                Action::Substitute {
                    wanted,
                    replacement,
                    limit: usize::from(!flags.contains('g')),
                    prints: flags.contains('p'),
                }
            }
            _ => return None,
        })
    }
}

impl Command {
    fn selects(&mut self, line: &str, number: usize, count: usize) -> bool {
        let hits = |address: &Address| match address {
            Address::Line(wanted) => number == *wanted,
            Address::Last => number == count,
            Address::Matching(wanted) => wanted.is_match(line),
        };
        let is_selected = self.is_in_range || self.first.as_ref().is_none_or(hits);
        self.is_in_range = match &self.last {
            Some(Address::Line(last)) => is_selected && number < *last,
            Some(last) => is_selected && !(self.is_in_range && hits(last)),
            None => false,
        };
        is_selected != self.is_negated
    }
}

fn next(rest: &mut &str) -> Option<char> {
    let letter = rest.chars().next()?;
    *rest = &rest[letter.len_utf8()..];
    Some(letter)
}

fn take(rest: &mut &str, wanted: char) -> bool {
    rest.starts_with(wanted) && next(rest).is_some()
}

fn delimited(rest: &mut &str, delimiter: char) -> Option<String> {
    let mut text = String::new();
    loop {
        match next(rest)? {
            letter if letter == delimiter => return Some(text),
            '\\' if take(rest, delimiter) => text.push(delimiter),
            '\\' => text.extend(['\\', next(rest)?]),
            letter => text.push(letter),
        }
    }
}

fn text_argument(rest: &mut &str) -> String {
    *rest = rest.trim_start_matches(' ');
    if take(rest, '\\') {
        take(rest, '\n');
    }
    let mut text = String::new();
    while let Some(letter) = next(rest).filter(|letter| *letter != '\n') {
        text.extend(if letter == '\\' {
            next(rest).map(escaped)
        } else {
            Some(letter)
        });
    }
    text
}

fn fill(mut replacement: &str, found: &Captures) -> String {
    let group = |index: u32| found.get(index as usize).map_or("", |group| group.as_str());
    let mut text = String::new();
    while let Some(letter) = next(&mut replacement) {
        match (
            letter,
            replacement
                .chars()
                .next()
                .and_then(|digit| digit.to_digit(10)),
        ) {
            ('&', _) => text += group(0),
            ('\\', Some(index)) => text += next(&mut replacement).map_or("", |_| group(index)),
            ('\\', None) => text.extend(next(&mut replacement).map(escaped)),
            _ => text.push(letter),
        }
    }
    text
}

fn escaped(letter: char) -> char {
    match letter {
        'n' => '\n',
        't' => '\t',
        other => other,
    }
}
