//! The commits and stashes that agents' calls make, and whose work goes into each.

use std::fs;
use std::path::PathBuf;

use gateward_observe::Project;
use gateward_observe::git::{ObjectId, Repository, TreeChange};
use gateward_observe::os;
use gateward_observe::state::{StateFolder, Stored, any_path};
use serde::{Deserialize, Serialize};

use super::holdings::Holdings;
use super::{Journal, Occasion};
use crate::catalog::{self, Authors, Head, OpenCall, Record, Share, Stamp, Touch};
use crate::head;

/// The files of a bigger commit count as the user's.
const MAX_FILES: usize = 300;
/// Past this size the older half of the list goes.
const MAX_BYTES: u64 = 512 << 10;

/// A commit or a stash. The work trees of a repository share one list of them, as they share the stash.
#[derive(Serialize, Deserialize)]
pub struct Save {
    pub id: String,
    /// The work tree that it was made in.
    #[serde(with = "any_path")]
    pub root: PathBuf,
    pub maker: Share,
    /// The blobs that it took from the work tree, by their ids.
    pub blobs: Vec<(String, Authors)>,
}

impl Stored for Save {
    const FILE: &'static str = "saves.v1.jsonl";
}

fn state(project: &Project, repository: &Repository) -> StateFolder {
    let shared = Project {
        root: repository.common_folder(),
        ..project.clone()
    };
    shared.state()
}

/// Oldest first.
pub fn read(project: &Project, repository: &Repository) -> Vec<Save> {
    state(project, repository).sequence().read()
}

pub fn authors_of(saves: &[Save], blob: ObjectId) -> Option<&Authors> {
    let hex = blob.to_string();
    let mut blobs = saves.iter().rev().flat_map(|save| &save.blobs);
    blobs.find(|(id, _)| *id == hex).map(|(_, authors)| authors)
}

impl Journal<'_> {
    fn stamp(&self, name: &[u8]) -> Option<Stamp> {
        let metadata = fs::metadata(self.path(name)).ok()?;
        Some(os::Stat::from(&metadata).into())
    }

    /// Whether there may have been a commit, a switch, a reset or a stash since git was last asked.
    pub(super) fn has_head_moved(&self) -> bool {
        let witness = self.state().head.witness.as_ref();
        witness.is_some_and(|(name, stamp)| self.stamp(name) != *stamp)
    }

    /// Notes where HEAD is. The stamp is taken first, so that a move in between isn't missed.
    pub(super) fn note_head(&mut self) {
        let mut head = Head::default();
        if self.project.in_repository {
            let witness = self.name(&head::witness(&self.project.root));
            let stamp = self.stamp(&witness);
            head.witness = Some((witness, stamp));
            let commit = self.repository().and_then(|repository| repository.head());
            head.commit = commit.map(|id| id.as_bytes().into());
        }
        if head != self.state().head {
            self.catalog.record(Record::Head(head));
        }
    }

    /// Notes which files git holds now.
    pub(super) fn follow_head(&mut self, occasion: &Occasion) {
        let Some(repository) = self.repository() else {
            return self.note_head();
        };
        let old = self.state().head.commit.as_deref();
        let old = old.and_then(|id| ObjectId::try_from(id).ok());
        let new = repository.head();
        let changed = repository.changes(
            old.and_then(|commit| repository.tree_of(commit)),
            repository.head_tree(),
        );
        for TreeChange { name, .. } in changed {
            if let Some(mut file) = self.state().file(&name).cloned() {
                let was_saved = file.is_saved;
                self.verify(&name, &mut file.authors);
                self.ask_git(&mut file);
                // What has come back out of a commit is left to the full look, which finds its authors.
                self.catalog.record(if was_saved && !file.is_saved {
                    Record::Forgotten(name)
                } else {
                    Record::File(file)
                });
            }
        }
        self.note_head();
        // After a soft reset, files that nothing has touched are unsaved.
        let is_child = |new| old.is_none_or(|old| repository.parents(new).contains(&old));
        let is_foreseen = occasion.ended.is_some_and(|call| call.traits.uses_git);
        if new != old && !is_foreseen && !new.is_some_and(is_child) {
            self.look_everywhere(occasion);
        }
    }

    /// Lists the commits and the stash that `call` has made. The catalog still has the files as they were before it.
    pub(super) fn record_saves(&mut self, call: &OpenCall) {
        let Some(repository) = self.repository() else {
            return;
        };
        let holdings = Holdings::new(repository.clone(), call.at);
        let mut made = Vec::new();
        for commit in holdings.new_commits(repository.head()) {
            made.push((commit, repository.changes_of(commit)));
        }
        let stashes = repository.stashes().into_iter().map(|stash| stash.id);
        for stash in stashes.take_while(|stash| holdings.is_new(*stash)) {
            made.push((stash, repository.stashed_files(stash)));
        }
        let list = state(self.project, &repository).sequence();
        for (id, changes) in made {
            let mut blobs = Vec::new();
            for change in changes.iter().take(MAX_FILES) {
                if let Some(authors) = self.authors_of_saved(change, call)
                    && let Some(blob) = change.new
                {
                    blobs.push((blob.to_string(), authors));
                }
            }
            let save = Save {
                id: id.to_string(),
                root: self.project.root.clone(),
                maker: Share {
                    conversation: call.agent.conversation,
                    wrote: Some(call.at),
                },
                blobs,
            };
            if let Err(error) = list.append_within(&save, MAX_BYTES) {
                gateward_model::debug!("a commit will count as the user's: {error}");
            }
        }
    }

    /// None where the content doesn't come from the work tree, as in a rebase.
    fn authors_of_saved(&mut self, change: &TreeChange, call: &OpenCall) -> Option<Authors> {
        let name = &change.name;
        let known = self.state().file(name).filter(|file| !file.is_saved);
        let mut authors = known.map(|file| file.authors.clone());
        if let Some(authors) = &mut authors {
            self.verify(name, authors);
        }
        if call.write_of(name).is_some() {
            authors.get_or_insert_default().add(Share {
                conversation: call.agent.conversation,
                wrote: Some(call.at),
            });
        }
        if authors.is_some() || call.traits.brings_files {
            return authors;
        }
        // No full look will find this change any more.
        let Ok(metadata) = fs::symlink_metadata(self.path(name)) else {
            if change.new.is_none() {
                self.catalog.record(Record::Touched(Touch {
                    name: name.clone(),
                    agent: call.agent,
                    at: call.at,
                    by_program: false,
                    before: self.as_committed(),
                }));
            }
            return None;
        };
        let runs = self.runs_that_made(name, &metadata);
        self.touch_by_programs(name, &runs, os::changed(&metadata));
        (!runs.is_empty()).then(|| self.authors_of_unknown(name))
    }

    /// Gives files that have come back from a commit or a stash the authors that they had then.
    pub fn recognize_unsaved(&mut self, since: &[catalog::Name]) {
        let Some(repository) = self.repository() else {
            return;
        };
        let saves = read(self.project, &repository);
        for name in since.iter().take(MAX_FILES) {
            let authors = repository
                .id_on_disk(name)
                .and_then(|id| authors_of(&saves, id));
            if let Some((authors, file)) = authors.zip(self.state().file(name)) {
                self.catalog.record(Record::File(catalog::Known {
                    authors: authors.clone(),
                    ..file.clone()
                }));
            }
        }
    }
}
