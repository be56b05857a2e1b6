//! When a value is worked out, and what stands for it when it isn't.
//!
//! Most scripts only look at things. Their files aren't read and their folders aren't walked, except for the secrets
//! among them. A script that can turn a value into a change is simulated exactly, since a `Substring` that throws or a
//! filter that matches nothing decides what is lost.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use gateward_model::is_secrets_file;
use poshtree::v2::{Node, NodeKind};

use super::value::Value;
use super::{Session, cmdlets, dotnet};
use crate::holes::{Hole, Origin};
use crate::shell::Shell;

/// Rounds of all the loops in a script. Past it, the items that are left count as one unknown item.
const ROUNDS: usize = 2000;
/// The same for the items that filters test.
pub const TESTS: usize = 10_000;

/// Text that has been worked out. Secrets are still holes.
pub struct Exact {
    pub text: String,
    /// A hole that stands for nothing and was made from the files that the text came from. It goes with every part of
    /// the text, so that writing one back is still seen as an edit.
    pub trace: String,
}

impl Exact {
    pub fn part(&self, text: &str) -> Value {
        Value::Text([text, &self.trace].concat())
    }
}

/// Whether any value in the script could decide what is changed, or how.
pub fn may_change(tree: &Node) -> bool {
    let mut found = false;
    tree.walk(&mut |node| {
        found |= match &node.kind {
            NodeKind::Command { name, elements, .. } => match &name.kind {
                NodeKind::BareWord(word) => match cmdlets::find(word) {
                    Some(cmdlet) => cmdlet.changes,
                    None => !elements.iter().all(is_literal),
                },
                _ => true,
            },
            NodeKind::Redirection {
                target: Some(target),
                ..
            } => !matches!(&target.kind, NodeKind::Variable(name) if name.eq_ignore_ascii_case("$null")),
            NodeKind::InvokeMember { member, .. } => dotnet::may_change(member),
            _ => false,
        };
    });
    found
}

pub fn reads_content(tree: &Node) -> bool {
    let mut found = false;
    tree.walk(&mut |node| {
        found |= match &node.kind {
            NodeKind::Command { name, .. } => matches!(&name.kind, NodeKind::BareWord(word)
                if cmdlets::find(word).is_some_and(|it| matches!(it.name(), "Get-Content" | "Select-String"))),
            NodeKind::InvokeMember { member, .. } => member.to_ascii_lowercase().starts_with("read"),
            _ => false,
        };
    });
    found
}

fn is_literal(node: &Node) -> bool {
    match &node.kind {
        NodeKind::BareWord(text) => !text.contains('$'),
        NodeKind::StringLiteral { value, .. } => value.starts_with('\'') || !value.contains('$'),
        _ => false,
    }
}

impl Session {
    pub(super) fn exact(&mut self, shell: &mut Shell, text: &str) -> Option<Exact> {
        if !shell.has_holes(text) {
            return Some(Exact {
                text: text.into(),
                trace: String::new(),
            });
        }
        let holes = holes_of(shell, text);
        let (mut is_from_file, mut has_secrets) = (false, false);
        for index in shell.ancestry(&holes, |_| true) {
            match &shell.holes[index].origin {
                Origin::File(path) => {
                    is_from_file = true;
                    has_secrets |= is_secrets_file(path);
                }
                Origin::Secret { .. } => has_secrets = true,
                _ => {}
            }
        }
        if !self.is_exact && !has_secrets {
            return None;
        }
        let text = shell.unfold(text);
        let is_secret = |hole: &Hole| matches!(hole.origin, Origin::Secret { .. });
        if !shell.holes_in(&text).all(is_secret) {
            return None;
        }
        let trace = if is_from_file {
            self.trace(shell, &holes)
        } else {
            String::new()
        };
        Some(Exact { text, trace })
    }

    fn trace(&mut self, shell: &mut Shell, holes: &str) -> String {
        let is_secret = |&letter: &char| {
            let origin = shell.hole_at(letter).map(|hole| &hole.origin);
            matches!(origin, Some(Origin::Secret { .. }))
        };
        let sources: String = holes.chars().filter(|letter| !is_secret(letter)).collect();
        if sources.chars().all(|letter| self.traces.contains(&letter)) {
            return sources;
        }
        let trace = shell.add_hole(Hole {
            origin: Origin::Excerpt,
            made_from: sources.into(),
            compute: Some(Rc::new(|_| Some(String::new()))),
            ..Hole::default()
        });
        self.traces.extend(trace.chars());
        trace
    }

    /// The text for a comparison, if all of it is known. A variable that isn't set is empty.
    pub(super) fn known(&mut self, shell: &mut Shell, value: &Value) -> Option<String> {
        if is_unsure(value) {
            return None;
        }
        let exact = self.exact(shell, &value.text())?;
        shell.known(&exact.text)
    }

    /// The value as a name or an argument, where it doesn't matter which file it was read from.
    pub(super) fn word(&mut self, shell: &mut Shell, value: &Value) -> String {
        let text = self.text(shell, value);
        if self.traces.is_empty() {
            return text;
        }
        text.replace(|letter| self.traces.contains(&letter), "")
    }

    /// The value as a string embeds it. A list of items that may not be there gives no certain text.
    pub(super) fn text(&mut self, shell: &mut Shell, value: &Value) -> String {
        let text = value.text();
        if matches!(value, Value::List(_)) && is_unsure(value) {
            return shell.output_hole(Origin::Excerpt, &holes_of(shell, &text), None);
        }
        if shell.spend(text.len()) {
            text
        } else {
            String::new()
        }
    }

    /// The single items, with each file and output split into its lines.
    pub(super) fn split(&mut self, shell: &mut Shell, items: Vec<Value>) -> Vec<Value> {
        let mut single = Vec::with_capacity(items.len());
        for item in items {
            match item.certain() {
                Value::Lines(text) => match self.exact(shell, text) {
                    Some(exact) => {
                        let lines = exact.text.lines().map(|line| exact.part(line));
                        single.extend(lines.map(|line| item.as_sure(line)));
                    }
                    None => single.push(derived(shell, &[&item]).maybe()),
                },
                _ => single.push(item),
            }
        }
        single
    }

    /// The items that a loop goes through, within the limit.
    pub(super) fn rounds_for(&mut self, shell: &mut Shell, items: Vec<Value>) -> Vec<Value> {
        let items = self.split(shell, items);
        let items = at_most(shell, items, ROUNDS.saturating_sub(self.rounds));
        self.rounds += items.len();
        items
    }

    /// The same for a filter, whose rounds cost less.
    pub(super) fn items_for_test(&mut self, shell: &mut Shell, items: Vec<Value>) -> Vec<Value> {
        let items = self.split(shell, items);
        let items = at_most(shell, items, TESTS.saturating_sub(self.tests));
        self.tests += items.len();
        items
    }

    /// Counts one round of a loop with a condition, and says whether more may follow.
    pub(super) fn has_round_left(&mut self) -> bool {
        self.rounds += 1;
        self.is_exact && self.rounds < ROUNDS
    }
}

/// Something unknown that may hold any part of `sources`.
pub fn derived(shell: &mut Shell, sources: &[&Value]) -> Value {
    let text: String = sources.iter().map(|source| source.text()).collect();
    let holes = holes_of(shell, &text);
    Value::Text(shell.output_hole(Origin::Excerpt, &holes, None))
}

/// The file in which `Select-String` found this match.
pub fn searched_file(shell: &Shell, found: &str) -> Option<PathBuf> {
    let mut sources = shell.ancestry(found, |_| true).into_iter();
    sources.find_map(|index| match &shell.holes[index].origin {
        Origin::Searched(file) => Some(file.clone()),
        _ => None,
    })
}

/// A number, a date or a truth value that isn't known.
pub fn unknown_scalar(shell: &mut Shell) -> Value {
    Value::Text(shell.output_hole(Origin::Word, "", None))
}

/// Some file below `folder`.
pub fn unknown_file(shell: &mut Shell, folder: &Path) -> Value {
    Value::File(folder.join(shell.output_hole(Origin::Unknown, "", None)))
}

/// No more than `most` items, but at least one. The last stands for all that are left out.
pub fn at_most(shell: &mut Shell, mut items: Vec<Value>, most: usize) -> Vec<Value> {
    if items.len() > most.max(1) {
        let rest = items.split_off(most.saturating_sub(1));
        items.push(any_of(shell, &rest).maybe());
    }
    items
}

/// One item that stands for all of these.
pub fn any_of(shell: &mut Shell, items: &[Value]) -> Value {
    let mut common: Option<PathBuf> = None;
    for item in items {
        let Value::File(path) = item.certain() else {
            return derived(shell, &items.iter().collect::<Vec<_>>());
        };
        let folder = common.get_or_insert_with(|| path.clone());
        while (folder == path || !path.starts_with(&*folder)) && folder.pop() {}
    }
    match common {
        Some(folder) => unknown_file(shell, &folder),
        None => Value::Null,
    }
}

/// Whether it isn't known which items the value has.
pub fn is_unsure(value: &Value) -> bool {
    match value {
        Value::List(items) => items.iter().any(Value::is_maybe),
        other => other.is_maybe(),
    }
}

/// Each hole in the text, once.
fn holes_of(shell: &Shell, text: &str) -> String {
    if !shell.has_holes(text) {
        return String::new();
    }
    let holes = text
        .chars()
        .filter(|&letter| shell.hole_at(letter).is_some());
    holes.collect::<BTreeSet<char>>().into_iter().collect()
}
