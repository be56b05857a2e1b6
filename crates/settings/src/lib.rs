//! Built-in defaults, then the user's file, then the project's, and an administrator's policy over them all.

pub mod claude;
pub mod code;
pub mod delegation;
mod error;
mod layer;
mod limits;
mod load;
mod patterns;
mod presets;
mod rules;
mod team;
pub mod trust;
pub mod vote;

use std::collections::BTreeMap;
use std::path::Path;

pub use error::SettingsError;
use gateward_model::{Host, RuleId};
pub use layer::Origin;
pub use limits::{LogSettings, StoreSettings};
pub use load::{DRAFT_VARIABLE, Layers, POLICY_FILE, PROJECT_FILE, USER_FILE};
pub use patterns::{CommandPattern, PathPattern, TextPattern, WordPattern};
pub use rules::{Level, RuleSettings, guards_the_machine};
use schemars::JsonSchema;
use serde::Deserialize;
pub use team::{Access, TeamRule};

use gateward_observe::Project;

/// Gateward's settings: `gateward/config.toml` in the user's config folder, and `gateward.toml` at a project's root.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The oldest version of Gateward that understands this file.
    pub min_version: Option<String>,
    /// Levels and exceptions of the built-in rules.
    #[serde(deserialize_with = "rules::short_or_long")]
    #[schemars(with = "BTreeMap<RuleId, rules::ShortOrLong>", skip_serializing)]
    pub rules: BTreeMap<RuleId, RuleSettings>,
    /// The usual team rules, one line each. Loading moves them to `team_rules`.
    pub presets: presets::Presets,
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

    /// Whether a loss that has a whole copy passes with a note.
    pub fn recoverable_passes(&self) -> bool {
        let rule = self.rules.get(&RuleId::DestructiveShell);
        rule.is_some_and(|rule| rule.recoverable == Some(Level::Note))
    }

    /// A sentence for a stop by `rule`, if the project's file loosens that rule and isn't trusted.
    pub fn awaited_trust(&self, rule: RuleId) -> Option<String> {
        self.untrusted.contains(&format!("rules.{rule}")).then(|| {
            format!("{PROJECT_FILE} has an exception or a lower level for {rule}, which applies only after the user runs `gateward trust`.")
        })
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
