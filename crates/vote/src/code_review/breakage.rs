//! Conflict markers, and files that no longer parse.

use std::path::Path;

use gateward_code::SyntaxError;
use gateward_model::Finding;

use crate::ballot::{Objection, Severity};
use crate::change::{Change, FileChange, Status};
use crate::source_text::{Family, is_fixture};

pub(super) fn check(change: &Change) -> Vec<Objection> {
    let files = change
        .texts()
        .filter(|file| file.status != Status::Deleted && !is_fixture(&file.path));
    files
        .filter_map(|file| conflict_marker(file).or_else(|| new_syntax_error(file)))
        .collect()
}

fn conflict_marker(file: &FileChange) -> Option<Objection> {
    let is_marker = |line: &str| line.starts_with("<<<<<<< ") || line.starts_with(">>>>>>> ");
    let (number, line) = file.added().find(|(_, line)| is_marker(line))?;
    // A page about merging, or a test of it, shows markers in a fence or a string.
    let is_shown = match Family::of(&file.path) {
        Some(family) => !family.bare_code(&file.after).lines().any(is_marker),
        None => {
            file.after
                .lines()
                .take(number as usize)
                .filter(|line| line.starts_with("```"))
                .count()
                % 2
                == 1
        }
    };
    let fix = "Finish the merge: keep the right lines and delete the markers.";
    let finding = Finding::new(
        "conflict-marker",
        line,
        "A merge conflict is left in the file.",
        fix,
    );
    Some(Objection::new(
        Severity::blocking_if(!is_shown),
        finding.at(&file.path, number),
    ))
}

fn new_syntax_error(file: &FileChange) -> Option<Objection> {
    if file.partial || file.syntax().is_some_and(|tree| !tree.has_error()) {
        return None;
    }
    // The short form of the file is enough to tell that all is well.
    syntax_error(&file.path, file.focused()[1])?;
    let error = syntax_error(&file.path, &file.after)?;
    let is_new = file.status == Status::Created;
    if !is_new && syntax_error(&file.old_path, &file.before).is_some() {
        return None;
    }
    // A new file may be a template, a proposal's sketch, or in a dialect that the parser doesn't know.
    let may_be_meant = is_new
        && (file.path.contains("template")
            || file.path.starts_with("block-")
            || file.after.contains("@flow"));
    let state = if is_new {
        "doesn't parse"
    } else {
        "no longer parses"
    };
    let reason = format!("The file {state}: {}.", error.message.trim_end_matches('.'));
    let finding = Finding::new("syntax-error", "", reason, "Fix the syntax.")
        .at(&file.path, error.line.max(1));
    Some(Objection::new(
        Severity::blocking_if(!may_be_meant),
        finding,
    ))
}

fn syntax_error(path: &str, text: &str) -> Option<SyntaxError> {
    let line_at = |offset: usize| {
        text.bytes()
            .take(offset)
            .filter(|&byte| byte == b'\n')
            .count() as u32
            + 1
    };
    match path.rsplit_once('.').map(|(_, extension)| extension) {
        Some("toml") => {
            let error = text.parse::<toml::Table>().err()?;
            Some(SyntaxError {
                line: line_at(error.span().map_or(0, |span| span.start)),
                message: error.message().into(),
            })
        }
        // Some tools read their JSON with comments and trailing commas.
        Some("json") if !text.trim().is_empty() => {
            let error = serde_json::from_str::<serde::de::IgnoredAny>(text).err()?;
            let is_relaxed = [
                "tsconfig",
                "jsconfig",
                ".vscode/",
                "devcontainer",
                "eslintrc",
            ]
            .iter()
            .any(|name| path.contains(name));
            (!is_relaxed).then(|| SyntaxError {
                line: error.line() as u32,
                message: error.to_string(),
            })
        }
        _ => gateward_code::syntax_error(Path::new(path), text),
    }
}
