//! The commands that are the user's to run.

use gateward_model::{EffectKind, Finding, RuleId};

use crate::rules::{Case, Report};

/// Programs that give a command a terminal, and take it as text.
const TERMINALS: &[&str] = &[
    "expect", "faketty", "screen", "script", "socat", "tmux", "unbuffer", "zellij",
];
/// Programs whose arguments are no command. Any other may be a wrapper that Gateward doesn't know.
const TALKERS: &[&str] = &[
    ":", "ag", "echo", "gh", "git", "grep", "ls", "man", "printf", "rg", "which",
];

const PACKAGE_MANAGERS: &[&str] = &[
    "brew", "bun", "cargo", "npm", "pip", "pip3", "pipx", "pnpm", "uv", "yarn",
];

pub fn check(case: &Case, report: &mut Report) {
    for effect in case.effects {
        let EffectKind::Run { program, arguments } = &effect.kind else {
            continue;
        };
        if !is_gateward(program)
            && !arguments
                .iter()
                .any(|argument| argument.contains("gateward"))
        {
            continue;
        }
        let mut words: Vec<&str> = [program]
            .into_iter()
            .chain(arguments)
            .map(String::as_str)
            .collect();
        if TERMINALS.contains(&program.as_str()) {
            words = words
                .iter()
                .flat_map(|word| word.split([' ', '\n', '"', '\'', ';', ':', ',']))
                .collect();
        }
        let finding = |does| {
            let reason = format!("It would {does}, which is for the user to decide.");
            Finding::new(
                RuleId::SelfProtection,
                &effect.quote,
                reason,
                "Ask the user to run it in their own terminal.",
            )
        };
        match subcommand(&words) {
            Some("approve") => report.deny(finding("approve a stopped call")),
            Some("trust") => report.ask(finding("let the project's settings loosen the rules")),
            Some("undo") if mends_a_loss(case, &words) => {}
            Some("undo") => report.ask(finding("overwrite files with a kept copy")),
            Some("rewind") => report.ask(finding("put the whole work tree back")),
            Some("uninstall") => report.ask(finding("remove Gateward")),
            _ => {}
        }
    }
}

/// The journal tells the agent of a loss so that it can mend it at once.
fn mends_a_loss(case: &Case, words: &[&str]) -> bool {
    let after = words.iter().skip_while(|word| **word != "undo").skip(1);
    let target = after.copied().find(|word| !word.starts_with('-'));
    gateward_journal::undo::mends_a_loss(case.project, &case.settings.store, target)
}

/// What Gateward is asked to do, unless it only prints.
fn subcommand<'a>(words: &[&'a str]) -> Option<&'a str> {
    let program = *words.first()?;
    let at = words.iter().position(|word| is_gateward(word))?;
    let is_removal = |word: &&str| match *word {
        "uninstall" => true,
        // `cargo remove` only edits a manifest.
        "remove" | "rm" | "un" => program != "cargo",
        _ => false,
    };
    if PACKAGE_MANAGERS.contains(&program) && words[..at].iter().any(is_removal) {
        return Some("uninstall");
    }
    let rest = &words[at + 1..];
    let only_prints = rest
        .iter()
        .any(|word| matches!(*word, "--help" | "-h" | "--list" | "--dry-run"));
    // A wrapper that the shell has seen through is followed by its own effect, so only the others count here.
    if only_prints || words[..at].iter().any(|word| TALKERS.contains(word)) {
        return None;
    }
    rest.iter()
        .copied()
        .find(|word| !word.is_empty() && !word.starts_with('-'))
}

/// By any path, and as a package runner names it: `gateward@latest`.
fn is_gateward(word: &str) -> bool {
    let name = word.rsplit(['/', '\\']).next().unwrap_or(word);
    matches!(
        name.split(['@', '=']).next(),
        Some("gateward" | "gateward.exe" | "gateward.cmd")
    )
}
