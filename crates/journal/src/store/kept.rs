//! What a copy lists. On disk it is a line for the header, a line for each item, and then lines that name the items
//! which need no restoring any more.

use std::collections::HashSet;
use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

use gateward_observe::git::Rescue;
use gateward_observe::state::{any_path, line, path_hash};
use gateward_observe::{Project, os};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::blobs::has_content;

/// Version 2 added `branch`, `prompt`, absent items, mended items and all purposes after `Undo`.
pub const VERSION: u8 = 2;
/// Follows the purpose's letter in the name of a copy that has nothing left to mend.
const SETTLED: char = 's';
const SECOND: i64 = 1_000_000_000;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Kept {
    pub header: Header,
    /// Sorted by path, so a folder comes before what is in it.
    pub items: Vec<Item>,
    /// The paths that were restored, or that the call spared.
    pub mended: HashSet<PathBuf>,
    /// Where the list lies in the store, if it does.
    pub listed: Option<Listed>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Header {
    #[serde(default = "first_version")]
    pub version: u8,
    pub id: String,
    pub time: Timestamp,
    pub purpose: Purpose,
    #[serde(with = "any_path")]
    pub project: PathBuf,
    /// The call, or the start of the prompt.
    pub label: String,
    pub files: usize,
    pub bytes: u64,
    /// The branch that was checked out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub prompt: Option<Prompt>,
}

fn first_version() -> u8 {
    1
}

/// What a checkpoint needs beside its items to stand for the whole work tree.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Prompt {
    pub conversation: String,
    /// The commit that has all the other files, in hex.
    pub head: Option<String>,
    /// The files and folders that didn't fit, from the project's root.
    pub left_out: Vec<String>,
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::VariantArray,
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
    /// What a call destroyed unannounced.
    Loss,
    /// What went while no call was running.
    Missing,
    /// What `rewind` was about to overwrite.
    Rewind,
    /// Earlier versions of files, which the journal knows and no list holds.
    Version,
}

impl Purpose {
    fn letter(self) -> char {
        match self {
            Self::Checkpoint => 'c',
            Self::Rescue => 'r',
            Self::Undo => 'u',
            Self::Loss => 'l',
            Self::Missing => 'm',
            Self::Rewind => 'w',
            Self::Version => 'v',
        }
    }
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
    /// No file was there.
    Absent,
}

#[derive(Serialize, Deserialize)]
struct Mended {
    #[serde(with = "any_path")]
    mended: PathBuf,
}

/// A file's inode, or else zero, and the time of its last change. While they are the same, so is the content.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp(u64, i64, i64);

impl Stamp {
    pub fn of(metadata: &Metadata) -> Self {
        let changed = os::changed(metadata);
        Self(os::inode(metadata), changed / SECOND, changed % SECOND)
    }

    pub fn of_time(changed: i64) -> Self {
        Self(0, changed / SECOND, changed % SECOND)
    }

    fn fits(self, metadata: &Metadata) -> bool {
        self == Self::of(metadata) || self == Self::of_time(os::changed(metadata))
    }

    pub fn if_settled(metadata: &Metadata) -> Option<Self> {
        let stamp = Self::of(metadata);
        (Timestamp::now().as_second() - stamp.1 > 2).then_some(stamp)
    }
}

impl Kept {
    pub fn new(
        purpose: Purpose,
        id: &str,
        label: &str,
        project: &Project,
        mut items: Vec<Item>,
    ) -> Self {
        items.sort_by(|one, other| one.path.cmp(&other.path));
        let blobs = items.iter().filter_map(|item| item.body.blob());
        let header = Header {
            version: VERSION,
            id: id.into(),
            time: Timestamp::now(),
            purpose,
            project: project.root.clone(),
            label: crate::log::loggable(label),
            files: items.iter().filter(|item| item.is_file()).count(),
            bytes: blobs.map(|(_, bytes)| bytes).sum(),
            branch: crate::head::branch(&project.root),
            prompt: None,
        };
        Self {
            header,
            items,
            mended: HashSet::new(),
            listed: None,
        }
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

    pub(super) fn to_bytes(&self) -> io::Result<Vec<u8>> {
        let mut bytes = serde_json::to_vec(&self.header)?;
        for item in &self.items {
            bytes.push(b'\n');
            serde_json::to_writer(&mut bytes, item)?;
        }
        bytes.extend(mended_lines(self.mended.iter().map(PathBuf::as_path))?);
        Ok(bytes)
    }
}

fn mended_lines<'a>(paths: impl Iterator<Item = &'a Path>) -> io::Result<Vec<u8>> {
    let mut lines = Vec::new();
    for path in paths {
        lines.extend(line(&Mended {
            mended: path.to_owned(),
        })?);
    }
    Ok(lines)
}

impl Item {
    pub fn new(path: impl Into<PathBuf>, body: Body) -> Self {
        Self {
            path: path.into(),
            body,
        }
    }

    /// The item as a message names it.
    pub fn describe(&self, project: &Project) -> String {
        match &self.body {
            Body::Git { rescue, .. } => rescue.to_string(),
            Body::Folder { .. } => project.display(&self.path) + "/",
            Body::File { .. } | Body::Link(_) | Body::Absent => project.display(&self.path),
        }
    }

    pub fn is_git(&self) -> bool {
        matches!(self.body, Body::Git { .. })
    }

    pub fn is_folder(&self) -> bool {
        matches!(self.body, Body::Folder { .. })
    }

    /// Whether it is a file or a link.
    pub fn is_file(&self) -> bool {
        matches!(self.body, Body::File { .. } | Body::Link(_))
    }

    /// Whether the original is still as it was kept.
    pub fn is_on_disk(&self) -> bool {
        let Ok(metadata) = fs::symlink_metadata(&self.path) else {
            return self.body == Body::Absent;
        };
        match &self.body {
            Body::File {
                blob,
                bytes,
                mode,
                stamp,
            } => {
                (metadata.is_file() && metadata.len() == *bytes && os::mode(&metadata) == *mode)
                    && (stamp.is_some_and(|stamp| stamp.fits(&metadata))
                        || has_content(&self.path, blob).unwrap_or(false))
            }
            Body::Git { rescue, .. } => !rescue.is_lost(),
            Body::Link(target) => fs::read_link(&self.path).is_ok_and(|now| now == *target),
            Body::Folder { mode } => metadata.is_dir() && os::mode(&metadata) == *mode,
            Body::Absent => metadata.is_dir(),
        }
    }
}

impl Body {
    /// Whether at most the stamps differ.
    pub fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (
                Self::File { mode, .. },
                Self::File {
                    mode: other_mode, ..
                },
            ) => mode == other_mode && self.blob() == other.blob(),
            _ => self == other,
        }
    }

    /// The name and the size of the blob that holds the content.
    pub fn blob(&self) -> Option<(&str, u64)> {
        match self {
            Self::File { blob, bytes, .. } | Self::Git { blob, bytes, .. } => Some((blob, *bytes)),
            Self::Link(_) | Self::Folder { .. } | Self::Absent => None,
        }
    }
}

/// A copy, as far as its file's name tells: `TIME-PURPOSE-PROJECTS-ID`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Listed {
    pub id: String,
    pub time: Timestamp,
    pub purpose: Purpose,
    /// Nothing in it is still lost.
    pub is_settled: bool,
    /// The hashes of the projects that its files lie in, joined by `+`.
    pub(super) projects: String,
    pub(super) file: PathBuf,
}

impl Listed {
    pub(super) fn at(file: PathBuf) -> Option<Self> {
        let mut parts = file.file_name()?.to_str()?.splitn(4, '-');
        let time = Timestamp::from_microsecond(parts.next()?.parse().ok()?).ok()?;
        let letters = parts.next()?;
        let purpose = <Purpose as strum::VariantArray>::VARIANTS
            .iter()
            .find(|purpose| letters.starts_with(purpose.letter()))?;
        Some(Self {
            time,
            purpose: *purpose,
            is_settled: letters.ends_with(SETTLED),
            projects: parts.next()?.into(),
            id: parts.next()?.into(),
            file,
        })
    }

    pub(super) fn new(header: &Header, projects: String, folder: &Path) -> Self {
        let listed = Self {
            id: header.id.clone(),
            time: header.time,
            purpose: header.purpose,
            is_settled: false,
            projects,
            file: folder.join(&header.id),
        };
        listed.with_settled(false)
    }

    pub(super) fn with_settled(&self, is_settled: bool) -> Self {
        let mut letters = String::from(self.purpose.letter());
        letters.extend(is_settled.then_some(SETTLED));
        let time = self.time.as_microsecond();
        let name = format!("{time}-{letters}-{}-{}", self.projects, self.id);
        Self {
            is_settled,
            file: self.file.with_file_name(name),
            ..self.clone()
        }
    }

    /// What [`Store::named`](super::Store::named) finds it by.
    pub fn name(&self) -> String {
        let name = self.file.file_name().unwrap_or_default();
        name.to_string_lossy().into_owned()
    }

    /// A test for the copies that hold files of the project at `root`.
    pub fn belongs_to(root: &Path) -> impl Fn(&Self) -> bool + use<> {
        let key = path_hash(root);
        move |listed| listed.projects.split('+').any(|project| project == key)
    }

    /// Puts the copy out of, or back in, the way of a plain `undo`.
    pub fn set_settled(&self, is_settled: bool) -> io::Result<()> {
        if self.is_settled == is_settled {
            return Ok(());
        }
        os::replace(&self.file, &self.with_settled(is_settled).file)
    }

    /// The same for some of its items.
    pub fn mark_mended<'a>(&self, paths: impl Iterator<Item = &'a Path>) -> io::Result<()> {
        let lines = mended_lines(paths)?;
        if lines.is_empty() {
            return Ok(());
        }
        let mut file = OpenOptions::new().append(true).open(&self.file)?;
        file.write_all(&lines)
    }

    pub fn header(&self) -> io::Result<Header> {
        let mut first = String::new();
        BufReader::new(File::open(&self.file)?).read_line(&mut first)?;
        Ok(serde_json::from_str(&first)?)
    }

    pub fn load(&self) -> io::Result<Kept> {
        let bytes = fs::read(&self.file)?;
        let mut lines = bytes.split(|&byte| byte == b'\n');
        let header = serde_json::from_slice(lines.next().unwrap_or_default())?;
        let (mut items, mut mended) = (Vec::new(), HashSet::new());
        for line in lines {
            if line.starts_with(b"{\"path\"") {
                items.push(serde_json::from_slice(line)?);
            } else if let Ok(Mended { mended: path }) = serde_json::from_slice(line) {
                mended.insert(path);
            }
        }
        Ok(Kept {
            header,
            items,
            mended,
            listed: Some(self.clone()),
        })
    }
}
