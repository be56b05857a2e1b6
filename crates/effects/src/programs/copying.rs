//! Programs that copy, move and link, and so can land on what is already there.

use super::Program;
use crate::FileKind;
use crate::arguments::{Arguments, Syntax};
use crate::changes::Transfer;
use crate::overlay::Entry;
use crate::paths::base_name;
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
