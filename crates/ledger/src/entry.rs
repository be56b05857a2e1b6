//! The ledger's file: one JSON entry a line, oldest first.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::time::{SystemTime, UNIX_EPOCH};

use gateward_observe::state::{any_path, line, open_private};
use gateward_observe::{Project, os};
use serde::{Deserialize, Serialize};

use crate::output::Reading;
use crate::version::Version;

const FILE: &str = "ledger.v1.jsonl";
/// How much of the file's end is read and kept, which is some 1,500 calls.
const KEPT_BYTES: u64 = 256 << 10;

/// Milliseconds since 1970.
pub type Time = u64;

pub fn time_of(time: SystemTime) -> Time {
    time.duration_since(UNIX_EPOCH)
        .map_or(0, |since| since.as_millis() as Time)
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Entry {
    pub at: Time,
    /// The subagent that caused it, with an empty name where the host gives none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subagent: Option<String>,
    pub kind: Kind,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// The user sent a prompt.
    Turn,
    /// A call is about to write or delete a file. Whether it did shows in the file.
    Edit {
        #[serde(with = "any_path")]
        path: PathBuf,
        before: Option<Version>,
    },
    /// A formatter, or a commit with its hooks, is about to touch files without changing what they do.
    Format,
    /// Git is about to put other versions of files into the work tree.
    Checkout,
    Start(Start),
    End(End),
    /// A subagent that was to do with tests has returned.
    Delegated,
}

/// A call that may run tests or a required command is about to run.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Start {
    pub call: u64,
    /// The step that is known to run tests. Any other program has to show it in its output.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tests: Option<String>,
    /// A failure says nothing of the code that the call leaves behind, or the settings except the command.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub may_fail: bool,
    /// The name of the file that the tests' output goes to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub log: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub required: Vec<RequiredStep>,
}

/// A step that a team rule requires.
#[derive(Debug, Serialize, Deserialize)]
pub struct RequiredStep {
    pub program: String,
    pub arguments: Vec<String>,
    /// A pipe or a later step takes the place of its exit status.
    pub status_is_hidden: bool,
}

/// A call has returned.
#[derive(Debug, Serialize, Deserialize)]
pub struct End {
    pub call: u64,
    pub succeeded: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reading: Option<Reading>,
    /// The command, where there is a reading. A tool that fetches a background command's output has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
}

pub struct LedgerFile(PathBuf);

impl LedgerFile {
    pub fn of(project: &Project, conversation: &str) -> Self {
        Self(project.conversation(conversation).path.join(FILE))
    }

    /// One write, so that hooks which run at the same time need no lock.
    pub fn append(&self, entries: &[Entry]) -> io::Result<()> {
        let mut bytes = Vec::new();
        for entry in entries {
            bytes.append(&mut line(entry)?);
        }
        open_private(&self.0, OpenOptions::new().append(true))?.write_all(&bytes)
    }

    /// The newest entries. A line that was cut short is passed over.
    pub fn read(&self) -> io::Result<Vec<Entry>> {
        let bytes = match self.tail() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            read => read?,
        };
        Ok(bytes
            .split(|&byte| byte == b'\n')
            .filter_map(|line| serde_json::from_slice(line).ok())
            .collect())
    }

    /// Drops what is no longer read, once there is enough of it to pay for a rename.
    pub fn trim(&self) -> io::Result<()> {
        if fs::metadata(&self.0)?.len() < 4 * KEPT_BYTES {
            return Ok(());
        }
        let draft = self.0.with_extension("new");
        open_private(&draft, OpenOptions::new().write(true).truncate(true))?
            .write_all(&self.tail()?)?;
        os::replace(&draft, &self.0)
    }

    fn tail(&self) -> io::Result<Vec<u8>> {
        let mut file = File::open(&self.0)?;
        let start = file.metadata()?.len().saturating_sub(KEPT_BYTES);
        file.seek(SeekFrom::Start(start))?;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}
