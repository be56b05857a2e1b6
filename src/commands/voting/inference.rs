use gateward_record::inference::{self, Run};

use crate::commands::output::Format;
use crate::commands::{Outcome, current_project};

const EXAMPLES: &str = "\
Approved lessons are written to .gateward/lessons. Rules and exceptions are only printed. Nothing is committed.

Examples:
  gateward inference:run --no-apply    See the proposals and change nothing
  gateward inference:run --force       Run again today";

/// Propose lessons, rules and exceptions from what recurs in the log, past votes and git
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Run within a day of the last cycle, and propose deleted lessons again
    #[arg(long)]
    force: bool,
    /// Write no lesson
    #[arg(long)]
    no_apply: bool,
    #[command(flatten)]
    format: Format,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let cycle = inference::run(
            &current_project()?,
            Run {
                force: self.force,
                apply: !self.no_apply,
            },
        )?;
        self.format.print(&cycle, ToString::to_string)?;
        Ok(0)
    }
}
