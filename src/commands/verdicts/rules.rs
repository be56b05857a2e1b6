use gateward_gate::rules::CHAIN;
use gateward_model::Host;
use gateward_observe::Project;
use gateward_settings::{Layers, Level, Origin};
use serde::Serialize;
use serde_json::json;

use crate::commands::output::Format;
use crate::commands::{Outcome, current_project};

const EXAMPLES: &str = "\
A rule that is `on` gives each finding the verdict that fits it. After the level stands where it comes from: default,
user, project or policy.

Examples:
  gateward rules
  gateward rules --host grok --json
  claude \"$(gateward rules --draft)\"";

const DRAFT: &str = include_str!("rules/draft.md");
/// Where projects write their rules down.
const RULE_FILES: &[&str] = &[
    "AGENTS.md",
    "CLAUDE.md",
    "GEMINI.md",
    ".claude/CLAUDE.md",
    ".claude/rules",
    ".cursor/rules",
    ".cursorrules",
    ".clinerules",
    ".windsurfrules",
    ".github/copilot-instructions.md",
    ".github/instructions",
    "CONTRIBUTING.md",
];

/// List the rules in the order in which they judge a call, with their levels here
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Rules {
    /// Show the levels on this host
    #[arg(long, default_value = "claude")]
    host: Host,
    /// Print instructions with which your agent turns AGENTS.md or CLAUDE.md into team rules
    #[arg(long)]
    draft: bool,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Row<'a> {
    id: &'a str,
    level: Option<Level>,
    origin: Origin,
    summary: &'a str,
    exceptions: Vec<&'a str>,
}

impl Rules {
    pub fn run(self) -> Outcome {
        let project = current_project()?;
        if self.draft {
            return self.print_draft(&project);
        }
        let layers = Layers::read(&project)?;
        let settings = layers.settings(&project)?;
        super::warn_if_untrusted(&settings);
        let mut rows = Vec::new();
        for rule in CHAIN {
            let mut exceptions = Vec::new();
            if let Some(own) = settings.rules.get(&rule.id) {
                exceptions.extend(own.except_paths.iter().map(|pattern| pattern.0.as_str()));
                exceptions.extend(own.except_commands.iter().map(|pattern| pattern.0.as_str()));
            }
            rows.push(Row {
                id: rule.id.name(),
                level: settings.level(rule.id, self.host),
                origin: layers.origin(&settings, rule.id, self.host),
                summary: rule.doc.lines().next().unwrap_or_default(),
                exceptions,
            });
        }
        for rule in &settings.team_rules {
            let paths = rule.except_paths.iter().map(|pattern| pattern.0.as_str());
            let commands = rule
                .except_commands
                .iter()
                .map(|pattern| pattern.0.as_str());
            rows.push(Row {
                id: &rule.name,
                level: Some(rule.verdict),
                origin: rule.origin,
                summary: &rule.message,
                exceptions: paths.chain(commands).collect(),
            });
        }
        self.format
            .print(&rows, |rows| rows.iter().map(line).collect())?;
        Ok(0)
    }

    fn print_draft(&self, project: &Project) -> Outcome {
        let mut files = RULE_FILES.to_vec();
        files.retain(|file| project.root.join(file).exists());
        let named = if files.is_empty() {
            "AGENTS.md, CLAUDE.md or wherever the user says that the rules are".into()
        } else {
            files.join(", ")
        };
        let instructions = DRAFT.replace("{FILES}", &named);
        self.format.print(
            &json!({"files": files, "instructions": instructions}),
            |_| instructions.clone(),
        )?;
        Ok(0)
    }
}

fn line(row: &Row) -> String {
    let level = row.level.map_or("on".into(), |level| level.to_string());
    let mut text = format!(
        "{:19}  {level:4}  {:7}  {}\n",
        row.id, row.origin, row.summary
    );
    text.extend(
        row.exceptions
            .iter()
            .map(|exception| format!("{:36}except {exception}\n", "")),
    );
    text
}
