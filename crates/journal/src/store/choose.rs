//! Which copies a user means.

use std::collections::HashMap;

use super::{Header, Listed, Store};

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
                        .entry(listed.projects.clone())
                        .or_insert_with(|| listed.header().is_ok_and(is_near))
        })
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
