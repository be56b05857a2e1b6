//! The Python in a Jupyter notebook.

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::novelty::Lines;

#[derive(Deserialize)]
struct Notebook<'a> {
    #[serde(borrow)]
    cells: Vec<Cell<'a>>,
    #[serde(default)]
    metadata: serde_json::Value,
}

#[derive(Deserialize)]
struct Cell<'a> {
    cell_type: String,
    /// One string, or a list of lines.
    #[serde(borrow)]
    source: &'a RawValue,
}

/// Cell magics whose body is still Python.
const PYTHON_MAGICS: &[&str] = &["%%time", "%%capture", "%%prun", "%%debug"];

/// The code cells joined, and for each of their lines its line in `text`. `None` when `text` is no notebook.
pub(crate) fn code(text: &str) -> Option<(String, Vec<u32>)> {
    let notebook: Notebook = serde_json::from_str(text).ok()?;
    let (mut code, mut file_lines, mut lines) = (String::new(), Vec::new(), Lines::new(text));
    let kernel = notebook
        .metadata
        .pointer("/kernelspec/language")
        .and_then(|language| language.as_str());
    let is_python = kernel.is_none_or(|language| language.eq_ignore_ascii_case("python"));
    for cell in notebook
        .cells
        .iter()
        .filter(|cell| is_python && cell.cell_type == "code")
    {
        let pieces = serde_json::from_str::<Vec<&RawValue>>(cell.source.get())
            .unwrap_or_else(|_| vec![cell.source]);
        for (index, raw) in pieces.into_iter().enumerate() {
            let piece: String = serde_json::from_str(raw.get()).ok()?;
            if index == 0
                && piece.starts_with("%%")
                && !PYTHON_MAGICS.iter().any(|magic| piece.starts_with(magic))
            {
                break;
            }
            let file_line = lines.number_at(raw.get().as_ptr().addr() - text.as_ptr().addr());
            for line in piece.lines() {
                code.extend([line, "\n"]);
                file_lines.push(file_line);
            }
        }
    }
    Some((code, file_lines))
}

/// `code` with each of IPython's own commands replaced by Python of the same length.
pub(crate) fn without_magics(code: &str) -> String {
    let (mut plain, mut continues) = (String::with_capacity(code.len()), false);
    for line in code.split_inclusive('\n') {
        let content = line.trim_end();
        let start = if continues {
            Some(0)
        } else {
            magic_start(content)
        };
        let (kept, magic) = content.split_at(start.unwrap_or(content.len()));
        // It is valid both alone and where the `%` was an operator on a continued line.
        let stand_in = if continues || magic.len() < 2 {
            ""
        } else {
            "+0"
        };
        plain.extend([
            kept,
            stand_in,
            &" ".repeat(magic.len() - stand_in.len()),
            &line[content.len()..],
        ]);
        continues = magic.ends_with('\\');
    }
    plain
}

/// Where the command starts in `!ls`, `files = !ls`, `%time f()` or `len?`.
fn magic_start(line: &str) -> Option<usize> {
    let is_name = |text: &str| {
        text.chars()
            .all(|letter| letter.is_alphanumeric() || "_.,*() ".contains(letter))
    };
    let assigned = line.split_once('=').filter(|(targets, _)| is_name(targets));
    let rest = assigned.map_or(line, |(_, value)| value).trim_start();
    let is_magic = match rest.as_bytes() {
        [b'!', b'=', ..] | [b'%', b' ' | b'(', ..] => false,
        [b'!' | b'%' | b'?', ..] => {
            rest.matches(')').count() <= rest.matches('(').count() && !rest.contains("\"\"\"")
        }
        [.., b'?'] => is_name(rest.trim_end_matches('?')),
        _ => false,
    };
    is_magic.then(|| line.len() - rest.len())
}
