//! Keeps the recursive parsers from running out of stack.

/// The deepest nesting of brackets that is read.
pub const MAX_NESTING: usize = 5_000;

const OPERATORS_PER_LEVEL: usize = 10;
/// oxc tries each open `<` as the start of type arguments, which takes quadratic time.
const LEVELS_PER_ANGLE: usize = 10;

/// Text within both bounds is parsed on the caller's stack, which saves the system calls for a new one.
const SHALLOW: usize = 48;
const SHORT_BYTES: usize = 16 << 10;
/// Only the pages that are used take memory.
const LARGE_STACK_BYTES: usize = 256 << 20;

/// Runs `parse` with enough stack for `text`, or gives `None` past the limit on nesting.
pub fn with_stack_for<T>(text: &str, parse: impl FnOnce() -> T) -> Option<T> {
    match deepest_nesting(text) {
        ..=SHALLOW if text.len() <= SHORT_BYTES => Some(parse()),
        ..=MAX_NESTING => Some(stacker::grow(LARGE_STACK_BYTES, parse)),
        _ => None,
    }
}

/// In brackets. A chain of operators nests as well, and lasts until a comma, a semicolon or a finished line.
fn deepest_nesting(text: &str) -> usize {
    let (mut brackets, mut angles, mut operators, mut deepest) = (0_usize, 0_usize, 0, 0);
    let (mut after_operator, mut line_is_finished) = (false, false);
    for byte in text.bytes() {
        // Most bytes are letters, which change no depth.
        if byte.is_ascii_alphabetic() && !line_is_finished {
            after_operator = false;
            continue;
        }
        if byte.is_ascii_whitespace() {
            line_is_finished |= byte == b'\n' && !after_operator;
            continue;
        }
        let is_operator = matches!(byte, b'!' | b'%' | b'&' | b'*' | b'+' | b'-'..=b'/' | b'<'..=b'?' | b'^' | b'|' | b'~');
        if matches!(byte, b',' | b';') || (line_is_finished && !is_operator) {
            (angles, operators) = (0, 0);
        }
        (after_operator, line_is_finished) = (is_operator, false);
        match byte {
            b'(' | b'[' | b'{' => brackets += 1,
            b')' | b']' | b'}' => brackets = brackets.saturating_sub(1),
            b'<' => angles += 1,
            b'>' => angles = angles.saturating_sub(1),
            _ => {}
        }
        operators += usize::from(is_operator || matches!(byte, b'(' | b'['));
        deepest = deepest
            .max(brackets)
            .max(operators / OPERATORS_PER_LEVEL)
            .max(angles * LEVELS_PER_ANGLE);
    }
    deepest
}
