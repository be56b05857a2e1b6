//! What a push takes from a remote, going by its branches as last fetched.

use gateward_model::repository::{ObjectId, RepositoryView};
use gateward_model::text::counted;
use gateward_model::{Push, PushUpdate, short_branch_name};

use super::refs::{Refs, Tip};
use crate::Objection;

const WITH_LEASE: &str =
    "Push with --force-with-lease, which fails if someone else's commits would go.";
const NEW_BRANCH: &str =
    "Add commits on top instead (git revert undoes one), or push to a new branch.";
/// So many of a branch's former tips are asked whether they had a commit.
const MAX_FORMER_TIPS: usize = 500;

/// One branch of the remote, and where the push would point it.
struct Update {
    branch: String,
    /// The local name that is pushed.
    from: String,
    /// None deletes it.
    to: Option<Tip>,
    forced: bool,
}

/// One branch of the remote, as last fetched.
struct RemoteBranch<'a> {
    repository: &'a dyn RepositoryView,
    remote: &'a str,
    /// Such as `origin/main`.
    name: String,
    tip: Option<ObjectId>,
    is_default: bool,
}

/// Moves the remote's branches in `refs`, and returns the first objection.
pub fn apply(repository: &dyn RepositoryView, refs: &mut Refs, push: &Push) -> Option<Objection> {
    let remote = push.destination(repository, &refs.current);
    if push.prune {
        let reason = format!(
            "It would delete every branch of {remote} that this clone lacks, other people's too."
        );
        return Some(Objection::new(reason, "Push the branches by name."));
    }
    let mut objection = None;
    for update in updates(repository, refs, push) {
        let is_plain = update.to.is_some() && !update.forced && !push.lease;
        if objection.is_none() && !is_plain {
            let branch = RemoteBranch::new(repository, &remote, &update.branch);
            objection = match &update.to {
                Some(to) => branch.check_overwrite(refs, &update, to),
                None => branch.check_deletion(refs, &update.branch),
            };
        }
        let tracking = format!("refs/remotes/{remote}/{}", update.branch);
        refs.set(&tracking, update.to);
    }
    objection
}

/// What shows that a push would be refused. Branches are compared only while they are `as_found`.
pub fn why_it_may_fail(
    repository: &dyn RepositoryView,
    push: &Push,
    as_found: bool,
) -> Option<&'static str> {
    let remotes = repository.remotes();
    let remote = push.remote.as_ref().or(remotes.first());
    let Some(remote) =
        remote.filter(|remote| remote.contains(['/', ':']) || remotes.contains(remote))
    else {
        return Some("the repository has no such remote");
    };
    let is_behind = |branch: &String| {
        let ours = repository.reference(&format!("refs/heads/{branch}"));
        let theirs = repository.reference(&format!("refs/remotes/{remote}/{branch}"));
        ours.zip(theirs)
            .is_some_and(|(ours, theirs)| !repository.only_on(theirs, &[ours]).is_empty())
    };
    let is_refused = as_found && !push.force && !push.lease && push.refspecs.iter().any(is_behind);
    is_refused.then_some("the remote's branch has commits that this one lacks")
}

fn updates(repository: &dyn RepositoryView, refs: &Refs, push: &Push) -> Vec<Update> {
    let mut updates = push.updates(repository, &refs.current, || {
        refs.all().into_keys().collect()
    });
    updates.retain(|update| !update.is_tag(repository));
    let resolve = |update: PushUpdate| {
        let source = update.source.as_deref();
        let from = match source {
            Some("HEAD" | "@") => &refs.current,
            _ => source.unwrap_or_default(),
        };
        Update {
            from: short_branch_name(from).to_owned(),
            to: source.map(|source| refs.resolve(source).unwrap_or_default()),
            branch: update.branch,
            forced: update.forced,
        }
    };
    updates.into_iter().map(resolve).collect()
}

impl<'a> RemoteBranch<'a> {
    fn new(repository: &'a dyn RepositoryView, remote: &'a str, branch: &str) -> Self {
        let name = format!("{remote}/{branch}");
        let is_default = match repository.default_branch(remote) {
            Some(default) => default == branch,
            None => branch == "main" || branch == "master",
        };
        Self {
            repository,
            remote,
            tip: repository.reference(&format!("refs/remotes/{name}")),
            name,
            is_default,
        }
    }

    fn check_deletion(&self, refs: &Refs, branch: &str) -> Option<Objection> {
        let Self {
            repository, name, ..
        } = self;
        if self.is_default {
            let reason = format!("It would delete {name}, the remote's default branch.");
            return Some(Objection::new(
                reason,
                "Make another branch the default first.",
            ));
        }
        let Some(tip) = self.tip else {
            if refs.get(&format!("refs/heads/{branch}")).is_some()
                || repository
                    .reference(&format!("refs/heads/{branch}"))
                    .is_some()
            {
                return None;
            }
            let reason =
                format!("It would delete {name}, whose commits this clone has never fetched.");
            let remote = self.remote;
            let fix =
                format!("To keep its commits, first run `git fetch {remote} {branch}:{branch}`.");
            return Some(Objection::new(reason, fix));
        };
        let mut others = refs.all();
        others.remove(&format!("refs/remotes/{name}"));
        let holders: Vec<_> = others.values().flat_map(Tip::commits).collect();
        let count = repository.only_on(tip, &holders).len();
        let is_squashed = || {
            let head = refs.head().commit;
            head.is_some_and(|head| repository.was_squashed_into(tip, head))
        };
        if count == 0 || is_squashed() {
            return None;
        }
        let commits = counted(count, "commit");
        let reason = format!("It would delete {name}, with {commits} on no other branch.");
        let fix = format!(
            "To keep its commits, first run `git branch {} {name}`.",
            crate::wording::free_ref_name(*repository, branch)
        );
        Some(Objection::new(reason, fix))
    }

    fn check_overwrite(&self, refs: &Refs, update: &Update, to: &Tip) -> Option<Objection> {
        let Self {
            repository, name, ..
        } = self;
        let replaced = self
            .tip
            .map_or(0, |tip| repository.only_on(tip, &to.ancestors()).len());
        let never_had = match self.tip {
            Some(tip) if replaced > 0 && !self.is_default => self.never_had(refs, update, to, tip),
            _ => Vec::new(),
        };
        if let Some(newest) = never_had.first() {
            let reason = format!(
                "It would remove {} from {name} that {} has never had ({:?}). They were fetched, so no lease protects them.",
                counted(never_had.len(), "commit"),
                update.from,
                repository.subject(*newest),
            );
            let fix =
                format!("Take them in first with `git rebase {name}`, or push to a new branch.");
            return Some(Objection::new(reason, fix));
        }
        if replaced > 0 && (self.is_default || update.forced) {
            let commits = counted(replaced, "commit");
            let reason =
                format!("It would remove {commits} from {name}, which others may have built on.");
            let fix = if self.is_default {
                NEW_BRANCH
            } else {
                WITH_LEASE
            };
            return Some(Objection::new(reason, fix));
        }
        let is_tracked = || {
            repository
                .remotes()
                .iter()
                .any(|known| known == self.remote)
        };
        if update.forced && (self.is_default || !is_tracked()) {
            let reason = format!(
                "It would overwrite whatever has been pushed to {name} since the last fetch."
            );
            return Some(Objection::new(reason, "Push without force."));
        }
        None
    }

    /// The remote's commits that were never checked out here, and so are someone else's. This is the test of git's
    /// own `--force-if-includes`. Without reflogs, nothing shows that.
    fn never_had(&self, refs: &Refs, update: &Update, to: &Tip, tip: ObjectId) -> Vec<ObjectId> {
        let mut had = Vec::new();
        for name in [
            &format!("refs/heads/{}", update.from),
            &refs.current,
            "HEAD",
        ] {
            let former = self.repository.former_tips(name);
            had.extend(former.into_iter().take(MAX_FORMER_TIPS));
        }
        if had.is_empty() {
            return Vec::new();
        }
        had.extend(to.commits());
        had.sort();
        had.dedup();
        had.retain(|commit| self.repository.has_object(*commit));
        self.repository.only_on(tip, &had)
    }
}
