//! A team's own rules, matched on a call's effects.

use std::path::Path;

use gateward_model::{Action, Call, Effect, EffectKind, Finding, Manner, Ruling};
use gateward_observe::Project;
use gateward_settings::Settings;
use gateward_settings::{Access, Level, PathPattern, TeamRule, WordPattern};

use super::Case;

pub fn check(case: &Case, rulings: &mut Vec<Ruling>) {
    for rule in case
        .settings
        .team_rules
        .iter()
        .filter(|rule| rule.verdict != Level::Off)
    {
        if let Some((effect, fact)) = breach(rule, case.effects, case.project) {
            let finding = Finding::new(&rule.name, &effect.quote, fact, &rule.message);
            rulings.push(Ruling {
                decision: rule.verdict.into(),
                finding,
            });
        }
    }
}

/// One sentence for each example that its rule gets wrong. The examples are judged at the project's root, never run.
pub fn check_examples(project: &Project, settings: &Settings) -> Vec<String> {
    let mut failures = Vec::new();
    for rule in &settings.team_rules {
        for (examples, caught, fault) in [
            (&rule.stops, true, "misses"),
            (&rule.passes, false, "catches"),
        ] {
            for command in examples {
                let call = Call {
                    id: None,
                    tool: "shell".into(),
                    action: Action::Shell {
                        command: command.clone(),
                    },
                };
                if breach(
                    rule,
                    &gateward_effects::effects(&call, &project.root, project),
                    project,
                )
                .is_some()
                    != caught
                {
                    failures.push(format!(
                        "the team rule {} {fault} its example `{command}`",
                        rule.name
                    ));
                }
            }
        }
    }
    failures
}

/// The first effect that the rule forbids, with the fact.
fn breach<'a>(
    rule: &TeamRule,
    effects: &'a [Effect],
    project: &Project,
) -> Option<(&'a Effect, String)> {
    let steps: Vec<&Effect> = effects
        .iter()
        .filter(|effect| runs(rule, &effect.kind))
        .collect();
    if rule.paths.is_empty() {
        return steps
            .first()
            .map(|&step| (step, "A rule of the team covers this command.".into()));
    }
    let in_step = |effect: &&Effect| {
        rule.program.is_none() || steps.iter().any(|step| step.quote == effect.quote)
    };
    effects.iter().filter(in_step).find_map(|effect| {
        let (access, verb, path) = use_of(&effect.kind)?;
        let covered =
            |patterns: &[PathPattern]| patterns.iter().any(|pattern| pattern.covers(project, path));
        let holds_one = || {
            access == Access::Delete
                && rule
                    .paths
                    .iter()
                    .any(|pattern| lies_in(pattern, path, project))
        };
        (rule.accesses().contains(&access)
            && !covered(&rule.except_paths)
            && (covered(&rule.paths) || holds_one()))
        .then(|| {
            (
                effect,
                format!(
                    "It would {verb} {}, which a rule of the team covers.",
                    project.display(path)
                ),
            )
        })
    })
}

fn runs(rule: &TeamRule, kind: &EffectKind) -> bool {
    let (Some(wanted), EffectKind::Run { program, arguments }) = (&rule.program, kind) else {
        return false;
    };
    let given = |pattern: &WordPattern| {
        arguments
            .iter()
            .any(|argument| is_argument(pattern, argument))
    };
    wanted.matches(program)
        && rule.arguments.iter().all(given)
        && !rule.unless_arguments.iter().any(given)
}

/// `-f` is also in `-fq`, and `--tag` in `--tag=beta`.
fn is_argument(pattern: &WordPattern, argument: &str) -> bool {
    let letters = |word: &str| {
        word.strip_prefix('-')
            .is_some_and(|rest| rest.bytes().all(|byte| byte.is_ascii_alphabetic()))
    };
    pattern.matches(argument)
        || argument.starts_with("--")
            && argument
                .split_once('=')
                .is_some_and(|(flag, _)| pattern.matches(flag))
        || pattern.0.len() == 2
            && letters(&pattern.0)
            && letters(argument)
            && argument.contains(&pattern.0[1..])
}

fn use_of(kind: &EffectKind) -> Option<(Access, &'static str, &Path)> {
    Some(match kind {
        EffectKind::Write {
            path,
            manner: Manner::Create,
            ..
        } => (Access::Create, "create", path),
        EffectKind::Write { path, .. } | EffectKind::ChangeAccess { path, .. } => {
            (Access::Edit, "change", path)
        }
        EffectKind::Delete { path } => (Access::Delete, "delete", path),
        EffectKind::Relocate {
            from, moved: true, ..
        } => (Access::Delete, "move", from),
        EffectKind::Show { path } => (Access::Read, "show", path),
        _ => return None,
    })
}

/// Whether deleting `folder` takes the place that the pattern names with it.
fn lies_in(pattern: &PathPattern, folder: &Path, project: &Project) -> bool {
    let fixed = pattern.fixed_part(project);
    fixed.starts_with(folder) && fixed.exists()
}
