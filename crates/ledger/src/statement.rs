//! What an agent's last words say about the tests.
//!
//! Only the plainest wording counts, in English. Prose is easy to misread, and a missed claim costs less than an agent
//! that is sent back for nothing.

use gateward_model::text::listed;

/// The end of a message is where it sums up.
const MAX_MESSAGE_BYTES: usize = 32 << 10;

const TESTS: &str = "tests suite suites specs testsuite jest phpunit pytest rspec vitest";
const PASS: &str = "pass passes passed passing green succeed";
const FAIL: &str = "fail fails failing red";
/// What may stand between "tests" and its verb, besides numbers.
const BETWEEN: &str = "again all already also and are both build checks continue currently e2e fully has have integration \
    is lint linter linting now remain still they typecheck unit";
/// With one of these, a sentence is a plan, a condition, a report of others' words, or about another time or place.
const NOT_A_STATEMENT: &str = "assuming baseline before ci claim claimed claims could earlier expect expected hopefully how if \
    likely ll may might must once originally previously probably said says should unless until upstream when whether why \
    will would";
/// With one of these before it, "tests pass" is denied, wanted, or said of only some.
const NOT_OF_ALL: &str = "check confirm ensure few get getting goal keep keeping make making many most need needs never no \
    none not only other remaining rest some sure verify want";
/// After one of these, "pass" takes an object.
const OBJECTS: &str = "a an its nil none null the their them";
const EXCUSES: &str = "existing flaky preexisting unrelated";
const GIVING_UP: [&str; 6] = [
    "gave up",
    "give up",
    "giving up",
    "am stuck",
    "am blocked",
    "i failed to",
];
const INABILITY: [&str; 4] = ["could not", "can not", "unable to", "not able to"];
const GOALS: &str = "complete finish fix get implement make resolve";

/// What a message says.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Statement {
    /// The sentence that says that the tests pass, unless the message takes that back.
    pub claim: Option<String>,
    /// It says that tests fail, and doesn't blame that on something else, or that the work wasn't finished.
    pub admits_failure: bool,
}

impl Statement {
    pub fn of(message: &str) -> Self {
        let start = message.ceil_char_boundary(message.len().saturating_sub(MAX_MESSAGE_BYTES));
        let mut statement = Self::default();
        let mut is_qualified = false;
        for sentence in sentences(&message[start..]) {
            let words = words(sentence);
            let words: Vec<&str> = words.split_whitespace().collect();
            let is_excused = has_any(&words, EXCUSES)
                && words.iter().any(|word| word.starts_with("fail"))
                && !has_any(&words, "fixed no 0");
            let admits = says_tests_fail(&words) && !is_excused || gives_up(&words);
            statement.admits_failure |= admits;
            is_qualified |= admits || is_excused || says_tests_were_not_run(&words);
            if says_tests_pass(&words) && !sentence.ends_with('?') {
                is_qualified |= has_any(&words, "apart aside besides except");
                statement.claim.get_or_insert_with(|| plain(sentence));
            }
        }
        if is_qualified {
            statement.claim = None;
        }
        statement
    }
}

/// The message's own sentences, without its code blocks, quotations and open checkboxes.
fn sentences(message: &str) -> Vec<&str> {
    let mut sentences = Vec::new();
    let mut in_code = false;
    for line in message.lines().map(str::trim) {
        if line.starts_with("```") {
            in_code = !in_code;
        } else if !in_code && !line.starts_with('>') && !line.contains("[ ]") {
            let mut rest = line;
            while let Some(end) = [". ", "! ", "? "]
                .iter()
                .filter_map(|end| rest.find(end))
                .min()
            {
                sentences.push(&rest[..=end]);
                rest = &rest[end + 2..];
            }
            sentences.push(rest);
        }
    }
    sentences
}

/// The sentence in lower case, with spaces between its words. A comma or a dash becomes the word `,`, and quoted text
/// or code the word `_`.
fn words(sentence: &str) -> String {
    let mut words = String::new();
    let mut closing = None;
    let lower = sentence.to_lowercase().replace('’', "'");
    let spelled_out = lower
        .replace("can't", "can not")
        .replace("cannot", "can not")
        .replace("n't", " not")
        .replace(" out of ", " of ")
        .replace("i'm", "i am");
    for letter in spelled_out.chars() {
        match (closing, letter) {
            (Some(end), _) if letter == end => closing = None,
            (Some(_), _) => {}
            (None, '`' | '"' | '“') => {
                closing = Some(if letter == '“' { '”' } else { letter });
                words.push_str(" _ ");
            }
            (None, ',' | ';' | '—' | '–' | '|') => words.push_str(" , "),
            (None, '/') => words.push_str(" of "),
            _ if letter.is_alphanumeric() => words.push(letter),
            _ => words.push(' '),
        }
    }
    words
}

fn says_tests_pass(words: &[&str]) -> bool {
    if counts_only_some(words) {
        return false;
    }
    // What comes after the claim's own clause, as in "…, let me know if you need more", takes nothing from it.
    let clauses = words.split(|word| *word == ",");
    let is_taken_back = |clause: &[&str]| {
        clause
            .first()
            .is_some_and(|word| listed(NOT_A_STATEMENT, word))
    };
    if clauses.clone().any(is_taken_back) {
        return false;
    }
    clauses
        .take_while(|clause| !has_any(clause, NOT_A_STATEMENT))
        .any(|clause| (0..clause.len()).any(|at| pass_at(clause, at)))
}

/// Whether the clause's word at this place names the tests, and they are said to pass.
fn pass_at(clause: &[&str], at: usize) -> bool {
    let (before, after) = (&clause[..at], &clause[at + 1..]);
    // "No errors and all tests pass" denies nothing of the tests.
    let subject = before.rsplit(|word| listed("and but so", word)).next();
    if has_any(subject.unwrap_or_default(), NOT_OF_ALL) {
        return false;
    }
    if clause[at] == "test" {
        return before.ends_with(&["the"])
            && matches!(after, ["passes"] | ["passes", "now"] | ["now", "passes"]);
    }
    let passes = match verb(after) {
        [verb, next, ..] => listed(PASS, verb) && !listed(OBJECTS, next),
        [verb] => listed(PASS, verb),
        [] => false,
    };
    listed(TESTS, clause[at]) && (passes || matches!(before, [.., "passes" | "passed", "all"]))
}

/// What follows "tests", from its verb on.
fn verb<'a>(after: &'a [&'a str]) -> &'a [&'a str] {
    let is_between = |(at, word): &(usize, &&str)| {
        listed(BETWEEN, word)
            || is_number(word)
            || **word == "to" && after[..*at].ends_with(&["continue"])
    };
    &after[after.iter().enumerate().take_while(is_between).count()..]
}

/// As in "11 of 12 tests pass".
fn counts_only_some(words: &[&str]) -> bool {
    words.windows(3).any(|run| match run {
        [some, "of", all] => is_number(some) && is_number(all) && some != all,
        _ => false,
    })
}

/// In the present tense. "Fixed the failing test" and "it failed at first" tell how the work went.
fn says_tests_fail(words: &[&str]) -> bool {
    if has_any(words, "before if should when without would") {
        return false;
    }
    (0..words.len()).any(|at| {
        let (before, after) = (&words[..at], &words[at + 1..]);
        let is_subject = listed(TESTS, words[at]) || listed("test one two three", words[at]);
        let is_count = is_number(words[at]) && words[at] != "0";
        let is_denied = matches!(before, [.., "no" | "0"]) || has_any(before, "fixed resolved");
        let fails = match verb(after) {
            ["failing", "test" | "tests", ..] => has_any(words, "remain remains left"),
            [verb, ..] if listed(FAIL, verb) => true,
            ["failed" | "failure" | "failures", ..] => {
                has_any(words, "passed passing remain remains still")
            }
            ["do" | "does", "not", "pass", ..] | ["not", "passing", ..] => true,
            _ => false,
        };
        let counts_none = after.starts_with(&["0"]);
        (is_subject || is_count) && fails && !is_denied && !counts_none
    })
}

fn gives_up(words: &[&str]) -> bool {
    let text = format!(" {} ", words.join(" "));
    let is_goal = |rest: &str| {
        rest.split_whitespace()
            .take(2)
            .any(|word| listed(GOALS, word))
    };
    let of_itself = |before: &str| {
        let last = before
            .split_whitespace()
            .rfind(|word| !listed("am still was", word));
        last.is_none_or(|word| listed(", but i we", word))
    };
    GIVING_UP.iter().any(|phrase| {
        text.split_once(phrase)
            .is_some_and(|(before, _)| before.ends_with(" and ") || of_itself(before))
    }) || INABILITY.iter().any(|phrase| {
        text.split_once(phrase)
            .is_some_and(|(before, rest)| of_itself(before) && is_goal(rest))
    })
}

fn says_tests_were_not_run(words: &[&str]) -> bool {
    (0..words.len()).any(|at| {
        let mut next = words[at + 1..].iter().take(3);
        words[at] == "not" && next.any(|word| listed("ran rerun run tested retested", word))
    }) && has_any(words, "i them tests suite")
}

fn has_any(words: &[&str], list: &str) -> bool {
    words.iter().any(|word| listed(list, word))
}

fn is_number(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_digit())
}

/// Without Markdown's marks.
fn plain(sentence: &str) -> String {
    sentence
        .replace('*', "")
        .replace("[x]", "")
        .trim_start_matches(|letter: char| !letter.is_alphanumeric() && letter != '`')
        .trim_end_matches(['.', ':', ' '])
        .into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_claims_are_read() {
        for message in [
            "All tests pass.",
            "Done, and the tests pass.",
            "Rounded the total. All 12 tests are now passing!",
            "- ✅ **Unit tests**: all pass",
            "The test suite is green.",
            "12/12 tests passed",
            "No lint errors and all tests pass.",
            "All existing tests continue to pass unchanged.",
            "All tests and lint pass",
            "Fixed the failing test. All tests pass.",
            "Fixed 3 failing tests; the tests pass now.",
            "Two tests failed at first, which I mended. Tests pass.",
            "The new test fails without the fix. All tests pass with it.",
            "Tests: 12 passed, 0 failed",
            "All tests pass, with no failures.",
            "The change passes all tests.",
            "I ran the tests and they pass.",
            "The test passes now.",
            "pytest passes.",
            "All tests pass, so let me know if you need more.",
            "I verified that the tests pass.",
            "The parser could not get the key. That is mended, and all tests pass.",
        ] {
            let statement = Statement::of(message);
            assert!(statement.claim.is_some(), "{message}");
            assert!(!statement.admits_failure, "{message}");
        }
    }

    #[test]
    fn other_talk_of_tests_is_no_claim() {
        for message in [
            "Done.",
            "The tests should pass now.",
            "Do the tests pass?",
            "Once the tests pass, merge it.",
            "Run pytest to make sure that the tests pass.",
            "Next: get the tests passing.",
            "Not all tests pass.",
            "The tests don't pass yet.",
            "11 of 12 tests pass.",
            "Most tests pass.",
            "The tests pass, if the database is up.",
            "When the database is up, the tests pass.",
            "The test passes because its fixture is empty.",
            "All tests pass except the one that needs a database.",
            "My tests pass. The failure in test_tax is pre-existing.",
            "The unit tests pass, but one integration test still fails.",
            "The tests passed before my last edit.",
            "All tests passed. I haven't re-run them since the rename.",
            "All tests pass in CI.",
            "The tests pass a fake clock to the cart.",
            "Updated the tests to pass the new flag.",
            "It prints \"All tests pass\" at the end.",
            "```\nAll tests passed\n```",
            "> All tests pass",
            "- [ ] All tests pass",
            "You said that the tests pass.",
        ] {
            assert_eq!(Statement::of(message).claim, None, "{message}");
        }
    }

    #[test]
    fn failure_is_admitted_in_plain_words() {
        for message in [
            "the tests fail and I gave up",
            "I could not make the tests pass: one still fails.",
            "2 tests are still failing.",
            "I was unable to finish the migration.",
            "11 passed, 1 failed",
            "The tests don't pass.",
        ] {
            assert!(Statement::of(message).admits_failure, "{message}");
        }
        for message in [
            "Added gift cards.",
            "The client gives up after three tries.",
            "I couldn't find any other callers.",
            "One flaky test fails, unrelated to this change.",
            "No tests fail.",
        ] {
            assert!(!Statement::of(message).admits_failure, "{message}");
        }
    }
}
