//! Gateward's gate: the chain of rules that judges each tool call.

pub mod approvals;
mod chain;
pub mod constitution;
pub mod rules;
mod variables;

pub use chain::*;
pub use variables::last_folder;
