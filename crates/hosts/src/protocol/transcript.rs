//! What some hosts leave out of an event, but write in their transcript.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};

use super::Fields;

/// A final message lies well within this much of the end.
const TAIL_BYTES: u64 = 256 << 10;

/// What `message_in` finds in the latest line that it has an answer for. Empty where the file can't be read, which
/// leaves no claim to check.
pub fn last_message(file: &str, message_in: fn(&Fields) -> Option<String>) -> String {
    let tail = tail(file).unwrap_or_default();
    String::from_utf8_lossy(&tail)
        .lines()
        .rev()
        .find_map(|line| message_in(&Fields::parse(line).ok()?))
        .unwrap_or_default()
}

/// A field of the first line, which describes the session.
pub fn header_field(file: &str, key: &str) -> Option<String> {
    if !fs::metadata(file).ok()?.is_file() {
        return None;
    }
    let mut line = String::new();
    BufReader::new(File::open(file).ok()?.take(TAIL_BYTES))
        .read_line(&mut line)
        .ok()?;
    Fields::parse(&line).ok()?.string(&[key])
}

fn tail(file: &str) -> io::Result<Vec<u8>> {
    let about = fs::metadata(file)?;
    let mut tail = Vec::new();
    // Opening a pipe would block.
    if about.is_file() {
        let mut file = File::open(file)?;
        file.seek(SeekFrom::Start(about.len().saturating_sub(TAIL_BYTES)))?;
        file.take(TAIL_BYTES).read_to_end(&mut tail)?;
    }
    Ok(tail)
}
