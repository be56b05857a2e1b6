//! The `[log]` and `[store]` tables: how much Gateward keeps.

use schemars::JsonSchema;
use serde::Deserialize;

/// The record of verdicts.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct LogSettings {
    /// The oldest entries go when the log passes this size.
    pub max_megabytes: u32,
}

impl Default for LogSettings {
    fn default() -> Self {
        Self { max_megabytes: 320 }
    }
}

impl LogSettings {
    pub fn max_bytes(&self) -> u64 {
        u64::from(self.max_megabytes.max(1)) << 20
    }
}

/// Kept copies and checkpoints.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct StoreSettings {
    /// Past this size the oldest checkpoints go, and then the oldest rescue copies.
    pub max_megabytes: u32,
    /// The most that one call's copy may hold. A call that would destroy more is asked about.
    pub max_copy_megabytes: u32,
    /// Copies, and the state of conversations, go after this many days.
    pub max_days: u16,
}

impl Default for StoreSettings {
    fn default() -> Self {
        Self {
            max_megabytes: 2048,
            max_copy_megabytes: 256,
            max_days: 30,
        }
    }
}

impl StoreSettings {
    /// All projects share the store, so an untrusted one can only ask about smaller losses.
    pub fn restrict_to(&mut self, baseline: &Self) {
        *self = Self {
            max_copy_megabytes: self.max_copy_megabytes.min(baseline.max_copy_megabytes),
            ..*baseline
        };
    }

    pub fn max_bytes(&self) -> u64 {
        u64::from(self.max_megabytes) << 20
    }

    pub fn max_copy_bytes(&self) -> u64 {
        (u64::from(self.max_copy_megabytes) << 20).min(self.max_bytes() / 2)
    }
}
