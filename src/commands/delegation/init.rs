use gateward_delegation::team_files::starter::{self, Started};
use gateward_settings::{Settings, USER_FILE, claude};

use crate::commands::output::Format;
use crate::commands::{Outcome, current_project};

const EXAMPLES: &str = "\
Examples:
  gateward init
  gateward init --user
  gateward init --dynamo https://dynamo.example.com";

/// Write a short, commented gateward.toml, carrying over Claude Code's deny and ask lists and 0xray's settings
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Init {
    /// The address of Dynamo, the vote's external judge. Without one, the vote is local
    #[arg(long, value_name = "URL", alias = "dynamo-url")]
    dynamo: Option<String>,
    /// Only add the deny and ask lists of ~/.claude/settings.json to your own config.toml
    #[arg(long, conflicts_with = "dynamo")]
    user: bool,
    #[command(flatten)]
    format: Format,
}

impl Init {
    pub fn run(self) -> Outcome {
        let project = current_project()?;
        if self.user {
            let import = claude::import_for_user(&project.places)?;
            let file = project.display(&project.places.config.join(USER_FILE));
            self.format.print(&import, |import| {
                format!("Updated {file}.\n{}", describe_permissions(import))
            })?;
            return Ok(0);
        }
        let started = starter::write(&project, self.dynamo.as_deref())?;
        let needs_trust =
            Settings::load(&project).is_ok_and(|settings| !settings.untrusted.is_empty());
        self.format
            .print(&started, |started| describe(started, needs_trust))?;
        Ok(0)
    }
}

fn describe(started: &Started, needs_trust: bool) -> String {
    let mut text = format!("Wrote {}.\n", started.file);
    if let Some(import) = &started.imported {
        text += &format!("\nCarried over from 0xray ({}):\n", import.carried.len());
        text.extend(import.carried.iter().map(|key| format!("  {key}\n")));
        text += &format!("\nLeft behind ({}):\n", import.left.len());
        text.extend(
            import
                .left
                .iter()
                .map(|left| format!("  {}: {}\n", left.key, left.why)),
        );
    }
    text += &describe_permissions(&started.permissions);
    if needs_trust {
        text += "\nSome of it applies only once you have read the file and run: gateward trust\n";
    }
    text
}

fn describe_permissions(permissions: &claude::Import) -> String {
    let mut text = String::new();
    if !permissions.carried.is_empty() {
        text += &format!(
            "\nCarried over from Claude Code ({}):\n",
            permissions.carried.len()
        );
        text.extend(permissions.carried.iter().map(|key| format!("  {key}\n")));
    }
    if !permissions.left.is_empty() {
        text += &format!(
            "\nLeft to Claude Code alone ({}):\n",
            permissions.left.len()
        );
        text.extend(
            permissions
                .left
                .iter()
                .map(|left| format!("  {}: {}\n", left.key, left.why)),
        );
    }
    text
}
