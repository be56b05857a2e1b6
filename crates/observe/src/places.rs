use std::env;
use std::path::PathBuf;

use crate::os;

/// The user's folders.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Places {
    pub home: PathBuf,
    /// Gateward's own folder under the XDG config folder.
    pub config: PathBuf,
    /// Gateward's own folder under the XDG state folder.
    pub state: PathBuf,
}

impl Places {
    pub fn from_environment() -> Self {
        // With no home at all, nothing under this path can be read or made, and the verdicts still stand.
        let mut places = Self::under(env::home_dir().unwrap_or_else(|| "/dev/null".into()));
        // The XDG specification says to ignore a relative path.
        let folder = |name| {
            env::var_os(name)
                .map(PathBuf::from)
                .filter(|path| path.is_absolute())
        };
        if let Some(config) = folder("XDG_CONFIG_HOME") {
            places.config = config.join("gateward");
        }
        if let Some(state) = folder("XDG_STATE_HOME") {
            places.state = state.join("gateward");
        }
        places
    }

    pub fn under(home: PathBuf) -> Self {
        Self {
            config: os::config_folder(&home).join("gateward"),
            state: os::state_folder(&home).join("gateward"),
            home,
        }
    }
}
