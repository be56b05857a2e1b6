//! SARIF from a team's own scanners, cut down to the changed lines.

use std::collections::HashMap;

use gateward_model::Finding;
use percent_encoding::percent_decode_str;
use serde_json::Value;

use crate::ballot::{Objection, Severity};
use crate::change::Change;
use crate::error::{Result, VoteError};

/// A `security-severity` from here up is what GitHub calls critical.
const CRITICAL: f64 = 9.0;

/// The results of one SARIF log.
#[derive(Debug, Clone, Default)]
pub struct Scan(Vec<Reported>);

#[derive(Debug, Clone)]
struct Reported {
    path: String,
    lines: (u32, u32),
    severity: Severity,
    finding: Finding,
}

impl Scan {
    pub fn parse(name: &str, text: &str) -> Result<Self> {
        let invalid =
            |cause: &str| VoteError::Input(format!("{name} is no usable SARIF log: {cause}"));
        let log: Value = serde_json::from_str(text).map_err(|error| invalid(&error.to_string()))?;
        let mut reported = Vec::new();
        for run in log["runs"]
            .as_array()
            .ok_or_else(|| invalid("it has no `runs`"))?
        {
            // A scanner that broke down has not found the code clean.
            if list(&run["invocations"])
                .any(|invocation| invocation["executionSuccessful"] == false)
            {
                return Err(invalid("it says that the scanner failed"));
            }
            let tool = &run["tool"];
            let components = std::iter::once(&tool["driver"]).chain(list(&tool["extensions"]));
            let rules: HashMap<_, _> = components
                .flat_map(|part| list(&part["rules"]))
                .map(|rule| (rule["id"].as_str(), rule))
                .collect();
            for result in list(&run["results"]).filter(|result| stands(result)) {
                let by_index =
                    || tool["driver"]["rules"].get(result["ruleIndex"].as_u64()? as usize);
                let rule = rules
                    .get(&result["ruleId"].as_str())
                    .copied()
                    .or_else(by_index);
                reported.extend(Reported::read(run, rule.unwrap_or(&Value::Null), result));
            }
        }
        Ok(Self(reported))
    }

    pub(crate) fn within<'a>(
        &'a self,
        change: &'a Change,
        root: &'a str,
    ) -> impl Iterator<Item = Objection> + 'a {
        self.0.iter().filter_map(move |reported| {
            let path = reported
                .path
                .strip_prefix(root)
                .map_or(reported.path.as_str(), |inside| {
                    inside.trim_start_matches('/')
                });
            // A scanner in a container knows the project under another root.
            let absolute = if path.starts_with('/') { path } else { "" };
            let mut endings = absolute.match_indices('/').map(|(at, _)| &path[at + 1..]);
            let file = change
                .file(path)
                .or_else(|| endings.find_map(|ending| change.file(ending)))?;
            let (first, last) = reported.lines;
            file.touches(first, last).then(|| {
                Objection::new(
                    reported.severity,
                    reported.finding.clone().at(&file.path, first),
                )
            })
        })
    }
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn stands(result: &Value) -> bool {
    let suppressed = list(&result["suppressions"])
        .any(|by| by["status"].is_null() || by["status"] == "accepted");
    !suppressed
        && result["baselineState"] != "absent"
        && result["kind"].as_str().is_none_or(|kind| kind == "fail")
}

impl Reported {
    fn read(run: &Value, rule: &Value, result: &Value) -> Option<Self> {
        let place = &result["locations"][0]["physicalLocation"];
        let artifact = &place["artifactLocation"];
        let by_index =
            || run["artifacts"][artifact["index"].as_u64()? as usize]["location"]["uri"].as_str();
        let uri = artifact["uri"]
            .as_str()
            .or_else(by_index)?
            .trim_start_matches("file://")
            .trim_start_matches("./");
        let line = |name: &str| {
            place["region"][name]
                .as_u64()
                .and_then(|line| u32::try_from(line).ok())
        };
        // With no region, the result is about the whole file.
        let lines = line("startLine").map_or((1, u32::MAX), |first| {
            (first.max(1), line("endLine").unwrap_or(first))
        });
        let score = &rule["properties"]["security-severity"];
        let score = score.as_f64().or_else(|| score.as_str()?.parse().ok());
        let severity = match result["level"]
            .as_str()
            .or(rule["defaultConfiguration"]["level"].as_str())
        {
            Some("note" | "none") => Severity::Advice,
            _ if score.is_some_and(|score| score >= CRITICAL) => Severity::Reject,
            _ => Severity::NeedsRevision,
        };
        let scanner = run["tool"]["driver"]["name"].as_str().unwrap_or("scanner");
        let id = result["ruleId"]
            .as_str()
            .or(rule["id"].as_str())
            .unwrap_or("result");
        let reason = result["message"]["text"]
            .as_str()
            .or(rule["shortDescription"]["text"].as_str())
            .unwrap_or(id);
        let fix = match rule["helpUri"].as_str() {
            Some(page) => format!("See {page}"),
            None => format!("Fix it, or suppress it in {scanner} with a reason."),
        };
        let path = percent_decode_str(uri).decode_utf8_lossy().into_owned();
        Some(Self {
            path,
            lines,
            severity,
            finding: Finding::new(format!("{scanner}/{id}"), "", reason, fix),
        })
    }
}
