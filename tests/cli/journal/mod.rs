//! After a call: what is told, whose work it was, and how it comes back.

mod bounds;
mod crowd;
mod losses;
mod migration;
mod rewind;
mod shared_checkout;
pub mod talk;
mod undo;

/// Enough text for a file to be recognized by.
fn module(name: &str) -> String {
    let line = |number| format!("export const {name}{number} = {number};\n");
    (0..40).map(line).collect()
}
