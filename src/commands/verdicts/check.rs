use std::io::{self, Read};
use std::path::PathBuf;

use gateward_model::{Action, Call, Decision, EventKind, Host};
use gateward_settings::Settings;

use crate::commands::output::Format;
use crate::commands::{Outcome, current_project};

const EXAMPLES: &str = "\
Exits with 0 for allow and note, 1 for deny and 3 for ask.

Examples:
  gateward check 'git reset --hard'
  gateward check --json 'rm -rf build && make'
  echo 'let x: any' | gateward check --write src/x.ts
  echo '// TODO' | gateward check --host grok --write src/x.ts";

/// Show the verdict on a command or a write, without running it or changing anything
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Check {
    /// A shell command line, as one argument
    #[arg(required_unless_present = "write", conflicts_with = "write")]
    command: Option<String>,
    /// Judge a write of standard input to this file
    #[arg(long, value_name = "PATH")]
    write: Option<PathBuf>,
    /// Use this host's levels and temperament
    #[arg(long, default_value = "claude")]
    host: Host,
    #[command(flatten)]
    format: Format,
}

impl Check {
    pub fn run(self) -> Outcome {
        let project = current_project()?.read_only();
        let (tool, action) = match self.write {
            Some(path) => {
                let mut content = Vec::new();
                io::stdin().read_to_end(&mut content)?;
                (
                    "Write",
                    Action::Write {
                        path,
                        content: String::from_utf8_lossy(&content).into_owned(),
                    },
                )
            }
            None => (
                "Shell",
                Action::Shell {
                    command: self.command.unwrap_or_default(),
                },
            ),
        };
        let call = Call {
            id: None,
            tool: tool.into(),
            action,
        };
        let event = gateward_hosts::simulated_event(
            self.host,
            "check".into(),
            std::env::current_dir()?,
            EventKind::BeforeTool(call),
        );
        let verdict = gateward_gate::judge(&event, &project);
        Settings::load(&project)
            .iter()
            .for_each(super::warn_if_untrusted);
        self.format.print(&verdict, |verdict| {
            format!("{}\n{}", verdict.decision, verdict.message)
        })?;
        Ok(match verdict.decision {
            Decision::Allow | Decision::Note => 0,
            Decision::Deny => 1,
            Decision::Ask => 3,
        })
    }
}
