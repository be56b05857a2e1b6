//! The path arguments of git commands.

use std::cell::RefCell;
use std::path::Path;

use gateward_model::repository::{joined, parent_of};
use gix::bstr::ByteSlice;
use gix::pathspec::{MagicSignature, Pattern, Search, SearchMode};

use super::{Name, Repository};

/// The files that a git command's path arguments select.
pub struct Pathspec {
    /// Without it, everything matches.
    search: Option<RefCell<Search>>,
}

impl Pathspec {
    pub fn everything() -> Self {
        Self { search: None }
    }

    /// `specs` as typed in `folder`. What can't be parsed selects everything.
    pub fn new(repository: &Repository, folder: &Path, specs: &[String]) -> Self {
        if specs.is_empty() {
            return Self::everything();
        }
        let prefix = folder.strip_prefix(&repository.top).ok();
        let parsed = |spec: &String| {
            let mut pattern = gix::pathspec::parse(spec.as_bytes(), Default::default()).ok()?;
            // Attributes only narrow a selection, and reading them is not worth a file for each folder.
            pattern.attributes.clear();
            // gix would take the `.` that names the top for the start of every path.
            let is_top = pattern
                .clone()
                .normalize(prefix?, &repository.top)
                .ok()?
                .is_nil()
                && !pattern.is_excluded();
            if is_top {
                gix::pathspec::parse(b":/*", Default::default()).ok()
            } else {
                Some(pattern)
            }
        };
        let patterns: Option<Vec<Pattern>> = specs.iter().map(parsed).collect();
        let search = patterns
            .and_then(|patterns| Search::from_specs(patterns, prefix, &repository.top).ok());
        Self {
            search: search.map(RefCell::new),
        }
    }

    pub fn matches(&self, name: &[u8]) -> bool {
        self.search.as_ref().is_none_or(|search| {
            let mut search = search.borrow_mut();
            let found = search.pattern_matching_relative_path(
                name.as_bstr(),
                Some(false),
                &mut |_, _, _, _| true,
            );
            found.is_some_and(|found| !found.is_excluded())
        })
    }

    /// Files and folders outside which nothing matches.
    pub fn scopes(&self) -> Vec<Name> {
        self.of_each_pattern(scope_of)
    }

    /// Each pattern up to its first wildcard.
    pub fn literal_prefixes(&self) -> Vec<Name> {
        self.of_each_pattern(literal_prefix_of)
    }

    fn of_each_pattern(&self, part: fn(&Pattern) -> Name) -> Vec<Name> {
        let search = self.search.as_ref().map(RefCell::borrow);
        let patterns = search.iter().flat_map(|search| search.patterns());
        let scopes: Vec<_> = patterns
            .filter(|pattern| !pattern.is_excluded())
            .map(part)
            .collect();
        if scopes.is_empty() {
            vec![Name::new()]
        } else {
            scopes
        }
    }
}

fn scope_of(pattern: &Pattern) -> Name {
    match first_wildcard(pattern) {
        Some(at) => parent_of(&pattern.path()[..at]).to_vec(),
        None => pattern.path().to_vec(),
    }
}

fn literal_prefix_of(pattern: &Pattern) -> Name {
    let path = pattern.path();
    let names_a_folder = pattern.signature.contains(MagicSignature::MUST_BE_DIR)
        || path == pattern.prefix_directory();
    match first_wildcard(pattern) {
        Some(at) => path[..at].to_vec(),
        None if names_a_folder => joined(path, b""),
        None => path.to_vec(),
    }
}

fn first_wildcard(pattern: &Pattern) -> Option<usize> {
    if pattern.always_matches() || pattern.signature.contains(MagicSignature::ICASE) {
        Some(0)
    } else if pattern.search_mode == SearchMode::Literal {
        None
    } else {
        pattern.path().find_byteset(b"*?[\\")
    }
}
