//! How a branch stands to its remote, as last fetched.

use gix::refs::FullName;
use gix::remote::Direction;

use super::{Name, Repository};

/// A branch that lacks commits of its upstream. Names are short.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Behind {
    pub branch: String,
    pub upstream: String,
    pub behind: usize,
    pub ahead: usize,
}

/// What the remote's default branch has changed since the current branch left it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct MovedBase {
    pub base: String,
    pub files: Vec<Name>,
}

fn short(name: &str) -> String {
    name.strip_prefix("refs/heads/")
        .or_else(|| name.strip_prefix("refs/remotes/"))
        .unwrap_or(name)
        .to_owned()
}

impl Repository {
    /// The full name of the ref that the branch with this full name follows.
    pub fn upstream_of(&self, branch: &str) -> Option<String> {
        if self.branch_setting(branch, "remote")? == "." {
            return self.branch_setting(branch, "merge");
        }
        let name = FullName::try_from(branch).ok()?;
        Some(
            self.git
                .branch_remote_tracking_ref_name(name.as_ref(), Direction::Fetch)?
                .ok()?
                .as_bstr()
                .to_string(),
        )
    }

    pub fn branch_setting(&self, branch: &str, key: &str) -> Option<String> {
        self.setting(&format!("branch.{}.{key}", short(branch)))
    }

    pub fn remotes(&self) -> Vec<String> {
        self.git
            .remote_names()
            .iter()
            .map(ToString::to_string)
            .collect()
    }

    /// The remote that a branch fetches from, or else the only one, or else `origin`.
    pub fn remote_of(&self, branch: Option<&str>) -> String {
        let own = branch
            .and_then(|branch| self.branch_setting(branch, "remote"))
            .filter(|remote| remote != ".");
        own.or_else(|| {
            <[String; 1]>::try_from(self.remotes())
                .ok()
                .map(|[only]| only)
        })
        .unwrap_or("origin".into())
    }

    /// The short name of a remote's default branch. Only a clone records it, so it may have to go by custom.
    pub fn default_branch(&self, remote: &str) -> Option<String> {
        let prefix = format!("refs/remotes/{remote}/");
        let recorded = self.symbolic_target(&format!("{prefix}HEAD"));
        recorded
            .and_then(|name| Some(name.strip_prefix(&prefix)?.to_owned()))
            .or_else(|| {
                let customary = ["main", "master", "trunk", "develop"].map(String::from);
                let mut names = self
                    .setting("init.defaultBranch")
                    .into_iter()
                    .chain(customary);
                names.find(|name| self.reference(&format!("{prefix}{name}")).is_some())
            })
    }

    pub fn behind(&self) -> Option<Behind> {
        let branch = self.branch()?;
        let upstream = self.upstream_of(&branch)?;
        let (ours, theirs) = (self.head()?, self.reference(&upstream)?);
        // A tip that the branch once had was left on purpose, by an amend, a rebase or a squash.
        if ours == theirs
            || self.is_midway()
            || self.reflog(&branch).iter().any(|(id, _)| *id == theirs)
        {
            return None;
        }
        let counts = self
            .git
            .ahead_behind_counts(ours, theirs)
            .ok()
            .filter(|counts| counts.behind > 0)?;
        Some(Behind {
            branch: short(&branch),
            upstream: short(&upstream),
            behind: counts.behind,
            ahead: counts.ahead,
        })
    }

    pub fn moved_base(&self) -> Option<MovedBase> {
        if self.is_midway() {
            return None;
        }
        let branch = self.branch()?;
        let remote = self.remote_of(Some(&branch));
        let default = self
            .default_branch(&remote)
            .filter(|default| *default != short(&branch))?;
        let base = format!("{remote}/{default}");
        let theirs = self.reference(&format!("refs/remotes/{base}"))?;
        let changes = self.changes(
            self.tree_of(self.merge_base(self.head()?, theirs)?),
            self.tree_of(theirs),
        );
        let missing = changes
            .into_iter()
            .filter(|change| self.file_in(self.head_tree(), &change.name) != change.new);
        Some(MovedBase {
            base,
            files: missing.map(|change| change.name).collect(),
        })
    }
}
