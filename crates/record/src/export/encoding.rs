//! Log entries as an `ExportLogsServiceRequest`.
//!
//! Fields are listed one by one, so that a new one in the log never leaves the machine unasked. The fingerprint stays
//! behind: it is a hash of the unmasked call, against which a weak password could be guessed.

use std::collections::BTreeMap;

use gateward_journal::log::{Entry, EntryKind};
use gateward_model::Decision;
use gateward_model::mask::mask;
use serde_json::{Value, json};

pub fn request(resource: &BTreeMap<String, String>, entries: &[Entry]) -> Value {
    let attributes: Vec<Value> = resource
        .iter()
        .map(|(key, value)| attribute(key, json!({"stringValue": value})))
        .collect();
    json!({"resourceLogs": [{
        "resource": {"attributes": attributes},
        "scopeLogs": [{
            "scope": {"name": "gateward", "version": env!("CARGO_PKG_VERSION")},
            "logRecords": entries.iter().map(record).collect::<Vec<_>>(),
        }],
    }]})
}

fn record(entry: &Entry) -> Value {
    let (severity, severity_text) = match entry.decision {
        Decision::Allow | Decision::Note => (9, "INFO"),
        Decision::Ask => (13, "WARN"),
        Decision::Deny => (14, "WARN2"),
    };
    let findings = || entry.rulings.iter().map(|ruling| &ruling.finding);
    let attributes = [
        ("gateward.decision", Some(text(&entry.decision.to_string()))),
        ("gateward.host", Some(text(&entry.host.to_string()))),
        (
            "gateward.project",
            Some(text(&entry.project.to_string_lossy())),
        ),
        ("gen_ai.conversation.id", Some(text(&entry.conversation))),
        ("gen_ai.tool.name", Some(text(&entry.tool))),
        ("gen_ai.tool.call.id", entry.call.as_deref().map(text)),
        ("gateward.id", entry.id.as_deref().map(text)),
        (
            "gateward.rules",
            list(findings().map(|finding| &finding.rule)),
        ),
        (
            "gateward.reasons",
            list(findings().map(|finding| &finding.reason)),
        ),
        ("gateward.kept", entry.kept.as_deref().map(text)),
        (
            "gateward.approved",
            entry.approved.then(|| json!({"boolValue": true})),
        ),
    ];
    let attributes: Vec<Value> = attributes
        .into_iter()
        .filter_map(|(key, value)| Some(attribute(key, value?)))
        .collect();
    json!({
        "timeUnixNano": entry.time.as_nanosecond().to_string(),
        "eventName": match entry.kind {
            EntryKind::Call => "gateward.verdict",
            EntryKind::Approval => "gateward.approval",
            EntryKind::Loss => "gateward.loss",
        },
        "severityNumber": severity,
        "severityText": severity_text,
        "body": text(&entry.summary),
        "attributes": attributes,
    })
}

fn attribute(key: &str, value: Value) -> Value {
    json!({"key": key, "value": value})
}

/// Masked again, since this version may know kinds of secret that the one which wrote the entry didn't.
fn text(value: &str) -> Value {
    json!({"stringValue": mask(value)})
}

fn list<'a>(texts: impl Iterator<Item = &'a String>) -> Option<Value> {
    let values: Vec<Value> = texts.map(|value| text(value)).collect();
    (!values.is_empty()).then(|| json!({"arrayValue": {"values": values}}))
}
