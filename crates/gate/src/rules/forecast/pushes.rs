//! Which branch a step is on, and what its push would change.

use std::collections::BTreeSet;

use gateward_model::{Effect, GitEffect, Onto, Push, PushUpdate, short_branch_name};
use gateward_observe::git::ObjectId;

use super::{Step, follows_success_of};

impl<'a> Step<'a> {
    /// The short name of the branch that is checked out. None when HEAD is detached.
    pub fn branch(&self) -> Option<String> {
        let mut current = self
            .repository
            .branch()
            .map(|name| short_branch_name(&name).to_owned());
        let mut previous = None;
        let mut made = BTreeSet::new();
        for earlier in self.earlier() {
            let Some((_, git)) = self.git_effect(earlier) else {
                continue;
            };
            let exists = |name: &str| made.contains(name) || self.is_branch(name);
            let next = match git {
                // Git refuses a name that is taken, and a line that goes on regardless stays where it was.
                GitEffect::Switch {
                    onto: Onto::NewBranch(name),
                    ..
                } if self.is_local_branch(name) && !self.follows_success_of(earlier) => continue,
                GitEffect::Switch {
                    onto: Onto::NewBranch(name) | Onto::ResetBranch(name) | Onto::Orphan(name),
                    ..
                } => Some(name.clone()),
                GitEffect::Switch {
                    onto: Onto::Detached,
                    ..
                } => None,
                GitEffect::RenameBranch { from, to, .. } if from.is_none() || *from == current => {
                    Some(to.clone())
                }
                GitEffect::SetRef { name, .. } => {
                    made.insert(short_branch_name(name).to_owned());
                    continue;
                }
                _ => match switch_target(git) {
                    Some("-" | "@{-1}") => previous
                        .clone()
                        .or_else(|| self.repository.previous_checkout()),
                    Some(name) if exists(name) => Some(name.to_owned()),
                    Some(name) if self.repository.resolve(name).is_some() && name != "HEAD" => None,
                    Some(name)
                        if matches!(git, GitEffect::Switch { .. })
                            && self.follows_success_of(earlier) =>
                    {
                        Some(name.to_owned())
                    }
                    _ => continue,
                },
            };
            made.extend(next.clone());
            previous = std::mem::replace(&mut current, next);
        }
        current
    }

    pub fn push_updates(&self, push: &Push) -> Vec<PushUpdate> {
        let current = self.branch().unwrap_or("HEAD".into());
        push.updates(&*self.repository, &current, || {
            self.repository.references().into_keys().collect()
        })
    }

    /// The commits that exist before the call, that the push sends and that no remote is known to have.
    pub fn published_commits(&self, push: &Push) -> Vec<ObjectId> {
        let repository = &self.repository;
        let references = repository.references();
        let remote = references
            .iter()
            .filter(|(name, _)| name.starts_with("refs/remotes/"));
        let holders: Vec<ObjectId> = remote.map(|(_, tip)| *tip).collect();
        let mut sources: Vec<String> = self
            .push_updates(push)
            .into_iter()
            .filter_map(|update| update.source)
            .collect();
        let mut is_rewritten = false;
        for (_, git) in self
            .earlier()
            .filter_map(|earlier| self.git_effect(earlier))
        {
            match git {
                GitEffect::Integrate {
                    source: Some(source),
                    ..
                } => sources.push(source.clone()),
                GitEffect::Commit { amend: true, .. } | GitEffect::RewriteHistory => {
                    is_rewritten = true
                }
                GitEffect::Reset { target, .. } => is_rewritten |= target != "HEAD",
                _ => {}
            }
        }
        let tip = |source: &str| {
            let named = if matches!(source, "HEAD" | "@") {
                self.branch()
            } else {
                Some(source.into())
            };
            // A branch that the call makes starts where HEAD is.
            named
                .and_then(|name| repository.resolve(&name))
                .or_else(|| repository.head())
        };
        let mut seen = BTreeSet::new();
        // Amending or resetting is how the newest commit is mended, and its successor is judged as a commit.
        seen.extend(if is_rewritten {
            repository.head()
        } else {
            None
        });
        let tips = sources.iter().filter_map(|source| tip(source));
        tips.flat_map(|tip| repository.only_on(tip, &holders))
            .filter(|commit| seen.insert(*commit))
            .collect()
    }

    fn follows_success_of(&self, earlier: &Effect) -> bool {
        self.forecast
            .effects
            .get(self.index)
            .is_some_and(|effect| follows_success_of(effect, earlier))
    }

    fn is_local_branch(&self, name: &str) -> bool {
        self.repository
            .reference(&format!("refs/heads/{name}"))
            .is_some()
    }

    /// Git makes a local branch from a remote's on the first switch to it.
    pub(super) fn is_branch(&self, name: &str) -> bool {
        let is_remote = |remote: &String| {
            self.repository
                .reference(&format!("refs/remotes/{remote}/{name}"))
                .is_some()
        };
        self.is_local_branch(name) || self.repository.remotes().iter().any(is_remote)
    }
}

/// The one word after `git switch` or `git checkout`.
fn switch_target(git: &GitEffect) -> Option<&str> {
    match git {
        GitEffect::Switch { target, .. } => target.as_deref(),
        GitEffect::Checkout { words, .. } if words.len() == 1 => Some(&words[0]),
        _ => None,
    }
}
