use gateward_model::text::counted;
use gateward_record::export::{self, Exported};

use crate::commands::output::Format;
use crate::commands::{Outcome, current_project};

const EXAMPLES: &str = "\
The collector is named by the standard OTEL_EXPORTER_OTLP_* variables. Each run resumes where the last one stopped.

Examples:
  OTEL_EXPORTER_OTLP_ENDPOINT=http://localhost:4318 gateward export
  OTEL_RESOURCE_ATTRIBUTES=host.name=$(hostname) gateward export --notable";

/// Send the log's new entries to an OpenTelemetry collector
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Export {
    /// Only stops, notes, approvals and calls with a kept copy
    #[arg(long)]
    notable: bool,
    /// Start again from the oldest entry
    #[arg(long)]
    again: bool,
    #[command(flatten)]
    format: Format,
}

impl Export {
    pub fn run(self) -> Outcome {
        let exported = export::run(&current_project()?, self.notable, self.again)?;
        let line = |exported: &Exported| match exported.rejected {
            0 => format!("Sent {}.", counted(exported.sent, "record")),
            rejected => {
                format!(
                    "Sent {}, of which the collector rejected {rejected}.",
                    counted(exported.sent, "record")
                )
            }
        };
        self.format.print(&exported, line).map(|()| 0)
    }
}
