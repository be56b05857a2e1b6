//! What holds from one prompt to the next.

use std::path::PathBuf;

use gateward_observe::Project;
use gateward_observe::state::{Document, Stored, any_path};
use serde::{Deserialize, Serialize};

/// Each prompt discards it. Every write reads it, so it stays small.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Turn {
    /// The checkouts that were found level with their upstream.
    pub fresh: Vec<Fresh>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Fresh {
    #[serde(with = "any_path")]
    pub top: PathBuf,
    pub base_moved: bool,
}

impl Stored for Turn {
    const FILE: &'static str = "turn.v1.json";
}

impl Turn {
    pub fn of(project: &Project, conversation: &str) -> Document<Self> {
        project.conversation(conversation).document()
    }
}
