use gateward_hosts::setup::{self, Plan};
use gateward_model::Host;

use super::hosts::{Options, host_parser};
use crate::commands::Outcome;

const EXAMPLES: &str = "\
Examples:
  gateward uninstall                   Remove the hook from every agent, before you remove the binary
  gateward uninstall cursor            Remove it from one
  gateward uninstall --project         Remove the project's hooks";

/// Take the hook out of your agents' settings
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Uninstall {
    /// The agents to stop guarding [default: all]
    #[arg(value_parser = host_parser(), ignore_case = true)]
    hosts: Vec<Host>,
    #[command(flatten)]
    options: Options,
}

impl Uninstall {
    pub fn run(mut self) -> Outcome {
        let site = self.options.site()?;
        let plan = |host| Plan::uninstall(&site, host);
        if self.hosts.is_empty() {
            let (installed, others): (Vec<_>, _) = setup::supported_hosts(&site)
                .into_iter()
                .partition(|host| !plan(*host).is_ok_and(|plan| plan.0.is_empty()));
            self.hosts = if installed.is_empty() {
                others
            } else {
                installed
            };
        }
        self.options
            .carry_out(&site, &self.hosts, plan, |_| None, "not installed")
    }
}
