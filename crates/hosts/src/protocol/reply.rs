//! The shapes that replies take.

use std::time::Duration;

use gateward_model::Decision;

use super::{Moment, fields, output};

/// What the hook process gives back.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Reply {
    pub stdout: String,
    pub stderr: String,
    pub exit_code: u8,
    /// How long to stay alive after writing, for a host that can lose the output of a quick process.
    pub linger: Duration,
}

/// Opens a send-back on the hosts that deliver it as a prompt, so that it isn't taken for the user's.
pub(crate) const SENT_BACK: &str = "[Gateward] ";

/// The parts of a verdict that the event can carry.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Say<'a> {
    /// At the end of a turn or of a subagent, a deny sends the agent back.
    pub decision: Decision,
    pub moment: Moment,
    /// For the agent. Empty with an allow.
    pub text: &'a str,
    pub for_user: &'a str,
    /// The tool's result as JSON, where secrets had to leave it.
    pub result: Option<&'a str>,
    /// The id with which the user can approve a stopped call.
    pub approval: Option<&'a str>,
}

impl Say<'_> {
    /// No objection, and nothing to add.
    pub fn nothing(moment: Moment) -> Self {
        Self {
            decision: Decision::Allow,
            moment,
            text: "",
            for_user: "",
            result: None,
            approval: None,
        }
    }

    /// Whether a call is denied or asked about.
    pub fn stops(&self) -> bool {
        self.decision.stops() && self.moment == Moment::BeforeTool
    }

    pub fn sends_back(&self) -> bool {
        self.decision.stops() && self.moment != Moment::BeforeTool
    }

    /// The text, if it is a note.
    pub fn note(&self) -> &str {
        if self.decision == Decision::Note {
            self.text
        } else {
            ""
        }
    }

    /// The text, for a host that gives it to the agent as the next prompt.
    pub fn as_prompt(&self) -> String {
        format!("{SENT_BACK}{}", self.text)
    }

    /// The result as plain text, for a host that can only block a result and give a reason in its place.
    pub fn result_as_reason(&self) -> Option<String> {
        let output = output::text_of(self.result?);
        Some(format!(
            "The tool did run. Gateward replaced the secrets in its output, which follows.\n{output}"
        ))
    }
}

/// A JSON object as text. It leaves out what is empty, and is cheap enough to make before every call.
#[derive(Debug, Default)]
pub(crate) struct Object(String);

impl Object {
    pub fn decision(decision: &str, reason: &str) -> Self {
        Self::default()
            .text("decision", decision)
            .text("reason", reason)
    }

    pub fn text(self, key: &str, text: &str) -> Self {
        if text.is_empty() {
            return self;
        }
        self.json(key, Some(&fields::quoted(text)))
    }

    pub fn json(mut self, key: &str, json: Option<&str>) -> Self {
        if let Some(json) = json {
            let opening = if self.0.is_empty() { "{\"" } else { ",\"" };
            self.0.extend([opening, key, "\":", json]);
        }
        self
    }

    pub fn object(self, key: &str, inner: Self) -> Self {
        self.json(key, inner.close().as_deref())
    }

    /// Adds the part that Claude Code and its imitators nest, which names the event that it answers.
    pub fn specific(self, event: &str, inner: Self) -> Self {
        if inner.0.is_empty() {
            return self;
        }
        self.object("hookSpecificOutput", inner.text("hookEventName", event))
    }

    pub fn close(self) -> Option<String> {
        (!self.0.is_empty()).then(|| self.0 + "}")
    }
}

impl From<Object> for Reply {
    fn from(object: Object) -> Self {
        Self {
            stdout: object.close().unwrap_or_default(),
            ..Self::default()
        }
    }
}

impl Reply {
    /// Adds exit code 2, which blocks only together with a reason on standard error.
    pub(crate) fn blocking(self, why: &str) -> Self {
        Self {
            stderr: why.into(),
            exit_code: 2,
            ..self
        }
    }
}
