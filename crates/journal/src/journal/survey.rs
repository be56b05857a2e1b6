//! The full look, which finds all of a project's unsaved files.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::Path;

use gateward_observe::git::{Observed, Work};

use super::{Journal, Occasion, folders_above};
use crate::catalog::{self, Content, Gap, Known, Look, Name, Record, Touch, below};
use crate::unsaved::Unsaved;

const MAX_GAPS: usize = 64;
const MAX_FOLDER_MODES: usize = 200;
/// The most files outside the project whose authors are remembered from one turn to the next.
const MAX_OUTSIDE_FILES: usize = 32;

impl Journal<'_> {
    /// Takes in the unsaved files that the catalog doesn't have, and forgets those that are saved. It follows a
    /// [`look`](Self::look), and returns the names that are new.
    pub fn look_everywhere(&mut self, occasion: &Occasion) -> Vec<Name> {
        if std::mem::replace(&mut self.has_looked_everywhere, true) {
            return Vec::new();
        }
        let at = catalog::now();
        let mut unsaved = Unsaved::find(self.project, &self.survey);
        let size = |file: &Observed| match self.state().file(&self.name(&file.path)) {
            Some(_) => 0,
            None => file.path.symlink_metadata().map_or(0, |it| it.len()),
        };
        // Where not all fits, small files get the room.
        unsaved
            .files
            .sort_by_cached_key(|file| (file.state.ignored, size(file)));
        let (mut found, mut new) = (HashSet::new(), Vec::new());
        for file in &unsaved.files {
            let name = self.name(&file.path);
            match self.state().file(&name) {
                Some(known) if !known.is_saved => {
                    let mut checked = known.clone();
                    checked.may_be_tracked = file.state.head.or(file.state.index).is_some();
                    self.verify(&name, &mut checked.authors);
                    if checked != *known {
                        self.catalog.record(Record::File(checked));
                    }
                }
                _ => {
                    self.adopt(&name, Some(&file.state));
                    if file.state.work == Work::Absent {
                        self.note_deletion(&name, occasion);
                    }
                    new.push(name.clone());
                }
            }
            found.insert(name);
        }
        let mut gaps: Vec<Gap> = unsaved.gaps.iter().map(|path| self.gap(path)).collect();
        if gaps.len() > MAX_GAPS {
            gaps = vec![self.gap(&self.project.root)];
        }
        self.forget_all_but(&found, &gaps);
        self.note_folders();
        self.catalog.record(Record::Looked(Look { at, gaps }));
        self.note_head();
        if let Some(folders) = &unsaved.listed
            && self.catalog.is_writable()
            && let Err(error) = self.note_seen(at, folders)
        {
            gateward_model::debug!("the next full look will ask git again: {error}");
        }
        new
    }

    fn gap(&self, path: &Path) -> Gap {
        let name = self.name(path);
        let mut former = self.state().look.gaps.iter();
        Gap {
            was_said: former.any(|gap| gap.name == name && gap.was_said),
            name,
        }
    }

    /// A deletion has no time of its own. It counts as the agent's if its folder changed while a command ran.
    fn note_deletion(&mut self, name: &Name, occasion: &Occasion) {
        let path = self.path(name);
        let mut folders = path.ancestors().skip(1);
        let Some(folder) = folders.find_map(|folder| fs::metadata(folder).ok()) else {
            return;
        };
        let (changed, since) = (
            gateward_observe::os::modified(&folder),
            self.state().look.at,
        );
        let is_candidate = |run: &catalog::Run| {
            let agent = occasion.agent.map(|agent| agent.conversation);
            agent == Some(run.agent.conversation) && run.from >= since && run.from <= changed
        };
        if let Some(run) = self.catalog.runs_around(changed, is_candidate).last() {
            self.catalog.record(Record::Touched(Touch {
                name: name.clone(),
                agent: run.agent,
                at: changed.min(run.to),
                by_program: run.claims_changes,
                before: self.as_committed(),
            }));
        }
    }

    fn forget_all_but(&mut self, found: &HashSet<Name>, gaps: &[Gap]) {
        let is_awaited = |file: &Known| {
            let mut calls = self.state().calls.iter();
            calls.any(|call| call.write_of(&file.name).is_some())
        };
        let (mut forgotten, mut outside) = (Vec::new(), Vec::new());
        for file in &self.state().files {
            if found.contains(&file.name) || is_awaited(file) {
                continue;
            }
            let is_work = !file.is_saved && file.version.content != Content::Absent;
            let is_unseen = || {
                gaps.iter()
                    .any(|gap| below(&file.name, &gap.name).is_some())
            };
            if is_work && catalog::is_outside(&file.name) {
                outside.push(file);
            } else if !is_work || !is_unseen() || self.is_clean(file) {
                forgotten.push(file.name.clone());
            }
        }
        outside.sort_by_key(|file| file.version.stamp.map(|stamp| -stamp.changed));
        for (index, file) in outside.into_iter().enumerate() {
            if index >= MAX_OUTSIDE_FILES || self.is_clean(file) {
                forgotten.push(file.name.clone());
            }
        }
        for name in forgotten {
            self.catalog.record(Record::Forgotten(name));
        }
    }

    fn is_clean(&self, file: &Known) -> bool {
        self.survey.file(&self.path(&file.name)).state.is_clean()
    }

    fn note_folders(&mut self) {
        let names = self.state().files.iter().map(|file| &file.name);
        let inside = names.filter(|name| !catalog::is_outside(name));
        let folders: BTreeSet<&[u8]> = inside.flat_map(|name| folders_above(name)).collect();
        let folders: BTreeSet<Name> = folders.into_iter().map(Name::from).collect();
        let noted = self.state().folder_modes.keys();
        let stale: Vec<Name> = noted.filter(|it| !folders.contains(*it)).cloned().collect();
        // A loss that is being settled still needs the modes of folders that are gone.
        for folder in stale {
            if self.path(&folder).exists() || self.state().folder_modes.len() > MAX_FOLDER_MODES {
                self.catalog.record(Record::Folder(folder, None));
            }
        }
        folders.iter().for_each(|folder| self.note_folder(folder));
    }
}
