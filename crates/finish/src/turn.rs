//! What a turn, or a subagent's run, has done. Each part is read only when a check asks for it.

use std::cell::{OnceCell, RefCell};
use std::path::{Path, PathBuf};

use gateward_journal::changes::Changes;
use gateward_ledger::Ledger;
use gateward_model::{Ending, Event, EventKind, RuleId};
use gateward_observe::Project;
use gateward_settings::{Level, Settings};

/// A change past these bounds is mostly generated. The files that calls named come first.
const MAX_FILES: usize = 400;
const MAX_FILE_BYTES: u64 = 1 << 20;
const MAX_BYTES: usize = 8 << 20;

pub struct Turn<'a> {
    pub event: &'a Event,
    pub ending: &'a Ending,
    pub project: &'a Project,
    pub settings: &'a Settings,
    changes: OnceCell<Changes<'a>>,
    files: OnceCell<Vec<File>>,
    ledger: OnceCell<Option<Ledger>>,
    failure: RefCell<Option<String>>,
}

/// A file that the turn changed.
pub struct File {
    pub path: PathBuf,
    pub before: Option<Vec<u8>>,
    pub after: Option<Vec<u8>>,
}

impl<'a> Turn<'a> {
    pub fn new(
        event: &'a Event,
        ending: &'a Ending,
        project: &'a Project,
        settings: &'a Settings,
    ) -> Self {
        Self {
            event,
            ending,
            project,
            settings,
            changes: OnceCell::new(),
            files: OnceCell::new(),
            ledger: OnceCell::new(),
            failure: RefCell::new(None),
        }
    }

    /// The level of the rule `finish`, unless it is off.
    pub fn level(&self) -> Option<Level> {
        match self.settings.level(RuleId::Finish, self.event.host) {
            Some(Level::Off) => None,
            level => Some(level.unwrap_or(Level::Deny)),
        }
    }

    pub fn is_excepted(&self, path: &Path) -> bool {
        self.settings
            .excepts_path(RuleId::Finish, self.project, path)
    }

    /// The id of the subagent that stops, which is empty where the host gives none.
    pub fn subagent(&self) -> Option<&str> {
        let run = match &self.event.kind {
            EventKind::SubagentStop { run, .. } => run,
            _ => self.event.subagent.as_ref()?,
        };
        Some(run.id.as_deref().unwrap_or_default())
    }

    /// Tells this turn from the conversation's others.
    pub fn id(&self) -> u64 {
        self.prompted_at()
            .unwrap_or_else(|| self.changes().started.as_millisecond().unsigned_abs())
    }

    pub fn prompted_at(&self) -> Option<u64> {
        self.ledger()?.prompted_at()
    }

    /// For a subagent, only its own entries.
    pub fn ledger(&self) -> Option<&Ledger> {
        let read = || match Ledger::read(self.project, &self.event.conversation) {
            Ok(ledger) => Some(match self.subagent() {
                Some(id) => ledger.of_subagent(id),
                None => ledger,
            }),
            Err(error) => {
                self.fail(format!("the record of test runs can't be read: {error}"));
                None
            }
        };
        self.ledger.get_or_init(read).as_ref()
    }

    pub fn files(&self) -> &[File] {
        self.files.get_or_init(|| self.read_files())
    }

    /// Why a part of the check didn't run.
    pub fn failure(&self) -> Option<String> {
        self.failure.take()
    }

    fn fail(&self, why: String) {
        self.failure.replace(Some(why));
    }

    fn changes(&self) -> &Changes<'a> {
        self.changes
            .get_or_init(|| Changes::of(self.event, self.project, self.settings))
    }

    fn read_files(&self) -> Vec<File> {
        let changes = self.changes();
        let mut changed: Vec<_> = changes.files.iter().collect();
        changed.retain(|file| {
            let is_huge = file
                .path
                .metadata()
                .is_ok_and(|metadata| metadata.len() > MAX_FILE_BYTES);
            !is_huge && !self.is_excepted(&file.path)
        });
        changed.sort_by_key(|file| file.by_program);
        let (mut files, mut bytes) = (Vec::new(), 0);
        for (index, file) in changed.iter().enumerate() {
            if index == MAX_FILES || bytes > MAX_BYTES {
                self.fail(format!(
                    "the change is too big: {} of its {} files were read",
                    index,
                    changed.len()
                ));
                break;
            }
            let (before, after) = (changes.before(file), changes.after(file));
            if before != after {
                bytes += before.iter().chain(&after).map(Vec::len).sum::<usize>();
                files.push(File {
                    path: file.path.clone(),
                    before,
                    after,
                });
            }
        }
        files
    }
}
