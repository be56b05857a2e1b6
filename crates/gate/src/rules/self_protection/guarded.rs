//! The files that Gateward's working depends on.

use std::path::{Path, PathBuf};
use std::{env, fs};

use gateward_journal::store::in_real_folder;
use gateward_model::HostFiles;
use gateward_observe::{Project, os};
use gateward_settings::{PROJECT_FILE, USER_FILE};

/// In the state folder.
pub const BLOBS: &str = "store.v1/blobs";

pub struct Guarded {
    /// A file or a folder.
    pub path: PathBuf,
    pub guard: Guard,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Guard {
    /// All of it is Gateward's. The text says what it is.
    Own(&'static str),
    /// A host's file, of which only what concerns the hook is guarded.
    HostSettings,
    Unreadable,
}

/// A test without system calls that nearly every path fails. A link's target in a dotfiles folder passes it by its
/// name or by lying in home.
pub fn may_concern(path: &Path, project: &Project, hosts: &[&HostFiles]) -> bool {
    let (home, inside) = (&project.places.home, path.strip_prefix(&project.root).ok());
    let text = inside.unwrap_or(path).to_string_lossy();
    // Agents keep their plans, skills and memory beside their settings.
    if text.ends_with(".md") && !text.contains("gateward") {
        return false;
    }
    let is_data = [".json", ".toml", ".yaml"]
        .iter()
        .any(|ending| text.ends_with(ending));
    let is_known_folder = |name: &str| {
        matches!(name, ".config" | ".local" | ".cargo")
            || name.starts_with('.')
                && hosts
                    .iter()
                    .flat_map(|host| [host.in_home, host.in_project])
                    .any(|folder| folder.split('/').next() == Some(name))
    };
    text.contains("gateward")
        || text.split(std::path::is_separator).any(is_known_folder)
        || is_data
            && ["settings", "hooks", "config", "openclaw"]
                .iter()
                .any(|word| text.contains(word))
        || inside.is_none() && (path.starts_with(home) || project.places.state.starts_with(path))
}

/// Each comes under the name of its link too, if it is one.
pub fn all(project: &Project, hosts: &[&HostFiles]) -> Vec<Guarded> {
    const HOOK: Guard = Guard::Own("which is Gateward's hook");
    const SETTINGS: Guard = Guard::Own("which holds Gateward's settings");
    let Project { root, places, .. } = project;
    let mut named = vec![
        (root.join(PROJECT_FILE), SETTINGS),
        (root.join(".gateward/hook"), HOOK),
        (root.join(".gateward/.gitattributes"), HOOK),
        (
            places.home.join(".local/share/gateward"),
            Guard::Own("which holds Gateward's program"),
        ),
        (places.config.join(USER_FILE), SETTINGS),
        (
            places.state.clone(),
            Guard::Own("which holds Gateward's log, approvals and kept copies"),
        ),
        (places.state.join(BLOBS), Guard::Unreadable),
    ];
    named.extend(
        env::current_exe()
            .ok()
            .map(|binary| (binary, Guard::Own("which is Gateward's program"))),
    );
    for host in hosts {
        let moved = host
            .moved_by
            .iter()
            .filter_map(|(variable, below)| Some(Path::new(&env::var_os(variable)?).join(below)))
            .filter(|folder| folder.is_absolute());
        for folder in [places.home.join(host.in_home), root.join(host.in_project)]
            .into_iter()
            .chain(moved)
        {
            for file in host.files {
                let guard = if file.contains("gateward") {
                    HOOK
                } else {
                    Guard::HostSettings
                };
                named.extend(expand(&folder, file).into_iter().map(|path| (path, guard)));
            }
        }
    }
    let home = os::canonicalize(&places.home).unwrap_or_else(|_| places.home.clone());
    // Resolving a path takes a system call for each of its folders, and below these two most have no link.
    let direct = |path: &Path| {
        let (base, real) = [(root, root), (&places.home, &home)]
            .into_iter()
            .find(|(base, _)| path.starts_with(base))?;
        let has_link = path
            .ancestors()
            .take_while(|above| above != base)
            .any(Path::is_symlink);
        path.strip_prefix(base)
            .ok()
            .filter(|_| !has_link)
            .map(|rest| real.join(rest))
    };
    let spellings = |(path, guard): (PathBuf, Guard)| {
        let (link, target) = direct(&path).map_or_else(
            || (in_real_folder(&path), os::canonicalize(&path).ok()),
            |path| (path, None),
        );
        let target = target.filter(|target| *target != link);
        [Some(link), target]
            .into_iter()
            .flatten()
            .map(move |path| Guarded { path, guard })
    };
    named.into_iter().flat_map(spellings).collect()
}

/// The paths that a pattern with at most one `*` for a folder stands for.
fn expand(folder: &Path, pattern: &str) -> Vec<PathBuf> {
    let Some((above, below)) = pattern.split_once("/*/") else {
        return vec![folder.join(pattern)];
    };
    // The host can't use a folder that can't be listed either.
    let Ok(entries) = fs::read_dir(folder.join(above)) else {
        return Vec::new();
    };
    entries
        .flatten()
        .map(|entry| entry.path().join(below))
        .collect()
}
