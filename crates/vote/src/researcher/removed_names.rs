//! Names that the change removes while code still uses them.

use std::collections::{BTreeSet, HashMap, HashSet};

use gateward_model::Finding;
use gateward_model::text::counted;
use gateward_observe::{cores, read_text};

use crate::ballot::{Objection, Severity};
use crate::change::{Change, FileChange, Tree};
use crate::error::Result;
use crate::git::{Blob, Git};
use crate::source_text::{
    Family, defined_name, folder, indentation, is_distinctive, is_fixture, is_name_letter,
    leading_name, module_name, words,
};

/// The most names that are looked for, and the most other files that are read for them.
const MAX_NAMES: usize = 200;
const MAX_FILES: usize = 500;
const MAX_PLAIN_PASSES: usize = 8;
/// A longer line is minified, and its names are its own.
const MAX_LINE_BYTES: usize = 2000;

struct Removed<'a> {
    name: &'a str,
    file: &'a FileChange,
    family: Family,
    line: u32,
    definition: &'a str,
    /// A method, which is only reached through a value.
    member: bool,
}

/// One place where a removed name stands in code.
struct Mention {
    path: String,
    line: usize,
    role: Role,
}

#[derive(PartialEq)]
enum Role {
    /// Gives the name a meaning of its own there.
    Binds,
    /// Imports it, by this statement.
    Imports(String),
    /// Uses it, after this qualifier if there is one.
    Uses(Option<String>),
}

pub(super) fn check(git: Git, change: &Change, tree: &Tree) -> Result<Vec<Objection>> {
    let removed: Vec<_> = change
        .texts()
        .flat_map(removed_from)
        .take(MAX_NAMES)
        .collect();
    if removed.is_empty() {
        return Ok(Vec::new());
    }
    let mut mentions: HashMap<_, _> = removed.iter().map(|gone| (gone.name, Vec::new())).collect();
    let others = other_files(git, change, tree, &removed)?;
    let changed = change.texts().map(|file| (&file.path, &file.after));
    for (path, text) in changed.chain(others.iter().map(|(path, text)| (path, text))) {
        note_mentions(path, text, &mut mentions);
    }
    Ok(removed
        .iter()
        .filter_map(|gone| gone.still_used(mentions.get(gone.name)?))
        .collect())
}

fn removed_from(file: &FileChange) -> Vec<Removed<'_>> {
    if file.partial || is_fixture(&file.path) {
        return Vec::new();
    }
    let Some(family) = Family::of(&file.path) else {
        return Vec::new();
    };
    let definitions: Vec<_> = file
        .removed()
        .filter_map(|(line, text)| Some((line, text, defined_name(text)?)))
        .collect();
    if definitions.is_empty() {
        return Vec::new();
    }
    let (bare, mut known) = (
        family.bare_code(&file.before),
        file.after
            .lines()
            .filter_map(defined_name)
            .collect::<HashSet<_>>(),
    );
    // A function may have become a method.
    known.extend(
        file.outlines()[1]
            .changed()
            .filter_map(|it| it.function_name()),
    );
    let code: Vec<_> = bare.lines().collect();
    let gone = definitions.into_iter().filter(|&(line, _, name)| {
        let is_code = code
            .get(line as usize - 1)
            .is_some_and(|code| defined_name(code).is_some());
        let is_run_by_a_tool = ["test", "Test", "__"]
            .iter()
            .any(|start| name.starts_with(start))
            || name == "init";
        is_code && name.len() > 2 && !is_run_by_a_tool && known.insert(name)
    });
    let member = |definition: &str| indentation(definition) > 0 || definition.starts_with("func (");
    gone.map(|(line, definition, name)| Removed {
        name,
        file,
        family,
        line,
        definition,
        member: member(definition),
    })
    .collect()
}

/// The unchanged files that hold one of the names, each with its text.
fn other_files(
    git: Git,
    change: &Change,
    tree: &Tree,
    removed: &[Removed],
) -> Result<Vec<(String, String)>> {
    let (option, prefix) = match tree {
        Tree::Worktree => (None, String::new()),
        Tree::Index => (Some("--cached"), ":".to_owned()),
        Tree::Commit(id) => (Some(id.as_str()), format!("{id}:")),
    };
    // The other reviewers keep cores busy too, and git's threads cost time when they must wait.
    let threads = format!("--threads={}", cores().div_ceil(2));
    let mut arguments = vec![
        "grep",
        "-lzIEw",
        &threads,
        "--no-textconv",
        "--no-color",
        "--no-recurse-submodules",
    ];
    // Git makes a pass for each pattern, and a pass for alternatives costs as much as several for plain names.
    let names: Vec<_> = removed.iter().map(|gone| gone.name).collect();
    let together = if names.len() > MAX_PLAIN_PASSES {
        names.len()
    } else {
        1
    };
    let patterns: Vec<_> = names
        .chunks(together)
        .map(|names| names.join("|"))
        .collect();
    arguments.extend(
        patterns
            .iter()
            .flat_map(|pattern| ["-e", pattern])
            .chain(option)
            .chain(["--"]),
    );
    let globs: BTreeSet<_> = removed.iter().flat_map(Removed::reach).collect();
    arguments.extend(globs.iter().map(String::as_str));
    // With no match, git exits with 1.
    let listed = git.text(&arguments).unwrap_or_default();
    let renamed: HashSet<_> = change
        .files
        .iter()
        .map(|file| file.old_path.as_str())
        .collect();
    let paths = listed
        .split('\0')
        .map(|path| path.strip_prefix(&prefix).unwrap_or(path));
    let unchanged = |path: &&str| {
        !path.is_empty()
            && !path.contains('\n')
            && !renamed.contains(path)
            && change.file(path).is_none()
    };
    let paths: Vec<_> = paths.filter(unchanged).take(MAX_FILES).collect();
    if *tree == Tree::Worktree {
        return Ok(paths
            .iter()
            .filter_map(|&path| Some((path.to_owned(), read_text(&git.root.join(path))?)))
            .collect());
    }
    let blobs = git.blobs(
        &paths
            .iter()
            .map(|path| format!("{prefix}{path}"))
            .collect::<Vec<_>>(),
    )?;
    let texts = paths
        .iter()
        .zip(blobs)
        .filter_map(|(&path, blob)| match blob {
            Blob::Bytes(bytes) => Some((
                path.to_owned(),
                String::from_utf8_lossy(&bytes).into_owned(),
            )),
            _ => None,
        });
    Ok(texts.collect())
}

fn note_mentions(path: &str, text: &str, mentions: &mut HashMap<&str, Vec<Mention>>) {
    let present: Vec<_> = mentions
        .keys()
        .copied()
        .filter(|name| text.contains(name))
        .collect();
    if is_fixture(path) || present.is_empty() {
        return;
    }
    let Some(family) = Family::of(path) else {
        return;
    };
    let bare = family.bare_code(text);
    let (code, raw): (Vec<_>, Vec<_>) = (bare.lines().collect(), text.lines().collect());
    let mut import = 0..0;
    for (index, line) in code.iter().enumerate() {
        if index >= import.end && opens_import(line) {
            let closes = |line: &&str| line.contains([')', '}']);
            let is_open = line.contains(['(', '{']) && !closes(line);
            import = index
                ..index
                    + 1
                    + if is_open {
                        code[index..].iter().take(200).position(closes).unwrap_or(0)
                    } else {
                        0
                    };
        }
        if line.len() > MAX_LINE_BYTES || !present.iter().any(|name| line.contains(name)) {
            continue;
        }
        for word in words(line) {
            let Some(places) = mentions.get_mut(word) else {
                continue;
            };
            let (left, right) = line.split_at(word.as_ptr().addr() - line.as_ptr().addr());
            let role = match raw.get(import.clone()) {
                Some(_) if import.contains(&index) && left.ends_with(" as ") => Role::Binds,
                Some(statement) if import.contains(&index) => Role::Imports(statement.join(" ")),
                _ => role_of(word, left, &right[word.len()..], line, family),
            };
            places.push(Mention {
                path: path.to_owned(),
                line: index + 1,
                role,
            });
        }
    }
}

fn opens_import(line: &str) -> bool {
    let starts = [
        "import ",
        "from ",
        "use ",
        "pub use ",
        "export {",
        "export type {",
    ];
    starts
        .iter()
        .any(|start| line.trim_start().starts_with(start))
        || line.contains("= require(")
}

fn role_of(name: &str, left: &str, right: &str, line: &str, family: Family) -> Role {
    let left = left.strip_suffix("...").unwrap_or(left);
    let qualifier = left.strip_suffix('.').or(left.strip_suffix("::"));
    let next = right.trim_start();
    let is_assigned = next.starts_with('=') && !next.starts_with("==");
    // Parameters, fields, keys, loop variables and the entries of Go's `var (` blocks.
    let is_declared =
        (next.starts_with(':') && !next.starts_with("::") && !next.trim_end().eq(":"))
            || matches!(
                words(left).last(),
                Some("const" | "let" | "var" | "as" | "for")
            ) && left.ends_with(' ')
            || (family == Family::Go
                && left.trim().is_empty()
                && !next.starts_with(['.', '(', ',', '{']))
            || (family == Family::Go
                && right.starts_with(' ')
                && next.starts_with(|letter| is_name_letter(letter) || letter == '*'))
            || (family == Family::Go
                && next.contains(":=")
                && !left.contains(['(', '='])
                && next.starts_with(','))
            || (family == Family::Python
                && leading_name(line.trim_start()) == "def"
                && !left.ends_with(['=', ' ']));
    match qualifier {
        _ if defined_name(line) == Some(name) || is_assigned => Role::Binds,
        Some(path) => Role::Uses(Some(
            path.rsplit(|letter| !is_name_letter(letter))
                .next()
                .unwrap_or_default()
                .into(),
        )),
        None if is_declared => Role::Binds,
        None => Role::Uses(None),
    }
}

impl Removed<'_> {
    /// Pathspecs for the files that could use the name.
    fn reach(&self) -> Vec<String> {
        if self.family == Family::Go && !self.name.starts_with(char::is_uppercase) {
            return vec![format!(":(literal)./{}", folder(&self.file.path))];
        }
        self.family
            .extensions()
            .iter()
            .map(|extension| format!("*.{extension}"))
            .collect()
    }

    /// Whether a name in that file needs no import to mean this one.
    fn shares_scope(&self, path: &str) -> bool {
        path == self.file.path
            || (self.family == Family::Go && folder(path) == folder(&self.file.path))
    }

    fn is_imported_by(&self, statement: &str, importer: &str) -> bool {
        let module = module_name(&self.file.old_path);
        if self.family != Family::JavaScript {
            return words(statement).any(|word| word == module) && self.name != module;
        }
        let specifier = statement.split(['\'', '"']).nth(1).unwrap_or_default();
        let mut path: Vec<_> = folder(importer)
            .split('/')
            .filter(|name| !name.is_empty())
            .collect();
        for name in specifier
            .split('/')
            .filter(|name| !matches!(*name, "." | ""))
        {
            if name == ".." {
                path.truncate(path.len().saturating_sub(1))
            } else {
                path.push(name)
            }
        }
        let path = path.join("/");
        let leads_here = match specifier.starts_with('.') {
            true => {
                module_name(&path) == module
                    && [folder(&path), &path].contains(&folder(&self.file.old_path))
            }
            // An alias such as `@/util`. A bare name is a package.
            false => specifier.contains('/') && module_name(specifier) == module,
        };
        // Only what stands in braces is imported by name.
        leads_here && statement.contains('{')
    }

    fn still_used(&self, mentions: &[Mention]) -> Option<Objection> {
        let module = module_name(&self.file.old_path);
        let mentions: Vec<_> = mentions
            .iter()
            .filter(|mention| Family::of(&mention.path) == Some(self.family))
            .collect();
        let provides = |mention: &&Mention| !matches!(mention.role, Role::Uses(_));
        let in_module = |mention: &&Mention| {
            self.shares_scope(&mention.path) || module_name(&mention.path) == module
        };
        let takes_in_unnamed = ["import *", "export *", "::*", "def __getattr__"]
            .iter()
            .any(|all| self.file.after.contains(all));
        if mentions
            .iter()
            .any(|mention| provides(mention) && in_module(mention))
        {
            return None;
        }
        let defined_elsewhere = mentions.iter().any(|mention| mention.role == Role::Binds);
        let surely_means_it = |mention: &&Mention| match &mention.role {
            Role::Binds => false,
            Role::Uses(Some(value)) if self.member => {
                matches!(value.as_str(), "self" | "Self")
                    && self.shares_scope(&mention.path)
                    && !defined_elsewhere
                    && self.name.starts_with('_')
            }
            _ if self.member => false,
            Role::Imports(statement) => self.is_imported_by(statement, &mention.path),
            Role::Uses(Some(qualifier)) => {
                qualifier == module && (self.family == Family::Go || !defined_elsewhere)
            }
            Role::Uses(None) => {
                self.shares_scope(&mention.path)
                    && (is_distinctive(self.name) || !defined_elsewhere)
            }
        };
        let certain: Vec<_> = mentions.iter().copied().filter(surely_means_it).collect();
        let sure = !certain.is_empty() && !takes_in_unnamed;
        let uses = if certain.is_empty() && !defined_elsewhere && is_distinctive(self.name) {
            mentions
        } else {
            certain
        };
        let first = uses.first()?;
        let others = if uses.len() > 1 {
            format!(" and in {}", counted(uses.len() - 1, "other place"))
        } else {
            String::new()
        };
        let reason = format!(
            "The change removes `{}`, which is still used at {}:{}{others}.",
            self.name, first.path, first.line
        );
        let finding = Finding::new(
            "removed-name-used",
            self.definition.trim(),
            reason,
            "Update those uses, or keep the name.",
        );
        Some(Objection::on_removed_line(
            Severity::blocking_if(sure),
            finding.at(&self.file.path, self.line),
        ))
    }
}
