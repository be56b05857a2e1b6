//! Reads the code that a call writes, once for all four code rules.

use std::path::Path;

use gateward_code::{Checks, Language};
use gateward_model::{Content, Effect, EffectKind, Finding, RuleId};
use gateward_observe::read_text;
use gateward_settings::Level;

use super::{Case, Report};

/// Enough to show the pattern without flooding the agent's context.
const MAX_FINDINGS_IN_FILE: usize = 20;

/// Denies what the call adds against `rule`.
pub fn deny_breaches(rule: RuleId, case: &Case, report: &mut Report) {
    let findings = case.written_code.get_or_init(|| findings(case));
    for finding in findings
        .iter()
        .filter(|finding| finding.rule == rule.name())
    {
        report.deny(finding.clone());
    }
}

fn findings(case: &Case) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (index, effect) in case.effects.iter().enumerate() {
        let EffectKind::Write { path, content, .. } = &effect.kind else {
            continue;
        };
        let Ok(inside) = path.strip_prefix(&case.project.root) else {
            continue;
        };
        let mut later = case.effects.iter().skip(index + 1);
        // A write on another branch leaves this one standing, and an equal one is read in its place.
        let replaces = |later: &Effect| {
            matches!(&later.kind, EffectKind::Write { path: again, content: Content::Text(_), .. } if again == path)
                && (!effect.branch.excludes(&later.branch) || later.kind == effect.kind)
        };
        if (inside.extension().is_some() && Language::of(inside, "").is_none())
            || later.any(replaces)
        {
            continue;
        }
        let imported;
        let after = match content {
            Content::Text(text) => text,
            Content::CopyOf(source) if !source.starts_with(&case.project.root) => {
                imported = read_text(source).unwrap_or_default();
                &imported
            }
            Content::CopyOf(_) | Content::Unknown => continue,
        };
        let found =
            gateward_code::new_findings(inside, after, || text_before(case, path), checks(case));
        for rule in [
            RuleId::TypeEscape,
            RuleId::DynamicCode,
            RuleId::Placeholder,
            RuleId::SwallowedError,
        ] {
            findings.extend(
                found
                    .iter()
                    .filter(|it| it.rule == rule.name())
                    .take(MAX_FINDINGS_IN_FILE)
                    .cloned(),
            );
        }
    }
    findings
}

/// A file that the call first moves or copies inside the project brings its old code along.
fn text_before(case: &Case, path: &Path) -> Option<String> {
    let origin = case.effects.iter().find_map(|effect| match &effect.kind {
        EffectKind::Relocate { from, to, .. } if from.starts_with(&case.project.root) => Some(
            from.components()
                .chain(path.strip_prefix(to).ok()?.components())
                .collect(),
        ),
        _ => None,
    });
    read_text(&origin.unwrap_or_else(|| path.to_owned()))
}

fn checks(case: &Case) -> Checks {
    let (settings, host) = (case.settings, case.event.host);
    let is_on = |rule| settings.level(rule, host) != Some(Level::Off);
    Checks {
        type_escape: is_on(RuleId::TypeEscape),
        every_suppression: settings.code.every_suppression
            || settings.delegation.temperament(host).is_strict(),
        python_any: settings.code.python_any,
        dynamic_code: is_on(RuleId::DynamicCode),
        placeholder: is_on(RuleId::Placeholder),
        swallowed_error: is_on(RuleId::SwallowedError),
    }
}
