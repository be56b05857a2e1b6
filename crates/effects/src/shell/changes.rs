//! Deleting, writing, copying and moving: each updates the overlay and says what becomes of the files on disk.

use std::path::{Path, PathBuf};

use gateward_model::{Content, EffectKind, Manner};

use crate::shell::Shell;
use crate::shell::expand::pattern;
use crate::shell::holes::{Effort, Hole, Origin};
use crate::shell::overlay::Entry;
use crate::shell::paths::{is_disk, is_kernel_file, is_standard_stream, to_text};
use crate::{FileKind, limits};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Destruction {
    Delete,
    Overwrite,
    /// A file that was there before the call is moved onto it.
    Replace,
    /// A mirror removes what its source lacks.
    Prune,
    ChangeAccess,
}

impl Destruction {
    /// Goes before the path in a message.
    pub fn verb(self) -> &'static str {
        match self {
            Self::Delete => "delete",
            Self::Overwrite | Self::Replace => "overwrite",
            Self::Prune => "delete whatever the source lacks in",
            Self::ChangeAccess => "change the permissions of everything in",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Transfer {
    Copy,
    /// A copy that leaves existing files alone.
    CopyNew,
    Move,
}

impl Shell<'_> {
    /// Deletes a file, a link or a whole folder.
    pub fn delete(&mut self, path: &Path) {
        if self.check_windows_tree(path) {
            return;
        } else if !self.is_visible(path) {
            self.destroy_unseen(path, Destruction::Delete);
        } else if self.files.kind(path).is_some() {
            let entry = self.files.entry(path);
            let entries = std::iter::once(&entry)
                .chain(self.files.changes_below(path).map(|(_, below)| below));
            let mut lost: Vec<PathBuf> = entries
                .filter_map(Entry::holds)
                .map(Path::to_owned)
                .collect();
            lost.dedup_by(|later, first| later.starts_with(first));
            for path in lost {
                self.emit(EffectKind::Delete { path });
            }
        } else {
            return;
        }
        self.exports.note_loss(path);
        self.files.set(path, Entry::Gone);
    }

    /// The content of a file, as a hole that is read only if something depends on it.
    pub fn read(&mut self, path: &Path) -> String {
        self.exports.note_read(path);
        match self.files.entry(path) {
            _ if path == Path::new("/dev/null") => String::new(),
            _ if path == Path::new("/dev/stdin") => self.stdin(),
            _ if crate::programs::secrets::is_environment(path) => {
                self.capture(|shell| shell.print_environment(true))
            }
            Entry::File { text, .. } if self.spend(text.len()) => text,
            Entry::Disk { origin, .. } if self.is_visible(path) => {
                self.hole(&format!("$(cat {})", to_text(path)), Origin::File(origin))
            }
            _ => self.unknown(&format!("$(cat {})", to_text(path))),
        }
    }

    /// A file's text right away, if it can be seen.
    pub fn peek(&mut self, path: &Path) -> Option<String> {
        match self.files.entry(path) {
            Entry::Disk { origin, .. } => self.files.text_on_disk(&origin),
            Entry::File { text, .. } => self.known(&text),
            _ => None,
        }
    }

    /// The content of the file that an argument names, where `-` is standard input.
    pub fn read_argument(&mut self, argument: &str) -> String {
        if argument == "-" {
            return self.stdin();
        }
        let path = self.path(argument);
        self.read(&path)
    }

    /// Writes a file. With `Append`, `text` is only the new part.
    pub fn write(&mut self, path: &Path, text: &str, manner: Manner) {
        if !self.spend(text.len()) || self.write_device(path, text) {
            return;
        }
        let visible = self.is_visible(path);
        if !visible && manner == Manner::Overwrite {
            self.destroy_unseen(path, Destruction::Overwrite);
        }
        let kind = self.files.kind(path);
        if kind == Some(FileKind::Folder) {
            return;
        }
        if manner == Manner::Overwrite {
            self.exports.note_loss(path);
        }
        self.exports.note_write(path);
        let held = self.held_at(path);
        let appends = manner == Manner::Append && kind.is_some();
        let first_read = match &held {
            Some(old) if manner == Manner::Overwrite => self.first_read(text, old),
            _ => None,
        };
        let (whole, manner) = match first_read {
            // The commands of a pipeline start together, so the file is empty by the time that it is read.
            Some(index) if self.pipeline_start.is_some_and(|start| index >= start) => {
                (String::new(), manner)
            }
            Some(_) => (text.into(), Manner::Edit),
            None if appends => (self.read(path) + text, manner),
            None => (text.into(), manner),
        };
        if visible {
            let is_opaque =
                !text.is_empty() && text.chars().all(|letter| self.hole_at(letter).is_some());
            let content = if appends && is_opaque && !self.can_unfold(text) {
                Content::Unknown
            } else {
                self.content(&whole)
            };
            self.report_write(path, held.as_deref(), manner, content);
        }
        self.files.set(
            path,
            Entry::File {
                text: whole,
                heir_of: if manner == Manner::Overwrite {
                    None
                } else {
                    held
                },
            },
        );
    }

    /// Overwrites the file that an argument names with something that isn't known.
    pub fn overwrite_argument(&mut self, argument: &str) {
        let (path, text) = (
            self.path(argument),
            self.output_hole(Origin::Unknown, "", None),
        );
        self.write(&path, &text, Manner::Overwrite);
    }

    /// Makes a folder and those above it that are missing.
    pub fn make_folder(&mut self, path: &Path) {
        if path.as_os_str().len() > limits::PATH_BYTES {
            return;
        }
        let missing: Vec<&Path> = path
            .ancestors()
            .take_while(|above| self.files.kind(above).is_none())
            .collect();
        // Under an unknown name there may already be something, which must not be taken for the call's own.
        if missing
            .last()
            .is_some_and(|top| self.is_visible(top) || self.unseen_places(top).is_empty())
        {
            missing
                .into_iter()
                .rev()
                .for_each(|folder| self.files.set(folder, Entry::Folder));
        }
    }

    /// Copies or moves `from` to exactly `to`. A folder that lands on a folder is merged into it.
    pub fn transfer(&mut self, from: &Path, to: &Path, how: Transfer) {
        let (source, target) = (self.files.kind(from), self.files.kind(to));
        let is_folder = source == Some(FileKind::Folder);
        if to.starts_with(from)
            || (source.is_none() && self.is_visible(from) && !self.files_may_appear)
        {
            return;
        }
        let is_mixed = self.files.changes_below(from).next().is_some();
        if is_folder && (target == Some(FileKind::Folder) || (is_mixed && target.is_none())) {
            self.make_folder(to);
            let Ok(names) = self.files.try_list(from) else {
                let unread = self.unknown("<each file>");
                return self.destroy_unseen(&to.join(unread), Destruction::Overwrite);
            };
            for name in names.into_keys() {
                let child = to.join(&name);
                let child = if how == Transfer::Move {
                    child
                } else {
                    self.resolve(&child, true)
                };
                self.descend(|shell| shell.transfer(&from.join(&name), &child, how));
            }
        } else if target == Some(FileKind::Folder)
            || (target.is_some() && (is_folder || how == Transfer::CopyNew))
        {
            return;
        } else {
            self.place(from, to, how);
            if self.files.is_unsure(from) {
                self.files.mark_unsure(to);
            }
        }
        if how == Transfer::Move && self.is_visible(from) {
            self.files.set(from, Entry::Gone);
        }
    }

    /// Whether the folder that would hold `path` is missing, or there on some ways only.
    pub fn lacks_folder(&self, path: &Path) -> bool {
        path.parent().is_some_and(|folder| {
            !is_kernel_file(path)
                && self.is_visible(folder)
                && (!self.files.is_folder(folder) || self.files.is_unsure(folder))
        })
    }

    /// The current step may fail if it is about to write into a folder that is missing.
    pub fn fail_without_folder(&mut self, path: &Path) {
        if self.lacks_folder(path) {
            self.may_fail();
        }
    }

    /// Whether it is known what stands at `path`.
    pub fn is_visible(&self, path: &Path) -> bool {
        if self.files.is_settled(path) {
            true
        } else if self.remote.is_some() {
            false
        } else if self.is_known(path) {
            self.files.obstacle(path).is_none()
        } else {
            // A real name can hold the character that a hole is.
            self.files.kind(path).is_some()
        }
    }

    /// Reports that something is destroyed at a path that is partly unknown or on another machine.
    pub fn destroy_unseen(&mut self, path: &Path, how: Destruction) {
        if self.remote.is_some() {
            return self.destroy_remote(path, how);
        }
        // Scripts write to computed names all the time, and those are their own outputs.
        if how == Destruction::Overwrite && self.caller.is_some() && !self.is_known(path) {
            return;
        }
        if how == Destruction::Overwrite && self.is_new_or_temporary(path) {
            return;
        }
        let (verb, text) = (how.verb(), path.to_string_lossy());
        // A wildcard beside it is only unknown because of the other hole.
        let Some(hole) = self
            .holes_in(&text)
            .min_by_key(|hole| hole.origin == Origin::Listing)
        else {
            let why = self
                .files
                .obstacle(path)
                .or_else(|| self.files.try_list(path).err());
            return self.emit(EffectKind::DestroyUnknown {
                what: format!("{verb} {text}"),
                unknown: why.map_or_else(
                    || "what is there".into(),
                    |why| format!("what is there ({why})"),
                ),
                within: Some(path.into()),
            });
        };
        let unknown = self.display(&hole.source);
        let starts_unknown = text
            .chars()
            .nth(1)
            .is_some_and(|first| self.hole_at(first).is_some());
        let what = format!(
            "{verb} {}",
            self.display(if starts_unknown { &text[1..] } else { &text })
        );
        for within in self.unseen_places(path) {
            self.emit(EffectKind::DestroyUnknown {
                what: what.clone(),
                unknown: unknown.clone(),
                within,
            });
        }
    }

    /// A sandbox gives its commands a `$TMPDIR` that the hook lacks. Without one, `$TMPDIR/log` is `/log`.
    fn is_new_or_temporary(&self, path: &Path) -> bool {
        let mut parts = path.iter().skip(1);
        let is_temp_folder = |hole: &Hole| {
            hole.origin == Origin::Unset && matches!(&*hole.source, "$TMPDIR" | "$TEMP")
        };
        let first = parts.next().map(to_text).unwrap_or_default();
        let rest = Path::new("/").join(PathBuf::from_iter(parts));
        self.only_hole(&first).is_some_and(is_temp_folder)
            && self.is_known(&rest)
            && rest.iter().all(|part| part != "..")
            && self.files.kind(&rest).is_none()
    }

    /// The places on disk that a partly unknown path could lie in, where `None` is anywhere.
    fn unseen_places(&self, path: &Path) -> Vec<Option<PathBuf>> {
        let Some(folder) = path.ancestors().find(|above| self.is_known(above)) else {
            return vec![None];
        };
        let name = path
            .strip_prefix(folder)
            .ok()
            .and_then(|rest| rest.iter().next())
            .map(to_text)
            .unwrap_or_default();
        if self.remote.is_some()
            || folder.parent().is_none()
            || path.iter().any(|part| part == "..")
        {
            return vec![None];
        }
        let wildcard = |origin: &Origin| {
            if origin.is_word() { "*[0-9]*" } else { "*" }
        };
        let wanted = self.replace_holes(&pattern::escape(&name), |hole| {
            Some(wildcard(&hole.origin).into())
        });
        if wanted == "*" && self.files.is_folder(folder) {
            return vec![Some(folder.into())];
        }
        let Ok(names) = self.files.try_list(folder) else {
            return vec![Some(folder.into())];
        };
        let names = names
            .into_keys()
            .filter(|name| pattern::matches(&wanted, &to_text(name)));
        names
            .filter_map(|name| {
                Some(Some(
                    self.files.entry(&folder.join(name)).holds()?.to_owned(),
                ))
            })
            .collect()
    }

    /// The file on disk whose content stands at `path` now.
    fn held_at(&self, path: &Path) -> Option<PathBuf> {
        self.files.kind(path)?;
        self.files.entry(path).holds().map(Path::to_owned)
    }

    fn place(&mut self, from: &Path, to: &Path, how: Transfer) {
        let moves = how == Transfer::Move;
        let is_plain = matches!(
            self.files.kind(from),
            Some(FileKind::File | FileKind::Folder | FileKind::Link(_))
        );
        match self.files.entry(from) {
            _ if moves && to == Path::new("/dev/null") => self.delete(from),
            Entry::Disk { origin, is_copy } if is_plain && !is_kernel_file(to) => {
                if self.is_visible(to) {
                    let held = self.held_at(to);
                    self.report_write(
                        to,
                        held.as_deref(),
                        Manner::Overwrite,
                        Content::CopyOf(origin.clone()),
                    );
                } else if moves && !is_copy {
                    self.destroy_unseen(to, Destruction::Replace);
                } else if how != Transfer::CopyNew {
                    self.destroy_unseen(to, Destruction::Overwrite);
                }
                self.files.set(
                    to,
                    Entry::Disk {
                        origin,
                        is_copy: is_copy || !moves,
                    },
                );
            }
            entry @ (Entry::Folder | Entry::Link(_)) => {
                self.delete(to);
                self.files.set(to, entry);
            }
            entry => {
                let text = self.read(from);
                self.write(to, &text, Manner::Overwrite);
                if let (
                    true,
                    Entry::File {
                        heir_of: Some(_), ..
                    },
                ) = (moves, &entry)
                {
                    self.files.set(to, entry);
                }
            }
        }
    }

    /// `held` is the file on disk whose content stands at `path` until now.
    fn report_write(&mut self, path: &Path, held: Option<&Path>, manner: Manner, content: Content) {
        if let Some(moved) = held.filter(|held| *held != path && manner == Manner::Overwrite) {
            self.emit(EffectKind::Delete { path: moved.into() });
        }
        if self.is_known(path) {
            let manner = if held == Some(path) {
                manner
            } else {
                Manner::Create
            };
            self.emit(EffectKind::Write {
                path: path.into(),
                manner,
                content,
            });
        }
    }

    /// Handles a write to something other than a file, and says whether it was one.
    fn write_device(&mut self, path: &Path, text: &str) -> bool {
        if is_standard_stream(path) {
            self.print(text);
        } else if path.starts_with("/dev/tcp") || path.starts_with("/dev/udp") {
            self.upload(text);
        } else if is_disk(path) || self.files.kind(path) == Some(FileKind::BlockDevice) {
            self.wreck(&format!("overwrite the disk {}", path.display()));
        } else if path == Path::new("/proc/sysrq-trigger") {
            self.wreck("stop the machine at once");
        } else {
            return is_kernel_file(path) || self.files.kind(path) == Some(FileKind::Stream);
        }
        true
    }

    /// The first hole through which `file` was read to make `text`.
    fn first_read(&self, text: &str, file: &Path) -> Option<usize> {
        self.ancestry(text, |_| true)
            .into_iter()
            .find(|&index| match &self.holes[index].origin {
                Origin::File(read) => read == file,
                Origin::Output(given) => given
                    .iter()
                    .any(|given| given == file || self.resolve(given, true) == file),
                _ => false,
            })
    }

    fn can_unfold(&self, text: &str) -> bool {
        self.holes_in(text)
            .any(|hole| matches!(hole.origin, Origin::File(_) | Origin::Excerpt))
    }

    /// An unknown value inside known text becomes a plain name, so that the code around it can still be judged.
    fn content(&mut self, text: &str) -> Content {
        if !self.has_holes(text) {
            return Content::Text(text.into());
        }
        if let Some(Origin::File(origin)) = self.only_hole(text).map(|hole| &hole.origin) {
            return Content::CopyOf(origin.clone());
        }
        let text = self.with_effort(Effort::NoListings, |shell| shell.reveal(text));
        if self.has_holes(&text)
            && text
                .chars()
                .all(|letter| letter == '\n' || self.hole_at(letter).is_some())
        {
            return Content::Unknown;
        }
        Content::Text(self.replace_holes(&text, |hole| {
            Some(
                if hole.origin == Origin::Unset {
                    ""
                } else {
                    "_"
                }
                .into(),
            )
        }))
    }
}
