//! Puts the hook into each host's settings, takes it out again, and checks that it works.

mod disk;
mod health;
mod install;
mod launcher;
mod receipt;

use gateward_model::Host;
use gateward_settings::Settings;

pub use crate::config::{Scope, Site, Trust};
pub use health::{Health, Hook, Problem, examine};
pub use install::{Change, FileChange, Plan, SetupError};

use crate::config::{Piece, Setup, site};
use crate::hosts;

/// The pieces to install. The MCP server is among them only where the temperament needs its tools.
fn wanted_pieces(setup: &Setup, site: &Site, host: Host, settings: &Settings) -> Vec<Piece> {
    let pieces = (setup.pieces)(site).into_iter();
    if settings.delegation.temperament(host).is_full_ceremony() {
        return pieces.collect();
    }
    pieces
        .map(Piece::without_server)
        .filter(Piece::holds_hook)
        .collect()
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
    let adapter = hosts::adapter(host);
    adapter.setup.as_ref().is_some_and(|setup| {
        site.user_folder(&adapter.files).is_dir()
            || setup
                .programs
                .iter()
                .any(|program| site::on_path(program).is_some())
    })
}

pub fn trust(site: &Site, host: Host) -> Trust {
    setup_of(site, host).map_or(Trust::NotNeeded, |setup| (setup.trust)(site))
}
