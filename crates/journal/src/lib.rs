//! Gateward's journal: versions of unsaved files, whose work each is, kept copies, and the log of calls.
//!
//! [`hook`] tells the journal of each event. The journal looks at the disk, notes what it finds in the project's
//! catalog, and puts content in the [`store`]. [`ownership`], [`changes`], [`undo`] and [`rewind`] read from those.

mod catalog;
pub mod changes;
pub mod checkpoint;
mod head;
pub mod hook;
mod journal;
pub mod log;
pub mod notes;
pub mod ownership;
pub mod rewind;
pub mod store;
pub mod undo;
mod unsaved;

use std::time::{Duration, SystemTime};

use gateward_observe::Project;

/// When the journal first heard of the conversation in this project.
pub fn conversation_start(project: &Project, conversation: &str) -> Option<SystemTime> {
    let state = catalog::Catalog::read(project).state;
    let known = state.conversation(catalog::key_of(conversation))?;
    Some(SystemTime::UNIX_EPOCH + Duration::from_nanos(known.started.try_into().ok()?))
}
