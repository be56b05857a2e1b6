//! The security reviewer's checks.
//!
//! `flow` walks a Python, JavaScript, TypeScript, Go, Ruby or PHP file and follows untrusted data to the sinks that `tables`
//! lists. On its way it shows each call and setting to `misuse`. `secrets`, `workflows` and `raw_html` read
//! text, and `removed_guards` reads what the change takes out.

mod flaw;
mod flow;
mod misuse;
pub(crate) mod raw_html;
pub(crate) mod removed_guards;
mod secrets;
mod shapes;
mod syntax;
mod tables;
#[cfg(test)]
mod tests;
mod value;
mod workflows;

use std::path::Path;

use flaw::Flaw;
use gateward_code::syntax::Tree;
use gateward_code::{Language, Lines, Spot};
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

/// The flaws that `after` has and `before` had not, each with its line in `after`.
pub fn new_flaws(path: &Path, before: &str, after: &str) -> Vec<(Weight, Finding)> {
    let after = after.trim_start_matches('\u{feff}');
    new_flaws_in(path, before, after, parse(path, after).as_ref())
}

pub(crate) fn parse(path: &Path, text: &str) -> Option<Tree> {
    Tree::parse(Language::of(path, text)?, text)
}

/// The same, with the syntax of `after` at hand.
pub(crate) fn new_flaws_in(
    path: &Path,
    before: &str,
    after: &str,
    tree: Option<&Tree>,
) -> Vec<(Weight, Finding)> {
    let mut found = flaws(path, after, tree);
    if !found.is_empty() {
        let before = before.trim_start_matches('\u{feff}');
        found = gateward_code::added(
            before,
            &flaws(path, before, parse(path, before).as_ref()),
            after,
            found,
        );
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

/// Whether the flow of data through this file is followed.
pub(crate) fn reads(path: &Path, text: &str) -> bool {
    syntax::Dialect::of(path, text).is_some() || workflows::is_workflow(path)
}

/// In the order of the text, with the worst of each kind on a line.
fn flaws(path: &Path, text: &str, tree: Option<&Tree>) -> Vec<Found> {
    let dialect = syntax::Dialect::of(path, text);
    let mut found = secrets::find(path, text, dialect.is_some());
    found.extend(workflows::find(path, text));
    if let (Some(dialect), Some(tree)) = (dialect, tree) {
        found.extend(flow::find(dialect, tree, text));
    }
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

/// Whether the code meets no attacker, or is someone else's.
fn is_test_or_example(path: &Path) -> bool {
    gateward_code::is_test_file(path) || crate::source_text::is_incidental(&path.to_string_lossy())
}
