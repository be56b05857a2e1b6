//! The values of this project's secrets: those in its secrets files and in the hook's environment.

use std::collections::VecDeque;
use std::env;
use std::fs;
use std::path::{Path, PathBuf};

use gateward_model::mask::values::{is_distinctive, looks_generated};
use gateward_model::mask::{self, KnownValues};
use gateward_model::{
    Effect, EffectKind, Event, EventKind, Manner, SecretsFile, debug, secret_in_variable,
    secrets_in,
};
use gateward_observe::git::patterns_ignore;
use gateward_observe::state::Stored;
use gateward_observe::{Project, os, read_text};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// The search for secrets files below the root goes by levels, and stops at either limit.
const MAX_FOLDERS: usize = 100;
const MAX_DEPTH: usize = 3;
const MAX_FILES: usize = 32;
/// A prompt repeats that search when its result is this old, or when the root's entries have changed.
const PROMPT_REFRESH_SECONDS: i64 = 600;
/// A call repeats it only in a very long turn, or on a host that reports no prompts.
const CALL_REFRESH_SECONDS: i64 = 3600;
/// A folder that has changed this lately can change again and keep its time.
const CLOCK_STEP_NANOSECONDS: i128 = 20_000_000;
const NOT_SEARCHED: &[&str] = &[
    "node_modules",
    "target",
    "dist",
    "build",
    "vendor",
    "venv",
    "__pycache__",
    "test",
    "tests",
    "testdata",
    "fixtures",
    "docs",
    "examples",
    "public",
];
const SAMPLE_ENDINGS: &[&str] = &["example", "sample", "template", "dist"];

/// Where a value is kept.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Source {
    /// Its variable or key. Empty if it has none.
    pub name: String,
    /// None for the environment.
    pub file: Option<PathBuf>,
}

pub type Known = KnownValues<Source>;

impl Source {
    /// Whether a shell gets the value as `$name`, at once or by loading the file.
    pub fn is_variable(&self) -> bool {
        let is_dotenv = |file: &PathBuf| SecretsFile::named(file) == Some(SecretsFile::Dotenv);
        !self.name.is_empty() && self.file.as_ref().is_none_or(is_dotenv)
    }

    /// Such as "API_KEY from .env".
    pub fn describe(&self, project: &Project) -> String {
        let place = self
            .file
            .as_ref()
            .map_or("the environment".into(), |file| project.display(file));
        let name = if self.name.is_empty() {
            "the key"
        } else {
            &self.name
        };
        format!("{name} from {place}")
    }

    /// The samples that its file may have been copied from.
    pub fn samples(&self) -> impl Iterator<Item = PathBuf> {
        let samples_of = |file: &PathBuf| {
            let folder = file.parent().unwrap_or(file).to_owned();
            SAMPLE_ENDINGS
                .iter()
                .map(move |ending| folder.join(format!(".env.{ending}")))
        };
        self.file.iter().flat_map(samples_of)
    }

    /// Whether `value` is only the default that a sample gives it, such as `dev-secret-key`.
    pub fn is_sample_default(&self, value: &str) -> bool {
        !looks_generated(value)
            && self
                .samples()
                .any(|sample| read_text(&sample).is_some_and(|text| text.contains(value)))
    }
}

/// The project's secrets files. It holds no value.
#[derive(Default, Clone, Serialize, Deserialize)]
#[serde(default)]
struct Listing {
    made: i64,
    /// The root folder's time of change. While it stays, no file has come or gone there.
    root_changed: Option<i64>,
    files: Vec<PathBuf>,
}

impl Stored for Listing {
    const FILE: &'static str = "secrets-files.v1.json";
}

/// Keeps this project's values out of all that this process stores. A call pays only for `.env` and the environment,
/// since the agent knows no other values to put into one. The user does, so a prompt is checked against all.
pub fn register(event: &Event, project: &Project) {
    let files = match event.kind {
        EventKind::Prompt(_) => {
            let listing = project.state().document::<Listing>().read();
            if listing.is_younger_than(PROMPT_REFRESH_SECONDS) && listing.has_current_root(project)
            {
                listing.files
            } else {
                Listing::make(project).files
            }
        }
        _ => vec![project.root.join(".env")],
    };
    mask::register(|| {
        values_in(files)
            .into_iter()
            .map(|(value, _)| value)
            .collect()
    });
}

/// A variable can put its secret into a new file's name, and those names are recorded.
pub fn mask_new_names(effects: &mut [Effect]) {
    for effect in effects {
        if let EffectKind::Write {
            path,
            manner: Manner::Create,
            ..
        } = &mut effect.kind
            && let Some(masked) = path
                .file_name()
                .and_then(|name| mask::mask_registered(name.to_str()?))
        {
            path.set_file_name(masked);
        }
    }
}

/// All values that are worth looking for in a text.
pub fn load(project: &Project, cwd: &Path) -> Known {
    values_in(files(project, cwd)).into_iter().collect()
}

/// The secrets files in `cwd` and at the root, and those that were last seen below it.
pub fn files(project: &Project, cwd: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    if cwd != project.root && cwd.starts_with(&project.root) {
        list(cwd, &mut files);
    }
    let mut listing = project.state().document::<Listing>().read();
    if !listing.is_younger_than(CALL_REFRESH_SECONDS) {
        listing = Listing::make(project);
    } else if !listing.has_current_root(project) {
        list(&project.root, &mut files);
    }
    listing.files.retain(|file| !files.contains(file));
    files.append(&mut listing.files);
    files
}

impl Listing {
    /// Searches the project, and stores the result.
    fn make(project: &Project) -> Self {
        let (now, mut files) = (Timestamp::now(), Vec::new());
        let is_settled =
            |changed: &i64| now.as_nanosecond() - i128::from(*changed) > CLOCK_STEP_NANOSECONDS;
        let root_changed = root_changed(project).filter(is_settled);
        let folders = list(&project.root, &mut files);
        // Outside a repository the folder may be the user's whole home.
        if project.in_repository {
            files.extend(files_below(folders));
        }
        let listing = Self {
            made: now.as_second(),
            root_changed,
            files,
        };
        let document = project.state().document::<Self>();
        if let Err(error) = document.update(|stored| stored.clone_from(&listing)) {
            debug!("the list of secrets files isn't stored: {error}");
        }
        listing
    }

    fn is_younger_than(&self, seconds: i64) -> bool {
        (0..seconds).contains(&(Timestamp::now().as_second() - self.made))
    }

    fn has_current_root(&self, project: &Project) -> bool {
        self.root_changed.is_some() && self.root_changed == root_changed(project)
    }
}

fn root_changed(project: &Project) -> Option<i64> {
    Some(os::modified(&fs::metadata(&project.root).ok()?))
}

/// The secrets files in these folders and the first few below them.
pub fn files_below(folders: Vec<PathBuf>) -> Vec<PathBuf> {
    let mut pending: VecDeque<_> = folders.into_iter().map(|folder| (folder, 1)).collect();
    let mut files = Vec::new();
    for _ in 0..MAX_FOLDERS {
        let Some((folder, depth)) = pending.pop_front() else {
            break;
        };
        let inner = list(&folder, &mut files);
        if depth < MAX_DEPTH {
            pending.extend(inner.into_iter().map(|folder| (folder, depth + 1)));
        }
    }
    files.truncate(MAX_FILES);
    files
}

/// Takes out the files that `rules`, the text of the `.gitignore` at `top`, ignore. No repository is opened for that.
pub fn drop_ignored(files: &mut Vec<PathBuf>, top: &Path, rules: &str) {
    let rules: Vec<String> = rules.lines().map(String::from).collect();
    files.retain(|file| {
        let name = file
            .strip_prefix(top)
            .unwrap_or(file)
            .to_string_lossy()
            .replace('\\', "/");
        patterns_ignore(&rules, name.as_bytes()) != Some(true)
    });
}

/// Adds a folder's secrets files to `files`, and gives the folders in it that are worth a search.
fn list(folder: &Path, files: &mut Vec<PathBuf>) -> Vec<PathBuf> {
    let (mut folders, first) = (Vec::new(), files.len());
    let entries = fs::read_dir(folder)
        .inspect_err(|error| debug!("{} isn't listed: {error}", folder.display()));
    for entry in entries.into_iter().flatten().flatten() {
        let (path, name) = (entry.path(), entry.file_name());
        let name = name.to_string_lossy();
        if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            // Terraform's state is too big to read after each call.
            if SecretsFile::named(&path).is_some() && !name.ends_with(".tfstate") {
                files.push(path);
            }
        } else if !NOT_SEARCHED.contains(&&*name)
            && (!name.starts_with('.') || matches!(&*name, ".streamlit" | ".secrets"))
        {
            folders.push(path);
        }
    }
    // A value that two files hold is then named after `.env`.
    files[first..].sort();
    folders.sort();
    folders
}

/// The environment comes first, since its variables are there without loading.
fn values_in(files: Vec<PathBuf>) -> Vec<(String, Source)> {
    let mut values = Vec::new();
    for (name, value) in env::vars_os() {
        if let (Some(name), Some(value)) = (name.to_str(), value.to_str())
            && let Some(span) = secret_in_variable(name, value)
        {
            let source = Source {
                name: name.into(),
                file: None,
            };
            values.push((value[span].to_owned(), source));
        }
    }
    for file in files {
        let text = read_text(&file).unwrap_or_default();
        for secret in secrets_in(&file, &text) {
            let source = Source {
                name: secret.name,
                file: Some(file.clone()),
            };
            // A program prints a value of several lines with its own line breaks.
            let lines = text[secret.span].split("\\n").flat_map(str::lines);
            let lines = lines
                .map(str::trim)
                .filter(|line| !line.starts_with("-----"));
            values.extend(lines.map(|line| (line.to_owned(), source.clone())));
        }
    }
    values.retain(|(value, _)| is_distinctive(value));
    values
}
