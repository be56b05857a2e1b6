//! Brace expansion, which works on a word's text before any other expansion.

use crate::limits;

/// The alternatives in `{a,b}` or `{1..3}`, still as shell text. `None` for a range past the limit.
pub fn alternatives(group: &str) -> Option<Vec<String>> {
    let inner = group
        .strip_prefix('{')
        .and_then(|rest| rest.strip_suffix('}'))
        .unwrap_or(group);
    let choices = split_at_commas(inner);
    if choices.len() > 1 {
        return Some(choices);
    }
    let mut bounds = inner.split("..");
    let (first, last) = (
        bounds.next().unwrap_or_default(),
        bounds.next().unwrap_or_default(),
    );
    let step = bounds
        .next()
        .and_then(|step| step.parse::<i32>().ok())
        .map_or(1, |step| step.unsigned_abs().max(1) as usize);
    match (
        first.parse::<i32>(),
        last.parse::<i32>(),
        first.as_bytes(),
        last.as_bytes(),
    ) {
        (Ok(from), Ok(to), ..) => {
            let is_padded = [first, last]
                .iter()
                .any(|bound| bound.len() > 1 && bound.starts_with('0'));
            let width = if is_padded {
                first.len().max(last.len())
            } else {
                0
            };
            Some(
                range(from, to, step)?
                    .map(|number| format!("{number:0width$}"))
                    .collect(),
            )
        }
        (.., &[from], &[to]) if from.is_ascii_alphabetic() && to.is_ascii_alphabetic() => Some(
            range(from.into(), to.into(), step)?
                .map(|code| format!("\\{}", code as u8 as char))
                .collect(),
        ),
        _ => Some(vec![format!("\\{{{inner}\\}}")]),
    }
}

fn range(from: i32, to: i32, step: usize) -> Option<impl Iterator<Item = i64>> {
    let (distance, direction) = (
        i64::from(from.abs_diff(to)),
        if from <= to { 1 } else { -1 },
    );
    let numbers = (0..=distance)
        .step_by(step)
        .map(move |offset| i64::from(from) + offset * direction);
    (distance as usize / step < limits::BRACE_WORDS).then_some(numbers)
}

fn split_at_commas(text: &str) -> Vec<String> {
    let mut choices = Vec::new();
    let (mut start, mut depth, mut quote, mut escaped) = (0, 0, None, false);
    for (index, letter) in text.char_indices() {
        match letter {
            _ if std::mem::take(&mut escaped) => {}
            '\\' if quote != Some('\'') => escaped = true,
            _ if quote == Some(letter) => quote = None,
            _ if quote.is_some() => {}
            '"' | '\'' => quote = Some(letter),
            '{' | '(' => depth += 1,
            '}' | ')' => depth -= 1,
            ',' if depth == 0 => {
                choices.push(text[std::mem::replace(&mut start, index + 1)..index].into())
            }
            _ => {}
        }
    }
    choices.push(text[start..].into());
    choices
}
