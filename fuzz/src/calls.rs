//! From a call to its effects, and from the text that it writes to the code rules.

use std::path::Path;

use gateward_code::Checks;
use gateward_model::World;
use gateward_model::{Action, Call, Content, EffectKind, Replacement, mask};

use crate::world::{PROJECT, world};

const EVERY_CHECK: Checks = Checks {
    type_escape: true,
    every_suppression: true,
    python_any: true,
    dynamic_code: true,
    placeholder: true,
    swallowed_error: true,
};

pub fn play(action: Action) {
    let call = Call {
        id: None,
        tool: "Tool".into(),
        action,
    };
    mask::find(&call.summary());
    let world = world();
    for effect in gateward_effects::effects(&call, Path::new(PROJECT), &world) {
        if let EffectKind::Write {
            path,
            content: Content::Text(text),
            ..
        } = effect.kind
        {
            gateward_code::new_findings(
                &path,
                &text,
                || world.read(&path).known().ok()?,
                EVERY_CHECK,
            );
            gateward_code::syntax_error(&path, &text);
        }
    }
}

/// The text as a patch, reversed, and as the two halves of an edit.
pub fn patch(text: &str) {
    play(Action::Patch { text: text.into() });
    play(Action::Shell {
        command: format!("patch -R -p0 <<'END'\n{text}\nEND"),
    });
    if let Some((old, new)) = text.split_once('\0') {
        let replacement = |all| Replacement {
            old: old.into(),
            new: new.into(),
            all,
        };
        play(Action::Edit {
            path: "src/app.ts".into(),
            replacements: vec![replacement(false), replacement(true)],
        });
        play(Action::NotebookCell {
            path: "study.ipynb".into(),
            source: new.into(),
        });
    }
}
