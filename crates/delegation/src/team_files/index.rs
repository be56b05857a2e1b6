//! The lessons' triggers in one file, so that a call reads that and not every lesson.
//!
//! The file has three parts. A line holds the folder's stamp, the files' stamp, and the numbers of files and triggers.
//! A table has each trigger's [`Mark`] and where its line starts. The lines hold kind, pattern and file name, with
//! tabs between them. A call scans the table and looks at hardly any line.

use std::fs::{self, File};
use std::io::{self, Write};
use std::ops::Deref;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use memmap2::Mmap;

use super::cue::{self, Cue, Kind};
use super::sieve::{Mark, Sieve};
use super::{lessons, stamp};
use gateward_observe::Project;
use gateward_observe::state::in_private_folder;

const FILE: &str = "lessons.v1.index";
/// An edit in place leaves the folder's stamp as it was. Looking at every file finds it: on each call while they
/// are few, and otherwise this often.
const RECHECK_AFTER: Duration = Duration::from_secs(60);
const FEW: usize = 16;
const ROW_BYTES: usize = size_of::<Mark>() + size_of::<u32>();

pub struct TriggerIndex(Box<dyn Deref<Target = [u8]>>);

#[derive(Default)]
struct Parts<'a> {
    folder_stamp: u64,
    files_stamp: u64,
    files: usize,
    table: &'a [[u8; ROW_BYTES]],
    lines: &'a [u8],
}

impl TriggerIndex {
    /// None, at the cost of one system call, when the project has no lessons.
    pub fn open(project: &Project) -> Option<Self> {
        Self::validated(project, RECHECK_AFTER)
    }

    /// Looks at every lesson's file now.
    pub fn refresh(project: &Project) {
        Self::validated(project, Duration::ZERO);
    }

    /// Has the next call read the lessons again.
    pub fn expire(project: &Project) {
        let _ = fs::remove_file(path(project));
    }

    /// The file name of each lesson that the cue fires.
    pub fn fired(&self, cue: &Cue) -> Vec<&str> {
        let (Parts { table, lines, .. }, sieve) =
            (self.parts().unwrap_or_default(), Sieve::of(cue));
        let fire = |row: &[u8; ROW_BYTES]| {
            let (_, start) = row
                .split_first_chunk()
                .filter(|(mark, _)| sieve.passes(mark))?;
            let rest = lines.get(u32::from_le_bytes(start.try_into().ok()?) as usize..)?;
            let mut fields = str::from_utf8(&rest[..memchr::memchr(b'\n', rest)?])
                .ok()?
                .split('\t');
            let kind = *Kind::ALL.get(fields.next()?.parse::<usize>().ok()?)?;
            cue.fires(kind, fields.next()?).then(|| fields.next())?
        };
        let mut fired: Vec<_> = table.iter().filter_map(fire).collect();
        fired.dedup();
        fired
    }

    fn parts(&self) -> Option<Parts<'_>> {
        let (header, rest) = self.0.split_at(memchr::memchr(b'\n', &self.0)? + 1);
        let mut numbers = str::from_utf8(header)
            .ok()?
            .split_whitespace()
            .map(|number| number.parse::<u64>().ok());
        let (folder_stamp, files_stamp, files) = (
            numbers.next()??,
            numbers.next()??,
            numbers.next()?? as usize,
        );
        let (table, lines) =
            rest.split_at_checked((numbers.next()?? as usize).checked_mul(ROW_BYTES)?)?;
        Some(Parts {
            folder_stamp,
            files_stamp,
            files,
            table: table.as_chunks().0,
            lines,
        })
    }

    fn validated(project: &Project, max_age: Duration) -> Option<Self> {
        let folder = project.root.join(lessons::FOLDER);
        let folder_stamp = stamp(&folder)?;
        let stored = File::open(path(project)).ok();
        let index = stored.as_ref().and_then(|file| Self::map(file).ok());
        let known = index
            .as_ref()
            .and_then(Self::parts)
            .filter(|parts| parts.folder_stamp == folder_stamp);
        let has_many = known.as_ref().is_some_and(|parts| parts.files > FEW);
        let age = || {
            stored
                .as_ref()?
                .metadata()
                .ok()?
                .modified()
                .ok()?
                .elapsed()
                .ok()
        };
        if has_many && age().is_some_and(|age| age < max_age) {
            return index;
        }
        let names = lessons::file_names(project);
        let files_stamp = names
            .iter()
            .filter_map(|name| stamp(&folder.join(name)))
            .fold(0, u64::wrapping_add);
        if known.is_none_or(|parts| parts.files_stamp != files_stamp) {
            return Some(Self::build(project, [folder_stamp, files_stamp], &names));
        }
        if let Some(file) = stored.filter(|_| has_many && !project.read_only) {
            let _ = file.set_modified(SystemTime::now());
        }
        index
    }

    #[allow(
        unsafe_code,
        reason = "reading the whole file would cost a fifth of the hook's time"
    )]
    fn map(file: &File) -> io::Result<Self> {
        // SAFETY: the file is private to the user, and is only ever replaced by a rename, never written in place.
        Ok(Self(Box::new(unsafe { Mmap::map(file) }?)))
    }

    #[cold]
    fn build(project: &Project, [folder_stamp, files_stamp]: [u64; 2], names: &[String]) -> Self {
        let (mut table, mut lines) = (Vec::new(), String::new());
        for name in names {
            let Ok(lesson) = lessons::load_one(project, name) else {
                continue;
            };
            for (kind, pattern) in cue::each(&lesson.triggers) {
                table.extend(Sieve::mark(kind, pattern));
                table.extend((lines.len() as u32).to_le_bytes());
                lines += &format!("{}\t{pattern}\t{name}\n", kind as u8);
            }
        }
        let header = format!(
            "{folder_stamp} {files_stamp} {} {}\n",
            names.len(),
            table.len() / ROW_BYTES
        );
        let bytes = [header.as_bytes(), &table, lines.as_bytes()].concat();
        if !project.read_only {
            let _ = save(project, &bytes);
        }
        Self(Box::new(bytes))
    }
}

fn path(project: &Project) -> PathBuf {
    project.shelf().folder.join(FILE)
}

fn save(project: &Project, bytes: &[u8]) -> io::Result<()> {
    let folder = project.shelf().folder;
    let mut draft = in_private_folder(&folder, || tempfile::NamedTempFile::new_in(&folder))?;
    draft.write_all(bytes)?;
    Ok(draft.persist(path(project)).map(drop)?)
}
