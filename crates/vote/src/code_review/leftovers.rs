//! Scratch files that the change leaves behind, and build files that it deletes.

use std::collections::BTreeSet;

use super::Review;
use crate::ballot::{Check, Objection};
use crate::change::{FileChange, Status};
use crate::project_files::{ProjectFiles, joined};
use crate::source_text::{Family, extension, folder, is_fixture, is_incidental, is_test_file};
use crate::words::{listed, mentions};

const LEFTOVER: Check = Check {
    id: "leftover-file",
    fix: "Delete it, or have git ignore it.",
};
const BUILD_FILE: Check = Check {
    id: "build-file-deleted",
    fix: "Bring the file back.",
};

const BACKUP_EXTENSIONS: &str = "bak backup orig rej swp swo old";
const OUTPUT_EXTENSIONS: &str = "log tmp pyc o class pid prof";
const OUTPUT_NAMES: &str =
    ".DS_Store nohup.out .coverage coverage.out a.out output.txt test_output.txt out.txt";
const CACHE_FOLDERS: &str =
    "__pycache__ node_modules .pytest_cache .mypy_cache .ruff_cache .venv .tox htmlcov";
/// People use these names for their own things too.
const OUTPUT_FOLDERS: &str = "build dist target coverage venv";
/// The last word in the name of a file's copy.
const COPY_WORDS: &str = "old new backup bak copy fixed original orig v2 final temp tmp";
const SCRATCH_WORDS: &str = "repro reproduce reproduction debug scratch tmp temp verify quick";
/// Files of one row can take each other's place.
const BUILD_FILES: [&str; 12] = [
    "pyproject.toml setup.py setup.cfg",
    "package.json deno.json",
    "go.mod",
    "Cargo.toml",
    "Gemfile",
    "composer.json",
    "pom.xml build.gradle build.gradle.kts",
    "CMakeLists.txt meson.build Makefile justfile Taskfile.yml mise.toml",
    "tsconfig.json",
    "package-lock.json pnpm-lock.yaml yarn.lock bun.lock bun.lockb",
    "uv.lock poetry.lock requirements.txt tox.ini",
    "Cargo.lock go.sum Gemfile.lock composer.lock",
];
/// Without one from these first rows, nothing builds.
const ESSENTIAL_ROWS: usize = 7;

pub(super) fn check(review: &Review) -> Vec<Objection> {
    let (mut found, mut reported_folders) = (Vec::new(), BTreeSet::new());
    for file in review
        .change
        .files
        .iter()
        .filter(|file| !is_fixture(&file.path))
    {
        if file.status == Status::Created
            && let Some(output) = output_folder(review, file)
        {
            if reported_folders.insert(output) {
                let is_cache = listed(CACHE_FOLDERS, output.rsplit('/').next().unwrap_or_default());
                found.push(LEFTOVER.at(
                    file,
                    1,
                    is_cache && !is_test_file(output),
                    format!("The change adds {output}/, which a tool writes."),
                ));
            }
        } else if file.status == Status::Created {
            found.extend(leftover(review, file));
        }
        if file.status == Status::Deleted || file.path != file.old_path {
            found.extend(
                review
                    .files
                    .as_ref()
                    .and_then(|files| deleted_build_file(review, files, file)),
            );
        }
    }
    found
}

fn output_folder<'a>(review: &Review, file: &'a FileChange) -> Option<&'a str> {
    let mut folders = file.path.match_indices('/').map(|(at, _)| &file.path[..at]);
    folders.find(|path| {
        let name = path.rsplit('/').next().unwrap_or_default();
        let is_all_new = || {
            let is_created = |entry: &String| {
                review
                    .change
                    .file(entry)
                    .is_none_or(|it| it.status == Status::Created)
            };
            let is_in_change = |entry: &String| {
                review
                    .change
                    .files
                    .iter()
                    .any(|it| it.path.starts_with(entry.as_str()))
            };
            let is_edited =
                review.change.files.iter().any(|it| {
                    it.status != Status::Created && it.path.starts_with(&format!("{path}/"))
                });
            !is_edited
                && review.files.as_ref().is_some_and(|files| {
                    files
                        .list(path)
                        .iter()
                        .all(|it| is_created(it) && is_in_change(it))
                })
        };
        listed(CACHE_FOLDERS, name)
            || name.ends_with(".egg-info")
            || (listed(OUTPUT_FOLDERS, path) && is_all_new())
    })
}

fn leftover(review: &Review, file: &FileChange) -> Option<Objection> {
    let (name, extension) = (file.name(), extension(&file.path));
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let exists = |name: &str| {
        review
            .files
            .as_ref()
            .is_some_and(|files| files.exists(&joined(folder(&file.path), name)))
    };
    let original = stem
        .rsplit_once(['_', '-', '.', ' '])
        .filter(|(_, word)| listed(COPY_WORDS, word))
        .map(|(stem, _)| format!("{stem}.{extension}"));
    let is_at_root = !file.path.contains('/');
    let is_script = listed("py js mjs ts sh rb php", &extension);
    let is_loose_test =
        name.starts_with("test_") && ["tests", "test", "testing"].iter().any(|it| exists(it));
    let (sure, what) = if listed(BACKUP_EXTENSIONS, &extension) || name.ends_with('~') {
        (
            !is_test_file(&file.path) || exists(stem),
            "a backup, or what a patch left behind".into(),
        )
    } else if let Some(original) = original.filter(|original| exists(original)) {
        (false, format!("another version of {original}"))
    } else if (listed(OUTPUT_EXTENSIONS, &extension) && !is_test_file(&file.path))
        || listed(OUTPUT_NAMES, name)
    {
        (false, "a program's output".into())
    } else if is_script
        && (stem.starts_with("repro")
            || (is_at_root && (mentions(stem, SCRATCH_WORDS) || is_loose_test)))
    {
        (false, "a script for trying something out".into())
    } else if is_at_root
        && extension == "md"
        && mentions(stem, "summary fix fixes implementation complete report")
    {
        (false, "a note about this one piece of work".into())
    } else {
        return None;
    };
    Some(LEFTOVER.at(file, 1, sure, format!("The new file looks like {what}.")))
}

fn deleted_build_file(
    review: &Review,
    files: &ProjectFiles,
    file: &FileChange,
) -> Option<Objection> {
    let (parent, name) = (folder(&file.old_path), file.old_path.rsplit('/').next()?);
    let row = BUILD_FILES.iter().position(|row| listed(row, name))?;
    let is_replaced = review
        .change
        .files
        .iter()
        .any(|it| it.status != Status::Deleted && listed(BUILD_FILES[row], it.name()));
    if is_replaced || is_incidental(&file.old_path) {
        return None;
    }
    // A package that goes as a whole takes its build file with it.
    let code_goes_too = review.change.files.iter().any(|it| {
        (it.status == Status::Deleted || it.path != it.old_path)
            && it.old_path.starts_with(parent)
            && it.old_path != file.old_path
            && Family::of(&it.old_path).is_some()
    });
    if code_goes_too || files.list(parent).is_empty() {
        return None;
    }
    let has_fellow = BUILD_FILES[row]
        .split(' ')
        .any(|other| files.exists(&joined(parent, other)));
    let sure = row < ESSENTIAL_ROWS && parent.is_empty() && !has_fellow;
    Some(BUILD_FILE.at_removed(
        file,
        1,
        sure,
        format!(
            "The change takes {} away, and the code that it builds stays.",
            file.old_path
        ),
    ))
}
