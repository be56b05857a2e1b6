//! Checkers silenced in ways that Codex 11 doesn't read: in other languages, and through a file of ignored paths.

use super::MAX_PER_FILE;
use crate::ballot::{Check, Objection};
use crate::change::{Change, FileChange};
use crate::source_text::{Family, is_incidental, is_product_code};
use crate::words::{contains_any, listed};

const SILENCED: Check = Check {
    id: "check-loosened",
    fix: "Fix what the checker reports, or name the one rule and say why it doesn't apply.",
};
/// Whole lines that silence every rule, or a whole group. Without spaces.
const BLANKETS: &str = "@SuppressWarnings(\"all\") @Suppress(\"ALL\") #pragmawarningdisable #nullabledisable #![allow(unused)] \
                        #![allow(dead_code)] #rubocop:disableall //phpcs:ignoreFile //phpcs:disable";
const IGNORE_FILES: &str = ".eslintignore .stylelintignore .semgrepignore";

pub(super) fn check(change: &Change) -> Vec<Objection> {
    change
        .texts()
        .filter(|file| !is_incidental(&file.path))
        .flat_map(silenced_in)
        .collect()
}

fn silenced_in(file: &FileChange) -> Vec<Objection> {
    let silences = |line: &str| {
        if listed(IGNORE_FILES, file.name()) {
            is_product_code(line.trim()) && !is_incidental(line) && !contains_any(line, "* ! #")
        } else {
            line.trim_start().starts_with(['@', '#', '/'])
                && listed(BLANKETS, &line.replace([' ', '\t'], ""))
        }
    };
    if Family::of(&file.path).is_none() && !listed(IGNORE_FILES, file.name()) {
        return Vec::new();
    }
    let earlier = file.removed().filter(|(_, line)| silences(line)).count();
    let added = file
        .added()
        .filter(|(_, line)| silences(line))
        .skip(earlier)
        .take(MAX_PER_FILE);
    added
        .map(|(number, _)| {
            SILENCED.at(
                file,
                number,
                false,
                "With this, a checker no longer reports on this code.",
            )
        })
        .collect()
}
