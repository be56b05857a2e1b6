//! Lays the settings files over each other: the user's, the project's, and the policy.

use std::env;
use std::io;
use std::path::Path;

use gateward_model::{Host, RuleId};
use gateward_observe::{Project, os};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::layer::Layer;
use super::{Origin, RuleSettings, Settings, SettingsError, trust};

/// In Gateward's config folder.
pub const USER_FILE: &str = "config.toml";
/// At a project's root.
pub const PROJECT_FILE: &str = "gateward.toml";
/// In the system's settings folder.
pub const POLICY_FILE: &str = "policy.toml";
/// Names a file whose team rules and presets are added, so that they can be tried before they are accepted.
pub const DRAFT_VARIABLE: &str = "GATEWARD_DRAFT";

/// These add up or merge by rules of their own. All other tables merge key by key.
const MERGED_APART: [&str; 3] = ["rules", "team_rules", "presets"];

/// The settings files that exist.
pub struct Layers {
    user: Option<Layer>,
    pub(super) project: Option<Layer>,
    draft: Option<Layer>,
    policy: Option<Layer>,
}

impl Settings {
    pub fn load(project: &Project) -> Result<Self, SettingsError> {
        Layers::read(project)?.settings(project)
    }

    /// The settings of one fully trusted file. `file` is only for errors.
    pub fn parse(text: &str, file: &Path) -> Result<Self, SettingsError> {
        let layer = Layer {
            origin: Origin::Project,
            file: file.into(),
            text: text.into(),
        };
        layer.alone()
    }
}

impl Layers {
    pub fn read(project: &Project) -> Result<Self, SettingsError> {
        Self::read_with_policy(project, &os::policy_folder().join(POLICY_FILE))
    }

    pub(super) fn read_with_policy(
        project: &Project,
        policy: &Path,
    ) -> Result<Self, SettingsError> {
        let draft = |file: std::ffi::OsString| {
            Layer::read(Origin::Draft, file.clone().into())?.ok_or_else(|| {
                SettingsError::Unreadable {
                    file: file.into(),
                    cause: io::Error::other(format!("{DRAFT_VARIABLE} names no file")),
                }
            })
        };
        Ok(Self {
            user: Layer::read(Origin::User, project.places.config.join(USER_FILE))?,
            project: Layer::read(Origin::Project, project.root.join(PROJECT_FILE))?,
            draft: env::var_os(DRAFT_VARIABLE).map(draft).transpose()?,
            policy: Layer::read(Origin::Policy, policy.into())?,
        })
    }

    /// The settings in force.
    pub fn settings(&self, project: &Project) -> Result<Settings, SettingsError> {
        let mut settings = self.baseline()?;
        if let Some(file) = &self.project {
            let wanted = self.merged_over(file, &settings)?;
            let restricted = trust::restricted(wanted.clone(), &settings);
            // Most files loosen nothing, and then the record of trust isn't read.
            let is_in_force = restricted.untrusted.is_empty()
                || trust::covers(project, self, &wanted, &restricted.untrusted);
            settings = if is_in_force { wanted } else { restricted };
        }
        if let Some(draft) = &self.draft {
            settings.team_rules.extend(draft.alone()?.team_rules);
        }
        Ok(settings)
    }

    /// Which file gives a rule the level that it has in `settings`.
    pub fn origin(&self, settings: &Settings, rule: RuleId, host: Host) -> Origin {
        let level_in = |settings: &Settings| settings.rules.get(&rule)?.level_on(host);
        let Some(level) = settings.level(rule, host) else {
            return Origin::Default;
        };
        let gives_it =
            |layer: &&Layer| layer.alone().is_ok_and(|own| level_in(&own) == Some(level));
        let from_the_top = [&self.policy, &self.project, &self.user];
        let layer = from_the_top.into_iter().flatten().find(gives_it);
        layer.map_or(Origin::Default, |layer| layer.origin)
    }

    /// The settings without the project's file.
    pub(super) fn baseline(&self) -> Result<Settings, SettingsError> {
        let policy = self.policy.as_ref().map(Layer::alone).transpose()?;
        Ok(match (&self.user, policy) {
            (None, policy) => policy.unwrap_or_default(),
            (Some(user), None) => user.alone()?,
            (Some(user), Some(policy)) => {
                let mut settings = user.settings(self.under_policy(user.table()?)?)?;
                settings.team_rules.splice(..0, policy.team_rules);
                impose(&mut settings, policy.rules);
                settings
            }
        })
    }

    /// Tables merge by key and other values replace, but exceptions and team rules add up.
    pub(super) fn merged_over(
        &self,
        project: &Layer,
        baseline: &Settings,
    ) -> Result<Settings, SettingsError> {
        let mut table = project.table()?;
        if let Some(user) = &self.user {
            fill(table.get_mut(), plain_tables(user)?);
        }
        let mut settings = project.settings(self.under_policy(table)?)?;
        for (id, own) in std::mem::replace(&mut settings.rules, baseline.rules.clone()) {
            settings.rules.entry(id).or_default().overlay(own);
        }
        let inherited = baseline.team_rules.iter().cloned();
        settings.team_rules.splice(..0, inherited);
        if let Some(policy) = &self.policy {
            impose(&mut settings, policy.alone()?.rules);
        }
        Ok(settings)
    }

    /// `table` with the policy's values in place of its own.
    fn under_policy<'a>(
        &'a self,
        table: Spanned<DeTable<'a>>,
    ) -> Result<Spanned<DeTable<'a>>, SettingsError> {
        let Some(policy) = &self.policy else {
            return Ok(table);
        };
        let (span, mut table) = (table.span(), table.into_inner());
        let mut imposed = plain_tables(policy)?;
        // One host's temperament would win over the one that the policy sets for all.
        let delegation = imposed.get("delegation");
        if delegation.is_some_and(|table| table.get_ref().get("temperament").is_some())
            && let Some(DeValue::Table(own)) = table.get_mut("delegation").map(Spanned::get_mut)
        {
            own.remove("hosts");
        }
        fill(&mut imposed, table);
        Ok(Spanned::new(span, imposed))
    }
}

fn plain_tables(layer: &Layer) -> Result<DeTable<'_>, SettingsError> {
    let mut table = layer.table()?.into_inner();
    for key in MERGED_APART {
        table.remove(key);
    }
    Ok(table)
}

/// A rule that the policy gives a level is as the policy has it, since a level for one host or an exception would
/// undo that. What the policy says of other rules is added.
fn impose(settings: &mut Settings, policy: impl IntoIterator<Item = (RuleId, RuleSettings)>) {
    for (id, imposed) in policy {
        let rule = settings.rules.entry(id).or_default();
        if imposed.level.is_some() {
            *rule = imposed;
        } else {
            if !imposed.hosts.is_empty() {
                rule.except_paths.clear();
                rule.except_commands.clear();
            }
            rule.overlay(imposed);
        }
    }
}

/// Adds to `table` the keys of `defaults` that it lacks, at any depth.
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
