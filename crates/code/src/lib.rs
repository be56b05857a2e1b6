//! Gateward's code rules: source text before and after, to findings.

mod breach;
mod changed_lines;
mod comments;
mod family;
mod language;
mod nesting;
mod notebook;
mod novelty;
mod scan;
pub mod script;
pub mod syntax;
mod test_file;
mod tree;

use std::borrow::Cow;
use std::path::Path;

use gateward_model::Finding;

pub use breach::Checks;
use changed_lines::ChangedLines;
pub use comments::{is_elision, says_not_implemented};
pub use family::{Family, Quotation, blank};
pub use language::Language;
pub use nesting::{MAX_NESTING, with_stack_for};
pub use novelty::{Lines, Spot, added};
pub use test_file::is_test_file;

/// Where a file stops being valid in its language.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SyntaxError {
    /// Counted from 1.
    pub line: u32,
    pub message: String,
}

/// What `after` has and the text before it had not, in the order of its lines. `path` gives the language and goes
/// into each finding. `before` is called only when `after` may break a rule, and gives `None` for a new file.
#[inline(never)]
pub fn new_findings(
    path: &Path,
    after: &str,
    before: impl FnOnce() -> Option<String>,
    checks: Checks,
) -> Vec<Finding> {
    let Some(language) =
        Language::of(path, after).filter(|language| checks.could_find(*language, after))
    else {
        return Vec::new();
    };
    let before = before();
    if let Some(before) = &before
        && !ChangedLines::between(before, after).could_add_a_finding(language, checks)
    {
        return Vec::new();
    }
    let after = Source::new(language, after);
    let mut spots = scan::breaches(language, &after.code, checks);
    if !spots.is_empty()
        && let Some(before) = before
    {
        let before = Source::new(language, &before);
        spots = added(
            &before.code,
            &scan::breaches(language, &before.code, checks),
            &after.code,
            spots,
        );
    }
    let mut lines = Lines::new(&after.code);
    let finding = |spot: Spot<breach::Breach>| {
        let line = after.line_in_file(lines.number_at(spot.span.start));
        spot.kind
            .finding(checks, spot.line(&after.code))
            .at(path, line)
    };
    spots.into_iter().map(finding).collect()
}

/// The first syntax error in `text`. A file in a language that Gateward doesn't read has none.
pub fn syntax_error(path: &Path, text: &str) -> Option<SyntaxError> {
    let language = Language::of(path, text)?;
    let source = Source::new(language, text);
    let (offset, message) = scan::first_error(language, &source.code)?;
    Some(SyntaxError {
        line: source.line_in_file(Lines::new(&source.code).number_at(offset)),
        message,
    })
}

/// The code in a file: all of it, or a notebook's cells.
struct Source<'a> {
    code: Cow<'a, str>,
    /// For each line of a notebook's code, its line in the file.
    file_lines: Vec<u32>,
}

impl<'a> Source<'a> {
    fn new(language: Language, text: &'a str) -> Self {
        let text = text.trim_start_matches('\u{feff}');
        match (language == Language::Notebook)
            .then(|| notebook::code(text))
            .flatten()
        {
            Some((code, file_lines)) => Self {
                code: code.into(),
                file_lines,
            },
            None => Self {
                code: text.into(),
                file_lines: Vec::new(),
            },
        }
    }

    fn line_in_file(&self, line: u32) -> u32 {
        self.file_lines
            .get(line as usize - 1)
            .copied()
            .unwrap_or(line)
    }
}
