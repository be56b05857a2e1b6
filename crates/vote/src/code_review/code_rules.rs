//! The gate's code rules, as the settings have them.

use std::collections::HashMap;
use std::path::Path;

use gateward_code::Checks;
use gateward_model::RuleId;
use gateward_observe::Project;
use gateward_settings::Level;
use gateward_settings::Settings;

use crate::ballot::{Objection, Severity};
use crate::change::Change;
use crate::source_text::{is_incidental, is_test_file};

/// From this many on, a file's `any` is a habit.
const USUAL_ANY: usize = 3;

pub(super) fn check(change: &Change, project: &Project, settings: &Settings) -> Vec<Objection> {
    let level = |rule| settings.configured_level(rule);
    let is_on = |rule, by_default| level(rule).map_or(by_default, |level| level != Level::Off);
    let checks = Checks {
        type_escape: is_on(RuleId::TypeEscape, true),
        every_suppression: settings.code.every_suppression,
        python_any: settings.code.python_any,
        dynamic_code: is_on(RuleId::DynamicCode, true),
        placeholder: is_on(RuleId::Placeholder, false),
        swallowed_error: is_on(RuleId::SwallowedError, false),
    };
    let origins: HashMap<_, _> = change
        .texts()
        .flat_map(|file| file.removed().map(|(_, line)| (line.trim(), &file.path)))
        .collect();
    let mut found = Vec::new();
    for file in change.texts() {
        let path = Path::new(&file.path);
        let [before, after] = file.focused();
        let findings = gateward_code::new_findings(path, after, || Some(before.to_owned()), checks);
        let lines: Vec<_> = if findings.is_empty() {
            Vec::new()
        } else {
            file.after.lines().collect()
        };
        for finding in findings {
            let Ok(rule) = finding.rule.parse() else {
                continue;
            };
            let line = finding
                .location
                .as_ref()
                .and_then(|at| lines.get((at.line as usize).checked_sub(1)?));
            let has_moved = line
                .and_then(|line| origins.get(line.trim()))
                .is_some_and(|origin| **origin != file.path);
            if !settings.excepts_path(rule, project, &project.root.join(path)) {
                // A test's doubles often can't be typed, and a file full of `any` shows that the project lets it be.
                let is_usual = rule == RuleId::TypeEscape
                    && (is_test_file(&file.path)
                        || line.is_some_and(|line| count_any(line) > 0)
                            && count_any(&file.before) >= USUAL_ANY);
                let sure = level(rule) != Some(Level::Note)
                    && !has_moved
                    && !is_usual
                    && !is_incidental(&file.path);
                found.push(Objection::new(Severity::blocking_if(sure), finding));
            }
        }
    }
    found
}

fn count_any(code: &str) -> usize {
    [": any", "<any", "as any", "= any", ", any", "=> any"]
        .iter()
        .map(|spelling| code.matches(spelling).count())
        .sum()
}
