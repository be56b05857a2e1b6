//! Programs that remove, empty or make files and folders.

use std::path::Path;

use gateward_model::{EffectKind, Manner, Platform};

use super::Program;
use crate::FileKind;
use crate::arguments::{Arguments, Syntax};
use crate::changes::Destruction;
use crate::overlay::Entry;
use crate::paths::{base_name, to_text};
use crate::scope::Status;
use crate::shell::Shell;

pub const PROGRAMS: &[Program] = &[
    Program {
        names: &["rm", "grm", "unlink", "srm", "zf_rm"],
        syntax: Syntax::getopt("r|R|recursive f|force d|dir version"),
        run: rm,
    },
    Program {
        names: &["rimraf", "del-cli", "premove"],
        syntax: Syntax::getopt("d|dry-run"),
        run: rimraf,
    },
    Program {
        names: &["rmdir"],
        syntax: Syntax::getopt(""),
        run: rmdir,
    },
    Program {
        names: &["shred"],
        syntax: Syntax::getopt("n|iterations= s|size= random-source= u|remove"),
        run: shred,
    },
    Program {
        names: &["truncate"],
        syntax: Syntax::getopt("s|size= r|reference="),
        run: truncate,
    },
    Program {
        names: &["mkdir"],
        syntax: Syntax::getopt("m|mode= p|parents"),
        run: mkdir,
    },
    Program {
        names: &["touch"],
        syntax: Syntax::getopt("d|date= r|reference= t= time= c|no-create"),
        run: touch,
    },
    Program {
        names: &["mktemp"],
        syntax: Syntax::getopt("d|directory u|dry-run q|quiet t p= tmpdir=? suffix="),
        run: mktemp,
    },
    Program {
        names: &["chmod", "chown", "chgrp"],
        syntax: Syntax::RAW,
        run: change_access,
    },
];

fn rm(shell: &mut Shell, arguments: &Arguments) -> Status {
    let mut status = Status::Success;
    for operand in &arguments.operands {
        let path = shell.entry_path(operand);
        let kind = shell.files.kind(&path);
        let is_empty = || arguments.has("d") && shell.files.is_empty(&path);
        let is_refused = kind == Some(FileKind::Folder) && !arguments.has("r") && !is_empty();
        // rm refuses `.` and `..`, but whoever types that has lost track of where they are.
        if is_refused || operand.is_empty() {
            status = status.and(if is_refused {
                Status::Failure
            } else {
                arguments.has("f").into()
            });
            continue;
        }
        if (kind.is_none() || shell.files.is_unsure(&path)) && !arguments.has("f") {
            status = status.and(Status::Either);
        }
        if kind == Some(FileKind::Folder) {
            shell.empty_junctions(&path);
        }
        shell.delete(&path);
    }
    shell.print("");
    status
}

fn rimraf(shell: &mut Shell, arguments: &Arguments) -> Status {
    if arguments.has("d") {
        return Status::Success;
    }
    for operand in &arguments.operands {
        shell.delete_matching(operand);
    }
    Status::Success
}

impl Shell<'_> {
    pub fn delete_matching(&mut self, pattern: &str) {
        for matched in self
            .glob(pattern)
            .iter()
            .filter(|matched| !matched.is_empty())
        {
            let path = self.entry_path(matched);
            self.delete(&path);
        }
    }

    /// Changes the file that an argument names, in a way that isn't known.
    pub fn edit_argument(&mut self, argument: &str) {
        let path = self.path(argument);
        let before = self.read(&path);
        let after = self.output_hole(crate::holes::Origin::Excerpt, &before, None);
        self.write(&path, &after, Manner::Edit);
    }

    fn default_template(&mut self) -> String {
        let folder = self.variable("TMPDIR").filter(|folder| !folder.is_empty());
        format!("{}/tmp.XXXXXXXXXX", folder.as_deref().unwrap_or("/tmp"))
    }

    /// Makes a new file or folder in the temp folder.
    pub fn make_temporary(&mut self, template: Option<&Path>, entry: Entry) -> String {
        let template = template.map_or_else(|| self.default_template(), to_text);
        let name = format!("{template}{}", self.files.change_count());
        let path = self.path(&name);
        self.files.set(&path, entry);
        name
    }
}

fn rmdir(shell: &mut Shell, arguments: &Arguments) -> Status {
    for operand in &arguments.operands {
        let path = shell.entry_path(operand);
        if shell.files.is_folder(&path) && shell.files.is_empty(&path) {
            shell.files.set(&path, Entry::Gone);
        }
    }
    Status::Either
}

fn shred(shell: &mut Shell, arguments: &Arguments) -> Status {
    arguments
        .operands
        .iter()
        .for_each(|operand| shell.overwrite_argument(operand));
    Status::Either
}

fn truncate(shell: &mut Shell, arguments: &Arguments) -> Status {
    let size = arguments.value("s").unwrap_or_default();
    if size.starts_with(['+', '>', '%']) {
        return Status::Success;
    }
    for operand in &arguments.operands {
        if size == "0" {
            let path = shell.path(operand);
            shell.write(&path, "", Manner::Overwrite);
        } else {
            shell.overwrite_argument(operand);
        }
    }
    Status::Success
}

fn mkdir(shell: &mut Shell, arguments: &Arguments) -> Status {
    let mut status = Status::Success;
    for operand in &arguments.operands {
        let path = shell.path(operand);
        let has_parent = path
            .parent()
            .is_some_and(|parent| shell.files.is_folder(parent) || !shell.is_visible(parent));
        match shell.files.kind(&path) {
            Some(FileKind::Folder) if shell.files.is_unsure(&path) => {
                if !arguments.has("p") {
                    status = status.and(Status::Either);
                }
                if shell.files.entry(&path) == Entry::Folder {
                    shell.files.mark_sure(&path);
                }
            }
            Some(kind) => {
                status = status.and((kind == FileKind::Folder && arguments.has("p")).into())
            }
            None if path
                .ancestors()
                .any(|above| shell.files.kind(above) == Some(FileKind::File)) =>
            {
                status = Status::Failure
            }
            None if has_parent || arguments.has("p") || shell.files_may_appear => {
                shell.make_folder(&path)
            }
            None => status = Status::Failure,
        }
    }
    status
}

fn touch(shell: &mut Shell, arguments: &Arguments) -> Status {
    if arguments.has("c") {
        return Status::Success;
    }
    for operand in &arguments.operands {
        let path = shell.path(operand);
        if shell.files.kind(&path).is_none() {
            shell.write(&path, "", Manner::Append);
        }
    }
    Status::Success
}

fn mktemp(shell: &mut Shell, arguments: &Arguments) -> Status {
    let folder = arguments.value("p").or(arguments.value("tmpdir"));
    let template = match (folder, arguments.operand(0)) {
        (Some(folder), name) => {
            Some(Path::new(folder).join(base_name(name.unwrap_or("tmp.XXXXXXXXXX"))))
        }
        _ if arguments.has_any("t tmpdir") => None,
        (None, name) => name.map(Into::into),
    };
    let entry = if arguments.has("d") {
        Entry::Folder
    } else {
        Entry::File {
            text: String::new(),
            heir_of: None,
        }
    };
    let wanted = template
        .as_ref()
        .map_or_else(|| shell.default_template(), to_text);
    let path = shell.path(&wanted);
    let lacks_folder = shell.lacks_folder(&path) && !arguments.has("u");
    // BSD's takes any name. GNU's refuses one without three X.
    let is_refused = shell.world().platform() != Platform::MacOs
        && arguments
            .operand(0)
            .is_some_and(|name| !name.contains("XXX") && !shell.has_holes(name));
    if is_refused || (lacks_folder && !shell.files_may_appear && !shell.files.is_unsure(&path)) {
        return Status::Failure;
    }
    let name = shell.make_temporary(template.as_deref(), entry);
    shell.print(&(name + "\n"));
    shell.may_print_nothing = lacks_folder;
    if lacks_folder {
        Status::Either
    } else {
        Status::Success
    }
}

fn change_access(shell: &mut Shell, arguments: &Arguments) -> Status {
    // A mode such as `-x` looks like an option, so these are told apart here.
    let is_option = |word: &&str| {
        word.starts_with("--")
            || (word.starts_with('-') && word[1..].chars().all(|flag| "RfvchHLP".contains(flag)))
    };
    let (options, operands): (Vec<&str>, Vec<&str>) =
        arguments.operands.iter().copied().partition(is_option);
    let recursive = options
        .iter()
        .any(|option| option.contains('R') || option.starts_with("--rec"));
    let has_mode = !options.iter().any(|option| option.starts_with("--ref"));
    for operand in operands.iter().skip(has_mode.into()) {
        let path = shell.path(operand);
        if shell.is_visible(&path) && shell.files.kind(&path).is_some() {
            shell.emit(EffectKind::ChangeAccess { path, recursive });
        } else if recursive && shell.is_near_root(&path) {
            shell.destroy_unseen(&path, Destruction::ChangeAccess);
        }
    }
    Status::Success
}

impl Shell<'_> {
    /// Whether an unseen path could be the root or a system tree, as `$UNSET/*` or a remote `/etc` is.
    fn is_near_root(&self, path: &Path) -> bool {
        let text = to_text(path);
        let starts_unset = text
            .chars()
            .nth(1)
            .and_then(|first| self.hole_at(first))
            .is_some_and(|hole| hole.origin == crate::holes::Origin::Unset);
        starts_unset
            || (self.remote.is_some() && path.components().count() <= 2 && !self.has_holes(&text))
    }
}
