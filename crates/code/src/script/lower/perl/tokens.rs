//! Splits a Perl one-liner into tokens. Heredocs and formats are not read.

use std::ops::Range;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Token<'a> {
    /// With its sigil.
    Variable(&'a str),
    Word(&'a str),
    Mark(&'a str),
    /// The operator that it is or stands for (`q`, `qq`, `qw`, `qx`, `m`, `<`), and the text inside.
    Quote(&'a str, &'a str),
}

const LONG_MARKS: &[&str] = &[
    "=>", "->", "==", "!=", "=~", "!~", "&&", "||", "//", ".=", "..", "<<", "<=", ">=",
];

pub fn tokens(source: &str) -> Vec<(Token<'_>, Range<usize>)> {
    let mut tokens: Vec<(Token, Range<usize>)> = Vec::new();
    let mut rest = source.trim_start();
    while !rest.is_empty() {
        if rest.starts_with('#') {
            rest = rest
                .split_once('\n')
                .map_or("", |(_, next)| next)
                .trim_start();
            continue;
        }
        let after_value = matches!(
            tokens.last(),
            Some((
                Token::Variable(_) | Token::Quote(..) | Token::Mark(")" | "]"),
                _
            ))
        );
        let (token, next) = token(rest, after_value);
        tokens.push((token, source.len() - rest.len()..source.len() - next.len()));
        rest = next.trim_start();
    }
    tokens
}

pub fn name_length(text: &str) -> usize {
    let mut rest =
        text.trim_start_matches(|letter: char| letter.is_ascii_alphanumeric() || letter == '_');
    while let Some(next) = rest.strip_prefix("::")
        && rest.len() < text.len()
    {
        rest =
            next.trim_start_matches(|letter: char| letter.is_ascii_alphanumeric() || letter == '_');
    }
    text.len() - rest.len()
}

fn token(text: &str, after_value: bool) -> (Token<'_>, &str) {
    let quote = |operator, text| {
        let (inside, rest) = delimited(text);
        (Token::Quote(operator, inside), rest)
    };
    let (word, after_word) = text.split_at(name_length(text));
    let is_quoting =
        after_word.starts_with(|next: char| next.is_ascii_punctuation() && !"=,;)}".contains(next));
    let pattern = |rest: &'_ str| {
        rest.len()
            - rest
                .trim_start_matches(|flag: char| flag.is_ascii_lowercase())
                .len()
    };
    match (word, text.as_bytes()[0]) {
        ("q" | "qq" | "qw" | "qx", _) if is_quoting => quote(word, after_word),
        ("m" | "qr" | "s" | "tr" | "y", _) | ("", b'/')
            if if word.is_empty() {
                !after_value
            } else {
                is_quoting
            } =>
        {
            let mut rest = delimited(after_word).1;
            if matches!(word, "s" | "tr" | "y") && !rest.is_empty() {
                // The closing mark also opens the replacement, unless the marks are brackets.
                let reopened = &text[text.len() - rest.len() - 1..];
                rest = delimited(if after_word.starts_with(['(', '[', '{', '<']) {
                    rest.trim_start()
                } else {
                    reopened
                })
                .1;
            }
            (Token::Quote("m", ""), &rest[pattern(rest)..])
        }
        ("", b'\'') => quote("q", text),
        ("", b'"') => quote("qq", text),
        ("", b'`') => quote("qx", text),
        ("", b'<') if !after_value && !text.starts_with("<<") => quote("<", text),
        ("", b'$' | b'@' | b'%') if name_length(&text[1..]) > 0 => {
            let (variable, rest) = text.split_at(1 + name_length(&text[1..]));
            (Token::Variable(variable), rest)
        }
        ("", first) => {
            let is_long = LONG_MARKS.iter().any(|mark| text.starts_with(mark))
                || (first == b'$' && !text.starts_with("${"));
            let (mark, rest) = text.split_at(text.ceil_char_boundary(if is_long { 2 } else { 1 }));
            (
                if first == b'$' {
                    Token::Variable(mark)
                } else {
                    Token::Mark(mark)
                },
                rest,
            )
        }
        _ => (Token::Word(word), after_word),
    }
}

/// What is inside the delimiter that `text` starts with, and what follows its end.
fn delimited(text: &str) -> (&str, &str) {
    let Some(open) = text.bytes().next().filter(u8::is_ascii) else {
        return ("", "");
    };
    let close = b"([{<"
        .iter()
        .position(|&bracket| bracket == open)
        .map_or(open, |index| b")]}>"[index]);
    let (mut depth, mut escaped) = (1, false);
    for (at, byte) in text.bytes().enumerate().skip(1) {
        if !escaped && (byte == close || byte == open) {
            depth += if byte == close { -1 } else { 1 };
        }
        if depth == 0 {
            return (&text[1..at], &text[at + 1..]);
        }
        escaped = !escaped && byte == b'\\';
    }
    (&text[1..], "")
}
