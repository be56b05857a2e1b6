use std::fmt::Write;

use gateward_delegation::team_files::{cards, lessons};
use gateward_hosts::setup::{self, Health, Hook, Problem, Scope, Site, Trust};
use gateward_journal::log::Log;
use gateward_model::Host;
use gateward_observe::Project;
use gateward_settings::Settings;
use jiff::tz::TimeZone;
use serde::Serialize;

use super::hosts::host_parser;
use crate::commands::output::Format;
use crate::commands::{Outcome, current_project};

const EXAMPLES: &str = "\
Examples:
  gateward doctor                      Check every agent on this machine; exits with 1 on a problem
  gateward doctor codex --json         Check one, for a script";

/// Check that the hooks, the settings and the state folder work, and say how to mend them
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Doctor {
    /// The agents that must be guarded [default: at least one]
    #[arg(value_parser = host_parser(), ignore_case = true)]
    hosts: Vec<Host>,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Report {
    healthy: bool,
    hosts: Vec<Health>,
    settings: Vec<Problem>,
    state: Vec<Problem>,
}

impl Doctor {
    pub fn run(self) -> Outcome {
        let site = Site::new(current_project()?, Scope::User)?;
        let (settings, settings_problems) = check_settings(&site.project);
        let hosts = setup::examine(&site, &self.hosts, &settings);
        let state = check_state(&site.project);
        let healthy = hosts.iter().any(|health| health.installed)
            && hosts.iter().all(|health| health.problems.is_empty())
            && settings_problems.is_empty()
            && state.is_empty();
        let report = Report {
            healthy,
            hosts,
            settings: settings_problems,
            state,
        };
        self.format
            .print(&report, |report| describe(&site.project, report))?;
        Ok((!healthy).into())
    }
}

fn check_settings(project: &Project) -> (Settings, Vec<Problem>) {
    let settings = match Settings::load(project) {
        Ok(settings) => settings,
        Err(error) => {
            return (
                Settings::default(),
                vec![Problem::new(error, "Mend the file that the message names")],
            );
        }
    };
    let mut problems = Vec::new();
    if !settings.untrusted.is_empty() {
        let ignored = format!(
            "These settings in gateward.toml are ignored: {}",
            settings.untrusted.join(", ")
        );
        problems.push(Problem::new(
            ignored,
            "Read the file, then run: gateward trust",
        ));
    }
    let examples = gateward_gate::check_team_examples(project, &settings);
    problems.extend(
        examples
            .iter()
            .map(|failure| Problem::new(failure, "Mend the team rule or its example")),
    );
    let unreadable = cards::load(project)
        .err()
        .into_iter()
        .chain(lessons::load(project).1);
    problems.extend(
        unreadable.map(|error| Problem::new(error, "Mend the file; the hook passes over it")),
    );
    (settings, problems)
}

fn check_state(project: &Project) -> Vec<Problem> {
    let folder = project.places.state.display();
    let unwritable = |error| {
        Problem::new(
            format!("{folder} can't be written ({error}), so there is no log, undo or approve"),
            format!("Make {folder} a folder that you can write to, or set XDG_STATE_HOME"),
        )
    };
    Log::of(&project.places)
        .probe()
        .err()
        .map(unwritable)
        .into_iter()
        .collect()
}

fn describe(project: &Project, report: &Report) -> String {
    let mut text = String::new();
    for health in &report.hosts {
        let lines = if health.installed {
            let hooks = health.hooks.iter().map(|hook| describe_hook(project, hook));
            let local = health.last_fired.map(|time| {
                time.to_zoned_datetime(TimeZone::system())
                    .strftime("%F %T")
                    .to_string()
            });
            hooks
                .chain([format!(
                    "last fired: {}",
                    local.as_deref().unwrap_or("never")
                )])
                .chain(describe_unknown_tools(health))
                .collect()
        } else {
            vec![format!(
                "not installed; to guard it, run: gateward install {}",
                health.host
            )]
        };
        section(&mut text, health.host.into(), &lines, &health.problems);
    }
    if report.hosts.is_empty() {
        section(
            &mut text,
            "hosts",
            &["not installed for any; name one, as in: gateward install claude".into()],
            &[],
        );
    }
    for (title, problems) in [("settings", &report.settings), ("state", &report.state)] {
        section(
            &mut text,
            title,
            problems.is_empty().then(|| "ok".into()).as_slice(),
            problems,
        );
    }
    text
}

fn describe_unknown_tools(health: &Health) -> Option<String> {
    let names: Vec<_> = health.unknown_tools.iter().map(String::as_str).collect();
    (!names.is_empty()).then(|| {
        format!(
            "unknown tools, judged by the shape of their arguments: {}",
            names.join(", ")
        )
    })
}

fn describe_hook(project: &Project, hook: &Hook) -> String {
    let trust = match &hook.trust {
        Trust::NotNeeded => "needs no trust".into(),
        Trust::Given => "trusted".into(),
        Trust::Missing(_) => "not trusted".into(),
        Trust::Unknown(step) => format!("trust unconfirmed. {step}"),
    };
    let test = if hook.answers {
        "passed"
    } else {
        "did not pass"
    };
    format!(
        "installed in {}\n  test call {test}\n  {trust}",
        project.display(&hook.file)
    )
}

fn section(text: &mut String, title: &str, lines: &[String], problems: &[Problem]) {
    writeln!(text, "{title}").ok();
    for line in lines {
        writeln!(text, "  {line}").ok();
    }
    for Problem { problem, fix } in problems {
        writeln!(text, "  problem: {problem}\n      fix: {fix}").ok();
    }
}
