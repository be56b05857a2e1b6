//! Splits shell text into words and operators, and never fails.
//!
//! It serves where the bash parser can't: before it, to tell quoted text from code and to translate zsh, and after it,
//! to salvage a line that it refuses.

use std::ops::Range;

use crate::limits;

/// Longest first. Those with `!`, and some with `|`, are zsh's.
const OPERATORS: &[&str] = &[
    "&>>!", "&>>|", ">>&!", ">>&|", "&>>", "&>!", "&>|", ">>!", ">>|", ">&!", ">&|", ">>&", "<<<",
    "<<-", ";;&", "&&", "||", "|&", "&>", "&!", "&|", ">>", ">!", ">|", ">&", "<<", "<&", "<>",
    ";;", ";&", ";|", "&", "|", ";", "<", ">", "(", ")",
];
/// Words after which a command starts.
pub const OPENERS: &[&str] = &[
    "if", "then", "elif", "else", "while", "until", "do", "!", "{", "time",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Word,
    Operator,
    /// With the bodies of the heredocs that follow it.
    Newline,
}

#[derive(Debug, Clone)]
pub struct Token<'t> {
    pub kind: Kind,
    /// The blanks and the comment before it.
    pub lead: &'t str,
    pub text: &'t str,
    /// The outermost constructs in a word, with their places in `text`.
    pub parts: Vec<(Part, Range<usize>)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Part {
    /// `$(…)`, `<(…)`, `>(…)`, or zsh's `=(…)`.
    Substitution,
    /// `${…}`, or `$name` with the subscripts and modifiers that zsh would take.
    Parameter,
    /// Any other parentheses.
    Group,
    /// zsh's `<1-9>`.
    NumberRange,
}

impl Token<'_> {
    pub fn is_redirect(&self) -> bool {
        self.kind == Kind::Operator && self.text.contains(['<', '>'])
    }
}

#[derive(Clone)]
pub struct Lexer<'t> {
    text: &'t str,
    at: usize,
    depth: usize,
    /// The delimiters of the heredocs whose bodies follow this line.
    heredocs: Vec<String>,
    wants_delimiter: bool,
    /// Where the first quote or bracket that is never closed stands.
    pub unclosed: Option<usize>,
    /// The text in which no character is syntax, in order, if it is wanted.
    inert: Option<Vec<Range<usize>>>,
}

impl<'t> Lexer<'t> {
    pub fn new(text: &'t str) -> Self {
        Self {
            text,
            at: 0,
            depth: 0,
            heredocs: Vec::new(),
            wants_delimiter: false,
            unclosed: None,
            inert: None,
        }
    }

    /// The text without what is quoted, commented out, or in a heredoc.
    pub fn code_of(text: &str) -> String {
        let mut lexer = Lexer::new(text);
        lexer.inert = Some(Vec::new());
        while lexer.next(true).is_some() {}
        let (mut code, mut from) = (String::new(), 0);
        for range in lexer.inert.into_iter().flatten() {
            code += &text[from..range.start];
            from = range.end;
        }
        code + &text[from..]
    }

    /// Where a command may start, `(` opens a subshell. Elsewhere it is part of a word.
    pub fn next(&mut self, at_command: bool) -> Option<Token<'t>> {
        let lead_start = self.at;
        self.skip_blanks();
        let (start, rest) = (self.at, self.rest());
        let mut parts = Vec::new();
        let starts_word = (rest.starts_with('(') && (!at_command || rest.starts_with("((")))
            || rest.starts_with("<(")
            || rest.starts_with(">(")
            || number_range(rest).is_some();
        let kind = if rest.is_empty() {
            return None;
        } else if rest.starts_with('\n') {
            self.at += 1;
            self.skip_heredocs();
            Kind::Newline
        } else if !starts_word
            && rest.starts_with(['&', '|', ';', '<', '>', '(', ')'])
            && let Some(operator) = OPERATORS.iter().find(|it| rest.starts_with(**it))
        {
            self.at += operator.len();
            self.wants_delimiter = matches!(*operator, "<<" | "<<-");
            Kind::Operator
        } else {
            let is_delimiter = std::mem::take(&mut self.wants_delimiter);
            self.word(&mut parts);
            if is_delimiter {
                self.heredocs
                    .push(self.text[start..self.at].replace(['\'', '"', '\\'], ""));
            }
            Kind::Word
        };
        for (_, range) in &mut parts {
            *range = range.start - start..range.end - start;
        }
        Some(Token {
            kind,
            lead: &self.text[lead_start..start],
            text: &self.text[start..self.at],
            parts,
        })
    }

    /// The next token's text, or nothing at the end.
    pub fn peek(&self, at_command: bool) -> &'t str {
        self.clone().next(at_command).map_or("", |token| token.text)
    }

    fn rest(&self) -> &'t str {
        &self.text[self.at..]
    }

    fn advance(&mut self) -> Option<char> {
        let letter = self.rest().chars().next()?;
        self.at += letter.len_utf8();
        Some(letter)
    }

    fn skip_inert(&mut self, length: usize) {
        if let Some(inert) = &mut self.inert {
            inert.push(self.at..self.at + length);
        }
        self.at += length;
    }

    fn never_closed(&mut self, opener: usize) {
        self.at = self.text.len();
        self.unclosed = Some(self.unclosed.map_or(opener, |other| other.min(opener)));
    }

    fn skip_blanks(&mut self) {
        loop {
            let rest = self.rest();
            match rest.as_bytes() {
                [b' ' | b'\t', ..] => self.at += 1,
                [b'\\', b'\n', ..] => self.at += 2,
                [b'#', ..] => self.skip_inert(rest.find('\n').unwrap_or(rest.len())),
                _ => return,
            }
        }
    }

    fn skip_heredocs(&mut self) {
        for delimiter in std::mem::take(&mut self.heredocs) {
            let mut length = 0;
            for line in self.rest().split_inclusive('\n') {
                length += line.len();
                if line.trim_start_matches('\t').trim_end() == delimiter {
                    break;
                }
            }
            self.skip_inert(length);
        }
    }

    fn word(&mut self, parts: &mut Vec<(Part, Range<usize>)>) {
        let word_start = self.at;
        loop {
            let (start, rest) = (self.at, self.rest());
            let so_far = &self.text[word_start..start];
            let part = match rest.as_bytes() {
                [b'<' | b'>', b'(', ..] => self.substitution(),
                [b'=', b'(', ..] if so_far.is_empty() => self.substitution(),
                [b'(', ..] if OPENERS.contains(&so_far) || so_far == "for" => return,
                [b'(', b')', ..] if !so_far.ends_with('=') => {
                    self.at += 2;
                    return parts.push((Part::Group, start..self.at));
                }
                [b'(', ..] => {
                    self.bracketed('(', ')');
                    Some(Part::Group)
                }
                [b'<', ..] if let Some(length) = number_range(rest) => {
                    self.at += length;
                    Some(Part::NumberRange)
                }
                []
                | [
                    b' ' | b'\t' | b'\n' | b'&' | b'|' | b';' | b'<' | b'>' | b')',
                    ..,
                ] => return,
                [b'"', ..] => {
                    self.double_quotes(parts);
                    None
                }
                _ => self.piece(false),
            };
            parts.extend(part.map(|part| (part, start..self.at)));
        }
    }

    /// Passes one character, or all of the quote or the expansion that it opens.
    fn piece(&mut self, in_double_quotes: bool) -> Option<Part> {
        let (start, rest) = (self.at, self.rest());
        match rest.as_bytes() {
            [b'$', b'(', b'(', ..] => {
                self.at += 1;
                self.bracketed('(', ')');
            }
            [b'$', b'(', ..] => return self.substitution(),
            [b'$', b'{', ..] => {
                self.at += 1;
                self.bracketed('{', '}');
                return Some(Part::Parameter);
            }
            [b'$', b'\'', ..] if !in_double_quotes => {
                self.at += 1;
                self.escaped_until('\'');
            }
            [b'$', ..] if let Some(length) = bare_parameter(rest) => {
                self.at += length;
                return Some(Part::Parameter);
            }
            [b'`', ..] => self.escaped_until('`'),
            [b'\'', ..] if !in_double_quotes => match rest[1..].find('\'') {
                Some(length) => self.skip_inert(length + 2),
                None => self.never_closed(start),
            },
            [b'"', ..] if !in_double_quotes => self.double_quotes(&mut Vec::new()),
            [b'\\', ..] => {
                let escaped = rest[1..].chars().next();
                self.skip_inert(1 + escaped.map_or(0, char::len_utf8));
            }
            _ => _ = self.advance(),
        }
        None
    }

    fn double_quotes(&mut self, parts: &mut Vec<(Part, Range<usize>)>) {
        let opener = self.at;
        self.at += 1;
        while let Some(plain) = self.rest().find(['"', '$', '`', '\\']) {
            self.skip_inert(plain);
            let start = self.at;
            if self.rest().starts_with('"') {
                return self.at += 1;
            }
            parts.extend(self.piece(true).map(|part| (part, start..self.at)));
        }
        self.never_closed(opener);
    }

    fn escaped_until(&mut self, closer: char) {
        let opener = self.at;
        self.at += 1;
        while let Some(letter) = self.advance() {
            if letter == closer {
                return;
            } else if letter == '\\' {
                self.advance();
            }
        }
        self.never_closed(opener);
    }

    fn bracketed(&mut self, open: char, close: char) {
        self.nested(|lexer| {
            let mut level = 0;
            while let Some(letter) = lexer.rest().chars().next() {
                level += i32::from(letter == open) - i32::from(letter == close);
                lexer.piece(false);
                if level == 0 {
                    return true;
                }
            }
            false
        });
    }

    fn substitution(&mut self) -> Option<Part> {
        self.at += 1;
        let outer_heredocs = std::mem::take(&mut self.heredocs);
        self.nested(|lexer| {
            lexer.at += 1;
            // A pattern of a `case` ends with a parenthesis that nothing has opened.
            let (mut subshells, mut cases, mut at_command) = (0, 0, true);
            while let Some(token) = lexer.next(true) {
                match token.text {
                    "(" => subshells += 1,
                    ")" if subshells > 0 => subshells -= 1,
                    ")" if cases == 0 => return true,
                    "case" if at_command => cases += 1,
                    "esac" if cases > 0 => cases -= 1,
                    _ => {}
                }
                at_command = token.kind != Kind::Word || OPENERS.contains(&token.text);
            }
            false
        });
        self.heredocs = outer_heredocs;
        Some(Part::Substitution)
    }

    /// `pass` says whether it has found the end of the construct that opens here.
    fn nested(&mut self, pass: impl FnOnce(&mut Self) -> bool) {
        let opener = self.at;
        self.depth += 1;
        if self.depth > limits::NESTING || !pass(self) {
            self.never_closed(opener);
        }
        self.depth -= 1;
    }
}

/// The length of the `<1-9>` or `<->` that `text` starts with.
fn number_range(text: &str) -> Option<usize> {
    let is_digit = |letter: char| letter.is_ascii_digit();
    let rest = text.strip_prefix('<')?.trim_start_matches(is_digit);
    let rest = rest.strip_prefix('-')?.trim_start_matches(is_digit);
    Some(text.len() - rest.strip_prefix('>')?.len())
}

/// The length of the parameter without braces that `text` starts with, as zsh reads it.
fn bare_parameter(text: &str) -> Option<usize> {
    let is_in_name = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    let named = text[1..].strip_prefix(['=', '~', '^', '#', '+']);
    let name = named
        .filter(|name| name.starts_with(is_in_name))
        .unwrap_or(&text[1..]);
    let mut rest = name.trim_start_matches(is_in_name);
    if rest.len() == name.len() {
        rest = name.strip_prefix(['@', '*'])?;
    }
    let is_in_subscript = |letter: char| is_in_name(letter) || "-+,$#@*()".contains(letter);
    while let Some(inside) = rest.strip_prefix('[')
        && let Some(after) = inside.trim_start_matches(is_in_subscript).strip_prefix(']')
    {
        rest = after;
    }
    while let Some(modifier) = rest.strip_prefix(':') {
        rest = if let Some(after) =
            modifier.strip_prefix(['a', 'A', 'e', 'h', 'l', 'P', 'q', 'Q', 'r', 't', 'u'])
        {
            after
        } else if let Some(mut after) = modifier.trim_start_matches('g').strip_prefix("s/") {
            for _ in 0..2 {
                after =
                    after.trim_start_matches(|letter| is_in_name(letter) || ".-".contains(letter));
                after = after.strip_prefix('/').unwrap_or(after);
            }
            after
        } else {
            break;
        };
    }
    Some(text.len() - rest.len())
}
