//! The `[code]` table: what the code rules take in.

use schemars::JsonSchema;
use serde::Deserialize;

/// What the code rules take in.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct CodeSettings {
    /// Codex 11 also stops suppressions that name their rule or give a reason.
    pub every_suppression: bool,
    /// Codex 11 also stops Python's `Any`.
    pub python_any: bool,
    /// Globs, from the project's root, of the files that Codex 69 asks about before they are created. They replace
    /// the built-in list. A glob that starts with `!` takes files out.
    pub surfaces: Option<Vec<String>>,
    /// Globs that are added to `surfaces`.
    pub extra_surfaces: Vec<String>,
}
