//! Dynamo's wire format, from both ends: asking the external judge, and being one.

use std::time::Duration;

use gateward_settings::vote::VoteSettings;
use serde::Deserialize;
use serde_json::{Value, json};

use super::http::Endpoint;
use super::variable;
use crate::ballot::{Ballot, Decision, Severity, Vote};
use crate::error::{Result, VoteError};
use crate::proposal::{Kind, Proposal};

pub const ROUTE: &str = "/call_connected_tool";
const VOTER: &str = "external-dynamo";
const EVALUATE: &str = "evaluate_governance";
const SOLAR: &str = "govern_with_solar";

/// The key that the client sends and the server demands.
pub fn key() -> Option<String> {
    variable("GOVERNANCE_API_KEY")
}

#[derive(Debug, Clone)]
pub(crate) struct Dynamo(Endpoint);

impl Dynamo {
    /// None for a local vote. The caller's word comes first, then `XRAY_LOCAL_MODE`, then the settings.
    pub fn if_required(required: Option<bool>, settings: &VoteSettings) -> Result<Option<Self>> {
        let is_off =
            |mode: String| matches!(mode.to_lowercase().as_str(), "0" | "false" | "no" | "off");
        if !required
            .or(variable("XRAY_LOCAL_MODE").map(is_off))
            .unwrap_or(!settings.local)
        {
            return Ok(None);
        }
        let base = settings
            .dynamo_url
            .clone()
            .or_else(|| variable("GOVERNANCE_ENDPOINT"));
        let base = base.ok_or_else(|| VoteError::Dynamo("no address is set for it".into()))?;
        Ok(Some(Self(Endpoint {
            url: format!(
                "{}{ROUTE}",
                base.trim_end_matches('/').trim_end_matches(ROUTE)
            ),
            headers: key()
                .map(|key| ("x-api-key".into(), key))
                .into_iter()
                .collect(),
            timeout: Duration::from_millis(settings.dynamo_timeout_ms),
            waits_out_rate_limits: false,
        })))
    }

    /// `text` and `diff` have their secrets masked.
    pub fn vote(&self, id: &str, kind: Kind, text: &str, diff: &str) -> Result<Vote> {
        let evaluates = matches!(kind, Kind::Fix | Kind::Guard);
        let request = if evaluates {
            let params = json!({"proposalId": id, "proposalText": text, "codeDiff": diff, "agentReviews": [], "historicalSignalIds": []});
            json!({"tool_name": EVALUATE, "params": params})
        } else {
            // This tool has no field for a diff.
            let proposal = if diff.is_empty() {
                text.to_owned()
            } else {
                format!("{text}\n\n```diff\n{diff}```")
            };
            json!({"tool_name": SOLAR, "params": {"proposal": proposal, "baseVoteWeight": 1.0}})
        };
        let reply = self.0.post(&request).map_err(VoteError::Dynamo)?;
        read_vote(&reply["result"], evaluates)
            .map_err(|field| VoteError::Dynamo(format!("its reply has no valid `{field}`")))
    }
}

/// The error names the field at fault.
fn read_vote(result: &Value, evaluates: bool) -> std::result::Result<Vote, &'static str> {
    type Field = (&'static str, fn(&Value) -> bool);
    let required: &[Field] = if evaluates {
        &[
            ("recommendation", Value::is_string),
            ("confidence", Value::is_number),
            ("voteWeight", Value::is_number),
        ]
    } else {
        &[
            ("finalRecommendation", Value::is_string),
            ("adjustedVoteWeight", Value::is_number),
            ("solarContext", Value::is_object),
        ]
    };
    if let Some((name, _)) = required
        .iter()
        .find(|(name, is_valid)| !is_valid(&result[name]))
    {
        return Err(name);
    }
    let confidence = result["confidence"].as_f64().unwrap_or(0.75);
    if !(0.0..=1.0).contains(&confidence) {
        return Err("confidence");
    }
    let decision = match result["recommendation"].as_str() {
        Some("PASS") => Decision::Approve,
        Some("REJECT") => Decision::Reject,
        _ => Decision::NeedsRevision,
    };
    let given = ["reasons", "reason", "reasoning", "finalRecommendation"].map(|name| &result[name]);
    let reasoning = match given.into_iter().find(|reasons| !reasons.is_null()) {
        Some(Value::Array(reasons)) => reasons
            .iter()
            .filter_map(Value::as_str)
            .collect::<Vec<_>>()
            .join("\n"),
        reason => reason
            .and_then(Value::as_str)
            .unwrap_or("It gave no reason.")
            .to_owned(),
    };
    Ok(Vote::new(VOTER, decision, confidence, reasoning))
}

/// A request to a server that plays Dynamo.
#[derive(Debug, Deserialize)]
#[serde(
    tag = "tool_name",
    content = "params",
    rename_all = "snake_case",
    rename_all_fields = "camelCase"
)]
pub enum Call {
    EvaluateGovernance {
        proposal_id: String,
        proposal_text: String,
        code_diff: Option<String>,
    },
    GovernWithSolar {
        proposal: String,
    },
}

impl Call {
    pub fn parse(body: &[u8]) -> Result<Self> {
        serde_json::from_slice(body)
            .map_err(|error| VoteError::Input(format!("the call can't be read: {error}")))
    }

    pub fn proposal(&self) -> Proposal {
        let (id, text, diff) = match self {
            Self::EvaluateGovernance {
                proposal_id,
                proposal_text,
                code_diff,
            } => (proposal_id.as_str(), proposal_text, code_diff.clone()),
            Self::GovernWithSolar { proposal } => ("proposal", proposal, None),
        };
        let (title, description) = text.split_once("\n\n").unwrap_or((text, ""));
        Proposal {
            id: id.into(),
            title: title.into(),
            description: description.into(),
            diff,
            ..Proposal::default()
        }
    }

    pub fn answer(&self, ballot: &Ballot) -> Value {
        let recommendation = match ballot.final_decision {
            Decision::Approve => "PASS",
            Decision::Reject => "REJECT",
            _ => "NEEDS_REVISION",
        };
        let blocking = ballot
            .findings()
            .filter(|(_, found)| found.severity > Severity::Advice);
        let reasons = blocking.map(|(_, found)| {
            format!(
                "{}: {} {}",
                crate::render::place(found),
                found.finding.reason,
                found.finding.fix
            )
        });
        let reasons: Vec<_> = std::iter::once(ballot.reasoning_summary.clone())
            .chain(reasons)
            .collect();
        let mut result = json!({"recommendation": recommendation, "confidence": ballot.average_confidence, "reasons": reasons});
        let more = match self {
            Self::EvaluateGovernance { proposal_id, .. } => {
                json!({"proposalId": proposal_id, "voteWeight": 1.0})
            }
            // The format demands these fields. Their values are the ones that adjust nothing.
            Self::GovernWithSolar { .. } => json!({
                "originalRecommendation": recommendation,
                "finalRecommendation": recommendation,
                "adjustedVoteWeight": 1.0,
                "confidenceAdjustment": 0.0,
                "solarContext": {
                    "solarActivityLevel": "quiet",
                    "solarActivityModifier": 0.0,
                    "recommendation": "Space weather plays no part in this vote.",
                    "solarIsotopicResonance": 0.5,
                },
            }),
        };
        more.as_object()
            .into_iter()
            .flatten()
            .for_each(|(name, value)| result[name] = value.clone());
        json!({"result": result})
    }
}
