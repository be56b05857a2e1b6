use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use gateward_journal::checkpoint::{Fresh, Turn};
use gateward_model::text::counted;
use gateward_model::{EffectKind, Finding, GitEffect, Manner, RuleId};
use gateward_observe::git::{Behind, Repository, work_tree_of};
use gateward_observe::state::Stored;
use serde::{Deserialize, Serialize};

use super::{Case, Report, Rule};

pub const RULE: Rule = Rule {
    id: RuleId::StaleCheckout,
    doc: DOC,
    check,
};

const DOC: &str = "\
Stops a write while the branch is behind its upstream.

## What it does

Before a write in a repository, compares the branch with its own upstream as last fetched. It never fetches. A
checkout that is found fresh stays fresh until the user's next prompt, so an editor's background fetch stops no task.

A checkout is not stale when it has no upstream, is detached, has a merge or a rebase under way, or once had the
upstream's tip itself, as after an amend. Ignored files may always be written.

When only the remote's default branch has moved on, and it has changed the file, the agent gets one note.

## Why is this bad?

The agent would change code that has already changed, and its work would end in conflicts.

## Example

```sh
git fetch            # origin/main is now two commits ahead
sed -i s/a/b/ app.ts # stopped
git pull --ff-only   # the way on
```
";

/// The files that the base branch has changed, each with that branch and whether the agent has been told.
#[derive(Default, Serialize, Deserialize)]
struct BaseChanges(BTreeMap<String, (String, bool)>);

impl Stored for BaseChanges {
    const FILE: &'static str = "base-changes.v1.json";
}

fn check(case: &Case, report: &mut Report) {
    let mut fresh: Option<Vec<Fresh>> = None;
    for effect in case.effects {
        let (path, manner) = match &effect.kind {
            EffectKind::Write { path, manner, .. } => (path, *manner),
            // From here on the call itself has caught up, or is on another branch.
            EffectKind::Git { effect, .. } if moves_head(effect) => return,
            _ => continue,
        };
        let Some(top) = path
            .parent()
            .and_then(|folder| top_of(case, folder))
            .filter(|top| !path.starts_with(top.join(".git")))
        else {
            continue;
        };
        let fresh = fresh.get_or_insert_with(|| {
            Turn::of(case.project, &case.event.conversation)
                .read()
                .fresh
        });
        if !fresh.iter().any(|mark| mark.top == top) {
            let Some(repository) = Repository::at(top) else {
                continue;
            };
            match repository.behind() {
                Some(_) if is_ignored(&repository, path) => continue,
                Some(behind) => {
                    return report.deny(stale(&effect.quote, manner, &behind, case, top));
                }
                None => fresh.push(mark_fresh(case, &repository)),
            }
        }
        if fresh.iter().any(|mark| mark.top == top && mark.base_moved) {
            note_moved_base(case, &effect.quote, path, report);
        }
    }
}

fn moves_head(effect: &GitEffect) -> bool {
    matches!(
        effect,
        GitEffect::Integrate { .. } | GitEffect::Switch { .. } | GitEffect::Checkout { .. }
    ) || matches!(effect, GitEffect::Reset { target, .. } if target != "HEAD")
}

/// The work tree that `folder` is in. The project's own is known, which saves a look.
fn top_of<'a>(case: &'a Case, folder: &'a Path) -> Option<&'a Path> {
    let root = case.project.root.as_path();
    if !case.project.in_repository || !folder.starts_with(root) {
        return work_tree_of(folder);
    }
    folder
        .ancestors()
        .find(|above| *above == root || above.join(".git").symlink_metadata().is_ok())
}

fn is_ignored(repository: &Repository, path: &Path) -> bool {
    repository.name_of(path).is_some_and(|name| {
        repository.ignores(&name, path.is_dir()) && repository.tracked(&name).next().is_none()
    })
}

#[cold]
fn stale(
    quote: &str,
    manner: Manner,
    Behind {
        branch,
        upstream,
        behind,
        ahead,
    }: &Behind,
    case: &Case,
    top: &Path,
) -> Finding {
    let commits = counted(behind, "commit");
    let place = if top == case.project.root {
        String::new()
    } else {
        format!(" in {}", case.project.display(top))
    };
    let how = if *ahead == 0 { "--ff-only" } else { "--rebase" };
    let (harm, then) = match manner {
        Manner::Create => (
            "a new file would be added to an outdated checkout",
            "write the file",
        ),
        _ => ("this would change old code", "read the file again"),
    };
    let reason = format!("The branch {branch}{place} is {commits} behind {upstream}, so {harm}.");
    Finding::new(
        RULE.id,
        quote,
        reason,
        format!("To catch up{place}: git pull {how} --autostash, then {then}."),
    )
}

/// State that can't be written only means that git is asked again.
#[cold]
fn mark_fresh(case: &Case, repository: &Repository) -> Fresh {
    let moved = repository
        .moved_base()
        .filter(|moved| !moved.files.is_empty());
    let mark = Fresh {
        top: repository.top.clone(),
        base_moved: moved.is_some(),
    };
    if let Some(moved) = moved {
        let paths = moved
            .files
            .iter()
            .map(|name| key(&repository.path_of(name)));
        let update = |known: &mut BaseChanges| {
            known.0.retain(|path, (_, told)| {
                *told || !PathBuf::from(path).starts_with(&repository.top)
            });
            for path in paths {
                known.0.entry(path).or_insert((moved.base.clone(), false));
            }
        };
        case.project
            .conversation(&case.event.conversation)
            .document()
            .update(update)
            .ok();
    }
    Turn::of(case.project, &case.event.conversation)
        .update(|turn| turn.fresh.push(mark.clone()))
        .ok();
    mark
}

#[cold]
fn note_moved_base(case: &Case, quote: &str, path: &Path, report: &mut Report) {
    let (document, key) = (
        case.project
            .conversation(&case.event.conversation)
            .document::<BaseChanges>(),
        key(path),
    );
    if let Some((base, false)) = document.read().0.remove(&key) {
        let reason = format!(
            "{base} has changed {} since this branch left it.",
            case.project.display(path)
        );
        report.note(Finding::new(
            RULE.id,
            quote,
            reason,
            format!("To avoid a conflict, merge or rebase onto {base} first."),
        ));
        document
            .update(|known| known.0.insert(key, (base, true)))
            .ok();
    }
}

fn key(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}
