use anyhow::ensure;
use gateward_hosts::setup::{self, Plan};
use gateward_model::Host;
use gateward_settings::Settings;

use super::hosts::{Options, host_parser};
use crate::commands::Outcome;
use crate::commands::output::printable;

const EXAMPLES: &str = "\
Examples:
  gateward install                     Add the hook to every agent on this machine
  gateward install claude codex        Add it to these two
  gateward install --project           Write hooks that the team can commit
  gateward install --dry-run           See the changes first";

/// Add the hook to your agents' settings
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Install {
    /// The agents to guard [default: those found on this machine]
    #[arg(value_parser = host_parser(), ignore_case = true)]
    hosts: Vec<Host>,
    #[command(flatten)]
    options: Options,
}

impl Install {
    pub fn run(mut self) -> Outcome {
        let site = self.options.site()?;
        let settings = Settings::load(&site.project).unwrap_or_else(|error| {
            eprintln!(
                "gateward: going by the default settings: {}",
                printable(&error.to_string())
            );
            Settings::default()
        });
        if self.hosts.is_empty() {
            self.hosts = setup::supported_hosts(&site);
            self.hosts.retain(|host| setup::is_present(&site, *host));
            ensure!(
                !self.hosts.is_empty(),
                "found no agent on this machine; name one, as in: gateward install claude"
            );
        }
        let plan = |host| Plan::install(&site, host, &settings);
        let step = |host| setup::trust(&site, host).step().map(Into::into);
        self.options
            .carry_out(&site, &self.hosts, plan, step, "already installed")
    }
}
