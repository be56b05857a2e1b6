//! A look at the files that the catalog knows: one `stat` for each, and more only for those that have changed.

use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::{fs, io, iter, panic, thread};

use gateward_observe::is_absent;
use gateward_observe::os::{self, Folder, Stat};

use super::Journal;
use crate::catalog::{
    Agent, Authors, Before, Content, Known, Name, OpenCall, Record, Share, Stamp, Superseded,
    Touch, Version, path_of, split_name,
};
use crate::store::sqlite;

/// Fewer are checked sooner than a thread starts.
const FILES_PER_THREAD: usize = 300;
const FILES_PER_BATCH: usize = 60;

/// Who looks, and why.
#[derive(Default)]
pub struct Occasion<'a> {
    pub agent: Option<Agent>,
    /// The call that has just ended.
    pub ended: Option<&'a OpenCall>,
    /// What that call was, for messages.
    pub summary: String,
    /// The user has just restored files, so nothing that went is a loss.
    pub is_restore: bool,
}

/// A known file that is no longer as it was.
pub struct Difference {
    pub old: Known,
    pub new: Version,
}

impl Journal<'_> {
    /// Brings all known files up to date, and finds the losses among them.
    pub fn look(&mut self, occasion: &Occasion) -> io::Result<()> {
        let names = self.stale_names();
        self.look_at(&names, occasion)
    }

    /// The same for some of them.
    pub fn look_at(&mut self, names: &[Name], occasion: &Occasion) -> io::Result<()> {
        let mut differences = Vec::new();
        for name in names {
            differences.extend(self.compare(name));
        }
        let is_command = occasion.ended.is_none_or(|call| call.traits.is_command);
        let has_head_moved = is_command && self.has_head_moved();
        if has_head_moved && let Some(call) = occasion.ended {
            self.record_saves(call);
        }
        let casualties = self.casualties(&differences, occasion);
        for difference in differences {
            self.accept(difference, occasion);
        }
        if has_head_moved {
            self.follow_head(occasion);
        }
        if casualties.is_empty() {
            return Ok(());
        }
        self.settle(casualties, occasion)
    }

    /// Brings one file up to date, with no thought of losses.
    pub fn refresh(&mut self, name: &Name, occasion: &Occasion) {
        if let Some(difference) = self.compare(name) {
            self.accept(difference, occasion);
        }
    }

    /// The known files whose stamps don't vouch for them.
    fn stale_names(&self) -> Vec<Name> {
        let (files, root) = (&self.state().files, self.project.root.as_path());
        let mut names = if files.len() < 2 * FILES_PER_THREAD {
            stale_among(files, root)
        } else {
            stale_on_all_cores(files, root)
        };
        for database in files.iter().filter(|it| it.version.content.is_database()) {
            let sides = sqlite::side_files(&self.path(&database.name));
            let sides = sides.iter().map(|path| self.name(path));
            names.extend(sides.filter(|name| self.state().file(name).is_none()));
        }
        names
    }

    fn stat(&self, name: &[u8]) -> io::Result<Stat> {
        fs::symlink_metadata(self.path(name)).map(|metadata| Stat::from(&metadata))
    }

    /// Stores the file's current version. A file that isn't known yet becomes so, if it exists.
    fn compare(&mut self, name: &Name) -> Option<Difference> {
        let Some(old) = self.state().file(name).cloned() else {
            if self.stat(name).is_ok() {
                self.adopt(name, None);
            }
            return None;
        };
        if !old.version.is_racy && fits(&old.version, self.stat(name)) {
            return None;
        }
        let new = self.read_version(name, &old.version)?;
        if !new.has_same_content(&old.version) {
            return Some(Difference { old, new });
        }
        if new != old.version {
            self.catalog.record(Record::File(Known {
                version: new,
                ..old
            }));
        }
        None
    }

    /// Records a new version with its authors.
    fn accept(&mut self, Difference { old, new }: Difference, occasion: &Occasion) {
        if !old.is_saved && matches!(old.version.content, Content::File { .. } | Content::Link(_)) {
            self.catalog.record(Record::Superseded(Superseded {
                name: old.name.clone(),
                at: self.now,
                content: old.version.content.clone(),
            }));
        }
        let before = self.before(&old);
        let is_new = old.version.content == Content::Absent;
        let mut file = Known {
            version: new,
            is_saved: false,
            ..old
        };
        if old.is_saved || file.version.size() == 0 {
            file.authors = Authors::default();
        }
        let writer = self.writer_of(&file, occasion);
        if writer.is_none() && file.may_be_tracked && file.version.stamp.is_some() {
            self.ask_git(&mut file);
        }
        let changed = file.version.stamp.map_or(self.now, |stamp| stamp.changed);
        let program = occasion.ended.filter(|call| self.claims(call, &file.name));
        let toucher = match (writer, program) {
            _ if file.is_saved => None,
            (Some(call), _) => {
                file.authors.add(Share {
                    conversation: call.agent.conversation,
                    wrote: Some(call.at),
                });
                if let Some(write) = call.write_of(&file.name)
                    && write.made_from.is_some()
                {
                    file.authors.made_from.clone_from(&write.made_from);
                }
                Some((call.agent, false))
            }
            (None, Some(call)) => {
                file.authors.add(Share {
                    conversation: call.agent.conversation,
                    wrote: None,
                });
                Some((call.agent, true))
            }
            // Git has merged saved text into it, which makes it no more the user's than it was.
            _ if !old.is_saved && occasion.ended.is_some_and(|call| call.traits.uses_git) => None,
            _ => {
                file.authors.add_user(changed);
                None
            }
        };
        if let Some(authors) = self.authors_of_returned(&file) {
            file.authors = authors;
        }
        if let Some((agent, by_program)) = toucher {
            self.catalog.record(Record::Touched(Touch {
                name: file.name.clone(),
                agent,
                at: changed,
                by_program,
                before,
            }));
        }
        if file.version.content == Content::Absent {
            return self.catalog.record(Record::Forgotten(file.name));
        }
        if is_new {
            self.note_folders_above(&file.name);
        }
        self.catalog.record(Record::File(file));
    }

    /// The call that named the file and has ended, or that announced exactly this content.
    pub(super) fn writer_of<'c>(
        &'c self,
        file: &Known,
        occasion: &'c Occasion,
    ) -> Option<&'c OpenCall> {
        let blob = file.version.content.blob();
        let announced = |call: &&OpenCall| {
            let write = call.write_of(&file.name);
            blob.is_some() && write.is_some_and(|write| write.expected == blob)
        };
        let ended = occasion
            .ended
            .filter(|call| call.write_of(&file.name).is_some());
        ended.or_else(|| self.state().calls.iter().rfind(announced))
    }

    /// Whether a change to the file while `call` ran counts as its programs' doing.
    pub(super) fn claims(&self, call: &OpenCall, name: &[u8]) -> bool {
        let is_writing =
            |other: &OpenCall| other.agent != call.agent && other.write_of(name).is_some();
        call.claims_changes() && !self.state().calls.iter().any(is_writing)
    }

    /// Finds out whether git holds the file as it is.
    pub(super) fn ask_git(&self, file: &mut Known) {
        let observed = self.survey.file(&self.path(&file.name));
        file.may_be_tracked = observed.state.head.or(observed.state.index).is_some();
        file.is_saved = file.may_be_tracked && observed.state.is_clean();
        if file.is_saved {
            file.authors = Authors::default();
        }
    }

    pub fn before(&self, file: &Known) -> Before {
        match file.version.content {
            Content::NotKept { .. } if file.is_saved => self.as_committed(),
            ref content => content.as_before(),
        }
    }

    pub(super) fn as_committed(&self) -> Before {
        let commit = self.state().head.commit.clone();
        commit.map_or(Before::Absent, Before::Committed)
    }
}

fn stale_among(files: &[Known], root: &Path) -> Vec<Name> {
    let folder_of = |file: &Known| path_of(root, split_name(&file.name).0);
    let are_neighbours =
        |one: &Known, next: &Known| split_name(&one.name).0 == split_name(&next.name).0;
    let mut names = Vec::new();
    for neighbours in files.chunk_by(are_neighbours) {
        let mut folder = None;
        if neighbours.len() > 4 {
            folder = Folder::open(&folder_of(&neighbours[0])).ok();
        }
        for file in neighbours {
            let stat = match &folder {
                Some(folder) => folder.stat(split_name(&file.name).1),
                None => fs::symlink_metadata(path_of(root, &file.name)).map(|it| Stat::from(&it)),
            };
            if file.version.is_racy || !fits(&file.version, stat) {
                names.push(file.name.clone());
            }
        }
    }
    names
}

fn stale_on_all_cores(files: &[Known], root: &Path) -> Vec<Name> {
    // Asking how many cores there are takes as long as a hundred files.
    let count = match files.len() / FILES_PER_THREAD {
        ..=4 => 2,
        most => gateward_observe::cores().min(most),
    };
    // Threads start late, so each takes its next batch when it is ready for one.
    let batches = Mutex::new(files.chunks(FILES_PER_BATCH));
    let work = || {
        let next = || {
            batches
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .next()
        };
        let stale = iter::from_fn(next).flat_map(|batch| stale_among(batch, root));
        stale.collect::<Vec<_>>()
    };
    os::share_one_heap();
    thread::scope(|threads| {
        let start = |_| {
            thread::Builder::new().spawn_scoped(threads, || {
                os::alarm::watch_this_thread();
                work()
            })
        };
        // Where no thread can be had, this one does all the work.
        let started: Vec<_> = (1..count).flat_map(start).collect();
        let mut names = work();
        for thread in started {
            names.extend(
                thread
                    .join()
                    .unwrap_or_else(|cause| panic::resume_unwind(cause)),
            );
        }
        names.sort();
        names
    })
}

/// A file that can't be looked at is taken to be as it was.
fn fits(version: &Version, stat: io::Result<Stat>) -> bool {
    match stat {
        Ok(stat) if !stat.is_folder => version.stamp == Some(Stamp::from(stat)),
        Err(error) if !is_absent(&error) => true,
        _ => version.stamp.is_none(),
    }
}
