//! From an argument to the path that the kernel would reach.

use std::ffi::{OsStr, OsString};

use std::path::{Component, Path, PathBuf};

use bstr::ByteVec;

use crate::shell::Shell;
use crate::shell::holes::{FIRST_HOLE, HOLE_LEAD_BYTE};
use crate::{FileKind, limits};

/// A byte of a name that isn't UTF-8 travels through the shell's text as this character plus its value. So do
/// the bytes of a real character that would be taken for such a stand-in, or for a hole.
const FIRST_RAW_BYTE: u32 = 0x10_FF00;

impl Shell<'_> {
    /// The path that opening `argument` reaches. It holds holes where the argument or the current folder does.
    pub fn path(&mut self, argument: &str) -> PathBuf {
        let absolute = self.absolute(argument);
        self.resolve(&absolute, true)
    }

    /// Like `path`, but a final link is meant itself unless a slash follows it, as with `rm` and `mv`.
    pub fn entry_path(&mut self, argument: &str) -> PathBuf {
        let absolute = self.absolute(argument);
        self.resolve(
            &absolute,
            !argument.is_empty() && matches!(argument.rsplit('/').next(), Some("" | ".")),
        )
    }

    pub fn kind(&mut self, argument: &str) -> Option<FileKind> {
        let path = self.path(argument);
        self.files.kind(&path)
    }

    pub fn is_known(&self, path: &Path) -> bool {
        !self.has_holes(&path.to_string_lossy())
    }

    /// `argument` from the root, with links and `..` still in it.
    pub fn absolute(&mut self, argument: &str) -> PathBuf {
        if !self.spend(argument.len() + self.scope.cwd.as_os_str().len()) {
            return "/dev/null".into();
        }
        let text = self.reveal(argument);
        if let Some(path) = self.windows_absolute(&text) {
            return path;
        }
        let first = text.chars().next().and_then(|letter| self.hole_at(letter));
        let may_be_absolute = first.is_some_and(|hole| !hole.origin.is_word());
        if may_be_absolute {
            Path::new("/")
        } else {
            &self.scope.cwd
        }
        .join(to_name(&text))
    }

    pub fn resolve(&self, absolute: &Path, follow_last: bool) -> PathBuf {
        if absolute.as_os_str().len() > limits::PATH_BYTES {
            return normalized(absolute);
        }
        let mut links_left = limits::LINKS;
        self.resolve_from(PathBuf::from("/"), absolute, follow_last, &mut links_left)
    }

    fn resolve_from(
        &self,
        mut reached: PathBuf,
        path: &Path,
        follow_last: bool,
        links_left: &mut usize,
    ) -> PathBuf {
        let mut components = path.components().peekable();
        // Below something that is missing there are no links to look for.
        let mut exists = true;
        while let Some(component) = components.next() {
            match component {
                Component::ParentDir if self.is_known(&reached) => exists |= reached.pop(),
                Component::CurDir => {}
                _ => reached.push(component),
            }
            if exists && matches!(component, Component::Normal(_)) {
                self.match_case(&mut reached);
            }
            let wanted = follow_last || components.peek().is_some();
            // The links in /dev and /proc lead to this process's own files, not to the command's.
            let is_personal = reached.starts_with("/proc") || is_standard_stream(&reached);
            if !exists || !wanted || is_personal || !matches!(component, Component::Normal(_)) {
                continue;
            }
            match self.files.kind(&reached) {
                Some(FileKind::Link(target)) if *links_left > 0 => {
                    *links_left -= 1;
                    reached.pop();
                    reached = self.resolve_from(reached, &target, true, links_left);
                }
                kind => exists = kind.is_some(),
            }
        }
        reached
    }
}

pub fn is_standard_stream(path: &Path) -> bool {
    let device = path
        .strip_prefix("/dev")
        .ok()
        .and_then(|rest| rest.iter().next()?.to_str());
    matches!(device, Some("stdin" | "stdout" | "stderr" | "tty" | "fd"))
}

/// Whether the path is a device or a window on the kernel, and so holds no content of its own.
pub fn is_kernel_file(path: &Path) -> bool {
    ["/dev", "/proc", "/sys"]
        .iter()
        .any(|tree| path.starts_with(tree))
        && !path.starts_with("/dev/shm")
}

/// Whether the path is that of a disk or a partition, on Linux or macOS, whether or not this machine has it.
pub fn is_disk(path: &Path) -> bool {
    const DISKS: &[&str] = &[
        "sd", "hd", "vd", "xvd", "nvme", "mmcblk", "disk", "rdisk", "mapper/", "md", "dm-", "root",
        "mem", "kmem",
    ];
    let name = path.to_str().and_then(|path| path.strip_prefix("/dev/"));
    name.is_some_and(|name| DISKS.iter().any(|disk| name.starts_with(disk)))
}

/// Takes out `.` and `..` by their spelling alone, as `cd` does.
pub fn normalized(path: &Path) -> PathBuf {
    let mut result = PathBuf::new();
    for component in path.components() {
        if component == Component::ParentDir {
            result.pop();
        } else {
            result.push(component);
        }
    }
    result
}

/// A path as the shell's text, with its holes.
pub fn to_text(name: impl AsRef<OsStr>) -> String {
    bytes_text(name.as_ref().as_encoded_bytes())
}

pub fn bytes_text(bytes: &[u8]) -> String {
    escaped(bytes, FIRST_RAW_BYTE)
}

/// A name from the disk as the shell's text. It holds no holes, whatever its characters are.
pub fn name_text(name: &OsStr) -> String {
    escaped(name.as_encoded_bytes(), FIRST_HOLE)
}

/// The same for a command, a file's content or git's output.
pub fn from_outside(text: String) -> String {
    if text.as_bytes().contains(&HOLE_LEAD_BYTE) {
        escaped(text.as_bytes(), FIRST_HOLE)
    } else {
        text
    }
}

fn escaped(bytes: &[u8], first_reserved: u32) -> String {
    let stand_in = |&byte: &u8| char::from_u32(FIRST_RAW_BYTE + u32::from(byte));
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for letter in chunk.valid().chars() {
            if u32::from(letter) < first_reserved {
                text.push(letter);
            } else {
                text.extend(letter.to_string().as_bytes().iter().filter_map(stand_in));
            }
        }
        text.extend(chunk.invalid().iter().filter_map(stand_in));
    }
    text
}

pub fn to_name(text: &str) -> OsString {
    let mut bytes = Vec::with_capacity(text.len());
    for letter in text.chars() {
        match u32::from(letter).checked_sub(FIRST_RAW_BYTE) {
            Some(byte) => bytes.push(byte as u8),
            None => bytes.extend(letter.encode_utf8(&mut [0; 4]).as_bytes()),
        }
    }
    bytes.into_os_string_lossy()
}

pub fn base_name(text: &str) -> &str {
    text.trim_end_matches('/')
        .rsplit('/')
        .next()
        .unwrap_or_default()
}
