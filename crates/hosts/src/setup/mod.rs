//! Puts the hook into each host's settings, takes it out again, and checks that it works.

pub(crate) mod assets;
mod disk;
mod format;
mod health;
mod install;
mod piece;
mod receipt;
pub(crate) mod site;

use std::fs;
use std::path::{Path, PathBuf};

use gateward_model::Host;
use gateward_settings::Settings;
use serde::Serialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use format::Format;
pub use health::{Health, Hook, Problem, examine};
pub use install::{Change, FileChange, Plan, SetupError};
pub(crate) use piece::{Content, Piece};
pub use site::{Scope, Site};

use crate::hosts;

/// How one host is set up.
pub(crate) struct Setup {
    /// The programs that show that the host is on this machine.
    pub programs: &'static [&'static str],
    pub folder: fn(&Site) -> PathBuf,
    pub has_project_hooks: bool,
    /// The hook's files first, then the MCP server's.
    pub pieces: fn(&Site) -> Vec<Piece>,
    pub trust: fn(&Site) -> Trust,
    /// A payload for a shell call, from its folder and its command.
    pub sample: fn(&str, &str) -> Value,
}

/// Whether the host will run an installed hook. Gateward names the user's step, and never takes it.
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

    /// Set if one of the files turns all hooks off.
    pub(crate) fn all_disabled(
        site: &Site,
        files: impl IntoIterator<Item = PathBuf>,
    ) -> Option<Self> {
        let file = files
            .into_iter()
            .find(|file| site::data_in(file)["disableAllHooks"] == true)?;
        Some(Self::Missing(format!(
            "Remove disableAllHooks from {}",
            site.project.display(&file)
        )))
    }
}

impl Setup {
    /// The pieces to install. The MCP server is among them only where the temperament needs its tools.
    fn wanted_pieces(&self, site: &Site, host: Host, settings: &Settings) -> Vec<Piece> {
        let pieces = (self.pieces)(site).into_iter();
        if settings.delegation.temperament(host).is_full_ceremony() {
            return pieces.collect();
        }
        pieces
            .map(Piece::without_server)
            .filter(Piece::holds_hook)
            .collect()
    }
}

/// How the host is set up, if it takes hooks in the site's scope.
fn setup_of(site: &Site, host: Host) -> Option<&'static Setup> {
    hosts::adapter(host)
        .setup
        .as_ref()
        .filter(|setup| setup.has_project_hooks || !site.is_project())
}

/// The hosts that take hooks in the site's scope.
pub fn supported_hosts(site: &Site) -> Vec<Host> {
    Host::ALL
        .iter()
        .copied()
        .filter(|host| setup_of(site, *host).is_some())
        .collect()
}

/// Whether the host's program or the user's folder for it is on this machine.
pub fn is_present(site: &Site, host: Host) -> bool {
    hosts::adapter(host).setup.as_ref().is_some_and(|setup| {
        (setup.folder)(&site.in_scope(Scope::User)).is_dir()
            || setup
                .programs
                .iter()
                .any(|program| site::on_path(program).is_some())
    })
}

pub fn trust(site: &Site, host: Host) -> Trust {
    setup_of(site, host).map_or(Trust::NotNeeded, |setup| (setup.trust)(site))
}
