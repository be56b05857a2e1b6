//! rsync and scp, which mirror a folder here or on another machine.

use std::cell::Cell;
use std::path::{Path, PathBuf};

use super::Program;
use crate::FileKind;
use crate::arguments::{Arguments, Syntax};
use crate::changes::{Destruction, Transfer};
use crate::expand::pattern;
use crate::paths::{base_name, to_text};
use crate::remote::RemoteTarget;
use crate::scope::Status;
use crate::shell::Shell;

const RSYNC: Syntax = Syntax::gnu(
    "e|rsh= n|dry-run a|archive r|recursive b|backup exclude= include= f|filter= exclude-from= files-from= delete \
     delete-after delete-before delete-during delete-delay delete-excluded remove-source-files ignore-existing chmod= \
     chown= port= timeout= bwlimit= backup-dir= link-dest= log-file= rsync-path= max-size= min-size= suffix= temp-dir= \
     include-from= compare-dest= copy-dest= partial-dir= info= out-format= list-only v z h P q u c l p t g o m x H A X L R \
     progress stats partial compress checksum update inplace mkpath existing",
);

pub const PROGRAMS: &[Program] = &[
    Program {
        names: &["rsync"],
        syntax: RSYNC,
        run: rsync,
    },
    Program {
        names: &["scp"],
        syntax: Syntax::getopt("P= i= o= F= J= c= l= S= r"),
        run: rsync,
    },
];

/// The machine and the path in `host:path`.
fn remote_part(operand: &str) -> Option<(&str, &str)> {
    operand
        .split_once(':')
        .filter(|(host, _)| !host.contains('/'))
}

fn rsync(shell: &mut Shell, arguments: &Arguments) -> Status {
    if arguments.has_any("n list-only") {
        return Status::Either;
    }
    let Some((target, sources)) = arguments.operands.split_last() else {
        return Status::Either;
    };
    let deletes = arguments.has_any(
        "del delete delete-after delete-before delete-during delete-delay delete-excluded",
    );
    let mirror = Mirror {
        arguments,
        deletes: deletes && !arguments.has("b"),
        filtered_entries: Cell::new(0),
    };
    for source in sources {
        let is_inside = source.ends_with('/') || base_name(source) == ".";
        let name = if is_inside {
            ""
        } else {
            base_name(remote_part(source).map_or(source, |(_, path)| path))
        };
        if let Some((host, folder)) = remote_part(target) {
            mirror.send(
                shell,
                source,
                host,
                &format!("{}/{name}", if folder.is_empty() { "~" } else { folder }),
            );
            continue;
        }
        let from = remote_part(source).is_none().then(|| shell.path(source));
        let is_folder = from
            .as_ref()
            .map_or(is_inside || deletes, |from| shell.files.is_folder(from));
        let goes_inside = is_folder
            || sources.len() > 1
            || target.ends_with('/')
            || shell.kind(target) == Some(FileKind::Folder);
        let to = shell.path(&if goes_inside {
            format!("{target}/{name}")
        } else {
            target.to_string()
        });
        // rsync makes the last folder of its target, and no more.
        let named = shell.path(target);
        if shell.lacks_folder(&named) && !arguments.has("mkpath") {
            shell.may_fail();
        }
        match from {
            Some(_) if is_folder && !arguments.has_any("a r") => {}
            Some(from) if shell.is_visible(&from) => mirror.copy(shell, &from, &to),
            _ if is_folder && mirror.deletes => shell.delete(&to),
            _ if is_folder => {}
            _ => shell.overwrite_argument(&to_text(to)),
        }
    }
    Status::Either
}

/// So many entries that go to a new folder are tried against the excludes. The rest doesn't count as saved.
const MAX_FILTERED_ENTRIES: usize = 2000;

struct Mirror<'a> {
    arguments: &'a Arguments<'a>,
    deletes: bool,
    filtered_entries: Cell<usize>,
}

impl Mirror<'_> {
    fn excludes(&self, path: &Path) -> bool {
        let text = to_text(path);
        let fits = |rule: &str| pattern::matches(&format!("*/{}", rule.trim_matches('/')), &text);
        self.arguments.values("exclude").any(fits) && !self.arguments.values("include").any(fits)
    }

    fn copy(&self, shell: &mut Shell, from: &Path, to: &Path) {
        let spares = self.arguments.has_any("b ignore-existing");
        let has_other_filters = self
            .arguments
            .has_any("f exclude-from files-from existing max-size min-size");
        let is_filtered = has_other_filters || self.arguments.has("exclude");
        if is_filtered && shell.files.kind(from).is_some() && shell.files.kind(to).is_none() {
            self.filtered_entries.update(|count| count + 1);
            if has_other_filters || self.filtered_entries.get() > MAX_FILTERED_ENTRIES {
                shell.files_may_appear = true;
                return;
            }
            if shell.files.is_folder(from) {
                shell.make_folder(to);
            }
        }
        if !shell.files.is_folder(from) || !shell.files.is_folder(to) {
            if shell.files.kind(from).is_none() && shell.files_may_appear && self.deletes {
                return shell.delete(to);
            }
            let how = if spares {
                Transfer::CopyNew
            } else {
                Transfer::Copy
            };
            return shell.transfer(
                from,
                to,
                if self.arguments.has("remove-source-files") {
                    Transfer::Move
                } else {
                    how
                },
            );
        }
        let (Ok(mut wanted), Ok(present)) = (shell.files.try_list(from), shell.files.try_list(to))
        else {
            let how = if self.deletes {
                Destruction::Prune
            } else {
                Destruction::Overwrite
            };
            return shell.destroy_unseen(to, how);
        };
        wanted.retain(|name, _| !self.excludes(&from.join(name)));
        for name in present
            .into_keys()
            .filter(|name| self.deletes && !wanted.contains_key(name))
        {
            let extra = to.join(name);
            if !self.excludes(&extra) || self.arguments.has("delete-excluded") {
                shell.delete(&extra);
            }
        }
        for name in wanted.into_keys() {
            shell.descend(|shell| self.copy(shell, &from.join(&name), &to.join(&name)));
        }
    }

    fn send(&self, shell: &mut Shell, source: &str, host: &str, destination: &str) {
        let from = shell.path(source);
        // A whole folder sent to one's own server is a deployment, and only a secrets file named outright is a leak.
        if !shell.files.is_folder(&from) || from.ends_with(".ssh") {
            let content = shell.read(&from);
            shell.upload(&content);
        }
        if self.deletes {
            shell.run_remotely(
                RemoteTarget {
                    name: host.into(),
                    ..RemoteTarget::default()
                },
                |shell| {
                    shell.destroy_unseen(
                        &PathBuf::from(destination).components().collect::<PathBuf>(),
                        Destruction::Prune,
                    );
                    Status::Either
                },
            );
        }
    }
}
