//! A project with every kind of saved and unsaved work, all in memory.

mod repository;

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use gateward_loss::{Case, CopyRequest};
use gateward_model::repository::{
    DiskView, Entry, FileState, ObjectId, ObservedFile, Obstacle, Owners, RepositoryFile,
    RepositoryView, Unsaved, Work,
};
use gateward_model::{
    Action, Call, Decision, FileKind, MemoryWorld, Observation, Owner, Reach, Unknown, World,
};

use self::repository::MemoryRepository;

const TOP: &str = MemoryWorld::PROJECT;
const BUILD_FOLDERS: [&str; 4] = ["node_modules", "dist", "build", "target"];

/// On `main`, level with `origin/main`, with one stash and the branches `feature` (unpushed) and `merged`. `src/app.ts`
/// and `README.md` are changed, `notes.txt` and `drafts/` untracked, `.env` and build output ignored.
#[derive(Clone)]
pub struct Scene {
    repository: MemoryRepository,
    /// By the start of a name. Commits and stashes have the name `commits`.
    owners: BTreeMap<&'static str, Owner>,
    recoverable: Decision,
}

impl Scene {
    pub fn new() -> Self {
        let mut repository = MemoryRepository::new(MemoryWorld::sample());
        let clean = [".gitignore", "docs/guide.md", "package.json", "src/util.ts"];
        let mut files = Vec::from_iter(clean.map(|name| (name, repository.text(name).unwrap())));
        files.push(("README.md", "# Shop\n".into()));
        files.push(("src/app.ts", "export const port = 80;\n".into()));
        let start = repository.commit(None, "Start", &files);
        let second = repository.commit(Some(start), "Second", &[]);
        let cart = repository.commit(Some(second), "Cart", &[("src/cart.ts", "[]\n".into())]);
        let stash = repository.commit(
            Some(second),
            "WIP on main",
            &[("docs/guide.md", "A page.\n".into())],
        );
        repository.stashes.push(stash);
        repository.refs = BTreeMap::from([
            ("refs/heads/main".into(), second),
            ("refs/heads/merged".into(), start),
            ("refs/heads/feature".into(), cart),
            ("refs/remotes/origin/main".into(), second),
        ]);
        repository.index = repository.files_of(Some(second));
        Self {
            repository,
            owners: BTreeMap::new(),
            recoverable: Decision::Ask,
        }
    }

    pub fn file(mut self, path: &str, text: &str) -> Self {
        self.repository.world = self.repository.world.file(path, text);
        self
    }

    pub fn staged(mut self, name: &str, text: &str) -> Self {
        let id = self.repository.store(text);
        self.repository.index.insert(name.into(), id);
        self
    }

    /// Makes a ref, at a new commit on top of `main`.
    pub fn reference(mut self, name: &str, subject: &str, files: &[(&str, &str)]) -> Self {
        let files = Vec::from_iter(files.iter().map(|(name, text)| (*name, text.to_string())));
        let commit = self
            .repository
            .commit(self.repository.head(), subject, &files);
        self.repository.refs.insert(name.into(), commit);
        self
    }

    pub fn unreadable(mut self, path: &str) -> Self {
        self.repository.world = self.repository.world.unreadable(path);
        self
    }

    pub fn damaged(mut self, what: &str) -> Self {
        self.repository.failure = Some(Unknown::unreadable(what, "it is damaged"));
        self
    }

    pub fn obstacle(mut self, obstacle: Obstacle) -> Self {
        self.repository.obstacles.push(obstacle);
        self
    }

    pub fn owned(mut self, start: &'static str, owner: Owner) -> Self {
        self.owners.insert(start, owner);
        self
    }

    pub fn unattended(mut self) -> Self {
        self.recoverable = Decision::Note;
        self
    }

    /// The verdict on each line. The commands are never run.
    pub fn judge(&self, commands: &str) -> String {
        let commands = commands
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty());
        let judge = |command: &str| {
            let action = Action::Shell {
                command: command.into(),
            };
            format!("$ {command}\n{}", self.assess(action))
        };
        commands.map(judge).collect()
    }

    /// The verdict on a file tool's write.
    pub fn write(&self, path: &str, content: &str) -> String {
        self.assess(Action::Write {
            path: path.into(),
            content: content.into(),
        })
    }

    fn assess(&self, action: Action) -> String {
        let call = Call {
            id: None,
            tool: "Tool".into(),
            action,
        };
        let disk = MemoryDisk(Rc::new(self.repository.clone()));
        let assessment = gateward_loss::assess(&Case {
            effects: &gateward_effects::effects(&call, TOP.as_ref(), &self.repository.world),
            folder: TOP.as_ref(),
            disk: &disk,
            owners: self,
            is_excepted: &|_| false,
            recoverable: self.recoverable,
        });
        let mut text = String::new();
        for ruling in &assessment.rulings {
            writeln!(text, "  {}: {}", ruling.decision, ruling.finding.reason).unwrap();
            if !ruling.finding.fix.is_empty() {
                writeln!(text, "    {}", ruling.finding.fix).unwrap();
            }
        }
        if assessment.rulings.is_empty() {
            let copies = assessment.copies.iter().map(|(_, request)| match request {
                CopyRequest::Path(path) => disk.display(path),
                CopyRequest::Ref { name, .. } => name.clone(),
                CopyRequest::Stash { .. } => "the stash".into(),
                CopyRequest::Staged { name, .. } => {
                    format!("staged {}", String::from_utf8_lossy(name))
                }
            });
            match Vec::from_iter(copies).join(", ").as_str() {
                "" => text += "  allow\n",
                copies => writeln!(text, "  allow, with a copy of {copies}").unwrap(),
            }
        }
        text
    }

    fn owner(&self, name: &Path) -> Owner {
        let name = name.strip_prefix(TOP).unwrap_or(name).to_string_lossy();
        let known = self
            .owners
            .iter()
            .rfind(|(start, _)| name.starts_with(**start));
        known.map_or(Owner::User, |(_, owner)| owner.clone())
    }
}

impl Owners for Scene {
    fn of_file(&self, path: &Path) -> Owner {
        self.owner(path)
    }

    fn of_staged(&self, path: &Path) -> Owner {
        self.owner(path)
    }

    fn of_commits(&self, _: &Path, _: &[ObjectId]) -> Owner {
        self.owner("commits".as_ref())
    }

    fn of_stash(&self, _: &Path, _: ObjectId) -> Owner {
        self.owner("commits".as_ref())
    }
}

struct MemoryDisk(Rc<MemoryRepository>);

impl MemoryDisk {
    fn walk(&self, path: &Path, reach: Reach, found: &mut Unsaved) {
        let name = self.0.name_of(path).unwrap_or_default();
        let is_built = BUILD_FOLDERS
            .iter()
            .any(|folder| path.starts_with(Path::new(TOP).join(folder)));
        if is_built || path.ends_with(".git") || self.is_scratch(path) {
            return;
        }
        match self.children(path) {
            Observation::Unknown(why) if reach > Reach::Tracked => {
                found.unknown.push((path.into(), why))
            }
            Observation::Unknown(_) => {}
            Observation::Value(_) if reach < Reach::Ignored && self.0.ignores(&name, true, &[]) => {
                found.ignored_folders.push(path.into());
            }
            Observation::Value(children) => {
                children
                    .iter()
                    .for_each(|child| self.walk(child, reach, found));
            }
            Observation::Absent => {
                let file = self.file(path);
                let is_tracked = file.state.index.is_some();
                if !file.state.is_clean() && (is_tracked || reach > Reach::Tracked) {
                    found.files.push(file);
                }
            }
        }
    }
}

impl DiskView for MemoryDisk {
    fn entry(&self, path: &Path) -> Observation<Entry> {
        self.0.world.kind(path).and_then(|kind| match kind {
            FileKind::File => self
                .0
                .world
                .metadata(path)
                .map(|file| Entry::File { bytes: file.size }),
            FileKind::Folder => Observation::Value(Entry::Folder),
            _ => Observation::Value(Entry::Special),
        })
    }

    fn children(&self, folder: &Path) -> Observation<Vec<PathBuf>> {
        let entries = self.0.world.list(folder);
        entries.map(|entries| entries.iter().map(|(name, _)| folder.join(name)).collect())
    }

    fn content(&self, file: &Path) -> Observation<Vec<u8>> {
        self.0.world.read(file).map(String::into_bytes)
    }

    fn real_path(&self, path: &Path) -> Observation<PathBuf> {
        Observation::Value(path.into())
    }

    fn repository(&self, folder: &Path) -> Observation<Rc<dyn RepositoryView>> {
        folder.starts_with(TOP).then(|| self.0.clone() as _).into()
    }

    fn file(&self, path: &Path) -> ObservedFile {
        let name = self.0.name_of(path);
        let outside = FileState {
            work: if self.entry(path).is_absent() {
                Work::Absent
            } else {
                Work::Other
            },
            ..FileState::default()
        };
        ObservedFile {
            path: path.into(),
            state: name.as_ref().map_or(outside, |name| self.0.state(name)),
            in_repository: name.map(|name| RepositoryFile {
                repository: self.0.clone(),
                name,
            }),
        }
    }

    fn unsaved(&self, path: &Path, _: usize) -> Unsaved {
        let mut found = Unsaved::default();
        self.walk(path, Reach::Ignored, &mut found);
        if Path::new(TOP).starts_with(path) {
            found.repositories.push(self.0.clone());
        }
        found
    }

    fn unsaved_in(&self, _: &Path, scope: &[u8], reach: Reach, _: usize) -> Unsaved {
        let mut found = Unsaved::default();
        self.walk(&self.0.path_of(scope), reach, &mut found);
        found
    }

    fn home(&self) -> &Path {
        MemoryWorld::HOME.as_ref()
    }

    fn project_root(&self) -> &Path {
        TOP.as_ref()
    }

    fn is_scratch(&self, path: &Path) -> bool {
        path.starts_with("/tmp")
    }

    fn display(&self, path: &Path) -> String {
        let path = path.to_string_lossy();
        path.replace(&format!("{TOP}/"), "")
            .replace(MemoryWorld::HOME, "~")
    }
}
