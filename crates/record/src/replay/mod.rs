//! What the gate would have said to the calls in an agent's own transcripts. Nothing is written.

mod code_mode;
pub(crate) mod judge;
mod transcript;

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{env, io, thread};

use gateward_model::{Decision, Host, Ruling};
use gateward_observe::Places;
use gateward_observe::state::hash_of;
use jiff::Timestamp;
use judge::Judge;
use serde::Serialize;
use walkdir::WalkDir;

/// As much as the hook has. Only the pages that are used take memory.
const STACK_BYTES: usize = 256 << 20;
/// A call's id of this length is random, and so is found in no other conversation.
const RANDOM_ID_LENGTH: usize = 16;

pub struct Transcript {
    pub path: PathBuf,
    pub bytes: u64,
}

#[derive(Debug, Default, Serialize)]
pub struct Replay {
    pub transcripts: u64,
    pub calls: u64,
    pub stopped: u64,
    /// How many of the stopped calls were judged on files as they are now.
    pub on_todays_tree: u64,
    pub by_rule: BTreeMap<String, u64>,
    /// The newest stops, oldest first.
    pub stops: Vec<Stop>,
    /// Why some files could not be read.
    pub problems: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Stop {
    pub time: Option<Timestamp>,
    pub host: Host,
    pub project: String,
    pub transcript: String,
    pub summary: String,
    pub decision: Decision,
    pub rulings: Vec<Ruling>,
    /// The verdict rests on files, which may have been different when the call was made.
    pub on_todays_tree: bool,
}

/// Where Claude Code, Codex and Gemini CLI keep their transcripts.
pub fn usual_folders(home: &Path) -> Vec<PathBuf> {
    let moved = |variable| {
        env::var_os(variable)
            .filter(|path| !path.is_empty())
            .map(PathBuf::from)
    };
    let codex = moved("CODEX_HOME").unwrap_or_else(|| home.join(".codex"));
    let folders = [
        moved("CLAUDE_CONFIG_DIR")
            .unwrap_or_else(|| home.join(".claude"))
            .join("projects"),
        codex.join("sessions"),
        codex.join("archived_sessions"),
        moved("GEMINI_CLI_HOME")
            .unwrap_or_else(|| home.into())
            .join(".gemini/tmp"),
    ];
    folders
        .into_iter()
        .filter(|folder| folder.is_dir())
        .collect()
}

/// These files, and the transcripts in these folders.
pub fn find(paths: &[PathBuf]) -> io::Result<Vec<Transcript>> {
    let mut found = Vec::new();
    for entry in paths.iter().flat_map(WalkDir::new) {
        let entry = match entry {
            Err(error) if error.depth() == 0 => return Err(error.into()),
            Err(_) => continue,
            Ok(entry) => entry,
        };
        let name = entry.file_name().to_string_lossy();
        let is_transcript = name.ends_with(".jsonl")
            || name.ends_with(".jsonl.zst")
            || (name.starts_with("session-") && name.ends_with(".json"));
        let about = entry.path().metadata().ok();
        if let Some(about) = about.filter(|about| {
            if entry.depth() == 0 {
                !about.is_dir()
            } else {
                is_transcript && about.is_file()
            }
        }) {
            found.push(Transcript {
                bytes: about.len(),
                path: entry.into_path(),
            });
        }
    }
    Ok(found)
}

/// Judges every call and keeps the newest `limit` stops. `advance` is told of the bytes that have been read.
pub fn run(
    transcripts: &[Transcript],
    places: &Places,
    limit: usize,
    advance: impl Fn(u64) + Sync,
) -> io::Result<Replay> {
    let (waiting, replay) = (
        Mutex::new(transcripts.iter()),
        Mutex::new(Replay::default()),
    );
    // A forked or resumed conversation repeats earlier calls, and Gemini writes a call again whenever its state changes.
    let seen = Mutex::new(HashSet::new());
    let is_repeated = |call: &transcript::PastCall| {
        // A fork can give its copies a new time. But some models count their ids from one, in every conversation.
        let time = match call.id {
            Some(id) if id.len() >= RANDOM_ID_LENGTH => None,
            _ => call.time,
        };
        let is_marked = call.id.is_some() || time.is_some();
        is_marked && !locked(&seen).insert(hash_of((call.id, time, call.tool, call.input)))
    };
    let next = || locked(&waiting).next();
    let work = || {
        let mut judge = Judge::new(places);
        while let Some(Transcript { path, .. }) = next() {
            let mut calls = 0;
            let outcome = transcript::read(path, &advance, |call| {
                if is_repeated(call) {
                    return;
                }
                calls += 1;
                judge
                    .stop(call, path)
                    .into_iter()
                    .for_each(|stop| locked(&replay).add(stop, limit));
            });
            let mut replay = locked(&replay);
            replay.calls += calls;
            match outcome {
                Ok(()) => replay.transcripts += 1,
                Err(error) => replay.problems.push(format!("{}: {error}", path.display())),
            }
        }
    };
    let workers = gateward_observe::cores().min(transcripts.len());
    thread::scope(|scope| {
        (0..workers).try_for_each(|_| {
            thread::Builder::new()
                .stack_size(STACK_BYTES)
                .spawn_scoped(scope, work)
                .map(drop)
        })
    })?;
    let mut replay = replay.into_inner().unwrap_or_else(PoisonError::into_inner);
    replay.keep_newest(limit);
    Ok(replay)
}

fn locked<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Replay {
    fn add(&mut self, stop: Stop, limit: usize) {
        self.stopped += 1;
        self.on_todays_tree += u64::from(stop.on_todays_tree);
        if let Some(first) = stop.rulings.first() {
            *self.by_rule.entry(first.finding.rule.clone()).or_default() += 1;
        }
        self.stops.push(stop);
        if self.stops.len() / 2 > limit {
            self.keep_newest(limit);
        }
    }

    fn keep_newest(&mut self, limit: usize) {
        self.stops
            .sort_by(|a, b| (a.time, &a.summary).cmp(&(b.time, &b.summary)));
        self.stops.drain(..self.stops.len().saturating_sub(limit));
    }
}
