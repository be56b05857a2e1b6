//! Sets of ways that a call can go, as decision trees over the outcomes of its steps.
//!
//! After `a && b` the status is "a succeeded and b succeeded". What follows `||` runs on the opposite of that:
//!
//! ```text
//! a ─ failed ──────────────── yes
//!   └ succeeded ─ b ─ failed ─ yes
//!                   └ succeeded ─ no
//! ```
//!
//! Each path to a yes is one [`Branch`]. Earlier steps stand nearer the root, and a question whose two answers lead to
//! the same tree is left out, so the two sides of a condition add up to what was there before it.

use std::rc::Rc;

use gateward_model::{Branch, Outcome, StepId};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Condition {
    Always,
    Never,
    Depends(Rc<Question>),
}

#[derive(Debug, PartialEq, Eq)]
pub struct Question {
    /// The number of questions in this tree.
    size: usize,
    step: StepId,
    on_success: Condition,
    on_failure: Condition,
}

impl Condition {
    pub fn success_of(step: StepId) -> Self {
        Self::ask(step, Self::Always, Self::Never)
    }

    pub fn and(&self, other: &Self) -> Self {
        self.choose(other, &Self::Never)
    }

    pub fn and_not(&self, other: &Self) -> Self {
        other.choose(&Self::Never, self)
    }

    pub fn or(&self, other: &Self) -> Self {
        self.choose(&Self::Always, other)
    }

    pub fn negated(&self) -> Self {
        self.choose(&Self::Never, &Self::Always)
    }

    pub fn size(&self) -> usize {
        match self {
            Self::Depends(question) => question.size,
            _ => 0,
        }
    }

    /// The branches on which this holds. No two of them can hold together.
    pub fn branches(&self) -> Vec<Branch> {
        let mut found = Vec::new();
        self.collect_branches(&mut Vec::new(), &mut found);
        found
    }

    fn collect_branches(&self, so_far: &mut Vec<Outcome>, found: &mut Vec<Branch>) {
        match self {
            Self::Always => found.push(Branch(so_far.as_slice().into())),
            Self::Never => {}
            Self::Depends(question) => {
                let step = question.step;
                for succeeded in [true, false] {
                    so_far.push(Outcome { step, succeeded });
                    self.given(step, succeeded).collect_branches(so_far, found);
                    so_far.pop();
                }
            }
        }
    }

    /// The condition that is `then` where this one holds, and `otherwise` where it doesn't.
    fn choose(&self, then: &Self, otherwise: &Self) -> Self {
        let question = match (self, then, otherwise) {
            (Self::Always, ..) => return then.clone(),
            (Self::Never, ..) => return otherwise.clone(),
            (_, Self::Always, Self::Never) => return self.clone(),
            (_, Self::Always, Self::Always) | (_, Self::Never, Self::Never) => return then.clone(),
            (Self::Depends(question), ..) => question,
        };
        let step = [then, otherwise]
            .into_iter()
            .filter_map(Self::first_step)
            .fold(question.step, StepId::min);
        let side = |succeeded| {
            self.given(step, succeeded).choose(
                then.given(step, succeeded),
                otherwise.given(step, succeeded),
            )
        };
        Self::ask(step, side(true), side(false))
    }

    fn first_step(&self) -> Option<StepId> {
        match self {
            Self::Depends(question) => Some(question.step),
            _ => None,
        }
    }

    /// What is left to ask once `step`, which no step in the tree comes before, has ended.
    fn given(&self, step: StepId, succeeded: bool) -> &Self {
        match self {
            Self::Depends(question) if question.step == step && succeeded => &question.on_success,
            Self::Depends(question) if question.step == step => &question.on_failure,
            _ => self,
        }
    }

    fn ask(step: StepId, on_success: Self, on_failure: Self) -> Self {
        if on_success == on_failure {
            return on_success;
        }
        Self::Depends(Rc::new(Question {
            size: 1 + on_success.size() + on_failure.size(),
            step,
            on_success,
            on_failure,
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Every function of three steps, with its truth table in the bits of a byte.
    fn with_table(table: u8) -> Condition {
        let way = |number: u32| {
            (0..3).fold(Condition::Always, |way, step| {
                let success = Condition::success_of(StepId(step));
                if number >> step & 1 == 1 {
                    way.and(&success)
                } else {
                    way.and_not(&success)
                }
            })
        };
        (0..8)
            .filter(|number| table >> number & 1 == 1)
            .fold(Condition::Never, |all, number| all.or(&way(number)))
    }

    #[test]
    fn the_operators_agree_with_truth_tables() {
        let all: Vec<Condition> = (0..=255).map(with_table).collect();
        for one in 0..256 {
            assert_eq!(all[one].negated(), all[255 - one]);
            for other in (0..256).step_by(7) {
                assert_eq!(all[one].and(&all[other]), all[one & other]);
                assert_eq!(all[one].or(&all[other]), all[one | other]);
            }
        }
    }

    #[test]
    fn exactly_one_branch_holds_on_each_way_of_a_condition() {
        for table in 0..=255 {
            let branches = with_table(table).branches();
            for way in 0..8_u8 {
                let agrees = |it: &Outcome| it.succeeded == (way >> it.step.0 & 1 == 1);
                let holding = branches.iter().filter(|it| it.0.iter().all(agrees));
                assert_eq!(holding.count(), usize::from(table >> way & 1));
            }
        }
    }
}
