use std::io;
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum SettingsError {
    #[error("{} can't be read: {cause}", .file.display())]
    Unreadable { file: PathBuf, cause: io::Error },
    #[error("{}:{line}: {problem}", .file.display())]
    Invalid {
        file: PathBuf,
        line: u32,
        problem: String,
    },
    #[error(
        "{} needs Gateward {needed} or newer, and this is {}. Upgrade Gateward the way you installed it",
        .file.display(),
        env!("CARGO_PKG_VERSION")
    )]
    TooOld { file: PathBuf, needed: String },
}

impl SettingsError {
    pub fn file(&self) -> &Path {
        match self {
            Self::Unreadable { file, .. }
            | Self::Invalid { file, .. }
            | Self::TooOld { file, .. } => file,
        }
    }

    /// `EACCES` alone, and no other permission error.
    pub fn is_access_denied(&self) -> bool {
        matches!(self, Self::Unreadable { cause, .. } if gateward_observe::os::is_access_denied(cause))
    }

    pub(super) fn at(file: &Path, text: &str, offset: usize, problem: String) -> Self {
        let line = text
            .bytes()
            .take(offset)
            .filter(|&byte| byte == b'\n')
            .count() as u32
            + 1;
        Self::Invalid {
            file: file.into(),
            line,
            problem,
        }
    }

    pub(super) fn from_toml(file: &Path, text: &str, error: &toml::de::Error) -> Self {
        let problem = with_nearest_name(error.message()).unwrap_or_else(|| error.message().into());
        Self::at(file, text, error.span().unwrap_or_default().start, problem)
    }
}

/// Serde lists the right names after the wrong one, each between backticks.
fn with_nearest_name(message: &str) -> Option<String> {
    let (wrong, expected) = message
        .strip_prefix("unknown ")?
        .split_once('`')?
        .1
        .rsplit_once("`, expected ")?;
    let names: Vec<&str> = expected.split('`').skip(1).step_by(2).collect();
    let lower = wrong.to_lowercase();
    let likeness = |name: &str| {
        strsim::normalized_damerau_levenshtein(&lower, name) + strsim::jaro_winkler(&lower, name)
    };
    let nearest = names
        .iter()
        .max_by(|one, other| likeness(one).total_cmp(&likeness(other)))?;
    let kind = if message.starts_with("unknown field") {
        "key"
    } else {
        "name"
    };
    Some(format!(
        "unknown {kind} `{wrong}`; did you mean `{nearest}`? The choices are {}. If the file was written for a \
         newer Gateward than {}, upgrade it",
        names.join(", "),
        env!("CARGO_PKG_VERSION")
    ))
}
