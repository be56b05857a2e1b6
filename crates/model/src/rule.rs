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

    pub fn name(self) -> &'static str {
        self.into()
    }
}
