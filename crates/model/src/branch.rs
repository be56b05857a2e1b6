//! Which steps of a call an effect depends on.
//!
//! A *way* that a call can go says of each step whether it succeeds. An effect happens on the ways that agree with its
//! branch. In `npm test && git commit -am ok || git checkout -- .` the commit's branch is "the test succeeded". The
//! checkout is listed twice, for "the test failed" and for "the test succeeded and the commit failed".

use std::rc::Rc;

/// One run of one program, or one redirect, counted in the order in which they are simulated. What belongs to the call
/// as a whole, such as a file tool's write, has the default.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StepId(pub u32);

/// How a step ends. A step with no effects stands for something that can't be foreseen.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Outcome {
    pub step: StepId,
    pub succeeded: bool,
}

/// The outcomes that must all come about for an effect to happen, in the order of their steps. With none, it always
/// does.
///
/// An effect that destroys or saves something is listed once for each branch that leads to it, and no two of those can
/// hold together. Any other effect is listed once, with the outcomes that those branches share.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Branch(pub Rc<[Outcome]>);

impl Branch {
    /// Whether there is no way on which both hold.
    pub fn excludes(&self, other: &Self) -> bool {
        let opposite = |it: &Outcome| Outcome {
            succeeded: !it.succeeded,
            ..*it
        };
        self.0
            .iter()
            .any(|outcome| other.0.contains(&opposite(outcome)))
    }

    /// Whether `other` holds on every way on which this branch does.
    pub fn implies(&self, other: &Self) -> bool {
        other.0.iter().all(|outcome| self.0.contains(outcome))
    }
}
