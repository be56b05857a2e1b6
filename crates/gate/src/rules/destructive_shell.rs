mod commits;
mod fate;
mod files;
mod line;
mod losses;
mod machine;
mod play;
mod push;
mod refs;

use std::path::Path;

use gateward_journal::checkpoint::Turn;
use gateward_journal::store::Keep;
use gateward_model::{EffectKind, Finding, Manner, RuleId};
use gateward_observe::git::{Found, Survey};

use self::line::Line;
use self::losses::Losses;
use super::{Case, Report, Rule};
use gateward_journal::ownership::Ownership;

pub const RULE: Rule = Rule {
    id: RuleId::DestructiveShell,
    doc: DOC,
    check,
};

const DOC: &str = "\
Stops a call that would destroy work that exists nowhere else.

## What it does

Works out what the call would delete, overwrite or discard, then looks at what is there.

| The call would destroy | Verdict |
|---|---|
| nothing: what is absent or empty, held by git, build output, a cache or a temp file | allow |
| only what the agent made in this conversation, or what an earlier step of the same call saves | keep a copy, allow |
| uncommitted, untracked, unpushed or stashed work, an ignored file that no build makes, files outside git | keep a copy, ask |
| data that can't be copied: a database, a volume, a bucket, a cluster, a remote's history | ask |
| something whose place can't be worked out | ask |
| home, root, a system tree, a disk or the machine | deny |

Build output is ignored by git and has a name that a build tool uses. A few names, such as `node_modules` and
`__pycache__`, count wherever git tracks nothing in them. Unsaved work in a repository is work in a temp folder too.

An edit passes, with a copy of any text that no checkpoint holds. Replacing a whole secrets file is a loss.

Routine git passes: a rebase, an amend, giving up a merge, deleting a branch that is merged, squashed or pushed, and
`--force-with-lease` to any branch but the default one.

A file is the agent's when its own calls explain every change since the file was absent or committed. A new file that
appears while one of its programs runs, for up to a minute, counts too. When in doubt, the file is the user's.

## Why is this bad?

Git can bring back only what was committed, and nothing brings back a dropped table.

## Example

```sh
git reset --hard               # stopped while src/app.ts has uncommitted changes
git stash && git reset --hard  # passes
```
";

/// Up to this size, copying an edited file costs less than asking git about it.
const MAX_UNASKED_BYTES: u64 = 1 << 20;

/// The place of an effect in its call.
type Step = usize;

fn check(case: &Case, report: &mut Report) {
    super::running_processes::check(case, report);
    let mut may_lose = false;
    for effect in case.effects {
        let finding = |reason: String, fix: &str| Finding::new(RULE.id, &effect.quote, reason, fix);
        match &effect.kind {
            EffectKind::Wreck { what } => {
                return report.deny(finding(format!("It would {what}."), machine::BY_HAND));
            }
            EffectKind::DestroyData { what, instead } => {
                report.ask(finding(
                    format!("It would {what}, and no copy can be kept."),
                    instead,
                ));
            }
            EffectKind::DestroyUnknown {
                what,
                unknown,
                within: None,
            } => {
                report.ask(losses::unknown_target(&effect.quote, what, unknown));
            }
            EffectKind::Write { path, manner, .. } if line::replaces(path, *manner) => {
                may_lose = true
            }
            EffectKind::Write {
                path,
                manner: Manner::Edit | Manner::Rewrite,
                ..
            } if needs_copy(case, path) => {
                report.keep(&effect.quote, [Keep::Path(path.clone())]);
            }
            EffectKind::ChangeAccess { path, recursive } => {
                machine::check_access(case, &effect.quote, path, *recursive, report);
                may_lose |= recursive;
            }
            EffectKind::Git { effect, .. } => may_lose |= effect.can_destroy(),
            EffectKind::Delete { .. }
            | EffectKind::Relocate { moved: true, .. }
            | EffectKind::DestroyUnknown { .. } => may_lose = true,
            _ => {}
        }
    }
    if may_lose || line::pops_and_goes_on(case.effects) {
        judge_losses(case, report);
    }
}

fn judge_losses(case: &Case, report: &mut Report) {
    let survey = Survey::of(case.project);
    if machine::check(case, survey.grounds(), report) {
        return;
    }
    let line = Line::play(case, &survey, report);
    let ownership = Ownership::of(case.project, case.settings, &case.event.conversation);
    let mut losses = Losses::default();
    files::judge(&line, &ownership, &mut losses);
    commits::judge(&line, &ownership, &mut losses);
    if let Some(step) = line.refused_last_step() {
        losses.spare(step);
    }
    losses.report(case, report);
}

/// Whether a file that is about to be edited may hold text that is kept nowhere.
fn needs_copy(case: &Case, path: &Path) -> bool {
    let Some(about) = path
        .symlink_metadata()
        .ok()
        .filter(|about| about.is_file() && about.len() > 0)
    else {
        return false;
    };
    let is_unsaved = || {
        let mut found = Found::default();
        Survey::of(case.project).unsaved(path, &mut found);
        !found.files.is_empty()
    };
    !Turn::of(case.project, &case.event.conversation)
        .read()
        .covers(case.project, path, &about)
        && (about.len() <= MAX_UNASKED_BYTES || is_unsaved())
}
