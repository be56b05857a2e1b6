//! Drafts cards from how a workspace is laid out.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use gateward_model::team::Card;
use serde_json::Value;

use super::cards::tidy;
use super::read;
use gateward_observe::Project;

/// The files that list a workspace's members, and where.
const WORKSPACES: &[(&str, &str)] = &[
    ("Cargo.toml", "/workspace/members"),
    ("package.json", "/workspaces"),
    ("package.json", "/workspaces/packages"),
    ("pnpm-workspace.yaml", "/packages"),
    ("pyproject.toml", "/tool/uv/workspace/members"),
];
/// The files that describe a package, and where.
const DESCRIPTIONS: &[(&str, &str)] = &[
    ("Cargo.toml", "/package/description"),
    ("package.json", "/description"),
    ("pyproject.toml", "/project/description"),
    ("pyproject.toml", "/tool/poetry/description"),
];
const MANIFESTS: &[&str] = &[
    "Cargo.toml",
    "package.json",
    "pyproject.toml",
    "setup.py",
    "go.mod",
    "__init__.py",
];
/// Go's folders of packages.
const GO_FOLDERS: &[&str] = &["cmd", "internal", "pkg"];
const ENTRY_POINTS: &str = "lib.rs main.rs mod.rs index.ts index.tsx index.js main.ts app.ts __init__.py __main__.py main.py \
    main.go doc.go README.md";
const NOT_SOURCE: &[&str] = &[
    "__pycache__",
    "build",
    "coverage",
    "dist",
    "node_modules",
    "out",
    "target",
    "vendor",
    "venv",
];

/// One card for each member of the workspace, and one for each top folder that holds none.
pub fn draft(project: &Project) -> Vec<Card> {
    let mut areas = members(project);
    for top in folders(project, "") {
        if areas.iter().any(|area| Path::new(area).starts_with(&top)) {
            continue;
        }
        let inside = folders(project, &top);
        let is_package = |folder: &str| {
            MANIFESTS
                .iter()
                .any(|file| project.root.join(folder).join(file).exists())
        };
        let holds_packages = !inside.is_empty()
            && !is_package(&top)
            && inside.iter().all(|folder| is_package(folder));
        let is_go = !inside.is_empty()
            && GO_FOLDERS.contains(&top.as_str())
            && project.root.join("go.mod").exists();
        areas.extend(if holds_packages || is_go {
            inside
        } else {
            vec![top]
        });
    }
    let last = |area: &str| area.rsplit('/').next().unwrap_or(area).to_lowercase();
    let card = |area: &String| {
        let is_unique = areas
            .iter()
            .filter(|other| last(other) == last(area))
            .count()
            == 1;
        let name = if is_unique { last(area) } else { area.clone() };
        Card {
            name,
            purpose: purpose(project, area),
            paths: vec![area.clone()],
            entry_points: entry_points(project, area),
        }
    };
    areas.iter().map(card).collect()
}

fn members(project: &Project) -> BTreeSet<String> {
    let listed = WORKSPACES.iter().filter_map(|(file, at)| {
        serde_json::from_value::<Vec<String>>(field(project, file, at)?).ok()
    });
    let mut globs: Vec<String> = listed.flatten().collect();
    let go_work = gateward_observe::read_text(&project.root.join("go.work")).unwrap_or_default();
    globs.extend(
        go_work
            .split_whitespace()
            .filter(|word| word.starts_with("./"))
            .map(String::from),
    );
    let expand = |glob: &String| {
        tidy(&glob.replace("**", "*"))
            .split('/')
            .fold(vec![String::new()], |found, step| {
                let inside = found.iter().flat_map(|folder| folders(project, folder));
                inside
                    .filter(|folder| {
                        fast_glob::glob_match(step, folder.rsplit('/').next().unwrap_or(folder))
                    })
                    .collect()
            })
    };
    globs
        .iter()
        .filter(|glob| !glob.starts_with('!'))
        .flat_map(expand)
        .collect()
}

/// The folders of source directly in `folder`, from the root.
fn folders(project: &Project, folder: &str) -> Vec<String> {
    let entries = fs::read_dir(project.root.join(folder))
        .into_iter()
        .flatten()
        .flatten();
    let names = entries
        .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()))
        .filter_map(|entry| entry.file_name().into_string().ok());
    let is_source = |name: &String| {
        !name.starts_with(['.', '-'])
            && !name.contains(['*', '?', '{'])
            && !name.ends_with(".egg-info")
            && !NOT_SOURCE.contains(&name.as_str())
    };
    names
        .filter(is_source)
        .map(|name| tidy(&format!("{folder}/{name}")))
        .collect()
}

fn field(project: &Project, file: &str, at: &str) -> Option<Value> {
    let parse = |text: &str| match Path::new(file)
        .extension()
        .and_then(|extension| extension.to_str())
    {
        Some("toml") => toml::from_str::<Value>(text).map_err(|error| error.to_string()),
        Some("yaml") => yaml_serde::from_str(text).map_err(|error| error.to_string()),
        _ => serde_json::from_str(text).map_err(|error| error.to_string()),
    };
    read(project, file, parse).ok()?.pointer(at).cloned()
}

/// From the package's manifest, or else the first line of prose in its README.
fn purpose(project: &Project, area: &str) -> String {
    let described = DESCRIPTIONS.iter().find_map(|(file, at)| {
        Some(
            field(project, &format!("{area}/{file}"), at)?
                .as_str()?
                .to_owned(),
        )
    });
    let introduced = || {
        let readme = gateward_observe::read_text(&project.root.join(area).join("README.md"))?;
        readme
            .lines()
            .find(|line| line.starts_with(char::is_alphabetic))
            .map(String::from)
    };
    described.or_else(introduced).unwrap_or_default()
}

fn entry_points(project: &Project, area: &str) -> Vec<String> {
    let candidates = ENTRY_POINTS
        .split(' ')
        .flat_map(|file| [format!("{area}/src/{file}"), format!("{area}/{file}")]);
    candidates
        .filter(|file| project.root.join(file).is_file())
        .take(3)
        .collect()
}
