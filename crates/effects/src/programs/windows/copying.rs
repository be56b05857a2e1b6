//! robocopy and xcopy.

use std::path::Path;

use super::Switches;
use super::paths::{leaf, parent};
use super::wildcards::Wildcards;
use crate::FileKind;
use crate::arguments::Arguments;
use crate::paths::to_text;
use crate::scope::Status;
use crate::shell::Shell;

/// Switches that leave out files by their age, size or attributes.
const ROBOCOPY_SELECTING: &[&str] = &[
    "xo", "xn", "xc", "xl", "xa", "ia", "a", "m", "max", "min", "maxage", "minage", "lev", "create",
];

/// Which files of a tree are copied.
struct Choice<'a> {
    names: Vec<&'a str>,
    excluded_files: Vec<&'a str>,
    excluded_folders: Vec<&'a str>,
    is_recursive: bool,
}

impl Choice<'_> {
    fn takes(&self, relative: &Path) -> bool {
        let text = to_text(relative);
        let fits = |patterns: &[&str], name: &str| {
            patterns
                .iter()
                .any(|pattern| Wildcards::Dos.matches(leaf(pattern), name))
        };
        let mut folders = parent(&text)
            .split(['/', '\\'])
            .filter(|name| !name.is_empty());
        (self.is_recursive || parent(&text).is_empty())
            && (self.names.is_empty() || fits(&self.names, leaf(&text)))
            && !fits(&self.excluded_files, leaf(&text))
            && !folders.any(|folder| fits(&self.excluded_folders, folder))
    }

    fn takes_all(&self) -> bool {
        self.is_recursive
            && self.names.iter().all(|name| matches!(*name, "*" | "*.*"))
            && self.excluded_files.is_empty()
            && self.excluded_folders.is_empty()
    }
}

pub fn robocopy(shell: &mut Shell, arguments: &Arguments) -> Status {
    let switches = Switches::of(arguments.words);
    let ([from, to, names @ ..], false) = (&switches.operands[..], switches.has("l")) else {
        return Status::Either;
    };
    let (excluded_files, excluded_folders) = (switches.after("xf"), switches.after("xd"));
    let names = &names[..names
        .len()
        .saturating_sub(excluded_files.len() + excluded_folders.len())];
    let choice = Choice {
        names: names.to_vec(),
        excluded_files,
        excluded_folders,
        is_recursive: ["s", "e", "mir"].iter().any(|name| switches.has(name)),
    };
    // The hook may not see the drives that the command does, as under WSL.
    let names_a_drive = from.get(1..2) == Some(":");
    let (from, to) = (shell.path(from), shell.path(to));
    if shell.is_surely_absent(&from) && !names_a_drive {
        return Status::Failure;
    }
    if (switches.has("mir") || switches.has("purge")) && !switches.has("xx") {
        purge(
            shell,
            &from,
            &to,
            &choice,
            !switches.has("xj") && !switches.has("xjd"),
        );
    }
    let is_sure = !ROBOCOPY_SELECTING.iter().any(|name| switches.has(name));
    let keeps_existing = ["xo", "xn", "xc"].iter().all(|name| switches.has(name));
    if !keeps_existing {
        let moves = switches.has("mov") || switches.has("move");
        copy_tree(shell, &from, &to, &choice, is_sure, moves);
    }
    Status::Either
}

/// Deletes what the source lacks.
fn purge(shell: &mut Shell, from: &Path, to: &Path, choice: &Choice, follows_junctions: bool) {
    if shell.check_windows_tree(to) {
        return;
    } else if !shell.is_visible(from) || !shell.is_visible(to) {
        return shell.prune_unseen(to);
    }
    let mut pending = vec![std::path::PathBuf::new()];
    while let Some(folder) = pending.pop() {
        let Ok(entries) = shell.walk_folder(&to.join(&folder)) else {
            return shell.prune_unseen(&to.join(folder));
        };
        for (name, kind) in entries {
            let relative = folder.join(name);
            let is_extra = shell
                .files
                .kind(&shell.resolve(&from.join(&relative), false))
                .is_none();
            let is_excluded =
                |pattern: &&str| Wildcards::Dos.matches(leaf(pattern), leaf(&to_text(&relative)));
            match kind {
                FileKind::File if is_extra && choice.takes(&relative) => {
                    shell.delete(&to.join(relative))
                }
                FileKind::File => {}
                _ if choice.excluded_folders.iter().any(is_excluded) => {}
                _ if is_extra && follows_junctions => {
                    shell.delete_through_junctions(&to.join(relative))
                }
                _ if is_extra => shell.delete(&to.join(relative)),
                FileKind::Folder if choice.is_recursive => pending.push(relative),
                _ => {}
            }
        }
    }
}

fn copy_tree(
    shell: &mut Shell,
    from: &Path,
    to: &Path,
    choice: &Choice,
    is_sure: bool,
    moves: bool,
) {
    use crate::changes::Transfer;
    let how = if moves {
        Transfer::Move
    } else {
        Transfer::Copy
    };
    if is_sure && choice.takes_all() && shell.files.is_folder(from) {
        shell.make_folder(to.parent().unwrap_or(to));
        return shell.transfer(from, to, how);
    }
    shell.make_folder(to);
    shell.for_files_below(from, |shell, file, relative| {
        let is_known = shell.is_known(relative);
        if is_known && !choice.takes(relative) {
            return;
        }
        let target = shell.resolve(&to.join(relative), true);
        if is_sure && is_known {
            shell.make_folder(target.parent().unwrap_or(to));
            shell.transfer(file, &target, how);
        } else {
            shell.may_overwrite(&target);
        }
    });
}

pub fn xcopy(shell: &mut Shell, arguments: &Arguments) -> Status {
    let switches = Switches::of(arguments.words);
    let (Some(source), false) = (
        switches.operands.first(),
        switches.has("l") || switches.has("t"),
    ) else {
        return Status::Either;
    };
    let destination = switches.operands.get(1).copied().unwrap_or(".");
    // `xcopy a b*` is the way to say that `b` is a file.
    let (from, to) = (
        shell.path(source),
        shell.path(destination.trim_end_matches('*')),
    );
    let is_sure = !["d", "u", "a", "m", "exclude", "p"]
        .iter()
        .any(|name| switches.has(name));
    if shell.files.kind(&from) == Some(FileKind::File)
        && !shell.files.is_folder(&to)
        && !destination.ends_with(['/', '\\'])
    {
        match is_sure {
            true => shell.copy_making_folders(&from, &to),
            false => shell.may_overwrite(&to),
        }
        return Status::Either;
    }
    let is_folder = shell.files.is_folder(&from);
    let choice = Choice {
        names: Vec::from_iter((!is_folder).then(|| leaf(source))),
        excluded_files: Vec::new(),
        excluded_folders: Vec::new(),
        is_recursive: switches.has("s") || switches.has("e"),
    };
    let from = if is_folder {
        &from
    } else {
        from.parent().unwrap_or(&from)
    };
    if shell.files.is_folder(from) || !shell.is_visible(from) {
        copy_tree(shell, from, &to, &choice, is_sure, false);
    }
    Status::Either
}
