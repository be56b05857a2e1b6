use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

/// A built-in rule.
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
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum RuleId {
    #[serde(rename = "codex-70")]
    #[strum(serialize = "codex-70")]
    StaleCheckout,
    #[serde(rename = "codex-69")]
    #[strum(serialize = "codex-69")]
    NewSurface,
    #[serde(rename = "codex-11")]
    #[strum(serialize = "codex-11")]
    TypeEscape,
    #[serde(rename = "codex-29")]
    #[strum(serialize = "codex-29")]
    DynamicCode,
    DestructiveShell,
    Secrets,
    RemoteCode,
    SkippedHooks,
    SelfProtection,
    Synthesis,
    PendingDelegations,
    SpawnPlan,
    #[serde(rename = "codex-2")]
    #[strum(serialize = "codex-2")]
    Placeholder,
    #[serde(rename = "codex-7")]
    #[strum(serialize = "codex-7")]
    SwallowedError,
    Lens,
    Repertoire,
    Finish,
}

impl RuleId {
    pub const ALL: &[Self] = Self::VARIANTS;

    /// What the rule is about, where its id doesn't say so.
    pub fn topic(self) -> Option<&'static str> {
        match self {
            Self::StaleCheckout => Some("editing a checkout that is behind its upstream"),
            Self::NewSurface => Some("adding skills, handlers and MCP servers"),
            Self::TypeEscape => Some("getting round the type checker"),
            Self::DynamicCode => Some("running text as code"),
            Self::Placeholder => Some("placeholder code"),
            Self::SwallowedError => Some("swallowed errors"),
            Self::Synthesis => Some("pausing for a review in long work"),
            Self::Lens => Some("keeping searches to one area"),
            Self::Repertoire => Some("the team's lessons"),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        self.into()
    }
}
