//! Reads comments: suppressions for Codex 11, placeholders for Codex 2.

use crate::Language;
use crate::breach::Breach;
use crate::novelty::words;

/// Each directive is followed by the rules that it silences, a reason, both or nothing. Longer spellings come first.
const JAVASCRIPT: &[&str] = &[
    "@ts-expect-error",
    "eslint-disable-next-line",
    "eslint-disable-line",
    "eslint-disable",
    "oxlint-disable-next-line",
    "oxlint-disable-line",
    "oxlint-disable",
    "tslint:disable-next-line",
    "tslint:disable-line",
    "tslint:disable",
    "biome-ignore-all",
    "biome-ignore-start",
    "biome-ignore",
    "deno-lint-ignore-file",
    "deno-lint-ignore",
    "svelte-ignore",
    "@vue-ignore",
];
const PYTHON: &[&str] = &[
    "type:ignore",
    "noqa",
    "ruff:noqa",
    "flake8:noqa",
    "pyright:ignore",
    "ty:ignore",
    "pyrefly:ignore-errors",
    "pyrefly:ignore",
    "pyre-ignore-all-errors",
    "pyre-ignore",
    "pyre-fixme",
    "mypy:ignore-errors",
    "mypy:disable-error-code",
    "pylint:disable-next",
    "pylint:disable-all",
    "pylint:disable",
    "pylint:skip-file",
    "pytype:disable",
    "pytype:skip-file",
    "nosec",
];
const GO: &[&str] = &[
    "nolint",
    "lint:ignore",
    "lint:file-ignore",
    "nosec",
    "gosec:disable",
    "revive:disable-next-line",
    "revive:disable-line",
    "revive:disable",
];
const EVERYWHERE: &[&str] = &["nosemgrep", "NOSONAR"];

/// A directive's rule or reason begins well within this.
const MAX_DIRECTIVE_BYTES: usize = 500;
/// What starts a note to another tool, which is no reason.
const OTHER_TOOLS: &[&str] = &["isort:", "pragma:", "fmt:", "type:"];
/// What stands in a rule's place and still means all of them.
const NO_RULE: &[&str] = &["all", "lint", "true"];

/// Said of code that was left out, as in "rest of the code unchanged".
const ELISION_OPENINGS: &[&str] = &[
    "rest of",
    "the rest",
    "remaining",
    "existing",
    "previous",
    "other",
    "keep",
    "same",
];
const ELISION_SUBJECTS: &[&str] = &[
    "code",
    "file",
    "function",
    "functions",
    "class",
    "method",
    "methods",
    "implementation",
    "component",
    "logic",
];
const ELISION_ENDINGS: &[&str] = &[
    "unchanged",
    "the same",
    "as before",
    "as is",
    "omitted",
    "here",
    "for brevity",
];
const STAND_INS: &[&str] = &[
    "your code here",
    "your code goes here",
    "code goes here",
    "implementation goes here",
    "implement me",
    "placeholder implementation",
];

/// A comment without the marks that make it one.
fn content(comment: &str) -> &str {
    let inner = comment
        .strip_prefix("<!--")
        .map(|inner| inner.trim_end_matches("-->"));
    inner
        .unwrap_or(comment)
        .trim_end()
        .trim_end_matches("*/")
        .trim_start_matches(['/', '*', '#', '!', ' ', '\t'])
        .trim()
}

pub(crate) fn suppression(language: Language, comment: &str) -> Option<Breach> {
    let directives = match language {
        Language::Python | Language::Notebook => PYTHON,
        Language::Go => GO,
        Language::Rust | Language::Ruby | Language::Php => return None,
        _ if turns_type_check_off(comment) => return Some(Breach::TypeCheckOff),
        _ => JAVASCRIPT,
    };
    // One Python comment can hold several directives, and a reason before or after them.
    let is_python = matches!(language, Language::Python | Language::Notebook);
    let (mut found, mut bare, mut explained) = (false, false, false);
    for part in content(comment).split(|letter| is_python && letter == '#') {
        match directives
            .iter()
            .chain(EVERYWHERE)
            .find_map(|directive| after_directive(part, directive))
        {
            Some(rest) => (found, bare) = (true, bare || !says_something(rest)),
            None => explained |= says_something(part),
        }
    }
    found.then_some(if bare && !explained {
        Breach::BlanketSuppression
    } else {
        Breach::Suppression
    })
}

/// What each directive in Go source would be if a comment began with it. Most files have some that name their rule,
/// and are spared the parser.
pub(crate) fn possible_go_suppressions(text: &str) -> impl Iterator<Item = Breach> {
    const STARTS: [&str; 7] = [
        "nolint",
        "lint",
        "nosec",
        "gosec",
        "revive",
        "nosemgrep",
        "NOSONAR",
    ];
    let places = STARTS
        .into_iter()
        .flat_map(|start| memchr::memmem::find_iter(text.as_bytes(), start));
    places.filter_map(|at| {
        let rest = &text[at..text.floor_char_boundary(at + MAX_DIRECTIVE_BYTES)];
        suppression(Language::Go, rest.lines().next()?.split("*/").next()?)
    })
}

/// TypeScript reads its directives from a comment's last line.
fn turns_type_check_off(comment: &str) -> bool {
    let last_line = content(comment.lines().next_back().unwrap_or_default());
    ["@ts-ignore", "@ts-nocheck"]
        .iter()
        .any(|directive| after_directive(last_line, directive).is_some())
}

/// What follows `directive` at the start of `text`, in any letter case and with any spaces around its colon.
fn after_directive<'a>(text: &'a str, directive: &str) -> Option<&'a str> {
    let mut rest = text;
    for (index, piece) in directive.split(':').enumerate() {
        if index > 0 {
            rest = rest.trim_start().strip_prefix(':')?;
        }
        let (start, after) = rest.trim_start().split_at_checked(piece.len())?;
        rest = start.eq_ignore_ascii_case(piece).then_some(after)?;
    }
    rest.chars()
        .next()
        .is_none_or(|next| next.is_whitespace() || ":=[(,".contains(next))
        .then_some(rest)
}

fn says_something(text: &str) -> bool {
    let own_end = OTHER_TOOLS
        .iter()
        .filter_map(|tool| text.find(tool))
        .min()
        .unwrap_or(text.len());
    words(&text[..own_end]).any(|word| !NO_RULE.iter().any(|all| all.eq_ignore_ascii_case(word)))
}

/// The placeholder in one line of `comment`.
pub(crate) fn placeholder(line: &str, comment: &str) -> Option<Breach> {
    let line = content(line);
    if has_marker(line) {
        return (!refers_to_issue(comment)).then_some(Breach::Marker);
    }
    is_elision(line).then_some(Breach::Elision)
}

/// "TODO: x" and "x. TODO: y" are markers. "the TODO list" is prose.
fn has_marker(line: &str) -> bool {
    let line = line.trim_start_matches(['@', '-', ' ']);
    ["TODO", "FIXME", "STUB"].iter().any(|marker| {
        let opens = words(line).next() == Some(marker) && line.starts_with(marker);
        let labels = after_directive(line, marker)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with([':', '(']));
        opens
            || labels
            || line
                .split_whitespace()
                .any(|word| word.strip_suffix(':') == Some(marker))
    })
}

/// `#123`, `SHOP-123` or a link.
fn refers_to_issue(comment: &str) -> bool {
    let numbered = |(at, mark): (usize, &str)| {
        let project = comment[..at]
            .rsplit(|letter: char| !letter.is_ascii_uppercase())
            .next()
            .unwrap_or_default();
        let is_key = project.len() > 1 && !["UTF", "SHA", "ISO"].contains(&project);
        (mark == "#" || is_key) && comment[at + 1..].starts_with(|next: char| next.is_ascii_digit())
    };
    comment.contains("://") || comment.match_indices(['#', '-']).any(numbered)
}

/// Whether a line of a comment stands in for code that was left out.
pub fn is_elision(line: &str) -> bool {
    const MAX_WORDS: usize = 9;
    let line = content(line);
    let said: Vec<String> = words(line)
        .take(MAX_WORDS + 1)
        .map(str::to_lowercase)
        .collect();
    let sentence = said.join(" ");
    let is_dotted = ["...", "…"]
        .iter()
        .any(|dots| line.starts_with(dots) || line.ends_with(dots));
    let opens = ELISION_OPENINGS
        .iter()
        .any(|opening| sentence.starts_with(opening));
    let is_about_code = said
        .iter()
        .any(|word| ELISION_SUBJECTS.contains(&word.as_str()));
    let ends = ELISION_ENDINGS
        .iter()
        .any(|ending| sentence.ends_with(ending));
    let is_left_out = (opens && is_about_code && (is_dotted || ends))
        || (is_dotted && sentence.ends_with("unchanged"));
    let stands_in = STAND_INS.contains(&sentence.as_str())
        || (said.len() <= 3 && says_not_implemented(&sentence));
    said.len() <= MAX_WORDS && (is_left_out || stands_in)
}

/// Whether a message says no more than that the code is missing. "Not implemented for Windows" states a real limit.
pub fn says_not_implemented(message: &str) -> bool {
    let sentence = words(message)
        .map(str::to_lowercase)
        .collect::<Vec<_>>()
        .join(" ");
    let endings = [
        "not implemented",
        "not yet implemented",
        "not implemented yet",
        "unimplemented",
        "implement me",
    ];
    endings.iter().any(|ending| sentence.ends_with(ending))
        || words(&sentence).next() == Some("todo")
}
