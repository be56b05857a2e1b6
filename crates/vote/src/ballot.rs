//! Votes, and how they merge. The JSON is 0xray's response, with findings added.

use std::fmt;

use gateward_model::Finding;
use gateward_model::text::{counted, some_of};
use serde::{Deserialize, Serialize};

use crate::change::FileChange;
use crate::security::Weight;

/// A vote or a finding that is less sure than this is advice.
pub(crate) const CONFIDENT: f64 = 0.5;

/// From the mildest to the strictest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    Abstain,
    Approve,
    NeedsRevision,
    Reject,
}

impl Decision {
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Approve => 0,
            Self::Reject => 1,
            Self::Abstain | Self::NeedsRevision => 3,
        }
    }
}

impl fmt::Display for Decision {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Advice,
    NeedsRevision,
    Reject,
}

impl Severity {
    pub(crate) fn blocking_if(sure: bool) -> Self {
        if sure {
            Self::NeedsRevision
        } else {
            Self::Advice
        }
    }
}

impl From<Weight> for Severity {
    fn from(weight: Weight) -> Self {
        match weight {
            Weight::Doubtful => Self::Advice,
            Weight::NeedsRevision => Self::NeedsRevision,
            Weight::Reject => Self::Reject,
        }
    }
}

/// A finding with what it means for the change.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Objection {
    pub severity: Severity,
    #[serde(flatten)]
    pub finding: Finding,
    /// The line is one that the change takes out, numbered as it was before.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub removed: bool,
    /// The number of the first line shown and the lines around the finding, with secrets masked.
    #[serde(skip)]
    pub(crate) frame: Option<(u32, Vec<String>)>,
}

impl Objection {
    pub(crate) fn new(severity: Severity, finding: Finding) -> Self {
        Self {
            severity,
            finding,
            removed: false,
            frame: None,
        }
    }

    /// Whether the settings keep this from blocking. Those under review can't excuse their own loosening.
    pub(crate) fn is_advisory_in(&self, settings: &gateward_settings::Settings) -> bool {
        let is_in_settings = self
            .finding
            .location
            .as_ref()
            .is_some_and(|at| at.path.ends_with("gateward.toml"));
        settings.vote.advisory.contains(&self.finding.rule) && !is_in_settings
    }

    pub(crate) fn on_removed_line(severity: Severity, finding: Finding) -> Self {
        Self {
            removed: true,
            ..Self::new(severity, finding)
        }
    }
}

/// A kind of finding, with the advice that goes with it.
pub(crate) struct Check {
    pub id: &'static str,
    pub fix: &'static str,
}

impl Check {
    /// A finding on a line of the file as the change leaves it. It blocks if it is `sure`, and else is advice.
    pub fn at(
        &self,
        file: &FileChange,
        line: u32,
        sure: bool,
        reason: impl Into<String>,
    ) -> Objection {
        let finding = self.finding(&file.after, line, reason.into());
        Objection::new(Severity::blocking_if(sure), finding.at(&file.path, line))
    }

    /// The same for a line that the change takes out.
    pub fn at_removed(
        &self,
        file: &FileChange,
        line: u32,
        sure: bool,
        reason: impl Into<String>,
    ) -> Objection {
        let finding = self.finding(&file.before, line, reason.into());
        Objection::on_removed_line(Severity::blocking_if(sure), finding.at(&file.path, line))
    }

    fn finding(&self, text: &str, line: u32, reason: String) -> Finding {
        let quote = text.lines().nth((line as usize).saturating_sub(1));
        Finding::new(self.id, quote.unwrap_or_default().trim(), reason, self.fix)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Vote {
    /// Who votes.
    pub server: String,
    pub decision: Decision,
    pub confidence: f64,
    pub reasoning: String,
    pub findings: Vec<Objection>,
    /// A model failed, so it has not read all of the change.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub failed: bool,
    /// The files in a language that this reviewer doesn't read.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unread: Vec<String>,
}

impl Vote {
    pub(crate) fn new(
        server: &str,
        decision: Decision,
        confidence: f64,
        reasoning: impl Into<String>,
    ) -> Self {
        let reasoning = reasoning.into();
        Self {
            server: server.into(),
            decision,
            confidence,
            reasoning,
            findings: Vec::new(),
            failed: false,
            unread: Vec::new(),
        }
    }

    pub(crate) fn abstain(server: &str, why: impl Into<String>) -> Self {
        Self::new(server, Decision::Abstain, 0.0, why)
    }

    /// The vote of one who has read the change and found this.
    pub(crate) fn on(server: &str, mut findings: Vec<Objection>) -> Self {
        findings.sort_by(|one, other| {
            other
                .severity
                .cmp(&one.severity)
                .then_with(|| one.finding.location.cmp(&other.finding.location))
        });
        findings.dedup();
        let (decision, confidence) = match findings.first().map(|worst| worst.severity) {
            Some(Severity::Reject) => (Decision::Reject, 0.95),
            Some(Severity::NeedsRevision) => (Decision::NeedsRevision, 0.85),
            Some(Severity::Advice) => (Decision::Approve, 0.7),
            None => (Decision::Approve, 0.8),
        };
        let blocking = findings
            .iter()
            .filter(|found| found.severity > Severity::Advice)
            .count();
        let reasoning = match (blocking, findings.len() - blocking) {
            (0, 0) => "Found nothing.".to_owned(),
            (0, advice) => format!("{}.", counted(advice, "note")),
            (blocking, 0) => format!("{}.", counted(blocking, "finding")),
            (blocking, advice) => format!(
                "{} and {}.",
                counted(blocking, "finding"),
                counted(advice, "note")
            ),
        };
        Self {
            findings,
            ..Self::new(server, decision, confidence, reasoning)
        }
    }

    /// Says which files the voter did not read. With nothing else read, it can't approve.
    pub(crate) fn without(mut self, unread: Vec<String>, has_read_some: bool) -> Self {
        if unread.is_empty() {
            return self;
        }
        let files = some_of(&unread, 3, ", ");
        self.reasoning = match (has_read_some, self.findings.is_empty()) {
            (false, true) => format!("It doesn't read the language of {files}."),
            _ => format!(
                "{} It doesn't read the language of {files}.",
                self.reasoning
            ),
        };
        self.unread = unread;
        if has_read_some {
            self
        } else {
            self.never_approving()
        }
    }

    /// For a voter who may object but whose word alone passes nothing.
    pub(crate) fn never_approving(self) -> Self {
        match self.decision {
            Decision::Approve => Self {
                decision: Decision::Abstain,
                confidence: 0.0,
                ..self
            },
            _ => self,
        }
    }

    fn counts(&self) -> bool {
        self.decision != Decision::Abstain && self.confidence >= CONFIDENT
    }
}

/// What the reviewers were shown.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Scope {
    pub name: String,
    pub files: usize,
    pub added: usize,
    pub removed: usize,
    /// Each file that was not read, or not whole, with the cause.
    pub unread: Vec<String>,
}

/// The vote on one proposal or change.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Ballot {
    pub proposal_id: String,
    pub final_decision: Decision,
    /// The mean over the votes that count.
    pub average_confidence: f64,
    pub reasoning_summary: String,
    pub change: Scope,
    pub votes: Vec<Vote>,
}

impl Ballot {
    /// The reviewers look at different things, so the worst confident vote wins.
    pub(crate) fn merge(proposal_id: String, change: Scope, votes: Vec<Vote>) -> Self {
        let counting = || votes.iter().filter(|vote| vote.counts());
        let worst = counting().map(|vote| vote.decision).max();
        let deciders: Vec<_> = counting()
            .filter(|vote| Some(vote.decision) == worst)
            .map(|vote| &*vote.server)
            .collect();
        let reasoning_summary = match worst {
            None => "Nobody could judge it, and that is no approval.".to_owned(),
            Some(Decision::Reject) => format!("Rejected by {}.", deciders.join(", ")),
            Some(Decision::NeedsRevision) => {
                format!("Revision asked for by {}.", deciders.join(", "))
            }
            Some(_) => format!("Approved by {}.", deciders.join(", ")),
        };
        let total = counting().fold(0.0, |sum, vote| sum + vote.confidence);
        let average_confidence = (100.0 * total / counting().count().max(1) as f64).round() / 100.0;
        let final_decision = worst.unwrap_or(Decision::NeedsRevision);
        Self {
            proposal_id,
            final_decision,
            average_confidence,
            reasoning_summary,
            change,
            votes,
        }
    }

    /// Each finding with the name of the one who found it.
    pub fn findings(&self) -> impl Iterator<Item = (&str, &Objection)> {
        self.votes.iter().flat_map(|vote| {
            vote.findings
                .iter()
                .map(|found| (vote.server.as_str(), found))
        })
    }
}

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Outcome {
    /// The worst of the results.
    pub overall_decision: Decision,
    pub summary: Summary,
    pub results: Vec<Ballot>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    pub total: usize,
    pub approved: usize,
    pub needs_revision: usize,
    pub rejected: usize,
}

impl Outcome {
    pub(crate) fn of(results: Vec<Ballot>) -> Self {
        let decisions = || results.iter().map(|ballot| ballot.final_decision);
        let count = |wanted| decisions().filter(|&decision| decision == wanted).count();
        let summary = Summary {
            total: results.len(),
            approved: count(Decision::Approve),
            needs_revision: count(Decision::NeedsRevision),
            rejected: count(Decision::Reject),
        };
        Self {
            overall_decision: decisions().max().unwrap_or(Decision::NeedsRevision),
            summary,
            results,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Decision::*;
    use super::*;

    fn merged(votes: &[(Decision, f64)]) -> Decision {
        let votes = votes
            .iter()
            .map(|&(decision, confidence)| Vote::new("voter", decision, confidence, ""))
            .collect();
        Ballot::merge(String::new(), Scope::default(), votes).final_decision
    }

    #[test]
    fn the_worst_confident_vote_wins() {
        assert_eq!(
            merged(&[(Approve, 1.0), (Approve, 1.0), (Reject, 0.6)]),
            Reject
        );
        assert_eq!(
            merged(&[(Approve, 0.8), (NeedsRevision, 0.8), (Reject, 0.3)]),
            NeedsRevision
        );
        assert_eq!(
            merged(&[(Approve, 0.8), (Abstain, 0.9), (Abstain, 0.0)]),
            Approve
        );
    }

    #[test]
    fn no_counting_vote_is_no_approval() {
        assert_eq!(merged(&[(Abstain, 0.0), (Abstain, 0.9)]), NeedsRevision);
        assert_eq!(merged(&[(Approve, 0.2)]), NeedsRevision);
        assert_eq!(merged(&[]), NeedsRevision);
    }
}
