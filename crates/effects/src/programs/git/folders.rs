//! Commands that make or remove whole work trees.

use gateward_model::{Content, EffectKind, GitEffect, Manner};

use super::{Command, Git};
use crate::arguments::{Arguments, Syntax};
use crate::overlay::Entry;
use crate::paths::base_name;

const CLONE: Syntax = Syntax::getopt(
    "b|branch= o|origin= c|config= j|jobs= u|upload-pack= depth= filter= reference= template= separate-git-dir= \
     shallow-since= shallow-exclude= revision=",
);

pub const COMMANDS: &[Command] = &[
    Command {
        names: &["clone"],
        syntax: CLONE,
        run: clone,
    },
    Command {
        names: &["init"],
        syntax: Syntax::getopt("b|initial-branch= template= separate-git-dir= object-format="),
        run: init,
    },
    Command {
        names: &["worktree"],
        syntax: Syntax::getopt("b= B= reason= f|force"),
        run: worktree,
    },
    Command {
        names: &["submodule"],
        syntax: Syntax::RAW,
        run: submodule,
    },
];

fn clone(git: &mut Git, arguments: &Arguments) {
    let named = arguments.operand(0).map(|address| {
        base_name(address.rsplit(':').next().unwrap_or(address)).trim_end_matches(".git")
    });
    if let Some(folder) = arguments.operand(1).or(named) {
        let (path, step) = (git.shell.path(folder), git.shell.current_step());
        // A source on another machine may be out of reach, and a `cd` into the clone then fails too.
        let is_remote = git.shell.kind(arguments.operands[0]).is_none();
        if is_remote && git.shell.files.kind(&path).is_none() {
            git.shell.made_by.insert(path, step);
        }
        check_out(git, folder);
    }
}

/// Git refuses a folder that has anything in it.
fn check_out(git: &mut Git, folder: &str) {
    let path = git.shell.path(folder);
    if git.shell.files.list(&path).is_empty() {
        make_repository(git, folder);
    }
}

fn init(git: &mut Git, arguments: &Arguments) {
    make_repository(git, arguments.operand(0).unwrap_or("."));
}

fn make_repository(git: &mut Git, folder: &str) {
    let top = git.shell.path(folder);
    if git.shell.is_visible(&top)
        && git.shell.files.kind(&top).is_none()
        && git.shell.is_known(&top)
    {
        git.shell.emit(EffectKind::Write {
            path: top.clone(),
            manner: Manner::Create,
            content: Content::Unknown,
        });
    }
    git.shell.make_folder(&top);
    if git.shell.files.is_folder(&top) && git.shell.files.kind(&top.join(".git")).is_none() {
        git.shell.files.set(&top.join(".git"), Entry::Folder);
    }
}

fn worktree(git: &mut Git, arguments: &Arguments) {
    match arguments.operands[..] {
        ["add", folder, ref start @ ..] => {
            if let Some(branch) = arguments.value("B") {
                let (name, target) = (
                    format!("refs/heads/{}", git.word(branch)),
                    git.word(start.first().unwrap_or(&"HEAD")),
                );
                git.emit(GitEffect::SetRef {
                    name,
                    target,
                    force: true,
                });
            }
            check_out(git, folder);
        }
        ["remove", folder] => {
            let force = arguments.has("f");
            let path = git.shell.path(folder);
            git.shell.empty_junctions(&path);
            let name = if force {
                git.known(folder, "remove a work tree with its changes")
            } else {
                git.shell.known(folder)
            };
            if let Some(name) = name {
                git.emit(GitEffect::RemoveWorktree { name, force });
            }
        }
        _ => {}
    }
}

fn submodule(git: &mut Git, arguments: &Arguments) {
    let Some(at) = arguments
        .words
        .iter()
        .position(|word| !word.starts_with('-'))
    else {
        return;
    };
    let (action, rest) = (arguments.words[at].as_str(), &arguments.words[at + 1..]);
    if action == "foreach" {
        return for_each_submodule(
            git,
            &Syntax::getopt_leading("")
                .parse(action, rest)
                .operands
                .join(" "),
        );
    }
    let arguments = Syntax::getopt("f|force j|jobs= depth= reference= filter=").parse(action, rest);
    if matches!(action, "update" | "deinit") && arguments.has("f") {
        let paths = git.paths(&arguments, &arguments.operands);
        git.emit(GitEffect::ResetSubmodules {
            paths,
            remove: action == "deinit",
        });
    }
}

fn for_each_submodule(git: &mut Git, line: &str) {
    let Some(top) = git.top() else { return };
    let listed = git
        .shell
        .files
        .text_on_disk(&top.join(".gitmodules"))
        .unwrap_or_default();
    let settings = listed.lines().filter_map(|setting| setting.split_once('='));
    for (_, path) in settings.filter(|(key, _)| key.trim() == "path") {
        let folder = top.join(path.trim());
        if git.shell.files.kind(&folder.join(".git")).is_some() {
            git.shell.subshell(|shell| {
                shell.scope.cwd = folder.into();
                shell.run_line(line);
            });
        }
    }
}
