//! Commands that make commits, and that move or delete refs here or on a remote.

use gateward_model::{GitEffect, Integration, Onto, Push, Reach, ResetMode};

use super::{Command, Git, listing};
use crate::arguments::{Arguments, Syntax};

const COMMIT: Syntax = Syntax::getopt(
    "m|message= F|file= C|reuse-message= c|reedit-message= t|template= author= date= fixup= squash= trailer= cleanup= \
     n|no-verify verify a|all i|include amend dry-run S|gpg-sign=? u|untracked-files=? pathspec-from-file=",
);
const BRANCH: Syntax = Syntax::getopt(
    "d|delete f|force m|move c|copy r|remotes a|all l|list v|verbose u|set-upstream-to= unset-upstream show-current \
     edit-description merged=? no-merged=? contains=? no-contains=? points-at= format= sort= t|track=?",
);
const TAG: Syntax = Syntax::getopt(
    "d|delete f|force l|list v|verify m|message= F|file= u|local-user= contains=? points-at= sort= format=",
);
const PUSH: Syntax = Syntax::getopt(
    "f|force force-with-lease=? force-if-includes no-verify verify d|delete n|dry-run all|branches mirror prune tags repo= o|push-option= \
     receive-pack|exec=",
);
const FETCH: Syntax = Syntax::getopt(
    "f|force dry-run multiple depth= deepen= j|jobs= filter= refmap= o|server-option=",
);
const MERGE: Syntax = Syntax::getopt(
    "f|force no-verify verify abort skip continue quit m|message= F|file= s|strategy= X|strategy-option= onto= x|exec= r|rebase=? S|gpg-sign=? depth= \
     squash no-commit ff-only",
);

pub const COMMANDS: &[Command] = &[
    Command {
        names: &["commit"],
        syntax: COMMIT,
        run: commit,
    },
    Command {
        names: &["push"],
        syntax: PUSH,
        run: push,
    },
    Command {
        names: &["fetch"],
        syntax: FETCH,
        run: fetch,
    },
    Command {
        names: &["branch"],
        syntax: BRANCH,
        run: branch,
    },
    Command {
        names: &["tag"],
        syntax: TAG,
        run: tag,
    },
    Command {
        names: &["merge", "rebase", "pull"],
        syntax: MERGE,
        run: integrate,
    },
    Command {
        names: &["cherry-pick", "revert", "am"],
        syntax: Syntax::getopt("abort skip continue quit m|mainline= n|no-commit"),
        run: integrate,
    },
    Command {
        names: &["update-ref"],
        syntax: Syntax::getopt("m= stdin"),
        run: update_ref,
    },
    Command {
        names: &["reflog"],
        syntax: Syntax::getopt("expire= expire-unreachable= all n|dry-run"),
        run: reflog,
    },
    Command {
        names: &["filter-branch", "filter-repo"],
        syntax: Syntax::getopt("analyze dry-run version f|force"),
        run: filter,
    },
    Command {
        names: &["bisect"],
        syntax: Syntax::RAW,
        run: bisect,
    },
];

fn commit(git: &mut Git, arguments: &Arguments) {
    let message_file = arguments.value("F").filter(|file| *file != "-");
    let message_file = message_file.map(|file| git.shell.path(file));
    let lacks_message = message_file.is_some_and(|path| git.shell.is_surely_absent(&path));
    if arguments.has("dry-run") || lacks_message {
        return;
    }
    let mut only =
        Some(git.paths(arguments, &arguments.operands)).filter(|paths| !paths.is_empty());
    if arguments.has_any("a i") {
        git.emit(GitEffect::Stage {
            paths: only.take().unwrap_or_default(),
            reach: Reach::Tracked,
        });
    }
    let message = git.shell.commit_message(arguments);
    git.emit(GitEffect::Commit {
        only,
        amend: arguments.has("amend"),
        message,
    });
}

fn push(git: &mut Git, arguments: &Arguments) {
    if arguments.has("n") {
        return;
    }
    let (force, deletes) = (arguments.has("f"), arguments.has("d"));
    let mut refspecs = Vec::new();
    for spec in arguments.operands.iter().skip(1) {
        let destroys = force || deletes || spec.starts_with(['+', ':']);
        let spec = if destroys {
            git.known(spec, "replace or delete a branch of the remote")
        } else {
            Some(git.shell.display(spec))
        };
        refspecs.extend(spec.map(|spec| if deletes { format!(":{spec}") } else { spec }));
    }
    let remote = arguments
        .operand(0)
        .or(arguments.value("repo"))
        .map(|remote| git.shell.display(remote));
    if !refspecs.is_empty() || (arguments.operands.len() < 2 && !arguments.has_any("tags d")) {
        let (lease, all, prune) = (
            arguments.has("force-with-lease"),
            arguments.has("all"),
            arguments.has_any("mirror prune"),
        );
        git.emit(GitEffect::Push(Push {
            remote,
            refspecs,
            force,
            lease,
            all,
            prune,
        }));
    }
}

/// A refspec can name a local branch, which a forced fetch moves whatever it holds.
fn fetch(git: &mut Git, arguments: &Arguments) {
    if arguments.has("dry-run") {
        return;
    }
    let Some((remote, specs)) = arguments.operands.split_first() else {
        return;
    };
    for spec in specs
        .iter()
        .filter(|spec| arguments.has("f") || spec.starts_with('+'))
    {
        let Some((source, target)) = spec.trim_start_matches('+').split_once(':') else {
            continue;
        };
        let branch = target.trim_start_matches("refs/heads/");
        if branch.starts_with("refs/") || branch.is_empty() {
            continue;
        }
        if branch.contains('*') {
            git.destroy_unknown(
                "replace local branches",
                format!("the branches of {remote}"),
                None,
            );
        } else {
            let fetched = format!("{remote}/{}", source.trim_start_matches("refs/heads/"));
            set_ref(git, "refs/heads/", branch, Some(&fetched), true);
        }
    }
}

fn delete_ref(git: &mut Git, name: &str) {
    if let Some(name) = git.known(name, "delete a ref") {
        git.emit(GitEffect::DeleteRef { name });
    }
}

fn set_ref(git: &mut Git, prefix: &str, name: &str, target: Option<&str>, force: bool) {
    let (name, target) = (
        format!("{prefix}{}", git.word(name)),
        git.word(target.unwrap_or("HEAD")),
    );
    git.emit(GitEffect::SetRef {
        name,
        target,
        force,
    });
}

fn branch(git: &mut Git, arguments: &Arguments) {
    let force = arguments.has_any("f D M C");
    let lists = arguments.has_any(
        "l a r v u merged no-merged contains no-contains points-at unset-upstream edit-description",
    );
    match arguments.operands[..] {
        // Without force, git itself refuses to delete a branch that isn't merged.
        _ if arguments.has_any("d D") && (!force || arguments.has("r")) => {}
        _ if arguments.has_any("d D") => {
            for name in &arguments.operands {
                if let Some(name) = git.known(name, "delete a branch") {
                    git.emit(GitEffect::DeleteBranch { name });
                }
            }
        }
        [ref from @ .., to] if arguments.has_any("m M") => {
            let (from, to) = (from.first().map(|from| git.word(from)), git.word(to));
            git.emit(GitEffect::RenameBranch { from, to, force });
        }
        [ref from @ .., to] if arguments.has_any("c C") => {
            set_ref(git, "refs/heads/", to, from.first().copied(), force)
        }
        [name, ref start @ ..] if !lists => {
            set_ref(git, "refs/heads/", name, start.first().copied(), force)
        }
        _ => listing::list(git, arguments),
    }
}

fn tag(git: &mut Git, arguments: &Arguments) {
    match arguments.operand(0) {
        // Tags nearly always mark commits that a branch has too, so one that can't be worked out passes.
        _ if arguments.has("d") => {
            let known: Vec<_> = arguments
                .operands
                .iter()
                .filter_map(|name| git.shell.known(name))
                .collect();
            for name in known {
                git.emit(GitEffect::DeleteRef {
                    name: format!("refs/tags/{name}"),
                });
            }
        }
        Some(name) if !arguments.has_any("l v n contains points-at") => set_ref(
            git,
            "refs/tags/",
            name,
            arguments.operand(1),
            arguments.has("f"),
        ),
        _ => listing::list(git, arguments),
    }
}

fn integrate(git: &mut Git, arguments: &Arguments) {
    let mut operands: Vec<_> = arguments
        .operands
        .iter()
        .map(|operand| git.shell.display(operand))
        .collect();
    let how = match arguments.program {
        "rebase" => Integration::Rebase,
        _ if arguments.has_any("squash no-commit") => Integration::Uncommitted,
        "cherry-pick" if arguments.has("n") => Integration::Uncommitted,
        "cherry-pick" => Integration::CherryPick,
        _ if arguments.has("ff-only") => Integration::FastForward,
        "pull" if arguments.has("r") => Integration::Rebase,
        _ => Integration::Merge,
    };
    match arguments.program {
        _ if arguments.has_any("abort skip") => git.emit(GitEffect::Abort),
        _ if arguments.has_any("continue quit") => {}
        "revert" | "am" => {}
        "pull" => {
            fetch(git, arguments);
            let source = (operands.len() > 1).then(|| operands[..2].join("/"));
            git.emit(GitEffect::Integrate { source, how });
        }
        "rebase" => {
            if operands.len() > 1 {
                git.emit(GitEffect::Switch {
                    target: operands.pop(),
                    onto: Onto::Target,
                    discards: None,
                });
            }
            git.emit(GitEffect::Integrate {
                source: arguments.value("onto").map(String::from).or(operands.pop()),
                how,
            });
            arguments
                .values("x")
                .for_each(|line| git.in_top(|shell| shell.run_line(line)));
        }
        _ if operands.is_empty() => git.emit(GitEffect::Integrate { source: None, how }),
        _ => operands.into_iter().for_each(|source| {
            git.emit(GitEffect::Integrate {
                source: Some(source),
                how,
            })
        }),
    }
}

fn update_ref(git: &mut Git, arguments: &Arguments) {
    let input = arguments.has("stdin").then(|| git.shell.stdin());
    for line in input
        .and_then(|input| git.known(&input, "move or delete refs"))
        .unwrap_or_default()
        .lines()
    {
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["delete", name, ..] => delete_ref(git, name),
            ["update", name, target, ..] => set_ref(git, "", name, Some(target), true),
            _ => {}
        }
    }
    match arguments.operands[..] {
        [name, ..] if arguments.has("d") => delete_ref(git, name),
        [name, target, ..] => set_ref(git, "", name, Some(target), true),
        _ => {}
    }
}

/// The list of stashes is a reflog too.
fn reflog(git: &mut Git, arguments: &Arguments) {
    let names_stashes =
        arguments.has("all") || arguments.operands.iter().any(|name| name.contains("stash"));
    let expires_all = ["expire", "expire-unreachable"]
        .iter()
        .any(|option| matches!(arguments.value(option), Some("now" | "all" | "0")));
    let empties = matches!(
        (arguments.operand(0), expires_all),
        (Some("expire"), true) | (Some("delete" | "drop"), _)
    );
    if empties && !arguments.has("n") {
        if names_stashes {
            git.emit(GitEffect::DropStash { entry: None });
        }
        if arguments.has("all") {
            git.emit(GitEffect::ExpireReflogs);
        }
    }
}

fn filter(git: &mut Git, arguments: &Arguments) {
    if !arguments.has_any("analyze dry-run version") {
        git.emit(GitEffect::RewriteHistory);
        if arguments.program == "filter-repo" && arguments.has("f") {
            git.emit(GitEffect::Reset {
                target: "HEAD".into(),
                mode: ResetMode::Hard,
            });
        }
    }
}

fn bisect(git: &mut Git, arguments: &Arguments) {
    if arguments.operand(0) == Some("run") {
        git.shell.run_child(&arguments.rest(1));
    }
}
