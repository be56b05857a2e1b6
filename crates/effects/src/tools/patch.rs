//! Patches: unified diffs and the `*** Begin Patch` format. Models miscount lines and hosts forgive it, so a hunk is
//! placed by its text alone, as an edit.

use gateward_model::{Manner, Replacement};

use super::edit;
use crate::arguments::{Arguments, Syntax};
use crate::changes::Transfer;
use crate::programs::Program;
use crate::scope::Status;
use crate::shell::Shell;

pub const PROGRAMS: &[Program] = &[
    Program {
        names: &["patch"],
        syntax: Syntax::getopt("p|strip= i|input= R|reverse d|directory= dry-run o|output="),
        run: patch,
    },
    Program {
        names: &["apply_patch", "applypatch"],
        syntax: Syntax::RAW,
        run: patch,
    },
];

/// What a patch does to one file. A side without a path doesn't exist.
#[derive(Default)]
struct FileChange {
    before: Option<String>,
    after: Option<String>,
    hunks: Vec<Replacement>,
}

fn patch(shell: &mut Shell, arguments: &Arguments) -> Status {
    let text = match arguments.operand(0) {
        Some(text) if arguments.program != "patch" => text.into(),
        _ => shell.input(arguments.value("i").or(arguments.operand(1)).as_slice()),
    };
    let strip = arguments
        .value("p")
        .and_then(|count| count.parse().ok())
        .unwrap_or(1);
    if !arguments.has_any("dry-run o") {
        shell.subshell(|shell| {
            if let Some(folder) = arguments.value("d") {
                shell.enter(folder);
            }
            shell.apply_patch(&text, strip, arguments.has("R"));
        });
    }
    Status::Either
}

impl Shell<'_> {
    /// `strip` is how many leading folders a unified diff's paths lose.
    pub fn apply_patch(&mut self, text: &str, strip: usize, reverse: bool) {
        if self.restore_by_patch(text, reverse) {
            return;
        }
        for mut change in parse(&self.unfold(text), strip) {
            if reverse {
                std::mem::swap(&mut change.before, &mut change.after);
                change
                    .hunks
                    .iter_mut()
                    .for_each(|hunk| std::mem::swap(&mut hunk.old, &mut hunk.new));
            }
            match (change.before, change.after) {
                (Some(gone), None) => {
                    let path = self.entry_path(&gone);
                    self.delete(&path);
                }
                (None, Some(added)) => {
                    let path = self.path(&added);
                    self.write(
                        &path,
                        &change
                            .hunks
                            .into_iter()
                            .map(|hunk| hunk.new)
                            .collect::<String>(),
                        Manner::Rewrite,
                    );
                }
                (Some(from), Some(to)) => {
                    let (from, to) = (self.path(&from), self.path(&to));
                    if !change.hunks.is_empty() {
                        edit::simulate(self, &from, &change.hunks);
                    }
                    self.transfer(&from, &to, Transfer::Move);
                }
                (None, None) => {}
            }
        }
    }
}

fn parse(text: &str, strip: usize) -> Vec<FileChange> {
    let is_unified = !text.contains("*** Begin Patch") && !text.contains(" File: ");
    let mut changes: Vec<FileChange> = Vec::new();
    let mut lines = text.lines().peekable();
    while let Some(line) = lines.next() {
        let named = |header: &str| Some(line.trim_start().strip_prefix(header)?.trim().to_owned());
        if let Some(path) = named("*** Add File:") {
            changes.push(FileChange {
                after: Some(path),
                hunks: vec![hunk()],
                ..FileChange::default()
            });
        } else if let Some(path) = named("*** Update File:") {
            changes.push(FileChange {
                before: Some(path.clone()),
                after: Some(path),
                hunks: vec![hunk()],
            });
        } else if let Some(path) = named("*** Delete File:") {
            changes.push(FileChange {
                before: Some(path),
                ..FileChange::default()
            });
        } else if let Some(next) =
            lines.next_if(|next| is_unified && line.starts_with("--- ") && next.starts_with("+++ "))
        {
            let (before, after) = (diff_path(line, strip), diff_path(next, strip));
            // `diff f.orig f` names two files, and is no rename.
            changes.push(FileChange {
                before: before.map(|before| after.clone().unwrap_or(before)),
                after,
                hunks: Vec::new(),
            });
        } else if let Some(change) = changes.last_mut() {
            change.take(line, named("*** Move to:"));
        }
    }
    changes
}

impl FileChange {
    fn take(&mut self, line: &str, moved_to: Option<String>) {
        let (marker, text) = line.split_at_checked(1).unwrap_or((" ", ""));
        match (marker, self.hunks.last_mut()) {
            _ if moved_to.is_some() => self.after = moved_to,
            ("@", _) => self.hunks.push(hunk()),
            (" " | "-" | "+", Some(hunk)) => {
                if marker != "+" {
                    hunk.old.extend([text, "\n"]);
                }
                if marker != "-" {
                    hunk.new.extend([text, "\n"]);
                }
            }
            _ => {}
        }
    }
}

fn hunk() -> Replacement {
    Replacement {
        old: String::new(),
        new: String::new(),
        all: false,
    }
}

fn diff_path(header: &str, strip: usize) -> Option<String> {
    let path = header
        .get(4..)?
        .split('\t')
        .next()?
        .trim()
        .trim_matches('"');
    let has_prefix = strip != 1 || path.starts_with("a/") || path.starts_with("b/");
    (path != "/dev/null").then(|| {
        path.splitn(
            if has_prefix {
                strip.saturating_add(1)
            } else {
                1
            },
            '/',
        )
        .last()
        .map(String::from)
    })?
}
