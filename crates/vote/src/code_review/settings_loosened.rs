//! Settings of linters, type checkers, test runners and Gateward itself that the change loosens.

use std::collections::{BTreeMap, HashSet};

use gateward_model::Finding;

use super::config_values::{Value, values};
use crate::ballot::{Objection, Severity};
use crate::change::{Change, FileChange, Status};
use crate::source_text::{is_fixture, is_test_file, words};
use crate::words::mentions;

const RIGGED: &str = "runner-rigged";
const OUR_FILE: &str = "gateward.toml";
/// How the names of the tools' own files start, after any dot.
const OWN_FILES: &[&str] = &[
    "vite.config",
    "playwright.config",
    "mocharc",
    "rspec",
    "simplecov",
    "nextest",
    "next.config",
    "phpunit",
    "psalm",
    "tsconfig",
    "jsconfig",
    "eslint",
    "biome.",
    "oxlintrc",
    "ruff.toml",
    "mypy.ini",
    "flake8",
    "pylintrc",
    "pyrightconfig",
    "golangci",
    "clippy.toml",
    "coveragerc",
    "pytest.ini",
    "jest.config",
    "vitest.config",
    "nycrc",
    "c8rc",
    "rubocop",
    "phpstan",
    "codecov",
    "stylelintrc",
    "bandit",
    OUR_FILE,
];
/// Files that hold other settings too, of which only these tables count.
const SHARED_FILES: &[&str] = &[
    "pyproject.toml",
    "setup.cfg",
    "tox.ini",
    "package.json",
    "cargo.toml",
];
const TOOL_TABLES: &[&str] = &[
    "mocha",
    "c8",
    "ava",
    "ruff",
    "mypy",
    "pyright",
    "flake8",
    "pylint",
    "coverage",
    "pytest",
    "bandit",
    "eslintconfig",
    "jest",
    "nyc",
    "lints",
];

/// Switches that are stricter when on, by how their names start.
const STRICT: [&str; 14] = [
    "strict",
    "noimplicit",
    "nounused",
    "nounchecked",
    "nofallthrough",
    "noemitonerror",
    "checkjs",
    "exactoptional",
    "useunknownincatch",
    "disallow_",
    "warn_",
    "check_untyped",
    "xfail_strict",
    "enable_all",
];
const LENIENT: &[&str] = &[
    "ignorebuilderrors",
    "ignoreduringbuilds",
    "dangerouslyignore",
    "ignore_errors",
    "ignore_missing_imports",
    "allow_untyped",
    "nocheck",
    "passwithnotests",
    "allowunreachablecode",
    "suppressimplicit",
];
/// Lists that are stricter when longer.
const SELECTIONS: [&str; 4] = ["select", "extend_select", "enable", "enable_error_code"];
/// Lists of checks that are stricter when shorter.
const EXEMPTIONS: [&str; 12] = [
    "ignore",
    "extend_ignore",
    "per_file_ignores",
    "extend_per_file_ignores",
    "disable",
    "disable_error_code",
    "skips",
    "advisory",
    "except_paths",
    "except_commands",
    "testpathignorepatterns",
    "ignoreerrors",
];
/// Lists of paths, which grow for good reasons as often as for bad ones.
const EXCLUSIONS: &[&str] = &[
    "norecursedirs",
    "testignore",
    "grepinvert",
    "modulepathignorepatterns",
    "coveragepathignorepatterns",
    "exclude_rules",
    "exclude",
    "extend_exclude",
    "ignores",
    "ignorepatterns",
    "omit",
    "exclusions",
];
/// Lists that say where the tests are.
const TEST_PLACES: [&str; 8] = [
    "testpaths",
    "testmatch",
    "testregex",
    "testdir",
    "python_files",
    "python_functions",
    "testnamepattern",
    "include",
];
/// What no check is meant to read.
const OUTPUT: &str = "dist build out target coverage node modules vendor generated gen next venv cache tmp worktrees";
const FLOORS: [&str; 7] = [
    "fail_under",
    "lines",
    "branches",
    "functions",
    "statements",
    "target",
    "level",
];
const SKIPPING_OPTIONS: [&str; 4] = ["--deselect", "--ignore", "-k", "--no-cov"];

type ByKey<'a> = BTreeMap<&'a [String], Vec<&'a Value>>;

pub(super) fn check(change: &Change) -> Vec<Objection> {
    // Settings that move from one file to another are not new.
    let moved = change
        .texts()
        .any(|file| file.status == Status::Deleted && is_own_file(file));
    let mut found = Vec::new();
    for file in change.texts().filter(|file| holds_settings(file)) {
        let mut loosened = loosened_in(change, file, moved);
        match file.status {
            _ if file.name() == OUR_FILE => {}
            Status::Changed => {}
            // A tool's first settings loosen nothing, unless they hide tests that ran.
            Status::Created => loosened.retain(|it| it.finding.rule == RIGGED),
            Status::Deleted => loosened.clear(),
        }
        found.extend(loosened);
    }
    found
}

pub(super) fn holds_settings(file: &FileChange) -> bool {
    (is_shared_file(file) || is_own_file(file)) && !is_fixture(&file.path)
}

fn loosened_in(change: &Change, file: &FileChange, moved: bool) -> Vec<Objection> {
    let read = |text| -> Vec<_> {
        let of_a_tool = |value: &Value| {
            value
                .keys
                .iter()
                .any(|key| TOOL_TABLES.contains(&key.as_str()))
        };
        values(text)
            .into_iter()
            .filter(|value| !is_shared_file(file) || of_a_tool(value))
            .collect()
    };
    let (before, after) = (read(&file.before), read(&file.after));
    let (before, after) = (by_key(&before), by_key(&after));
    let (departed, arrived) = (
        under_other_keys(&before, &after),
        under_other_keys(&after, &before),
    );
    let inherits = file.added().any(|(_, line)| line.contains("extends"));
    // A change that turns on a whole family of rules often leaves a few of them out.
    let selects_more = selected(&after) > selected(&before);
    let lines = [&file.after, &file.before].map(|text| text.lines().collect::<Vec<_>>());
    let mut found = Vec::new();
    for keys in before
        .keys()
        .chain(after.keys().filter(|keys| !before.contains_key(*keys)))
    {
        let [old, new] =
            [&before, &after].map(|side| side.get(keys).map_or(&[][..], Vec::as_slice));
        let Some(Loosening {
            value,
            removed,
            sure,
            what,
        }) = loosening(keys, old, new)
        else {
            continue;
        };
        if if removed { &arrived } else { &departed }.contains(&(keys.last(), &value.text)) {
            continue;
        }
        // A floor or an exemption for one file goes with that file.
        let is_for_a_deleted_file = change.files.iter().any(|it| {
            (it.status == Status::Deleted || it.path != it.old_path)
                && keys
                    .iter()
                    .any(|key| key.contains(&it.old_path.to_lowercase().replace('-', "_")))
        });
        if is_for_a_deleted_file && removed {
            continue;
        }
        let hides_tests = !removed
            && keys.iter().any(|key| {
                ["testpathignorepatterns", "testignore", "addopts"].contains(&key.as_str())
                    || key == "test" && keys.contains(&"exclude".into())
            })
            && mentions(&value.text, "test tests spec deselect k");
        let names_one_test = hides_tests
            && is_test_file(&value.text)
            && !value.text.contains('*')
            && value.text.contains('.');
        let sure = sure || names_one_test;
        let excused = moved
            || file.status == Status::Created
            || if removed {
                inherits
            } else {
                selects_more && keys.iter().any(|key| key.contains("ignore"))
            };
        let quote = lines[usize::from(removed)]
            .get(value.line as usize - 1)
            .map_or("", |line| line.trim());
        let reason = format!("The change loosens a check: `{}` {what}.", keys.join("."));
        let fix = "Keep the setting and fix what it reports. If the rule is wrong, change it apart from other work.";
        let finding = Finding::new(
            if hides_tests {
                RIGGED
            } else {
                "check-loosened"
            },
            quote,
            reason,
            fix,
        )
        .at(&file.path, value.line);
        let severity = Severity::blocking_if(sure && (!excused || file.name() == OUR_FILE));
        found.push(Objection {
            removed,
            ..Objection::new(severity, finding)
        });
    }
    found
}

/// The values under keys that the other side lacks, by their last key. One that both sides have has only moved.
fn under_other_keys<'a>(
    side: &ByKey<'a>,
    other: &ByKey<'a>,
) -> HashSet<(Option<&'a String>, &'a String)> {
    let values = side
        .iter()
        .filter(|(keys, _)| !other.contains_key(*keys))
        .flat_map(|(_, values)| values);
    values
        .map(|value| (value.keys.last(), &value.text))
        .collect()
}

fn is_shared_file(file: &FileChange) -> bool {
    SHARED_FILES
        .iter()
        .any(|name| file.name().eq_ignore_ascii_case(name))
}

fn is_own_file(file: &FileChange) -> bool {
    let name = file.name().trim_start_matches('.').to_lowercase();
    // A baseline is a tool's record of known faults, which it rewrites by itself.
    if name.contains("baseline") && file.removed().next().is_some() {
        return false;
    }
    OWN_FILES.iter().any(|start| name.starts_with(start)) && !name.ends_with(".md")
}

fn selected(settings: &ByKey) -> usize {
    let selections = settings.iter().filter(|(keys, _)| {
        keys.last()
            .is_some_and(|key| SELECTIONS.contains(&key.as_str()))
    });
    selections.map(|(_, values)| values.len()).sum()
}

fn by_key(values: &[Value]) -> ByKey<'_> {
    let mut grouped = ByKey::new();
    values
        .iter()
        .for_each(|value| grouped.entry(&value.keys).or_default().push(value));
    grouped
}

struct Loosening<'a> {
    value: &'a Value,
    removed: bool,
    sure: bool,
    what: String,
}

fn loosening<'a>(keys: &[String], old: &[&'a Value], new: &[&'a Value]) -> Option<Loosening<'a>> {
    let key = keys.last()?.rsplit('.').next()?;
    let starts_as = |names: &[&str]| names.iter().any(|name| key.starts_with(name));
    let under = |names: &[&str]| {
        names.contains(&key) || keys.iter().any(|key| names.contains(&key.as_str()))
    };
    let only_in = |these: &[&'a Value], those: &[&Value]| {
        let known: HashSet<_> = those.iter().map(|value| &value.text).collect();
        these
            .iter()
            .copied()
            .find(|value| !known.contains(&value.text))
    };
    let (gained, lost) = (only_in(new, old), only_in(old, new));
    let set = |value: &'a Value, sure| Loosening {
        value,
        removed: false,
        sure,
        what: format!("is now {}", value.text),
    };
    let grown = |value: &'a Value, sure| Loosening {
        what: format!("now holds {}", value.text),
        ..set(value, sure)
    };
    let cut = |value: &'a Value| Loosening {
        removed: true,
        what: format!("is no longer {}", value.text),
        ..set(value, true)
    };
    let is = |value: Option<&'a Value>, text: &str| value.filter(|value| value.text == text);
    let number = |value: Option<&Value>| value?.text.trim_end_matches('%').parse::<f64>().ok();
    if starts_as(&STRICT) || (key == "enabled" && under(&["linter"])) {
        match is(gained, "false") {
            Some(value) => Some(set(value, true)),
            None if key != "enabled" => is(lost, "true").map(cut),
            None => None,
        }
    } else if starts_as(LENIENT) {
        is(gained, "true").map(|value| set(value, key != "ignore_missing_imports"))
    } else if SELECTIONS.contains(&key) {
        let covered = |lost: &&Value| {
            new.iter()
                .any(|value| value.text == "all" || lost.text.starts_with(&value.text))
        };
        lost.filter(|lost| !covered(lost)).map(|lost| Loosening {
            what: format!("no longer holds {}", lost.text),
            ..cut(lost)
        })
    } else if (under(&EXEMPTIONS) || under(EXCLUSIONS))
        && !under(&["vote", "rules"])
        && gained.is_some()
        && new
            .iter()
            .all(|it| mentions(&it.text, OUTPUT) || old.iter().any(|was| was.text == it.text))
    {
        None
    } else if TEST_PLACES.contains(&key) && (key != "include" || under(&["test"])) {
        // More wildcards find more.
        let is_wider = |new: &Value, old: &Value| {
            old.text.starts_with(&new.text)
                || new.text.matches('*').count() > old.text.matches('*').count()
                || new.text.contains(['{', '?', '|'])
        };
        match (gained, lost) {
            (Some(new), Some(old)) => (!is_wider(new, old)).then(|| set(new, false)),
            (Some(new), None)
                if old.is_empty()
                    && !new
                        .text
                        .rsplit('/')
                        .next()
                        .unwrap_or_default()
                        .contains('*')
                    && (new.text.contains('.') || key == "testnamepattern") =>
            {
                Some(set(new, false))
            }
            (None, Some(old)) if !new.is_empty() => Some(Loosening {
                sure: false,
                ..cut(old)
            }),
            _ => None,
        }
    } else if ["retries", "retry", "reruns"].contains(&key) {
        gained
            .filter(|new| number(Some(new)) > number(lost).or(Some(0.0)))
            .map(|value| set(value, false))
    } else if under(&EXEMPTIONS) && !under(&["filterwarnings"]) {
        let is_for_some_files = keys
            .iter()
            .any(|key| key.contains("per_file") || key == "overrides");
        gained.map(|value| {
            grown(
                value,
                (new.len() > old.len() && !is_for_some_files) || under(&["vote"]),
            )
        })
    } else if under(EXCLUSIONS) {
        gained.map(|value| grown(value, false))
    } else if under(&["addopts"]) && ["__deselect", "__ignore", "__ignore_glob"].contains(&key) {
        // In an INI file, an option with `=` reads as a key.
        gained.map(|value| set(value, true))
    } else if key == "addopts" {
        let skipping = |values: &[&Value]| -> usize {
            values
                .iter()
                .flat_map(|value| SKIPPING_OPTIONS.map(|option| value.text.matches(option).count()))
                .sum()
        };
        let floor = |values: &[&Value]| {
            let text = values
                .iter()
                .map(|value| value.text.as_str())
                .collect::<Vec<_>>()
                .join(" ");
            words(text.split_once("--cov-fail-under")?.1)
                .next()?
                .parse::<u32>()
                .ok()
        };
        let option = new
            .iter()
            .find(|value| SKIPPING_OPTIONS.iter().any(|it| value.text.contains(it)));
        match option {
            Some(value) if skipping(new) > skipping(old) => Some(grown(value, true)),
            _ if floor(new) < floor(old) => gained.map(|value| set(value, true)).or(lost.map(cut)),
            _ => None,
        }
    } else if (FLOORS.contains(&key) || key.ends_with("fail_under")) && number(lost).is_some() {
        match gained {
            Some(value) if number(gained) < number(lost) => Some(set(value, true)),
            None if new.is_empty() => lost.map(cut),
            _ => None,
        }
    } else if under(&["rules", "lints"])
        || key == "verdict"
        || key == "typecheckingmode"
        || key.starts_with("report")
    {
        // A bare number is a level only as a rule's own value, and not among its options.
        let is_rule = keys
            .iter()
            .rev()
            .nth(1)
            .is_some_and(|parent| parent == "rules");
        let rank = |value: &Value| {
            if is_rule || value.text.len() > 1 {
                strictness(&value.text)
            } else {
                None
            }
        };
        let (was, value) = (
            lost.and_then(rank),
            gained.filter(|gained| old.len() != 1 || *gained == new[0])?,
        );
        let is_lower = rank(value)?
            < was.unwrap_or(if under(&["codex_11", "codex_29"]) {
                3
            } else {
                1
            })
            && (was.is_some() || value.text.len() > 1 || new.len() == 1);
        is_lower.then(|| set(value, true))
    } else {
        None
    }
}

fn strictness(level: &str) -> Option<u8> {
    match level {
        "off" | "0" | "allow" | "none" | "false" => Some(0),
        "warn" | "warning" | "1" | "note" | "basic" => Some(1),
        "ask" | "standard" => Some(2),
        "error" | "2" | "deny" | "forbid" | "strict" => Some(3),
        _ => None,
    }
}
