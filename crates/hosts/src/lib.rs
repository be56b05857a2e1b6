//! Gateward's host protocols: decode an event, encode the reply, install the hook.
//!
//! `protocol` and `config` are the words in which each file under `hosts` describes its host, and know no host.
//! `exchange` and `setup` act on those descriptions.

mod config;
mod exchange;
mod hosts;
mod protocol;
pub mod setup;

pub use exchange::{Decoded, Malformed, decode, decode_tool, refusal, simulated_event};
pub use protocol::{Reply, ToolUse};
