//! cmd's grammar, for one line whose `%` signs have been expanded.
//!
//! No library parses it, and it has no specification. This follows Microsoft's reference for `cmd`, `if` and `for`.

use crate::limits;

#[derive(Debug)]
pub enum Command {
    /// A builtin or a program with its arguments, still with their quotes.
    Simple(String),
    /// Each with what must have become of the command before it, if anything.
    List(Vec<(Option<Needs>, Command)>),
    Pipeline(Vec<Command>),
    Redirected(Box<Command>, Vec<Redirect>),
    If(Box<If>),
    For(Box<For>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Needs {
    Success,
    Failure,
}

#[derive(Debug)]
pub struct Redirect {
    /// `<`, `>` or `>>`.
    pub operator: &'static str,
    pub is_for_errors: bool,
    pub target: String,
}

#[derive(Debug)]
pub struct If {
    pub is_negated: bool,
    pub ignores_case: bool,
    /// `exist PATH`, `defined NAME`, `errorlevel N` or `LEFT OPERATOR RIGHT`.
    pub test: Vec<String>,
    pub then: Command,
    pub otherwise: Option<Command>,
}

#[derive(Debug)]
pub struct For {
    /// The words before the variable, such as `/r` and its folder.
    pub options: Vec<String>,
    pub variable: char,
    pub set: String,
    pub body: Command,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Error {
    /// A bracket is open, so the command goes on in the next line.
    Unclosed,
    Malformed,
    TooDeep,
}

pub fn parse(text: &str) -> Result<Command, Error> {
    let mut parser = Parser {
        rest: text,
        brackets: 0,
        depth: 0,
    };
    parser.line(None)
}

struct Parser<'t> {
    rest: &'t str,
    brackets: usize,
    depth: usize,
}

impl Parser<'_> {
    /// Commands joined by `&`, `&&` and `||`.
    fn line(&mut self, first: Option<Command>) -> Result<Command, Error> {
        let mut commands = vec![(None, self.pipeline(first)?)];
        loop {
            let needs = if self.eat("&&") {
                Some(Needs::Success)
            } else if self.eat("||") {
                Some(Needs::Failure)
            } else if self.eat("&") {
                None
            } else {
                return Ok(Command::List(commands));
            };
            commands.push((needs, self.pipeline(None)?));
        }
    }

    fn pipeline(&mut self, first: Option<Command>) -> Result<Command, Error> {
        let mut commands = vec![first.map_or_else(|| self.command(), Ok)?];
        while !self.is_at("||") && self.eat("|") {
            commands.push(self.command()?);
        }
        Ok(match commands.len() {
            1 => commands.remove(0),
            _ => Command::Pipeline(commands),
        })
    }

    fn command(&mut self) -> Result<Command, Error> {
        if self.depth >= limits::NESTING {
            return Err(Error::TooDeep);
        }
        self.rest = self.rest.trim_start_matches([' ', '\t', '@']);
        self.depth += 1;
        let command = if self.eat("(") {
            self.block()
        } else if self.eat_keyword("if") {
            self.conditional()
        } else if self.eat_keyword("for") {
            self.repetition()
        } else if self.eat_keyword("rem") || self.eat(":") {
            self.rest = &self.rest[self.rest.find('\n').unwrap_or(self.rest.len())..];
            Ok(Command::List(Vec::new()))
        } else {
            Ok(self.simple())
        };
        self.depth -= 1;
        command
    }

    fn block(&mut self) -> Result<Command, Error> {
        let mut lines = Vec::new();
        self.brackets += 1;
        while !self.eat(")") {
            if self.rest.is_empty() {
                return Err(Error::Unclosed);
            }
            let before = self.rest.len();
            lines.push((None, self.line(None)?));
            if !self.eat("\n") && self.rest.len() == before {
                return Err(Error::Malformed);
            }
        }
        self.brackets -= 1;
        let redirects = std::iter::from_fn(|| self.redirect()).collect();
        Ok(Command::Redirected(
            Box::new(Command::List(lines)),
            redirects,
        ))
    }

    fn conditional(&mut self) -> Result<Command, Error> {
        let ignores_case = self.eat_keyword("/i");
        let is_negated = self.eat_keyword("not");
        let mut test = vec![self.word(true)];
        if !["exist", "defined", "errorlevel"].contains(&&*test[0].to_ascii_lowercase()) {
            test.push(if self.eat("==") {
                "==".into()
            } else {
                self.word(true)
            });
        }
        test.push(self.word(false));
        // All the rest of the line depends on the condition.
        let first = self.command()?;
        let (then, otherwise) = match self.eat_keyword("else") {
            true => (first, Some(self.line(None)?)),
            false => (self.line(Some(first))?, None),
        };
        Ok(Command::If(Box::new(If {
            is_negated,
            ignores_case,
            test,
            then,
            otherwise,
        })))
    }

    fn repetition(&mut self) -> Result<Command, Error> {
        let mut options = Vec::new();
        while !self.eat_keyword("in") {
            match self.word(false) {
                word if word.is_empty() => return Err(Error::Malformed),
                word => options.push(word),
            }
        }
        let variable = options.pop().and_then(|name| name.chars().next_back());
        let (Some(variable), true) = (variable, self.eat("(")) else {
            return Err(Error::Malformed);
        };
        let set = self.text(|rest| rest.starts_with(')'));
        if !self.eat(")") {
            return Err(Error::Unclosed);
        } else if !self.eat_keyword("do") {
            return Err(Error::Malformed);
        }
        Ok(Command::For(Box::new(For {
            options,
            variable,
            set,
            body: self.line(None)?,
        })))
    }

    fn simple(&mut self) -> Command {
        let (mut text, mut redirects) = (String::new(), Vec::new());
        let is_in_block = self.brackets > 0;
        loop {
            text += &self.text(|rest| {
                let starts_redirect = [" 1>", " 2>"].iter().any(|start| rest.starts_with(start));
                starts_redirect
                    || rest.starts_with(['&', '|', '<', '>', '\n'])
                    || (is_in_block && rest.starts_with(')'))
            });
            match self.redirect() {
                Some(redirect) => redirects.push(redirect),
                None if redirects.is_empty() => return Command::Simple(text),
                None => return Command::Redirected(Box::new(Command::Simple(text)), redirects),
            }
        }
    }

    fn redirect(&mut self) -> Option<Redirect> {
        let is_for_errors = self.is_at("2>");
        if is_for_errors || self.is_at("1>") {
            self.rest = &self.rest[1..];
        }
        let operator = [">>", ">", "<"]
            .into_iter()
            .find(|operator| self.eat(operator))?;
        let target = match self.eat("&") {
            true => format!("&{}", self.word(false)),
            false => self.word(false),
        };
        Some(Redirect {
            operator,
            is_for_errors,
            target,
        })
    }

    fn word(&mut self, ends_at_equals: bool) -> String {
        self.skip_spaces();
        let is_in_block = self.brackets > 0;
        self.text(|rest| {
            rest.starts_with([' ', '\t', '\n', '&', '|', '<', '>'])
                || (is_in_block && rest.starts_with(')'))
                || (ends_at_equals && rest.starts_with("=="))
        })
    }

    /// Takes text up to where `ends` says, outside quotes. A caret escapes the next character, and a quote ends with its line.
    fn text(&mut self, ends: impl Fn(&str) -> bool) -> String {
        let (mut text, mut is_quoted) = (String::new(), false);
        while let Some(letter) = self.rest.chars().next() {
            is_quoted &= letter != '\n';
            if !is_quoted && ends(self.rest) {
                break;
            }
            let mut letters = self.rest[letter.len_utf8()..].chars();
            match letter {
                '^' if !is_quoted => text.extend(letters.next().filter(|&next| next != '\n')),
                _ => text.push(letter),
            }
            is_quoted ^= letter == '"';
            self.rest = letters.as_str();
        }
        text
    }

    fn skip_spaces(&mut self) {
        self.rest = self.rest.trim_start_matches([' ', '\t']);
    }

    fn is_at(&mut self, symbol: &str) -> bool {
        self.skip_spaces();
        self.rest.starts_with(symbol)
    }

    fn eat(&mut self, symbol: &str) -> bool {
        let is_there = self.is_at(symbol);
        if is_there {
            self.rest = &self.rest[symbol.len()..];
        }
        is_there
    }

    fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.skip_spaces();
        let Some((word, after)) = self.rest.split_at_checked(keyword.len()) else {
            return false;
        };
        let is_there = word.eq_ignore_ascii_case(keyword)
            && (after.is_empty() || after.starts_with([' ', '\t', '\n', '(']));
        if is_there {
            self.rest = after;
        }
        is_there
    }
}

/// A builtin's arguments, still with their quotes. A backslash escapes nothing.
pub fn quoted_words(text: &str) -> Vec<&str> {
    let mut is_quoted = false;
    let words = text.split(move |letter: char| {
        is_quoted ^= letter == '"';
        !is_quoted && (letter.is_ascii_whitespace() || matches!(letter, ',' | ';'))
    });
    words.filter(|word| !word.is_empty()).collect()
}

pub fn words(text: &str) -> Vec<String> {
    quoted_words(text).into_iter().map(unquoted).collect()
}

pub fn unquoted(word: &str) -> String {
    word.replace('"', "")
}
