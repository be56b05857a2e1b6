//! Carries the settings of 0xray's `features.json` over.

use serde::Serialize;
use serde_json::Value;
use toml::Table;

use super::{TeamFileError, read};
use gateward_observe::Project;
use gateward_settings::Settings;

pub const FILE: &str = ".xray/features.json";

/// Keys whose value means the same here, with the table and key that take it.
const SAME: &[(&str, &str, &str)] = &[
    ("suit_temperament.profile", "delegation", "temperament"),
    (
        "multi_agent_orchestration.phased_plan_threshold",
        "delegation",
        "phased_above",
    ),
    (
        "multi_agent_orchestration.plan_stale_hours",
        "delegation",
        "plan_stale_hours",
    ),
    ("synthesis.enabled", "delegation", "synthesis"),
    ("synthesis.every_n_gates", "delegation", "synthesis_every"),
    (
        "inference_governance.enabled",
        "vote.inference_governance",
        "enabled",
    ),
    ("inference_governance.endpoint_url", "vote", "dynamo_url"),
    (
        "inference_governance.request_timeout_ms",
        "vote",
        "dynamo_timeout_ms",
    ),
];
/// Switches, with the rules that go off with them.
const SWITCHES: &[(&str, &[&str])] = &[
    (
        "multi_agent_orchestration.enabled",
        &["spawn-plan", "pending-delegations"],
    ),
    (
        "multi_agent_orchestration.lead_dev_mode",
        &["spawn-plan", "pending-delegations"],
    ),
    (
        "multi_agent_orchestration.auto_chain_delegations",
        &["pending-delegations"],
    ),
    ("multi_agent_orchestration.no_new_surface", &["codex-69"]),
    ("memory_routing.enabled", &["repertoire"]),
    ("goggles.enabled", &["lens"]),
];

/// What became of each key.
#[derive(Debug, Default, Serialize)]
pub struct Import {
    pub carried: Vec<String>,
    pub left: Vec<Left>,
}

#[derive(Debug, Serialize)]
pub struct Left {
    pub key: String,
    pub why: String,
}

/// A value with the dotted name of its table, and its key.
pub type Setting = (&'static str, String, toml::Value);

pub fn import(project: &Project) -> Result<(Import, Vec<Setting>), TeamFileError> {
    let parse = |text: &str| {
        serde_json::from_str::<serde_json::Map<_, _>>(text).map_err(|error| error.to_string())
    };
    let features = Value::Object(read(project, FILE, parse)?);
    let (mut import, mut settings) = (Import::default(), Vec::new());
    for (key, value) in leaves(String::new(), &features) {
        match translate(&key, value, &features).and_then(valid) {
            Ok(translated) => {
                settings.extend(translated);
                import.carried.push(key);
            }
            Err(why) => import.left.push(Left { key, why }),
        }
    }
    Ok((import, settings))
}

/// Each value that is no object, with its dotted key.
fn leaves(key: String, value: &Value) -> Vec<(String, &Value)> {
    let Value::Object(fields) = value else {
        return vec![(key, value)];
    };
    let inner = |name| {
        if key.is_empty() {
            String::clone(name)
        } else {
            format!("{key}.{name}")
        }
    };
    fields
        .iter()
        .flat_map(|(name, value)| leaves(inner(name), value))
        .collect()
}

fn translate(key: &str, value: &Value, features: &Value) -> Result<Vec<Setting>, String> {
    let as_toml = || plain(key, value).ok_or_else(|| String::from("it has no value"));
    let as_switch = || {
        value
            .as_bool()
            .ok_or_else(|| format!("{value} is neither true nor false"))
    };
    if let Some(host) = key.strip_prefix("suit_temperament.host_defaults.") {
        if features
            .pointer("/suit_temperament/profile")
            .is_some_and(|profile| !is_auto(profile))
        {
            return Err("the profile overrides it".into());
        }
        return Ok(vec![("delegation.hosts", host.into(), as_toml()?)]);
    }
    if let Some((_, rules)) = SWITCHES.iter().find(|(switch, _)| *switch == key) {
        let off = if as_switch()? { &[] } else { *rules };
        return Ok(off
            .iter()
            .map(|&rule| ("rules", rule.into(), "off".into()))
            .collect());
    }
    let local =
        |is_local: bool| Vec::from_iter(is_local.then(|| ("vote", "local".into(), true.into())));
    match (key, SAME.iter().find(|(same, ..)| *same == key)) {
        ("suit_temperament.profile", _) if is_auto(value) => Ok(Vec::new()),

        ("inference_governance.local_mode", _) => Ok(local(as_switch()?)),
        ("inference_governance.require_external_dynamo", _) => Ok(local(!as_switch()?)),
        (_, Some(&(_, table, name))) => Ok(vec![(table, name.into(), as_toml()?)]),
        _ => Err("Gateward has no such setting".into()),
    }
}

fn is_auto(profile: &Value) -> bool {
    profile
        .as_str()
        .is_some_and(|name| name.trim().eq_ignore_ascii_case("auto"))
}

/// JavaScript takes `8.0` and `"8"` for 8, and TOML doesn't.
fn plain(key: &str, value: &Value) -> Option<toml::Value> {
    let text = value.as_str().map(str::trim);
    let number = value.as_f64().or_else(|| text?.parse().ok());
    match (number, text) {
        (Some(number), _) if number.fract() == 0.0 => Some((number as i64).into()),
        (_, Some("")) => None,
        (_, Some(name)) if key.starts_with("suit_temperament") => Some(name.to_lowercase().into()),
        (_, Some(text)) => Some(text.into()),
        _ => toml::Value::try_from(value).ok(),
    }
}

/// The new file must load, so each value is tried on its own.
fn valid(settings: Vec<Setting>) -> Result<Vec<Setting>, String> {
    for (table, key, value) in &settings {
        let nest = |inner: Table, name: &str| Table::from_iter([(name.into(), inner.into())]);
        let alone = table
            .rsplit('.')
            .fold(Table::from_iter([(key.clone(), value.clone())]), nest);
        alone
            .try_into::<Settings>()
            .map_err(|error| error.message().to_owned())?;
    }
    Ok(settings)
}
