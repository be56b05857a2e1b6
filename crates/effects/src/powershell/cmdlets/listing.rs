//! Cmdlets that find files and work on paths.

use std::path::Path;

use gateward_model::is_secrets_file;

use super::Cmdlet;
use super::targets::{FileTarget, NameFilters, Target};
use crate::FileKind;
use crate::paths::to_text;
use crate::powershell::binding::Bound;
use crate::powershell::exact::{TESTS, at_most, unknown_file, unknown_scalar};
use crate::powershell::members::entry;
use crate::powershell::operators::truth_value;
use crate::powershell::value::Value;
use crate::powershell::{Edition, Outcome, Session, Thrown};
use crate::programs::windows::paths::{extension_start, joined_path, leaf, parent};
use crate::programs::windows::wildcards::Wildcards;
use crate::scope::Status;
use crate::shell::Shell;

pub const CMDLETS: &[Cmdlet] = &[
    Cmdlet::reading(
        &["Get-ChildItem", "gci", "ls", "dir"],
        "path=0 filter=1 literalpath|pspath|lp= include= exclude= recurse|s|r depth= force name file|af \
         directory|ad|d hidden|ah|h readonly|ar system|as attributes= followsymlink",
        get_child_item,
    ),
    Cmdlet::reading(
        &[
            "Get-Item",
            "gi",
            "Resolve-Path",
            "rvpa",
            "Convert-Path",
            "cvpa",
        ],
        "path=0 literalpath|pspath|lp= filter= include= exclude= force relative stream=",
        get_item,
    ),
    Cmdlet::reading(
        &["Test-Path"],
        "path=0 literalpath|pspath|lp= filter= include= exclude= pathtype|type= isvalid olderthan= newerthan=",
        test_path,
    ),
    Cmdlet::reading(
        &["Join-Path"],
        "path=0 childpath=1 additionalchildpath=* resolve",
        join_path,
    ),
    Cmdlet::reading(
        &["Split-Path"],
        "path|literalpath=0 parent leaf leafbase extension qualifier noqualifier isabsolute resolve",
        split_path,
    ),
];

/// Which entries below a folder are listed.
#[derive(Default)]
pub struct Listing {
    pub filter: Option<String>,
    pub names: NameFilters,
    /// What the last part of the path asks for, at every depth.
    pub last_part: Option<String>,
    pub is_recursive: bool,
    pub depth: Option<usize>,
    pub takes_files: bool,
    pub takes_folders: bool,
    pub takes_hidden: bool,
    /// It also tests attributes that aren't known.
    pub is_unsure: bool,
}

impl Listing {
    /// The entry as an item, unless it is left out.
    fn item(&self, shell: &Shell, path: &Path, is_sure: bool) -> Option<Value> {
        let name = to_text(path.file_name().unwrap_or_default());
        let is_folder = shell.files.is_folder(&shell.resolve(path, true));
        let fits = |pattern: &Option<String>, wildcards: Wildcards| {
            let pattern = pattern.as_deref();
            pattern.is_none_or(|it| shell.has_holes(it) || wildcards.matches(it, &name))
        };
        let is_taken = self.names.take(shell, path);
        let is_wanted = if is_folder {
            self.takes_folders
        } else {
            self.takes_files
        };
        if !is_wanted
            || is_taken == Some(false)
            || !fits(&self.filter, Wildcards::Dos)
            || !fits(&self.last_part, Wildcards::PowerShell)
        {
            return None;
        }
        let item = Value::File(path.into());
        Some(match is_sure && is_taken.is_some() && !self.is_unsure {
            true => item,
            false => item.maybe(),
        })
    }
}

impl Session {
    pub(in crate::powershell) fn list_folder(
        &mut self,
        shell: &mut Shell,
        folder: &Path,
        listing: &Listing,
    ) -> Vec<Value> {
        let mut items = Vec::new();
        if self.is_exact && shell.is_visible(folder) {
            let depth = listing.depth.unwrap_or(usize::MAX);
            let depth = if listing.is_recursive { depth } else { 0 };
            if walk(shell, folder, listing, depth, &mut items).is_some() {
                return at_most(shell, items, TESTS);
            }
        } else if self.reads_content {
            let secrets = shell.secrets_below(folder, listing.is_recursive);
            items.extend(
                secrets
                    .iter()
                    .filter_map(|it| listing.item(shell, it, false)),
            );
        }
        items.truncate(TESTS);
        items.push(unknown_file(shell, folder).maybe());
        items
    }

    /// The entries of `env:`.
    pub(in crate::powershell) fn environment(&mut self, shell: &mut Shell) -> Vec<Value> {
        let listed = shell.capture(|shell| shell.print_environment(true));
        let assignments = listed.lines().filter_map(|line| line.split_once('='));
        assignments
            .map(|(name, value)| entry(name, value.into()))
            .collect()
    }

    fn output_environment(&mut self, shell: &mut Shell, pattern: &str) {
        let mut entries = self.environment(shell);
        entries.retain(|entry| {
            let name = entry.field("name").map(Value::text).unwrap_or_default();
            pattern.is_empty() || Wildcards::PowerShell.matches(pattern, &name)
        });
        self.output(shell, entries.into());
    }
}

/// `None` if a folder can't be listed.
fn walk(
    shell: &mut Shell,
    folder: &Path,
    listing: &Listing,
    depth: usize,
    items: &mut Vec<Value>,
) -> Option<()> {
    let mut pending = vec![(folder.to_owned(), depth, true)];
    while let Some((folder, depth, is_sure)) = pending.pop() {
        // PowerShell's order decides what `Select-Object -First` picks.
        let mut entries = Vec::from_iter(shell.walk_folder(&folder).ok()?);
        entries.sort_by_cached_key(|(name, kind)| {
            (*kind != FileKind::Folder, name.to_ascii_lowercase())
        });
        let waiting = pending.len();
        for (name, kind) in entries {
            let path = folder.join(name);
            let is_hidden = if listing.takes_hidden {
                Some(false)
            } else {
                shell.is_hidden(&path)
            };
            if is_hidden == Some(true) {
                continue;
            }
            let is_sure = is_sure && is_hidden.is_some();
            items.extend(listing.item(shell, &path, is_sure));
            if kind == FileKind::Folder && depth > 0 {
                pending.push((path, depth - 1, is_sure));
            }
        }
        pending[waiting..].reverse();
    }
    Some(())
}

fn get_child_item(session: &mut Session, shell: &mut Shell, bound: &Bound) -> Outcome<Status> {
    let depth = bound.get("depth").and_then(|it| session.number(shell, it));
    let mut listing = Listing {
        names: NameFilters::of(shell, bound),
        is_recursive: bound.has("recurse") || bound.has("depth"),
        depth: depth.map(|depth| depth as usize),
        takes_files: !bound.has("directory"),
        takes_folders: !bound.has("file"),
        takes_hidden: bound.has("force") || bound.has("hidden") || bound.has("attributes"),
        is_unsure: ["hidden", "readonly", "system", "attributes"]
            .iter()
            .any(|it| bound.has(it)),
        ..Listing::default()
    };
    let is_literal = bound.has("literalpath");
    // With `-LiteralPath`, version 5.1 lists everything.
    listing.names.may_be_ignored = is_literal && session.edition != Edition::Core;
    let mut paths = match bound.has("path") || is_literal {
        true => [bound.list("path"), bound.list("literalpath")].concat(),
        false => Value::from(bound.input_or("path")).flattened(),
    };
    // A path that is null or empty means the current folder.
    if paths.is_empty() && bound.input.is_none() {
        paths.push(".".into());
    }
    let mut status = Status::Success;
    for given in session.split(shell, paths) {
        let mut text = session.word(shell, given.certain());
        let is_pattern = !is_literal && !matches!(given.certain(), Value::File(_));
        let is_wild = is_pattern && Wildcards::PowerShell.are_in(leaf(&text));
        match super::targets::in_other_provider(&text) {
            Some(Target::Environment(pattern)) => {
                session.output_environment(shell, &pattern);
                continue;
            }
            Some(_) => {
                let unknown = unknown_scalar(shell).maybe();
                session.output(shell, unknown);
                continue;
            }
            None => {}
        }
        let find = |shell: &mut Shell, text: &str| match is_pattern {
            true => shell.matching(text, Wildcards::PowerShell),
            false => vec![shell.windows_entry(text)],
        };
        let mut found = find(shell, if text.is_empty() { "." } else { &text });
        let is_folder = |shell: &Shell, path: &Path| {
            shell.files.is_folder(&shell.resolve(path, true)) || !shell.is_visible(path)
        };
        let has_folder = found.iter().any(|path| is_folder(shell, path));
        // With `-Recurse`, a last part that names no folder is looked for at every depth.
        listing.last_part = None;
        if listing.is_recursive && is_pattern && (!has_folder || leaf(&text) == "*") {
            listing.last_part = Some(leaf(&text).into());
            text = parent(&text).into();
            found = find(shell, if text.is_empty() { "." } else { &text });
        }
        for path in found {
            let mut items = if listing.last_part.is_none() && is_wild && !listing.is_recursive {
                let is_hidden = if listing.takes_hidden {
                    Some(false)
                } else {
                    shell.is_hidden(&path)
                };
                let item = listing.item(shell, &path, is_hidden.is_some());
                item.into_iter()
                    .filter(|_| is_hidden != Some(true))
                    .collect()
            } else if shell.is_surely_absent(&path) {
                // With a filter of names, a missing folder may only give nothing.
                status = if listing.names.is_empty() {
                    Status::Failure
                } else {
                    Status::Either
                };
                // Whatever a system tree holds stands and falls with it.
                let is_whole = listing.names.is_empty() && shell.windows_tree(&path).is_some();
                Vec::from_iter(is_whole.then(|| Value::File(path.clone())))
            } else if !is_folder(shell, &path) {
                Vec::from_iter(listing.item(shell, &path, true))
            } else if !listing.names.include.is_empty()
                && !listing.is_recursive
                && !is_literal
                && !includes_itself(&listing, shell, &path)
            {
                // `-Include` tests the folder's own name first, and so mostly finds nothing.
                Vec::new()
            } else {
                session.list_folder(shell, &shell.resolve(&path, true), &listing)
            };
            if bound.has("name") {
                items = items
                    .iter()
                    .map(|item| relative_name(item, &path))
                    .collect();
            }
            session.output(shell, given.as_sure(items.into()));
        }
    }
    Ok(status)
}

fn includes_itself(listing: &Listing, shell: &Shell, folder: &Path) -> bool {
    let only_included = NameFilters {
        include: listing.names.include.clone(),
        ..NameFilters::default()
    };
    only_included.take(shell, folder) != Some(false)
}

fn relative_name(item: &Value, folder: &Path) -> Value {
    let Value::File(path) = item.certain() else {
        return item.clone();
    };
    let relative = path.strip_prefix(folder).ok().filter(|_| path != folder);
    let name = relative.map_or(path.file_name().unwrap_or_default(), Path::as_os_str);
    item.as_sure(Value::Text(to_text(name)))
}

fn get_item(session: &mut Session, shell: &mut Shell, bound: &Bound) -> Outcome<Status> {
    if let [Target::Environment(pattern)] = session.targets(shell, bound)?.as_slice() {
        session.output_environment(shell, pattern);
    }
    let mut status = Status::Success;
    for FileTarget { path, is_sure, .. } in session.file_targets(shell, bound)? {
        if shell.is_surely_absent(&path) && shell.windows_tree(&path).is_none() {
            status = Status::Failure;
            continue;
        }
        let is_there = is_sure && (shell.files.kind(&path).is_some() || is_secrets_file(&path));
        let item = Value::File(path);
        session.output(shell, if is_there { item } else { item.maybe() });
    }
    Ok(status)
}

fn test_path(session: &mut Session, shell: &mut Shell, bound: &Bound) -> Outcome<Status> {
    if bound.input.is_none()
        && [bound.text("path"), bound.text("literalpath")].contains(&Some(String::new()))
    {
        session.output(shell, Value::Bool(false));
        return Ok(Status::Success);
    }
    let wanted = bound.text("pathtype").unwrap_or_default().to_lowercase();
    let mut exists = Some(false);
    for target in session.targets(shell, bound)? {
        let Target::File(FileTarget { path, .. }) = target else {
            exists = None;
            continue;
        };
        let is_folder = shell.files.is_folder(&shell.resolve(&path, true));
        if shell.files.kind(&path).is_none() || shell.files.is_unsure(&path) {
            if !shell.is_surely_absent(&path) || shell.windows_tree(&path).is_some() {
                exists = None;
            }
        } else if !wanted.starts_with(if is_folder { 'l' } else { 'c' }) {
            exists = Some(true);
            break;
        }
    }
    let has_more_tests = [
        "isvalid",
        "olderthan",
        "newerthan",
        "filter",
        "include",
        "exclude",
    ];
    if has_more_tests.iter().any(|name| bound.has(name)) {
        exists = None;
    }
    let exists = truth_value(shell, exists);
    session.output(shell, exists);
    Ok(Status::Success)
}

fn join_path(session: &mut Session, shell: &mut Shell, bound: &Bound) -> Outcome<Status> {
    let mut parts = vec![bound.get("childpath").cloned().unwrap_or_default()];
    parts.append(&mut bound.list("additionalchildpath"));
    let starts = Value::from(bound.input_or("path")).flattened();
    if starts.is_empty() {
        return Err(Thrown);
    }
    for start in starts {
        let mut path = session.word(shell, start.certain());
        if path.is_empty() {
            return Err(Thrown);
        }
        for part in &parts {
            path = joined_path(&path, &session.word(shell, part));
        }
        session.output(shell, start.as_sure(Value::Text(path)));
    }
    Ok(Status::Success)
}

fn split_path(session: &mut Session, shell: &mut Shell, bound: &Bound) -> Outcome<Status> {
    for given in Value::from(bound.input_or("path")).flattened() {
        let path = session.word(shell, given.certain());
        let name = leaf(&path);
        let part = if bound.has("leaf") {
            name.into()
        } else if bound.has("leafbase") {
            name[..extension_start(name)].into()
        } else if bound.has("extension") {
            name[extension_start(name)..].into()
        } else if shell.has_holes(name)
            || ["qualifier", "noqualifier", "isabsolute"]
                .iter()
                .any(|it| bound.has(it))
        {
            crate::powershell::exact::derived(shell, &[])
        } else {
            parent(&path).into()
        };
        session.output(shell, given.as_sure(part));
    }
    Ok(Status::Success)
}
