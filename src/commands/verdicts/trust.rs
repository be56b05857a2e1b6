use gateward_settings::{PROJECT_FILE, trust};
use serde_json::json;

use crate::commands::output::Format;
use crate::commands::{Outcome, current_project};

const EXAMPLES: &str = "\
Read the file first. The trust ends when it loosens anything more.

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
            trust::revoke(&project)?;
            trust::Unlocked::default()
        } else {
            trust::grant(&project)?
        };
        let result = json!({
            "file": file,
            "trusted": !self.revoke,
            "unlocked": unlocked.tables,
            "settings": unlocked.settings,
        });
        self.format.print(&result, |_| {
            if self.revoke {
                return format!("{file} is not trusted.");
            }
            let mut text = format!("{file} is trusted until it loosens anything more.");
            if !unlocked.settings.is_empty() {
                text += &format!(" These now apply:\n  {}", unlocked.settings.join("\n  "));
            }
            text
        })?;
        Ok(0)
    }
}
