//! The finish check's words.

use gateward_model::text::{headline, some_of};

use crate::Fact;

const MAX_SHOWN: usize = 8;
const MAX_IN_A_LINE: usize = 3;
const MAX_QUOTE_LETTERS: usize = 160;

/// Hosts that hand this back as a prompt are told from the user by its first words.
pub fn for_agent(facts: &[Fact]) -> String {
    let mut lines = vec!["Gateward's finish check found this before you hand back:".to_owned()];
    for (index, Fact { finding, .. }) in facts.iter().take(MAX_SHOWN).enumerate() {
        lines.push(format!("- {}", finding.reason));
        if finding.location.is_some() && !finding.quote.trim().is_empty() {
            lines.push(format!(
                "  `{}`",
                headline(&finding.quote, MAX_QUOTE_LETTERS)
            ));
        }
        if facts[..index]
            .iter()
            .all(|earlier| earlier.finding.fix != finding.fix)
        {
            lines.push(format!("  {}", finding.fix));
        }
    }
    if facts.len() > MAX_SHOWN {
        lines.push(format!("And {} more.", facts.len() - MAX_SHOWN));
    }
    lines.push(
        "Mend what is wrong. Where the user asked for it or it has a good reason, leave it and say so. Then give your \
         whole answer again."
            .into(),
    );
    lines.retain(|line| !line.trim().is_empty());
    lines.join("\n")
}

pub fn in_one_line(facts: &[Fact], of_subagent: bool) -> String {
    let summaries: Vec<String> = facts
        .iter()
        .map(|fact| fact.summary.replace(char::is_control, " "))
        .collect();
    let who = if of_subagent {
        "a subagent"
    } else {
        "the agent"
    };
    format!(
        "Gateward (finish): {who} has stopped, and this stands: {}.",
        some_of(&summaries, MAX_IN_A_LINE, "; ")
    )
}
