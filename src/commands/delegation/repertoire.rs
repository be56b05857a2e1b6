use std::path::PathBuf;

use gateward_delegation::teaching::{self, Fired};
use gateward_delegation::team_files::lessons;
use gateward_model::team::{Lesson, Triggers};
use gateward_model::text::headline;
use gateward_observe::Project;
use serde_json::json;

use crate::commands::output::Format;
use crate::commands::{Outcome, current_project};

const EXAMPLES: &str = "\
Examples:
  gateward repertoire
  gateward repertoire add migrations 'Never edit a migration that has shipped.' --path db/migrations
  gateward repertoire try 'sed -i s/a/b/ db/migrations/001.sql'";

/// List, add and try the lessons that reach an agent at the call where they matter
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Repertoire {
    #[command(subcommand)]
    step: Option<Step>,
    #[command(flatten)]
    format: Format,
}

#[derive(clap::Subcommand)]
enum Step {
    /// List the lessons. Exits with 1 if one can't be read
    #[command(after_help = "Examples:\n  gateward repertoire list --json")]
    List,
    /// Write a lesson to .gateward/lessons/NAME.md
    #[command(
        after_help = "Examples:\n  gateward repertoire add lockfile 'Use pnpm here.' --command 'npm install'"
    )]
    Add(Add),
    /// Show the lessons that a command, a text or a file would fire. Nothing is run
    #[command(
        after_help = "Examples:\n  gateward repertoire try 'npm install pad'\n  gateward repertoire try --path db/schema.sql"
    )]
    Try {
        /// A shell command, or any text
        #[arg(required_unless_present = "paths")]
        command: Option<String>,
        /// A file that is read or written
        #[arg(long = "path", value_name = "PATH")]
        paths: Vec<PathBuf>,
    },
}

#[derive(clap::Args)]
struct Add {
    name: String,
    /// What the agent should know
    text: String,
    /// Fire when a call reads or writes here; a glob as in .gitignore
    #[arg(long = "path", value_name = "GLOB")]
    paths: Vec<String>,
    /// Fire when this program runs with these among its arguments
    #[arg(long = "command", value_name = "COMMAND")]
    commands: Vec<String>,
    /// Fire when a call's text has this word or phrase
    #[arg(long = "word", value_name = "WORD")]
    words: Vec<String>,
    /// Who should take a spawn that the lesson matches
    #[arg(long)]
    specialist: Option<String>,
}

impl Repertoire {
    pub fn run(self) -> Outcome {
        let project = current_project()?;
        match self.step.unwrap_or(Step::List) {
            Step::List => return list(&project, self.format),
            Step::Add(Add {
                name,
                text,
                paths,
                commands,
                words,
                specialist,
            }) => {
                let lesson = Lesson {
                    name,
                    text,
                    triggers: Triggers {
                        paths,
                        commands,
                        words,
                        specialist,
                    },
                };
                lessons::write(&project, &lesson)?;
                self.format.print(&lesson, |lesson| {
                    format!("Wrote {}.", lessons::file(&lesson.name))
                })?;
            }
            Step::Try { command, paths } => {
                let fired = teaching::try_out(
                    &project,
                    &std::env::current_dir()?,
                    &command.unwrap_or_default(),
                    &paths,
                );
                let line = |Fired { trigger, lesson }: &Fired| {
                    format!("{} (by `{trigger}`): {}\n", lesson.name, lesson.text)
                };
                self.format.print(&fired, |fired| {
                    if fired.is_empty() {
                        "No lesson fires.".into()
                    } else {
                        fired.iter().map(line).collect()
                    }
                })?;
            }
        }
        Ok(0)
    }
}

fn list(project: &Project, format: Format) -> Outcome {
    let (lessons, broken) = lessons::load(project);
    let mut lines: Vec<String> = lessons.iter().map(describe).collect();
    lines.extend(broken.iter().map(|error| format!("Not used: {error}")));
    if lines.is_empty() {
        lines
            .push("No lessons. Add one with: gateward repertoire add NAME TEXT --path GLOB".into());
    }
    format.print(&json!({"lessons": lessons, "broken": broken}), |_| {
        lines.join("\n")
    })?;
    Ok((!broken.is_empty()).into())
}

fn describe(
    Lesson {
        name,
        text,
        triggers,
    }: &Lesson,
) -> String {
    let specialist = Vec::from_iter(triggers.specialist.clone());
    let lists = [
        ("paths", &triggers.paths),
        ("commands", &triggers.commands),
        ("words", &triggers.words),
        ("specialist", &specialist),
    ];
    let rows = lists
        .iter()
        .filter(|(_, list)| !list.is_empty())
        .map(|(kind, list)| format!("\n  {kind}: {}", list.join(", ")));
    format!(
        "{name}: {}{}",
        headline(text, 100),
        rows.collect::<String>()
    )
}
