//! What the vote keeps finding.

use std::collections::BTreeMap;

use gateward_observe::Project;
use gateward_vote::matrix::Remedy;
use gateward_vote::past;

use super::candidate::{Candidate, Target};

pub(super) fn candidates(project: &Project) -> Vec<Candidate> {
    let votes = past::votes(project);
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (vote, finding) in votes
        .iter()
        .flat_map(|vote| vote.findings.iter().map(move |finding| (vote, finding)))
    {
        // A model's findings are all under one name, and their words may come from the diff.
        if let Some(at) = finding
            .location
            .as_ref()
            .filter(|_| finding.rule != "model")
        {
            groups
                .entry((&finding.rule, at.path.extension()))
                .or_default()
                .push((&vote.base, at.path.as_path(), finding));
        }
    }
    let lessons = groups.into_iter().filter_map(|((rule, _), found)| {
        let (_, _, latest) = found.last()?;
        let target = Target::covering(&found.iter().map(|&(_, path, _)| path).collect::<Vec<_>>());
        let title = format!(
            "The vote has found {rule} in `{}` {} times.",
            target.shown(),
            found.len()
        );
        let changes = found.iter().map(|&(base, ..)| base.clone());
        let advice = format!("The last time: {} {}", latest.reason, latest.fix);
        Some(Candidate::new(Remedy::Lesson, rule, target, changes).saying(title, advice))
    });
    lessons.collect()
}
