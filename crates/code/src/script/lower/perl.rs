//! Perl as one-liners use it. Only perl can parse Perl, so this reads what it knows and steps over the rest.

mod tokens;

use std::ops::Range;

use tokens::{Token, name_length, tokens};

use super::unescape;
use crate::script::form::{Form, Node, Pattern};

const MAX_DEPTH: usize = 100;
/// From the loosest binding to the tightest.
const OPERATORS: &[&[&str]] = &[
    &["or"],
    &["and"],
    &["=", ".="],
    &["||", "//"],
    &["&&"],
    &["eq", "ne", "==", "!=", "<", ">", "=~", "!~"],
    &["."],
];
const ARGUMENT_LEVEL: usize = 2;
const MODIFIERS: &[&str] = &["if", "unless", "while", "until", "for", "foreach"];

pub fn program(source: &str) -> Node {
    let mut parser = Parser {
        tokens: tokens(source),
        next: 0,
        depth: 0,
    };
    let mut statements = Vec::new();
    while parser.peek().is_some() {
        statements.push(parser.block_rest());
    }
    Form::Block(statements).at(0..source.len())
}

struct Parser<'a> {
    tokens: Vec<(Token<'a>, Range<usize>)>,
    next: usize,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn peek(&self) -> Option<Token<'a>> {
        self.tokens.get(self.next).map(|(token, _)| *token)
    }

    fn sees(&self, spellings: &[&str]) -> Option<&'a str> {
        match self.peek()? {
            Token::Mark(text) | Token::Word(text) => spellings.contains(&text).then_some(text),
            _ => None,
        }
    }

    fn take(&mut self, spellings: &[&str]) -> Option<&'a str> {
        self.sees(spellings).inspect(|_| self.next += 1)
    }

    /// `form` over the tokens from `first` on.
    fn since(&self, first: usize, form: Form) -> Node {
        let read = self.tokens.get(first..self.next).unwrap_or_default();
        form.at(read
            .first()
            .zip(read.last())
            .map_or(0..0, |(first, last)| first.1.start..last.1.end))
    }

    /// The statements up to a closing brace.
    fn block_rest(&mut self) -> Node {
        let (first, mut statements) = (self.next, Vec::new());
        while self.peek().is_some() && self.take(&["}"]).is_none() {
            let start = self.next;
            statements.push(self.statement());
            self.next = self.next.max(start + 1);
        }
        self.since(first, Form::Block(statements))
    }

    fn statement(&mut self) -> Node {
        let first = self.next;
        let form = match self.take(&[
            "if", "elsif", "unless", "while", "until", "for", "foreach", "use", "else",
        ]) {
            Some("use") => {
                while self.peek().is_some() && self.take(&[";"]).is_none() {
                    self.next += 1;
                }
                Form::Truth(None)
            }
            Some("else") => Form::maybe(self.term()),
            Some(keyword) => {
                self.take(&["my"]);
                let variable = if let Some(Token::Variable(name)) = self.peek() {
                    Some(name)
                } else {
                    None
                };
                self.next += usize::from(variable.is_some());
                controlled(keyword, variable, self.term(), self.term())
            }
            None => {
                let body = self.expression(0);
                if self.next > first
                    && matches!(self.tokens[self.next - 1].0, Token::Mark(";" | "}"))
                {
                    return body;
                }
                match self.take(MODIFIERS) {
                    Some(keyword) => {
                        let head = grouped(self.list());
                        controlled(keyword, None, self.since(first, head), body)
                    }
                    None => return body,
                }
            }
        };
        self.since(first, form)
    }

    fn expression(&mut self, level: usize) -> Node {
        let Some(operators) = OPERATORS.get(level) else {
            return self.term();
        };
        let first = self.next;
        let mut left = self.expression(level + 1);
        while let Some(operator) = self.take(operators) {
            let right = self.expression(level + 1);
            let form = match operator {
                "=" => Form::assign(pattern(&left), right),
                ".=" => Form::assign(
                    pattern(&left),
                    self.since(first, Form::Join(vec![left, right])),
                ),
                "." => Form::Join(vec![left, right]),
                _ => Form::binary(left, operator, right),
            };
            left = self.since(first, form);
        }
        left
    }

    /// Perl flattens the lists inside a list.
    fn list(&mut self) -> Vec<Node> {
        let mut items = Vec::new();
        while self.peek().is_some()
            && self
                .sees(&[";", ")", "]", "}", "or", "and"])
                .or(self.sees(MODIFIERS))
                .is_none()
        {
            let item = self.expression(ARGUMENT_LEVEL);
            let span = item.span.clone();
            items.push(Form::Spread(item.into()).at(span));
            self.take(&[",", "=>"]);
        }
        items
    }

    fn bracketed(&mut self, close: &str) -> Vec<Node> {
        let mut items = self.list();
        while self.peek().is_some() && self.take(&[close]).is_none() && self.sees(&["}"]).is_none()
        {
            self.next += 1;
            items.extend(self.list());
        }
        items
    }

    fn term(&mut self) -> Node {
        let (first, token) = (self.next, self.peek());
        self.next += 1;
        self.depth += 1;
        let form = match if self.depth < MAX_DEPTH { token } else { None } {
            Some(Token::Variable(name)) => self.variable(name),
            Some(Token::Quote(operator, text)) => {
                quoted(operator, text, self.since(first, Form::Leave).span)
            }
            Some(Token::Word(word)) => self.word(word),
            Some(Token::Mark("(")) => grouped(self.bracketed(")")),
            Some(Token::Mark("[")) => Form::List(self.bracketed("]")),
            Some(Token::Mark("{")) => self.block_rest().form,
            Some(Token::Mark("}")) => {
                self.next -= 1;
                Form::Truth(None)
            }
            Some(Token::Mark("!")) => Form::Not(self.term().into()),
            // A file test such as `-e`.
            Some(Token::Mark("-")) => Form::Other(vec![self.term()]),
            _ => Form::Other(Vec::new()),
        };
        self.depth -= 1;
        self.next = self.next.min(self.tokens.len());
        self.since(first, form)
    }

    fn variable(&mut self, name: &str) -> Form {
        let first = self.next - 1;
        let Some(open) = self.take(&["[", "{"]) else {
            return Form::Name(name.into());
        };
        let key = match self.peek() {
            Some(Token::Word(key) | Token::Quote(_, key)) => Form::Text(key.into()),
            _ => Form::Other(Vec::new()),
        };
        self.bracketed(if open == "[" { "]" } else { "}" });
        element(open, &name[1..], key, &self.since(first, Form::Leave).span)
    }

    fn word(&mut self, word: &'a str) -> Form {
        let first = self.next - 1;
        match word {
            "my" | "our" | "local" | "do" | "BEGIN" | "END" => return self.term().form,
            "not" => return Form::Not(self.expression(ARGUMENT_LEVEL).into()),
            "next" | "last" => return Form::Leave,
            "shift" => return Form::Other(Vec::new()),
            "sub" => {
                let name = if let Some(Token::Word(name)) = self.peek() {
                    name
                } else {
                    ""
                };
                self.next += usize::from(!name.is_empty());
                let function = Form::function(Vec::new(), self.term());
                return Form::assign(Pattern::Name(name.into()), self.since(first, function));
            }
            _ if word.starts_with(|first: char| first.is_ascii_digit())
                || self.sees(&["=>"]).is_some() =>
            {
                return Form::Text(word.into());
            }
            _ if !word.contains(|letter: char| letter.is_ascii_lowercase()) => {
                return Form::Name(word.into());
            }
            _ => {}
        }
        let is_bracketed = self.take(&["("]).is_some();
        let handle = self.printed_handle(word);
        let mut arguments = if is_bracketed {
            self.bracketed(")")
        } else {
            self.list()
        };
        let here = |form: Form| self.since(first, form);
        match (word, handle) {
            (_, Some(handle)) => {
                here(Form::Name(handle.into())).method("write", vec![here(Form::Join(arguments))])
            }
            ("open", _) if arguments.len() > 1 => opened(&arguments, here(Form::Leave).span),
            _ => {
                if arguments.is_empty() {
                    arguments.push(here(Form::Name("$_".into())));
                }
                Form::Call(here(Form::Name(word.into())).into(), arguments)
            }
        }
    }

    /// In `print $out "text"`, no comma follows the handle.
    fn printed_handle(&mut self, function: &str) -> Option<&'a str> {
        let handle = match (self.peek()?, self.tokens.get(self.next + 1)?.0) {
            (Token::Variable(name), Token::Variable(_) | Token::Quote(..)) => name,
            (Token::Word(name), Token::Variable(_) | Token::Quote(..))
                if name.to_uppercase() == name =>
            {
                name
            }
            _ => return None,
        };
        matches!(function, "print" | "say" | "printf").then(|| self.next += 1)?;
        (!handle.starts_with("STD")).then_some(handle)
    }
}

/// Items in brackets are a list, and one item is itself.
fn grouped(items: Vec<Node>) -> Form {
    if items.len() == 1 {
        Form::Block(items)
    } else {
        Form::List(items)
    }
}

fn controlled(keyword: &str, variable: Option<&str>, head: Node, body: Node) -> Form {
    let span = head.span.clone();
    match keyword {
        "if" | "elsif" => Form::branch(head, body, None),
        "unless" => Form::branch(Form::Not(head.into()).at(span), body, None),
        _ => {
            let items = Form::List(vec![Form::Spread(head.into()).at(span.clone())]).at(span);
            Form::Each {
                target: Pattern::Name(variable.unwrap_or("$_").into()),
                items: items.into(),
                body: body.into(),
            }
        }
    }
}

fn pattern(node: &Node) -> Pattern {
    match &node.form {
        Form::Name(name) => Pattern::Name(name.clone()),
        Form::Spread(inner) => pattern(inner),
        Form::List(items) | Form::Block(items) => {
            Pattern::Items(items.iter().map(pattern).collect())
        }
        _ => Pattern::Ignored,
    }
}

/// `open HANDLE, '>', PATH`, or with the mode at the start of the path.
fn opened(arguments: &[Node], span: Range<usize>) -> Form {
    let mut pieces = match &arguments[1].form {
        Form::Spread(inner) if let Form::Join(pieces) = &inner.form => pieces.clone(),
        _ => vec![arguments[1].clone()],
    };
    let mut mode = "r";
    if let Some(Node {
        form: Form::Text(start),
        ..
    }) = pieces.first_mut()
    {
        mode = if start.starts_with(">>") {
            "a"
        } else if start.starts_with(['>']) || start.starts_with("+>") {
            "w"
        } else {
            "r"
        };
        *start = start.trim_start_matches(['<', '>', '+', ' ']).into();
    }
    let path = arguments
        .get(2)
        .cloned()
        .unwrap_or(Form::Join(pieces).at(span.clone()));
    let call = Form::Call(
        Form::Module("open".into()).at(span.clone()).into(),
        vec![path, Form::Text(mode.into()).at(span.clone())],
    );
    Form::assign(pattern(&arguments[0]), call.at(span))
}

fn element(open: &str, name: &str, key: Form, span: &Range<usize>) -> Form {
    let whole = format!("{}{name}", if open == "[" { '@' } else { '%' });
    Form::Index(
        Form::Name(whole).at(span.clone()).into(),
        key.at(span.clone()).into(),
    )
}

fn quoted(operator: &str, text: &str, span: Range<usize>) -> Form {
    let here = |form: Form| form.at(span.clone());
    let call = |name: &str| {
        Form::Call(
            here(Form::Module(name.into())).into(),
            vec![here(interpolated(text, &span))],
        )
    };
    let handle = text.strip_prefix('$').unwrap_or(text);
    match operator {
        "q" => Form::Join(vec![here(Form::Text(text.replace("\\'", "'")))]),
        "qq" => interpolated(text, &span),
        "qw" => Form::List(
            text.split_whitespace()
                .map(|word| here(Form::Text(word.into())))
                .collect(),
        ),
        "qx" => call("`"),
        "<" if name_length(handle) == handle.len() => {
            here(Form::Name(text.into())).method("read", Vec::new())
        }
        "<" => call("glob"),
        _ => Form::Other(Vec::new()),
    }
}

fn interpolated(mut text: &str, span: &Range<usize>) -> Form {
    let (mut pieces, mut plain) = (Vec::new(), String::new());
    while let Some(letter) = text.chars().next() {
        text = &text[letter.len_utf8()..];
        let (name, rest) = text
            .strip_prefix('{')
            .and_then(|it| it.split_once('}'))
            .unwrap_or(text.split_at(name_length(text)));
        if letter == '\\' {
            let mut rest = text.chars();
            plain.extend(rest.next().map(unescape));
            text = rest.as_str();
        } else if letter == '$' && !name.is_empty() {
            let subscript = rest
                .strip_prefix(['{', '['])
                .and_then(|inner| inner.split_once(['}', ']']));
            let value = match subscript {
                Some((key, _)) => element(
                    &rest[..1],
                    name,
                    Form::Text(key.trim_matches('\'').into()),
                    span,
                ),
                None => Form::Name(format!("${name}")),
            };
            pieces.extend([Form::Text(std::mem::take(&mut plain)), value]);
            text = subscript.map_or(rest, |(_, after)| after);
        } else {
            plain.push(letter);
        }
    }
    Form::Join(
        pieces
            .into_iter()
            .chain([Form::Text(plain)])
            .map(|form| form.at(span.clone()))
            .collect(),
    )
}
