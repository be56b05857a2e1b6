//! Before and after a verdict.

mod approve;
mod check;
mod explain;
mod log;
mod rules;
mod schema;
mod trust;
mod why;

use anyhow::Context;
use gateward_journal::log::{Entry, Log};
use gateward_observe::Project;
use jiff::Timestamp;

use super::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {
    Check(check::Check),
    Log(log::ShowLog),
    Why(why::Why),
    Approve(approve::Approve),
    Rules(rules::Rules),
    Explain(explain::Explain),
    Trust(trust::Trust),
    Schema(schema::Schema),
}

impl Command {
    pub fn run(self) -> Outcome {
        match self {
            Self::Check(command) => command.run(),
            Self::Log(command) => command.run(),
            Self::Why(command) => command.run(),
            Self::Approve(command) => command.run(),
            Self::Rules(command) => command.run(),
            Self::Explain(command) => command.run(),
            Self::Trust(command) => command.run(),
            Self::Schema(command) => command.run(),
        }
    }
}

/// An id, or enough of its start to tell it from the others.
pub fn parse_id(text: &str) -> Result<String, &'static str> {
    let valid = (4..=8).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    valid
        .then(|| text.to_lowercase())
        .ok_or("an id has four to eight hex digits, such as 7f3a09c2")
}

fn logged_call(project: &Project, id: &str) -> anyhow::Result<Entry> {
    Log::of(&project.places)
        .find(id)
        .with_context(|| format!("no call has the id {id}; `gateward log --stops` lists them"))
}

pub fn local_time(time: Timestamp) -> String {
    time.to_zoned_datetime(jiff::tz::TimeZone::system())
        .strftime("%F %T")
        .to_string()
}

fn warn_if_untrusted(settings: &gateward_settings::Settings) {
    if !settings.untrusted.is_empty() {
        let tables = settings.untrusted.join(", ");
        eprintln!("gateward: part of gateward.toml ({tables}) applies only after `gateward trust`");
    }
}
