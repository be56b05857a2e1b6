//! Whether a host will run an installed hook.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::Site;
use super::site::data_in;

/// Gateward names the user's step, and never takes it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(tag = "state", content = "step", rename_all = "snake_case")]
pub enum Trust {
    NotNeeded,
    Given,
    /// The host skips the hook until the user takes this step.
    Missing(String),
    /// The step may be needed: it depends on the folder, or the host doesn't show whether it was taken.
    Unknown(String),
}

impl Trust {
    pub fn step(&self) -> Option<&str> {
        match self {
            Self::Missing(step) | Self::Unknown(step) => Some(step),
            Self::NotNeeded | Self::Given => None,
        }
    }

    /// For a host that runs the user's hooks at once, and a project's only in a trusted folder.
    pub(crate) fn for_projects(site: &Site, step: &str) -> Self {
        if site.is_project() {
            Self::Unknown(step.into())
        } else {
            Self::NotNeeded
        }
    }

    /// Set if the host, which reads only plain JSON, ignores the file that holds the hook.
    pub(crate) fn not_plain_json(site: &Site, file: &Path) -> Option<Self> {
        let text = fs::read_to_string(file)
            .ok()
            .filter(|text| !text.trim().is_empty())?;
        let error =
            serde_json::from_str::<IgnoredAny>(text.trim_start_matches('\u{feff}')).err()?;
        let (file, line) = (site.project.display(file), error.line());
        Some(Self::Missing(format!(
            "Remove comments and trailing commas from {file}, starting on line {line}"
        )))
    }

    /// Set if one of the files has the value at that JSON pointer.
    pub(crate) fn switched_off(
        site: &Site,
        files: &[PathBuf],
        pointer: &str,
        off: impl Into<Value>,
    ) -> Option<Self> {
        let file = file_with(files, pointer, &off.into())?;
        let (key, file) = (key(pointer), site.project.display(file));
        Some(Self::Missing(format!("Remove {key} from {file}")))
    }

    /// Set if the list at that JSON pointer, in one of the files, names Gateward.
    pub(crate) fn listed_off(site: &Site, files: &[PathBuf], pointer: &str) -> Option<Self> {
        let file = files.iter().find(|file| {
            data_in(file)
                .pointer(pointer)
                .is_some_and(|list| list.to_string().contains("gateward"))
        })?;
        let (key, file) = (key(pointer), site.project.display(file));
        Some(Self::Missing(format!(
            "Take gateward out of {key} in {file}"
        )))
    }

    /// Set if an administrator's file allows only its own hooks, and Gateward's is not among them.
    pub(crate) fn only_managed(files: &[PathBuf], pointer: &str) -> Option<Self> {
        let file = file_with(files, pointer, &true.into())?.display();
        let has_ours = |file: &PathBuf| data_in(file)["hooks"].to_string().contains("gateward");
        if files.iter().any(has_ours) {
            return None;
        }
        Some(Self::Missing(format!(
            "{file} sets {}. Ask your administrator to add Gateward's hooks to the managed settings",
            key(pointer)
        )))
    }

    /// Set if the variable, with which the host loads no hooks, is on.
    pub(crate) fn variable_on(name: &str) -> Option<Self> {
        let value = std::env::var(name).ok()?;
        matches!(&*value.to_ascii_lowercase(), "1" | "true" | "yes")
            .then(|| Self::Missing(format!("Unset {name}")))
    }
}

fn file_with<'a>(files: &'a [PathBuf], pointer: &str, value: &Value) -> Option<&'a PathBuf> {
    files
        .iter()
        .find(|file| data_in(file).pointer(pointer) == Some(value))
}

fn key(pointer: &str) -> String {
    pointer.trim_start_matches('/').replace('/', ".")
}
