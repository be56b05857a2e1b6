use std::path::PathBuf;
use std::{fs, io};

use anyhow::Context;
use gateward_delegation::Task;
use gateward_delegation::planning::{Order, Planning};
use gateward_settings::Settings;

use crate::commands::Outcome;
use crate::commands::output::Format;

const EXAMPLES: &str = "\
Examples:
  gateward plan                                         Show the plan
  gateward plan 'Add gift cards' 'Document refunds'     Plan two tasks that can run in parallel
  gateward plan --from tasks.json                       Plan tasks with dependencies
  gateward plan add 'Fix the rounding bug'
  gateward plan done 1.2";

/// Score tasks and plan them as todos for subagents, or show the plan
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Plan {
    #[command(subcommand)]
    step: Option<Step>,
    #[command(flatten)]
    work: Work,
    #[command(flatten)]
    format: Format,
}

#[derive(clap::Subcommand)]
enum Step {
    /// Show the plan and its progress
    #[command(aliases = ["status", "list"], after_help = "Examples:\n  gateward plan show --json")]
    Show,
    /// Replace the plan. Complex work gets research and verification phases
    #[command(
        after_help = "Examples:\n  gateward plan new --in-order 'Add the column' 'Backfill it'"
    )]
    New(Work),
    /// Add todos to the plan
    #[command(after_help = "Examples:\n  gateward plan add --hand-off 'Fix the rounding bug'")]
    Add(Work),
    /// Mark todos as done that no subagent did
    #[command(after_help = "Examples:\n  gateward plan done 1.1 1.2")]
    Done(Todos),
    /// Make todos that are done, running or pending plain open ones again
    #[command(after_help = "Examples:\n  gateward plan reopen 2.1")]
    Reopen(Todos),
    /// Make a stale plan fresh
    #[command(after_help = "Examples:\n  gateward plan renew")]
    Renew,
    /// Throw the plan away
    #[command(alias = "clear", after_help = "Examples:\n  gateward plan drop")]
    Drop,
}

#[derive(clap::Args)]
struct Work {
    /// One description for each task
    #[arg(value_name = "TASK")]
    tasks: Vec<String>,
    /// A JSON list of tasks, as analyze-complexity takes them; `-` for standard input
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
    /// Make each task wait for the one before it
    #[arg(long)]
    in_order: bool,
    /// Record the todos as pending: a guided lead must hand them off before its own work
    #[arg(long)]
    hand_off: bool,
}

#[derive(clap::Args)]
struct Todos {
    #[arg(value_name = "ID", required = true)]
    ids: Vec<String>,
}

impl Plan {
    pub fn run(self) -> Outcome {
        let caller = super::caller()?;
        let settings = Settings::load(&caller.project)?;
        let planning = Planning {
            caller: &caller,
            settings: &settings.delegation,
        };
        let is_bare = self.work.tasks.is_empty() && self.work.from.is_none();
        anyhow::ensure!(
            is_bare || self.step.is_none(),
            "give either tasks or a subcommand"
        );
        anyhow::ensure!(
            !is_bare || !self.work.in_order && !self.work.hand_off,
            "--in-order and --hand-off go with tasks, after `new` or `add`"
        );
        // A mistyped subcommand must not replace the plan.
        if let [word] = self.work.tasks.as_slice()
            && word.chars().all(|letter| letter.is_ascii_lowercase())
        {
            anyhow::bail!(
                "`{word}` is no subcommand; to plan it as a task, run `gateward plan new {word}`"
            );
        }
        let status = match self.step.unwrap_or(if is_bare {
            Step::Show
        } else {
            Step::New(self.work)
        }) {
            Step::Show => planning.status(),
            Step::New(work) => planning.start(&work.order()?)?,
            Step::Add(work) => planning.add(&work.order()?)?,
            Step::Done(todos) => planning.complete(&todos.ids)?,
            Step::Reopen(todos) => planning.reopen(&todos.ids)?,
            Step::Renew => planning.renew()?,
            Step::Drop => planning.discard()?,
        };
        self.format.print(&status, ToString::to_string)?;
        Ok(0)
    }
}

impl Work {
    fn order(self) -> anyhow::Result<Order> {
        let mut tasks: Vec<Task> = Vec::new();
        if let Some(file) = &self.from {
            let text = if file == "-" {
                io::read_to_string(io::stdin())
            } else {
                fs::read_to_string(file)
            };
            let parse = || anyhow::Ok(serde_json::from_str(text?.trim_start_matches('\u{feff}'))?);
            tasks =
                parse().with_context(|| format!("{} is no JSON list of tasks", file.display()))?;
        }
        tasks.extend(
            self.tasks
                .iter()
                .map(|description| Task::described(description)),
        );
        Ok(Order {
            tasks,
            goal: None,
            in_order: self.in_order,
            hand_off: self.hand_off,
        })
    }
}
