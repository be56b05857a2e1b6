//! Which files of the work tree a step would take in or write over.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use gateward_model::repository::IgnoreFile;
use gateward_model::{GitEffect, Layers, Reach, ResetMode};
use gateward_observe::git::{Found, Name, Pathspec};
use gateward_settings::Access;

use super::{Step, Version, files_under};

impl<'a> Step<'a> {
    /// The files that a git command deletes or writes over. Moving to another commit isn't counted.
    pub fn rewritten_files(&self) -> Vec<(Access, PathBuf)> {
        let (repository, none) = (&self.repository, BTreeMap::new());
        let Some((folder, git)) = self.own() else {
            return Vec::new();
        };
        let selection = |paths: &[String]| Pathspec::new(repository, folder, paths);
        let unsaved =
            |paths: &[String], reach| self.unsaved(&selection(paths), reach, &none).into_keys();
        let restored = |paths: &[String], source: Option<&str>| {
            let mut files: Vec<_> = unsaved(paths, Reach::Tracked)
                .map(|name| (Access::Edit, name))
                .collect();
            if let Some(tree) =
                source.and_then(|source| repository.tree_of(repository.resolve(source)?))
            {
                let selection = selection(paths);
                let changes = repository
                    .changes(repository.head_tree(), Some(tree))
                    .into_iter();
                files.extend(
                    changes
                        .filter(|change| selection.matches(&change.name))
                        .map(|change| {
                            (
                                if change.old.is_some() {
                                    Access::Edit
                                } else {
                                    Access::Create
                                },
                                change.name,
                            )
                        }),
                );
            }
            files
        };
        let files = match git {
            GitEffect::Untrack { paths, .. } => {
                let selection = selection(paths);
                let tracked = repository
                    .tracked(b"")
                    .filter(|name| selection.matches(name));
                tracked
                    .map(|name| (Access::Delete, name.to_vec()))
                    .collect()
            }
            GitEffect::Restore {
                paths,
                source,
                into: Layers::Work | Layers::Both,
                ..
            } => restored(paths, source.as_deref()),
            GitEffect::Checkout { words, .. } => match words.split_first() {
                Some((first, paths))
                    if self.is_branch(first) || repository.resolve(first).is_some() =>
                {
                    if paths.is_empty() {
                        Vec::new()
                    } else {
                        restored(paths, Some(first))
                    }
                }
                _ => restored(words, None),
            },
            GitEffect::Reset {
                mode: ResetMode::Hard,
                ..
            }
            | GitEffect::Switch {
                discards: Some(_), ..
            } => restored(&[], None),
            GitEffect::Stash { paths, .. } => restored(paths, None),
            GitEffect::Clean(clean) => {
                let here = [".".to_owned()];
                let paths = if clean.paths.is_empty() {
                    &here[..]
                } else {
                    &clean.paths
                };
                let reach = if clean.ignored {
                    Reach::Ignored
                } else {
                    Reach::Untracked
                };
                let goes = |name: &Name| {
                    let state = repository.state(name);
                    state.index.is_none() && (state.ignored || clean.untracked)
                };
                unsaved(paths, reach)
                    .filter(goes)
                    .map(|name| (Access::Delete, name))
                    .collect()
            }
            _ => Vec::new(),
        };
        files
            .into_iter()
            .map(|(access, name)| (access, repository.path_of(&name)))
            .collect()
    }

    /// Whether the last commit holds the file, or any file in the folder.
    pub fn is_committed(&self, path: &Path) -> bool {
        let repository = &self.repository;
        repository.name_of(path).is_some_and(|name| {
            repository
                .tracked(&name)
                .any(|name| repository.file_in(repository.head_tree(), name).is_some())
        })
    }

    pub fn tracked_files_in(&self, folder: &Path) -> Vec<PathBuf> {
        let repository = &self.repository;
        let name = repository.name_of(folder);
        let names = name.iter().flat_map(|name| repository.tracked(name));
        names.map(|name| repository.path_of(name)).collect()
    }

    /// The files that `selection` takes within `reach` and that differ from the index, as they are after `written`.
    pub(super) fn unsaved(
        &self,
        selection: &Pathspec,
        reach: Reach,
        written: &BTreeMap<Name, Version<'a>>,
    ) -> BTreeMap<Name, Version<'a>> {
        let repository = &self.repository;
        let mut paths = Vec::new();
        for scope in selection.scopes() {
            let mut found = Found::default();
            self.forecast
                .survey
                .unsaved_in(repository, &scope, reach, &mut found);
            let own = found.files.into_iter().filter(|file| {
                file.repository
                    .as_ref()
                    .is_some_and(|holder| holder.top == repository.top)
            });
            paths.extend(own.map(|file| file.path));
            // The survey leaves out build output, which force takes in too.
            if reach == Reach::Ignored && !scope.is_empty() {
                paths.extend(files_under(&repository.path_of(&scope)).filter(|file| {
                    repository
                        .name_of(file)
                        .is_some_and(|name| repository.state(&name).index.is_none())
                }));
            }
        }
        let on_disk = paths
            .into_iter()
            .filter_map(|path| Some((repository.name_of(&path)?.to_vec(), Version::OnDisk(path))));
        let mut files: BTreeMap<Name, Version> = on_disk.collect();
        files.extend(written.clone());
        // A line that mends .gitignore before it adds has meant the new rules.
        let mut new_rules = Vec::new();
        for (name, version) in written {
            if name.ends_with(b".gitignore") && !matches!(version, Version::Unknown) {
                let content = version
                    .text(repository)
                    .unwrap_or_default()
                    .as_bytes()
                    .into();
                new_rules.push(IgnoreFile {
                    name: name.clone(),
                    content,
                });
            }
        }
        files.retain(|name, _| {
            let state = repository.state(name);
            let is_ignored = || repository.ignores_with(name, false, &new_rules);
            let is_tracked =
                state.index.is_some() && !self.leaves_index(name, state.head.is_none());
            let is_reached = match reach {
                Reach::Tracked => is_tracked,
                Reach::Untracked => is_tracked || !is_ignored(),
                Reach::Ignored => true,
            };
            is_reached && !state.assumed && selection.matches(name)
        });
        files
    }

    /// Whether an earlier step takes the file out of the index. Unstaging does that to one that `is_new`.
    fn leaves_index(&self, name: &[u8], is_new: bool) -> bool {
        let mut earlier = self
            .earlier()
            .filter_map(|earlier| self.git_effect(earlier));
        earlier.any(|(folder, git)| {
            let selects = |paths| Pathspec::new(&self.repository, folder, paths).matches(name);
            match git {
                GitEffect::Untrack { paths, .. } => selects(paths),
                GitEffect::Restore { paths, into, .. } => {
                    is_new && *into != Layers::Work && selects(paths)
                }
                GitEffect::Reset { mode, .. } => is_new && *mode != ResetMode::Soft,
                _ => false,
            }
        })
    }
}
