//! Finds every breach in one text, with one scanner for each family of syntax.

mod broken_javascript;
mod grammars;
pub(crate) mod javascript;
mod markup;
mod python;
mod scopes;

use std::ops::Range;

use crate::breach::Breach;
use crate::nesting::with_stack_for;
use crate::{Checks, Language, Spot, comments};

/// What a scanner reports to. Spans count from the start of the piece of text that is being scanned.
struct Scan {
    checks: Checks,
    /// Where that piece starts in the file.
    base: usize,
    spots: Vec<Spot<Breach>>,
    /// The first syntax error's offset and message.
    error: Option<(usize, String)>,
}

impl Scan {
    fn run(language: Language, text: &str, checks: Checks) -> Self {
        let mut scan = Self {
            checks,
            base: 0,
            spots: Vec::new(),
            error: None,
        };
        let read = with_stack_for(text, || match language {
            Language::JavaScript | Language::TypeScript | Language::Tsx => {
                javascript::scan(language, text, &mut scan)
            }
            Language::Vue | Language::Svelte | Language::Html => {
                markup::scan(language, text, &mut scan)
            }
            Language::Python | Language::Notebook => python::scan(language, text, &mut scan),
            Language::Rust | Language::Go | Language::Ruby | Language::Php => {
                grammars::scan(language, text, &mut scan)
            }
        });
        if read.is_none() {
            scan.report(Breach::TooDeep, 0..0);
        }
        scan
    }

    fn report(&mut self, kind: Breach, span: Range<usize>) {
        if self.checks.wants(kind) {
            self.spots.push(Spot {
                kind,
                span: self.base + span.start..self.base + span.end,
            });
        }
    }

    fn syntax_error(&mut self, offset: usize, message: impl ToString) {
        self.error
            .get_or_insert_with(|| (self.base + offset, message.to_string()));
    }

    fn comment(&mut self, language: Language, text: &str, span: Range<usize>) {
        let comment = text.get(span.clone()).unwrap_or_default();
        if let Some(breach) = comments::suppression(language, comment) {
            self.report(breach, span.clone());
        }
        if self.checks.placeholder {
            let mut start = span.start;
            for line in comment.split_inclusive('\n') {
                if let Some(breach) = comments::placeholder(line, comment) {
                    self.report(breach, start..start + line.len());
                }
                start += line.len();
            }
        }
    }
}

/// In the order of the text.
pub(crate) fn breaches(language: Language, text: &str, checks: Checks) -> Vec<Spot<Breach>> {
    let mut spots = Scan::run(language, text, checks).spots;
    spots.sort_by_key(|spot| spot.span.start);
    spots.dedup_by_key(|spot| (spot.kind, spot.span.start));
    spots
}

pub(crate) fn first_error(language: Language, text: &str) -> Option<(usize, String)> {
    Scan::run(language, text, Checks::default()).error
}
