//! What a shell process holds.

use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;

/// How a command ends.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Status {
    Success,
    Failure,
    /// It can't be foreseen.
    #[default]
    Either,
    /// It can't be foreseen, but follows from how certain steps end. A wrapper passes this on as it is.
    When {
        /// Its place in the shell's list of conditions.
        condition: u32,
        is_negated: bool,
    },
}

impl Status {
    pub fn is_known(self) -> bool {
        matches!(self, Self::Success | Self::Failure)
    }

    pub fn negated(self) -> Self {
        match self {
            Self::Success => Self::Failure,
            Self::Failure => Self::Success,
            Self::Either => Self::Either,
            Self::When {
                condition,
                is_negated,
            } => Self::When {
                condition,
                is_negated: !is_negated,
            },
        }
    }

    pub fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Failure, _) | (_, Self::Failure) => Self::Failure,
            (Self::Success, status) | (status, Self::Success) => status,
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
    /// On its way to a `catch` in PowerShell.
    Throwing,
    Exited,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Variable {
    /// One for a string, any number for an array, none after `unset`.
    pub values: Vec<String>,
    pub exported: bool,
    pub is_array: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Options {
    pub is_zsh: bool,
    /// zsh's `shwordsplit`.
    pub splits_parameters: bool,
    /// The `^` and `~` of zsh's `extendedglob`.
    pub glob_exclusions: bool,
    /// Its `#`.
    pub glob_repetitions: bool,
    pub exit_on_error: bool,
    pub exit_on_unset: bool,
    pub export_all: bool,
    pub no_glob: bool,
    pub no_clobber: bool,
    pub dot_glob: bool,
    pub null_glob: bool,
    /// bash's `extglob`.
    pub pattern_groups: bool,
    pub pipe_fail: bool,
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

    /// Whether the two differ in nothing but their status.
    pub fn is_like(&self, other: &Self) -> bool {
        self.flow == other.flow
            && self.cwd == other.cwd
            && self.variables == other.variables
            && self.positional == other.positional
            && self.options == other.options
            && self.pushed_folders == other.pushed_folders
            && self.exit_trap == other.exit_trap
    }
}
