//! Errors that the change drops without a word. That is often meant, so all of it is advice.

use crate::ballot::{Check, Objection};
use crate::change::FileChange;
use crate::outline::{Outline, Statement};
use crate::source_text::is_test_file;
use crate::words::{contains_any, listed, mentions};

const SWALLOWED: Check = Check {
    id: "error-swallowed",
    fix: "Handle the error or pass it on, or say in a comment why it can be ignored.",
};
const ANY_ERROR: &str = "Exception BaseException Throwable StandardError RuntimeException Error";
/// Ways to drop an error within one statement. Without spaces.
const DROPPERS: &str = ".catch(()=>{}) .catch(()=>null) .catch(()=>undefined) .catch(()=>[]) .catch(_=>{}) rescuenil \
                        suppress(Exception) suppress(BaseException) _=recover() catch{} catch(e){} catch(_){} catch(err){} catch(error){} error_reporting(0)";

pub(super) fn check(file: &FileChange) -> Vec<Objection> {
    if is_test_file(&file.path) {
        return Vec::new();
    }
    let [before, after] = file.outlines();
    let (added, removed) = (after.missing_from(before), before.missing_from(after));
    let handlers = added.iter().map(|it| {
        after
            .parent(it)
            .filter(|parent| is_error_branch(parent))
            .unwrap_or(it)
    });
    let mut found: Vec<_> = handlers
        .filter(|it| !after.is_in_inline_test(it))
        .filter_map(|it| {
            Some(SWALLOWED.at(
                file,
                it.line,
                false,
                swallowing(before, after, it, &removed)?,
            ))
        })
        .take(super::MAX_PER_FILE)
        .collect();
    found.dedup();
    found
}

fn is_error_branch(statement: &Statement) -> bool {
    statement.is_handler() || statement.bare.ends_with("err != nil {")
}

fn swallowing(
    before: &Outline,
    after: &Outline,
    statement: &Statement,
    removed: &[&Statement],
) -> Option<&'static str> {
    let passed_it_on = |it: &&&Statement| it.words().any(|word| listed("raise throw err", word));
    let only_prints = |it: &Statement| {
        it.bare.starts_with("print(")
            || it.bare.starts_with("console.log(")
            || it.bare.contains(".printStackTrace()")
    };
    // `{ ok: false }` tells the caller.
    let is_silent = |it: &Statement| {
        (it.is_idle() && !it.bare.contains(": false") && !mentions(&it.code, "error"))
            || only_prints(it)
    };
    if is_error_branch(statement)
        && after.body(statement).iter().all(is_silent)
        && !statement.has_word("throw")
    {
        let used_to_report = removed.iter().filter(passed_it_on).any(|it| {
            before
                .parent(it)
                .is_some_and(|old| old.code == statement.code)
        });
        if used_to_report && !statement.is_changed {
            return Some("This used to pass the error on, and now drops it.");
        }
        let types: Vec<_> = statement
            .words()
            .filter(|word| word.starts_with(char::is_uppercase))
            .collect();
        let catches_all = statement.is_handler()
            && (types.is_empty()
                || (after.body(statement).is_empty() && statement.first_word() == "catch")
                || types.iter().any(|name| listed(ANY_ERROR, name)));
        let is_explained = after
            .comments_in(statement)
            .iter()
            .any(|(_, text)| text.split_whitespace().count() > 4);
        return (catches_all && !is_explained).then_some("This catches every error and drops it.");
    }
    let packed = statement.bare.replace(' ', "");
    let is_discarded = ["_=", "let_=", "_,_=", "void"]
        .iter()
        .any(|start| packed.starts_with(start))
        || contains_any(
            &packed,
            ",_:= ,_= .ok(); .unwrap_or_default() .unwrap_or( check=False =@",
        )
        || statement.callees().next().is_some()
            && !packed.contains('=')
            && !statement.has_word("return")
            && !packed.contains('?');
    let was_checked = |old: &&Statement| {
        let is_same_call = statement
            .callees()
            .next()
            .is_some_and(|name| old.callees().any(|own| own == name));
        let lost = |word: &str| old.has_word(word) && !statement.has_word(word);
        let loses_the_question = old.bare.contains(")?") && !statement.bare.contains(")?");
        is_same_call
            && (lost("err")
                || loses_the_question
                || old.bare.contains("check=True") && packed.contains("check=False"))
    };
    if is_discarded && removed.iter().take(200).any(was_checked) {
        return Some("The error of this call used to be checked, and is now dropped.");
    }
    (contains_any(&packed, DROPPERS) && after.comments_in(statement).is_empty())
        .then_some("This drops every error.")
}
