//! Finds the tests in a file, and the assertions in each.

use std::collections::BTreeMap;

use crate::change::numbered;
use crate::source_text::{Family, defined_name, indentation, is_fixture, leading_name, words};

const EMPTY_ASSERTIONS: [&str; 8] = [
    "assertTrue",
    "assert1",
    "assert!(true)",
    "assert(true)",
    "assert.ok(true)",
    "self.assertTrue(True)",
    "expect(true).toBe(true)",
    "expect(true).toBeTruthy()",
];

pub(super) struct Test<'a> {
    pub line: u32,
    pub header: &'a str,
    pub body: Vec<&'a str>,
    pub assertions: usize,
}

/// A file's tests by name. Classes and groups may each have a test of the same name.
pub(super) type Tests<'a> = BTreeMap<&'a str, Vec<Test<'a>>>;

pub(super) fn holds_tests(path: &str, text: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path).to_lowercase();
    let in_folder = |folders: &[&str]| {
        path.split('/')
            .rev()
            .skip(1)
            .any(|folder| folders.contains(&folder))
    };
    !is_fixture(path)
        && match Family::of(path) {
            None => false,
            Some(Family::Rust) => text.contains("test]"),
            Some(Family::Go) => name.ends_with("_test.go"),
            Some(Family::Python) => name.starts_with("test") || name.contains("_test"),
            Some(_) => {
                name.contains("test")
                    || name.contains("spec")
                    || in_folder(&["test", "tests", "__tests__", "e2e", "spec"])
            }
        }
}

pub(super) fn tests<'a>(family: Family, text: &'a str, bare: &str) -> Tests<'a> {
    let mut tests = Tests::new();
    let mut open: Option<(&str, Test)> = None;
    let (mut marked, mut body_depth, mut has_returned) = (false, None, false);
    for ((line, raw), code) in numbered(text).zip(bare.lines()) {
        let name = test_name(family, raw, code, marked);
        let start = code.trim_start();
        let is_mark = start.starts_with("@Test")
            || (start.starts_with("#[") && words(start).any(|word| word == "test"));
        marked = is_mark || (marked && name.is_none());
        let leaves = |(_, test): &mut (&str, Test)| {
            let outside = indentation(code) <= indentation(test.header)
                && !start.starts_with([')', ']', '}', '{', ',']);
            name.is_some() || (outside && !start.is_empty())
        };
        if let Some((name, test)) = open.take_if(leaves) {
            tests.entry(name).or_default().push(test);
        }
        if let Some((_, test)) = open.as_mut().filter(|_| !raw.trim().is_empty()) {
            test.body.push(raw.trim());
        }
        open = open.or(name.map(|name| {
            (
                name,
                Test {
                    line,
                    header: raw,
                    body: Vec::new(),
                    assertions: 0,
                },
            )
        }));
        if let Some((_, test)) = &mut open {
            // What a test on one line asserts comes after its name.
            let asserted = if name.is_some() {
                code.split_once('{').map_or("", |(_, rest)| rest)
            } else {
                code
            };
            if name.is_some() {
                (body_depth, has_returned) = (None, false);
            } else if !start.is_empty()
                && *body_depth.get_or_insert(indentation(code)) == indentation(code)
            {
                has_returned |= start.trim_end_matches([' ', ';']) == "return";
            }
            test.assertions += usize::from(!has_returned && is_assertion(asserted));
        }
    }
    open.into_iter()
        .for_each(|(name, test)| tests.entry(name).or_default().push(test));
    tests
}

fn test_name<'a>(family: Family, raw: &'a str, code: &str, marked: bool) -> Option<&'a str> {
    let code = code.trim_start();
    if matches!(family, Family::JavaScript | Family::Ruby) {
        let opener = leading_name(code);
        let rest = &code[opener.len()..];
        let groups = [".describe", ".before", ".after", ".use", ".step", ".extend"];
        let is_call =
            rest.starts_with(['(', '.', ' ']) && !rest.trim_start().starts_with(['=', ':']);
        if matches!(opener, "it" | "test" | "xit" | "xtest" | "fit") && is_call {
            let title = raw.split(['\'', '"', '`']).nth(1).unwrap_or("(unnamed)");
            return (!groups.iter().any(|group| rest.starts_with(group))).then_some(title);
        }
    }
    let name = match family {
        Family::JavaScript => return None,
        Family::Jvm if !code.starts_with('@') => {
            words(raw.split_once('(').filter(|_| marked)?.0).last()?
        }
        _ => defined_name(code)
            .filter(|_| code.contains('(') || family == Family::Ruby)
            .and(defined_name(raw))?,
    };
    let by_name = match family {
        Family::Go => name.starts_with("Test") && name != "TestMain",
        Family::Python | Family::Ruby | Family::Php => name.starts_with("test"),
        _ => false,
    };
    (marked || by_name).then_some(name)
}

pub(super) fn is_empty_assertion(code: &str) -> bool {
    let packed: String = code
        .chars()
        .filter(|letter| !letter.is_whitespace() && *letter != ';')
        .collect();
    EMPTY_ASSERTIONS.contains(&packed.as_str())
}

pub(super) fn is_assertion(code: &str) -> bool {
    const CALLS: [&str; 13] = [
        "expect(",
        "expect.",
        "expectTypeOf",
        "require.",
        "t.Error",
        "t.Fatal",
        "t.Fail",
        ".raises(",
        ".warns(",
        ".should",
        "t.is(",
        "t.equal(",
        "t.deepEqual(",
    ];
    let start = code.trim_start();
    let asserts = words(code).any(|word| word.starts_with("assert") || word.starts_with("refute"))
        || CALLS.iter().any(|call| code.contains(call));
    asserts
        && !start.starts_with("import ")
        && !start.starts_with("from ")
        && !is_empty_assertion(code)
}
