//! What a commit would hold.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use gateward_model::{Content, Effect, EffectKind, GitEffect, Layers, Manner, Reach, ResetMode};
use gateward_observe::git::{Name, ObjectId, Pathspec};

use super::{Step, Version, files_under};

impl<'a> Step<'a> {
    pub fn commit_message(&self) -> Option<&'a str> {
        match self.own()? {
            (_, GitEffect::Commit { message, .. }) => message.as_deref(),
            _ => None,
        }
    }

    /// A file as the commit that this one builds on has it.
    pub fn committed_version(&self, name: &[u8]) -> Version<'a> {
        self.repository.file_in(self.base_tree(), name).into()
    }

    /// The files that a commit changes, with their new content.
    pub fn committed_files(&self) -> BTreeMap<Name, Version<'a>> {
        let repository = &self.repository;
        let mut index: BTreeMap<Name, Version> = BTreeMap::new();
        // An amend or a soft reset commits again what the last commit added.
        for change in repository.changes(self.base_tree(), repository.head_tree()) {
            index.insert(change.name, change.new.into());
        }
        for name in repository.staged(b"") {
            let blob = repository.state(&name).index;
            index.insert(name, blob.into());
        }
        let mut written = BTreeMap::new();
        for earlier in self.earlier() {
            self.note_write(earlier, &mut written);
            let Some((folder, git)) = self.git_effect(earlier) else {
                continue;
            };
            let selection = |paths| Pathspec::new(repository, folder, paths);
            match git {
                GitEffect::Stage { paths, reach } => {
                    index.append(&mut self.unsaved(&selection(paths), *reach, &written))
                }
                GitEffect::Untrack { paths, .. }
                | GitEffect::Restore {
                    paths,
                    into: Layers::Index | Layers::Both,
                    ..
                } => {
                    let selection = selection(paths);
                    index.retain(|name, _| !selection.matches(name));
                }
                GitEffect::Reset {
                    mode: ResetMode::Soft,
                    ..
                }
                | GitEffect::Stash {
                    keep_index: true, ..
                } => {}
                GitEffect::Reset { .. }
                | GitEffect::Stash { .. }
                | GitEffect::Commit { only: None, .. } => index.clear(),
                _ => {}
            }
        }
        if let Some((
            folder,
            GitEffect::Commit {
                only: Some(paths), ..
            },
        )) = self.own()
        {
            let selection = Pathspec::new(repository, folder, paths);
            index.retain(|name, _| selection.matches(name));
            index.append(&mut self.unsaved(&selection, Reach::Tracked, &written));
        }
        index
    }

    fn base_tree(&self) -> Option<ObjectId> {
        let repository = &self.repository;
        let mut base = matches!(self.own(), Some((_, GitEffect::Commit { amend: true, .. })))
            .then_some("HEAD^");
        for (_, git) in self
            .earlier()
            .filter_map(|earlier| self.git_effect(earlier))
        {
            if let GitEffect::Reset { target, .. } = git {
                base = Some(target);
            }
        }
        match base {
            Some(revision) => repository.tree_of(repository.resolve(revision)?),
            None => repository.head_tree(),
        }
    }

    fn note_write(&self, effect: &'a Effect, written: &mut BTreeMap<Name, Version<'a>>) {
        let mut set = |path: &Path, version| {
            if let Some(name) = self.repository.name_of(path) {
                written.insert(name.to_vec(), version);
            }
        };
        match &effect.kind {
            EffectKind::Delete { path } => set(path, Version::Absent),
            EffectKind::Write {
                path,
                manner,
                content,
            } => match content {
                Content::Text(text) => set(path, Version::Written(text)),
                // What is on disk stays, whatever is added to it.
                Content::Unknown if *manner == Manner::Append => {}
                Content::Unknown => set(path, Version::Unknown),
                Content::CopyOf(source) => {
                    for file in files_under(source) {
                        let inside = file.strip_prefix(source).unwrap_or(Path::new(""));
                        let copy: PathBuf = path.components().chain(inside.components()).collect();
                        set(&copy, Version::OnDisk(file));
                    }
                }
            },
            _ => {}
        }
    }
}
