//! A change that doesn't keep to the lens card that it names.

use std::path::Path;

use gateward_model::Finding;
use gateward_model::team::Card;

use crate::ballot::{Objection, Severity, Vote};
use crate::change::Change;
use crate::error::{Result, VoteError};
use crate::proposal::Proposal;

pub(crate) fn card_called<'a>(name: &str, cards: &'a [Card]) -> Result<&'a Card> {
    cards
        .iter()
        .find(|card| card.name.eq_ignore_ascii_case(name))
        .ok_or_else(|| {
            let names: Vec<_> = cards.iter().map(|card| card.name.as_str()).collect();
            VoteError::Input(match names[..] {
                [] => {
                    format!("there is no lens card `{name}`; `gateward lens init` drafts the cards")
                }
                _ => format!(
                    "there is no lens card `{name}`; the cards are {}",
                    names.join(", ")
                ),
            })
        })
}

/// The one card that a proposal names in a field, in a tag, or as in "the billing card". The bare word is not enough,
/// as cards have names like `docs`.
pub(crate) fn card_named_by<'a>(
    proposal: &Proposal,
    cards: &'a [Card],
) -> Result<Option<&'a Card>> {
    if let Some(name) = proposal.stated_lens() {
        return card_called(name, cards).map(Some);
    }
    let text = format!("{} {}", proposal.title, proposal.description).to_lowercase();
    let words: Vec<_> = text
        .split_whitespace()
        .map(|word| word.trim_matches(|letter: char| !letter.is_alphanumeric()))
        .collect();
    let is_marker = |word: &str| matches!(word, "card" | "lens" | "plane");
    let beside_a_marker = words.windows(2).flat_map(|pair| {
        [
            is_marker(pair[0]).then_some(pair[1]),
            is_marker(pair[1]).then_some(pair[0]),
        ]
    });
    let names: Vec<_> = beside_a_marker
        .flatten()
        .chain(proposal.tags.iter().map(String::as_str))
        .collect();
    let mut named = cards.iter().filter(|card| {
        names
            .iter()
            .any(|name| card.name.eq_ignore_ascii_case(name))
    });
    Ok(match (named.next(), named.next()) {
        (only, None) => only,
        _ => None,
    })
}

/// With no change, the files that `purpose` names stand for it.
pub(crate) fn vote(card: &Card, change: &Change, purpose: &str) -> Vote {
    let name = &card.name;
    let fix = format!(
        "Keep to {}, split the change, or name another card.",
        card.paths.join(", ")
    );
    let mismatch = |reason: String| Finding::new("lens-mismatch", "", reason, &fix);
    let holds = |path: &str| card.holds(Path::new(path));
    let touched = match change.files.is_empty() {
        true => card
            .paths
            .iter()
            .any(|path| purpose.contains(path.trim_end_matches('/'))),
        false => change
            .files
            .iter()
            .any(|file| holds(&file.path) || holds(&file.old_path)),
    };
    let findings: Vec<_> = if touched {
        let outside = change
            .files
            .iter()
            .filter(|file| !holds(&file.path) || !holds(&file.old_path));
        outside
            .map(|file| {
                mismatch(format!("This file is outside the card {name}."))
                    .at(&file.path, file.first_changed_line())
            })
            .collect()
    } else {
        let finding = mismatch(format!(
            "The change names the card {name} and touches none of its files."
        ));
        vec![change.files.first().map_or(finding.clone(), |file| {
            finding.at(&file.path, file.first_changed_line())
        })]
    };
    Vote::on(
        "lens",
        findings
            .into_iter()
            .map(|finding| Objection::new(Severity::NeedsRevision, finding))
            .collect(),
    )
    .never_approving()
}
