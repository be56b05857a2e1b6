//! Knows a project again after its folder has been renamed or moved.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::Path;

use gateward_observe::state::open_private;
use gateward_observe::{Project, os};

use super::Journal;
use crate::catalog;

/// What a folder keeps through a rename. The time of birth tells it from a later one that gets the same inode.
fn identity(folder: &Path) -> Option<String> {
    let metadata = fs::metadata(folder).ok()?;
    let born = catalog::time_of(metadata.created().ok()?);
    Some(format!("{}-{born}", os::inode(&metadata)))
}

impl Journal<'_> {
    /// Takes over the copies and the catalog that this folder had under another path, and notes its present one.
    pub fn follow_rename(&mut self) -> io::Result<()> {
        let root = &self.project.root;
        let Some(own) = identity(root) else {
            return Ok(());
        };
        let file = self.project.places.state.join("roots.v1").join(&own);
        if let Ok(bytes) = fs::read(&file)
            && !bytes.is_empty()
        {
            let former = os::path_from_bytes(&bytes);
            // A folder can also be mounted in two places.
            if former == *root || identity(&former) == Some(own) {
                return Ok(());
            }
            self.store.follow_rename(&former)?;
            self.catalog.inherit(&Project {
                root: former,
                ..self.project.clone()
            })?;
        }
        open_private(&file, OpenOptions::new().write(true).truncate(true))?
            .write_all(os::path_bytes(root))
    }
}
