use gateward_settings::{PROJECT_FILE, trust};
use serde_json::json;

use crate::commands::output::Format;
use crate::commands::{Outcome, current_project};

const EXAMPLES: &str = "\
Read the file first. Any change to it ends the trust.

Examples:
  gateward trust
  gateward trust --revoke";

/// Let this project's gateward.toml, as it is now, loosen any rule and name addresses
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Trust {
    /// End the trust
    #[arg(long)]
    revoke: bool,
    #[command(flatten)]
    format: Format,
}

impl Trust {
    pub fn run(self) -> Outcome {
        let project = current_project()?;
        let file = project.root.join(PROJECT_FILE).display().to_string();
        let unlocked = if self.revoke {
            trust::revoke(&project).map(|()| Vec::new())?
        } else {
            trust::grant(&project)?
        };
        self.format.print(
            &json!({"file": file, "trusted": !self.revoke, "unlocked": unlocked}),
            |_| match unlocked.as_slice() {
                _ if self.revoke => format!("{file} is not trusted."),
                [] => format!("{file} is trusted until it changes."),
                tables => format!(
                    "{file} is trusted until it changes. These now apply in full: {}.",
                    tables.join(", ")
                ),
            },
        )?;
        Ok(0)
    }
}
