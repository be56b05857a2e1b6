//! The code reviewer: is the change sound, and does it leave the project's own checks as strict as it found them?

mod breakage;
mod code_rules;
mod config_values;
mod pipeline_loosened;
mod settings_loosened;
mod test_files;
mod tests_skipped;
mod tests_weakened;

use gateward_observe::Project;
use gateward_settings::Settings;

use crate::ballot::Objection;
use crate::change::Change;

pub(crate) fn review(change: &Change, project: &Project, settings: &Settings) -> Vec<Objection> {
    let mut found = code_rules::check(change, project, settings);
    for check in [
        breakage::check,
        tests_skipped::check,
        tests_weakened::check,
        settings_loosened::check,
        pipeline_loosened::check,
    ] {
        found.extend(check(change));
    }
    found
}
