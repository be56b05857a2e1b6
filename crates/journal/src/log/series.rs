//! Lines in a row of files: `NAME.jsonl` is written to, and when full becomes `NAME.TIME.jsonl`.

use std::fs::{self, File, OpenOptions};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::iter;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use memchr::memmem;

use gateward_observe::os;
use gateward_observe::state::open_private;

/// How many files share the size limit. The oldest goes whole.
const FILES: u64 = 8;
const BLOCK_BYTES: u64 = 64 << 10;

pub struct Series {
    current: PathBuf,
    name: &'static str,
}

impl Series {
    pub fn new(folder: &Path, name: &'static str) -> Self {
        Self {
            current: folder.join([name, ".jsonl"].concat()),
            name,
        }
    }

    pub fn append(&self, line: &[u8], max_bytes: u64) -> io::Result<()> {
        let mut file = open_private(&self.current, OpenOptions::new().append(true))?;
        file.write_all(line)?;
        if file.stream_position()? > max_bytes / FILES {
            self.rotate(max_bytes)
        } else {
            Ok(())
        }
    }

    /// Two hooks may both do this. The second then only closes a short file.
    #[cold]
    fn rotate(&self, max_bytes: u64) -> io::Result<()> {
        fs::rename(
            &self.current,
            self.current
                .with_extension(format!("{}.jsonl", Timestamp::now().as_nanosecond())),
        )?;
        let mut total = max_bytes / FILES;
        for (_, path) in self.closed().iter().rev() {
            total += fs::metadata(path)?.len();
            if total > max_bytes {
                fs::remove_file(path)?;
            }
        }
        Ok(())
    }

    /// The full files with the time of their closing, oldest first.
    fn closed(&self) -> Vec<(i128, PathBuf)> {
        let closed_at = |path: &Path| {
            path.file_name()?
                .to_str()?
                .strip_prefix(self.name)?
                .strip_prefix('.')?
                .strip_suffix(".jsonl")?
                .parse()
                .ok()
        };
        let listed = self
            .current
            .parent()
            .and_then(|folder| fs::read_dir(folder).ok())
            .into_iter()
            .flatten();
        let mut closed: Vec<_> = listed
            .flatten()
            .filter_map(|file| Some((closed_at(&file.path())?, file.path())))
            .collect();
        closed.sort();
        closed
    }

    /// The files that may hold lines from `since` on, oldest first.
    fn files(&self, since: Option<Timestamp>) -> Vec<File> {
        let closed = self
            .closed()
            .into_iter()
            .filter(|(at, _)| since.is_none_or(|since| *at >= since.as_nanosecond()));
        closed
            .map(|(_, path)| path)
            .chain([self.current.clone()])
            .filter_map(|path| File::open(path).ok())
            .collect()
    }

    pub fn oldest_first(&self, since: Option<Timestamp>) -> impl Iterator<Item = Vec<u8>> + use<> {
        self.files(since)
            .into_iter()
            .flat_map(|file| BufReader::new(file).split(b'\n').map_while(Result::ok))
    }

    pub fn newest_first(&self) -> impl Iterator<Item = Vec<u8>> + use<> {
        self.newest_holding(String::new(), u64::MAX)
    }

    /// The lines that hold `text`, newest first. A block without it isn't even split.
    pub fn newest_holding(
        &self,
        text: String,
        within_bytes: u64,
    ) -> impl Iterator<Item = Vec<u8>> + use<> {
        let finder = memmem::Finder::new(&text).into_owned();
        self.files(None)
            .into_iter()
            .rev()
            .flat_map(blocks_from_the_end)
            .take((within_bytes / BLOCK_BYTES) as usize)
            .flat_map(move |block| {
                let holds = |bytes: &&[u8]| finder.find(bytes).is_some();
                let lines = Some(block.as_slice())
                    .filter(holds)
                    .unwrap_or_default()
                    .rsplit(|&byte| byte == b'\n');
                lines.filter(holds).map(<[u8]>::to_vec).collect::<Vec<_>>()
            })
    }

    pub fn tail(&self) -> Tail {
        let mut file = File::open(&self.current).ok();
        file.as_mut()
            .and_then(|file| file.seek(SeekFrom::End(0)).ok());
        Tail {
            path: self.current.clone(),
            file,
        }
    }
}

/// Blocks of whole lines.
fn blocks_from_the_end(file: File) -> impl Iterator<Item = Vec<u8>> {
    let mut end = file.metadata().map_or(0, |about| about.len());
    iter::from_fn(move || {
        let mut length = BLOCK_BYTES;
        while end > 0 {
            let start = end.saturating_sub(length);
            let mut block = vec![0; (end - start) as usize];
            os::read_exact_at(&file, &mut block, start).ok()?;
            if let Some(first) = if start == 0 {
                Some(0)
            } else {
                memchr::memchr(b'\n', &block)
            } {
                end = start + first as u64;
                block.drain(..first);
                return Some(block);
            }
            length *= 2;
        }
        None
    })
}

/// The end of a series, followed across its files.
pub struct Tail {
    path: PathBuf,
    file: Option<File>,
}

impl Tail {
    /// The lines since the last poll.
    pub fn poll(&mut self) -> Vec<Vec<u8>> {
        let inode = |file: &Option<File>| Some(os::inode(&file.as_ref()?.metadata().ok()?));
        let current = File::open(&self.path).ok();
        let mut bytes = Vec::new();
        let mut read = |file: &Option<File>| {
            file.as_ref()
                .and_then(|mut file| file.read_to_end(&mut bytes).ok())
        };
        read(&self.file);
        if inode(&current) != inode(&self.file) {
            read(&current);
            self.file = current;
        }
        bytes
            .split(|&byte| byte == b'\n')
            .map(<[u8]>::to_vec)
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_series_stays_bounded_and_reads_the_same_from_both_ends() {
        const MAX_BYTES: u64 = 2 << 20;
        let folder = tempfile::tempdir().unwrap();
        let (series, mut random) = (
            Series::new(folder.path(), "calls"),
            fastrand::Rng::with_seed(1),
        );
        let (mut tail, mut written, mut followed) = (series.tail(), Vec::new(), Vec::new());
        for number in 0..3000 {
            let length = if number % 500 == 0 {
                100_000
            } else {
                random.usize(..2000)
            };
            written.push(format!("{number} {}", "x".repeat(length)).into_bytes());
            series
                .append(&[b"\n", written[number].as_slice()].concat(), MAX_BYTES)
                .unwrap();
            followed.extend(tail.poll().into_iter().filter(|line| !line.is_empty()));
        }
        let forward: Vec<_> = series
            .oldest_first(None)
            .filter(|line| !line.is_empty())
            .collect();
        assert!(followed == written && written.ends_with(&forward));
        assert!((MAX_BYTES / 2..=MAX_BYTES).contains(&(forward.concat().len() as u64)));
        assert!(
            series
                .newest_first()
                .filter(|line| !line.is_empty())
                .eq(forward.into_iter().rev())
        );
        assert!(
            series
                .newest_holding("2500 ".into(), u64::MAX)
                .eq([written[2500].clone()])
        );
    }
}
