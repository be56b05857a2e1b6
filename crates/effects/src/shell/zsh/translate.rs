//! Rewrites zsh's commands as bash's. Text that means the same in both comes through as it is.
//!
//! | zsh | bash |
//! |---|---|
//! | `for f (a b) rm $f`, `foreach f (a b) … end` | `for f in a b; do rm $f; done` |
//! | `if [[ … ]] { … } else { … }`, and so `while` | `if [[ … ]]; then …; else …; fi` |
//! | `repeat 3 step` | a loop |
//! | `{ a } always { b }` | `{ a; }; { b; }` |
//! | `() { … } x` | a function, and a call of it |
//! | `>!`, `&!`, `=(…)`, `=rm` | `>\|`, `&`, `<(…)`, `rm` |

use super::shield;
use crate::limits;
use crate::shell::command::is_name;
use crate::shell::lexer::{Kind, Lexer, Part, Token};

const ANONYMOUS: &str = "anonymous_function";

pub fn translate(text: &str) -> String {
    translate_at(text, 0)
}

fn translate_at(text: &str, depth: usize) -> String {
    let mut translator = Translator {
        lexer: Lexer::new(text),
        bash: String::with_capacity(text.len()),
        open: Vec::new(),
        position: Position::Command,
        depth,
    };
    while let Some(token) = translator.lexer.next(translator.position.takes_subshell()) {
        match token.kind {
            Kind::Word => translator.word(&token),
            Kind::Operator | Kind::Newline => translator.operator(&token),
        }
    }
    translator.end_short_bodies();
    translator.bash
}

/// A construct that has begun and not yet ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Open {
    Subshell,
    Case,
    /// The condition of an `if` or a loop.
    Condition(Compound),
    /// A body that its own keyword ends, as in bash.
    Body,
    /// A body that ends with its first command.
    ShortBody(Compound),
    BracedBody(Compound),
    /// A body that `end` ends.
    Foreach,
    Braces,
    AnonymousFunction,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Compound {
    If,
    Loop,
}

impl Compound {
    fn opener(self) -> &'static str {
        match self {
            Self::If => "then",
            Self::Loop => "do",
        }
    }

    fn closer(self) -> &'static str {
        match self {
            Self::If => "fi",
            Self::Loop => "done",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Position {
    Command,
    /// After `&&`, `||` or `|`, where a line break ends nothing.
    Continuation,
    Argument,
    /// After `]]`, `))`, `)` or `}`, where a body may follow with no separator.
    AfterCompound,
    /// Between `[[` and `]]`.
    Test,
    /// Before an arm of a `case`.
    Pattern,
}

impl Position {
    fn starts_command(self) -> bool {
        matches!(self, Self::Command | Self::Continuation)
    }

    fn takes_subshell(self) -> bool {
        !matches!(self, Self::Argument | Self::Test)
    }
}

struct Translator<'t> {
    lexer: Lexer<'t>,
    bash: String,
    open: Vec<Open>,
    position: Position,
    depth: usize,
}

impl Translator<'_> {
    fn operator(&mut self, token: &Token) {
        let text = match token.text {
            ">!" => ">|",
            ">>!" | ">>|" => ">>",
            "&>!" | "&>|" | ">&!" | ">&|" => "&>",
            "&>>!" | "&>>|" | ">>&" | ">>&!" | ">>&|" => "&>>",
            "&!" | "&|" => "&",
            ";|" => ";;&",
            text => text,
        };
        self.position = match (self.position, text) {
            (Position::Pattern, ")") => Position::Command,
            (Position::Test | Position::Pattern, _) => self.position,
            (Position::Continuation, _) if token.kind == Kind::Newline => self.position,
            _ if token.is_redirect() => Position::Argument,
            (_, "&&" | "||" | "|" | "|&") => Position::Continuation,
            (_, "(") if self.lexer.peek(true) == ")" => {
                self.lexer.next(true);
                return self.anonymous_function();
            }
            (_, "(") => {
                self.open.push(Open::Subshell);
                Position::Command
            }
            (_, ")") => {
                self.end_short_bodies();
                self.open.pop_if(|open| *open == Open::Subshell);
                Position::AfterCompound
            }
            _ => {
                self.end_short_bodies();
                if matches!(text, ";;" | ";&" | ";;&") {
                    Position::Pattern
                } else {
                    Position::Command
                }
            }
        };
        self.bash.extend([token.lead, text]);
    }

    fn word(&mut self, token: &Token) {
        match (self.position, token.text) {
            (Position::Test, "]]") => self.copy(token, Position::AfterCompound),
            (Position::Pattern, "esac") => self.close_body(token),
            (Position::Test | Position::Pattern, _) => self.plain_word(token, self.position),
            (_, "}") if self.is_in_braces() => self.close_braces(token.lead),
            (Position::Argument, "()") => self.copy(token, Position::Command),
            (Position::Argument, _) => self.argument(token),
            (Position::AfterCompound, text)
                if !is_keyword(text) && !text.starts_with(char::is_numeric) =>
            {
                match self.open.last() {
                    Some(&Open::Condition(compound)) => {
                        self.open.pop();
                        self.bash += ";";
                        self.open_body(compound, token.text);
                        if token.text != "{" {
                            self.command_word(token);
                        }
                    }
                    _ => self.argument(token),
                }
            }
            _ => self.command_word(token),
        }
    }

    fn command_word(&mut self, token: &Token) {
        match token.text {
            "if" => self.begin(token, Open::Condition(Compound::If)),
            "while" | "until" => self.begin(token, Open::Condition(Compound::Loop)),
            "then" | "do" => {
                self.open.pop_if(|open| matches!(open, Open::Condition(_)));
                self.separate();
                self.begin(token, Open::Body);
            }
            "elif" => {
                self.open.pop();
                self.begin(token, Open::Condition(Compound::If));
            }
            "else" | "!" | "time" => self.copy(token, Position::Command),
            "fi" | "done" | "esac" => self.close_body(token),
            "end" if self.open.last() == Some(&Open::Foreach) => {
                self.bash += token.lead;
                self.close_with("done");
            }
            "{" => self.begin(token, Open::Braces),
            "[[" => self.copy(token, Position::Test),
            "for" | "foreach" | "select" => self.for_loop(token),
            "repeat" => {
                self.lexer.next(false);
                self.bash += " for _ in 1 2;";
                self.loop_body();
            }
            "case" => {
                self.begin(token, Open::Case);
                for _ in ["the subject", "in"] {
                    if let Some(word) = self.lexer.next(false) {
                        self.plain_word(&word, Position::Pattern);
                    }
                }
            }
            "function" if self.lexer.peek(false) == "{" => self.anonymous_function(),
            "function" => {
                self.copy(token, Position::Command);
                if let Some(name) = self.lexer.next(false) {
                    self.copy(&name, Position::Command);
                }
                if self.lexer.peek(false) == "()" {
                    self.lexer.next(false);
                }
            }
            text if text.starts_with("((") => self.copy(token, Position::AfterCompound),
            text if text.ends_with("()") && !text.contains(['=', '$']) => {
                self.copy(token, Position::Command)
            }
            text if text.starts_with('{')
                && !text.contains(',')
                && !text.contains(['>', '<'])
                && token.parts.is_empty() =>
            {
                self.bash.extend([token.lead, "{ "]);
                self.open.push(Open::Braces);
                self.argument(&Token {
                    text: &text[1..],
                    ..token.clone()
                });
            }
            text if text.strip_prefix('=').is_some_and(is_name) => self.copy(
                &Token {
                    text: &text[1..],
                    ..token.clone()
                },
                Position::Argument,
            ),
            _ => self.argument(token),
        }
    }

    /// A closing brace needs no blank before it.
    fn argument(&mut self, token: &Token) {
        let count = |brace| token.text.matches(brace).count();
        match token.text.strip_suffix('}') {
            Some(text)
                if count('}') > count('{') && !text.ends_with('\\') && self.is_in_braces() =>
            {
                self.plain_word(
                    &Token {
                        text,
                        ..token.clone()
                    },
                    Position::Argument,
                );
                self.close_braces(" ");
            }
            _ => self.plain_word(token, Position::Argument),
        }
    }

    fn for_loop(&mut self, keyword: &Token) {
        self.bash.extend([
            keyword.lead,
            if keyword.text == "select" {
                "select"
            } else {
                "for"
            },
        ]);
        let mut names = Vec::new();
        while is_name(self.lexer.peek(false))
            && (names.is_empty() || !matches!(self.lexer.peek(false), "in" | "do"))
        {
            names.extend(self.lexer.next(false).map(|name| name.text));
        }
        self.bash.extend([" ", names.first().unwrap_or(&"")]);
        let next = self.lexer.peek(false);
        if next.starts_with("((") {
            self.bash += next;
            self.lexer.next(false);
        } else if let Some(items) = next.strip_prefix('(').and_then(|it| it.strip_suffix(')')) {
            self.bash += " in ";
            self.bash += &translate_words(items, self.depth).replace('\n', " ");
            self.lexer.next(false);
        } else if next == "in" {
            while !matches!(self.lexer.peek(false).as_bytes(), [] | [b';' | b'\n', ..]) {
                if let Some(item) = self.lexer.next(false) {
                    self.plain_word(&item, Position::Argument);
                }
            }
        }
        self.bash += ";";
        if keyword.text == "foreach" {
            self.skip_separators();
            self.bash += " do ";
            self.open.push(Open::Foreach);
            self.position = Position::Command;
        } else {
            self.loop_body();
        }
        // Several names take the items in turn. Here each of them gets every item.
        for name in names.iter().skip(1) {
            self.bash += &format!(" {name}=${}; ", names[0]);
            self.skip_separators();
        }
    }

    fn loop_body(&mut self) {
        self.skip_separators();
        let next = self.lexer.peek(true);
        if matches!(next, "do" | "{") {
            self.lexer.next(true);
        }
        self.open_body(Compound::Loop, next);
    }

    /// `first` is the word that follows the condition.
    fn open_body(&mut self, compound: Compound, first: &str) {
        self.bash.extend([" ", compound.opener(), " "]);
        self.open.push(match first {
            "do" => Open::Body,
            "{" => Open::BracedBody(compound),
            _ => Open::ShortBody(compound),
        });
        self.position = Position::Command;
    }

    fn anonymous_function(&mut self) {
        self.skip_separators();
        self.lexer.next(true);
        self.bash.extend([" ", ANONYMOUS, "() { "]);
        self.open.push(Open::AnonymousFunction);
        self.position = Position::Command;
    }

    fn is_in_braces(&self) -> bool {
        let mut enclosing = self
            .open
            .iter()
            .filter(|open| !matches!(open, Open::ShortBody(_)));
        matches!(
            enclosing.next_back(),
            Some(Open::Braces | Open::BracedBody(_) | Open::AnonymousFunction)
        )
    }

    fn close_braces(&mut self, lead: &str) {
        self.end_short_bodies();
        self.bash += lead;
        match (self.open.last().copied(), self.lexer.peek(true)) {
            (Some(Open::BracedBody(Compound::If)), next @ ("else" | "elif")) => {
                self.lexer.next(true);
                self.separate();
                self.bash.extend([next, " "]);
                self.position = Position::Command;
                self.open.pop();
                self.open.push(match (next, self.lexer.peek(true)) {
                    ("elif", _) => Open::Condition(Compound::If),
                    (_, "{") => {
                        self.lexer.next(true);
                        Open::BracedBody(Compound::If)
                    }
                    _ => Open::Body,
                });
            }
            (Some(Open::BracedBody(compound)), _) => self.close_with(compound.closer()),
            (Some(Open::AnonymousFunction), _) => {
                self.close_with("}; ");
                self.bash += ANONYMOUS;
                self.position = Position::Argument;
            }
            (_, "always") => {
                self.lexer.next(true);
                self.close_with("};");
                self.position = Position::Command;
            }
            _ => self.close_with("}"),
        }
    }

    fn end_short_bodies(&mut self) {
        while let Some(&Open::ShortBody(compound)) = self.open.last() {
            self.close_with(compound.closer());
        }
    }

    fn close_with(&mut self, closer: &str) {
        self.separate();
        self.bash += closer;
        self.open.pop();
        self.position = Position::AfterCompound;
    }

    fn close_body(&mut self, token: &Token) {
        self.open.pop();
        self.copy(token, Position::AfterCompound);
    }

    /// bash wants a separator before a keyword.
    fn separate(&mut self) {
        if !self.position.starts_command() {
            self.bash += "; ";
        }
    }

    fn skip_separators(&mut self) {
        while matches!(self.lexer.peek(true), ";" | "\n") {
            self.lexer.next(true);
        }
    }

    fn begin(&mut self, token: &Token, open: Open) {
        self.open.push(open);
        self.copy(token, Position::Command);
    }

    fn copy(&mut self, token: &Token, next: Position) {
        self.bash.extend([token.lead, token.text]);
        self.position = next;
    }

    fn plain_word(&mut self, token: &Token, next: Position) {
        self.bash += token.lead;
        translate_word(token, self.depth, &mut self.bash);
        self.position = next;
    }
}

fn is_keyword(word: &str) -> bool {
    matches!(
        word,
        "then" | "do" | "else" | "elif" | "fi" | "done" | "esac" | "end"
    )
}

fn translate_words(text: &str, depth: usize) -> String {
    let (mut lexer, mut bash) = (Lexer::new(text), String::new());
    while let Some(token) = lexer.next(false) {
        bash += token.lead;
        translate_word(&token, depth + 1, &mut bash);
    }
    bash
}

fn translate_word(word: &Token, depth: usize, bash: &mut String) {
    let mut from = 0;
    for (part, range) in &word.parts {
        let Some(whole) = word.text.get(range.clone()) else {
            continue;
        };
        let before = &word.text[..range.start];
        *bash += &before[from..];
        from = range.end;
        let inside = whole
            .split_once('(')
            .and_then(|(_, it)| it.strip_suffix(')'));
        let is_array = before
            .strip_suffix('=')
            .is_some_and(|name| is_name(name.trim_end_matches('+')));
        match (part, inside) {
            _ if depth > limits::NESTING => *bash += whole,
            (Part::Substitution, Some(inside)) => {
                let sign = whole[..1].replace('=', "<");
                *bash += &format!("{sign}({})", translate_at(inside, depth + 1));
            }
            (Part::Group, Some(inside)) if is_array => {
                *bash += &format!("({})", translate_words(inside, depth));
            }
            (Part::Group, Some(_)) => *bash += &shield(whole),
            (Part::Parameter, _) if !is_bash_parameter(whole) => *bash += &shield(whole),
            (Part::NumberRange, _) => *bash += "[0-9]*",
            _ => *bash += whole,
        }
    }
    *bash += &word.text[from..];
}

/// Whether bash reads a parameter the same way, but for the splitting of its value.
fn is_bash_parameter(parameter: &str) -> bool {
    let Some(inside) = parameter.strip_prefix("${") else {
        return !parameter.contains(['=', '~', '^', '#', '+', '[', ':']);
    };
    let named =
        inside.trim_start_matches(|letter: char| letter.is_ascii_alphanumeric() || letter == '_');
    let rest = match inside.as_bytes() {
        _ if named.len() < inside.len() => named,
        [b'$', b'{' | b'(', ..] => return false,
        [b'@' | b'*' | b'?' | b'$' | b'!', ..] | [b'#', b'}'] => &inside[1..],
        _ => return false,
    };
    let rest = rest.trim_start_matches("[@]").trim_start_matches("[*]");
    match rest.as_bytes() {
        [b'[', ..] => false,
        [b':', next, ..] => !next.is_ascii_alphabetic() && !b"#|*^&".contains(next),
        _ => true,
    }
}
