//! The ways that a call can go.
//!
//! In `npm test && git commit -am ok || git checkout -- .` the commit depends on the outcome "the tests pass". The
//! checkout is listed twice: for "they fail", and for "they pass and the commit fails". Deciding each outcome only
//! when an effect needs it gives three ways: checkout alone, commit alone, and a failed commit with the checkout.

use std::collections::{BTreeMap, BTreeSet};

use gateward_model::{
    Content, Effect, EffectKind, GitEffect, Manner, Onto, Outcome, Reach, StepId, debug,
};

use crate::Position;
use crate::obstacles::FailedSave;

/// Each condition can double the ways. Past these limits, one way that is worse than all of them stands in.
const MAX_WAYS: usize = 128;
const MAX_EFFECTS_ON_ALL_WAYS: usize = 200_000;
/// So many doubtful saves are tried one by one, besides all of them together.
const MAX_SINGLE_FAILURES: usize = 4;

#[derive(Debug, Clone, Default)]
pub struct Way {
    /// Whether a step succeeds, for the steps on which an effect depends.
    pub outcomes: BTreeMap<StepId, bool>,
    /// The effects that happen and that bear on a loss, in order.
    pub positions: Vec<Position>,
    /// The git steps that do nothing on this way.
    pub failed_steps: BTreeSet<StepId>,
    /// Why one of those may fail, where the call itself doesn't reckon with that.
    pub failed_save: Option<FailedSave>,
}

impl Way {
    /// The same way with each of these saves failing, and with all of them failing.
    pub fn with_failures(&self, saves: Vec<FailedSave>) -> Vec<Self> {
        let failing = |saves: &[FailedSave]| {
            let mut way = self.clone();
            way.failed_steps.extend(saves.iter().map(|save| save.step));
            way.failed_save = saves.last().cloned();
            way
        };
        let mut ways: Vec<_> = saves
            .chunks(1)
            .take(MAX_SINGLE_FAILURES)
            .map(failing)
            .collect();
        if saves.len() > 1 {
            ways.push(failing(&saves));
        }
        ways
    }

    fn contradicts(&self, outcome: &Outcome) -> bool {
        self.outcomes.get(&outcome.step) == Some(&!outcome.succeeded)
    }
}

pub fn of(effects: &[Effect]) -> Vec<Way> {
    let relevant = relevant_positions(effects);
    // With nothing that saves or brings back, each loss stands by itself, and one way holds them all.
    if !relevant.iter().any(|&at| may_save(&effects[at].kind)) {
        return vec![Way {
            positions: relevant,
            ..Way::default()
        }];
    }
    let Some(mut ways) = enumerate(effects, &relevant) else {
        return vec![worst_case(effects)];
    };
    let handled = handled_failures(effects, &relevant);
    for way in &mut ways {
        let failed = way.outcomes.iter().filter(|(_, succeeded)| !**succeeded);
        way.failed_steps = failed
            .map(|(step, _)| *step)
            .filter(|step| handled.contains(step))
            .collect();
    }
    let late_failures = ways
        .iter()
        .filter_map(|way| with_a_late_failure(effects, way));
    [late_failures.collect(), ways].concat()
}

/// `git stash -u` also fails after it has made its stash, when it can't clear a folder.
fn with_a_late_failure(effects: &[Effect], way: &Way) -> Option<Way> {
    let mut git_effects = way
        .positions
        .iter()
        .filter_map(|&at| match &effects[at].kind {
            EffectKind::Git { effect, .. } => Some((effects[at].step, effect)),
            _ => None,
        });
    let (stash, _) = git_effects.find(|(step, effect)| {
        matches!(effect, GitEffect::Stash { reach, .. } if *reach > Reach::Tracked)
            && way.failed_steps.contains(step)
    })?;
    git_effects.find(|(_, effect)| matches!(effect, GitEffect::DropStash { .. }))?;
    let mut way = way.clone();
    way.failed_steps.remove(&stash);
    Some(way)
}

fn enumerate(effects: &[Effect], relevant: &[Position]) -> Option<Vec<Way>> {
    let max_ways = (MAX_EFFECTS_ON_ALL_WAYS / relevant.len()).clamp(2, MAX_WAYS);
    let mut ways = Vec::new();
    // Each unfinished way, with how many of the relevant effects it has passed.
    let mut unfinished = vec![(Way::default(), 0)];
    while let Some((mut way, start)) = unfinished.pop() {
        for (passed, &position) in relevant.iter().enumerate().skip(start) {
            let branch = &effects[position].branch.0;
            if branch.iter().any(|outcome| way.contradicts(outcome)) {
                continue;
            }
            for outcome in branch.iter() {
                if way.outcomes.contains_key(&outcome.step) {
                    continue;
                }
                if ways.len() + unfinished.len() + 1 >= max_ways {
                    return None;
                }
                let mut other = way.clone();
                other.outcomes.insert(outcome.step, !outcome.succeeded);
                unfinished.push((other, passed + 1));
                way.outcomes.insert(outcome.step, outcome.succeeded);
            }
            way.positions.push(position);
        }
        ways.push(way);
    }
    Some(ways)
}

/// All that can destroy happens, and of the rest only what happens on every way.
pub fn worst_case(effects: &[Effect]) -> Way {
    debug!("too many ways, so only what always runs counts as a save");
    let mut positions = relevant_positions(effects);
    positions.retain(|&position| {
        let Effect { kind, branch, .. } = &effects[position];
        let can_destroy = matches!(kind, EffectKind::Git { effect, .. } if effect.can_destroy());
        branch.0.is_empty() || can_destroy || destroys(kind)
    });
    Way {
        positions,
        ..Way::default()
    }
}

/// The steps whose failure the call answers by destroying something, as in `git commit || git checkout .`.
///
/// Such a step has not saved anything by then. Other git steps count as working unless something shows otherwise, or
/// `git stash || true` would never save.
fn handled_failures(effects: &[Effect], relevant: &[Position]) -> BTreeSet<StepId> {
    let destroying = relevant
        .iter()
        .map(|&position| &effects[position])
        .filter(|effect| destroys(&effect.kind));
    let (mut on_failure, mut on_success) = (BTreeSet::new(), BTreeSet::new());
    for effect in destroying {
        for outcome in effect.branch.0.iter() {
            match outcome.succeeded {
                true => on_success.insert((outcome.step, &*effect.quote)),
                false => on_failure.insert((outcome.step, &*effect.quote)),
            };
        }
    }
    let only_on_failure = on_failure.difference(&on_success);
    only_on_failure.map(|(step, _)| *step).collect()
}

fn relevant_positions(effects: &[Effect]) -> Vec<Position> {
    (0..effects.len())
        .filter(|&position| bears_on_a_loss(&effects[position].kind))
        .collect()
}

fn bears_on_a_loss(kind: &EffectKind) -> bool {
    matches!(
        kind,
        EffectKind::Delete { .. }
            | EffectKind::Write { .. }
            | EffectKind::Relocate { .. }
            | EffectKind::Git { .. }
            | EffectKind::DestroyUnknown { .. }
    )
}

fn may_save(kind: &EffectKind) -> bool {
    matches!(
        kind,
        EffectKind::Relocate { .. }
            | EffectKind::Git { .. }
            | EffectKind::Write {
                content: Content::CopyOf(_),
                ..
            }
    )
}

fn destroys(kind: &EffectKind) -> bool {
    match kind {
        EffectKind::Delete { .. } | EffectKind::DestroyUnknown { .. } => true,
        EffectKind::Write { manner, .. } => *manner == Manner::Overwrite,
        EffectKind::Git {
            effect: GitEffect::SetRef { force, .. },
            ..
        } => *force,
        EffectKind::Git {
            effect:
                GitEffect::Switch {
                    onto: Onto::ResetBranch(_),
                    ..
                },
            ..
        } => true,
        EffectKind::Git { effect, .. } => effect.destroys(),
        _ => false,
    }
}
