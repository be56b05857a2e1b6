//! Which lessons a call fires: what the repertoire rule and `gateward repertoire` share.

use std::path::Path;

use crate::team_files::{Cue, TriggerIndex, lessons};
use gateward_model::team::Lesson;
use gateward_model::{Action, Call, Effect, EffectKind};
use gateward_observe::Project;
use serde::Serialize;

use crate::PendingCall;

/// A lesson, and the trigger that fired.
#[derive(Debug, Serialize)]
pub struct Fired {
    pub trigger: String,
    #[serde(flatten)]
    pub lesson: Lesson,
}

/// The lessons that a shell command, or work on some files, would fire. Nothing runs and nothing is recorded.
pub fn try_out(
    project: &Project,
    folder: &Path,
    command: &str,
    paths: &[impl AsRef<Path>],
) -> Vec<Fired> {
    let call = Call {
        id: None,
        tool: "shell".into(),
        action: Action::Shell {
            command: command.into(),
        },
    };
    let read = Call {
        action: Action::Read {
            paths: paths.iter().map(|path| path.as_ref().into()).collect(),
        },
        ..call.clone()
    };
    let effects = [
        gateward_effects::effects(&call, folder, project),
        gateward_effects::effects(&read, folder, project),
    ]
    .concat();
    let cue = cue(&call, &effects, project);
    let fire = |lesson| {
        Some(Fired {
            trigger: cue.trigger(&lesson)?.into(),
            lesson,
        })
    };
    lessons::load(project)
        .0
        .into_iter()
        .filter_map(fire)
        .collect()
}

pub fn cue(call: &Call, effects: &[Effect], project: &Project) -> Cue {
    let mut cue = Cue::default();
    for effect in effects {
        if let EffectKind::Run { program, arguments } = &effect.kind {
            cue.add_command(program, arguments);
        }
        paths(&effect.kind)
            .iter()
            .filter_map(|path| path.strip_prefix(&project.root).ok())
            .for_each(|path| cue.add_path(path));
    }
    match &call.action {
        Action::Shell { command: text }
        | Action::PowerShell { command: text }
        | Action::Script { source: text, .. }
        | Action::Write { content: text, .. }
        | Action::NotebookCell { source: text, .. }
        | Action::Patch { text } => cue.add_text(text),
        Action::Edit { replacements, .. } => replacements
            .iter()
            .for_each(|replacement| cue.add_text(&replacement.new)),
        Action::Search(search) => cue.add_text(search.pattern.as_deref().unwrap_or_default()),
        Action::Spawn { tasks } => {
            for text in tasks
                .iter()
                .flat_map(|task| [&task.description, &task.prompt])
            {
                cue.add_text(text);
                named_paths(text).for_each(|path| {
                    cue.add_path(path.strip_prefix(&project.root).unwrap_or(path))
                });
            }
        }
        Action::Mcp {
            tool, arguments, ..
        } => cue.add_text(&format!("{tool} {arguments}")),
        _ => {}
    }
    cue
}

fn paths(kind: &EffectKind) -> &[std::path::PathBuf] {
    match kind {
        EffectKind::Write { path, .. }
        | EffectKind::Delete { path }
        | EffectKind::Show { path }
        | EffectKind::Relocate { to: path, .. } => std::slice::from_ref(path),
        _ => &[],
    }
}

/// The words of a prompt that look like paths.
fn named_paths(text: &str) -> impl Iterator<Item = &Path> {
    let words = text.split(|letter: char| letter.is_whitespace() || "`'\"(),:;".contains(letter));
    words
        .map(|word| word.trim_start_matches("./").trim_end_matches('.'))
        .filter(|word| word.contains(['/', '.']))
        .take(200)
        .map(Path::new)
}

/// A lesson that the agent edits counts from its next call.
pub(super) fn notice_edits(case: &PendingCall) {
    let edits_a_lesson = |effect: &Effect| match &effect.kind {
        EffectKind::Write { path, .. } => path
            .parent()
            .is_some_and(|folder| folder.ends_with(lessons::FOLDER)),
        _ => false,
    };
    if case.effects.iter().any(edits_a_lesson) {
        TriggerIndex::expire(case.project);
    }
}
