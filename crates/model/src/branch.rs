//! Which steps of a call an effect depends on.

use std::rc::Rc;

/// One command of a call, counted in the order in which they are simulated.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StepId(pub u32);

/// How a step ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Outcome {
    pub step: StepId,
    pub succeeded: bool,
}

/// The outcomes that must all come about for an effect to happen. With none, it always does.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Branch(pub Rc<[Outcome]>);
