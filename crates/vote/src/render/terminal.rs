use std::fmt::Write;

use annotate_snippets::renderer::{AnsiColor, Style};
use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::{inert, subject, unread};
use crate::ballot::{Ballot, Decision, Objection, Outcome, Severity};

/// Findings with code frames, then the votes. It holds colour codes, for a stream that strips them when it should.
pub fn terminal(outcome: &Outcome) -> String {
    let mut text = outcome
        .results
        .iter()
        .map(ballot_text)
        .collect::<Vec<_>>()
        .join("\n");
    if outcome.results.len() > 1 {
        let (decision, summary) = (painted(outcome.overall_decision, 0), &outcome.summary);
        let (approved, revise, rejected) =
            (summary.approved, summary.needs_revision, summary.rejected);
        writeln!(
            text,
            "\n{decision} overall: {approved} approved, {revise} to revise, {rejected} rejected"
        )
        .ok();
    }
    text
}

fn ballot_text(ballot: &Ballot) -> String {
    let mut text: String = ballot
        .findings()
        .map(|(_, found)| framed(found) + "\n\n")
        .collect();
    let width = ballot
        .votes
        .iter()
        .map(|vote| vote.server.chars().count())
        .max()
        .unwrap_or(0);
    for vote in &ballot.votes {
        let (server, decision) = (inert(&vote.server), painted(vote.decision, 14));
        let confidence = if vote.decision == Decision::Abstain {
            "    ".into()
        } else {
            format!("{:.2}", vote.confidence)
        };
        let reasons: Vec<_> = vote.reasoning.lines().map(inert).collect();
        let reasoning = reasons.join(&format!("\n{:1$}", "", width + 26));
        writeln!(
            text,
            "  {server:width$}  {decision}  {confidence}  {reasoning}"
        )
        .ok();
    }
    if let Some(unread) = unread(ballot) {
        writeln!(text, "  {}", inert(&unread)).ok();
    }
    let (subject, summary) = (inert(&subject(ballot)), inert(&ballot.reasoning_summary));
    text + &format!(
        "\n{}: {subject}. {summary}\n",
        painted(ballot.final_decision, 0)
    )
}

fn painted(decision: Decision, width: usize) -> String {
    let style = match decision {
        Decision::Abstain => Style::new(),
        Decision::Approve => AnsiColor::Green.on_default().bold(),
        Decision::NeedsRevision => AnsiColor::Yellow.on_default().bold(),
        Decision::Reject => AnsiColor::Red.on_default().bold(),
    };
    format!("{style}{:width$}{style:#}", decision.to_string())
}

fn framed(found: &Objection) -> String {
    let level = match found.severity {
        Severity::Advice => Level::NOTE.with_name("advice"),
        Severity::NeedsRevision => Level::WARNING.with_name("needs_revision"),
        Severity::Reject => Level::ERROR.with_name("reject"),
    };
    let finding = &found.finding;
    let mut group = Group::with_title(
        level
            .primary_title(inert(&finding.reason))
            .id(inert(&finding.rule)),
    );
    if let Some(at) = &finding.location {
        let path = inert(&at.path.to_string_lossy());
        group = match &found.frame {
            Some((first, lines)) => {
                let lines: Vec<_> = lines.iter().map(|line| inert(line)).collect();
                let index = (at.line - first) as usize;
                let start: usize = lines.iter().take(index).map(|line| line.len() + 1).sum();
                let line = lines.get(index).map_or("", String::as_str);
                let quote = Some(finding.quote.as_str())
                    .filter(|quote| !quote.is_empty() && line.contains(quote));
                let quote = quote.unwrap_or(line.trim());
                let start = start + line.find(quote).unwrap_or(0);
                let mark = AnnotationKind::Primary
                    .span(start..start + quote.len())
                    .label(found.removed.then_some("removed"));
                group.element(
                    Snippet::source(lines.join("\n"))
                        .line_start(*first as usize)
                        .path(path)
                        .fold(false)
                        .annotation(mark),
                )
            }
            None => group.element(Origin::path(path).line(at.line as usize)),
        };
    }
    if !finding.fix.is_empty() {
        group = group.element(Level::HELP.with_name("fix").message(inert(&finding.fix)));
    }
    Renderer::styled().render(&[group])
}
