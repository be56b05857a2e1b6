//! What a step would commit, push or rewrite, given the repository and the call's earlier steps.
//!
//! Each answer is worked out when it is asked for, so a call that no rule is curious about opens no repository.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use gateward_model::repository::IgnoreFile;
use gateward_model::{
    Content, Effect, EffectKind, GitEffect, Layers, Manner, Onto, Push, Reach, ResetMode,
};
use gateward_observe::git::{Found, Name, ObjectId, Pathspec, Repository, Survey};
use gateward_observe::{Project, read_text};
use gateward_settings::Access;
use walkdir::WalkDir;

/// How many files are taken from a folder that is copied, or added by force.
const MAX_FOLDER_FILES: usize = 2000;

/// A file's content.
#[derive(Debug, Clone)]
pub enum Version<'a> {
    Absent,
    Blob(ObjectId),
    OnDisk(PathBuf),
    Written(&'a str),
    Unknown,
}

impl From<Option<ObjectId>> for Version<'_> {
    fn from(blob: Option<ObjectId>) -> Self {
        blob.map_or(Self::Absent, Self::Blob)
    }
}

impl<'a> Version<'a> {
    pub fn text(&self, repository: &Repository) -> Option<Cow<'a, str>> {
        match self {
            Self::Absent | Self::Unknown => None,
            Self::Blob(id) => Some(
                String::from_utf8_lossy(&repository.blob(*id)?)
                    .into_owned()
                    .into(),
            ),
            // Git takes a link as the path that it holds.
            Self::OnDisk(path) if path.is_symlink() => None,
            Self::OnDisk(path) => read_text(path).map(Cow::Owned),
            Self::Written(text) => Some(Cow::Borrowed(text)),
        }
    }
}

/// One branch of the remote that a push changes.
pub struct Update {
    pub branch: String,
    /// What is pushed there. None deletes it.
    pub source: Option<String>,
}

pub struct Forecast<'a> {
    effects: &'a [Effect],
    project: &'a Project,
    survey: Survey<'a>,
}

/// One effect of the call, in its repository.
pub struct Step<'a> {
    pub repository: Rc<Repository>,
    forecast: &'a Forecast<'a>,
    index: usize,
}

impl<'a> Forecast<'a> {
    pub fn new(effects: &'a [Effect], project: &'a Project) -> Self {
        Self {
            effects,
            project,
            survey: Survey::of(project),
        }
    }

    /// None outside a repository.
    pub fn at(&'a self, index: usize) -> Option<Step<'a>> {
        let folder = match &self.effects.get(index).map(|effect| &effect.kind) {
            Some(EffectKind::Git { folder, .. }) => folder,
            Some(EffectKind::Write { path, .. } | EffectKind::Delete { path }) => path.parent()?,
            _ => &self.project.root,
        };
        let repository = self.survey.repository(folder)?;
        Some(Step {
            repository,
            forecast: self,
            index,
        })
    }
}

impl<'a> Step<'a> {
    /// The short name of the branch that is checked out. None when HEAD is detached.
    pub fn branch(&self) -> Option<String> {
        let mut current = self.repository.branch().map(|name| short(&name).to_owned());
        let mut previous = None;
        let mut made = BTreeSet::new();
        for earlier in self.earlier() {
            let Some((_, git)) = self.git_effect(earlier) else {
                continue;
            };
            let exists = |name: &str| made.contains(name) || self.is_branch(name);
            let next = match git {
                // Git refuses a name that is taken, and a line that goes on regardless stays where it was.
                GitEffect::Switch {
                    onto: Onto::NewBranch(name),
                    ..
                } if self.is_local_branch(name) && !self.follows_success_of(earlier) => continue,
                GitEffect::Switch {
                    onto: Onto::NewBranch(name) | Onto::ResetBranch(name) | Onto::Orphan(name),
                    ..
                } => Some(name.clone()),
                GitEffect::Switch {
                    onto: Onto::Detached,
                    ..
                } => None,
                GitEffect::RenameBranch { from, to, .. } if from.is_none() || *from == current => {
                    Some(to.clone())
                }
                GitEffect::SetRef { name, .. } => {
                    made.insert(short(name).to_owned());
                    continue;
                }
                _ => match switch_target(git) {
                    Some("-" | "@{-1}") => previous
                        .clone()
                        .or_else(|| self.repository.previous_checkout()),
                    Some(name) if exists(name) => Some(name.to_owned()),
                    Some(name) if self.repository.resolve(name).is_some() && name != "HEAD" => None,
                    Some(name)
                        if matches!(git, GitEffect::Switch { .. })
                            && self.follows_success_of(earlier) =>
                    {
                        Some(name.to_owned())
                    }
                    _ => continue,
                },
            };
            made.extend(next.clone());
            previous = std::mem::replace(&mut current, next);
        }
        current
    }

    pub fn push_updates(&self, push: &Push) -> Vec<Update> {
        let (repository, current) = (&self.repository, self.branch());
        let remote = push
            .remote
            .clone()
            .unwrap_or_else(|| repository.remote_of(current.as_deref()));
        let mode = repository.setting("push.default").unwrap_or_default();
        let mut specs = push.refspecs.clone();
        if specs.is_empty() {
            specs.extend(repository.setting(&format!("remote.{remote}.push")));
        }
        let is_matching =
            specs.is_empty() && mode == "matching" || specs.iter().any(|spec| spec == ":");
        if push.all
            || push.prune && specs.is_empty()
            || is_matching
            || specs.iter().any(|spec| spec.contains('*'))
        {
            let names = repository.references().into_keys();
            specs = names
                .filter_map(|name| Some(name.strip_prefix("refs/heads/")?.to_owned()))
                .collect();
        } else if specs.is_empty() {
            specs.push("HEAD".into());
        }
        let update = |spec: &String| {
            let spec = spec.trim_start_matches('+');
            let (source, target) = spec.split_once(':').unwrap_or((spec, spec));
            let name = if matches!(target, "HEAD" | "@") {
                current.as_deref()?
            } else {
                target
            };
            // With `upstream`, a branch that is named alone goes to the one that it follows.
            let follows = !spec.contains(':')
                && matches!(mode.as_str(), "upstream" | "tracking")
                && (push.refspecs.is_empty() || spec != "HEAD");
            let followed = if follows {
                repository.branch_setting(name, "merge")
            } else {
                None
            };
            Some(Update {
                branch: short(followed.as_deref().unwrap_or(name)).to_owned(),
                source: (!source.is_empty()).then(|| source.to_owned()),
            })
        };
        specs.iter().filter_map(update).collect()
    }

    /// The commits that exist before the call, that the push sends and that no remote is known to have.
    pub fn published_commits(&self, push: &Push) -> Vec<ObjectId> {
        let repository = &self.repository;
        let references = repository.references();
        let remote = references
            .iter()
            .filter(|(name, _)| name.starts_with("refs/remotes/"));
        let holders: Vec<ObjectId> = remote.map(|(_, tip)| *tip).collect();
        let mut sources: Vec<String> = self
            .push_updates(push)
            .into_iter()
            .filter_map(|update| update.source)
            .collect();
        let mut is_rewritten = false;
        for (_, git) in self
            .earlier()
            .filter_map(|earlier| self.git_effect(earlier))
        {
            match git {
                GitEffect::Integrate {
                    source: Some(source),
                    ..
                } => sources.push(source.clone()),
                GitEffect::Commit { amend: true, .. } | GitEffect::RewriteHistory => {
                    is_rewritten = true
                }
                GitEffect::Reset { target, .. } => is_rewritten |= target != "HEAD",
                _ => {}
            }
        }
        let tip = |source: &str| {
            let named = if matches!(source, "HEAD" | "@") {
                self.branch()
            } else {
                Some(source.into())
            };
            // A branch that the call makes starts where HEAD is.
            named
                .and_then(|name| repository.resolve(&name))
                .or_else(|| repository.head())
        };
        let mut seen = BTreeSet::new();
        // Amending or resetting is how the newest commit is mended, and its successor is judged as a commit.
        seen.extend(if is_rewritten {
            repository.head()
        } else {
            None
        });
        let tips = sources.iter().filter_map(|source| tip(source));
        tips.flat_map(|tip| repository.only_on(tip, &holders))
            .filter(|commit| seen.insert(*commit))
            .collect()
    }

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

    fn own(&self) -> Option<(&'a Path, &'a GitEffect)> {
        self.git_effect(self.forecast.effects.get(self.index)?)
    }

    /// The effects that can have happened before this one: not those of the other side of an `if`.
    fn earlier(&self) -> impl Iterator<Item = &'a Effect> + use<'a> {
        let (earlier, rest) = self.forecast.effects.split_at(self.index);
        let own = rest.first().map_or(&[][..], |effect| &effect.branch.0);
        earlier.iter().filter(move |effect| {
            let mut outcomes = effect.branch.0.iter();
            !outcomes.any(|theirs| {
                own.iter()
                    .any(|ours| ours.step == theirs.step && ours.succeeded != theirs.succeeded)
            })
        })
    }

    fn follows_success_of(&self, earlier: &Effect) -> bool {
        self.forecast
            .effects
            .get(self.index)
            .is_some_and(|effect| follows_success_of(effect, earlier))
    }

    fn git_effect(&self, effect: &'a Effect) -> Option<(&'a Path, &'a GitEffect)> {
        let EffectKind::Git { folder, effect } = &effect.kind else {
            return None;
        };
        let repository = self.forecast.survey.repository(folder)?;
        (repository.top == self.repository.top).then_some((folder, effect))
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

    fn is_local_branch(&self, name: &str) -> bool {
        self.repository
            .reference(&format!("refs/heads/{name}"))
            .is_some()
    }

    /// Git makes a local branch from a remote's on the first switch to it.
    fn is_branch(&self, name: &str) -> bool {
        let is_remote = |remote: &String| {
            self.repository
                .reference(&format!("refs/remotes/{remote}/{name}"))
                .is_some()
        };
        self.is_local_branch(name) || self.repository.remotes().iter().any(is_remote)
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

    /// The files that `selection` takes within `reach` and that differ from the index, as they are after `written`.
    fn unsaved(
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

/// Whether `effect` happens only if the step of `earlier` has succeeded, or the wrapper that started it.
pub fn follows_success_of(effect: &Effect, earlier: &Effect) -> bool {
    effect.branch.0.iter().any(|outcome| {
        outcome.succeeded && (outcome.step == earlier.step || Some(outcome.step) == earlier.caller)
    })
}

/// The one word after `git switch` or `git checkout`.
fn switch_target(git: &GitEffect) -> Option<&str> {
    match git {
        GitEffect::Switch { target, .. } => target.as_deref(),
        GitEffect::Checkout { words, .. } if words.len() == 1 => Some(&words[0]),
        _ => None,
    }
}

fn files_under(path: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = WalkDir::new(path).into_iter().flatten();
    entries
        .filter(|entry| entry.file_type().is_file())
        .map(walkdir::DirEntry::into_path)
        .take(MAX_FOLDER_FILES)
}

fn short(name: &str) -> &str {
    name.strip_prefix("refs/heads/")
        .or(name.strip_prefix("heads/"))
        .unwrap_or(name)
}
