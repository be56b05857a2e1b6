//! A repository's refs as the steps of one call leave them.

use std::collections::BTreeMap;
use std::rc::Rc;

use gateward_model::repository::{ObjectId, RepositoryView};

use super::operation::FileSource;
use crate::Position;

/// The name under which a detached HEAD is kept.
pub const DETACHED: &str = "HEAD";

/// Where a ref points: a commit that exists, with the commits that the call would put on top.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Tip {
    pub commit: Option<ObjectId>,
    pub added: Vec<NewCommit>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct NewCommit {
    pub position: Position,
    pub origin: Origin,
}

/// Whose work a new commit takes in.
#[derive(Debug, Clone, PartialEq)]
pub enum Origin {
    /// Nobody's but that of the files.
    Files,
    /// That of a second parent.
    Merged(Tip),
    /// The changes of commits that an amend or a rebase replaces.
    Rewritten(Tip),
}

impl Tip {
    pub fn at(commit: ObjectId) -> Self {
        Self {
            commit: Some(commit),
            added: Vec::new(),
        }
    }

    #[must_use]
    pub fn with(mut self, position: Position, origin: Origin) -> Self {
        self.added.push(NewCommit { position, origin });
        self
    }

    /// The existing commits that it descends from.
    pub fn ancestors(&self) -> Vec<ObjectId> {
        let merged = self.added.iter().filter_map(|added| match &added.origin {
            Origin::Merged(tip) => Some(tip),
            _ => None,
        });
        self.commit
            .into_iter()
            .chain(merged.flat_map(Self::ancestors))
            .collect()
    }

    /// The existing commits whose work it holds.
    pub fn commits(&self) -> Vec<ObjectId> {
        self.commit
            .into_iter()
            .chain(self.absorbed().flat_map(Self::commits))
            .collect()
    }

    /// The effects whose commits it holds.
    pub fn made_by(&self) -> Vec<Position> {
        self.added
            .iter()
            .map(|added| added.position)
            .chain(self.absorbed().flat_map(Self::made_by))
            .collect()
    }

    fn absorbed(&self) -> impl Iterator<Item = &Tip> {
        self.added.iter().filter_map(|added| match &added.origin {
            Origin::Merged(tip) | Origin::Rewritten(tip) => Some(tip),
            Origin::Files => None,
        })
    }

    /// Forgets the added commits once there are many, because merging back and forth doubles them each time.
    #[must_use]
    pub fn bounded(self) -> Self {
        const MAX_ADDED: usize = 64;
        if self.made_by().len() <= MAX_ADDED {
            self
        } else {
            Self {
                commit: self.commit,
                added: Vec::new(),
            }
        }
    }
}

pub struct Refs {
    repository: Rc<dyn RepositoryView>,
    /// The full name of the current branch, or [`DETACHED`].
    pub current: String,
    /// The refs that the call makes, moves or deletes.
    changed: BTreeMap<String, Option<Tip>>,
}

impl Refs {
    pub fn of(repository: Rc<dyn RepositoryView>) -> Self {
        let current = repository.branch();
        let mut changed = BTreeMap::new();
        if current.is_none() {
            changed.insert(DETACHED.into(), repository.head().map(Tip::at));
        }
        Self {
            current: current.unwrap_or(DETACHED.into()),
            repository,
            changed,
        }
    }

    pub fn get(&self, name: &str) -> Option<Tip> {
        match self.changed.get(name) {
            Some(tip) => tip.clone(),
            None if name == DETACHED => None,
            None => self.repository.reference(name).map(Tip::at),
        }
    }

    /// Returns where it pointed before.
    pub fn set(&mut self, name: &str, tip: Option<Tip>) -> Option<Tip> {
        let before = self.get(name);
        self.changed.insert(name.into(), tip.map(Tip::bounded));
        before
    }

    pub fn head(&self) -> Tip {
        self.get(&self.current).unwrap_or_default()
    }

    pub fn set_head(&mut self, tip: Option<Tip>) -> Option<Tip> {
        self.set(&self.current.clone(), tip)
    }

    /// The refs that the call makes or moves.
    pub fn made(&self) -> impl Iterator<Item = (&str, &Tip)> {
        self.changed
            .iter()
            .filter_map(|(name, tip)| Some((name.as_str(), tip.as_ref()?)))
    }

    pub fn all(&self) -> BTreeMap<String, Tip> {
        let mut all: BTreeMap<_, _> = lasting_refs(&*self.repository)
            .into_iter()
            .map(|(name, id)| (name, Tip::at(id)))
            .collect();
        for (name, tip) in &self.changed {
            match tip {
                Some(tip) => all.insert(name.clone(), tip.clone()),
                None => all.remove(name),
            };
        }
        all
    }

    pub fn resolve(&self, revision: &str) -> Option<Tip> {
        let (name, way_back) =
            revision.split_at(revision.find(['~', '^']).unwrap_or(revision.len()));
        let mut tip = match name {
            "HEAD" | "@" => self.get(&self.current)?,
            "@{u}" | "@{upstream}" => self.get(&self.repository.upstream_of(&self.current)?)?,
            _ => {
                let spellings = ["", "refs/tags/", "refs/heads/", "refs/remotes/"]
                    .map(|kind| format!("{kind}{name}"));
                match spellings
                    .iter()
                    .find_map(|name| self.changed.get(name)?.clone())
                {
                    Some(tip) => tip,
                    None => return self.repository.resolve(revision).map(Tip::at),
                }
            }
        };
        let way_back = match (way_back, tip.added.len()) {
            ("", _) => return Some(tip),
            (_, 0) => way_back.to_owned(),
            (_, added) => {
                let count = generations(way_back)?;
                tip.added.truncate(added.saturating_sub(count));
                match count.checked_sub(added).filter(|further| *further > 0) {
                    Some(further) => format!("~{further}"),
                    None => return Some(tip),
                }
            }
        };
        self.repository
            .resolve(&format!("{}{way_back}", tip.commit?))
            .map(Tip::at)
    }

    /// The files of a tip, or of one that is unknown.
    pub fn source(&self, tip: Option<&Tip>) -> FileSource {
        match tip.map(|tip| (tip.added.last(), tip.commit)) {
            Some((Some(added), _)) => FileSource::Commit(added.position),
            Some((None, commit)) => {
                FileSource::Tree(commit.and_then(|commit| self.repository.tree_of(commit)))
            }
            None => FileSource::Unknown,
        }
    }
}

/// The refs that someone means to keep. Agents and editors put checkpoints under others, and prune them unasked.
pub fn lasting_refs(repository: &dyn RepositoryView) -> BTreeMap<String, ObjectId> {
    const KINDS: [&str; 7] = [
        "heads", "tags", "remotes", "pull", "archive", "backup", "backups",
    ];
    let mut refs = repository.references();
    refs.retain(|name, _| {
        name.split('/')
            .nth(1)
            .is_some_and(|kind| KINDS.contains(&kind))
    });
    refs
}

/// How many first parents `~2^` and its kind go back.
fn generations(way_back: &str) -> Option<usize> {
    let counts = way_back.split(['~', '^']).skip(1);
    counts
        .map(|count| {
            if count.is_empty() {
                Some(1)
            } else {
                count.parse::<u16>().ok().map(usize::from)
            }
        })
        .sum()
}
