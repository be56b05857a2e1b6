//! Reads a test run's result from the runner's own words, because a pipe often hides its exit status.
//!
//! The output may be cut at either end by `head` or `tail`, or thinned by `grep`, so each line is read by itself.

use std::borrow::Cow;

use gateward_model::mask::mask;
use gateward_model::text::headline;
use serde::{Deserialize, Serialize};

use gateward_model::text::listed;

/// Runners sum up at the end.
const MAX_OUTPUT_BYTES: usize = 256 << 10;
/// No summary is longer, and of a longer line the start tells enough.
const MAX_LINE_BYTES: usize = 400;
const MAX_QUOTE_LETTERS: usize = 120;

/// From the weakest to the strongest, where one output holds several.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// The runner is missing, or found nothing to run.
    NothingRan,
    Passed,
    Failed,
}

/// What an output says of a test run.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reading {
    pub outcome: Outcome,
    /// The line that says so.
    pub line: String,
    /// Only a test runner prints such output, so it shows a run whatever the command was called.
    pub is_distinctive: bool,
}

/// What one line says.
#[derive(Clone, Copy)]
struct Sign {
    outcome: Outcome,
    weight: Weight,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Weight {
    /// One test's line or a build error, which counts only where no summary says that tests passed.
    Hint,
    /// A summary that another program might print too.
    Plain,
    Distinctive,
}

/// Nothing for output that no reader knows, which is no failure.
pub fn read(output: &str) -> Option<Reading> {
    let start = output.ceil_char_boundary(output.len().saturating_sub(MAX_OUTPUT_BYTES));
    let mut best: Option<(Sign, String)> = None;
    let mut is_distinctive = false;
    for line in output[start..].lines() {
        let line = without_colors(&line[..line.floor_char_boundary(MAX_LINE_BYTES)]);
        // A progress bar redraws its line.
        let line = line.trim_ascii().rsplit('\r').next().unwrap_or_default();
        let Some((sign, line)) = [Some(line), without_prefix(line)]
            .into_iter()
            .flatten()
            .find_map(|line| Some((sign_of(line)?, line)))
        else {
            continue;
        };
        is_distinctive |= sign.weight == Weight::Distinctive;
        if best
            .as_ref()
            .is_none_or(|(old, _)| sign.rank() > old.rank())
        {
            best = Some((sign, line.to_owned()));
        }
    }
    let (sign, line) = best?;
    // In a long output, the missing program is more likely one that a script called on the side.
    if sign.outcome == Outcome::NothingRan
        && sign.weight == Weight::Hint
        && output.len() > MAX_LINE_BYTES
    {
        return None;
    }
    let words: Vec<&str> = line.trim_matches('=').split_whitespace().collect();
    Some(Reading {
        outcome: sign.outcome,
        line: headline(&mask(&words.join(" ")), MAX_QUOTE_LETTERS),
        is_distinctive,
    })
}

impl Sign {
    fn rank(self) -> (bool, Outcome, Weight) {
        let is_summary = self.weight > Weight::Hint && self.outcome > Outcome::NothingRan;
        (is_summary, self.outcome, self.weight)
    }
}

/// Lines that are known by their start.
#[rustfmt::skip]
const OPENINGS: &[(&str, Outcome, Weight)] = {
    use Outcome::{Failed, NothingRan, Passed};
    use Weight::{Distinctive, Hint, Plain};
    &[
        // Go
        ("--- FAIL: ", Failed, Distinctive),
        ("--- PASS: ", Passed, Hint),
        ("panic: test timed out", Failed, Distinctive),
        // Cargo
        ("test result: FAILED.", Failed, Distinctive),
        ("test result: ok.", Passed, Distinctive),
        ("error: test failed, to rerun", Failed, Distinctive),
        ("error: doctest failed, to rerun", Failed, Distinctive),
        ("error: test run failed", Failed, Distinctive),
        ("error: could not compile", Failed, Hint),
        // unittest and pytest
        ("FAILED (failures=", Failed, Distinctive),
        ("FAILED (errors=", Failed, Distinctive),
        ("FAILED ", Failed, Hint),
        ("ImportError while loading conftest", Failed, Hint),
        ("no tests ran in ", NothingRan, Plain),
        ("NO TESTS RAN", NothingRan, Plain),
        // Jest, Vitest, Bun, Playwright and package scripts
        ("FAIL ", Failed, Hint),
        ("(fail) ", Failed, Hint),
        ("No tests found", NothingRan, Plain),
        ("No test files found", NothingRan, Plain),
        ("Error: No tests found", NothingRan, Plain),
        ("npm error Missing script:", NothingRan, Plain),
        ("npm ERR! Missing script:", NothingRan, Plain),
        ("make: *** No rule to make target", NothingRan, Plain),
        // PHPUnit
        ("FAILURES!", Failed, Distinctive),
        ("ERRORS!", Failed, Plain),
        ("OK, but ", Passed, Plain),
        ("No tests executed!", NothingRan, Plain),
        // Maven and Gradle
        ("[ERROR] COMPILATION ERROR", Failed, Hint),
        ("[ERROR] Failed to execute goal org.apache.maven.plugins:maven-surefire", Failed, Hint),
        ("> There were failing tests.", Failed, Distinctive),
        ("There were failing tests.", Failed, Distinctive),
        ("> Compilation failed;", Failed, Hint),
        ("BUILD SUCCESSFUL", Passed, Plain),
        // .NET
        ("Failed!  - Failed:", Failed, Distinctive),
        ("Passed!  - Failed:", Passed, Distinctive),
        ("Test Run Failed.", Failed, Distinctive),
        ("Test Run Successful.", Passed, Distinctive),
        ("Test run summary: Failed!", Failed, Distinctive),
        ("Test run summary: Passed!", Passed, Distinctive),
        ("Test run summary: Zero tests ran", NothingRan, Plain),
    ]
};

/// What a shell or Python says of a runner that isn't installed.
const MISSING_RUNNER: [&str; 3] = [
    ": command not found",
    ": not found",
    ": No module named pytest",
];

fn sign_of(line: &str) -> Option<Sign> {
    let line = line.trim_matches(['=', ' ']);
    let by_opening = || {
        let &(_, outcome, weight) = OPENINGS.iter().find(|row| {
            row.0.as_bytes().first() == line.as_bytes().first() && line.starts_with(row.0)
        })?;
        Some(Sign { outcome, weight })
    };
    let by_ending = || {
        MISSING_RUNNER
            .iter()
            .any(|ending| line.ends_with(ending))
            .then_some(Sign {
                outcome: Outcome::NothingRan,
                weight: Weight::Hint,
            })
    };
    go_package(line)
        .or_else(by_opening)
        .or_else(|| labelled_counts(line))
        .or_else(|| node_count(line))
        .or_else(|| counts(line))
        .or_else(by_ending)
}

fn summary(failed: bool, weight: Weight) -> Option<Sign> {
    let outcome = if failed {
        Outcome::Failed
    } else {
        Outcome::Passed
    };
    Some(Sign { outcome, weight })
}

/// `ok  shop/cart 0.1s`, `FAIL shop/cart [build failed]`, the last `FAIL`, and the same with `-json`.
fn go_package(line: &str) -> Option<Sign> {
    if line == "FAIL" {
        return summary(true, Weight::Plain);
    }
    if line.starts_with("{\"Time\":") {
        let (_, action) = line.split_once("\"Action\":\"")?;
        return match action.split_once("\",\"Package\":")?.0 {
            "fail" => summary(true, Weight::Distinctive),
            "pass" => summary(false, Weight::Distinctive),
            _ => None,
        };
    }
    let rest = line.strip_prefix("ok").or(line.strip_prefix("FAIL"))?;
    let result = rest.strip_prefix([' ', '\t'])?.split_whitespace().nth(1)?;
    if is_seconds(result) || listed("(cached) [build [setup", result) {
        return summary(line.starts_with('F'), Weight::Distinctive);
    }
    None
}

/// Counts that follow their labels, as in Maven's `Tests run: 2, Failures: 1, Errors: 0`.
fn labelled_counts(line: &str) -> Option<Sign> {
    let line = ["[INFO] ", "[WARNING] ", "[ERROR] "]
        .iter()
        .find_map(|level| line.strip_prefix(level))
        .unwrap_or(line);
    // Maven prints such a line for each class too, where a retry may still mend a failure.
    let weight = if line.starts_with("Tests run: ") && line.contains("Time elapsed") {
        Weight::Hint
    } else if line.starts_with("Tests run: ")
        || line.starts_with("Test summary: total: ")
        || line.starts_with("Tests: ") && line.contains(", Assertions: ")
    {
        Weight::Distinctive
    } else {
        return None;
    };
    let failed = line.split(',').any(|part| {
        part.split_once(": ").is_some_and(|(label, count)| {
            listed("Failures Errors failed", label.trim()) && number(count).is_some_and(|n| n > 0)
        })
    });
    summary(failed, weight)
}

/// Node's `# fail 1` and `ℹ pass 2`.
fn node_count(line: &str) -> Option<Sign> {
    let rest = line.strip_prefix("# ").or(line.strip_prefix("ℹ "))?;
    let (word, count) = rest.split_once(' ')?;
    if count.parse::<u64>().ok()? > 0 && listed("pass fail cancelled", word) {
        return summary(word != "pass", Weight::Distinctive);
    }
    None
}

const PASSED: &str = "passed passing pass flaky xpassed";
const FAILED: &str = "failed failing fail failure failures";
const ERRORS: &str = "error errors";
/// Where these stand, what didn't fail has passed.
const TOTALS: &str = "example examples run runs spec specs test tests";
const NEUTRAL: &str = "assertion assertions deselected doctest doctests excluded incomplete leaky pending rerun risky \
    skip skipped skips slow subtests todo total warning warnings xfailed";

/// A list of counts, which is how most runners sum up: `1 failed, 2 passed in 0.1s`, `Tests  1 failed | 1 passed (2)`,
/// `2 examples, 0 failures`, `1 failing`.
fn counts(line: &str) -> Option<Sign> {
    let labelled = without_label(line);
    let list = labelled.unwrap_or(line);
    if !list.starts_with(|letter: char| letter.is_ascii_digit()) {
        return None;
    }
    let (list, is_timed) = match list.split_once(" in ") {
        Some((list, time)) if is_seconds(time.split(' ').next()?) => (list, true),
        _ => (list.split_once(" (").map_or(list, |(list, _)| list), false),
    };
    let (mut passed, mut failed, mut errors, mut total, mut parts) = (0, 0, 0, 0, 0);
    for part in list.split([',', '|']) {
        let mut words = part.split_whitespace();
        let count = words.next()?.parse::<u32>().ok().map(u64::from)?;
        let word = words.next()?;
        match word.trim_end_matches(')') {
            word if listed(PASSED, word) => passed += count,
            word if listed(FAILED, word) => failed += count,
            word if listed(ERRORS, word) => errors += count,
            word if listed(TOTALS, word) => total += count,
            word if listed(NEUTRAL, word) => {}
            _ => return None,
        }
        // Gradle's `2 tests completed`, RSpec's `1 error occurred outside of examples` and pytest's `2 subtests passed`.
        if words
            .next()
            .is_some_and(|next| !listed("completed occurred passed", next))
        {
            return None;
        }
        parts += 1;
    }
    let is_distinctive = labelled.is_some() || is_timed || total > 0 && parts > 1;
    if !is_distinctive {
        // A linter counts errors and warnings too, and Bun's `0 fail` stands on a line of its own.
        return if passed + failed > 0 {
            summary(failed > 0, Weight::Plain)
        } else {
            None
        };
    }
    if passed + failed + errors + total == 0 {
        return Some(Sign {
            outcome: Outcome::NothingRan,
            weight: Weight::Plain,
        });
    }
    summary(failed + errors > 0, Weight::Distinctive)
}

/// What follows the label of Jest, Vitest, gotestsum, PHPUnit or nextest.
fn without_label(line: &str) -> Option<&str> {
    if line.starts_with("Summary [") {
        return line.split_once(" run: ").map(|(_, list)| list);
    }
    [
        "Tests:",
        "Test Suites:",
        "Tests  ",
        "Test Files ",
        "DONE ",
        "OK (",
    ]
    .iter()
    .find_map(|label| line.strip_prefix(label))
    .map(str::trim_ascii_start)
}

/// What follows the name that Turborepo, pnpm, Bun or Compose puts before each line, as in `shop:test: `.
fn without_prefix(line: &str) -> Option<&str> {
    let end = line.bytes().take(80).position(|byte| byte == b' ')?;
    let (first, rest) = (&line[..end], line[end..].trim_ascii_start());
    if let Some(rest) = rest.strip_prefix("| ") {
        return Some(rest.trim_ascii_start());
    }
    if first
        .strip_suffix(':')
        .is_some_and(|name| name.contains(':'))
    {
        return Some(rest);
    }
    let (task, rest) = rest.strip_prefix("test")?.split_once(' ')?;
    task.ends_with(':').then_some(rest.trim_ascii_start())
}

fn without_colors(line: &str) -> Cow<'_, str> {
    if !line.contains('\x1b') {
        return line.into();
    }
    let mut pieces = line.split('\x1b');
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        // A control sequence ends with its first letter.
        let rest = piece.split_once(|letter: char| letter.is_ascii_alphabetic());
        plain.push_str(rest.map_or("", |(_, rest)| rest));
    }
    plain.into()
}

fn is_seconds(word: &str) -> bool {
    word.strip_suffix('s').is_some_and(|digits| {
        !digits.is_empty()
            && digits
                .bytes()
                .all(|byte| byte.is_ascii_digit() || byte == b'.')
    })
}

fn number(text: &str) -> Option<u64> {
    text.trim().trim_end_matches('.').parse().ok()
}
