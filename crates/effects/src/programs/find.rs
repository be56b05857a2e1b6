//! `find` and `fd`. The tree is walked only when a match is deleted, run on, or fed to something that needs it.

mod expression;

use std::path::PathBuf;

use expression::{Action, Expression, Visit};
use gateward_model::{EffectKind, SecretsFile};

use super::Program;
use crate::FileKind;
use crate::arguments::{Arguments, Syntax};
use crate::budget::Unlisted;
use crate::holes::Effort;
use crate::paths::{name_text, to_text};
use crate::scope::Status;
use crate::shell::Shell;

const FD: Syntax = Syntax::getopt(
    "e|extension= t|type= d|max-depth= E|exclude= g|glob H|hidden u|unrestricted 0|print0 S|size=",
);

pub const PROGRAMS: &[Program] = &[
    Program {
        names: &["find", "gfind"],
        syntax: Syntax::RAW,
        run: |shell, arguments| find(shell, &arguments.operands),
    },
    Program {
        names: &["fd", "fdfind"],
        syntax: Syntax::RAW,
        run: fd,
    },
];

/// A starting point as it was typed, and where it leads.
type Root = (String, PathBuf);

fn find(shell: &mut Shell, words: &[&str]) -> Status {
    let is_option = |word: &&&str| {
        matches!(
            **word,
            "-H" | "-L" | "-P" | "-E" | "-x" | "-s" | "-O2" | "-O3"
        )
    };
    let (options, words) = words.split_at(words.iter().take_while(is_option).count());
    let (starts, words) = words.split_at(
        words
            .iter()
            .take_while(|word| !word.starts_with(['-', '(', '!']))
            .count(),
    );
    let follows = options.contains(&"-H") || options.contains(&"-L");
    let starts = if starts.is_empty() {
        &["."][..]
    } else {
        starts
    };
    let locate = |start: &&str| {
        (
            start.to_string(),
            if follows {
                shell.path(start)
            } else {
                shell.entry_path(start)
            },
        )
    };
    let roots: Vec<Root> = starts.iter().map(locate).collect();
    shell.emit(EffectKind::Search {
        paths: roots.iter().map(|(_, path)| path.clone()).collect(),
    });
    let words: Vec<String> = words.iter().map(|word| shell.reveal(word)).collect();
    let Some(expression) = Expression::parse(shell, &words) else {
        return Status::Failure;
    };

    let is_followed = |action: &Action| match action {
        Action::Delete => true,
        Action::Run { command, .. } => command
            .first()
            .is_some_and(|program| shell.follows(program)),
        Action::Print(_) => false,
    };
    let only_reads = |action: &Action| matches!(action, Action::Run { command, .. } if super::only_reads(command));
    let followed: Vec<&Action> = expression
        .actions
        .iter()
        .filter(|action| is_followed(action))
        .collect();
    let (runs, changes) = (!followed.is_empty(), !followed.into_iter().all(only_reads));
    let only_lists = expression
        .actions
        .iter()
        .all(|action| matches!(action, Action::Print(Some(_))));
    let simulate = move |shell: &mut Shell| {
        let visits = match shell.effort {
            Effort::SecretsOnly => secret_matches(shell, &roots, &expression),
            _ => matches(shell, &roots, &expression)
                .unwrap_or_else(|| stand_ins(shell, &roots, &expression)),
        };
        act(shell, &expression, &visits);
    };
    if changes {
        simulate(shell);
    } else if runs {
        shell.read_lazily(simulate);
    } else if only_lists && shell.is_captured() {
        let output = shell.listing(move |shell| Some(shell.capture(|shell| simulate(shell))));
        shell.print(&output);
    }
    Status::Either
}

/// Each match with the index of an action that it reaches. `None` if the tree can't be seen or is too large.
fn matches(
    shell: &mut Shell,
    roots: &[Root],
    expression: &Expression,
) -> Option<Vec<(Visit, usize)>> {
    let mut pending = Vec::new();
    for (name, path) in roots.iter().rev() {
        // A search of the whole machine would outlast the hook.
        (shell.is_visible(path) && path.parent().is_some()).then_some(())?;
        pending.extend(shell.files.kind(path).map(|kind| Visit {
            name: name.clone(),
            path: path.clone(),
            kind,
            depth: 0,
        }));
    }
    let mut found = Vec::new();
    while let Some(visit) = pending.pop() {
        shell.spend(0).then_some(())?;
        let outcome = expression.evaluate(shell, &visit);
        if visit.kind == FileKind::Folder
            && !outcome.is_pruned
            && visit.depth < expression.max_depth
        {
            let entries = match shell.walk_folder(&visit.path) {
                Ok(entries) => entries,
                Err(Unlisted::TooMany) => return None,
                Err(Unlisted::Unreadable) => {
                    // A search for certain names that only comes across a closed folder can't get into it either.
                    if shell.may_read_more || visit.depth == 0 || expression.takes_everything {
                        let root = (visit.name.clone(), visit.path.clone());
                        found.append(&mut stand_ins(shell, &[root], expression));
                    }
                    Default::default()
                }
            };
            for (child, kind) in entries.into_iter().rev() {
                let name = format!("{}/{}", visit.name.trim_end_matches('/'), name_text(&child));
                pending.push(Visit {
                    name,
                    path: visit.path.join(child),
                    kind,
                    depth: visit.depth + 1,
                });
            }
        }
        found.extend(
            outcome
                .reached
                .into_iter()
                .map(|action| (visit.clone(), action)),
        );
    }
    Some(found)
}

/// The matches among the secrets files that a recursive search would come across.
fn secret_matches(shell: &Shell, roots: &[Root], expression: &Expression) -> Vec<(Visit, usize)> {
    let mut found = Vec::new();
    for (start, root) in roots {
        for path in shell
            .secrets_below(root, true)
            .into_iter()
            .chain(SecretsFile::named(root).map(|_| root.clone()))
        {
            let below = path.strip_prefix(root).unwrap_or(&path);
            let name = below.iter().fold(start.clone(), |name, part| {
                format!("{}/{}", name.trim_end_matches('/'), to_text(part))
            });
            let visit = Visit {
                name,
                depth: below.iter().count(),
                path,
                kind: FileKind::File,
            };
            if visit.depth <= expression.max_depth {
                found.extend(
                    expression
                        .evaluate(shell, &visit)
                        .reached
                        .into_iter()
                        .map(|action| (visit.clone(), action)),
                );
            }
        }
    }
    found
}

/// For a tree that can't be walked, one unknown match under each root.
fn stand_ins(shell: &mut Shell, roots: &[Root], expression: &Expression) -> Vec<(Visit, usize)> {
    let mut found = Vec::new();
    for (name, path) in roots {
        let hole = shell.unknown("<each match>");
        let (name, path) = if expression.takes_everything {
            (name.clone(), path.clone())
        } else {
            (format!("{name}/{hole}"), path.join(hole))
        };
        let visit = Visit {
            name,
            path,
            kind: FileKind::File,
            depth: 1,
        };
        found.extend((0..expression.actions.len()).map(|action| (visit.clone(), action)));
    }
    found
}

fn act(shell: &mut Shell, expression: &Expression, visits: &[(Visit, usize)]) {
    shell.print("");
    for (index, action) in expression.actions.iter().enumerate() {
        let reached: Vec<&Visit> = visits
            .iter()
            .filter(|(_, action)| *action == index)
            .map(|(visit, _)| visit)
            .collect();
        match action {
            Action::Print(Some(end)) => shell.print(
                &reached
                    .iter()
                    .map(|visit| format!("{}{end}", visit.name))
                    .collect::<String>(),
            ),
            Action::Print(None) => shell.print_unknown(&[]),
            Action::Delete => {
                // A folder goes only once it is empty, and then nothing goes with it.
                reached
                    .iter()
                    .filter(|visit| visit.kind != FileKind::Folder)
                    .for_each(|visit| shell.delete(&visit.path));
            }
            Action::Run {
                command,
                is_batched: true,
            } if !reached.is_empty() => {
                let names = reached.iter().map(|visit| visit.name.clone());
                shell.run_child(
                    &command
                        .iter()
                        .filter(|word| *word != "{}")
                        .cloned()
                        .chain(names)
                        .collect::<Vec<_>>(),
                );
            }
            Action::Run { command, .. } => {
                for visit in reached {
                    let words: Vec<_> = command
                        .iter()
                        .map(|word| shell.replace_all(word, "{}", &visit.name))
                        .collect();
                    shell.run_child(&words);
                }
            }
        }
    }
}

/// Simulates `fd` as the `find` that matches at least as much.
fn fd(shell: &mut Shell, arguments: &Arguments) -> Status {
    let is_exec = |word: &String| matches!(word.as_str(), "-x" | "--exec" | "-X" | "--exec-batch");
    let (own, command) = arguments.words.split_at(
        arguments
            .words
            .iter()
            .position(is_exec)
            .unwrap_or(arguments.words.len()),
    );
    let own = FD.parse(arguments.program, own);
    let mut words = own.rest(1);
    let mut add = |more: &[&str]| words.extend(more.iter().map(|&word| word.to_owned()));
    add(&[
        "-mindepth",
        "1",
        "-maxdepth",
        own.value("d").unwrap_or("1000"),
    ]);
    for skipped in own.values("E").chain((!own.has_any("H u")).then_some(".*")) {
        add(&["-name", skipped, "-prune", "-o"]);
    }
    match own.operand(0) {
        Some(glob) if own.has("g") => add(&["-iname", glob]),
        Some(pattern) => add(&["-nameregex", pattern]),
        None => {}
    }
    if let Some(kind) = own.value("t").and_then(|kind| kind.get(..1)) {
        add(&["-type", kind]);
    }
    let extensions = own.values("e").collect::<Vec<_>>().join("|");
    if !extensions.is_empty() {
        add(&["-iname", &format!("*.@({extensions})")]);
    }
    match command.get(1..) {
        Some(command) => {
            let command: Vec<&str> = command
                .iter()
                .map(String::as_str)
                .filter(|word| *word != ";")
                .collect();
            let has_slot = command.iter().any(|word| word.contains("{}"));
            add(&["-exec"]);
            add(&command);
            add(if has_slot { &[";"] } else { &["{}", ";"] });
        }
        None => add(&[if own.has("0") { "-print0" } else { "-print" }]),
    }
    find(shell, &words.iter().map(String::as_str).collect::<Vec<_>>())
}
