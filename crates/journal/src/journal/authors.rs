//! Whose work a file is when the catalog first meets it, and what a call that has ended can claim.

use std::fs::{self, Metadata};

use gateward_observe::git::{FileState, ObjectId};
use gateward_observe::os;
use walkdir::WalkDir;

use super::{Journal, folders_above};
use crate::catalog::{
    self, Authors, Before, Content, Known, Name, OpenCall, Record, Run, Share, TICK, Touch,
    UserText, Version, below,
};
use crate::store::sqlite;

/// Of a folder that a call copies or moves, this many files are noted at once. A full look finds the rest.
const MAX_PLACED_FILES: usize = 500;

impl Journal<'_> {
    /// Makes sure that the catalog has the file, before a call writes it.
    pub fn know(&mut self, name: &Name) {
        if self.state().file(name).is_some() {
            return;
        }
        let metadata = fs::symlink_metadata(self.path(name)).ok();
        let version = match metadata.as_ref().map(os::Stat::from) {
            None => Version::ABSENT,
            Some(stat) if stat.is_folder => return,
            // The last full look would have found it, had it held work.
            Some(stat)
                if stat.changed + TICK < self.state().look.at
                    && self.state().has_looked_at(name) =>
            {
                Version {
                    content: Content::NotKept { was_said: false },
                    stamp: Some(stat.into()),
                    is_racy: false,
                }
            }
            Some(_) => return self.adopt(name, None),
        };
        self.catalog.record(Record::File(Known {
            name: name.clone(),
            version,
            authors: Authors::default(),
            is_saved: true,
            may_be_tracked: true,
        }));
    }

    /// Stores a file that the catalog doesn't have. `state` is there if git has called it unsaved.
    pub(super) fn adopt(&mut self, name: &Name, state: Option<&FileState>) {
        let Some(version) = self.read_version(name, &Version::ABSENT) else {
            return;
        };
        let mut file = Known {
            name: name.clone(),
            version,
            authors: Authors::default(),
            is_saved: false,
            may_be_tracked: state.is_none_or(|state| state.head.or(state.index).is_some()),
        };
        if let Some(authors) = self.authors_of_returned(&file) {
            file.authors = authors;
        } else if let Ok(metadata) = fs::symlink_metadata(self.path(name)) {
            let runs = self.runs_that_made(name, &metadata);
            file.authors = authors_by(&runs, &metadata);
            self.touch_by_programs(name, &runs, os::changed(&metadata));
            if let Some(text) = &mut file.authors.user
                && state.is_none()
            {
                text.unless_committed = file.version.content.blob().map(Box::new);
            }
        }
        self.catalog.record(Record::File(file));
    }

    pub(super) fn touch_by_programs(&mut self, name: &Name, runs: &[Run], at: catalog::Time) {
        for run in runs {
            self.catalog.record(Record::Touched(Touch {
                name: name.clone(),
                agent: run.agent,
                at,
                by_program: true,
                before: self.as_committed(),
            }));
        }
    }

    /// The authors of a file that the catalog doesn't have, going by its times.
    pub fn authors_of_unknown(&self, name: &[u8]) -> Authors {
        match fs::symlink_metadata(self.path(name)) {
            Ok(metadata) => authors_by(&self.runs_that_made(name, &metadata), &metadata),
            Err(_) => Authors::user(self.now),
        }
    }

    pub(super) fn authors_of_returned(&self, file: &Known) -> Option<Authors> {
        if file.is_saved {
            return None;
        }
        let blob = file.version.content.blob()?;
        let mut away = self.state().away.iter();
        let same = away.rfind(|away| away.blob == blob && away.name == file.name)?;
        Some(same.authors.clone())
    }

    /// The commands in whose time the file last changed, if it was absent or saved before an agent got to it.
    pub(super) fn runs_that_made(&self, name: &[u8], metadata: &Metadata) -> Vec<Run> {
        let runs = self.catalog.runs_at(os::changed(metadata));
        if runs.is_empty() {
            return runs;
        }
        let was_seen = self.state().has_looked_at(name);
        let born = metadata.created().ok().map(catalog::time_of);
        let makers = born.map_or_else(Vec::new, |born| self.catalog.runs_at(born));
        let is_theirs = if makers.is_empty() {
            // A file that is moved here, or only gets another mode, keeps its time of modification.
            was_seen
                && born.is_none_or(|born| born < self.state().look.at)
                && !self.catalog.runs_at(os::modified(metadata)).is_empty()
        } else {
            // A program that replaces the user's file by a rename makes it look new.
            was_seen || self.is_in_own_folder(name)
        };
        // Between two runs the user may have entered rows through the running application.
        let is_shared_database = || makers != runs && sqlite::is_database_file(&self.path(name));
        if is_theirs && !is_shared_database() {
            runs
        } else {
            Vec::new()
        }
    }

    fn is_in_own_folder(&self, name: &[u8]) -> bool {
        folders_above(name).any(|folder| !self.makers_of(&self.path(folder)).is_empty())
    }

    /// The commands in whose time the file or folder came into being.
    pub fn makers_of(&self, path: &std::path::Path) -> Vec<Run> {
        let born = fs::symlink_metadata(path).and_then(|metadata| metadata.created());
        born.map_or_else(
            |_| Vec::new(),
            |born| self.catalog.runs_at(catalog::time_of(born)),
        )
    }

    /// Settles whether the text that no call explained was just a committed version.
    pub fn verify(&self, name: &[u8], authors: &mut Authors) {
        let Some(UserText {
            unless_committed: Some(blob),
            since,
        }) = authors.user.clone()
        else {
            return;
        };
        let path = self.path(name);
        let is_committed = || {
            let repository = self.survey.repository(path.parent()?)?;
            let (name, content) = (&*repository.name_of(&path)?, self.content(*blob)?);
            let known_head = self.state().head.commit.as_deref();
            let known_head = known_head.and_then(|id| ObjectId::try_from(id).ok());
            let trees = [
                repository.head_tree(),
                known_head.and_then(|commit| repository.tree_of(commit)),
            ];
            let ids = super::holdings::ids_of(&repository, &content);
            let mut committed = trees
                .iter()
                .flat_map(|tree| repository.file_in(*tree, name));
            Some(committed.any(|id| ids.contains(&id)))
        };
        authors.user = None;
        if is_committed() != Some(true) {
            authors.add_user(since);
        }
    }

    /// Takes for `call` the changes that another event saw, and couldn't explain, while it was running.
    pub fn claim(&mut self, call: &OpenCall) {
        let is_unexplained = |file: &&Known| {
            let text = file.authors.user.as_ref();
            text.is_some_and(|text| (call.at..self.now).contains(&text.since))
        };
        let files = self.state().files.iter().filter(is_unexplained);
        for mut file in files.cloned().collect::<Vec<_>>() {
            let write = call.write_of(&file.name);
            if write.is_none() && !self.claims(call, &file.name) {
                continue;
            }
            self.catalog.record(Record::Touched(Touch {
                name: file.name.clone(),
                agent: call.agent,
                at: file.version.stamp.map_or(self.now, |stamp| stamp.changed),
                by_program: write.is_none(),
                before: write.map_or(Before::Unknown, |write| write.before.clone()),
            }));
            file.authors.user = None;
            file.authors.add(Share {
                conversation: call.agent.conversation,
                wrote: write.map(|_| call.at),
            });
            self.catalog.record(Record::File(file));
        }
    }

    /// Adds the files of the folders that `call` has copied or moved to its writes.
    pub fn spell_out_folders(&mut self, call: &mut OpenCall) {
        let mut inside = Vec::new();
        for write in &call.writes {
            let path = self.path(&write.name);
            if self
                .state()
                .file(&write.name)
                .is_some_and(|it| it.version.stamp.is_some())
                || !call.traits.is_command
                || !path.is_dir()
            {
                continue;
            }
            let walk = WalkDir::new(path).into_iter();
            let walk = walk
                .filter_entry(|entry| entry.file_name() != ".git")
                .flatten();
            let files = walk.filter(|entry| !entry.file_type().is_dir());
            for entry in files.take(MAX_PLACED_FILES + 1) {
                inside.push(catalog::NamedWrite {
                    name: self.name(entry.path()),
                    ..write.clone()
                });
            }
        }
        if inside.len() > MAX_PLACED_FILES {
            call.traits.is_opaque = true;
            return;
        }
        for write in inside {
            if write.before == Before::Absent && self.state().file(&write.name).is_none() {
                self.catalog.record(Record::File(Known {
                    name: write.name.clone(),
                    version: Version::ABSENT,
                    authors: Authors::default(),
                    is_saved: true,
                    may_be_tracked: true,
                }));
                call.writes.push(write);
            }
        }
    }

    /// The authors that each file which `call` has moved brings along, by its new name.
    pub fn authors_of_moved(&self, call: &OpenCall) -> Vec<(Name, Authors)> {
        let mut brought = Vec::new();
        for moved in &call.moves {
            for write in &call.writes {
                let Some(rest) = below(&write.name, &moved.to) else {
                    continue;
                };
                let source = [&moved.from, rest].concat();
                let authors = match self.state().file(&source) {
                    Some(file) if file.is_saved => continue,
                    Some(file) => file.authors.clone(),
                    None if self.was_nobodys(&source, &write.name) => continue,
                    None => Authors::user(0),
                };
                brought.push((write.name.clone(), authors));
            }
        }
        brought
    }

    /// Whether the file that was `source`, and is now at `name`, was saved, a temp file or a program's.
    fn was_nobodys(&self, source: &[u8], name: &[u8]) -> bool {
        let Ok(metadata) = fs::symlink_metadata(self.path(name)) else {
            return true;
        };
        let modified = os::modified(&metadata);
        (self.state().has_looked_at(source) && modified < self.state().look.at)
            || !self.catalog.runs_at(modified).is_empty()
            || self
                .survey
                .scratch_places()
                .scratch_around(&self.path(source))
                .is_some()
    }

    pub fn add_authors(&mut self, name: &[u8], authors: &Authors) {
        if let Some(file) = self.state().file(name).filter(|file| !file.is_saved) {
            let mut file = file.clone();
            file.authors.merge(authors);
            self.catalog.record(Record::File(file));
        }
    }

    pub(super) fn note_folders_above(&mut self, name: &[u8]) {
        if !catalog::is_outside(name) {
            folders_above(name).for_each(|folder| self.note_folder(folder));
        }
    }
}

fn authors_by(runs: &[Run], metadata: &Metadata) -> Authors {
    if runs.is_empty() {
        return Authors::user(os::changed(metadata));
    }
    let mut authors = Authors::default();
    for run in runs {
        authors.add(Share {
            conversation: run.agent.conversation,
            wrote: None,
        });
    }
    authors
}
