//! The ledger: which tests a conversation ran, how they ended, and what it edited in between.
//!
//! It lies below the gate, whose team rules ask it whether a required command has succeeded, and below the finish
//! check, which holds an agent's claims against it. Recording an event is one append and reads no earlier entry.

pub mod commands;
mod entry;
mod history;
pub mod output;
mod record;
mod statement;
mod version;

pub use history::{LastRun, Ledger, Requirement, TestStatus};
pub use record::record;
pub use statement::Statement;
pub use version::{code_differs, is_code};
