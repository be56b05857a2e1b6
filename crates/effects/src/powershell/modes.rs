//! Gives the lexer's tokens the meaning that their place gives them.
//!
//! PowerShell reads the same characters in two ways. In an expression, `$a /2` is a division. Among a command's
//! arguments it is two words, and `$a/2` is one. The lexer knows no such modes, so this pass finds the commands and
//! makes one `Generic` token of each bare word, before the parser sees them:
//!
//! ```text
//! lexed     rm  $dir  /  *  -f        $x  .  Name.Length
//! parsed    rm  $dir/*  -f            $x  .  Name  .  Length
//! ```

use std::collections::VecDeque;

use poshtree::v2::{Span, Token, TokenKind as Kind, lex};

use crate::limits;

/// Operators, commas and members in one statement. The parser nests once for each.
const CHAIN_LENGTH: usize = 1000;
const ASSIGNMENTS: &[&str] = &["=", "+=", "-=", "*=", "/=", "%=", "??="];
/// Keywords that a pipeline follows.
const BEFORE_PIPELINE: &[&str] = &["return", "throw", "exit", "in"];

struct Modes<'s> {
    source: &'s str,
    /// Always ends with `Eof`.
    input: VecDeque<Token>,
    output: Vec<Token>,
    depth: usize,
    chain: usize,
    passed_limit: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Expression,
    Argument,
}

/// Fails with the name of the limit that the tokens are past.
pub fn apply(source: &str, tokens: Vec<Token>) -> Result<Vec<Token>, String> {
    let mut modes = Modes {
        source,
        output: Vec::with_capacity(tokens.len()),
        input: tokens.into(),
        depth: 0,
        chain: 0,
        passed_limit: None,
    };
    while modes.next().kind != Kind::Eof {
        modes.statements(true);
        // A bracket that closes nothing is for the parser to report.
        modes.take();
    }
    modes.output.extend(modes.input);
    modes.passed_limit.map_or(Ok(modes.output), Err)
}

impl Modes<'_> {
    /// Up to a closing bracket. In a hash table or an index, only an `=` can be followed by a command.
    fn statements(&mut self, holds_commands: bool) {
        let (first, outer_chain) = (self.output.len(), self.chain);
        let mut at_start = holds_commands;
        loop {
            let previous = self.output.last().map(|token| token.kind);
            let goes_on = matches!(previous, Some(Kind::Operator | Kind::Comma | Kind::Pipe));
            if previous == Some(Kind::Semicolon) || (self.is_on_new_line() && !goes_on) {
                (at_start, self.chain) = (holds_commands, outer_chain);
            }
            let next = self.next();
            match next.kind {
                Kind::Eof | Kind::RParen | Kind::RBrace | Kind::RBracket => break,
                Kind::Keyword
                    if previous != Some(Kind::Pipe) && (at_start || next.value_eq_ci("in")) =>
                {
                    at_start = BEFORE_PIPELINE.iter().any(|word| next.value_eq_ci(word));
                    let is_param = next.value_eq_ci("param");
                    if is_param {
                        // The parser wants it first, and only attributes can come before it.
                        self.output.truncate(first);
                    }
                    self.take();
                    // A statement can follow it on the same line.
                    if is_param && self.next().kind == Kind::LParen {
                        self.group();
                        self.insert(Kind::Semicolon, ";");
                    }
                }
                _ if at_start && self.starts_command() => {
                    self.command();
                    at_start = false;
                }
                _ if next.kind == Kind::Pipe || is_chain(next) || is_assignment(next) => {
                    self.link();
                    at_start = true;
                }
                // What goes to the background runs all the same.
                Kind::Amp | Kind::Semicolon => self.take_as(Kind::Semicolon),
                // The parser allows a redirect only on a command.
                Kind::Redirect => {
                    self.insert(Kind::Pipe, "|");
                    self.insert(Kind::Generic, "Write-Output");
                    self.take();
                    self.arguments();
                }
                kind => {
                    self.operand(Mode::Expression);
                    at_start = holds_commands && kind == Kind::LBrace;
                }
            }
        }
        self.chain = outer_chain;
    }

    fn starts_command(&self) -> bool {
        let next = self.next();
        match next.kind {
            Kind::Generic | Kind::Keyword | Kind::Amp | Kind::Dot | Kind::Unknown => true,
            Kind::Operator => matches!(&*next.value, "%" | "?" | ".." | "/"),
            _ => false,
        }
    }

    fn command(&mut self) {
        let is_sourcing = self.next().kind == Kind::Dot
            && !(self.is_second_adjacent() && self.second_is(&[Kind::Generic, Kind::Operator]));
        if is_sourcing || self.next().kind == Kind::Amp {
            self.take();
        } else {
            self.word();
        }
        self.arguments();
    }

    fn arguments(&mut self) {
        while !self.is_on_new_line() {
            match self.next().kind {
                Kind::Redirect => self.take(),
                Kind::Comma => {
                    self.take_as(Kind::Generic);
                    // A list goes on after a line break.
                    self.output
                        .last_mut()
                        .into_iter()
                        .for_each(|comma| comma.trailing.clear());
                    self.input[0].leading.clear();
                }
                Kind::Variable if !self.is_whole_variable() => self.word(),
                kind if kind == Kind::Variable || is_string(kind) || is_opening(kind) => {
                    self.operand(Mode::Argument);
                    // The parser would take `$x.Name (1)` for a call.
                    if self.next().kind == Kind::LParen && !self.is_on_new_line() {
                        self.insert(Kind::Generic, "");
                    }
                }
                _ if ends_word(self.next()) => break,
                _ => self.word(),
            }
        }
    }

    /// Whether the variable that comes next is an expression, as in `$a` and `$a.b`, and not a word's start, as in `$a\b`.
    fn is_whole_variable(&self) -> bool {
        let names_member = self.second_is(&[Kind::Dot])
            && self.input.get(2).is_some_and(|name| {
                name.span.start == self.input[1].span.end
                    && name.value.starts_with(|first: char| {
                        first.is_alphabetic() || "_$'\"(".contains(first)
                    })
            });
        !self.is_second_adjacent()
            || names_member
            || self.second_is(&[Kind::LBracket, Kind::DoubleColon])
            || self.input.get(1).is_some_and(ends_word)
    }

    /// Joins adjacent tokens into one bare word.
    fn word(&mut self) {
        let first = self.output.len();
        let has_own_value = self.next().kind == Kind::Parameter
            && self.next().value.ends_with(':')
            && !self.next().value.starts_with("--");
        self.take();
        while !has_own_value && self.is_adjacent() {
            match self.next().kind {
                Kind::DollarParen => self.group(),
                Kind::VerbatimArgs => {
                    self.split_before_pipe();
                    self.take();
                }
                _ if ends_word(self.next()) => break,
                _ => self.take(),
            }
        }
        self.join_from(first);
    }

    /// One token or bracketed group, with the members, calls and indices that follow it.
    fn operand(&mut self, mode: Mode) {
        match self.next().kind {
            Kind::LBracket => self.group(),
            kind if is_opening(kind) => self.group(),
            Kind::Operator if self.next().value == "?[" => self.group(),
            Kind::Operator | Kind::Comma => return self.link(),
            _ => self.take(),
        }
        while self.is_adjacent() {
            let next = self.next();
            if matches!(next.kind, Kind::Dot | Kind::DoubleColon) || next.value == "?." {
                if mode == Mode::Argument && !self.is_second_adjacent() {
                    break;
                }
                self.link();
                self.member();
            } else if next.kind == Kind::LBracket {
                self.chain += 1;
                self.group();
            } else {
                break;
            }
        }
    }

    fn member(&mut self) {
        let first = self.output.len();
        match self.next().kind {
            Kind::Generic | Kind::Keyword => {
                self.split_after_name();
                self.take();
            }
            Kind::LParen => self.group(),
            kind if is_string(kind) || kind == Kind::Variable || kind == Kind::Number => {
                self.take()
            }
            _ => return,
        }
        self.join_from(first);
        if self.is_adjacent() && self.next().kind == Kind::LParen {
            self.group();
        } else if self.is_adjacent() && self.next().kind == Kind::LBrace {
            // `.Where{ … }` is a call too.
            self.insert(Kind::LParen, "(");
            self.group();
            self.insert(Kind::RParen, ")");
        }
    }

    /// The lexer reads `Name.Length+1` as one word. All but the name is lexed again.
    fn split_after_name(&mut self) {
        let is_past_name = |letter: char| !letter.is_alphanumeric() && letter != '_';
        let Some(length) = self.next().value.find(is_past_name).filter(|&at| at > 0) else {
            return;
        };
        self.lex_again_from(length);
    }

    /// The lexer lets what follows `--%` run to the end of the line, but a `|` outside quotes ends it.
    fn split_before_pipe(&mut self) {
        let mut is_quoted = false;
        let pipe = self.next().value.find(|letter: char| {
            is_quoted ^= letter == '"';
            letter == '|' && !is_quoted
        });
        if let Some(length) = pipe {
            self.lex_again_from(length);
        }
    }

    /// Cuts the next token at `length`, and puts the tokens of its rest after it.
    fn lex_again_from(&mut self, length: usize) {
        // The `=` of `+=` has become a token of its own.
        let takes_equals = self.is_second_adjacent() && self.input[1].value == "=";
        let mut old: Vec<Token> = self.input.drain(..1 + usize::from(takes_equals)).collect();
        let start = old[0].span.start + length;
        let last = old.len() - 1;
        let mut rest = lex(&self.source[start..old[last].span.end]).tokens;
        rest.pop();
        if let Some(token) = rest.last_mut() {
            token.trailing = std::mem::take(&mut old[last].trailing);
        }
        for mut token in rest.into_iter().rev() {
            token.span = Span::new(token.span.start + start, token.span.end + start);
            self.input.push_front(token);
        }
        let mut name = old.swap_remove(0);
        name.value.truncate(length);
        name.span.end = start;
        self.input.push_front(name);
    }

    fn group(&mut self) {
        let holds_commands = matches!(
            self.next().kind,
            Kind::LParen | Kind::DollarParen | Kind::AtParen | Kind::LBrace
        );
        self.take();
        if self.depth >= limits::NESTING {
            return self.stop(limits::nesting());
        }
        self.depth += 1;
        self.statements(holds_commands);
        self.depth -= 1;
        self.take();
    }

    /// Takes a token at which the parser nests.
    fn link(&mut self) {
        self.chain += 1;
        self.take();
        if self.chain > CHAIN_LENGTH {
            self.stop(format!("{CHAIN_LENGTH} operators in one statement"));
        }
    }

    fn stop(&mut self, limit: String) {
        self.passed_limit = Some(limit);
        self.input.drain(..self.input.len() - 1);
    }

    fn take(&mut self) {
        match self.next().kind {
            // The parser would parse what such a string embeds, without the modes. The quote tells the kind later.
            Kind::StringDq | Kind::HereStringDq => self.take_as(Kind::StringSq),
            kind => self.take_as(kind),
        }
    }

    fn take_as(&mut self, kind: Kind) {
        if self.input.len() > 1
            && let Some(token) = self.input.pop_front()
        {
            self.output.push(Token { kind, ..token });
        }
    }

    /// Adds a token that takes no room in the source.
    fn insert(&mut self, kind: Kind, value: &str) {
        let (end, trailing) = self.output.last_mut().map_or((0, Vec::new()), |last| {
            (last.span.end, std::mem::take(&mut last.trailing))
        });
        self.output.push(Token {
            kind,
            value: value.into(),
            span: Span::new(end, end),
            leading: Vec::new(),
            trailing,
        });
    }

    /// Makes one word of the output from `first` on.
    fn join_from(&mut self, first: usize) {
        let last = self
            .output
            .drain((first + 1).min(self.output.len())..)
            .next_back();
        if let Some(word) = self.output.get_mut(first) {
            word.kind = Kind::Generic;
            if let Some(last) = last {
                word.span.end = last.span.end;
                word.value = self.source[word.span.start..word.span.end].into();
                word.trailing = last.trailing;
            }
        }
    }

    fn next(&self) -> &Token {
        &self.input[0]
    }

    fn second_is(&self, kinds: &[Kind]) -> bool {
        self.input
            .get(1)
            .is_some_and(|second| kinds.contains(&second.kind))
    }

    fn is_adjacent(&self) -> bool {
        let end = self.output.last().map(|last| last.span.end);
        end == Some(self.next().span.start)
    }

    fn is_second_adjacent(&self) -> bool {
        self.input.get(1).is_some_and(|second| {
            second.kind != Kind::Eof && second.span.start == self.next().span.end
        })
    }

    fn is_on_new_line(&self) -> bool {
        self.next().starts_line() || self.output.last().is_some_and(Token::ends_line)
    }
}

fn is_chain(token: &Token) -> bool {
    token.kind == Kind::Operator && matches!(&*token.value, "&&" | "||")
}

fn is_assignment(token: &Token) -> bool {
    token.kind == Kind::Operator && ASSIGNMENTS.contains(&&*token.value)
}

fn is_string(kind: Kind) -> bool {
    matches!(
        kind,
        Kind::StringSq | Kind::StringDq | Kind::HereStringSq | Kind::HereStringDq
    )
}

/// Square brackets are left out, since among arguments they are part of a word.
fn is_opening(kind: Kind) -> bool {
    matches!(
        kind,
        Kind::LParen | Kind::DollarParen | Kind::AtParen | Kind::AtBrace | Kind::LBrace
    )
}

fn ends_word(token: &Token) -> bool {
    let ends = matches!(
        token.kind,
        Kind::Eof
            | Kind::Pipe
            | Kind::Semicolon
            | Kind::Amp
            | Kind::Comma
            | Kind::RParen
            | Kind::RBrace
    );
    ends || is_chain(token) || (is_opening(token.kind) && token.kind != Kind::DollarParen)
}
