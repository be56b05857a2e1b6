//! Files whose changes keep being reverted or fixed.

use std::collections::BTreeMap;

use gateward_model::mask::mask;
use gateward_observe::Project;
use gateward_vote::git::{Commit, Git};
use gateward_vote::matrix::Remedy;
use gateward_vote::{VoteError, is_product_code};

use super::MEMORY;
use super::candidate::{Candidate, Target};

/// A commit of more files than this points at none of them.
const MAX_FILES: usize = 10;
const SECONDS_A_DAY: i64 = 86_400;

pub(super) fn candidates(project: &Project) -> Result<Vec<Candidate>, VoteError> {
    let git = Git {
        root: &project.root,
    };
    let Some(head) = project
        .in_repository
        .then(|| git.commit_id("HEAD"))
        .flatten()
    else {
        return Ok(Vec::new());
    };
    let history = git.history(&head)?;
    let since = history
        .first()
        .map_or(0, |newest| newest.time - MEMORY.as_secs());
    let mut by_file = BTreeMap::<&str, Vec<&Commit>>::new();
    for commit in history
        .iter()
        .filter(|commit| commit.time >= since && commit.paths.len() <= MAX_FILES)
    {
        let paths = commit.paths.iter().filter(|path| is_product_code(path));
        paths.for_each(|path| by_file.entry(path).or_default().push(commit));
    }
    by_file.retain(|path, _| project.root.join(path).is_file());
    Ok(by_file
        .iter()
        .flat_map(|(path, commits)| for_file(path, commits))
        .collect())
}

fn for_file(path: &str, commits: &[&Commit]) -> Vec<Candidate> {
    let those = |test: fn(&Commit) -> bool| {
        commits
            .iter()
            .copied()
            .filter(|commit| test(commit))
            .collect::<Vec<_>>()
    };
    let (reverts, fixes, target) = (
        those(Commit::is_revert),
        those(is_fix),
        Target::Path(path.into()),
    );
    let reverted = |remedy| {
        let advice = format!("Before you change it, read why: {}.", listed(&reverts));
        Candidate::new(
            remedy,
            "reverted",
            target.clone(),
            reverts.iter().map(|revert| revert.id.clone()),
        )
        .saying(
            format!(
                "Changes to `{path}` have been reverted {} times.",
                reverts.len()
            ),
            advice,
        )
    };
    let mut candidates = vec![reverted(Remedy::Lesson)];
    candidates.extend((reverts.len() >= 5).then(|| reverted(Remedy::Rule)));
    // A busy file gets many fixes without being fragile.
    if 2 * fixes.len() > commits.len() {
        let days = fixes
            .iter()
            .map(|fix| (fix.time / SECONDS_A_DAY).to_string());
        let title = format!(
            "{} of the last {} commits to `{path}` were fixes.",
            fixes.len(),
            commits.len()
        );
        let advice = format!(
            "Add a test with any change to it, and keep these fixed: {}.",
            listed(&fixes)
        );
        candidates
            .push(Candidate::new(Remedy::Lesson, "fixed", target, days).saying(title, advice));
    }
    candidates
}

fn is_fix(commit: &Commit) -> bool {
    let subject = commit.subject.to_lowercase();
    let words = || {
        subject
            .split(|letter: char| !letter.is_alphabetic())
            .filter(|word| !word.is_empty())
    };
    !commit.is_revert()
        && words()
            .take(2)
            .any(|word| matches!(word, "fix" | "fixes" | "fixed" | "bugfix" | "hotfix"))
        && !words().any(|word| {
            matches!(
                word,
                "typo" | "typos" | "lint" | "docs" | "comment" | "formatting"
            )
        })
}

fn listed(commits: &[&Commit]) -> String {
    let described = commits
        .iter()
        .take(3)
        .map(|commit| format!("{} ({:.100})", commit.short_id(), mask(&commit.subject)));
    described.collect::<Vec<_>>().join(", ")
}
