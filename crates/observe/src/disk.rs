//! Answers the simulation's questions from the real machine.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::{Duration, SystemTime};
use std::{fs, io, thread};

use gateward_model::{FileKind, FileMetadata, Observation, Unknown, World};

use crate::{Project, os};

/// The largest file whose text is judged.
pub const MAX_TEXT_BYTES: u64 = 8 << 20;
/// Far more than any real command takes to parse, however busy the machine is.
const DEADLINE: Duration = Duration::from_secs(5);
const NANOSECONDS: i64 = 1_000_000_000;

/// The text of a regular file, if it can be read.
pub fn read_text(file: &Path) -> Option<String> {
    observe_text(file).known().ok()?
}

/// Anything but a regular file, such as a FIFO that would block the hook, has no text.
fn observe_text(file: &Path) -> Observation<String> {
    Observation::of_io(fs::metadata(file), file).and_then(|metadata| {
        if !metadata.is_file() {
            Observation::Absent
        } else if metadata.len() > MAX_TEXT_BYTES {
            Observation::Unknown(Unknown::unreadable(file.display(), "it is too big"))
        } else {
            Observation::of_io(fs::read(file), file).map(decode)
        }
    })
}

/// UTF-8, or UTF-16 with a byte order mark, as Windows tools save it and compilers read it.
fn decode(bytes: Vec<u8>) -> String {
    let unit = match bytes.as_slice() {
        [0xFF, 0xFE, ..] => u16::from_le_bytes,
        [0xFE, 0xFF, ..] => u16::from_be_bytes,
        _ => {
            return String::from_utf8(bytes)
                .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned());
        }
    };
    let (pairs, _) = bytes[2..].as_chunks();
    String::from_utf16_lossy(&pairs.iter().copied().map(unit).collect::<Vec<_>>())
}

impl World for Project {
    fn kind(&self, path: &Path) -> Observation<FileKind> {
        let kind = fs::symlink_metadata(path)
            .and_then(|metadata| kind_of(metadata.file_type(), || path.to_owned()));
        match kind {
            // No file can have a name that is too long, or lie behind a loop of links.
            Err(error) if is_impossible(&error, path) => Observation::Absent,
            kind => Observation::of_io(kind, path),
        }
    }

    fn list(&self, folder: &Path) -> Observation<Vec<(OsString, FileKind)>> {
        let describe = |entry: io::Result<fs::DirEntry>| {
            let entry = entry?;
            let kind = kind_of(entry.file_type()?, || entry.path())?;
            Ok((entry.file_name(), kind))
        };
        let entries = fs::read_dir(folder).and_then(|entries| {
            // What another program removes meanwhile is no reason to doubt the rest.
            entries
                .map(describe)
                .filter(|entry| !entry.as_ref().is_err_and(is_absent))
                .collect()
        });
        match entries {
            Err(error) if is_impossible(&error, folder) => Observation::Absent,
            entries => Observation::of_io(entries, folder),
        }
    }

    fn read(&self, file: &Path) -> Observation<String> {
        observe_text(file)
    }

    fn metadata(&self, path: &Path) -> Observation<FileMetadata> {
        Observation::of_io(fs::symlink_metadata(path), path).map(|metadata| {
            let now = seconds(SystemTime::now());
            let modified = os::modified(&metadata) / NANOSECONDS;
            FileMetadata {
                size: metadata.len(),
                inode: os::inode(&metadata),
                since_modified: now - modified,
                since_accessed: now - metadata.accessed().map_or(modified, seconds),
                since_changed: now - os::changed(&metadata) / NANOSECONDS,
            }
        })
    }

    fn variable(&self, name: &str) -> Option<String> {
        match name {
            "HOME" => Some(self.places.home.to_string_lossy().into_owned()),
            _ => std::env::var(name).ok(),
        }
    }

    fn variable_names(&self) -> Vec<String> {
        std::env::vars_os()
            .filter_map(|(name, _)| name.into_string().ok())
            .collect()
    }

    fn processes(&self) -> Vec<gateward_model::Process> {
        crate::os::processes()
    }

    fn listeners(&self, port: u16) -> Vec<u32> {
        crate::os::listeners(port)
    }

    fn git_output(&self, folder: &Path, arguments: &[String]) -> Option<String> {
        crate::git::output(folder, arguments)
    }

    fn run_with_deadline(&self, work: Box<dyn FnOnce() + Send>) -> Result<(), Unknown> {
        let (done, is_done) = mpsc::channel();
        thread::Builder::new()
            .spawn(move || {
                os::alarm::watch_this_thread();
                work();
                // Nobody listens once the deadline has passed.
                done.send(()).ok();
            })
            .map_err(|_| Unknown::new("memory or of threads"))?;
        is_done
            .recv_timeout(DEADLINE)
            .map_err(|_| Unknown::new(format_args!("{} s for parsing", DEADLINE.as_secs())))
    }
}

fn seconds(time: SystemTime) -> i64 {
    let since = time.duration_since(SystemTime::UNIX_EPOCH);
    since.map_or(0, |since| since.as_secs() as i64)
}

fn kind_of(kind: fs::FileType, path: impl FnOnce() -> PathBuf) -> io::Result<FileKind> {
    Ok(if kind.is_dir() {
        FileKind::Folder
    } else if kind.is_file() {
        FileKind::File
    } else if kind.is_symlink() {
        FileKind::Link(os::read_link(&path())?)
    } else if os::is_block_device(kind) {
        FileKind::BlockDevice
    } else {
        FileKind::Stream
    })
}

fn is_impossible(error: &io::Error, path: &Path) -> bool {
    match error.kind() {
        io::ErrorKind::InvalidFilename | io::ErrorKind::InvalidInput => true,
        io::ErrorKind::NotFound
        | io::ErrorKind::NotADirectory
        | io::ErrorKind::PermissionDenied => false,
        // The kind of error for a loop has no stable name.
        _ => path.ancestors().any(Path::is_symlink),
    }
}

pub fn is_absent(error: &io::Error) -> bool {
    matches!(
        error.kind(),
        io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
    )
}

#[cfg(test)]
mod tests {
    use super::decode;

    #[test]
    fn utf_16_reads_the_same_as_utf_8() {
        let text = "let café: any;\r\n";
        let units = || "\u{feff}".encode_utf16().chain(text.encode_utf16());
        assert_eq!(decode(units().flat_map(u16::to_le_bytes).collect()), text);
        assert_eq!(decode(units().flat_map(u16::to_be_bytes).collect()), text);
        assert_eq!(decode(text.into()), text);
    }
}
