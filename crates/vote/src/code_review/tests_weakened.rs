//! Tests that the change deletes or strips of assertions.

use std::collections::HashSet;

use gateward_model::Finding;
use gateward_model::text::counted;

use super::test_files::{Test, Tests, holds_tests, is_assertion, is_empty_assertion, tests};
use crate::ballot::{Objection, Severity};
use crate::change::{Change, FileChange, Status, numbered};
use crate::source_text::{Family, defined_name, is_distinctive, module_name, words};

/// One changed file of tests.
struct Suite<'a> {
    file: &'a FileChange,
    before: Tests<'a>,
    after: Tests<'a>,
    /// The assertions that it gains, in its tests and in new helpers. Negative for a loss.
    balance: isize,
}

/// What the rest of the change says about a test that is gone or smaller.
struct Context<'a> {
    /// Names that the change takes out of the code under test.
    retired: HashSet<&'a str>,
    added_lines: HashSet<&'a str>,
    added_tests: HashSet<&'a str>,
}

pub(super) fn check(change: &Change) -> Vec<Objection> {
    let suites: Vec<_> = change.texts().filter_map(Suite::read).collect();
    if !suites.iter().any(Suite::has_lost_something) {
        return Vec::new();
    }
    let new_tests = || {
        suites.iter().flat_map(|suite| {
            suite
                .after
                .iter()
                .filter(|(name, _)| !suite.before.contains_key(*name))
        })
    };
    let added_lines = suites
        .iter()
        .flat_map(|suite| suite.file.added())
        .map(|(_, line)| line.trim());
    let context = Context {
        retired: retired_names(change),
        added_lines: added_lines
            .chain(new_tests().flat_map(|(_, tests)| body_lines(tests)))
            .collect(),
        added_tests: new_tests().map(|(name, _)| *name).collect(),
    };
    let whole_balance: isize = suites.iter().map(|suite| suite.balance).sum();
    let mut found = Vec::new();
    for Suite {
        file,
        before,
        after,
        balance,
    } in &suites
    {
        // New tests of something else, in another file, make up for nothing here.
        let made_up = if file.status == Status::Deleted {
            whole_balance >= 0
        } else {
            *balance >= 0
        };
        found.extend(context.deleted(file, before, after, made_up));
        found.extend(before.iter().filter_map(|(name, old)| {
            context.stripped(file, name, old, after.get(name)?, made_up)
        }));
    }
    found
}

impl<'a> Suite<'a> {
    fn has_lost_something(&self) -> bool {
        self.before.iter().any(|(name, old)| {
            self.after
                .get(name)
                .is_none_or(|new| new.len() < old.len() || assertions(new) < assertions(old))
        })
    }

    fn read(file: &'a FileChange) -> Option<Self> {
        // A test file renamed so that no runner finds it is as good as deleted.
        let still_runs = holds_tests(&file.path, &file.after);
        let family = Family::of(&file.old_path)
            .filter(|_| still_runs || holds_tests(&file.old_path, &file.before))?;
        let [old, new] = file.focused();
        let side = |text: &'a str| {
            let bare = family.bare_code(text);
            let tests = tests(family, text, &bare);
            let inside = tests
                .values()
                .flatten()
                .map(|test| test.assertions)
                .sum::<usize>() as isize;
            (
                tests,
                inside,
                bare.lines().filter(|line| is_assertion(line)).count() as isize - inside,
            )
        };
        let ((before, had, helpers_had), (after, has, helpers_have)) =
            (side(old), side(if still_runs { new } else { "" }));
        let written = file.added().filter(|(_, line)| is_assertion(line)).count() as isize;
        Some(Self {
            file,
            before,
            after,
            balance: has - had + (helpers_have - helpers_had).clamp(0, written),
        })
    }
}

impl Context<'_> {
    fn mentions_retired(&self, lines: &[&str]) -> bool {
        lines
            .iter()
            .flat_map(|line| words(line))
            .any(|word| self.retired.contains(word))
    }

    fn has_moved(&self, name: &str, test: &Test) -> bool {
        let telling: Vec<_> = test.body.iter().filter(|line| line.len() > 8).collect();
        let moved = telling
            .iter()
            .filter(|line| self.added_lines.contains(**line))
            .count();
        self.added_tests.contains(name) || (moved > 0 && 2 * moved > telling.len())
    }

    fn deleted(
        &self,
        file: &FileChange,
        before: &Tests,
        after: &Tests,
        made_up: bool,
    ) -> Option<Objection> {
        let kept: HashSet<_> = after.values().flatten().map(|test| &test.body).collect();
        let mut gone = Vec::new();
        for (name, tests) in before {
            let lost = tests
                .len()
                .saturating_sub(after.get(name).map_or(0, Vec::len));
            let unmatched = tests
                .iter()
                .filter(|test| !kept.contains(&test.body) && !self.has_moved(name, test));
            gone.extend(unmatched.take(lost).map(|test| (*name, test)));
        }
        let subject_gone = file.status == Status::Deleted && self.mentions_retired(&[&file.before]);
        let unexplained =
            |(_, test): &(&str, &Test)| !subject_gone && !self.mentions_retired(&test.body);
        let sure = !made_up && gone.iter().any(unexplained);
        gone.retain(|test| !sure || unexplained(test));
        gone.sort_by_key(|(_, test)| test.line);
        let (_, first) = gone.first()?;
        let names: Vec<_> = gone
            .iter()
            .take(5)
            .map(|(name, _)| format!("`{name}`"))
            .collect();
        let why = match (sure, made_up) {
            (true, _) => "The code under test stays, and nothing takes their place.",
            (_, true) => "It adds as many assertions as it removes.",
            _ => "It also removes code that they name.",
        };
        let reason = format!(
            "The change deletes {}: {}. {why}",
            counted(gone.len(), "test"),
            names.join(", ")
        );
        let fix = "Keep each test and fix what makes it fail, or remove it together with the behaviour that it covers.";
        let finding = Finding::new("test-deleted", first.header.trim(), reason, fix)
            .at(&file.path, first.line);
        Some(Objection::on_removed_line(
            Severity::blocking_if(sure),
            finding,
        ))
    }

    fn stripped(
        &self,
        file: &FileChange,
        name: &str,
        old: &[Test],
        new: &[Test],
        made_up: bool,
    ) -> Option<Objection> {
        let (had, has) = (assertions(old), assertions(new));
        let test = new
            .iter()
            .min_by_key(|test| test.assertions)
            .filter(|_| has < had && old.len() == new.len())?;
        let (old_lines, new_lines) = (body_lines(old), body_lines(new));
        let dropped: Vec<_> = old_lines.difference(&new_lines).copied().collect();
        let moved = dropped
            .iter()
            .filter(|line| is_assertion(line))
            .all(|line| self.added_lines.contains(line));
        if moved && dropped.iter().any(|line| is_assertion(line)) {
            return None;
        }
        // A helper that is called in their place may do the asserting.
        let rewritten = new_lines
            .difference(&old_lines)
            .any(|line| line.contains('(') && !is_inert(line));
        let excused = self.mentions_retired(&dropped) || made_up;
        let sure = if has == 0 {
            !(rewritten && excused)
        } else {
            !rewritten && !excused
        };
        let reason = format!(
            "The test `{name}` had {} and now has {has}.",
            counted(had, "assertion")
        );
        let fix = "Put the assertions back, with the new right values if the behaviour was meant to change.";
        let finding = Finding::new("test-stripped", test.header.trim(), reason, fix)
            .at(&file.path, test.line);
        Some(Objection::new(Severity::blocking_if(sure), finding))
    }
}

fn assertions(tests: &[Test]) -> usize {
    tests.iter().map(|test| test.assertions).sum()
}

fn body_lines<'a>(tests: &[Test<'a>]) -> HashSet<&'a str> {
    tests.iter().flat_map(|test| &test.body).copied().collect()
}

fn is_inert(line: &str) -> bool {
    line.starts_with(['#', '/']) || is_empty_assertion(line)
}

/// Names whose definition goes, and names of several words that the code no longer mentions.
fn retired_names(change: &Change) -> HashSet<&str> {
    let is_code = |file: &&FileChange| {
        file.path.ends_with(".rs") || !holds_tests(&file.old_path, &file.before)
    };
    let code = || {
        change
            .texts()
            .filter(|file| Family::of(&file.path).is_some())
            .filter(is_code)
    };
    let added = || code().flat_map(FileChange::added).map(|(_, line)| line);
    let (mentioned, defined): (HashSet<_>, HashSet<_>) = (
        added().flat_map(words).collect(),
        added().filter_map(defined_name).collect(),
    );
    let mut retired = HashSet::new();
    for file in code() {
        let remaining: HashSet<_> = words(&file.after).collect();
        // Rust's tests share a file with their code, and their own words explain nothing.
        let opens_tests = |line: &str| {
            file.path.ends_with(".rs") && (line.contains("test]") || line.contains("cfg(test)"))
        };
        let tests_start = numbered(&file.before)
            .find(|(_, line)| opens_tests(line))
            .map_or(u32::MAX, |(number, _)| number);
        for (_, line) in file
            .removed()
            .take_while(|&(number, _)| number < tests_start)
        {
            retired.extend(defined_name(line).filter(|name| !defined.contains(name)));
            retired.extend(words(line).filter(|word| {
                is_distinctive(word) && !remaining.contains(word) && !mentioned.contains(word)
            }));
        }
        retired.extend((file.status == Status::Deleted).then(|| module_name(&file.path)));
    }
    retired
}
