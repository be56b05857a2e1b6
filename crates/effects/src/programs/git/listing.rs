//! What git's reading commands print. The repository answers as it is before the call, so the files that earlier steps
//! bring into a listing are added here.

use std::collections::BTreeSet;

use gateward_model::{GitEffect, Layers, ResetMode};

use super::{Git, ignore_rules};
use crate::arguments::{Arguments, Syntax};
use crate::paths::to_text;
use crate::shell::Shell;

const OPTIONS: Syntax = Syntax::getopt("o|others i|ignored m|modified cached|staged name-only");

/// Which of the files that a step unstages a command would show.
enum Listed {
    Untracked,
    Changed,
}

/// Git is asked only if something turns out to depend on the text.
pub fn list(git: &mut Git, arguments: &Arguments) {
    if !git.shell.is_captured() || !git.shell.is_visible(&git.shell.scope.cwd) {
        return;
    }
    let (folder, words) = (
        git.shell.path("."),
        [&[arguments.program.to_owned()], arguments.words].concat(),
    );
    let is_short = |word: &String| {
        matches!(
            word.as_str(),
            "-s" | "--short" | "--porcelain" | "--porcelain=v1" | "-uall"
        )
    };
    if arguments.program == "status"
        && !arguments.words.is_empty()
        && arguments.words.iter().all(is_short)
        && !git.global.has_any("c git-dir work-tree")
    {
        git.shell.last_status = Some((git.shell.current_step(), folder.clone()));
    }
    let options = OPTIONS.parse(arguments.program, arguments.words);
    let end = if options.has("z") { '\0' } else { '\n' };
    let lists_untracked = options.program == "ls-files" && options.has("o") && !options.has("i");
    let (replacements, top) = match lists_untracked {
        true => (ignore_rules::replacements(git.shell), git.top()),
        false => (Vec::new(), None),
    };
    let follows_unstash = matches!(arguments.program, "ls-files" | "status" | "diff")
        && (git.shell.git_effects()).any(|effect| matches!(effect, GitEffect::Unstash { .. }));
    let output = git.shell.listing(move |shell| {
        if follows_unstash {
            return None;
        }
        let words: Vec<_> = words
            .iter()
            .map(|word| shell.known(word))
            .collect::<Option<_>>()?;
        let mut printed = shell.ask_git(&folder, &words)?;
        // A step that replaces the rules can fail, so the files count that either set of rules lets through.
        for replacement in &replacements {
            let Some(rules) = replacement.rules(shell, top.as_ref()?) else {
                continue;
            };
            let more = shell.ask_git(&folder, &with_rules(&words, &rules))?;
            let lines = printed
                .split_inclusive(end)
                .chain(more.split_inclusive(end));
            printed = BTreeSet::from_iter(lines).into_iter().collect();
        }
        Some(printed)
    });
    git.shell.print(&output);
    match options.program {
        _ if lists_untracked => {
            print_moved(git.shell, options.has("z"));
            print_unstaged(git, &options, Listed::Untracked);
        }
        "ls-files" if options.has("m") => print_unstaged(git, &options, Listed::Changed),
        "diff" if options.has("name-only") && !options.has("cached") => {
            print_unstaged(git, &options, Listed::Changed)
        }
        "status" => print_unstaged(git, &options, Listed::Untracked),
        _ => {}
    }
}

/// An `ls-files` command with the lines of `rules` in place of the standard ones.
fn with_rules(words: &[String], rules: &str) -> Vec<String> {
    let replaced = words.iter().flat_map(|word| match word.as_str() {
        "--exclude-standard" => Vec::from_iter(rules.lines().map(|it| format!("--exclude={it}"))),
        _ => vec![word.clone()],
    });
    replaced.collect()
}

/// The files that earlier steps moved to a new name.
fn print_moved(shell: &mut Shell, ends_in_zero: bool) {
    let (files, folder) = (&shell.files, &shell.scope.cwd);
    let moved = files
        .changes_below(folder)
        .filter(|(path, entry)| entry.holds().is_some() && files.kind_on_disk(path).is_absent());
    let names: Vec<_> = moved
        .filter_map(|(path, _)| Some(to_text(path.strip_prefix(folder).ok()?)))
        .collect();
    if !names.is_empty() {
        let expression = [
            "!",
            "-type",
            "d",
            if ends_in_zero { "-print0" } else { "-print" },
        ]
        .map(String::from);
        shell.run_child(&[&["find".into()], &names[..], &expression].concat());
    }
}

/// The files that an earlier step may have taken out of the index, or left changed against it.
fn print_unstaged(git: &mut Git, options: &Arguments, listed: Listed) {
    let Some(goes_past_head) = git.shell.git_effects().filter_map(unstages_past_head).max() else {
        return;
    };
    let letters = match listed {
        Listed::Untracked if goes_past_head => "AM",
        Listed::Untracked => "A",
        Listed::Changed => "MD",
    };
    let mark = if options.program == "status" {
        "?? "
    } else {
        ""
    };
    let (Some(top), folder) = (git.top(), git.shell.path(".")) else {
        return;
    };
    let base = if options.program == "ls-files" {
        folder.clone()
    } else {
        top.clone()
    };
    let end = if options.has("z") { "\0" } else { "\n" };
    let query = [
        "diff",
        "--name-only",
        "-z",
        &format!("--diff-filter={letters}"),
        "HEAD",
    ]
    .map(String::from);
    let query = [&query[..], &options.rest(0)].concat();
    let output = git.shell.listing(move |shell| {
        let changed = shell.ask_git(&folder, &query)?;
        let line = |name: &str| {
            Some(format!(
                "{mark}{}{end}",
                to_text(top.join(name).strip_prefix(&base).ok()?)
            ))
        };
        Some(changed.split_terminator('\0').filter_map(line).collect())
    });
    git.shell.print(&output);
}

/// For a step that unstages, whether it can also untrack files that HEAD has.
fn unstages_past_head(effect: &GitEffect) -> Option<bool> {
    match effect {
        GitEffect::Reset {
            target,
            mode: ResetMode::Mixed,
        } => Some(target != "HEAD"),
        GitEffect::Restore {
            into: Layers::Index,
            source,
            ..
        } => Some(source.as_ref().is_some_and(|it| it != "HEAD")),
        GitEffect::Untrack { cached: true, .. } => Some(true),
        _ => None,
    }
}
