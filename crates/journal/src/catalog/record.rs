//! What the catalog's file holds. Variants and fields are stored by position, so any change is a new format.

use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use gateward_observe::os::{self, Stat};
use serde::{Deserialize, Serialize};

use crate::store::{Blob, Body};

/// Nanoseconds since 1970.
pub type Time = i64;
/// The hash of a host's id for a conversation, a subagent or a call.
pub type Key = u64;
/// A path from the project's root as git spells it, or an absolute one outside the project.
pub type Name = Vec<u8>;

pub const MILLISECOND: Time = 1_000_000;
pub const SECOND: Time = 1000 * MILLISECOND;
pub const MINUTE: Time = 60 * SECOND;
/// File times come from a clock that moves in ticks, so they can be this much too early.
pub const TICK: Time = 10 * MILLISECOND;
/// A conversation whose turn never ended counts as over after this long.
const MAX_SILENCE: Time = 30 * MINUTE;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Record {
    File(Known),
    Forgotten(#[serde(with = "serde_bytes")] Name),
    /// A folder's mode, or none when it is the usual one.
    Folder(Name, Option<u32>),
    Away(Away),
    Looked(Look),
    Head(Head),
    Conversation(Conversation),
    Began(OpenCall),
    Closed(Key),
    /// Bytes of blobs that the store's running count doesn't have yet.
    Uncounted(u64),
    // The rest are history, and no part of the state.
    Ran(Run),
    Superseded(Superseded),
    Touched(Touch),
}

/// The last version of a file that the hook has seen.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Known {
    #[serde(with = "serde_bytes")]
    pub name: Name,
    pub version: Version,
    pub authors: Authors,
    /// Git holds this version.
    pub is_saved: bool,
    /// False only if git is known to have no version of it.
    pub may_be_tracked: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Version {
    pub content: Content,
    pub stamp: Option<Stamp>,
    /// The stamp proves nothing, as the file could have changed again within its clock's tick.
    pub is_racy: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Content {
    Absent,
    File {
        blob: Blob,
        bytes: u64,
        mode: u32,
        is_database: bool,
    },
    Link(Name),
    /// It didn't fit, or couldn't be copied.
    NotKept {
        was_said: bool,
    },
}

/// While these are the same, so is a file's content.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    pub size: u64,
    #[serde(with = "postcard::fixint::le")]
    pub modified: Time,
    #[serde(with = "postcard::fixint::le")]
    pub changed: Time,
}

/// Who has text in a file that no commit holds.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Authors {
    pub user: Option<UserText>,
    pub agents: Vec<Share>,
    /// The file or folder that it was made from. If the user's text goes there, this may be its only form.
    pub made_from: Option<Name>,
}

/// A change that no call explains.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct UserText {
    /// When it was first seen. A call that was running by then can still claim it.
    pub since: Time,
    /// It is no change at all if git holds this. Asking git is put off until git is open anyway.
    pub unless_committed: Option<Box<Blob>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Share {
    pub conversation: Key,
    /// When it first wrote the file by name. None if only its programs changed it.
    pub wrote: Option<Time>,
}

/// A version that has left the work tree, for a stash or the store, and is the same people's when it comes back.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Away {
    #[serde(with = "serde_bytes")]
    pub name: Name,
    pub blob: Blob,
    pub authors: Authors,
}

/// The last look at the whole project.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Look {
    pub at: Time,
    pub gaps: Vec<Gap>,
}

/// A folder with more unsaved files than the catalog takes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Gap {
    #[serde(with = "serde_bytes")]
    pub name: Name,
    pub was_said: bool,
}

/// Where HEAD was when git was last asked.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Head {
    pub commit: Option<Vec<u8>>,
    /// A file of git's that changes when HEAD moves, with its stamp.
    pub witness: Option<(Name, Option<Stamp>)>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Conversation {
    pub key: Key,
    pub id: String,
    pub started: Time,
    pub turn_started: Time,
    pub last_active: Time,
    pub is_in_turn: bool,
    /// The start of its last prompt, if its host sends prompts.
    pub task: Option<String>,
    /// The id of this turn's checkpoint.
    pub checkpoint: Option<String>,
    /// When a call of this turn first left a program running.
    pub background_since: Option<Time>,
}

/// The lead or one subagent of a conversation.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Agent {
    pub conversation: Key,
    pub subagent: Option<Key>,
}

/// A call that was let through or asked about, and hasn't been seen to end.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct OpenCall {
    pub key: Key,
    pub agent: Agent,
    pub at: Time,
    pub traits: Traits,
    pub writes: Vec<NamedWrite>,
    pub moves: Vec<Move>,
    /// The copies and archives that it makes.
    pub copies: Vec<Move>,
    pub deletes: Vec<Name>,
    /// The name of the copy that the gate kept for it.
    pub rescue: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Traits {
    /// It runs programs, and isn't just a file tool.
    pub is_command: bool,
    /// It starts a program that may change files which the call doesn't name.
    pub is_opaque: bool,
    pub uses_git: bool,
    /// Git may put files in the work tree that are anyone's work, as a pull or a popped stash does.
    pub brings_files: bool,
    /// Git may turn saved content into unsaved, as a soft reset or a popped stash does.
    pub unsaves: bool,
    /// The verdict named what would go, or the user's settings or the command itself wave it through.
    pub is_announced: bool,
    /// It may have been declined.
    pub was_asked: bool,
    /// A later call of the same agent has begun, so it has probably ended or never run.
    pub is_overtaken: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct NamedWrite {
    #[serde(with = "serde_bytes")]
    pub name: Name,
    pub before: Before,
    pub expected: Option<Blob>,
    pub made_from: Option<Name>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Move {
    pub from: Name,
    pub to: Name,
}

/// What a file held before a change.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Before {
    Absent,
    Kept(Blob),
    /// Whatever this commit has under the file's name.
    Committed(#[serde(with = "serde_bytes")] Vec<u8>),
    Unknown,
}

/// The time in which a command ran.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub agent: Agent,
    pub from: Time,
    pub to: Time,
    /// What changed meanwhile counts as its programs' doing.
    pub claims_changes: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Superseded {
    #[serde(with = "serde_bytes")]
    pub name: Name,
    pub at: Time,
    pub content: Content,
}

/// An agent's change to a file.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Touch {
    #[serde(with = "serde_bytes")]
    pub name: Name,
    pub agent: Agent,
    pub at: Time,
    pub by_program: bool,
    pub before: Before,
}

pub fn now() -> Time {
    time_of(SystemTime::now())
}

pub fn time_of(time: SystemTime) -> Time {
    time.duration_since(UNIX_EPOCH)
        .map_or(0, |passed| passed.as_nanos() as Time)
}

pub fn timestamp(time: Time) -> jiff::Timestamp {
    jiff::Timestamp::from_nanosecond(time.into()).unwrap_or_default()
}

pub fn key_of(id: &str) -> Key {
    xxhash_rust::xxh3::xxh3_64(id.as_bytes())
}

pub fn name_of(root: &Path, path: &Path) -> Name {
    let mut name = os::path_bytes(path.strip_prefix(root).unwrap_or(path)).to_vec();
    for byte in &mut name {
        if char::from(*byte) == std::path::MAIN_SEPARATOR {
            *byte = b'/';
        }
    }
    name
}

pub fn path_of(root: &Path, name: &[u8]) -> PathBuf {
    root.iter().chain(&os::path_from_bytes(name)).collect()
}

/// The folder with its final slash, and the file's own name.
pub fn split_name(name: &[u8]) -> (&[u8], &[u8]) {
    let slash = name.iter().rposition(|&byte| byte == b'/');
    name.split_at(slash.map_or(0, |at| at + 1))
}

pub fn is_outside(name: &[u8]) -> bool {
    os::path_from_bytes(name).has_root()
}

/// The rest of `name` with its leading slash, if it is `folder` or lies in it.
pub fn below<'a>(name: &'a [u8], folder: &[u8]) -> Option<&'a [u8]> {
    let rest = name.strip_prefix(folder)?;
    (folder.is_empty() || rest.is_empty() || rest[0] == b'/').then_some(rest)
}

impl From<Stat> for Stamp {
    fn from(stat: Stat) -> Self {
        Self {
            size: stat.size,
            modified: stat.modified,
            changed: stat.changed,
        }
    }
}

impl Version {
    pub const ABSENT: Self = Self {
        content: Content::Absent,
        stamp: None,
        is_racy: false,
    };

    pub fn size(&self) -> u64 {
        self.stamp.map_or(0, |stamp| stamp.size)
    }

    /// What a copy lists for it, with a stamp that spares reading the file to compare it.
    pub fn body(&self) -> Option<Body> {
        let mut body = self.content.body()?;
        if let Body::File { stamp, .. } = &mut body
            && !self.is_racy
        {
            *stamp = self
                .stamp
                .map(|own| crate::store::Stamp::of_time(own.changed));
        }
        Some(body)
    }

    /// Whether only the times or the mode differ.
    pub fn has_same_content(&self, other: &Self) -> bool {
        match (&self.content, &other.content) {
            (Content::File { blob, .. }, Content::File { blob: other, .. }) => blob == other,
            (Content::NotKept { .. }, _) | (_, Content::NotKept { .. }) => {
                self.stamp == other.stamp
            }
            (one, other) => one == other,
        }
    }
}

impl Content {
    pub fn blob(&self) -> Option<Blob> {
        match self {
            Self::File { blob, .. } => Some(*blob),
            _ => None,
        }
    }

    pub fn is_database(&self) -> bool {
        matches!(self, Self::File { is_database, .. } if *is_database)
    }

    /// What a copy lists for it.
    pub fn body(&self) -> Option<Body> {
        match self {
            Self::Absent => Some(Body::Absent),
            Self::File {
                blob, bytes, mode, ..
            } => Some(Body::File {
                blob: blob.to_string(),
                bytes: *bytes,
                mode: *mode,
                stamp: None,
            }),
            Self::Link(target) => Some(Body::Link(os::path_from_bytes(target))),
            Self::NotKept { .. } => None,
        }
    }

    pub fn as_before(&self) -> Before {
        match self {
            Self::Absent => Before::Absent,
            Self::File { blob, .. } => Before::Kept(*blob),
            Self::Link(_) | Self::NotKept { .. } => Before::Unknown,
        }
    }
}

impl Authors {
    pub fn user(since: Time) -> Self {
        let mut authors = Self::default();
        authors.add_user(since);
        authors
    }

    pub fn add_user(&mut self, since: Time) {
        self.user = Some(UserText {
            since: self.user.as_ref().map_or(since, |text| text.since),
            unless_committed: None,
        });
    }

    /// A conversation keeps the time of its first write, as the file still holds that turn's work.
    pub fn add(&mut self, share: Share) {
        let same = |known: &&mut Share| known.conversation == share.conversation;
        match self.agents.iter_mut().find(same) {
            Some(known) => known.wrote = known.wrote.into_iter().chain(share.wrote).min(),
            None => {
                // The oldest are long over, and one of them says as much as all.
                if self.agents.len() >= 8 {
                    self.agents.remove(1);
                }
                self.agents.push(share);
            }
        }
    }

    pub fn merge(&mut self, other: &Self) {
        if self.user.is_none() {
            self.user.clone_from(&other.user);
        } else if other.user.is_some() {
            self.add_user(0);
        }
        other.agents.iter().for_each(|share| self.add(*share));
        if self.made_from.is_none() {
            self.made_from.clone_from(&other.made_from);
        }
    }

    pub fn are_only_programs(&self) -> bool {
        self.user.is_none() && self.agents.iter().all(|share| share.wrote.is_none())
    }
}

impl Conversation {
    pub fn is_running(&self, now: Time) -> bool {
        self.is_in_turn && now - self.last_active < MAX_SILENCE
    }
}

impl OpenCall {
    pub fn write_of(&self, name: &[u8]) -> Option<&NamedWrite> {
        self.writes.iter().find(|write| write.name == name)
    }

    /// Where the call moves `name` to.
    pub fn destination_of(&self, name: &[u8]) -> Option<Name> {
        let moved = |Move { from, to }: &Move| Some([to, below(name, from)?].concat());
        self.moves.iter().find_map(moved)
    }

    pub fn claims_changes(&self) -> bool {
        self.traits.is_opaque && !self.traits.brings_files
    }
}

impl Run {
    /// A file that the user saves just after the call can seem older than its end, hence the margin.
    pub fn includes(&self, time: Time) -> bool {
        (self.from..=self.to - TICK / 2).contains(&time)
    }
}
