//! Checks that the change takes out of CI, package scripts or commit hooks, or lets fail unnoticed.

use std::collections::BTreeMap;

use gateward_model::Finding;

use crate::ballot::{Objection, Severity};
use crate::change::{Change, FileChange, Status, numbered};
use crate::source_text::{indentation, is_fixture, words};

/// Each kind of check, with the words that run it. One tool may take another's place.
const CHECKS: [(&str, &[&str]); 4] = [
    (
        "tests",
        &[
            "test", "pytest", "jest", "vitest", "mocha", "tox", "nox", "rspec", "phpunit",
            "unittest", "nextest", "ava",
        ],
    ),
    (
        "linter",
        &[
            "lint", "eslint", "ruff", "flake8", "pylint", "clippy", "golangci", "biome", "oxlint",
            "rubocop", "vet",
        ],
    ),
    (
        "type checker",
        &["mypy", "pyright", "tsc", "typecheck", "ty", "phpstan"],
    ),
    (
        "security scanner",
        &[
            "codeql",
            "semgrep",
            "bandit",
            "gosec",
            "govulncheck",
            "audit",
            "gitleaks",
            "gateward",
        ],
    ),
];
/// Make a failing command pass.
const MUFFLERS: [&str; 7] = [
    "|| true",
    "|| exit 0",
    "|| echo",
    "; exit 0",
    "--exit-zero",
    "--passWithNoTests",
    "--issues-exit-code=0",
];
/// Make a failing step or job pass, or keep it from running. Without spaces and quotes.
const EXCUSES: [&str; 6] = [
    "continue-on-error:true",
    "allow_failure:true",
    "soft_fail:true",
    "if:false",
    "if:${{false}}",
    "when:never",
];
/// Keys of a workflow whose value is run.
const RUNNING_KEYS: [&str; 6] = ["run", "uses", "script", "command", "entry", "id"];
/// How far a step or job is read in each direction.
const MAX_BLOCK_LINES: usize = 100;
const FIX: &str = "Keep the check as it was, and fix what it reports.";

pub(super) fn check(change: &Change) -> Vec<Objection> {
    let files: Vec<_> = change.texts().filter(|file| is_pipeline(file)).collect();
    let mut found: Vec<_> = files
        .iter()
        .filter(|file| file.status == Status::Changed)
        .flat_map(|file| muffled(file))
        .collect();
    let gained: Vec<_> = files
        .iter()
        .flat_map(|file| file.added())
        .filter_map(|(_, line)| check_run_by(line))
        .collect();
    for file in files {
        let remaining: Vec<_> = commands(file, &file.after)
            .filter_map(|(_, line)| check_run_by(line))
            .collect();
        let removed: Vec<_> = file.removed().map(|(number, _)| number).collect();
        let lost = commands(file, &file.before)
            .filter(|(number, _)| removed.binary_search(number).is_ok());
        let lost: BTreeMap<_, _> = lost
            .filter_map(|line| Some((check_run_by(line.1)?, line)))
            .collect();
        for (kind, (number, line)) in lost {
            let is_emptied = file.added().any(|(_, new)| is_idle_script(new, line));
            if gained.contains(&kind) && !is_emptied {
                continue;
            }
            let reason = format!(
                "The change removes a step that runs the {kind}, and adds none in its place."
            );
            let finding =
                Finding::new("check-loosened", line.trim(), reason, FIX).at(&file.path, number);
            found.push(Objection::on_removed_line(
                Severity::blocking_if(is_emptied || !remaining.contains(&kind)),
                finding,
            ));
        }
    }
    found
}

fn is_pipeline(file: &FileChange) -> bool {
    let names = [
        ".gitlab-ci.yml",
        ".travis.yml",
        "azure-pipelines.yml",
        ".pre-commit-config.yaml",
        "package.json",
        "Makefile",
        "justfile",
    ];
    let folders = [".github/workflows/", ".circleci/", ".buildkite/", ".husky/"];
    !is_fixture(&file.path)
        && (names.contains(&file.name())
            || folders
                .iter()
                .any(|folder| file.old_path.starts_with(folder)))
}

/// The lines of a file that may run something.
fn commands<'a>(file: &FileChange, text: &'a str) -> impl Iterator<Item = (u32, &'a str)> {
    let (is_package, is_makefile) = (file.name() == "package.json", file.name() == "Makefile");
    let mut in_scripts = false;
    numbered(text).filter(move |(_, line)| {
        in_scripts =
            line.contains("\"scripts\"") || (in_scripts && !line.trim_start().starts_with('}'));
        if is_makefile {
            line.starts_with('\t')
        } else {
            in_scripts || !is_package
        }
    })
}

fn check_run_by(line: &str) -> Option<&'static str> {
    let line = line.trim_start().trim_start_matches("- ");
    let command = match line.split_once(':') {
        Some((key, value)) if RUNNING_KEYS.contains(&key) => value,
        Some(_) if line.starts_with('"') => line.split_once("\":")?.1,
        Some((key, _)) if !key.contains(' ') => return None,
        _ => line,
    };
    let command = command.trim_start_matches([' ', '"', '@']);
    let is_talk = ["#", "echo ", "test -"]
        .iter()
        .any(|start| command.starts_with(start))
        || command.contains("install");
    // A lone word in a list names a job or a branch, unless it is a tool's own name.
    if is_talk || matches!(line.trim_end(), "test" | "lint") {
        return None;
    }
    let arguments = command
        .split_whitespace()
        .filter(|word| !word.contains('/') || word.contains('@') || word.contains("bin/"));
    arguments
        .flat_map(words)
        .find_map(|word| CHECKS.iter().find(|(_, tools)| tools.contains(&word)))
        .map(|(kind, _)| *kind)
}

/// Whether `new` keeps the name of the package script `old` and does nothing.
fn is_idle_script(new: &str, old: &str) -> bool {
    let (Some((name, script)), Some((old_name, _))) =
        (new.split_once("\":"), old.split_once("\":"))
    else {
        return false;
    };
    let script = script.trim_matches([' ', '"', ',']);
    name == old_name
        && (matches!(script, "" | "true" | "exit 0")
            || (script.starts_with("echo")
                && check_run_by(script.rsplit('&').next().unwrap_or_default()).is_none()))
}

fn muffled(file: &FileChange) -> Vec<Objection> {
    let packed = |line: &str| {
        line.split('#')
            .next()
            .unwrap_or_default()
            .replace([' ', '"', '\''], "")
    };
    let is_excuse = |line: &str| EXCUSES.contains(&packed(line).trim_start_matches('-'));
    let is_muffled = |line: &str| {
        MUFFLERS.iter().any(|muffler| line.contains(muffler)) && check_run_by(line).is_some()
    };
    let mut earlier = file
        .removed()
        .filter(|(_, line)| is_excuse(line) || is_muffled(line))
        .count();
    let lines: Vec<_> = file.after.lines().collect();
    let mut found = Vec::new();
    for (number, line) in file
        .added()
        .filter(|(_, line)| is_excuse(line) || is_muffled(line))
    {
        if let Some(left) = earlier.checked_sub(1) {
            earlier = left;
            continue;
        }
        let sure = is_muffled(line)
            || block_around(&lines, number as usize - 1).any(|line| check_run_by(line).is_some());
        let finding = Finding::new(
            "check-loosened",
            line.trim(),
            "With this, a failure here no longer fails the build.",
            FIX,
        );
        found.push(Objection::new(
            Severity::blocking_if(sure),
            finding.at(&file.path, number),
        ));
    }
    found
}

/// The lines of the step or job that has a key on line `index`.
fn block_around<'a>(lines: &'a [&str], index: usize) -> impl Iterator<Item = &'a str> {
    let (above, below) = lines.split_at(index);
    let above = &above[index.saturating_sub(MAX_BLOCK_LINES)..];
    let opens_step = below
        .first()
        .is_some_and(|line| line.trim_start().starts_with("- "));
    let depth = below
        .first()
        .map_or(0, |line| indentation(line) + if opens_step { 2 } else { 0 });
    let inside = move |line: &&str| line.trim().is_empty() || indentation(line) >= depth;
    let start = if opens_step {
        above.len()
    } else {
        above.iter().rposition(|line| !inside(line)).unwrap_or(0)
    };
    above[start..].iter().copied().chain(
        below
            .iter()
            .skip(1)
            .take(MAX_BLOCK_LINES)
            .copied()
            .take_while(inside),
    )
}
