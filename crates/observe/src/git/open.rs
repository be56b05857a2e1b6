use std::path::Path;

use gix::open::permissions::{Attributes, Config, Environment};
use gix::open::{Options, Permissions};
use gix::sec::{Permission, Trust};

/// The nearest folder at or above `path` that holds a `.git`.
pub fn work_tree_of(path: &Path) -> Option<&Path> {
    path.ancestors()
        .find(|folder| folder.join(".git").symlink_metadata().is_ok())
}

/// Opens the repository whose work tree or git folder is `top`, with the user's and the repository's settings.
///
/// Opening runs no program. gix's own status and filter pipeline would run the repository's filter drivers, so use
/// [`Repository`](super::Repository) to compare files.
pub fn open(top: &Path) -> gix::Result<gix::Repository> {
    let permissions = Permissions {
        env: Environment {
            home: Permission::Allow,
            xdg_config_home: Permission::Allow,
            // For `GIT_CONFIG_GLOBAL` and its kind.
            git_prefix: Permission::Allow,
            ..Environment::isolated()
        },
        config: Config {
            system: true,
            git: true,
            user: true,
            includes: true,
            ..Config::isolated()
        },
        attributes: Attributes::isolated(),
    };
    // Trust only decides which programs may run, and none ever does.
    Options::isolated()
        // This copy ignores `GIT_WORK_TREE` and its kind, which mean one repository and not each that is opened.
        .clone_without_trust()
        .permissions(permissions)
        .with_enforced_trust(Trust::Full)
        .lossy_config(true)
        .open(top)
}

/// The branch that is checked out, unless detached, and its commit in hex, unless it has none yet.
pub fn head_of(work_tree: &Path) -> (Option<String>, Option<String>) {
    let Some(repository) = super::Repository::at(work_tree) else {
        return (None, None);
    };
    let branch = repository.branch();
    (
        branch.map(|name| name.trim_start_matches("refs/heads/").to_owned()),
        repository.head().map(|id| id.to_string()),
    )
}
