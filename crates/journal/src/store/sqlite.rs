//! SQLite keeps its newest rows in files beside the database, so they are kept and restored together.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

const HEADER: &[u8; 16] = b"SQLite format 3\0";
const SUFFIXES: [&str; 3] = ["-wal", "-shm", "-journal"];

pub fn is_database(content: &[u8]) -> bool {
    content.starts_with(HEADER)
}

pub fn is_database_file(path: &Path) -> bool {
    let mut start = [0; HEADER.len()];
    let read = File::open(path).and_then(|mut file| file.read_exact(&mut start));
    read.is_ok() && is_database(&start)
}

pub fn side_files(database: &Path) -> [PathBuf; 3] {
    SUFFIXES.map(|suffix| {
        let mut name = database.as_os_str().to_owned();
        name.push(suffix);
        name.into()
    })
}

/// Goes by the name alone, which must be that of a file with an extension and then a suffix.
pub fn is_side_file(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default().to_string_lossy();
    SUFFIXES.iter().any(|suffix| extension.ends_with(suffix))
}
