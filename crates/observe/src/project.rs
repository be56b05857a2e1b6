use std::path::{Path, PathBuf};

use crate::{Places, os};

/// The tree that a call is made in, and the way to everything that Gateward keeps about it.
#[derive(Debug, Clone)]
pub struct Project {
    /// The top of the work tree, or outside git the folder with `gateward.toml`, or else the call's own folder.
    pub root: PathBuf,
    pub in_repository: bool,
    pub places: Places,
    /// Set for `check` and `replay`: state is read but never written.
    pub read_only: bool,
}

impl Project {
    pub fn around(folder: &Path, places: Places) -> Self {
        let folder = os::canonicalize(folder).unwrap_or_else(|_| folder.to_owned());
        let holding = |name| {
            folder
                .ancestors()
                .find(|above| above.join(name).symlink_metadata().is_ok())
        };
        let repository = holding(".git");
        let root = repository
            .or_else(|| holding("gateward.toml"))
            .unwrap_or(&folder)
            .to_owned();
        Self {
            root,
            in_repository: repository.is_some(),
            places,
            read_only: false,
        }
    }

    #[must_use]
    pub fn read_only(self) -> Self {
        Self {
            read_only: true,
            ..self
        }
    }

    /// `path` as a message shows it: from the root, or else from home.
    pub fn display(&self, path: &Path) -> String {
        match (
            path.strip_prefix(&self.root),
            path.strip_prefix(&self.places.home),
        ) {
            (Ok(inside), _) if !inside.as_os_str().is_empty() => inside.display().to_string(),
            (_, Ok(inside)) => format!("~/{}", inside.display()),
            _ => path.display().to_string(),
        }
    }
}
