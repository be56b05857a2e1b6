//! The user's trust in a project's file. It is bound to the file's place and to what the file loosens, so a comment
//! or a stricter rule leaves it standing.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use gateward_observe::state::{Stored, path_hash};
use gateward_observe::{Project, os, read_text};
use serde::{Deserialize, Serialize};

use super::layer::Layer;
use super::{Layers, Level, PROJECT_FILE, Settings, guards_the_machine};

/// The trusted text of each project, by the hash of its root.
#[derive(Default, Serialize, Deserialize)]
struct Trusted(BTreeMap<String, String>);

impl Stored for Trusted {
    const FILE: &'static str = "trust.v1.json";
}

/// What was waiting for trust.
#[derive(Debug, Default, Serialize)]
pub struct Unlocked {
    pub tables: Vec<String>,
    /// What the project's file sets in those tables, each as `key = value`.
    pub settings: Vec<String>,
}

/// Trusts the project's file as it is now.
pub fn grant(project: &Project) -> io::Result<Unlocked> {
    let layers = Layers::read(project).map_err(io::Error::other)?;
    let Some(Layer { text, .. }) = &layers.project else {
        let file = project.root.join(PROJECT_FILE);
        return Err(io::Error::other(format!(
            "there is no {} to trust",
            file.display()
        )));
    };
    let tables = layers
        .settings(project)
        .map_err(io::Error::other)?
        .untrusted;
    let whole = toml::Value::Table(text.parse().map_err(io::Error::other)?);
    let mut settings = Vec::new();
    for table in &tables {
        if let Some(value) = table.split('.').try_fold(&whole, toml::Value::get) {
            list_keys(table, value, &mut settings);
        }
    }
    project
        .user_state()
        .document::<Trusted>()
        .update(|trusted| trusted.0.insert(path_hash(&project.root), text.clone()))?;
    Ok(Unlocked { tables, settings })
}

fn list_keys(key: &str, value: &toml::Value, lines: &mut Vec<String>) {
    match value.as_table() {
        Some(table) => {
            for (inner, value) in table {
                list_keys(&format!("{key}.{inner}"), value, lines);
            }
        }
        None => lines.push(format!("{key} = {value}")),
    }
}

pub fn revoke(project: &Project) -> io::Result<()> {
    project
        .user_state()
        .document::<Trusted>()
        .update(|trusted| drop(trusted.0.remove(&path_hash(&project.root))))
}

/// `settings` without what is looser than `baseline`, with the tables that this changes in `untrusted`.
pub(super) fn restricted(mut settings: Settings, baseline: &Settings) -> Settings {
    let wanted = settings.clone();
    let unset = Default::default();
    for (&id, rule) in &mut settings.rules {
        // A rule with no level may deny, so only `deny` is surely no looser.
        let floor = if guards_the_machine(id) {
            Level::Deny
        } else {
            Level::Off
        };
        rule.restrict_to(baseline.rules.get(&id).unwrap_or(&unset), floor);
        if wanted.rules.get(&id) != Some(rule) {
            settings.untrusted.push(format!("rules.{id}"));
        }
    }
    settings.delegation.restrict_to(&baseline.delegation);
    settings.vote.restrict_to(&baseline.vote);
    settings.log.clone_from(&baseline.log);
    settings.store.restrict_to(&baseline.store);
    for (table, is_changed) in [
        ("delegation", settings.delegation != wanted.delegation),
        ("vote", settings.vote != wanted.vote),
        ("log", settings.log != wanted.log),
        ("store", settings.store != wanted.store),
    ] {
        if is_changed {
            settings.untrusted.push(table.into());
        }
    }
    settings
}

/// Whether the user has trusted a file that is at least as loose as `wanted` in the `waiting` tables.
pub(super) fn covers(
    project: &Project,
    layers: &Layers,
    wanted: &Settings,
    waiting: &[String],
) -> bool {
    let Some(current) = &layers.project else {
        return false;
    };
    let trusted = project.user_state().document::<Trusted>().read();
    let is_as_loose = |text: &String| {
        let earlier = Layer {
            origin: current.origin,
            file: current.file.clone(),
            text: text.clone(),
        };
        let earlier = layers
            .baseline()
            .and_then(|baseline| layers.merged_over(&earlier, &baseline));
        earlier.is_ok_and(|earlier| {
            let looser = restricted(wanted.clone(), &earlier).untrusted;
            !waiting.iter().any(|table| looser.contains(table))
        })
    };
    let is_trusted_at = |root: &Path| {
        let text = trusted.0.get(&path_hash(root));
        text.is_some_and(|text| *text == current.text || is_as_loose(text))
    };
    is_trusted_at(&project.root)
        || main_work_tree(&project.root).is_some_and(|main| is_trusted_at(&main))
}

/// The checkout that `root` is a linked worktree of, if that checkout agrees.
fn main_work_tree(root: &Path) -> Option<PathBuf> {
    let link = root.join(".git");
    let private =
        os::canonicalize(&root.join(read_text(&link)?.strip_prefix("gitdir:")?.trim())).ok()?;
    let back = os::canonicalize(&private.join(read_text(&private.join("gitdir"))?.trim())).ok()?;
    (back == link && private.parent()?.ends_with(".git/worktrees"))
        .then(|| private.ancestors().nth(3))?
        .map(Path::to_owned)
}
