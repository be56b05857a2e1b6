//! `xargs` and `parallel`, which turn their input into arguments.

use super::Program;
use super::printing::unescape;
use crate::arguments::{Arguments, Syntax};
use crate::scope::Status;
use crate::shell::Shell;

const XARGS: Syntax = Syntax::getopt_leading(
    "0|null d|delimiter= I|J= i|replace=? n|max-args= L|max-lines= P|max-procs= s|max-chars= a|arg-file= E= j|jobs= \
     r|no-run-if-empty process-slot-var= R= S=",
);

pub const PROGRAMS: &[Program] = &[Program {
    names: &["xargs", "gxargs", "parallel"],
    syntax: XARGS,
    run: xargs,
}];

fn xargs(shell: &mut Shell, arguments: &Arguments) -> Status {
    let mut command = arguments.rest(0);
    let given = command
        .iter()
        .position(|word| word == ":::")
        .map(|start| command.split_off(start).split_off(1));
    if command.is_empty() {
        command.push("echo".into());
    }
    if !shell.follows(&command[0]) {
        return shell.run_child(&command);
    }
    if given.is_none() && super::only_reads(&command) && command[0] != "echo" {
        let (program, words, input) = (
            arguments.program.to_owned(),
            arguments.words.to_vec(),
            shell.streams.stdin.clone(),
        );
        shell.read_lazily(move |shell| {
            shell.with_stdin(input.clone(), |shell| {
                run_batches(shell, &XARGS.parse(&program, &words), &command, None)
            });
        });
    } else {
        run_batches(shell, arguments, &command, given);
    }
    Status::Either
}

fn run_batches(
    shell: &mut Shell,
    arguments: &Arguments,
    command: &[String],
    given: Option<Vec<String>>,
) {
    let is_parallel = arguments.program == "parallel";
    let has_slot =
        arguments.has("i") || (is_parallel && command.iter().any(|word| word.contains("{}")));
    let slot = arguments
        .value("I")
        .or(arguments.value("i"))
        .or(has_slot.then_some("{}"));
    let items = given.unwrap_or_else(|| items(shell, arguments, slot.is_some() || is_parallel));
    let size = arguments
        .value("n")
        .or(arguments.value("L"))
        .and_then(|size| size.parse().ok());
    let size = if slot.is_some() || is_parallel {
        1
    } else {
        size.unwrap_or(items.len()).max(1)
    };
    shell.print("");
    for batch in items.chunks(size) {
        if shell.has_given_up() {
            return;
        }
        let words: Vec<String> = match slot {
            Some(slot) => command
                .iter()
                .map(|word| shell.replace_all(word, slot, &batch[0]))
                .collect(),
            None => [command, batch].concat(),
        };
        shell.with_stdin(Some(String::new()), |shell| shell.run_child(&words));
    }
}

fn items(shell: &mut Shell, arguments: &Arguments, by_line: bool) -> Vec<String> {
    let input = shell.input(arguments.value("a").as_slice());
    let input = shell.unfold(&input);
    let delimiter = arguments
        .value("d")
        .map(unescape)
        .or_else(|| arguments.has("0").then(|| "\0".into()));
    let pieces: Vec<&str> = match &delimiter {
        Some(delimiter) => input.split(delimiter).collect(),
        None if by_line => input.lines().map(str::trim_start).collect(),
        None => input
            .split_whitespace()
            .map(|word| word.trim_matches(['"', '\'']))
            .collect(),
    };
    pieces
        .into_iter()
        .filter(|piece| !piece.is_empty())
        .take_while(|piece| shell.spend(piece.len()))
        .map(String::from)
        .collect()
}
