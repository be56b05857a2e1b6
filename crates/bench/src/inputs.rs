//! The commands and source files that the workloads draw on.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use walkdir::WalkDir;

const EXTENSIONS: [&str; 6] = ["ts", "tsx", "js", "py", "go", "rs"];
/// Stubs, bundles and generated tables are not what an agent writes.
const SOURCE_BYTES: std::ops::Range<u64> = 1000..100_000;
const MAX_LINE_BYTES: usize = 400;

pub struct Inputs {
    pub commands: Vec<String>,
    pub powershell: Vec<String>,
    source_folders: Vec<PathBuf>,
}

pub struct Source {
    /// A path of its own in a project.
    pub path: String,
    pub text: String,
}

impl Inputs {
    pub fn load(
        commands: Option<&Path>,
        powershell: Option<&Path>,
        sources: &[PathBuf],
    ) -> Result<Self> {
        let read = |file: Option<&Path>, built_in: &str| match file {
            Some(file) => {
                commands_in(&fs::read_to_string(file).with_context(|| file.display().to_string())?)
            }
            None => Ok(built_in.lines().map(String::from).collect()),
        };
        let own = || vec![Path::new(env!("CARGO_MANIFEST_DIR")).join("..")];
        Ok(Self {
            commands: read(commands, include_str!("../commands.txt"))?,
            powershell: read(powershell, include_str!("../powershell.txt"))?,
            source_folders: if sources.is_empty() {
                own()
            } else {
                sources.into()
            },
        })
    }

    /// All source files, in a shuffled order that is the same on each run.
    pub fn sources(&self) -> impl Iterator<Item = Source> + use<> {
        let files = self
            .source_folders
            .iter()
            .flat_map(|folder| WalkDir::new(folder).sort_by_file_name())
            .flatten();
        let mut paths: Vec<_> = files
            .filter(|file| {
                file.path()
                    .extension()
                    .is_some_and(|own| EXTENSIONS.iter().any(|known| own == *known))
            })
            .filter(|file| {
                file.metadata()
                    .is_ok_and(|about| SOURCE_BYTES.contains(&about.len()))
            })
            .map(walkdir::DirEntry::into_path)
            .collect();
        fastrand::Rng::with_seed(1).shuffle(&mut paths);
        paths.into_iter().enumerate().filter_map(|(number, file)| {
            let text = fs::read_to_string(&file).ok()?;
            let path = format!("src/part{number}/{}", file.file_name()?.to_str()?);
            text.lines()
                .all(|line| line.len() < MAX_LINE_BYTES)
                .then_some(Source { path, text })
        })
    }
}

pub fn commands_in(json_lines: &str) -> Result<Vec<String>> {
    let cases = json_lines
        .lines()
        .map(serde_json::from_str)
        .collect::<Result<Vec<Value>, _>>()?;
    // A case that brings its own files means something else without them.
    let cases = cases.iter().filter(|case| case.get("files").is_none());
    let commands: Vec<_> = cases
        .filter_map(|case| Some(case["command"].as_str()?.to_owned()))
        .collect();
    ensure!(!commands.is_empty(), "no line has a `command`");
    Ok(commands)
}

/// `count` of the items, evenly spaced. A short list comes round again.
pub fn spread<T>(items: &[T], count: usize) -> impl Iterator<Item = &T> {
    items
        .iter()
        .step_by((items.len() / count).max(1))
        .cycle()
        .take(count)
}
