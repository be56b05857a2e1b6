//! Cases that the change takes out of a table of tests.

use gateward_model::text::counted;

use super::removed::retired;
use super::suite::Suite;
use crate::ballot::{Check, Objection};
use crate::code_review::Review;
use crate::outline::{Outline, Statement, Token, unmatched};
use crate::source_text::is_test_file;
use crate::words::{contains_any, mentions};

const DROPPED: Check = Check {
    id: "test-deleted",
    fix: "Keep each case and fix what makes it fail, or remove it together with the behaviour that it covers.",
};
const EDITED: Check = Check {
    id: "expected-changed",
    fix: "Check that the new value is the right one, and not only the one that the code gives.",
};
/// Calls whose list holds the cases.
const TABLE_CALLS: [&str; 8] = [
    "parametrize(",
    ".each(",
    ".for(",
    ".expand(",
    "params=",
    "Source(",
    "->with(",
    "Stream.of",
];
/// Attributes that each hold one case.
const ROW_ATTRIBUTES: &str = "[InlineData( [TestCase( [DataRow( #[case( #[test_case( #[TestWith(";
const TABLE_NAMES: &str =
    "cases tests table examples scenarios rows testcases vectors samples provider";

pub(super) fn check(review: &Review, suites: &[Suite]) -> Vec<Objection> {
    let changed_rows = |suite: &Suite, outline: &Outline| -> Vec<Statement> {
        let is_in_tests =
            |it: &&Statement| is_test_file(&suite.file.path) || outline.is_in_inline_test(it);
        outline
            .changed()
            .filter(is_in_tests)
            .flat_map(|it| rows_of(outline, it))
            .collect()
    };
    let all_new: Vec<_> = suites
        .iter()
        .flat_map(|suite| changed_rows(suite, suite.after))
        .collect();
    let mut found = Vec::new();
    // A table that goes with its test is reported as that test.
    for suite in suites.iter().filter(|suite| suite.gone.is_empty()) {
        let (old, new) = (
            changed_rows(suite, suite.before),
            changed_rows(suite, suite.after),
        );
        let lost = unmatched(&old, &all_new, |row| row.key());
        let gained = unmatched(&new, &old, |row| row.key());
        let Some(first) = lost.first() else { continue };
        let line = line_of(first, suite);
        if lost.len() > gained.len() {
            let retired = retired(review.change);
            let is_explained = lost
                .iter()
                .flat_map(|row| row.tokens())
                .any(|token| retired.contains(token.text()));
            let is_duplicate = |row: &&Statement| new.iter().any(|kept| kept.key() == row.key());
            let is_replaced = !gained.is_empty()
                || !suite.new.is_empty()
                || new.is_empty() && suite.file.added().next().is_some();
            let sure = !is_replaced
                && !is_explained
                && !review.changes_behaviour
                && !lost.iter().all(is_duplicate);
            let reason = format!(
                "The change takes {} out of a table of tests: `{:.120}`.",
                counted(lost.len() - gained.len(), "case"),
                first.code.trim()
            );
            found.push(DROPPED.at_removed(suite.file, line, sure, reason));
        } else if !review.changes_behaviour && lost.len() == gained.len() {
            let reason =
                "A case of a table of tests changes, and the code that it tests is unchanged.";
            found.push(EDITED.at_removed(suite.file, line, false, reason));
        }
    }
    found
}

/// The first removed line of the table that holds the row.
fn line_of(row: &Statement, suite: &Suite) -> u32 {
    let mut removed = suite.file.removed().map(|(number, _)| number);
    removed
        .find(|number| (row.line..=row.last_line).contains(number))
        .unwrap_or(row.line)
}

/// The cases in a statement that is a table of tests.
pub(super) fn rows_of(outline: &Outline, statement: &Statement) -> Vec<Statement> {
    let bare = statement.bare.as_str();
    if statement.is_decorator() && contains_any(bare, ROW_ATTRIBUTES) {
        return vec![statement.clone()];
    }
    let list_after = |at: usize| Some(at + bare[at..].find(['[', '{', '('])?);
    let call = TABLE_CALLS
        .iter()
        .find_map(|call| Some(bare.find(call)? + call.len()));
    let assignment = bare.split_once('=').filter(|(name, value)| {
        mentions(name, TABLE_NAMES) && !name.contains('(') && value.ends_with([']', '}', ')', ';'])
    });
    let is_provided = || {
        outline
            .function_around(statement)
            .is_some_and(|(name, _)| mentions(name, TABLE_NAMES))
    };
    let bracket = match (call, assignment) {
        // Go's rows follow the fields of their type.
        _ if bare.starts_with("}{") => Some(1),
        (Some(at), _) => list_after(at),
        _ if bare.contains("}{") => bare.find("}{").map(|at| at + 1),
        (_, Some((name, value)))
            if value.trim_start().starts_with("[]") || value.contains("map[") =>
        {
            value.find('{').map(|at| name.len() + 1 + at)
        }
        (_, Some((name, value)))
            if value
                .trim_start()
                .trim_start_matches(['&', 'v', 'e', 'c', '!'])
                .starts_with(['[', '{', '(']) =>
        {
            list_after(name.len())
        }
        _ if statement.first_word() == "for" => [" in [", " of [", " in &["]
            .iter()
            .find_map(|it| Some(bare.find(it)? + it.len() - 1)),
        _ if bare.starts_with(['[', '{']) && contains_any(bare, "].each ].forEach }.each") => {
            Some(0)
        }
        _ if bare.starts_with("return [") && is_provided() => list_after(0),
        _ => None,
    };
    let mut rows = bracket.map(|at| statement.items(at)).unwrap_or_default();
    rows.retain(|row| row.tokens().any(|token| !matches!(token, Token::Mark(_))));
    rows
}
