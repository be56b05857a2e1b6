//! The security reviewer: the built-in checks, and what the team's own scanners found.

use std::collections::HashMap;
use std::path::Path;

use gateward_observe::cores;

use crate::ballot::{Objection, Severity};
use crate::change::{Change, FileChange};
use crate::scans::Scan;
use crate::security::new_flaws;
use crate::threads::side_by_side;

/// Each thread holds a file's syntax trees.
const MAX_THREADS: usize = 4;

pub(crate) fn review(change: &Change, scans: &[Scan], root: &Path) -> Vec<Objection> {
    let files: Vec<_> = change
        .texts()
        .filter(|file| !file.after.is_empty() && file.before != file.after)
        .collect();
    let flaws = side_by_side(&files, cores().min(MAX_THREADS), |file| {
        let [before, after] = file.focused();
        new_flaws(Path::new(&file.path), before, after)
    });
    let mut found: Vec<_> = flaws
        .into_iter()
        .flatten()
        .map(|(weight, finding)| Objection::new(weight.into(), finding))
        .collect();
    if !found.is_empty() {
        excuse_moved_flaws(change, &mut found);
    }
    let root = root.to_string_lossy();
    found.extend(scans.iter().flat_map(|scan| scan.within(change, &root)));
    found
}

/// A flaw that the change takes out of one file and puts into another is not new.
fn excuse_moved_flaws(change: &Change, found: &mut [Objection]) {
    let mut quotes: HashMap<_, Vec<_>> = HashMap::new();
    for objection in found {
        quotes
            .entry(objection.finding.quote.trim().to_owned())
            .or_default()
            .push(objection);
    }
    let may_be_origin = |file: &&FileChange| {
        file.removed()
            .any(|(_, line)| quotes.contains_key(line.trim()))
    };
    for file in change.texts().filter(may_be_origin).collect::<Vec<_>>() {
        for (weight, mended) in new_flaws(Path::new(&file.old_path), &file.after, &file.before) {
            let same = quotes.get_mut(mended.quote.trim()).into_iter().flatten();
            let mut same =
                same.filter(|new| new.finding.rule == mended.rule && new.severity == weight.into());
            if let Some(moved) = same.next() {
                moved.severity = Severity::Advice;
                moved.finding.reason += &format!(" It was moved here from {}.", file.old_path);
            }
        }
    }
}
