//! What a turn, or one subagent's run, has changed in the project, committed or not.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use gateward_model::{Event, EventKind};
use gateward_observe::Project;
use gateward_observe::git::{ObjectId, Repository};
use gateward_settings::Settings;
use jiff::Timestamp;

use crate::catalog::{self, Before, Catalog, Name, Record, timestamp};
use crate::hook::agent_of;
use crate::store::Store;

pub struct Changes<'a> {
    /// When the turn's prompt came.
    pub started: Timestamp,
    /// Sorted by path. They leave out others' edits, what git brought, and files whose earlier text isn't kept.
    pub files: Vec<ChangedFile>,
    project: &'a Project,
    store: Store<'a>,
    repository: OnceCell<Option<Repository>>,
}

#[derive(Debug, Clone)]
pub struct ChangedFile {
    pub path: PathBuf,
    /// When the agent last changed its content.
    pub at: Timestamp,
    /// No call named it: a formatter or a generator changed it.
    pub by_program: bool,
    name: Name,
    before: Before,
}

impl<'a> Changes<'a> {
    /// At a subagent's end, that run's changes. At any other event, those of the conversation's current turn. What
    /// programs have done to files that no call named is there only once the gate has seen the turn's end.
    pub fn of(event: &Event, project: &'a Project, settings: &'a Settings) -> Self {
        let (catalog, agent) = (Catalog::read(project), agent_of(event));
        let conversation = catalog.state.conversation(agent.conversation);
        let started = conversation.map_or_else(catalog::now, |it| it.turn_started);
        let is_whole_turn = !matches!(event.kind, EventKind::SubagentStop { .. });
        let mut files: BTreeMap<Name, ChangedFile> = BTreeMap::new();
        for record in catalog.records_since(started) {
            let Record::Touched(touch) = record else {
                continue;
            };
            let is_own = touch.agent == agent
                || (is_whole_turn && touch.agent.conversation == agent.conversation);
            if !is_own || touch.at < started - catalog::TICK || catalog::is_outside(&touch.name) {
                continue;
            }
            let at = timestamp(touch.at);
            let file = files.entry(touch.name.clone()).or_insert(ChangedFile {
                path: catalog::path_of(&project.root, &touch.name),
                at,
                by_program: true,
                name: touch.name,
                before: touch.before,
            });
            file.at = file.at.max(at);
            file.by_program &= touch.by_program;
        }
        let store = Store::of(project, &settings.store);
        let is_kept = |file: &ChangedFile| match &file.before {
            Before::Kept(blob) => store.blob(&blob.to_string()).exists(),
            before => *before != Before::Unknown,
        };
        Self {
            started: timestamp(started),
            files: files.into_values().filter(is_kept).collect(),
            project,
            store,
            repository: OnceCell::new(),
        }
    }

    /// The content before the first change. None if there was no file.
    pub fn before(&self, file: &ChangedFile) -> Option<Vec<u8>> {
        match &file.before {
            Before::Absent | Before::Unknown => None,
            Before::Kept(blob) => fs::read(self.store.blob(&blob.to_string())).ok(),
            Before::Committed(commit) => {
                let open = || Repository::at(&self.project.root);
                let repository = self.repository.get_or_init(open).as_ref()?;
                let tree = repository.tree_of(ObjectId::try_from(commit.as_slice()).ok()?);
                repository.blob(repository.file_in(tree, &file.name)?)
            }
        }
    }

    /// The content now. None if there is no file.
    pub fn after(&self, file: &ChangedFile) -> Option<Vec<u8>> {
        let is_file = fs::symlink_metadata(&file.path).ok()?.is_file();
        is_file.then(|| fs::read(&file.path).ok())?
    }
}
