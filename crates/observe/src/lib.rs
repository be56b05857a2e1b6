//! Gateward's view of the machine: the disk, git and the private state folder.

mod disk;
pub mod git;
pub mod os;
mod places;
mod project;
pub mod state;

pub use disk::{MAX_TEXT_BYTES, is_absent, read_text};
pub use places::Places;
pub use project::Project;

/// How many threads can run at once.
pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}
