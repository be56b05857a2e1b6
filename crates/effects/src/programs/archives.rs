//! Archivers. An archive made in the call counts as a copy of its files. What an extraction overwrites is seen
//! only for the output of `git archive`.

use gateward_model::Manner;

use super::Program;
use crate::FileKind;
use crate::arguments::{Arguments, Syntax};
use crate::changes::Transfer;
use crate::scope::Status;
use crate::shell::Shell;

const TAR: Syntax = Syntax::getopt(
    "c|create x|extract|get k|keep-old-files|skip-old-files O|to-stdout strip-components= \
     f|file= C|directory= T|files-from= X|exclude-from= exclude= remove-files",
);

pub const PROGRAMS: &[Program] = &[
    Program {
        names: &["tar", "gtar", "bsdtar"],
        syntax: Syntax::RAW,
        run: tar,
    },
    Program {
        names: &["zip"],
        syntax: Syntax::getopt("x|exclude= i|include= m|move r|recurse-paths"),
        run: zip,
    },
    Program {
        names: &["gzip", "bzip2", "xz"],
        syntax: Syntax::getopt("c|stdout d|decompress k|keep f|force"),
        run: compress,
    },
];

fn tar(shell: &mut Shell, arguments: &Arguments) -> Status {
    // The old spelling, `tar czf`, has no dash.
    let mut words = arguments.words.to_vec();
    if let Some(first) = words.first_mut().filter(|first| !first.starts_with('-')) {
        first.insert(0, '-');
    }
    let arguments = TAR.parse("tar", &words);
    let folder = arguments.value("C").unwrap_or(".");
    if arguments.has("x")
        && !arguments.has_any("k O strip-components")
        && shell.path(folder) == shell.path(".")
    {
        let archive = shell.input(arguments.value("f").as_slice());
        shell.restore_by_archive(&archive);
    }
    if !arguments.has("c") {
        return Status::Either;
    }
    let members = arguments
        .operands
        .iter()
        .map(|member| crate::paths::to_text(std::path::Path::new(folder).join(member)));
    let members: Vec<String> = members.collect();
    pack(
        shell,
        &arguments,
        &members,
        arguments.value("f").unwrap_or("-"),
        Manner::Overwrite,
    )
}

fn zip(shell: &mut Shell, arguments: &Arguments) -> Status {
    pack(
        shell,
        arguments,
        &arguments.rest(1),
        arguments.operand(0).unwrap_or("-"),
        Manner::Edit,
    )
}

fn pack(
    shell: &mut Shell,
    arguments: &Arguments,
    members: &[String],
    archive: &str,
    manner: Manner,
) -> Status {
    let mut content = String::new();
    for member in members {
        // Without `-r`, zip stores a folder's name and nothing of what it holds.
        let is_left_out = arguments.has_any("exclude include X no-recursion")
            || (arguments.program == "zip"
                && !arguments.has("r")
                && shell.kind(member) == Some(FileKind::Folder));
        if !is_left_out {
            content += &shell.read_argument(member);
        }
    }
    content += &shell.unknown("the archive");
    if archive == "-" {
        shell.print(&content);
    } else {
        let path = shell.path(archive);
        shell.fail_without_folder(&path);
        shell.write(&path, &content, manner);
    }
    if arguments.has_any("remove-files move") {
        for member in members {
            let path = shell.entry_path(member);
            shell.delete(&path);
        }
    }
    Status::Either
}

fn compress(shell: &mut Shell, arguments: &Arguments) -> Status {
    if arguments.has("c") || arguments.operands.is_empty() {
        let input = shell.input(&arguments.operands);
        return shell.print_excerpt(&input);
    }
    let extension = if arguments.program == "gzip" {
        "gz"
    } else {
        arguments.program.trim_end_matches("ip2")
    };
    if arguments.has_any("d k t l") {
        return Status::Either;
    }
    for file in &arguments.operands {
        let (from, to) = (
            shell.entry_path(file),
            shell.entry_path(&format!("{file}.{}", extension.replace("bz", "bz2"))),
        );
        if shell.is_visible(&to)
            && (arguments.has("f") || shell.files.kind(&to).is_none())
            && !shell.files.is_folder(&from)
        {
            shell.transfer(&from, &to, Transfer::Move);
        }
    }
    Status::Either
}
