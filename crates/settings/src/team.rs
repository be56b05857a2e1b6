//! The `[[team_rules]]` tables: a team's own rules.

use gateward_model::{RuleId, deserialize_in_any_case};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{EnumString, VariantNames};

use super::{Level, PathPattern, WordPattern};

/// A rule on a program with its arguments, on paths, or on both in one step.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TeamRule {
    /// What messages and the log call the rule.
    pub name: String,
    pub verdict: Level,
    /// Why not, and what to do instead. The agent reads it.
    pub message: String,
    /// The base name of a program, through any wrapper.
    pub program: Option<WordPattern>,
    /// Arguments that must all be there, in any order.
    #[serde(default)]
    pub arguments: Vec<WordPattern>,
    /// Arguments of which any one lets the command pass.
    #[serde(default)]
    pub unless_arguments: Vec<WordPattern>,
    #[serde(default)]
    pub paths: Vec<PathPattern>,
    #[serde(default)]
    pub except_paths: Vec<PathPattern>,
    /// Which uses of `paths` count.
    #[serde(default = "changes")]
    pub on: Vec<Access>,
    /// Commands that the rule must catch. `gateward doctor` checks them.
    #[serde(default)]
    pub stops: Vec<String>,
    /// Commands that the rule must leave alone. `gateward doctor` checks them.
    #[serde(default)]
    pub passes: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema, EnumString, VariantNames)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Access {
    Create,
    Edit,
    Delete,
    Read,
}

deserialize_in_any_case!(Access);

fn changes() -> Vec<Access> {
    vec![Access::Create, Access::Edit, Access::Delete]
}

impl TeamRule {
    /// What keeps the rule from ever working as meant.
    pub(super) fn flaw(&self) -> Option<&'static str> {
        if self.name.is_empty() || self.name.parse::<RuleId>().is_ok() {
            Some("needs a `name` that no built-in rule has")
        } else if self.program.is_none() && self.paths.is_empty() {
            Some("needs a `program` or `paths`")
        } else if self.program.is_none()
            && !(self.arguments.is_empty() && self.unless_arguments.is_empty())
        {
            Some("has arguments but no `program`")
        } else if self
            .program
            .as_ref()
            .is_some_and(|program| program.0.contains([' ', '/']))
        {
            Some("needs a bare name as its `program`, with the rest in `arguments`")
        } else {
            None
        }
    }
}
