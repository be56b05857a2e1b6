//! zsh, read with the bash parser.
//!
//! [`translate`] rewrites zsh's own commands as bash's. What has no bash form, such as `*(N)` or `${f:t}`, it *shields*:
//! each character that the parser would take for syntax becomes a private-use one. So the construct arrives whole
//! inside a word, where [`glob`] and [`parameter`] work it out.

mod glob;
mod modifiers;
mod parameter;
mod translate;

pub use translate::translate;

/// A shielded ASCII character travels as this character plus its value.
const FIRST_SHIELDED: u32 = 0x10_FE00;
/// The first and the last character of a shielded construct.
const START: char = '\u{10FE80}';
const END: char = '\u{10FE81}';

/// Whether a shell of this name is zsh, which some systems install with its version.
pub fn is_zsh(name: &str) -> bool {
    name == "zsh" || name.starts_with("zsh-")
}

fn shield(construct: &str) -> String {
    let hide = |letter: char| {
        if letter.is_ascii() && !letter.is_ascii_alphanumeric() {
            char::from_u32(FIRST_SHIELDED + u32::from(letter)).unwrap_or(letter)
        } else {
            letter
        }
    };
    format!(
        "{START}{}{END}",
        construct.chars().map(hide).collect::<String>()
    )
}

pub fn has_shield(text: &str) -> bool {
    !text.is_ascii() && text.contains(START)
}

/// The text as it was typed.
pub fn unshield(text: &str) -> String {
    let show = |letter: char| match u32::from(letter).checked_sub(FIRST_SHIELDED) {
        Some(code @ ..0x80) => char::from_u32(code),
        _ if letter == START || letter == END => None,
        _ => Some(letter),
    };
    text.chars().filter_map(show).collect()
}

/// What stands before the first shielded construct, that construct as it was typed, and what follows it.
fn split_at_shield(text: &str) -> Option<(&str, String, &str)> {
    let (before, rest) = text.split_once(START)?;
    let (construct, after) = rest.split_once(END)?;
    Some((before, unshield(construct), after))
}

/// The same for the first shielded parameter.
pub fn split_at_parameter(text: &str) -> Option<(&str, String, &str)> {
    let mut rest = text;
    loop {
        let (before, construct, after) = split_at_shield(rest)?;
        if construct.starts_with('$') {
            return Some((
                &text[..text.len() - rest.len() + before.len()],
                construct,
                after,
            ));
        }
        rest = after;
    }
}
