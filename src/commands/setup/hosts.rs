//! What `install` and `uninstall` share: their options, and the account of what changed for each host.

use std::fmt::Write;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use gateward_hosts::setup::{Change, Plan, Scope, SetupError, Site};
use gateward_model::Host;
use serde::Serialize;

use crate::commands::output::{Format, printable};
use crate::commands::{Outcome, current_project};

#[derive(clap::Args)]
pub struct Options {
    /// Use the project's files, which a team can commit, in place of the user's
    #[arg(long)]
    project: bool,
    /// Show the changes as a diff, and make none
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Account {
    host: Host,
    files: Plan,
    /// What is left for the user to do.
    step: Option<String>,
    error: Option<String>,
}

/// Lists the hosts in the help, in completions and in the error for a misspelled one.
pub fn host_parser() -> impl TypedValueParser<Value = Host> {
    PossibleValuesParser::new(Host::ALL.iter().map(<&str>::from))
        .try_map(|name| name.parse::<Host>())
}

impl Options {
    pub fn site(&self) -> anyhow::Result<Site> {
        Ok(Site::new(
            current_project()?,
            if self.project {
                Scope::Project
            } else {
                Scope::User
            },
        )?)
    }

    /// One host's failure doesn't hold up the others.
    pub fn carry_out(
        &self,
        site: &Site,
        hosts: &[Host],
        plan: impl Fn(Host) -> Result<Plan, SetupError>,
        step: impl Fn(Host) -> Option<String>,
        unchanged: &str,
    ) -> Outcome {
        let account = |&host: &Host| match plan(host).and_then(|plan| self.apply(site, plan)) {
            Ok(files) => Account {
                host,
                files,
                step: step(host),
                error: None,
            },
            Err(error) => Account {
                host,
                files: Plan::default(),
                step: None,
                error: Some(error.to_string()),
            },
        };
        let accounts: Vec<_> = hosts.iter().map(account).collect();
        self.format.print(&accounts, |accounts| {
            let done = accounts.iter().filter(|account| account.error.is_none());
            done.map(|account| self.describe(site, account, unchanged))
                .collect()
        })?;
        let mut exit_code = 0;
        for Account { host, error, .. } in &accounts {
            if let Some(error) = error {
                eprintln!("gateward: {host}: {}", printable(error));
                exit_code = 2;
            }
        }
        Ok(exit_code)
    }

    fn apply(&self, site: &Site, plan: Plan) -> Result<Plan, SetupError> {
        if !self.dry_run {
            plan.apply(site)?;
        }
        Ok(plan)
    }

    fn describe(&self, site: &Site, account: &Account, unchanged: &str) -> String {
        let mut text = format!("{}\n", account.host);
        if account.files.0.is_empty() {
            writeln!(text, "  {unchanged}").ok();
        }
        for file in &account.files.0 {
            let (done, planned) = match file.change {
                Change::Created => ("created", "would create"),
                Change::Changed => ("changed", "would change"),
                Change::Removed => ("removed", "would remove"),
            };
            let (verb, diff) = if self.dry_run {
                (planned, file.diff())
            } else {
                (done, String::new())
            };
            write!(
                text,
                "  {verb} {} ({})\n{diff}",
                site.project.display(&file.path),
                file.parts.join(", ")
            )
            .ok();
        }
        text + &account
            .step
            .as_ref()
            .map(|step| format!("  your step: {step}\n"))
            .unwrap_or_default()
    }
}
