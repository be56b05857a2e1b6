//! Sends the log to an OpenTelemetry collector, as OTLP over HTTP in its JSON encoding.

mod encoding;
mod environment;

use std::collections::BTreeMap;

use environment::Collector;
use gateward_journal::log::{Entry, Log};
use gateward_observe::Project;
use gateward_observe::state::{Stored, short_hash};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

const BATCH_ENTRIES: usize = 256;
/// Hooks run side by side and clocks get set back, so the log is only roughly in the order of time.
const DISORDER: SignedDuration = SignedDuration::from_hours(2);

#[derive(Debug, thiserror::Error)]
pub enum ExportError {
    #[error("{0}")]
    Environment(String),
    #[error("the export stopped after {sent} records, and the next one resumes there: {cause}")]
    Collector { sent: u64, cause: String },
    #[error("the export's position can't be saved")]
    State(#[from] std::io::Error),
}

#[derive(Debug, Default, Serialize)]
pub struct Exported {
    pub sent: u64,
    /// How many of those the collector took in and then threw away. Sending them again would not help.
    pub rejected: u64,
}

/// The time of the last entry that each collector has taken, by a hash of its address.
#[derive(Default, Serialize, Deserialize)]
struct Positions(BTreeMap<String, Timestamp>);

impl Stored for Positions {
    const FILE: &'static str = "export.v1.json";
}

/// Sends what the collector has not had yet, or with `again` the whole log. `notable` leaves out the plain allows.
pub fn run(project: &Project, notable: bool, again: bool) -> Result<Exported, ExportError> {
    let Collector { endpoint, resource } =
        Collector::from_environment().map_err(ExportError::Environment)?;
    let (positions, key) = (
        project.user_state().document::<Positions>(),
        short_hash(endpoint.url.as_bytes()),
    );
    let last = positions.read().0.get(&key).copied().filter(|_| !again);
    let mut waiting =
        after(&Log::of(&project.places), last).filter(|entry| !notable || entry.id.is_some());
    let mut exported = Exported::default();
    loop {
        let batch: Vec<Entry> = waiting.by_ref().take(BATCH_ENTRIES).collect();
        let Some(newest) = batch.last() else {
            return Ok(exported);
        };
        let reply = endpoint.post(&encoding::request(&resource, &batch));
        let reply = reply.map_err(|cause| ExportError::Collector {
            sent: exported.sent,
            cause,
        })?;
        positions.update(|positions| positions.0.insert(key.clone(), newest.time))?;
        // Protobuf's JSON allows a 64-bit number as text or as a number.
        let rejected = &reply["partialSuccess"]["rejectedLogRecords"];
        exported.rejected += rejected
            .as_u64()
            .or_else(|| rejected.as_str()?.parse().ok())
            .unwrap_or_default();
        exported.sent += batch.len() as u64;
    }
}

/// The entries that were written after the one with the time `last`.
fn after(log: &Log, last: Option<Timestamp>) -> impl Iterator<Item = Entry> + use<> {
    let since = last.and_then(|last| last.checked_sub(DISORDER).ok());
    let position =
        last.and_then(|last| log.oldest_first(since).position(|entry| entry.time == last));
    // The entry itself is gone once the log has been rotated past it.
    let floor = last.filter(|_| position.is_none());
    log.oldest_first(since)
        .skip(position.map_or(0, |at| at + 1))
        .filter(move |entry| Some(entry.time) > floor)
}
