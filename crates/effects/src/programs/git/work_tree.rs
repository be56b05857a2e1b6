//! Commands that change the index and the files on disk.

use gateward_model::{Clean, GitEffect, Layers, Onto, Reach, ResetMode};

use super::{Command, Git};
use crate::arguments::{Arguments, Syntax};
use crate::changes::Transfer;
use crate::overlay::Entry;
use crate::paths::base_name;

const ADD: Syntax = Syntax::getopt(
    "A|all u|update f|force n|dry-run p|patch N|intent-to-add chmod= pathspec-from-file=",
);
const CHECKOUT: Syntax = Syntax::getopt(
    "b= B= orphan= f|force m|merge p|patch d|detach 2|ours 3|theirs t|track=? conflict= no-overlay recurse-submodules=? \
     pathspec-from-file=",
);
const SWITCH: Syntax = Syntax::getopt(
    "c|b|create= C|B|force-create= orphan= f|force discard-changes m|merge d|detach t|track=? conflict= recurse-submodules=?",
);
const RESTORE: Syntax = Syntax::getopt(
    "s|source= S|staged W|worktree m|merge p|patch 2|ours 3|theirs conflict= overlay recurse-submodules=? pathspec-from-file=",
);
const RESET: Syntax =
    Syntax::getopt("soft mixed hard merge keep p|patch recurse-submodules=? pathspec-from-file=");
const STASH: Syntax = Syntax::getopt(
    "m|message= u|include-untracked a|all k|keep-index S|staged p|patch pathspec-from-file=",
);

pub const COMMANDS: &[Command] = &[
    Command {
        names: &["add", "stage"],
        syntax: ADD,
        run: add,
    },
    Command {
        names: &["checkout"],
        syntax: CHECKOUT,
        run: checkout,
    },
    Command {
        names: &["switch"],
        syntax: SWITCH,
        run: switch,
    },
    Command {
        names: &["restore"],
        syntax: RESTORE,
        run: restore,
    },
    Command {
        names: &["reset"],
        syntax: RESET,
        run: reset,
    },
    Command {
        names: &["stash"],
        syntax: STASH,
        run: stash,
    },
    Command {
        names: &["clean"],
        syntax: Syntax::getopt("f|force n|dry-run i|interactive e|exclude="),
        run: clean,
    },
    Command {
        names: &["rm"],
        syntax: Syntax::getopt("f|force n|dry-run cached pathspec-from-file="),
        run: remove,
    },
    Command {
        names: &["mv"],
        syntax: Syntax::getopt("f|force n|dry-run"),
        run: rename,
    },
    Command {
        names: &["apply"],
        syntax: Syntax::getopt(
            "p= C= R|reverse check stat numstat summary cached directory= exclude= include=",
        ),
        run: apply,
    },
    Command {
        names: &["read-tree"],
        syntax: Syntax::getopt("reset empty n|dry-run prefix="),
        run: read_tree,
    },
    Command {
        names: &["checkout-index"],
        syntax: Syntax::getopt("a|all f|force prefix= stdin temp"),
        run: checkout_index,
    },
];

fn add(git: &mut Git, arguments: &Arguments) {
    let paths = git.paths(arguments, &arguments.operands);
    let reach = match (arguments.has("u"), arguments.has("f")) {
        (true, _) => Reach::Tracked,
        (_, true) => Reach::Ignored,
        _ => Reach::Untracked,
    };
    if !arguments.has_any("n p N") && (!paths.is_empty() || arguments.has_any("A u")) {
        git.emit(GitEffect::Stage { paths, reach });
    }
}

/// A command that asks about each change does nothing unless something feeds it answers.
fn is_unanswered(git: &Git, arguments: &Arguments, option: &str) -> bool {
    arguments.has(option) && git.shell.streams.stdin.is_none()
}

fn checkout(git: &mut Git, arguments: &Arguments) {
    let resolving = arguments.has_any("2 3 m f conflict");
    let names_paths = arguments.has_any("2 3 p pathspec-from-file")
        || arguments
            .separator
            .is_some_and(|at| at < arguments.operands.len());
    if is_unanswered(git, arguments, "p") {
    } else if names_paths {
        let (revision, paths) = arguments
            .operands
            .split_at(arguments.separator.unwrap_or_default());
        let (source, paths) = (
            revision.first().map(|revision| git.word(revision)),
            git.paths(arguments, paths),
        );
        let into = if source.is_some() {
            Layers::Both
        } else {
            Layers::Work
        };
        git.emit(GitEffect::Restore {
            paths,
            source,
            into,
            removes: arguments.has("no-overlay"),
            resolving,
        });
    } else if arguments.has_any("b B orphan d t")
        || arguments.separator.is_some()
        || arguments.operands.is_empty()
    {
        switch(git, arguments);
    } else {
        let (first, paths) = arguments.operands.split_at(1);
        let words = [vec![git.word(first[0])], git.paths(arguments, paths)].concat();
        git.emit(GitEffect::Checkout {
            words,
            force: arguments.has("f"),
        });
    }
}

fn switch(git: &mut Git, arguments: &Arguments) {
    let target = arguments.operand(0).map(|target| git.word(target));
    let mut named = |option| arguments.value(option).map(|name| git.word(name));
    let tracked = match target.as_ref().and_then(|target| target.split_once('/')) {
        Some((_, name)) if arguments.has("t") => Some(name.to_owned()),
        _ => None,
    };
    let onto = match (named("B"), named("b").or(tracked), named("orphan")) {
        (Some(name), ..) => Onto::ResetBranch(name),
        (_, Some(name), _) => Onto::NewBranch(name),
        (.., Some(name)) => Onto::Orphan(name),
        _ if arguments.has("d") => Onto::Detached,
        _ => Onto::Target,
    };
    let discards = arguments
        .has("f")
        .then_some(Reach::Untracked)
        .or(arguments.has("discard-changes").then_some(Reach::Tracked));
    git.emit(GitEffect::Switch {
        target,
        onto,
        discards,
    });
    reset_submodules(git, arguments, discards.is_some());
}

fn reset_submodules(git: &mut Git, arguments: &Arguments, is_forced: bool) {
    if is_forced && arguments.has("recurse-submodules") {
        git.emit(GitEffect::ResetSubmodules {
            paths: Vec::new(),
            remove: false,
        });
    }
}

fn restore(git: &mut Git, arguments: &Arguments) {
    let into = match (arguments.has("S"), arguments.has("W")) {
        (true, true) => Layers::Both,
        (true, false) => Layers::Index,
        _ => Layers::Work,
    };
    let source = arguments
        .value("s")
        .or(arguments.has("S").then_some("HEAD"))
        .map(|source| git.word(source));
    let (paths, resolving) = (
        git.paths(arguments, &arguments.operands),
        arguments.has_any("2 3 m conflict"),
    );
    if !is_unanswered(git, arguments, "p") && (!paths.is_empty() || arguments.has("p")) {
        git.emit(GitEffect::Restore {
            paths,
            source,
            into,
            removes: !arguments.has("overlay"),
            resolving,
        });
    }
}

fn reset(git: &mut Git, arguments: &Arguments) {
    use ResetMode::{Hard, Keep, Merge, Mixed, Soft};
    let modes = [
        ("soft", Soft),
        ("mixed", Mixed),
        ("hard", Hard),
        ("merge", Merge),
        ("keep", Keep),
    ];
    let mode = modes
        .into_iter()
        .filter(|(name, _)| arguments.has(name))
        .max_by_key(|(name, _)| arguments.position(name));
    let mode = mode.map_or(Mixed, |(_, mode)| mode);
    let is_revision = |word: &&str| {
        word.starts_with("HEAD")
            || git
                .shell
                .files
                .kind(&git.shell.scope.cwd.join(word))
                .is_none()
    };
    let first_path = arguments.separator.unwrap_or(usize::from(
        arguments.operand(0).as_ref().is_some_and(is_revision),
    ));
    let (revision, paths) = arguments.operands.split_at(first_path);
    let (target, paths) = (
        git.word(revision.first().unwrap_or(&"HEAD")),
        git.paths(arguments, paths),
    );
    if arguments.has("p") {
    } else if paths.is_empty() {
        git.emit(GitEffect::Reset { target, mode });
        reset_submodules(git, arguments, mode == Hard);
    } else if mode == Mixed {
        git.emit(GitEffect::Restore {
            paths,
            source: Some(target),
            into: Layers::Index,
            removes: true,
            resolving: false,
        });
    } else if let ([target], None) = (arguments.operands.as_slice(), arguments.separator) {
        // With a mode there can be no paths, so this is a branch that has a file's name.
        let target = git.word(target);
        git.emit(GitEffect::Reset { target, mode });
    }
}

/// Makes the files appear that only the stash has, so that later steps can be seen to destroy them.
fn bring_back_stashed_files(git: &mut Git, entry: usize) {
    let (mut made, mut dropped) = (0, 0);
    for effect in git.shell.git_effects() {
        made += usize::from(matches!(effect, GitEffect::Stash { .. }));
        dropped += usize::from(matches!(
            effect,
            GitEffect::DropStash { .. } | GitEffect::Unstash { drop: true, .. }
        ));
    }
    let Some(top) = git.top() else { return };
    // Any earlier step may have found nothing to stash, or not have run.
    for entry in entry.saturating_sub(made)..=entry + dropped {
        let query = [
            "stash",
            "show",
            "-u",
            "-z",
            "--name-only",
            &entry.to_string(),
        ];
        let names = git.shell.ask_git(&top, &query.map(String::from));
        for name in names.unwrap_or_default().split_terminator('\0') {
            let path = top.join(name);
            if git.shell.files.kind(&path).is_some() {
                continue;
            }
            let missing = path
                .ancestors()
                .skip(1)
                .take_while(|it| git.shell.files.kind(it).is_none());
            for folder in Vec::from_iter(missing).into_iter().rev() {
                git.shell.files.set(folder, Entry::Folder);
            }
            let (text, heir_of) = (git.shell.unknown(name), Some(path.clone()));
            git.shell.files.set(&path, Entry::File { text, heir_of });
        }
    }
}

fn stash(git: &mut Git, arguments: &Arguments) {
    let action = match arguments.separator {
        Some(0) => None,
        _ => arguments.operand(0),
    };
    let mut entry = |at| {
        let named = arguments
            .operand(at)
            .map_or("0".into(), |named| git.word(named));
        named
            .trim_start_matches("refs/")
            .trim_start_matches("stash")
            .trim_matches(['@', '{', '}'])
            .parse()
            .ok()
            .or((named == "stash").then_some(0))
    };
    let effect = match action {
        // A stash that can't be worked out could be any of them.
        Some("drop") => GitEffect::DropStash { entry: entry(1) },
        Some("clear") => GitEffect::DropStash { entry: None },
        Some(action @ ("pop" | "apply" | "branch")) => {
            match entry(1 + usize::from(action == "branch")) {
                Some(entry) => {
                    bring_back_stashed_files(git, entry);
                    GitEffect::Unstash {
                        entry,
                        drop: action != "apply",
                    }
                }
                None => return,
            }
        }
        None | Some("push" | "save") if !arguments.has_any("S p") => {
            let reach = [("a", Reach::Ignored), ("u", Reach::Untracked)]
                .into_iter()
                .find(|(option, _)| arguments.has(option));
            let paths = if action == Some("save") {
                &[]
            } else {
                &arguments.operands[usize::from(action.is_some())..]
            };
            let (paths, reach) = (
                git.paths(arguments, paths),
                reach.map_or(Reach::Tracked, |(_, reach)| reach),
            );
            GitEffect::Stash {
                paths,
                reach,
                keep_index: arguments.has("k"),
            }
        }
        _ => return,
    };
    git.emit(effect);
}

fn clean(git: &mut Git, arguments: &Arguments) {
    if arguments.has("n") || is_unanswered(git, arguments, "i") {
        return;
    }
    let needs_no_force = arguments.has("i")
        || matches!(
            git.setting("clean.requireForce"),
            Some("false" | "no" | "off" | "0")
        );
    let clean = Clean {
        paths: git.paths(arguments, &arguments.operands),
        force: arguments.count("f").max(usize::from(needs_no_force)),
        folders: arguments.has("d"),
        untracked: !arguments.has("X"),
        ignored: arguments.has_any("x X"),
        excludes: arguments
            .values("e")
            .map(|pattern| git.word(pattern))
            .collect(),
    };
    git.emit(GitEffect::Clean(clean));
}

fn remove(git: &mut Git, arguments: &Arguments) {
    let paths = git.paths(arguments, &arguments.operands);
    let (cached, force) = (arguments.has("cached"), arguments.has("f"));
    if !arguments.has("n") && !paths.is_empty() {
        if force && !cached {
            git.emit(GitEffect::ResetSubmodules {
                paths: paths.clone(),
                remove: true,
            });
        }
        git.emit(GitEffect::Untrack {
            paths,
            cached,
            force,
        });
    }
}

fn rename(git: &mut Git, arguments: &Arguments) {
    if arguments.has("n") {
        return;
    }
    let Some((target, sources)) = arguments.operands.split_last() else {
        return;
    };
    let into_folder = git.shell.kind(target) == Some(crate::FileKind::Folder);
    let mut moves = Vec::new();
    for source in sources {
        let name = if into_folder {
            format!("{target}/{}", base_name(source))
        } else {
            (*target).to_owned()
        };
        let (from, to) = (git.shell.entry_path(source), git.shell.entry_path(&name));
        let needs_folder =
            sources.len() > 1 || (target.ends_with('/') && !git.shell.files.is_folder(&from));
        let is_refused = git.shell.is_surely_absent(&from)
            || (needs_folder && !into_folder && git.shell.is_surely_absent(&to))
            || git.shell.cannot_hold(&to)
            || (git.shell.files.kind(&to).is_some() && !arguments.has("f"));
        // Git checks every source before it moves any.
        if is_refused && !arguments.has("k") {
            return git.shell.may_fail();
        }
        if !is_refused && git.shell.is_visible(&to) {
            moves.push((name, from, to));
        }
    }
    // Only the index can say whether git will move them.
    let pathspecs = git.paths(arguments, sources);
    git.emit(GitEffect::Move { sources: pathspecs });
    git.shell.may_fail();
    for (name, from, to) in moves {
        let paths = git.paths(arguments, &[&name]);
        if arguments.has("f") && from != to && git.shell.files.kind(&from).is_some() {
            git.emit(GitEffect::Untrack {
                paths: paths.clone(),
                cached: true,
                force: true,
            });
        }
        git.shell.transfer(&from, &to, Transfer::Move);
        git.emit(GitEffect::Stage {
            paths,
            reach: Reach::Untracked,
        });
    }
}

fn apply(git: &mut Git, arguments: &Arguments) {
    if arguments.has_any("check stat numstat summary cached") {
        return;
    }
    let patch = git.shell.input(&arguments.operands);
    let strip = arguments
        .value("p")
        .and_then(|count| count.parse().ok())
        .unwrap_or(1);
    git.shell.apply_patch(&patch, strip, arguments.has("R"));
}

fn read_tree(git: &mut Git, arguments: &Arguments) {
    if arguments.has_any("n m prefix") {
        return;
    }
    let Some(tree) = arguments.operands.last() else {
        return;
    };
    let (source, into) = (
        Some(git.word(tree)),
        if arguments.has("u") {
            Layers::Both
        } else {
            Layers::Index
        },
    );
    git.emit(GitEffect::Restore {
        paths: Vec::new(),
        source,
        into,
        removes: true,
        resolving: true,
    });
}

fn checkout_index(git: &mut Git, arguments: &Arguments) {
    let paths = if arguments.has_any("a stdin") {
        vec![".".into()]
    } else {
        git.paths(arguments, &arguments.operands)
    };
    if arguments.has("f") && !arguments.has_any("prefix temp") && !paths.is_empty() {
        git.emit(GitEffect::Restore {
            paths,
            source: None,
            into: Layers::Work,
            removes: false,
            resolving: false,
        });
    }
}
