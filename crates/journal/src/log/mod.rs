//! The record of every verdict: one JSON line for each call, in the order of arrival.
//!
//! Whatever has an id is also written to a second, much shorter series, so that finding it never reads the first.

mod entry;
mod series;

use std::collections::VecDeque;
use std::io;
use std::path::Path;

pub use entry::{Entry, EntryKind, loggable, redelivery_window};
use gateward_model::{Decision, Host};
use jiff::Timestamp;
use series::Series;
pub use series::Tail;

use gateward_observe::Places;
use gateward_settings::LogSettings;

/// How much of the log's end counts as recent.
const RECENT_BYTES: u64 = 1 << 20;

pub struct Log {
    calls: Series,
    notable: Series,
}

impl Log {
    pub fn of(places: &Places) -> Self {
        let folder = places.state.join("log.v1");
        Self {
            calls: Series::new(&folder, "calls"),
            notable: Series::new(&folder, "notable"),
        }
    }

    pub fn append(&self, entry: &Entry, limits: &LogSettings) -> io::Result<()> {
        let line = gateward_observe::state::line(entry)?;
        let share = limits.max_bytes() / 16;
        if entry.id.is_some() {
            self.notable.append(&line, share)?;
        }
        self.calls.append(&line, share * 15)
    }

    /// Every entry, read lazily from the end. A call that was delivered twice comes once.
    pub fn newest_first(&self) -> impl Iterator<Item = Entry> + use<> {
        entries(self.calls.newest_first())
    }

    /// The entries of the project at `root`, newest first.
    pub fn newest_in(&self, root: &Path) -> impl Iterator<Item = Entry> + use<> {
        entries(self.calls.newest_holding(project_field(root), u64::MAX))
    }

    /// The same, but only among the last few thousand entries of all projects.
    pub fn recent_in(&self, root: &Path) -> impl Iterator<Item = Entry> + use<> {
        entries(self.calls.newest_holding(project_field(root), RECENT_BYTES))
    }

    pub fn newest_from(&self, host: Host) -> impl Iterator<Item = Entry> + use<> {
        entries(
            self.calls
                .newest_holding(format!("\"host\":\"{host}\""), u64::MAX),
        )
    }

    /// Only the entries with an id: notes, stops, approvals, and calls with a kept copy.
    pub fn notable_newest_first(&self) -> impl Iterator<Item = Entry> + use<> {
        entries(self.notable.newest_first())
    }

    /// Every entry from `since` on, in constant memory. A call that was delivered twice comes once.
    pub fn oldest_first(&self, since: Option<Timestamp>) -> impl Iterator<Item = Entry> + use<> {
        entries(self.calls.oldest_first(since))
            .filter(move |entry| since.is_none_or(|since| entry.time >= since))
    }

    /// The newest call or loss whose id starts with `id`.
    pub fn find(&self, id: &str) -> Option<Entry> {
        let lines = self
            .notable
            .newest_holding(format!("\"id\":\"{id}"), u64::MAX);
        // A loss that a verdict foresaw has that call's id.
        let is_unforeseen =
            |entry: &Entry| entry.kind == EntryKind::Loss && entry.decision == Decision::Note;
        entries(lines).find(|entry| entry.kind == EntryKind::Call || is_unforeseen(entry))
    }

    /// The newest call of one host.
    pub fn last_from(&self, host: Host) -> Option<Entry> {
        self.newest_from(host)
            .find(|entry| entry.kind == EntryKind::Call)
    }

    /// Follows the entries that arrive from now on.
    pub fn tail(&self) -> Tail {
        self.calls.tail()
    }

    /// Fails as an append would, but adds nothing.
    pub fn probe(&self) -> io::Result<()> {
        self.calls.append(b"", u64::MAX)
    }
}

fn project_field(root: &Path) -> String {
    format!(
        "\"project\":{}",
        serde_json::Value::from(root.to_string_lossy())
    )
}

/// Skips what a full disk or a kill has cut short, and second deliveries.
pub fn entries(lines: impl Iterator<Item = Vec<u8>>) -> impl Iterator<Item = Entry> {
    let mut recent = VecDeque::<(Timestamp, u64)>::new();
    lines
        .filter_map(|line| serde_json::from_slice::<Entry>(&line).ok())
        .filter(move |entry| {
            let Some((delivery, window)) = entry
                .delivery()
                .zip(entry.call.as_deref().map(redelivery_window))
            else {
                return true;
            };
            let again = |&(time, seen): &(Timestamp, u64)| {
                seen == delivery && time.duration_since(entry.time).abs() < window
            };
            let first = !recent.iter().any(again);
            recent.truncate(63);
            recent.push_front((entry.time, delivery));
            first
        })
}
