//! Git's two kinds of path pattern.

use std::cell::RefCell;
use std::path::Path;

use gix::bstr::ByteSlice;
use gix::glob::pattern::Case;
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
        let patterns = patterns.filter(|patterns| !patterns.is_empty());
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
        let search = self.search.as_ref().map(RefCell::borrow);
        let patterns = search.iter().flat_map(|search| search.patterns());
        let scopes: Vec<_> = patterns
            .filter(|pattern| !pattern.is_excluded())
            .map(scope_of)
            .collect();
        if scopes.is_empty() {
            vec![Name::new()]
        } else {
            scopes
        }
    }
}

fn scope_of(pattern: &Pattern) -> Name {
    let path = pattern.path();
    let wildcard = path
        .find_byteset(b"*?[\\")
        .filter(|_| pattern.search_mode != SearchMode::Literal);
    match wildcard {
        _ if pattern.always_matches() || pattern.signature.contains(MagicSignature::ICASE) => {
            Name::new()
        }
        Some(at) => path[..path[..at].rfind_byte(b'/').unwrap_or_default()].to_vec(),
        None => path.to_vec(),
    }
}

/// Ignore patterns from a command line.
pub struct Excludes(gix::ignore::Search);

impl Excludes {
    pub fn new(patterns: &[String]) -> Self {
        Self(gix::ignore::Search::from_overrides(
            patterns,
            Default::default(),
        ))
    }

    /// Whether they ignore the file or a folder above it, unless they say nothing of it.
    pub fn ignore(&self, name: &[u8]) -> Option<bool> {
        let says = |name: &[u8], is_folder| {
            let found = self.0.pattern_matching_relative_path(
                name.as_bstr(),
                Some(is_folder),
                Case::Sensitive,
            );
            found.map(|found| !found.pattern.is_negative())
        };
        let in_ignored_folder = name
            .find_iter("/")
            .any(|end| says(&name[..end], true) == Some(true));
        if in_ignored_folder {
            Some(true)
        } else {
            says(name, false)
        }
    }
}
