//! Station, plans, lens and repertoire.

mod init;
mod lens;
mod plan;
mod repertoire;
mod station;

use gateward_delegation::Caller;

use super::{Outcome, current_project};

#[derive(clap::Subcommand)]
pub enum Command {
    Init(init::Init),
    Station(station::Station),
    Plan(plan::Plan),
    Lens(lens::Lens),
    Repertoire(repertoire::Repertoire),
}

impl Command {
    pub fn run(self) -> Outcome {
        match self {
            Self::Init(command) => command.run(),
            Self::Station(command) => command.run(),
            Self::Plan(command) => command.run(),
            Self::Lens(command) => command.run(),
            Self::Repertoire(command) => command.run(),
        }
    }
}

/// The agent that runs this command, or the person at the terminal.
fn caller() -> anyhow::Result<Caller> {
    let arguments: Vec<String> = std::env::args_os()
        .skip(1)
        .map(|word| word.to_string_lossy().into_owned())
        .collect();
    Ok(Caller::of_command(current_project()?, &arguments))
}
