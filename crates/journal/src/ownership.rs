//! Whose work a file, a commit or a stash is. Without proof that it is an agent's, it is the user's.

use std::cell::{OnceCell, RefCell, RefMut};
use std::path::{Path, PathBuf};

use gateward_model::Owner;
use gateward_observe::Project;
use gateward_observe::git::{ObjectId, Repository, TreeChange};
use gateward_settings::Settings;

use crate::catalog::{self, Authors, Catalog, Key, SECOND, Share, key_of};
use crate::journal::saves::{self, Save};
use crate::journal::{Journal, Occasion};

const MAX_COMMITS: usize = 100;

pub struct Ownership<'a> {
    project: &'a Project,
    settings: &'a Settings,
    conversation: &'a str,
    viewer: Key,
    journal: OnceCell<RefCell<Journal<'a>>>,
}

/// The unsaved files that another running conversation has written.
pub struct OthersWork {
    /// The start of its last prompt.
    pub task: String,
    pub files: Vec<PathBuf>,
}

/// A stash that another conversation made.
pub struct OthersStash {
    pub task: String,
    /// The work tree that it was made in, if that is another one.
    pub elsewhere: Option<PathBuf>,
}

impl<'a> Ownership<'a> {
    /// Reads nothing yet.
    pub fn of(project: &'a Project, settings: &'a Settings, conversation: &'a str) -> Self {
        Self {
            project,
            settings,
            conversation,
            viewer: key_of(conversation),
            journal: OnceCell::new(),
        }
    }

    fn journal(&self) -> RefMut<'_, Journal<'a>> {
        let read = || {
            let mut journal = Journal::read(self.project, &self.settings.store);
            if journal.state().conversation(self.viewer).is_none() {
                journal.migrate_trail(self.conversation);
            }
            RefCell::new(journal)
        };
        self.journal.get_or_init(read).borrow_mut()
    }

    fn owner(&self, authors: &Authors) -> Owner {
        let journal = self.journal();
        journal.state().owner(authors, self.viewer, journal.now)
    }

    /// Whose work the file on disk is.
    pub fn file(&self, path: &Path) -> Owner {
        let authors = self.journal().authors_now(path);
        self.owner(&authors)
    }

    /// Whose work the index's version of the file is. Those who have text in a file have it in its drafts.
    pub fn staged(&self, path: &Path) -> Owner {
        self.file(path)
    }

    /// The most protected owner of all that is in the commits. An agent often commits the user's changes with its own.
    pub fn commits(&self, repository: &Repository, commits: &[ObjectId]) -> Owner {
        if commits.len() > MAX_COMMITS {
            return Owner::User;
        }
        let (saves, mut authors) = (saves::read(self.project, repository), Authors::default());
        for commit in commits {
            let changes = || repository.changes_of(*commit);
            authors.merge(&self.authors_of(repository, *commit, &saves, changes));
        }
        self.owner(&authors)
    }

    /// The same for a stash.
    pub fn stash(&self, repository: &Repository, stash: ObjectId) -> Owner {
        if let Some(OthersStash { task, .. }) = self.others_stash(repository, stash) {
            return Owner::OtherConversation { task };
        }
        let saves = saves::read(self.project, repository);
        self.owner(&self.authors_of(repository, stash, &saves, || {
            repository.stashed_files(stash)
        }))
    }

    fn authors_of(
        &self,
        repository: &Repository,
        commit: ObjectId,
        saves: &[Save],
        changes: impl FnOnce() -> Vec<TreeChange>,
    ) -> Authors {
        let hex = commit.to_string();
        let Some(save) = saves.iter().rfind(|save| save.id == hex) else {
            return self.authors_in_own_clone(repository, commit);
        };
        let mut authors = Authors::default();
        authors.add(save.maker);
        for blob in changes().into_iter().filter_map(|change| change.new) {
            match saves::authors_of(saves, blob) {
                Some(known) if known.user.is_some() || !known.agents.is_empty() => {
                    authors.merge(known);
                }
                _ => return Authors::user(0),
            }
        }
        authors
    }

    /// In a repository that an agent's program made, a commit came with the clone or was made while a command ran.
    fn authors_in_own_clone(&self, repository: &Repository, commit: ObjectId) -> Authors {
        let (journal, mut authors) = (self.journal(), Authors::default());
        let Some(time) = repository.time_of(commit).map(|second| second * SECOND) else {
            return authors;
        };
        let was_running = |run: &catalog::Run| (run.from - SECOND..=run.to).contains(&time);
        for maker in journal.makers_of(&repository.top) {
            if time <= maker.to || !journal.catalog.runs_around(time, was_running).is_empty() {
                authors.add(Share {
                    conversation: maker.agent.conversation,
                    wrote: None,
                });
            }
        }
        authors
    }

    /// The stash's maker, if that is another conversation which is still running or works in another work tree.
    pub fn others_stash(&self, repository: &Repository, stash: ObjectId) -> Option<OthersStash> {
        let (saves, hex) = (saves::read(self.project, repository), stash.to_string());
        let save = saves.into_iter().rfind(|save| save.id == hex)?;
        if save.maker.conversation == self.viewer {
            return None;
        }
        let there = Project {
            root: save.root,
            ..self.project.clone()
        };
        let state = Catalog::read(&there).state;
        let maker = state.conversation(save.maker.conversation);
        let is_elsewhere = there.root != repository.top && there.root.exists();
        if !is_elsewhere && !maker.is_some_and(|maker| maker.is_running(catalog::now())) {
            return None;
        }
        Some(OthersStash {
            task: maker
                .and_then(|maker| maker.task.clone())
                .unwrap_or_default(),
            elsewhere: is_elsewhere.then_some(there.root),
        })
    }

    /// What each other running conversation has written in this project, and this one hasn't.
    pub fn others_work(&self) -> Vec<OthersWork> {
        let (journal, mut work) = (self.journal(), Vec::new());
        let state = journal.state();
        for other in &state.conversations {
            if other.key == self.viewer || !other.is_running(journal.now) {
                continue;
            }
            let mut files = Vec::new();
            for file in state.files.iter().filter(|file| !file.is_saved) {
                let wrote = |key| {
                    let mut shares = file.authors.agents.iter();
                    shares.any(|share| share.conversation == key && share.wrote.is_some())
                };
                if wrote(other.key) && !wrote(self.viewer) && !catalog::is_outside(&file.name) {
                    files.push(journal.path(&file.name));
                }
            }
            if !files.is_empty() {
                let task = other.task.clone().unwrap_or_default();
                work.push(OthersWork { task, files });
            }
        }
        work
    }
}

impl Journal<'_> {
    /// The authors of the file as it is on disk, which may be newer than the last look.
    fn authors_now(&mut self, path: &Path) -> Authors {
        let name = self.name(path);
        let may_be_back = self.state().away.iter().any(|away| away.name == name);
        if self.state().file(&name).is_none() && !may_be_back {
            return self.authors_of_unknown(&name);
        }
        self.refresh(&name, &Occasion::default());
        let Some(file) = self.state().file(&name) else {
            return Authors::default();
        };
        let mut authors = file.authors.clone();
        self.verify(&name, &mut authors);
        authors
    }
}
