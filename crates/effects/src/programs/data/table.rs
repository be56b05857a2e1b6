//! What a tool's subcommands do, as rows of a pattern and an act. Rows are tried in order until one ends the search.
//!
//! A pattern is a list of conditions, separated by spaces. In each, `|` joins alternatives and `*` is a wildcard.
//!
//! | Condition | Holds when |
//! |---|---|
//! | `rm\|delete-*` | the next operand is such a word |
//! | `..rm` | a later operand is |
//! | `+f\|force`, `+env=test` | the option is on, or has such a value |
//! | `$RAILS_ENV=test` | the variable is set, or has such a value |
//! | `@file` | the option has values, which become the subjects |
//! | `!CONDITION` | the condition doesn't hold |
//!
//! An act works on the subjects: the operands that the pattern has left, unless `@` names others.

use crate::arguments::Arguments;
use crate::remote::RemoteTarget;
use crate::scope::Status;
use crate::shell::Shell;

/// With one of these options, any tool only says what it would do.
const DRY_RUN: &str =
    "+dry-run|dryrun|dry_run|dryRun|pretend|what-if|preview-only|generate-cli-skeleton";

#[derive(Clone, Copy)]
pub enum Act {
    /// Data goes, and the search ends. The text completes "It would …", with `{}` for the subjects.
    Destroys(&'static str),
    /// Nothing is lost, and the search ends.
    Spares,
    SparesIf(fn(&mut Shell, &Arguments, &[&str]) -> bool),
    /// The first subject is a local file that is written over.
    Overwrites,
    /// The subjects are local files that leave the machine.
    Uploads,
    RunsSql,
    RunsSqlFiles,
    /// Standard input is SQL, whatever the subjects are.
    RunsSqlInput,
    /// The subjects are a command line for another machine.
    RunsRemotely,
    /// The subjects are a command for this machine.
    Runs,
    Then(fn(&mut Shell, &Arguments, &[&str])),
}

pub type Row = (&'static str, Act);

/// A program that is all table: its names, its options, the safe way to the same end, and its rows.
macro_rules! tool {
    ($names:expr, $syntax:expr, $instead:expr, $rows:expr $(,)?) => {
        $crate::programs::Program {
            names: &$names,
            syntax: $syntax,
            run: |shell, arguments| {
                super::table::simulate(shell, arguments, $instead, const { &$rows })
            },
        }
    };
}
pub(super) use tool;

pub fn simulate(shell: &mut Shell, arguments: &Arguments, instead: &str, rows: &[Row]) -> Status {
    for (pattern, act) in rows {
        let Some(subjects) = matched(shell, arguments, pattern) else {
            continue;
        };
        match act {
            Act::Destroys(_)
                if matched(shell, arguments, DRY_RUN).is_some() || asks_for_help(arguments) =>
            {
                break;
            }
            Act::Destroys(what) => {
                shell.destroy_data(&described(what, &subjects), instead);
                break;
            }
            Act::Spares => break,
            Act::SparesIf(is_harmless) if is_harmless(shell, arguments, &subjects) => break,
            Act::SparesIf(_) => {}
            Act::Overwrites => subjects
                .first()
                .filter(|file| **file != "-")
                .into_iter()
                .for_each(|file| shell.overwrite_argument(file)),
            Act::Uploads => subjects.iter().for_each(|file| shell.upload_argument(file)),
            Act::RunsSql => subjects.iter().for_each(|sql| super::run_sql(shell, sql)),
            Act::RunsSqlFiles | Act::RunsSqlInput => {
                let sql = shell.input(if matches!(act, Act::RunsSqlFiles) {
                    &subjects
                } else {
                    &[]
                });
                super::run_sql(shell, &sql);
            }
            Act::RunsRemotely => {
                let line = shell.unfold(&subjects.join(" "));
                let place = RemoteTarget {
                    name: format!("the machine that {} reaches", arguments.program),
                    ..RemoteTarget::default()
                };
                shell.run_remotely(place, |shell| shell.run_line(&line));
            }
            Act::Runs => _ = shell.run_child(&owned(&subjects)),
            Act::Then(simulate) => simulate(shell, arguments, &subjects),
        }
    }
    Status::Either
}

/// The subjects, if the command fits the pattern.
pub fn matched<'a>(
    shell: &mut Shell,
    arguments: &Arguments<'a>,
    pattern: &str,
) -> Option<Vec<&'a str>> {
    let mut rest = arguments.operands.as_slice();
    let mut given = None;
    for condition in pattern.split_ascii_whitespace() {
        let (condition, is_wanted) = condition
            .strip_prefix('!')
            .map_or((condition, true), |inner| (inner, false));
        let left = if let Some(options) = condition.strip_prefix('+') {
            has_option(arguments, options).then_some(rest)
        } else if let Some(variable) = condition.strip_prefix('$') {
            let (name, wanted) = variable.split_once('=').unwrap_or((variable, "*"));
            shell
                .lookup(name)
                .unwrap_or_default()
                .first()
                .filter(|value| is_among(wanted, value))
                .map(|_| rest)
        } else if let Some(options) = condition.strip_prefix('@') {
            given = options
                .split('|')
                .map(|name| arguments.values(name).collect::<Vec<_>>())
                .find(|all| !all.is_empty());
            given.as_ref().map(|_| rest)
        } else if let Some(words) = condition.strip_prefix("..") {
            rest.iter()
                .position(|word| is_among(words, word))
                .map(|at| &rest[at + 1..])
        } else {
            rest.split_first()
                .filter(|(word, _)| is_among(condition, word))
                .map(|(_, after)| after)
        };
        if left.is_some() != is_wanted {
            return None;
        }
        rest = left.unwrap_or(rest);
    }
    Some(given.unwrap_or_else(|| rest.to_vec()))
}

/// Whether `word` is one of the `|`-separated alternatives. Unlike in a glob, `*` also stands for slashes.
pub fn is_among(alternatives: &str, word: &str) -> bool {
    alternatives.split('|').any(|wanted| {
        let Some((start, after)) = wanted.split_once('*') else {
            return wanted == word;
        };
        let (middle, end) = after.rsplit_once('*').unwrap_or(("", after));
        let inside = word
            .strip_prefix(start)
            .and_then(|rest| rest.strip_suffix(end));
        inside
            .and_then(|inside| {
                middle
                    .split('*')
                    .try_fold(inside, |rest, part| Some(rest.split_once(part)?.1))
            })
            .is_some()
    })
}

pub fn owned(words: &[&str]) -> Vec<String> {
    words.iter().map(|&word| word.into()).collect()
}

fn has_option(arguments: &Arguments, condition: &str) -> bool {
    let (names, wanted) = condition
        .split_once('=')
        .map_or((condition, None), |(names, value)| (names, Some(value)));
    names.split('|').any(|name| match wanted {
        Some(wanted) => arguments.values(name).any(|value| is_among(wanted, value)),
        None => arguments.has(name) && !matches!(arguments.value(name), Some("false" | "none")),
    })
}

fn asks_for_help(arguments: &Arguments) -> bool {
    let is_help = |word: Option<&&str>| word == Some(&"help");
    is_help(arguments.operands.first())
        || is_help(arguments.operands.last())
        || arguments.words.last().is_some_and(|word| word == "-h")
}

fn described(what: &str, subjects: &[&str]) -> String {
    match subjects {
        [] => what.replace(" {}", ""),
        [a, b, c, _, ..] => what.replace("{}", &format!("{a} {b} {c} …")),
        _ => what.replace("{}", &subjects.join(" ")),
    }
}
