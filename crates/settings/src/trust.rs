//! The user's trust in a project's file. It is bound to the file's place and content, so any change ends it.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{PROJECT_FILE, Settings, load};
use gateward_observe::state::{Stored, path_hash};
use gateward_observe::{Project, read_text};

/// The trusted text of each project, by the hash of its root. Comparing text is cheaper than hashing it.
#[derive(Default, Serialize, Deserialize)]
struct Trusted(BTreeMap<String, String>);

impl Stored for Trusted {
    const FILE: &'static str = "trust.v1.json";
}

/// Trusts the project's file as it is now, and gives the tables that were waiting for that.
pub fn grant(project: &Project) -> io::Result<Vec<String>> {
    let file = project.root.join(PROJECT_FILE);
    let text = load::read(&file).map_err(io::Error::other)?;
    let text =
        text.ok_or_else(|| io::Error::other(format!("there is no {} to trust", file.display())))?;
    let waiting = Settings::load(project).map_err(io::Error::other)?.untrusted;
    project
        .user_shelf()
        .document::<Trusted>()
        .update(|trusted| trusted.0.insert(path_hash(&project.root), text))?;
    Ok(waiting)
}

pub fn revoke(project: &Project) -> io::Result<()> {
    project
        .user_shelf()
        .document::<Trusted>()
        .update(|trusted| drop(trusted.0.remove(&path_hash(&project.root))))
}

pub(super) fn is_trusted(project: &Project, text: &str) -> bool {
    let trusted = project.user_shelf().document::<Trusted>().read();
    let at = |root: &Path| {
        trusted
            .0
            .get(&path_hash(root))
            .is_some_and(|trusted| trusted.lines().eq(text.lines()))
    };
    at(&project.root) || main_work_tree(&project.root).is_some_and(|main| at(&main))
}

/// The checkout that `root` is a linked worktree of, if that checkout agrees.
fn main_work_tree(root: &Path) -> Option<PathBuf> {
    let link = root.join(".git");
    let private = root
        .join(read_text(&link)?.strip_prefix("gitdir:")?.trim())
        .canonicalize()
        .ok()?;
    let back = private
        .join(read_text(&private.join("gitdir"))?.trim())
        .canonicalize()
        .ok()?;
    (back == link && private.parent()?.ends_with(".git/worktrees"))
        .then(|| private.ancestors().nth(3))?
        .map(Path::to_owned)
}
