//! Reads whose work files are from the trail that Gateward 0.1 kept for each conversation.

use std::collections::HashMap;
use std::fs;
use std::hash::{DefaultHasher, Hasher};
use std::path::PathBuf;

use gateward_observe::state::{Stored, any_path};
use serde::{Deserialize, Serialize};

use super::Journal;
use crate::catalog::{Authors, Known, Record, Share, Time, key_of};

/// The one kind of line that matters here: a call that was about to run.
#[derive(Serialize, Deserialize)]
struct Line {
    began: Began,
}

impl Stored for Line {
    const FILE: &'static str = "trail.v1.jsonl";
}

#[derive(Serialize, Deserialize)]
struct Began {
    at: Time,
    writes: Vec<Written>,
}

#[derive(Serialize, Deserialize)]
struct Written {
    #[serde(with = "any_path")]
    path: PathBuf,
    before: Option<Snapshot>,
    after: Option<u64>,
}

#[derive(Serialize, Deserialize)]
struct Snapshot {
    digest: Option<u64>,
}

/// An unbroken row of an agent's writes to one file.
struct Writes {
    first_at: Time,
    /// None if there was no file.
    before: Option<Snapshot>,
    after: Option<u64>,
}

impl Journal<'_> {
    /// Takes in the files that lead back through the conversation's writes to no file or to a committed one.
    pub fn migrate_trail(&mut self, conversation: &str) {
        let mut rows: HashMap<PathBuf, Writes> = HashMap::new();
        for Line { began } in self.project.conversation(conversation).sequence().read() {
            for Written {
                path,
                before,
                after,
            } in began.writes
            {
                let found = before.as_ref().and_then(|snapshot| snapshot.digest);
                match rows.get_mut(&path) {
                    Some(row) if found.is_some() && row.after == found => row.after = after,
                    _ => {
                        let first_at = began.at;
                        rows.insert(
                            path,
                            Writes {
                                first_at,
                                before,
                                after,
                            },
                        );
                    }
                }
            }
        }
        for (path, row) in rows {
            let is_unchanged = fs::read(&path).is_ok_and(|now| Some(digest(&now)) == row.after);
            let committed = || {
                let file = self.survey.file(&path);
                Some(digest(&file.repository?.blob(file.state.head?)?))
            };
            let was_saved =
                |before: Snapshot| before.digest.is_some() && before.digest == committed();
            if !is_unchanged || !row.before.is_none_or(was_saved) {
                continue;
            }
            let (name, mut authors) = (self.name(&path), Authors::default());
            authors.add(Share {
                conversation: key_of(conversation),
                wrote: Some(row.first_at),
            });
            self.know(&name);
            if let Some(file) = self.state().file(&name).filter(|file| !file.is_saved) {
                let file = Known {
                    authors,
                    ..file.clone()
                };
                self.catalog.record(Record::File(file));
            }
        }
    }
}

/// As the trail has it. If the standard library's hash ever changes, those files merely count as the user's.
fn digest(content: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    for part in content.split(|&byte| byte == b'\r') {
        hasher.write(part);
    }
    hasher.finish()
}
