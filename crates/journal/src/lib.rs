//! Gateward's journal: the log of calls, kept copies, and whose work each file is.

pub mod checkpoint;
pub mod log;
pub mod ownership;
pub mod store;
