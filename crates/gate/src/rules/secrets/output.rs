//! After a call: secrets leave its output, or else the user hears which got out.

use std::collections::HashSet;

use gateward_model::text::some_of;
use gateward_model::{
    Action, Call, Decision, EffectKind, Event, EventKind, Finding, Redaction, Ruling, SecretsFile,
    Verdict, mask,
};
use gateward_observe::Project;
use gateward_settings::{Level, Settings};

use super::RULE;
use super::found::{self, What};
use super::known;

const MAX_NAMED: usize = 4;
/// No secret is shorter.
const MIN_OUTPUT_BYTES: usize = 6;

#[inline(never)]
pub fn hide(event: &Event, project: &Project, settings: &Settings, verdict: &mut Verdict) {
    let EventKind::AfterTool { call, output, .. } = &event.kind else {
        return;
    };
    if output.len() < MIN_OUTPUT_BYTES
        || !prints(&call.action)
        || settings.level(RULE.id, event.host) == Some(Level::Off)
    {
        return;
    }
    let known = known::load(project, &event.cwd);
    let mut found = found::find(output, &known);
    let mut seen = HashSet::new();
    found.retain(|found| {
        let value = &output[found.span.clone()];
        seen.insert(value)
            && match found.what {
                What::Known(source) => {
                    let is_excepted = source
                        .file
                        .as_ref()
                        .is_some_and(|file| settings.excepts_path(RULE.id, project, file));
                    !is_excepted && !source.is_sample_default(value)
                }
                What::Shape(_) => true,
            }
    });
    if found.is_empty() || is_excepted(event, call, project, settings) {
        return;
    }
    // What the agent wrote into the call, it has seen.
    let command = call.summary();
    if found.len() <= MAX_NAMED {
        found.retain(|found| !command.contains(&output[found.span.clone()]));
    }
    let mut names: Vec<String> = found
        .iter()
        .map(|found| found.what.describe(project))
        .collect();
    names.sort();
    names.dedup();
    if names.is_empty() {
        return;
    }
    let names = some_of(&names, MAX_NAMED, ", ");
    let (reason, fix) = if event.can_replace_output {
        verdict
            .redactions
            .extend(found.iter().map(|found| Redaction {
                secret: output[found.span.clone()].into(),
                placeholder: placeholder(found.what),
            }));
        (
            format!(
                "This output held {names}. A placeholder stands there, which no file or command has."
            ),
            advice(found[0].what, project),
        )
    } else {
        let line = format!(
            "Gateward: {} showed the model {names}. Replace it if the conversation isn't private.",
            call.tool
        );
        verdict.for_user = [&verdict.for_user, "\n", &line]
            .concat()
            .trim_start()
            .into();
        let relay = if event.can_tell_user {
            ""
        } else {
            " Tell the user now, so that they can replace it."
        };
        (
            format!("This output holds {names}."),
            format!("Don't repeat it or write it anywhere.{relay}"),
        )
    };
    verdict.rulings.push(Ruling {
        decision: Decision::Note,
        finding: Finding::new(RULE.id, "", reason, fix),
    });
}

/// A file that is read stays exact, since edits quote it. Reading one with secrets is asked about beforehand.
fn prints(action: &Action) -> bool {
    match action {
        Action::Search(search) => search.shows_lines,
        Action::Shell { .. }
        | Action::PowerShell { .. }
        | Action::Script { .. }
        | Action::Mcp { .. }
        | Action::Other => true,
        _ => false,
    }
}

/// Whether the settings let the call show secrets: by a command that it runs, or by a file that it shows.
#[cold]
fn is_excepted(event: &Event, call: &Call, project: &Project, settings: &Settings) -> bool {
    let Some(rule) = settings.rules.get(&RULE.id) else {
        return false;
    };
    if rule.except_commands.is_empty() && rule.except_paths.is_empty() {
        return false;
    }
    let (mut shows_excepted, mut shows_other) = (false, false);
    for effect in crate::effects_of(event, call, project) {
        match &effect.kind {
            EffectKind::Run { program, arguments } => {
                let mut patterns = rule.except_commands.iter();
                if patterns.any(|pattern| pattern.matches(program, arguments, &project.places.home))
                {
                    return true;
                }
            }
            EffectKind::Show { path } if settings.excepts_path(RULE.id, project, path) => {
                shows_excepted = true
            }
            EffectKind::Show { path } => shows_other |= SecretsFile::named(path).is_some(),
            _ => {}
        }
    }
    shows_excepted && !shows_other
}

#[cold]
fn placeholder(what: What) -> String {
    match what {
        What::Known(source) if source.is_variable() => {
            mask::placeholder(&format!("${}", source.name))
        }
        What::Known(source) if source.name.is_empty() => mask::placeholder("key"),
        What::Known(source) => mask::placeholder(&source.name),
        What::Shape(kind) => mask::placeholder(kind),
    }
}

#[cold]
fn advice(what: What, project: &Project) -> String {
    match what {
        What::Known(source) if source.is_variable() => {
            super::use_unseen(&source.name, source.file.as_deref(), project)
        }
        What::Known(_) => super::GIVE_THE_PATH.into(),
        What::Shape(_) => super::CAPTURE_IT.into(),
    }
}
