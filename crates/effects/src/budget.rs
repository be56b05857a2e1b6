//! Holds a call to its limits.

use std::time::{Duration, Instant};

use gateward_model::EffectKind;

use crate::limits;
use crate::shell::Shell;

/// An ordinary call ends before either, and never reads the clock.
const UNTIMED_STEPS: usize = 100;
const UNTIMED_BYTES: usize = 64 << 10;
/// What a string costs beside its text.
const STRING_BYTES: usize = 64;

#[derive(Default)]
pub struct Budget {
    nesting: usize,
    steps: usize,
    bytes: usize,
    timed_since: Option<Instant>,
    is_spent: bool,
}

impl Budget {
    pub fn time_left(&mut self) -> Duration {
        limits::TIME.saturating_sub(self.timed_since.get_or_insert_with(Instant::now).elapsed())
    }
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
            self.give_up(&format!(
                "{} MiB of text in all",
                limits::HANDLED_BYTES >> 20
            ));
        } else if (budget.steps > UNTIMED_STEPS || budget.bytes > UNTIMED_BYTES)
            && budget.time_left().is_zero()
        {
            self.give_up(&limits::time());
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
