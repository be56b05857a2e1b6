//! The narrowest setting that would have let a stopped call through.

use gateward_journal::log::Entry;
use gateward_model::mask::MASK;
use gateward_model::{Decision, RuleId, Ruling};
use gateward_settings::{CommandPattern, PathPattern, guards_the_machine};
use serde_json::Value;

/// A line for the rule's table, if an exception is a sound answer to this ruling.
pub fn line(entry: &Entry, ruling: &Ruling) -> Option<String> {
    let finding = &ruling.finding;
    let rule: RuleId = finding.rule.parse().ok()?;
    let named_file = entry
        .summary
        .strip_prefix(&entry.tool)
        .and_then(|rest| rest.strip_prefix(' '));
    let file = finding
        .location
        .as_ref()
        .map(|at| at.path.as_path())
        .or(named_file.map(AsRef::as_ref));
    let (key, pattern) = match (rule, file) {
        (
            RuleId::SelfProtection
            | RuleId::Synthesis
            | RuleId::PendingDelegations
            | RuleId::SpawnPlan
            | RuleId::Lens,
            _,
        ) => {
            return None;
        }
        // One approval of wrecking home or uploading a key is no reason to allow it for good.
        _ if guards_the_machine(rule) && ruling.decision == Decision::Deny => return None,
        (_, Some(file)) => {
            let inside = file.strip_prefix(&entry.project).unwrap_or(file);
            let start = if inside.is_relative() { "./" } else { "" };
            (
                "except_paths",
                PathPattern::try_from(format!("{start}{}", inside.display()))
                    .ok()?
                    .0,
            )
        }
        // A pattern is matched against a step's final words, which such text doesn't show.
        _ if finding.quote.contains(['$', '`', '<', '>', '\n', '…'])
            || finding.quote.contains(MASK) =>
        {
            return None;
        }
        _ if entry.summary == entry.tool => return None,
        _ => (
            "except_commands",
            CommandPattern::try_from(finding.quote.split(" → ").next()?.to_owned())
                .ok()?
                .0,
        ),
    };
    // A JSON string is a TOML string too.
    Some(format!("{key} = [{}]", Value::from(pattern)))
}
