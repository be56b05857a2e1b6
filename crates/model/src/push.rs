//! A push as typed, and the branches that it changes once the repository's settings are applied.

use crate::repository::RepositoryView;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Push {
    pub remote: Option<String>,
    /// A deletion is spelled `:name`, however it was typed.
    pub refspecs: Vec<String>,
    pub force: bool,
    pub lease: bool,
    pub all: bool,
    /// What is not here is deleted there, as by `--mirror` or `--prune`.
    pub prune: bool,
}

/// One branch of the remote that a push changes.
pub struct PushUpdate {
    /// Its short name. A ref that is no branch, such as Gerrit's `refs/for/main`, keeps its full one.
    pub branch: String,
    /// The revision that is pushed there. None deletes it.
    pub source: Option<String>,
    pub forced: bool,
}

impl Push {
    /// The remote that it goes to from the branch `current`.
    pub fn destination(&self, repository: &dyn RepositoryView, current: &str) -> String {
        self.remote
            .clone()
            .or_else(|| repository.branch_setting(current, "pushRemote"))
            .or_else(|| repository.setting("remote.pushDefault"))
            .unwrap_or_else(|| repository.remote_of(current))
    }

    /// What it changes while `current` is checked out. `refs` gives the full names of all refs, and is asked only for a
    /// wildcard.
    pub fn updates(
        &self,
        repository: &dyn RepositoryView,
        current: &str,
        refs: impl Fn() -> Vec<String>,
    ) -> Vec<PushUpdate> {
        let remote = self.destination(repository, current);
        let mode = repository.setting("push.default").unwrap_or_default();
        let mut updates = Vec::new();
        let mut add = |source: &str, target: &str, forced: bool| {
            updates.push(PushUpdate {
                branch: short_branch_name(target).to_owned(),
                source: (!source.is_empty()).then(|| source.to_owned()),
                forced,
            });
        };
        for refspec in self.refspecs_or_default(repository, &remote, &mode) {
            let forced = self.force || refspec.starts_with('+');
            let refspec = refspec.trim_start_matches('+');
            let (source, target) = refspec.split_once(':').unwrap_or((refspec, refspec));
            if refspec == ":" {
                // The branches that both sides have. Those of a remote that was never fetched could be any.
                let refs = refs();
                let prefix = format!("refs/remotes/{remote}/");
                let is_fetched = refs.iter().any(|name| name.starts_with(&prefix));
                for name in refs.iter().filter(|name| name.starts_with("refs/heads/")) {
                    if !is_fetched || refs.contains(&format!("{prefix}{}", short_branch_name(name)))
                    {
                        add(name, name, forced);
                    }
                }
            } else if let Some((prefix, suffix)) = source.split_once('*') {
                for name in refs() {
                    let rest = name.strip_prefix(prefix);
                    if let Some(middle) = rest.and_then(|rest| rest.strip_suffix(suffix)) {
                        add(&name, &target.replace('*', middle), forced);
                    }
                }
            } else {
                let is_head = matches!(target, "HEAD" | "@");
                let branch = if is_head { current } else { target };
                // With `upstream`, a branch that is named alone goes to the one that it follows. A typed `HEAD` doesn't.
                let follows = matches!(mode.as_str(), "upstream" | "tracking")
                    && !refspec.contains(':')
                    && (!is_head || self.refspecs.is_empty());
                let upstream = repository.branch_setting(branch, "merge");
                let upstream = upstream.filter(|_| follows);
                add(source, upstream.as_deref().unwrap_or(branch), forced);
            }
        }
        updates
    }

    fn refspecs_or_default(
        &self,
        repository: &dyn RepositoryView,
        remote: &str,
        mode: &str,
    ) -> Vec<String> {
        if !self.refspecs.is_empty() {
            return self.refspecs.clone();
        }
        if self.all || self.prune {
            return vec!["refs/heads/*".into()];
        }
        let default = if mode == "matching" { ":" } else { "HEAD" };
        let configured = repository.setting(&format!("remote.{remote}.push"));
        vec![configured.unwrap_or(default.into())]
    }
}

impl PushUpdate {
    pub fn is_tag(&self, repository: &dyn RepositoryView) -> bool {
        let name = &self.branch;
        name.starts_with("refs/tags/")
            || repository.reference(&format!("refs/tags/{name}")).is_some()
    }
}

/// The name of a branch without `refs/heads/`.
pub fn short_branch_name(name: &str) -> &str {
    name.strip_prefix("refs/heads/")
        .or(name.strip_prefix("heads/"))
        .unwrap_or(name)
}
