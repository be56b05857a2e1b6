//! Moves a project's copies to its new path.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use gateward_observe::state::path_hash;

use super::{Body, Listed, Store, write_list};

impl Store<'_> {
    /// Each copy is written anew before its old list goes, so this can be cut short and run again.
    pub(crate) fn follow_rename(&self, old_root: &Path) -> io::Result<()> {
        let _lock = self.shared_lock()?;
        let (root, blobs) = (&self.project.root, self.blobs());
        let rebase = |path: &mut PathBuf| {
            if let Ok(inside) = path.strip_prefix(old_root) {
                *path = root.iter().chain(inside).collect();
            }
        };
        for old in self.list().into_iter().filter(Listed::belongs_to(old_root)) {
            let Ok(mut kept) = old.load() else { continue };
            rebase(&mut kept.header.project);
            for item in &mut kept.items {
                rebase(&mut item.path);
                if let Body::Git { rescue, .. } = &mut item.body {
                    rebase(&mut rescue.work_tree);
                }
            }
            kept.items.sort_by(|one, other| one.path.cmp(&other.path));
            let mut mended: Vec<_> = kept.mended.drain().collect();
            mended.iter_mut().for_each(rebase);
            kept.mended.extend(mended);
            let projects = old.projects.replace(&path_hash(old_root), &path_hash(root));
            let new = Listed::new(&kept.header, projects, &self.copies());
            write_list(&kept, &new.with_settled(old.is_settled), &blobs)?;
            fs::remove_file(&old.file)?;
        }
        Ok(())
    }
}
