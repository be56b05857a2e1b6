//! What kind of thing a call does, for the rules that pause the lead's own work.

use std::collections::{HashMap, HashSet};

use crate::team_files::words;
use gateward_ledger::commands::runs_tests;
use gateward_model::text::listed;
use gateward_model::{Action, Effect, EffectKind};

use super::caller::own_tool;
use crate::PendingCall;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Activity {
    /// Reading, searching, planning, or talking to the user or to a subagent.
    Looking,
    Spawning,
    OneTestRun,
    Working,
}

/// Programs that only look, unless their effects say otherwise, and wrappers, whose command is judged on its own.
const LOOKERS: &str = ": [ [[ ack ag awk base64 basename bash bat cat cd cmp column command cut date df diff dirname du echo \
    egrep env exit export false fd fgrep file find gateward grep head id jq less ls more nice nl popd printenv printf ps \
    pushd pwd readlink realpath rg sed set sh sleep sort stat tail tee test time timeout tr tree true type uname uniq \
    wait wc which whoami xargs zsh";
const GIT_LOOKERS: &str = "blame cat-file check-ignore describe diff diff-tree for-each-ref grep log ls-files ls-remote \
    ls-tree merge-base reflog rev-list rev-parse shortlog show show-ref status";
/// The subcommands with which other programs only look, as in `gh pr view` and `docker ps`.
const LOOKING_VERBS: &str =
    "checks describe diff help info inspect list logs ls ps search show status version view";
const GH_SENDING_FLAGS: &str = "-X -f -F --method --field --raw-field --input";
const MCP_LOOKERS: &str = "describe fetch find get list look read search show status view govern";
const PACKAGE_MANAGERS: &str =
    "bun bundle cargo deno dotnet go mix npm pip pip3 pnpm poetry uv yarn";
const MAKERS: &str = "ln mkdir patch touch";
const PACKAGE_VERBS: &str = "add get i install remove uninstall update upgrade";

pub fn of(case: &PendingCall) -> Activity {
    match &case.call.action {
        Action::Spawn { .. } => Activity::Spawning,
        Action::Read { .. } | Action::Search(_) | Action::Todos { .. } | Action::Other => {
            Activity::Looking
        }
        Action::Mcp { tool, .. }
            if own_tool(tool).is_some() || words(tool).any(|word| listed(MCP_LOOKERS, &word)) =>
        {
            Activity::Looking
        }
        Action::Shell { .. } | Action::PowerShell { .. } => of_command(case.effects),
        _ => Activity::Working,
    }
}

/// A build, a test run or an unknown program isn't counted as a change.
pub fn changes_something(case: &PendingCall) -> bool {
    let changes = |effect: &Effect| match &effect.kind {
        EffectKind::Run { program, arguments } if program == "git" => !git_only_looks(arguments),
        EffectKind::Run { program, arguments } => {
            listed(MAKERS, program)
                || listed(PACKAGE_MANAGERS, program)
                    && arguments
                        .first()
                        .is_some_and(|verb| listed(PACKAGE_VERBS, verb))
        }
        _ => is_change(effect),
    };
    case.effects.iter().any(changes)
        || matches!(case.call.action, Action::Mcp { .. }) && of(case) == Activity::Working
}

fn is_change(effect: &Effect) -> bool {
    use EffectKind::{Assign, Run, Search, Show, Unexamined};
    !matches!(
        effect.kind,
        Assign { .. } | Run { .. } | Show { .. } | Search { .. } | Unexamined { .. }
    )
}

fn of_command(effects: &[Effect]) -> Activity {
    // What a wrapper or a project's script goes on to do belongs to the step that was typed.
    let mut typed = HashMap::new();
    let mut tests = HashSet::new();
    let mut works = HashSet::new();
    for effect in effects {
        let outermost = effect.caller.and_then(|caller| typed.get(&caller).copied());
        let step = outermost.unwrap_or(effect.step);
        typed.insert(effect.step, step);
        match &effect.kind {
            EffectKind::Run { program, arguments } if runs_tests(program, arguments) => {
                _ = tests.insert(step)
            }
            EffectKind::Run { program, arguments } if is_looker(program, arguments) => {}
            EffectKind::Run { .. } => _ = works.insert(step),
            _ if is_change(effect) => _ = works.insert(step),
            _ => {}
        }
    }
    match tests.len() {
        0 if works.is_empty() => Activity::Looking,
        1 if works.is_subset(&tests) => Activity::OneTestRun,
        _ => Activity::Working,
    }
}

fn is_looker(program: &str, arguments: &[String]) -> bool {
    match program {
        "git" => git_only_looks(arguments),
        "gh" if arguments.first().is_some_and(|word| word == "api") => {
            !arguments.iter().any(|flag| {
                GH_SENDING_FLAGS
                    .split(' ')
                    .any(|sending| flag.starts_with(sending))
            })
        }
        _ if listed(MAKERS, program) => false,
        _ => {
            let verbs = arguments
                .iter()
                .filter(|word| !word.starts_with('-'))
                .take(if program == "gh" { 2 } else { 1 });
            let asks_for_help = arguments
                .iter()
                .any(|flag| listed("--help --version", flag));
            listed(LOOKERS, program)
                || asks_for_help
                || verbs.last().is_some_and(|verb| listed(LOOKING_VERBS, verb))
        }
    }
}

fn git_only_looks(arguments: &[String]) -> bool {
    let mut rest = arguments.iter().map(String::as_str);
    while let Some(word) = rest.next() {
        match word {
            "-C" | "-c" => drop(rest.next()),
            "branch" | "remote" | "tag" => {
                let mut before_patterns =
                    rest.take_while(|flag| !listed("-l --list --contains --merged", flag));
                return before_patterns.all(|flag| flag.starts_with('-'));
            }
            "stash" | "worktree" => return matches!(rest.next(), Some("list" | "show")),
            _ if word.starts_with('-') => {}
            _ => return listed(GIT_LOOKERS, word),
        }
    }
    true
}
