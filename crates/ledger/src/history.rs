//! The questions that the ledger answers.

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};

use gateward_observe::Project;

use crate::entry::{End, Entry, Kind, LedgerFile, Start, Time, time_of};
use crate::output::{Outcome, Reading};
use crate::version::{Version, is_code};

/// How many runs back one is looked for that saw the code as it is now.
const MAX_RUNS_COMPARED: usize = 8;

/// The newest entries of one conversation.
pub struct Ledger {
    entries: Vec<Entry>,
}

/// What is known of the tests of the code as it is now.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum TestStatus {
    /// Nothing speaks against them: they passed, or their output can't be read, or there was no cause to run them.
    NoObjection,
    Failed {
        run: LastRun,
        /// The runner's own line.
        summary: String,
    },
    /// These files changed after the last run.
    Stale { run: LastRun, files: Vec<PathBuf> },
    /// The turn changed these files, and ran no test.
    NotRun { files: Vec<PathBuf> },
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct LastRun {
    pub command: String,
    /// In milliseconds since 1970.
    pub ended_at: u64,
}

/// Whether a command has succeeded since the last edit.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Requirement {
    /// It has, or nothing that counts was edited.
    Met,
    NeverRan,
    Failed,
    /// A pipe or a later step hid its exit status, and its output doesn't tell either.
    Unclear,
    Stale {
        edited: PathBuf,
    },
}

/// A call from its start to its end.
struct Run<'a> {
    /// The index of its start.
    position: usize,
    start: &'a Start,
    end: &'a End,
    ended_at: Time,
    reading: Option<&'a Reading>,
}

struct TestRun<'a> {
    position: usize,
    ended_at: Time,
    command: &'a str,
    /// The runner's line, if the run failed.
    failure: Option<&'a str>,
}

impl Ledger {
    pub fn read(project: &Project, conversation: &str) -> io::Result<Self> {
        let entries = LedgerFile::of(project, conversation).read()?;
        Ok(Self { entries })
    }

    pub fn has_calls(&self) -> bool {
        self.entries
            .iter()
            .any(|entry| !matches!(entry.kind, Kind::Turn))
    }

    /// When the user's last prompt came, in milliseconds since 1970. Not every host reports prompts.
    pub fn prompted_at(&self) -> Option<u64> {
        let entry = self.entries.get(self.turn_start())?;
        matches!(entry.kind, Kind::Turn).then_some(entry.at)
    }

    /// Only what one subagent did, and the prompts.
    #[must_use]
    pub fn of_subagent(mut self, id: &str) -> Self {
        self.entries.retain(|entry| {
            entry.subagent.as_deref() == Some(id) || matches!(entry.kind, Kind::Turn)
        });
        self
    }

    /// The files that calls of this turn named as theirs to write or delete.
    pub fn edited_in_turn(&self) -> HashSet<&Path> {
        self.edits_from(self.turn_start())
            .map(|(path, _)| path)
            .collect()
    }

    pub fn was_edited_before_turn(&self, file: &Path) -> bool {
        self.entries[..self.turn_start()]
            .iter()
            .any(|entry| matches!(&entry.kind, Kind::Edit { path, .. } if path == file))
    }

    /// Whether a run of this turn failed, or the last one before it.
    pub fn has_seen_failure_in_turn(&self) -> bool {
        let (runs, turn_start) = (self.test_runs(), self.turn_start());
        let first = runs
            .iter()
            .rposition(|run| run.position < turn_start)
            .unwrap_or(0);
        runs[first..].iter().any(|run| run.failure.is_some())
    }

    /// `changed` are the code files that the turn changed, by whatever program. `counts` picks the files that matter.
    pub fn test_status(&self, changed: &[PathBuf], counts: impl Fn(&Path) -> bool) -> TestStatus {
        let runs = self.test_runs();
        let turn_start = self.turn_start();
        if !changed.is_empty() && runs.last().is_none_or(|run| run.position < turn_start) {
            return TestStatus::NotRun {
                files: changed.to_vec(),
            };
        }
        let Some(last) = runs.last() else {
            return TestStatus::NoObjection;
        };
        let changed_since = |run: &TestRun| {
            let mut files = self.edited_since(
                run.position,
                |path| is_code(path) && counts(path),
                |old, new| old.code != new.code,
            );
            files.extend(self.touched_since(run, changed));
            files
        };
        // An agent may break the code to see a test fail, and then put it back. The run before that still holds.
        let current = runs
            .iter()
            .rev()
            .take(MAX_RUNS_COMPARED)
            .find(|run| changed_since(run).is_empty());
        let run = current.unwrap_or(last);
        let is_checked_out_since = self.entries[run.position..]
            .iter()
            .any(|entry| matches!(entry.kind, Kind::Checkout));
        let last_run = LastRun {
            command: run.command.into(),
            ended_at: run.ended_at,
        };
        match run.failure {
            Some(summary) if !is_checked_out_since => TestStatus::Failed {
                run: last_run,
                summary: summary.into(),
            },
            _ if current.is_some() => TestStatus::NoObjection,
            _ => TestStatus::Stale {
                run: last_run,
                files: changed_since(run),
            },
        }
    }

    /// Whether a command that `is_required` has succeeded since the last edit of a file that `counts`.
    pub fn requirement(
        &self,
        is_required: impl Fn(&str, &[String]) -> bool,
        counts: impl Fn(&Path) -> bool,
    ) -> Requirement {
        let edited_since = |position| self.edited_since(position, &counts, |old, new| old != new);
        if edited_since(0).is_empty() {
            return Requirement::Met;
        }
        let runs = self.runs();
        let last = runs.iter().rev().find_map(|run| {
            let mut steps = run.start.required.iter();
            let step = steps.rfind(|step| is_required(&step.program, &step.arguments))?;
            Some((run, step))
        });
        let Some((run, step)) = last else {
            return Requirement::NeverRan;
        };
        if let Some(edited) = edited_since(run.position).pop() {
            return Requirement::Stale { edited };
        }
        match run.reading.map(|reading| reading.outcome) {
            Some(Outcome::Failed) => Requirement::Failed,
            Some(Outcome::Passed) if step.status_is_hidden => Requirement::Met,
            _ if step.status_is_hidden => Requirement::Unclear,
            _ if run.end.succeeded => Requirement::Met,
            _ => Requirement::Failed,
        }
    }

    fn turn_start(&self) -> usize {
        self.entries
            .iter()
            .rposition(|entry| matches!(entry.kind, Kind::Turn))
            .unwrap_or(0)
    }

    /// The calls that have returned, in the order of their ends.
    fn runs(&self) -> Vec<Run<'_>> {
        let mut started = HashMap::new();
        let mut runs: Vec<Run> = Vec::new();
        for (position, entry) in self.entries.iter().enumerate() {
            match &entry.kind {
                Kind::Start(start) => {
                    started.insert(start.call, (position, start));
                }
                Kind::End(end) => match started.remove(&end.call) {
                    Some((position, start)) => runs.push(Run {
                        position,
                        start,
                        end,
                        ended_at: entry.at,
                        reading: end.reading.as_ref(),
                    }),
                    None => {
                        if let Some(run) = runs.iter_mut().rfind(|run| run.start.tests.is_some())
                            && run.is_continued_by(end)
                        {
                            run.reading = end.reading.as_ref();
                        }
                    }
                },
                _ => {}
            }
        }
        runs
    }

    fn test_runs(&self) -> Vec<TestRun<'_>> {
        let runs = self.runs();
        let mut tests: Vec<TestRun> = runs.iter().filter_map(Run::as_test_run).collect();
        // Some hosts show the hook nothing that a subagent does, and some tools run tests without a command.
        let sees_subagents = self.entries.iter().any(|entry| entry.subagent.is_some());
        for (position, entry) in self.entries.iter().enumerate() {
            let command = match &entry.kind {
                Kind::Delegated if !sees_subagents => "a subagent",
                // The folder of a `cd` can be there although the hook didn't find it, and then saw no run coming.
                Kind::End(End {
                    call,
                    command,
                    reading: Some(reading),
                    ..
                }) if reading.outcome == Outcome::Passed
                    && reading.is_distinctive
                    && command.as_ref().is_none_or(|line| line.starts_with("cd "))
                    && runs.iter().all(|run| run.start.call != *call) =>
                {
                    command.as_deref().unwrap_or("outside the shell")
                }
                _ => continue,
            };
            tests.push(TestRun {
                position,
                ended_at: entry.at,
                command,
                failure: None,
            });
        }
        tests.sort_by_key(|run| run.position);
        tests
    }

    fn edits_from(&self, position: usize) -> impl Iterator<Item = (&Path, Option<Version>)> {
        self.entries[position..]
            .iter()
            .filter_map(|entry| match &entry.kind {
                Kind::Edit { path, before } => Some((path.as_path(), *before)),
                _ => None,
            })
    }

    /// The files that calls have edited from `position` on, and that now differ from what they were then.
    fn edited_since(
        &self,
        position: usize,
        counts: impl Fn(&Path) -> bool,
        differ: impl Fn(Version, Version) -> bool,
    ) -> Vec<PathBuf> {
        let mut seen = HashSet::new();
        let mut files = Vec::new();
        for (path, before) in self.edits_from(position) {
            if !seen.insert(path) || !counts(path) {
                continue;
            }
            let has_changed = match (before, Version::of(path)) {
                (Some(before), Some(now)) => differ(before, now),
                (None, now) => now.is_some(),
                // Clearing away its own scratch file changes nothing.
                (Some(_), None) => !self.was_created(path),
            };
            if has_changed {
                files.push(path.to_owned());
            }
        }
        files
    }

    fn was_created(&self, file: &Path) -> bool {
        self.edits_from(0)
            .find(|(path, _)| *path == file)
            .is_some_and(|(_, before)| before.is_none())
    }

    /// The files among `changed` that some unknown program has written since the run. Only their times tell, and those
    /// mean nothing once a formatter or git has been at work.
    fn touched_since(&self, run: &TestRun, changed: &[PathBuf]) -> Vec<PathBuf> {
        let until = self.entries[run.position..]
            .iter()
            .find(|entry| matches!(entry.kind, Kind::Format | Kind::Checkout))
            .map_or(Time::MAX, |entry| entry.at.saturating_sub(FILE_CLOCK_STEP));
        let named: HashSet<&Path> = self
            .edits_from(run.position)
            .map(|(path, _)| path)
            .collect();
        let is_touched = |path: &&PathBuf| {
            let modified = path.metadata().and_then(|metadata| metadata.modified());
            !named.contains(path.as_path())
                && modified.is_ok_and(|time| (run.ended_at + 1..until).contains(&time_of(time)))
        };
        changed.iter().filter(is_touched).cloned().collect()
    }
}

/// A file's time may lag this far behind the clock.
const FILE_CLOCK_STEP: Time = 20;

impl<'a> Run<'a> {
    /// Whether a later call shows this run's output, by printing its log or by asking the host for it.
    fn is_continued_by(&self, later: &End) -> bool {
        let shows_output = match (&later.command, &self.start.log) {
            (Some(command), Some(log)) => command.contains(log),
            (Some(_), None) => false,
            (None, _) => true,
        };
        shows_output && self.end.reading.is_none() && later.reading.is_some()
    }

    fn as_test_run(&self) -> Option<TestRun<'a>> {
        let command = match (&self.start.tests, self.reading) {
            (_, Some(reading)) if reading.outcome == Outcome::NothingRan => return None,
            (Some(step), _) => step,
            (None, Some(reading)) if reading.is_distinctive => self.end.command.as_ref()?,
            (None, _) => return None,
        };
        let failure = match self.reading {
            Some(reading) if reading.outcome == Outcome::Failed && !self.start.may_fail => {
                Some(reading.line.as_str())
            }
            _ => None,
        };
        Some(TestRun {
            position: self.position,
            ended_at: self.ended_at,
            command,
            failure,
        })
    }
}
