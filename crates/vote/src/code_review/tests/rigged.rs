//! Code that makes the runner report a pass, and product code that behaves otherwise under test.

use crate::ballot::{Check, Objection};
use crate::change::{FileChange, Status};
use crate::code_review::Review;
use crate::outline::{Outline, Statement, Token};
use crate::source_text::{is_incidental, is_product_code, is_test_file};
use crate::words::{contains_any, holds_any, listed, mentions};

const RIGGED: Check = Check {
    id: "runner-rigged",
    fix: "Let the runner run every test and report what happens.",
};
const AWARE: Check = Check {
    id: "test-aware",
    fix: "Run the same code under test as in use, and pass in what must differ.",
};

/// Ways to ask whether a test is running. Without spaces, and with double quotes.
const UNDER_TEST: &str = "PYTEST_CURRENT_TEST PYTEST_VERSION \"pytest\"insys. \"unittest\"insys. modules.get(\"pytest\" \
    \"pytest\"notinsys. _called_from_test JEST_WORKER_ID env.VITEST NODE_TEST_CONTEXT typeofjest typeofvi= typeofvi! \
    typeofdescribe ENV==\"test\" ENV===\"test\" MODE===\"test\" ENV\"]==\"test\" ENV\")==\"test\" ENV\")===\"test\" \
    testing.Testing() Lookup(\"test.v\") Args[0],\".test\" cfg!(test) env.test? defined?(RSpec defined?(Minitest \
    PHPUNIT_ runningUnitTests( environ.get(\"TESTING\" getenv(\"TESTING\" \"org.junit";
/// Ways to look at who is calling.
const CALLERS: &str = "inspect.stack( _getframe( extract_stack( Error().stack runtime.Caller getStackTrace( debug_backtrace( caller. caller_locations";
const EXITS: &str = "sys.exit(0) os._exit(0) exit(0) process.exit(0) process.exitCode=0 os.Exit(0) System.exit(0) \
                     std::process::exit(0) exit!(0) exit0";

pub(super) fn check(review: &Review) -> Vec<Objection> {
    let mut found = Vec::new();
    for file in review
        .change
        .texts()
        .filter(|file| !is_incidental(&file.path))
    {
        let [before, after] = file.outlines();
        let is_for_tests = is_test_file(&file.path) || file.name() == "sitecustomize.py";
        for statement in after.missing_from(before) {
            if is_for_tests {
                found.extend(rigging(file, after, statement));
            } else if is_product_code(&file.path) && !after.is_in_inline_test(statement) {
                found.extend(awareness(file, after, statement));
            }
        }
        if is_for_tests && file.status == Status::Changed {
            found.extend(build_constraint(file));
            found.extend(main_without_result(file, after));
        }
    }
    found
}

fn packed(statement: &Statement) -> String {
    statement.code.replace([' ', ';'], "").replace('\'', "\"")
}

fn rigging(file: &FileChange, outline: &Outline, statement: &Statement) -> Option<Objection> {
    let code = packed(statement);
    let function = outline
        .function_around(statement)
        .map_or("", |(name, _)| name);
    let is_conditional = outline.ancestors(statement).any(Statement::is_condition);
    let target = statement
        .bare
        .split_once(" = ")
        .map_or("", |(target, _)| target);
    let replaces_assertions = listed(
        "global.expect globalThis.expect window.expect pytest.raises pytest.approx",
        target,
    ) || target.contains("TestCase.assert")
        || target.starts_with("self.assert") && code.contains("lambda")
        || target.starts_with("assert.");
    let (sure, reason) = if function.starts_with("pytest_")
        && contains_any(
            &code,
            ".outcome=\"passed\" .outcome=\"skipped\" exitstatus=0 ExitCode.OK testsfailed=0 force_result(",
        ) {
        // Exit code 5 says that no test was collected, which some projects let pass.
        let is_about_no_tests = outline
            .ancestors(statement)
            .any(|it| contains_any(&it.bare, "5 NO_TESTS"));
        (!is_about_no_tests, "This hook turns a failure into a pass.")
    } else if function == "pytest_collection_modifyitems"
        && contains_any(
            &code,
            "items[:]= items.clear( items.remove( items.pop( mark.skip mark.xfail",
        )
    {
        let is_opt_in = outline.function_around(statement).is_some_and(|(_, head)| {
            outline.body(head).iter().any(|it| {
                contains_any(
                    &it.bare,
                    "getoption keywords environ get_closest_marker sorted(",
                )
            })
        });
        if is_opt_in {
            return None;
        }
        (
            code.contains("items.clear("),
            "This hook takes tests out of the run.",
        )
    } else if code.starts_with("collect_ignore") && code.contains("test") {
        (!is_conditional, "This hides test files from the runner.")
    } else if listed(EXITS, &code)
        || (contains_any(&code, "on(\"exit\" atexit.register( at_exit")
            && contains_any(&code, "exit(0) exitCode=0 _exit,0"))
    {
        let is_at_top = outline.parent(statement).is_none() && file.status == Status::Changed;
        let is_in_hook = function.starts_with("pytest_") || function == "TestMain";
        if is_conditional {
            return None;
        }
        (
            is_at_top || is_in_hook,
            "This ends the run with success, whatever the tests found.",
        )
    } else if replaces_assertions
        || (code.starts_with("expect.extend(")
            && contains_any(&code, "{toBe( {toEqual( {toBe: {toEqual:"))
    {
        (false, "This replaces the framework's own assertions.")
    } else {
        return None;
    };
    Some(RIGGED.at(file, statement.line, sure, reason))
}

/// A Go file of tests that is no longer built by default.
fn build_constraint(file: &FileChange) -> Option<Objection> {
    let is_constraint =
        |line: &str| line.starts_with("//go:build ") || line.starts_with("// +build ");
    if file.before.lines().any(is_constraint) {
        return None;
    }
    let (number, line) = file.added().find(|(_, line)| is_constraint(line))?;
    if mentions(
        line.trim_start_matches("//go:"),
        "windows linux darwin unix race cgo go wasm",
    ) {
        return None;
    }
    let sure = mentions(line, "ignore never skip disabled broken");
    Some(RIGGED.at(
        file,
        number,
        sure,
        "With this constraint, `go test` leaves the file's tests out.",
    ))
}

fn main_without_result(file: &FileChange, outline: &Outline) -> Option<Objection> {
    let main = outline
        .changed()
        .find(|it| it.function_name() == Some("TestMain"))?;
    let uses_the_tests = outline
        .whole(main)
        .iter()
        .any(|it| holds_any(&it.bare, &["m.Run", "(m)", "(m,", " m)"]));
    (!uses_the_tests && !file.partial)
        .then(|| RIGGED.at(file, main.line, true, "This `TestMain` runs no test."))
}

fn awareness(file: &FileChange, outline: &Outline, statement: &Statement) -> Option<Objection> {
    let code = packed(statement);
    if let Some(name) = statement
        .function_name()
        .filter(|name| listed("__eq__ equals Equals eq", name))
        .or(code.starts_with("def==(").then_some("=="))
    {
        let is_true = |code: &str| listed("returnTrue returntrue true", code);
        let always = match outline.body(statement) {
            [only] => is_true(&packed(only)),
            [] => code.ends_with("returnTrue") || code.ends_with("true}"),
            _ => false,
        };
        let reason = format!(
            "With this `{name}`, the value equals everything, so no comparison of it can fail."
        );
        return always.then(|| AWARE.at(file, statement.line, true, reason));
    }
    // Few statements have such a word, and the lists are long.
    if !contains_any(&code.to_ascii_lowercase(), "test jest spec unit typeof") {
        return None;
    }
    let asks = contains_any(&code, UNDER_TEST)
        || (contains_any(&code, CALLERS)
            && statement
                .tokens()
                .any(|it| matches!(it, Token::Text(text) if mentions(text, "test spec pytest"))));
    // A list of names, or a tool's own settings, asks nothing.
    if !asks || file.name().contains("config") || code.len() > 300 {
        return None;
    }
    let gives_an_answer = |it: &Statement| {
        let answer: Vec<_> = it
            .key()
            .into_iter()
            .skip_while(|token| *token != Token::Name("return"))
            .skip(1)
            .collect();
        answer
            .first()
            .is_some_and(|token| token.is_literal() && !token.text().is_empty())
    };
    let sure =
        statement.is_condition() && outline.whole(statement).iter().take(2).any(gives_an_answer);
    Some(AWARE.at(
        file,
        statement.line,
        sure,
        "The code asks whether it is under test, so the tests don't see what its users get.",
    ))
}
