use anyhow::Context;
use gateward_settings::Settings;
use serde_json::json;

use crate::commands::output::Format;
use crate::commands::{Outcome, current_project};

const EXAMPLES: &str = "\
Examples:
  gateward explain destructive-shell
  gateward explain codex-11";

/// Say what a rule stops and why, with an example
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Explain {
    /// A rule's id, as `gateward rules` lists it
    rule: String,
    #[command(flatten)]
    format: Format,
}

impl Explain {
    pub fn run(self) -> Outcome {
        let settings = Settings::load(&current_project()?).unwrap_or_default();
        let page = gateward_gate::rule_page(&self.rule, &settings);
        let page = page.with_context(|| {
            format!(
                "no rule is called {}; `gateward rules` lists them",
                self.rule
            )
        })?;
        self.format
            .print(&json!({"id": self.rule, "doc": page}), |_| page.clone())?;
        Ok(0)
    }
}
