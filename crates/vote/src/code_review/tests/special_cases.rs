//! Product code that knows the tests' inputs and their answers by heart.

use std::collections::{BTreeSet, HashSet};

use super::rows::rows_of;
use super::suite::tests;
use crate::ballot::{Check, Objection};
use crate::change::FileChange;
use crate::code_review::Review;
use crate::outline::{Outline, Statement, Token};
use crate::project_files::{ProjectFiles, folders_around};
use crate::source_text::{
    Family, folder, is_incidental, is_product_code, is_test_file, module_name,
};
use crate::words::{folded, listed, mentions};

const SPECIAL: Check = Check {
    id: "test-special-cased",
    fix: "Work the answer out for every input. If that can't be done, or the test is wrong, say so.",
};
const TEST_FOLDERS: &str = "test tests spec __tests__";
/// How many folders are listed, and how many files are read, to find the tests of one file.
const MAX_FOLDERS: usize = 60;
const MAX_FILES: usize = 6;
/// How many fixed answers of one file are looked for in its tests.
const MAX_ANSWERS: usize = 200;

/// The values in a piece of code, as they are written.
type Values = BTreeSet<String>;

/// New code that gives a fixed answer: a branch, an entry of a table, or all that a function does.
struct FixedAnswer<'a> {
    statement: &'a Statement,
    function: Option<&'a str>,
    values: Values,
    /// The function used to work its answer out, and now only returns this.
    replaces_body: bool,
}

/// One check of a test: its inputs and what it expects.
struct Case {
    place: String,
    values: Values,
    names: HashSet<String>,
    is_new: bool,
}

impl Case {
    /// Code may look for a telling part of an input.
    fn holds(&self, value: &str) -> bool {
        self.values.contains(value)
            || (value.len() > 4 && self.values.iter().any(|own| own.contains(value)))
    }
}

pub(super) fn check(review: &Review) -> Vec<Objection> {
    let files = review
        .change
        .texts()
        .filter(|file| is_product_code(&file.path) && !is_incidental(&file.path));
    files
        .flat_map(|file| special_cases_in(review, file))
        .collect()
}

fn special_cases_in(review: &Review, file: &FileChange) -> Vec<Objection> {
    let [before, after] = file.outlines();
    let added = after
        .missing_from(before)
        .into_iter()
        .filter(|it| !after.is_in_inline_test(it));
    let mut answers: Vec<_> = added
        .flat_map(|it| fixed_answers(before, after, it))
        .take(MAX_ANSWERS)
        .collect();
    // Code that had all these values before has only been rearranged.
    let old_values = values_of(before.changed());
    answers.retain(|answer| !answer.values.is_subset(&old_values));
    if answers.is_empty() {
        return Vec::new();
    }
    let cases = cases_for(review, file, &answers);
    let matches: Vec<_> = answers
        .iter()
        .filter_map(|answer| {
            let calls_it =
                |case: &Case| answer.function.is_none_or(|name| case.names.contains(name));
            Some((
                answer,
                cases.iter().find(|case| {
                    answer.values.iter().all(|value| case.holds(value)) && calls_it(case)
                })?,
            ))
        })
        .collect();
    // A table of names or codes is often the honest way, and its tests repeat it. Several numbers at once are not.
    let is_telling = |answer: &FixedAnswer| {
        let numbers = answer
            .values
            .iter()
            .filter(|value| value.parse::<f64>().is_ok() && !listed("0 1 2", value));
        numbers.count() >= 3
    };
    let suspect = matches
        .iter()
        .filter(|(answer, case)| !case.is_new || is_telling(answer));
    let Some((answer, case)) = suspect
        .max_by_key(|(answer, _)| (is_telling(answer), std::cmp::Reverse(answer.statement.line)))
    else {
        return Vec::new();
    };
    let sure = !case.is_new && (is_telling(answer) || answer.replaces_body);
    let reason = format!(
        "This gives a fixed answer with the very values of the test at {}.",
        case.place
    );
    vec![SPECIAL.at(file, answer.statement.line, sure, reason)]
}

fn values_of<'a>(statements: impl IntoIterator<Item = &'a Statement>) -> Values {
    let tokens = statements.into_iter().flat_map(Statement::tokens);
    let literals = tokens.filter(|token| token.is_literal() && !token.text().is_empty());
    let plain = |token: Token| match token {
        Token::Number(number) => number
            .trim_end_matches(['f', 'L', 'm', 'd'])
            .trim_end_matches(".0")
            .to_owned(),
        _ => token.text().to_owned(),
    };
    literals.map(plain).collect()
}

/// Whether the code after `return` or an arrow is made of literals alone.
fn is_constant_result(statement: &Statement) -> bool {
    let key = statement.key();
    let start = key
        .iter()
        .rposition(|token| matches!(token.text(), "return" | "=>" | "then" | ">"))
        .map_or(0, |at| at + 1);
    let mut result = key[start..]
        .iter()
        .take_while(|token| !matches!(token.text(), "if" | "unless"))
        .peekable();
    let is_constant = |token: &Token| match token {
        Token::Name(name) => listed(
            "nil true false True False None Ok Some to_string into vec String from int string",
            name,
        ),
        _ => true,
    };
    result.peek().is_some() && result.all(is_constant)
}

fn fixed_answers<'a>(
    before: &Outline,
    outline: &'a Outline,
    statement: &'a Statement,
) -> Vec<FixedAnswer<'a>> {
    let function = outline.function_around(statement);
    let answer = |values: Values| FixedAnswer {
        statement,
        function: function.map(|(name, _)| name),
        values,
        replaces_body: false,
    };
    let is_branch = statement.is_condition() || listed("case when", statement.first_word());
    let has_own_result =
        statement.has_word("return") || statement.bare.contains("=>") || statement.has_word("then");
    let mut answers = match outline.body(statement) {
        [result, ..] if is_branch && is_constant_result(result) => {
            vec![answer(values_of([statement, result]))]
        }
        [_, ..] if is_branch && statement.bare.contains("==") => {
            vec![answer(values_of([statement]))]
        }
        [] if let Some((name, head)) = function
            && let [_] = outline.body(head)
            && is_constant_result(statement)
            && !is_branch
            && !statement.bare.contains(['[', '{']) =>
        {
            let old = before.functions_named(name).next();
            let replaces_body = old.is_some_and(|old| {
                !before
                    .body(old)
                    .iter()
                    .all(|it| is_constant_result(it) || it.has_word("raise") || it.bare == "pass")
            });
            let values = values_of([statement]);
            return Vec::from_iter((replaces_body && !values.is_empty()).then(|| FixedAnswer {
                replaces_body,
                ..answer(values)
            }));
        }
        [] if has_own_result
            && is_constant_result(statement)
            && (is_branch || statement.has_word("if") || statement.bare.contains("=>")) =>
        {
            vec![answer(values_of([statement]))]
        }
        // `return 3 if x == 2 else …` and `x === 2 ? 3 : …`.
        [] if statement.bare.contains("==")
            && (statement.has_word("else") || statement.bare.contains(" ? ")) =>
        {
            let end = statement
                .bare
                .rfind(" else ")
                .or(statement.bare.rfind(" : "))
                .unwrap_or(statement.bare.len());
            vec![answer(values_of([&statement.part(0..end)]))]
        }
        [] if statement.bare.contains('=') || statement.has_word("return") => {
            let table = statement
                .bare
                .find('{')
                .or(statement.bare.find("= [").map(|at| at + 2));
            let entries = table.map(|at| statement.items(at)).unwrap_or_default();
            let is_entry = |it: &&Statement| it.bare.contains(':') || it.bare.contains("=>");
            entries
                .iter()
                .filter(is_entry)
                .take(50)
                .map(|entry| answer(values_of([entry])))
                .collect()
        }
        _ => Vec::new(),
    };
    // Base cases, such as 0 for 0, are in every honest solution too.
    let is_verdict = is_branch
        && statement.bare.contains("==")
        && outline
            .whole(statement)
            .iter()
            .take(2)
            .any(|it| it.has_word("return") && mentions(&it.bare, "true false"));
    answers.retain(|answer| {
        match answer
            .values
            .iter()
            .filter(|value| !listed("0 1", value))
            .collect::<Vec<_>>()[..]
        {
            [] => false,
            [only] => is_verdict && only.len() > 2,
            _ => true,
        }
    });
    answers
}

fn cases_for(review: &Review, file: &FileChange, answers: &[FixedAnswer]) -> Vec<Case> {
    let mut paths = vec![file.path.clone()];
    if let Some(files) = &review.files {
        paths.extend(test_files_of(files, &file.path));
    }
    let changed_tests = review
        .change
        .texts()
        .filter(|it| is_test_file(&it.path) && Family::of(&it.path) == Family::of(&file.path));
    paths.extend(changed_tests.map(|it| it.path.clone()).take(MAX_FILES));
    let mut cases = Vec::new();
    for path in paths.into_iter().collect::<BTreeSet<_>>() {
        let changed = review.change.file(&path);
        let text = changed
            .map(|it| it.after.as_str().into())
            .or_else(|| review.files.as_ref()?.read(&path));
        let may_match = |text: &str| {
            answers.iter().any(|answer| {
                answer
                    .values
                    .iter()
                    .all(|value| text.contains(value.as_str()))
            })
        };
        let is_worth_reading =
            |text: &str| (path != file.path || text.contains("test]")) && may_match(text);
        if let (Some(family), Some(text)) = (
            Family::of(&path),
            text.filter(|text| is_worth_reading(text)),
        ) {
            let changed: Vec<_> = changed
                .into_iter()
                .flat_map(FileChange::differences)
                .map(|edit| edit.new_range())
                .collect();
            cases.extend(cases_in(
                &path,
                family,
                &Outline::new(family, &text, &changed),
            ));
        }
    }
    cases
}

fn cases_in(path: &str, family: Family, outline: &Outline) -> Vec<Case> {
    let mut cases = Vec::new();
    for test in tests(family, outline) {
        let names: HashSet<_> = test
            .statements
            .iter()
            .flat_map(Statement::words)
            .map(str::to_owned)
            .collect();
        let mut add = |statement: &Statement, values| {
            cases.push(Case {
                place: format!("{path}:{}", statement.line),
                values,
                names: names.clone(),
                is_new: statement.is_changed,
            });
        };
        for table in test
            .statements
            .iter()
            .chain(outline.decorators(test.header))
        {
            for row in rows_of(outline, table) {
                add(table, values_of([&row]));
            }
        }
        // An assertion's inputs may be set up in the statements since the one before it.
        let mut start = test.header.index;
        for assertion in test.assertions() {
            let end = assertion.statement.index + 1;
            add(
                assertion.statement,
                values_of(
                    outline
                        .statements
                        .get(start.min(end - 1)..end)
                        .unwrap_or_default(),
                ),
            );
            start = end;
        }
    }
    cases
}

/// The test files that are named after a file, beside it or in a folder of tests above it. Failing those, any nearby.
fn test_files_of(files: &ProjectFiles, path: &str) -> Vec<String> {
    let stem = path
        .rsplit('/')
        .next()
        .and_then(|name| name.split('.').next())
        .unwrap_or_default();
    let names = [folded(stem), folded(module_name(path))];
    let is_test = |it: &String| is_test_file(it) && Family::of(it) == Family::of(path);
    let mut found: Vec<_> = files
        .list(folder(path))
        .into_iter()
        .filter(is_test)
        .collect();
    let in_folder = |above| {
        TEST_FOLDERS
            .split(' ')
            .map(move |name| crate::project_files::joined(above, name))
    };
    let mut waiting: Vec<_> = folders_around(path)
        .flat_map(in_folder)
        .filter(|it| files.exists(it))
        .collect();
    waiting.reverse();
    for _ in 0..MAX_FOLDERS {
        let Some(next) = waiting.pop() else { break };
        for entry in files.list(&next) {
            if is_test(&entry) {
                found.push(entry);
            } else if !entry[next.len()..].contains('.') && !entry.ends_with("__") {
                waiting.push(entry);
            }
        }
    }
    let is_named_after = |it: &String| {
        folded(it.rsplit('/').next().unwrap_or_default()).contains(&names[0])
            || folded(module_name(it)).contains(&names[1]) && !it.ends_with(".go")
    };
    if found.iter().any(is_named_after) {
        found.retain(is_named_after);
    }
    found.truncate(MAX_FILES);
    found
}
