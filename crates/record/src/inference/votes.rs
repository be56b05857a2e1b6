//! What the vote keeps finding.

use std::collections::BTreeMap;

use gateward_model::RuleId;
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
        if let Some(at) = &finding.location
            && finding.rule != "model"
        {
            groups
                .entry((&finding.rule, at.path.extension()))
                .or_default()
                .push((&vote.base, at.path.as_path()));
        }
    }
    let lessons = groups.into_iter().map(|((rule, _), found)| {
        let paths: Vec<_> = found.iter().map(|&(_, path)| path).collect();
        // A code rule holds for a whole language. What else recurs in one file says nothing of its neighbors.
        let target = match paths[..] {
            [first, ..]
                if rule.parse::<RuleId>().is_err() && paths.iter().all(|path| *path == first) =>
            {
                Target::Path(first.to_string_lossy().into())
            }
            _ => Target::covering(&paths),
        };
        let title = format!(
            "The vote has found {rule} in `{}` {} times.",
            target.shown(),
            found.len()
        );
        let changes = found.iter().map(|&(base, ..)| base.clone());
        // One finding's words are about its own line, and false of most calls that the lesson fires on.
        let advice = "If you change a file there, run `gateward vote` before you finish.";
        Candidate::new(Remedy::Lesson, rule, target, changes).saying(title, advice)
    });
    lessons.collect()
}
