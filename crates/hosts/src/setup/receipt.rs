//! Remembers how to turn an installed file back into the very bytes that were there.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use gateward_observe::state::{Stored, path_hash, short_hash};
use serde::{Deserialize, Serialize};
use similar::{Algorithm, DiffTag};

/// By the hash of each file's path.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Receipts(BTreeMap<String, Receipt>);

impl Stored for Receipts {
    const FILE: &'static str = "installs.v1.json";
}

/// It holds a difference, not a copy, because a host's settings often hold keys.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Receipt {
    installed_hash: String,
    /// Ranges of the installed text with the bytes that stood there. `None` if there was no file.
    replaced: Option<Vec<(Range<usize>, Vec<u8>)>>,
    /// How many of the folders above the file were made for it.
    pub new_folders: usize,
}

impl Receipts {
    pub fn get(&self, file: &Path) -> Option<&Receipt> {
        self.0.get(&path_hash(file))
    }

    pub fn set(&mut self, file: &Path, receipt: Option<Receipt>) {
        match receipt {
            Some(receipt) => self.0.insert(path_hash(file), receipt),
            None => self.0.remove(&path_hash(file)),
        };
    }
}

impl Receipt {
    pub fn new(original: Option<&str>, installed: &str, new_folders: usize) -> Self {
        let replaced = original.map(str::as_bytes).map(|original| {
            let operations =
                similar::capture_diff_slices(Algorithm::Myers, installed.as_bytes(), original);
            let changes = operations
                .iter()
                .filter(|operation| operation.tag() != DiffTag::Equal);
            changes
                .map(|change| (change.old_range(), original[change.new_range()].to_vec()))
                .collect()
        });
        Self {
            installed_hash: short_hash(installed.as_bytes()),
            replaced,
            new_folders,
        }
    }

    pub fn had_file(&self) -> bool {
        self.replaced.is_some()
    }

    /// What was there before, provided that the file is still as it was installed.
    pub fn original(&self, text: &str) -> Option<Option<String>> {
        if short_hash(text.as_bytes()) != self.installed_hash {
            return None;
        }
        let Some(replaced) = &self.replaced else {
            return Some(None);
        };
        let (mut original, mut done) = (Vec::new(), 0);
        for (range, bytes) in replaced {
            original.extend([text.as_bytes().get(done..range.start)?, bytes].concat());
            done = range.end;
        }
        original.extend(text.as_bytes().get(done..)?);
        String::from_utf8(original).ok().map(Some)
    }
}
