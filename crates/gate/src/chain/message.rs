//! The words of a verdict.

use gateward_model::text::headline;
use gateward_model::{Decision, Finding, RuleId, Ruling};
use gateward_observe::Project;

const MAX_SHOWN: usize = 5;
const MAX_QUOTE_LETTERS: usize = 160;

/// `rulings` come with the strictest first. `kept` says of a copy whether it is whole.
#[cold]
pub fn stop(rulings: &[Ruling], id: Option<&str>, kept: Option<bool>, project: &Project) -> String {
    let stops: Vec<&Finding> = rulings
        .iter()
        .filter(|ruling| ruling.decision.stops())
        .map(|ruling| &ruling.finding)
        .collect();
    let mut lines = Vec::new();
    for (index, finding) in stops.iter().take(MAX_SHOWN).enumerate() {
        let (opening, id) = if index == 0 {
            ("Gateward stopped", id)
        } else {
            ("Also", None)
        };
        let id = id.map(|id| format!(", id {id}")).unwrap_or_default();
        let topic = finding.rule.parse().ok().and_then(RuleId::topic);
        let topic = topic
            .map(|topic| format!(", under its rule on {topic}"))
            .unwrap_or_default();
        lines.push(format!(
            "{opening} {} ({}{id}){topic}.",
            subject(finding, project),
            finding.rule
        ));
        lines.push(finding.reason.clone());
        if stops
            .iter()
            .take(index)
            .all(|earlier| earlier.fix != finding.fix)
        {
            lines.push(finding.fix.clone());
        }
    }
    if stops.len() > MAX_SHOWN {
        lines.push(format!("And {} more.", stops.len() - MAX_SHOWN));
    }
    if let Some(id) = id {
        if let Some(whole) = kept {
            let what = if whole { "A copy" } else { "Only a part" };
            lines.push(format!(
                "{what} is kept, and `gateward undo {id}` brings it back."
            ));
        }
        if rulings
            .iter()
            .all(|ruling| ruling.decision < Decision::Deny)
        {
            lines.push(format!(
                "To let it run as it is, the user can run: gateward approve {id}"
            ));
        }
    }
    lines.retain(|line| !line.is_empty());
    lines.join("\n")
}

#[cold]
pub fn note(finding: &Finding, project: &Project) -> String {
    let place = finding
        .location
        .as_ref()
        .map(|_| format!("{}: ", subject(finding, project)))
        .unwrap_or_default();
    format!(
        "Gateward ({}): {place}{} {}",
        finding.rule, finding.reason, finding.fix
    )
    .trim_end()
    .to_owned()
}

/// One ruling in full, for a person who looks it up.
pub fn describe(ruling: &Ruling, project: &Project) -> String {
    let Ruling { decision, finding } = ruling;
    let text = format!(
        "{decision}: {} ({})\n{}\n{}",
        subject(finding, project),
        finding.rule,
        finding.reason,
        finding.fix
    );
    text.trim_end().replace('\n', "\n  ")
}

fn subject(finding: &Finding, project: &Project) -> String {
    let quote = headline(&finding.quote, MAX_QUOTE_LETTERS);
    let quote = if quote.is_empty() {
        "this call".into()
    } else {
        format!("`{quote}`")
    };
    match &finding.location {
        Some(at) => format!("{quote} at {}:{}", project.display(&at.path), at.line),
        None => quote,
    }
}
