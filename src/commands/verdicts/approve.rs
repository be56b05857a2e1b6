use std::io::{self, IsTerminal};

use anyhow::ensure;
use gateward_gate::approvals;
use gateward_settings::Settings;

use crate::commands::output::Format;
use crate::commands::{Outcome, current_project};

const EXAMPLES: &str = "\
Run it in your own terminal, then tell the agent to send the same call again.

Examples:
  gateward approve 7f3a09c2";

/// Let one stopped call through, once, within five minutes
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Approve {
    /// The id from the message or the log, or its first four digits
    #[arg(value_parser = super::parse_id)]
    id: String,
    #[command(flatten)]
    format: Format,
}

impl Approve {
    pub fn run(self) -> Outcome {
        ensure!(
            io::stdin().is_terminal(),
            "approve needs a terminal, so that only the user can run it"
        );
        let project = current_project()?;
        let stop = super::logged_call(&project, &self.id)?;
        // An edit that mends broken settings needs approving too.
        approvals::grant(
            &project,
            &stop,
            &Settings::load(&project).unwrap_or_default().log,
        )?;
        let minutes = approvals::LIFETIME.as_mins();
        self.format.print(&stop, |stop| {
            format!(
                "{}\n\nApproved. This exact call passes once in the next {minutes} minutes.",
                super::why::text(stop, project)
            )
        })?;
        Ok(0)
    }
}
