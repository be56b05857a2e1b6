use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// One thing that a rule of the gate or a reviewer of the vote objects to.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    /// A built-in rule's id, a team rule's name or a reviewer's check.
    pub rule: String,
    /// The part of the call or the code at fault.
    pub quote: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub location: Option<Location>,
    /// The facts, in whole sentences.
    pub reason: String,
    /// The safe way to the same end, in whole sentences.
    pub fix: String,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Location {
    pub path: PathBuf,
    /// Counted from 1.
    pub line: u32,
}

impl Finding {
    pub fn new(
        rule: impl ToString,
        quote: &str,
        reason: impl Into<String>,
        fix: impl Into<String>,
    ) -> Self {
        Self {
            rule: rule.to_string(),
            quote: quote.into(),
            location: None,
            reason: reason.into(),
            fix: fix.into(),
        }
    }

    #[must_use]
    pub fn at(self, path: impl Into<PathBuf>, line: u32) -> Self {
        Self {
            location: Some(Location {
                path: path.into(),
                line,
            }),
            ..self
        }
    }
}
