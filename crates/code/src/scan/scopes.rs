//! Which names a file defines itself, so that its own `eval` is not taken for the language's.

use std::collections::HashMap;

/// The scopes of one file. Names are looked up after the walk, because a definition may follow its use.
pub(super) struct Scopes<'a, T> {
    /// For each scope but the file's own, the scope whose names it sees.
    outer: Vec<usize>,
    open: Vec<usize>,
    names: HashMap<(usize, &'a str), T>,
}

impl<'a, T> Scopes<'a, T> {
    pub fn new() -> Self {
        Self {
            outer: Vec::new(),
            open: Vec::new(),
            names: HashMap::new(),
        }
    }

    pub fn current(&self) -> usize {
        self.open.last().copied().unwrap_or_default()
    }

    pub fn enter(&mut self, sees: usize) {
        self.outer.push(sees);
        self.open.push(self.outer.len());
    }

    pub fn leave(&mut self) {
        self.open.pop();
    }

    /// The first definition in a scope stands.
    pub fn define(&mut self, name: &'a str, meaning: T) {
        self.names.entry((self.current(), name)).or_insert(meaning);
    }

    pub fn find(&self, scope: usize, name: &'a str) -> Option<&T> {
        std::iter::successors(Some(scope), |scope| {
            self.outer.get(scope.checked_sub(1)?).copied()
        })
        .find_map(|scope| self.names.get(&(scope, name)))
    }
}
