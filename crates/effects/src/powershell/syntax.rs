//! The way into the PowerShell parser.

use std::borrow::Cow;
use std::rc::Rc;

use poshtree::v2::{Node, TokenKind, lex, parse_tokens};

use super::modes;
use crate::limits;

pub struct Script {
    pub source: Rc<str>,
    /// After an error, what the parser could recover.
    pub tree: Node,
    /// Where the first error is, if the fault may be the parser's.
    pub error_at: Option<usize>,
}

/// Fails with the name of the limit that the text is past.
pub fn parse(text: &str) -> Result<Script, String> {
    if text.len() > limits::COMMAND_BYTES {
        return Err(format!("{} MiB for a command", limits::COMMAND_BYTES >> 20));
    }
    // The lexer recurses for each `$(` in a string, before any token can be counted.
    if parenthesis_depth(text) > limits::NESTING {
        return Err(limits::nesting());
    }
    let source: Rc<str> = with_plain_quotes(text).into();
    let lexed = lex(&source);
    let tokens = modes::apply(&source, lexed.tokens)?;
    let parsed = parse_tokens(&source, tokens);
    // A string that is never closed is an error to PowerShell too.
    let mut messages = lexed.errors.iter().map(|error| &error.message);
    let error_at = match messages.any(|message| message.starts_with("unterminated")) {
        true => None,
        false => parsed.errors.first().map(|error| error.span.start),
    };
    Ok(Script {
        source,
        tree: parsed.script,
        error_at,
    })
}

/// Where the `)` stands that closes a `$(`, given the text after it.
pub fn end_of_subexpression(text: &str) -> Option<usize> {
    let closes = |&end: &usize| {
        let lexed = lex(&text[..=end]);
        let mut depth = 1;
        for token in &lexed.tokens {
            match token.kind {
                TokenKind::LParen | TokenKind::DollarParen | TokenKind::AtParen => depth += 1,
                TokenKind::RParen => depth -= 1,
                _ => {}
            }
        }
        depth == 0
    };
    let candidates = text.match_indices(')').map(|(end, _)| end);
    candidates.take(limits::NESTING).find(closes)
}

fn parenthesis_depth(text: &str) -> usize {
    let (mut depth, mut deepest) = (0_usize, 0);
    for byte in text.bytes() {
        match byte {
            b'(' => depth += 1,
            b')' => depth = depth.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest
}

/// PowerShell takes typographic quotes for plain ones.
fn with_plain_quotes(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    text.replace(['“', '”', '„'], "\"")
        .replace(['‘', '’', '‚', '‛'], "'")
        .into()
}
