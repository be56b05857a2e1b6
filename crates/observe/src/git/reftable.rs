//! Reads git's reftable format, which gix doesn't: <https://git-scm.com/docs/reftable>.
//!
//! A stack is a list of tables, oldest first, and a later record replaces an earlier one with the same key. A table has
//! blocks of refs, then blocks of reflog entries. Its indexes only speed up a search, so they are passed over.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, io};

use gix::ObjectId;

/// The magic, the version, the block size and two update indexes. Version 2 adds the name of its hash.
const HEADER_BYTES: usize = 24;
/// After its copy of the header: five positions and a checksum.
const FOOTER_BYTES: usize = 44;
const LOG_POSITION_IN_FOOTER: usize = 24;
/// Its kind and its length.
const BLOCK_HEADER_BYTES: usize = 4;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Target {
    Object(ObjectId),
    Symbolic(String),
}

/// By the ref's name, a zero byte and the inverted update index, so that the newest come first.
type Logs = BTreeMap<Vec<u8>, (ObjectId, String)>;

pub struct Stack {
    pub refs: BTreeMap<String, Target>,
    tables: Vec<Table>,
    logs: OnceCell<Option<Logs>>,
}

impl Stack {
    pub fn read(folder: &Path) -> io::Result<Self> {
        // Git may merge tables between the reading of the list and that of a table.
        Self::read_once(folder).or_else(|_| Self::read_once(folder))
    }

    fn read_once(folder: &Path) -> io::Result<Self> {
        let mut stack = Self {
            refs: BTreeMap::new(),
            tables: Vec::new(),
            logs: OnceCell::new(),
        };
        for name in fs::read_to_string(folder.join("tables.list"))?.lines() {
            let table = Table::new(fs::read(folder.join(name))?).ok_or_else(damaged)?;
            table.read_refs(&mut stack.refs).ok_or_else(damaged)?;
            stack.tables.push(table);
        }
        Ok(stack)
    }

    /// Where the ref has pointed, newest first, each with its message.
    pub fn reflog(&self, name: &str) -> io::Result<Vec<(ObjectId, String)>> {
        let logs = self.logs.get_or_init(|| {
            let mut logs = Logs::new();
            for table in &self.tables {
                table.read_logs(&mut logs)?;
            }
            Some(logs)
        });
        let prefix = [name.as_bytes(), b"\0"].concat();
        let entries = logs.as_ref().ok_or_else(damaged)?.range(prefix.clone()..);
        Ok(entries
            .take_while(|(key, _)| key.starts_with(&prefix))
            .map(|(_, entry)| entry.clone())
            // An entry without an object only marks that the reflog exists.
            .filter(|(id, _)| !id.is_null())
            .collect())
    }
}

fn damaged() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "a table is damaged")
}

struct Table {
    /// All but the footer.
    bytes: Vec<u8>,
    header_bytes: usize,
    id_bytes: usize,
    log_position: usize,
}

impl Table {
    fn new(mut bytes: Vec<u8>) -> Option<Self> {
        let (header_bytes, id_bytes) =
            match (bytes.get(..5)?, bytes.get(HEADER_BYTES..HEADER_BYTES + 4)?) {
                (b"REFT\x01", _) => (HEADER_BYTES, 20),
                (b"REFT\x02", b"sha1") => (HEADER_BYTES + 4, 20),
                (b"REFT\x02", b"s256") => (HEADER_BYTES + 4, 32),
                _ => return None,
            };
        let footer = bytes.split_off(bytes.len().checked_sub(header_bytes + FOOTER_BYTES)?);
        let positions = footer.strip_prefix(bytes.get(..header_bytes)?)?;
        let log_position = Reader(&positions[LOG_POSITION_IN_FOOTER..]).number(8)?;
        Some(Self {
            bytes,
            header_bytes,
            id_bytes,
            log_position,
        })
    }

    /// The content and the length of that, if a block of this kind starts at `start`. The first block begins with the
    /// file's header, and counts it in its length.
    fn block(&self, start: usize, kind: u8) -> Option<(&[u8], usize)> {
        let skipped = if start == 0 { self.header_bytes } else { 0 };
        let mut reader = Reader(self.bytes.get(start + skipped..)?.strip_prefix(&[kind])?);
        let length = reader
            .number(3)?
            .checked_sub(skipped + BLOCK_HEADER_BYTES)?;
        Some((reader.0, length))
    }

    fn read_refs(&self, refs: &mut BTreeMap<String, Target>) -> Option<()> {
        let mut start = 0;
        while let Some((content, length)) = self.block(start, b'r') {
            let (block, rest) = content.split_at_checked(length)?;
            let mut records = Reader::of_records(block)?;
            let mut key = Vec::new();
            while !records.0.is_empty() {
                let kind = records.key(&mut key)?;
                let _update_index = records.varint()?;
                let name = String::from_utf8_lossy(&key).into_owned();
                match kind {
                    0 => refs.remove(&name),
                    // The second kind adds what an annotated tag points at.
                    1 | 2 => {
                        let ids = records.take(self.id_bytes * kind)?;
                        refs.insert(name, Target::Object(ids[..self.id_bytes].try_into().ok()?))
                    }
                    3 => refs.insert(name, Target::Symbolic(records.text()?)),
                    _ => return None,
                };
            }
            let padding = rest.iter().take_while(|&&byte| byte == 0).count();
            start = self.bytes.len() - rest.len() + padding;
        }
        // Anything else than these after the refs would hide some.
        match self.bytes.get(start.max(self.header_bytes)) {
            None | Some(b'i' | b'o' | b'g') => Some(()),
            Some(_) => None,
        }
    }

    fn read_logs(&self, logs: &mut Logs) -> Option<()> {
        let mut start = self.log_position;
        while let Some((compressed, length)) = self.block(start, b'g') {
            // The spare byte lets the decoder reach the end of the stream.
            let mut block = vec![0; length + 1];
            let (_, used, written) = gix::zlib::Inflate::default()
                .once(compressed, &mut block)
                .ok()?;
            if written != length {
                return None;
            }
            let mut records = Reader::of_records(&block[..length])?;
            let mut key = Vec::new();
            while !records.0.is_empty() {
                if records.key(&mut key)? == 0 {
                    logs.remove(&key);
                    continue;
                }
                let _old_id = records.take(self.id_bytes)?;
                let new_id = records.take(self.id_bytes)?.try_into().ok()?;
                let (_name, _email) = (records.text()?, records.text()?);
                let (_time, _zone) = (records.varint()?, records.take(2)?);
                logs.insert(key.clone(), (new_id, records.text()?.trim_end().to_owned()));
            }
            start = self.bytes.len() - compressed.len() + used;
        }
        Some(())
    }
}

/// What is left to read. Each method gives none where the bytes run out.
struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    /// A block ends with three bytes for each restart point, and two for their count.
    fn of_records(block: &'a [u8]) -> Option<Self> {
        let (rest, count) = block.split_last_chunk()?;
        let end = rest
            .len()
            .checked_sub(3 * usize::from(u16::from_be_bytes(*count)))?;
        Some(Self(&rest[..end]))
    }

    fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        self.0.split_off(..count)
    }

    fn number(&mut self, bytes: usize) -> Option<usize> {
        let mut digits = self.take(bytes)?.iter();
        digits.try_fold(0usize, |number, &byte| {
            Some(number.checked_mul(256)? + usize::from(byte))
        })
    }

    fn varint(&mut self) -> Option<usize> {
        let mut number = 0usize;
        loop {
            let byte = self.take(1)?[0];
            number |= usize::from(byte & 0x7f);
            if byte & 0x80 == 0 {
                return Some(number);
            }
            number = number.checked_add(1)?.checked_mul(128)?;
        }
    }

    fn text(&mut self) -> Option<String> {
        let length = self.varint()?;
        Some(String::from_utf8_lossy(self.take(length)?).into_owned())
    }

    /// Turns the last key into the next, with which it shares a prefix, and gives the record's kind.
    fn key(&mut self, key: &mut Vec<u8>) -> Option<usize> {
        key.truncate(self.varint()?);
        let suffix_and_kind = self.varint()?;
        key.extend_from_slice(self.take(suffix_and_kind >> 3)?);
        Some(suffix_and_kind & 7)
    }
}
