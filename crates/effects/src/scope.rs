//! What a shell process holds, and how the alternatives are kept apart when a condition could go either way.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::limits;
use crate::shell::Shell;

/// How a command ends.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Status {
    Success,
    Failure,
    #[default]
    Either,
}

impl Status {
    pub fn negated(self) -> Self {
        match self {
            Self::Success => Self::Failure,
            Self::Failure => Self::Success,
            Self::Either => Self::Either,
        }
    }

    pub fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Failure, _) | (_, Self::Failure) => Self::Failure,
            (Self::Success, Self::Success) => Self::Success,
            _ => Self::Either,
        }
    }

    pub fn or(self, other: Self) -> Self {
        self.negated().and(other.negated()).negated()
    }
}

impl From<bool> for Status {
    fn from(succeeded: bool) -> Self {
        if succeeded {
            Self::Success
        } else {
            Self::Failure
        }
    }
}

impl From<Option<bool>> for Status {
    fn from(succeeded: Option<bool>) -> Self {
        succeeded.map_or(Self::Either, Self::from)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Flow {
    Running,
    Breaking,
    Continuing,
    Returning,
    /// Past its arm of a `case`.
    Matched,
    Exited,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Variable {
    /// One for a string, any number for an array, none after `unset`.
    pub values: Vec<String>,
    pub exported: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Options {
    pub exit_on_error: bool,
    pub exit_on_unset: bool,
    pub export_all: bool,
    pub no_glob: bool,
    pub no_clobber: bool,
    pub dot_glob: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Scope {
    pub status: Status,
    pub flow: Flow,
    pub cwd: Rc<Path>,
    pub variables: Rc<BTreeMap<String, Variable>>,
    /// `$0`, `$1` and so on.
    pub positional: Vec<String>,
    pub options: Options,
    pub pushed_folders: Vec<Rc<Path>>,
    pub exit_trap: Option<Rc<str>>,
}

impl Scope {
    pub fn new(cwd: &Path) -> Self {
        Self {
            status: Status::Success,
            flow: Flow::Running,
            cwd: cwd.into(),
            variables: Rc::default(),
            positional: Vec::new(),
            options: Options::default(),
            pushed_folders: Vec::new(),
            exit_trap: None,
        }
    }

    pub fn variable_mut(&mut self, name: &str) -> &mut Variable {
        Rc::make_mut(&mut self.variables)
            .entry(name.into())
            .or_default()
    }

    pub fn restore(&mut self, name: &str, earlier: Option<Variable>) {
        let variables = Rc::make_mut(&mut self.variables);
        match earlier {
            Some(variable) => variables.insert(name.into(), variable),
            None => variables.remove(name),
        };
    }

    /// Takes in a scope that differs only in its status, or hands it back.
    fn absorb(&mut self, mut other: Self) -> Option<Self> {
        let status = std::mem::replace(&mut other.status, self.status);
        if *self != other {
            return Some(Self { status, ..other });
        }
        if status != self.status {
            self.status = Status::Either;
        }
        None
    }
}

impl Shell<'_> {
    pub fn scopes(&self) -> impl Iterator<Item = &Scope> {
        std::iter::once(&self.scope).chain(&self.alternatives)
    }

    pub fn scopes_mut(&mut self) -> impl Iterator<Item = &mut Scope> {
        std::iter::once(&mut self.scope).chain(&mut self.alternatives)
    }

    /// Simulates once in each scope that is still running, with that scope as the only one.
    pub fn in_each_scope(&mut self, mut simulate: impl FnMut(&mut Self)) {
        if self.alternatives.is_empty() {
            if self.scope.flow == Flow::Running {
                simulate(self);
            }
            return;
        }
        let mut results = Vec::new();
        self.branch_depth += 1;
        for scope in self.take_scopes() {
            self.scope = scope;
            if self.scope.flow == Flow::Running {
                simulate(self);
            }
            results.append(&mut self.take_scopes());
        }
        self.branch_depth -= 1;
        self.put_scopes(results);
    }

    /// Simulates one side where the last command succeeded and the other where it failed, or both when that isn't known.
    pub fn branch(&mut self, mut simulate: impl FnMut(&mut Self, bool)) {
        self.in_each_scope(|shell| {
            if shell.scope.status == Status::Either {
                shell.scope.status = Status::Success;
                shell.alternatives.push(Scope {
                    status: Status::Failure,
                    ..shell.scope.clone()
                });
            }
            shell.in_each_scope(|shell| simulate(shell, shell.scope.status == Status::Success));
        });
    }

    /// The status over all scopes.
    pub fn status(&self) -> Status {
        let agreed = self
            .alternatives
            .iter()
            .all(|alternative| alternative.status == self.scope.status);
        if agreed {
            self.scope.status
        } else {
            Status::Either
        }
    }

    /// Lets the scopes that left a loop or a function this way run on.
    pub fn resume(&mut self, from: Flow) {
        self.scopes_mut()
            .filter(|scope| scope.flow == from)
            .for_each(|scope| scope.flow = Flow::Running);
    }

    fn take_scopes(&mut self) -> Vec<Scope> {
        let mut scopes = std::mem::take(&mut self.alternatives);
        scopes.insert(0, self.scope.clone());
        scopes
    }

    fn put_scopes(&mut self, scopes: Vec<Scope>) {
        let mut distinct: Vec<Scope> = Vec::new();
        for scope in scopes {
            let left_over = distinct
                .iter_mut()
                .try_fold(scope, |scope, kept| kept.absorb(scope));
            distinct.extend(left_over);
        }
        if distinct.len() > limits::SCOPES {
            let mut widened: Vec<Scope> = Vec::new();
            for scope in distinct {
                match widened.iter_mut().find(|kept| kept.flow == scope.flow) {
                    Some(kept) => self.widen(kept, &scope),
                    None => widened.push(scope),
                }
            }
            distinct = widened;
        }
        if !distinct.is_empty() {
            self.scope = distinct.remove(0);
            self.alternatives = distinct;
        }
    }

    /// Makes unknown whatever the two scopes disagree on.
    fn widen(&mut self, kept: &mut Scope, other: &Scope) {
        kept.status = Status::Either;
        if kept.cwd != other.cwd {
            kept.cwd = PathBuf::from(format!("/{}", self.unknown("the current folder"))).into();
        }
        let names: BTreeSet<String> = kept
            .variables
            .keys()
            .chain(other.variables.keys())
            .cloned()
            .collect();
        for name in names {
            if kept.variables.get(&name) != other.variables.get(&name) {
                kept.variable_mut(&name).values = vec![self.unknown(&format!("${name}"))];
            }
        }
    }
}
