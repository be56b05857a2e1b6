//! Drafts cards from how a workspace is laid out.

use std::collections::{BTreeSet, VecDeque};
use std::fs;
use std::path::Path;

use gateward_model::team::Card;
use serde_json::Value;
use walkdir::{DirEntry, WalkDir};

use super::cards::tidy;
use super::read;
use crate::brief;
use gateward_model::text::counted;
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
/// A folder with more files than this is split into cards. A package is one area up to a greater size.
const BIG_FOLDER: usize = 24;
const BIG_PACKAGE: usize = 200;
/// A folder with fewer stays a part of the one above it.
const SMALLEST_AREA: usize = 3;
const MAX_CARDS: usize = 60;
const MAX_DEPTH: usize = 8;
const MAX_PURPOSE_BYTES: usize = 120;
pub(crate) const NOT_SOURCE: &[&str] = &[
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

/// One card for each member of the workspace, and one for each top folder that holds none. A big one is split.
pub fn draft(project: &Project) -> Vec<Card> {
    let members = members(project);
    let mut areas = members.clone();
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
    let mut waiting: VecDeque<String> = areas.iter().cloned().collect();
    while let Some(area) = waiting.pop_front() {
        let limit = if members.contains(&area) {
            BIG_PACKAGE
        } else {
            BIG_FOLDER
        };
        let parts = parts(project, &area, limit);
        if parts.is_empty() || areas.len() + parts.len() > MAX_CARDS {
            continue;
        }
        // What the parts leave over still needs a card.
        let in_parts: usize = parts.iter().map(|part| files(project, part).count()).sum();
        if in_parts == files(project, &area).count() {
            areas.remove(&area);
        }
        areas.extend(parts.iter().cloned());
        waiting.extend(parts);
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

/// The folders that an area with more than `limit` files falls into. A chain such as `main/java/com/shop` is passed
/// through.
fn parts(project: &Project, area: &str, limit: usize) -> Vec<String> {
    let has_more = |folder: &str, count| files(project, folder).nth(count).is_some();
    if !has_more(area, limit) {
        return Vec::new();
    }
    let mut folder = area.to_owned();
    for _ in 0..MAX_DEPTH {
        let mut inside = folders(project, &folder);
        inside.retain(|part| has_more(part, SMALLEST_AREA - 1));
        match inside.len() {
            1 => folder = inside.remove(0),
            _ => return inside,
        }
    }
    Vec::new()
}

/// The files of source at any depth in `folder`, by name.
fn files(project: &Project, folder: &str) -> impl Iterator<Item = DirEntry> + use<> {
    let is_source =
        |entry: &DirEntry| entry.depth() == 0 || is_source(&entry.file_name().to_string_lossy());
    WalkDir::new(project.root.join(folder))
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_source)
        .flatten()
        .filter(|entry| entry.file_type().is_file())
}

fn is_source(name: &str) -> bool {
    !name.starts_with(['.', '-'])
        && !name.contains(['*', '?', '{'])
        && !name.ends_with(".egg-info")
        && !NOT_SOURCE.contains(&name)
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
    names
        .filter(|name| is_source(name))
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

/// From the package's manifest, the first line of prose in its README or the comment that opens an entry point. Failing
/// those, the names of its files say the most.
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
    let commented = || {
        entry_points(project, area).iter().find_map(|file| {
            opening_comment(&gateward_observe::read_text(&project.root.join(file))?)
        })
    };
    described
        .or_else(introduced)
        .or_else(commented)
        .unwrap_or_else(|| contents(project, area))
}

/// The first line of a module's doc comment, in Rust, Python, JavaScript or Go.
fn opening_comment(code: &str) -> Option<String> {
    let code = code.trim_start_matches('\u{feff}').trim_start();
    let comment = ["//!", "\"\"\"", "/**"]
        .iter()
        .find_map(|opener| code.strip_prefix(opener))
        .or_else(|| code.starts_with("// Package ").then(|| &code[2..]))?;
    let line = comment
        .lines()
        .map(|line| line.trim_matches([' ', '*', '/', '"']))
        .take(2)
        .find(|line| line.starts_with(char::is_alphabetic))?;
    (!line.starts_with("Copyright")).then(|| brief(line, MAX_PURPOSE_BYTES))
}

fn contents(project: &Project, area: &str) -> String {
    let mut count = 0;
    let mut names = Vec::new();
    for file in files(project, area) {
        count += 1;
        let name = file
            .path()
            .file_prefix()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        if names.len() < 5 && !names.contains(&name) {
            names.push(name);
        }
    }
    match count {
        ..SMALLEST_AREA => String::new(),
        _ => format!("{}, such as {}", counted(count, "file"), names.join(", ")),
    }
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
