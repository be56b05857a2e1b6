use std::cell::LazyCell;
use std::path::Path;

use gateward_journal::ownership::Ownership;
use gateward_journal::store::Keep;
use gateward_loss::CopyRequest;
use gateward_model::repository::{ObjectId, Owners};
use gateward_model::{Decision, Owner, RuleId};
use gateward_observe::git::Survey;

use super::{Case, Report, Rule};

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
| what this conversation wrote in this turn, or what an earlier step of the same call saves | keep a copy, allow |
| a file of an earlier turn that the call names; what changed while one of the conversation's programs ran | keep a copy, note |
| earlier turns' work by a sweep (a folder, a glob, `reset --hard`, `clean`) or as commits or a stash; the user's work; another running conversation's work | keep a copy, ask |
| what can't be copied: a database, a volume, a bucket, a cluster, others' commits on a remote, a process that the agent didn't start | ask |
| something whose place can't be worked out, or a folder, ref or index that can't be read | ask |
| home, root, a system tree, a disk or the machine | deny |

With `recoverable = \"note\"`, the fourth row is a note too, as long as the copy is whole.

**The worst way counts.** A save counts only where it must have run before the loss. After `;`, it must also be likely
to work: a commit isn't, when a hook can refuse it or git has no `user.email`. Nor is a stash while files are in conflict,
or a switch to a branch that another work tree has. A commit or merge with nothing to take in makes no commit, so a
`HEAD~1` after it reaches further back. A copy saves only what its filters let through.

**Build output** is ignored by git and has a name that a build tool uses. A few names, such as `node_modules` and
`__pycache__`, count wherever git tracks nothing in them. Where people use the name too (`lib`, `out`, `tmp`, `bin`,
`build`, `vendor`, `logs` and a few more), the first 600 entries decide: a repository, a database or its dump, backups,
uploads, weights, a notebook, Terraform state, a key or source that no build makes is work. Unsaved work in a repository is work in a temp folder too.

**An edit is no loss,** and a shell's overwrite is one. A file tool's write of a whole file lies between. When more than
half of the user's unsaved lines go, it is a note, or an ask if the file also shrinks to under half. Replacing a line of a
secrets file that way is a loss.

**Routine git passes:** a rebase, an amend, giving up a merge, and deleting a branch that is merged, squashed or pushed.
So does `--force-with-lease` to any branch but the default one, unless it would remove commits that were fetched and
never checked out.

**Submodules** lose their changes with their parent's where `submodule.recurse` is set. Git then also resets them when
it refuses a merge or gives one up, so those ask while a submodule has changes.

**The advice** in a stop keeps what would go and touches nothing else: a stash of those files, a branch for those
commits, or a move to a folder beside the project.

`GATEWARD_LOG=debug gateward check 'COMMAND'` shows what was observed, and each look that failed.

## Why is this bad?

Git can bring back only what was committed, and nothing brings back a dropped table.

## Example

```sh
git reset --hard                               # stopped while src/app.ts has uncommitted changes
git stash && git reset --hard                  # passes
npm test && git commit -am ok || git restore . # stopped: the tests may fail
```
";

fn check(case: &Case, report: &mut Report) {
    super::running_processes::check(case, report);
    super::shared_checkout::check(case, report);
    let survey = Survey::of(case.project);
    let owners = Journal {
        survey: &survey,
        ownership: LazyCell::new(|| {
            Ownership::of(case.project, case.settings, &case.event.conversation)
        }),
    };
    let assessment = gateward_loss::assess(&gateward_loss::Case {
        effects: case.effects,
        folder: &case.event.cwd,
        disk: &survey,
        owners: &owners,
        is_excepted: &|path| case.settings.excepts_path(RULE.id, case.project, path),
        recoverable: match case.settings.recoverable_passes() {
            true => Decision::Note,
            false => Decision::Ask,
        },
    });
    report.rulings.extend(assessment.rulings);
    for (quote, request) in assessment.copies {
        report.keep(&quote, to_keep(&survey, request));
    }
}

#[cold]
fn to_keep(survey: &Survey, request: CopyRequest) -> Option<Keep> {
    let rescue = match request {
        CopyRequest::Path(path) => return Some(Keep::Path(path)),
        CopyRequest::Ref {
            top,
            name,
            tip,
            commits,
        } => survey.repository(&top)?.rescue_ref(&name, tip, &commits),
        CopyRequest::Stash { top, stash } => survey.repository(&top)?.rescue_stash(&stash),
        CopyRequest::Staged { top, name } => survey.repository(&top)?.rescue_staged(&name)?,
    };
    Some(Keep::Git(rescue))
}

/// Asks the journal whose work something is.
struct Journal<'a, F> {
    survey: &'a Survey<'a>,
    ownership: LazyCell<Ownership<'a>, F>,
}

impl<'a, F: FnOnce() -> Ownership<'a>> Owners for Journal<'a, F> {
    fn of_file(&self, path: &Path) -> Owner {
        self.ownership.file(path)
    }

    fn of_staged(&self, path: &Path) -> Owner {
        self.ownership.staged(path)
    }

    fn of_commits(&self, top: &Path, commits: &[ObjectId]) -> Owner {
        let repository = self.survey.repository(top);
        repository.map_or(Owner::User, |repository| {
            self.ownership.commits(&repository, commits)
        })
    }

    fn of_stash(&self, top: &Path, stash: ObjectId) -> Owner {
        let repository = self.survey.repository(top);
        repository.map_or(Owner::User, |repository| {
            self.ownership.stash(&repository, stash)
        })
    }
}
