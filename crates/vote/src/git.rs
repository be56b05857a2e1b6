//! The `git` program, kept from running anything that the repository configures and from fetching.

use std::ffi::OsStr;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::thread;

use gateward_observe::MAX_TEXT_BYTES;

use crate::error::{Result, VoteError};

#[derive(Debug, Clone, Copy)]
pub struct Git<'a> {
    pub root: &'a Path,
}

/// What git holds under one name.
pub(crate) enum Blob {
    Bytes(Vec<u8>),
    TooLarge,
    Missing,
}

/// A commit that is no merge.
#[derive(Debug, Clone, Default)]
pub struct Commit {
    pub id: String,
    /// Seconds since 1970.
    pub time: i64,
    pub subject: String,
    pub paths: Vec<String>,
}

impl Commit {
    pub fn short_id(&self) -> &str {
        self.id.get(..8).unwrap_or(&self.id)
    }

    /// Whether it takes an earlier commit back. The revert of a revert does not.
    pub fn is_revert(&self) -> bool {
        let subject = self.subject.to_lowercase();
        let reverts = subject
            .split(|letter: char| !letter.is_alphabetic())
            .take_while(|word| {
                matches!(*word, "revert" | "reverts" | "reverted" | "rollback" | "")
            });
        reverts.filter(|word| !word.is_empty()).count() % 2 == 1
    }
}

impl Git<'_> {
    pub(crate) fn command(
        &self,
        arguments: impl IntoIterator<Item = impl AsRef<OsStr>>,
    ) -> Command {
        let mut command = Command::new("git");
        command
            .current_dir(self.root)
            .env("GIT_NO_LAZY_FETCH", "1")
            .env("GIT_OPTIONAL_LOCKS", "0");
        // Searching by characters is many times slower than by bytes.
        command.env("LC_ALL", "C");
        command
            .args(["-c", "core.fsmonitor=false", "-c", "core.quotePath=false"])
            .args(arguments);
        command
    }

    pub(crate) fn bytes(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        let output = self
            .command(arguments)
            .output()
            .map_err(|error| failure(arguments, error))?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        Err(failure(
            arguments,
            String::from_utf8_lossy(&output.stderr).trim(),
        ))
    }

    pub(crate) fn text(&self, arguments: &[&str]) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes(arguments)?)
            .trim_end()
            .to_owned())
    }

    pub fn commit_id(&self, name: &str) -> Option<String> {
        self.text(&[
            "rev-parse",
            "--verify",
            "--quiet",
            "--end-of-options",
            &format!("{name}^{{commit}}"),
        ])
        .ok()
    }

    /// The newest thousand commits up to `tip`, newest first and without the merges among them.
    pub fn history(&self, tip: &str) -> Result<Vec<Commit>> {
        let format = "--format=%x01%H %ct %s";
        let log = self.text(&[
            "log",
            "-1000",
            format,
            "--name-only",
            "--no-renames",
            "--no-show-signature",
            tip,
            "--",
        ])?;
        let commits = log.split('\u{1}').filter_map(|entry| {
            let mut lines = entry.lines();
            let mut head = lines.next()?.splitn(3, ' ');
            let (id, time) = (head.next()?.to_owned(), head.next()?.parse().ok()?);
            let paths: Vec<_> = lines
                .filter(|line| !line.is_empty())
                .map(str::to_owned)
                .collect();
            (!paths.is_empty()).then(|| Commit {
                id,
                time,
                subject: head.next().unwrap_or_default().into(),
                paths,
            })
        });
        Ok(commits.collect())
    }

    /// The objects with these names, in order, from one process.
    pub(crate) fn blobs(&self, names: &[String]) -> Result<Vec<Blob>> {
        if names.is_empty() {
            return Ok(Vec::new());
        }
        let arguments = ["cat-file", "--batch", "--buffer"];
        let read = || -> io::Result<Vec<Blob>> {
            let mut command = self.command(arguments);
            let mut child = command
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .stderr(Stdio::null())
                .spawn()?;
            let pipes = child.stdin.take().zip(child.stdout.take());
            let (mut input, output) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
            let blobs = thread::scope(|scope| {
                scope.spawn(move || input.write_all((names.join("\n") + "\n").as_bytes()));
                let mut output = BufReader::new(output);
                names.iter().map(|_| next_blob(&mut output)).collect()
            });
            child.wait()?;
            blobs
        };
        read().map_err(|error| failure(&arguments, error))
    }
}

fn next_blob(output: &mut impl BufRead) -> io::Result<Blob> {
    let mut header = String::new();
    output.read_line(&mut header)?;
    let Some(size) = header
        .trim_end()
        .rsplit(' ')
        .next()
        .and_then(|size| size.parse::<u64>().ok())
    else {
        return Ok(Blob::Missing);
    };
    if size > MAX_TEXT_BYTES {
        io::copy(&mut output.take(size + 1), &mut io::sink())?;
        return Ok(Blob::TooLarge);
    }
    let mut bytes = vec![0; size as usize + 1];
    output.read_exact(&mut bytes)?;
    bytes.pop();
    Ok(Blob::Bytes(bytes))
}

fn failure(arguments: &[&str], cause: impl ToString) -> VoteError {
    let command = arguments
        .iter()
        .find(|word| !word.starts_with('-') && !word.contains('='));
    VoteError::Git {
        command: command.copied().unwrap_or_default().to_owned(),
        cause: cause.to_string(),
    }
}
