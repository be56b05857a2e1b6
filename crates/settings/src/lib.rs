//! Built-in defaults, then the user's file, then the project's.

pub mod code;
pub mod delegation;
mod error;
mod limits;
mod load;
mod patterns;
mod rules;
mod team;
pub mod trust;
pub mod vote;

use std::collections::BTreeMap;
use std::path::Path;

pub use error::SettingsError;
use gateward_model::{Host, RuleId};
pub use limits::{LogSettings, StoreSettings};
pub use load::{PROJECT_FILE, USER_FILE};
pub use patterns::{CommandPattern, PathPattern, WordPattern};
pub use rules::{Level, RuleSettings, guards_the_machine};
use schemars::JsonSchema;
use serde::Deserialize;
pub use team::{Access, TeamRule};

use gateward_observe::Project;

/// Gateward's settings: `gateward/config.toml` in the user's config folder, and `gateward.toml` at a project's root.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// Levels and exceptions of the built-in rules.
    #[serde(deserialize_with = "rules::short_or_long")]
    #[schemars(with = "BTreeMap<RuleId, rules::ShortOrLong>", skip_serializing)]
    pub rules: BTreeMap<RuleId, RuleSettings>,
    /// A team's own rules.
    pub team_rules: Vec<TeamRule>,
    pub code: code::CodeSettings,
    pub delegation: delegation::DelegationSettings,
    pub vote: vote::VoteSettings,
    pub log: LogSettings,
    pub store: StoreSettings,
    /// The tables of the project's file that don't apply in full until the user runs `gateward trust`.
    #[serde(skip)]
    pub untrusted: Vec<String>,
}

impl Settings {
    /// The level of a rule on a host. With none, each finding has the verdict that the rule gave it.
    pub fn level(&self, rule: RuleId, host: Host) -> Option<Level> {
        let is_lite = || !self.delegation.temperament(host).is_full_ceremony();
        match (
            rule,
            self.rules
                .get(&rule)
                .and_then(|settings| settings.level_on(host)),
        ) {
            (RuleId::Placeholder | RuleId::SwallowedError, None) if host != Host::Grok => {
                Some(Level::Off)
            }
            (RuleId::NewSurface, Some(Level::Off | Level::Note))
                if self.delegation.temperament(host).is_strict() =>
            {
                None
            }
            (RuleId::Synthesis, _) if !self.delegation.synthesis || is_lite() => Some(Level::Off),
            (RuleId::PendingDelegations, _) if is_lite() => Some(Level::Off),
            (_, level) => level,
        }
    }

    /// The level that a file gives a rule for all hosts.
    pub fn configured_level(&self, rule: RuleId) -> Option<Level> {
        self.rules.get(&rule)?.level
    }

    /// Whether the rule leaves `path` alone. A relative path starts at the project's root.
    pub fn excepts_path(&self, rule: RuleId, project: &Project, path: &Path) -> bool {
        self.rules.get(&rule).is_some_and(|rule| {
            rule.except_paths
                .iter()
                .any(|pattern| pattern.covers(project, path))
        })
    }

    /// The JSON Schema of a settings file.
    pub fn schema() -> serde_json::Value {
        schemars::generate::SchemaSettings::draft07()
            .into_generator()
            .into_root_schema_for::<Self>()
            .to_value()
    }
}

#[cfg(test)]
mod tests;
