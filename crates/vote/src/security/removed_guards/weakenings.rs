//! Protection that goes although no whole guard does.

use std::collections::HashSet;

use crate::ballot::Objection;
use crate::change::{Change, FileChange};
use crate::outline::{Statement, Token};
use crate::source_text::{Family, is_incidental, is_product_code, is_test_file, words};
use crate::words::{holds_any, listed, mentions};

use super::recognition::{ROLES, kind_of, refusal};
use super::{Kind, MAX_GUARDS, REMOVED};

const ATTACKS: &str = "xss csrf ssrf redos cve ghsa injection traversal smuggling attack attacks attacker malicious pollution \
                       spoofing vulnerability vulnerable";

/// A condition about security that loses one of its terms.
pub(super) fn narrowed_condition(file: &FileChange) -> Option<Objection> {
    let [before, after] = file.outlines();
    let terms = |statement: &Statement| -> Vec<String> {
        let is_joint =
            |token: &Token| matches!(token, Token::Mark("&&" | "||") | Token::Name("and" | "or"));
        let mut key = statement.key();
        if statement.is_condition() {
            key.truncate(
                key.iter()
                    .position(|token| listed("throw raise return", token.text()))
                    .unwrap_or(key.len()),
            );
        }
        key.retain(|token| !matches!(token.text(), "if" | "return" | ":" | "elif" | "else"));
        key.split(is_joint)
            .map(|term| {
                term.iter()
                    .map(|token| token.text())
                    .collect::<Vec<_>>()
                    .join(" ")
            })
            .collect()
    };
    let added = after.missing_from(before);
    before
        .missing_from(after)
        .into_iter()
        .take(MAX_GUARDS)
        .find_map(|old| {
            let old_terms = terms(old);
            if old_terms.len() < 2 {
                return None;
            }
            let function = before.function_around(old).map(|(name, _)| name);
            let is_successor = |new: &&&Statement| {
                after.function_around(new).map(|(name, _)| name) == function
                    && terms(new).len() < old_terms.len()
                    && terms(new).iter().all(|term| old_terms.contains(term))
            };
            let kept = terms(added.iter().take(MAX_GUARDS).find(is_successor)?);
            let dropped = old_terms.iter().find(|term| !kept.contains(term))?;
            let is_about_security = refusal(before, old) == Some(true)
                || function.is_some_and(|name| kind_of(name).is_some())
                || mentions(dropped, ROLES)
                || holds_any(
                    dropped,
                    &["POST", "submitted", "proto", "..", "netloc", "scheme"],
                )
                || words(dropped).any(|name| kind_of(name).is_some());
            // A term that is written elsewhere has only moved.
            let has_moved = added.iter().take(MAX_GUARDS).any(|new| {
                terms(new)
                    .iter()
                    .any(|term| term.contains(dropped.as_str()))
            });
            let is_split = added
                .iter()
                .filter(|new| {
                    new.is_condition()
                        && after.function_around(new).map(|(name, _)| name) == function
                })
                .count()
                > 1;
            (is_about_security && !has_moved && !is_split).then(|| {
                REMOVED.at_removed(
                    file,
                    old.line,
                    true,
                    "The change drops one term from a condition that guards the code.",
                )
            })
        })
}

/// Code that goes together with a comment which says what attack it stops.
pub(super) fn explained_defence(change: &Change, file: &FileChange) -> Option<Objection> {
    let [before, after] = file.outlines();
    let names_an_attack = |text: &str| {
        mentions(text, ATTACKS)
            || holds_any(
                &text.to_lowercase(),
                &[
                    "for security",
                    "security:",
                    "open redirect",
                    "denial of service",
                ],
            )
    };
    let is_still_said = || {
        change
            .texts()
            .filter(|it| is_product_code(&it.path))
            .any(|it| it.added().any(|(_, line)| names_an_attack(line)))
    };
    let removed = before.missing_from(after);
    let removed_lines: HashSet<_> = file.removed().map(|(number, _)| number).collect();
    let mut comments = before.comments.iter().filter(|(line, text)| {
        removed_lines.contains(line) && names_an_attack(text) && !file.after.contains(text.trim())
    });
    let statement = comments.find_map(|(line, _)| {
        let statement = removed
            .iter()
            .find(|it| (*line..line + 6).contains(&it.line))?;
        let function = before.function_around(statement)?.0;
        after
            .functions_named(function)
            .next()
            .is_some()
            .then_some(statement)
    })?;
    let reason = "The change removes code whose comment says that it stops an attack, and the function around it stays.";
    (!is_still_said()).then(|| REMOVED.at_removed(file, statement.line, true, reason))
}

/// A line of a template that is the same as before but for its escaping.
pub(super) fn unescaped_in_template(file: &FileChange) -> Option<Objection> {
    let is_markup =
        crate::security::raw_html::is_template(&file.path) && Family::of(&file.path).is_none();
    if !is_markup || is_test_file(&file.path) || is_incidental(&file.path) {
        return None;
    }
    let protects =
        |word: &str| kind_of(word) == Some(Kind::Escaping) || mentions(word, "csrf xsrf");
    let count = |text: &str| words(text).filter(|word| protects(word)).count();
    if count(&file.after) >= count(&file.before) {
        return None;
    }
    file.removed().take(500).find_map(|(number, old)| {
        let name = words(old).find(|word| protects(word))?;
        let rest = || words(old).filter(|word| !protects(word));
        let is_form_token = mentions(name, "csrf xsrf")
            && file.after.contains("<form")
            && !file.removed().any(|(_, it)| it.contains("<form"));
        let stays = is_form_token
            || file
                .added()
                .any(|(_, new)| rest().next().is_some() && words(new).eq(rest()));
        stays.then(|| {
            REMOVED.at_removed(
                file,
                number,
                true,
                format!("The change removes `{name}` from markup that stays."),
            )
        })
    })
}
