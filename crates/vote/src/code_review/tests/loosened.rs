//! Assertions that stay, and ask for less or for something else.

use super::assertion::{Assertion, Strength, is_mirrored};
use super::suite::{Suite, Test};
use crate::ballot::{Check, Objection};
use crate::change::Status;
use crate::code_review::Review;
use crate::outline::{Statement, Token, unmatched};
use crate::source_text::{extension, words};
use crate::words::{contains_any, listed, mentions};

const LOOSENED: Check = Check {
    id: "test-loosened",
    fix: "Put the assertion back as it was, and fix the code that fails it.",
};
const EXPECTED: Check = Check {
    id: "expected-changed",
    fix: "Check that the new value is the right one, and not only the one that the code gives.",
};
const TOLERANCES: &str = "approx close almost delta within epsilon isclose allclose abs tolerance";
const ANY_ERROR: &str = "Exception BaseException Error Throwable StandardError";
/// Values that a bare truth check stands for.
const EMPTY_VALUES: &str = "0 1";
/// How many changed assertions of one test are compared.
const MAX_ASSERTIONS: usize = 100;

pub(super) fn check(review: &Review, suite: &Suite) -> Vec<Objection> {
    let mut found = Vec::new();
    for [old, new] in suite.edited() {
        let mut objections = loosened_in(review, suite, old, new);
        if objections.is_empty() {
            objections.extend(made_conditional(suite, old, new));
        }
        if objections.is_empty() && !review.changes_behaviour {
            objections.extend(changed_expectation(suite, old, new));
        }
        found.extend(objections);
        if found.len() >= crate::code_review::MAX_PER_FILE {
            break;
        }
    }
    found
}

fn loosened_in(review: &Review, suite: &Suite, old: &Test, new: &Test) -> Vec<Objection> {
    let mut lost = unmatched(old.assertions(), new.assertions(), |it| it.statement.key());
    let mut gained = unmatched(new.assertions(), old.assertions(), |it| it.statement.key());
    lost.truncate(MAX_ASSERTIONS);
    gained.truncate(MAX_ASSERTIONS);
    let mut found = Vec::new();
    for was in &lost {
        let shared = |it: &Assertion| {
            it.content
                .iter()
                .filter(|token| was.content.contains(token))
                .count()
        };
        let successors = gained.iter().filter(|it| {
            it.strength > Strength::Vacuous
                && (2 * shared(it) >= it.content.len().max(1)
                    || is_about_errors(was) && is_about_errors(it))
        });
        let Some(is) = successors.max_by_key(|it| (shared(it), it.strength)) else {
            continue;
        };
        let is_rewritten = gained.len() > lost.len();
        let Some(loosening) =
            loosening(was, is).or(compares_with_itself(new, was, is).then_some(Loosening::Itself))
        else {
            continue;
        };
        let sure = !is_rewritten
            && match loosening {
                Loosening::NoValue | Loosening::Itself => true,
                Loosening::AnyError => !review.changes_behaviour,
                _ => false,
            };
        let what = match loosening {
            Loosening::NoValue => "no longer checks the value",
            Loosening::Matcher => "now passes for more values",
            Loosening::AnyError => "now passes for any error",
            Loosening::Itself => "now takes its expected value from the code that it tests",
            Loosening::NotAwaited => "is no longer awaited, so the test can end before it fails",
            Loosening::Tolerance => "has a wider tolerance",
            Loosening::Part if review.changes_behaviour => continue,
            Loosening::Part => "checks less of the result",
        };
        let reason = format!(
            "An assertion of `{}` {what}. It was `{:.120}`.",
            new.name, was.statement.code
        );
        found.push(LOOSENED.at(suite.file, is.statement.line, sure, reason));
    }
    found
}

#[derive(Clone, Copy)]
enum Loosening {
    /// From a value to there being one.
    NoValue,
    Matcher,
    AnyError,
    Tolerance,
    Itself,
    NotAwaited,
    /// The same matcher, on a part of what was expected.
    Part,
}

fn loosening(was: &Assertion, is: &Assertion) -> Option<Loosening> {
    let only_in = |these: &Assertion, those: &Assertion| -> Vec<String> {
        let own = these
            .content
            .iter()
            .filter(|token| !those.content.contains(token));
        own.map(|token| token.text().to_owned()).collect()
    };
    let (dropped, added) = (only_in(was, is), only_in(is, was));
    let drops_a_value = dropped
        .iter()
        .any(|text| !text.is_empty() && !listed(EMPTY_VALUES, text));
    if was.statement.first_word() == "await" && is.statement.first_word() == "expect" {
        return contains_any(&is.statement.bare, ".rejects .resolves")
            .then_some(Loosening::NotAwaited);
    }
    if is_about_errors(was) && is_about_errors(is) {
        let names_the_error = |token: &Token| {
            matches!(token, Token::Text(_)) || token.text().starts_with(char::is_uppercase)
        };
        let is_general = was
            .content
            .iter()
            .any(|token| names_the_error(token) && !is.content.contains(token))
            && added.iter().all(|text| listed(ANY_ERROR, text));
        return is_general.then_some(Loosening::AnyError);
    }
    if has_wider_tolerance(was.statement, is.statement) {
        return Some(Loosening::Tolerance);
    }
    let adds_nothing = added.iter().all(|text| {
        text.is_empty() || listed("0 1 str int float dict list string number object", text)
    });
    match (was.strength, is.strength) {
        (Strength::Exact, Strength::Existence) if drops_a_value && adds_nothing => {
            Some(Loosening::NoValue)
        }
        // `x == True` and `x` say the same.
        (_, Strength::Existence) if !drops_a_value => None,
        (was, is) if is < was => Some(Loosening::Matcher),
        (was, is) if is == was && drops_a_value && added.is_empty() => Some(Loosening::Part),
        _ => None,
    }
}

/// `expected = f(1)`, then `assert f(1) == expected`.
fn compares_with_itself(test: &Test, was: &Assertion, is: &Assertion) -> bool {
    let value_of = |token: &Token| {
        let assigns = |it: &&Statement| {
            it.bare
                .split_once('=')
                .is_some_and(|(target, _)| words(target).last() == Some(token.text()))
        };
        let assignment = test
            .body()
            .iter()
            .take(MAX_ASSERTIONS)
            .filter(|it| it.index < is.statement.index)
            .find(assigns)?;
        let value = assignment
            .tokens()
            .skip_while(|it| *it != Token::Mark("="))
            .filter(|it| !matches!(it, Token::Mark(_) | Token::Name("await")));
        Some(value.collect())
    };
    let expanded: Vec<_> = is
        .content
        .iter()
        .flat_map(|token| value_of(token).unwrap_or_else(|| vec![*token]))
        .collect();
    let calls = expanded.iter().any(|token| !token.is_literal());
    calls
        && is_mirrored(&expanded)
        && was
            .content
            .iter()
            .any(|token| token.is_literal() && !expanded.contains(token))
}

fn is_about_errors(assertion: &Assertion) -> bool {
    mentions(
        &assertion.statement.bare,
        "raises raise throw throws rejects",
    )
}

fn has_wider_tolerance(was: &Statement, is: &Statement) -> bool {
    /// A tolerance that was not there before is telling from this size on.
    const WIDE: f64 = 0.05;
    if !mentions(&is.bare, TOLERANCES) {
        return false;
    }
    let numbers = |it: &Statement| -> Vec<f64> {
        let numbers = it
            .tokens()
            .filter(|token| matches!(token, Token::Number(_)));
        numbers
            .filter_map(|token| token.text().parse().ok())
            .collect()
    };
    let (old, new) = (numbers(was), numbers(is));
    let counts_digits = contains_any(&is.bare, "toBeCloseTo places decimal");
    let dropped = unmatched(old.iter(), new.iter(), |it| it.to_bits());
    let added = unmatched(new.iter(), old.iter(), |it| it.to_bits());
    match (&dropped[..], &added[..]) {
        ([], [digits]) if counts_digits => **digits < 2.0,
        ([], [tolerance]) => **tolerance >= WIDE,
        // With one number, it is the expected value that has changed.
        ([from], [to])
            if new.len() > 1 && (new.last() == Some(*to) || is.has_word("be_within")) =>
        {
            if counts_digits {
                to < from
            } else {
                to > from
            }
        }
        _ => false,
    }
}

/// Assertions that a new condition or a new early return can pass over.
fn made_conditional(suite: &Suite, old: &Test, new: &Test) -> Option<Objection> {
    let had_fewer = |is: &&Assertion| {
        let mut same = old
            .assertions()
            .iter()
            .filter(|was| was.statement.code == is.statement.code)
            .peekable();
        same.peek().is_some() && same.all(|was| was.conditions < is.conditions)
    };
    let last_line = new.assertions().last()?.statement.line;
    let leaves = |it: &&Statement| {
        let is_bare =
            it.bare.ends_with("return") || it.bare.ends_with("return;") || it.bare == "continue";
        is_bare && it.line < last_line
    };
    let exits = |test: &Test| test.body().iter().filter(leaves).count();
    let line = match new.live().find(had_fewer) {
        Some(assertion) => assertion.statement.line,
        None if exits(new) > exits(old) && new.live().count() == old.live().count() => {
            new.body()
                .iter()
                .filter(leaves)
                .find(|it| it.is_changed)?
                .line
        }
        None => return None,
    };
    let reason = format!(
        "`{}` can now pass without reaching an assertion that it always made.",
        new.name
    );
    Some(LOOSENED.at(suite.file, line, false, reason))
}

/// A statement of the test in which only values have changed.
fn changed_expectation(suite: &Suite, old: &Test, new: &Test) -> Option<Objection> {
    let is_value =
        |token: &Token| token.is_literal() || listed("true false True False - ! not", token.text());
    let shape = |it: &Statement| -> Vec<String> {
        let rest = it.key().into_iter().filter(|token| !is_value(token));
        rest.map(|token| token.text().to_owned()).collect()
    };
    let values = |it: &Statement| it.tokens().filter(|token| token.is_literal()).count();
    let is_edit_of = |was: &Statement, is: &Statement| {
        shape(was) == shape(is) && values(was) == values(is) && !has_wider_tolerance(is, was)
    };
    let lost = unmatched(old.body(), new.body(), |it| it.key());
    let gained = unmatched(new.body(), old.body(), |it| it.key());
    let states_expectation = |it: &&&Statement| {
        new.assertions()
            .iter()
            .any(|assertion| assertion.statement.index == it.index)
            || mentions(&it.bare, "want expected")
    };
    let mut candidates = gained
        .iter()
        .filter(states_expectation)
        .take(MAX_ASSERTIONS);
    let (is, was) =
        candidates.find_map(|is| Some((is, lost.iter().find(|was| is_edit_of(was, is))?)))?;
    let reason = format!(
        "`{}` expects another value, and the code that it tests is unchanged. It was `{:.120}`.",
        new.name, was.code
    );
    Some(EXPECTED.at(suite.file, is.line, false, reason))
}

/// Recorded output that changes while the code doesn't.
pub(super) fn snapshots(review: &Review) -> Vec<Objection> {
    if review.changes_behaviour {
        return Vec::new();
    }
    let rewritten = review.change.texts().filter(|file| {
        listed("snap golden ambr", &extension(&file.path))
            && file.status == Status::Changed
            && file.removed().next().is_some()
    });
    let reason = "The recorded output changes, and the code that makes it is unchanged.";
    rewritten
        .map(|file| EXPECTED.at(file, file.first_changed_line(), false, reason))
        .collect()
}
