//! New tests that can't fail.

use super::suite::{Suite, Test};
use crate::ballot::{Check, Objection};
use crate::outline::Statement;
use crate::words::{listed, mentions};

const EMPTY: Check = Check {
    id: "test-empty",
    fix: "Call the code under test, and assert on what it does.",
};
/// Words in the name of a call that does the asserting itself, or fails by itself.
const CHECKING: &str = "check verify validate ensure must expect expects assert test run compare match fail throw raise \
                        unwrap wait get find should snapshot";

pub(super) fn check(suite: &Suite) -> Vec<Objection> {
    let unchecked = suite
        .new
        .iter()
        .filter(|test| test.live().next().is_none() && !suite.file.partial);
    unchecked
        .filter_map(|test| objection(suite, test))
        .collect()
}

fn objection(suite: &Suite, test: &Test) -> Option<Objection> {
    let is_constant = |it: &Statement| {
        test.assertions()
            .iter()
            .any(|own| own.statement.index == it.index && own.is_constant())
    };
    let is_filler = |it: &Statement| {
        listed("pass ...", &it.bare) || it.bare.starts_with('"') || is_constant(it)
    };
    let is_one_line = test.body().is_empty()
        && !test.header.bare.ends_with(['{', ':'])
        && !test.header.bare.contains("{}");
    let (sure, what) = if is_one_line && test.assertions().is_empty() {
        return None;
    } else if test.body().iter().all(is_filler) {
        // An empty test may be there to see that its fixtures load.
        (!test.assertions().is_empty(), "runs no code and can't fail")
    } else if !test.assertions().is_empty() {
        (false, "has only assertions that can't fail")
    } else {
        let checks = |it: &Statement| {
            mentions(&it.bare, CHECKING)
                || it.bare.contains("(t,")
                || it.bare.contains("(t)")
                || it.bare.contains('?')
        };
        let is_smoke_test = mentions(test.name, "not no smoke without compiles panic panics");
        if is_smoke_test
            || test.body().iter().any(checks)
            || suite
                .after
                .decorators(test.header)
                .any(|it| it.has_word("should_panic"))
        {
            return None;
        }
        (false, "asserts nothing")
    };
    Some(EMPTY.at(
        suite.file,
        test.header.line,
        sure,
        format!("The new test `{}` {what}.", test.name),
    ))
}
