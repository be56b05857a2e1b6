//! The `[rules]` table: a level and exceptions for each built-in rule.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use gateward_model::{Decision, Host, RuleId, deserialize_in_any_case};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::value::MapAccessDeserializer;
use serde::de::{self, IntoDeserializer, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use strum::{Display, EnumString, VariantNames};

use super::{CommandPattern, PathPattern};

/// What a rule's findings lead to.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    JsonSchema,
    Display,
    EnumString,
    VariantNames,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Level {
    Off,
    Note,
    Ask,
    Deny,
}

deserialize_in_any_case!(Level);

impl From<Level> for Decision {
    fn from(level: Level) -> Self {
        match level {
            Level::Off => Self::Allow,
            Level::Note => Self::Note,
            Level::Ask => Self::Ask,
            Level::Deny => Self::Deny,
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RuleSettings {
    /// Unset, each finding has the verdict that the rule gives it.
    pub level: Option<Level>,
    /// The level on single hosts, which wins over `level`.
    pub hosts: BTreeMap<Host, Level>,
    /// Paths that the rule leaves alone.
    pub except_paths: Vec<PathPattern>,
    /// Commands that the rule leaves alone. Each is matched against one step of a command line.
    pub except_commands: Vec<CommandPattern>,
}

/// Whether a project needs the user's trust to loosen this rule.
pub fn guards_the_machine(rule: RuleId) -> bool {
    matches!(
        rule,
        RuleId::DestructiveShell | RuleId::Secrets | RuleId::RemoteCode | RuleId::SelfProtection
    )
}

impl RuleSettings {
    pub fn level_on(&self, host: Host) -> Option<Level> {
        self.hosts.get(&host).copied().or(self.level)
    }

    /// Lays a project's settings over the user's. Exceptions add up.
    pub(super) fn overlay(&mut self, project: Self) {
        self.level = project.level.or(self.level);
        self.hosts.extend(project.hosts);
        self.except_paths.extend(project.except_paths);
        self.except_commands.extend(project.except_commands);
    }

    /// Takes back whatever is looser than `baseline`.
    pub(super) fn restrict_to(&mut self, baseline: &Self) {
        // A rule with no level may deny, so only `deny` is surely no looser.
        let looser = |level: Level, than: Option<Level>| level < than.unwrap_or(Level::Deny);
        let mut restricted = baseline.clone();
        restricted.level = self
            .level
            .filter(|&level| !looser(level, baseline.level))
            .or(baseline.level);
        restricted.hosts.extend(
            self.hosts
                .iter()
                .filter(|&(&host, &level)| !looser(level, baseline.level_on(host))),
        );
        *self = restricted;
    }
}

/// `codex-7 = "ask"` is short for a table with only a level.
pub(super) struct ShortOrLong(RuleSettings);

pub(super) fn short_or_long<'de, D: Deserializer<'de>>(
    from: D,
) -> Result<BTreeMap<RuleId, RuleSettings>, D::Error> {
    let rules = BTreeMap::<RuleId, ShortOrLong>::deserialize(from)?;
    Ok(rules
        .into_iter()
        .map(|(rule, ShortOrLong(settings))| (rule, settings))
        .collect())
}

// An untagged enum would lose the line and the key of an error.
impl<'de> Deserialize<'de> for ShortOrLong {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(Self(RuleSettings::default()))
    }
}

impl<'de> Visitor<'de> for ShortOrLong {
    type Value = Self;

    fn expecting(&self, to: &mut fmt::Formatter) -> fmt::Result {
        to.write_str(r#""off", "note", "ask", "deny" or a table"#)
    }

    fn visit_str<E: de::Error>(self, level: &str) -> Result<Self, E> {
        Ok(Self(RuleSettings {
            level: Some(Level::deserialize(level.into_deserializer())?),
            ..self.0
        }))
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Self, A::Error> {
        RuleSettings::deserialize(MapAccessDeserializer::new(table)).map(Self)
    }
}

impl JsonSchema for ShortOrLong {
    fn schema_name() -> Cow<'static, str> {
        "Rule".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({"anyOf": [generator.subschema_for::<Level>(), generator.subschema_for::<RuleSettings>()]})
    }
}
