//! Task runners, whose tasks are shell code in a file of the project.

mod make;
pub mod manifest;
mod package;

use std::path::PathBuf;

use super::Program;
use crate::FileKind;
use crate::arguments::Syntax;
use crate::shell::Shell;

const MAKE: Syntax = Syntax::getopt(
    "C|directory= f|file|makefile= n|dry-run|just-print q|question j|jobs=? I= o= W=",
);
const JUST: Syntax =
    Syntax::leading("f|justfile= d|C|working-directory= n|dry-run l|list s|show= summary set=");

pub const PROGRAMS: &[Program] = &[
    Program {
        names: &["npm", "pnpm", "yarn", "bun"],
        syntax: package::SYNTAX,
        run: package::run,
    },
    Program {
        names: &["npm-run-all", "run-s", "run-p", "nr"],
        syntax: Syntax::getopt("max-parallel="),
        run: package::run_each,
    },
    Program {
        names: &["composer"],
        syntax: Syntax::getopt("d|working-dir="),
        run: manifest::composer,
    },
    Program {
        names: &["task", "go-task"],
        syntax: Syntax::getopt("t|taskfile= d|dir= n|dry l|list a|list-all summary"),
        run: manifest::task,
    },
    Program {
        names: &["make", "gmake"],
        syntax: MAKE,
        run: make::run,
    },
    Program {
        names: &["just"],
        syntax: JUST,
        run: make::run,
    },
];

/// The nearest file with one of these names, from the current folder upwards, and its text.
fn nearest(shell: &mut Shell, names: &[&str], levels: usize) -> Option<(PathBuf, String)> {
    let cwd = shell.scope.cwd.clone();
    let mut candidates = cwd
        .ancestors()
        .take(levels)
        .flat_map(|folder| names.iter().map(|name| folder.join(name)));
    let file = candidates.find(|file| {
        matches!(
            shell.files.kind(file),
            Some(FileKind::File | FileKind::Link(_))
        )
    })?;
    let text = shell.peek(&file)?;
    Some((file, text.trim_start_matches('\u{feff}').into()))
}
