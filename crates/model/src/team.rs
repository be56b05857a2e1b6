//! What a team shares in its repository: lens cards and lessons.

use std::path::Path;

use serde::{Deserialize, Serialize};

/// One area of a repository.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Card {
    pub name: String,
    #[serde(default)]
    pub purpose: String,
    /// Folders and files, from the project's root.
    pub paths: Vec<String>,
    /// The files to read first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub entry_points: Vec<String>,
}

impl Card {
    /// Whether `path`, given from the project's root, lies in this area.
    pub fn holds(&self, path: &Path) -> bool {
        self.paths.iter().any(|area| path.starts_with(area))
    }

    /// The card that `path`, given from the project's root, belongs to. The longest of the cards' paths wins.
    pub fn owning<'a>(cards: &'a [Self], path: &Path) -> Option<&'a Self> {
        let areas = cards
            .iter()
            .flat_map(|card| card.paths.iter().map(move |area| (area, card)));
        areas
            .filter(|(area, _)| path.starts_with(area))
            .max_by_key(|(area, _)| area.len())
            .map(|(_, card)| card)
    }
}

/// Something that the team has learned, and when an agent should hear it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lesson {
    /// The file's name without `.md`.
    pub name: String,
    /// Markdown.
    pub text: String,
    #[serde(flatten)]
    pub triggers: Triggers,
}

/// A lesson's front matter. Any one trigger is enough.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Triggers {
    /// Folders, files or globs, from the project's root.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<String>,
    /// A program with some of its arguments, such as `git push`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub commands: Vec<String>,
    /// Whole words or phrases, in any letter case.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub words: Vec<String>,
    /// Who should take a spawn that the lesson matches.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub specialist: Option<String>,
}

impl Triggers {
    pub fn is_empty(&self) -> bool {
        self.paths.is_empty() && self.commands.is_empty() && self.words.is_empty()
    }
}
