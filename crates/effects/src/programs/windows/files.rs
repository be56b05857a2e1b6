//! What PowerShell, cmd and Windows' programs share in their work on files.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use gateward_model::{Manner, Observation};

use super::paths::{leaf, parent};
use super::wildcards::Wildcards;
use crate::FileKind;
use crate::changes::{Destruction, Transfer};
use crate::holes::Origin;
use crate::overlay::Entry;
use crate::paths::{is_kernel_file, name_text};
use crate::scope::Status;
use crate::shell::Shell;

/// Entries of a deleted folder that are searched for junctions, the shallowest first.
const SEARCHED_FOR_JUNCTIONS: usize = 20_000;

impl Shell<'_> {
    /// The entries that a path with wildcards names. One without is returned whether or not it is there.
    pub fn matching(&mut self, text: &str, wildcards: Wildcards) -> Vec<PathBuf> {
        let text = self.reveal(text);
        let (mut folder, mut names) = (text.as_str(), Vec::new());
        while wildcards.are_in(folder) {
            names.push(leaf(folder));
            folder = parent(folder);
        }
        if names.is_empty() {
            return vec![self.windows_entry(folder)];
        }
        let mut found = vec![self.path(if folder.is_empty() { "." } else { folder })];
        for wanted in names.into_iter().rev() {
            let folders = std::mem::take(&mut found);
            for folder in folders {
                let folder = self.resolve(&folder, true);
                let is_seen = self.is_visible(&folder) && !self.has_holes(wanted);
                match self.walk_folder(&folder) {
                    Ok(entries) if is_seen => {
                        let names = entries.into_keys().map(|name| name_text(&name));
                        let names = names.filter(|name| wildcards.matches(wanted, name));
                        found.extend(names.map(|name| folder.join(crate::paths::to_name(&name))));
                    }
                    _ if self.remote.is_some() => found.push(folder.join(wanted)),
                    _ => {
                        let any = self.unknown(wanted);
                        found.push(folder.join(wanted.replace(['*', '?'], &any)));
                    }
                }
            }
        }
        found
    }

    /// Windows hides `.git`. On other systems PowerShell hides every name with a dot first, but the command may have
    /// been written for Windows.
    pub fn is_hidden(&self, path: &Path) -> Option<bool> {
        let name = path.file_name().unwrap_or_default().as_encoded_bytes();
        match name {
            b".git" => Some(true),
            [b'.', ..] if !self.is_on_windows() => None,
            _ => Some(false),
        }
    }

    pub fn is_surely_absent(&self, path: &Path) -> bool {
        self.files.kind(path).is_none() && self.is_visible(path) && !self.files_may_appear
    }

    /// Whether no file can be made at `path`, for want of its folder.
    pub fn cannot_hold(&self, path: &Path) -> bool {
        self.lacks_folder(path) && !self.files_may_appear
    }

    /// A failure for want of a file isn't sure once a program may have made it.
    pub fn unless_files_appeared(&self, status: Status) -> Status {
        match status {
            Status::Failure if self.files_may_appear => Status::Either,
            status => status,
        }
    }

    pub fn size_of(&self, file: &Path) -> Option<u64> {
        let Entry::Disk { origin, .. } = self.files.entry(file) else {
            return None;
        };
        match self.world().metadata(&origin) {
            Observation::Value(metadata) => Some(metadata.size),
            _ => None,
        }
    }

    /// Says whether it works. Text that would fail to be written is still judged, but another file's isn't saved.
    pub fn write_file(&mut self, path: &Path, text: &str, manner: Manner) -> bool {
        let fails = self.cannot_hold(path) || self.files.is_folder(path);
        let is_copy = || {
            self.holes_in(text)
                .any(|hole| matches!(hole.origin, Origin::File(_)))
        };
        if !fails || !is_copy() {
            self.write(path, text, manner);
        }
        if self.cannot_hold(path) && self.files.kind(path).is_some() {
            self.files.set(path, Entry::Gone);
        }
        !fails
    }

    /// Something that may not be copied or moved here replaces what is there, and is not saved.
    pub fn may_overwrite(&mut self, path: &Path) {
        if (self.files.kind(path).is_some() || !self.is_visible(path)) && !is_kernel_file(path) {
            let content = self.output_hole(Origin::Unknown, "", None);
            self.write(path, &content, Manner::Overwrite);
        }
    }

    pub fn copy_making_folders(&mut self, from: &Path, to: &Path) {
        self.make_folder(to.parent().unwrap_or(to));
        let to = self.resolve(to, true);
        self.transfer(from, &to, Transfer::Copy);
    }

    /// Visits each file and link below a folder, with its path from there. One that can't be listed has one unknown file.
    pub fn for_files_below(
        &mut self,
        folder: &Path,
        mut visit: impl FnMut(&mut Self, &Path, &Path),
    ) {
        let mut pending = vec![PathBuf::new()];
        while let (Some(relative), false) = (pending.pop(), self.has_given_up()) {
            let here = folder.join(&relative);
            let entries = match self.walk_folder(&here) {
                Ok(entries) if self.is_visible(&here) => entries,
                _ => [(self.unknown("*").into(), FileKind::File)].into(),
            };
            for (name, kind) in entries {
                match kind {
                    FileKind::Folder => pending.push(relative.join(name)),
                    _ => visit(self, &here.join(&name), &relative.join(&name)),
                }
            }
        }
    }

    pub fn delete_files_below(&mut self, folder: &Path, is_picked: impl Fn(&Self, &Path) -> bool) {
        self.for_files_below(folder, |shell, file, _| {
            if is_picked(shell, file) {
                shell.delete(file);
            }
        });
    }

    /// Reports a recursive delete of all that a drive, a system tree or a profile holds, as in `C:\*`.
    pub fn check_emptied_tree(&mut self, pattern: &str) {
        if matches!(leaf(pattern), "*" | "*.*") {
            let folder = self.path(
                Some(parent(pattern))
                    .filter(|it| !it.is_empty())
                    .unwrap_or("."),
            );
            self.check_windows_tree(&folder);
        }
    }

    /// Reports the deletion of a drive, a system tree or a profile, and says whether `path` is one.
    pub fn check_windows_tree(&mut self, path: &Path) -> bool {
        let (Some(tree), None) = (self.windows_tree(path), &self.remote) else {
            return false;
        };
        self.wreck(&format!("delete {tree}"));
        true
    }

    pub fn make_link(&mut self, path: &Path, target: PathBuf, is_junction: bool) {
        self.delete(path);
        self.files.set(path, Entry::Link(target));
        self.windows.has_junction |= is_junction;
    }

    /// Deletes a folder as Windows PowerShell and Git's tools do, which take a junction for a folder.
    pub fn delete_through_junctions(&mut self, path: &Path) {
        self.empty_junctions(path);
        self.delete(path);
    }

    /// Deletes what the junctions at and below `folder` lead to.
    pub fn empty_junctions(&mut self, folder: &Path) {
        if (!self.is_on_windows() && !self.windows.has_junction)
            || self.windows_tree(folder).is_some()
        {
            return;
        }
        let had_listed = self.files.has_listed.get();
        let (mut reached, mut searched) = (vec![folder.to_owned()], 0);
        let mut pending = VecDeque::from_iter(
            self.files
                .kind(folder)
                .map(|kind| (folder.to_owned(), kind)),
        );
        while let (Some((path, kind)), true) =
            (pending.pop_front(), searched < SEARCHED_FOR_JUNCTIONS)
        {
            let target = self.resolve(&path, kind != FileKind::Folder);
            if kind != FileKind::Folder {
                if !self.files.is_folder(&target) || reached.iter().any(|it| target.starts_with(it))
                {
                    continue;
                }
                reached.push(target.clone());
            }
            for (name, kind) in self.files.list(&target) {
                searched += 1;
                if matches!(kind, FileKind::Folder | FileKind::Link(_)) {
                    pending.push_back((target.join(name), kind));
                }
            }
        }
        self.files.has_listed.set(had_listed);
        for target in &reached[1..] {
            self.delete(target);
        }
    }

    /// A mirror's source can't be looked at, so all of its target may go.
    pub fn prune_unseen(&mut self, target: &Path) {
        if self.files.kind(target).is_some() || !self.is_visible(target) {
            self.destroy_unseen(target, Destruction::Prune);
        }
    }
}
