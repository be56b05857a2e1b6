//! Gateward's reading of a tool call: command text to effects.
//!
//! The call is simulated without running it. What can't be known, such as the output of an unknown program, is
//! carried along as a hole in the text, and only matters when a target depends on it.

mod arguments;
mod cmd;
mod limits;
mod powershell;
mod programs;
mod regex;
mod shell;
mod tools;

use std::path::Path;

use gateward_model::{Call, Effect, FileKind, World};
pub use shell::syntax::quoted;
use shell::{budget, changes, command, expand, holes, overlay, paths, remote, scope, syntax, zsh};

/// Everything that `call` would do if it ran in `cwd`.
pub fn effects(call: &Call, cwd: &Path, world: &dyn World) -> Vec<Effect> {
    let mut shell = shell::Shell::new(cwd, world);
    tools::simulate(&mut shell, call);
    shell.into_effects()
}
