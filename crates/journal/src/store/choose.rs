//! Which copies a user means.

use std::collections::HashMap;
use std::path::PathBuf;

use super::{Body, Change, Header, Kept, Listed, Purpose, Store};

impl Store<'_> {
    /// This project's copies, newest first. Outside a repository, also those of the projects below this folder and
    /// of projects that are gone.
    pub fn list_here(&self) -> impl Iterator<Item = Listed> {
        let (own, mut near) = (Listed::belongs_to(&self.project.root), HashMap::new());
        let is_near = |header: Header| {
            header.project.starts_with(&self.project.root) || !header.project.exists()
        };
        self.list().into_iter().filter(move |listed| {
            own(listed)
                || !self.project.in_repository
                    && *near
                        .entry(listed.project_key.clone())
                        .or_insert_with(|| listed.header().is_ok_and(is_near))
        })
    }

    /// The newest copy here with something to bring back. Files differ from a checkpoint after any edit, so one of
    /// which nothing is gone comes only after all rescue copies. What `undo` itself displaced never comes.
    pub fn latest_loss(&self, only: &[PathBuf]) -> Option<(Kept, Vec<Change>)> {
        let mut edited = None;
        for kept in self
            .list_here()
            .filter(|listed| listed.purpose != Purpose::Undo)
            .filter_map(|listed| listed.load().ok())
        {
            let changes = kept.changes(only);
            let is_checkpoint = kept.header.purpose == Purpose::Checkpoint;
            if changes.iter().any(|change| {
                !is_checkpoint || change.gone && !matches!(change.item.body, Body::Git { .. })
            }) {
                return Some((kept, changes));
            }
            if !changes.is_empty() {
                edited.get_or_insert((kept, changes));
            }
        }
        edited
    }
}

/// The headers of `listed`, where a call that was delivered twice comes once.
pub fn headers(listed: impl Iterator<Item = Listed>) -> impl Iterator<Item = Header> {
    let mut last = None;
    listed
        .filter_map(|listed| listed.header().ok())
        .filter(move |header| {
            let this = Some((header.id.clone(), header.files, header.bytes));
            std::mem::replace(&mut last, this.clone()) != this
        })
}
