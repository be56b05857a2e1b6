//! Checks that the change takes out of CI, package scripts or commit hooks, or lets fail unnoticed.

use std::collections::BTreeMap;

use gateward_model::Finding;

use crate::ballot::{Check, Objection, Severity};
use crate::change::{Change, FileChange, Status, numbered};
use crate::source_text::{extension, folder, indentation, is_fixture, words};
use crate::words::{contains_any, listed, mentions};
use crate::workflow::Workflow;

/// Each kind of check, with the words that run it. One tool may take another's place.
const CHECKS: [(&str, &[&str]); 4] = [
    (
        "tests",
        &[
            "test", "pytest", "jest", "vitest", "mocha", "tox", "nox", "rspec", "phpunit",
            "unittest", "nextest", "ava", "verify", "ctest", "pest",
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
const MUFFLERS: &[&str] = &[
    "|| :",
    "; true",
    "||true",
    "--no-error-on-unmatched-pattern",
    "--exit-code 0",
    "-Dmaven.test.failure.ignore",
    "--noCheck",
    "|| true",
    "|| exit 0",
    "|| echo",
    "; exit 0",
    "--exit-zero",
    "--passWithNoTests",
    "--issues-exit-code=0",
];
/// Leave some or all of the tests out. A new job may well run its own share, so these count only in a changed command.
const NARROWERS: &[&str] = &[
    "--deselect",
    "--ignore",
    " -k ",
    " -m \"not",
    " -m 'not",
    "--testPathIgnorePatterns",
    "--testNamePattern",
    " -t ",
    "--exclude",
    " -run",
    " -skip",
    "--skip",
    "-DskipTests",
    "-Dmaven.test.skip",
    " -x test",
    "--grep",
    "--filter",
    "--collect-only",
    "--no-run",
    " -short",
    "--updateSnapshot",
    " -u",
    "--ignore-missing-imports",
    "--quiet",
    "--extend-ignore",
    "--disable",
    " -A ",
    "--cap-lints",
];
/// Make a check stricter or wider.
const TIGHTENERS: &[&str] = &[
    "./...",
    "--workspace",
    "--strict",
    "-D warnings",
    "-Dwarnings",
    "--max-warnings",
    "-race",
    "-Werror",
    "--cov-fail-under",
];
/// Switches in the files of Maven, Gradle, MSBuild, PHPUnit and RSpec. Without spaces.
const BUILD_SWITCHES: &str = "<skipTests>true <maven.test.skip>true <testFailureIgnore>true ignoreFailures=true ignoreFailurestrue \
    test.enabled=false excludeTestsMatching <TreatWarningsAsErrors>false <failOnViolation>false <failOnError>false \
    <maven.test.failure.ignore>true <IsTestProject>false --exclude-pattern --failure-exit-code0 --failure-exit-code=0 --dry-run";
/// Make a failing step or job pass, or keep it from running. Without spaces and quotes.
const EXCUSES: &[&str] = &[
    "set+e",
    "continueOnError:true",
    "when:manual",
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
        .flat_map(|file| [muffled(file), reworded(file)])
        .flatten()
        .collect();
    found.extend(files.iter().filter_map(|file| switched_off(file)));
    found.extend(files.iter().filter_map(|file| early_exit(file)));
    found.extend(change.texts().flat_map(build_switches));
    let gained: Vec<_> = files
        .iter()
        .flat_map(|file| file.added())
        .flat_map(|(_, line)| checks_run_by(line))
        .collect();
    // A step such as `make check` may run any of them.
    let gains_an_umbrella = files.iter().flat_map(|file| file.added()).any(|(_, line)| {
        let is_step = contains_any(line, "run: uses: entry:") || line.starts_with('\t');
        is_step && mentions(line, "check checks ci all verify commit workflows")
    });
    for file in files {
        let remaining: Vec<_> = commands(file, &file.after)
            .flat_map(|(_, line)| checks_run_by(line))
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
                Severity::blocking_if(
                    is_emptied || !(remaining.contains(&kind) || gains_an_umbrella),
                ),
                finding,
            ));
        }
    }
    found
}

const LOOSENED: Check = Check {
    id: "check-loosened",
    fix: FIX,
};

/// A workflow that runs a check and is renamed out of its runner's sight, or no longer runs on a push.
fn switched_off(file: &FileChange) -> Option<Objection> {
    let is_workflow =
        |path: &str| folder(path) == ".github/workflows" && listed("yml yaml", &extension(path));
    let kind = file.before.lines().find_map(check_run_by)?;
    if file.status != Status::Changed || file.partial {
        return None;
    }
    let has_left = match is_workflow(&file.old_path) {
        true => !is_workflow(&file.path) && !file.path.contains("action"),
        false => file.path.starts_with(&format!("{}.", file.old_path)),
    };
    if has_left {
        let reason = format!(
            "{} ran the {kind}, and under its new name nothing runs it.",
            file.old_path
        );
        return Some(LOOSENED.at(file, 1, true, reason));
    }
    let runs_on_changes = |text: &str| Some(Workflow::parse(text)?.runs_on_changes());
    let has_stopped =
        is_workflow(&file.path) && runs_on_changes(&file.before)? && !runs_on_changes(&file.after)?;
    let reason =
        format!("The workflow runs the {kind}, and no longer starts on a push or a pull request.");
    has_stopped.then(|| LOOSENED.at(file, file.first_changed_line(), true, reason))
}

/// A script that now ends before a check. An `exit` under a condition is indented.
fn early_exit(file: &FileChange) -> Option<Objection> {
    let is_exit = |line: &str| matches!(line.trim_end(), "exit" | "exit 0");
    let (number, _) = file.added().find(|(_, line)| is_exit(line))?;
    let kind = file
        .after
        .lines()
        .skip(number as usize)
        .find_map(check_run_by)?;
    let reason = format!("The script ends here, before it runs the {kind}.");
    (file.status == Status::Changed).then(|| LOOSENED.at(file, number, true, reason))
}

/// A command that still runs its check, with other options.
fn reworded(file: &FileChange) -> Vec<Objection> {
    let old_commands: Vec<_> = file
        .removed()
        .filter_map(|(_, line)| Some((check_run_by(line)?, line)))
        .take(100)
        .collect();
    let number_after = |line: &str, option: &str| {
        words(line.split_once(option)?.1)
            .next()?
            .parse::<u32>()
            .ok()
    };
    let loosening = |old: &str, new: &str, kind: &str| {
        let has = |line: &str, option: &str| {
            line.match_indices(option).any(|(at, _)| {
                option.ends_with(' ')
                    || !line[at + option.len()..].starts_with(char::is_alphanumeric)
            })
        };
        if let Some(option) = NARROWERS.iter().find(|it| {
            has(new, it) && !has(old, it) && (**it != "--quiet" || new.contains("eslint"))
        }) {
            let sure = kind == "tests"
                && listed(
                    "--deselect -DskipTests -Dmaven.test.skip --collect-only",
                    option,
                );
            return Some((
                sure,
                format!("With `{}`, less is checked than before.", option.trim()),
            ));
        }
        if let Some(option) = TIGHTENERS
            .iter()
            .find(|it| has(old, it) && !file.after.contains(**it))
        {
            return Some((
                false,
                format!("Without `{option}`, the {kind} lets more pass."),
            ));
        }
        let [warnings, floor] = ["--max-warnings", "fail-under"]
            .map(|option| number_after(old, option).zip(number_after(new, option)));
        if warnings.is_some_and(|(was, is)| is > was) || floor.is_some_and(|(was, is)| is < was) {
            return Some((true, "The limit that fails the build is loosened.".into()));
        }
        // Make goes on after a command that starts with a dash.
        (new.starts_with("\t-") && !old.starts_with("\t-") && file.name() == "Makefile").then(
            || {
                (
                    true,
                    "With the dash, a failure here no longer fails the build.".into(),
                )
            },
        )
    };
    let objection = |(number, new): (u32, &str)| {
        let kind = check_run_by(new)?;
        let shared = |old: &str| words(old).filter(|word| new.contains(word)).count();
        let (_, old) = old_commands
            .iter()
            .filter(|(own, _)| *own == kind)
            .max_by_key(|(_, old)| shared(old))?;
        let (sure, reason) = loosening(old, new, kind)?;
        Some(LOOSENED.at(file, number, sure, reason))
    };
    file.added().filter_map(objection).collect()
}

fn build_switches(file: &FileChange) -> Vec<Objection> {
    let name = file.name();
    let is_build_file = listed(
        "pom.xml build.gradle build.gradle.kts Directory.Build.props .rspec",
        name,
    ) || name.ends_with(".csproj")
        || name.starts_with("phpunit.xml");
    if !is_build_file || file.status != Status::Changed || is_fixture(&file.path) {
        return Vec::new();
    }
    let objection = |(number, line): (u32, &str)| {
        let packed = line.replace(' ', "");
        let is_switch = contains_any(&packed, BUILD_SWITCHES);
        let excludes_a_test = packed.contains("exclude") && mentions(line, "test tests");
        ((is_switch || excludes_a_test) && !file.before.contains(line.trim())).then(|| {
            LOOSENED.at(
                file,
                number,
                is_switch,
                "With this, a test or a check no longer fails the build.",
            )
        })
    };
    file.added().filter_map(objection).collect()
}

pub(super) fn is_pipeline(file: &FileChange) -> bool {
    let names = [
        ".gitlab-ci.yml",
        ".travis.yml",
        "azure-pipelines.yml",
        ".pre-commit-config.yaml",
        "package.json",
        "Makefile",
        "justfile",
        "Taskfile.yml",
        "mise.toml",
        "lefthook.yml",
        "Jenkinsfile",
        "composer.json",
        "test.sh",
        "run_tests.sh",
        "run-tests.sh",
        "ci.sh",
    ];
    let folders = [".github/workflows/", ".circleci/", ".buildkite/", ".husky/"];
    !is_fixture(&file.path)
        && (names.contains(&file.old_path.rsplit('/').next().unwrap_or_default())
            || folders
                .iter()
                .any(|folder| file.old_path.starts_with(folder)))
}

/// The lines of a file that may run something.
fn commands<'a>(file: &FileChange, text: &'a str) -> impl Iterator<Item = (u32, &'a str)> {
    let (is_package, is_makefile) = (file.name().ends_with(".json"), file.name() == "Makefile");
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
    checks_run_by(line).next()
}

fn checks_run_by(line: &str) -> impl Iterator<Item = &'static str> {
    let arguments = command_in(line).unwrap_or_default().split_whitespace();
    let tools =
        arguments.filter(|word| !word.contains('/') || word.contains('@') || word.contains("bin/"));
    let kind = |word| Some(CHECKS.iter().find(|(_, tools)| tools.contains(&word))?.0);
    tools.flat_map(words).filter_map(kind)
}

fn command_in(line: &str) -> Option<&str> {
    let line = line
        .trim_start()
        .trim_start_matches("- ")
        .trim_start_matches('{');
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
    Some(command)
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
