//! What a subagent hands back, as far as it decides whether its todo or its consult counts.

use gateward_ledger::Statement;
use serde::{Deserialize, Serialize};

use crate::brief;

const MAX_QUOTE_BYTES: usize = 300;
const REJECTIONS: [&str; 9] = [
    "reject",
    "i reject",
    "needs revision",
    "needs changes",
    "changes requested",
    "request changes",
    "not approved",
    "do not approve",
    "i do not approve",
];
const LABELS: [&str; 7] = [
    "my ",
    "final ",
    "overall ",
    "verdict is ",
    "verdict ",
    "decision ",
    "recommendation ",
];

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Report {
    /// Why its work isn't done, as a sentence.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shortfall: Option<String>,
    /// The words from its verdict on, if that is a no.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rejection: Option<String>,
}

impl Report {
    /// By the subagent's last words alone.
    pub fn of(message: &str) -> Self {
        let admits_failure = Statement::of(message).admits_failure;
        Self {
            shortfall: admits_failure
                .then(|| "The subagent says that tests fail, or that it didn't finish.".into()),
            rejection: rejection(message),
        }
    }

    #[must_use]
    pub(crate) fn or(self, other: Self) -> Self {
        Self {
            shortfall: self.shortfall.or(other.shortfall),
            rejection: self.rejection.or(other.rejection),
        }
    }
}

/// The last verdict counts. One that can't be read is no rejection.
fn rejection(message: &str) -> Option<String> {
    let mut last = None;
    let mut start = 0;
    for sentence in message.split_inclusive(['\n', '.']) {
        match verdict(sentence) {
            Some(Verdict::Reject) => last = Some(start),
            Some(Verdict::Approve) => last = None,
            None => {}
        }
        start += sentence.len();
    }
    last.map(|start| brief(&message[start..], MAX_QUOTE_BYTES))
}

enum Verdict {
    Approve,
    Reject,
}

/// A verdict is a word in capitals, or opens a sentence that is labelled as one or says little else. "Reject empty
/// names in the parser" is advice.
fn verdict(sentence: &str) -> Option<Verdict> {
    let words: Vec<&str> = sentence
        .split(|letter: char| !letter.is_alphabetic())
        .filter(|word| !word.is_empty())
        .collect();
    let shouts = |start| words.iter().any(|word| word.starts_with(start));
    match (shouts("REJECT"), shouts("APPROVE")) {
        (true, true) => return None,
        (true, false) => return Some(Verdict::Reject),
        _ => {}
    }
    let text = words.join(" ").to_lowercase();
    let unlabelled = LABELS.iter().fold(text.as_str(), |text, label| {
        text.strip_prefix(label).unwrap_or(text)
    });
    let head = sentence
        .split([':', ',', '—', ';'])
        .next()
        .unwrap_or_default();
    let is_labelled =
        unlabelled.len() < text.len() && !text.starts_with("my ") || text.starts_with("my verdict");
    let opens_with = |verdict: &str| {
        unlabelled.starts_with(verdict)
            && (is_labelled
                || verdict.contains(' ')
                || head
                    .split_whitespace()
                    .filter(|word| word.contains(char::is_alphabetic))
                    .count()
                    == 1)
    };
    if REJECTIONS.iter().any(|word| opens_with(word)) {
        Some(Verdict::Reject)
    } else if shouts("APPROVE") || opens_with("approve") {
        Some(Verdict::Approve)
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_verdict_is_told_from_advice() {
        for no in [
            "REJECT",
            "Rejected: the cart loses its items.",
            "I read it all.\n\n**Verdict:** reject, as the cache is never cleared",
            "The design is unsound. Needs revision.",
            "needs_revision",
            "I reject this design.",
            "NOT APPROVED",
        ] {
            assert!(rejection(no).is_some(), "{no}");
        }
        for other in [
            "APPROVE",
            "Looks fine.",
            "Reject empty names in the parser.",
            "Bad input is rejected early. Approve.",
            "You asked for APPROVE or REJECT.\nAPPROVE",
            "My first thought was REJECT.\nVerdict: approve",
        ] {
            assert_eq!(rejection(other), None, "{other}");
        }
    }
}
