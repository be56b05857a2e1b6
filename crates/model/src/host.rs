use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

/// A coding agent that calls the hook.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
    Display,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Host {
    Claude,
    Codex,
    Cursor,
    Grok,
    Gemini,
    Copilot,
    Opencode,
    Hermes,
    Openclaw,
    Pi,
    Cline,
    Qwen,
    Kilo,
    Droid,
    Generic,
}

impl Host {
    pub const ALL: &[Self] = Self::VARIANTS;
}

/// How a host behaves, where that changes what a call means. Each host's own file fills it in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Behavior {
    /// A variable that one shell call sets is still set in the next.
    pub keeps_variables: bool,
    /// The shell stays in the folder where the last call ended, and events don't say which that is.
    pub keeps_folder: bool,
    /// What runs an [`Action::Shell`](crate::Action::Shell).
    pub shell: PosixShell,
    /// A subagent's calls look like the lead's.
    pub hides_subagents: bool,
    /// A session starts after each compaction, so a note needn't be held over it.
    pub starts_session_after_compaction: bool,
    /// The host's sandbox can hide the settings, so the built-in defaults judge a call when access is denied.
    pub may_hide_settings: bool,
}

impl Behavior {
    /// What most hosts do: each call gets a new bash in the folder that the event names.
    pub const USUAL: Self = Self {
        keeps_variables: false,
        keeps_folder: false,
        shell: PosixShell::Bash,
        hides_subagents: false,
        starts_session_after_compaction: false,
        may_hide_settings: false,
    };
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PosixShell {
    Bash,
    /// The one that `$SHELL` names, which is often zsh.
    Users,
}

/// The files of a host on which its hook depends.
#[derive(Debug, PartialEq, Eq)]
pub struct HostFiles {
    /// The host's folder, from home.
    pub in_home: &'static str,
    /// The variables that move that folder, each with the path from its value. The first that is set holds.
    pub moved_by: &'static [(&'static str, &'static str)],
    /// The host's folder, from a project's root.
    pub in_project: &'static str,
    /// Paths from either folder. Those with Gateward's name are Gateward's alone. `*` stands for one folder.
    pub files: &'static [&'static str],
}
