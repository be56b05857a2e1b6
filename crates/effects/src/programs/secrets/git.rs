//! The git commands that print what tracked files hold or once held.

use std::path::Path;

use gateward_model::{EffectKind, GitEffect, Patch, PatchOf, Reach, SecretsFile};

use crate::arguments::{Arguments, Syntax};
use crate::holes::{Effort, Origin};
use crate::paths::normalized;
use crate::programs::grep::Query;
use crate::shell::Shell;

const GLOBAL: Syntax = Syntax::leading("C= c= git-dir= work-tree=");
const PATCH: Syntax = Syntax::gnu(
    "p|u|patch s|no-patch cached|staged n|max-count= S= G= L= U|unified=? output= since= until= author= grep=",
);
const GREP: Syntax = Syntax::gnu(
    "e= A= B= C= i|ignore-case v|invert-match o|only-matching E|extended-regexp P|perl-regexp l|files-with-matches|name-only \
     L|files-without-match c|count q|quiet",
);
/// With one of these and no `--patch`, a command prints no line of a file.
const SUMMARIES: &str =
    "stat numstat shortstat summary name-only name-status raw quiet check s output no-index";

pub fn print_secrets(shell: &mut Shell, words: &[String]) {
    let global = GLOBAL.parse("git", words);
    let Some((command, rest)) = words[words.len() - global.operands.len()..].split_first() else {
        return;
    };
    let print: fn(&mut Shell, &str, &[String]) = match command.as_str() {
        "show" | "diff" | "log" | "cat-file" | "blame" | "annotate" => print_files,
        "grep" => print_matches,
        "credential" if rest == ["fill"] => {
            |shell, _, _| super::print_secrets(shell, "git-credential-store", &["get".into()])
        }
        "remote" | "config" => print_addresses,
        _ => return,
    };
    let cwd = shell.scope.cwd.clone();
    global.values("C").for_each(|folder| shell.enter(folder));
    if shell.is_visible(&shell.scope.cwd) {
        print(shell, command, rest);
    }
    shell.scope.cwd = cwd;
}

impl Shell<'_> {
    /// A repository that the call makes holds nothing to lose, but its first commit can take in a secret.
    pub fn report_first_files(&mut self, top: &Path, folder: &Path, effect: &GitEffect) {
        if let GitEffect::Stage {
            paths,
            reach: reach @ (Reach::Untracked | Reach::Ignored),
        } = effect
        {
            let mut paths: Vec<_> = paths
                .iter()
                .map(|path| normalized(&folder.join(path)))
                .collect();
            if paths.is_empty() {
                paths.push(top.into());
            }
            let (top, force) = (top.into(), *reach == Reach::Ignored);
            self.emit(EffectKind::StageInNewRepository { top, paths, force });
        }
    }

    /// The message that `git commit` is given, with the secrets in it. A part that isn't known is called by its source.
    pub fn commit_message(&mut self, arguments: &Arguments) -> Option<String> {
        let mut parts: Vec<String> = arguments.values("m").map(String::from).collect();
        parts.extend(arguments.value("F").map(|file| self.read_argument(file)));
        parts.extend(arguments.values("trailer").map(String::from));
        let message = self.with_effort(Effort::NoListings, |shell| {
            shell.reveal(&parts.join("\n\n"))
        });
        let is_given = arguments.has_any("m F") && self.only_hole(message.trim()).is_none();
        is_given.then(|| self.display(&message))
    }
}

fn print_files(shell: &mut Shell, command: &str, words: &[String]) {
    let arguments = PATCH.parse(command, words);
    let (folder, mut operands) = (shell.path("."), Vec::new());
    for operand in &arguments.operands {
        let operand = shell.display(operand);
        match operand.split_once(':') {
            Some((_, name)) if matches!(command, "show" | "cat-file") => {
                print_version(shell, &folder, &operand, name)
            }
            _ => operands.push(operand),
        }
    }
    let is_summary = arguments.has_any(SUMMARIES) && !arguments.has("p");
    let of = match command {
        "blame" | "annotate" => {
            let text = operands.last().map(|file| shell.read_argument(file));
            return shell.print(&text.unwrap_or_default());
        }
        "diff" if !is_summary && arguments.has("cached") => PatchOf::Index,
        "diff" if !is_summary => PatchOf::Work,
        "show" if !is_summary && operands.len() == arguments.operands.len() => PatchOf::Commit,
        "log" if arguments.has("p") => PatchOf::Log {
            commits: commit_limit(&arguments),
        },
        _ => return,
    };
    let patch = shell.output_hole(
        Origin::Patch(Patch {
            folder,
            of,
            operands,
        }),
        "",
        None,
    );
    shell.print(&patch);
}

/// `-n 3` or `-3`
fn commit_limit(arguments: &Arguments) -> Option<usize> {
    let short = arguments
        .words
        .iter()
        .filter_map(|word| word.strip_prefix('-'));
    arguments
        .values("n")
        .chain(short)
        .find_map(|count| count.parse().ok())
}

/// `REVISION:NAME`
fn print_version(shell: &mut Shell, folder: &Path, operand: &str, name: &str) {
    let path = shell.path(name);
    if SecretsFile::named(&path).is_some()
        && let Some(text) = shell.ask_git(folder, &["show".into(), operand.into()])
    {
        let text = shell.with_secrets_as_holes(&path, text);
        print_beside(shell, text);
    }
}

fn print_matches(shell: &mut Shell, command: &str, words: &[String]) {
    let arguments = GREP.parse(command, words);
    if arguments.has_any("l L c q") {
        return;
    }
    let (pattern, places) = arguments
        .operands
        .split_at(usize::from(!arguments.has("e")).min(arguments.operands.len()));
    let query = Query {
        skips_ignored: !arguments.has("no-index"),
        ..crate::programs::grep::query(&arguments, pattern, false)
    };
    let mut input = String::new();
    for place in if places.is_empty() { &["."] } else { places } {
        let path = shell.path(place);
        if shell.files.is_folder(&path) || SecretsFile::named(&path).is_some() {
            input += &shell.searched_text(&path, &query);
        }
    }
    if shell.has_holes(&input) {
        let matches = shell.filtered(input, move |shell, text| query.select(shell, text));
        shell.print(&matches);
    }
}

/// A remote's address may hold a token.
fn print_addresses(shell: &mut Shell, _: &str, words: &[String]) {
    let shows = |word: &String| {
        matches!(
            word.as_str(),
            "-v" | "--verbose" | "get-url" | "-l" | "--list" | "list"
        ) || word.ends_with(".url")
    };
    let file = shell.path(".git/config");
    if words.last().is_some_and(shows)
        || words.first().is_some_and(shows) && words.len() == 2 && words[0] == "get-url"
    {
        let text = shell.files.text_on_disk(&file).unwrap_or_default();
        let text = shell.with_secrets_as_holes(&file, text);
        print_beside(shell, text);
    }
}

/// Git's own entry accounts for the output as text. This adds the secrets in it, if there are any.
fn print_beside(shell: &mut Shell, text: String) {
    if shell.has_holes(&text) {
        shell.print(&text);
    }
}
