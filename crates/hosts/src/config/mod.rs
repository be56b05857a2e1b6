//! The words in which a host's settings are described.

pub mod format;
pub mod piece;
pub mod plugin;
pub mod site;
mod trust;

use gateward_model::HostFiles;
use serde_json::Value;

pub use format::Format;
pub use piece::{Content, Piece};
pub use site::{Scope, Site};
pub use trust::Trust;

/// How one host is set up.
pub struct Setup {
    /// The programs that show that the host is on this machine.
    pub programs: &'static [&'static str],
    pub has_project_hooks: bool,
    /// The hook's files first, then the MCP server's.
    pub pieces: fn(&Site) -> Vec<Piece>,
    pub trust: fn(&Site) -> Trust,
    /// A payload for a shell call, from its folder and its command.
    pub sample: fn(&str, &str) -> Value,
}

/// For an agent that Gateward doesn't set up.
pub const NO_FILES: HostFiles = HostFiles {
    in_home: "",
    moved_by: &[],
    in_project: "",
    files: &[],
};
