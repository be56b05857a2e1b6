//! What recent votes in a project objected to, for door B to learn from.

use gateward_model::Finding;
use gateward_observe::Project;
use gateward_observe::state::Stored;
use serde::{Deserialize, Serialize};

use crate::ballot::{Ballot, Severity};

const MAX_VOTES: usize = 200;
const MAX_FINDINGS: usize = 20;

#[derive(Debug, Default, Serialize, Deserialize)]
struct PastVotes(Vec<PastVote>);

impl Stored for PastVotes {
    const FILE: &'static str = "votes.v1.json";
}

#[derive(Debug, Serialize, Deserialize)]
pub struct PastVote {
    /// The commit that the change started from. Votes on one base are one piece of work, however often it was tried.
    pub base: String,
    pub findings: Vec<Finding>,
}

pub fn votes(project: &Project) -> Vec<PastVote> {
    project.state().document::<PastVotes>().read().0
}

pub(crate) fn remember(project: &Project, base: Option<String>, ballot: &Ballot) {
    let blocking = ballot
        .findings()
        .filter(|(_, found)| found.severity > Severity::Advice);
    let findings: Vec<_> = blocking
        .map(|(_, found)| found.finding.clone())
        .take(MAX_FINDINGS)
        .collect();
    let (Some(base), [_, ..]) = (base, &findings[..]) else {
        return;
    };
    let add = |PastVotes(votes): &mut PastVotes| {
        votes.retain(|vote| vote.base != base);
        votes.push(PastVote { base, findings });
        votes.drain(..votes.len().saturating_sub(MAX_VOTES));
    };
    // The vote stands even where the state folder can't be written, as in many a CI job.
    project.state().document().update(add).ok();
}
