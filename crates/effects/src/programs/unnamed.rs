//! Commands whose first word can't be worked out: a program in a variable, or code that another program prints.

use super::unknown::{is_worth_finding, perhaps};
use crate::holes::{Hole, Origin};
use crate::shell::Shell;

#[cold]
pub fn simulate(shell: &mut Shell, first: &str, words: &[String]) {
    if let Some(program) = words.first().and_then(|word| program_that_takes(word)) {
        let command = [&[program.into()], words].concat();
        perhaps(shell, |shell| shell.run_child(&command));
    }
    for (start, rest) in printed_commands(shell, first) {
        let line = start + &shell.add_hole(rest);
        perhaps(shell, |shell| shell.run_line(&line));
    }
}

fn program_that_takes(first_argument: &str) -> Option<&'static str> {
    match first_argument {
        "-rf" | "-fr" | "-Rf" | "-fR" => Some("rm"),
        "checkout" | "clean" | "reset" | "restore" | "stash" | "switch" => Some("git"),
        _ => None,
    }
}

/// In `git branch | awk '{print "git branch -D " $1}' | sh`, awk's argument shows how each command starts. The rest of
/// it is unknown, and made from awk's input.
fn printed_commands(shell: &Shell, code: &str) -> Vec<(String, Hole)> {
    let mut commands = Vec::new();
    for printer in shell.printers(code) {
        let rest = Hole {
            source: printer.output.source.clone(),
            origin: Origin::Unknown,
            made_from: printer.output.made_from.clone(),
            ..Hole::default()
        };
        let arguments = match printer.program {
            "echo" => &[printer.arguments.join(" ")],
            _ => printer.arguments,
        };
        let starts = arguments.iter().flat_map(|it| command_starts(it));
        commands.extend(starts.map(|start| (start.into(), rest.clone())));
    }
    commands
}

/// The plain words with which the text, a string in it or sed's replacement begins, where the first names a program.
fn command_starts(text: &str) -> impl Iterator<Item = &str> {
    let is_plain = |letter: char| letter.is_alphanumeric() || " -_./".contains(letter);
    let strings = text.split(['"', '\'']);
    let is_substitution = text.starts_with("s/") || text.starts_with("s|");
    let replacement = is_substitution
        .then(|| text.split(&text[1..2]).nth(2))
        .flatten();
    strings
        .chain(replacement)
        .filter_map(move |string| string.split(|letter| !is_plain(letter)).next())
        .filter(|start| {
            start
                .split_once(' ')
                .is_some_and(|(name, _)| is_worth_finding(name))
        })
}
