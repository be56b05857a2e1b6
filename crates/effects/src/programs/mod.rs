//! What each known program does. To add one, give it an entry in a table, and a new table a line in `TABLES`.

mod archives;
mod builtins;
mod copying;
pub mod data;
mod filters;
mod find;
pub mod git;
pub mod grep;
pub mod interpreters;
mod network;
mod outputs;
mod printing;
pub mod processes;
mod removing;
mod rsync;
mod runners;
pub mod secrets;
mod sed;
mod shells;
mod system;
mod test;
pub mod unknown;
mod unnamed;
pub mod windows;
mod wrappers;
mod xargs;

use crate::arguments::{Arguments, Syntax};
use crate::scope::Status;
use crate::shell::Shell;

const TABLES: &[&[Program]] = &[
    git::PROGRAMS,
    builtins::PROGRAMS,
    printing::PROGRAMS,
    filters::PROGRAMS,
    grep::PROGRAMS,
    sed::PROGRAMS,
    test::PROGRAMS,
    removing::PROGRAMS,
    copying::PROGRAMS,
    rsync::PROGRAMS,
    find::PROGRAMS,
    xargs::PROGRAMS,
    wrappers::PROGRAMS,
    shells::PROGRAMS,
    runners::PROGRAMS,
    interpreters::PROGRAMS,
    crate::tools::patch::PROGRAMS,
    network::PROGRAMS,
    archives::PROGRAMS,
    outputs::PROGRAMS,
    system::PROGRAMS,
    processes::PROGRAMS,
    windows::PROGRAMS,
];

pub struct Program {
    pub names: &'static [&'static str],
    pub syntax: Syntax,
    /// A program that returns `Either` and prints nothing counts as having printed something unknown.
    pub run: fn(&mut Shell, &Arguments) -> Status,
}

impl Program {
    pub fn simulate(&self, shell: &mut Shell, name: &str, words: &[String]) -> Status {
        shell.with_each_reading(self.syntax, name, words, |shell, arguments| {
            if arguments.has("help") {
                Status::Either
            } else {
                (self.run)(shell, arguments)
            }
        })
    }
}

/// Whether the command does nothing with the files that it is given but print from them.
pub fn only_reads(command: &[String]) -> bool {
    let Some(name) = command.first().map(|first| crate::paths::base_name(first)) else {
        return false;
    };
    let is_in = |table: &[Program]| table.iter().any(|program| program.names.contains(&name));
    let may_write = |word: &String| {
        word.starts_with("--in") || (word.starts_with('-') && word.contains(['i', 'o']))
    };
    let is_filter = (is_in(filters::PROGRAMS) || is_in(sed::PROGRAMS))
        && !matches!(name, "tee" | "sponge" | "uniq");
    is_in(grep::PROGRAMS)
        || is_in(printing::PROGRAMS)
        || (is_filter && !command.iter().any(may_write))
}

/// A program's name without the extension that Windows gives it, as WSL and Git Bash may too.
pub fn plain_name(name: &str) -> &str {
    match name.rsplit_once('.') {
        Some((stem, extension)) if extension.eq_ignore_ascii_case("exe") => stem,
        _ => name,
    }
}

pub fn find(name: &str) -> Option<&'static Program> {
    let name = plain_name(name);
    // `python3.12`, `mkfs.ext4` and `prisma@latest` are variants of one program.
    let stem = name
        .split(['.', '@'])
        .next()
        .filter(|stem| name.contains('@') || ["python2", "python3", "mkfs"].contains(stem));
    let name = stem.unwrap_or(name);
    TABLES
        .iter()
        .chain(data::TABLES)
        .copied()
        .flatten()
        .find(|program| program.names.contains(&name))
}
