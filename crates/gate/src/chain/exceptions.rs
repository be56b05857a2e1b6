//! Exceptions by path and by command.
//!
//! They apply to effects, not to text: the rule judges the call again without what is excepted, so nothing else in the
//! same step or line can pass with it.

use std::collections::BTreeSet;
use std::path::Path;

use gateward_journal::store::Keep;
use gateward_model::{Decision, Effect, EffectKind, Ruling};
use gateward_observe::Project;
use gateward_settings::RuleSettings;

use crate::rules::{Case, Report, Rule};

/// Takes out of `report` what the settings except, and gives the part of that which the rule wanted kept.
pub fn apply(rule: &Rule, case: &Case, report: &mut Report) -> Vec<Keep> {
    let has_exceptions =
        |rule: &&RuleSettings| !rule.except_paths.is_empty() || !rule.except_commands.is_empty();
    let Some(settings) = case.settings.rules.get(&rule.id).filter(has_exceptions) else {
        return Vec::new();
    };
    let excepts = |path: &Path| case.settings.excepts_path(rule.id, case.project, path);
    let all_keeps = report.keeps.iter().map(|(_, keep)| keep.clone()).collect();

    let mut effects = outside_excepted_commands(case.effects, settings, case.project);
    effects.retain(|effect| !is_within(&effect.kind, excepts));
    if effects.len() < case.effects.len() {
        *report = Report::default();
        if !effects.is_empty() {
            (rule.check)(
                &Case::new(case.event, case.call, &effects, case.project, case.settings),
                report,
            );
        }
    }

    // Which files a git command touches shows only in what the rule wants kept of them.
    let only_excepted_files = |ruling: &Ruling| {
        let quote = ruling.finding.quote.as_str();
        let mut keeps = report
            .keeps
            .iter()
            .filter(|(from, _)| from == quote)
            .peekable();
        let mut causes = effects
            .iter()
            .filter(|effect| *effect.quote == *quote)
            .map(|effect| &effect.kind);
        (ruling.decision == Decision::Ask && keeps.peek().is_some())
            && keeps.all(|(_, keep)| excepts(keep.path()))
            && causes.all(|kind| matches!(kind, EffectKind::Git { .. } | EffectKind::Run { .. }))
    };
    let in_excepted_file = |ruling: &Ruling| {
        ruling
            .finding
            .location
            .as_ref()
            .is_some_and(|at| excepts(&at.path))
    };
    report
        .rulings
        .retain(|ruling| !in_excepted_file(ruling) && !only_excepted_files(ruling));
    report.keeps.retain(|(_, keep)| !excepts(keep.path()));
    all_keeps
}

/// An excepted program takes with it all that it starts. A redirect is a step of its own, and so no part of it.
fn outside_excepted_commands(
    effects: &[Effect],
    settings: &RuleSettings,
    project: &Project,
) -> Vec<Effect> {
    let mut excepted = BTreeSet::new();
    for effect in effects {
        let is_named = match &effect.kind {
            EffectKind::Run { program, arguments } => settings
                .except_commands
                .iter()
                .any(|pattern| pattern.matches(program, arguments, &project.places.home)),
            _ => false,
        };
        if is_named
            || effect
                .caller
                .is_some_and(|caller| excepted.contains(&caller))
        {
            excepted.insert(effect.step);
        }
    }
    effects
        .iter()
        .filter(|effect| !excepted.contains(&effect.step))
        .cloned()
        .collect()
}

fn is_within(kind: &EffectKind, excepts: impl Fn(&Path) -> bool) -> bool {
    match kind {
        EffectKind::Delete { path }
        | EffectKind::Write { path, .. }
        | EffectKind::ChangeAccess { path, .. }
        | EffectKind::Show { path }
        | EffectKind::Upload { path }
        | EffectKind::ShowSecret {
            from: Some(path), ..
        }
        | EffectKind::DestroyUnknown {
            within: Some(path), ..
        } => excepts(path),
        EffectKind::Search { paths } => !paths.is_empty() && paths.iter().all(|path| excepts(path)),
        _ => false,
    }
}
