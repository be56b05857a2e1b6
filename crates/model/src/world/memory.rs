//! A machine that exists only in memory, for tests.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::{FileKind, FileMetadata, Platform, World};
use crate::{Observation, Unknown};

/// Built by chaining. A relative path is taken from [`MemoryWorld::PROJECT`], and folders appear as they are needed.
#[derive(Debug, Clone, Default)]
pub struct MemoryWorld {
    kinds: BTreeMap<PathBuf, FileKind>,
    texts: BTreeMap<PathBuf, String>,
    ages: BTreeMap<PathBuf, i64>,
    unreadable: BTreeSet<PathBuf>,
    variables: BTreeMap<String, String>,
    git_outputs: BTreeMap<String, String>,
    platform: Platform,
}

impl MemoryWorld {
    pub const HOME: &str = "/home/dev";
    pub const PROJECT: &str = "/home/dev/project";

    /// A home with an empty project in it, `/tmp` and `/dev/null`.
    pub fn new() -> Self {
        Self::default()
            .folder(Self::PROJECT)
            .folder("/tmp")
            .entry("/dev/null", FileKind::Stream)
            .with_variable("HOME", Self::HOME)
    }

    /// A small web project, with build output and a few things of the user's in and around it.
    pub fn sample() -> Self {
        let files = [
            ("/home/dev/Documents/thesis.txt", "An outline.\n"),
            ("/home/dev/.ssh/id_ed25519", "not a real key\n"),
            (".git/HEAD", "ref: refs/heads/main\n"),
            (
                ".gitignore",
                ".env\nnode_modules/\ndist/\nbuild/\ntarget/\n",
            ),
            (".env", "API_KEY=made-up-value\n"),
            ("README.md", "# Shop\n\nHow to deploy.\n"),
            ("docs/guide.md", "# Guide\n"),
            ("drafts/idea.md", "Gift cards.\n"),
            ("notes.txt", "Order more paper.\n"),
            ("package.json", "{\"name\": \"shop\"}\n"),
            ("src/app.ts", "export const port = 3000;\n"),
            (
                "src/util.ts",
                "export const twice = (n: number): number => n * 2;\n",
            ),
            ("node_modules/pad/index.js", "built\n"),
            ("dist/app.js", "built\n"),
            ("build/app.o", "built\n"),
            ("target/debug/app", "built\n"),
        ];
        files
            .into_iter()
            .fold(Self::new(), |world, (path, text)| world.file(path, text))
    }

    pub fn file(mut self, path: impl AsRef<Path>, text: impl Into<String>) -> Self {
        self.texts.insert(absolute(&path), text.into());
        self.entry(path, FileKind::File)
    }

    pub fn folder(self, path: impl AsRef<Path>) -> Self {
        self.entry(path, FileKind::Folder)
    }

    pub fn link(self, path: impl AsRef<Path>, target: impl Into<PathBuf>) -> Self {
        self.entry(path, FileKind::Link(target.into()))
    }

    pub fn entry(mut self, path: impl AsRef<Path>, kind: FileKind) -> Self {
        let path = absolute(path);
        for folder in path.ancestors().skip(1) {
            self.kinds.insert(folder.into(), FileKind::Folder);
        }
        self.kinds.insert(path, kind);
        self
    }

    /// The file or folder can still be seen to be there, but nothing of what is in it.
    pub fn unreadable(mut self, path: impl AsRef<Path>) -> Self {
        self.unreadable.insert(absolute(path));
        self
    }

    /// The file was last touched this many seconds ago.
    pub fn aged(mut self, path: impl AsRef<Path>, seconds: i64) -> Self {
        self.ages.insert(absolute(path), seconds);
        self
    }

    pub fn on(self, platform: Platform) -> Self {
        Self { platform, ..self }
    }

    pub fn with_variable(mut self, name: &str, value: &str) -> Self {
        self.variables.insert(name.into(), value.into());
        self
    }

    /// What git prints for these space-separated arguments, in any folder.
    pub fn git(mut self, arguments: &str, output: &str) -> Self {
        self.git_outputs.insert(arguments.into(), output.into());
        self
    }

    /// Looks at what `path` holds.
    fn open<T>(&self, path: &Path, look: impl FnOnce() -> Option<T>) -> Observation<T> {
        match path.ancestors().find(|up| self.unreadable.contains(*up)) {
            Some(closed) => {
                Observation::Unknown(Unknown::unreadable(closed.display(), "permission denied"))
            }
            None => look().into(),
        }
    }
}

fn absolute(path: impl AsRef<Path>) -> PathBuf {
    Path::new(MemoryWorld::PROJECT).join(path)
}

impl World for MemoryWorld {
    fn platform(&self) -> Platform {
        self.platform
    }

    fn kind(&self, path: &Path) -> Observation<FileKind> {
        let folder = path.parent().unwrap_or(path);
        self.open(folder, || self.kinds.get(path).cloned())
    }

    fn list(&self, folder: &Path) -> Observation<Vec<(OsString, FileKind)>> {
        self.open(folder, || {
            if self.kinds.get(folder)? != &FileKind::Folder {
                return None;
            }
            self.kinds
                .range(folder.to_owned()..)
                .take_while(|(path, _)| path.starts_with(folder))
                .filter(|(path, _)| path.parent() == Some(folder))
                .map(|(path, kind)| Some((path.file_name()?.to_owned(), kind.clone())))
                .collect()
        })
    }

    fn read(&self, file: &Path) -> Observation<String> {
        self.open(file, || self.texts.get(file).cloned())
    }

    fn metadata(&self, path: &Path) -> Observation<FileMetadata> {
        let age = self.ages.get(path).copied().unwrap_or_default();
        self.kind(path).map(|_| FileMetadata {
            size: self.texts.get(path).map_or(0, |text| text.len() as u64),
            inode: self.kinds.range(..path.to_owned()).count() as u64,
            since_modified: age,
            since_accessed: age,
            since_changed: age,
        })
    }

    fn variable(&self, name: &str) -> Option<String> {
        self.variables.get(name).cloned()
    }

    fn variable_names(&self) -> Vec<String> {
        self.variables.keys().cloned().collect()
    }

    fn git_output(&self, _: &Path, arguments: &[String]) -> Option<String> {
        self.git_outputs.get(&arguments.join(" ")).cloned()
    }
}
