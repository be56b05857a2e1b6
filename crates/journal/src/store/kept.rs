//! What a copy lists. On disk it is a line for the header and then a line for each item.

use std::fs::{self, File, Metadata};
use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::hash_file;
use crate::log::loggable;
use gateward_observe::Project;
use gateward_observe::git::Rescue;
use gateward_observe::state::{any_path, path_hash};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Kept {
    pub header: Header,
    /// Sorted by path, so a folder comes before what is in it.
    pub items: Vec<Item>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Header {
    pub id: String,
    pub time: Timestamp,
    pub purpose: Purpose,
    #[serde(with = "any_path")]
    pub project: PathBuf,
    /// The call or the occasion.
    pub label: String,
    pub files: usize,
    pub bytes: u64,
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Purpose {
    /// The project's unsaved work at a prompt.
    Checkpoint,
    /// What a call was about to destroy.
    Rescue,
    /// What `undo` was about to overwrite.
    Undo,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Item {
    /// For a part of git, the top of the work tree.
    #[serde(with = "any_path")]
    pub path: PathBuf,
    pub body: Body,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Body {
    /// `stamp` is absent when the file changed so recently that it could change again within its clock's tick.
    File {
        blob: String,
        bytes: u64,
        mode: u32,
        stamp: Option<Stamp>,
    },
    Link(#[serde(with = "any_path")] PathBuf),
    Folder {
        mode: u32,
    },
    Git {
        rescue: Rescue,
        blob: String,
        bytes: u64,
    },
}

/// A file's inode and the time of its last change. While they are the same, so is the content.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp(u64, i64, i64);

impl Stamp {
    pub fn of(about: &Metadata) -> Self {
        Self(about.ino(), about.ctime(), about.ctime_nsec())
    }

    pub fn if_settled(about: &Metadata) -> Option<Self> {
        (Timestamp::now().as_second() - about.ctime() > 2).then(|| Self::of(about))
    }
}

impl Kept {
    pub(super) fn new(
        purpose: Purpose,
        id: &str,
        label: &str,
        project: &Path,
        items: Vec<Item>,
    ) -> Self {
        let header = Header {
            id: id.into(),
            time: Timestamp::now(),
            purpose,
            project: project.into(),
            label: loggable(label),
            files: items
                .iter()
                .filter(|item| matches!(item.body, Body::File { .. } | Body::Link(_)))
                .count(),
            bytes: items
                .iter()
                .filter_map(|item| item.body.blob())
                .map(|(_, bytes)| bytes)
                .sum(),
        };
        Self { header, items }
    }

    /// The file, link or folder that the copy has for `path`.
    pub fn item(&self, path: &Path) -> Option<&Item> {
        let from = self
            .items
            .partition_point(|item| item.path.as_path() < path);
        self.items[from..]
            .iter()
            .take_while(|item| item.path == path)
            .find(|item| !item.is_git())
    }

    /// Whether the copy has exactly what is at `path` now.
    pub fn holds(&self, path: &Path) -> bool {
        self.item(path).is_some_and(Item::is_on_disk)
    }

    pub(super) fn write(&self, to: &mut impl Write) -> io::Result<()> {
        serde_json::to_writer(&mut *to, &self.header)?;
        self.items
            .iter()
            .try_for_each(|item| to.write_all(&gateward_observe::state::line(item)?))
    }
}

impl Item {
    /// The item as a message names it.
    pub fn describe(&self, project: &Project) -> String {
        match &self.body {
            Body::Git { rescue, .. } => rescue.to_string(),
            Body::Folder { .. } => project.display(&self.path) + "/",
            Body::File { .. } | Body::Link(_) => project.display(&self.path),
        }
    }

    pub fn is_git(&self) -> bool {
        matches!(self.body, Body::Git { .. })
    }

    /// Whether the original is still as it was kept.
    pub(super) fn is_on_disk(&self) -> bool {
        let Ok(about) = fs::symlink_metadata(&self.path) else {
            return false;
        };
        match &self.body {
            Body::File {
                blob,
                bytes,
                mode,
                stamp,
            } => {
                (about.is_file() && about.len() == *bytes && permissions(&about) == *mode)
                    && (*stamp == Some(Stamp::of(&about))
                        || hash_file(&self.path).is_ok_and(|hash| hash == *blob))
            }
            Body::Git { rescue, .. } => !rescue.is_lost(),
            Body::Link(target) => fs::read_link(&self.path).is_ok_and(|now| now == *target),
            Body::Folder { mode } => about.is_dir() && permissions(&about) == *mode,
        }
    }
}

pub(super) fn permissions(about: &Metadata) -> u32 {
    about.mode() & 0o7777
}

impl Body {
    /// The name and the size of the blob that holds the content.
    pub fn blob(&self) -> Option<(&str, u64)> {
        match self {
            Self::File { blob, bytes, .. } | Self::Git { blob, bytes, .. } => Some((blob, *bytes)),
            Self::Link(_) | Self::Folder { .. } => None,
        }
    }
}

const PURPOSES: [(Purpose, &str); 3] = [
    (Purpose::Checkpoint, "c"),
    (Purpose::Rescue, "r"),
    (Purpose::Undo, "u"),
];

impl Header {
    pub(super) fn file_name(&self) -> String {
        let purpose = PURPOSES[self.purpose as usize].1;
        format!(
            "{}-{purpose}-{}-{}",
            self.time.as_microsecond(),
            path_hash(&self.project),
            self.id
        )
    }
}

/// A copy, as far as its file's name tells.
#[derive(Debug, Clone)]
pub struct Listed {
    pub id: String,
    pub time: Timestamp,
    pub purpose: Purpose,
    pub(super) project_key: String,
    pub(super) file: PathBuf,
}

impl Listed {
    pub(super) fn at(file: PathBuf) -> Option<Self> {
        let mut parts = file.file_name()?.to_str()?.splitn(4, '-');
        let time = Timestamp::from_microsecond(parts.next()?.parse().ok()?).ok()?;
        let letter = parts.next()?;
        let purpose = PURPOSES.iter().find(|(_, known)| *known == letter)?.0;
        Some(Self {
            time,
            purpose,
            project_key: parts.next()?.into(),
            id: parts.next()?.into(),
            file,
        })
    }

    /// A test for the copies of the project at `root`.
    pub fn belongs_to(root: &Path) -> impl Fn(&Self) -> bool + use<> {
        let key = path_hash(root);
        move |listed| listed.project_key == key
    }

    pub fn header(&self) -> io::Result<Header> {
        Ok(self.open()?.0)
    }

    pub fn load(&self) -> io::Result<Kept> {
        let (header, lines) = self.open()?;
        let items = lines
            .map(|line| Ok(serde_json::from_str(&line?)?))
            .collect::<io::Result<_>>()?;
        Ok(Kept { header, items })
    }

    fn open(&self) -> io::Result<(Header, impl Iterator<Item = io::Result<String>>)> {
        let mut lines = BufReader::new(File::open(&self.file)?).lines();
        Ok((
            serde_json::from_str(&lines.next().transpose()?.unwrap_or_default())?,
            lines,
        ))
    }
}
