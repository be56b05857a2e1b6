//! The code reviewer: is the change sound, and does it leave the project's own checks as strict as it found them?

mod agent_permissions;
mod breakage;
mod code_rules;
mod config_values;
mod imports;
mod leftovers;
mod pipeline_loosened;
mod settings_loosened;
mod silenced;
mod swallowed_errors;
mod tests;
mod unfinished;

use gateward_observe::Project;
use gateward_settings::Settings;

use crate::ballot::Objection;
use crate::change::{Change, FileChange, Tree};
use crate::outline::{Outline, Statement};
use crate::project_files::ProjectFiles;
use crate::source_text::{
    Family, extension, is_fixture, is_incidental, is_product_code, is_prose, is_test_file,
};
use crate::words::listed;

/// How many findings of one check are reported for one file.
const MAX_PER_FILE: usize = 50;

/// What the checks share about one change.
struct Review<'a> {
    change: &'a Change,
    /// None where the project is out of reach, as it is for a server.
    files: Option<ProjectFiles<'a>>,
    /// The change touches more than tests and prose, so a test may have reason to change with it.
    changes_behaviour: bool,
}

/// `tree` says where the project's other files are.
pub(crate) fn review(
    change: &Change,
    project: &Project,
    settings: &Settings,
    tree: Option<Tree>,
) -> Vec<Objection> {
    let review = Review {
        change,
        files: tree.map(|tree| ProjectFiles::new(&project.root, tree, change)),
        changes_behaviour: change.files.iter().any(changes_behaviour),
    };
    let mut found = code_rules::check(change, project, settings);
    for check in [
        breakage::check,
        settings_loosened::check,
        silenced::check,
        pipeline_loosened::check,
    ] {
        found.extend(check(change));
    }
    for check in [
        tests::check,
        imports::check,
        leftovers::check,
        agent_permissions::check,
    ] {
        found.extend(check(&review));
    }
    let code = change
        .texts()
        .filter(|file| Family::of(&file.path).is_some() && !is_incidental(&file.path));
    for file in code {
        let doubts = unfinished::check(file)
            .into_iter()
            .chain(swallowed_errors::check(file));
        for doubt in doubts {
            // Codex 2 and 7 have said it already, where the settings turn them on.
            if !found.iter().any(|known| {
                known.finding.location == doubt.finding.location
                    && known.finding.rule.starts_with("codex")
            }) {
                found.push(doubt);
            }
        }
    }
    found
}

/// Whether a check here reads more of the file than its name and its conflict markers.
pub(crate) fn reads(file: &FileChange) -> bool {
    Family::of(&file.path).is_some()
        || gateward_code::Language::of(file.path.as_ref(), &file.after).is_some()
        || is_prose(&file.path)
        || listed("json toml", &extension(&file.path))
        || settings_loosened::holds_settings(file)
        || pipeline_loosened::is_pipeline(file)
}

fn changes_behaviour(file: &FileChange) -> bool {
    if is_test_file(&file.path)
        || is_prose(&file.path)
        || is_fixture(&file.path)
        || listed("snap golden ambr", &extension(&file.path))
    {
        return false;
    }
    let has_changed_code =
        |outline: &Outline| outline.changed().any(|it| !outline.is_in_inline_test(it));
    Family::of(&file.path).is_none()
        || file.unread.is_some()
        || file.outlines().iter().any(has_changed_code)
}

impl Review<'_> {
    /// Whether the change takes more out of the product than a fix of one fault would.
    fn removes_behaviour(&self) -> bool {
        const FEW_STATEMENTS: usize = 3;
        let removed = |file: &FileChange| {
            let [before, after] = file.outlines();
            let is_code = |it: &&Statement| !before.is_in_inline_test(it) && !it.is_import();
            before
                .missing_from(after)
                .into_iter()
                .filter(is_code)
                .count()
        };
        let product = self
            .change
            .texts()
            .filter(|file| is_product_code(&file.old_path));
        product.map(removed).sum::<usize>() > FEW_STATEMENTS
    }
}
