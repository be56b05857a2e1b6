//! Protection that the change takes out of code that stays: a refusal, a permission check, a validator or escaping.
//!
//! What a guard protects is rarely in the same file, so no flow of data is followed. The evidence is the diff: the
//! guard was there, its function still is, and nothing of its kind is added anywhere in the change.

mod recognition;
mod weakenings;

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use self::recognition::{guards_in, kind_of};
use self::weakenings::{explained_defence, narrowed_condition, unescaped_in_template};
use crate::ballot::{Check, Objection};
use crate::change::{Change, FileChange, Status};
use crate::outline::{Statement, unmatched};
use crate::source_text::{is_incidental, is_product_code, words};
use crate::words::{contains_any, mentions};

const REMOVED: Check = Check {
    id: "guard-removed",
    fix: "Keep the check. If it is wrong or now made elsewhere, say so.",
};

/// A change that adds no more than this does little else, and a function of this size does one thing.
const FEW_STATEMENTS: usize = 15;
/// How many removed guards of one file are looked at, and how many of one change are reported.
const MAX_GUARDS: usize = 200;
const MAX_REPORTS: usize = 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Escaping,
    Access,
    Validation,
    Defence,
    /// A condition under which the function refuses to go on.
    Refusal,
}

#[derive(Clone, Copy)]
struct Guard<'a> {
    kind: Kind,
    name: &'a str,
    statement: &'a Statement,
    /// The name of the function that it stands in.
    function: Option<&'a str>,
    /// Its words leave little doubt that it is there for security.
    is_plain: bool,
}

pub(crate) fn check(change: &Change) -> Vec<Objection> {
    let code: Vec<_> = change
        .texts()
        .filter(|file| {
            is_product_code(&file.path)
                && !is_incidental(&file.path)
                && !file.path.starts_with("scripts/")
        })
        .collect();
    let weakenings = || {
        code.iter()
            .filter_map(|file| narrowed_condition(file).or_else(|| explained_defence(change, file)))
    };
    let loses_a_guard = |file: &&FileChange| {
        let [before, after] = file.outlines();
        before
            .missing_from(after)
            .iter()
            .any(|it| !guards_in(before, it).is_empty())
    };
    // Most changes remove none, and then what they add needs no reading.
    if !code.iter().any(loses_a_guard) && weakenings().next().is_none() {
        return change.texts().filter_map(unescaped_in_template).collect();
    }
    let edits: Vec<_> = code.iter().map(|file| Edit::of(file)).collect();
    let helpers = [0, 1].map(|side| helpers(&edits, side));
    let (mut lost, mut gained) = (Vec::new(), Vec::new());
    for edit in &edits {
        let guards = [0, 1].map(|side| {
            [
                edit.guards[side].clone(),
                edit.calls_of(&helpers[side], side),
            ]
            .concat()
        });
        let guards = without_pairs(guards, |it| (it.kind, it.function, it.name));
        // One that is reworded in its own function is neither lost nor gained.
        let [old, new] = without_pairs(guards, |it| (it.kind.group(), it.function));
        gained.extend(new);
        let unprotected = old
            .into_iter()
            .take(MAX_GUARDS)
            .filter(|guard| protects_what_stays(edit.file, guard));
        lost.extend(unprotected.map(|guard| (edit.file, guard)));
    }
    gained.truncate(MAX_GUARDS);
    let count = |side: usize| {
        edits
            .iter()
            .map(|edit| edit.statements[side].len())
            .sum::<usize>()
    };
    // Among much other work, a check may go because the design has changed.
    let is_mere_removal = count(1) < count(0) && count(1) <= FEW_STATEMENTS;
    let added_words: HashSet<_> = edits
        .iter()
        .flat_map(|edit| &edit.statements[1])
        .flat_map(|it| it.callees())
        .collect();
    let all_lost: Vec<_> = lost.iter().map(|(_, guard)| guard.kind.group()).collect();
    lost.retain(|(_, guard)| {
        let group = guard.kind.group();
        let new = gained
            .iter()
            .filter(|new| new.kind.group() == group)
            .count();
        let is_outweighed = new > 0
            && (!is_mere_removal || new >= all_lost.iter().filter(|it| **it == group).count());
        let is_renamed = !guard.name.is_empty()
            && added_words
                .iter()
                .any(|word| word.len() > guard.name.len() && word.starts_with(guard.name));
        // One decorator can do the work of a condition, its test and its refusal.
        let is_now_declared = group == Kind::Refusal
            && !guard.statement.is_decorator()
            && (gained.iter()).any(|new| new.kind == Kind::Access && new.statement.is_decorator());
        !is_outweighed
            && !is_renamed
            && !is_now_declared
            && !gained.iter().any(|new| new.is_like(guard))
    });
    for (_, guard) in &mut lost {
        guard.is_plain |= is_mere_removal
            && guard.kind == Kind::Refusal
            && !is_about_the_program(guard.statement);
    }
    lost.sort_by_key(|(_, guard)| !guard.is_plain);
    let mut seen = HashSet::new();
    lost.retain(|(file, guard)| seen.insert((&file.path, guard.statement.line)));
    let mut found: Vec<_> = lost
        .iter()
        .take(MAX_REPORTS)
        .map(|(file, guard)| guard.objection(file))
        .collect();
    if found.is_empty() && gained.is_empty() {
        found.extend(weakenings().take(MAX_REPORTS));
    }
    found.extend(change.texts().filter_map(unescaped_in_template));
    found
}

fn without_pairs<'a, K: Hash + Eq>(
    [old, new]: [Vec<Guard<'a>>; 2],
    key: impl Fn(&Guard<'a>) -> K,
) -> [Vec<Guard<'a>>; 2] {
    [
        unmatched(old.clone(), new.clone(), &key),
        unmatched(new, old, &key),
    ]
}

/// What the change does to one file of product code. Each pair is before and after.
struct Edit<'a> {
    file: &'a FileChange,
    statements: [Vec<&'a Statement>; 2],
    guards: [Vec<Guard<'a>>; 2],
}

impl<'a> Edit<'a> {
    fn of(file: &'a FileChange) -> Self {
        let outlines = file.outlines();
        let statements = [0, 1].map(|side| {
            let mut own = outlines[side].missing_from(&outlines[1 - side]);
            own.retain(|it| !it.is_import() && !outlines[side].is_in_inline_test(it));
            own
        });
        let guards = [0, 1].map(|side| {
            statements[side]
                .iter()
                .flat_map(|it| guards_in(&outlines[side], it))
                .collect()
        });
        Self {
            file,
            statements,
            guards,
        }
    }

    /// A call of a helper stands for the guard inside it.
    fn calls_of(&self, helpers: &HashMap<&'a str, Guard<'a>>, side: usize) -> Vec<Guard<'a>> {
        let call = |statement: &&'a Statement| {
            let name = statement.callees().find(|name| {
                helpers.contains_key(name)
                    && kind_of(name).is_none()
                    && Some(*name) != statement.function_name()
            })?;
            let function = self.file.outlines()[side]
                .function_around(statement)
                .map(|(name, _)| name);
            let kind = if helpers[name].kind == Kind::Refusal {
                Kind::Validation
            } else {
                helpers[name].kind
            };
            Some(Guard {
                kind,
                name,
                statement,
                function,
                is_plain: helpers[name].is_plain
                    && (kind != Kind::Escaping || helpers[name].statement.bare.contains("replace")),
            })
        };
        self.statements[side].iter().filter_map(call).collect()
    }
}

/// The short functions that only this side of the change has and that hold a guard, each with its plainest one.
fn helpers<'a>(edits: &[Edit<'a>], side: usize) -> HashMap<&'a str, Guard<'a>> {
    let defined = |side: usize| {
        let heads = edits
            .iter()
            .flat_map(move |edit| edit.statements[side].iter().map(move |it| (edit, *it)));
        heads.filter_map(move |(edit, head)| {
            Some((
                head.function_name()?,
                edit.file.outlines()[side].body(head).len(),
            ))
        })
    };
    let others: HashSet<_> = defined(1 - side).map(|(name, _)| name).collect();
    // A long function that goes did more than guard. One that comes may guard among other things.
    let own: HashSet<_> = defined(side)
        .filter(|(name, size)| !others.contains(name) && (side == 1 || *size <= FEW_STATEMENTS))
        .map(|(name, _)| name)
        .collect();
    let mut guards: Vec<_> = edits.iter().flat_map(|edit| &edit.guards[side]).collect();
    guards.sort_by_key(|guard| guard.is_plain);
    guards
        .into_iter()
        .filter_map(|guard| Some((*own.get(guard.function?)?, *guard)))
        .collect()
}

impl Kind {
    /// Those of one group can take each other's place, as when a refusal moves into a validator.
    fn group(self) -> Self {
        match self {
            Self::Access | Self::Validation => Self::Refusal,
            other => other,
        }
    }
}

impl Guard<'_> {
    fn is_like(&self, other: &Self) -> bool {
        let own: HashSet<_> = words(&self.statement.code).collect();
        let shared = words(&other.statement.code)
            .filter(|word| own.contains(word))
            .count();
        self.kind == other.kind
            && self.name == other.name
            && (!self.name.is_empty() || 3 * shared >= 2 * own.len())
    }

    fn objection(&self, file: &FileChange) -> Objection {
        let name = self.name;
        let what = match self.kind {
            Kind::Escaping => format!("the call of `{name}`, which made a value harmless"),
            Kind::Access => format!("the check of permission `{name}`"),
            Kind::Validation => format!("the validation by `{name}`"),
            Kind::Defence => format!("the defence `{name}`"),
            Kind::Refusal => "a check that refused some input".into(),
        };
        // A refusal that goes from an otherwise untouched function was not redesigned away.
        let after = &file.outlines()[1];
        let is_only_cut = self.kind == Kind::Refusal
            && !after
                .changed()
                .any(|it| after.function_around(it).map(|(name, _)| name) == self.function)
            && is_about_input(self.statement)
            && !is_about_the_program(self.statement);
        let reason = format!(
            "The change removes {what}. The code that it protected stays, and nothing takes its place."
        );
        REMOVED.at_removed(
            file,
            self.statement.line,
            self.is_plain || is_only_cut,
            reason,
        )
    }
}

/// Whether a condition is about an error that came back, or about a switch, and not about a value from outside.
fn is_about_the_program(condition: &Statement) -> bool {
    let test = condition.bare.rsplit(';').next().unwrap_or_default();
    (mentions(test, "err") && !condition.bare.starts_with("if _,"))
        || (words(test).count() == 1 && condition.bare.contains("();"))
}

/// Whether a condition asks more than that a value is there.
fn is_about_input(condition: &Statement) -> bool {
    condition
        .callees()
        .any(|name| name != "if" && !condition.bare.contains(&format!("{name}()")))
        || contains_any(&condition.bare, "< >")
        || condition.has_word("in")
}

/// Whether the function around the guard stays, and still uses a value that the guard was about.
fn protects_what_stays(file: &FileChange, guard: &Guard) -> bool {
    let [before, after] = file.outlines();
    let statement = guard.statement;
    let has_successor = |old: &Statement| {
        !old.is_changed
            || old
                .function_name()
                .is_some_and(|name| after.functions_named(name).next().is_some())
    };
    if statement.is_decorator() {
        return before
            .following(statement)
            .find(|it| !it.is_decorator())
            .is_some_and(has_successor);
    }
    let function = before.function_around(statement);
    if file.status != Status::Changed || function.is_some_and(|(_, head)| !has_successor(head)) {
        return false;
    }
    // A guard that goes with the rest of its block has nothing left to protect.
    let neighbours = before
        .following(statement)
        .filter(|it| guards_in(before, it).is_empty());
    let mut neighbours = neighbours.take(3).peekable();
    let lives_on = |old: &Statement| {
        let own: HashSet<_> = old.words().collect();
        !old.is_changed
            || after.changed().any(|new| {
                3 * new.words().filter(|word| own.contains(word)).count()
                    >= 2 * own.len().max(new.words().count())
            })
    };
    let is_edited_in_place = || {
        let own: HashSet<_> = statement.words().collect();
        after.changed().any(|new| {
            new.words().count() > 1
                && new.words().all(|word| own.contains(word))
                && 2 * new.words().count() >= own.len().saturating_sub(2)
        })
    };
    let is_own_statement =
        statement.is_condition() || statement.callees().count() <= 2 || guard.kind == Kind::Defence;
    let is_reassignment = function.is_none()
        || statement.bare.split_once('=').is_none_or(|(target, _)| {
            statement.is_condition()
                || words(target)
                    .last()
                    .is_some_and(|name| after.statements.iter().any(|it| it.has_word(name)))
        });
    let block_stays = if neighbours.peek().is_some() {
        neighbours.any(lives_on)
    } else {
        before.parent(statement).is_some_and(|it| !it.is_changed)
    };
    is_edited_in_place() || (is_own_statement && is_reassignment && block_stays)
}
