//! Reads the two files and lays one over the other.

use std::fs::OpenOptions;
use std::io::{self, Read};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, DeValue, Deserializer};

use super::{RuleSettings, Settings, SettingsError, guards_the_machine, trust};
use gateward_observe::Project;
use gateward_observe::is_absent;

/// In Gateward's config folder.
pub const USER_FILE: &str = "config.toml";
/// At a project's root.
pub const PROJECT_FILE: &str = "gateward.toml";
const MAX_FILE_BYTES: usize = 1 << 20;

impl Settings {
    pub fn load(project: &Project) -> Result<Self, SettingsError> {
        let (user_file, project_file) = (
            project.places.config.join(USER_FILE),
            project.root.join(PROJECT_FILE),
        );
        let user_text = read(&user_file)?.unwrap_or_default();
        let user = Layer {
            file: &user_file,
            text: &user_text,
        };
        let baseline = if user_text.is_empty() {
            Self::default()
        } else {
            user.settings(user.table()?)?
        };
        let Some(text) = read(&project_file)? else {
            return Ok(baseline);
        };
        let wanted = Layer {
            file: &project_file,
            text: &text,
        }
        .over(&user, &baseline)?;
        let restricted = wanted.clone().restricted_to(&baseline);
        // Most files loosen nothing, and then the record of trust isn't read.
        Ok(
            if restricted.untrusted.is_empty() || trust::is_trusted(project, &text) {
                wanted
            } else {
                restricted
            },
        )
    }

    /// The settings of one fully trusted file. `file` is only for errors.
    pub fn parse(text: &str, file: &Path) -> Result<Self, SettingsError> {
        let layer = Layer { file, text };
        layer.settings(layer.table()?)
    }

    fn restricted_to(mut self, baseline: &Self) -> Self {
        fn restrict<T: Clone + PartialEq>(
            table: &mut T,
            baseline: &T,
            to: impl Fn(&mut T, &T),
        ) -> bool {
            let before = table.clone();
            to(table, baseline);
            *table != before
        }
        let unset = RuleSettings::default();
        for (rule, settings) in self
            .rules
            .iter_mut()
            .filter(|(rule, _)| guards_the_machine(**rule))
        {
            if restrict(
                settings,
                baseline.rules.get(rule).unwrap_or(&unset),
                RuleSettings::restrict_to,
            ) {
                self.untrusted.push(format!("rules.{rule}"));
            }
        }
        let tables = [
            (
                "code",
                restrict(&mut self.code, &baseline.code, |table, to| {
                    table.restrict_to(to)
                }),
            ),
            (
                "delegation",
                restrict(&mut self.delegation, &baseline.delegation, |table, to| {
                    table.restrict_to(to)
                }),
            ),
            (
                "vote",
                restrict(&mut self.vote, &baseline.vote, |table, to| {
                    table.restrict_to(to)
                }),
            ),
            (
                "log",
                restrict(&mut self.log, &baseline.log, Clone::clone_from),
            ),
            (
                "store",
                restrict(&mut self.store, &baseline.store, |table, to| {
                    table.restrict_to(to)
                }),
            ),
        ];
        self.untrusted.extend(
            tables
                .iter()
                .filter(|(_, changed)| *changed)
                .map(|(name, _)| name.to_string()),
        );
        self
    }
}

struct Layer<'a> {
    file: &'a Path,
    text: &'a str,
}

impl<'a> Layer<'a> {
    fn table(&self) -> Result<Spanned<DeTable<'a>>, SettingsError> {
        DeTable::parse(self.text)
            .map_err(|error| SettingsError::from_toml(self.file, self.text, &error))
    }

    fn settings(&self, table: Spanned<DeTable<'a>>) -> Result<Settings, SettingsError> {
        let team_rules = table
            .get_ref()
            .get("team_rules")
            .and_then(|rules| rules.get_ref().as_array());
        let starts: Vec<usize> = team_rules
            .into_iter()
            .flatten()
            .map(|rule| rule.span().start)
            .collect();
        let settings = Settings::deserialize(Deserializer::from(table))
            .map_err(|error| SettingsError::from_toml(self.file, self.text, &error))?;
        match settings
            .team_rules
            .iter()
            .zip(starts)
            .find_map(|(rule, start)| Some((rule, rule.flaw()?, start)))
        {
            Some((rule, flaw, start)) => Err(SettingsError::at(
                self.file,
                self.text,
                start,
                format!("the team rule {:?} {flaw}", rule.name),
            )),
            None => Ok(settings),
        }
    }

    /// Tables merge by key and other values replace, but exceptions and team rules add up.
    fn over(&self, user: &Self, baseline: &Settings) -> Result<Settings, SettingsError> {
        let mut table = self.table()?;
        if !user.text.is_empty() {
            let mut defaults = user.table()?.into_inner();
            defaults.remove("rules");
            defaults.remove("team_rules");
            fill(table.get_mut(), defaults);
        }
        let mut settings = self.settings(table)?;
        for (rule, from_project) in std::mem::replace(&mut settings.rules, baseline.rules.clone()) {
            settings
                .rules
                .entry(rule)
                .or_default()
                .overlay(from_project);
        }
        settings
            .team_rules
            .splice(..0, baseline.team_rules.iter().cloned());
        Ok(settings)
    }
}

fn fill<'a>(table: &mut DeTable<'a>, defaults: DeTable<'a>) {
    for (key, default) in defaults {
        match table.get_mut(&key).map(Spanned::get_mut) {
            Some(DeValue::Table(inner)) => {
                if let DeValue::Table(defaults) = default.into_inner() {
                    fill(inner, defaults);
                }
            }
            Some(_) => {}
            None => drop(table.insert(key, default)),
        }
    }
}

/// The text of a file that may be absent. A clone can make it a link to a pipe or to an endless device.
pub(super) fn read(file: &Path) -> Result<Option<String>, SettingsError> {
    let read = || {
        let opened = OpenOptions::new()
            .read(true)
            .custom_flags(libc::O_NONBLOCK)
            .open(file)?;
        let mut bytes = Vec::with_capacity(1024);
        if opened
            .take(MAX_FILE_BYTES as u64 + 1)
            .read_to_end(&mut bytes)?
            > MAX_FILE_BYTES
        {
            return Err(io::Error::other("it is over the limit of 1 MiB"));
        }
        String::from_utf8(bytes).map_err(|_| io::Error::other("it isn't UTF-8 text"))
    };
    match read() {
        Ok(text) => Ok(Some(text)),
        Err(error) if is_absent(&error) => Ok(None),
        Err(cause) => Err(SettingsError::Unreadable {
            file: file.into(),
            cause,
        }),
    }
}
