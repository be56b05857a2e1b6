//! Programs that Gateward doesn't know. New wrappers appear all the time, so one whose arguments hold a whole command
//! counts as running it.

use super::{
    Program, copying, data, find, git, interpreters, processes, removing, rsync, runners, sed,
    shells, system, unnamed, wrappers, xargs,
};
use crate::paths::base_name;
use crate::scope::Status;
use crate::shell::Shell;

/// The programs that are looked for. The others only read, or are part of a shell.
const WORTH_FINDING: &[&[Program]] = &[
    git::PROGRAMS,
    removing::PROGRAMS,
    copying::PROGRAMS,
    rsync::PROGRAMS,
    find::PROGRAMS,
    xargs::PROGRAMS,
    sed::PROGRAMS,
    wrappers::PROGRAMS,
    shells::PROGRAMS,
    runners::PROGRAMS,
    interpreters::PROGRAMS,
    system::PROGRAMS,
    processes::PROGRAMS,
];

/// Programs whose arguments are prose, names of packages, or their own subcommands that sound like a command.
const TAKES_TEXT: &[&str] = &[
    "ack",
    "ag",
    "aider",
    "amp",
    "apk",
    "apropos",
    "apt",
    "apt-cache",
    "apt-get",
    "ast-grep",
    "banner",
    "bd",
    "brew",
    "cheat",
    "choco",
    "claude",
    "codex",
    "comby",
    "copilot",
    "cowsay",
    "cursor-agent",
    "dnf",
    "dpkg",
    "droid",
    "espeak",
    "explain",
    "fastmod",
    "figlet",
    "fzf",
    "gateward",
    "gem",
    "gemini",
    "go",
    "hash",
    "help",
    "history",
    "howdoi",
    "info",
    "jira",
    "jj",
    "llm",
    "logger",
    "ls",
    "man",
    "mods",
    "navi",
    "notify-send",
    "ollama",
    "opencode",
    "pacman",
    "pgrep",
    "pip",
    "pip3",
    "qwen",
    "say",
    "scoop",
    "sd",
    "semgrep",
    "sg",
    "sgpt",
    "shellcheck",
    "snap",
    "terminal-notifier",
    "tldr",
    "toilet",
    "ugrep",
    "wall",
    "whatis",
    "whereis",
    "winget",
    "yum",
    "zenity",
    "zypper",
];

/// What follows one of these words is a name or a text, whatever the program.
const BEFORE_TEXT: &[&str] = &[
    "add",
    "ask",
    "check",
    "comment",
    "create",
    "describe",
    "explain",
    "help",
    "info",
    "install",
    "log",
    "new",
    "note",
    "query",
    "remove",
    "say",
    "search",
    "send",
    "show",
    "uninstall",
    "update",
    "upgrade",
];

/// Options whose value is text.
const TEXT_OPTIONS: &[&str] = &[
    "b",
    "body",
    "comment",
    "d",
    "data",
    "description",
    "filter",
    "g",
    "grep",
    "input",
    "k",
    "label",
    "m",
    "message",
    "msg",
    "name",
    "p",
    "pattern",
    "print",
    "prompt",
    "q",
    "query",
    "reason",
    "subject",
    "summary",
    "t",
    "text",
    "title",
];

/// Known programs whose names are everyday subcommands and operands of others.
const EVERYDAY_WORDS: &[&str] = &[
    ".", "ace", "at", "atlas", "batch", "command", "console", "env", "eval", "exec", "find",
    "halt", "init", "install", "kill", "ln", "make", "migrate", "mkdir", "payload", "reboot",
    "script", "security", "shutdown", "source", "task", "time", "touch", "watch",
];

/// A wrapper has few arguments of its own.
const MAX_OWN_WORDS: usize = 16;

/// Simulates the command that `words` hold, if they hold one.
pub fn simulate(shell: &mut Shell, name: &str, words: &[String]) -> Status {
    if TAKES_TEXT.contains(&name) {
        return Status::Either;
    }
    if shell.has_holes(name) {
        unnamed::simulate(shell, name, words);
    }
    for (at, word) in words.iter().enumerate().take(MAX_OWN_WORDS) {
        let before = at.checked_sub(1).map_or("", |before| &words[before]);
        if word.is_empty() || is_text_option(before) {
            continue;
        }
        if BEFORE_TEXT.contains(&word.as_str()) && !words[at..].iter().any(|word| word == "--") {
            break;
        }
        if starts_command(shell, &words[at..], before == "--") {
            perhaps(shell, |shell| shell.run_child(&words[at..]));
            break;
        }
        if let Some(line) = command_line(word) {
            perhaps(shell, |shell| shell.run_line(line));
        }
    }
    Status::Either
}

/// What the command destroys counts, and what it saves doesn't.
pub(super) fn perhaps(shell: &mut Shell, run: impl Fn(&mut Shell) -> Status) {
    shell.subshell(|shell| {
        shell.scope.status = Status::Either;
        shell.branch(|shell, runs| {
            if runs {
                run(shell);
            }
        });
    });
}

fn starts_command(shell: &Shell, words: &[String], is_set_apart: bool) -> bool {
    let [first, rest @ ..] = words else {
        return false;
    };
    let name = base_name(first);
    let is_path_of_program = name == first || first.contains("bin/");
    if rest.is_empty() || !is_path_of_program || !is_worth_finding(name) {
        return false;
    }
    let has_option = rest.iter().any(|word| word.starts_with('-'));
    match name {
        _ if is_set_apart => true,
        "find" => has_option,
        // As a subcommand it mostly takes an id, which may be one that can't be worked out.
        "rm" | "mv" | "cp" | "unlink" => {
            has_option || !rest.iter().any(|word| shell.has_holes(word))
        }
        _ => !EVERYDAY_WORDS.contains(&name),
    }
}

/// The command line that one argument is, as in `concurrently "rm -rf out" …` or `--exec="git clean -fd"`.
fn command_line(word: &str) -> Option<&str> {
    let line = match word.split_once('=') {
        Some((option, _)) if is_text_option(option) => return None,
        Some((option, value)) if option.starts_with('-') => value,
        _ => word,
    };
    let (first, _) = line.trim_start().split_once(' ')?;
    let is_command =
        is_worth_finding(first) && (first == "find" || !EVERYDAY_WORDS.contains(&first));
    (is_command || first == "cd").then_some(line)
}

fn is_text_option(word: &str) -> bool {
    word.starts_with('-') && TEXT_OPTIONS.contains(&word.trim_start_matches('-'))
}

pub(super) fn is_worth_finding(name: &str) -> bool {
    let mut programs = WORTH_FINDING.iter().chain(data::TABLES).copied().flatten();
    programs.any(|program| program.names.contains(&name))
}
