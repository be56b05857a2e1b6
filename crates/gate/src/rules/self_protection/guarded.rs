//! The files that Gateward's working depends on.

use std::env;
use std::path::{Path, PathBuf};

use gateward_journal::store::in_real_folder;
use gateward_observe::Project;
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

/// A host's folder under home, the variable that moves it with the path from there, its folder in a project, and the
/// files in it. Those with Gateward's name are Gateward's alone.
type HostFiles = (
    &'static str,
    (&'static str, &'static str),
    &'static str,
    &'static [&'static str],
);

const HOSTS: &[HostFiles] = &[
    (
        ".claude",
        ("CLAUDE_CONFIG_DIR", ""),
        ".claude",
        &["settings.json", "settings.local.json"],
    ),
    (
        ".codex",
        ("CODEX_HOME", ""),
        ".codex",
        &["hooks.json", "config.toml"],
    ),
    (".cursor", ("", ""), ".cursor", &["hooks.json"]),
    (
        ".grok",
        ("GROK_HOME", ""),
        ".grok",
        &["hooks/gateward.json", "config.toml"],
    ),
    (
        ".gemini",
        ("GEMINI_CLI_HOME", ".gemini"),
        ".gemini",
        &["settings.json"],
    ),
    (
        ".copilot",
        ("COPILOT_HOME", ""),
        ".github",
        &[
            "hooks/gateward.json",
            "settings.json",
            "copilot/settings.json",
        ],
    ),
    (
        ".config/opencode",
        ("XDG_CONFIG_HOME", "opencode"),
        ".opencode",
        &["plugins/gateward.js"],
    ),
    (
        ".hermes",
        ("HERMES_HOME", ""),
        ".hermes",
        &["config.yaml", "shell-hooks-allowlist.json"],
    ),
    (
        ".openclaw",
        ("OPENCLAW_STATE_DIR", ""),
        ".openclaw",
        &["extensions/gateward", "openclaw.json"],
    ),
];

/// A test without system calls that nearly every path fails. A link's target in a dotfiles folder passes it by its
/// name or by lying in home.
pub fn may_concern(path: &Path, project: &Project) -> bool {
    let (home, inside) = (&project.places.home, path.strip_prefix(&project.root).ok());
    let text = inside.unwrap_or(path).to_string_lossy();
    let is_data = [".json", ".toml", ".yaml"]
        .iter()
        .any(|ending| text.ends_with(ending));
    let is_known_folder = |name: &str| {
        matches!(name, ".config" | ".local" | ".cargo")
            || HOSTS.iter().any(|host| name == host.0 || name == host.2)
    };
    text.contains("gateward")
        || text.split('/').any(is_known_folder)
        || is_data
            && ["settings", "hooks", "config", "openclaw"]
                .iter()
                .any(|word| text.contains(word))
        || inside.is_none() && (path.starts_with(home) || project.places.state.starts_with(path))
}

/// Each comes under the name of its link too, if it is one.
pub fn all(project: &Project) -> Vec<Guarded> {
    const HOOK: Guard = Guard::Own("which is Gateward's hook");
    const SETTINGS: Guard = Guard::Own("which holds Gateward's settings");
    let Project { root, places, .. } = project;
    let mut named = vec![
        (root.join(PROJECT_FILE), SETTINGS),
        (root.join(".gateward/hook"), HOOK),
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
    for (in_home, (variable, below), in_project, files) in HOSTS {
        let moved = Some(variable)
            .filter(|name| !name.is_empty())
            .and_then(env::var_os);
        let moved = moved
            .map(|folder| Path::new(&folder).join(below))
            .filter(|folder| folder.is_absolute());
        for folder in [places.home.join(in_home), root.join(in_project)]
            .into_iter()
            .chain(moved)
        {
            let guard = |file: &str| {
                if file.contains("gateward") {
                    HOOK
                } else {
                    Guard::HostSettings
                }
            };
            named.extend(files.iter().map(|file| (folder.join(file), guard(file))));
        }
    }
    let home = places
        .home
        .canonicalize()
        .unwrap_or_else(|_| places.home.clone());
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
            || (in_real_folder(&path), path.canonicalize().ok()),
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
