//! Whether a command is one that a team rule names.

use std::path::Path;

use gateward_settings::{CommandPattern, TeamRule, WordPattern};

/// Git's own options that take a value and come before its subcommand.
const GIT_OPTIONS_WITH_VALUE: &[&str] = &["-C", "-c", "--git-dir", "--work-tree", "--namespace"];

pub fn is_named(rule: &TeamRule, program: &str, arguments: &[String], home: &Path) -> bool {
    let is_given = |pattern: &WordPattern| {
        let is_message = |at: usize| {
            program == "git"
                && at > 0
                && matches!(arguments[at - 1].as_str(), "-m" | "-am" | "--message")
        };
        let mut arguments = arguments.iter().enumerate();
        arguments.any(|(at, argument)| {
            is_argument(pattern, without_message(program, argument)) && !is_message(at)
        })
    };
    rule.program
        .as_ref()
        .is_none_or(|wanted| wanted.matches(program))
        && (rule.commands.is_empty() || is_among(&rule.commands, program, arguments, home))
        && rule.arguments.iter().all(is_given)
        && !rule.unless_arguments.iter().any(is_given)
}

/// `git -C web push` is `git push` too.
pub fn is_among(
    patterns: &[CommandPattern],
    program: &str,
    arguments: &[String],
    home: &Path,
) -> bool {
    let mut from_subcommand = arguments;
    while program == "git"
        && let [option, rest @ ..] = from_subcommand
        && option.starts_with('-')
    {
        let values = usize::from(GIT_OPTIONS_WITH_VALUE.contains(&option.as_str()));
        from_subcommand = rest.get(values..).unwrap_or_default();
    }
    patterns.iter().any(|pattern| {
        pattern.matches(program, arguments, home)
            || from_subcommand.len() < arguments.len()
                && pattern.matches(program, from_subcommand, home)
    })
}

/// To git, what follows the `m` of `-am` in the same word is the message.
fn without_message<'a>(program: &str, argument: &'a str) -> &'a str {
    let is_bundle = program == "git" && argument.starts_with('-') && !argument.starts_with("--");
    match argument.find('m') {
        Some(at) if is_bundle => &argument[..=at],
        _ => argument,
    }
}

/// `-f` is also in `-fq`, and `--tag` in `--tag=beta`.
fn is_argument(pattern: &WordPattern, argument: &str) -> bool {
    if pattern.matches(argument) {
        return true;
    }
    match argument.strip_prefix('-') {
        Some(long) if long.starts_with('-') => argument
            .split_once('=')
            .is_some_and(|(flag, _)| pattern.matches(flag)),
        Some(letters) if letters.bytes().all(|byte| byte.is_ascii_alphabetic()) => letters
            .chars()
            .any(|letter| pattern.matches(&format!("-{letter}"))),
        _ => false,
    }
}
