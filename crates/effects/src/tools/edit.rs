//! Edits that replace one piece of a file's text with another.

use std::collections::BTreeSet;
use std::path::Path;

use gateward_model::{Manner, Replacement};
use serde_json::{Value, json};

use crate::shell::Shell;

pub fn simulate(shell: &mut Shell, path: &Path, replacements: &[Replacement]) {
    let after = replaced(shell, path, replacements, apply);
    shell.write(path, &after, Manner::Edit);
}

/// The file's text after replacements that change nothing unless they match to the letter.
pub fn replaced_exactly(shell: &mut Shell, path: &Path, replacements: &[Replacement]) -> String {
    replaced(shell, path, replacements, |text, replacement| {
        apply_exactly(&text, replacement).unwrap_or(text)
    })
}

fn replaced(
    shell: &mut Shell,
    path: &Path,
    replacements: &[Replacement],
    apply: fn(String, &Replacement) -> String,
) -> String {
    let before = shell.read(path);
    let text = if shell.files.kind(path).is_some() {
        shell.known(&before)
    } else {
        Some(String::new())
    };
    let within_limits = |text: String, replacement: &Replacement| {
        let places = if replacement.all {
            text.matches(&replacement.old).count()
        } else {
            1
        };
        shell
            .spend(text.len() + places * replacement.new.len())
            .then(|| apply(text, replacement))
    };
    text.and_then(|text| replacements.iter().try_fold(text, within_limits))
        .unwrap_or_else(|| shell.unknown("the edited file"))
}

fn apply_exactly(text: &str, Replacement { old, new, all }: &Replacement) -> Option<String> {
    let (before, after) = text.split_once(old)?;
    Some(if *all {
        text.replace(old, new)
    } else {
        [before, new, after].concat()
    })
}

/// The cell is added to the notebook, whichever one it replaces: only what is new matters.
pub fn simulate_cell(shell: &mut Shell, path: &Path, source: &str) {
    let before = shell
        .peek(path)
        .and_then(|text| serde_json::from_str::<Value>(&text).ok());
    let mut notebook = before.unwrap_or_else(|| json!({ "cells": [] }));
    if let Some(cells) = notebook.get_mut("cells").and_then(Value::as_array_mut) {
        let kept_lines = |cell: &Value| {
            let lines = cell["source"]
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(Value::as_str);
            lines
                .chain(cell["source"].as_str().unwrap_or_default().lines())
                .filter(|line| source.contains(line.trim_end()))
                .map(str::len)
                .sum::<usize>()
        };
        // Old code that stays in the cell must not count twice, so the cell most like it gives way.
        let replaced = (0..cells.len()).max_by_key(|&index| kept_lines(&cells[index]));
        replaced
            .filter(|&index| kept_lines(&cells[index]) > 0)
            .map(|index| cells.remove(index));
        cells.push(json!({ "cell_type": "code", "source": source }));
    }
    shell.write(path, &notebook.to_string(), Manner::Edit);
}

/// Hosts forgive differences in line endings and indentation, so an edit that doesn't match exactly may still land.
fn apply(text: String, replacement: &Replacement) -> String {
    let Replacement { old, new, .. } = replacement;
    if old.is_empty() {
        return text + new;
    }
    if let Some(edited) = apply_exactly(&text, replacement)
        .or_else(|| apply_exactly(&text.replace("\r\n", "\n"), replacement))
    {
        return edited;
    }
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let wanted: Vec<&str> = old.lines().map(str::trim).collect();
    // One search through the trimmed text takes linear time, where comparing runs of lines would not.
    let trimmed = |text: &str| {
        text.lines()
            .fold("\n".to_owned(), |all, line| all + line.trim() + "\n")
    };
    match trimmed(&text)
        .split_once(&trimmed(old))
        .map(|(before, _)| before.matches('\n').count())
    {
        Some(start) => format!(
            "{}{}\n{}",
            lines[..start].concat(),
            new.trim_end_matches('\n'),
            lines[start + wanted.len()..].concat()
        ),
        None => {
            let wanted = BTreeSet::from_iter(wanted);
            new.lines()
                .filter(|line| !wanted.contains(line.trim()))
                .fold(text + "\n", |text, line| text + line + "\n")
        }
    }
}
