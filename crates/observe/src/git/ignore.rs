//! Git's ignore rules, as they are on disk or as a call's earlier steps would leave them.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::rc::Rc;

use gateward_model::repository::{IgnoreFile, folders_above, joined, parent_of};
use gix::bstr::ByteSlice;
use gix::glob::pattern::Case;
use gix::ignore::Search;

use super::{Name, Repository};
use crate::os;

/// The rules of each folder that was asked about, for each set of changed files.
#[derive(Default)]
pub struct IgnoreRules(RefCell<Vec<RuleSet>>);

struct RuleSet {
    changed: Vec<IgnoreFile>,
    folders: BTreeMap<Name, Rc<FolderRules>>,
}

struct FolderRules {
    patterns: Search,
    /// The rules that decide where these say nothing.
    outer: Option<Rc<FolderRules>>,
    case: Case,
    /// Nothing brings back a file in an ignored folder.
    is_ignored: bool,
}

impl FolderRules {
    fn ignore(&self, name: &[u8], is_folder: bool) -> bool {
        let mut layers = std::iter::successors(Some(self), |rules| rules.outer.as_deref());
        self.is_ignored
            || layers.find_map(|rules| decide(&rules.patterns, name, is_folder, self.case))
                == Some(true)
    }
}

impl Repository {
    /// Whether the ignore rules match, be the file tracked or not.
    pub fn ignores(&self, name: &[u8], is_folder: bool) -> bool {
        self.ignores_with(name, is_folder, &[])
    }

    /// The same, with `changed` in place of the files on disk.
    pub fn ignores_with(&self, name: &[u8], is_folder: bool, changed: &[IgnoreFile]) -> bool {
        let mut sets = self.ignore_rules.0.borrow_mut();
        let known = sets.iter().position(|set| set.changed == changed);
        let index = known.unwrap_or_else(|| {
            sets.push(RuleSet {
                changed: changed.to_vec(),
                folders: BTreeMap::new(),
            });
            sets.len() - 1
        });
        !name.is_empty()
            && self
                .rules_in(parent_of(name), &mut sets[index])
                .ignore(name, is_folder)
    }

    fn rules_in(&self, folder: &[u8], set: &mut RuleSet) -> Rc<FolderRules> {
        if let Some(known) = set.folders.get(folder) {
            return known.clone();
        }
        let mut rules = match set.folders.get(&b""[..]) {
            Some(top) => top.clone(),
            None => Rc::new(self.rules_outside_the_tree(set)),
        };
        for folder in [&b""[..]]
            .into_iter()
            .chain(folders_above(folder))
            .chain([folder])
        {
            if let Some(known) = set.folders.get(folder) {
                rules = known.clone();
                continue;
            }
            let is_ignored = !folder.is_empty() && rules.ignore(folder, true);
            let mut patterns = Search::default();
            if !is_ignored {
                let name = joined(folder, b".gitignore");
                add(
                    &mut patterns,
                    &content(set, &name, &self.path_of(&name)),
                    &name,
                );
            }
            rules = Rc::new(FolderRules {
                patterns,
                case: rules.case,
                outer: Some(rules),
                is_ignored,
            });
            set.folders.insert(folder.to_vec(), rules.clone());
        }
        rules
    }

    /// The user's and the repository's own rules.
    fn rules_outside_the_tree(&self, set: &RuleSet) -> FolderRules {
        let mut patterns = Search::default();
        let users = match self.git.config_snapshot().trusted_path("core.excludesFile") {
            Ok(Some(path)) => Some(self.top.join(path)),
            _ => gix::path::env::xdg_config("ignore", &mut |name| std::env::var_os(name)),
        };
        let users = users.map(|path| read(&path)).unwrap_or_default();
        let private = self.git.common_dir().join("info/exclude");
        add(&mut patterns, &users, b"ignore");
        add(
            &mut patterns,
            &content(set, IgnoreFile::PRIVATE, &private),
            b"exclude",
        );
        FolderRules {
            patterns,
            outer: None,
            case: match self.flag("core.ignoreCase") {
                Some(true) => Case::Fold,
                _ => Case::Sensitive,
            },
            is_ignored: false,
        }
    }
}

/// Whether patterns from a command line ignore the file or a folder above it, unless they say nothing of it.
pub fn patterns_ignore(patterns: &[String], name: &[u8]) -> Option<bool> {
    if patterns.is_empty() {
        return None;
    }
    Patterns::new(patterns.iter().map(String::as_str)).ignore(name, false)
}

/// Patterns from a command line.
pub(super) struct Patterns(Search);

impl Patterns {
    pub fn new<'a>(patterns: impl Iterator<Item = &'a str>) -> Self {
        Self(Search::from_overrides(patterns, Default::default()))
    }

    pub fn ignore(&self, name: &[u8], is_folder: bool) -> Option<bool> {
        let says = |name, is_folder| decide(&self.0, name, is_folder, Case::Sensitive);
        match folders_above(name).any(|folder| says(folder, true) == Some(true)) {
            true => Some(true),
            false => says(name, is_folder),
        }
    }
}

fn decide(patterns: &Search, name: &[u8], is_folder: bool, case: Case) -> Option<bool> {
    let found = patterns.pattern_matching_relative_path(name.as_bstr(), Some(is_folder), case)?;
    Some(!found.pattern.is_negative())
}

/// The patterns apply in the folder of `name`.
fn add(patterns: &mut Search, content: &[u8], name: &[u8]) {
    if content.is_empty() {
        return;
    }
    let added = patterns.add_patterns_buffer(
        content,
        os::path_from_bytes(name),
        Some(Path::new("")),
        Default::default(),
    );
    if let Err(error) = added {
        gateward_model::debug!("the rules of {} are left out: {error}", name.as_bstr());
    }
}

fn content(set: &RuleSet, name: &[u8], path: &Path) -> Vec<u8> {
    match set.changed.iter().find(|file| file.name == name) {
        Some(changed) => changed.content.to_vec(),
        None => read(path),
    }
}

/// As for git, a file that can't be read has no rules. A FIFO isn't opened, since that would block.
fn read(path: &Path) -> Vec<u8> {
    match path.is_file() {
        true => fs::read(path).unwrap_or_default(),
        false => Vec::new(),
    }
}
