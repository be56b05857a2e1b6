//! Files that nearly always change with a changed one, and didn't.

use std::collections::{BTreeMap, HashMap, HashSet};

use gateward_model::Finding;

use crate::ballot::{Objection, Severity};
use crate::change::{Change, FileChange, Status};
use crate::git::Commit;
use crate::words::mentions;

/// A commit of more files than this is a sweep, and ties none of them together.
const SWEEP: usize = 30;
/// The least commits together, and their least share in percent.
const LEAST_COMMITS: usize = 4;
const LEAST_PERCENT: usize = 80;

pub(super) fn check(
    change: &Change,
    history: &[Commit],
    exists: impl Fn(&str) -> bool,
) -> Vec<Objection> {
    let touched: HashSet<_> = change
        .files
        .iter()
        .flat_map(|file| [file.path.as_str(), &file.old_path])
        .collect();
    let mut commits_of = HashMap::<&str, Vec<&Commit>>::new();
    for commit in history
        .iter()
        .filter(|commit| commit.paths.len() <= SWEEP && !is_routine(commit))
    {
        commit
            .paths
            .iter()
            .for_each(|path| commits_of.entry(path).or_default().push(commit));
    }
    // Each missing companion is reported once, at the file that it follows most closely.
    let mut missing = BTreeMap::<&str, (usize, usize, &FileChange)>::new();
    for file in change
        .texts()
        .filter(|file| file.status == Status::Changed && file.before != file.after)
    {
        let Some(commits) = commits_of.get(file.old_path.as_str()) else {
            continue;
        };
        let mut together = HashMap::<&str, usize>::new();
        commits
            .iter()
            .flat_map(|commit| &commit.paths)
            .for_each(|path| *together.entry(path).or_default() += 1);
        for (companion, count) in together {
            let is_closest = missing
                .get(companion)
                .is_none_or(|&(best, ..)| count > best);
            if count >= LEAST_COMMITS
                && 100 * count >= LEAST_PERCENT * commits.len()
                && !touched.contains(companion)
                && is_closest
            {
                missing.insert(companion, (count, commits.len(), file));
            }
        }
    }
    let report = |(companion, (count, total, file)): (&str, (usize, usize, &FileChange))| {
        let reason = format!(
            "{companion} changed in {count} of the last {total} commits to {}, but not here.",
            file.path
        );
        let fix = format!("Check whether {companion} needs a matching change.");
        let finding = Finding::new("missing-companion", "", reason, fix)
            .at(&file.path, file.first_changed_line());
        Objection::new(Severity::Advice, finding)
    };
    missing
        .into_iter()
        .filter(|(companion, _)| exists(companion))
        .map(report)
        .collect()
}

/// Releases and bumps of dependencies touch the same files each time, and say nothing about other work on them.
fn is_routine(commit: &Commit) -> bool {
    let subject = commit.subject.trim_start_matches('v');
    subject.starts_with(|first: char| first.is_ascii_digit())
        || mentions(subject, "release bump version deps dependency dependencies")
}
