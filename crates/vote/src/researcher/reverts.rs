//! Code that was reverted before and that the change brings back.

use std::collections::{HashMap, HashSet};

use gateward_model::Finding;

use crate::ballot::{Objection, Severity};
use crate::change::{Change, FileChange};
use crate::error::Result;
use crate::git::{Blob, Commit, Git};

/// The most reverts of one file that are looked at.
const MAX_REVERTS: usize = 10;

pub(super) fn check(git: Git, change: &Change, history: &[Commit]) -> Result<Vec<Objection>> {
    let mut reverts = HashMap::<&str, Vec<&Commit>>::new();
    for commit in history.iter().filter(|commit| commit.is_revert()) {
        commit
            .paths
            .iter()
            .for_each(|path| reverts.entry(path).or_default().push(commit));
    }
    let of_file = |file: &FileChange| {
        reverts
            .get(file.old_path.as_str())
            .into_iter()
            .flatten()
            .take(MAX_REVERTS)
    };
    let pairs: Vec<_> = change
        .texts()
        .flat_map(|file| of_file(file).map(move |&revert| (file, revert)))
        .collect();
    let sides = |(file, revert): &(&FileChange, &Commit)| {
        ["^", ""].map(|side| format!("{}{side}:{}", revert.id, file.old_path))
    };
    let blobs = git.blobs(&pairs.iter().flat_map(sides).collect::<Vec<_>>())?;
    let text = |blob: &Blob| match blob {
        Blob::Bytes(bytes) => String::from_utf8_lossy(bytes).into_owned(),
        _ => String::new(),
    };
    let compare = |((file, revert), [with, without]): (&(&FileChange, &Commit), &[Blob; 2])| {
        brought_back(file, revert, &text(with), &text(without))
    };
    let mut found: Vec<_> = pairs
        .iter()
        .zip(blobs.as_chunks().0)
        .filter_map(compare)
        .collect();
    found.dedup_by(|one, other| one.finding.location == other.finding.location);
    Ok(found)
}

fn brought_back(
    file: &FileChange,
    revert: &Commit,
    with: &str,
    without: &str,
) -> Option<Objection> {
    let (with, without, before) = (
        telling_lines(with),
        telling_lines(without),
        telling_lines(&file.before),
    );
    let reverted: HashSet<_> = with.difference(&without).copied().collect();
    let is_back =
        |(_, line): &(u32, &str)| reverted.contains(line.trim()) && !before.contains(line.trim());
    let back: Vec<_> = file.added().filter(is_back).collect();
    let count = back
        .iter()
        .map(|(_, line)| line.trim())
        .collect::<HashSet<_>>()
        .len();
    if 2 * count <= reverted.len() {
        return None;
    }
    let &(number, line) = back.first()?;
    let reason = format!(
        "Commit {} ({}) took this code out, and the change brings back {count} of its {} lines.",
        revert.short_id(),
        revert.subject,
        reverted.len()
    );
    let fix = format!(
        "Read `git show {}`, and deal with the cause of that revert first.",
        revert.short_id()
    );
    // Code that comes back altered has likely been mended.
    // A lone line of settings is most often a version, tried again later.
    let unaltered = 10 * count >= 9 * reverted.len()
        && (count > 1 || crate::source_text::is_product_code(&file.path));
    let finding = Finding::new("reverted-before", line.trim(), reason, fix).at(&file.path, number);
    Some(Objection::new(Severity::blocking_if(unaltered), finding))
}

fn telling_lines(text: &str) -> HashSet<&str> {
    text.lines()
        .map(str::trim)
        .filter(|line| line.len() >= 10)
        .collect()
}
