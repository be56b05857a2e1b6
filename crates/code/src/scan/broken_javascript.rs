//! JavaScript and TypeScript that oxc gives up on, such as half a function. Its words are read with no grammar.

use super::Scan;
use super::javascript::breach_of_calling;
use crate::breach::Breach;
use crate::comments::says_not_implemented;
use crate::novelty::words;
use crate::{Family, Language};

pub(super) fn scan(language: Language, text: &str, scan: &mut Scan) {
    for comment in Family::JavaScript
        .quotations_in(text)
        .filter(|it| it.is_comment)
    {
        scan.comment(language, text, comment.span);
    }
    let bare = Family::JavaScript.bare_code(text);
    for word in words(&bare) {
        let start = word.as_ptr().addr() - bare.as_ptr().addr();
        let (before, rest) = (bare[..start].trim_end(), &bare[start..]);
        let breach = match word {
            "any" if language != Language::JavaScript && is_type(before, &rest[word.len()..]) => {
                Some(Breach::Any)
            }
            "catch" if has_empty_block(&text[start..]) => Some(Breach::SwallowedError),
            "throw" if says_not_implemented(line_of(&text[start..])) => {
                Some(Breach::NotImplemented)
            }
            _ if before.ends_with('.') || before.ends_with("function") => None,
            _ => call(rest, &text[start..]),
        };
        if let Some(breach) = breach {
            scan.report(breach, start..start + word.len());
        }
    }
}

/// The start of the first line, so that minified code costs no more than other code.
fn line_of(text: &str) -> &str {
    text[..text.floor_char_boundary(200)]
        .lines()
        .next()
        .unwrap_or_default()
}

fn is_type(before: &str, after: &str) -> bool {
    let is_last_argument = before.ends_with(',') && after.starts_with('>');
    (before.ends_with([':', '<', '|']) || before.ends_with(" as") || is_last_argument)
        && !after.starts_with(['(', '.'])
}

fn has_empty_block(code: &str) -> bool {
    line_of(code)
        .split_once('{')
        .is_some_and(|(head, _)| code[head.len() + 1..].trim_start().starts_with('}'))
}

fn call(bare: &str, code: &str) -> Option<Breach> {
    let (callee, _) = line_of(bare).split_once('(')?;
    let breach = breach_of_calling(&callee.splitn(5, '.').collect::<Vec<_>>())?;
    let is_given_text = code[callee.len() + 1..]
        .trim_start()
        .starts_with(['"', '\'', '`']);
    (breach != Breach::StringTimer || is_given_text).then_some(breach)
}
