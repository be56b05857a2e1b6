//! The catalog's older records: one file for each time that it was started anew, named by that time.

use std::cell::RefCell;
use std::collections::HashSet;
use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use gateward_observe::state::open_private;
use gateward_observe::{Places, os};
use jiff::Timestamp;

use super::{Catalog, Content, FOLDER, Record, Run, Time, files_in, frames, now, records};

/// About 4,000 calls that change something.
const MAX_FILES: usize = 128;

pub(super) fn add(folder: &Path, time: Time, frames: &[u8]) -> io::Result<()> {
    let path = folder.join("history").join(time.to_string());
    open_private(&path, OpenOptions::new().write(true))?.write_all(frames)?;
    let files = listed(folder);
    for (_, path) in &files[..files.len().saturating_sub(MAX_FILES)] {
        fs::remove_file(path)?;
    }
    Ok(())
}

pub(super) fn hand_over(from: &Path, to: &Path) -> io::Result<()> {
    os::create_private_folder(&to.join("history"))?;
    for (time, path) in listed(from) {
        os::replace(&path, &to.join("history").join(time.to_string()))?;
    }
    Ok(())
}

/// Oldest first.
fn listed(folder: &Path) -> Vec<(Time, PathBuf)> {
    let timed = |path: PathBuf| Some((path.file_name()?.to_str()?.parse().ok()?, path));
    let mut files: Vec<_> = files_in(&folder.join("history"))
        .filter_map(timed)
        .collect();
    files.sort();
    files
}

fn read(path: &Path) -> Vec<Record> {
    let bytes = fs::read(path).unwrap_or_default();
    frames(&bytes).flat_map(records).collect()
}

fn runs_among(records: impl IntoIterator<Item = Record>) -> Vec<Run> {
    let run = |record| match record {
        Record::Ran(run) => Some(run),
        _ => None,
    };
    records.into_iter().filter_map(run).collect()
}

/// The runs of the current file, and of the older ones as far as they have been asked for.
pub(super) struct Runs {
    recent: Vec<Run>,
    older: RefCell<Vec<OlderRuns>>,
}

struct OlderRuns {
    until: Time,
    path: PathBuf,
    runs: Option<Vec<Run>>,
}

impl Catalog {
    fn recent_records(&self) -> impl Iterator<Item = Record> {
        let frames = frames(self.split().1).chain([self.pending.as_slice()]);
        frames.flat_map(records)
    }

    /// All records from `time` on, and some before it, oldest first.
    pub fn records_since(&self, time: Time) -> impl Iterator<Item = Record> {
        let older = listed(&self.folder).into_iter();
        let older = older.filter(move |(until, _)| *until >= time);
        older
            .flat_map(|(_, path)| read(&path))
            .chain(self.recent_records())
    }

    /// The commands that were running at `time` and claim what changed meanwhile.
    pub fn runs_at(&self, time: Time) -> Vec<Run> {
        self.runs_around(time, |run| run.claims_changes && run.includes(time))
    }

    /// The runs that pass `test`, among those that ended soon after `time`.
    pub fn runs_around(&self, time: Time, test: impl Fn(&Run) -> bool) -> Vec<Run> {
        let runs = self.runs.get_or_init(|| {
            let unread = |(until, path)| OlderRuns {
                until,
                path,
                runs: None,
            };
            Runs {
                recent: runs_among(self.recent_records()),
                older: RefCell::new(listed(&self.folder).into_iter().map(unread).collect()),
            }
        });
        let mut found: Vec<Run> = runs.recent.iter().copied().filter(&test).collect();
        let mut older = runs.older.borrow_mut();
        // A run is recorded when it ends, which can be in the file after the one that it began in.
        for file in older.iter_mut().filter(|file| file.until >= time).take(2) {
            let runs = file
                .runs
                .get_or_insert_with(|| runs_among(read(&file.path)));
            found.extend(runs.iter().copied().filter(&test));
        }
        found
    }
}

/// What the catalogs of all projects need of the store.
pub struct InUse {
    /// The current version of each known file, as its blob and length.
    pub current: Vec<(String, u64)>,
    /// The ids of the copies that running turns rest on.
    pub copies: HashSet<String>,
    catalogs: Vec<Catalog>,
}

impl InUse {
    pub fn gather(places: &Places) -> Self {
        let projects = files_in(&places.state.join("projects"));
        let catalogs: Vec<_> = projects
            .map(|project| Catalog::read_in(project.join(FOLDER)))
            .collect();
        let (mut current, mut copies, now) = (Vec::new(), HashSet::new(), now());
        for Catalog { state, .. } in &catalogs {
            let contents = state.files.iter().map(|file| &file.version.content);
            current.extend(contents.filter_map(blob_of));
            for conversation in state.conversations.iter().filter(|it| it.is_in_turn) {
                copies.extend(conversation.checkpoint.clone());
            }
            let calls = state.calls.iter().filter(|call| {
                let conversation = state.conversation(call.agent.conversation);
                conversation.is_some_and(|conversation| conversation.is_running(now))
            });
            let names = calls.filter_map(|call| call.rescue.as_deref());
            copies.extend(names.filter_map(|name| Some(name.rsplit_once('-')?.1.to_owned())));
        }
        Self {
            current,
            copies,
            catalogs,
        }
    }

    /// The versions that others have replaced since `time`, newest first.
    pub fn superseded(&self, time: Timestamp) -> Vec<(String, u64)> {
        let since = time.as_nanosecond() as Time;
        let mut versions = Vec::new();
        for record in self.catalogs.iter().flat_map(|it| it.records_since(since)) {
            if let Record::Superseded(old) = record
                && old.at >= since
            {
                versions.extend(blob_of(&old.content).map(|blob| (old.at, blob)));
            }
        }
        versions.sort_by_key(|(at, _)| -at);
        versions.into_iter().map(|(_, blob)| blob).collect()
    }
}

fn blob_of(content: &Content) -> Option<(String, u64)> {
    match content {
        Content::File { blob, bytes, .. } => Some((blob.to_string(), *bytes)),
        _ => None,
    }
}
