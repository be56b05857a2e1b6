//! New imports that no file provides and no manifest declares.

mod javascript;
mod others;
mod python;

use super::Review;
use crate::ballot::{Check, Objection};
use crate::project_files::{ProjectFiles, folders_around, joined};
use crate::source_text::{Family, is_incidental, is_test_file};
use crate::words::mentions;

const UNRESOLVED: Check = Check {
    id: "import-unresolved",
    fix: "Use what the project has, write what is missing, or declare the dependency.",
};
/// The most imports of one change that are followed.
const MAX_IMPORTS: usize = 200;
/// A build or a generator may write a file with such a name.
const GENERATED: &str =
    "gen generated build dist out pb proto version wasm pkg types native static assets";

/// What an import asks for in vain.
enum Missing {
    /// A module of the project's own.
    File(String),
    /// A name that the project's module lacks.
    Name { name: String, module: String },
    /// A package from elsewhere. The name that is imported may differ from the one that is declared.
    Package { name: String, manifest: String },
}

pub(super) fn check(review: &Review) -> Vec<Objection> {
    let Some(files) = &review.files else {
        return Vec::new();
    };
    let (mut found, mut budget) = (Vec::new(), MAX_IMPORTS);
    for file in review
        .change
        .texts()
        .filter(|file| !is_incidental(&file.path) && !file.path.contains("template"))
    {
        let Some(family) = Family::of(&file.path) else {
            continue;
        };
        let [before, after] = file.outlines();
        for statement in after.missing_from(before) {
            let is_import = statement.is_import()
                || matches!(statement.first_word(), "export" | "mod" | "pub")
                    && statement.last_line - statement.line < 50
                    && statement
                        .words()
                        .any(|word| word == "from" || word == "mod");
            // An import that may fail is written under a `try` or a condition.
            let is_optional = after.ancestors(statement).any(|it| {
                it.is_condition()
                    || it.is_handler()
                    || matches!(it.first_word(), "try" | "else" | "begin")
            });
            let may_call_a_module = family == Family::Python
                && statement.bare.contains('.')
                && budget > MAX_IMPORTS / 2;
            if !(is_import || may_call_a_module) || is_optional || budget == 0 {
                continue;
            }
            budget -= 1;
            let missing = match family {
                Family::Python if !is_import => python::missing_member(files, file, statement),
                Family::Python => python::missing(files, file, statement),
                Family::JavaScript => javascript::missing(files, file, statement),
                Family::Go => others::missing_in_go(files, file, statement),
                Family::Rust => others::missing_in_rust(files, file, statement),
                Family::Ruby => others::missing_in_ruby(files, file, statement),
                _ => None,
            };
            let (sure, reason) = match missing {
                Some(Missing::File(module)) => (
                    !mentions(&module, GENERATED),
                    format!("No file of the project provides `{module}`."),
                ),
                Some(Missing::Name { name, module }) => {
                    (true, format!("{module} has no `{name}`."))
                }
                Some(Missing::Package { name, manifest }) => (
                    false,
                    format!("{manifest} doesn't declare `{name}`, and no file provides it."),
                ),
                None => continue,
            };
            // A test may be written before its code, and a variable may share a module's name.
            found.push(UNRESOLVED.at(
                file,
                statement.line,
                sure && is_import && !is_test_file(&file.path),
                reason,
            ));
        }
    }
    found
}

/// The files with one of these names in the folders around `path`, from the nearest, each with its text.
fn manifests(files: &ProjectFiles, path: &str, names: &str) -> Vec<(String, std::rc::Rc<str>)> {
    let paths = folders_around(path)
        .flat_map(|folder| names.split(' ').map(move |name| joined(folder, name)));
    paths
        .filter_map(|path| Some((path.clone(), files.read(&path)?)))
        .collect()
}
