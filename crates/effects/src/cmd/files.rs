//! cmd's commands on files.

use std::path::{Path, PathBuf};

use gateward_model::Manner;

use crate::FileKind;
use crate::changes::Transfer;
use crate::paths::{to_name, to_text};
use crate::programs::windows::Switches;
use crate::programs::windows::paths::{extension_start, leaf, parent};
use crate::programs::windows::wildcards::Wildcards;
use crate::scope::Status;
use crate::shell::Shell;

pub fn find(name: &str) -> Option<fn(&mut Shell, &Switches) -> Status> {
    Some(match name {
        "del" | "erase" => del,
        "rd" | "rmdir" => rd,
        "copy" => copy,
        "move" => |shell, switches| transfer(shell, switches, Transfer::Move),
        "ren" | "rename" => ren,
        "md" | "mkdir" => md,
        "mklink" => mklink,
        "type" | "more" => type_files,
        "dir" => dir,
        _ => return None,
    })
}

pub fn exists(shell: &mut Shell, pattern: &str) -> Option<bool> {
    let mut exists = Some(false);
    for path in shell.matching(pattern, Wildcards::Dos) {
        if shell.files.kind(&path).is_some() && !shell.files.is_unsure(&path) {
            return Some(true);
        } else if !shell.is_surely_absent(&path) || shell.windows_tree(&path).is_some() {
            exists = None;
        }
    }
    exists
}

/// The entries that `del` and `dir` take a pattern for. A folder stands for all that is in it.
pub fn entries(shell: &mut Shell, pattern: &str, is_recursive: bool) -> Vec<PathBuf> {
    let path = shell.path(pattern);
    let is_folder = !Wildcards::Dos.are_in(pattern) && shell.files.is_folder(&path);
    let (folder, wanted) = match is_folder {
        true => (path, "*"),
        false if !is_recursive => return shell.matching(pattern, Wildcards::Dos),
        false => (
            shell.path(
                Some(parent(pattern))
                    .filter(|it| !it.is_empty())
                    .unwrap_or("."),
            ),
            leaf(pattern),
        ),
    };
    let (mut pending, mut found) = (vec![folder], Vec::new());
    while let Some(folder) = pending.pop() {
        let (Ok(listed), true) = (
            shell.walk_folder(&folder),
            shell.is_visible(&folder) && !shell.has_holes(wanted),
        ) else {
            found.push(folder.join(shell.unknown(wanted)));
            continue;
        };
        for (name, kind) in listed {
            if is_recursive && kind == FileKind::Folder && name != ".git" {
                pending.push(folder.join(&name));
            }
            if Wildcards::Dos.matches(wanted, &to_text(&name)) {
                found.push(folder.join(name));
            }
        }
    }
    found
}

fn del(shell: &mut Shell, switches: &Switches) -> Status {
    for pattern in switches.operands.iter().filter(|it| !it.is_empty()) {
        shell.check_emptied_tree(pattern);
        let path = shell.path(pattern);
        if switches.has("s")
            && (shell.files.is_folder(&path) || shell.windows_tree(&path).is_some())
        {
            // Every file below it goes, through junctions too, and only the folders stay.
            shell.delete_through_junctions(&path);
            shell.make_folder(&path);
            continue;
        }
        for file in entries(shell, pattern, switches.has("s")) {
            if !shell.files.is_folder(&shell.resolve(&file, true)) {
                shell.delete(&file);
            }
        }
    }
    Status::Success
}

/// It takes no wildcards, and doesn't follow a junction.
fn rd(shell: &mut Shell, switches: &Switches) -> Status {
    let mut status = Status::Success;
    for operand in switches.operands.iter().filter(|it| !it.is_empty()) {
        let path = shell.windows_entry(operand);
        let is_removed = match shell.files.kind(&path) {
            Some(FileKind::Folder) => switches.has("s") || shell.files.is_empty(&path),
            Some(kind) => matches!(kind, FileKind::Link(_)),
            None => switches.has("s"),
        };
        if is_removed {
            shell.delete(&path);
        } else {
            status = Status::Failure;
        }
    }
    status
}

fn copy(shell: &mut Shell, switches: &Switches) -> Status {
    let (Some(to), true) = (
        switches.operands.last(),
        switches.operands.iter().any(|it| it.contains('+')),
    ) else {
        return transfer(shell, switches, Transfer::Copy);
    };
    // `copy a+b c` joins files, and `copy a+b` appends to the first.
    let has_target = !to.contains('+')
        && switches
            .operands
            .iter()
            .nth_back(1)
            .is_some_and(|it| !it.ends_with('+'));
    let sources = switches.operands[..switches.operands.len() - usize::from(has_target)].join("+");
    let sources: Vec<&str> = sources.split('+').filter(|it| !it.is_empty()).collect();
    let text: String = sources
        .iter()
        .map(|source| shell.read_argument(source))
        .collect();
    let to = shell.path(if has_target {
        to
    } else {
        sources.first().unwrap_or(to)
    });
    shell.write_file(&to, &text, Manner::Overwrite).into()
}

/// In a batch file both overwrite without asking.
fn transfer(shell: &mut Shell, switches: &Switches, how: Transfer) -> Status {
    let Some(source) = switches.operands.first() else {
        return Status::Failure;
    };
    let destination = switches.operands.get(1).copied().unwrap_or(".");
    let (to, is_wild) = (shell.path(destination), Wildcards::Dos.are_in(source));
    let sources = match how {
        Transfer::Move => shell.matching(source, Wildcards::Dos),
        _ => entries(shell, source, false),
    };
    let is_into = shell.files.is_folder(&to) || destination.ends_with(['/', '\\']);
    if how == Transfer::Move && !is_into && sources.len() > 1 {
        return Status::Failure;
    }
    let mut status = Status::from(!sources.is_empty());
    for from in sources {
        // Only `move` takes a folder, and only by its name.
        if shell.files.is_folder(&from) && (is_wild || how == Transfer::Copy) {
            continue;
        }
        let target = match is_into {
            true => shell.resolve(&to.join(from.file_name().unwrap_or_default()), true),
            false => renamed(shell, &from, &to, leaf(destination)),
        };
        let is_refused = shell.files.is_folder(&target)
            || (switches.has("-y") && shell.files.kind(&target).is_some());
        if from == Path::new("/dev/null") {
            shell.write_file(&target, "", Manner::Overwrite);
        } else if is_refused || shell.lacks_folder(&target) || shell.is_surely_absent(&from) {
            status = Status::Failure;
        } else {
            shell.transfer(&from, &target, how);
        }
    }
    status
}

/// `beside` with the name that `pattern` gives the file, as in `*.bak`.
fn renamed(shell: &Shell, file: &Path, beside: &Path, pattern: &str) -> PathBuf {
    let name = to_text(file.file_name().unwrap_or_default());
    let new = match pattern.strip_prefix('*') {
        Some("" | ".*") => name,
        Some(ending) => format!("{}{ending}", &name[..extension_start(&name)]),
        None => return beside.into(),
    };
    shell.resolve(&beside.with_file_name(to_name(&new)), false)
}

fn ren(shell: &mut Shell, switches: &Switches) -> Status {
    let [source, name] = switches.operands[..] else {
        return Status::Failure;
    };
    let mut status = Status::from(leaf(name) == name);
    for from in shell.matching(source, Wildcards::Dos) {
        let to = renamed(
            shell,
            &from,
            &from.with_file_name(to_name(leaf(name))),
            name,
        );
        let found = shell.resolve(&to, false);
        if leaf(name) == name
            && shell.is_visible(&to)
            && (found == from || shell.files.kind(&found).is_none())
        {
            shell.transfer(&from, &to, Transfer::Move);
        } else {
            status = Status::Failure;
        }
    }
    status
}

fn md(shell: &mut Shell, switches: &Switches) -> Status {
    let mut status = Status::Success;
    for operand in &switches.operands {
        let path = shell.path(operand);
        status = status.and(shell.files.kind(&path).is_none().into());
        shell.make_folder(&path);
    }
    status
}

fn mklink(shell: &mut Shell, switches: &Switches) -> Status {
    let [link, target] = switches.operands[..] else {
        return Status::Failure;
    };
    let (link, target) = (shell.windows_entry(link), shell.absolute(target));
    let is_free = shell.files.kind(&link).is_none() && shell.is_visible(&link);
    if is_free {
        shell.make_link(&link, target, switches.has("j"));
    }
    is_free.into()
}

fn type_files(shell: &mut Shell, switches: &Switches) -> Status {
    let mut text = if switches.operands.is_empty() {
        shell.stdin()
    } else {
        String::new()
    };
    for pattern in &switches.operands {
        for file in shell.matching(pattern, Wildcards::Dos) {
            text += &shell.read(&shell.resolve(&file, true));
        }
    }
    shell.print(&text);
    Status::Either
}

/// Only the bare listing is worked out, and only if something depends on it.
fn dir(shell: &mut Shell, switches: &Switches) -> Status {
    let pattern = switches
        .operands
        .first()
        .map_or(".".into(), |it| String::from(*it));
    let (is_bare, is_recursive, cwd) = (
        switches.has("b"),
        switches.has("s"),
        shell.scope.cwd.clone(),
    );
    let wants_folders = match (
        switches.has("ad") || switches.has("a:d"),
        switches.has("a-d") || switches.has("a:-d"),
    ) {
        (true, _) => Some(true),
        (_, true) => Some(false),
        _ => None,
    };
    let listing = shell.listing(move |shell| {
        let outer = std::mem::replace(&mut shell.scope.cwd, cwd.clone());
        let found = shell.in_windows_shell(|shell| entries(shell, &pattern, is_recursive));
        shell.scope.cwd = outer;
        let mut text = String::new();
        for path in found {
            let is_there = shell.files.kind(&path).is_some() || !shell.is_visible(&path);
            if is_there && wants_folders.is_none_or(|wanted| wanted == shell.files.is_folder(&path))
            {
                let whole = to_text(&path);
                text.extend([if is_recursive { &whole } else { leaf(&whole) }, "\n"]);
            }
        }
        is_bare.then_some(text)
    });
    shell.print(&listing);
    Status::Either
}
