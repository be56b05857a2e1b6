//! Tells whether a file's code has changed.

use std::hash::{DefaultHasher, Hasher};
use std::path::Path;

use gateward_observe::read_text;
use serde::{Deserialize, Serialize};

use crate::entry::{Time, time_of};
use gateward_model::text::listed;

const CODE_EXTENSIONS: &str = "astro c cc cjs clj cpp cs cts cxx dart erl ex exs fs go groovy h hpp hs java jl js jsx \
    kt kts lua m mjs ml mm mts php pl pm py pyx r rb rs scala sol svelte swift ts tsx vb vue zig";
/// The languages whose comments start with `#`. The others' start with `//`.
const HASH_COMMENTS: &str = "ex exs jl pl pm py pyx r rb";
/// With the space, `*` leaves out a pointer's target.
const BLOCK_COMMENT_LINES: [&str; 3] = ["/*", "* ", "*/"];

/// Whether tests could depend on the file, by its name. Documents, settings and data are not code.
pub fn is_code(path: &Path) -> bool {
    path.extension().is_some_and(|extension| {
        listed(
            CODE_EXTENSIONS,
            &extension.to_string_lossy().to_ascii_lowercase(),
        )
    })
}

/// Whether two texts differ in more than comments, blank lines and line ends.
pub fn code_differs(path: &Path, before: Option<&[u8]>, after: Option<&[u8]>) -> bool {
    let hash = |bytes| hash_code(path, &String::from_utf8_lossy(bytes));
    before.map(hash) != after.map(hash)
}

/// A file at one moment.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Version {
    pub modified: Time,
    /// A hash of its lines of code. For a file that holds none or is too big to read, its size.
    pub code: u64,
}

impl Version {
    pub fn of(path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok()?;
        let text = if is_code(path) { read_text(path) } else { None };
        Some(Self {
            modified: metadata.modified().map_or(0, time_of),
            code: text.map_or(metadata.len(), |text| hash_code(path, &text)),
        })
    }
}

fn hash_code(path: &Path, text: &str) -> u64 {
    let extension = path
        .extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_ascii_lowercase();
    let opener = if listed(HASH_COMMENTS, &extension) {
        "#"
    } else {
        "//"
    };
    let mut hasher = DefaultHasher::new();
    for line in text.trim_start_matches('\u{feff}').lines() {
        let line = without_comment(line, opener).trim_ascii_end();
        let start = line.trim_ascii_start();
        let is_in_block = start == "*"
            || BLOCK_COMMENT_LINES
                .iter()
                .any(|mark| start.starts_with(mark));
        if !(start.is_empty() || is_in_block && opener == "//") {
            hasher.write(line.as_bytes());
            hasher.write_u8(b'\n');
        }
    }
    hasher.finish()
}

/// A comment starts a line or follows a space, outside quotes.
fn without_comment<'a>(line: &'a str, opener: &str) -> &'a str {
    let bytes = line.as_bytes();
    if !bytes.contains(&opener.as_bytes()[0]) {
        return line;
    }
    let mut quote = None;
    for (at, &byte) in bytes.iter().enumerate() {
        match quote {
            Some(open) if byte == open && bytes[at - 1] != b'\\' => quote = None,
            None if matches!(byte, b'"' | b'\'' | b'`') => quote = Some(byte),
            None if byte == opener.as_bytes()[0]
                && bytes[at..].starts_with(opener.as_bytes())
                && (at == 0 || bytes[at - 1].is_ascii_whitespace()) =>
            {
                return &line[..at];
            }
            _ => {}
        }
    }
    line
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_are_no_code() {
        let differs = |file: &str, before: &str, after: &str| {
            code_differs(
                file.as_ref(),
                Some(before.as_bytes()),
                Some(after.as_bytes()),
            )
        };
        assert!(!differs(
            "a.go",
            "x, _ := f()\n",
            "// Why.\r\n\r\nx, _ := f() //nolint\r\n"
        ));
        assert!(!differs("a.py", "x = 1\n", "x = 1  # noqa\n"));
        assert!(differs("a.py", "x = y // 2\n", "x = y // 3\n"));
        assert!(differs("a.py", "x = 'a #1'\n", "x = 'a #2'\n"));
        assert!(differs("a.rs", "#[cfg(unix)]\n", "#[cfg(windows)]\n"));
    }
}
