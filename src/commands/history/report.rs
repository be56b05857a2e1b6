use std::fs::OpenOptions;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Context;
use gateward_model::text::counted;
use gateward_observe::state::open_private;
use gateward_record::report::Report;
use jiff::{SignedDuration, Timestamp};

use crate::commands::output::Format;
use crate::commands::{Outcome, current_project};

const EXAMPLES: &str = "\
Examples:
  gateward report                         Write the page, and print where it is
  gateward report --here --days 7 -o week.html
  gateward report --json                  The figures, without a page";

/// Write one HTML page on what the gate has done
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct WriteReport {
    /// The page's file, or - for standard output [default: report.html in the state folder]
    #[arg(short, long, value_name = "FILE", conflicts_with = "json")]
    output: Option<PathBuf>,
    /// Only the last so many days
    #[arg(long)]
    days: Option<u16>,
    /// Only this project's calls
    #[arg(long)]
    here: bool,
    #[command(flatten)]
    format: Format,
}

impl WriteReport {
    pub fn run(self) -> Outcome {
        let project = current_project()?;
        let since = self
            .days
            .map(|days| Timestamp::now() - SignedDuration::from_hours(24 * i64::from(days)));
        let report = Report::gather(&project, self.here, since);
        let file = self
            .output
            .unwrap_or_else(|| project.places.state.join("report.html"));
        if !self.format.json {
            let page = report.html(&project.places.home);
            if file.as_os_str() == "-" {
                return Ok(io::stdout().write_all(page.as_bytes()).map(|()| 0)?);
            }
            open_private(&file, OpenOptions::new().write(true).truncate(true))
                .and_then(|mut opened| opened.write_all(page.as_bytes()))
                .with_context(|| format!("{} can't be written", file.display()))?;
        }
        let line = |report: &Report| {
            format!(
                "{} and {}: {}",
                counted(report.total.calls, "call"),
                counted(report.total.stops, "stop"),
                file.display()
            )
        };
        self.format.print(&report, line).map(|()| 0)
    }
}
