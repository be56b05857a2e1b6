//! The command line. Each command is one file, in the folder of its topic.

mod delegation;
mod help;
mod history;
mod journal;
mod output;
mod setup;
mod verdicts;
mod voting;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use gateward_model::Host;
use gateward_observe::{Places, Project};

/// The process's exit code, or an error that is printed and exits with 2.
type Outcome = anyhow::Result<u8>;

const EXAMPLES: &str = "\
Examples:
  gateward replay                      See what would have been stopped in your past conversations
  gateward install                     Add the hook to every agent on this machine
  gateward check 'git reset --hard'    Show a verdict without running anything
  gateward undo                        Bring back work that a call destroyed
  gateward vote --local                Review the uncommitted change";

/// Stands between a coding agent and its tools: stops lost work and rule-breaking code, and otherwise stays silent.
#[derive(Parser)]
#[command(name = "gateward", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Answer one host event on standard input
    Hook {
        /// The host to assume when the payload doesn't tell
        host: Option<Host>,
    },
    #[command(flatten)]
    Verdicts(verdicts::Command),
    #[command(flatten)]
    Journal(journal::Command),
    #[command(flatten)]
    Setup(setup::Command),
    #[command(flatten)]
    History(history::Command),
    #[command(flatten)]
    Delegation(delegation::Command),
    #[command(flatten)]
    Voting(voting::Command),
    /// Offer planning, the lens and the vote to an agent over MCP, on standard input and output
    Mcp,
}

pub fn run() -> u8 {
    let matches = help::grouped(Cli::command()).get_matches();
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let outcome = match cli.command {
        Command::Hook { host } => crate::hook::run(host),
        Command::Verdicts(command) => command.run(),
        Command::Journal(command) => command.run(),
        Command::Setup(command) => command.run(),
        Command::History(command) => command.run(),
        Command::Delegation(command) => command.run(),
        Command::Voting(command) => command.run(),
        Command::Mcp => crate::mcp::serve().map(|()| 0),
    };
    outcome.unwrap_or_else(|error| {
        eprintln!("gateward: {}", output::printable(&format!("{error:#}")));
        2
    })
}

/// The project around the current folder.
pub fn current_project() -> anyhow::Result<Project> {
    // The folder may just have been deleted, which is when people run `undo`.
    let folder = std::env::current_dir()
        .or_else(|error| std::env::var_os("PWD").map(Into::into).ok_or(error))?;
    Ok(Project::around(&folder, Places::from_environment()))
}
