//! What the catalog must remember of a call until it has ended.

use std::path::Path;

use gateward_model::{
    Action, Call, Content, Decision, Effect, EffectKind, Event, GitEffect, RuleId,
};
use gateward_observe::Project;
use gateward_observe::git::{Survey, work_tree_of};
use gateward_observe::state::hash_of;

use super::Judged;
use crate::catalog::{
    Agent, Before, Key, Move, NamedWrite, OpenCall, Time, Traits, key_of, name_of,
};
use crate::store::Blob;

/// Beyond this, what one call names is left to the looks that follow it.
const MAX_NAMED: usize = 200;

pub fn agent_of(event: &Event) -> Agent {
    let run = match &event.kind {
        gateward_model::EventKind::SubagentStop { run, .. } => Some(run),
        _ => event.subagent.as_ref(),
    };
    let id = |run: &gateward_model::AgentRun| {
        key_of(
            run.id
                .as_deref()
                .or(run.specialist.as_deref())
                .unwrap_or_default(),
        )
    };
    Agent {
        conversation: key_of(&event.conversation),
        subagent: run.map(id),
    }
}

pub fn key_of_call(event: &Event, call: &Call) -> Key {
    match &call.id {
        Some(id) => hash_of((&event.conversation, id)),
        None => hash_of((&event.conversation, &call.action)),
    }
}

pub fn is_command(action: &Action) -> bool {
    matches!(
        action,
        Action::Shell { .. }
            | Action::PowerShell { .. }
            | Action::Script { .. }
            | Action::Mcp { .. }
            | Action::Unreadable { .. }
    )
}

pub fn is_file_tool(action: &Action) -> bool {
    matches!(
        action,
        Action::Write { .. }
            | Action::Edit { .. }
            | Action::NotebookCell { .. }
            | Action::Patch { .. }
            | Action::Delete { .. }
    )
}

/// None for a call that changes no work. Its `before`s are still to be filled in.
pub fn open_call(
    event: &Event,
    call: &Call,
    judged: &Judged,
    project: &Project,
) -> Option<OpenCall> {
    let mut open = OpenCall {
        key: key_of_call(event, call),
        agent: agent_of(event),
        at: Time::default(),
        traits: traits_of(&call.action, judged),
        writes: Vec::new(),
        moves: Vec::new(),
        copies: Vec::new(),
        deletes: Vec::new(),
        rescue: judged.rescue.map(|listed| listed.name()),
    };
    let survey = Survey::of(project);
    let may_be_work = |path: &Path| {
        path.starts_with(&project.root)
            || survey.scratch_places().scratch_around(path).is_none()
            || work_tree_of(path).is_some()
    };
    let name = |path: &Path| name_of(&project.root, path);
    for Effect { kind, .. } in judged.effects {
        let is_full = open.writes.len() + open.moves.len() + open.copies.len() + open.deletes.len()
            >= MAX_NAMED;
        match kind {
            EffectKind::Write { .. } | EffectKind::Delete { .. } if is_full => {
                open.traits.is_opaque = true;
            }
            EffectKind::Write { path, content, .. } if may_be_work(path) => {
                let name = name(path);
                open.writes.retain(|earlier| earlier.name != name);
                open.writes.push(NamedWrite {
                    name,
                    before: Before::Absent,
                    expected: match content {
                        Content::Text(text) => Some(Blob::of(text.as_bytes())),
                        _ => None,
                    },
                    made_from: None,
                });
            }
            EffectKind::Delete { path } if may_be_work(path) => open.deletes.push(name(path)),
            EffectKind::Relocate { from, to, moved } if !is_full => {
                if *moved {
                    open.moves.push(Move {
                        from: name(from),
                        to: name(to),
                    });
                } else {
                    open.copies.push(Move {
                        from: name(from),
                        to: name(to),
                    });
                }
            }
            EffectKind::Git {
                effect: GitEffect::Export { to, .. },
                ..
            } => open.copies.push(Move {
                from: Vec::new(),
                to: name(to),
            }),
            EffectKind::DestroyUnknown { .. } | EffectKind::Unexamined { .. } => {
                open.traits.is_opaque = true;
            }
            _ => {}
        }
    }
    for Move { from, to } in &open.copies {
        if let Some(write) = open.writes.iter_mut().find(|write| write.name == *to) {
            // Of several sources, the whole project stands for all.
            write.made_from = Some(
                write
                    .made_from
                    .as_ref()
                    .map_or(from.clone(), |_| Vec::new()),
            );
        }
    }
    let names_nothing = open.writes.is_empty() && open.moves.is_empty() && open.deletes.is_empty();
    (open.traits.is_opaque || open.rescue.is_some() || !names_nothing).then_some(open)
}

fn traits_of(action: &Action, judged: &Judged) -> Traits {
    let mut traits = Traits {
        is_command: is_command(action),
        is_announced: judged.is_waved_through
            || (judged.verdict.rulings.iter())
                .any(|ruling| ruling.finding.rule == RuleId::DestructiveShell.name()),
        was_asked: judged.verdict.decision == Decision::Ask,
        ..Traits::default()
    };
    let command = match action {
        Action::Shell { command } | Action::PowerShell { command } => command.as_str(),
        _ => {
            traits.is_opaque = traits.is_command;
            ""
        }
    };
    for effect in judged.effects {
        match &effect.kind {
            EffectKind::Run { program, arguments } if program == "git" => {
                add_git(&mut traits, arguments);
            }
            EffectKind::Run { program, arguments } => {
                traits.is_opaque |= !changes_only_what_it_names(program, arguments)
                    || is_run_by_path(program, command);
            }
            EffectKind::Git {
                effect: GitEffect::Abort,
                ..
            } => traits.is_announced = true,
            _ => {}
        }
    }
    traits
}

/// `./scripts/test` is not `test`.
fn is_run_by_path(program: &str, command: &str) -> bool {
    let mut words = command.split([' ', '\t', '\n', ';', '&', '|', '(', ')', '"', '\'']);
    words.any(|word| {
        let folder = word.strip_suffix(program).unwrap_or_default();
        folder.ends_with('/') && !matches!(folder, "/bin/" | "/usr/bin/")
    })
}

fn add_git(traits: &mut Traits, arguments: &[String]) {
    let mut words = arguments.iter().map(String::as_str);
    let subcommand = loop {
        match words.next() {
            Some("-C" | "-c" | "--git-dir" | "--work-tree") => drop(words.next()),
            Some(option) if option.starts_with('-') => {}
            word => break word.unwrap_or("help"),
        }
    };
    match (subcommand, words.clone().next()) {
        (
            "add" | "blame" | "branch" | "cat-file" | "check-ignore" | "config" | "describe"
            | "diff" | "diff-tree" | "fetch" | "for-each-ref" | "grep" | "help" | "log"
            | "ls-files" | "ls-remote" | "ls-tree" | "merge-base" | "reflog" | "remote"
            | "rev-list" | "rev-parse" | "shortlog" | "show" | "show-ref" | "status" | "tag",
            _,
        )
        | ("stash" | "worktree", Some("list" | "show")) => return,
        ("stash", Some("pop" | "apply" | "branch")) => {
            (traits.brings_files, traits.unsaves) = (true, true);
        }
        ("reset", _) => {
            traits.brings_files = true;
            traits.unsaves |= words.all(|word| word != "--hard");
        }
        ("am" | "cherry-pick" | "merge" | "pull" | "rebase" | "revert", _) => {
            traits.brings_files = true;
        }
        _ => {}
    }
    (traits.is_opaque, traits.uses_git) = (true, true);
}

/// Most calls start only these, and then need no look unless they name a file to change.
fn changes_only_what_it_names(program: &str, arguments: &[String]) -> bool {
    match program {
        "awk" => !arguments
            .iter()
            .any(|word| word.contains(['>', '|']) || word.contains("system")),
        ":" | "[" | "[[" | "basename" | "cat" | "cd" | "chmod" | "cmp" | "column" | "comm"
        | "cp" | "cut" | "date" | "df" | "diff" | "dirname" | "du" | "echo" | "egrep" | "exit"
        | "export" | "false" | "file" | "find" | "grep" | "head" | "id" | "jq" | "ls" | "lsof"
        | "mkdir" | "mv" | "nl" | "od" | "paste" | "pgrep" | "printenv" | "printf" | "ps"
        | "pwd" | "read" | "readlink" | "realpath" | "rg" | "rm" | "rmdir" | "sed" | "seq"
        | "set" | "sleep" | "sort" | "stat" | "tail" | "tee" | "test" | "tr" | "tree" | "true"
        | "type" | "uname" | "uniq" | "wc" | "which" | "whoami" | "xargs" => true,
        _ => false,
    }
}

/// Whether the command leaves a program running, going by an `&` that ends a word.
pub fn starts_background_job(action: &Action) -> bool {
    let Action::Shell { command } = action else {
        return false;
    };
    command.match_indices('&').any(|(at, _)| {
        let (before, after) = (&command[..at], &command[at + 1..]);
        !before.ends_with(['&', '|'])
            && after
                .chars()
                .next()
                .is_none_or(|next| next.is_whitespace() || next == ')')
    })
}
