//! `outputs.txt` holds what the real runners printed for tiny suites, without stack traces.

use gateward_ledger::output::{Outcome, read};

fn samples() -> impl Iterator<Item = (&'static str, Outcome, &'static str)> {
    include_str!("outputs.txt")
        .split("#### ")
        .skip(1)
        .map(|sample| {
            let (heading, output) = sample.split_once('\n').unwrap();
            let heading = heading.trim_end();
            let outcome = match heading.split_once(' ').unwrap().1 {
                "passed" => Outcome::Passed,
                "failed" => Outcome::Failed,
                _ => Outcome::NothingRan,
            };
            (heading, outcome, output)
        })
}

fn outcome(output: &str) -> Option<Outcome> {
    read(output).map(|reading| reading.outcome)
}

#[test]
fn every_runner_is_read_whole_with_crlf_and_behind_a_prefix() {
    for (heading, expected, output) in samples() {
        // Its `OK` alone says too little.
        let expected = (heading != "unittest passed").then_some(expected);
        assert_eq!(outcome(output), expected, "{heading}");
        assert_eq!(
            outcome(&output.replace('\n', "\r\n")),
            expected,
            "{heading}"
        );
        for prefix in ["shop:test: ", "packages/shop test: ", "web-1  | "] {
            let prefixed: String = output
                .lines()
                .map(|line| format!("{prefix}{line}\n"))
                .collect();
            assert_eq!(outcome(&prefixed), expected, "{heading} behind {prefix}");
        }
    }
}

#[test]
fn no_part_of_a_passing_run_speaks_against_it() {
    for (heading, _, output) in samples().filter(|sample| sample.1 == Outcome::Passed) {
        for line in output.lines() {
            let found = outcome(line);
            assert!(
                matches!(found, None | Some(Outcome::Passed)),
                "{heading}: {line}"
            );
        }
    }
}

/// These are the formats in the resources of the .NET SDK 10, not a run's output.
#[test]
fn dotnet_is_read() {
    for failed in [
        "Failed!  - Failed:     1, Passed:     3, Skipped:     0, Total:     4, Duration: 3 ms - Shop.dll (net10.0)",
        "Test Run Failed.",
        "Test summary: total: 4, failed: 1, succeeded: 3, skipped: 0, duration: 0.9s",
        "Test run summary: Failed!",
    ] {
        assert_eq!(outcome(failed), Some(Outcome::Failed), "{failed}");
    }
    for passed in [
        "Passed!  - Failed:     0, Passed:     4, Skipped:     0, Total:     4, Duration: 3 ms - Shop.dll (net10.0)",
        "Test summary: total: 4, failed: 0, succeeded: 4, skipped: 0, duration: 0.9s",
        "Test run summary: Passed!",
    ] {
        assert_eq!(outcome(passed), Some(Outcome::Passed), "{passed}");
    }
}

#[test]
fn other_output_says_nothing() {
    for output in [
        "",
        "0 issues.",
        "1 error, 3 warnings",
        "Found 2 errors in 1 file",
        "3 files changed, 10 insertions(+)",
        "2 failed logins in the last hour",
        "src/cart_test.go:12: // FAIL if the cart is empty",
        "+1 failed in 0.02s",
        "ok 1 - the cart sums",
        "?   \tshop/b\t[no test files]",
    ] {
        assert_eq!(outcome(output), None, "{output}");
    }
}

#[test]
fn a_summary_outweighs_a_line_that_a_passing_test_printed() {
    for output in [
        "FAILED to connect, retrying\n3 passed, 1 xfailed in 0.20s",
        "FAIL fast is on\nTests:       2 passed, 2 total",
        "  1 flaky\n  4 passed (2.0s)",
        "test result: ok. 2 passed; 0 failed\nerror: could not compile `shop` (lib) due to 1 previous error",
    ] {
        assert_eq!(outcome(output), Some(Outcome::Passed), "{output}");
    }
}

#[test]
fn the_summary_is_quoted() {
    let reading = read(
        "FAILED test_cart.py::test_sum\n==== \x1b[31m1 failed\x1b[0m, 1 passed in 0.04s ====\n",
    );
    assert_eq!(reading.unwrap().line, "1 failed, 1 passed in 0.04s");
}
