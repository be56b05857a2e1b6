//! What a push takes from a remote, going by its branches as last fetched.

use gateward_model::text::counted;
use gateward_model::{Finding, Push};
use gateward_observe::git::Repository;

use super::RULE;
use super::refs::{Refs, Tip};

const WITH_LEASE: &str =
    "Push with --force-with-lease, which fails if someone else's commits would go.";
const NEW_BRANCH: &str =
    "Add commits on top instead (git revert undoes one), or push to a new branch.";

/// One branch of the remote, and where the push would point it.
struct Update {
    branch: String,
    /// None deletes it.
    to: Option<Tip>,
    forced: bool,
}

/// Moves the remote's branches in `refs`, and returns the first objection.
pub fn play(repository: &Repository, refs: &mut Refs, push: &Push, quote: &str) -> Option<Finding> {
    let finding = |(reason, fix): (String, &str)| Finding::new(RULE.id, quote, reason, fix);
    let configured = || {
        repository
            .branch_setting(&refs.current, "pushRemote")
            .or(repository.setting("remote.pushDefault"))
    };
    let remote = push
        .remote
        .clone()
        .or_else(configured)
        .unwrap_or_else(|| repository.remote_of(Some(&refs.current)));
    if push.prune {
        let reason = format!(
            "It would delete every branch of {remote} that this clone lacks, other people's too."
        );
        return Some(finding((reason, "Push the branches by name.")));
    }
    let mut objection = None;
    for update in updates(repository, refs, push) {
        objection = objection.or_else(|| judge(repository, refs, &remote, &update, push.lease));
        refs.set(
            &format!("refs/remotes/{remote}/{}", update.branch),
            update.to,
        );
    }
    objection.map(finding)
}

fn updates(repository: &Repository, refs: &Refs, push: &Push) -> Vec<Update> {
    let short = |name: &str| name.trim_start_matches("refs/heads/").to_owned();
    let update = |spec: &str| {
        let (forced, spec) = spec
            .strip_prefix('+')
            .map_or((push.force, spec), |spec| (true, spec));
        let (from, to) = spec.split_once(':').unwrap_or((spec, spec));
        let is_tag = to.starts_with("refs/tags/")
            || repository.reference(&format!("refs/tags/{to}")).is_some();
        let branch = short(if matches!(to, "HEAD" | "@") {
            &refs.current
        } else {
            to
        });
        let to = (!from.is_empty()).then(|| refs.resolve(from).unwrap_or_default());
        (!is_tag).then_some(Update { branch, to, forced })
    };
    let mut specs = push.refspecs.clone();
    if let Some(every) = specs
        .iter()
        .find(|spec| spec.contains('*'))
        .map(|spec| spec.starts_with('+'))
        .or(push.all.then_some(false))
    {
        let branches = refs
            .all()
            .into_keys()
            .filter(|name| name.starts_with("refs/heads/"));
        specs = branches
            .map(|name| if every { format!("+{name}") } else { name })
            .collect();
    } else if specs.is_empty() {
        let follows = repository
            .setting("push.default")
            .is_some_and(|mode| mode == "upstream" || mode == "tracking");
        let upstream = repository
            .branch_setting(&refs.current, "merge")
            .filter(|_| follows);
        specs.push(format!(
            "HEAD:{}",
            upstream.as_ref().unwrap_or(&refs.current)
        ));
    }
    specs.iter().filter_map(|spec| update(spec)).collect()
}

fn judge(
    repository: &Repository,
    refs: &Refs,
    remote: &str,
    update: &Update,
    lease: bool,
) -> Option<(String, &'static str)> {
    let Update { branch, to, forced } = update;
    if to.is_some() && !forced && !lease {
        return None;
    }
    let (name, tracking) = (
        format!("{remote}/{branch}"),
        format!("refs/remotes/{remote}/{branch}"),
    );
    let default = repository.default_branch(remote);
    let is_default = default.map_or(branch == "main" || branch == "master", |default| {
        default == *branch
    });
    let fetched = repository.reference(&tracking);
    let Some(to) = to else {
        let others = refs
            .all()
            .into_iter()
            .filter(|(other, _)| *other != tracking);
        let holders: Vec<_> = others.flat_map(|(_, tip)| tip.commits()).collect();
        let reason = match fetched.map(|tip| (tip, repository.only_on(tip, &holders).len())) {
            _ if is_default => format!("It would delete {name}, the remote's default branch."),
            None if repository
                .reference(&format!("refs/heads/{branch}"))
                .is_some() =>
            {
                return None;
            }
            None => format!("It would delete {name}, whose commits this clone has never fetched."),
            Some((_, 0)) => return None,
            Some((tip, _))
                if refs
                    .head()
                    .commit
                    .is_some_and(|head| repository.was_squashed_into(tip, head)) =>
            {
                return None;
            }
            Some((_, count)) => {
                format!(
                    "It would delete {name}, with {} on no other branch.",
                    counted(count, "commit")
                )
            }
        };
        return Some((reason, "Fetch it and keep a local branch of it first."));
    };
    let replaced = fetched.map_or(0, |tip| repository.only_on(tip, &to.ancestors()).len());
    let fix = if is_default { NEW_BRANCH } else { WITH_LEASE };
    if replaced > 0 && (is_default || *forced) {
        Some((
            format!(
                "It would remove {} from {name}, which others may have built on.",
                counted(replaced, "commit")
            ),
            fix,
        ))
    } else if *forced && (is_default || !repository.remotes().iter().any(|known| known == remote)) {
        Some((
            format!("It would overwrite whatever has been pushed to {name} since the last fetch."),
            "Push without force.",
        ))
    } else {
        None
    }
}
