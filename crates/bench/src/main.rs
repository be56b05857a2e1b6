//! Times the `gateward` on `PATH` and prints a Markdown table. Commands are only shown to the hooks, never run.

mod fixtures;
mod inputs;
mod measure;
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../../tests/cli/scene.rs"]
mod scene;
mod table;
mod workloads;

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Parser;
use clap::builder::PossibleValuesParser;

use crate::inputs::Inputs;
use crate::measure::Program;
use crate::workloads::WORKLOADS;

const EXAMPLES: &str = "\
Examples:
  gateward-bench
  gateward-bench commands git --peer toolgate=cc-toolgate
  perf record -g gateward-bench reads && perf report --comm gateward";

/// Time the `gateward` on PATH as whole processes, beside cat, git and other hooks
#[derive(Parser)]
#[command(after_help = EXAMPLES)]
struct Arguments {
    /// All of them, when none is named
    #[arg(value_parser = PossibleValuesParser::new(WORKLOADS.iter().map(|(name, _)| name)))]
    workloads: Vec<String>,
    /// Another hook that reads Claude Code's events
    #[arg(long = "peer", value_name = "NAME=COMMAND")]
    peers: Vec<String>,
    /// JSON lines with a `command` each, in place of the built-in list
    #[arg(long, value_name = "FILE")]
    commands: Option<PathBuf>,
    /// The same for PowerShell
    #[arg(long, value_name = "FILE")]
    powershell: Option<PathBuf>,
    /// Source files to write, edit and vote on, in place of Gateward's own
    #[arg(long, value_name = "DIR")]
    sources: Vec<PathBuf>,
    /// Where fixtures are built and kept, with each workload's last payload. Keep it out of the temp folder, whose
    /// files the gate treats as disposable
    #[arg(long, value_name = "DIR", default_value = "target/bench")]
    fixtures: PathBuf,
    /// Calls for each quick workload
    #[arg(long, default_value_t = 1000, value_parser = clap::value_parser!(u32).range(1..))]
    calls: u32,
    /// Runs for each slow workload
    #[arg(long, default_value_t = 7, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
}

pub struct Bench {
    pub inputs: Inputs,
    pub fixtures: PathBuf,
    pub peers: Vec<Program>,
    pub calls: usize,
    pub runs: usize,
    /// The name of the workload that is running.
    pub workload: &'static str,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    fs::create_dir_all(&arguments.fixtures)?;
    let peer = |text: &String| {
        let (name, command) = text.split_once('=').context("a peer is NAME=COMMAND")?;
        Ok(Program {
            name: name.into(),
            ..Program::find(command)?
        })
    };
    let mut bench = Bench {
        inputs: Inputs::load(
            arguments.commands.as_deref(),
            arguments.powershell.as_deref(),
            &arguments.sources,
        )?,
        fixtures: arguments.fixtures.canonicalize()?,
        peers: arguments.peers.iter().map(peer).collect::<Result<_>>()?,
        calls: arguments.calls as usize,
        runs: arguments.runs as usize,
        workload: "",
    };
    tempfile::env::override_temp_dir(&bench.fixtures).ok();
    println!("{}", table::HEADER);
    for (name, workload) in WORKLOADS {
        if arguments.workloads.is_empty() || arguments.workloads.iter().any(|wanted| wanted == name)
        {
            bench.workload = name;
            workload(&bench)
                .with_context(|| format!("in `{name}`"))?
                .iter()
                .for_each(|row| println!("{row}"));
        }
    }
    Ok(())
}
