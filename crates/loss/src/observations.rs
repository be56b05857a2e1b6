//! What has been observed for one call, so that each of its ways looks at nothing twice.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use gateward_model::repository::{Entry, Name, RepositoryView, Unsaved};
use gateward_model::{Observation, Reach};

use crate::Case;

/// A walk stops once it has found this many unsaved files, which is more than one copy can hold.
pub const MAX_FILES: usize = 25_000;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Walk {
    Under(PathBuf),
    InRepository {
        top: PathBuf,
        scope: Name,
        reach: Reach,
    },
}

pub struct Observations<'a> {
    pub case: &'a Case<'a>,
    entries: RefCell<BTreeMap<PathBuf, Observation<Entry>>>,
    walks: RefCell<BTreeMap<Walk, Rc<Unsaved>>>,
}

impl<'a> Observations<'a> {
    pub fn new(case: &'a Case<'a>) -> Self {
        Self {
            case,
            entries: RefCell::default(),
            walks: RefCell::default(),
        }
    }

    pub fn entry(&self, path: &Path) -> Observation<Entry> {
        let mut entries = self.entries.borrow_mut();
        let known = entries.entry(path.to_owned());
        known.or_insert_with(|| self.case.disk.entry(path)).clone()
    }

    /// What can't be looked at may be there.
    pub fn may_exist(&self, path: &Path) -> bool {
        !self.entry(path).is_absent()
    }

    pub fn is_folder(&self, path: &Path) -> bool {
        self.entry(path) == Observation::Value(Entry::Folder)
    }

    /// False too where that can't be told.
    pub fn have_same_content(&self, one: &Path, other: &Path) -> bool {
        let disk = self.case.disk;
        let entry = self.entry(one);
        if !matches!(entry, Observation::Value(Entry::File { .. })) || entry != self.entry(other) {
            return false;
        }
        let content = disk.content(one);
        matches!(content, Observation::Value(_)) && content == disk.content(other)
    }

    pub fn unsaved(&self, path: &Path, max_files: usize) -> Rc<Unsaved> {
        self.walk(Walk::Under(path.to_owned()), || {
            self.case.disk.unsaved(path, max_files)
        })
    }

    pub fn unsaved_in(
        &self,
        repository: &dyn RepositoryView,
        scope: &[u8],
        reach: Reach,
    ) -> Rc<Unsaved> {
        let walk = Walk::InRepository {
            top: repository.top().to_owned(),
            scope: scope.to_vec(),
            reach,
        };
        self.walk(walk, || {
            let disk = self.case.disk;
            disk.unsaved_in(repository.top(), scope, reach, MAX_FILES)
        })
    }

    fn walk(&self, walk: Walk, look: impl FnOnce() -> Unsaved) -> Rc<Unsaved> {
        let mut walks = self.walks.borrow_mut();
        walks.entry(walk).or_insert_with(|| Rc::new(look())).clone()
    }
}
