//! Door B's local matrix: a vote on measured evidence. A proposal has no say in its own grade.

use gateward_model::text::counted;
use serde::Serialize;

use crate::ballot::{Decision, Vote};

/// What a proposal would add. The more it can cost when wrong, the more evidence it needs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Remedy {
    Lesson,
    Rule,
    Exception,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Evidence {
    /// How often it happened.
    pub occurrences: usize,
    /// In how many conversations, changes or, for commits, days.
    pub occasions: usize,
    pub replay: Replay,
}

/// How a proposal would have done over the log. A lesson is told once a conversation, so its figures count
/// conversations. The others count calls.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Replay {
    pub total: usize,
    /// Where it would have acted.
    pub fired: usize,
    /// Where it would have acted and the log shows no call for it.
    pub needless: usize,
}

pub fn vote(remedy: Remedy, evidence: Evidence) -> Vote {
    let Evidence {
        occurrences,
        occasions,
        replay: Replay {
            total,
            fired,
            needless,
        },
    } = evidence;
    let (least_occurrences, least_occasions, too_broad) = match remedy {
        Remedy::Lesson => (3, 2, 2 * needless > total && needless > 10 * occasions),
        Remedy::Rule => (5, 3, 100 * needless > total),
        Remedy::Exception => (3, 2, 10 * needless > fired),
    };
    let (decision, grounds) = if too_broad {
        (Decision::Reject, " That is too broad.".to_owned())
    } else if occurrences < least_occurrences || occasions < least_occasions {
        (
            Decision::NeedsRevision,
            format!(" It takes {least_occurrences} on {least_occasions} occasions."),
        )
    } else {
        (Decision::Approve, String::new())
    };
    let seen = format!(
        "{} on {}",
        counted(occurrences, "occurrence"),
        counted(occasions, "occasion")
    );
    let tried = counted(
        total,
        if remedy == Remedy::Lesson {
            "conversation"
        } else {
            "call"
        },
    );
    let reasoning = match total {
        0 => format!("{seen}, and no log to replay it over.{grounds}"),
        _ => format!(
            "{seen}. Replayed over {tried}, it acts in {fired}, needlessly in {needless}.{grounds}"
        ),
    };
    // The rule of succession: how likely it is to happen on one more occasion.
    let confidence = (100.0 * (occasions + 1) as f64 / (occasions + 2) as f64).round() / 100.0;
    Vote::new("matrix", decision, confidence, reasoning)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decision(
        remedy: Remedy,
        occurrences: usize,
        occasions: usize,
        [total, fired, needless]: [usize; 3],
    ) -> Decision {
        vote(
            remedy,
            Evidence {
                occurrences,
                occasions,
                replay: Replay {
                    total,
                    fired,
                    needless,
                },
            },
        )
        .decision
    }

    #[test]
    fn one_conversation_is_no_pattern() {
        assert_eq!(
            decision(Remedy::Lesson, 30, 1, [5, 1, 0]),
            Decision::NeedsRevision
        );
        assert_eq!(decision(Remedy::Lesson, 3, 2, [5, 2, 0]), Decision::Approve);
    }

    #[test]
    fn the_replay_can_reject_what_recurs() {
        assert_eq!(
            decision(Remedy::Lesson, 3, 3, [100, 90, 87]),
            Decision::Reject
        );
        assert_eq!(
            decision(Remedy::Rule, 9, 5, [1000, 40, 31]),
            Decision::Reject
        );
        assert_eq!(
            decision(Remedy::Exception, 4, 3, [1000, 6, 2]),
            Decision::Reject
        );
        assert_eq!(
            decision(Remedy::Exception, 4, 3, [1000, 4, 0]),
            Decision::Approve
        );
    }
}
