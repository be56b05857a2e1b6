use std::collections::BTreeSet;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::ballot::{Ballot, Objection, Outcome, Severity};

const NOT_IN_A_PATH: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

/// A SARIF 2.1.0 log.
pub fn sarif(outcome: &Outcome) -> Value {
    let findings = || outcome.results.iter().flat_map(Ballot::findings);
    let rules: BTreeSet<_> = findings().map(|(_, found)| &found.finding.rule).collect();
    let votes = outcome.results.iter().flat_map(|ballot| &ballot.votes);
    let failures = votes
        .filter(|vote| vote.failed)
        .map(|vote| json!({"level": "warning", "message": message(&format!("{}: {}", vote.server, vote.reasoning))}));
    json!({
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "Gateward",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": rules.iter().map(|id| json!({"id": id})).collect::<Vec<_>>(),
            }},
            "invocations": [{"executionSuccessful": true, "toolExecutionNotifications": failures.collect::<Vec<_>>()}],
            "results": findings().map(|(reviewer, found)| result(reviewer, found)).collect::<Vec<_>>(),
            "properties": {"decision": outcome.overall_decision},
        }],
    })
}

/// In SARIF, square brackets make a link.
fn message(text: &str) -> Value {
    json!({"text": text.trim().replace('[', "\\[").replace(']', "\\]")})
}

fn result(reviewer: &str, found: &Objection) -> Value {
    let finding = &found.finding;
    let level = match found.severity {
        Severity::Advice => "note",
        Severity::NeedsRevision => "warning",
        Severity::Reject => "error",
    };
    // GitHub refuses a result with no place, so one about the whole change is put at the project's root.
    let (path, line) = match &finding.location {
        Some(at) => (at.path.to_string_lossy(), at.line.max(1)),
        None => (".".into(), 1),
    };
    let uri = utf8_percent_encode(&path, NOT_IN_A_PATH).to_string();
    let place = json!({"artifactLocation": {"uri": uri}, "region": {"startLine": line}});
    json!({
        "ruleId": finding.rule,
        "level": level,
        "message": message(&format!("{} {}", finding.reason, finding.fix)),
        "locations": [{"physicalLocation": place}],
        "properties": {"reviewer": reviewer, "removedLine": found.removed},
    })
}
