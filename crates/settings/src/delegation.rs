//! The `[delegation]` table: temperament, plans, synthesis.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use gateward_model::{Host, deserialize_in_any_case};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{EnumString, VariantNames};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct DelegationSettings {
    /// The temperament of every host. Unset, it is guided for Hermes, OpenCode, OpenClaw and unknown hosts, and
    /// frontier for the others.
    pub temperament: Option<Temperament>,
    /// The temperament of single hosts, which wins over `temperament`.
    pub hosts: BTreeMap<Host, Temperament>,
    /// Work whose complexity (0 to 100) is above this gets research and verification phases.
    pub phased_above: u8,
    /// A plan goes stale after this many hours without progress.
    pub plan_stale_hours: NonZeroU32,
    /// A pending delegation expires after this many hours.
    pub pending_hours: NonZeroU32,
    /// Whether a full ceremony has synthesis checkpoints.
    pub synthesis: bool,
    /// How many calls that change something lie between two synthesis checkpoints.
    pub synthesis_every: NonZeroU32,
}

/// How much process the gate enforces, from the least to the most.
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
    EnumString,
    VariantNames,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Temperament {
    /// Lite ceremony: a spawn with no plan gets one note.
    Frontier,
    /// Full ceremony: a spawn with no plan is denied.
    Guided,
    /// Guided, and every ask is a deny, Codex 11 takes every suppression and Codex 69 can't be switched off.
    Strict,
}

deserialize_in_any_case!(Temperament);

impl Temperament {
    pub fn is_full_ceremony(self) -> bool {
        self >= Self::Guided
    }

    pub fn is_strict(self) -> bool {
        self == Self::Strict
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Frontier => "frontier",
            Self::Guided => "guided",
            Self::Strict => "strict",
        }
    }

    fn default_for(host: Host) -> Self {
        match host {
            Host::Claude
            | Host::Codex
            | Host::Cursor
            | Host::Grok
            | Host::Gemini
            | Host::Copilot
            | Host::Pi
            | Host::Cline
            | Host::Qwen
            | Host::Kilo
            | Host::Droid => Self::Frontier,
            Host::Opencode | Host::Hermes | Host::Openclaw | Host::Generic => Self::Guided,
        }
    }
}

impl Default for DelegationSettings {
    fn default() -> Self {
        Self {
            temperament: None,
            hosts: BTreeMap::new(),
            phased_above: 25,
            plan_stale_hours: const { NonZeroU32::new(8).unwrap() },
            pending_hours: const { NonZeroU32::new(4).unwrap() },
            synthesis: false,
            synthesis_every: const { NonZeroU32::new(12).unwrap() },
        }
    }
}

impl DelegationSettings {
    pub fn temperament(&self, host: Host) -> Temperament {
        self.chosen(host).unwrap_or(Temperament::default_for(host))
    }

    /// Takes from `baseline` whatever a project's file may not change until the user trusts it: a temperament that
    /// the user chose can only rise.
    pub fn restrict_to(&mut self, baseline: &Self) {
        for &host in Host::ALL {
            if let Some(floor) = baseline
                .chosen(host)
                .filter(|&floor| self.temperament(host) < floor)
            {
                self.hosts.insert(host, floor);
            }
        }
    }

    fn chosen(&self, host: Host) -> Option<Temperament> {
        self.hosts.get(&host).copied().or(self.temperament)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_untrusted_project_can_raise_the_users_temperament_but_not_lower_it() {
        let user: DelegationSettings =
            toml::from_str("hosts = { claude = 'strict', codex = 'frontier' }").unwrap();
        let mut project: DelegationSettings = toml::from_str("temperament = 'guided'").unwrap();
        project.restrict_to(&user);
        assert_eq!(project.temperament(Host::Claude), Temperament::Strict);
        assert_eq!(project.temperament(Host::Codex), Temperament::Guided);
    }
}
