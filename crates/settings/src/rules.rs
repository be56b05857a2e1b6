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
    Default,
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
    #[default]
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
    /// Only for `destructive-shell`. With `note`, a loss that has a whole copy passes with a note.
    pub recoverable: Option<Level>,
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

    /// Lays a later file's settings over these. Exceptions add up.
    pub(super) fn overlay(&mut self, later: Self) {
        fn add<T: PartialEq>(list: &mut Vec<T>, more: Vec<T>) {
            for item in more {
                if !list.contains(&item) {
                    list.push(item);
                }
            }
        }
        self.level = later.level.or(self.level);
        self.recoverable = later.recoverable.or(self.recoverable);
        self.hosts.extend(later.hosts);
        add(&mut self.except_paths, later.except_paths);
        add(&mut self.except_commands, later.except_commands);
    }

    /// Takes back whatever is looser than `baseline`. `floor` stands for a level that `baseline` leaves unset.
    pub(super) fn restrict_to(&mut self, baseline: &Self, floor: Level) {
        let is_looser = |level: Level, than: Option<Level>| level < than.unwrap_or(floor);
        if self
            .level
            .is_none_or(|level| is_looser(level, baseline.level))
        {
            self.level = baseline.level;
        }
        self.hosts
            .retain(|&host, &mut level| !is_looser(level, baseline.level_on(host)));
        for (&host, &level) in &baseline.hosts {
            self.hosts.entry(host).or_insert(level);
        }
        // An exception of `**` is as good as `off`.
        let mut levels = baseline
            .hosts
            .values()
            .chain(&baseline.level)
            .chain([&floor]);
        if levels.any(|&level| level >= Level::Ask) {
            self.except_paths
                .retain(|pattern| baseline.except_paths.contains(pattern));
            self.except_commands
                .retain(|pattern| baseline.except_commands.contains(pattern));
        }
        if self.recoverable == Some(Level::Note) {
            self.recoverable = baseline.recoverable;
        }
    }

    /// What is wrong with these settings for the rule `id`.
    pub(super) fn flaw(&self, id: RuleId) -> Option<&'static str> {
        match self.recoverable? {
            _ if id != RuleId::DestructiveShell => {
                Some("has `recoverable`, which only destructive-shell takes")
            }
            Level::Note | Level::Ask => None,
            Level::Off | Level::Deny => Some("needs \"note\" or \"ask\" as `recoverable`"),
        }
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
