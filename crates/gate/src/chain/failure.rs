//! What passes while the settings don't load: just enough to mend them.

use std::path::Path;

use gateward_model::{Action, Decision, EffectKind, Finding, Ruling};
use gateward_settings::SettingsError;

use super::BROKEN_SETTINGS;
use crate::rules::Case;

/// Programs with which an agent that has only a shell looks at the file, or at the end of what `doctor` prints.
const VIEWERS: &[&str] = &["cat", "cd", "grep", "head", "nl", "rg", "sed", "tail"];
/// And those with which it edits the file.
const EDITORS: &[&str] = &["apply_patch", "cp", "echo", "mv", "printf", "rm", "tee"];

/// None lets the built-in defaults judge the call.
#[cold]
pub fn ruling(case: &Case, error: &SettingsError) -> Option<Ruling> {
    let denied = error.is_access_denied();
    let file =
        gateward_observe::os::canonicalize(error.file()).unwrap_or_else(|_| error.file().into());
    if denied && case.event.behavior.may_hide_settings
        || is_bootstrap(case)
        || !denied && is_read(case, &file)
    {
        return None;
    }
    let (decision, fix) = if denied {
        (
            Decision::Deny,
            "The user must make that file readable. `gateward doctor` checks the set-up.",
        )
    } else if is_edit(case, &file) {
        (Decision::Ask, "Only the user can let that file change.")
    } else if matches!(error, SettingsError::TooOld { .. }) {
        (
            Decision::Deny,
            "The user must upgrade Gateward. Until then, only reads and `gateward doctor` go through.",
        )
    } else {
        (
            Decision::Deny,
            "Until that file is mended, only reads, an edit of it and `gateward doctor` go through.",
        )
    };
    let reason = format!("Its settings don't load: {error}");
    Some(Ruling {
        decision,
        finding: Finding::new(BROKEN_SETTINGS, &case.call.summary(), reason, fix),
    })
}

fn is_bootstrap(case: &Case) -> bool {
    let bootstraps = |kind: &EffectKind| {
        let EffectKind::Run { program, arguments } = kind else {
            return false;
        };
        match (program.as_str(), arguments.first().map(String::as_str)) {
            ("gateward", Some("install" | "init" | "doctor")) => true,
            ("cargo", Some("install")) => arguments
                .iter()
                .any(|argument| argument.contains("gateward")),
            _ => false,
        }
    };
    only(case, bootstraps, &[])
}

fn is_read(case: &Case, file: &Path) -> bool {
    matches!(case.call.action, Action::Read { .. } | Action::Search(_))
        || only(
            case,
            |kind| matches!(kind, EffectKind::Show { path } if path == file),
            &[],
        )
}

fn is_edit(case: &Case, file: &Path) -> bool {
    let edits = |kind: &EffectKind| match kind {
        EffectKind::Write { path, .. }
        | EffectKind::Delete { path }
        | EffectKind::Show { path } => path == file,
        EffectKind::Relocate { to, .. } => to == file,
        _ => false,
    };
    only(case, edits, EDITORS)
}

/// Whether the call has such an effect, and beside those only starts viewers and `programs`.
fn only(case: &Case, wanted: impl Fn(&EffectKind) -> bool, programs: &[&str]) -> bool {
    let helps = |kind: &EffectKind| match kind {
        EffectKind::Run { program, .. } => {
            VIEWERS.iter().chain(programs).any(|known| known == program)
        }
        kind => matches!(kind, EffectKind::Search { .. } | EffectKind::Assign { .. }),
    };
    let kinds = || case.effects.iter().map(|effect| &effect.kind);
    kinds().any(&wanted) && kinds().all(|kind| wanted(kind) || helps(kind))
}
