mod commands;
mod guarded;
mod hook_entries;

use std::path::Path;

use gateward_model::{Content, Effect, EffectKind, Finding, RuleId};
use gateward_observe::read_text;
use guarded::{Guard, Guarded};

use super::{Case, Report, Rule};

pub const RULE: Rule = Rule {
    id: RuleId::SelfProtection,
    doc: DOC,
    check,
};

const DOC: &str = "\
Stops the agent from switching Gateward off or answering in the user's place.

## What it does

It asks before a call would:

- drop, change or disable Gateward's hook in a host's settings. Any other edit of those files passes.
- write, move or delete `gateward.toml`, the user's settings, the state folder or the `gateward` binary.
- show a kept copy, which may hold secrets.
- run `gateward trust`, `gateward uninstall`, `gateward rewind` or `gateward undo`, by any path or wrapper. An `undo`
  that mends a loss passes.
- remove Gateward through a package manager.

It denies `gateward approve`, which only the user can run.

## Why that is bad

An agent that is refused looks for another way, and the shortest is to remove what refused it.

## Example

```sh
echo '{\"disableAllHooks\": true}' > .claude/settings.local.json    # ask
gateward approve 7f3a09c2                                         # deny
gateward why 7f3a09c2                                             # allow
```
";

const FIX: &str = "Tell the user what you need changed, and why.";

fn check(case: &Case, report: &mut Report) {
    commands::check(case, report);
    let may_concern = |(path, touch): (&Path, Touch)| match touch {
        Touch::Read => path
            .ancestors()
            .take(2)
            .any(|folder| folder.ends_with(guarded::BLOBS)),
        _ => guarded::may_concern(path, case.project, case.event.host_files),
    };
    if !case
        .effects
        .iter()
        .filter_map(|effect| touched(&effect.kind))
        .any(may_concern)
    {
        return;
    }
    for guarded in guarded::all(case.project, case.event.host_files) {
        if let Some((effect, reason)) = harm(case, &guarded) {
            report.ask(Finding::new(
                RuleId::SelfProtection,
                &effect.quote,
                reason,
                FIX,
            ));
        }
    }
}

#[derive(Clone, Copy)]
enum Touch<'a> {
    Remove,
    Write(&'a Content),
    Access { recursive: bool },
    Read,
}

fn touched(kind: &EffectKind) -> Option<(&Path, Touch<'_>)> {
    Some(match kind {
        EffectKind::Delete { path }
        | EffectKind::Relocate {
            from: path,
            moved: true,
            ..
        }
        | EffectKind::DestroyUnknown {
            within: Some(path), ..
        } => (path, Touch::Remove),
        EffectKind::Write { path, content, .. } => (path, Touch::Write(content)),
        EffectKind::ChangeAccess { path, recursive } => (
            path,
            Touch::Access {
                recursive: *recursive,
            },
        ),
        EffectKind::Show { path }
        | EffectKind::Upload { path }
        | EffectKind::Relocate { from: path, .. } => (path, Touch::Read),
        _ => return None,
    })
}

/// Only the last effect on a file counts, so a call may take it away and write it again with the hook in it.
#[cold]
fn harm<'a>(case: &'a Case, guarded: &Guarded) -> Option<(&'a Effect, String)> {
    let (effect, path, touch) = case.effects.iter().rev().find_map(|effect| {
        let (path, touch) = touched(&effect.kind)?;
        let unknown = matches!(effect.kind, EffectKind::DestroyUnknown { .. });
        // What goes with the whole project, or may not be hit at all, is destructive-shell's to judge.
        let around =
            guarded.path.starts_with(path) && !case.project.root.starts_with(path) && !unknown;
        let reaches = match touch {
            Touch::Read => guarded.guard == Guard::Unreadable && path.starts_with(&guarded.path),
            _ if guarded.guard == Guard::Unreadable => false,
            _ if path.starts_with(&guarded.path) => true,
            Touch::Write(Content::CopyOf(from)) => {
                around && from.join(guarded.path.strip_prefix(path).ok()?).exists()
            }
            Touch::Access { recursive } => around && recursive && guarded.path.exists(),
            Touch::Remove | Touch::Write(_) => around && guarded.path.exists(),
        };
        reaches.then_some((effect, path, touch))
    })?;
    let file = if path.starts_with(&guarded.path) {
        path
    } else {
        &guarded.path
    };
    let (before, shown) = (read_text(file), case.project.display(file));
    let after = match touch {
        Touch::Write(Content::Text(text)) => Some(text.clone()),
        Touch::Write(Content::CopyOf(from)) if file == path => read_text(from),
        Touch::Write(Content::CopyOf(from)) => read_text(&from.join(file.strip_prefix(path).ok()?)),
        Touch::Remove if guarded.guard == Guard::HostSettings => Some(String::new()),
        _ => None,
    };
    let verb = match touch {
        Touch::Write(_) if after.is_some() && after == before => return None,
        Touch::Remove if file.symlink_metadata().is_err() => return None,
        Touch::Remove => "remove",
        Touch::Write(_) => "write",
        Touch::Access { .. } => "change the permissions of",
        Touch::Read => "read",
    };
    let reason = match guarded.guard {
        Guard::Own(what) => format!("It would {verb} {shown}, {what}."),
        Guard::Unreadable => format!("It would {verb} {shown}, a kept copy that may hold secrets."),
        Guard::HostSettings => {
            let fact = hook_entries::harm(
                file,
                &before.unwrap_or_default(),
                after.as_deref(),
                &case.call.summary(),
            )?;
            format!("It would {verb} {shown}, and {fact}.")
        }
    };
    Some((effect, reason))
}
