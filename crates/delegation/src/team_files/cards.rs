//! The lens cards: one `[[card]]` table each, in one file.

use std::collections::HashSet;
use std::io;

use gateward_model::team::Card;
use serde::{Deserialize, Serialize};

use super::{TeamFileError, create, layout, read};
use gateward_observe::Project;

pub const FILE: &str = ".gateward/lens.toml";

const HEADER: &str = "\
# The areas of this repository. While an agent holds a card, its broad searches stay within that card's paths.
# Paths are folders or files, from the root. See: gateward explain lens

";

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct CardFile {
    #[serde(default)]
    card: Vec<Card>,
}

pub fn exist(project: &Project) -> bool {
    project.root.join(FILE).exists()
}

/// The project's cards. With no file, there are none.
pub fn load(project: &Project) -> Result<Vec<Card>, TeamFileError> {
    if exist(project) {
        read(project, FILE, parse)
    } else {
        Ok(Vec::new())
    }
}

/// Drafts cards from the workspace's layout and writes them, unless there are cards already.
pub fn init(project: &Project) -> io::Result<Vec<Card>> {
    let file = CardFile {
        card: layout::draft(project),
    };
    if file.card.is_empty() {
        return Err(io::Error::other(
            "the project has no folders to make cards of",
        ));
    }
    create(
        project,
        FILE,
        &format!(
            "{HEADER}{}",
            toml::to_string(&file).map_err(io::Error::other)?
        ),
    )?;
    Ok(file.card)
}

fn parse(text: &str) -> Result<Vec<Card>, String> {
    let mut cards = toml::from_str::<CardFile>(text)
        .map_err(|error| error.to_string())?
        .card;
    let mut names = HashSet::new();
    for card in &mut cards {
        card.name = card.name.trim().into();
        card.paths
            .iter_mut()
            .chain(&mut card.entry_points)
            .for_each(|path| *path = tidy(path));
        let name = &card.name;
        if name.is_empty() || name.starts_with('-') || !names.insert(name.to_lowercase()) {
            return Err(format!(
                "the card name `{name}` is empty, starts with `-` or is used twice"
            ));
        }
        if card.paths.is_empty() {
            return Err(format!("card `{name}` has no paths"));
        }
        let is_vague = |path: &&String| {
            path.contains(['*', '?', '{']) || path.split('/').any(|part| part == "..")
        };
        if let Some(path) = card.paths.iter().find(is_vague) {
            return Err(format!(
                "card `{name}`: `{path}` must be a folder or a file of the project, with no wildcard"
            ));
        }
    }
    Ok(cards)
}

/// A path as people write it (`./src/api/`, `src\api`, `src/api/**`), in the one form that matching uses.
pub(super) fn tidy(path: &str) -> String {
    let path = path.trim().replace('\\', "/");
    let parts = path
        .trim_end_matches("/**")
        .split('/')
        .filter(|part| !matches!(*part, "" | "."));
    parts.collect::<Vec<_>>().join("/")
}
