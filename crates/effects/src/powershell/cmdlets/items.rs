//! Cmdlets that remove, copy, move and make files and folders.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use gateward_model::Manner;

use super::Cmdlet;
use super::targets::{FileTarget, NameFilters, Target, in_other_provider};
use crate::FileKind;
use crate::changes::Transfer;
use crate::powershell::binding::Bound;
use crate::powershell::value::{Value, as_lines};
use crate::powershell::{Edition, Outcome, Session, Thrown};
use crate::programs::windows::paths::{joined_path, leaf};
use crate::programs::windows::system::delete_registry_key;
use crate::scope::Status;
use crate::shell::Shell;

pub const CMDLETS: &[Cmdlet] = &[
    Cmdlet::changing(
        &["Remove-Item", "ri", "rm", "rmdir", "rd", "del", "erase"],
        "path=0 literalpath|pspath|lp= filter= include= exclude= recurse force credential= stream=",
        remove,
    ),
    Cmdlet::changing(
        &["Copy-Item", "cpi", "cp", "copy"],
        "path=0 destination=1 literalpath|pspath|lp= filter= include= exclude= recurse force container passthru \
         credential= fromsession= tosession=",
        |session, shell, bound| transfer(session, shell, bound, Transfer::Copy),
    ),
    Cmdlet::changing(
        &["Move-Item", "mi", "mv", "move"],
        "path=0 destination=1 literalpath|pspath|lp= filter= include= exclude= force passthru credential=",
        |session, shell, bound| transfer(session, shell, bound, Transfer::Move),
    ),
    Cmdlet::changing(
        &["Rename-Item", "rni", "ren"],
        "path=0 newname=1 literalpath|pspath|lp= force passthru credential=",
        rename,
    ),
    Cmdlet::changing(
        &["New-Item", "ni"],
        "path=0 name= itemtype|type= value|target= force credential=",
        |session, shell, bound| {
            let kind = bound.text("itemtype").unwrap_or_default().to_lowercase();
            new_item(session, shell, bound, &kind)
        },
    ),
    Cmdlet::changing(
        &["mkdir", "md"],
        "path=0 name= force",
        |session, shell, bound| new_item(session, shell, bound, "directory"),
    ),
    Cmdlet::changing(
        &["Compress-Archive"],
        "path=0 destinationpath=1 literalpath|pspath= compressionlevel= update force passthru",
        compress,
    ),
    Cmdlet::changing(
        &["Expand-Archive"],
        "path=0 destinationpath=1 literalpath|pspath= force passthru",
        expand,
    ),
];

fn remove(session: &mut Session, shell: &mut Shell, bound: &Bound) -> Outcome<Status> {
    if bound.has("stream") {
        return Ok(Status::Either);
    }
    let filters = NameFilters::of(shell, bound);
    let is_recursive = bound.has("recurse") || bound.unknown.iter().any(|it| it.starts_with('r'));
    let mut status = Status::Success;
    if is_recursive && filters.is_empty() {
        for pattern in [bound.list("path"), bound.list("literalpath")].concat() {
            shell.check_emptied_tree(&pattern.text());
        }
    }
    for target in session.targets(shell, bound)? {
        let FileTarget {
            path,
            is_matched,
            is_sure,
        } = match target {
            Target::File(file) => file,
            Target::Environment(name) => {
                session.set_variable(shell, &format!("$env:{name}"), Value::Null)?;
                continue;
            }
            Target::Registry(key) => {
                delete_registry_key(shell, &key, None);
                continue;
            }
            Target::Other => continue,
        };
        let is_full = shell.files.is_folder(&path) && !shell.files.is_empty(&path);
        // With `-Recurse`, a file that the path's wildcard found goes whatever `-Filter` says.
        let escapes_filter = is_recursive && is_matched && !is_full && filters.filter.is_some();
        let is_taken = escapes_filter || filters.take(shell, &path) != Some(false);
        // Without `-Recurse`, PowerShell asks about a full folder and gets no answer.
        let is_refused = is_taken && is_full && !is_recursive;
        if (is_refused || shell.is_surely_absent(&path)) && status != Status::Failure {
            status = if is_sure && !is_matched {
                Status::Failure
            } else {
                Status::Either
            };
        }
        if is_full && is_recursive && !filters.is_empty() {
            // The filters go on applying inside, even in an excluded folder.
            shell.delete_files_below(&path, |shell, file| {
                filters.take(shell, file) != Some(false)
            });
            // `-Exclude` reaches only one level down, and the folders there go whole.
            for name in shell.files.list(&path).into_keys() {
                let inner = path.join(name);
                if !filters.exclude.is_empty() && filters.take(shell, &inner) != Some(false) {
                    shell.delete(&inner);
                }
            }
            let is_included = is_taken && filters.exclude.is_empty();
            if is_included && session.edition != Edition::Core {
                shell.delete(&path);
            }
        } else if !is_taken || is_refused {
        } else if is_recursive && session.edition != Edition::Core {
            shell.delete_through_junctions(&path);
        } else if is_recursive || shell.files.kind(&path).is_some() || !shell.is_visible(&path) {
            shell.delete(&path);
        }
    }
    Ok(status)
}

fn transfer(
    session: &mut Session,
    shell: &mut Shell,
    bound: &Bound,
    how: Transfer,
) -> Outcome<Status> {
    if bound.has("tosession") || bound.has("fromsession") {
        return Ok(Status::Either);
    }
    let (mut status, mut filled) = (Status::Success, HashSet::new());
    for source in session.file_targets(shell, bound)? {
        let destination = for_item(session, shell, bound.get("destination"), &source.path);
        let destination = if destination.is_empty() {
            "."
        } else {
            &destination
        };
        let mut to = shell.path(destination);
        let names_folder = destination.ends_with(['/', '\\']);
        let is_folder = shell.files.is_folder(&source.path);
        if shell.files.is_folder(&to) || !shell.is_visible(&to) && source.is_matched {
            to.push(source.path.file_name().unwrap_or_default());
        } else if names_folder && !is_folder {
            status = Status::Failure;
            continue;
        }
        let to = shell.resolve(&to, how == Transfer::Copy);
        if to == source.path {
            // Nothing changes. Whether that is an error depends on the cmdlet, its switches and the version.
            status = status.and(Status::Either);
            continue;
        }
        let succeeded = if shell.is_surely_absent(&source.path) {
            false
        } else if how == Transfer::Copy && is_folder {
            copy_folder(shell, &source, &to, bound)
        } else {
            let replaces = how == Transfer::Copy || bound.has("force");
            place(shell, &source, &to, how, replaces)
        };
        // Of several files that land on one name the last stays, and a listing's order isn't known.
        if succeeded && !is_folder && bound.input.is_some() && !filled.insert(to.clone()) {
            let either = shell.unknown("one of the files");
            shell.write(&to, &either, Manner::Overwrite);
        }
        status = status.and(succeeded.into());
        if succeeded && bound.has("passthru") {
            session.output(shell, Value::File(to));
        }
    }
    Ok(status)
}

/// Without `-Recurse` a folder's copy is empty.
fn copy_folder(shell: &mut Shell, source: &FileTarget, to: &Path, bound: &Bound) -> bool {
    if shell.files.kind(to) == Some(FileKind::File) {
        return false;
    }
    let filters = NameFilters::of(shell, bound);
    if !bound.has("recurse") {
        shell.make_folder(to);
    } else if filters.is_empty() && source.is_sure {
        shell.make_folder(to.parent().unwrap_or(to));
        shell.transfer(&source.path, to, Transfer::Copy);
    } else {
        shell.make_folder(to);
        shell.for_files_below(&source.path, |shell, file, relative| {
            match filters.take(shell, file) {
                Some(false) => {}
                Some(true) if source.is_sure => shell.copy_making_folders(file, &to.join(relative)),
                _ => shell.may_overwrite(&to.join(relative)),
            }
        });
    }
    true
}

/// Says whether it works.
fn place(shell: &mut Shell, source: &FileTarget, to: &Path, how: Transfer, replaces: bool) -> bool {
    let is_taken = to != source.path && shell.files.kind(to).is_some();
    let kinds_differ = shell.files.is_folder(to) != shell.files.is_folder(&source.path);
    if shell.lacks_folder(to) || (is_taken && (!replaces || kinds_differ)) {
        return false;
    }
    if !shell.is_visible(to) && !replaces {
        // Whatever the name is, nothing is replaced, and the source may stay.
    } else if source.is_sure {
        shell.transfer(&source.path, to, how);
    } else if to != source.path {
        shell.may_overwrite(to);
    }
    true
}

fn rename(session: &mut Session, shell: &mut Shell, bound: &Bound) -> Outcome<Status> {
    let mut status = Status::Success;
    for source in session.file_targets(shell, bound)? {
        let name = for_item(session, shell, bound.get("newname"), &source.path);
        let beside = source
            .path
            .with_file_name(crate::paths::to_name(leaf(&name)));
        // The new name may be a path only if it leads to the same folder.
        let is_elsewhere = leaf(&name) != name.trim_start_matches(['.', '/', '\\'])
            && leaf(&name) != name
            && shell.entry_path(&name).parent() != source.path.parent();
        if name.is_empty() || is_elsewhere || shell.is_surely_absent(&source.path) {
            return Err(Thrown);
        }
        // Only a change of case may land on a name that is taken.
        let found = shell.resolve(&beside, false);
        let to = if found == source.path { beside } else { found };
        status = status.and(place(shell, &source, &to, Transfer::Move, false).into());
    }
    Ok(status)
}

/// A parameter's text for one piped item. A script block there is run for each.
fn for_item(
    session: &mut Session,
    shell: &mut Shell,
    value: Option<&Value>,
    item: &Path,
) -> String {
    let value = match value {
        Some(Value::Block(block)) => session.apply(shell, block, &Value::File(item.into())),
        other => other.cloned().unwrap_or_default(),
    };
    session.word(shell, &value)
}

fn new_item(
    session: &mut Session,
    shell: &mut Shell,
    bound: &Bound,
    kind: &str,
) -> Outcome<Status> {
    let mut paths = bound.list("path");
    if paths.is_empty() {
        paths.push(".".into());
    }
    let mut status = Status::Success;
    for path in paths {
        let mut text = session.word(shell, &path);
        if let Some(name) = bound.get("name") {
            text = joined_path(&text, &session.word(shell, name));
        }
        if in_other_provider(&text).is_some() {
            continue;
        }
        let path = shell.windows_entry(&text);
        let is_made = make_item(shell, &path, bound, kind);
        status = status.and(is_made.into());
        if is_made {
            session.output(shell, Value::File(path));
        }
    }
    Ok(status)
}

/// Says whether it works. `kind` may be shortened.
fn make_item(shell: &mut Shell, path: &Path, bound: &Bound, kind: &str) -> bool {
    let (existing, force) = (shell.files.kind(path), bound.has("force"));
    if existing.is_some() && !force {
        return false;
    }
    let value = as_lines(&bound.input_or("value"));
    let value = value.strip_suffix('\n').unwrap_or(&value);
    match kind.chars().next() {
        Some('d' | 'c') => shell.make_folder(path),
        _ if existing == Some(FileKind::Folder) => return false,
        Some(first @ ('j' | 's' | 'h')) => {
            let target: PathBuf = shell.absolute(value);
            shell.make_folder(path.parent().unwrap_or(path));
            shell.make_link(path, target, first == 'j');
        }
        _ if force => {
            shell.make_folder(path.parent().unwrap_or(path));
            shell.write(&shell.resolve(path, true), value, Manner::Overwrite);
        }
        _ => return shell.write_file(path, value, Manner::Append),
    }
    true
}

/// What is in an archive can't be checked, so it counts as a new file and as no save.
fn compress(session: &mut Session, shell: &mut Shell, bound: &Bound) -> Outcome<Status> {
    if let (Some(archive), true) = (bound.get("destinationpath"), bound.has("force")) {
        let archive = session.word(shell, archive);
        shell.overwrite_argument(&archive);
    }
    shell.files_may_appear = true;
    Ok(Status::Either)
}

fn expand(session: &mut Session, shell: &mut Shell, bound: &Bound) -> Outcome<Status> {
    let archive = bound
        .get("path")
        .or(bound.get("literalpath"))
        .ok_or(Thrown)?;
    let overwriting = if bound.has("force") { "-o" } else { "-n" };
    let mut words = vec![
        "unzip".into(),
        overwriting.into(),
        session.word(shell, archive),
    ];
    if let Some(folder) = bound.get("destinationpath") {
        words.extend(["-d".into(), session.word(shell, folder)]);
    }
    shell.capture(|shell| _ = shell.run_child(&words));
    Ok(Status::Either)
}
