//! The security reviewer: the built-in checks, and what the team's own scanners found.

use std::collections::HashMap;
use std::path::Path;

use crate::ballot::{Objection, Severity};
use crate::change::{Change, FileChange};
use crate::scans::Scan;
use crate::security::{self, new_flaws, raw_html, removed_guards};
use crate::source_text::{extension, is_prose};
use crate::threads::side_by_side;
use crate::words::listed;

/// Whether a check here reads the file for more than secrets, or there is no more to find in it.
pub(crate) fn reads(file: &FileChange) -> bool {
    let has_no_code =
        is_prose(&file.path) || listed("json toml lock sum css svg snap", &extension(&file.path));
    has_no_code
        || raw_html::is_template(&file.path)
        || security::reads(Path::new(&file.path), &file.after)
}

/// With no `threads`, all of it runs on the caller's.
pub(crate) fn review(
    change: &Change,
    scans: &[Scan],
    root: &Path,
    threads: usize,
) -> Vec<Objection> {
    let files: Vec<_> = change
        .texts()
        .filter(|file| !file.after.is_empty() && file.before != file.after)
        .collect();
    let flaws = side_by_side(&files, threads, |file| {
        let [before, after] = file.focused();
        security::new_flaws_in(Path::new(&file.path), before, after, file.syntax())
    });
    let mut found: Vec<_> = flaws
        .into_iter()
        .flatten()
        .map(|(weight, finding)| Objection::new(weight.into(), finding))
        .collect();
    if !found.is_empty() {
        excuse_moved_flaws(change, &mut found);
    }
    for objection in files.iter().flat_map(|file| raw_html::check(file)) {
        if !found
            .iter()
            .any(|known| known.finding.location == objection.finding.location)
        {
            found.push(objection);
        }
    }
    found.extend(removed_guards::check(change));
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
