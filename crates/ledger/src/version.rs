//! Tells whether a file's code has changed.

use std::hash::{DefaultHasher, Hasher};
use std::path::Path;

use gateward_observe::read_text;
use serde::{Deserialize, Serialize};

use crate::commands::lists;
use crate::entry::{Time, time_of};

const CODE_EXTENSIONS: &str = "astro c cc cjs clj cpp cs cts cxx dart erl ex exs fs go groovy h hpp hs java jl js jsx \
    kt kts lua m mjs ml mm mts php pl pm py pyx r rb rs scala sol svelte swift ts tsx vb vue zig";
/// With the space, `#` leaves out Rust's attributes and C's directives, and `*` a pointer's target.
const COMMENT_OPENERS: [&str; 7] = ["// ", "///", "//!", "# ", "/*", "* ", "*/"];

/// Whether tests could depend on the file, by its name. Documents, settings and data are not code.
pub fn is_code(path: &Path) -> bool {
    path.extension().is_some_and(|extension| {
        lists(
            CODE_EXTENSIONS,
            &extension.to_string_lossy().to_ascii_lowercase(),
        )
    })
}

/// Whether two texts differ in more than comment lines, blank lines and line ends.
pub fn code_differs(before: Option<&[u8]>, after: Option<&[u8]>) -> bool {
    let hash = |bytes| hash_code(&String::from_utf8_lossy(bytes));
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
            code: text.map_or(metadata.len(), |text| hash_code(&text)),
        })
    }
}

fn hash_code(text: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    for line in text.trim_start_matches('\u{feff}').lines() {
        let line = line.trim_ascii_end();
        let start = line.trim_ascii_start();
        let is_comment = COMMENT_OPENERS
            .iter()
            .any(|opener| start.starts_with(opener) || start == opener.trim_ascii_end());
        if !start.is_empty() && !is_comment {
            hasher.write(line.as_bytes());
            hasher.write_u8(b'\n');
        }
    }
    hasher.finish()
}
