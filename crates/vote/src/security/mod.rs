//! The security reviewer's checks.
//!
//! `flow` walks a Python, JavaScript, TypeScript or Go file and follows untrusted data to the sinks that `tables`
//! lists. On its way it shows each call and setting to `misuse`. `secrets` and `workflows` read text.

mod flaw;
mod flow;
mod misuse;
mod secrets;
mod shapes;
mod syntax;
mod tables;
#[cfg(test)]
mod tests;
mod value;
mod words;
mod workflows;

use std::path::Path;

use flaw::Flaw;
use gateward_code::{Lines, Spot};
use gateward_model::{Finding, mask};

/// How bad a flaw is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Weight {
    /// Shown as advice.
    Doubtful,
    NeedsRevision,
    Reject,
}

type Found = Spot<(Flaw, Weight)>;

/// Folders whose code meets no attacker, or is someone else's.
const LENIENT_FOLDERS: &str = "test tests __tests__ testing testdata spec e2e fixtures __fixtures__ mocks __mocks__ \
                               examples docs benchmark benchmarks vendor third_party node_modules";

/// The flaws that `after` has and `before` had not, each with its line in `after`.
pub fn new_flaws(path: &Path, before: &str, after: &str) -> Vec<(Weight, Finding)> {
    let (before, after) = (
        before.trim_start_matches('\u{feff}'),
        after.trim_start_matches('\u{feff}'),
    );
    let mut found = flaws(path, after);
    if !found.is_empty() {
        found = gateward_code::added(before, &flaws(path, before), after, found);
    }
    let (mut lines, is_lenient) = (Lines::new(after), is_test_or_example(path));
    let finding = |spot: Found| {
        let (flaw, weight) = spot.kind;
        let line = spot.line(after);
        let quote = if flaw.quotes_a_secret() {
            secrets::hidden(line)
        } else {
            mask::mask(line).into_owned()
        };
        let finding = flaw
            .finding(weight, &quote)
            .at(path, lines.number_at(spot.span.start));
        // A live token is as much a leak in a test as anywhere else.
        (
            if is_lenient && flaw != Flaw::Token {
                Weight::Doubtful
            } else {
                weight
            },
            finding,
        )
    };
    found.into_iter().map(finding).collect()
}

/// In the order of the text, with the worst of each kind on a line.
fn flaws(path: &Path, text: &str) -> Vec<Found> {
    let dialect = syntax::Dialect::of(path, text);
    let mut found = secrets::find(path, text, dialect.is_some());
    found.extend(workflows::find(path, text));
    found.extend(
        dialect
            .map(|dialect| flow::find(dialect, text))
            .unwrap_or_default(),
    );
    found.sort_by_key(|spot| (spot.span.start, std::cmp::Reverse(spot.kind.1)));
    found.dedup_by(|next, kept| {
        let is_alike = next.kind.0 == kept.kind.0
            || (next.kind.0.quotes_a_secret() && kept.kind.0.quotes_a_secret());
        let is_repeat = is_alike
            && text
                .get(kept.span.start..next.span.start)
                .is_some_and(|gap| !gap.contains('\n'));
        if is_repeat && next.kind.1 > kept.kind.1 {
            kept.kind = next.kind;
        }
        is_repeat
    });
    found
}

fn is_test_or_example(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let mut folders = path
        .parent()
        .into_iter()
        .flatten()
        .filter_map(|folder| folder.to_str());
    folders.any(|folder| {
        words::listed(LENIENT_FOLDERS, folder) || (folder.ends_with("test") && folder != "latest")
    }) || name.starts_with("test_")
        || [
            "_test.",
            ".test.",
            ".spec.",
            ".test-d.",
            "conftest.",
            "tests.",
            ".min.",
        ]
        .iter()
        .any(|mark| name.contains(mark))
}
