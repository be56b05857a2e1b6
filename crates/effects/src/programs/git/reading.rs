//! Commands that only read, and whose output may feed one that destroys.

use gateward_model::{Baseline, EffectKind, GitEffect};

use super::listing::list;
use super::{Command, Git};
use crate::arguments::{Arguments, Syntax};

pub const COMMANDS: &[Command] = &[
    Command {
        names: &[
            "status",
            "rev-parse",
            "ls-files",
            "show",
            "symbolic-ref",
            "check-ignore",
        ],
        syntax: Syntax::RAW,
        run: list,
    },
    Command {
        names: &["config"],
        syntax: Syntax::getopt("f|file= type="),
        run: config,
    },
    Command {
        names: &["diff"],
        syntax: Syntax::getopt("cached|staged no-index output= binary p|u|patch"),
        run: diff,
    },
    Command {
        names: &["diff-index", "diff-files"],
        syntax: Syntax::getopt("cached"),
        run: compare,
    },
    Command {
        names: &["grep"],
        syntax: Syntax::getopt("e= f= A= B= C= m|max-count= max-depth= threads="),
        run: grep,
    },
    Command {
        names: &["archive"],
        syntax: Syntax::getopt("o|output= format= prefix= remote="),
        run: archive,
    },
];

fn config(git: &mut Git, arguments: &Arguments) {
    if let [.., key, value] = arguments.operands.as_slice()
        && key.starts_with("alias.")
    {
        git.shell
            .git_aliases
            .insert(key.to_string(), value.to_string());
    }
    list(git, arguments);
}

fn diff(git: &mut Git, arguments: &Arguments) {
    if arguments.has("no-index")
        && !arguments.has_any("stat numstat shortstat name-only name-status quiet output")
    {
        git.shell
            .run_child(&[vec!["diff".into()], arguments.rest(0)].concat());
        return;
    }
    compare(git, arguments);
    let is_patch = |word: &String| {
        !word.starts_with('-')
            || matches!(
                word.split('=').next(),
                Some(
                    "--" | "--cached" | "--staged" | "--binary" | "--output" | "--no-color" | "-p"
                )
            )
    };
    let file = arguments
        .value("output")
        .map(|file| git.shell.path(file))
        .or_else(|| git.shell.output_file());
    if let Some(to) = file
        && arguments.words.iter().all(is_patch)
    {
        let from_head = arguments.operand(0) == Some("HEAD");
        let against = baseline(arguments);
        let paths = git.paths(arguments, &arguments.operands[usize::from(from_head)..]);
        git.emit(GitEffect::Export { paths, against, to });
    }
    arguments
        .values("output")
        .for_each(|file| git.shell.overwrite_argument(file));
    list(git, arguments);
}

/// A diff that answers with its exit code, where nothing but the files decides that.
fn compare(git: &mut Git, arguments: &Arguments) {
    let is_plain = |word: &String| {
        !word.starts_with('-')
            || matches!(
                word.as_str(),
                "--" | "--quiet"
                    | "--exit-code"
                    | "--cached"
                    | "--staged"
                    | "--stat"
                    | "--name-only"
            )
    };
    let from_head = arguments.operand(0) == Some("HEAD");
    let first_path = usize::from(from_head);
    // Any other word before `--` may be a revision.
    let is_clear = arguments.separator.unwrap_or(arguments.operands.len()) == first_path;
    if is_clear && arguments.has_any("quiet exit-code") && arguments.words.iter().all(is_plain) {
        let paths = git.paths(arguments, &arguments.operands[first_path..]);
        git.emit(GitEffect::Compare {
            paths,
            against: baseline(arguments),
        });
    }
}

fn baseline(arguments: &Arguments) -> Baseline {
    if arguments.has("cached") {
        Baseline::IndexToHead
    } else if arguments.operand(0) == Some("HEAD") {
        Baseline::WorkToHead
    } else {
        Baseline::WorkToIndex
    }
}

fn grep(git: &mut Git, arguments: &Arguments) {
    let first = arguments
        .separator
        .unwrap_or(usize::from(!arguments.has_any("e f")));
    let named = arguments
        .operands
        .get(first..)
        .filter(|named| !named.is_empty())
        .unwrap_or(&["."]);
    let paths = named.iter().map(|path| git.shell.path(path)).collect();
    git.shell.emit(EffectKind::Search { paths });
}

fn archive(git: &mut Git, arguments: &Arguments) {
    arguments
        .values("o")
        .for_each(|file| git.shell.overwrite_argument(file));
}
