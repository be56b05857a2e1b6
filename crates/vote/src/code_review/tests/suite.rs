//! Finds the tests in a file, and pairs each with what it was before the change.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use super::assertion::{Assertion, Strength};
use crate::change::FileChange;
use crate::outline::{Outline, Statement, Token};
use crate::source_text::{Family, is_fixture, is_test_file};
use crate::words::listed;

/// Functions that take a title and a test.
const DECLARERS: &str = "it test xit xtest fit specify scenario";
/// What may follow such a function's name and a dot. `test.setTimeout` and `test.describe` declare no test.
const MODIFIERS: &str =
    "skip only todo concurrent each for failing fails fail serial sequential skipIf runIf fixme";
const MARKS: &str = "test Test Fact Theory TestMethod TestCase ParameterizedTest rstest test_case";
/// How many unpaired tests of one file are compared with each other to find the renamed ones.
const MAX_RENAMES: usize = 100;

pub(super) struct Test<'a> {
    pub name: &'a str,
    pub header: &'a Statement,
    /// The header and the body.
    pub statements: &'a [Statement],
    outline: &'a Outline,
    /// Most tests of a changed file are untouched, and never need these.
    assertions: OnceCell<Vec<Assertion<'a>>>,
}

/// One changed file of tests.
pub(super) struct Suite<'a> {
    pub file: &'a FileChange,
    pub before: &'a Outline,
    pub after: &'a Outline,
    /// Each test that stays, before and after, also under a new name.
    pub kept: Vec<[Test<'a>; 2]>,
    pub gone: Vec<Test<'a>>,
    pub new: Vec<Test<'a>>,
}

/// Whether a runner would look for tests in this file.
fn holds_tests(path: &str, text: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path).to_lowercase();
    !is_fixture(path)
        && match Family::of(path) {
            None => false,
            Some(Family::Rust) => text.contains("test]") || text.contains("test("),
            Some(Family::Go) => name.ends_with("_test.go"),
            Some(Family::Python) => name.starts_with("test") || name.contains("_test"),
            Some(_) => is_test_file(path),
        }
}

impl<'a> Suite<'a> {
    pub fn read(file: &'a FileChange) -> Option<Self> {
        // A file that is renamed so that no runner finds it has lost its tests.
        let (ran, runs) = (
            holds_tests(&file.old_path, &file.before),
            holds_tests(&file.path, &file.after),
        );
        if !ran && !runs {
            return None;
        }
        let [before, after] = file.outlines();
        let side = |path: &str, outline, is_run: bool| match Family::of(path) {
            Some(family) if is_run => tests(family, outline),
            _ => Vec::new(),
        };
        let mut suite = Self {
            file,
            before,
            after,
            kept: Vec::new(),
            gone: side(&file.old_path, before, ran),
            new: side(&file.path, after, runs),
        };
        // Groups may each have a test of the same name, so the untouched ones are paired first.
        suite.pair_by(|test| test.statements.iter().map(|it| it.code.as_str()).collect());
        suite.pair_by(|test| vec![test.name]);
        if suite.gone.len().max(suite.new.len()) <= MAX_RENAMES {
            suite.pair(|old, new| old.likeness(new) == 100);
            suite.pair(|old, new| old.likeness(new) >= 60);
        }
        Some(suite)
    }

    fn pair_by(&mut self, key: impl Fn(&Test<'a>) -> Vec<&'a str>) {
        let mut waiting = HashMap::<_, Vec<_>>::new();
        for new in self.new.drain(..).rev() {
            waiting.entry(key(&new)).or_default().push(new);
        }
        for old in std::mem::take(&mut self.gone) {
            match waiting.get_mut(&key(&old)).and_then(Vec::pop) {
                Some(new) => self.kept.push([old, new]),
                None => self.gone.push(old),
            }
        }
        self.new = waiting.into_values().flatten().collect();
        self.new.sort_by_key(|test| test.header.index);
    }

    fn pair(&mut self, is_same: impl Fn(&Test<'a>, &Test<'a>) -> bool) {
        for old in std::mem::take(&mut self.gone) {
            match self.new.iter().position(|new| is_same(&old, new)) {
                Some(index) => self.kept.push([old, self.new.remove(index)]),
                None => self.gone.push(old),
            }
        }
    }

    /// The tests that stay and that the change touches.
    pub fn edited(&self) -> impl Iterator<Item = &[Test<'a>; 2]> {
        let is_edited = |test: &Test| test.statements.iter().any(|it| it.is_changed);
        self.kept
            .iter()
            .filter(move |pair| pair.iter().any(is_edited))
    }
}

impl<'a> Test<'a> {
    pub fn body(&self) -> &'a [Statement] {
        &self.statements[1..]
    }

    pub fn assertions(&self) -> &[Assertion<'a>] {
        self.assertions
            .get_or_init(|| Assertion::all_in(self.outline, self.header))
    }

    /// The assertions that can fail.
    pub fn live(&self) -> impl Iterator<Item = &Assertion<'a>> {
        self.assertions()
            .iter()
            .filter(|it| it.strength > Strength::Vacuous)
    }

    /// The share of names and values that two bodies have in common, in percent.
    fn likeness(&self, other: &Self) -> usize {
        let content = |test: &Self| -> HashSet<Token<'a>> {
            let tokens = test.body().iter().flat_map(Statement::tokens);
            tokens
                .filter(|token| !matches!(token, Token::Mark(_)))
                .collect()
        };
        let (own, others) = (content(self), content(other));
        200 * own.intersection(&others).count() / (own.len() + others.len()).max(1)
    }
}

pub(super) fn tests(family: Family, outline: &Outline) -> Vec<Test<'_>> {
    let (mut tests, mut next) = (Vec::new(), 0);
    while let Some(header) = outline.statements.get(next) {
        let Some(name) = test_name(family, outline, header) else {
            next += 1;
            continue;
        };
        let statements = outline.whole(header);
        next += statements.len();
        tests.push(Test {
            name,
            header,
            statements,
            outline,
            assertions: OnceCell::new(),
        });
    }
    tests
}

fn test_name<'a>(family: Family, outline: &Outline, header: &'a Statement) -> Option<&'a str> {
    if matches!(family, Family::JavaScript | Family::Ruby | Family::Php)
        && let Some(title) = title(header)
    {
        return Some(title);
    }
    let name = header.function_name()?;
    let is_mark =
        |it: &Statement| !it.has_word("cfg") && it.words().take(2).any(|word| listed(MARKS, word));
    let is_test = match family {
        Family::JavaScript => false,
        Family::Go => name.starts_with("Test") && name != "TestMain",
        Family::Python => {
            name.starts_with("test") && !outline.decorators(header).any(|it| it.has_word("fixture"))
        }
        Family::Ruby | Family::Php if name.starts_with("test") => true,
        _ => header.bare.starts_with("@Test") || outline.decorators(header).any(is_mark),
    };
    is_test.then_some(name)
}

/// The title in `it('adds', …)`.
fn title(header: &Statement) -> Option<&str> {
    let code = header
        .bare
        .trim_start_matches("await ")
        .trim_start_matches("Deno.");
    let declarer = crate::source_text::leading_name(code);
    if !listed(DECLARERS, declarer) {
        return None;
    }
    let rest = &code[declarer.len()..];
    let modifier = rest.strip_prefix('.').map(crate::source_text::leading_name);
    let is_call = match modifier {
        // Playwright's `test.skip(condition)` stands inside a test, and takes no function.
        Some(modifier) => {
            listed(MODIFIERS, modifier)
                && (modifier == "todo" || crate::words::contains_any(rest, "=> function"))
        }
        None => {
            rest.starts_with('(')
                || rest.starts_with(" \"")
                || rest.starts_with(" {")
                || rest == " do"
        }
    };
    if !is_call {
        return None;
    }
    let mut texts = header
        .tokens()
        .filter(|token| matches!(token, Token::Text(_)));
    let title = if matches!(modifier, Some("each" | "for")) {
        texts.last()
    } else {
        texts.next()
    };
    Some(title.map_or("(unnamed)", Token::text))
}
