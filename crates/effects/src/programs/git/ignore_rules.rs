//! What earlier steps of a call did to the rules by which git leaves untracked files out of a listing.

use std::path::{Path, PathBuf};

use gateward_model::{EffectKind, GitEffect, Layers, Reach, ResetMode};

use crate::shell::Shell;
use crate::shell::holes::Origin;
use crate::shell::overlay::Entry;

const FILE: &str = ".gitignore";

/// One step that may have replaced ignore files.
pub enum Replacement {
    Written { file: PathBuf, text: Option<String> },
    FromGit(Checkout),
}

pub struct Checkout {
    folder: PathBuf,
    /// Empty for the index.
    revision: String,
    /// All files if there are none.
    paths: Vec<String>,
    removes_untracked: bool,
}

/// The replacements on the ways that lead to the current step.
pub fn replacements(shell: &Shell) -> Vec<Replacement> {
    let mut found = Vec::new();
    for (file, entry) in shell.files.changes_below(Path::new("/")) {
        if file.ends_with(FILE) && !only_adds_rules(shell, file, entry) {
            let text = match entry {
                Entry::File { text, .. } => Some(text.clone()),
                _ => None,
            };
            let file = file.to_path_buf();
            found.push(Replacement::Written { file, text });
        }
    }
    let ways = shell.branches.reached().branches();
    for earlier in shell.earlier_effects() {
        if let EffectKind::Git { folder, effect } = &earlier.kind
            && ways.iter().any(|way| !way.excludes(&earlier.branch))
        {
            found.extend(Checkout::of(folder, effect).map(Replacement::FromGit));
        }
    }
    found
}

/// Then the listing as it is now has all the files that it will have.
fn only_adds_rules(shell: &Shell, file: &Path, entry: &Entry) -> bool {
    let Entry::File { text, .. } = entry else {
        return false;
    };
    let mut letters = text.chars();
    let start = letters.next().and_then(|first| shell.hole_at(first));
    start.is_some_and(|hole| matches!(&hole.origin, Origin::File(read) if read == file))
        && letters.all(|letter| letter != '!' && shell.hole_at(letter).is_none())
}

impl Replacement {
    /// The rules that surely hold afterwards in the repository at `top`, unless they are as before.
    pub fn rules(&self, shell: &mut Shell, top: &Path) -> Option<String> {
        match self {
            Self::Written { file, text } => {
                let text = text.as_ref().filter(|_| *file == top.join(FILE));
                Some(text.and_then(|text| shell.known(text)).unwrap_or_default())
            }
            Self::FromGit(checkout) => match checkout.changed_files(shell, top).as_deref() {
                Some([]) => None,
                Some([only]) if only == FILE => Some(checkout.text(shell, top, FILE)),
                _ => Some(String::new()),
            },
        }
    }
}

impl Checkout {
    fn of(folder: &Path, effect: &GitEffect) -> Option<Self> {
        let (revision, paths) = match effect {
            GitEffect::Switch { target, .. } => (target.as_deref().unwrap_or("HEAD"), &[][..]),
            GitEffect::Checkout { words, .. } => {
                let (first, rest) = words.split_first()?;
                (first.as_str(), rest)
            }
            GitEffect::Reset { target, mode }
                if !matches!(mode, ResetMode::Soft | ResetMode::Mixed) =>
            {
                (target.as_str(), &[][..])
            }
            GitEffect::Restore {
                paths,
                source,
                into,
                ..
            } if *into != Layers::Index => (source.as_deref().unwrap_or(""), &paths[..]),
            GitEffect::Stash { paths, .. } => ("HEAD", &paths[..]),
            _ => return None,
        };
        Some(Self {
            folder: folder.into(),
            revision: revision.into(),
            paths: paths.into(),
            removes_untracked: matches!(effect, GitEffect::Stash { reach, .. } if *reach > Reach::Tracked),
        })
    }

    /// The ignore files whose text it changes, by their names in the repository, if that can be seen.
    fn changed_files(&self, shell: &mut Shell, top: &Path) -> Option<Vec<String>> {
        let (source, paths) = self.source(shell);
        let mut ask = |folder: &Path, command: &str, paths: &[String]| {
            let words = command.split(' ').map(String::from);
            let printed = shell.ask_git(folder, &Vec::from_iter(words.chain(paths.to_vec())))?;
            let names = printed.split_terminator('\0').map(String::from);
            Some(Vec::from_iter(names.filter(|name| name.ends_with(FILE))))
        };
        let list = match self.removes_untracked {
            true => "ls-files -z -c -o --exclude-standard --",
            false => "ls-files -z --",
        };
        if !paths.is_empty() && ask(&self.folder, list, &paths)?.is_empty() {
            return Some(Vec::new());
        }
        let edited = ask(top, "diff -z --name-only", &[])?;
        let mut files = ask(top, list, &[])?;
        files.retain(|name| {
            let staged = show(shell, top, "", name);
            staged.is_none() || edited.contains(name) || staged != show(shell, top, &source, name)
        });
        Some(files)
    }

    fn text(&self, shell: &mut Shell, top: &Path, name: &str) -> String {
        let (source, _) = self.source(shell);
        show(shell, top, &source, name).unwrap_or_default()
    }

    /// The revision and the paths. After `git checkout`, a first word that names tracked files is a path too.
    fn source(&self, shell: &mut Shell) -> (String, Vec<String>) {
        let query = ["ls-files", "-z", "--", &self.revision].map(String::from);
        let is_path = !self.revision.is_empty()
            && shell
                .ask_git(&self.folder, &query)
                .is_some_and(|names| !names.is_empty())
            && shell
                .ask_git(&self.folder, &["rev-parse".into(), self.revision.clone()])
                .is_none();
        match is_path {
            true => (
                String::new(),
                [std::slice::from_ref(&self.revision), &self.paths].concat(),
            ),
            false => (self.revision.clone(), self.paths.clone()),
        }
    }
}

fn show(shell: &mut Shell, top: &Path, revision: &str, name: &str) -> Option<String> {
    shell.ask_git(top, &["show".into(), format!("{revision}:{name}")])
}
