//! Searches in files, and which secrets they would turn up.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use gateward_model::{EffectKind, SecretsFile};

use super::Program;
use super::filters::joined;
use crate::FileKind;
use crate::arguments::{Arguments, Syntax};
use crate::budget::Unlisted;
use crate::expand::pattern;
use crate::holes::Origin;
use crate::paths::name_text;
use crate::paths::to_text;
use crate::regex::{self, Dialect};
use crate::scope::Status;
use crate::shell::Shell;

const GREP: Syntax = Syntax::getopt(
    "e|regexp= f|file= m|max-count= A|after-context= B|before-context= C|context= d|directories= include= exclude= \
     exclude-dir= color=? r|R|recursive i|ignore-case v|invert-match l|files-with-matches L|files-without-match c|count \
     q|quiet|silent o|only-matching F|fixed-strings E|extended-regexp P|perl-regexp w|word-regexp x|line-regexp Z|null",
);
const RIPGREP: Syntax = Syntax::getopt(
    "e|regexp= f|file= m|max-count= A|after-context= B|before-context= C|context= g|glob|iglob|include= t|type= T|type-not= \
     d|max-depth= M|max-columns= j|threads= r|replace= color= sort= i|ignore-case v|invert-match l|files-with-matches \
     c|count q|quiet o|only-matching F|fixed-strings w|word-regexp x|line-regexp .|hidden u|unrestricted no-ignore files \
     0|Z|null",
);

pub const PROGRAMS: &[Program] = &[
    Program {
        names: &["grep", "egrep", "fgrep", "ggrep", "zgrep"],
        syntax: GREP,
        run: grep,
    },
    Program {
        names: &["rg", "ag", "ack"],
        syntax: RIPGREP,
        run: grep,
    },
];

/// Secrets files sit near the top of a tree. Looking further would cost every recursive search a walk.
const FOLDERS_SEARCHED_FOR_SECRETS: usize = 24;
const NEVER_HOLD_SECRETS: &[&str] = &[
    ".git",
    "node_modules",
    "target",
    "dist",
    "build",
    "vendor",
    ".venv",
    "__pycache__",
];

/// What a search looks for, and in which files.
#[derive(Debug, Clone, Default)]
pub struct Query {
    pub patterns: Vec<String>,
    pub dialect: Dialect,
    pub ignore_case: bool,
    pub invert: bool,
    pub only_matching: bool,
    pub with_context: bool,
    /// File name patterns. One that starts with `!` excludes.
    pub globs: Vec<String>,
    pub skips_hidden: bool,
    pub skips_ignored: bool,
}

fn grep(shell: &mut Shell, arguments: &Arguments) -> Status {
    let is_ripgrep = !arguments.program.ends_with("grep");
    let has_pattern_operand = !arguments.has_any("e f files");
    let (pattern, mut files) = arguments
        .operands
        .split_at(usize::from(has_pattern_operand).min(arguments.operands.len()));
    let is_recursive = if is_ripgrep {
        !files.is_empty() || shell.streams.stdin.is_none()
    } else {
        arguments.has("r")
    };
    if files.is_empty() && is_recursive {
        files = &["."];
    }
    let query = query(arguments, pattern, is_ripgrep);
    let paths: Vec<PathBuf> = files
        .iter()
        .filter(|file| **file != "-")
        .map(|file| shell.path(file))
        .collect();
    if !paths.is_empty() {
        shell.emit(EffectKind::Search {
            paths: paths.clone(),
        });
    }
    if arguments.has("l") && !arguments.has("v") && shell.is_captured() {
        return list_matching_files(
            shell,
            query,
            files,
            if arguments.has("Z") { '\0' } else { '\n' },
        );
    }
    if arguments.has_any("l L c q files") {
        shell.print_unknown(&[]);
        return Status::Either;
    }
    let mut input = if paths.len() < files.len() || files.is_empty() {
        shell.stdin()
    } else {
        String::new()
    };
    for path in &paths {
        let skips_folder = !is_recursive || arguments.has("t");
        input += &if skips_folder {
            shell.read(path)
        } else {
            shell.searched_text(path, &query)
        };
    }
    let is_plain = paths.len() <= 1 && !is_recursive && !arguments.has("n");
    let matches = shell.filtered(input, move |shell, text| query.select(shell, text));
    // With file names or numbers in front, the lines are known well enough to tell a leak, but not to be used.
    let prefix = if is_plain {
        String::new()
    } else {
        shell.output_hole(Origin::Unknown, "", None)
    };
    shell.print(&(prefix + &matches));
    Status::Either
}

pub fn query(arguments: &Arguments, pattern: &[&str], is_ripgrep: bool) -> Query {
    let mut dialect = match arguments.program {
        _ if arguments.has("F") => Dialect::Fixed,
        "fgrep" => Dialect::Fixed,
        "grep" | "ggrep" | "zgrep" if !arguments.has_any("E P") => Dialect::Basic,
        _ => Dialect::Extended,
    };
    let mut patterns: Vec<String> = pattern
        .iter()
        .copied()
        .chain(arguments.values("e"))
        .map(String::from)
        .collect();
    if arguments.has_any("x w") {
        let (start, end) = if arguments.has("x") {
            ("^", "$")
        } else {
            (r"\b", r"\b")
        };
        patterns = patterns
            .iter()
            .map(|pattern| format!("{start}(?:{}){end}", regex::translate(pattern, dialect)))
            .collect();
        dialect = Dialect::Extended;
    }
    let excluded = arguments.values("exclude").map(|glob| format!("!{glob}"));
    Query {
        patterns,
        dialect,
        ignore_case: arguments.has_any("i S"),
        invert: arguments.has("v"),
        only_matching: arguments.has("o"),
        with_context: arguments.has_any("A B C"),
        globs: arguments
            .values("include")
            .map(String::from)
            .chain(excluded)
            .collect(),
        skips_hidden: is_ripgrep && !arguments.has("hidden") && arguments.count("u") < 2,
        skips_ignored: is_ripgrep && !arguments.has_any("u no-ignore no-ignore-vcs"),
    }
}

fn list_matching_files(
    shell: &mut Shell,
    query: Query,
    files: &[&str],
    terminator: char,
) -> Status {
    let roots: Vec<(String, PathBuf)> = files
        .iter()
        .map(|file| (file.to_string(), shell.path(file)))
        .collect();
    let output = shell.listing(move |shell| {
        let (mut pending, mut names) = (roots.clone(), String::new());
        while let Some((name, path)) = pending.pop() {
            if shell.files.is_folder(&path) {
                let inside = match shell.walk_folder(&path) {
                    // grep can't get in there either.
                    Err(Unlisted::Unreadable) if !shell.may_read_more => continue,
                    inside => inside.ok()?.into_keys().map(|name| name_text(&name)),
                };
                let wanted = inside.filter(|child| !query.skips_hidden || !child.starts_with('.'));
                let wanted = wanted.filter(|child| {
                    !query.skips_ignored || !NEVER_HOLD_SECRETS.contains(&child.as_str())
                });
                pending.extend(wanted.map(|child| {
                    (
                        format!("{}/{child}", name.trim_end_matches('/')),
                        path.join(child),
                    )
                }));
            } else if query.takes(&path) && shell.files.kind(&path) == Some(FileKind::File) {
                let text = shell.peek(&path)?;
                if !query.select(shell, &text)?.is_empty() {
                    names.extend([name, terminator.into()]);
                }
            }
        }
        Some(names)
    });
    shell.print(&output);
    Status::Either
}

impl Query {
    fn takes(&self, file: &Path) -> bool {
        let name = to_text(file.file_name().unwrap_or_default());
        let fits = |glob: &str| {
            fast_glob::glob_match(glob.trim_start_matches("**/"), &name)
                || pattern::matches(glob, &name)
        };
        let (excluded, included): (Vec<&String>, Vec<&String>) =
            self.globs.iter().partition(|glob| glob.starts_with('!'));
        !excluded.iter().any(|glob| fits(&glob[1..]))
            && (included.is_empty() || included.iter().any(|glob| fits(glob)))
    }

    /// The lines that the search prints. They are matched with their secrets filled in, and come back without.
    pub fn select(&self, shell: &mut Shell, text: &str) -> Option<String> {
        let patterns = self
            .patterns
            .iter()
            .map(|pattern| regex::compile(&shell.known(pattern)?, self.dialect, self.ignore_case));
        let patterns: Vec<_> = patterns
            .collect::<Option<_>>()
            .filter(|all: &Vec<_>| !all.is_empty())?;
        let mut selected = Vec::new();
        for line in text.lines() {
            let real = shell.reveal(line);
            let Some(found) = patterns.iter().find_map(|pattern| pattern.find(&real)) else {
                selected.extend(self.invert.then(|| line.to_owned()));
                continue;
            };
            if self.with_context {
                return Some(text.into());
            }
            let is_public = line.get(found.range()) == Some(found.as_str());
            selected.extend((!self.invert).then(|| {
                if self.only_matching && is_public {
                    found.as_str()
                } else {
                    line
                }
                .to_owned()
            }));
        }
        Some(joined(selected))
    }
}

impl Shell<'_> {
    /// A file's content, or for a folder that of the secrets files in it that the search would open.
    pub fn searched_text(&mut self, path: &Path, query: &Query) -> String {
        if !self.files.is_folder(path) {
            return self.read(path);
        }
        let mut text = String::new();
        for file in self.secrets_below(path, !query.skips_hidden && !query.skips_ignored) {
            // In ripgrep a glob that names a file outranks its being hidden or ignored.
            let is_named = query.globs.iter().any(|glob| !glob.starts_with('!'));
            let is_hidden = query.skips_hidden
                && to_text(file.file_name().unwrap_or_default()).starts_with('.');
            if !query.takes(&file) || (is_hidden && !is_named) {
                continue;
            }
            let content = self.read(&file);
            let lines = self.unfold(&content);
            let has_match = query.select(self, &lines) != Some(String::new());
            let mut is_ignored = || {
                let named = self.ask_git(path, &["check-ignore".into(), to_text(&file)]);
                named.is_some_and(|named| !named.is_empty())
            };
            if has_match && !(query.skips_ignored && !is_named && is_ignored()) {
                text += &lines;
            }
        }
        text
    }

    /// The secrets files in a folder, and with `deeper` in the first few folders below it.
    pub fn secrets_below(&self, folder: &Path, deeper: bool) -> Vec<PathBuf> {
        let (mut pending, mut found) = (VecDeque::from([folder.to_owned()]), Vec::new());
        for _ in 0..if deeper {
            FOLDERS_SEARCHED_FOR_SECRETS
        } else {
            1
        } {
            let Some(folder) = pending.pop_front() else {
                break;
            };
            for (name, kind) in self.files.list(&folder) {
                let path = folder.join(&name);
                if kind == FileKind::File && SecretsFile::named(&path).is_some() {
                    found.push(path);
                } else if kind == FileKind::Folder
                    && !NEVER_HOLD_SECRETS.iter().any(|skipped| name == *skipped)
                {
                    pending.push_back(path);
                }
            }
        }
        found
    }
}
