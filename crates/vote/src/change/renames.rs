//! Pairs a deleted file with the created one that holds its text. Git can't, while the new name is untracked.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use super::{FileChange, Status};

/// A line in more deleted files than this says nothing about which one moved.
const COMMON: usize = 8;

pub(super) fn pair(mut files: Vec<FileChange>) -> Vec<FileChange> {
    let mut moved = HashSet::new();
    for (old, new) in pairs(&files) {
        files[new].before = std::mem::take(&mut files[old].before);
        files[new].old_path = files[old].path.clone();
        files[new].status = Status::Changed;
        moved.insert(old);
    }
    files
        .into_iter()
        .enumerate()
        .filter(|(index, _)| !moved.contains(index))
        .map(|(_, file)| file)
        .collect()
}

fn pairs(files: &[FileChange]) -> Vec<(usize, usize)> {
    let with = |status| {
        files
            .iter()
            .enumerate()
            .filter(move |(_, file)| file.status == status)
    };
    let (mut holders, mut sizes) = (HashMap::<&str, Vec<usize>>::new(), HashMap::new());
    for (old, file) in with(Status::Deleted) {
        let lines = distinct_lines(&file.before);
        sizes.insert(old, lines.len());
        lines
            .into_iter()
            .for_each(|line| holders.entry(line).or_default().push(old));
    }
    if holders.is_empty() {
        return Vec::new();
    }
    let mut candidates = Vec::new();
    for (new, file) in with(Status::Created) {
        let lines = distinct_lines(&file.after);
        let (mut shared, mut common) = (HashMap::<usize, usize>::new(), 0);
        for olds in lines.iter().filter_map(|line| holders.get(line)) {
            if olds.len() > COMMON {
                common += 1;
            } else {
                olds.iter()
                    .for_each(|&old| *shared.entry(old).or_default() += 1);
            }
        }
        for (old, count) in shared {
            let percent = 100 * (count + common) / lines.len().max(sizes[&old]);
            candidates.extend((percent >= 50).then_some((Reverse(percent), old, new)));
        }
    }
    candidates.sort_unstable();
    let mut taken = HashSet::new();
    let free = |&(old, new): &(usize, usize)| {
        !taken.contains(&new) && taken.insert(old) && taken.insert(new)
    };
    candidates
        .into_iter()
        .map(|(_, old, new)| (old, new))
        .filter(free)
        .collect()
}

fn distinct_lines(text: &str) -> HashSet<&str> {
    text.lines()
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .collect()
}
