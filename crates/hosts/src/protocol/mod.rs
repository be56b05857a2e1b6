//! The words in which a host's events, tools and replies are described.

mod envelope;
pub(crate) mod fields;
pub(crate) mod output;
pub(crate) mod reply;
pub(crate) mod shape;
pub(crate) mod tools;
pub(crate) mod transcript;

use std::path::PathBuf;

use gateward_model::{Action, Behavior, Host};

pub(crate) use envelope::{Envelope, Moment, subagent};
pub(crate) use fields::Fields;
pub use reply::Reply;
pub(crate) use reply::{Object, Say};
pub(crate) use tools::{Tool, mcp};

/// How one host talks.
pub(crate) struct Protocol {
    /// Whether the payload is this host's, given that no host before it in the list has claimed it.
    pub recognizes: fn(&Fields, hint: Option<Host>) -> bool,
    pub read: for<'a> fn(&Fields<'a>) -> Result<Envelope<'a>, String>,
    /// What a tool's name means. Claude Code's names are tried next, because other hosts borrow them.
    pub tool: fn(&str) -> Option<Tool>,
    pub reply: Encoder,
    pub behavior: Behavior,
    pub windows_shell: WindowsShell,
}

pub(crate) type Encoder = fn(Say) -> Reply;

/// What runs the commands of a host's shell tool on Windows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum WindowsShell {
    GitBash,
    PowerShell,
    Cmd,
}

/// What a tool's input asks for.
#[derive(Debug, Clone, PartialEq)]
pub struct ToolUse {
    pub action: Action,
    /// The call's own working folder: absolute, or relative to the event's.
    pub folder: Option<PathBuf>,
}

impl From<Action> for ToolUse {
    fn from(action: Action) -> Self {
        Self {
            action,
            folder: None,
        }
    }
}
