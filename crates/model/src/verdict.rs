use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

use crate::Finding;

/// The gate's answer, from the mildest to the strictest.
#[derive(
    Debug,
    Clone,
    Copy,
    Default,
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
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Decision {
    #[default]
    Allow,
    Note,
    Ask,
    Deny,
}

impl Decision {
    pub fn stops(self) -> bool {
        self >= Self::Ask
    }
}

/// A finding with what it means for the call.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ruling {
    pub decision: Decision,
    #[serde(flatten)]
    pub finding: Finding,
}

/// The gate's whole answer to one event.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Verdict {
    /// Never `Ask` for an event that can't ask, and never `Note` for one that can't carry a note. At the end of a turn
    /// or of a subagent, `Deny` sends the agent back.
    pub decision: Decision,
    /// What `why`, `approve` and `undo` know the call by.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// The text for the agent or the user. Empty only for an allow.
    pub message: String,
    pub rulings: Vec<Ruling>,
    /// A line for the user, beside what the agent gets.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub for_user: String,
    /// What must leave the tool's output before the model sees it.
    #[serde(skip)]
    pub redactions: Vec<Redaction>,
}

/// A secret in a tool's output, and what the model gets in its place.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Redaction {
    pub secret: String,
    pub placeholder: String,
}
