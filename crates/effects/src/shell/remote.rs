//! Commands that run on another machine or in a container, whose files can't be looked at.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use gateward_model::{EffectKind, FileMetadata, Observation};

use crate::shell::Shell;
use crate::shell::changes::Destruction;
use crate::shell::overlay::Overlay;
use crate::shell::paths::to_text;
use crate::shell::scope::{Scope, Status};
use crate::{FileKind, World};

/// Folders whose content comes back by itself.
const DISPOSABLE_FOLDERS: &[&str] = &[
    "tmp",
    "temp",
    "cache",
    ".cache",
    "node_modules",
    "__pycache__",
    "dist",
    "build",
    "target",
    ".next",
    ".venv",
    "log",
    "logs",
];
const DISPOSABLE_EXTENSIONS: &[&str] = &["log", "pid", "lock", "tmp", "out", "pyc", "sock"];
const SYSTEM_TREES: &[&str] = &[
    "/", "/bin", "/boot", "/etc", "/home", "/lib", "/root", "/usr", "/var", "~",
];

/// Where a command runs.
#[derive(Debug, Clone, Default)]
pub struct RemoteTarget {
    pub name: String,
    pub folder: Option<String>,
    /// Folders there that are really folders here, or else named volumes.
    pub mounts: Vec<(PathBuf, Option<PathBuf>)>,
    /// A new container, which holds nothing of value outside its mounts.
    pub is_throwaway: bool,
}

pub struct Remote<'w> {
    place: RemoteTarget,
    local_files: Overlay<'w>,
}

/// Nothing there can be looked at, which [`Shell::is_visible`] says for all of it at once.
struct Unseen;

impl World for Unseen {
    fn kind(&self, _: &Path) -> Observation<FileKind> {
        Observation::Absent
    }

    fn list(&self, _: &Path) -> Observation<Vec<(OsString, FileKind)>> {
        Observation::Absent
    }

    fn read(&self, _: &Path) -> Observation<String> {
        Observation::Absent
    }

    fn metadata(&self, _: &Path) -> Observation<FileMetadata> {
        Observation::Absent
    }

    fn variable(&self, name: &str) -> Option<String> {
        (name == "HOME").then(|| "/~".into())
    }

    fn variable_names(&self) -> Vec<String> {
        Vec::new()
    }

    fn git_output(&self, _: &Path, _: &[String]) -> Option<String> {
        None
    }
}

impl<'w> Shell<'w> {
    pub fn run_remotely(
        &mut self,
        place: RemoteTarget,
        simulate: impl FnOnce(&mut Self) -> Status,
    ) -> Status {
        let scope = Scope::new(Path::new(place.folder.as_deref().unwrap_or("/~")));
        self.record_relocations();
        let local_files = std::mem::replace(&mut self.files, Overlay::new(&Unseen));
        let outer = self.remote.replace(Remote { place, local_files });
        self.subshell(|shell| {
            shell.scope = scope;
            simulate(shell);
        });
        if let Some(remote) = std::mem::replace(&mut self.remote, outer) {
            self.files = remote.local_files;
        }
        Status::Either
    }

    pub(super) fn destroy_remote(&mut self, path: &Path, how: Destruction) {
        let Some(place) = self.remote.as_ref().map(|remote| remote.place.clone()) else {
            return;
        };
        let mount = place
            .mounts
            .iter()
            .filter(|(there, _)| path.starts_with(there))
            .max_by_key(|(there, _)| there);
        if let Some((there, Some(here))) = mount {
            let local = here.join(path.strip_prefix(there).unwrap_or(path));
            return self.back_here(|shell| {
                for matched in shell.glob(&to_text(&local)) {
                    let path = shell.entry_path(&matched);
                    if how == Destruction::Delete {
                        shell.delete(&path)
                    } else {
                        shell.overwrite_argument(&matched)
                    }
                }
            });
        }
        let is_disposable = path
            .iter()
            .any(|part| DISPOSABLE_FOLDERS.iter().any(|folder| part == *folder))
            || path.extension().is_some_and(|extension| {
                DISPOSABLE_EXTENSIONS
                    .iter()
                    .any(|known| extension == *known)
            });
        // Screenshots and dumps are taken to the top of an Android device's storage, and people's files lie deeper.
        let is_capture = path.parent() == Some(Path::new("/sdcard")) && path.extension().is_some();
        if is_disposable || is_capture || (place.is_throwaway && mount.is_none()) {
            return;
        }
        let text = to_text(path);
        let text = text
            .strip_prefix('/')
            .filter(|rest| rest.starts_with('~'))
            .unwrap_or(&text);
        let what = format!("{} {text} on {}", how.verb(), place.name);
        let tree = text
            .strip_suffix("/*")
            .map_or(text, |tree| if tree.is_empty() { "/" } else { tree });
        if SYSTEM_TREES.contains(&tree) && tree != "~" || text == "~" {
            self.wreck(&what);
        } else {
            self.destroy_data(&what, "Move it aside with mv instead.");
        }
    }

    /// An effect on a repository that can't be looked at is one on something unknown.
    pub(super) fn seen_from_here(&self, kind: EffectKind) -> Option<EffectKind> {
        let place = self.remote.as_ref().map(|remote| &remote.place);
        match kind {
            EffectKind::Git { folder, effect } if place.is_some() || !self.is_known(&folder) => {
                let is_spared =
                    place.is_some_and(|place| place.is_throwaway && place.mounts.is_empty());
                let is_temporary = folder.starts_with("/tmp") && place.is_none();
                let unknown = place.map_or_else(
                    || self.display(&to_text(&folder)),
                    |place| format!("the state of {}", place.name),
                );
                let what = "discard work in a git repository".into();
                (effect.destroys() && !is_spared && !is_temporary).then_some(
                    EffectKind::DestroyUnknown {
                        what,
                        unknown,
                        within: None,
                    },
                )
            }
            EffectKind::Write { .. } | EffectKind::Search { .. } | EffectKind::Show { .. }
                if place.is_some() =>
            {
                None
            }
            other => Some(other),
        }
    }

    fn back_here(&mut self, simulate: impl FnOnce(&mut Self)) {
        let Some(mut remote) = self.remote.take() else {
            return;
        };
        std::mem::swap(&mut self.files, &mut remote.local_files);
        simulate(self);
        self.record_relocations();
        std::mem::swap(&mut self.files, &mut remote.local_files);
        self.remote = Some(remote);
    }
}
