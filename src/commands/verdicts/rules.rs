use gateward_gate::rules::CHAIN;
use gateward_model::Host;
use gateward_settings::Level;
use gateward_settings::Settings;
use serde::Serialize;

use crate::commands::output::Format;
use crate::commands::{Outcome, current_project};

const EXAMPLES: &str = "\
A rule that is `on` gives each finding the verdict that fits it.

Examples:
  gateward rules
  gateward rules --host grok --json";

/// List the rules in the order in which they judge a call, with their levels here
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Rules {
    /// Show the levels on this host
    #[arg(long, default_value = "claude")]
    host: Host,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Row<'a> {
    id: &'a str,
    level: Option<Level>,
    summary: &'a str,
    exceptions: Vec<&'a str>,
}

impl Rules {
    pub fn run(self) -> Outcome {
        let settings = Settings::load(&current_project()?)?;
        super::warn_if_untrusted(&settings);
        let built_in = CHAIN.iter().map(|rule| {
            let own = settings.rules.get(&rule.id).into_iter();
            let paths = own
                .clone()
                .flat_map(|own| &own.except_paths)
                .map(|pattern| pattern.0.as_str());
            let commands = own
                .flat_map(|own| &own.except_commands)
                .map(|pattern| pattern.0.as_str());
            let (level, summary) = (
                settings.level(rule.id, self.host),
                rule.doc.lines().next().unwrap_or_default(),
            );
            Row {
                id: rule.id.name(),
                level,
                summary,
                exceptions: paths.chain(commands).collect(),
            }
        });
        let team = settings.team_rules.iter().map(|rule| {
            let exceptions = rule
                .except_paths
                .iter()
                .map(|pattern| pattern.0.as_str())
                .collect();
            Row {
                id: &rule.name,
                level: Some(rule.verdict),
                summary: &rule.message,
                exceptions,
            }
        });
        self.format
            .print(&built_in.chain(team).collect::<Vec<_>>(), |rows| {
                rows.iter().map(line).collect()
            })?;
        Ok(0)
    }
}

fn line(
    Row {
        id,
        level,
        summary,
        exceptions,
    }: &Row,
) -> String {
    let level = level.map_or("on".into(), |level| level.to_string());
    let exceptions: String = exceptions
        .iter()
        .map(|exception| format!("{:27}except {exception}\n", ""))
        .collect();
    format!("{id:19}  {level:4}  {summary}\n{exceptions}")
}
