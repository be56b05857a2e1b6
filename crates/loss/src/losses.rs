//! What a call destroys on any of its ways, and the verdict on each.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use gateward_model::repository::{ObjectId, ObservedFile, RepositoryView, StashEntry};
use gateward_model::{Decision, Owner, Unknown, debug};

use crate::observations::Observations;
use crate::obstacles::FailedSave;
use crate::{Assessment, Case, CopyRequest, Objection, Position, wording};

/// With this many losses to ask about, no more files are read to rule them out.
const MANY: usize = 50;

pub struct Loss {
    pub position: Position,
    pub subject: Subject,
    pub owner: Owner,
    /// The save that has to fail for it, if one does.
    pub failed_save: Option<FailedSave>,
}

pub enum Subject {
    File(LostFile),
    /// The index's version of a file that differs on disk.
    Staged(LostFile),
    /// Most of the unsaved lines of a file that a file tool writes anew.
    Lines(LostFile, LostLines),
    Commits {
        repository: Rc<dyn RepositoryView>,
        /// The short name of the only ref that has them.
        name: String,
        newest: ObjectId,
        count: usize,
        /// What is deleted, if they go with their repository.
        deleted: Option<PathBuf>,
    },
    Stash {
        repository: Rc<dyn RepositoryView>,
        stash: StashEntry,
        deleted: Option<PathBuf>,
    },
    /// Whatever is in a place that can't be looked into.
    Unreadable {
        path: PathBuf,
        why: Unknown,
    },
}

pub struct LostFile {
    pub file: ObservedFile,
    /// Whether the call names this very file, as opposed to a folder, a glob or the whole work tree.
    pub is_named: bool,
    /// The file, or a folder around it in which the step discards all work of its kind.
    pub extent: PathBuf,
    pub repository_ends: bool,
}

pub struct LostLines {
    pub count: usize,
    pub unsaved: usize,
    pub shrinks_to_under_half: bool,
}

/// What tells one loss from another.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Identity {
    Path(PathBuf),
    Object(ObjectId),
}

impl Loss {
    /// The table of verdicts.
    fn decision(&self, recoverable: Decision) -> Decision {
        match (&self.subject, &self.owner) {
            (Subject::Unreadable { .. }, _) => Decision::Ask,
            (Subject::Lines(_, lines), _) if !lines.shrinks_to_under_half => Decision::Note,
            (_, Owner::ThisTurn) => Decision::Allow,
            (_, Owner::Program) => Decision::Note,
            (Subject::File(lost) | Subject::Staged(lost), Owner::EarlierTurn) if lost.is_named => {
                Decision::Note
            }
            (_, Owner::EarlierTurn | Owner::OtherConversation { .. } | Owner::User) => recoverable,
        }
    }
}

impl Subject {
    pub fn file(&self) -> Option<&LostFile> {
        match self {
            Self::File(lost) | Self::Staged(lost) | Self::Lines(lost, _) => Some(lost),
            _ => None,
        }
    }

    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Unreadable { path, .. } => Some(path),
            _ => self.file().map(|lost| lost.file.path.as_path()),
        }
    }

    fn identity(&self) -> Identity {
        match self {
            Self::Commits { newest, .. } => Identity::Object(*newest),
            Self::Stash { stash, .. } => Identity::Object(stash.id),
            _ => Identity::Path(self.path().map(Path::to_owned).unwrap_or_default()),
        }
    }
}

pub struct Losses<'a> {
    case: &'a Case<'a>,
    losses: Vec<(Decision, Loss)>,
    /// Ways share steps, and each step's loss is told once. It is known by the step's quote.
    told: BTreeMap<(&'a str, Identity), usize>,
    asked: usize,
    objections: BTreeSet<(Position, Objection)>,
    /// The most precious first.
    copies: Vec<(Position, CopyRequest)>,
    requested: BTreeSet<(&'a str, CopyRequest)>,
}

impl<'a> Losses<'a> {
    pub fn new(case: &'a Case<'a>) -> Self {
        Self {
            case,
            losses: Vec::new(),
            told: BTreeMap::new(),
            asked: 0,
            objections: BTreeSet::new(),
            copies: Vec::new(),
            requested: BTreeSet::new(),
        }
    }

    pub fn add(&mut self, loss: Loss) {
        let decision = loss.decision(self.case.recoverable);
        let path = loss.subject.path();
        if let Some(path) = path {
            debug!(
                "{} would go; owner: {:?}; {decision}",
                path.display(),
                loss.owner
            );
        }
        if decision == Decision::Allow || path.is_some_and(self.case.is_excepted) {
            return;
        }
        self.asked += usize::from(decision.stops());
        let key = (self.quote(loss.position), loss.subject.identity());
        match self.told.get(&key) {
            Some(&index) if self.losses[index].0 < decision => {
                self.losses[index] = (decision, loss)
            }
            Some(_) => {}
            None => {
                self.told.insert(key, self.losses.len());
                self.losses.push((decision, loss));
            }
        }
    }

    pub fn are_many(&self) -> bool {
        self.asked >= MANY
    }

    /// Asks about something that no copy can help with.
    pub fn object(&mut self, position: Position, objection: Objection) {
        self.objections.insert((position, objection));
    }

    pub fn copy(&mut self, position: Position, request: CopyRequest) {
        if self
            .requested
            .insert((self.quote(position), request.clone()))
        {
            self.copies.push((position, request));
        }
    }

    /// Gives one ruling for each step that would destroy something, on its gravest losses.
    pub fn report(mut self, observations: &Observations, assessment: &mut Assessment) {
        let effects = self.case.effects;
        for (position, objection) in self.objections {
            assessment.add(Decision::Ask, &effects[position], objection);
        }
        for (position, request) in self.copies {
            assessment
                .copies
                .push((effects[position].quote.clone(), request));
        }
        self.losses.sort_by_key(|(_, loss)| loss.position);
        let mut by_quote: BTreeMap<&str, (Decision, Vec<Loss>)> = BTreeMap::new();
        for (decision, loss) in self.losses {
            let (gravest, losses) = by_quote.entry(&effects[loss.position].quote).or_default();
            if decision > *gravest {
                *gravest = decision;
                losses.clear();
            }
            if decision == *gravest {
                losses.push(loss);
            }
        }
        let mut steps = Vec::from_iter(by_quote.into_values());
        steps.sort_by_key(|(_, losses)| losses[0].position);
        for (decision, losses) in steps {
            let effect = &effects[losses[0].position];
            let objection = wording::of_losses(observations, effect, decision, &losses);
            assessment.add(decision, effect, objection);
        }
    }

    fn quote(&self, position: Position) -> &'a str {
        &self.case.effects[position].quote
    }
}
