//! Programs that copy, move and link, and so can land on what is already there.

use std::path::{Path, PathBuf};

use super::Program;
use crate::FileKind;
use crate::arguments::{Arguments, Syntax};
use crate::changes::{Destruction, Transfer};
use crate::expand::pattern;
use crate::overlay::Entry;
use crate::paths::{base_name, to_text};
use crate::remote::RemoteTarget;
use crate::scope::Status;
use crate::shell::Shell;

const COPY: Syntax = Syntax::getopt(
    "t|target-directory= T|no-target-directory r|R|recursive a|archive n|no-clobber i|interactive f|force b backup=? \
     S|suffix= u update=? s|symbolic parents sparse= no-preserve=",
);
const INSTALL: Syntax = Syntax::getopt(
    "t|target-directory= T|no-target-directory m|mode= o|owner= g|group= d|directory b backup=? \
     S|suffix= strip strip-program=",
);
const RSYNC: Syntax = Syntax::gnu(
    "e|rsh= n|dry-run a|archive r|recursive b|backup exclude= include= f|filter= exclude-from= files-from= delete \
     delete-after delete-before delete-during delete-delay delete-excluded remove-source-files ignore-existing chmod= \
     chown= port= timeout= bwlimit= backup-dir= link-dest= log-file= rsync-path= max-size= min-size= suffix= temp-dir= \
     include-from= compare-dest= copy-dest= partial-dir= info= out-format= list-only v z h P q u c l p t g o m x H A X L R \
     progress stats partial compress checksum update inplace mkpath",
);

pub const PROGRAMS: &[Program] = &[
    Program {
        names: &["cp", "mv", "gcp", "gmv", "zf_mv"],
        syntax: COPY,
        run: copy,
    },
    Program {
        names: &["install"],
        syntax: INSTALL,
        run: copy,
    },
    Program {
        names: &["ln"],
        syntax: COPY,
        run: link,
    },
    Program {
        names: &["ditto"],
        syntax: Syntax::getopt("arch= bom= zlibCompressionLevel="),
        run: ditto,
    },
    Program {
        names: &["zmv"],
        syntax: Syntax::getopt_leading("o= p= P="),
        run: zmv,
    },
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

/// Each source with the path that it lands on. Nothing when the program would refuse.
fn destinations<'a>(shell: &mut Shell, arguments: &Arguments<'a>) -> Vec<(&'a str, String)> {
    let (target, sources) = match (arguments.value("t"), arguments.operands.split_last()) {
        (Some(folder), _) => (folder, arguments.operands.as_slice()),
        (None, Some((target, sources))) => (*target, sources),
        (None, None) => return Vec::new(),
    };
    let path = shell.path(target);
    let kind = shell.files.kind(&path);
    let must_be_folder = sources.len() > 1 || arguments.has("t");
    let may_be_folder = kind.is_none() && (shell.files_may_appear || !shell.is_visible(&path));
    let replaces_link =
        arguments.program == "ln" && arguments.has("n") && shell.entry_path(target) != path;
    let is_folder = kind == Some(FileKind::Folder)
        || (may_be_folder && (must_be_folder || target.ends_with('/')));
    if is_folder && !arguments.has("T") && !replaces_link {
        let name = |source: &'a str| {
            if arguments.has("parents") {
                source
            } else {
                base_name(source)
            }
        };
        return sources
            .iter()
            .map(|&source| (source, format!("{target}/{}", name(source))))
            .collect();
    }
    let has_parent = path
        .parent()
        .is_some_and(|parent| shell.files.is_folder(parent));
    let is_possible = !must_be_folder && (has_parent || may_be_folder || arguments.has("D"));
    let fits = |shell: &mut Shell, source: &str| {
        !target.ends_with('/') || shell.kind(source) == Some(FileKind::Folder)
    };
    sources
        .iter()
        .filter(|source| is_possible && fits(shell, source))
        .map(|&source| (source, target.into()))
        .collect()
}

fn copy(shell: &mut Shell, arguments: &Arguments) -> Status {
    if arguments.program == "install" && arguments.has("d") {
        return Status::Either;
    }
    let moves = arguments.program.ends_with("mv");
    if arguments.program.ends_with("cp") && arguments.has_any("s symbolic-link") {
        return link(shell, arguments);
    }
    // With no terminal to answer it, `-i` keeps what is there.
    let asks = arguments.position("i") > arguments.position("f") && shell.streams.stdin.is_none();
    let spares = asks || arguments.has("n") || arguments.value("update") == Some("none");
    let pairs = destinations(shell, arguments);
    let mut status = Status::from(!pairs.is_empty());
    for (source, target) in pairs {
        let keeps_links = moves || arguments.has_any("r a d P");
        let from = if keeps_links {
            shell.entry_path(source)
        } else {
            shell.path(source)
        };
        let to = if moves {
            shell.entry_path(&target)
        } else {
            shell.path(&target)
        };
        let (kind, in_the_way) = (shell.files.kind(&from), shell.files.kind(&to));
        let is_refused = match kind {
            Some(FileKind::Folder) if moves => {
                in_the_way.is_some() && !shell.files.list(&to).is_empty()
            }
            Some(FileKind::Folder) => !arguments.has_any("r a"),
            _ => in_the_way == Some(FileKind::Folder),
        };
        let is_missing = kind.is_none() && shell.is_visible(&from) && !shell.files_may_appear;
        if is_refused || is_missing {
            status = Status::Failure;
        } else if kind.is_none() || shell.files.is_unsure(&from) {
            status = status.and(Status::Either);
        }
        // An earlier program may have made the folder, or not.
        if shell.lacks_folder(&to) && !arguments.has_any("D parents") {
            shell.may_fail();
        }
        if is_refused
            || (spares && in_the_way.is_some_and(|kind| moves || kind != FileKind::Folder))
        {
            continue;
        }
        if arguments.has_any("b backup") && shell.files.kind(&to) == Some(FileKind::File) {
            let backup =
                shell.entry_path(&format!("{target}{}", arguments.value("S").unwrap_or("~")));
            shell.transfer(&to, &backup, Transfer::Move);
        }
        let how = if spares {
            Transfer::CopyNew
        } else {
            Transfer::Copy
        };
        shell.transfer(&from, &to, if moves { Transfer::Move } else { how });
    }
    shell.print("");
    status
}

/// macOS's copier. It merges what folders hold into the target, and makes the folders above that.
fn ditto(shell: &mut Shell, arguments: &Arguments) -> Status {
    let Some((target, sources)) = arguments.operands.split_last() else {
        return Status::Failure;
    };
    if arguments.has("x") {
        return Status::Either;
    }
    let to = shell.path(target);
    if let Some(folder) = to.parent() {
        shell.make_folder(folder);
    }
    if arguments.has("c") {
        let content = shell.input(sources) + &shell.unknown("the archive");
        shell.write(&to, &content, gateward_model::Manner::Overwrite);
        return Status::Either;
    }
    for source in sources {
        let from = shell.path(source);
        let goes_inside = shell.files.is_folder(&to) && !shell.files.is_folder(&from);
        let to = if goes_inside {
            to.join(base_name(source))
        } else {
            to.clone()
        };
        shell.transfer(&from, &to, Transfer::Copy);
    }
    Status::Either
}

/// zsh's renamer, which lands on existing files only with `-f`. What it fills into the new name counts as unknown.
fn zmv(shell: &mut Shell, arguments: &Arguments) -> Status {
    if let Some(target) = arguments.operand(1)
        && arguments.has("f")
        && !arguments.has("n")
    {
        let start = target.find(['$', '*']).unwrap_or(target.len());
        let target = if start == target.len() {
            target.into()
        } else {
            let extension = target
                .rfind('.')
                .filter(|&dot| dot > start && !target[dot..].contains(['$', '*', '}']));
            let end = extension.unwrap_or(target.len());
            let folder = if start == 0 { "./" } else { &target[..start] };
            format!(
                "{folder}{}{}",
                shell.unknown(&target[start..end]),
                &target[end..]
            )
        };
        shell.overwrite_argument(&target);
    }
    Status::Either
}

fn link(shell: &mut Shell, arguments: &Arguments) -> Status {
    for (source, target) in destinations(shell, arguments) {
        let to = shell.entry_path(&target);
        match shell.files.kind(&to) {
            Some(FileKind::Folder) => continue,
            Some(_) if !arguments.has("f") || arguments.has_any("b backup") => continue,
            // Pointing a link somewhere else loses nothing.
            Some(FileKind::Link(_)) | None => {}
            Some(_) => shell.delete(&to),
        }
        if arguments.has("s") {
            let source = shell.reveal(source);
            shell.files.set(&to, Entry::Link(source.into()));
        } else {
            let from = shell.path(source);
            shell.transfer(&from, &to, Transfer::Copy);
        }
    }
    Status::Either
}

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

struct Mirror<'a> {
    arguments: &'a Arguments<'a>,
    deletes: bool,
}

impl Mirror<'_> {
    fn excludes(&self, path: &Path) -> bool {
        let text = to_text(path);
        let fits = |rule: &str| pattern::matches(&format!("*/{}", rule.trim_matches('/')), &text);
        self.arguments.values("exclude").any(fits) && !self.arguments.values("include").any(fits)
    }

    fn copy(&self, shell: &mut Shell, from: &Path, to: &Path) {
        let spares = self.arguments.has_any("b ignore-existing");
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
