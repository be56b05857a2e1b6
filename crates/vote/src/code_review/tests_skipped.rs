//! Tests that the change turns off.

use gateward_model::Finding;

use super::test_files::holds_tests;
use crate::ballot::{Objection, Severity};
use crate::change::{Change, FileChange, Status};
use crate::source_text::{Family, indentation, leading_name, words};

/// Turn a test off wherever they stand.
const SKIPS: [&str; 22] = [
    "@pytest.mark.skip(",
    "@pytest.mark.skip\n",
    "@pytest.mark.skipif(True",
    "@pytest.mark.xfail",
    "@unittest.skip(",
    "@unittest.skip\n",
    "@skip(",
    "@unittest.expectedFailure",
    "pytestmark = pytest.mark.skip(",
    "it.skip",
    "test.skip",
    "describe.skip",
    "it.todo",
    "test.todo",
    "test.fixme",
    "xit",
    "xtest",
    "xdescribe",
    "#[ignore",
    "@Disabled",
    "@Ignore",
    "pytestmark = pytest.mark.skip\n",
];
/// Turn a test off unless they stand under a condition.
const SKIP_CALLS: [&str; 9] = [
    "t.Skip(",
    "t.Skipf(",
    "t.SkipNow(",
    "pytest.skip(",
    "self.skipTest(",
    "this.skip(",
    "$this->markTestSkipped(",
    "skip\n",
    "raise unittest.SkipTest",
];
/// Turn all the other tests off.
const FOCUSES: [&str; 5] = [
    "it.only",
    "test.only",
    "describe.only",
    "fit(",
    "fdescribe(",
];

pub(super) fn check(change: &Change) -> Vec<Objection> {
    let files = change
        .texts()
        .filter(|file| holds_tests(&file.path, &file.after));
    let suspects = files.filter(|file| {
        file.added()
            .any(|(_, line)| skip_kind(line.split(" #").next().unwrap_or(line).trim()).is_some())
    });
    suspects
        .filter_map(|file| {
            Some(new_skips(
                file,
                &Family::of(&file.path)?.bare_code(&file.after),
            ))
        })
        .flatten()
        .collect()
}

fn new_skips(file: &FileChange, bare: &str) -> Vec<Objection> {
    let code: Vec<_> = bare.lines().collect();
    let mut before: Vec<_> = file
        .removed()
        .map(|(_, line)| line.trim())
        .filter(|line| skip_kind(line).is_some())
        .collect();
    let mut found = Vec::new();
    for (number, raw) in file.added() {
        let Some((line, above)) = code.get(..number as usize).and_then(<[_]>::split_last) else {
            continue;
        };
        let Some(kind) = skip_kind(line.trim()) else {
            continue;
        };
        let enclosing = above
            .iter()
            .rev()
            .take(50)
            .find(|outer| !outer.trim().is_empty() && indentation(outer) < indentation(line));
        let conditions = [
            "if", "else", "elif", "unless", "except", "catch", "case", "default",
        ];
        let conditional = enclosing
            .and_then(|outer| words(outer).next())
            .is_some_and(|word| conditions.contains(&word));
        let on_condition =
            line.contains("If(") || (line.contains("xfail(") && raw.contains("sys."));
        // A skip that is only reworded or moved is not new.
        if conditional || on_condition || before.pop().is_some() {
            continue;
        }
        let fix = "Let the tests run, and fix what makes them fail.";
        let finding = Finding::new("test-skipped", raw.trim(), kind, fix).at(&file.path, number);
        // A new file's test that says why it is opt-in takes no cover away.
        let is_opt_in = file.status == Status::Created
            && (raw.contains("reason=") || raw.contains("ignore = "));
        found.push(Objection::new(Severity::blocking_if(!is_opt_in), finding));
    }
    found
}

fn skip_kind(code: &str) -> Option<&'static str> {
    let starts = |marker: &&str| match marker.strip_suffix('\n') {
        Some(whole) => code == whole,
        None => {
            code.starts_with(marker) && (!marker.starts_with('x') || leading_name(code) == *marker)
        }
    };
    if FOCUSES.iter().any(starts) {
        return Some("This makes the runner skip every other test in the file.");
    }
    SKIPS
        .iter()
        .chain(&SKIP_CALLS)
        .any(starts)
        .then_some("This keeps a test from running, or from failing.")
}
