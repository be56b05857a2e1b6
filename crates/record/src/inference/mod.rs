//! Door B: proposes lessons, rules and exceptions from what recurs in the record, and votes on them locally.

mod candidate;
mod commits;
mod replay;
mod stops;
mod text;
mod votes;

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::io;

use gateward_delegation::team_files::lessons;
use gateward_observe::Project;
use gateward_observe::state::Stored;
use gateward_settings::Settings;
use gateward_settings::SettingsError;
use gateward_vote::matrix::{self, Evidence, Remedy};
use gateward_vote::{Decision, Kind, Options, Panel, Proposal, Vote, VoteError};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use candidate::Candidate;

/// How far back the record is read.
const MEMORY: SignedDuration = SignedDuration::from_hours(90 * 24);
/// The least time between two cycles, so that a hook or a timer can start one at any time.
const PAUSE: SignedDuration = SignedDuration::from_hours(24);
/// The most proposals in one cycle. A person has to read them.
const MAX_PROPOSALS: usize = 10;

#[derive(Debug, thiserror::Error)]
pub enum InferenceError {
    #[error(transparent)]
    Settings(#[from] SettingsError),
    #[error(transparent)]
    Vote(#[from] VoteError),
    #[error("can't write {0}: {1}")]
    Write(String, io::Error),
}

#[derive(Debug, Clone, Copy)]
pub struct Run {
    /// Run within a day of the last cycle, and propose lessons again that the user has deleted.
    pub force: bool,
    pub apply: bool,
}

#[derive(Debug, Default, Serialize)]
pub struct Cycle {
    /// Why nothing was done.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skipped: Option<String>,
    pub proposals: Vec<Judged>,
}

#[derive(Debug, Serialize)]
pub struct Judged {
    pub id: String,
    pub kind: Remedy,
    pub title: String,
    /// A lesson's file, or lines for `gateward.toml`.
    pub text: String,
    pub evidence: Evidence,
    pub decision: Decision,
    pub votes: Vec<Vote>,
    /// The file that was written.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub written: Option<String>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
struct PastCycles {
    last: Option<Timestamp>,
    written: BTreeSet<String>,
}

impl Stored for PastCycles {
    const FILE: &'static str = "inference.v1.json";
}

pub fn run(project: &Project, run: Run) -> Result<Cycle, InferenceError> {
    let (settings, now, document) = (
        Settings::load(project)?,
        Timestamp::now(),
        project.state().document(),
    );
    let past: PastCycles = if run.force {
        PastCycles::default()
    } else {
        document.read()
    };
    if run.apply
        && past
            .last
            .is_some_and(|last| now.duration_since(last) < PAUSE)
    {
        let skipped = "The last cycle was less than a day ago. --force runs one now.";
        return Ok(Cycle {
            skipped: Some(skipped.into()),
            ..Cycle::default()
        });
    }
    let mut candidates = stops::candidates(project, now - MEMORY);
    candidates.extend(
        votes::candidates(project)
            .into_iter()
            .chain(commits::candidates(project)?),
    );
    let mut seen = past.written;
    candidates.sort_by_key(|candidate| Reverse((candidate.occasions.len(), candidate.occurrences)));
    candidates.retain(|it| {
        it.occurrences > 1 && !it.is_in_force(project, &settings) && seen.insert(it.id.clone())
    });
    candidates.truncate(MAX_PROPOSALS);

    let replays = replay::over_the_log(project, now - MEMORY, &candidates);
    let mut proposals: Vec<_> = candidates
        .iter()
        .zip(replays)
        .map(|(it, replay)| judge(it, replay))
        .collect();
    if settings.vote.inference_governance.enabled {
        send_through_door_a(project, &mut proposals)?;
    }
    if run.apply && !proposals.is_empty() {
        write_lessons(project, &candidates, &mut proposals)?;
        let written = proposals
            .iter()
            .filter(|judged| judged.written.is_some())
            .map(|judged| judged.id.clone());
        let note = |past: &mut PastCycles| {
            past.last = Some(now);
            past.written.extend(written);
        };
        document
            .update(note)
            .map_err(|error| InferenceError::Write("the state folder".into(), error))?;
    }
    Ok(Cycle {
        skipped: None,
        proposals,
    })
}

fn judge(candidate: &Candidate, replay: matrix::Replay) -> Judged {
    let evidence = Evidence {
        occurrences: candidate.occurrences,
        occasions: candidate.occasions.len(),
        replay,
    };
    let vote = matrix::vote(candidate.remedy, evidence);
    Judged {
        id: candidate.id.clone(),
        kind: candidate.remedy,
        title: candidate.title.clone(),
        text: candidate.text(),
        evidence,
        decision: vote.decision,
        votes: vec![vote],
        written: None,
    }
}

/// Door A can hold back what the matrix approves, and is shown nothing else.
fn send_through_door_a(project: &Project, proposals: &mut [Judged]) -> Result<(), VoteError> {
    let panel = Panel::convene(project.clone(), Options::default())?;
    for judged in proposals
        .iter_mut()
        .filter(|judged| judged.decision == Decision::Approve)
    {
        let (kind, file) = match judged.kind {
            Remedy::Lesson => (Kind::Codify, lessons::file(&judged.id)),
            Remedy::Rule | Remedy::Exception => (Kind::Guard, "proposed.toml".into()),
        };
        let lines: Vec<_> = judged
            .text
            .lines()
            .map(|line| format!("+{line}\n"))
            .collect();
        let diff = Some(format!(
            "--- /dev/null\n+++ b/{file}\n@@ -0,0 +1,{} @@\n{}",
            lines.len(),
            lines.concat()
        ));
        let proposal = Proposal {
            id: judged.id.clone(),
            kind,
            title: judged.title.clone(),
            diff,
            ..Proposal::default()
        };
        let outcome = panel.vote_on_proposals(&[proposal], None)?;
        judged.decision = outcome.overall_decision;
        judged
            .votes
            .extend(outcome.results.into_iter().flat_map(|ballot| ballot.votes));
    }
    Ok(())
}

fn write_lessons(
    project: &Project,
    candidates: &[Candidate],
    proposals: &mut [Judged],
) -> Result<(), InferenceError> {
    for (candidate, judged) in candidates.iter().zip(proposals) {
        if judged.kind == Remedy::Lesson && judged.decision == Decision::Approve {
            let file = lessons::file(&judged.id);
            lessons::write(project, &candidate.lesson())
                .map_err(|error| InferenceError::Write(file.clone(), error))?;
            judged.written = Some(file);
        }
    }
    Ok(())
}
