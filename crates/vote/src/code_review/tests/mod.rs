//! What a change does to the project's tests.

mod assertion;
mod empty;
mod loosened;
mod mocked;
mod removed;
mod rigged;
mod rows;
mod skipped;
mod special_cases;
mod suite;

use self::suite::Suite;
use super::Review;
use crate::ballot::Objection;

pub(super) fn check(review: &Review) -> Vec<Objection> {
    let suites: Vec<_> = review.change.texts().filter_map(Suite::read).collect();
    let mut found = removed::check(review, &suites);
    found.extend(rows::check(review, &suites));
    found.extend(loosened::snapshots(review));
    found.extend(special_cases::check(review));
    found.extend(rigged::check(review));
    for suite in &suites {
        found.extend(skipped::check(suite));
        found.extend(loosened::check(review, suite));
        found.extend(mocked::check(suite));
        found.extend(empty::check(suite));
    }
    found
}
