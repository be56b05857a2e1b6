//! Gateward's reading of a tool call: command text to effects.
//!
//! The call is simulated without running it. What can't be known, such as the output of an unknown program, is
//! carried along as a hole in the text, and only matters when a target depends on it.

mod arguments;
mod branches;
mod budget;
mod changes;
mod cmd;
mod command;
mod condition;
mod expand;
mod flow;
mod holes;
mod lexer;
mod limits;
mod overlay;
mod parsing;
mod paths;
mod powershell;
mod programs;
mod readings;
mod recovery;
mod regex;
mod relocations;
mod remote;
mod scope;
mod scripts;
mod shell;
mod streams;
mod syntax;
mod tools;
mod zsh;

use std::path::Path;

use gateward_model::{Call, Effect, FileKind, World};
pub use syntax::quoted;

/// Everything that `call` would do if it ran in `cwd`.
pub fn effects(call: &Call, cwd: &Path, world: &dyn World) -> Vec<Effect> {
    let mut shell = shell::Shell::new(cwd, world);
    tools::simulate(&mut shell, call);
    shell.into_effects()
}
