//! A project's first `gateward.toml`.

use std::collections::BTreeMap;
use std::io;

use serde::Serialize;

use super::xray::{self, Import, Setting};
use super::{create, read};
use gateward_observe::Project;
use gateward_settings::{PROJECT_FILE, claude};

const HEADER: &str = "# Gateward's settings for this project. Every key is optional. `gateward rules` lists the rules.\n";

/// The tables in their order, each with a comment and with examples for the keys that aren't set.
const TABLES: &[(&str, &str, &[&str])] = &[
    (
        "rules",
        "A rule's level is off, note, ask or deny.",
        &[
            r#"codex-69 = "note""#,
            r#"destructive-shell = { except_paths = ["scratch/"] }"#,
        ],
    ),
    (
        "presets",
        "The usual team rules. `gateward rules --draft` has your agent write others from AGENTS.md or CLAUDE.md.",
        &[
            r#"protected_branches = ["main"]"#,
            r#"package_manager = "pnpm""#,
            r#"tests_before_commit = "pnpm test""#,
            r#"generated_files = ["src/generated/"]"#,
            r#"applied_migrations = ["db/migrations/"]"#,
        ],
    ),
    (
        "delegation",
        "frontier only advises, guided makes subagents follow a plan, and strict also turns every ask into a deny.",
        &[r#"temperament = "guided""#, "synthesis = true"],
    ),
    ("delegation.hosts", "The temperament of single hosts.", &[]),
    (
        "vote",
        "A local vote goes without Dynamo, the external judge. An address counts after `gateward trust`.",
        &[r#"dynamo_url = "https://dynamo.example.com""#],
    ),
    (
        "vote.inference_governance",
        "Whether `gateward inference:run` goes through the reviewers and Dynamo.",
        &[],
    ),
];

#[derive(Debug, Serialize)]
pub struct Started {
    pub file: &'static str,
    /// Present if the project has 0xray's settings.
    pub imported: Option<Import>,
    /// What became of Claude Code's `permissions.deny` and `permissions.ask`.
    pub permissions: claude::Import,
}

/// Writes the file, unless there is one. Without an address for Dynamo, the vote is local.
pub fn write(project: &Project, dynamo_url: Option<&str>) -> io::Result<Started> {
    let found = project
        .root
        .join(xray::FILE)
        .exists()
        .then(|| xray::import(project))
        .transpose();
    let (imported, settings) = found.map_err(io::Error::other)?.unzip();
    let mut settings: Vec<Setting> = settings.unwrap_or_default();
    if let Some(url) = dynamo_url {
        settings.retain(|(_, key, _)| key != "local");
        settings.push(("vote", "dynamo_url".into(), url.into()));
    }
    if settings.iter().all(|(_, key, _)| key != "dynamo_url") {
        settings.push(("vote", "local".into(), true.into()));
    }
    let mut permissions = claude::Import::default();
    for file in claude::FILES {
        if project.root.join(file).exists() {
            read(project, file, |json| permissions.add(json)).map_err(io::Error::other)?;
        }
    }
    let text = render(&settings) + &permissions.to_toml().map_err(io::Error::other)?;
    create(project, PROJECT_FILE, &text)?;
    Ok(Started {
        file: PROJECT_FILE,
        imported,
        permissions,
    })
}

fn render(settings: &[Setting]) -> String {
    let mut text = HEADER.to_owned();
    for (name, comment, examples) in TABLES {
        let own = settings.iter().filter(|(table, ..)| table == name);
        let values: BTreeMap<&str, _> = own.map(|(_, key, value)| (key.as_str(), value)).collect();
        if values.is_empty() && examples.is_empty() {
            continue;
        }
        text += &format!("\n[{name}]\n# {comment}\n");
        text.extend(
            values
                .iter()
                .map(|(key, value)| format!("{key} = {value}\n")),
        );
        let is_unset =
            |example: &&&str| !values.contains_key(example.split(' ').next().unwrap_or_default());
        text.extend(
            examples
                .iter()
                .filter(is_unset)
                .map(|example| format!("# {example}\n")),
        );
    }
    text
}
