//! The shapes that replies take.

use std::time::Duration;

use gateward_model::Decision;

use super::Moment;

/// What the hook process gives back.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Reply {
    pub stdout: String,
    pub stderr: String,
    pub exit_code: u8,
    /// How long to stay alive after writing, for a host that can lose the output of a quick process.
    pub linger: Duration,
}

/// A note, an ask or a deny that the event can carry.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Say<'a> {
    pub decision: Decision,
    pub moment: Moment,
    pub text: &'a str,
}

impl Say<'_> {
    /// The text as a JSON string.
    pub fn quoted(&self) -> String {
        serde_json::to_string(self.text).unwrap_or_default()
    }

    /// Context in Claude Code's shape, which names the event that it answers.
    pub fn nested_context(&self, event: &str) -> Reply {
        let context = self.quoted();
        Reply::json(format!(
            r#"{{"hookSpecificOutput":{{"hookEventName":"{event}","additionalContext":{context}}}}}"#
        ))
    }

    pub fn decision_and_reason(&self, decision: &str) -> Reply {
        Reply::json(format!(
            r#"{{"decision":"{decision}","reason":{}}}"#,
            self.quoted()
        ))
    }
}

impl Reply {
    pub(crate) fn json(stdout: String) -> Self {
        Self {
            stdout,
            ..Self::default()
        }
    }

    /// Adds exit code 2, which blocks only together with a reason on standard error.
    pub(crate) fn blocking(self, why: &str) -> Self {
        Self {
            stderr: why.into(),
            exit_code: 2,
            ..self
        }
    }
}
