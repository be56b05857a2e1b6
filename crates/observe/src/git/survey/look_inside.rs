//! A bounded look into an ignored folder whose name both build tools and people use, such as `lib` or `out`.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use gateward_model::{Reach, debug, is_secrets_file};
use gix::bstr::ByteSlice;

use super::{Found, Observed, Survey, UNTRACKED};
use crate::git::disposable::{self, any, name_of};
use crate::git::{FileState, Name, Repository};

/// The look goes level by level, and gives up after so many entries that are no work.
const MAX_ENTRIES_PER_LOOK: usize = 600;
const MAX_ENTRIES_PER_CALL: usize = 6000;

/// What takes long to make, and no build makes.
const RESULTS: &str =
    "pt pth ckpt safetensors gguf ggml onnx h5 hdf5 keras joblib ipynb tfstate dump pgdump bak";
/// What a program keeps for its user there, beside its own executable.
const USER_FOLDERS: &str = "backup backups uploads saves";
const COMPRESSED: &str = "gz bz2 xz zst zip";
/// What build tools also keep for themselves.
const DATABASES: &str = "db sqlite sqlite3 duckdb mdb rdb";
const KEYS: &str = "pem key p12 pfx jks keystore";
/// Source that builds hardly ever write. JavaScript, CSS and HTML are missing because that is what they write.
const SOURCES: &str =
    "ts tsx mts jsx vue svelte astro py rb php ex exs lua sh bash zsh ps1 sql r jl dart swift";
/// Source that generators write into a build folder, but not into `lib` or `tmp`.
const COMPILED_SOURCES: &str = "c cc cpp h hpp rs go java kt cs scala zig";

/// A tool that leaves one of these has made all the source, databases and keys beside and below it.
const TOOL_MARKS: &str = "CMakeCache.txt CMakeFiles build.ninja .ninja_log meson-info config.status .buildinfo \
    intermediates generated classes kotlin XCBuildData Build flutter_assets .last_build_id _next _app .doctrees \
    modules.txt autoload.php composer bundle site-packages activate tsconfig.tsbuildinfo";

#[derive(Default)]
pub struct LookInside {
    entries_seen: Cell<usize>,
    /// Whether each folder has a tool's mark.
    marks: RefCell<BTreeMap<PathBuf, bool>>,
    /// The last parts of the names that each work tree tracks.
    tracked_names: RefCell<BTreeMap<PathBuf, BTreeSet<Name>>>,
}

impl Survey<'_> {
    /// Adds the work at or under `path`, which is the ambiguous `folder` or lies in it.
    pub(super) fn look_inside(
        &self,
        repository: Option<&Rc<Repository>>,
        folder: &Path,
        path: &Path,
        is_folder: bool,
        found: &mut Found,
    ) {
        let known = found.files.len();
        let seen_before = self.look_inside.entries_seen.get();
        let limit = MAX_ENTRIES_PER_CALL.min(seen_before + MAX_ENTRIES_PER_LOOK);
        let mut waiting = VecDeque::new();
        match is_folder {
            true => waiting.push_back(path.to_owned()),
            false => self.add_if_handmade(repository, folder, path, found),
        }
        while let Some(next) = waiting.pop_front() {
            // Once there is work, the rest is looked at too, so that the copy is whole.
            let seen = self.look_inside.entries_seen.get();
            let gives_up = match found.files.len() > known {
                true => seen - seen_before >= super::MAX_FILES,
                false => seen >= limit,
            };
            if gives_up || found.is_full() {
                break;
            }
            let entries = found.list(&next);
            self.look_inside.entries_seen.set(seen + entries.len() + 1);
            let has = |name| entries.iter().any(|entry| entry.file_name() == name);
            if has(".git")
                && let Some(nested) = self.repository_at(&next)
            {
                self.nested_repository(nested, Reach::Ignored, found);
                continue;
            }
            if has("CACHEDIR.TAG") || has("pyvenv.cfg") {
                continue;
            }
            for entry in &entries {
                let path = entry.path();
                match entry.file_type() {
                    Ok(kind) if kind.is_file() => {
                        self.add_if_handmade(repository, folder, &path, found)
                    }
                    Ok(kind) if kind.is_dir() && !is_cache(&path) => waiting.push_back(path),
                    _ => {}
                }
            }
        }
        debug!(
            "looked inside {}: {} files of work",
            path.display(),
            found.files.len() - known
        );
    }

    fn add_if_handmade(
        &self,
        repository: Option<&Rc<Repository>>,
        folder: &Path,
        file: &Path,
        found: &mut Found,
    ) {
        if self.is_handmade(repository, folder, file) {
            found.files.push(Observed {
                path: file.to_owned(),
                repository: repository.cloned(),
                state: FileState {
                    ignored: repository.is_some(),
                    ..UNTRACKED
                },
            });
        }
    }

    /// Whether a file in the ambiguous `folder` is of a kind that no build makes.
    pub(super) fn is_handmade(
        &self,
        repository: Option<&Rc<Repository>>,
        folder: &Path,
        file: &Path,
    ) -> bool {
        let name = name_of(file).to_ascii_lowercase();
        let mut extensions = name.split('.').skip(1).collect::<Vec<_>>();
        extensions.pop_if(|last| any(COMPRESSED, |known| known == *last));
        let extension = extensions.last().copied().unwrap_or_default();
        let is_among = |list| any(list, |known| known == extension);
        let is_named = |names| any(names, |known| known.eq_ignore_ascii_case(name_of(folder)));
        let is_vendored = is_named("vendor deps pkg");
        let is_source = !is_vendored
            && !name.contains(".d.")
            && (is_among(SOURCES)
                || (extension.is_empty() && is_named("bin") && is_handwritten_script(file))
                || (is_among(COMPILED_SOURCES) && is_named("lib tmp temp bin")));
        let between = || {
            file.ancestors()
                .skip(1)
                .take_while(|above| above.starts_with(folder))
        };
        let is_user_folder = |above| {
            any(USER_FOLDERS, |known| {
                known.eq_ignore_ascii_case(name_of(above))
            })
        };
        // A package may have a module of such a name.
        let is_code = is_among(SOURCES)
            || is_among(COMPILED_SOURCES)
            || is_among("js mjs cjs map html css class o");
        let is_result = is_among(RESULTS)
            || (between().any(is_user_folder) && !is_vendored && (!is_code || extension == "sql"));
        let is_data =
            is_among(DATABASES) || name == "pg_version" || is_among(KEYS) || is_secrets_file(file);
        if !is_source && !is_result && !is_data {
            return false;
        }
        let is_tool_made = || between().any(|above| self.has_tool_mark(above));
        let is_copy =
            || repository.is_some_and(|repository| self.tracks_a_namesake(repository, file));
        !between().any(is_cache) && ((is_result && !is_vendored) || !is_tool_made()) && !is_copy()
    }

    fn has_tool_mark(&self, folder: &Path) -> bool {
        let look = || {
            // Python's packaging copies sources to `build/lib`.
            let is_pythons = |name: &str| {
                name_of(folder) == "build"
                    && (name == "lib" || name.starts_with("lib.") || name.starts_with("bdist"))
            };
            // A folder that can't be listed shows no mark, so what is in it counts as work.
            fs::read_dir(folder).is_ok_and(|entries| {
                entries
                    .map_while(Result::ok)
                    .take(MAX_ENTRIES_PER_LOOK)
                    .any(|entry| {
                        let name = entry.file_name();
                        let name = name.to_string_lossy();
                        any(TOOL_MARKS, |mark| mark == name)
                            || name.ends_with(".dist-info")
                            || is_pythons(&name)
                    })
            })
        };
        let mut marks = self.look_inside.marks.borrow_mut();
        *marks.entry(folder.to_owned()).or_insert_with(look)
    }

    /// Builds copy files as they are.
    fn tracks_a_namesake(&self, repository: &Repository, file: &Path) -> bool {
        let last_parts = || {
            let names = repository.tracked(b"");
            names
                .filter_map(|name| Some(name.rsplit(|&byte| byte == b'/').next()?.to_vec()))
                .collect()
        };
        let mut known = self.look_inside.tracked_names.borrow_mut();
        let names = known
            .entry(repository.top.clone())
            .or_insert_with(last_parts);
        // Every other package has one of these, so they show nothing.
        let name = name_of(file);
        !any("index. main. mod. utils. types.", |common| {
            name.starts_with(common)
        }) && names.contains(name.as_bytes())
    }
}

fn is_cache(folder: &Path) -> bool {
    disposable::is_tool_folder(folder) || name_of(folder) == "cache"
}

/// Installers write launchers too, which say so or only load the real program.
fn is_handwritten_script(file: &Path) -> bool {
    let mut start = Vec::new();
    let is_read = file.is_file()
        && fs::File::open(file).is_ok_and(|file| file.take(400).read_to_end(&mut start).is_ok());
    let is_launcher = ["generated", "sys.exit(", "env node"]
        .iter()
        .any(|sign| start.to_ascii_lowercase().contains_str(sign));
    is_read && start.starts_with(b"#!") && !is_launcher
}
