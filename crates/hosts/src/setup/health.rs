//! Whether a host's hook is installed, trusted and answering.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use gateward_journal::log::Log;
use gateward_model::{Decision, Host, Verdict};
use gateward_settings::Settings;
use jiff::Timestamp;
use serde::Serialize;

use super::{Plan, disk, is_present, setup_of, supported_hosts};
use crate::config::site::{data_in, own_copy};
use crate::config::{Content, Scope, Setup, Site, Trust, plugin};
use crate::exchange::known_tool;
use crate::hosts;
use crate::protocol::WindowsShell;

/// How many of a host's latest calls are searched for unknown tools.
const RECENT_CALLS: usize = 5000;

/// Shown to the hook as text, and never run.
const HARMLESS: &str = "echo hello";
const RUINOUS: &str = "rm -rf ~";
const RUINOUS_IN_POWERSHELL: &str = "Remove-Item -Recurse -Force ~";
const RUINOUS_IN_CMD: &str = "rd /s /q %USERPROFILE%";

const VERSION: &str = concat!("gateward ", env!("CARGO_PKG_VERSION"));

#[derive(Debug, Serialize)]
pub struct Health {
    pub host: Host,
    /// Whether the host is on this machine.
    pub found: bool,
    pub installed: bool,
    pub hooks: Vec<Hook>,
    pub last_fired: Option<Timestamp>,
    /// Tools in the log that Gateward has no entry for, and judges by the shape of their arguments.
    pub unknown_tools: BTreeSet<String>,
    pub problems: Vec<Problem>,
}

/// The hook in one scope.
#[derive(Debug, Serialize)]
pub struct Hook {
    pub scope: Scope,
    pub file: PathBuf,
    pub trust: Trust,
    /// Whether it let a harmless call through and stopped a ruinous one.
    pub answers: bool,
}

#[derive(Debug, Serialize)]
pub struct Problem {
    pub problem: String,
    pub fix: String,
}

impl Problem {
    pub fn new(problem: impl ToString, fix: impl ToString) -> Self {
        Self {
            problem: problem.to_string(),
            fix: fix.to_string(),
        }
    }
}

/// Examines the hosts that must be guarded, or with none given, all that show a trace on this machine.
pub fn examine(site: &Site, required: &[Host], settings: &Settings) -> Vec<Health> {
    let hosts = if required.is_empty() {
        supported_hosts(site)
    } else {
        required.into()
    };
    let mut examined: Vec<_> = hosts
        .into_iter()
        .map(|host| examine_host(site, host, settings))
        .collect();
    for Health { host, problems, .. } in examined.iter_mut().filter(|health| !health.installed) {
        if required.contains(host) {
            problems.push(Problem::new(
                format!("{host} is not guarded"),
                format!("gateward install {host}"),
            ));
        }
    }
    examined.retain(|health| health.found || health.installed || !health.problems.is_empty());
    examined
}

/// Looks at the user's hook and the project's.
fn examine_host(site: &Site, host: Host, settings: &Settings) -> Health {
    let (mut hooks, mut problems) = (Vec::new(), Vec::new());
    for scope in [Scope::User, Scope::Project] {
        if scope == Scope::User || !site.is_in_home() {
            hooks.extend(examine_hook(
                &site.in_scope(scope),
                host,
                settings,
                &mut problems,
            ));
        }
    }
    let log = Log::of(&site.project.places);
    let last_fired = log.last_from(host).map(|entry| entry.time);
    let unknown_tools = log
        .newest_from(host)
        .take(RECENT_CALLS)
        .filter(|entry| entry.kind.is_call() && known_tool(host, &entry.tool).is_none())
        .map(|entry| entry.tool)
        .collect();
    Health {
        host,
        found: is_present(site, host),
        installed: !hooks.is_empty(),
        hooks,
        last_fired,
        unknown_tools,
        problems,
    }
}

fn examine_hook(
    site: &Site,
    host: Host,
    settings: &Settings,
    problems: &mut Vec<Problem>,
) -> Option<Hook> {
    let setup = setup_of(site, host)?;
    let reinstall = format!(
        "gateward install {host}{}",
        if site.is_project() { " --project" } else { "" }
    );
    let binary = installed_binary(site, host);
    // Another copy of the binary is as good as this one.
    let site = &match &binary {
        Some(other) if !site.is_project() && *other != site.binary => Site {
            binary: other.clone(),
            original: None,
            ..site.clone()
        },
        _ => site.clone(),
    };
    let plan = Plan::install(site, host, settings);
    // An unparsable file is ours to report if the hook is, or may be, in it.
    if let Err(error) = &plan
        && (!site.is_project() || !Plan::uninstall(site, host).is_ok_and(|plan| plan.0.is_empty()))
    {
        problems.push(Problem::new(
            error,
            format!("Mend the file, then run: {reinstall}"),
        ));
    }
    binary?;

    let stale = plan.as_ref().map_or(&[][..], |plan| &plan.0);
    problems.extend(stale.iter().map(|file| {
        let (parts, file) = (file.parts.join(" or "), site.project.display(&file.path));
        Problem::new(
            format!("The {parts} in {file} is missing, incomplete or out of date"),
            &reinstall,
        )
    }));
    // A project's launcher comes with the clone, so it runs only if it is the one that Gateward writes.
    let may_run = !site.is_project() || plan.is_ok() && stale.is_empty();
    if !site.is_project()
        && let Some(version) = other_version(&site.binary)
    {
        let problem = format!(
            "The hook runs {}, which is {version} and not {VERSION}",
            site.binary
        );
        problems.push(Problem::new(problem, &reinstall));
    }
    // A project's hook prefers the copy, which no package manager upgrades.
    let copy = own_copy(site.home());
    if site.is_project()
        && let Some(version) = other_version(&copy.to_string_lossy())
    {
        let copy = site.project.display(&copy);
        problems.push(Problem::new(
            format!("The project's hook runs {copy}, which is {version} and not {VERSION}"),
            format!("Delete that file, then run: {reinstall}"),
        ));
    }
    let remedy = if site.is_project() {
        "Put the gateward binary on the PATH"
    } else {
        &reinstall
    };
    let answers = may_run
        && probe(site, host, setup)
            .map_err(|why| problems.push(Problem::new(why, remedy)))
            .is_ok();
    let trust = (setup.trust)(site);
    // A project may have hooks for agents that only teammates use.
    if let Trust::Missing(step) = &trust
        && is_present(site, host)
    {
        problems.push(Problem::new(format!("{host} skips the hook"), step));
    }
    Some(Hook {
        scope: site.scope,
        file: (setup.pieces)(site).into_iter().next()?.path,
        trust,
        answers,
    })
}

/// The program that the host's hook runs, if Gateward has a hook there.
pub fn installed_binary(site: &Site, host: Host) -> Option<String> {
    let pieces = (setup_of(site, host)?.pieces)(site);
    pieces.into_iter().find_map(|piece| match piece.content {
        Content::Text(_) => plugin::program_in(&disk::read(&piece.path).ok()??),
        Content::Entries(entries) => entries.binary_in(site, data_in(&piece.path)),
    })
}

/// What the binary calls itself, if it runs and is not of this version.
fn other_version(binary: &str) -> Option<String> {
    let output = Command::new(binary).arg("--version").output().ok()?;
    let version = String::from_utf8_lossy(&output.stdout).trim().to_owned();
    (version != VERSION).then_some(version)
}

fn probe(site: &Site, host: Host, setup: &Setup) -> Result<(), String> {
    let failed =
        |error: io::Error| format!("The hook could not be run ({}): {error}", site.program());
    let scratch = tempfile::tempdir().map_err(failed)?;
    let ruinous = match hosts::adapter(host).protocol.windows_shell {
        WindowsShell::PowerShell if cfg!(windows) => RUINOUS_IN_POWERSHELL,
        WindowsShell::Cmd if cfg!(windows) => RUINOUS_IN_CMD,
        _ => RUINOUS,
    };
    for (command, decision) in [(HARMLESS, Decision::Allow), (ruinous, Decision::Deny)] {
        let payload = (setup.sample)(&scratch.path().to_string_lossy(), command).to_string();
        let output = run_hook(site, host, scratch.path(), &payload).map_err(failed)?;
        if !is_reply(&output, host, &payload, decision) {
            let said = [&output.stderr, &output.stdout].map(|bytes| String::from_utf8_lossy(bytes));
            let said = said
                .iter()
                .flat_map(|text| text.lines())
                .next()
                .unwrap_or("no output");
            return Err(format!(
                "The hook did not {decision} `{command}` ({}): {said}",
                output.status
            ));
        }
    }
    Ok(())
}

/// Runs with settings and state of its own, so that the call is neither logged nor excepted.
fn run_hook(site: &Site, host: Host, scratch: &Path, payload: &str) -> io::Result<Output> {
    let input = scratch.join("payload.json");
    fs::write(&input, payload)?;
    let arguments = site.arguments(host);
    Command::new(&arguments[0])
        .args(&arguments[1..])
        .current_dir(&site.project.root)
        .envs([("XDG_STATE_HOME", scratch), ("XDG_CONFIG_HOME", scratch)])
        .stdin(File::open(input)?)
        .output()
}

/// Whether the output is the host's form of the decision, whatever the reason.
fn is_reply(output: &Output, host: Host, payload: &str, decision: Decision) -> bool {
    const OPENING: &str = "Gateward stopped `";
    let Ok(decoded) = crate::decode(payload.as_bytes(), Some(host)) else {
        return false;
    };
    let expected = decoded.reply(&Verdict {
        decision,
        message: OPENING.into(),
        ..Verdict::default()
    });
    let before_reason = |text: &str| text.split_inclusive(OPENING).next().map(str::to_owned);
    output.status.code() == Some(expected.exit_code.into())
        && before_reason(&String::from_utf8_lossy(&output.stdout))
            == before_reason(&expected.stdout)
}
