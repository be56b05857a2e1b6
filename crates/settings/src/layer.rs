//! One settings file: reading it, and turning its text into settings.

use std::fs::OpenOptions;
use std::io::{self, Read};
use std::path::PathBuf;

use gateward_observe::{is_absent, os};
use serde::{Deserialize, Serialize};
use strum::Display;
use toml::Spanned;
use toml::de::{DeTable, DeValue, Deserializer};

use super::{Settings, SettingsError};

const MAX_FILE_BYTES: usize = 1 << 20;

/// Where a setting comes from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Origin {
    #[default]
    Default,
    User,
    Project,
    /// Team rules that are on trial.
    Draft,
    Policy,
}

pub(super) struct Layer {
    pub origin: Origin,
    pub file: PathBuf,
    pub text: String,
}

impl Layer {
    /// None if there is no such file. A clone can make it a link to a pipe or to an endless device.
    pub fn read(origin: Origin, file: PathBuf) -> Result<Option<Self>, SettingsError> {
        let read = || {
            let opened = os::without_blocking(OpenOptions::new().read(true)).open(&file)?;
            let mut bytes = Vec::with_capacity(1024);
            let mut limited = opened.take(MAX_FILE_BYTES as u64 + 1);
            if limited.read_to_end(&mut bytes)? > MAX_FILE_BYTES {
                return Err(io::Error::other("it is over the limit of 1 MiB"));
            }
            String::from_utf8(bytes).map_err(|_| io::Error::other("it isn't UTF-8 text"))
        };
        match read() {
            Ok(text) => Ok(Some(Self { origin, file, text })),
            Err(error) if is_absent(&error) => Ok(None),
            Err(cause) => Err(SettingsError::Unreadable { file, cause }),
        }
    }

    pub fn table(&self) -> Result<Spanned<DeTable<'_>>, SettingsError> {
        let table = DeTable::parse(&self.text)
            .map_err(|error| SettingsError::from_toml(&self.file, &self.text, &error))?;
        // This comes first, since a newer version's keys are errors to this one.
        if let Some(wanted) = table.get_ref().get("min_version") {
            self.check_version(wanted)?;
        }
        Ok(table)
    }

    /// What this file says, with no other.
    pub fn alone(&self) -> Result<Settings, SettingsError> {
        self.settings(self.table()?)
    }

    /// `table` is this file's, and may hold values of other files that have loaded.
    pub fn settings(&self, table: Spanned<DeTable>) -> Result<Settings, SettingsError> {
        let start_of = |key| table.get_ref().get(key).map(|value| value.span().start);
        let rules_start = start_of("rules").unwrap_or_default();
        let team_rules = table.get_ref().get("team_rules");
        let starts: Vec<usize> = team_rules
            .and_then(|rules| rules.get_ref().as_array())
            .into_iter()
            .flatten()
            .map(|rule| rule.span().start)
            .collect();
        let mut settings = Settings::deserialize(Deserializer::from(table))
            .map_err(|error| SettingsError::from_toml(&self.file, &self.text, &error))?;
        for (rule, start) in settings.team_rules.iter().zip(starts) {
            if let Some(flaw) = rule.flaw() {
                return Err(self.invalid(start, format!("the team rule {:?} {flaw}", rule.name)));
            }
        }
        for (&id, rule) in &settings.rules {
            if let Some(flaw) = rule.flaw(id) {
                return Err(self.invalid(rules_start, format!("rules.{id} {flaw}")));
            }
        }
        let presets = std::mem::take(&mut settings.presets).into_rules();
        settings.team_rules.splice(..0, presets);
        for rule in &mut settings.team_rules {
            rule.origin = self.origin;
        }
        Ok(settings)
    }

    fn check_version(&self, wanted: &Spanned<DeValue>) -> Result<(), SettingsError> {
        let text = wanted.get_ref().as_str().unwrap_or_default();
        let Some(needed) = version(text) else {
            let problem = "min_version must be a version in quotes, such as \"0.2.0\"";
            return Err(self.invalid(wanted.span().start, problem.into()));
        };
        if Some(needed) > version(env!("CARGO_PKG_VERSION")) {
            return Err(SettingsError::TooOld {
                file: self.file.clone(),
                needed: text.into(),
            });
        }
        Ok(())
    }

    fn invalid(&self, offset: usize, problem: String) -> SettingsError {
        SettingsError::at(&self.file, &self.text, offset, problem)
    }
}

/// The numbers of `1`, `1.2`, `v1.2.3` or `1.2.3-beta`.
fn version(text: &str) -> Option<[u64; 3]> {
    let release = text
        .trim()
        .trim_start_matches('v')
        .split(['-', '+'])
        .next()?;
    let mut numbers = [0; 3];
    for (index, number) in release.split('.').enumerate() {
        *numbers.get_mut(index)? = number.parse().ok()?;
    }
    Some(numbers)
}
