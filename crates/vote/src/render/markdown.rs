use super::{inert, place, subject, unread};
use crate::ballot::{Ballot, Decision, Objection, Outcome, Severity};

/// Keeps a comment within GitHub's limit of 65,536 characters.
const MAX_FINDING_BYTES: usize = 50_000;

/// A comment for a pull request.
pub fn markdown(outcome: &Outcome) -> String {
    let mut room = MAX_FINDING_BYTES;
    let ballots: String = outcome
        .results
        .iter()
        .map(|ballot| ballot_text(ballot, &mut room))
        .collect();
    format!("## Gateward: {}\n{ballots}", outcome.overall_decision)
}

fn ballot_text(ballot: &Ballot, room: &mut usize) -> String {
    let (subject, summary) = (
        escaped(&subject(ballot)),
        escaped(&ballot.reasoning_summary),
    );
    let mut text = format!("\n**{}**: {subject}. {summary}\n\n", ballot.final_decision);
    text += "| Voter | Decision | Confidence | Why |\n|---|---|---|---|\n";
    for vote in &ballot.votes {
        let confidence = if vote.decision == Decision::Abstain {
            String::new()
        } else {
            format!("{:.2}", vote.confidence)
        };
        text += &format!(
            "| {} | {} | {confidence} | {} |\n",
            escaped(&vote.server),
            vote.decision,
            escaped(&vote.reasoning)
        );
    }
    let headings = [
        (Severity::Reject, "Rejected for"),
        (Severity::NeedsRevision, "To revise"),
        (Severity::Advice, "Advice"),
    ];
    for (severity, heading) in headings {
        let items: Vec<_> = ballot
            .findings()
            .filter(|(_, found)| found.severity == severity)
            .map(|(_, found)| item(found))
            .collect();
        let fits = |item: &&String| {
            room.checked_sub(item.len())
                .map(|left| *room = left)
                .is_some()
        };
        let shown: Vec<_> = items.iter().take_while(fits).map(String::as_str).collect();
        if !items.is_empty() {
            text += &format!("\n### {heading}\n\n{}", shown.concat());
        }
        if shown.len() < items.len() {
            text += &format!(
                "- {} more are in the JSON and SARIF outputs.\n",
                items.len() - shown.len()
            );
        }
    }
    text + &unread(ballot)
        .map(|unread| format!("\n{}\n", escaped(&unread)))
        .unwrap_or_default()
}

fn item(found: &Objection) -> String {
    let finding = &found.finding;
    let removed = if found.removed { ", removed" } else { "" };
    let (reason, fix) = (escaped(&finding.reason), escaped(&finding.fix));
    let quote = if finding.quote.is_empty() {
        String::new()
    } else {
        format!("  {}\\\n", code(&finding.quote))
    };
    format!(
        "- {} ({}{removed}): {reason}\\\n{quote}  Fix: {fix}\n",
        code(&place(found)),
        escaped(&finding.rule)
    )
}

fn code(text: &str) -> String {
    let longest_run = text
        .split(|letter| letter != '`')
        .map(str::len)
        .max()
        .unwrap_or(0);
    let (fence, pad) = (
        "`".repeat(longest_run + 1),
        if longest_run > 0 { " " } else { "" },
    );
    format!("{fence}{pad}{}{pad}{fence}", inert(text))
}

/// Text that makes no markup, link or mention. What stands in backticks stays code.
fn escaped(text: &str) -> String {
    let text = inert(text);
    let balanced = text.matches('`').count().is_multiple_of(2);
    let mut safe = String::new();
    for (index, part) in text.split('`').enumerate() {
        if balanced
            && index % 2 == 1
            && !part.is_empty()
            && !part.contains('|')
            && !safe.ends_with('`')
        {
            safe += &code(part);
            continue;
        }
        for letter in part.chars() {
            if "\\*_[]<>|~&#!$".contains(letter) {
                safe.push('\\');
            }
            safe.push(letter);
            // GitHub reads a mention even after a backslash, but not across a zero-width space.
            if letter == '@' {
                safe.push('\u{200b}');
            }
        }
    }
    safe
}
