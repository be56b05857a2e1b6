//! A repository in memory. A commit is its own tree and has one parent, and a pattern is a name or `*.ending`.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use gateward_model::repository::{
    FileState, IgnoreFile, Name, ObjectId, Obstacle, RepositoryView, Selection, StashEntry,
    TreeChange, Work, folders_above, joined,
};
use gateward_model::{MemoryWorld, Unknown, World};

use super::TOP;

type Files = BTreeMap<Name, ObjectId>;

#[derive(Clone, Default)]
pub struct MemoryRepository {
    pub world: MemoryWorld,
    pub index: Files,
    pub refs: BTreeMap<String, ObjectId>,
    pub stashes: Vec<ObjectId>,
    pub obstacles: Vec<Obstacle>,
    pub failure: Option<Unknown>,
    commits: BTreeMap<ObjectId, Commit>,
    blobs: BTreeMap<ObjectId, String>,
}

#[derive(Clone)]
struct Commit {
    parent: Option<ObjectId>,
    subject: String,
    files: Files,
}

fn id_of(text: &str) -> ObjectId {
    let mut hasher = DefaultHasher::new();
    text.hash(&mut hasher);
    ObjectId::from_bytes_or_panic(&hasher.finish().to_be_bytes().repeat(3)[..20])
}

impl MemoryRepository {
    pub fn new(world: MemoryWorld) -> Self {
        Self {
            world,
            ..Self::default()
        }
    }

    pub fn text(&self, name: impl AsRef<[u8]>) -> Option<String> {
        self.world.read(&self.path_of(name.as_ref())).known().ok()?
    }

    pub fn store(&mut self, text: &str) -> ObjectId {
        self.blobs.insert(id_of(text), text.into());
        id_of(text)
    }

    pub fn commit(
        &mut self,
        parent: Option<ObjectId>,
        subject: &str,
        changes: &[(&str, String)],
    ) -> ObjectId {
        let mut files = self.files_of(parent);
        for (name, text) in changes {
            files.insert(name.as_bytes().into(), self.store(text));
        }
        // Messages show ids, so these don't depend on a hash.
        let id = ObjectId::from_bytes_or_panic(&[0x11 * (self.commits.len() as u8 + 1); 20]);
        let subject = subject.into();
        self.commits.insert(
            id,
            Commit {
                parent,
                subject,
                files,
            },
        );
        id
    }

    pub fn files_of(&self, commit: Option<ObjectId>) -> Files {
        commit.map_or_else(Files::new, |id| self.commits[&id].files.clone())
    }

    fn history(&self, tip: ObjectId) -> impl Iterator<Item = ObjectId> {
        std::iter::successors(Some(tip), |id| self.commits[id].parent)
    }
}

fn differences(old: &Files, new: &Files) -> Vec<TreeChange> {
    let names = BTreeSet::from_iter(old.keys().chain(new.keys()));
    let changes = names.into_iter().map(|name| TreeChange {
        name: name.clone(),
        old: old.get(name).copied(),
        new: new.get(name).copied(),
    });
    changes.filter(|change| change.old != change.new).collect()
}

fn is_under(name: &[u8], scope: &[u8]) -> bool {
    name == scope || name.starts_with(&joined(scope, b""))
}

fn matches(pattern: &[u8], name: &[u8]) -> bool {
    match pattern.strip_prefix(b"*") {
        Some(ending) => name.ends_with(ending),
        None => is_under(name, pattern),
    }
}

struct Patterns(Vec<Name>);

impl Selection for Patterns {
    fn matches(&self, name: &[u8]) -> bool {
        self.0.iter().any(|pattern| matches(pattern, name))
    }

    fn scopes(&self) -> Vec<Name> {
        let scope = |pattern: &Name| {
            if pattern.starts_with(b"*") {
                Name::new()
            } else {
                pattern.clone()
            }
        };
        self.0.iter().map(scope).collect()
    }

    fn literal_prefixes(&self) -> Vec<Name> {
        self.scopes()
    }
}

impl RepositoryView for MemoryRepository {
    fn failure(&self) -> Option<Unknown> {
        self.failure.clone()
    }

    fn top(&self) -> &Path {
        TOP.as_ref()
    }

    fn common_folder(&self) -> PathBuf {
        self.top().join(".git")
    }

    fn name_of(&self, path: &Path) -> Option<Name> {
        let parts = path.strip_prefix(TOP).ok()?.iter();
        Some(parts.fold(Name::new(), |folder, part| {
            joined(&folder, part.as_encoded_bytes())
        }))
    }

    fn path_of(&self, name: &[u8]) -> PathBuf {
        self.top()
            .join(&*String::from_utf8_lossy(name))
            .components()
            .collect()
    }

    fn linked_work_trees(&self) -> Vec<PathBuf> {
        Vec::new()
    }

    fn submodules(&self) -> Vec<Name> {
        Vec::new()
    }

    fn is_midway(&self) -> bool {
        false
    }

    fn has(&self, obstacle: Obstacle) -> bool {
        self.obstacles.contains(&obstacle)
    }

    fn setting(&self, _: &str) -> Option<String> {
        None
    }

    fn flag(&self, _: &str) -> Option<bool> {
        None
    }

    fn branch_setting(&self, _: &str, _: &str) -> Option<String> {
        None
    }

    fn remotes(&self) -> Vec<String> {
        vec!["origin".into()]
    }

    fn remote_of(&self, _: &str) -> String {
        "origin".into()
    }

    fn upstream_of(&self, branch: &str) -> Option<String> {
        Some(branch.replace("refs/heads/", "refs/remotes/origin/"))
    }

    fn default_branch(&self, _: &str) -> Option<String> {
        Some("main".into())
    }

    fn branch(&self) -> Option<String> {
        Some("refs/heads/main".into())
    }

    fn head(&self) -> Option<ObjectId> {
        self.reference("refs/heads/main")
    }

    fn resolve(&self, revision: &str) -> Option<ObjectId> {
        let (name, way_back) = revision.split_once('~').unwrap_or((revision, "0"));
        let by_name = ["", "refs/heads/", "refs/remotes/"]
            .map(|kind| self.reference(&format!("{kind}{name}")));
        let by_id = name.parse::<ObjectId>().ok();
        let tip = by_name.into_iter().flatten().chain(by_id).next()?;
        self.history(tip).nth(way_back.parse().ok()?)
    }

    fn reference(&self, name: &str) -> Option<ObjectId> {
        self.refs.get(name).copied()
    }

    fn references(&self) -> BTreeMap<String, ObjectId> {
        self.refs.clone()
    }

    fn unreadable_references(&self) -> Option<Unknown> {
        None
    }

    fn former_tips(&self, name: &str) -> Vec<ObjectId> {
        Vec::from_iter(self.reference(name))
    }

    fn made_here(&self) -> Vec<ObjectId> {
        Vec::new()
    }

    fn abandoned(&self) -> Vec<ObjectId> {
        Vec::new()
    }

    fn previous_checkout(&self) -> Option<String> {
        None
    }

    fn stashes(&self) -> Vec<StashEntry> {
        let entry = |&id| StashEntry {
            id,
            message: self.subject(id),
        };
        self.stashes.iter().map(entry).collect()
    }

    fn parents(&self, commit: ObjectId) -> Vec<ObjectId> {
        Vec::from_iter(self.commits[&commit].parent)
    }

    fn subject(&self, commit: ObjectId) -> String {
        self.commits[&commit].subject.clone()
    }

    fn merge_base(&self, one: ObjectId, other: ObjectId) -> Option<ObjectId> {
        self.history(one)
            .find(|id| self.history(other).any(|other| other == *id))
    }

    fn only_on(&self, tip: ObjectId, holders: &[ObjectId]) -> Vec<ObjectId> {
        let held = BTreeSet::from_iter(holders.iter().flat_map(|holder| self.history(*holder)));
        self.history(tip).filter(|id| !held.contains(id)).collect()
    }

    fn was_squashed_into(&self, _: ObjectId, _: ObjectId) -> bool {
        false
    }

    fn head_tree(&self) -> Option<ObjectId> {
        self.head()
    }

    fn tree_of(&self, commit: ObjectId) -> Option<ObjectId> {
        Some(commit)
    }

    fn file_in(&self, tree: Option<ObjectId>, name: &[u8]) -> Option<ObjectId> {
        self.files_of(tree).get(name).copied()
    }

    fn changes(&self, old: Option<ObjectId>, new: Option<ObjectId>) -> Vec<TreeChange> {
        differences(&self.files_of(old), &self.files_of(new))
    }

    fn stashed_files(&self, stash: ObjectId) -> Vec<TreeChange> {
        self.changes(self.commits[&stash].parent, Some(stash))
    }

    fn blob(&self, id: ObjectId) -> Option<Vec<u8>> {
        self.blobs.get(&id).cloned().map(String::into_bytes)
    }

    fn has_object(&self, id: ObjectId) -> bool {
        self.blobs.contains_key(&id) || self.commits.contains_key(&id)
    }

    fn state(&self, name: &[u8]) -> FileState {
        let index = self.index.get(name).copied();
        FileState {
            head: self.file_in(self.head(), name),
            index,
            work: match self.id_on_disk(name) {
                None => Work::Absent,
                on_disk if on_disk == index => Work::AsIndex,
                Some(_) => Work::Other,
            },
            ignored: self.ignores(name, false, &[]),
            ..FileState::default()
        }
    }

    fn tracked(&self, scope: &[u8]) -> Vec<Name> {
        self.index
            .keys()
            .filter(|name| is_under(name, scope))
            .cloned()
            .collect()
    }

    fn tracks_files_in(&self, folder: &[u8]) -> bool {
        self.index
            .keys()
            .any(|name| name.starts_with(&joined(folder, b"")))
    }

    fn staged(&self, scope: &[u8]) -> BTreeSet<Name> {
        let changes = differences(&self.files_of(self.head()), &self.index).into_iter();
        changes
            .map(|change| change.name)
            .filter(|name| is_under(name, scope))
            .collect()
    }

    fn touched(&self, scope: &[u8]) -> BTreeSet<Name> {
        let tracked = self.tracked(scope).into_iter();
        tracked
            .filter(|name| self.state(name).work != Work::AsIndex)
            .collect()
    }

    fn is_on_disk(&self, name: &[u8], id: ObjectId) -> bool {
        self.id_on_disk(name) == Some(id)
    }

    fn id_on_disk(&self, name: &[u8]) -> Option<ObjectId> {
        self.text(name).map(|text| id_of(&text))
    }

    fn changed_lines(&self, _: &[u8], _: ObjectId) -> Option<(u32, u32)> {
        None
    }

    fn select(&self, folder: &Path, pathspecs: &[String]) -> Box<dyn Selection> {
        let names = pathspecs
            .iter()
            .filter_map(|spec| self.name_of(&folder.join(spec)));
        match pathspecs {
            [] => Box::new(Patterns(vec![Name::new()])),
            _ => Box::new(Patterns(names.collect())),
        }
    }

    fn ignores(&self, name: &[u8], _: bool, changed: &[IgnoreFile]) -> bool {
        let rules = match changed.iter().find(|file| file.name == b".gitignore") {
            Some(file) => String::from_utf8_lossy(&file.content).into_owned(),
            None => self.text(".gitignore").unwrap_or_default(),
        };
        let patterns = Vec::from_iter(rules.lines().map(String::from));
        self.patterns_ignore(&patterns, name).is_some()
    }

    fn patterns_ignore(&self, patterns: &[String], name: &[u8]) -> Option<bool> {
        let is_matched = |name| {
            let mut patterns = patterns.iter().filter(|pattern| !pattern.is_empty());
            patterns.any(|pattern| matches(pattern.trim_end_matches('/').as_bytes(), name))
        };
        folders_above(name)
            .chain([name])
            .any(is_matched)
            .then_some(true)
    }
}
