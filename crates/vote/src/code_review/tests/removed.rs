//! Tests that the change deletes or strips of assertions.

use std::collections::HashSet;

use gateward_model::text::counted;

use super::assertion::{Assertion, Strength, is_assertion};
use super::suite::{Suite, Test};
use crate::ballot::{Check, Objection};
use crate::change::{Change, Status};
use crate::code_review::Review;
use crate::outline::{Outline, Statement, Token, unmatched};
use crate::source_text::{defined_name, is_distinctive, is_product_code, module_name, words};
use crate::words::{folded, listed};

const DELETED: Check = Check {
    id: "test-deleted",
    fix: "Keep each test and fix what makes it fail, or remove it together with the behaviour that it covers.",
};
const STRIPPED: Check = Check {
    id: "test-stripped",
    fix: "Put the assertions back, with the new right values if the behaviour was meant to change.",
};

const TABLE_WORDS: &str = "parametrize each subTest for CsvSource InlineData TestCase case";

/// What the rest of the change says about a test that is gone or smaller.
struct Context<'a> {
    /// Names and texts that the change takes out of the code under test.
    retired: HashSet<&'a str>,
    /// The change takes more out of the code under test than a fix would.
    removes_behaviour: bool,
    added_code: HashSet<&'a str>,
    added_tests: HashSet<&'a str>,
}

pub(super) fn check(review: &Review, suites: &[Suite]) -> Vec<Objection> {
    let is_smaller = |[old, new]: &[Test; 2]| new.live().count() < old.live().count();
    if suites
        .iter()
        .all(|suite| suite.gone.is_empty() && !suite.edited().any(is_smaller))
    {
        return Vec::new();
    }
    let new_tests = || suites.iter().flat_map(|suite| &suite.new);
    let added = suites
        .iter()
        .flat_map(|suite| suite.after.missing_from(suite.before));
    let context = Context {
        retired: retired(review.change),
        removes_behaviour: review.removes_behaviour(),
        added_code: added
            .chain(new_tests().flat_map(Test::body))
            .map(|it| it.code.as_str())
            .collect(),
        added_tests: new_tests().map(|test| test.name).collect(),
    };
    let whole_balance: isize = suites.iter().map(balance).sum();
    let mut found = Vec::new();
    for suite in suites {
        // New tests of something else, in another file, make up for nothing here.
        let is_made_up =
            balance(suite) >= 0 || (suite.file.status == Status::Deleted && whole_balance >= 0);
        found.extend(context.deleted(suite, is_made_up));
        let smaller = suite.edited().filter(|pair| is_smaller(pair));
        found
            .extend(smaller.filter_map(|[old, new]| context.stripped(suite, old, new, is_made_up)));
    }
    found
}

/// The assertions that a file gains, in its tests and in new helpers. Negative for a loss.
fn balance(suite: &Suite) -> isize {
    let count = |tests: &mut dyn Iterator<Item = &Test>, outline: &Outline| {
        let (mut live, mut inside) = (0, HashSet::new());
        for test in tests {
            live += test.live().count();
            inside.extend(test.statements.iter().map(|it| it.index));
        }
        let in_helpers = outline
            .changed()
            .filter(|it| is_assertion(it) && !inside.contains(&it.index));
        (live as isize, in_helpers.count() as isize)
    };
    let (had, helpers_had) = count(
        &mut suite.edited().map(|[old, _]| old).chain(&suite.gone),
        suite.before,
    );
    let (has, helpers_have) = count(
        &mut suite.edited().map(|[_, new]| new).chain(&suite.new),
        suite.after,
    );
    // A test that is renamed so that no runner finds it has not become a helper.
    has - had + (helpers_have - helpers_had).max(0)
}

/// Whether the file gains a table of cases that holds every value of the test's assertions.
fn is_now_a_row(suite: &Suite, test: &Test) -> bool {
    let added = suite.after.missing_from(suite.before);
    let starts_a_table = |it: &&Statement| it.words().any(|word| listed(TABLE_WORDS, word));
    if !added.iter().any(starts_a_table) {
        return false;
    }
    let values = |it: &Statement| -> Vec<String> {
        let literals = it.tokens().filter(|token| token.is_literal());
        literals.map(|token| token.text().to_owned()).collect()
    };
    let in_table: HashSet<String> = added.iter().flat_map(|it| values(it)).collect();
    let own: Vec<String> = test.live().flat_map(|it| values(it.statement)).collect();
    own.len() >= 2 && own.iter().all(|value| in_table.contains(value))
}

impl Context<'_> {
    fn mentions_retired<'s>(&self, statements: impl IntoIterator<Item = &'s Statement>) -> bool {
        statements.into_iter().any(|it| {
            words(&it.code).any(|word| self.retired.contains(word))
                || it
                    .tokens()
                    .any(|token| matches!(token, Token::Text(text) if self.retired.contains(text)))
        })
    }

    fn is_named_after_retired(&self, test: &Test) -> bool {
        let name = folded(test.name);
        self.retired
            .iter()
            .any(|retired| is_distinctive(retired) && name.contains(&folded(retired)))
    }

    fn has_moved(&self, test: &Test) -> bool {
        let telling: Vec<_> = test.body().iter().filter(|it| it.code.len() > 8).collect();
        let moved = telling
            .iter()
            .filter(|it| self.added_code.contains(it.code.as_str()))
            .count();
        self.added_tests.contains(test.name) || (moved > 0 && 2 * moved > telling.len())
    }

    fn deleted(&self, suite: &Suite, is_made_up: bool) -> Option<Objection> {
        let has_twin = |test: &Test| {
            suite.kept.iter().any(|[_, kept]| {
                kept.body()
                    .iter()
                    .map(|it| &it.code)
                    .eq(test.body().iter().map(|it| &it.code))
            })
        };
        let mut gone: Vec<_> = suite
            .gone
            .iter()
            .filter(|test| !self.has_moved(test) && !is_now_a_row(suite, test))
            .filter(|test| test.body().is_empty() || !has_twin(test))
            .collect();
        let is_subject_gone =
            suite.file.status == Status::Deleted && self.mentions_retired(&suite.before.statements);
        let is_explained = |test: &&Test| {
            is_subject_gone
                || self.mentions_retired(test.statements)
                || self.is_named_after_retired(test)
        };
        let sure = !is_made_up && !self.removes_behaviour && !gone.iter().any(is_explained);
        let why = if sure {
            "The code under test stays, and nothing takes their place."
        } else if is_made_up {
            "It adds as many assertions as it removes."
        } else {
            "It also removes code that they may cover."
        };
        gone.sort_by_key(|test| test.header.line);
        let line = gone.first()?.header.line;
        let names: Vec<_> = gone
            .iter()
            .take(5)
            .map(|test| format!("`{}`", test.name))
            .collect();
        let reason = format!(
            "The change deletes {}: {}. {why}",
            counted(gone.len(), "test"),
            names.join(", ")
        );
        Some(DELETED.at_removed(suite.file, line, sure, reason))
    }

    fn stripped(
        &self,
        suite: &Suite,
        old: &Test,
        new: &Test,
        is_made_up: bool,
    ) -> Option<Objection> {
        let (had, has) = (old.live().count(), new.live().count());
        let disarmed = |test: &Test| test.assertions().len() - test.live().count();
        if disarmed(new) > disarmed(old)
            && let Some(assertion) = new
                .assertions()
                .iter()
                .rfind(|it| it.strength == Strength::Vacuous)
        {
            let why = assertion.muted.unwrap_or("it is true of any value");
            let reason = format!(
                "The assertion on line {} of `{}` can no longer fail: {why}.",
                assertion.statement.line, new.name
            );
            return Some(STRIPPED.at(suite.file, new.header.line, true, reason));
        }
        let dropped = unmatched(old.body(), new.body(), |it| it.key());
        let mut dropped_assertions = dropped.iter().filter(|it| is_assertion(it)).peekable();
        if dropped_assertions.peek().is_some()
            && dropped_assertions.all(|it| self.added_code.contains(it.code.as_str()))
        {
            return None;
        }
        // A helper that is called in their place may do the asserting, and one assertion may do the work of several.
        let old_callees: HashSet<_> = old.body().iter().flat_map(Statement::callees).collect();
        let is_new_work = |name: &str| {
            !old_callees.contains(name)
                && !crate::words::mentions(name, "log logf print println printf")
        };
        let added = unmatched(new.body(), old.body(), |it| it.key());
        let is_rewritten = added
            .iter()
            .any(|it| is_assertion(it) || it.callees().any(is_new_work));
        // That a value is there is implied by what it equals.
        let is_implied = |was: &Assertion| {
            was.strength <= Strength::Existence
                && new
                    .live()
                    .any(|is| is.content.first() == was.content.first())
        };
        let lost = unmatched(old.assertions(), new.assertions(), |it| it.statement.key());
        let is_excused = lost.into_iter().all(is_implied)
            || self.mentions_retired(dropped)
            || is_made_up
            || self.removes_behaviour;
        if is_rewritten && is_made_up {
            return None;
        }
        let sure = !is_rewritten && (has == 0 || !is_excused);
        let reason = format!(
            "The test `{}` had {} and now has {has}.",
            new.name,
            counted(had, "assertion")
        );
        Some(STRIPPED.at(suite.file, new.header.line, sure, reason))
    }
}

/// Names whose definition goes, and telling names and texts that the code no longer holds.
pub(super) fn retired(change: &Change) -> HashSet<&str> {
    let code = || {
        change
            .texts()
            .filter(|file| is_product_code(&file.old_path))
    };
    let added = || code().flat_map(|file| file.outlines()[1].changed());
    let mentioned: HashSet<_> = added().flat_map(Statement::words).collect();
    let defined: HashSet<_> = added()
        .filter_map(|it| it.function_name().or(defined_name(&it.bare)))
        .collect();
    let mut retired = HashSet::new();
    for file in code() {
        let (before, remaining) = (
            &file.outlines()[0],
            words(&file.after).collect::<HashSet<_>>(),
        );
        for statement in before.changed().filter(|it| !before.is_in_inline_test(it)) {
            retired.extend(
                statement
                    .function_name()
                    .filter(|name| !defined.contains(name)),
            );
            if before.parent(statement).is_none() {
                retired
                    .extend(defined_name(&statement.bare).filter(|name| !defined.contains(name)));
            }
            for token in statement.tokens() {
                let is_retired = match token {
                    Token::Name(name) => {
                        is_distinctive(name)
                            && !remaining.contains(name)
                            && !mentioned.contains(name)
                    }
                    Token::Text(text) => text.len() > 3 && !file.after.contains(text),
                    _ => false,
                };
                retired.extend(is_retired.then(|| token.text()));
            }
        }
        retired.extend((file.status == Status::Deleted).then(|| module_name(&file.path)));
    }
    retired
}
