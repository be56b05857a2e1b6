use gateward_settings::Settings;

use crate::commands::Outcome;
use crate::commands::output::Format;

const EXAMPLES: &str = "\
Examples:
  gateward schema > gateward.schema.json    Then start gateward.toml with: #:schema ./gateward.schema.json";

/// Print the JSON Schema of the settings files, for completion in an editor
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Schema {
    #[command(flatten)]
    format: Format,
}

impl Schema {
    pub fn run(self) -> Outcome {
        self.format
            .print(&Settings::schema(), |schema| format!("{schema:#}"))
            .map(|()| 0)
    }
}
