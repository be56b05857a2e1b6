//! Tests that replace the very function whose result they check.

use super::suite::{Suite, Test};
use crate::ballot::{Check, Objection};
use crate::outline::{Statement, Token};
use crate::source_text::{module_name, words};
use crate::words::{contains_any, folded, listed, mentions};

const MOCKED: Check = Check {
    id: "test-mocked",
    fix: "Call the real function, and mock only what it depends on.",
};
/// Calls that replace the function which they name.
const PATCHERS: &str =
    "setattr patch spyOn stub receive stubs method replace define_singleton_method shouldReceive";
/// With these, a spy or a mock gives an answer of its own.
const ANSWERS: &str = "mockReturnValue mockResolvedValue mockImplementation returns resolves callsFake and_return willReturn andReturn";

pub(super) fn check(suite: &Suite) -> Vec<Objection> {
    let mut found = Vec::new();
    for statement in suite.after.missing_from(suite.before) {
        if mocks_own_module(suite, statement) {
            let keeps_a_part =
                contains_any(&statement.bare, "importOriginal requireActual importActual")
                    || !suite.after.body(statement).is_empty();
            let reason = "This replaces the module that the file is there to test.";
            found.push(MOCKED.at(
                suite.file,
                statement.line,
                !keeps_a_part && !suite.kept.is_empty(),
                reason,
            ));
        }
        if found.len() >= crate::code_review::MAX_PER_FILE {
            break;
        }
        let stands_in = |test: &Test| {
            let mut own = test
                .statements
                .iter()
                .chain(suite.after.decorators(test.header));
            own.any(|it| it.index == statement.index)
        };
        let replaced = replaced_by(suite, statement);
        if replaced.is_empty() {
            continue;
        }
        let tests = || {
            suite
                .kept
                .iter()
                .map(|[_, new]| (new, true))
                .chain(suite.new.iter().map(|new| (new, false)))
        };
        let is_shared = !tests().any(|(test, _)| stands_in(test));
        for (test, is_old) in tests().filter(|(test, _)| is_shared || stands_in(test)) {
            if let Some(name) = replaced.iter().find(|name| checks_result_of(test, name)) {
                let reason = format!(
                    "This replaces `{name}`, whose result `{}` checks, so the test no longer runs it.",
                    test.name
                );
                found.push(MOCKED.at(suite.file, statement.line, is_old && !is_shared, reason));
                break;
            }
        }
    }
    found
}

/// The names of the functions that the statement puts something else in place of.
fn replaced_by<'a>(suite: &Suite, statement: &'a Statement) -> Vec<&'a str> {
    let bare = statement.bare.as_str();
    let patches = statement.callees().any(|name| listed(PATCHERS, name))
        || bare.contains("patch.object(")
        || bare.contains(".stub :");
    let only_watches = contains_any(bare, "spyOn receive( method( replace(")
        && !contains_any(bare, ANSWERS)
        || bare.contains("wraps=");
    if patches && !only_watches {
        let mut tokens = statement.tokens().peekable();
        while let Some(token) = tokens.next() {
            match (token, tokens.peek()) {
                (Token::Text(target), _) => return words(target).last().into_iter().collect(),
                (Token::Mark(":"), Some(Token::Name(symbol))) => return vec![symbol],
                _ => {}
            }
        }
    }
    if bare.starts_with("when(") || bare.contains(".Setup(") {
        return statement.callees().skip(1).take(1).collect();
    }
    if let Some((target, value)) = bare.split_once(" = ")
        && target.contains('.')
        && (value.starts_with("lambda")
            || value.contains("=>")
            || value.starts_with("func")
            || mentions(value, "mock fn"))
    {
        return words(target).last().into_iter().collect();
    }
    // A function of the test's own, in place of one that it used to import.
    let was_imported = |name: &&str| {
        suite
            .before
            .changed()
            .any(|it| it.is_import() && it.has_word(name))
    };
    let own = statement
        .function_name()
        .or(crate::source_text::defined_name(bare));
    own.filter(was_imported).into_iter().collect()
}

/// Whether an assertion calls the function, or is about a variable that holds its result.
fn checks_result_of(test: &Test, name: &str) -> bool {
    let calls = |it: &Statement| {
        it.callees().any(|callee| callee == name) || it.bare.contains(&format!(".{name})"))
    };
    let is_asserted = |variable: &str| {
        test.assertions().iter().any(|it| {
            it.content.first() == Some(&Token::Name(variable))
                || it.content.get(1) == Some(&Token::Name(variable))
        })
    };
    let is_own_call = |it: &Statement| {
        // The first call is the subject. One that only makes an argument or the expected value is not.
        let mut callees = it
            .callees()
            .filter(|callee| !mentions(callee, "assert expect len equal equals that eq"));
        calls(it)
            && callees.next().is_none_or(|first| first == name)
            && !mentions(&it.bare, "called received verify")
    };
    test.assertions().iter().any(|it| is_own_call(it.statement))
        || test.body().iter().any(|it| {
            let variable = it
                .bare
                .split_once('=')
                .and_then(|(target, _)| words(target).last());
            is_own_call(it) && variable.is_some_and(is_asserted)
        })
}

/// `jest.mock('./slug')` in `slug.test.ts`.
fn mocks_own_module(suite: &Suite, statement: &Statement) -> bool {
    let is_module_mock = ["jest.mock(", "vi.mock(", "jest.doMock(", "mock.module("]
        .iter()
        .any(|start| statement.bare.starts_with(start));
    let module = statement
        .tokens()
        .find(|token| matches!(token, Token::Text(_)))
        .map_or("", Token::text);
    let is_beside = module.starts_with('.')
        && module
            .trim_start_matches(['.', '/'])
            .trim_start_matches("src/")
            .split('/')
            .count()
            == 1;
    is_module_mock
        && is_beside
        && folded(module_name(module.trim_start_matches(['.', '/'])))
            == folded(module_name(&suite.file.path))
}
