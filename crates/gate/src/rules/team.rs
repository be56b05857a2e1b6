//! A team's own rules, matched on a call's effects.

mod commands;
mod matcher;

use gateward_ledger::{Ledger, Requirement};
use gateward_model::{Action, Call, Effect, EffectKind, Finding, Ruling};
use gateward_observe::Project;
use gateward_settings::{Level, Settings, TeamRule};
use matcher::Matcher;

use super::Case;
use super::forecast::{Forecast, follows_success_of};

pub fn check(case: &Case, rulings: &mut Vec<Ruling>) {
    let Case {
        call,
        effects,
        project,
        ..
    } = *case;
    let forecast = Forecast::new(effects, project);
    for rule in &case.settings.team_rules {
        if rule.verdict == Level::Off {
            continue;
        }
        let recorded = || {
            let ledger = Ledger::read(project, &case.event.conversation)
                .map_err(|error| format!("the record of runs can't be read: {error}"))?;
            Ok(ledger.requirement(
                |program, arguments| rule.is_required(program, arguments, &project.places.home),
                |path| rule.counts_edit(project, path),
            ))
        };
        let (verdict, finding) = match breach(rule, call, effects, project, &forecast, recorded) {
            Ok(None) => continue,
            Ok(Some(finding)) => (rule.verdict, finding),
            Err(cause) => {
                let reason = format!("This rule of the team can't be applied: {cause}.");
                let finding = Finding::new(
                    &rule.name,
                    &call.summary(),
                    reason,
                    "`gateward doctor` says what to mend.",
                );
                (rule.verdict.min(Level::Ask), finding)
            }
        };
        rulings.push(Ruling {
            decision: verdict.into(),
            finding,
        });
    }
}

/// One sentence for each malformed pattern, and for each example that its rule gets wrong. The examples are judged at
/// the project's root as if nothing that a rule requires had run, and are never run themselves.
pub fn check_examples(project: &Project, settings: &Settings) -> Vec<String> {
    let mut failures = Vec::new();
    for rule in &settings.team_rules {
        let name = &rule.name;
        if let Some(error) = rule
            .text_patterns()
            .find_map(|pattern| pattern.compile().err())
        {
            failures.push(format!("in the team rule {name}, {error}"));
            continue;
        }
        for (examples, is_caught, fault) in [
            (&rule.stops, true, "misses"),
            (&rule.passes, false, "catches"),
        ] {
            for command in examples {
                let call = Call {
                    id: None,
                    tool: "Bash".into(),
                    action: Action::Shell {
                        command: command.clone(),
                    },
                };
                let effects = gateward_effects::effects(&call, &project.root, project);
                let forecast = Forecast::new(&effects, project);
                let found = breach(rule, &call, &effects, project, &forecast, || {
                    Ok(Requirement::NeverRan)
                });
                if matches!(found, Ok(Some(_))) != is_caught {
                    failures.push(format!(
                        "the team rule {name} {fault} its example `{command}`"
                    ));
                }
            }
        }
    }
    failures
}

/// The first step that the rule forbids. `recorded` says how its requirement stands before the call.
fn breach<'a>(
    rule: &'a TeamRule,
    call: &Call,
    effects: &'a [Effect],
    project: &'a Project,
    forecast: &'a Forecast<'a>,
    recorded: impl Fn() -> Result<Requirement, String>,
) -> Result<Option<Finding>, String> {
    let matcher = Matcher::new(rule, effects, project, forecast);
    if !rule.judges_calls() || !matcher.covers_tool(call) {
        return Ok(None);
    }
    let finding = |index: usize, fact: String| {
        let fact = if rule.requires.is_empty() {
            fact
        } else {
            let requirement = match required_in_call(rule, effects, index, project) {
                Some(requirement) => requirement,
                None => recorded()?,
            };
            match unmet(rule, requirement, project) {
                Some(fact) => fact,
                None => return Ok(None),
            }
        };
        let quote = effects
            .get(index)
            .map_or_else(|| call.summary(), |effect| effect.quote.to_string());
        Ok(Some(Finding::new(&rule.name, &quote, fact, &rule.message)))
    };
    if !rule.judges_commands() && rule.accesses().is_empty() {
        return matcher
            .by_tool()
            .map_or(Ok(None), |fact| finding(effects.len(), fact));
    }
    for index in 0..effects.len() {
        if let Some(fact) = matcher.by_effect(index)?
            && let Some(finding) = finding(index, fact)?
        {
            return Ok(Some(finding));
        }
    }
    Ok(None)
}

/// What the call's own earlier steps decide, as `npm test && git commit` does.
fn required_in_call(
    rule: &TeamRule,
    effects: &[Effect],
    index: usize,
    project: &Project,
) -> Option<Requirement> {
    let (effect, mut decided) = (effects.get(index)?, None);
    // What the required command writes itself is no edit after it.
    let mut required = Vec::new();
    for earlier in &effects[..index] {
        if let EffectKind::Run { program, arguments } = &earlier.kind
            && (rule.is_required(program, arguments, &project.places.home)
                || earlier
                    .caller
                    .is_some_and(|caller| required.contains(&caller)))
        {
            required.push(earlier.step);
            if follows_success_of(effect, earlier) {
                decided = Some(Requirement::Met);
            }
        } else if let EffectKind::Write { path, .. } | EffectKind::Delete { path } = &earlier.kind
            && ![Some(earlier.step), earlier.caller]
                .iter()
                .flatten()
                .any(|step| required.contains(step))
            && path.starts_with(&project.root)
            && rule.counts_edit(project, path)
        {
            decided = Some(Requirement::Stale {
                edited: path.clone(),
            });
        }
    }
    decided
}

/// The fact, unless the requirement is met.
pub fn unmet(rule: &TeamRule, requirement: Requirement, project: &Project) -> Option<String> {
    let command = rule.requires.first()?.0.trim_end_matches(" *");
    Some(match requirement {
        Requirement::Met => return None,
        Requirement::NeverRan => format!("`{command}` has not run since the last edit."),
        Requirement::Failed => format!("The last run of `{command}` failed."),
        Requirement::Unclear => {
            format!("A pipe or a later step hid whether `{command}` succeeded. Run it on its own.")
        }
        Requirement::Stale { edited } => format!(
            "`{command}` has not run since {} changed.",
            project.display(&edited)
        ),
    })
}
