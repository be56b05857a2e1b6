//! Gateward's decision core: what a call would destroy, and what that means for it.
//!
//! It is a pure function of the call's effects and of what it observes through the traits of the model.
//!
//! 1. [`ways`] lists the ways that the call can go.
//! 2. For each, a [`simulation`] applies the git steps to refs and stashes, and finds the unsaved files in reach.
//! 3. [`trace`] follows each unsaved version through the steps, and [`judge`] takes those that end up nowhere.
//! 4. [`losses`] gives each the verdict of its owner, and [`wording`] says so, with a way to keep it.

mod git;
mod judge;
mod losses;
mod machine;
mod observations;
mod obstacles;
mod simulation;
mod trace;
mod ways;
mod wording;

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use gateward_model::repository::{DiskView, Name, ObjectId, Owners, StashEntry};
use gateward_model::{Decision, Effect, EffectKind, Finding, Manner, RuleId, Ruling, debug};

use crate::losses::Losses;
use crate::observations::Observations;
use crate::simulation::Simulation;

/// Once the ways so far have followed this many files, one way that is worse than all the rest stands in for those.
const MAX_FOLLOWED_FILES: usize = 30_000;

/// The place of an effect in its call's list.
type Position = usize;

/// A call, with all that is needed to judge it.
pub struct Case<'a> {
    pub effects: &'a [Effect],
    /// Where the call starts, and so where the advice will be run.
    pub folder: &'a Path,
    pub disk: &'a dyn DiskView,
    pub owners: &'a dyn Owners,
    /// Whether the user's settings let this file go.
    pub is_excepted: &'a dyn Fn(&Path) -> bool,
    /// The verdict on work that is worth asking about, and of which a copy can be kept.
    pub recoverable: Decision,
}

#[derive(Debug, Default)]
pub struct Assessment {
    pub rulings: Vec<Ruling>,
    /// What to copy before the call runs, each with the quote of the step that would destroy it.
    pub copies: Vec<(Rc<str>, CopyRequest)>,
}

/// Something to keep a copy of. `top` is its repository's work tree.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum CopyRequest {
    Path(PathBuf),
    /// A ref, with the commits that would go with it.
    Ref {
        top: PathBuf,
        name: String,
        tip: ObjectId,
        commits: Vec<ObjectId>,
    },
    Stash {
        top: PathBuf,
        stash: StashEntry,
    },
    Staged {
        top: PathBuf,
        name: Name,
    },
}

impl Assessment {
    fn add(&mut self, decision: Decision, effect: &Effect, objection: Objection) {
        let Objection { reason, fix } = objection;
        let finding = Finding::new(RuleId::DestructiveShell, &effect.quote, reason, fix);
        let ruling = Ruling { decision, finding };
        // An effect that happens on several ways is listed once for each, side by side.
        if self.rulings.last() != Some(&ruling) {
            self.rulings.push(ruling);
        }
    }
}

/// The facts and the safe way to the same end, each in whole sentences.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Objection {
    reason: String,
    fix: String,
}

impl Objection {
    fn new(reason: impl Into<String>, fix: impl Into<String>) -> Self {
        Self {
            reason: reason.into(),
            fix: fix.into(),
        }
    }
}

/// Judges the call by the worst way that it can go. A call that can destroy nothing causes no observation.
pub fn assess(case: &Case) -> Assessment {
    let mut assessment = Assessment::default();
    let mut may_lose_work = simulation::pops_with_risk(case.effects);
    for effect in case.effects {
        match &effect.kind {
            EffectKind::Wreck { what } => {
                let objection = Objection::new(format!("It would {what}."), machine::BY_HAND);
                assessment.add(Decision::Deny, effect, objection);
                return assessment;
            }
            EffectKind::DestroyData { what, instead } => {
                let reason = format!("It would {what}, and no copy can be kept.");
                assessment.add(Decision::Ask, effect, Objection::new(reason, instead));
            }
            EffectKind::DestroyUnknown {
                what,
                unknown,
                within: None,
            } => assessment.add(
                Decision::Ask,
                effect,
                wording::unknown_target(what, unknown),
            ),
            EffectKind::ChangeAccess { path, recursive } => {
                if let Some(objection) = machine::check_access(case.disk, path, *recursive) {
                    assessment.add(Decision::Ask, effect, objection);
                }
                may_lose_work |= recursive;
            }
            EffectKind::Write { manner, .. } => {
                may_lose_work |= matches!(manner, Manner::Overwrite | Manner::Rewrite);
            }
            EffectKind::Git { effect, .. } => may_lose_work |= git::puts_work_at_risk(effect),
            EffectKind::Delete { .. }
            | EffectKind::Relocate { moved: true, .. }
            | EffectKind::DestroyUnknown { .. } => may_lose_work = true,
            _ => {}
        }
    }
    if !may_lose_work {
        return assessment;
    }
    match machine::check_vital_trees(case) {
        Some((effect, objection)) => assessment.add(Decision::Deny, effect, objection),
        None => assess_work(case, &mut assessment),
    }
    assessment
}

#[cold]
fn assess_work(case: &Case, assessment: &mut Assessment) {
    let observations = Observations::new(case);
    let mut losses = Losses::new(case);
    let mut waiting = VecDeque::from(ways::of(case.effects));
    let mut followed_files = 0;
    while let Some(mut way) = waiting.pop_front() {
        if followed_files > MAX_FOLLOWED_FILES && way.failed_save.is_none() {
            way = ways::worst_case(case.effects);
            waiting.clear();
        }
        let simulation = Simulation::run(&observations, &way);
        followed_files += simulation.unsaved.len();
        let is_a_variant = way.failed_save.is_some();
        if !is_a_variant && obstacles::rule_out(&simulation) {
            debug!("git's state rules out the way {:?}", way.outcomes);
            continue;
        }
        let refused = obstacles::refused_moves(&simulation);
        judge::all(&simulation, &refused, &mut losses);
        if !is_a_variant {
            waiting.extend(way.with_failures(obstacles::doubtful_saves(&simulation, &refused)));
        }
    }
    judge::whole_file_writes(&observations, &mut losses);
    losses.report(&observations, assessment);
}
