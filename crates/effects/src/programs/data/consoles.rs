//! Code for a framework's console. Python, Ruby and JavaScript are followed as programs. In PHP and Elixir, only the
//! SQL in strings and the calls that empty a whole table are known.

use super::migrations::destroy_by_library;
use super::table::{is_among, owned};
use crate::arguments::Arguments;
use crate::shell::Shell;

const EVERY_ROW: &str = "delete every row of a table";
/// Statements without their spaces, and what each does.
const DESTROYERS: &[(&str, &str)] = &[
    (
        "*::truncate()*|*->truncate()*|*::query()->delete()*|*::query()->forceDelete()*",
        EVERY_ROW,
    ),
    (
        "*::all()->each*elete()*|*::whereNotNull(*id*)->delete()*",
        EVERY_ROW,
    ),
    ("*Schema::drop*", "drop tables with their rows"),
    (
        "*Artisan::call(*migrate:fresh*|*Artisan::call(*migrate:re*|*Artisan::call(*db:wipe*",
        "drop every table of the database",
    ),
];

pub fn ruby(shell: &mut Shell, _: &Arguments, code: &[&str]) {
    follow(shell, "ruby", "-e", code);
}

pub fn python(shell: &mut Shell, _: &Arguments, code: &[&str]) {
    follow(shell, "python", "-c", code);
}

pub fn javascript(shell: &mut Shell, _: &Arguments, code: &[&str]) {
    follow(shell, "node", "-e", code);
}

/// Without any code, standard input is the program.
fn follow(shell: &mut Shell, interpreter: &str, option: &str, code: &[&str]) {
    let words = match code {
        [] | ["-"] => vec![interpreter],
        [file, ..] if file.ends_with(".rb") => [&[interpreter], code].concat(),
        _ => [&[interpreter, option], code].concat(),
    };
    shell.run_child(&owned(&words));
}

/// `code` is the program, the name of its file, or nothing for standard input.
pub fn unparsed(shell: &mut Shell, _: &Arguments, code: &[&str]) {
    let text = match code {
        [file] if is_among("*.php|*.exs", file) => shell.read_argument(file),
        [] => shell.stdin(),
        _ => code.join("\n"),
    };
    let text = shell.unfold(&text);
    for string in strings_in(&text) {
        super::run_sql(shell, string);
    }
    for statement in text
        .split([';', '\n'])
        .map(|statement| statement.replace(' ', ""))
    {
        let has_no_filter = !statement.contains("where") && !statement.contains("from");
        if let Some((_, what)) = DESTROYERS
            .iter()
            .find(|(calls, _)| is_among(calls, &statement))
        {
            destroy_by_library(shell, what);
        } else if has_no_filter
            && is_among("*DB::table(*)->delete()*|*Repo.delete_all*", &statement)
        {
            destroy_by_library(shell, EVERY_ROW);
        }
    }
}

fn strings_in(code: &str) -> Vec<&str> {
    let (mut strings, mut rest) = (Vec::new(), code);
    while let Some(start) = rest.find(['"', '\''])
        && let Some((string, after)) = rest[start + 1..].split_once(&rest[start..=start])
    {
        strings.push(string);
        rest = after;
    }
    strings
}
