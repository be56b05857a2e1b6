//! Holds a call to its limits. They count work and not time, so a verdict is the same on a busy machine.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;

use gateward_model::EffectKind;

use crate::shell::Shell;
use crate::shell::paths::from_outside;
use crate::{FileKind, limits};

/// What a string costs beside its text.
const STRING_BYTES: usize = 64;

#[derive(Default)]
pub struct Budget {
    nesting: usize,
    steps: usize,
    bytes: usize,
    walked_entries: usize,
    git_questions: usize,
    is_spent: bool,
}

/// Why a folder's entries aren't known.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unlisted {
    Unreadable,
    /// The call has used up its allowance for walking.
    TooMany,
}

impl Shell<'_> {
    /// Stops simulating the call, which is past the limit that `limit` names.
    pub fn give_up(&mut self, limit: &str) {
        if !self.budget.is_spent {
            self.report(EffectKind::Unexamined {
                why: format!("The call is past the limit of {limit}."),
            });
            self.budget.is_spent = true;
        }
    }

    pub fn has_given_up(&self) -> bool {
        self.budget.is_spent
    }

    /// Counts one piece of text that is made or copied, and says whether the call is still within its limits.
    pub fn spend(&mut self, bytes: usize) -> bool {
        let budget = &mut self.budget;
        budget.bytes = budget
            .bytes
            .saturating_add(bytes)
            .saturating_add(STRING_BYTES);
        if budget.is_spent {
            return false;
        } else if budget.bytes > limits::HANDLED_BYTES {
            self.give_up(&limits::handled_bytes());
        }
        !self.budget.is_spent
    }

    /// Simulates one level further in, within the limits.
    pub fn descend<R: Default>(&mut self, simulate: impl FnOnce(&mut Self) -> R) -> R {
        self.budget.steps += 1;
        if self.budget.nesting > limits::NESTING {
            self.give_up(&limits::nesting());
        } else if self.budget.steps > limits::STEPS {
            self.give_up(&format!("{} steps", limits::STEPS));
        }
        if !self.spend(0) {
            return R::default();
        }
        self.budget.nesting += 1;
        let result = simulate(self);
        self.budget.nesting -= 1;
        result
    }

    /// What a folder holds, as one part of a walk.
    pub fn walk_folder(&mut self, folder: &Path) -> Result<BTreeMap<OsString, FileKind>, Unlisted> {
        if self.budget.walked_entries > limits::WALKED_ENTRIES {
            return Err(Unlisted::TooMany);
        }
        let entries = self
            .files
            .try_list(folder)
            .map_err(|_| Unlisted::Unreadable)?;
        self.budget.walked_entries += entries.len() + 1;
        Ok(entries)
    }

    /// What a git command that only reads prints in `folder`, if that is known.
    pub fn ask_git(&mut self, folder: &Path, arguments: &[String]) -> Option<String> {
        self.budget.git_questions += 1;
        if self.budget.git_questions > limits::GIT_QUESTIONS {
            return None;
        }
        self.world().git_output(folder, arguments).map(from_outside)
    }

    /// `text` with each `from` replaced, which can multiply its size.
    pub fn replace_all(&mut self, text: &str, from: &str, to: &str) -> String {
        let most = text
            .matches(from)
            .count()
            .saturating_mul(to.len())
            .saturating_add(text.len());
        if self.spend(most) {
            text.replace(from, to)
        } else {
            String::new()
        }
    }
}
